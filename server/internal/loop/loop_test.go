package loop

import (
	"errors"
	"net"
	"runtime"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/glasslog/glasslog/internal/core/host"
	"github.com/glasslog/glasslog/internal/core/proto"
)

func start(t *testing.T) *Loop {
	l := New(Options{})
	t.Cleanup(l.Close)
	return l
}

func await(t *testing.T, l *Loop, start func(host.Env, func())) {
	t.Helper()
	if err := l.Await(start); err != nil {
		t.Fatal(err)
	}
}

func TestTimersFireInOrderAndNotEarly(t *testing.T) {
	var got []string
	note := func(name string) func() { return func() { got = append(got, name) } }
	l := start(t)
	await(t, l, func(env host.Env, finish func()) {
		began := env.Now()
		env.After(time.Duration(1<<63-1), note("never"))
		env.After(3*time.Millisecond, func() {
			if waited := env.Now().Sub(began); waited < 3*time.Millisecond {
				t.Errorf("fired after %s", waited)
			}
			finish()
		})
		var rival host.Timer
		env.After(2*time.Millisecond, func() { rival.Stop(); rival.Stop() })
		rival = env.After(2*time.Millisecond, note("stopped while due"))
		env.After(time.Millisecond, note("first"))
		env.After(time.Millisecond, note("second"))
		env.After(0, note("stopped at once")).Stop()
	})
	if want := []string{"first", "second"}; !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestZeroDelayFollowsWaitingInputs(t *testing.T) {
	l, waited := start(t), false
	await(t, l, func(env host.Env, finish func()) {
		l.Post(func() { waited = true })
		env.After(0, func() {
			if !waited {
				t.Error("the timer overtook an input")
			}
			finish()
		})
	})
}

func TestBusyLoopStillFiresTimers(t *testing.T) {
	spins := 0
	await(t, start(t), func(env host.Env, finish func()) {
		var spin func()
		spin = func() { spins++; env.After(0, spin) }
		spin()
		env.After(time.Millisecond, finish)
	})
}

func TestJobsAreBoundedAndKindsDoNotBlockEachOther(t *testing.T) {
	const jobs = 40
	var running, most atomic.Int32
	release, failure := make(chan struct{}), errors.New("failed")
	await(t, start(t), func(env host.Env, finish func()) {
		left := jobs
		for range jobs {
			env.Go(host.JobMaintain, func() error {
				if n := running.Add(1); n > int32(workersByKind[host.JobMaintain]) {
					most.Store(n)
				}
				defer running.Add(-1)
				<-release
				return failure
			}, func(err error) {
				if !errors.Is(err, failure) {
					t.Errorf("got %v", err)
				}
				if left--; left == 0 {
					finish()
				}
			})
		}
		env.Go(host.JobSync, func() error { return nil }, func(error) { close(release) })
	})
	if most.Load() != 0 {
		t.Errorf("%d jobs ran at once", most.Load())
	}
}

func TestHaltEndsTheLoopAfterTheCurrentInput(t *testing.T) {
	l, cause := start(t), errors.New("disk on fire")
	err := l.Await(func(env host.Env, _ func()) {
		env.After(0, func() { env.Halt(cause) })
		env.After(0, func() { t.Error("an input ran after the halt") })
	})
	l.Close()
	if !errors.Is(err, cause) || !errors.Is(l.Err(), cause) || l.Post(func() {}) {
		t.Errorf("got %v, then %v", err, l.Err())
	}
}

func TestAwaitWorksAgainAfterAnInterrupt(t *testing.T) {
	l, interrupt := start(t), make(chan struct{}, 1)
	interrupt <- struct{}{}
	var late func()
	if err := l.AwaitUnless(interrupt, func(_ host.Env, finish func()) { late = finish }); !errors.Is(err, ErrInterrupted) {
		t.Fatalf("got %v", err)
	}
	if err := l.AwaitUnless(interrupt, func(_ host.Env, finish func()) { late(); finish(); finish() }); err != nil {
		t.Fatal(err)
	}
}

func TestCloseLeavesNoGoroutine(t *testing.T) {
	silent, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer silent.Close()
	l, began := New(Options{}), make(chan struct{})
	var finished atomic.Bool
	await(t, l, func(env host.Env, finish func()) {
		conn := env.Dial(silent.Addr().String(), func(err error) { t.Errorf("broken: %v", err) })
		conn.Send(&proto.MetadataRequest{}, func(proto.Response) { t.Error("a reply from nowhere") })
		conn.Send(&proto.RaftRequest{}, func(proto.Response) { finish() })
		env.Go(host.JobRead, func() error { close(began); <-l.Done(); finished.Store(true); return nil }, nil)
	})
	<-began
	l.Close()
	if !finished.Load() {
		t.Error("Close did not wait for the job")
	}
	// A goroutine is still listed for a moment after its last statement.
	for deadline := time.Now().Add(10 * time.Second); ; runtime.Gosched() {
		stacks := make([]byte, 1<<20)
		text := string(stacks[:runtime.Stack(stacks, true)])
		if !strings.Contains(text, "(*Loop)") && !strings.Contains(text, "internal/transport") {
			return
		}
		if time.Now().After(deadline) {
			t.Fatal(text)
		}
	}
}

func TestATurnLastsUntilItsReadsAreDone(t *testing.T) {
	l, steps, release := start(t), make(chan string, 3), make(chan struct{})
	defer close(release)
	idle := func() error { return nil }
	l.PostTurn(func() {
		l.Go(host.JobSync, func() error { <-release; return nil }, func(error) {})
		l.Go(host.JobRead, idle, func(error) {
			steps <- "first read"
			l.Go(host.JobRead, idle, func(error) { steps <- "second read" })
		})
	}, func() { steps <- "over" })
	for _, want := range []string{"first read", "second read", "over"} {
		if got := <-steps; got != want {
			t.Fatalf("got %q, want %q", got, want)
		}
	}
}
