package osdisk

import (
	"container/list"
	"os"
	"sync"
	"syscall"
)

const (
	minPooled, maxPooled = 16, 4096
	// maxSlowCalls bounds the syncs, listings and removals under way, which each hold descriptors.
	maxSlowCalls = 64
)

// sharedPool serves all disks, since the limit on open files is the process's. It takes half
// of that limit and leaves the rest to connections.
var sharedPool = sync.OnceValue(func() *pool {
	var limit syscall.Rlimit
	if err := syscall.Getrlimit(syscall.RLIMIT_NOFILE, &limit); err != nil {
		return newPool(minPooled)
	}
	return newPool(int(min(max(limit.Cur/2, minPooled), maxPooled)))
})

// pool keeps descriptors open up to its capacity, and closes the one that has been idle longest.
// It never makes a caller wait, so it exceeds its capacity while more than that are in use.
type pool struct {
	capacity int
	slow     chan struct{}

	mu   sync.Mutex
	open int
	idle list.List // of *slot, oldest first
}

// slot is one file's place in the pool. The pool's lock guards it.
type slot struct {
	file      *os.File // nil while it has no descriptor
	users     int
	idleAt    *list.Element
	discarded bool
}

func newPool(capacity int) *pool {
	return &pool{capacity: capacity, slow: make(chan struct{}, maxSlowCalls)}
}

// slowTurn waits for a turn at a slow call, and returns what ends it.
func (p *pool) slowTurn() (end func()) {
	p.slow <- struct{}{}
	return func() { <-p.slow }
}

// borrow returns the slot's descriptor, which stays open until giveBack, or nil if it has none.
func (p *pool) borrow(s *slot) *os.File {
	p.mu.Lock()
	defer p.mu.Unlock()
	if s.file != nil {
		s.users++
		p.unlist(s)
	}
	return s.file
}

// fill puts a descriptor into an empty slot, as borrowed.
func (p *pool) fill(s *slot, file *os.File) {
	p.mu.Lock()
	s.file, s.discarded = file, false
	s.users++
	p.open++
	var evicted []*os.File
	for p.open > p.capacity && p.idle.Len() > 0 {
		evicted = append(evicted, p.empty(p.idle.Front().Value.(*slot)))
	}
	p.mu.Unlock()
	for _, file := range evicted {
		// The file's dirty pages stay with the kernel, and its next fsync reports their fate.
		_ = file.Close()
	}
}

func (p *pool) giveBack(s *slot) {
	p.mu.Lock()
	var last *os.File
	if s.users--; s.users == 0 && s.discarded {
		last = p.empty(s)
	} else if s.users == 0 {
		s.idleAt = p.idle.PushBack(s)
	}
	p.mu.Unlock()
	if last != nil {
		_ = last.Close() // Its owner has gone, and there is nobody to tell.
	}
}

// discard closes the slot's descriptor, now or when its last user gives it back.
func (p *pool) discard(s *slot) error {
	p.mu.Lock()
	s.discarded = true
	if s.file == nil || s.users > 0 {
		p.mu.Unlock()
		return nil
	}
	file := p.empty(s)
	p.mu.Unlock()
	return file.Close()
}

func (p *pool) empty(s *slot) *os.File {
	p.unlist(s)
	file := s.file
	s.file = nil
	p.open--
	return file
}

func (p *pool) unlist(s *slot) {
	if s.idleAt != nil {
		p.idle.Remove(s.idleAt)
		s.idleAt = nil
	}
}
