package world

import (
	"container/heap"
	"slices"
	"time"

	"github.com/glasslog/glasslog/internal/core/host"
)

// timer is an event that has yet to happen.
type timer struct {
	at    host.Time
	order uint64
	fire  func()   // nil once stopped
	owner *Process // nil for the work of the network and the disks
	queue *queue   // nil unless queued
	index int
}

// Stop makes sure that the timer does not fire, even from a frozen process's backlog.
func (t *timer) Stop() {
	if t.queue != nil {
		heap.Remove(t.queue, t.index)
	}
	t.fire = nil
}

// queue is a heap of timers.
type queue struct {
	timers []*timer
	issued uint64
}

// schedule calls fire d from now, after whatever else is due by then.
func (w *World) schedule(owner *Process, d time.Duration, fire func()) *timer {
	// Far beyond any run, and short enough to add to the clock.
	const horizon = 100 * 365 * 24 * time.Hour
	t := &timer{at: w.now.Add(min(max(d, 0), horizon)), owner: owner, fire: fire}
	if owner == nil || !owner.ended {
		w.queue.push(t)
	}
	return t
}

func (q *queue) push(t *timer) {
	q.issued++
	t.order = q.issued
	heap.Push(q, t)
}

func (q *queue) pop() *timer { return heap.Pop(q).(*timer) }

// dropAll removes the timers of a process.
func (q *queue) dropAll(owner *Process) {
	q.timers = slices.DeleteFunc(q.timers, func(t *timer) bool {
		if t.owner == owner {
			t.queue = nil
		}
		return t.owner == owner
	})
	for i, t := range q.timers {
		t.index = i
	}
	heap.Init(q)
}

func (q *queue) Len() int { return len(q.timers) }

func (q *queue) Less(i, j int) bool {
	a, b := q.timers[i], q.timers[j]
	return a.at < b.at || a.at == b.at && a.order < b.order
}

func (q *queue) Swap(i, j int) {
	q.timers[i], q.timers[j] = q.timers[j], q.timers[i]
	q.timers[i].index, q.timers[j].index = i, j
}

func (q *queue) Push(x any) {
	t := x.(*timer)
	t.queue, t.index = q, len(q.timers)
	q.timers = append(q.timers, t)
}

func (q *queue) Pop() any {
	last := len(q.timers) - 1
	t := q.timers[last]
	q.timers[last] = nil
	q.timers = q.timers[:last]
	t.queue = nil
	return t
}
