package broker

import (
	"time"

	"github.com/glasslog/glasslog/internal/core/host"
	"github.com/glasslog/glasslog/internal/core/proto"
	"github.com/glasslog/glasslog/internal/core/record"
	"github.com/glasslog/glasslog/internal/core/replica"
)

// maxFetchWait bounds how long a caller that has gone away can leave a fetch behind.
const maxFetchWait = 5 * time.Minute

// poll is a consumer's fetch. It reads, and reads again each time one of its partitions has
// news, until it has enough or its time is up.
type poll struct {
	broker   *Broker
	call     host.Call
	request  *proto.FetchRequest
	deadline host.Time

	results []proto.FetchResult
	sources []source
	timer   host.Timer
	waking  bool
	unwatch []func()
}

// source is the leader from which a result was read.
type source struct {
	replica *replica.Replica
	epoch   record.Epoch
}

func (b *Broker) fetch(call host.Call, request *proto.FetchRequest) {
	p := &poll{
		broker: b, call: call, request: request,
		deadline: b.env.Now().Add(min(time.Duration(request.MaxWaitMs)*time.Millisecond, maxFetchWait)),
		results:  make([]proto.FetchResult, len(request.Partitions)),
		sources:  make([]source, len(request.Partitions)),
	}
	p.read()
}

func (p *poll) read() {
	for _, cancel := range p.unwatch {
		cancel()
	}
	p.unwatch, p.waking = p.unwatch[:0], false

	budget := &replica.Budget{Left: max(min(int(p.request.MaxBytes), p.broker.settings.FetchMaxBytes), 0)}
	full := false
	host.Each(len(p.results), func(i int, next func()) {
		wanted := &p.request.Partitions[i]
		leader, status := p.broker.replicas.Leader(wanted.TopicPartition, wanted.LeaderEpoch)
		if status.Failed() {
			p.fail(i, status)
			next()
			return
		}
		p.sources[i] = source{leader, leader.Epoch()}
		leader.Read(wanted.Offset, p.request.ReadCommitted, max(int(wanted.MaxBytes), 0), budget, func(result proto.FetchResult, more bool) {
			p.results[i] = result
			full = full || more && result.Batches.Len() > 0
			next()
		})
	}, func() { p.decide(full || budget.Used >= int(p.request.MinBytes)) })
}

func (p *poll) fail(i int, status proto.Status) {
	p.results[i] = proto.FetchResult{
		TopicPartition: p.request.Partitions[i].TopicPartition, Status: status,
		HighWatermark: record.NoOffset, LastStableOffset: record.NoOffset, LogStartOffset: record.NoOffset,
	}
}

// decide replies or waits. Cold reads take time, so what was read first may be out of date.
func (p *poll) decide(enough bool) {
	stale := false
	for i, from := range p.sources {
		if !p.results[i].Failed() && from.replica.Epoch() != from.epoch {
			p.fail(i, proto.Status{Code: proto.NotLeaderOrFollower})
		}
		if p.results[i].Failed() {
			enough = true
		} else if from.replica.HighWatermark() != p.results[i].HighWatermark {
			stale = true
		}
	}
	wait := p.deadline.Sub(p.broker.env.Now())
	switch {
	case enough || wait <= 0 || len(p.results) == 0:
		p.call.Reply(&proto.FetchResponse{Partitions: p.results})
	case stale:
		p.broker.env.After(0, p.read)
	default:
		wake := p.wake
		for _, from := range p.sources {
			p.unwatch = append(p.unwatch, from.replica.Watch(wake))
		}
		p.timer = p.broker.env.After(wait, p.read)
	}
}

// wake reads again once the inputs at hand are through, so that one reply covers them all.
func (p *poll) wake() {
	if !p.waking {
		p.waking = true
		p.timer.Stop()
		p.broker.env.After(0, p.read)
	}
}
