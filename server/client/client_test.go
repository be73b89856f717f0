package client_test

import (
	"context"
	"errors"
	"fmt"
	"net"
	"reflect"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/glasslog/glasslog/server"
	"github.com/glasslog/glasslog/server/client"
)

type settings = map[string]string

// cluster is a real server, and the clients of one test.
type cluster struct {
	testing.TB
	ctx       context.Context
	bootstrap []string
	admin     *client.Admin
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func expectIs(t testing.TB, err, want error) {
	t.Helper()
	if !errors.Is(err, want) {
		t.Errorf("got error %v, want %v", err, want)
	}
}

func expectEqual(t testing.TB, got, want any) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func clientsOf(t testing.TB, bootstrap ...string) *cluster {
	ctx, cancel := context.WithTimeout(context.Background(), 2*time.Minute)
	t.Cleanup(cancel)
	admin, err := client.NewAdmin(client.Options{Bootstrap: bootstrap})
	check(t, err)
	t.Cleanup(admin.Close)
	return &cluster{t, ctx, bootstrap, admin}
}

// start runs a cluster that has topic "t".
func start(t testing.TB, brokers int, partitions int32) *cluster {
	node, err := server.Start(t.Context(), server.Options{DataDir: t.TempDir(), Listen: "127.0.0.1:0", Brokers: brokers})
	check(t, err)
	t.Cleanup(func() { check(t, node.Close()) })
	c := clientsOf(t, node.Addrs()[0])
	check(t, node.WaitReady(c.ctx))
	check(t, c.admin.CreateTopic(c.ctx, client.NewTopic{Name: "t", Partitions: partitions}))
	return c
}

// silent returns clients of an address that accepts connections and never answers.
func silent(t *testing.T) *cluster {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	check(t, err)
	t.Cleanup(func() { listener.Close() })
	return clientsOf(t, listener.Addr().String())
}

func (c *cluster) producer(s settings) *client.Producer {
	p, err := client.NewProducer(client.Options{Bootstrap: c.bootstrap, Settings: s})
	check(c, err)
	c.Cleanup(func() { check(c, p.Close(c.ctx)) })
	return p
}

func (c *cluster) consumer(s settings) *client.Consumer {
	consumer, err := client.NewConsumer(client.Options{Bootstrap: c.bootstrap, Settings: s})
	check(c, err)
	c.Cleanup(func() { check(c, consumer.Close()) })
	return consumer
}

func (c *cluster) read(consumer *client.Consumer, count int) (messages []client.Message) {
	for len(messages) < count {
		polled, err := consumer.Poll(c.ctx)
		check(c, err)
		messages = append(messages, polled...)
	}
	return messages
}

func TestRecordsSurviveEveryCodec(t *testing.T) {
	t.Parallel()
	c := start(t, 1, 1)
	consumer := c.consumer(nil)
	check(t, consumer.AssignTopic(c.ctx, "t"))
	tp, at := client.TopicPartition{Topic: "t"}, time.UnixMilli(1700000000000)
	headers := []client.Header{{Key: "trace", Value: []byte("abc")}, {Key: "trace"}}
	for i, compression := range []string{"none", "gzip", "snappy", "lz4", "zstd"} {
		record := client.Record{Topic: "t", Key: []byte{}, Headers: headers, Timestamp: at}
		receipt, err := c.producer(settings{"compression.type": compression}).Send(c.ctx, record)
		check(t, err)
		expectEqual(t, receipt, client.Receipt{TopicPartition: tp, Offset: int64(i), Timestamp: at})
		expectEqual(t, c.read(consumer, 1), []client.Message{{TopicPartition: tp, Offset: int64(i), Timestamp: at, Key: []byte{}, Headers: headers}})
	}

	check(t, consumer.SeekTo(tp, 3))
	expectEqual(t, c.read(consumer, 2)[0].Offset, int64(3))
	check(t, consumer.SeekToBeginning(tp))
	expectEqual(t, c.read(consumer, 5)[0].Offset, int64(0))
	check(t, consumer.SeekToEnd(tp))
	positions, err := consumer.Positions(c.ctx)
	check(t, err)
	expectEqual(t, positions, map[client.TopicPartition]int64{tp: 5})

	starts, _ := c.admin.StartOffsets(c.ctx, "t")
	ends, _ := c.admin.EndOffsets(c.ctx, "t")
	later, _ := c.admin.OffsetsAt(c.ctx, "t", at.Add(time.Second))
	expectEqual(t, [][]int64{starts, ends, later}, [][]int64{{0}, {5}, {-1}})

	low, err := c.admin.DeleteRecords(c.ctx, tp, 2)
	check(t, err)
	starts, _ = c.admin.StartOffsets(c.ctx, "t")
	expectEqual(t, []int64{low, starts[0]}, []int64{2, 2})
	_, err = c.admin.DeleteRecords(c.ctx, tp, 6)
	expectIs(t, err, client.ErrOffsetOutOfRange)

	strict := c.consumer(settings{"auto.offset.reset": "none"})
	check(t, strict.Assign(tp))
	_, err = strict.Poll(c.ctx)
	expectIs(t, err, client.ErrNoOffset)
	check(t, strict.SeekTo(tp, 99))
	_, err = strict.Poll(c.ctx)
	expectIs(t, err, client.ErrOffsetOutOfRange)
	if stopped, ok := errors.AsType[*client.PartitionError](err); !ok || stopped.Offset != 99 {
		t.Errorf("got %#v", err)
	}
}

// The senders reuse their buffers and outrun buffer.memory, and the reader's polls keep
// being cancelled. Each key must still arrive whole and in order.
func TestConcurrentSendersAndImpatientReader(t *testing.T) {
	t.Parallel()
	const senders, each = 4, 1500
	c := start(t, 3, 6)
	p := c.producer(settings{"buffer.memory": "100000", "max.in.flight.requests.per.connection": "1"})
	var acked atomic.Int64
	var all sync.WaitGroup
	for sender := range senders {
		all.Go(func() {
			var value []byte
			for i := range each {
				value = fmt.Appendf(value[:0], "%0100d", i)
				err := p.SendAsync(c.ctx, client.Record{Topic: "t", Key: []byte{byte(sender)}, Value: value}, func(_ client.Receipt, err error) {
					if err == nil {
						acked.Add(1)
					}
				})
				if err != nil {
					t.Error(err)
				}
			}
		})
	}
	defer all.Wait()
	consumer := c.consumer(settings{"auto.offset.reset": "earliest", "max.poll.records": "20"})
	check(t, consumer.AssignTopic(c.ctx, "t"))
	var next [senders]int
	for read, polls := 0, 0; read < senders*each; polls++ {
		check(t, c.ctx.Err())
		ctx, cancel := context.WithTimeout(c.ctx, time.Duration(polls%50)*20*time.Microsecond)
		messages, err := consumer.Poll(ctx)
		if cancel(); err != nil {
			expectIs(t, err, context.DeadlineExceeded)
		}
		for _, m := range messages {
			if want := fmt.Sprintf("%0100d", next[m.Key[0]]); string(m.Value) != want {
				t.Fatalf("sender %d: got %s, want %s", m.Key[0], m.Value, want)
			}
			next[m.Key[0]]++
			read++
		}
	}
	check(t, p.Flush(c.ctx))
	expectEqual(t, acked.Load(), int64(senders*each))
}

func TestAdmin(t *testing.T) {
	t.Parallel()
	c := start(t, 1, 1)
	ctx, admin, topic := c.ctx, c.admin, client.TopicResource("t")
	expectIs(t, admin.CreateTopic(ctx, client.NewTopic{Name: "t"}), client.ErrTopicExists)
	check(t, admin.GrowTopic(ctx, "t", 2))
	topics, err := admin.Topics(ctx)
	check(t, err)
	partition := client.Partition{Leader: 1, Replicas: []int32{1}, ISR: []int32{1}}
	expectEqual(t, topics, []client.Topic{{Name: "t", Partitions: []client.Partition{partition, partition}}})
	brokers, err := admin.Brokers(ctx)
	check(t, err)
	expectEqual(t, brokers, map[int32]string{1: c.bootstrap[0]})

	setting := func(of client.Resource, name string) client.Setting {
		all, err := admin.Settings(ctx, of)
		check(t, err)
		return all[name]
	}
	check(t, admin.AlterSettings(ctx, topic, settings{"max.message.bytes": "200"}))
	expectEqual(t, setting(topic, "max.message.bytes"), client.Setting{Value: "200", Source: "DYNAMIC_TOPIC_CONFIG"})
	p, err := client.NewProducer(client.Options{Bootstrap: c.bootstrap, Partitioner: func(string, []byte, []byte, int32) int32 { return 1 }})
	check(t, err)
	defer p.Close(ctx)
	receipt, err := p.Send(ctx, client.Record{Topic: "t", Value: make([]byte, 300)})
	expectIs(t, err, client.ErrTooLarge)
	expectEqual(t, errors.Is(err, client.ErrOutcomeUnknown), false)
	expectEqual(t, receipt.Partition, int32(1))

	check(t, admin.AlterSettings(ctx, topic, nil, "max.message.bytes"))
	check(t, admin.AlterSettings(ctx, client.ClusterResource(), settings{"message.max.bytes": "5000"}))
	expectEqual(t, setting(topic, "max.message.bytes").Value, "5000")
	expectEqual(t, setting(client.BrokerResource(1), "message.max.bytes").Source, "DYNAMIC_DEFAULT_BROKER_CONFIG")
	err = admin.AlterSettings(ctx, topic, settings{"nope": "1"})
	if coded, ok := errors.AsType[*client.Error](err); !ok || coded.Name != "INVALID_CONFIG" || !strings.Contains(coded.Message, "nope") {
		t.Errorf("got %#v", err)
	}

	check(t, admin.DeleteTopic(ctx, "t"))
	_, err = admin.EndOffsets(ctx, "t")
	expectIs(t, err, client.ErrUnknownTopic)
}

func TestContextsAndCloseEndEveryWait(t *testing.T) {
	t.Parallel()
	c := silent(t)
	brief := func() context.Context {
		ctx, cancel := context.WithTimeout(c.ctx, 20*time.Millisecond)
		t.Cleanup(cancel)
		return ctx
	}
	_, err := c.admin.Topics(brief())
	expectIs(t, err, context.DeadlineExceeded)
	c.admin.Close()
	_, err = c.admin.Topics(c.ctx)
	expectIs(t, err, client.ErrClosed)

	consumer, polled := c.consumer(nil), make(chan error)
	expectIs(t, consumer.AssignTopic(brief(), "t"), context.DeadlineExceeded)
	go func() {
		_, err := consumer.Poll(c.ctx)
		polled <- err
	}()
	_, err = consumer.Poll(brief())
	expectIs(t, err, context.DeadlineExceeded)
	consumer.Close()
	expectIs(t, <-polled, client.ErrClosed)

	p, record := c.producer(settings{"buffer.memory": "10000"}), client.Record{Topic: "t", Value: make([]byte, 1000)}
	taken, ended := 0, 0
	count := func(_ client.Receipt, err error) {
		if errors.Is(err, client.ErrClosed) && !errors.Is(err, client.ErrOutcomeUnknown) {
			ended++
		}
	}
	for ; p.SendAsync(brief(), record, count) == nil; taken++ {
		if taken > 1000 {
			t.Fatal("SendAsync does not wait for memory")
		}
	}
	expectIs(t, p.Close(brief()), context.DeadlineExceeded)
	expectEqual(t, ended, taken)
	_, err = p.Send(c.ctx, record)
	expectIs(t, err, client.ErrClosed)
}

func TestBadOptionsAreNamed(t *testing.T) {
	for want, options := range map[string]client.Options{
		"Bootstrap": {},
		"localhost": {Bootstrap: []string{"localhost"}},
		"nope":      {Bootstrap: []string{"127.0.0.1:1"}, Settings: settings{"nope": "1"}},
	} {
		_, producerErr := client.NewProducer(options)
		_, consumerErr := client.NewConsumer(options)
		_, adminErr := client.NewAdmin(options)
		for _, err := range []error{producerErr, consumerErr, adminErr} {
			if err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("got %v, want an error that names %s", err, want)
			}
		}
	}
}

// Use it with a count, such as -benchtime 300000x: every record is kept on disk.
func BenchmarkSendAndRead1KB(b *testing.B) {
	c := start(b, 1, 6)
	p := c.producer(settings{"acks": "1", "batch.size": "262144"})
	consumer := c.consumer(nil)
	check(b, consumer.AssignTopic(c.ctx, "t"))
	record := client.Record{Topic: "t", Value: make([]byte, 1024)}
	b.SetBytes(1024)
	b.ReportAllocs()
	b.ResetTimer()
	for range b.N {
		if err := p.SendAsync(c.ctx, record, nil); err != nil {
			b.Fatal(err)
		}
	}
	check(b, p.Flush(c.ctx))
	sending := b.Elapsed()
	for read := 0; read < b.N; {
		messages, err := consumer.Poll(c.ctx)
		check(b, err)
		read += len(messages)
	}
	b.ReportMetric(float64(b.N)/sending.Seconds(), "sent/s")
	b.ReportMetric(float64(b.N)/(b.Elapsed()-sending).Seconds(), "read/s")
}
