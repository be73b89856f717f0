package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/glasslog/glasslog/server/client"
)

// Users have directories like this one, so every later build must open it. Never write it again:
// a new format gets a new directory beside it.
const formatFixture = "testdata/data-format-1"

var writeFixture = flag.String("write-data-fixture", "", "have a server write a data fixture in this new `directory`")

var (
	ordersSettings = map[string]string{"retention.ms": "-1", "segment.ms": "1"}
	pricesSettings = map[string]string{
		"cleanup.policy": "compact", "segment.ms": "1", "min.cleanable.dirty.ratio": "0.0", "delete.retention.ms": "9223372036854775807",
	}
	// Nothing in the fixture may expire, however old it grows.
	forEver = []string{
		"--config", "log.retention.ms=-1", "--config", "offsets.retention.minutes=2147483647",
		"--config", "producer.id.expiration.ms=2147483647", "--config", "transactional.id.expiration.ms=2147483647",
	}
	fixtureCodecs = []string{"none", "gzip", "snappy", "lz4", "zstd"}
	fixtureTime   = time.UnixMilli(1_700_000_000_000)
)

// session is the Go client at one server, with every error fatal.
type session struct {
	*testing.T
	*client.Admin
	ctx     context.Context
	address string
}

func newSession(t *testing.T, address string) *session {
	ctx, cancel := context.WithTimeout(t.Context(), 5*patience)
	t.Cleanup(cancel)
	s := &session{T: t, ctx: ctx, address: address}
	var err error
	s.Admin, err = client.NewAdmin(s.options())
	s.must(err)
	t.Cleanup(s.Close)
	return s
}

func (s *session) must(errs ...error) {
	s.Helper()
	if err := errors.Join(errs...); err != nil {
		s.Fatal(err)
	}
}

func (s *session) same(what string, got any, err error, want any) {
	s.Helper()
	if err != nil || !reflect.DeepEqual(got, want) {
		s.Errorf("%s: got %v, %v\nwant %v", what, got, err, want)
	}
}

func (s *session) options(settings ...string) client.Options {
	options := client.Options{Bootstrap: []string{s.address}, Settings: map[string]string{}}
	for _, setting := range settings {
		name, value, _ := strings.Cut(setting, "=")
		options.Settings[name] = value
	}
	return options
}

func (s *session) producer(settings ...string) *client.Producer {
	s.Helper()
	producer, err := client.NewProducer(s.options(settings...))
	s.must(err)
	s.Cleanup(func() {
		ended, end := context.WithCancel(s.ctx)
		end()
		_ = producer.Close(ended) // its server may have gone
	})
	return producer
}

func (s *session) send(producer *client.Producer, r client.Record) int64 {
	s.Helper()
	receipt, err := producer.Send(s.ctx, r)
	s.must(err)
	return receipt.Offset
}

// read returns a partition's records from its start to its end.
func (s *session) read(topic string, partition int32, settings ...string) (messages []client.Message) {
	s.Helper()
	consumer, err := client.NewConsumer(s.options(append(settings, "auto.offset.reset=earliest")...))
	s.must(err)
	defer consumer.Close()
	ends, err := s.EndOffsets(s.ctx, topic)
	s.must(err, consumer.Assign(client.TopicPartition{Topic: topic, Partition: partition}))
	for last := ends[partition] - 1; len(messages) == 0 || messages[len(messages)-1].Offset < last; {
		more, err := consumer.Poll(s.ctx)
		s.must(err)
		messages = append(messages, more...)
	}
	return messages
}

func (s *session) lines(topic string, partition int32, settings ...string) (lines []string) {
	s.Helper()
	for _, m := range s.read(topic, partition, settings...) {
		line := fmt.Sprintf("%d %s=%s", m.Offset, m.Key, m.Value)
		if m.Value == nil {
			line += "null"
		}
		lines = append(lines, line)
	}
	return lines
}

func order(i int) client.Record {
	// Each is later than segment.ms allows, and so begins a segment. The first ones get an index.
	return client.Record{
		Topic: "orders", Partition: new(int32(0)), Key: fmt.Appendf(nil, "order-%d", i),
		Value:     []byte(strings.Repeat("订单", []int{1, 12_000, 9, 9, 9}[i%5])),
		Headers:   []client.Header{{Key: "codec", Value: []byte(fixtureCodecs[max(i-1, 0)])}, {Key: "null"}},
		Timestamp: fixtureTime.Add(time.Duration(i) * time.Second),
	}
}

var compactedPrices = []string{"2 apple=3", "3 pear=null", "4 plum=5"}

func TestADataDirectoryOfFormat1OpensWhole(t *testing.T) {
	t.Parallel()
	source := formatFixture
	if *writeFixture != "" {
		source = *writeFixture
		fillFixture(t, source)
	}
	dir := t.TempDir()
	if err := os.CopyFS(dir, os.DirFS(source)); err != nil {
		t.Fatal(err)
	}
	server := start(t, append([]string{"serve", "--data", dir, "--listen", "127.0.0.1:0"}, forEver...)...)
	s := newSession(t, server.ready())

	topics, err := s.Topics(s.ctx)
	partitions := map[string]int{}
	for _, topic := range topics {
		partitions[topic.Name] = len(topic.Partitions)
	}
	s.same("topics", partitions, err, map[string]int{"orders": 2, "prices": 1, "payments": 1, "__consumer_offsets": 1, "__transaction_state": 1})
	for resource, want := range map[client.Resource]map[string]string{
		client.TopicResource("orders"): ordersSettings, client.TopicResource("prices"): pricesSettings,
		client.ClusterResource(): {"message.max.bytes": "2000000"},
	} {
		got, err := s.Settings(s.ctx, resource)
		for name, value := range want {
			s.same(name, got[name].Value, err, value)
		}
	}

	orders := s.read("orders", 0)
	s.same("orders left", len(orders), nil, len(fixtureCodecs))
	for i, m := range orders {
		want := order(i + 1)
		s.same("an order", []any{m.Offset, m.Key, m.Value, m.Headers, m.Timestamp.UnixMilli()}, nil,
			[]any{int64(i + 1), want.Key, want.Value, want.Headers, want.Timestamp.UnixMilli()})
	}
	offsets, err := s.OffsetsAt(s.ctx, "orders", order(3).Timestamp)
	s.same("offsets by time", offsets, err, []int64{3, -1})
	s.same("prices", s.lines("prices", 0), nil, compactedPrices)
	s.same("committed payments", s.lines("payments", 0, "isolation.level=read_committed"), nil, []string{"0 =first", "4 =third", "6 =plain"})
	s.same("all payments", s.lines("payments", 0), nil, []string{"0 =first", "2 =aborted", "4 =third", "6 =plain"})
	for group, want := range map[string]map[client.TopicPartition]int64{
		"audit": {{Topic: "orders"}: 4, {Topic: "orders", Partition: 1}: 0}, "billing": {{Topic: "orders"}: 3},
	} {
		got, err := s.GroupOffsets(s.ctx, group)
		s.same("offsets of "+group, got, err, want)
	}

	// The transactional id goes on under the producer id that it had.
	producer := s.producer("transactional.id=cashier")
	s.must(producer.InitTransactions(s.ctx), producer.BeginTransaction())
	s.same("the next offset", s.send(producer, client.Record{Topic: "payments"}), producer.CommitTransaction(s.ctx), int64(7))
	dump := run(t, "", "dump-log", "--files", filepath.Join(dir, "payments-0", "00000000000000000000.log"))
	ids := producerIDForm.FindAllString(dump, -1)
	s.same("the producer of the new transaction", ids[7], nil, ids[0])
	server.signal(syscall.SIGTERM).expectExit(0, "")
	if strings.Contains(server.printed(), "level=ERROR") {
		t.Error("the server complained")
	}
}

func fillFixture(t *testing.T, dir string) {
	if _, err := os.Stat(dir); err == nil {
		t.Fatalf("%s exists, and a fixture is never written again", dir)
	}
	server := start(t, append([]string{
		"serve", "--data", dir, "--listen", "127.0.0.1:0", "--config", "log.cleaner.backoff.ms=50",
		"--config", "offsets.topic.num.partitions=1", "--config", "transaction.state.log.num.partitions=1",
	}, forEver...)...)
	s := newSession(t, server.ready())
	s.must(
		s.CreateTopic(s.ctx, client.NewTopic{Name: "orders", Settings: ordersSettings}), s.GrowTopic(s.ctx, "orders", 2),
		s.CreateTopic(s.ctx, client.NewTopic{Name: "prices", Settings: pricesSettings}),
		s.CreateTopic(s.ctx, client.NewTopic{Name: "payments"}),
		s.CreateTopic(s.ctx, client.NewTopic{Name: "deleted"}), s.DeleteTopic(s.ctx, "deleted"),
		s.AlterSettings(s.ctx, client.ClusterResource(), map[string]string{"message.max.bytes": "2000000"}),
	)
	plain, first := s.producer(), client.TopicPartition{Topic: "orders"}
	s.send(plain, order(0))
	for i, codec := range fixtureCodecs {
		s.send(s.producer("compression.type="+codec), order(i+1))
	}
	_, err := s.DeleteRecords(s.ctx, first, 1)
	s.must(err, s.SetGroupOffsets(s.ctx, "audit", map[client.TopicPartition]int64{first: 4, {Topic: "orders", Partition: 1}: 0}))

	for i, price := range []client.Record{
		{Key: []byte("apple"), Value: []byte("1")}, {Key: []byte("pear"), Value: []byte("2")},
		{Key: []byte("apple"), Value: []byte("3")}, {Key: []byte("pear")}, {Key: []byte("plum"), Value: []byte("5")},
	} {
		price.Topic, price.Timestamp = "prices", order(i).Timestamp
		s.send(plain, price)
	}
	eventually(t, "compaction", func() bool { return slices.Equal(s.lines("prices", 0), compactedPrices) })

	consumer, err := client.NewConsumer(s.options("group.id=billing", "enable.auto.commit=false"))
	cashier := s.producer("transactional.id=cashier")
	s.must(err, consumer.Assign(first), cashier.InitTransactions(s.ctx))
	for _, payment := range []struct {
		value    string
		position int64
		end      func(context.Context) error
	}{{"first", 3, cashier.CommitTransaction}, {"aborted", 5, cashier.AbortTransaction}, {"third", 0, cashier.CommitTransaction}} {
		s.must(cashier.BeginTransaction())
		s.send(cashier, client.Record{Topic: "payments", Value: []byte(payment.value)})
		if payment.position > 0 {
			s.must(consumer.SeekTo(first, payment.position))
			checkpoint, err := consumer.Checkpoint(s.ctx)
			s.must(err, cashier.SendOffsets(s.ctx, checkpoint))
		}
		s.must(payment.end(s.ctx))
	}
	eventually(t, "the last marker", func() bool {
		ends, _ := s.EndOffsets(s.ctx, "payments")
		return slices.Equal(ends, []int64{6})
	})
	s.send(plain, client.Record{Topic: "payments", Value: []byte("plain")})
	s.must(consumer.Close())
	server.signal(syscall.SIGTERM).expectExit(0, "")
}

var producerIDForm = regexp.MustCompile(`producerId: \d+`)
