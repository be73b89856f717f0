package log

import (
	"github.com/glasslog/glasslog/internal/core/host"
	"github.com/glasslog/glasslog/internal/core/producers"
	"github.com/glasslog/glasslog/internal/core/record"
)

// Compacted is what one compaction did, with the keys of the offsets From up to To.
type Compacted struct {
	From, To record.Offset
	// Removed counts records, of which Purged were expired tombstones or markers. Held counts
	// those that had expired too, but lie above PurgeBelow.
	Removed, Purged, Held   int64
	BytesBefore, BytesAfter int64
}

// compaction is the loop's side of a pass. It takes the lane of tasks only to swap files.
type compaction struct {
	log        *Log
	pass       *pass
	generation int
	result     Compacted
	done       func(Compacted, error)
}

// Compact removes what the dirty records replace, oldest first, and merges small segments.
// If the keys outgrow BufferBytes it stops short, and the next call goes on from there.
// Truncation, deletion and Close end it with ErrChanged. However it ends, each key has the
// value that it had. Only one may run at a time; done is always called later.
func (l *Log) Compact(rule Compaction, done func(Compacted, error)) {
	dirt, now := l.Dirt(rule), l.env.Now().Millis()
	if err := l.writable(); err != nil || l.cuts > 0 || dirt.DirtyBytes == 0 {
		l.later(func() { done(Compacted{}, err) })
		return
	}
	p := &pass{store: l.store, sieve: sieve{
		codecs: l.codecs, now: now, horizon: now + rule.TombstoneRetention.Milliseconds(), purgeBelow: rule.PurgeBelow,
		latest: map[keyHash]record.Offset{}, maxKeys: int(max(rule.BufferBytes/bytesPerKey, 1)), from: dirt.From, until: dirt.Until,
		aborted: map[record.ProducerID][]producers.Aborted{}, unended: map[record.ProducerID]bool{},
		lastBatches: l.Producers().LastBatches(), epochs: l.Epochs(),
	}}
	for _, s := range l.segments {
		if s.base < dirt.Until {
			p.segments = append(p.segments, s.snapshot)
		}
	}
	c := &compaction{log: l, pass: p, generation: l.generation, done: done}
	l.Aborted(p.segments[0].base, dirt.Until, func(aborted []producers.Aborted, err error) {
		if !c.stopped(err) {
			p.noteAborted(aborted)
			c.repeat(host.JobRead, p.mapKeys, c.nextGroup)
		}
	})
}

// check puts ErrChanged in the place of an error that may only come from being overtaken.
func (c *compaction) check(err error) error {
	l, left := c.log, c.pass.segments
	switch {
	case l.failure != nil:
		return l.failure
	case l.generation != c.generation || len(left) > 0 && left[0].base < l.segments[0].base:
		return ErrChanged
	}
	return err
}

// stopped ends the compaction if it has failed or been overtaken.
func (c *compaction) stopped(err error) bool {
	if err = c.check(err); err == nil {
		return false
	}
	// A file that stays behind is removed when the log is next opened.
	c.log.job(host.JobMaintain, c.pass.discard, func(error) {
		c.log.noteDamage(err)
		c.done(Compacted{}, err)
	})
	return true
}

func (c *compaction) repeat(kind host.JobKind, step func() (finished bool, err error), then func()) {
	var finished bool
	c.log.job(kind, func() (err error) {
		finished, err = step()
		return err
	}, func(err error) {
		switch {
		case c.stopped(err):
		case finished:
			then()
		default:
			c.repeat(kind, step, then)
		}
	})
}

func (c *compaction) nextGroup() {
	p := c.pass
	if !p.nextGroup(c.log.options.SegmentBytes) {
		c.inLane(c.saveCleaned, c.finish)
		return
	}
	c.repeat(host.JobMaintain, p.copyGroup, func() {
		for _, s := range p.segments[:p.group] {
			c.result.BytesBefore += s.end.pos
		}
		c.result.BytesAfter += p.out.end.pos
		if p.changed {
			c.inLane(c.swap, c.nextGroup)
			return
		}
		p.segments = p.segments[p.group:]
		c.nextGroup()
	})
}

// inLane runs work as a task, once the records that replace others are durable.
func (c *compaction) inLane(work func(done func(error)), then func()) {
	c.log.enqueue(func(finish func()) {
		end := func(err error) {
			if finish(); !c.stopped(err) {
				then()
			}
		}
		c.log.sync(func(err error) {
			if err = c.check(err); err != nil {
				end(err)
				return
			}
			work(end)
		})
	})
}

func (c *compaction) saveCleaned(done func(error)) {
	bounds := c.log.bounds
	bounds.Cleaned, bounds.Reach = c.pass.until, max(bounds.Reach, c.pass.until)
	c.log.saveBounds(bounds, done)
}

func (c *compaction) finish() {
	p, result := c.pass, c.result
	result.From, result.To, result.Removed, result.Purged, result.Held = p.from, p.until, p.removed, p.purged, p.held
	c.done(result, nil)
}

// swap has the producers' state forget the markers first: a reader that is told of an abort
// and never meets its marker would hide that producer's later commits.
func (c *compaction) swap(done func(error)) {
	l, p := c.log, c.pass
	l.forgetMarkers(p.markers, func(err error) {
		if err != nil {
			done(err)
			return
		}
		l.swap(p.out, p.group, p.until, func(swapped bool, err error) {
			if swapped {
				p.out.file, p.segments = nil, p.segments[p.group:]
			}
			done(err)
		})
	})
}
