package clients

import (
	"context"
	"errors"
	"time"

	"github.com/IBM/sarama"
)

var saramaGo = library{
	name: "sarama", driver: saramaDriver{}, codecs: everyCodec, assignors: bothAssignors,
	createsTopics: true, transacts: true, sendsOffsets: true,
}

type saramaDriver struct{}

func (saramaDriver) createTopic(_ context.Context, t topic) error {
	admin, err := sarama.NewClusterAdmin(t.Brokers, sarama.NewConfig())
	if err != nil {
		return err
	}
	defer admin.Close()
	return admin.CreateTopic(t.Name, &sarama.TopicDetail{NumPartitions: t.Partitions, ReplicationFactor: t.Replicas}, false)
}

func saramaProducing() *sarama.Config {
	config := sarama.NewConfig()
	config.Producer.Return.Successes = true // a SyncProducer demands it
	config.Producer.Partitioner = sarama.NewManualPartitioner
	return config
}

func (saramaDriver) produce(_ context.Context, t topic, codec string, records []record) error {
	config := saramaProducing()
	if err := config.Producer.Compression.UnmarshalText([]byte(codec)); err != nil {
		return err
	}
	producer, err := sarama.NewSyncProducer(t.Brokers, config)
	if err != nil {
		return err
	}
	return errors.Join(producer.SendMessages(toSarama(t, records)), producer.Close())
}

func (saramaDriver) transact(_ context.Context, t topic, aborted, committed []record) error {
	config := saramaProducing()
	config.Producer.Transaction.ID = t.Name
	// sarama refuses a transactional id without these.
	config.Producer.Idempotent, config.Producer.RequiredAcks, config.Net.MaxOpenRequests = true, sarama.WaitForAll, 1
	p, err := sarama.NewSyncProducer(t.Brokers, config)
	if err != nil {
		return err
	}
	send := func(records []record, partition int32, offset int64) error {
		offsets := map[string][]*sarama.PartitionOffsetMetadata{t.Name: {{Partition: partition, Offset: offset}}}
		return errors.Join(p.BeginTxn(), p.SendMessages(toSarama(t, records)), p.AddOffsetsToTxn(offsets, t.Name))
	}
	return errors.Join(send(aborted, 0, abortedOffset), p.AbortTxn(), send(committed, 1, committedOffset), p.CommitTxn(), p.Close())
}

func (saramaDriver) consume(ctx context.Context, t topic, as membership, read func(record)) error {
	config := sarama.NewConfig()
	config.ClientID, config.Consumer.Offsets.Initial = as.Name, sarama.OffsetOldest
	if as.Assignor == "cooperative-sticky" { // the other is its default
		config.Consumer.Group.Rebalance.GroupStrategies = []sarama.BalanceStrategy{sarama.NewBalanceStrategyCooperativeSticky()}
	}
	if as.ReadCommitted {
		config.Consumer.IsolationLevel = sarama.ReadCommitted
	}
	group, err := sarama.NewConsumerGroup(t.Brokers, t.Name, config)
	if err != nil {
		return err
	}
	for err == nil && ctx.Err() == nil {
		err = group.Consume(ctx, []string{t.Name}, saramaHandler(read))
	}
	if errors.Is(err, context.Canceled) {
		err = nil
	}
	return errors.Join(err, group.Close())
}

type saramaHandler func(record)

func (saramaHandler) Setup(sarama.ConsumerGroupSession) error   { return nil }
func (saramaHandler) Cleanup(sarama.ConsumerGroupSession) error { return nil }

func (read saramaHandler) ConsumeClaim(session sarama.ConsumerGroupSession, claim sarama.ConsumerGroupClaim) error {
	for m := range claim.Messages() {
		r := record{Partition: m.Partition, Offset: m.Offset, Timestamp: m.Timestamp.UnixMilli(), Key: m.Key, Value: m.Value}
		for _, h := range m.Headers {
			r.Headers = append(r.Headers, header{string(h.Key), h.Value})
		}
		session.MarkMessage(m, "")
		read(r)
	}
	return nil
}

func toSarama(t topic, records []record) []*sarama.ProducerMessage {
	var all []*sarama.ProducerMessage
	for _, r := range records {
		m := &sarama.ProducerMessage{
			Topic: t.Name, Partition: r.Partition, Timestamp: time.UnixMilli(r.Timestamp),
			Key: sarama.ByteEncoder(r.Key), Value: sarama.ByteEncoder(r.Value),
		}
		for _, h := range r.Headers {
			m.Headers = append(m.Headers, sarama.RecordHeader{Key: []byte(h.Key), Value: h.Value})
		}
		all = append(all, m)
	}
	return all
}
