package main

import (
	"context"
	"fmt"
	"strconv"
	"sync"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

// jetStreamWindow is its client's default. With no batches to fill, more would only queue.
const jetStreamWindow = 4000

// jetStreamBroker keeps a topic in one stream, with a subject for each partition.
type jetStreamBroker struct {
	t       *trial
	servers []string
	leader  string // the address of the stream's, which spares its clients a hop as Kafka's are spared
}

func connectJetStream(t *trial) (broker, error) {
	servers, err := startJetStream(t)
	if err != nil {
		return nil, err
	}
	return &jetStreamBroker{t, servers, servers[0]}, nil
}

func (b *jetStreamBroker) dial() (jetstream.JetStream, error) {
	conn, err := nats.Connect("nats://"+b.leader, nats.NoReconnect())
	if err != nil {
		return nil, err
	}
	b.t.atEnd(conn.Close)
	// The producer keeps the window itself, since the client fails a send that waits long for room.
	return jetstream.New(conn, jetstream.WithPublishAsyncMaxPending(2*jetStreamWindow))
}

func (b *jetStreamBroker) createTopic(topic string, _ int) error {
	js, err := b.dial()
	if err != nil {
		return err
	}
	config := jetstream.StreamConfig{Name: topic, Subjects: []string{topic + ".*"}, Storage: jetstream.FileStorage, Replicas: len(b.servers)}
	// Until a cluster has elected its leader, nothing answers.
	return b.t.retry(retryPause, func() error {
		ctx, cancel := context.WithTimeout(b.t.ctx, time.Second)
		defer cancel()
		stream, err := js.CreateStream(ctx, config)
		if err != nil || len(b.servers) == 1 {
			return err
		}
		group := stream.CachedInfo().Cluster
		for node, address := range b.servers {
			if group != nil && group.Leader == nodeName(node) {
				b.leader = address
				return nil
			}
		}
		return fmt.Errorf("the stream %s has no leader", topic)
	})
}

func subjectsOf(topic string) (subjects []string) {
	for partition := range loadPartitions {
		subjects = append(subjects, fmt.Sprint(topic, ".", partition))
	}
	return subjects
}

type jetStreamProducer struct {
	js       jetstream.JetStream
	subjects []string
	window   chan publication
	closed   chan struct{}
}

// publication is a record that awaits its acknowledgement, or else a flush that awaits its turn.
type publication struct {
	partition int32
	future    jetstream.PubAckFuture
	flushed   chan struct{}
}

// newProducer gives records no ids, so JetStream is spared the work of idempotence.
func (b *jetStreamBroker) newProducer(topic string, _ bool, confirmed func(int32, error)) (producer, error) {
	js, err := b.dial()
	if err != nil {
		return nil, err
	}
	p := &jetStreamProducer{js, subjectsOf(topic), make(chan publication, jetStreamWindow), make(chan struct{})}
	go func() {
		for next := range p.window {
			if next.flushed != nil {
				close(next.flushed)
				continue
			}
			select {
			case <-next.future.Ok():
				confirmed(next.partition, nil)
			case err := <-next.future.Err():
				confirmed(next.partition, err)
			case <-p.closed:
				return
			}
		}
	}()
	return p, nil
}

func (p *jetStreamProducer) send(ctx context.Context, partition int32, value []byte) error {
	future, err := p.js.PublishAsync(p.subjects[partition], value)
	if err != nil {
		return err
	}
	return p.enqueue(ctx, publication{partition: partition, future: future})
}

func (p *jetStreamProducer) enqueue(ctx context.Context, next publication) error {
	select {
	case p.window <- next:
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

func (p *jetStreamProducer) flush(ctx context.Context) error {
	flushed := make(chan struct{})
	if err := p.enqueue(ctx, publication{flushed: flushed}); err != nil {
		return err
	}
	select {
	case <-flushed:
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

func (p *jetStreamProducer) close() {
	close(p.closed)
	close(p.window)
}

type jetStreamConsumer struct {
	messages jetstream.MessagesContext
	prefix   int // the length of a subject before its partition
	watch    sync.Once
}

// newConsumer is an ordered one, the cheapest: it has no replicas and acknowledges nothing.
func (b *jetStreamBroker) newConsumer(topic string) (consumer, error) {
	js, err := b.dial()
	if err != nil {
		return nil, err
	}
	ordered, err := js.OrderedConsumer(b.t.ctx, topic, jetstream.OrderedConsumerConfig{})
	if err != nil {
		return nil, err
	}
	messages, err := ordered.Messages(jetstream.PullMaxMessages(jetStreamWindow))
	return &jetStreamConsumer{messages: messages, prefix: len(topic) + 1}, err
}

func (c *jetStreamConsumer) poll(ctx context.Context, each func(int32, []byte) error) error {
	// Once, since a context for each message would cost more than the message.
	c.watch.Do(func() { context.AfterFunc(ctx, c.close) })
	message, err := c.messages.Next()
	if err != nil {
		return err
	}
	partition, err := strconv.Atoi(message.Subject()[c.prefix:])
	if err != nil {
		return err
	}
	return each(int32(partition), message.Data())
}

func (c *jetStreamConsumer) close() { c.messages.Stop() }
