package log

import (
	"errors"
	"slices"

	"github.com/glasslog/glasslog/internal/core/disk"
	"github.com/glasslog/glasslog/internal/core/host"
	"github.com/glasslog/glasslog/internal/core/producers"
	"github.com/glasslog/glasslog/internal/core/record"
)

// maxCaptured bounds the snapshots that wait for the disk. Any of them but the last is a shortcut.
const maxCaptured = 4

// derivation is what follows from a log's batches: its producers and its aborted transactions.
type derivation struct {
	producers *producers.State
	aborts    abortIndex
	captured  []capture // by offset; replaced, never changed in place
}

// Producers is the state at the log's end. It is replaced by a truncation, so do not keep it.
func (l *Log) Producers() *producers.State { return l.producers }

func (d *derivation) apply(batch record.Batch, now host.Time) {
	if aborted, ok := d.producers.Apply(batch, now); ok {
		d.aborts.unsaved = append(d.aborts.unsaved, abort{aborted, d.producers.FirstOpen(batch.NextOffset())})
	}
}

// capture takes a snapshot of the producers, to be saved once the log is synced up to end.
func (d *derivation) capture(end record.Offset) {
	older := slices.DeleteFunc(slices.Clone(d.captured), func(c capture) bool { return c.offset == end })
	older = older[max(len(older)+1-maxCaptured, 0):]
	d.captured = append(older, capture{end, encodeProducers(end, d.aborts.last(), d.producers)})
}

// derived is a task's copy of the derivation, with the segments that it follows from. Its
// methods block. Only restore gives it producers: the live ones belong to the loop.
type derived struct {
	store
	derivation
	segments []snapshot
	synced   record.Offset
	now      host.Time
}

// withDerived is part of a task. It runs work as a job, and takes in what that saved or rebuilt
// even if it then failed.
func (l *Log) withDerived(work func(*derived) error, done func(error)) {
	d, adopt := l.lendDerived()
	l.job(host.JobMaintain, func() error { return work(d) }, func(err error) {
		adopt()
		done(err)
	})
}

func (l *Log) lendDerived() (d *derived, adopt func()) {
	d = &derived{store: l.store, segments: l.snapshots(), synced: l.synced, now: l.env.Now()}
	d.aborts, d.captured = l.aborts, l.captured
	aborts, lent := len(l.aborts.unsaved), l.captured
	return d, func() {
		d.aborts.unsaved = slices.Concat(d.aborts.unsaved, l.aborts.unsaved[aborts:])
		l.aborts = d.aborts
		saved := lent[:len(lent)-len(d.captured)]
		l.captured = slices.DeleteFunc(slices.Clone(l.captured), func(c capture) bool {
			return len(saved) > 0 && c.offset <= saved[len(saved)-1].offset
		})
	}
}

// mending runs work, and once more after a rebuild if it finds the abort index damaged.
func (d *derived) mending(work func() error) error {
	err := work()
	if errors.Is(err, errBadAborts) {
		if err = d.rebuildAborts(d.end()); err == nil {
			err = work()
		}
	}
	return err
}

func (d *derived) end() record.Offset { return d.segments[len(d.segments)-1].end.next }

// save writes the snapshots of what is synced, after the aborts that they count on.
func (d *derived) save() error {
	if err := d.mending(func() error { return d.saveAborts(&d.aborts) }); err != nil {
		return err
	}
	for ; len(d.captured) > 0 && d.captured[0].offset <= d.synced; d.captured = d.captured[1:] {
		if err := disk.WriteFile(d.fs, d.snapshotName(d.captured[0].offset), d.captured[0].data); err != nil {
			return err
		}
	}
	return nil
}

// saveWith saves before a recovery point does, so that no start-up replays what the point covers.
func (d *derived) saveWith(savePoint func() error) error {
	if err := d.save(); err != nil {
		return err
	}
	if err := savePoint(); err != nil {
		return err
	}
	return unlessFull(d.tidy())
}

// outlive has the producers survive the removal of the oldest segments. On a full disk it can
// save them only afterwards.
func (d *derived) outlive(count int, remove func() error) error {
	if err := unlessFull(d.save()); err != nil {
		return err
	}
	if err := remove(); err != nil {
		return err
	}
	d.segments = d.segments[count:]
	if err := unlessFull(d.save()); err != nil {
		return err
	}
	return unlessFull(d.tidy())
}

// tidy keeps the snapshots at the segments' starts and the newest two, since a truncation is
// mostly short. It drops the aborts that lie before the log once they are half of the index.
func (d *derived) tidy() error {
	offsets, err := d.listSnapshots()
	if err != nil {
		return err
	}
	base, newest := d.segments[0].base, offsets[max(len(offsets)-2, 0):]
	err = d.removeSnapshots(func(offset record.Offset) bool {
		_, boundary := slices.BinarySearchFunc(d.segments, offset, func(s snapshot, offset record.Offset) int { return int(s.base - offset) })
		return offset < base || !boundary && !slices.Contains(newest, offset)
	})
	if err != nil || d.aborts.saved < 2 || base == 0 {
		return err
	}
	return d.mending(func() error {
		first := 0
		if d.aborts.saved < 2 {
			return nil
		}
		err := d.withAborts(d.aborts, func(f *abortFile) error {
			first = f.search(d.aborts.saved, base)
			return nil
		})
		if err != nil || 2*first < d.aborts.saved {
			return err
		}
		return d.siftAborts(&d.aborts, first, func(a abort) bool { return a.Last < base })
	})
}

// unlessFull is for writes that only save a later replay.
func unlessFull(err error) error {
	if errors.Is(err, disk.ErrFull) {
		return nil
	}
	return err
}
