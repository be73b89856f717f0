package log

import (
	"errors"
	"fmt"
	"math/bits"
	"slices"
	"sort"

	"github.com/glasslog/glasslog/internal/core/record"
)

// No CRC covers a batch's base offset or leader epoch. Where a summary describes the bytes, it
// vouches for both. Beyond it, as in recovery, a batch can only be held against its neighbours.

// epochAt is the leader epoch of the segment's batch that holds offset.
func (s *summary) epochAt(offset record.Offset) record.Epoch {
	if i := sort.Search(len(s.epochs), func(i int) bool { return s.epochs[i].Start > offset }); i > 0 {
		return s.epochs[i-1].Epoch
	}
	return record.NoEpoch
}

func (w *walker) vouched() bool { return w.at.pos < w.known.end.pos }

// gapless reports whether each batch here is known to begin where the last one ended.
func (w *walker) gapless() bool { return w.vouched() && w.known.end.jumps == 0 }

// vet judges a header as that of the batch that the walker stands before.
func (w *walker) vet(header record.Batch) error {
	if err := checkHeader(header, w.at.next); err != nil {
		return err
	}
	switch {
	case w.at.pos+int64(header.Size()) > w.limit.pos:
		return record.ErrTorn
	case header.NextOffset() > w.limit.next:
		return fmt.Errorf("offset %d is past the end", header.LastOffset())
	case header.BaseOffset() != w.at.next && !w.mayJump(header):
		return fmt.Errorf("its base offset, %d, is not the one that was written", header.BaseOffset())
	case !w.epochFits(header):
		return fmt.Errorf("its leader epoch, %d, is not the one that was written", header.LeaderEpoch())
	}
	return nil
}

func (w *walker) mayJump(header record.Batch) bool {
	if w.gapless() {
		return false
	}
	if next := w.headerAt(w.at.pos + int64(header.Size())); next != nil {
		overlaps := next.BaseOffset() >= w.at.next+header.NextOffset()-header.BaseOffset() && next.BaseOffset() < header.NextOffset()
		return !overlaps
	}
	return w.vouched() || !w.expect.Gapless || !oneBitApart(header.BaseOffset(), w.at.next)
}

func (w *walker) epochFits(header record.Batch) bool {
	switch epoch := header.LeaderEpoch(); {
	case w.vouched():
		return epoch == w.known.epochAt(header.BaseOffset())
	case epoch == w.epoch:
		return true
	case epoch < w.epoch || w.expect.rulesOut(epoch):
		return false
	default:
		next := w.headerAt(w.at.pos + int64(header.Size()))
		return next == nil || next.LeaderEpoch() >= epoch || next.LeaderEpoch() < w.epoch
	}
}

// headerAt returns what looks like a header further on, or nil.
func (w *walker) headerAt(pos int64) record.Batch {
	if pos+record.HeaderSize > w.limit.pos {
		return nil
	}
	header, err := w.file.Bytes(pos, record.HeaderSize)
	if err != nil || checkHeader(header, 0) != nil || pos+int64(record.Batch(header).Size()) > w.limit.pos {
		return nil
	}
	return header
}

func oneBitApart[T record.Offset | record.Epoch](a, b T) bool {
	return bits.OnesCount64(uint64(a^b)) == 1
}

// likeness is batch, except that for one with a flipped bit it returns both the damage and what
// the batch must have been. That is for finding the way past it, and is never stored or served.
func (w *walker) likeness() (record.Batch, error) {
	batch, err := w.batch()
	if errors.Is(err, ErrDamaged) {
		return w.unflip(), err
	}
	return batch, err
}

// passable is likeness for a caller that needs only the header, and so has no use for the damage
// unless it bars the way. A wrong checksum alone does not, if the next batch bears the header out.
func (w *walker) passable() (record.Batch, error) {
	batch, err := w.likeness()
	if batch != nil {
		return batch, nil
	}
	if header := w.headerAt(w.at.pos); errors.Is(err, ErrDamaged) && header != nil && w.vet(header) == nil {
		after := w.at.after(header)
		next := w.headerAt(after.pos)
		if next != nil && next.BaseOffset() == after.next || after.pos == w.limit.pos && after.next == w.limit.next {
			return header, nil
		}
	}
	return nil, err
}

// unflip returns the one sound batch that is a single bit away from the damaged one, or nil.
func (w *walker) unflip() record.Batch {
	head, err := w.peek(record.HeaderSize)
	if err != nil {
		return nil
	}
	head = slices.Clone(head)
	stored := w.under(head)
	if stored != nil && stored.Verify() == nil {
		return w.restamp(stored)
	}
	for header := range head.Reframings {
		if end := w.at.pos + int64(header.Size()); w.vet(header) == nil && (end == w.limit.pos || w.headerAt(end) != nil) {
			if batch := w.under(header); batch != nil && batch.Verify() == nil {
				return batch
			}
		}
	}
	if stored != nil {
		if batch := stored.Unflipped(); batch != nil && batch.Verify() == nil && w.vet(batch) == nil {
			return batch
		}
	}
	return nil
}

// under returns a copy of the batch as it would be with this header, or nil.
func (w *walker) under(header record.Batch) record.Batch {
	if header.Size() < record.HeaderSize || header.Size() > maxBatchBytes {
		return nil
	}
	batch, err := w.peek(header.Size())
	if err != nil {
		return nil
	}
	return slices.Concat(header, batch[record.HeaderSize:])
}

// restamp finds the base offset or the epoch of a batch whose checksum is right.
func (w *walker) restamp(batch record.Batch) record.Batch {
	base, epoch := batch.BaseOffset(), batch.LeaderEpoch()
	next := w.headerAt(w.at.pos + int64(len(batch)))
	if oneBitApart(base, w.at.next) {
		batch.Stamp(w.at.next, epoch)
		borneOut := w.gapless() || next == nil && w.expect.Gapless || next != nil && next.BaseOffset() == batch.NextOffset()
		if borneOut && w.vet(batch) == nil {
			return batch
		}
	}
	if !w.vouched() && epoch > w.epoch && !w.expect.rulesOut(epoch) && next != nil {
		// Unless the batch after the next is lower too, the flip could as well be in the next.
		if third := w.headerAt(w.at.pos + int64(len(batch)+next.Size())); third == nil || third.LeaderEpoch() >= epoch {
			return nil
		}
	}
	var fitting []record.Epoch
	for bit := range 32 {
		other := epoch ^ 1<<bit
		if batch.Stamp(base, other); w.vet(batch) == nil {
			fitting = append(fitting, other)
		}
	}
	if len(fitting) != 1 {
		return nil
	}
	batch.Stamp(base, fitting[0])
	return batch
}

// arrived checks a walk that has come to a mark which is known to be right. In a segment with
// gaps, nothing else shows that a batch has moved within one.
func (w *walker) arrived(from, known mark) error {
	if w.at.next != known.next || w.at.pos != known.pos || w.at.jumps != known.jumps {
		return damage(w.name, from, fmt.Errorf("the base offsets up to %d are not the ones that were written", known.next))
	}
	return nil
}
