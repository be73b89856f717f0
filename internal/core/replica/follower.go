package replica

import (
	"bytes"

	"github.com/glasslog/glasslog/internal/core/event"
	"github.com/glasslog/glasslog/internal/core/proto"
	"github.com/glasslog/glasslog/internal/core/record"
)

// follow acts on the leader's answer to this replica's current position.
func (r *Replica) follow(result *proto.ReplicaFetchResult) {
	switch {
	case result.Diverging != nil:
		r.truncate(*result.Diverging)
	case result.Code == proto.OffsetOutOfRange:
		r.set.Env.Emit(event.LogReset{Partition: r.name, Broker: r.set.Self, OldEnd: r.log.End(), Start: result.LogStartOffset})
		r.cut(result.LogStartOffset, r.log.Reset)
	case result.Failed():
		r.backOff(result.Err())
	default:
		r.copy(result)
	}
}

func (r *Replica) copy(result *proto.ReplicaFetchResult) {
	if batches := &result.Batches; len(batches.Bytes) > 0 {
		if err := batches.Check(); err != nil {
			r.backOff(err)
			return
		}
		if record.Batch(batches.Bytes).BaseOffset() < r.log.End() {
			r.copyStraddling(bytes.Clone(batches.Bytes)) // which outlasts the reply
			return
		}
		if err := r.grow(batches.Bytes); err != nil {
			r.set.writeFailed(err)
			r.backOff(err)
			return
		}
		r.syncIfDue()
		r.following.move()
		if r.receiving != nil {
			r.receiving.count(len(batches.Bytes), r.inISR(r.set.Self))
			defer r.holdBack()
		}
	}
	r.setHighWatermark(max(r.highWatermark, result.HighWatermark))
	r.followBounds(result)
}

// truncate cuts the log at the end of the last epoch that it can share with the leader's.
// If this log lacks that epoch too, the next fetch finds an earlier one. The high watermark
// plays no part: a follower's lags, so cutting to it would drop committed records.
func (r *Replica) truncate(leader proto.EpochEnd) {
	to := min(leader.EndOffset, r.log.EpochEnd(leader.Epoch).EndOffset)
	r.set.Env.Emit(event.LogTruncated{
		Partition: r.name, Broker: r.set.Self, Leader: r.state.Leader,
		From: r.log.End(), To: to, SharedEpoch: leader.Epoch, HighWatermark: r.highWatermark,
	})
	if to < r.log.Start() {
		r.cut(to, r.log.Reset)
	} else {
		r.cut(to, r.log.Truncate)
	}
}

// cut makes the log end at an offset by one of its two ways of doing so.
func (r *Replica) cut(end record.Offset, by func(record.Offset, func(error))) {
	r.pause(true)
	by(end, func(err error) {
		if r.closed {
			return
		}
		if err != nil {
			r.set.halt(err)
			return
		}
		r.mustSync = min(r.mustSync, r.log.End())
		r.setHighWatermark(r.highWatermark)
		r.pause(false)
	})
}

func (r *Replica) backOff(cause error) {
	r.set.Env.Emit(event.FetchFailed{Partition: r.name, Broker: r.set.Self, Leader: r.state.Leader, Error: cause.Error()})
	r.pause(true)
	r.set.Env.After(r.set.settings.ReplicaFetchBackoff, func() { r.pause(false) })
}

func (r *Replica) pause(paused bool) {
	r.paused = paused
	r.takeRole()
}
