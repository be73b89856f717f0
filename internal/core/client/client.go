// Package client holds the producer, the consumer and the admin client, which behave as
// Kafka's Java clients do.
//
// Each is a state machine on a host.Env and may be used only on that Env's loop. Methods and
// replies change state and set the machine's one alarm; the alarm runs a step, which sends
// what is due and calls the callbacks last. So a callback never runs inside the call that
// asked for it, and may call any method.
//
// Errors from the cluster, and timeouts, are or wrap a *proto.Error.
package client

import (
	"errors"
	"math"
	"time"

	"github.com/glasslog/glasslog/internal/core/host"
	"github.com/glasslog/glasslog/internal/core/proto"
	"github.com/glasslog/glasslog/internal/core/record"
)

// ErrClosed is the error of work that was asked of a closed client, or cut short by closing it.
var ErrClosed = errors.New("the client is closed")

// Options are what a client needs beside its settings.
type Options struct {
	// Bootstrap lists addresses of brokers, through any of which the others are found.
	Bootstrap []string
	// First, if set, is tried before them, because it is known to answer.
	First  string
	Codecs record.Codecs
	// Partitioner, if set, places a producer's records that name no partition.
	Partitioner Partitioner
	// OnRetry, if set, hears of each batch that a producer will send again.
	OnRetry func(Retry)
	// OnCommit, if set, hears the outcome of each of a consumer's commits, automatic ones too.
	OnCommit func([]proto.Commit, error)
}

// alarm keeps the earliest of the times it is set to. Whoever it wakes sets it afresh.
type alarm struct {
	env     host.Env
	ring    func()
	timer   host.Timer
	due     host.Time
	stopped bool
}

func newAlarm(env host.Env, wake func()) *alarm {
	a := &alarm{env: env}
	a.ring = func() {
		a.timer = nil
		wake()
	}
	return a
}

func (a *alarm) set(due host.Time) {
	now := a.env.Now()
	due = max(due, now)
	if a.stopped || a.timer != nil && a.due <= due {
		return
	}
	a.clear()
	a.due, a.timer = due, a.env.After(due.Sub(now), a.ring)
}

func (a *alarm) soon() { a.set(a.env.Now()) }

// passed reports whether due has come, and otherwise sets the alarm for it.
func (a *alarm) passed(due host.Time) bool {
	if due <= a.env.Now() {
		return true
	}
	a.set(due)
	return false
}

func (a *alarm) clear() {
	if a.timer != nil {
		a.timer.Stop()
		a.timer = nil
	}
}

// stop clears the alarm for good.
func (a *alarm) stop() {
	a.clear()
	a.stopped = true
}

// backoff doubles from first up to limit, give or take a fifth.
type backoff struct{ first, limit time.Duration }

// after is the wait that follows the given number of failures in a row.
func (b backoff) after(env host.Env, failures int) time.Duration {
	if b.first >= b.limit {
		return b.limit
	}
	wait := b.first
	for i := 1; i < failures && 0 < wait && wait < b.limit; i++ {
		wait *= 2
	}
	fifth := min(wait, b.limit) / 5
	return min(4*fifth+time.Duration(env.Rand().Int64N(int64(2*fifth)+1)), b.limit)
}

func failure(code proto.ErrorCode, format string, args ...any) error {
	status := code.Status(format, args...)
	return status.Err()
}

func codeOf(err error) proto.ErrorCode { return proto.StatusOf(err, proto.UnknownServerError).Code }

// withCause adds to the message of a timeout what is known to have stood in the way.
func withCause(timeout, cause error) error {
	if cause == nil {
		return timeout
	}
	return failure(codeOf(timeout), "%s Last error: %s", timeout, cause)
}

func clamp32[N int | int64](n N) int32 { return int32(min(n, math.MaxInt32)) }

func run(callbacks []func()) {
	for _, callback := range callbacks {
		callback()
	}
}
