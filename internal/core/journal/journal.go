// Package journal keeps a coordinator's state in a partition of an internal topic.
//
// The state changes in one way only: each batch of the log is applied to it, in order, first
// while loading and then as it is appended. So the live state always equals a replay of the
// log. That includes batches that are not committed yet, and a coordinator therefore tells
// nobody anything until Append or Committed has called back with success.
package journal

import (
	"fmt"
	"time"

	"github.com/glasslog/glasslog/internal/core/event"
	"github.com/glasslog/glasslog/internal/core/host"
	"github.com/glasslog/glasslog/internal/core/log"
	"github.com/glasslog/glasslog/internal/core/proto"
	"github.com/glasslog/glasslog/internal/core/record"
	"github.com/glasslog/glasslog/internal/core/replica"
)

const (
	// loadChunk bounds how long loading holds the event loop at a time.
	loadChunk      = 256 << 10
	loadRetryDelay = time.Second
)

// State is what a coordinator derives from one partition, for one leader epoch.
type State interface {
	// Apply takes the log's next batch, which may be a marker. It must not append.
	Apply(record.Batch) error
	// Activate is called once the whole log has been applied.
	Activate()
	// Deactivate is called when the epoch ends, even if Activate was not. The state stops
	// its timers and answers those who wait with NOT_COORDINATOR.
	Deactivate()
}

// Journal is one partition, for as long as this broker leads it in one epoch.
type Journal struct {
	env     host.Env
	self    proto.NodeID
	replica *replica.Replica
	epoch   record.Epoch
	state   State
	timeout time.Duration // for a commit

	began   host.Time
	applied record.Offset
	failing bool // the last read failed
	loaded  bool
	ended   bool
}

// Partition is the journal's partition.
func (j *Journal) Partition() proto.TopicPartition { return j.replica.Name() }

// Epoch is the leader epoch, which is also the coordinator's.
func (j *Journal) Epoch() record.Epoch { return j.epoch }

// Replica is the leader that the journal writes to.
func (j *Journal) Replica() *replica.Replica { return j.replica }

func (j *Journal) load() {
	if j.ended {
		return
	}
	if j.applied >= j.replica.End() {
		j.loaded = true
		if j.applied > 0 {
			j.env.Emit(event.CoordinatorLoaded{
				Partition: j.Partition(), Broker: j.self, Epoch: j.epoch,
				End: j.applied, TookMs: j.env.Now().Sub(j.began).Milliseconds(),
			})
		}
		j.state.Activate()
		return
	}
	j.replica.ReadAll(j.applied, loadChunk, func(slice log.Slice, err error) {
		var data []byte
		j.env.Go(host.JobRead, func() error {
			if err == nil && slice.Len > 0 {
				data, err = slice.File.Bytes(slice.Pos, slice.Len)
			}
			return err
		}, func(err error) { j.loadedChunk(data, slice.Next, err) })
	})
}

func (j *Journal) loadedChunk(data []byte, next record.Offset, err error) {
	if j.ended {
		return
	}
	if err != nil {
		// Compaction can replace a file under a read, so one failure says nothing of the disk.
		delay := time.Duration(0)
		if j.failing {
			delay = loadRetryDelay
			j.env.Emit(event.DiskFailed{Broker: j.self, Error: err.Error()})
		}
		j.failing = true
		j.env.After(delay, j.load)
		return
	}
	j.failing = false
	for len(data) > 0 {
		var batch record.Batch
		if batch, data, err = record.Next(data); err == nil {
			err = j.state.Apply(batch)
		}
		if err != nil {
			j.halt(err)
			return
		}
	}
	j.applied = next
	j.load()
}

// halt stops the broker: skipping a record could lose an offset or a transaction's outcome.
func (j *Journal) halt(err error) {
	j.env.Halt(fmt.Errorf("broker %d cannot read %s from offset %d: %w", j.self, j.Partition(), j.applied, err))
}

// Appended implements replica.Tenant. While loading, the loader will get to the batch.
func (j *Journal) Appended(batch record.Batch) {
	if !j.loaded {
		return
	}
	if err := j.state.Apply(batch); err != nil {
		j.halt(err)
	}
	j.applied = batch.NextOffset()
}

// Resigned implements replica.Tenant.
func (j *Journal) Resigned() {
	j.ended = true
	j.state.Deactivate()
}

// Batch encodes records, stamped with the time. A nil value deletes its key.
func (j *Journal) Batch(records ...record.Record) record.Batch {
	var builder record.Builder
	for _, r := range records {
		r.Timestamp = j.env.Now().Millis()
		builder.Add(r)
	}
	batch, err := builder.Build(record.None, nil)
	if err != nil {
		panic(fmt.Sprintf("a coordinator's batch must encode: %v", err))
	}
	return batch
}

// Append writes a batch under acks=all. Unless the leader refuses it, it has been applied to
// the state when Append returns true, and stays applied whatever follows. done is called
// either way, always later, with success once the batch is committed.
func (j *Journal) Append(batch record.Batch, done func(proto.Status)) (applied bool) {
	before := j.applied
	j.wait(done, func(finish func(proto.ProduceResult)) *replica.Write {
		return j.replica.Append(&proto.ProducePartition{TopicPartition: j.Partition(), Batch: batch}, proto.AcksAll, finish)
	})
	return j.applied != before
}

// Committed calls done, always later, with success once all that has been applied so far is
// committed. An answer worked out before the call may then be sent.
func (j *Journal) Committed(done func(proto.Status)) { j.wait(done, j.replica.AwaitCommit) }

func (j *Journal) wait(done func(proto.Status), start func(func(proto.ProduceResult)) *replica.Write) {
	var timer host.Timer
	finish := func(result proto.ProduceResult) {
		if timer != nil {
			timer.Stop()
		}
		j.env.After(0, func() { done(j.translate(result.Status)) })
	}
	if j.ended {
		finish(proto.ProduceResult{})
	} else if write := start(finish); write != nil {
		timer = j.env.After(j.timeout, func() { write.Abandon(proto.RequestTimedOut) })
	}
}

// translate turns a leader's error into the one that tells a coordinator's client what to do.
func (j *Journal) translate(status proto.Status) proto.Status {
	switch {
	case j.ended || status.Code == proto.KafkaStorageError:
		return proto.Status{Code: proto.NotCoordinator}
	case status.Code == proto.NotEnoughReplicas || status.Code == proto.RequestTimedOut:
		return proto.CoordinatorNotAvailable.Status("The coordinator cannot commit to %s: %v", j.Partition(), status.Err())
	}
	return status
}
