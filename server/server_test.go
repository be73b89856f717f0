package server_test

import (
	"context"
	"errors"
	"net"
	"os"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/glasslog/glasslog/server"
	"github.com/glasslog/glasslog/server/client"
)

const patience = 90 * time.Second

func deadline(t testing.TB) context.Context {
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	t.Cleanup(cancel)
	return ctx
}

func must[T any](value T, err error) func(testing.TB) T {
	return func(t testing.TB) T {
		t.Helper()
		check(t, err)
		return value
	}
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func startReady(t testing.TB, options server.Options) *server.Server {
	t.Helper()
	if options.DataDir == "" {
		options.DataDir = t.TempDir()
	}
	options.Listen = "127.0.0.1:0"
	s := must(server.Start(t.Context(), options))(t)
	t.Cleanup(func() { check(t, s.Close()) })
	check(t, s.WaitReady(deadline(t)))
	return s
}

func TestCloseFreesEverythingAndKeepsTheRecords(t *testing.T) {
	options := server.Options{DataDir: t.TempDir(), Brokers: 3, HTTP: "127.0.0.1:0"}
	for want := range int64(2) {
		s := startReady(t, options)
		producer := must(client.NewProducer(client.Options{Bootstrap: s.Addrs()}))(t)
		receipt := must(producer.Send(deadline(t), client.Record{Topic: "t", Value: []byte("v")}))(t)
		if receipt.Offset != want || len(s.Addrs()) != 3 || s.HTTPAddr() == "" {
			t.Errorf("offset %d from %q and %q", receipt.Offset, s.Addrs(), s.HTTPAddr())
		}
		check(t, s.Close())
		<-s.Done()
		if err := s.WaitReady(t.Context()); err == nil {
			t.Error("a closed server is ready")
		}
		check(t, producer.Close(deadline(t)))
		expectNoGoroutines(t)
	}
}

// expectNoGoroutines waits, since a goroutine is still listed for a moment after it is done.
func expectNoGoroutines(t *testing.T) {
	t.Helper()
	stacks := make([]byte, 1<<20)
	for ctx := deadline(t); ; runtime.Gosched() {
		text := string(stacks[:runtime.Stack(stacks, true)])
		if !strings.Contains(text, "server/internal/") {
			return
		}
		if ctx.Err() != nil {
			t.Fatal(text)
		}
	}
}

func TestFailedStartHoldsNothing(t *testing.T) {
	taken := must(net.Listen("tcp", "127.0.0.1:0"))(t)
	defer taken.Close()
	dir := t.TempDir()
	if _, err := server.Start(t.Context(), server.Options{DataDir: dir, Listen: "127.0.0.1:0", HTTP: taken.Addr().String()}); err == nil {
		t.Fatal("it started on a port in use")
	}
	expectNoGoroutines(t)
	startReady(t, server.Options{DataDir: dir})
}

func TestNodeWithoutItsPeersIsNotReadyButCloses(t *testing.T) {
	silent := must(net.Listen("tcp", "127.0.0.1:0"))(t)
	defer silent.Close()
	s := must(server.Start(t.Context(), server.Options{
		DataDir: t.TempDir(), Listen: "127.0.0.1:0", NodeID: 2, Roles: []string{"broker"}, Peers: map[int]string{1: silent.Addr().String()},
	}))(t)
	ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	if err := s.WaitReady(ctx); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("got %v", err)
	}
	check(t, s.Close())
}

func TestNodeIsReadyWithoutReachingItsAdvertisedAddress(t *testing.T) {
	s := startReady(t, server.Options{Advertise: "localhost:1"})
	if got := s.Addrs(); len(got) != 1 || got[0] != "localhost:1" {
		t.Errorf("got %q", got)
	}
}

func Example() {
	dir, err := os.MkdirTemp("", "glasslog")
	if err != nil {
		panic(err)
	}
	defer os.RemoveAll(dir)
	ctx := context.Background()
	s, err := server.Start(ctx, server.Options{DataDir: dir, Listen: "127.0.0.1:0", Brokers: 3})
	if err != nil {
		panic(err)
	}
	defer s.Close()
	if err := s.WaitReady(ctx); err != nil {
		panic(err)
	}
	// Give s.Addrs() to a client.
}
