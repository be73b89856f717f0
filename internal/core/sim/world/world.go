// Package world is a virtual clock with machines, processes, disks and a network.
//
// Time passes only when the owner calls Step or AdvanceTo. Events happen in order of time,
// then of scheduling, and every random choice comes from a stream that depends only on the
// seed and the chooser's name. So the same calls give the same run on every platform.
// The package knows nothing of brokers or clients: it runs anything built on host.Env.
package world

import (
	"math/rand/v2"
	"time"

	"github.com/spaolacci/murmur3"

	"github.com/glasslog/glasslog/internal/core/disk"
	"github.com/glasslog/glasslog/internal/core/event"
	"github.com/glasslog/glasslog/internal/core/host"
)

// dawn is where every world's clock starts: 2026-01-01T00:00:00Z.
const dawn = host.Time(1_767_225_600 * time.Second)

// Operator is the source of the events that tell of injected faults.
const Operator = "lab"

// World is one run.
type World struct {
	seed     uint64
	now      host.Time
	queue    queue
	steps    int64
	trace    trace
	listener func(source string, e event.Event)

	machines  []*Machine
	blocks    disk.Blocks
	addresses map[string]*Machine
	links     []*link // in order of first use
	inTransit int64   // bytes
	delivered int64   // bytes of record batches
}

// New returns an empty world, which hands each event that is emitted in it to listener.
func New(seed uint64, listener func(source string, e event.Event)) *World {
	return &World{
		seed:      seed,
		now:       dawn,
		trace:     newTrace(seed),
		listener:  listener,
		addresses: map[string]*Machine{},
	}
}

// Now is the time on the world's one clock.
func (w *World) Now() host.Time { return w.now }

// Steps counts the events that have happened.
func (w *World) Steps() int64 { return w.steps }

// Delivered counts the bytes of record batches that have crossed the network.
func (w *World) Delivered() int64 { return w.delivered }

// Next returns when the next event is due, or false if nothing will ever happen.
func (w *World) Next() (host.Time, bool) {
	if len(w.queue.timers) == 0 {
		return 0, false
	}
	return max(w.now, w.queue.timers[0].at), true
}

// Step makes the next event happen. There must be one.
func (w *World) Step() {
	t := w.queue.pop()
	w.now = max(w.now, t.at)
	w.steps++
	if t.owner == nil {
		t.fire()
	} else {
		t.owner.take(t)
	}
}

// AdvanceTo moves the clock to a time before which no event is due.
func (w *World) AdvanceTo(t host.Time) {
	if next, ok := w.Next(); ok && next < t {
		panic("the clock must not pass an event")
	}
	w.now = max(w.now, t)
}

// Emit puts an event into the trace and hands it to the listener.
func (w *World) Emit(source string, e event.Event) {
	w.trace.event(w.now, source, e)
	w.listener(source, e)
}

// Hash sums up the seed and every event emitted and message delivered so far.
func (w *World) Hash() string { return w.trace.sum() }

// Bytes estimates the memory taken by disks, messages and timers.
func (w *World) Bytes() int64 {
	const timerBytes = 128
	total := w.inTransit + timerBytes*int64(len(w.queue.timers))
	for _, m := range w.machines {
		if m.disk != nil {
			total += m.disk.Used()
		}
	}
	return total
}

// stream returns the random stream of whatever has that name.
func (w *World) stream(name string) *rand.Rand {
	high, low := murmur3.Sum128([]byte(name))
	// Neighbouring seeds must not start from neighbouring states.
	mixed := rand.NewPCG(w.seed, high)
	return rand.New(rand.NewPCG(mixed.Uint64()^low, mixed.Uint64()))
}

// spread is a modelled duration, drawn evenly from least up to most.
type spread struct{ least, most time.Duration }

func (s spread) draw(random *rand.Rand) time.Duration {
	return s.least + time.Duration(random.Int64N(int64(s.most-s.least)))
}
