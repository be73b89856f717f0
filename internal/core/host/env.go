// Package host is the contract between the engine's state machines and whatever runs them.
//
// A host gives each machine an Env and calls into it one input at a time: a request, a
// reply, a timer or a finished job. An Env never calls back from inside one of its own
// methods, and never after the machine's process has ended. So a machine needs no lock,
// and the same inputs in the same order give the same run.
package host

import (
	"errors"
	"math/rand/v2"
	"time"

	"github.com/glasslog/glasslog/internal/core/event"
	"github.com/glasslog/glasslog/internal/core/proto"
)

// ErrRefused is wrapped by the error of a connection whose machine answered that nothing listens there.
var ErrRefused = errors.New("refused")

// Time is nanoseconds since the Unix epoch. It never goes back within a process.
type Time int64

// Add returns the time d later.
func (t Time) Add(d time.Duration) Time { return t + Time(d) }

// Sub returns how long after earlier t is.
func (t Time) Sub(earlier Time) time.Duration { return time.Duration(t - earlier) }

// Millis returns t as a Kafka timestamp.
func (t Time) Millis() int64 { return int64(t) / int64(time.Millisecond) }

// Env is all that a machine knows of the world. Only the machine's own loop may use it.
type Env interface {
	// Now is the time at which the current input was handed over.
	Now() Time
	// After calls fire once, d from now. With d <= 0 it fires after the inputs that are
	// already waiting, which lets a machine do one piece of work for all of them.
	After(d time.Duration, fire func()) Timer
	// Dial starts a connection, which can be used at once. If it cannot be made, or
	// breaks, broken is called once and the replies still owed never come.
	Dial(address string, broken func(error)) Conn
	// Go runs work off the loop and then hands its result to done as an input. Jobs may
	// overlap and finish in any order, so work must not touch what the loop can change.
	Go(kind JobKind, work func() error, done func(error))
	// Rand is the machine's own random stream. Draw integers only.
	Rand() *rand.Rand
	// Emit reports a decision.
	Emit(event.Event)
	// Halt ends the machine's process, as a crash would, once the current input returns.
	Halt(cause error)
}

// Timer is a pending call of Env.After.
type Timer interface {
	// Stop makes sure that the timer does not fire. It may be called more than once.
	Stop()
}

// JobKind says what a job waits for, so that a simulator can give it a fitting delay.
type JobKind uint8

// The kinds of job.
const (
	JobSync     JobKind = iota // makes data durable
	JobRead                    // reads data that may not be cached
	JobMaintain                // opens, recovers, cuts or deletes files
	JobScrub                   // reads data that nobody is waiting for
)

// Conn is one connection. Requests arrive in the order sent; replies come in any order.
// Neither side may change a message once it is sent.
type Conn interface {
	// Send passes the response to reply. For a request that gets none (see
	// proto.OneWay), reply is called with nil once the request has been written.
	// The batches of a replica fetch are only lent: they may change once reply returns.
	Send(request proto.Request, reply func(proto.Response))
	// Close ends the connection after what was already sent. No callback follows.
	Close()
}

// Call is a request that a machine has received.
type Call interface {
	Request() proto.Request
	// From is the caller's host, without a port.
	From() string
	// Reply must be called once, now or later. For a one-way request the response is nil.
	Reply(proto.Response)
	// Spent gives back the batches of a write before its reply does. They are only lent, and may
	// change from then on. A host that reuses them gives the machine a disk that keeps none.
	Spent()
	// Hangup closes the caller's connection in place of a reply.
	Hangup()
}

// Handler is a machine that serves requests.
type Handler interface {
	Handle(Call)
}

// Driver lets plain blocking code use state machines.
type Driver interface {
	// Await calls start on the loop and blocks until start, or a callback that it set up,
	// calls finish. It returns early with an error if the run is interrupted; finish may
	// then still be called, to no effect.
	Await(start func(env Env, finish func())) error
}
