package log

import (
	"errors"
	"sort"

	"github.com/glasslog/glasslog/internal/core/disk"
	"github.com/glasslog/glasslog/internal/core/host"
	"github.com/glasslog/glasslog/internal/core/record"
)

// Range asks for whole batches, from the one that holds From or else the first after it, that
// end at or before Until.
type Range struct {
	From, Until record.Offset
	MaxBytes    int
	AtLeastOne  bool // take the first batch even if it is larger than MaxBytes
}

// Slice is a run of batches in one segment. If Len is 0 there are none, and Next is From.
// Reading it fails once its segment has been cut, deleted or closed: it never gives other bytes.
type Slice struct {
	disk.Span
	Next record.Offset
}

// Read finds a range. It calls done before it returns if memory suffices, as it does near the
// end of the log, and otherwise after a job.
func (l *Log) Read(r Range, done func(Slice, error)) {
	nothing := Slice{Next: r.From}
	if l.refuseRead(func(err error) { done(nothing, err) }) {
		return
	}
	r.From = max(r.From, l.bounds.Start)
	s := l.segmentFrom(r.From)
	if s == nil || r.From >= r.Until || r.MaxBytes <= 0 && !r.AtLeastOne {
		done(nothing, nil)
		return
	}
	if i := searchMarks(s.tail, upTo(max(r.From, s.base))); i >= 0 {
		marks := s.tail[i:]
		last := max(searchMarks(marks, r.fits(marks[0])), 0)
		if last == 0 && r.AtLeastOne && marks[1].next <= r.Until {
			last = 1
		}
		done(r.slice(s.file, marks[0], marks[last]), nil)
		return
	}
	read := &coldRead{finder: l.finder(s), Range: r, foreign: s.foreign, checked: s.checked}
	l.lookUp([]*finder{read.finder}, read.run, func() { l.Read(r, done) }, func(err error) {
		if err != nil {
			done(nothing, err)
			return
		}
		if read.from.pos < read.foreign {
			s.noteChecked(extent{read.from.pos, read.to.pos})
		}
		done(r.slice(s.file, read.from, read.to), nil)
	})
}

func (r Range) fits(from mark) bound {
	return func(m mark) bool { return m.next <= r.Until && m.pos-from.pos <= int64(r.MaxBytes) }
}

func (r Range) slice(file disk.File, from, to mark) Slice {
	if to.pos == from.pos {
		return Slice{Next: r.From}
	}
	return Slice{disk.Span{File: file, Pos: from.pos, Len: int(to.pos - from.pos)}, to.next}
}

// segmentFrom returns the first segment with a batch that ends after offset, or nil.
func (l *Log) segmentFrom(offset record.Offset) *segment {
	first := sort.Search(len(l.segments), func(i int) bool { return l.segments[i].end.next > offset })
	for _, s := range l.segments[first:] {
		if s.end.pos > 0 {
			return s
		}
	}
	return nil
}

// refuseRead reports whether it has taken over a read that cannot start now. One that meets a
// truncation is answered after it, so that a caller who retries at once does not spin.
func (l *Log) refuseRead(refuse func(error)) bool {
	switch {
	case l.closed:
		refuse(ErrChanged)
	case l.failure != nil:
		refuse(l.failure)
	case l.cuts > 0:
		l.parked = append(l.parked, func() { refuse(ErrChanged) })
	default:
		return false
	}
	return true
}

func (l *Log) finder(s *segment) *finder { return &finder{store: l.store, snapshot: s.snapshot} }

// lookUp runs work, which uses the finders (oldest first), and voids it if it was overtaken.
// After a compaction's swap it calls again instead, as work may have met the new file's index.
func (l *Log) lookUp(finders []*finder, work func() error, again func(), done func(error)) {
	generation, swaps := l.generation, l.bounds.Swaps
	l.job(host.JobRead, work, func(err error) {
		if l.generation != generation || finders[0].base < l.segments[0].base {
			done(ErrChanged)
			return
		}
		if l.bounds.Swaps != swaps {
			again()
			return
		}
		for _, f := range finders {
			if f.badIndex {
				l.requestReindex(f.base)
			}
		}
		done(err)
	})
}

// coldRead is a Read as a job. Its result is from and to.
type coldRead struct {
	*finder
	Range
	foreign  int64
	checked  extent
	from, to mark
}

func (c *coldRead) run() error {
	before, err := c.seek(upTo(c.From))
	if err != nil {
		return err
	}
	c.from = before.end
	through, err := c.seek(c.fits(c.from))
	// What precedes the damage is served, and the read that starts there gets the error.
	if err != nil && (!errors.Is(err, ErrDamaged) || through.end.pos <= c.from.pos) {
		return err
	}
	if c.to = through.end; c.to.pos <= c.from.pos {
		if err := c.takeOne(); err != nil {
			return err
		}
	}
	return c.verify()
}

func (c *coldRead) takeOne() error {
	if c.to = c.from; !c.AtLeastOne {
		return nil
	}
	header, err := c.walk(&c.snapshot, c.from, record.HeaderSize).header()
	if err == nil && header.NextOffset() <= c.Until {
		c.to = c.from.after(header)
	}
	return err
}

// verify checks the CRCs of the foreign batches in the result, and ends it before any damage.
func (c *coldRead) verify() error {
	end := min(c.to.pos, c.foreign)
	if c.from.pos >= c.checked.from && end <= c.checked.to {
		return nil
	}
	w := c.walk(&c.snapshot, c.from, batchWindow)
	for w.limit.pos = end; w.more(); {
		batch, err := w.batch()
		if errors.Is(err, ErrDamaged) && w.at.pos > c.from.pos {
			c.to = w.at
			break
		} else if err != nil {
			return err
		}
		w.skip(batch)
	}
	return nil
}
