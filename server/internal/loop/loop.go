// Package loop runs the engine's state machines on real time, threads and sockets.
//
// A Loop is a host.Env and a host.Driver. One goroutine runs every callback, one at a time.
// Post, PostTurn, Await, AwaitUnless, Close, Done and Err are for other goroutines; all else
// is for code that the loop is running. The queue of inputs has no bound of its own: whatever
// posts to it must limit what it has outstanding.
package loop

import (
	crand "crypto/rand"
	"errors"
	"math/rand/v2"
	"sync"
	"sync/atomic"
	"time"

	"github.com/glasslog/glasslog/internal/core/event"
	"github.com/glasslog/glasslog/internal/core/host"
	"github.com/glasslog/glasslog/server/internal/auth"
	"github.com/glasslog/glasslog/server/internal/transport"
)

var (
	// ErrClosed is the error of a loop that was closed.
	ErrClosed = errors.New("the event loop is closed")
	// ErrInterrupted is returned by an AwaitUnless that was cancelled.
	ErrInterrupted = errors.New("interrupted")
)

// Options configures a loop.
type Options struct {
	// Emit receives the machine's events on the loop, so it must be quick. It may be nil.
	Emit func(event.Event)
	// Credentials are what Dial connects with.
	Credentials auth.Credentials
}

// Loop is the world of one machine, or of any number of clients.
type Loop struct {
	emit        func(event.Event)
	credentials auth.Credentials
	random      *rand.Rand
	origin      time.Time
	now         host.Time
	timers      timerHeap
	timersSet   uint64
	pools       [len(workersByKind)]pool
	turn        *turn // that the current input belongs to, if any

	wake    chan struct{}
	done    chan struct{}
	ending  atomic.Bool
	helpers sync.WaitGroup // workers and connections

	mutex  sync.Mutex
	inputs []func()
	conns  map[*transport.Outbound]struct{}
	cause  error
}

// New starts a loop. It must be closed.
func New(options Options) *Loop {
	l := &Loop{
		emit:        options.Emit,
		credentials: options.Credentials,
		random:      NewRandom(),
		origin:      time.Now(),
		wake:        make(chan struct{}, 1),
		done:        make(chan struct{}),
		conns:       map[*transport.Outbound]struct{}{},
	}
	go l.run()
	return l
}

// NewRandom returns a stream that no other process shares, fit for drawing ids.
func NewRandom() *rand.Rand {
	var seed [32]byte
	_, _ = crand.Read(seed[:]) // it never fails
	return rand.New(rand.NewChaCha8(seed))
}

// Post queues an input. It reports false, and input never runs, if the loop has ended.
func (l *Loop) Post(input func()) bool {
	l.mutex.Lock()
	if l.cause != nil {
		l.mutex.Unlock()
		return false
	}
	l.inputs = append(l.inputs, input)
	l.mutex.Unlock()
	l.rouse()
	return true
}

// Await runs start on the loop and blocks until finish is called or the loop ends.
func (l *Loop) Await(start func(env host.Env, finish func())) error {
	return l.AwaitUnless(nil, start)
}

// AwaitUnless is Await, but gives ErrInterrupted once it can receive from cancel. By then
// start has run, and what it set going goes on.
func (l *Loop) AwaitUnless(cancel <-chan struct{}, start func(env host.Env, finish func())) error {
	started, finished := make(chan struct{}), make(chan struct{})
	var once sync.Once
	l.Post(func() {
		defer close(started)
		start(l, func() { once.Do(func() { close(finished) }) })
	})
	select {
	case <-started:
	case <-l.done:
	}
	select {
	case <-finished:
		return nil
	case <-cancel:
		return ErrInterrupted
	case <-l.done:
	}
	select {
	case <-finished:
		return nil
	default:
		return l.Err()
	}
}

// Close ends the loop after its current input, drops the inputs and jobs that have not
// begun, and waits for every goroutine that the loop started.
func (l *Loop) Close() {
	l.Halt(ErrClosed)
	<-l.done
	l.helpers.Wait()
}

// Done is closed once the loop has run its last input.
func (l *Loop) Done() <-chan struct{} { return l.done }

// Err is nil while the loop runs, and then ErrClosed or the cause given to Halt.
func (l *Loop) Err() error {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	return l.cause
}

// Halt ends the loop once the current input returns. The first cause stands.
func (l *Loop) Halt(cause error) {
	if cause == nil {
		cause = errors.New("halted with no cause given")
	}
	l.mutex.Lock()
	if l.cause == nil {
		l.cause, l.inputs = cause, nil
	}
	l.mutex.Unlock()
	l.ending.Store(true)
	l.rouse()
}

// Now is the wall clock at the loop's start plus the monotonic time since.
func (l *Loop) Now() host.Time { return l.now }

// Rand is the loop's random stream.
func (l *Loop) Rand() *rand.Rand { return l.random }

// Emit passes an event to Options.Emit.
func (l *Loop) Emit(e event.Event) {
	if l.emit != nil {
		l.emit(e)
	}
}

// Dial connects over TCP.
func (l *Loop) Dial(address string, broken func(error)) host.Conn {
	return l.dial(l.credentials, address, broken)
}

// With is the loop, but for connecting with other credentials.
func (l *Loop) With(credentials auth.Credentials) host.Env { return dialer{l, credentials} }

type dialer struct {
	*Loop
	credentials auth.Credentials
}

func (d dialer) Dial(address string, broken func(error)) host.Conn {
	return d.dial(d.credentials, address, broken)
}

func (l *Loop) dial(credentials auth.Credentials, address string, broken func(error)) host.Conn {
	conn := transport.NewOutbound(address, l.Post, broken)
	conn.Credentials = credentials
	l.mutex.Lock()
	l.conns[conn] = struct{}{}
	l.mutex.Unlock()
	l.helpers.Go(func() {
		conn.Run()
		l.mutex.Lock()
		delete(l.conns, conn)
		l.mutex.Unlock()
	})
	return conn
}

func (l *Loop) rouse() {
	select {
	case l.wake <- struct{}{}:
	default:
	}
}

func (l *Loop) clock() host.Time {
	return host.Time(l.origin.UnixNano()).Add(time.Since(l.origin))
}

func (l *Loop) run() {
	defer close(l.done)
	defer l.abortConns()
	alarm := time.NewTimer(0)
	defer alarm.Stop()
	var batch []func()
	var alarmAt host.Time
	for !l.ending.Load() {
		// Inputs go before the timers that fell due while they waited, so that after a
		// stall a heartbeat that did arrive beats its session's expiry.
		taken := l.clock()
		l.mutex.Lock()
		batch, l.inputs = l.inputs, batch[:0]
		l.mutex.Unlock()
		for i, input := range batch {
			batch[i] = nil // an input holds its request and response, which may be large
			l.hand(input)
		}
		for len(l.timers) > 0 && l.timers[0].due <= taken {
			l.hand(l.timers.take())
		}
		// An alarm that rings too early costs one idle turn; moving it each time costs more.
		if len(l.timers) > 0 && (alarmAt == 0 || l.timers[0].due < alarmAt) {
			alarmAt = l.timers[0].due
			alarm.Reset(alarmAt.Sub(l.clock()))
		}
		select {
		case <-l.wake:
		case <-alarm.C:
			alarmAt = 0
		}
	}
}

func (l *Loop) hand(input func()) {
	if !l.ending.Load() {
		l.now = l.clock()
		input()
	}
}

func (l *Loop) abortConns() {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	for conn := range l.conns {
		conn.Abort()
	}
}
