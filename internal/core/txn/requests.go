package txn

import (
	"math"
	"slices"

	"github.com/glasslog/glasslog/internal/core/event"
	"github.com/glasslog/glasslog/internal/core/journal"
	"github.com/glasslog/glasslog/internal/core/kbin"
	"github.com/glasslog/glasslog/internal/core/order"
	"github.com/glasslog/glasslog/internal/core/proto"
	"github.com/glasslog/glasslog/internal/core/record"
)

const (
	// lastEpoch is the highest that a producer is given. The one above is kept for fencing it.
	lastEpoch = math.MaxInt16 - 1
	// maxPartitions is the most that one transaction may write to.
	maxPartitions = 100_000
)

// InitProducerID gives a producer its identity.
func (c *Coordinator) InitProducerID(q *proto.InitProducerIDRequest, done func(*proto.InitProducerIDResponse)) {
	current, given := record.NoProducer, record.NoProducer
	if q.Current != nil {
		current = *q.Current
	}
	finish := func(status proto.Status) {
		if status.Failed() {
			given = record.NoProducer
		}
		done(&proto.InitProducerIDResponse{Status: status, Producer: given})
	}
	switch limit := c.settings.MaxTimeout.Milliseconds(); {
	case current != record.NoProducer && (current.ID < 0 || current.Epoch < 0):
		finish(proto.InvalidRequest.Status("Give both the current producer id and its epoch, or neither."))
	case q.TransactionalID == "":
		c.newIdentity(&given, finish)
	case q.TransactionTimeoutMs <= 0 || int64(q.TransactionTimeoutMs) > limit:
		finish(proto.InvalidTransactionTimeout.Status(
			"The transaction timeout is %d ms, and must be from 1 to the broker's transaction.max.timeout.ms (%d).", q.TransactionTimeoutMs, limit))
	default:
		c.serve(&request{id: q.TransactionalID, api: q.API(), done: finish, decide: func(state *State) (v verdict) {
			given, v = c.claim(q, current, state)
			return v
		}})
	}
}

func (c *Coordinator) newIdentity(given *record.Producer, done func(proto.Status)) {
	if id, ok := c.ids.take(); ok {
		*given = record.Producer{ID: id}
		done(proto.Status{})
		return
	}
	c.ids.await(func(status proto.Status) {
		if status.Failed() {
			done(status)
			return
		}
		c.newIdentity(given, done)
	})
}

// claim decides who holds a transactional id next. current is what the asker holds, if anything.
func (c *Coordinator) claim(q *proto.InitProducerIDRequest, current record.Producer, state *State) (record.Producer, verdict) {
	fresh := current == record.NoProducer
	if state != nil {
		retry := !fresh && current == state.Previous
		switch {
		case !fresh && !retry && current != state.Producer:
			return current, refusal(proto.ProducerFenced)
		case state.Phase.ending():
			return current, refusal(proto.ConcurrentTransactions)
		case retry && state.Producer.Epoch <= lastEpoch:
			return state.Producer, verdict{}
		case state.Phase == Ongoing:
			v := refusal(proto.ConcurrentTransactions)
			v.next, v.cause = state.fenced(current), event.DecisionFenced
			return current, v
		}
	}
	next := &State{Previous: current, TimeoutMs: q.TransactionTimeoutMs, StartedMs: -1}
	if state != nil && state.Producer.Epoch < lastEpoch {
		next.Producer = record.Producer{ID: state.Producer.ID, Epoch: state.Producer.Epoch + 1}
	} else if id, ok := c.ids.take(); ok {
		next.Producer = record.Producer{ID: id}
	} else {
		return current, verdict{needsID: true}
	}
	return next.Producer, verdict{next: next, event: event.TransactionalIDClaimed{
		TransactionalID: q.TransactionalID, ProducerID: next.Producer.ID, Epoch: next.Producer.Epoch, TakenOver: fresh && state != nil,
	}}
}

// fenced aborts an open transaction under a higher epoch, which its markers take to the partitions.
func (s *State) fenced(asker record.Producer) *State {
	next := *s
	next.Phase, next.Previous = PrepareAbort, asker
	next.Producer.Epoch++
	return &next
}

// asHolder serves a request that only the id's present holder may make.
func (c *Coordinator) asHolder(t proto.Transaction, r *request) {
	decide := r.decide
	r.id, r.decide = t.TransactionalID, func(state *State) verdict {
		switch {
		case state == nil || state.Producer.ID != t.ID:
			return refusal(proto.InvalidProducerIDMapping)
		case state.Producer.Epoch != t.Epoch || t.Epoch > lastEpoch:
			return refusal(proto.ProducerFenced)
		}
		return decide(state)
	}
	c.serve(r)
}

// AddPartitions adds partitions to a transaction, which it begins if none is open.
func (c *Coordinator) AddPartitions(q *proto.AddPartitionsToTxnRequest, done func(*proto.AddPartitionsToTxnResponse)) {
	response := &proto.AddPartitionsToTxnResponse{Partitions: make([]proto.PartitionResult, len(q.Partitions))}
	missing := slices.ContainsFunc(q.Partitions, func(tp proto.TopicPartition) bool { return !c.exists(tp) })
	for i, tp := range q.Partitions {
		result := &response.Partitions[i]
		if result.TopicPartition = tp; !c.exists(tp) {
			result.Code = proto.UnknownTopicOrPartition
		} else if missing {
			result.Code = proto.OperationNotAttempted
		}
	}
	if missing {
		done(response)
		return
	}
	c.add(q.Transaction, q.API(), q.Partitions, func(status proto.Status) {
		if response.Status = status; status.Failed() {
			response.Partitions = nil
		}
		done(response)
	})
}

func (c *Coordinator) exists(tp proto.TopicPartition) bool {
	return c.replicas.Image().Topic(tp.Topic).Partition(tp.Partition) != nil
}

// AddOffsets adds the partition of __consumer_offsets that holds a group's offsets.
func (c *Coordinator) AddOffsets(q *proto.AddOffsetsToTxnRequest, done func(proto.Status)) {
	switch topic := c.replicas.Image().Topic(proto.OffsetsTopic); {
	case len(q.Group) > kbin.MaxString:
		done(proto.InvalidGroupID.Status("A group id may have at most %d bytes.", kbin.MaxString))
	case topic == nil:
		done(proto.CoordinatorNotAvailable.Status("%s has not been created yet.", proto.OffsetsTopic))
	default:
		tp := proto.TopicPartition{Topic: topic.Name, Partition: journal.PartitionFor(q.Group, len(topic.Partitions))}
		c.add(q.Transaction, q.API(), []proto.TopicPartition{tp}, done)
	}
}

func (c *Coordinator) add(t proto.Transaction, api *proto.API, partitions []proto.TopicPartition, done func(proto.Status)) {
	c.asHolder(t, &request{api: api, done: done, decide: func(state *State) verdict {
		if state.Phase.ending() {
			return refusal(proto.ConcurrentTransactions)
		}
		next := *state
		next.Partitions = slices.Concat(state.Partitions, partitions)
		order.Sort(next.Partitions, proto.ComparePartitions)
		next.Partitions = slices.Compact(next.Partitions)
		switch {
		case len(next.Partitions) > maxPartitions:
			return verdict{status: proto.PolicyViolation.Status("A transaction may write to at most %d partitions.", maxPartitions)}
		case state.Phase != Ongoing:
			next.Phase, next.StartedMs = Ongoing, c.env.Now().Millis()
		case len(next.Partitions) == len(state.Partitions):
			return verdict{}
		}
		return verdict{next: &next}
	}})
}

// End commits or aborts the open transaction. Nothing in the request says which one its
// producer meant, so a copy that is delayed past the start of the next one ends that.
func (c *Coordinator) End(q *proto.EndTxnRequest, done func(proto.Status)) {
	prepared, completed := PrepareAbort, CompleteAbort
	if q.Commit {
		prepared, completed = PrepareCommit, CompleteCommit
	}
	c.asHolder(q.Transaction, &request{api: q.API(), done: done, decide: func(state *State) verdict {
		switch state.Phase {
		case Ongoing:
			next := *state
			next.Phase = prepared
			return verdict{next: &next, cause: event.DecisionAsked}
		case prepared:
			return refusal(proto.ConcurrentTransactions)
		case completed:
			return verdict{}
		default:
			return refusal(proto.InvalidTxnState)
		}
	}})
}

// Verify tells a leader whether a transaction is open and includes its partition.
func (c *Coordinator) Verify(q *proto.VerifyTxnRequest, done func(proto.Status)) {
	c.asHolder(q.Transaction, &request{api: q.API(), done: done, impatient: true, decide: func(state *State) verdict {
		if state.Phase.ending() {
			return refusal(proto.ConcurrentTransactions)
		}
		if _, found := slices.BinarySearchFunc(state.Partitions, q.TopicPartition, proto.ComparePartitions); !found {
			return refusal(proto.InvalidTxnState)
		}
		return verdict{}
	}})
}
