package clients

import (
	"context"
	"errors"
	"time"

	"github.com/glasslog/glasslog/server/client"
)

// own is glasslog's client, which speaks msgpack.
var own = library{name: "glasslog", driver: ownDriver{}, codecs: everyCodec}

type ownDriver struct{ driver }

func (ownDriver) createTopic(ctx context.Context, t topic) error {
	admin, err := client.NewAdmin(client.Options{Bootstrap: t.Brokers})
	if err != nil {
		return err
	}
	defer admin.Close()
	return admin.CreateTopic(ctx, client.NewTopic{Name: t.Name, Partitions: t.Partitions, ReplicationFactor: int32(t.Replicas)})
}

func (ownDriver) produce(ctx context.Context, t topic, codec string, records []record) error {
	producer, err := client.NewProducer(client.Options{Bootstrap: t.Brokers, Settings: map[string]string{"compression.type": codec}})
	if err != nil {
		return err
	}
	var refused, failed error
	for _, r := range records {
		out := client.Record{Topic: t.Name, Partition: &r.Partition, Key: r.Key, Value: r.Value, Timestamp: time.UnixMilli(r.Timestamp)}
		for _, h := range r.Headers {
			out.Headers = append(out.Headers, client.Header(h))
		}
		refused = errors.Join(refused, producer.SendAsync(ctx, out, func(_ client.Receipt, err error) { failed = errors.Join(failed, err) }))
	}
	err = producer.Close(ctx)
	return errors.Join(refused, failed, err)
}

func (ownDriver) consume(ctx context.Context, t topic, as membership, read func(record)) error {
	settings := map[string]string{"group.id": t.Name, "client.id": as.Name}
	if as.Assignor != "" {
		settings["partition.assignment.strategy"] = as.Assignor
	}
	consumer, err := newOwnConsumer(t, as, settings)
	if err != nil {
		return err
	}
	for err = consumer.Subscribe(client.Subscription{Topics: []string{t.Name}}); err == nil; {
		var messages []client.Message
		messages, err = consumer.Poll(ctx)
		for _, m := range messages {
			read(fromOwn(m))
		}
	}
	if ctx.Err() != nil {
		err = nil
	}
	// The other member leaves at the same moment, which can put off a last commit.
	if closing := consumer.Close(); !errors.Is(closing, client.ErrRebalancing) {
		err = errors.Join(err, closing)
	}
	return err
}

func newOwnConsumer(t topic, as membership, settings map[string]string) (*client.Consumer, error) {
	settings["auto.offset.reset"] = "earliest"
	if as.ReadCommitted {
		settings["isolation.level"] = "read_committed"
	}
	return client.NewConsumer(client.Options{Bootstrap: t.Brokers, Settings: settings})
}

func fromOwn(m client.Message) record {
	r := record{Partition: m.Partition, Offset: m.Offset, Timestamp: m.Timestamp.UnixMilli(), Key: m.Key, Value: m.Value}
	for _, h := range m.Headers {
		r.Headers = append(r.Headers, header(h))
	}
	return r
}
