package loop

import (
	"sync"

	"github.com/glasslog/glasslog/internal/core/host"
)

// Each kind of job has workers of its own, so that recovery or a slow reader never makes a
// write wait for its fsync.
var workersByKind = [...]int{host.JobSync: 16, host.JobRead: 8, host.JobMaintain: 16, host.JobScrub: 1}

// pool is a queue of jobs. Its workers exist only while there is work.
type pool struct {
	mutex   sync.Mutex
	queue   []func()
	workers int
}

// Go runs work on a worker, and then done on the loop.
func (l *Loop) Go(kind host.JobKind, work func() error, done func(error)) {
	if kind == host.JobRead && l.turn != nil {
		done = l.prolong(l.turn, done)
	}
	p := &l.pools[kind]
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.queue = append(p.queue, func() {
		err := work()
		l.Post(func() { done(err) })
	})
	if p.workers < workersByKind[kind] {
		p.workers++
		l.helpers.Go(func() {
			for job := p.next(); job != nil && !l.ending.Load(); job = p.next() {
				job()
			}
		})
	}
}

// next returns the oldest job, or nil to a worker that must then end.
func (p *pool) next() func() {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if len(p.queue) == 0 {
		p.workers--
		return nil
	}
	job := p.queue[0]
	p.queue[0], p.queue = nil, p.queue[1:]
	return job
}
