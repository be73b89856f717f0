// Package hosttest is a small deterministic host.Env for testing one machine.
//
// Nothing happens until the test calls Step, Settle or Advance. The seed then picks among the
// jobs: each is run at one step and reported at a later one, so jobs finish in any order.
package hosttest

import (
	"errors"
	"math/rand/v2"
	"slices"
	"sort"
	"time"

	"github.com/glasslog/glasslog/internal/core/event"
	"github.com/glasslog/glasslog/internal/core/host"
	"github.com/glasslog/glasslog/internal/core/proto"
)

// Start is the time at which every Env begins.
const Start = host.Time(1_700_000_000 * time.Second)

// Env is a host.Env with a manual clock.
type Env struct {
	// Events holds all that was emitted.
	Events []event.Event
	// Halted is the cause given to Halt. Once it is set, nothing more runs.
	Halted error
	// Dialer serves Dial. If it is nil, every connection breaks.
	Dialer func(address string, broken func(error)) host.Conn

	now    host.Time
	order  *rand.Rand
	random *rand.Rand
	timers []*timer // by time, then in the order set
	jobs   []*job
}

type timer struct {
	env  *Env
	at   host.Time
	fire func()
}

type job struct {
	work func() error // nil once it has run
	err  error
	done func(error)
}

// New returns an Env whose choices all follow from seed.
func New(seed uint64) *Env {
	return &Env{now: Start, order: rand.New(rand.NewPCG(seed, 1)), random: rand.New(rand.NewPCG(seed, 2))}
}

// Now implements host.Env.
func (e *Env) Now() host.Time { return e.now }

// Rand implements host.Env.
func (e *Env) Rand() *rand.Rand { return e.random }

// Emit implements host.Env.
func (e *Env) Emit(what event.Event) { e.Events = append(e.Events, what) }

// Halt implements host.Env.
func (e *Env) Halt(cause error) {
	if e.Halted == nil {
		e.Halted = cause
	}
}

// After implements host.Env.
func (e *Env) After(d time.Duration, fire func()) host.Timer {
	t := &timer{env: e, at: e.now.Add(max(d, 0)), fire: fire}
	at := sort.Search(len(e.timers), func(i int) bool { return e.timers[i].at > t.at })
	e.timers = slices.Insert(e.timers, at, t)
	return t
}

func (t *timer) Stop() {
	t.env.timers = slices.DeleteFunc(t.env.timers, func(other *timer) bool { return other == t })
}

// Go implements host.Env.
func (e *Env) Go(_ host.JobKind, work func() error, done func(error)) {
	e.jobs = append(e.jobs, &job{work: work, done: done})
}

// Dial implements host.Env.
func (e *Env) Dial(address string, broken func(error)) host.Conn {
	if e.Dialer != nil {
		return e.Dialer(address, broken)
	}
	return refused{e.After(0, func() { broken(errors.New("nothing listens at " + address)) })}
}

type refused struct{ report host.Timer }

func (refused) Send(proto.Request, func(proto.Response)) {}

func (c refused) Close() { c.report.Stop() }

// Jobs counts the jobs that have not been reported.
func (e *Env) Jobs() int { return len(e.jobs) }

// Timers counts the timers that are set.
func (e *Env) Timers() int { return len(e.timers) }

// Step fires a timer that is due, runs a job or reports one. It returns false if it cannot.
func (e *Env) Step() bool {
	choices := len(e.jobs)
	if len(e.timers) > 0 && e.timers[0].at <= e.now {
		choices++
	}
	if choices == 0 || e.Halted != nil {
		return false
	}
	choice := e.order.IntN(choices)
	if choice == len(e.jobs) {
		due := e.timers[0]
		e.timers = e.timers[1:]
		due.fire()
	} else if j := e.jobs[choice]; j.work != nil {
		j.err, j.work = j.work(), nil
	} else {
		e.jobs = slices.Delete(e.jobs, choice, choice+1)
		j.done(j.err)
	}
	return true
}

// Settle steps until only the future is left.
func (e *Env) Settle() {
	for e.Step() {
		continue
	}
}

// Advance moves the clock on by d, settling now and at each timer on the way.
func (e *Env) Advance(d time.Duration) {
	end := e.now.Add(d)
	for e.Settle(); e.Halted == nil && len(e.timers) > 0 && e.timers[0].at <= end; e.Settle() {
		e.now = e.timers[0].at
	}
	e.now = end
}
