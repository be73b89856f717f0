package transport

import (
	"bytes"
	"runtime"
	"runtime/debug"
	"slices"
	"sync"
)

// Records pass through a node within milliseconds. On the heap each frame of them would be
// cleared, collected and faulted in again, at more cost than storing it. So the large frames of
// writes and of replica fetches borrow from one arena, and use the heap only when that is full.
const (
	arenaBytes   = 32 << 20
	minLoanBytes = 16 << 10
)

var sharedArena = sync.OnceValue(func() *arena {
	return &arena{space: outsideHeap(int(min(arenaBytes, debug.SetMemoryLimit(-1)/16)))}
})

type arena struct {
	space []byte
	mutex sync.Mutex
	lent  []extent // in order
}

type extent struct{ from, to int }

// loan is a part of an arena. Its bytes may be used only while the loan itself is held. A nil
// loan stands for memory on the heap.
type loan struct {
	bytes   []byte
	arena   *arena
	from    int
	cleanup runtime.Cleanup
}

// borrow returns nil if there is no room. It takes the lowest gap, which keeps the pages in use few.
func (a *arena) borrow(size int) *loan {
	a.mutex.Lock()
	defer a.mutex.Unlock()
	at, from := 0, 0
	for ; at < len(a.lent) && a.lent[at].from-from < size; at++ {
		from = a.lent[at].to
	}
	to := from + size
	if to > len(a.space) {
		return nil
	}
	a.lent = slices.Insert(a.lent, at, extent{from, to})
	l := &loan{bytes: a.space[from:to:to], arena: a, from: from}
	// A machine that halts leaves its calls unanswered, and the process may go on without it.
	l.cleanup = runtime.AddCleanup(l, a.reclaim, from)
	return l
}

func (a *arena) reclaim(from int) {
	a.mutex.Lock()
	defer a.mutex.Unlock()
	at := slices.IndexFunc(a.lent, func(e extent) bool { return e.from == from })
	a.lent = slices.Delete(a.lent, at, at+1)
}

// repay gives the bytes back, if that has not been done.
func (l *loan) repay() {
	if l == nil || l.bytes == nil {
		return
	}
	l.cleanup.Stop()
	l.arena.reclaim(l.from)
	l.bytes = nil
}

// toHeap repays the loan and returns a copy of its bytes.
func (l *loan) toHeap() []byte {
	defer l.repay()
	return bytes.Clone(l.bytes)
}
