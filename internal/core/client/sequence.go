package client

import (
	"math"
	"slices"

	"github.com/glasslog/glasslog/internal/core/config"
	"github.com/glasslog/glasslog/internal/core/event"
	"github.com/glasslog/glasslog/internal/core/host"
	"github.com/glasslog/glasslog/internal/core/proto"
	"github.com/glasslog/glasslog/internal/core/record"
)

// numbering is an idempotent producer's identity, and where it stands in each partition.
type numbering struct {
	identity  record.Producer // NoProducer until a broker has given one
	sequences map[proto.TopicPartition]*sequence

	asking   bool
	failures int
	retryAt  host.Time
	trouble  error // why there is no identity yet
}

// sequence numbers one partition's batches. It outlives the partition's queue.
type sequence struct {
	producer record.Producer // NoProducer until the first batch
	next     int32
	batches  int
	// known is set once a batch is confirmed. Until then the leader would take any number
	// for the first, so only one batch is sent at a time.
	known bool
	// broken is set when a numbered batch fails. Those after it keep their numbers for as
	// long as the leader may take them, which gap says that it will not.
	broken, gap bool
}

// number is a batch's place in its sequence, from its first attempt on.
type number struct {
	sequence *sequence // nil if it has none
	base     int32
	ordinal  int
}

func sequenceAfter(base int32, records int) int32 { return (base + int32(records)) & math.MaxInt32 }

func (p *Producer) sequenceOf(tp proto.TopicPartition) *sequence {
	s := p.numbering.sequences[tp]
	if s == nil {
		s = &sequence{producer: record.NoProducer}
		p.numbering.sequences[tp] = s
	}
	return s
}

// identify gets a producer id from any broker. A transactional producer has its coordinator for that.
func (p *Producer) identify() {
	n := &p.numbering
	if n.identity != record.NoProducer || n.asking || len(p.active) == 0 || !p.alarm.passed(n.retryAt) {
		return
	}
	broker := p.cluster.pick()
	if broker == nil || !broker.ready() {
		return
	}
	n.asking = true
	ask(broker, &proto.InitProducerIDRequest{}, p.config.RequestTimeout, func(response *proto.InitProducerIDResponse, err error) {
		p.alarm.soon()
		if n.asking, n.trouble = false, err; err == nil {
			n.identity, n.failures = response.Producer, 0
			return
		}
		if codeOf(err) == proto.ClusterAuthorizationFailed {
			p.refuseUnsent(err)
		}
		n.failures++
		n.retryAt = p.env.Now().Add(p.cluster.retry.after(p.env, n.failures))
		p.cluster.unchanged++ // so that another broker gets its turn
	})
}

// unsettled returns the oldest batch in flight that has no outcome yet, or nil.
func (q *queue) unsettled() (oldest *batch) {
	for _, b := range q.inFlight {
		if b.outcome == 0 && (oldest == nil || b.first < oldest.first) {
			oldest = b
		}
	}
	return oldest
}

// inTurn reports whether idempotence lets the queue's first batch go now.
func (p *Producer) inTurn(q *queue) bool {
	s, b, ahead := q.sequence, q.unsent[0], q.unsettled()
	switch {
	case s.gap || p.txn != nil && !p.txn.covers(q.TopicPartition):
		return false
	case b.number.sequence != nil: // retries go one at a time
		return ahead == nil || ahead.first > b.first
	case s.broken:
		return false
	case ahead == nil:
		return s.producer != record.NoProducer || p.numbering.identity != record.NoProducer
	}
	// The leader must still remember the oldest, should that be sent again.
	return s.known && s.batches-ahead.number.ordinal < config.MaxIdempotentInFlight
}

// sign writes the batch's number into its header, in place.
func (p *Producer) sign(s *sequence, b *batch) {
	if s.producer == record.NoProducer {
		s.producer = p.numbering.identity
	}
	if b.number.sequence == nil {
		b.number = number{s, s.next, s.batches}
		s.next, s.batches = sequenceAfter(s.next, len(b.receipts)), s.batches+1
	}
	if b.encoded.Producer() != s.producer || b.encoded.BaseSequence() != b.number.base {
		b.encoded.SetProducer(s.producer, b.number.base, p.txn != nil)
	}
}

func outOfSequence(code proto.ErrorCode) bool {
	return code == proto.OutOfOrderSequenceNumber || code == proto.UnknownProducerID
}

// mend starts a broken sequence again under a new epoch, once the old one can settle no more.
// The leader cannot match a batch with its copy from another epoch, so one that may be stored
// is given up rather than sent again.
func (p *Producer) mend(q *queue) {
	s := q.sequence
	if !s.broken || q.unsettled() != nil || !s.gap && len(q.unsent) > 0 && q.unsent[0].number.sequence != nil {
		return
	}
	q.unsent = slices.DeleteFunc(q.unsent, func(b *batch) bool {
		if b.number = (number{}); b.doubts > 0 {
			p.giveUp(b, event.DeliveryInDoubt, failure(proto.OutOfOrderSequenceNumber,
				"The leader of %s lacks an earlier batch of this producer, and this one cannot be sent again without risking a duplicate.", q.TopicPartition))
		}
		return b.outcome != 0
	})
	old, n := s.producer, &p.numbering
	*s = sequence{producer: record.NoProducer}
	switch {
	case n.identity != old: // it has moved on already, for another partition's sake
	case old.Epoch == math.MaxInt16:
		n.identity = record.NoProducer
	default:
		n.identity.Epoch++
	}
	if n.identity != record.NoProducer {
		p.env.Emit(event.SequencesRestarted{Partition: q.TopicPartition, ProducerID: n.identity.ID, Epoch: n.identity.Epoch})
	}
}
