package loop

import (
	"container/heap"
	"math"
	"time"

	"github.com/glasslog/glasslog/internal/core/host"
)

type timer struct {
	heap  *timerHeap
	due   host.Time
	order uint64 // among timers that are due together
	index int    // in the heap, or -1
	fire  func() // nil once stopped
}

// After calls fire d after the current input was handed over.
func (l *Loop) After(d time.Duration, fire func()) host.Timer {
	t := &timer{heap: &l.timers, index: -1, fire: fire}
	if d <= 0 {
		l.Post(func() {
			if t.fire != nil {
				t.fire()
			}
		})
		return t
	}
	l.timersSet++
	t.due, t.order = l.now.Add(min(d, host.Time(math.MaxInt64).Sub(l.now))), l.timersSet
	heap.Push(&l.timers, t)
	return t
}

func (t *timer) Stop() {
	t.fire = nil
	if t.index >= 0 {
		heap.Remove(t.heap, t.index)
	}
}

// timerHeap is a container/heap with the earliest timer first.
type timerHeap []*timer

func (h *timerHeap) take() func() { return heap.Pop(h).(*timer).fire }

func (h *timerHeap) Len() int { return len(*h) }

func (h *timerHeap) Less(i, j int) bool {
	a, b := (*h)[i], (*h)[j]
	return a.due < b.due || a.due == b.due && a.order < b.order
}

func (h *timerHeap) Swap(i, j int) {
	s := *h
	s[i], s[j] = s[j], s[i]
	s[i].index, s[j].index = i, j
}

func (h *timerHeap) Push(item any) {
	t := item.(*timer)
	t.index = len(*h)
	*h = append(*h, t)
}

func (h *timerHeap) Pop() any {
	last := len(*h) - 1
	t := (*h)[last]
	(*h)[last], t.index = nil, -1
	*h = (*h)[:last]
	return t
}
