package main

import (
	"fmt"
	"slices"
)

// probe finds out when every partition of a topic takes a write.
type probe struct {
	t          *trial
	producer   producer
	partitions int
	refusal    error
}

func (t *trial) newProbe(b broker, topic string, partitions int) (_ *probe, err error) {
	p := &probe{t: t, partitions: partitions}
	p.producer, err = b.newProducer(topic, true, func(partition int32, err error) {
		if err != nil && p.refusal == nil {
			p.refusal = fmt.Errorf("writing to partition %d: %w", partition, err)
		}
	})
	if err != nil {
		return nil, err
	}
	t.atEnd(p.producer.close)
	return p, nil
}

// write returns once each partition has confirmed one record.
func (p *probe) write() error {
	for partition := range int32(p.partitions) {
		if err := p.producer.send(p.t.ctx, partition, valueAt(partition, 0)); err != nil {
			return err
		}
	}
	if err := p.producer.flush(p.t.ctx); err != nil {
		return err
	}
	return p.refusal
}

// writeToAll has a new client write one record to each partition.
func (t *trial) writeToAll(b broker, topic string, partitions int) error {
	p, err := t.newProbe(b, topic, partitions)
	if err != nil {
		return err
	}
	return p.write()
}

// readFromAll has a new client read and check the first records of each partition of a load.
func (t *trial) readFromAll(b broker, topic string) error {
	c, err := b.newConsumer(topic)
	if err != nil {
		return err
	}
	t.atEnd(c.close)
	var seen readBack
	for slices.Contains(seen.next[:], 0) {
		if err := c.poll(t.ctx, seen.check); err != nil {
			return err
		}
	}
	return nil
}
