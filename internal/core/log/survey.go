package log

import (
	"errors"
	"math"
	"slices"

	"github.com/glasslog/glasslog/internal/core/host"
	"github.com/glasslog/glasslog/internal/core/record"
)

// Hole is a run of damaged batches. The log keeps their offsets and bytes until it is mended.
type Hole struct {
	From, To record.Offset
	// Epoch is the last batch's. A log that has that epoch up to To has the same batches.
	Epoch record.Epoch
	Pos   int64
	Bytes int64
	Cause error

	// Filled says that Fill is all that a healthy replica has of these offsets. After
	// compaction that may be nothing.
	Filled bool
	Fill   []byte
}

// Damage is what a survey found in one segment.
type Damage struct {
	File  string
	Holes []*Hole

	base       record.Offset
	generation int
	swaps      int64
}

// OnDamage sets what to call, with a segment's base offset and roughly where in it, each time
// that damage is met. It is called at once for what recovery met.
func (l *Log) OnDamage(report func(segment, near record.Offset)) {
	l.onDamage = report
	for _, base := range l.damagedAtOpen {
		report(base, base)
	}
}

func (l *Log) noteDamage(err error) {
	found, ok := errors.AsType[*damageError](err)
	if !ok || l.onDamage == nil || l.closed {
		return
	}
	for _, s := range l.segments {
		if l.store.segmentName(s.base) == found.file {
			l.onDamage(s.base, found.at.next)
		}
	}
}

// Scrub checks about maxBytes from an offset on, for the sake of OnDamage, and says how many it
// read and where to go on. If there are none it calls done at once, with End.
func (l *Log) Scrub(from record.Offset, maxBytes int64, done func(next record.Offset, bytes int64, err error)) {
	s := l.segmentFrom(from)
	if s == nil || l.writable() != nil {
		done(l.End(), 0, nil)
		return
	}
	v, generation, swaps := &survey{finder: l.finder(s)}, l.generation, l.bounds.Swaps
	l.job(host.JobScrub, func() error { return v.run(from, maxBytes) }, func(err error) {
		if l.generation != generation || l.bounds.Swaps != swaps || !slices.Contains(l.segments, s) {
			done(from, maxBytes, nil) // overtaken: again, after a rest
			return
		}
		if v.badIndex {
			l.requestReindex(v.base)
		}
		for _, h := range v.holes {
			l.noteDamage(h.Cause)
		}
		if err != nil {
			v.reached = v.end
		}
		done(v.reached.next, v.bytes, err)
	})
}

// Survey checks all of the segment at a base offset. It finds no holes in one that is gone.
// done is always called later.
func (l *Log) Survey(base record.Offset, done func(*Damage, error)) {
	found := &Damage{File: l.store.segmentName(base), base: base, generation: l.generation, swaps: l.bounds.Swaps}
	i := l.indexOf(base)
	if i < 0 || l.writable() != nil || l.cuts > 0 {
		var err error
		if i >= 0 {
			err = ErrChanged
		}
		l.later(func() { done(found, err) })
		return
	}
	v := &survey{finder: l.finder(l.segments[i])}
	l.job(host.JobRead, func() error { return v.run(base, math.MaxInt64) }, func(err error) {
		if found.Holes = v.holes; !l.Current(found) {
			err = ErrChanged
		}
		done(found, err)
	})
}

// Current reports whether the segment is still the one that was surveyed.
func (l *Log) Current(d *Damage) bool {
	return l.generation == d.generation && l.bounds.Swaps == d.swaps && l.indexOf(d.base) >= 0
}

func (l *Log) indexOf(base record.Offset) int {
	return slices.IndexFunc(l.segments, func(s *segment) bool { return s.base == base })
}

// survey verifies a segment from one entry of its index to the next, so that damage which hides
// where the following batch begins costs no more than that stretch.
type survey struct {
	*finder
	holes   []*Hole
	reached mark
	bytes   int64
}

func (v *survey) run(from record.Offset, maxBytes int64) error {
	v.reached = v.start()
	entries, last := v.searchIndex(upTo(from))
	if entries > 0 {
		v.reached = last
	}
	w := v.walk(&v.snapshot, v.reached, batchWindow)
	for stop := range v.marksFrom(entries) {
		if err := v.stretch(w, stop); err != nil {
			return err
		}
		v.bytes += stop.pos - v.reached.pos
		if v.reached, w.at = stop, stop; v.bytes >= maxBytes {
			break
		}
	}
	return nil
}

func (v *survey) stretch(w *walker, stop mark) error {
	first, earlier := w.at, len(v.holes)
	for w.at.pos < stop.pos {
		from := w.at
		batch, err := w.batch()
		if cause := err; errors.Is(cause, ErrDamaged) {
			if batch, err = w.passable(); err == nil {
				v.add(from, from.after(batch), cause)
			}
		}
		if errors.Is(err, ErrDamaged) {
			if !w.gapless() || len(v.holes) > earlier && v.holes[len(v.holes)-1].To == from.next {
				from, v.holes = first, v.holes[:earlier] // What led here may be wrong too.
			}
			v.add(from, stop, err)
			return nil
		} else if err != nil {
			return err
		}
		w.skip(batch)
	}
	if err := w.arrived(first, stop); err != nil {
		v.holes = v.holes[:earlier]
		v.add(first, stop, err)
	}
	return nil
}

func (v *survey) add(from, to mark, cause error) {
	v.holes = append(v.holes, &Hole{
		From: from.next, To: to.next, Epoch: v.epochAt(to.next - 1), Pos: from.pos, Bytes: to.pos - from.pos, Cause: cause,
	})
}
