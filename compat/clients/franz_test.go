package clients

import (
	"context"
	"errors"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"
)

var franzGo = library{
	name: "franz-go", driver: franzDriver{}, codecs: everyCodec, assignors: bothAssignors,
	createsTopics: true, transacts: true,
}

type franzDriver struct{}

func withFranz(t topic, options []kgo.Opt, use func(*kgo.Client) error) error {
	c, err := kgo.NewClient(append(options, kgo.SeedBrokers(t.Brokers...))...)
	if err != nil {
		return err
	}
	defer c.Close()
	return use(c)
}

func (franzDriver) createTopic(ctx context.Context, t topic) error {
	return withFranz(t, nil, func(c *kgo.Client) error {
		request := kmsg.NewPtrCreateTopicsRequest()
		request.Topics = []kmsg.CreateTopicsRequestTopic{{Topic: t.Name, NumPartitions: t.Partitions, ReplicationFactor: t.Replicas}}
		response, err := request.RequestWith(ctx, c)
		if err != nil {
			return err
		}
		return kerr.ErrorForCode(response.Topics[0].ErrorCode)
	})
}

func (franzDriver) produce(ctx context.Context, t topic, codec string, records []record) error {
	options := []kgo.Opt{kgo.RecordPartitioner(kgo.ManualPartitioner()), kgo.ProducerBatchCompression(map[string]kgo.CompressionCodec{
		"none": kgo.NoCompression(), "gzip": kgo.GzipCompression(), "snappy": kgo.SnappyCompression(),
		"lz4": kgo.Lz4Compression(), "zstd": kgo.ZstdCompression(),
	}[codec])}
	return withFranz(t, options, func(c *kgo.Client) error { return c.ProduceSync(ctx, toFranz(t, records)...).FirstErr() })
}

func (franzDriver) transact(ctx context.Context, t topic, aborted, committed []record) error {
	options := []kgo.Opt{kgo.RecordPartitioner(kgo.ManualPartitioner()), kgo.TransactionalID(t.Name)}
	return withFranz(t, options, func(c *kgo.Client) error {
		return errors.Join(
			c.BeginTransaction(), c.ProduceSync(ctx, toFranz(t, aborted)...).FirstErr(), c.EndTransaction(ctx, kgo.TryAbort),
			c.BeginTransaction(), c.ProduceSync(ctx, toFranz(t, committed)...).FirstErr(), c.EndTransaction(ctx, kgo.TryCommit),
		)
	})
}

func (franzDriver) consume(ctx context.Context, t topic, as membership, read func(record)) error {
	options := []kgo.Opt{kgo.ClientID(as.Name), kgo.ConsumerGroup(t.Name), kgo.ConsumeTopics(t.Name)}
	if as.Assignor == "range" { // the other is its default
		options = append(options, kgo.Balancers(kgo.RangeBalancer()))
	}
	if as.ReadCommitted {
		options = append(options, kgo.FetchIsolationLevel(kgo.ReadCommitted()))
	}
	return withFranz(t, options, func(c *kgo.Client) error {
		for {
			fetches := c.PollFetches(ctx)
			if ctx.Err() != nil {
				return nil
			}
			if err := fetches.Err(); err != nil {
				return err
			}
			for in := range fetches.RecordsAll() {
				r := record{Partition: in.Partition, Offset: in.Offset, Timestamp: in.Timestamp.UnixMilli(), Key: in.Key, Value: in.Value}
				for _, h := range in.Headers {
					r.Headers = append(r.Headers, header(h))
				}
				read(r)
			}
		}
	})
}

func toFranz(t topic, records []record) []*kgo.Record {
	var all []*kgo.Record
	for _, r := range records {
		out := &kgo.Record{Topic: t.Name, Partition: r.Partition, Timestamp: time.UnixMilli(r.Timestamp), Key: r.Key, Value: r.Value}
		for _, h := range r.Headers {
			out.Headers = append(out.Headers, kgo.RecordHeader(h))
		}
		all = append(all, out)
	}
	return all
}

// codecOf gives the codec of the batch at an offset, which glasslog's consumer does not show.
// A client that doubts the broker stops compressing without a word.
func (x *trial) codecOf(partition int32, offset int64) (codec string) {
	x.Helper()
	from := map[string]map[int32]kgo.Offset{x.topic.Name: {partition: kgo.NewOffset().At(offset)}}
	x.must(withFranz(x.topic, []kgo.Opt{kgo.ConsumePartitions(from)}, func(c *kgo.Client) error {
		fetches := c.PollRecords(x.ctx, 1)
		for r := range fetches.RecordsAll() {
			codec = everyCodec[r.Attrs.CompressionType()]
		}
		return fetches.Err()
	}))
	return codec
}
