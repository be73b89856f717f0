//go:build long

package procedures

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/glasslog/glasslog/server/client"
)

func (s *site) options(settings ...string) client.Options {
	options := client.Options{Bootstrap: s.addresses[:3], Settings: map[string]string{}}
	maps.Copy(options.Settings, s.login)
	for _, setting := range settings {
		name, value, _ := strings.Cut(setting, "=")
		options.Settings[name] = value
	}
	return options
}

func (s *site) admin() *client.Admin {
	admin, err := client.NewAdmin(s.options())
	s.must(err)
	s.t.Cleanup(admin.Close)
	return admin
}

func (s *site) producer(settings ...string) *client.Producer {
	producer, err := client.NewProducer(s.options(settings...))
	s.must(err)
	s.t.Cleanup(func() { _ = producer.Close(s.t.Context()) }) // the context has ended, so it does not wait
	return producer
}

var (
	stockedTopics = []string{"orders", "profiles", "payments"}
	stockedGroups = []string{"shop", "audit"}
)

// stock gives the cluster plain, compacted, deleted, committed and aborted records, settings and group offsets.
func (s *site) stock() {
	s.t.Helper()
	s.run(`glasslog topics $B --create --topic orders --partitions 6 --config retention.ms=-1 --config min.insync.replicas=2
		glasslog topics $B --create --topic profiles --partitions 2 --config cleanup.policy=compact
		glasslog topics $B --create --topic payments --partitions 3 --config max.message.bytes=200000
		glasslog topics $B --create --topic load --partitions 6
		glasslog configs $B --alter --entity-type brokers --entity-default --add-config log.retention.bytes=9000000000`)
	ctx, admin, plain := s.t.Context(), s.admin(), s.producer("compression.type=lz4")
	for i := range 600 {
		s.must(plain.SendAsync(ctx, client.Record{
			Topic: "orders", Partition: new(int32(i % 6)), Value: fmt.Appendf(nil, "order %d", i), Headers: []client.Header{{Key: "n", Value: []byte{byte(i)}}},
		}, nil))
		s.must(plain.SendAsync(ctx, client.Record{Topic: "profiles", Key: fmt.Appendf(nil, "user %d", i), Value: []byte("new")}, nil))
	}
	s.must(plain.Close(ctx))
	s.transact("kept", true)
	s.transact("dropped", false)
	_, err := admin.DeleteRecords(ctx, client.TopicPartition{Topic: "orders", Partition: 1}, 30)
	s.must(err)
	for i, group := range stockedGroups {
		s.must(admin.SetGroupOffsets(ctx, group, map[client.TopicPartition]int64{{Topic: "orders", Partition: 0}: 40 + int64(i), {Topic: "profiles", Partition: 1}: 7}))
	}
}

func (s *site) transact(value string, commit bool) {
	s.t.Helper()
	ctx, producer := s.t.Context(), s.producer("transactional.id=cashier")
	s.must(producer.InitTransactions(ctx))
	s.must(producer.BeginTransaction())
	for partition := range int32(3) {
		_, err := producer.Send(ctx, client.Record{Topic: "payments", Partition: &partition, Value: []byte(value)})
		s.must(err)
	}
	if commit {
		s.must(producer.CommitTransaction(ctx))
	} else {
		s.must(producer.AbortTransaction(ctx))
	}
	s.must(producer.Close(ctx))
}

// read returns a topic's committed records.
func (s *site) read(topic string) (messages []client.Message) {
	s.t.Helper()
	ends, err := s.admin().EndOffsets(s.t.Context(), topic)
	s.must(err)
	consumer, err := client.NewConsumer(s.options("isolation.level=read_committed", "auto.offset.reset=earliest", "fetch.max.wait.ms=50"))
	s.must(err)
	defer consumer.Close()
	s.must(consumer.AssignTopic(s.t.Context(), topic))
	for deadline := time.Now().Add(patience); time.Now().Before(deadline); {
		positions, err := consumer.Positions(s.t.Context())
		s.must(err)
		if maps.DeleteFunc(positions, func(p client.TopicPartition, at int64) bool { return at >= ends[p.Partition] }); len(positions) == 0 {
			return messages
		}
		ctx, cancel := context.WithTimeout(s.t.Context(), 100*time.Millisecond)
		some, err := consumer.Poll(ctx)
		if ctx.Err() == nil {
			s.must(err)
		}
		cancel()
		messages = append(messages, some...)
	}
	s.t.Fatalf("could not read %s to its end", topic)
	return nil
}

// census is every stocked record, setting and group offset, each under a name.
type census map[string]string

func (s *site) census() census {
	s.t.Helper()
	ctx, admin, found := s.t.Context(), s.admin(), census{}
	for _, topic := range stockedTopics {
		for _, m := range s.read(topic) {
			found[fmt.Sprintf("record %s-%d@%d", topic, m.Partition, m.Offset)] = fmt.Sprintf("%d %q %q %v", m.Timestamp.UnixMilli(), m.Key, m.Value, m.Headers)
		}
		starts, err := admin.StartOffsets(ctx, topic)
		s.must(err)
		found["starts of "+topic] = fmt.Sprint(starts)
		settings, err := admin.Settings(ctx, client.TopicResource(topic))
		s.must(err)
		for name, setting := range settings {
			found["setting "+name+" of "+topic] = setting.Value
		}
	}
	defaults, err := admin.Settings(ctx, client.ClusterResource())
	s.must(err)
	for name, setting := range defaults {
		found["default "+name] = setting.Value
	}
	for _, group := range stockedGroups {
		offsets, err := admin.GroupOffsets(ctx, group)
		s.must(err)
		for p, offset := range offsets {
			found[fmt.Sprintf("offset of %s in %s-%d", group, p.Topic, p.Partition)] = fmt.Sprint(offset)
		}
	}
	return found
}

// stocked stocks the cluster, and returns a census that is known to have seen it.
func (s *site) stocked() census {
	s.t.Helper()
	s.stock()
	found, records := s.census(), 0
	for name := range found {
		if strings.HasPrefix(name, "record ") {
			records++
		}
	}
	if records != 600-30+600+3 || found["offset of audit in orders-0"] != "41" || found["default log.retention.bytes"] != "9000000000" {
		s.t.Fatalf("the census has %d records, and is not what was stocked", records)
	}
	return found
}

func (c census) differences(now census) (lines []string) {
	names := slices.Concat(slices.Collect(maps.Keys(c)), slices.Collect(maps.Keys(now)))
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		if c[name] != now[name] {
			lines = append(lines, fmt.Sprintf("%s was %q, and is %q", name, c[name], now[name]))
		}
	}
	return lines
}

func (s *site) expectCensus(want census) {
	s.t.Helper()
	if lines := want.differences(s.census()); len(lines) > 0 {
		s.t.Fatalf("%d differences:\n%.2000s", len(lines), strings.Join(lines, "\n"))
	}
}

// load is a producer with the default settings, which writes some 2,000 records a second.
type load struct {
	*site
	stop func()

	mutex     sync.Mutex
	confirmed map[string]client.Receipt
	failures  []error
}

func (s *site) startLoad() *load {
	l := &load{site: s, confirmed: map[string]client.Receipt{}}
	ctx, cancel := context.WithCancel(s.t.Context())
	producer, ended, run := s.producer(), make(chan struct{}), time.Now().UnixNano()
	go func() {
		defer close(ended)
		pace := time.NewTicker(10 * time.Millisecond)
		defer pace.Stop()
		for n := 0; ctx.Err() == nil; n++ {
			if n%20 == 0 {
				<-pace.C
			}
			value := fmt.Sprintf("%d %080d", run, n)
			note := func(receipt client.Receipt, err error) { l.note(value, receipt, err) }
			if err := producer.SendAsync(s.t.Context(), client.Record{Topic: "load", Partition: new(int32(n % 6)), Value: []byte(value)}, note); err != nil {
				note(client.Receipt{}, err)
			}
		}
	}()
	l.stop = func() {
		cancel()
		<-ended
		s.must(producer.Close(s.t.Context()))
	}
	l.awaitMore()
	return l
}

func (l *load) note(value string, receipt client.Receipt, err error) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	if err != nil {
		l.failures = append(l.failures, err)
	} else {
		l.confirmed[value] = receipt
	}
}

func (l *load) snapshot() map[string]client.Receipt {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	return maps.Clone(l.confirmed)
}

func (l *load) awaitMore() {
	l.t.Helper()
	goal := len(l.snapshot()) + 500
	l.eventually("more writes to be confirmed", func() bool { return len(l.snapshot()) >= goal })
}

// finish stops the load, of which no write may have failed, been lost or been stored twice.
func (l *load) finish() {
	l.t.Helper()
	l.awaitMore()
	l.stop()
	if len(l.failures) > 0 {
		l.t.Fatalf("%d writes failed, the first with: %v", len(l.failures), l.failures[0])
	}
	l.must(l.holds(l.confirmed))
	l.t.Logf("all %d writes were confirmed and read back", len(l.confirmed))
}

// holds fails unless each confirmed write is stored once, where it was confirmed.
func (s *site) holds(confirmed map[string]client.Receipt) error {
	missing := maps.Clone(confirmed)
	for _, m := range s.read("load") {
		if receipt, known := confirmed[string(m.Value)]; known && (receipt.TopicPartition != m.TopicPartition || receipt.Offset != m.Offset) {
			return fmt.Errorf("the write confirmed at %v is at %v, offset %d", receipt, m.TopicPartition, m.Offset)
		}
		delete(missing, string(m.Value))
	}
	if len(missing) > 0 {
		return fmt.Errorf("%d of %d confirmed writes are missing", len(missing), len(confirmed))
	}
	return nil
}

// commitAll commits one transaction after another, of which none may fail, until finish.
func (s *site) commitAll() (finish func()) {
	s.run("glasslog topics $B --create --topic ledger --partitions 3")
	ctx, producer := s.t.Context(), s.producer("transactional.id=clerk")
	s.must(producer.InitTransactions(ctx))
	var stopped atomic.Bool
	written, ended := 0, make(chan error, 1)
	go func() {
		var err error
		for ; err == nil && !stopped.Load(); written += 3 {
			err = producer.BeginTransaction()
			for partition := range int32(3) {
				err = errors.Join(err, producer.SendAsync(ctx, client.Record{Topic: "ledger", Partition: &partition}, nil))
			}
			err = errors.Join(err, producer.CommitTransaction(ctx))
		}
		ended <- err
	}()
	return func() {
		s.t.Helper()
		stopped.Store(true)
		s.must(<-ended)
		s.must(producer.Close(ctx))
		s.eventually("every committed record", func() bool { return len(s.read("ledger")) == written })
		s.t.Logf("all %d transactions were committed and read back", written/3)
	}
}
