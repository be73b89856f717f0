package log

import (
	"errors"
	"slices"

	"github.com/glasslog/glasslog/internal/core/host"
	"github.com/glasslog/glasslog/internal/core/producers"
	"github.com/glasslog/glasslog/internal/core/record"
)

// replayAborts is how many aborts a replay gathers before it writes them out.
const replayAborts = 4096

// restore derives the state at the end of segments that are synced, from the newest snapshot
// that lies within them. It needs no free space.
func (st store) restore(segments []snapshot, now host.Time) (derivation, error) {
	d := &derived{store: st, segments: segments, now: now}
	d.synced = d.end()
	if err := st.removeSnapshots(func(offset record.Offset) bool { return offset > d.end() }); err != nil {
		return derivation{}, err
	}
	offsets, err := st.listSnapshots()
	if err != nil {
		return derivation{}, err
	}
	slices.Reverse(offsets)
	from, err := d.firstOrigin(offsets)
	if err != nil {
		return derivation{}, err
	}
	if d.aborts, err = st.cutAborts(from.offset); err != nil {
		return derivation{}, err
	}
	incomplete := from.lastAbort >= segments[0].base && d.aborts.lastSaved < from.lastAbort
	if incomplete {
		if err := d.rebuildAborts(from.offset); err != nil {
			return derivation{}, err
		}
	}
	d.producers = from.producers
	if err := d.replay(&d.derivation, from.offset, d.end()); err != nil {
		return derivation{}, err
	}
	if incomplete || from.offset < d.end() {
		d.capture(d.end())
		err = unlessFull(d.save())
	}
	return d.derivation, err
}

// firstOrigin returns the first of these snapshots that is sound and not before the log, or
// else no producers at the log's start.
func (d *derived) firstOrigin(offsets []record.Offset) (origin, error) {
	base := d.segments[0].base
	for _, offset := range offsets {
		if offset < base {
			continue
		}
		if o, err := d.readSnapshot(offset); err != nil || o.stored {
			return o, err
		}
	}
	return origin{offset: base, lastAbort: record.NoOffset, producers: new(producers.State)}, nil
}

// rebuildAborts replays the log from its start, for the index alone.
func (d *derived) rebuildAborts(until record.Offset) error {
	offsets, err := d.listSnapshots()
	if err != nil {
		return err
	}
	from, err := d.firstOrigin(slices.DeleteFunc(offsets, func(offset record.Offset) bool { return offset != d.segments[0].base }))
	if err != nil {
		return err
	}
	if err := d.removeAborts(); err != nil {
		return err
	}
	fresh := derivation{producers: from.producers, aborts: noAborts}
	if err := d.replay(&fresh, from.offset, until); err != nil {
		return err
	}
	d.aborts = fresh.aborts
	return unlessFull(d.saveAborts(&d.aborts))
}

// replay applies the batches from one offset up to another. It gets past a flipped bit, and
// past any damage to the records of a batch that has no producer.
func (d *derived) replay(into *derivation, from, until record.Offset) error {
	for _, s := range d.segments {
		if s.end.next <= from || s.base >= until {
			continue
		}
		f := finder{store: d.store, snapshot: s}
		before, err := f.seek(upTo(from))
		if err != nil {
			return err
		}
		for w := d.walk(&s, before.end, batchWindow); w.more(); {
			batch, err := w.likeness()
			if batch == nil && errors.Is(err, ErrDamaged) {
				if header, _ := w.passable(); header != nil && header.Producer().ID < 0 {
					batch = header
				}
			}
			if batch == nil {
				return err
			}
			if batch.BaseOffset() >= until {
				return nil
			}
			if batch.Producer().ID >= 0 {
				if err := d.replayBatch(into, batch); err != nil {
					return err
				}
			}
			w.skip(batch)
		}
	}
	return nil
}

func (d *derived) replayBatch(into *derivation, batch record.Batch) error {
	before := len(into.aborts.unsaved)
	into.apply(batch, d.now)
	if count := len(into.aborts.unsaved); count > before && count%replayAborts == 0 {
		return unlessFull(d.saveAborts(&into.aborts))
	}
	return nil
}
