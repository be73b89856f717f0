package replica

import (
	"errors"

	"github.com/glasslog/glasslog/internal/core/event"
	"github.com/glasslog/glasslog/internal/core/proto"
	"github.com/glasslog/glasslog/internal/core/record"
)

// Write is a batch that a leader has appended and not yet confirmed.
type Write struct {
	replica   *Replica
	base, end record.Offset
	// timestamp is the stored batch's highest.
	timestamp int64
	done      func(proto.ProduceResult) // nil once called
}

// Append stores a producer's batch in a leader's log and calls done once with the outcome,
// possibly before it returns. If the outcome is still open it returns the Write.
func (r *Replica) Append(p *proto.ProducePartition, acks proto.Acks, done func(proto.ProduceResult)) *Write {
	write := &Write{replica: r, done: done}
	r.append(write, p, acks)
	return write.ifOpen()
}

func (r *Replica) append(write *Write, p *proto.ProducePartition, acks proto.Acks) {
	status, duplicate := r.admit(p, acks), false
	if !status.Failed() {
		duplicate, status = r.checkProducer(p.Batch, write)
	}
	if !status.Failed() && !duplicate {
		write.base = r.log.End()
		status = r.store(p.Batch)
		write.end, write.timestamp = r.log.End(), p.Batch.MaxTimestamp()
	}
	if status.Failed() {
		write.refuse(status)
		return
	}
	r.confirm(write, acks)
}

// confirm finishes a write that is in the log, when acks allows.
func (r *Replica) confirm(write *Write, acks proto.Acks) {
	switch leading := r.leading; {
	case acks == proto.AcksAll:
		r.awaitWatermark(write)
	case acks == proto.AcksLeader && r.owesSync():
		r.sync(func() {
			if r.leading != leading {
				write.Abandon(proto.NotLeaderOrFollower)
			}
			write.finish(proto.Status{})
		})
	default:
		write.finish(proto.Status{})
	}
	r.advance()
}

// Pending reports whether the batch has yet to be stored or refused.
func (w *Write) Pending() bool { return w.done != nil && w.end == w.base }

func (w *Write) ifOpen() *Write {
	if w.done == nil {
		return nil
	}
	return w
}

func (w *Write) refuse(status proto.Status) {
	r := w.replica
	r.set.Env.Emit(event.WriteRefused{
		Partition: r.name, Broker: r.set.Self, Code: status.Code, Message: status.Message,
		ISR: len(r.state.ISR), MinISR: r.minISR(),
	})
	w.finish(status)
}

func (r *Replica) admit(p *proto.ProducePartition, acks proto.Acks) proto.Status {
	switch size := len(p.Batch); {
	case size > r.settings.MaxMessageBytes:
		return proto.MessageTooLarge.Status("The batch for %s is %d bytes, which is above max.message.bytes (%d).",
			r.name, size, r.settings.MaxMessageBytes)
	case int64(size) > r.settings.SegmentBytes:
		return proto.RecordListTooLarge.Status("The batch for %s is %d bytes, which is above segment.bytes (%d).",
			r.name, size, r.settings.SegmentBytes)
	}
	summary, err := p.Check(r.set.Codecs)
	if err != nil {
		return batchStatus(err)
	}
	if acks == proto.AcksAll && r.BelowMinISR() {
		return proto.Status{Code: proto.NotEnoughReplicas}
	}
	return r.checkRecords(summary)
}

func batchStatus(err error) proto.Status {
	switch {
	case errors.Is(err, record.ErrInvalid):
		return proto.StatusOf(err, proto.InvalidRecord)
	case errors.Is(err, record.ErrTooLarge):
		return proto.StatusOf(err, proto.MessageTooLarge)
	case errors.Is(err, record.ErrCompression):
		return proto.StatusOf(err, proto.UnsupportedCompressionType)
	}
	return proto.StatusOf(err, proto.CorruptMessage)
}

func (r *Replica) store(batch record.Batch) proto.Status {
	end := r.log.End()
	for _, f := range r.leading.followers {
		f.creditIdleFetches(end)
	}
	if r.settings.LogAppendTime {
		batch.SetLogAppendTime(r.set.Env.Now().Millis())
	}
	batch.Stamp(end, r.leading.epoch)
	if err := r.grow(batch); err != nil {
		r.set.writeFailed(err)
		return proto.StatusOf(err, proto.KafkaStorageError)
	}
	r.syncIfDue()
	r.tellFollowers()
	if tenant := r.leading.tenant; tenant != nil {
		tenant.Appended(batch)
	}
	return proto.Status{}
}

// Abandon stops waiting and reports code, unless the write has ended. The batch stays in the
// log, and may yet be committed.
func (w *Write) Abandon(code proto.ErrorCode) {
	if w.done == nil {
		return
	}
	r := w.replica
	if w.end > w.base {
		r.set.Env.Emit(event.WriteUnconfirmed{
			Partition: r.name, Broker: r.set.Self, Code: code,
			From: w.base, To: w.end, HighWatermark: r.highWatermark,
		})
	}
	w.finish(proto.Status{Code: code})
	// The watermark may never come for it. Any in the middle go when those ahead of them end.
	for l := r.leading; l != nil && len(l.waiting) > 0 && l.waiting[0].done == nil; {
		l.waiting[0], l.waiting = nil, l.waiting[1:]
	}
}

func (w *Write) finish(status proto.Status) {
	done := w.done
	if done == nil {
		return
	}
	w.done = nil
	if status.Failed() {
		done(FailedWrite(w.replica.name, status))
		return
	}
	result := proto.ProduceResult{TopicPartition: w.replica.name, BaseOffset: w.base, LogStartOffset: w.replica.log.Start()}
	if w.replica.settings.LogAppendTime {
		result.LogAppendTimeMs = w.timestamp
	}
	done(result)
}

// FailedWrite is the result of a write that was not confirmed. Its offsets are -1, so that
// a careless client cannot take it for offset 0.
func FailedWrite(name proto.TopicPartition, status proto.Status) proto.ProduceResult {
	return proto.ProduceResult{
		TopicPartition: name, Status: status,
		BaseOffset: record.NoOffset, LogStartOffset: record.NoOffset,
	}
}
