package client

import (
	"slices"

	"github.com/glasslog/glasslog/internal/core/event"
	"github.com/glasslog/glasslog/internal/core/order"
	"github.com/glasslog/glasslog/internal/core/proto"
	"github.com/glasslog/glasslog/internal/core/record"
)

// route is a queue together with what is known of its leader.
type route struct {
	*queue
	leader proto.NodeID
	epoch  record.Epoch
}

// destination is a broker that is ready, and the queues whose partitions it leads.
type destination struct {
	peer   *peer
	routes []route
}

// sendDue gives each broker as many requests as are due and as it may have in flight.
func (p *Producer) sendDue() {
	var destinations []destination
	for _, q := range p.active {
		if len(q.unsent) == 0 {
			continue
		}
		leader, partition := p.cluster.leader(q.TopicPartition)
		if leader == nil || leader.link.InFlight() >= p.config.MaxInFlight {
			continue
		}
		at := slices.IndexFunc(destinations, func(d destination) bool { return d.peer == leader })
		if at < 0 {
			at, destinations = len(destinations), append(destinations, destination{peer: leader})
		}
		destinations[at].routes = append(destinations[at].routes, route{q, partition.Leader, partition.LeaderEpoch})
	}
	for _, d := range destinations {
		for d.peer.link.InFlight() < p.config.MaxInFlight && slices.ContainsFunc(d.routes, p.due) {
			p.sendRequest(d)
		}
	}
}

// sendable reports whether the queue's first batch may go with a request.
func (p *Producer) sendable(r route) bool {
	if len(r.unsent) == 0 || p.config.MaxInFlight == 1 && len(r.inFlight) > 0 || p.config.Idempotent && !p.inTurn(r.queue) {
		return false
	}
	// A new leader is worth trying at once.
	b := r.unsent[0]
	return r.epoch > b.lastEpoch || p.alarm.passed(b.retryAt)
}

// due reports whether the queue's first batch calls for a request.
func (p *Producer) due(r route) bool {
	if !p.sendable(r) {
		return false
	}
	b := r.unsent[0]
	flushing := len(p.flushes) > 0 || p.txn != nil && p.txn.phase == txnCommitting
	return b.full || p.starved || flushing || p.alarm.passed(b.createdAt.Add(p.config.Linger))
}

// sendRequest sends the first batch of each queue, due or not, up to max.request.size.
func (p *Producer) sendRequest(d destination) {
	// The oldest go first, so that no partition is left behind when they do not all fit.
	routes := slices.DeleteFunc(slices.Clone(d.routes), func(r route) bool { return !p.sendable(r) })
	order.Sort(routes, func(a, b route) int { return int(a.unsent[0].first) - int(b.unsent[0].first) })

	request := &proto.ProduceRequest{Acks: p.config.Acks, TimeoutMs: clamp32(p.config.RequestTimeout.Milliseconds())}
	request.TransactionalID = p.config.TransactionalID
	request.Partitions = make([]proto.ProducePartition, 0, len(routes))
	attempts, size := make([]attempt, 0, len(routes)), 0
	for _, r := range routes {
		b := r.unsent[0]
		if !p.encode(b) {
			r.pop()
			continue
		}
		if size += len(b.encoded); size > p.config.MaxRequestSize && len(attempts) > 0 {
			break
		}
		if r.sequence != nil {
			p.sign(r.sequence, b)
		}
		b.attempts++
		b.doubts++
		b.lastEpoch = r.epoch
		r.inFlight = append(r.inFlight, r.pop())
		attempts = append(attempts, attempt{r, b, p.requests + 1, r.unsettled() == b})
		request.Partitions = append(request.Partitions, proto.ProducePartition{TopicPartition: b.TopicPartition, Batch: b.encoded})
	}
	if len(attempts) == 0 {
		return
	}
	p.requests++
	ask(d.peer, request, p.config.RequestTimeout, func(response *proto.ProduceResponse, err error) {
		for i, a := range attempts {
			result := proto.ProduceResult{Status: proto.StatusOf(err, proto.NetworkException)}
			if err == nil && response != nil {
				result = response.Partitions[i]
			}
			p.conclude(a, &result)
		}
		p.alarm.soon()
	})
}

// encode closes the batch, or fails it and returns false.
func (p *Producer) encode(b *batch) bool {
	if b.encoded != nil {
		return true
	}
	build := b.builder.Build
	if p.config.Idempotent {
		build = b.builder.Draft // which is signed before it is sent
	}
	encoded, err := build(p.config.Compression, p.options.Codecs)
	if err != nil {
		b.lastCode = proto.UnsupportedCompressionType
		p.giveUp(b, event.DeliveryRefused, failure(b.lastCode, "%s", err))
		return false
	}
	b.encoded, b.full = encoded, true
	return true
}

// attempt is one batch in one request.
type attempt struct {
	route   route
	batch   *batch
	request int
	oldest  bool // no earlier batch of the partition was unsettled
}

func (p *Producer) conclude(a attempt, result *proto.ProduceResult) {
	q, b := a.route.queue, a.batch
	q.inFlight = slices.DeleteFunc(q.inFlight, func(other *batch) bool { return other == b })
	if staleMetadata(result.Code) {
		p.cluster.refresh()
	}
	if b.outcome != 0 {
		return
	}
	if b.lastCode = result.Code; refusedBeforeAppend(result.Code) {
		b.doubts--
	}
	switch {
	case !result.Failed() && p.config.Acks == proto.AcksNone:
		p.settle(b, Unconfirmed)
	case !result.Failed():
		b.base, b.appendTime = result.BaseOffset, result.LogAppendTimeMs
		if q.sequence != nil {
			q.sequence.known = true
		}
		p.settle(b, Acked)
	case result.Code == proto.MessageTooLarge && len(b.receipts) > 1:
		if err := p.split(q, b); err != nil {
			p.giveUp(b, event.DeliveryRefused, result.Err())
		}
	case !result.Code.Retriable() && !p.resequence(a):
		p.giveUp(b, event.DeliveryRefused, result.Err())
	case b.attempts > p.config.Retries:
		p.giveUp(b, event.DeliveryOutOfRetries, result.Err())
	default:
		p.retry(a)
	}
}

// resequence reports whether a batch that was refused for its number can be sent again. Behind
// another batch it only waits its turn. Otherwise an earlier one is missing for good.
func (p *Producer) resequence(a attempt) bool {
	s := a.route.sequence
	if s == nil || !outOfSequence(a.batch.lastCode) {
		return false
	}
	if !a.oldest {
		return true
	}
	s.broken, s.gap = true, true
	return p.txn == nil && a.batch.doubts == 0
}

func (p *Producer) retry(a attempt) {
	b := a.batch
	wait := p.cluster.retry.after(p.env, b.attempts)
	b.retryAt = p.env.Now().Add(wait)
	a.route.putBack(b)
	p.env.Emit(event.BatchRetried{
		Partition: b.TopicPartition, Broker: a.route.leader, Records: len(b.receipts), Error: b.lastCode.String(),
		Attempts: b.attempts, BackoffMs: wait.Milliseconds(), MayBeStored: b.doubts > 0, Idempotent: p.config.Idempotent,
	})
	if p.options.OnRetry != nil {
		p.retries = append(p.retries, Retry{b.TopicPartition, b.lastCode, p.config.Retries - b.attempts, a.request})
	}
}

// refusedBeforeAppend lists the codes that prove an attempt stored nothing. The others
// include NOT_LEADER_OR_FOLLOWER, which also ends a write that was waiting for its replicas.
func refusedBeforeAppend(code proto.ErrorCode) bool {
	switch code {
	case proto.NotEnoughReplicas, proto.UnknownTopicOrPartition, proto.LeaderNotAvailable,
		proto.MessageTooLarge, proto.RecordListTooLarge, proto.CorruptMessage, proto.InvalidRecord,
		proto.InvalidTimestamp, proto.InvalidTopic, proto.InvalidRequiredAcks, proto.InvalidRequest,
		proto.UnsupportedCompressionType, proto.UnsupportedVersion,
		proto.OutOfOrderSequenceNumber, proto.UnknownProducerID, proto.InvalidProducerEpoch, proto.ProducerFenced,
		proto.InvalidTxnState, proto.InvalidProducerIDMapping, proto.ConcurrentTransactions:
		return true
	}
	return false
}

// staleMetadata lists the codes that suggest another broker should be asked.
func staleMetadata(code proto.ErrorCode) bool {
	switch code {
	case proto.NotLeaderOrFollower, proto.UnknownTopicOrPartition, proto.LeaderNotAvailable,
		proto.FencedLeaderEpoch, proto.UnknownLeaderEpoch, proto.KafkaStorageError, proto.NetworkException,
		proto.RequestTimedOut, proto.UnknownTopicID, proto.InconsistentTopicID:
		return true
	}
	return false
}
