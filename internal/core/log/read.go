package log

import (
	"errors"
	"sort"
	"time"

	"github.com/glasslog/glasslog/internal/core/disk"
	"github.com/glasslog/glasslog/internal/core/host"
	"github.com/glasslog/glasslog/internal/core/record"
)

// Every read verifies its batches, unless they were appended less than TrustedFor ago: that is
// what followers and consumers that keep up ask for, and it has not left memory. Up to cachedFor
// the newest batches are taken to be in the page cache still, and are verified without a job.
const (
	TrustedFor = 250 * time.Millisecond
	cachedFor  = 5 * time.Minute
	// inlineBytes is the most that is verified without a job, as the loop does nothing else meanwhile.
	inlineBytes = 128 << 10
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
	if slice, ok := l.readTail(s, r); ok {
		done(slice, nil)
		return
	}
	read := &coldRead{finder: l.finder(s), Range: r}
	l.lookUp([]*finder{read.finder}, read.run, func() { l.Read(r, done) }, func(err error) {
		if err != nil {
			done(nothing, err)
			return
		}
		done(r.slice(s.file, read.from, read.to), nil)
	})
}

// readTail reports false if the read takes a job, as it also does to look into damage.
func (l *Log) readTail(s *segment, r Range) (Slice, bool) {
	i := searchMarks(s.tail, upTo(max(r.From, s.base)))
	if i < 0 {
		return Slice{}, false
	}
	marks := s.tail[i:]
	last := max(searchMarks(marks, r.fits(marks[0])), 0)
	if last == 0 && r.AtLeastOne && marks[1].next <= r.Until {
		last = 1
	}
	if age := l.env.Now().Sub(s.tailTimes[i+1]); last > 0 && age >= TrustedFor {
		if age >= cachedFor || marks[last].pos-marks[0].pos > inlineBytes {
			return Slice{}, false
		}
		w := l.store.walk(&s.snapshot, marks[0], record.HeaderSize)
		if w.limit = marks[last]; w.verifyTo(w.limit.pos) != nil || w.arrived(marks[0], w.limit) != nil {
			return Slice{}, false
		}
	}
	return r.slice(s.file, marks[0], marks[last]), true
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
		l.noteDamage(err)
		done(err)
	})
}

// coldRead is a Read as a job. Its result is from and to.
type coldRead struct {
	*finder
	Range
	from, to mark
}

// run goes by the headers alone, unless that leads to damage, which may lie before the range.
func (c *coldRead) run() error {
	c.hasty = true
	err := c.find()
	if errors.Is(err, ErrDamaged) || err == nil && c.to.pos == c.from.pos {
		c.hasty = false
		err = c.find()
	}
	return err
}

func (c *coldRead) find() error {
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
	header, err := c.walk(&c.snapshot, c.from, record.HeaderSize).step(c.hasty)
	if err == nil && header.NextOffset() <= c.Until {
		c.to = c.from.after(header)
	}
	return err
}

// verify ends the result before any damage.
func (c *coldRead) verify() error {
	w := c.walk(&c.snapshot, c.from, record.HeaderSize)
	if err := w.verifyTo(c.to.pos); errors.Is(err, ErrDamaged) && w.at.pos > c.from.pos {
		c.to = w.at
	} else if err != nil {
		return err
	}
	if c.end.jumps == 0 || c.to.pos == c.from.pos {
		return nil
	}
	entries, _ := c.searchIndex(func(m mark) bool { return m.pos < c.to.pos })
	stop := c.end
	for stop = range c.marksFrom(entries) {
		if stop.pos >= c.to.pos {
			break
		}
	}
	for w.window = headerWindow; w.at.pos < stop.pos; {
		header, err := w.passable()
		if errors.Is(err, ErrDamaged) {
			return nil // The reads that reach that report it, and those before it are in order.
		} else if err != nil {
			return err
		}
		w.skip(header)
	}
	return w.arrived(c.from, stop)
}
