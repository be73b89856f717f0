package log

import (
	"errors"

	"github.com/glasslog/glasslog/internal/core/host"
)

// tasks runs the work that changes or describes the set of files, one piece at a time. While
// a task runs, the segments change only by appends and rolls.
type tasks struct {
	queue  []func(finish func()) // the first is running
	owed   int                   // jobs and timers whose callbacks have not run
	onIdle func()                // runs when owed falls to zero
}

// enqueue adds a task, which starts later and must call finish once.
func (l *Log) enqueue(task func(finish func())) {
	if l.queue = append(l.queue, task); len(l.queue) == 1 {
		l.later(l.startTask)
	}
}

func (l *Log) startTask() {
	l.queue[0](func() {
		l.queue[0] = nil
		if l.queue = l.queue[1:]; len(l.queue) > 0 {
			l.later(l.startTask)
		}
	})
}

// job is Env.Go that Close waits for.
func (l *Log) job(kind host.JobKind, work func() error, done func(error)) {
	l.owed++
	l.env.Go(kind, work, func(err error) {
		done(err)
		l.repay()
	})
}

// later is Env.After(0) that Close waits for.
func (l *Log) later(fire func()) {
	l.owed++
	l.env.After(0, func() {
		fire()
		l.repay()
	})
}

func (l *Log) repay() {
	if l.owed--; l.owed == 0 && l.onIdle != nil {
		idle := l.onIdle
		l.onIdle = nil
		idle()
	}
}

// Close releases the files. With sync it first makes the log durable and records a recovery
// point, so that the next Open has nothing to scan. All pending callbacks run before done.
func (l *Log) Close(sync bool, done func(error)) {
	if l.closed {
		l.later(func() { done(ErrClosed) })
		return
	}
	l.closed = true
	l.generation++
	l.enqueue(func(finish func()) {
		l.releaseRetired()
		release := func(err error) {
			l.onIdle = func() { done(errors.Join(err, closeFiles(l.snapshots()))) }
			finish()
		}
		switch {
		case !sync:
			release(nil)
		case l.failure != nil || !l.pointStale:
			release(l.failure)
		default:
			l.recordPoint(release)
		}
	})
}

func closeFiles(segments []snapshot) error {
	var err error
	for _, s := range segments {
		err = errors.Join(err, s.file.Close())
	}
	return err
}
