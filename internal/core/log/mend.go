package log

import (
	"errors"
	"fmt"
	"slices"

	"github.com/glasslog/glasslog/internal/core/disk"
	"github.com/glasslog/glasslog/internal/core/host"
	"github.com/glasslog/glasslog/internal/core/record"
)

// Fill adds another replica's batches to a hole's Fill if they are sound, follow what it has,
// and are of the epochs that this log had there. It returns the offset after them.
func (l *Log) Fill(h *Hole, from record.Offset, batches []byte) (next record.Offset, err error) {
	if err := record.CheckStored(batches); err != nil {
		return from, err
	}
	whole := summary{epochs: l.epochs}
	next = max(from, h.From)
	if len(h.Fill) == 0 {
		next = h.From // A batch may begin before the log's start.
	}
	for batch := range eachBatch(batches) {
		if checkHeader(batch, next) != nil || batch.NextOffset() > h.To || batch.LeaderEpoch() != whole.epochAt(batch.BaseOffset()) {
			return from, fmt.Errorf("offsets %d to %d of epoch %d do not fit", batch.BaseOffset(), batch.LastOffset(), batch.LeaderEpoch())
		}
		next = batch.NextOffset()
	}
	h.Fill = append(h.Fill, batches...)
	return next, nil
}

// eachBatch yields batches that are known to be whole.
func eachBatch(data []byte) func(func(record.Batch) bool) {
	return func(yield func(record.Batch) bool) {
		for len(data) > 0 {
			size := record.Batch(data).Size()
			if !yield(data[:size]) {
				return
			}
			data = data[size:]
		}
	}
}

// Exact reports whether the fill takes up the hole's very bytes and offsets.
func (h *Hole) Exact() bool {
	at := mark{next: h.From}
	for batch := range eachBatch(h.Fill) {
		at = at.after(batch)
	}
	return at.next == h.To && at.pos == h.Bytes && at.jumps == 0
}

// Mend durably puts fills in the place of holes, and moves those holes from d to its result.
// The log is never shorter meanwhile, and no sound batch is given up for one that was not had.
//
// A fill of the hole's own shape is written over it. One that compaction has changed needs the
// segment written anew, which waits until all of its holes are filled. No compaction may be
// running. done is always called later.
func (l *Log) Mend(d *Damage, done func(mended []*Hole, err error)) {
	l.enqueue(func(finish func()) {
		end := func(mended []*Hole, err error) {
			if err != nil {
				mended = nil
			}
			d.Holes = slices.DeleteFunc(slices.Clone(d.Holes), func(h *Hole) bool { return slices.Contains(mended, h) })
			finish()
			done(mended, err)
		}
		if l.writable() != nil || !l.Current(d) {
			end(nil, ErrChanged)
			return
		}
		s := l.segments[l.indexOf(d.base)]
		var exact []*Hole
		for _, h := range d.Holes {
			if h.Filled && h.Exact() && s.end.jumps == 0 {
				exact = append(exact, h)
			}
		}
		switch {
		case len(exact) < len(d.Holes) && !slices.ContainsFunc(d.Holes, func(h *Hole) bool { return !h.Filled }):
			l.rewriteAround(s, d.Holes, func(err error) { end(d.Holes, err) })
		case len(exact) > 0:
			files := l.store.fs
			l.job(host.JobMaintain, func() (err error) {
				for i := 0; i < len(exact) && err == nil; i++ {
					err = files.Overwrite(d.File, exact[i].Pos, exact[i].Fill)
				}
				return err
			}, func(err error) { end(exact, err) })
		default:
			end(nil, nil)
		}
	})
}

// rewriteAround is part of a task. It replaces a segment as compaction does.
func (l *Log) rewriteAround(s *segment, holes []*Hole, done func(error)) {
	if s == l.active() {
		if l.pointAbsent {
			l.requestPoint()
			done(disk.ErrFull)
			return
		}
		if err := l.roll(); err != nil {
			done(err)
			return
		}
	}
	old, p := s.snapshot, &pass{store: l.store}
	abandon := func(err error) { l.job(host.JobMaintain, p.discard, func(error) { done(err) }) }
	l.job(host.JobMaintain, func() error { return p.copyAround(&old, holes) }, func(err error) {
		if err != nil {
			abandon(err)
			return
		}
		// The other replica may have compacted less, so the fills count as dirty.
		bounds := l.bounds
		bounds.Cleaned = min(bounds.Cleaned, holes[0].From)
		l.saveBounds(bounds, func(err error) {
			if err != nil {
				abandon(err)
				return
			}
			l.swap(p.out, 1, holes[len(holes)-1].To, func(swapped bool, err error) {
				if swapped {
					p.out.file = nil
				}
				abandon(err)
			})
		})
	})
}

func (p *pass) copyAround(s *snapshot, holes []*Hole) error {
	if err := p.begin(s.base); err != nil {
		return err
	}
	for w := p.walk(s, s.start(), batchWindow); w.more(); {
		if len(holes) == 0 || w.at.pos < holes[0].Pos {
			batch, err := w.batch()
			if err == nil {
				w.skip(batch)
				err = p.keep(batch)
			}
			if err != nil {
				return err
			}
			continue
		}
		h := holes[0]
		var err error
		for batch := range eachBatch(h.Fill) {
			err = errors.Join(err, p.keep(batch))
		}
		if err != nil {
			return err
		}
		w.at.pos, w.at.next, holes = h.Pos+h.Bytes, h.To, holes[1:]
	}
	if p.out.end.next < s.end.next {
		if err := p.keep(record.Filler(s.end.next-1, s.epochAt(s.end.next-1))); err != nil {
			return err
		}
	}
	return p.complete()
}
