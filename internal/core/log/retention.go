package log

import (
	"errors"
	"slices"
	"time"

	"github.com/glasslog/glasslog/internal/core/host"
	"github.com/glasslog/glasslog/internal/core/record"
)

// Retention says which segments have expired. A negative Age or Bytes sets no limit.
type Retention struct {
	Age   time.Duration
	Bytes int64
	Below record.Offset // the high watermark: a segment that reaches above it stays
	// Leaving, if set, is called once the start has moved and before the files are gone,
	// which the process may not live to see.
	Leaving func(from record.Offset, due Deleted)
}

// Deleted is what retention removed. As in Kafka size is applied first, and ByAge says
// that age then took more.
type Deleted struct {
	Segments int
	Bytes    int64
	ByAge    bool
}

// DeleteExpired removes whole segments from the front, the active one too if all of it has
// expired. It needs no free space. If nothing is due it calls done at once, with zero.
func (l *Log) DeleteExpired(rule Retention, done func(Deleted, error)) {
	if err := l.writable(); err != nil || l.cuts > 0 || l.expired(rule, l.Start()).Segments == 0 {
		done(Deleted{}, err)
		return
	}
	l.enqueue(func(finish func()) {
		l.deleteExpired(rule, l.Start(), func(deleted Deleted, err error) {
			finish()
			done(deleted, err)
		})
	})
}

// expired also counts the segments that end at or before start.
func (l *Log) expired(rule Retention, start record.Offset) Deleted {
	var due Deleted
	take := func(expired func(*segment) bool) {
		for ; due.Segments < len(l.segments); due.Segments++ {
			s := l.segments[due.Segments]
			reach := s.end.next
			if s != l.active() {
				reach = l.segments[due.Segments+1].base
			}
			if reach == s.base || reach > rule.Below || !expired(s) {
				return
			}
			due.Bytes += s.end.pos
		}
	}
	take(func(s *segment) bool { return s.end.next <= start })
	take(func(s *segment) bool { return rule.Bytes >= 0 && l.size-due.Bytes-s.end.pos >= rule.Bytes })
	bySize := due.Segments
	take(func(s *segment) bool {
		return rule.Age >= 0 && l.env.Now().Millis()-s.newest() > rule.Age.Milliseconds()
	})
	due.ByAge = due.Segments > bySize
	return due
}

func (l *Log) deleteExpired(rule Retention, start record.Offset, done func(Deleted, error)) {
	due, err := l.expired(rule, start), l.failure
	if err == nil && due.Segments == len(l.segments) {
		err = l.roll()
	}
	if err != nil || due.Segments == 0 {
		done(Deleted{}, err)
		return
	}
	remove := func(err error) {
		if err != nil {
			done(Deleted{}, err)
			return
		}
		from := l.Start()
		l.removeOldest(due.Segments, func(err error) { done(due, err) })
		if rule.Leaving != nil {
			rule.Leaving(from, due)
		}
	}
	// The name of the first survivor must be durable, and no fsync may be using the others.
	if l.synced > l.segments[due.Segments].base {
		remove(nil)
	} else {
		l.sync(remove)
	}
}

// removeOldest leaves the recovery point alone: recovery expects the first segments to be gone.
func (l *Log) removeOldest(count int, done func(error)) {
	st, doomed := l.store, l.snapshots()[:count]
	d, adopt := l.lendDerived()
	l.setSegments(slices.Clone(l.segments[count:]))
	remove := func() error {
		err := closeFiles(doomed)
		for i := 0; i < count && err == nil; i++ {
			err = st.removeSegment(doomed[i].base)
		}
		return err
	}
	l.job(host.JobMaintain, func() error { return d.outlive(count, remove) }, func(err error) {
		if adopt(); err != nil {
			err = errors.Join(l.fail(err), closeFiles(doomed))
		}
		done(err)
	})
}
