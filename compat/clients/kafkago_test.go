package clients

import (
	"context"
	"errors"
	"time"

	"github.com/segmentio/kafka-go"
)

var kafkaGo = library{
	name: "kafka-go", driver: kafkaGoDriver{}, codecs: everyCodec, assignors: []string{"range"},
	createsTopics: true,
	// Its Reader gives nil for whatever is empty.
	readable: func(r record) record {
		headers := r.Headers
		r.Key, r.Value, r.Headers = nullIfEmpty(r.Key), nullIfEmpty(r.Value), nil
		for _, h := range headers {
			r.Headers = append(r.Headers, header{h.Key, nullIfEmpty(h.Value)})
		}
		return r
	},
}

type kafkaGoDriver struct{ driver }

func (kafkaGoDriver) createTopic(ctx context.Context, t topic) error {
	conn, err := kafka.DialContext(ctx, "tcp", t.Brokers[0])
	if err != nil {
		return err
	}
	defer conn.Close()
	return conn.CreateTopics(kafka.TopicConfig{Topic: t.Name, NumPartitions: int(t.Partitions), ReplicationFactor: int(t.Replicas)})
}

// produce does not learn the outcome: a Writer's default is acks=0.
func (kafkaGoDriver) produce(ctx context.Context, t topic, codec string, records []record) error {
	// The transport that Writers otherwise share would outlive the cluster.
	transport := &kafka.Transport{}
	defer transport.CloseIdleConnections()
	writer := &kafka.Writer{
		Addr: kafka.TCP(t.Brokers...), Topic: t.Name, Transport: transport,
		Balancer: kafka.BalancerFunc(func(m kafka.Message, _ ...int) int { return m.Partition }),
	}
	if err := writer.Compression.UnmarshalText([]byte(codec)); err != nil {
		return err
	}
	var messages []kafka.Message
	for _, r := range records {
		m := kafka.Message{Partition: int(r.Partition), Time: time.UnixMilli(r.Timestamp), Key: r.Key, Value: r.Value}
		for _, h := range r.Headers {
			m.Headers = append(m.Headers, kafka.Header(h))
		}
		messages = append(messages, m)
	}
	return errors.Join(writer.WriteMessages(ctx, messages...), writer.Close())
}

func (kafkaGoDriver) consume(ctx context.Context, t topic, as membership, read func(record)) error {
	dialer := *kafka.DefaultDialer
	dialer.ClientID = as.Name
	reader := kafka.NewReader(kafka.ReaderConfig{Brokers: t.Brokers, GroupID: t.Name, Topic: t.Name, Dialer: &dialer})
	for {
		m, err := reader.ReadMessage(ctx)
		if ctx.Err() != nil {
			return reader.Close()
		}
		if err != nil {
			return errors.Join(err, reader.Close())
		}
		r := record{Partition: int32(m.Partition), Offset: m.Offset, Timestamp: m.Time.UnixMilli(), Key: m.Key, Value: m.Value}
		for _, h := range m.Headers {
			r.Headers = append(r.Headers, header(h))
		}
		read(r)
	}
}
