package client

import (
	"bytes"
	"slices"

	"github.com/glasslog/glasslog/internal/core/event"
	"github.com/glasslog/glasslog/internal/core/host"
	"github.com/glasslog/glasslog/internal/core/proto"
)

// heldOverhead is about what holding a record costs beside its bytes.
const heldOverhead = 128

// submission is a record on its way into a batch.
type submission struct {
	Outgoing
	done     func(Delivery)
	serial   serial
	size     int       // as a batch of its own, which is the most it can add to one
	deadline host.Time // while held
}

// outTopic is a producer's state for one topic.
type outTopic struct {
	name   string
	usedAt host.Time
	held   []submission // in order: a record never overtakes an earlier one of its topic
	queues []*queue     // by partition, made on first use

	turn        int
	sticky      int32
	stickyBytes int
}

func (t *outTopic) queue(partition int32) *queue {
	for int(partition) >= len(t.queues) {
		t.queues = append(t.queues, nil)
	}
	if t.queues[partition] == nil {
		t.queues[partition] = &queue{TopicPartition: proto.TopicPartition{Topic: t.name, Partition: partition}}
	}
	return t.queues[partition]
}

func (t *outTopic) backlog(partition int) int {
	if partition >= len(t.queues) || t.queues[partition] == nil {
		return 0
	}
	return len(t.queues[partition].unsent)
}

func (t *outTopic) busy() bool {
	return len(t.held) > 0 || slices.ContainsFunc(t.queues, func(q *queue) bool { return q != nil && q.active })
}

func (s *submission) routable(partitions []proto.PartitionMetadata) bool {
	return len(partitions) > 0 && (s.Partition == nil || int(*s.Partition) < len(partitions))
}

// place adds the record to a batch or refuses it. It returns false if the record must wait.
func (p *Producer) place(t *outTopic, s *submission) bool {
	partitions := p.cluster.partitions(t.name)
	if !s.routable(partitions) {
		p.cluster.refresh()
		return false
	}
	if p.batched+int64(s.size) > p.config.BufferMemory {
		p.starved = true
		return false
	}
	partition, chosen := p.choose(t, &s.Outgoing, partitions)
	switch {
	case !chosen:
		q := t.queue(p.stickyPartition(t, partitions))
		t.stickyBytes += p.append(q, s)
	case partition < 0 || int(partition) >= len(partitions):
		p.refuse(s, event.DeliveryRefused, failure(proto.InvalidRequest,
			"The partitioner chose partition %d of topic %s, which has %d.", partition, t.name, len(partitions)))
	default:
		p.append(t.queue(partition), s)
	}
	return true
}

func (p *Producer) hold(t *outTopic, s submission) {
	s.Key, s.Value, s.Headers = bytes.Clone(s.Key), bytes.Clone(s.Value), slices.Clone(s.Headers)
	for i := range s.Headers {
		s.Headers[i].Value = bytes.Clone(s.Headers[i].Value)
	}
	if s.Partition != nil {
		s.Partition = new(*s.Partition)
	}
	s.deadline = p.env.Now().Add(p.config.MaxBlock)
	t.held = append(t.held, s)
	p.held += int64(s.size + heldOverhead)
	if len(t.held) == 1 {
		p.alarm.soon()
	}
}

// release drops the first held record.
func (p *Producer) release(t *outTopic) {
	p.held -= int64(t.held[0].size + heldOverhead)
	t.held[0] = submission{}
	if t.held = t.held[1:]; len(t.held) == 0 {
		t.held = nil
	}
}

// admit moves held records into batches, and fails those that have waited too long.
func (p *Producer) admit() {
	p.starved = false
	if p.held == 0 {
		return
	}
	for _, t := range p.topics {
		for len(t.held) > 0 {
			s, starved := &t.held[0], p.starved
			if !p.place(t, s) {
				cause, err := event.DeliveryRefused, p.cluster.denial(t.name)
				if err == nil {
					if !p.alarm.passed(s.deadline) {
						break
					}
					cause, err = event.DeliveryBlocked, p.blockedError(s)
				}
				p.starved = starved
				p.refuse(s, cause, err)
			}
			p.release(t)
		}
	}
}

func (p *Producer) blockedError(s *submission) error {
	partitions, waited := p.cluster.partitions(s.Topic), p.config.MaxBlock.Milliseconds()
	switch {
	case len(partitions) == 0:
		return withCause(failure(proto.RequestTimedOut, "Topic %s not present in metadata after %d ms.", s.Topic, waited),
			p.cluster.trouble(s.Topic))
	case !s.routable(partitions):
		return failure(proto.RequestTimedOut, "Partition %d of topic %s with partition count %d is not present in metadata after %d ms.",
			*s.Partition, s.Topic, len(partitions), waited)
	}
	return failure(proto.RequestTimedOut, "Failed to allocate %d bytes within the configured max blocking time %d ms. "+
		"Total memory: %d bytes. Available memory: %d bytes.", s.size, waited, p.config.BufferMemory, p.config.BufferMemory-p.batched)
}

func (p *Producer) refuseHeld(cause event.DeliveryCause, err error) {
	for _, t := range p.topics {
		for len(t.held) > 0 {
			p.refuse(&t.held[0], cause, err)
			p.release(t)
		}
	}
	p.starved = false
}

// refuse fails a record that never entered a batch.
func (p *Producer) refuse(s *submission, cause event.DeliveryCause, err error) {
	b := &batch{
		TopicPartition: proto.TopicPartition{Topic: s.Topic, Partition: noPartition},
		receipts:       []receipt{{s.done, s.Timestamp}},
	}
	if s.Partition != nil {
		b.Partition = *s.Partition
	}
	if cause == event.DeliveryRefused {
		b.lastCode = codeOf(err)
	}
	p.giveUp(b, cause, err)
}
