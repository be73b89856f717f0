package log

import (
	"errors"
	"slices"
	"sort"

	"github.com/glasslog/glasslog/internal/core/disk"
	"github.com/glasslog/glasslog/internal/core/host"
	"github.com/glasslog/glasslog/internal/core/record"
)

// Truncate drops every batch that ends after to, so End may come to lie below it. Below Start
// it is a Reset. It is durable when done is called, and nothing may be appended until then.
// A crash on the way leaves a log that ends somewhere between to and the old end.
func (l *Log) Truncate(to record.Offset, done func(error)) {
	l.queueCut(done, func(finish func(error)) {
		switch {
		case to >= l.End():
			finish(nil)
		case to < l.Start():
			l.restart(to, finish)
		default:
			l.truncate(to, finish)
		}
	})
}

// Reset empties the log and has it begin at start, on the same terms as Truncate.
// A crash on the way leaves either that or a prefix of the old log.
func (l *Log) Reset(start record.Offset, done func(error)) {
	l.queueCut(done, func(finish func(error)) { l.restart(start, finish) })
}

func (l *Log) queueCut(done func(error), cut func(finish func(error))) {
	if err := l.writable(); err != nil {
		l.later(func() { done(err) })
		return
	}
	l.cuts++
	l.generation++
	l.enqueue(func(finish func()) {
		cut(func(err error) {
			parked := l.parked
			l.cuts, l.parked = l.cuts-1, nil
			finish()
			done(err)
			for _, refuse := range parked {
				refuse()
			}
		})
	})
}

// rewrite syncs the log and runs work, which returns the segments that remain; only the last
// may differ from before. With nothing unsynced and no appends, no fsync can overlap the work.
func (l *Log) rewrite(work func(old []snapshot) ([]snapshot, error), done func(error)) {
	l.sync(func(err error) {
		if err != nil {
			done(err)
			return
		}
		st, segments, now := l.store, l.snapshots(), l.env.Now()
		bounds := l.bounds
		var restored derivation
		var pointFound bool
		l.job(host.JobMaintain, func() (err error) {
			if segments, err = work(segments); err != nil {
				return err
			}
			if bounds, err = st.fitBounds(bounds, segments[len(segments)-1].end.next); err == nil {
				restored, err = st.restore(segments, now)
			}
			if err == nil {
				_, pointFound, err = st.readPoint()
			}
			if err != nil {
				err = errors.Join(err, closeFiles(segments))
			}
			return err
		}, func(err error) {
			if err != nil {
				done(l.fail(err))
				return
			}
			l.bounds = bounds
			l.adopt(segments)
			l.derivation, l.pointAbsent = restored, !pointFound
			done(nil)
		})
	})
}

func (l *Log) adopt(kept []snapshot) {
	last := len(kept) - 1
	segments := slices.Clone(l.segments[:len(kept)])
	for i := range last {
		segments[i].snapshot = kept[i]
	}
	segments[last] = newSegment(kept[last], l.env.Now())
	l.setSegments(segments)
	l.synced, l.sincePoint, l.pointStale = l.End(), 0, true
}

func (l *Log) truncate(to record.Offset, done func(error)) {
	st := l.store
	l.rewrite(func(old []snapshot) ([]snapshot, error) { return st.truncate(old, to) }, done)
}

func (l *Log) restart(start record.Offset, done func(error)) {
	if start < 0 {
		done(errors.New("a log cannot start at a negative offset"))
		return
	}
	st := l.store
	l.rewrite(func(old []snapshot) ([]snapshot, error) { return st.restart(old, start) }, done)
}

// truncate lowers the recovery point first, since it must never claim more than the files hold.
func (st store) truncate(old []snapshot, to record.Offset) ([]snapshot, error) {
	last := sort.Search(len(old), func(i int) bool { return old[i].base > to }) - 1
	f := finder{store: st, snapshot: old[last]}
	prefix, err := f.seek(upTo(to))
	if err != nil {
		return nil, err
	}
	f.reindex = f.reindex || f.badIndex
	kept := append(slices.Clone(old[:last]), f.cutTo(prefix))
	saveErr := st.savePoint(kept)
	if err = saveErr; errors.Is(err, disk.ErrFull) {
		err = errors.Join(st.fs.Remove(st.dir+pointFile), st.fs.SyncDir(st.dir))
	}
	if err == nil {
		err = st.cut(old[last:], prefix.end.pos)
	}
	if err != nil {
		return nil, err
	}
	if kept[last].file, err = st.fs.Open(st.segmentName(prefix.base)); err != nil {
		return nil, err
	}
	if saveErr != nil && st.savePoint(kept) != nil {
		return kept, nil // Still no room: until the next point, opening scans the whole log.
	}
	for i := range kept {
		kept[i].unsaved, kept[i].reindex = nil, false
	}
	return kept, nil
}

// restart empties the first segment and renames it, so that the log always has a start.
func (st store) restart(old []snapshot, start record.Offset) ([]snapshot, error) {
	if err := st.forgetDerived(); err != nil {
		return nil, err
	}
	if err := disk.WriteFile(st.fs, st.dir+pointFile, nil); err != nil {
		return nil, err
	}
	if err := errors.Join(st.cut(old, 0), st.fs.Remove(st.indexName(old[0].base))); err != nil {
		return nil, err
	}
	if err := st.fs.Rename(st.segmentName(old[0].base), st.segmentName(start)); err != nil {
		return nil, err
	}
	if err := st.fs.SyncDir(st.dir); err != nil {
		return nil, err
	}
	file, err := st.fs.Open(st.segmentName(start))
	return []snapshot{{summary: emptySummary(start), file: file}}, err
}

// cut durably removes all but size bytes of the first segment, from the newest back. It closes
// every handle, so that a Slice given out earlier fails and does not read what is written next.
func (st store) cut(segments []snapshot, size int64) error {
	if err := closeFiles(segments); err != nil {
		return err
	}
	for _, s := range slices.Backward(segments[1:]) {
		if err := st.removeSegment(s.base); err != nil {
			return err
		}
	}
	file, err := st.fs.Open(st.segmentName(segments[0].base))
	if err != nil {
		return err
	}
	if err = file.Truncate(size); err == nil {
		err = file.Sync()
	}
	return errors.Join(err, file.Close())
}
