package broker

import (
	"slices"
	"time"

	"github.com/glasslog/glasslog/internal/core/host"
	"github.com/glasslog/glasslog/internal/core/proto"
	"github.com/glasslog/glasslog/internal/core/replica"
)

// production is a produce request that waits for the outcome of each of its batches.
type production struct {
	broker   *Broker
	call     host.Call
	request  *proto.ProduceRequest
	response proto.ProduceResponse
	open     int
	tried    int // batches that have been handed to their replica, or refused
	writes   []*replica.Write
	timer    host.Timer
	expired  bool
}

func (b *Broker) produce(call host.Call, request *proto.ProduceRequest) {
	if acks := request.Acks; acks != proto.AcksAll && acks != proto.AcksLeader && acks != proto.AcksNone {
		refuse(call, proto.InvalidRequiredAcks.Status("acks is %d, and must be -1 (all), 0 or 1.", acks))
		return
	}
	if b.lacksTransactionalID(request) {
		refuse(call, proto.TransactionalIDUnauthorized.Status("The request has a transactional batch and no transactional id."))
		return
	}
	// The extra count keeps the reply back until every batch has been tried.
	p := &production{broker: b, call: call, request: request, open: len(request.Partitions) + 1}
	p.response.Partitions = make([]proto.ProduceResult, len(request.Partitions))
	for i := range request.Partitions {
		b.replicas.WhenOpen(request.Partitions[i].TopicPartition, func() {
			b.replicas.Recompress(&request.Partitions[i], func() { p.append(i) })
		})
	}
	if p.open > 1 && request.Acks == proto.AcksAll {
		p.timer = b.env.After(time.Duration(request.TimeoutMs)*time.Millisecond, p.expire)
	}
	// A write may wait long for its replicas, and its bytes need not.
	if p.tried == len(request.Partitions) && !slices.ContainsFunc(p.writes, (*replica.Write).Pending) {
		call.Spent()
	}
	p.step()
}

func (p *production) append(i int) {
	partition := &p.request.Partitions[i]
	p.tried++
	done := func(result proto.ProduceResult) {
		p.response.Partitions[i] = result
		p.step()
	}
	leader, status := p.broker.replicas.Leader(partition.TopicPartition, nil)
	if proto.IsInternalTopic(partition.Topic) {
		status = proto.InvalidTopic.Status("Only brokers may write to the internal topic %s.", partition.Topic)
	}
	if p.expired {
		status = proto.Status{Code: proto.RequestTimedOut}
	}
	if status.Failed() {
		done(replica.FailedWrite(partition.TopicPartition, status))
	} else if write := leader.Produce(p.request.TransactionalID, partition, p.request.Acks, done); write != nil {
		p.writes = append(p.writes, write)
	}
}

func (p *production) expire() {
	p.expired = true
	for _, write := range p.writes {
		write.Abandon(proto.RequestTimedOut)
	}
}

func (p *production) step() {
	if p.open--; p.open > 0 {
		return
	}
	if p.timer != nil {
		p.timer.Stop()
	}
	switch {
	case p.request.Acks != proto.AcksNone:
		p.call.Reply(&p.response)
	case slices.ContainsFunc(p.response.Partitions, func(r proto.ProduceResult) bool { return r.Failed() }):
		p.call.Hangup() // which makes the producer look for the leader again
	default:
		p.call.Reply(nil)
	}
}
