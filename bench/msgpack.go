package main

import (
	"context"
	"fmt"

	"github.com/glasslog/glasslog/server/client"
)

// msgpackBroker drives glasslog over its own protocol, with its Go client set up as franz-go is.
type msgpackBroker struct{ *cluster }

func connectMsgpack(t *trial) (broker, error) {
	c, err := startCluster(t, 0)
	return msgpackBroker{c}, err
}

type msgpackProducer struct {
	*client.Producer
	topic   string
	numbers [loadPartitions]int32 // something to point to, so that a send allocates nothing
	done    func(client.Receipt, error)
}

func (b msgpackBroker) newProducer(topic string, lingers bool, confirmed func(int32, error)) (producer, error) {
	window := fmt.Sprint(b.t.window * recordSize)
	p, err := client.NewProducer(client.Options{Bootstrap: b.seeds, Settings: map[string]string{
		"batch.size":       fmt.Sprint(b.t.batchBytes),
		"linger.ms":        fmt.Sprint(lingerIf(lingers).Milliseconds()),
		"buffer.memory":    window,
		"max.request.size": window, // franz-go too sends a batch for every partition at once
	}})
	done := func(r client.Receipt, err error) { confirmed(r.Partition, err) }
	return &msgpackProducer{Producer: p, topic: topic, done: done}, err
}

func (p *msgpackProducer) send(ctx context.Context, partition int32, value []byte) error {
	p.numbers[partition] = partition
	return p.SendAsync(ctx, client.Record{Topic: p.topic, Partition: &p.numbers[partition], Value: value}, p.done)
}

func (p *msgpackProducer) flush(ctx context.Context) error { return p.Flush(ctx) }

func (p *msgpackProducer) close() {
	ctx, cancel := context.WithCancel(context.Background())
	cancel()
	_ = p.Close(ctx) // what is still unconfirmed is given up
}

type msgpackConsumer struct{ *client.Consumer }

func (b msgpackBroker) newConsumer(topic string) (consumer, error) {
	c, err := client.NewConsumer(client.Options{Bootstrap: b.seeds, Settings: map[string]string{
		"auto.offset.reset": "earliest",
		"max.poll.records":  fmt.Sprint(b.t.window), // franz-go too hands over all that it has
	}})
	if err != nil {
		return nil, err
	}
	if err := c.AssignTopic(b.t.ctx, topic); err != nil {
		c.Close()
		return nil, err
	}
	return msgpackConsumer{c}, nil
}

func (c msgpackConsumer) poll(ctx context.Context, each func(int32, []byte) error) error {
	messages, err := c.Poll(ctx)
	for i := 0; i < len(messages) && err == nil; i++ {
		err = each(messages[i].Partition, messages[i].Value)
	}
	return err
}

func (c msgpackConsumer) close() { c.Close() }
