package main

import (
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"
)

const (
	linger = 10 * time.Millisecond // franz-go's default
	// retryPause replaces franz-go's 5 s between requests for metadata and its backoff of 250 ms
	// to 5 s, which would hide how soon a cluster recovers.
	retryPause = 50 * time.Millisecond
)

// kafkaBroker drives anything that speaks Kafka's protocol, with franz-go.
type kafkaBroker struct {
	t        *trial
	seeds    []string
	replicas int
	admin    *kgo.Client
}

func newKafkaBroker(t *trial, seeds []string, replicas int) (*kafkaBroker, error) {
	admin, err := newFranz(seeds)
	if err != nil {
		return nil, err
	}
	t.atEnd(admin.Close)
	return &kafkaBroker{t, seeds, replicas, admin}, nil
}

func newFranz(seeds []string, more ...kgo.Opt) (*kgo.Client, error) {
	return kgo.NewClient(append(more,
		kgo.SeedBrokers(seeds...),
		kgo.MetadataMinAge(retryPause),
		kgo.RetryBackoffFn(func(int) time.Duration { return retryPause }),
		kgo.DisableClientMetrics(),
	)...)
}

func (b *kafkaBroker) createTopic(topic string, partitions int) error {
	request := kmsg.NewPtrCreateTopicsRequest()
	request.Topics = []kmsg.CreateTopicsRequestTopic{{
		Topic: topic, NumPartitions: int32(partitions), ReplicationFactor: int16(b.replicas),
		Configs: []kmsg.CreateTopicsRequestTopicConfig{{Name: "min.insync.replicas", Value: new(fmt.Sprint(b.replicas/2 + 1))}},
	}}
	response, err := request.RequestWith(b.t.ctx, b.admin)
	if err != nil {
		return err
	}
	for _, created := range response.Topics {
		if err := kerr.ErrorForCode(created.ErrorCode); err != nil {
			return err
		}
	}
	return b.awaitReplicas(topic)
}

// awaitReplicas waits until each of a topic's partitions has a leader, and every replica in sync.
func (b *kafkaBroker) awaitReplicas(topic string) error {
	return b.t.retry(retryPause/2, func() error {
		partitions, err := b.describe(topic)
		for _, p := range partitions {
			if p.Leader < 0 || len(p.ISR) < b.replicas {
				return fmt.Errorf("partition %d has leader %d and ISR %v", p.Partition, p.Leader, p.ISR)
			}
		}
		return err
	})
}

func (b *kafkaBroker) describe(topic string) ([]kmsg.MetadataResponseTopicPartition, error) {
	request := kmsg.NewPtrMetadataRequest()
	request.Topics = []kmsg.MetadataRequestTopic{{Topic: &topic}}
	response, err := request.RequestWith(b.t.ctx, b.admin)
	if err != nil {
		return nil, err
	}
	if len(response.Topics) != 1 {
		return nil, fmt.Errorf("asked about one topic and was told of %d", len(response.Topics))
	}
	return response.Topics[0].Partitions, kerr.ErrorForCode(response.Topics[0].ErrorCode)
}

type franzProducer struct {
	*kgo.Client
	topic   string
	spare   sync.Pool
	promise func(*kgo.Record, error)
}

// newProducer leaves franz-go idempotent and with acks=all, as it is by default.
func (b *kafkaBroker) newProducer(topic string, lingers bool, confirmed func(int32, error)) (producer, error) {
	client, err := newFranz(b.seeds,
		kgo.RecordPartitioner(kgo.ManualPartitioner()),
		kgo.ProducerBatchCompression(kgo.NoCompression()),
		kgo.ProducerBatchMaxBytes(int32(b.t.batchBytes)),
		kgo.ProducerLinger(lingerIf(lingers)),
		kgo.MaxBufferedRecords(b.t.window),
		kgo.UnknownTopicRetries(-1), // a broker may hear of a new topic after its client does
		kgo.StopProducerOnDataLossDetected(),
	)
	if err != nil {
		return nil, err
	}
	p := &franzProducer{Client: client, topic: topic, spare: sync.Pool{New: func() any { return new(kgo.Record) }}}
	p.promise = func(r *kgo.Record, err error) {
		confirmed(r.Partition, err)
		p.spare.Put(r)
	}
	return p, nil
}

func lingerIf(lingers bool) time.Duration {
	if lingers {
		return linger
	}
	return 0
}

func (p *franzProducer) send(ctx context.Context, partition int32, value []byte) error {
	r := p.spare.Get().(*kgo.Record)
	*r = kgo.Record{Topic: p.topic, Partition: partition, Value: value}
	p.Produce(ctx, r, p.promise)
	return nil
}

func (p *franzProducer) flush(ctx context.Context) error { return p.Flush(ctx) }
func (p *franzProducer) close()                          { p.Close() }

type franzConsumer struct{ *kgo.Client }

func (b *kafkaBroker) newConsumer(topic string) (consumer, error) {
	return newFranzConsumer(b.seeds, topic)
}

func newFranzConsumer(seeds []string, topic string) (consumer, error) {
	// The wait is the default of the Java client and of glasslog's.
	client, err := newFranz(seeds, kgo.ConsumeTopics(topic), kgo.FetchMaxWait(fetchWait))
	return franzConsumer{client}, err
}

const fetchWait = 500 * time.Millisecond

func (c franzConsumer) poll(ctx context.Context, each func(int32, []byte) error) (err error) {
	c.PollFetches(ctx).EachPartition(func(p kgo.FetchTopicPartition) {
		if err == nil {
			err = p.Err
		}
		for i := 0; i < len(p.Records) && err == nil; i++ {
			err = each(p.Partition, p.Records[i].Value)
		}
	})
	return err
}

func (c franzConsumer) close() { c.Close() }
