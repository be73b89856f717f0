package replica

import (
	"slices"
	"sort"

	"github.com/glasslog/glasslog/internal/core/event"
	"github.com/glasslog/glasslog/internal/core/proto"
	"github.com/glasslog/glasslog/internal/core/record"
)

// Produce is Append for a client's batch, which may first have to wait for its transaction
// to be verified. A producer's batches are appended in the order in which they came.
func (r *Replica) Produce(transactionalID string, p *proto.ProducePartition, acks proto.Acks, done func(proto.ProduceResult)) *Write {
	if _, err := p.Check(r.set.Codecs); err != nil {
		return r.Append(p, acks, done) // which refuses it
	}
	producer, sequence, transactional := p.Batch.Producer(), p.Batch.BaseSequence(), p.Batch.Transactional()
	write := &Write{replica: r, done: done}
	switch {
	case producer.ID < 0 && transactional:
		write.refuse(proto.InvalidRecord.Status("The batch for %s is transactional, and has no producer id.", r.name))
	case producer.ID >= 0 && (sequence < 0 || producer.Epoch < 0):
		write.refuse(proto.InvalidRecord.Status("The batch for %s from producer %d has epoch %d and sequence %d: neither may be negative.",
			r.name, producer.ID, producer.Epoch, sequence))
	case r.mayPass(producer, transactional):
		r.append(write, p, acks)
	default:
		t := proto.Transaction{TransactionalID: transactionalID, Producer: producer}
		r.hold(applicant{transaction: t, plain: !transactional, done: func(status proto.Status) {
			switch {
			case write.done == nil: // abandoned meanwhile
			case status.Failed():
				write.refuse(forProducer(status))
			default:
				r.append(write, p, acks)
			}
		}}, sequence)
	}
	return write.ifOpen()
}

// forProducer words a failed verification for clients that expect no coordinator's error from
// a leader. They all retry NOT_ENOUGH_REPLICAS, and without looking for another leader.
func forProducer(status proto.Status) proto.Status {
	switch status.Code {
	case proto.NetworkException, proto.CoordinatorLoadInProgress, proto.CoordinatorNotAvailable, proto.NotCoordinator,
		proto.ConcurrentTransactions:
		return proto.NotEnoughReplicas.Status("The transaction could not be verified with its coordinator: %s: %v", status.Code, status.Err())
	}
	return status
}

// checkProducer judges a valid batch by what its producer has written. If it is a retry, write
// takes the place of the first copy.
func (r *Replica) checkProducer(batch record.Batch, write *Write) (duplicate bool, status proto.Status) {
	producer, state := batch.Producer(), r.log.Producers()
	if producer.ID < 0 {
		return false, status
	}
	if first, ok := state.Duplicate(batch); ok {
		write.base, write.end, write.timestamp = first.Base, first.Last+1, first.Timestamp
		r.set.Env.Emit(event.DuplicateDropped{
			Partition: r.name, Broker: r.set.Self, ProducerID: producer.ID, Sequence: first.FirstSequence, From: write.base, To: write.end,
		})
		return true, status
	}
	if status = state.Check(batch); !status.Failed() && batch.Transactional() && !r.isOpen(producer) {
		status = r.checkOpening(batch)
	}
	return false, status
}

// awaitWatermark has a write confirmed once it is committed, which a duplicate may already be.
func (r *Replica) awaitWatermark(write *Write) {
	if write.end <= r.highWatermark {
		write.finish(proto.Status{})
		return
	}
	waiting := r.leading.waiting
	at := sort.Search(len(waiting), func(i int) bool { return waiting[i].end > write.end })
	r.leading.waiting = slices.Insert(waiting, at, write)
}

// WriteMarker ends a transaction in a leader's log, on the terms of Append under acks=all.
func (r *Replica) WriteMarker(m proto.TxnMarker, done func(proto.ProduceResult)) *Write {
	write := &Write{replica: r, base: r.log.End(), done: done}
	marker := record.Marker{Commit: m.Commit, CoordinatorEpoch: m.CoordinatorEpoch}
	var status proto.Status
	switch {
	case m.ID < 0 || m.Epoch < 0:
		status = proto.InvalidRecord.Status("The marker for %s has producer id %d and epoch %d: neither may be negative.", r.name, m.ID, m.Epoch)
	case len(r.state.ISR) < r.minISR():
		status.Code = proto.NotEnoughReplicas
	default:
		status = r.log.Producers().CheckMarker(m.Producer, marker)
	}
	if !status.Failed() {
		status = r.store(record.NewMarker(m.Producer, marker, r.set.Env.Now().Millis()))
	}
	if status.Failed() {
		write.refuse(status)
		return nil
	}
	write.end = r.log.End()
	r.voidVerification(m.ID)
	r.set.Env.Emit(event.MarkerWritten{Partition: r.name, Broker: r.set.Self, ProducerID: m.ID, Commit: m.Commit, Offset: write.base})
	r.confirm(write, proto.AcksAll)
	return write.ifOpen()
}

// Producers lists the producers that the replica remembers.
func (r *Replica) Producers() []proto.ProducerState { return r.log.Producers().Describe() }

// LastStable is the offset below which every transaction has ended, with a committed marker.
func (r *Replica) LastStable() record.Offset {
	return max(r.log.Producers().LastStable(r.highWatermark), r.log.Start())
}

// visibleEnd is where a consumer has to stop.
func (r *Replica) visibleEnd(readCommitted bool) record.Offset {
	if readCommitted {
		return r.LastStable()
	}
	return r.highWatermark
}

func (r *Replica) expireProducers() {
	limit := r.set.settings.ProducerExpiration
	cutoff := r.set.Env.Now().Add(-limit)
	if count := r.log.Producers().Expire(cutoff); count > 0 {
		r.set.Env.Emit(event.ProducersExpired{Partition: r.name, Broker: r.set.Self, Count: count, LimitMs: limit.Milliseconds()})
	}
	if r.leading != nil {
		r.leading.dropGates(cutoff)
	}
}
