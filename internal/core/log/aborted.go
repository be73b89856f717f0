package log

import (
	"errors"
	"slices"
	"sort"

	"github.com/glasslog/glasslog/internal/core/host"
	"github.com/glasslog/glasslog/internal/core/producers"
	"github.com/glasslog/glasslog/internal/core/record"
)

// abortQuery collects the transactions that overlap the offsets from up to until.
type abortQuery struct {
	from, until record.Offset
	found       []producers.Aborted
}

// run reads the file only if the answer can lie there.
func (q *abortQuery) run(st store, x abortIndex) (err error) {
	q.found = nil
	more := true
	visit := func(a abort) bool {
		if a.First < q.until && a.ProducerID >= 0 {
			q.found = append(q.found, a.Aborted)
		}
		more = a.stable < q.until
		return more
	}
	if q.needsFile(x) {
		err = st.withAborts(x, func(f *abortFile) error {
			f.each(f.search(x.saved, q.from), x.saved, visit)
			return nil
		})
	}
	for i := sort.Search(len(x.unsaved), func(i int) bool { return x.unsaved[i].Last >= q.from }); more && i < len(x.unsaved); i++ {
		visit(x.unsaved[i])
	}
	return err
}

func (q *abortQuery) needsFile(x abortIndex) bool { return x.saved > 0 && q.from <= x.lastSaved }

// Aborted finds every aborted transaction that overlaps the offsets from up to until, in the
// order of their markers. It calls done before it returns if memory suffices.
func (l *Log) Aborted(from, until record.Offset, done func([]producers.Aborted, error)) {
	q := &abortQuery{from: from, until: until}
	generation, base := l.generation, l.segments[0].base
	answer := func(err error) {
		switch {
		case l.generation != generation || l.segments[0].base > max(base, from):
			done(nil, ErrChanged)
		case err != nil:
			done(nil, err)
		default:
			done(q.found, nil)
		}
	}
	if l.refuseRead(answer) {
		return
	}
	st, x := l.store, l.aborts
	if !q.needsFile(x) {
		answer(q.run(st, x))
		return
	}
	l.job(host.JobRead, func() error { return q.run(st, x) }, func(err error) {
		if !errors.Is(err, errBadAborts) || l.generation != generation {
			answer(err)
			return
		}
		// The file is damaged, or a task has just replaced it. Only another task can tell which.
		l.enqueue(func(finish func()) {
			l.withDerived(func(d *derived) error {
				return d.mending(func() error { return q.run(st, d.aborts) })
			}, func(err error) {
				finish()
				answer(err)
			})
		})
	})
}

// forgetMarkers is part of a task that is about to remove markers, given in order, whose
// transactions have no record left. A reader who was told of an abort and never met its marker
// would skip that producer's later commits, and a replay from an older snapshot would find
// the transaction open for ever.
func (l *Log) forgetMarkers(offsets []record.Offset, done func(error)) {
	if len(offsets) == 0 {
		done(nil)
		return
	}
	newest := offsets[len(offsets)-1]
	l.captured = slices.DeleteFunc(slices.Clone(l.captured), func(c capture) bool { return c.offset <= newest })
	doomed := func(a abort) bool {
		_, found := slices.BinarySearch(offsets, a.Last)
		return found
	}
	l.withDerived(func(d *derived) error {
		if err := d.removeSnapshots(func(offset record.Offset) bool { return offset <= newest }); err != nil {
			return err
		}
		return d.mending(func() error {
			if err := d.saveAborts(&d.aborts); err != nil || d.aborts.saved == 0 {
				return err
			}
			return d.siftAborts(&d.aborts, 0, doomed)
		})
	}, done)
}
