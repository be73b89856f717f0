//go:build long && linux && !race

package main

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kmsg"
	"github.com/vmihailenco/msgpack/v5"

	"github.com/glasslog/glasslog/internal/core/proto"
	"github.com/glasslog/glasslog/server/internal/wire"
)

const (
	memoryCap = 256_000_000
	hello     = wire.Magic + "\x01"
	// The bystander's records are well above what a connection may hold however full the node is.
	bystanderBytes = 200 << 10
)

type object = map[string]any

// capped is a server that the kernel gives no more than memoryCap, with a bystander: a client that
// writes and reads all the while, on one connection, and retries nothing.
type capped struct {
	*session
	server *process
	rounds atomic.Int64
	failed chan error
}

func startCapped(t *testing.T, args ...string) *capped {
	limit := fmt.Sprintf(`ulimit -d %d && exec "$0" "$@"`, memoryCap>>10)
	server := launch(t, "/bin/sh", nil, append([]string{"-c", limit, self(t), "serve", "--data", t.TempDir(), "--listen", "127.0.0.1:0"}, args...)...)
	c := &capped{session: newSession(t, server.ready()), server: server, failed: make(chan error, 1)}
	bystander := c.dial(hello)
	_, err := bystander.ask(&proto.MetadataRequest{Topics: []string{"bystander", "t"}, AutoCreate: true})
	c.must(err)
	eventually(t, "the topics", func() bool { return bystander.round() == nil })
	var slowest time.Duration
	go func() {
		pace := time.NewTicker(20 * time.Millisecond)
		defer pace.Stop()
		for ; ; <-pace.C {
			began := time.Now()
			if err := bystander.round(); err != nil {
				c.failed <- err
				return
			}
			slowest = max(slowest, time.Since(began))
			c.rounds.Add(1)
		}
	}()
	t.Cleanup(func() {
		c.expectService()
		bystander.Close()
		t.Log("the bystander ended with:", <-c.failed)
		status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", server.command.Process.Pid))
		c.must(err)
		kib := func(field string) int {
			n, _ := strconv.Atoi(string(regexp.MustCompile(field + `:\s*(\d+)`).FindSubmatch(status)[1]))
			return n
		}
		t.Logf("peak resident %d MB, data segment %d MB; the bystander's slowest of %d rounds took %s",
			kib("VmHWM")<<10/1e6, kib("VmData")<<10/1e6, c.rounds.Load(), slowest.Round(time.Millisecond))
		if kib("VmHWM")<<10 > memoryCap {
			t.Error("the server outgrew its cap")
		}
		server.signal(syscall.SIGTERM).expectExit(0, "")
	})
	return c
}

// expectService waits for the bystander to get through a few more rounds.
func (c *capped) expectService() {
	c.Helper()
	goal := c.rounds.Load() + 5
	eventually(c.T, "the bystander", func() bool {
		select {
		case err := <-c.failed:
			c.Fatalf("the bystander was not served: %v", err)
		default:
		}
		return c.rounds.Load() >= goal
	})
}

// crowd opens n connections and has them all misbehave at once. The function waits for them.
func (c *capped) crowd(n int, opening string, misbehave func(*socket)) (wait func()) {
	var all sync.WaitGroup
	sockets := make([]*socket, n)
	for i := range sockets {
		sockets[i] = c.dial(opening)
	}
	for _, s := range sockets {
		all.Go(func() { misbehave(s) })
	}
	return all.Wait
}

// expectClosed sends data on a new connection, which must then end, with the cause in the log.
func (c *capped) expectClosed(data []byte, cause string) {
	c.Helper()
	s := c.dial("")
	_, _ = s.Write(data) // the server need not read it all
	told, err := io.ReadAll(s)
	if errors.Is(err, os.ErrDeadlineExceeded) {
		c.Fatalf("%s: the connection stays open", cause)
	}
	if bytes.HasPrefix(data, []byte(hello)) {
		contains(c.T, string(told), cause)
	}
	c.server.await(regexp.QuoteMeta(cause))
	s.Close()
}

func (c *capped) expectRefusal(err error, cause string) {
	c.Helper()
	if err == nil || !strings.Contains(err.Error(), cause) {
		c.Errorf("got %v, want %q", err, cause)
	}
}

// socket is a connection with no client library in the way.
type socket struct{ *net.TCPConn }

func (c *capped) dial(opening string) *socket {
	c.Helper()
	conn, err := net.Dial("tcp", c.address)
	c.must(err)
	c.Cleanup(func() { conn.Close() })
	_, _ = io.WriteString(conn, opening) // a refusal shows when it is read
	c.must(conn.SetDeadline(time.Now().Add(2 * patience)))
	return &socket{conn.(*net.TCPConn)}
}

func prefixed(frame []byte) []byte {
	return append(binary.BigEndian.AppendUint32(nil, uint32(len(frame))), frame...)
}

func packed(api string, body any) []byte {
	frame, _ := msgpack.Marshal(object{"id": 1, "api": api, "body": body}) // it holds only plain values
	return prefixed(frame)
}

func rawFrame(request proto.Request) []byte {
	frame, err := new(wire.Encoder).Encode(wire.Header{ID: 1, API: request.API().Name, Raw: true}, request, wire.MaxRequestBytes)
	if err != nil {
		panic(err)
	}
	for _, batches := range frame.Batches {
		frame.Head = append(frame.Head, batches.Bytes...)
	}
	return frame.Head
}

func kafkaFrame(version int16, request kmsg.Request) []byte {
	request.SetVersion(version)
	return new(kmsg.RequestFormatter).AppendRequest(nil, request, 1)
}

func (s *socket) exchange(frame []byte) ([]byte, error) {
	_, _ = s.Write(frame) // a refusal shows when it is read
	var size uint32
	if err := binary.Read(s, binary.BigEndian, &size); err != nil {
		return nil, err
	}
	reply := make([]byte, size)
	_, err := io.ReadFull(s, reply)
	return reply, err
}

// call returns the response to a msgpack frame, and its refusal if it is one.
func (s *socket) call(frame []byte) (wire.Frame, error) {
	reply, err := s.exchange(frame)
	if err != nil {
		return wire.Frame{}, err
	}
	response, err := wire.Parse(reply)
	if err != nil {
		return response, err
	}
	return response, response.Refusal()
}

func (s *socket) ask(request proto.Request) (proto.Response, error) {
	frame, err := s.call(rawFrame(request))
	if err != nil {
		return nil, err
	}
	return frame.Response(request)
}

func (s *socket) askKafka(version int16, request kmsg.Request) (kmsg.Response, error) {
	reply, err := s.exchange(kafkaFrame(version, request))
	if err != nil {
		return nil, err
	}
	response := request.ResponseKind()
	response.SetVersion(version)
	return response, response.ReadFrom(reply[4:])
}

// round writes a record and reads it back.
func (s *socket) round() error {
	value := bytes.Repeat([]byte{'b'}, bystanderBytes)
	frame, err := s.call(packed("produce", object{"partitions": []object{{"topic": "bystander", "records": []object{{"value": value}}}}}))
	if err != nil {
		return err
	}
	response, err := frame.Response(&proto.ProduceRequest{Partitions: make([]proto.ProducePartition, 1)})
	if err != nil {
		return err
	}
	stored := response.(*proto.ProduceResponse).Partitions[0]
	if stored.Failed() {
		return stored.Err()
	}
	reply, err := s.exchange(packed("fetch", object{"partitions": []object{{"topic": "bystander", "offset": stored.BaseOffset}}}))
	if err == nil && !bytes.Contains(reply, value) {
		return fmt.Errorf("the fetch gave %.300q", reply)
	}
	return err
}
