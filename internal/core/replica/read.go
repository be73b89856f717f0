package replica

import (
	"errors"

	"github.com/glasslog/glasslog/internal/core/log"
	"github.com/glasslog/glasslog/internal/core/producers"
	"github.com/glasslog/glasslog/internal/core/proto"
	"github.com/glasslog/glasslog/internal/core/record"
)

// Budget is the room left in one fetch reply.
type Budget struct {
	Left int
	Used int
}

// Read gives a consumer a leader's committed batches from offset, and says whether more are
// committed than it got. With readCommitted it stops at the last stable offset, and lists the
// aborted transactions among them. done may run before Read returns.
func (r *Replica) Read(offset record.Offset, readCommitted bool, maxBytes int, budget *Budget, done func(result proto.FetchResult, more bool)) {
	leading, until := r.leading, r.visibleEnd(readCommitted)
	r.read(offset, until, maxBytes, budget, func(result proto.FetchResult, next record.Offset) {
		if !readCommitted || result.Batches.Len() == 0 {
			done(result, next < until)
			return
		}
		r.log.Aborted(offset, next, func(aborted []producers.Aborted, err error) {
			if result.Status = r.readStatus(leading, err); result.Failed() {
				result.Batches, aborted = proto.Batches{}, nil
			}
			for _, a := range aborted {
				result.Aborted = append(result.Aborted, proto.AbortedTxn{ProducerID: a.ProducerID, FirstOffset: a.First})
			}
			done(result, next < until)
		})
	})
}

func (r *Replica) read(from, until record.Offset, maxBytes int, budget *Budget, done func(proto.FetchResult, record.Offset)) {
	result := r.emptyResult()
	// An offset between the high watermark and the log end is valid: a consumer may have
	// got it from the last leader, whose watermark was ahead of this one's.
	if result.Status = r.checkRange(from); result.Failed() || from >= until {
		done(result, from)
		return
	}
	// The first batch of a reply goes whole, or one large batch would block its reader for ever.
	span := log.Range{From: from, Until: until, MaxBytes: min(maxBytes, budget.Left), AtLeastOne: budget.Used == 0}
	leading := r.leading
	r.log.Read(span, func(slice log.Slice, err error) {
		if result.Status = r.readStatus(leading, err); result.Failed() || slice.Len == 0 {
			done(result, from)
			return
		}
		budget.Left = max(budget.Left-slice.Len, 0)
		budget.Used += slice.Len
		result.Batches.Span = slice.Span
		done(result, slice.Next)
	})
}

func (r *Replica) emptyResult() proto.FetchResult {
	return proto.FetchResult{TopicPartition: r.name, HighWatermark: r.highWatermark, LastStableOffset: r.LastStable(), LogStartOffset: r.log.Start()}
}

func (r *Replica) checkRange(offset record.Offset) proto.Status {
	if offset < r.log.Start() || offset > r.log.End() {
		return proto.OffsetOutOfRange.Status("Offset %d is out of range for %s, whose log runs from %d to %d.",
			offset, r.name, r.log.Start(), r.log.End())
	}
	return proto.Status{}
}

// readStatus judges a read that began under leading and may have taken a while.
func (r *Replica) readStatus(leading *leadership, err error) proto.Status {
	switch {
	case r.leading != leading || errors.Is(err, log.ErrChanged):
		return proto.Status{Code: proto.NotLeaderOrFollower}
	case errors.Is(err, log.ErrDamaged) && len(r.repairs) > 0: // which have events of their own
		return proto.StatusOf(err, proto.KafkaStorageError)
	case err != nil:
		r.set.diskFailed(err, false)
		return proto.StatusOf(err, proto.KafkaStorageError)
	}
	return proto.Status{}
}

// HighWatermark is the offset below which records are committed.
func (r *Replica) HighWatermark() record.Offset { return r.highWatermark }

// Epoch is the leader epoch in which the replica leads, or NoEpoch.
func (r *Replica) Epoch() record.Epoch {
	if r.leading == nil {
		return record.NoEpoch
	}
	return r.leading.epoch
}

// Watch calls wake whenever the high watermark moves, which is also what moves the last stable
// offset, or the replica stops leading, until cancelled.
// wake must not call back into the replica or cancel a watch.
func (r *Replica) Watch(wake func()) (cancel func()) {
	element := r.readers.PushBack(wake)
	return func() { r.readers.Remove(element) }
}

func (r *Replica) wakeReaders() {
	for e := r.readers.Front(); e != nil; e = e.Next() {
		e.Value.(func())()
	}
}

// FindOffset answers ListOffsets on a leader. done may run before it returns.
func (r *Replica) FindOffset(timestamp int64, readCommitted bool, done func(log.Hit, proto.Status)) {
	leading, until := r.leading, r.visibleEnd(readCommitted)
	// Until the watermark reaches this epoch's start, the last leader may have shown more.
	var behind proto.Status
	if r.highWatermark < leading.start {
		behind.Code = proto.OffsetNotAvailable
	}
	switch {
	case timestamp == proto.EarliestTimestamp:
		done(log.Hit{Offset: r.log.Start(), Timestamp: -1, Epoch: r.firstEpoch()}, proto.Status{})
	case timestamp == proto.LatestTimestamp:
		done(log.Hit{Offset: until, Timestamp: -1, Epoch: leading.epoch}, behind)
	case timestamp < proto.MaxTimestamp:
		done(log.Hit{}, proto.InvalidRequest.Status("Timestamp %d has no meaning: give a time, -1, -2 or -3.", timestamp))
	default:
		r.log.OffsetForTime(timestamp, until, func(hit log.Hit, err error) {
			status := r.readStatus(leading, err)
			if !status.Failed() && hit.Offset == record.NoOffset {
				status = behind
			}
			done(hit, status)
		})
	}
}

func (r *Replica) firstEpoch() record.Epoch {
	first := r.leading.epoch
	for i, e := range r.log.Epochs() {
		if (i == 0 || e.Start <= r.log.Start()) && r.log.Start() < r.log.End() {
			first = e.Epoch
		}
	}
	return first
}

// EpochEnd says where an epoch ends in a leader's log.
func (r *Replica) EpochEnd(epoch record.Epoch) proto.EpochEnd {
	switch {
	case epoch < 0 || epoch > r.leading.epoch:
		return proto.EpochEnd{Epoch: record.NoEpoch, EndOffset: record.NoOffset}
	case epoch == r.leading.epoch: // the log learns of an epoch only with its first batch
		return proto.EpochEnd{Epoch: epoch, EndOffset: r.log.End()}
	}
	return r.log.EpochEnd(epoch)
}
