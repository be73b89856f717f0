package client_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/glasslog/glasslog/internal/core/client"
	"github.com/glasslog/glasslog/internal/core/config"
	"github.com/glasslog/glasslog/internal/core/event"
	"github.com/glasslog/glasslog/internal/core/proto"
	"github.com/glasslog/glasslog/internal/core/record"
)

// producerWith gives a producer that is not idempotent unless text says so.
func (f *fake) producerWith(text string, options client.Options) *client.Producer {
	c, err := config.NewProducer(settings("enable.idempotence=false " + text))
	if err != nil {
		f.t.Fatal(err)
	}
	return client.NewProducer(f, c, options)
}

func (f *fake) producer(text string) *client.Producer { return f.producerWith(text, options()) }

// deliver returns where the record's delivery will be put.
func (f *fake) deliver(p *client.Producer, r client.Outgoing) *client.Delivery {
	result, sending := new(client.Delivery), true
	p.Send(r, func(d client.Delivery) {
		if sending || result.Outcome != 0 {
			f.t.Error("a callback ran inside Send, or twice")
		}
		*result = d
	})
	sending = false
	return result
}

func (f *fake) send(p *client.Producer, value string) *client.Delivery {
	return f.deliver(p, client.Outgoing{Topic: "t", Value: []byte(value)})
}

func TestProducerLingersAndBatches(t *testing.T) {
	for _, compression := range []string{"none", "gzip", "snappy", "lz4", "zstd"} {
		f := newFake(t, 1)
		p := f.producer("linger.ms=100 compression.type=" + compression)
		value := []byte("a")
		f.deliver(p, client.Outgoing{Topic: "t", Value: value})
		value[0] = 'x'
		f.Advance(50 * time.Millisecond)
		b := f.send(p, "b")
		f.Advance(45 * time.Millisecond)
		equal(t, "before linger.ms", f.partition(0).words(), "")
		f.Advance(20 * time.Millisecond)
		equal(t, "log", f.partition(0).words(), "a b")
		equal(t, "batches", len(f.partition(0).batches), 1)
		equal(t, "codec", f.partition(0).batches[0].Compression().String(), compression)
		equal(t, "delivery", *b, client.Delivery{TopicPartition: tp(0), Offset: 1, Timestamp: 1700000000050, Outcome: client.Acked})
	}
}

func TestProducerRespectsItsLimits(t *testing.T) {
	f := newFake(t, 9)
	f.onProduce(func(int, *fakeCall) {})
	p := f.producer("batch.size=300 max.request.size=700 max.in.flight.requests.per.connection=2 linger.ms=10000 partitioner.class=round-robin")
	for range 200 {
		f.send(p, strings.Repeat("x", 100))
	}
	f.Advance(time.Second)
	sent := requests[*proto.ProduceRequest](f)
	equal(t, "requests in flight to three brokers", len(sent), 6)
	for _, request := range sent {
		equal(t, "batches in a request", len(request.Partitions), 2)
		equal(t, "records in a batch", request.Partitions[0].Batch.Count(), 2)
		equal(t, "same partition twice", request.Partitions[0].Partition == request.Partitions[1].Partition, false)
	}
}

func TestRetriesReorderUnlessOneIsInFlight(t *testing.T) {
	for inFlight, want := range map[int]string{5: "2 3 1", 1: "1 2 3"} {
		f := newFake(t, 1)
		f.onProduce(func(n int, call *fakeCall) {
			if n == 1 {
				call.refuse(proto.NotEnoughReplicas)
			} else {
				call.serve()
			}
		})
		var retries []client.Retry
		o := options()
		o.OnRetry = func(r client.Retry) { retries = append(retries, r) }
		p := f.producerWith(fmt.Sprint("batch.size=0 retries=3 max.in.flight.requests.per.connection=", inFlight), o)
		for _, value := range []string{"1", "2", "3"} {
			f.send(p, value)
		}
		f.Advance(time.Second)
		equal(t, "log", f.partition(0).words(), want)
		equal(t, "retries", slices.Equal(retries, []client.Retry{{TopicPartition: tp(0), Code: proto.NotEnoughReplicas, AttemptsLeft: 2, Request: 1}}), true)
		equal(t, "events", len(events[event.BatchRetried](f)), 1)
	}
}

func TestOutcomes(t *testing.T) {
	refuse := func(codes ...proto.ErrorCode) func(int, *fakeCall) {
		return func(n int, call *fakeCall) { call.refuse(codes[min(n, len(codes))-1]) }
	}
	for name, c := range map[string]struct {
		settings string
		script   func(n int, call *fakeCall)
		outcome  client.Outcome
		code     proto.ErrorCode
		text     string
		log      string
	}{
		"refused for good": {"", refuse(proto.InvalidRecord), client.Failed, proto.InvalidRecord, "", ""},
		"out of retries":   {"retries=3", refuse(proto.NotEnoughReplicas), client.Failed, proto.NotEnoughReplicas, "", ""},
		"refused until expiry": {"", refuse(proto.NotEnoughReplicas), client.Failed, proto.RequestTimedOut,
			"Expiring 1 record(s) for t-0:120000 ms has passed since batch creation", ""},
		"in doubt, then refused": {"retries=3", refuse(proto.NotLeaderOrFollower, proto.NotEnoughReplicas), client.Unknown, proto.NotEnoughReplicas, "", ""},
		"broker timed out":       {"retries=0", refuse(proto.RequestTimedOut), client.Unknown, proto.RequestTimedOut, "", ""},
		"never answered":         {"", func(int, *fakeCall) {}, client.Unknown, proto.RequestTimedOut, "Expiring", ""},
		"hung up":                {"retries=0", func(_ int, call *fakeCall) { call.hangUp() }, client.Unknown, proto.NetworkException, "b1", ""},
		"acks=0":                 {"acks=0", func(_ int, call *fakeCall) { call.serve() }, client.Unconfirmed, 0, "", "a"},
		"reply lost": {"", func(n int, call *fakeCall) {
			if response := call.carryOut(); n > 1 {
				call.answer(response)
			}
		}, client.Acked, 0, "", "a a"},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFake(t, 1)
			f.onProduce(c.script)
			d := f.send(f.producer(c.settings), "a")
			f.Advance(121 * time.Second)
			equal(t, "outcome", d.Outcome, c.outcome)
			equal(t, "log", f.partition(0).words(), c.log)
			equal(t, "has an offset", d.Offset != record.NoOffset, c.outcome == client.Acked)
			if c.code != 0 {
				expectError(t, d.Err, c.code, c.text)
				equal(t, "event", events[event.DeliveryFailed](f)[0].MayBeStored, c.outcome == client.Unknown)
			}
		})
	}
}

func TestUnreachableLeaderUsesNoRetries(t *testing.T) {
	f := newFake(t, 1)
	p := f.producer("retries=0 batch.size=0")
	f.send(p, "a")
	f.Advance(time.Second)
	f.kill(1)
	f.Advance(time.Second)
	expired := f.send(p, "b")
	f.Advance(100 * time.Second)
	saved := f.send(p, "c")
	f.Advance(30 * time.Second)
	f.partition(0).elect(3)
	f.Advance(3 * time.Second)
	equal(t, "never sent", expired.Outcome, client.Failed)
	equal(t, "sent to the new leader", saved.Outcome, client.Acked)
	equal(t, "log", f.partition(0).words(), "a c")
	if n := len(requests[*proto.MetadataRequest](f)); n > 200 {
		t.Errorf("%d metadata requests in 135 s: the backoff is not working", n)
	}
}

func TestRebootstrap(t *testing.T) {
	for strategy, want := range map[string]client.Outcome{"rebootstrap": client.Acked, "none": client.Failed} {
		f := newFake(t, 1)
		f.listed = []proto.NodeID{1}
		p := f.producer("metadata.recovery.strategy=" + strategy)
		f.send(p, "a")
		f.Advance(time.Second)
		f.kill(1)
		f.listed = []proto.NodeID{2}
		f.partition(0).elect(2)
		f.Advance(time.Second)
		d := f.send(p, "b")
		f.Advance(121 * time.Second)
		equal(t, strategy, d.Outcome, want)
	}
}

func TestStaleMetadataIsIgnored(t *testing.T) {
	f := newFake(t, 1)
	stale := f.metadata(&proto.MetadataRequest{Topics: []string{"t"}})
	f.partition(0).elect(2)
	p := f.producer("metadata.max.age.ms=1000 retries=0")
	f.send(p, "a")
	f.Advance(100 * time.Millisecond)
	answers := 0
	f.script = func(call *fakeCall) bool {
		_, ok := call.request.(*proto.MetadataRequest)
		if ok {
			answers++
			call.answer(stale)
		}
		return ok
	}
	f.Advance(1500 * time.Millisecond)
	equal(t, "stale answers", answers, 1)
	d := f.send(p, "b")
	f.Advance(time.Second)
	equal(t, "outcome", d.Outcome, client.Acked)
}

func TestRecordsRefusedByTheProducer(t *testing.T) {
	f := newFake(t, 2)
	p := f.producer("max.request.size=200 max.block.ms=1000")
	for _, c := range []struct {
		record client.Outgoing
		code   proto.ErrorCode
		text   string
	}{
		{client.Outgoing{Topic: "t", Value: make([]byte, 200)}, proto.MessageTooLarge, "max.request.size"},
		{client.Outgoing{Topic: "a/b"}, proto.InvalidTopic, "a/b"},
		{client.Outgoing{Topic: "t", Timestamp: -5}, proto.InvalidTimestamp, "-5"},
		{client.Outgoing{Topic: "t", Partition: new(int32(-1))}, proto.InvalidRequest, "-1"},
		{client.Outgoing{Topic: "t", Partition: new(int32(2))}, proto.RequestTimedOut, "Partition 2 of topic t with partition count 2"},
		{client.Outgoing{Topic: "nope"}, proto.RequestTimedOut, "Topic nope not present in metadata after 1000 ms."},
	} {
		d := f.deliver(p, c.record)
		f.Advance(time.Second)
		equal(t, c.text, d.Outcome, client.Failed)
		expectError(t, d.Err, c.code, c.text)
	}

	f.kill(1)
	f.kill(2)
	d := f.send(f.producer(""), "a")
	f.Advance(time.Minute)
	expectError(t, d.Err, proto.RequestTimedOut, "connection refused")
}

func TestBatchTooLargeForTheTopicIsSplit(t *testing.T) {
	f := newFake(t, 1)
	f.onProduce(func(_ int, call *fakeCall) {
		if len(call.request.(*proto.ProduceRequest).Partitions[0].Batch) > 100 {
			call.refuse(proto.MessageTooLarge)
		} else {
			call.serve()
		}
	})
	p := f.producer("retries=0 max.in.flight.requests.per.connection=1")
	var deliveries []*client.Delivery
	for _, value := range []string{"a", "b", strings.Repeat("x", 100), "c", "d"} {
		deliveries = append(deliveries, f.send(p, value))
	}
	f.Advance(time.Second)
	equal(t, "log", f.partition(0).words(), "a b c d")
	equal(t, "the large record", deliveries[2].Outcome, client.Failed)
	equal(t, "the last offset", deliveries[4].Offset, 3)
}

func TestBufferMemory(t *testing.T) {
	f := newFake(t, 1)
	var parked []*fakeCall
	f.onProduce(func(_ int, call *fakeCall) { parked = append(parked, call) })
	p := f.producer("buffer.memory=1000 max.block.ms=2000")
	var deliveries []*client.Delivery
	var fill func()
	fill = func() {
		for len(deliveries) < 50 && p.HasRoom() {
			deliveries = append(deliveries, f.send(p, fmt.Sprintf("%0200d", len(deliveries))))
		}
		if len(deliveries) < 50 {
			p.WhenRoom(fill)
		}
	}
	fill()
	f.Advance(time.Second)
	equal(t, "four in memory and one blocked", len(deliveries), 5)
	f.Advance(1500 * time.Millisecond)
	expectError(t, deliveries[4].Err, proto.RequestTimedOut, "Failed to allocate")
	equal(t, "the next is blocked", len(deliveries), 6)

	f.script = nil
	for _, call := range parked {
		call.serve()
	}
	f.Advance(time.Second)
	stored := strings.Fields(f.partition(0).words())
	equal(t, "stored", len(stored), 49)
	equal(t, "in order", slices.IsSorted(stored), true)
}

func TestFlushCloseAndAbort(t *testing.T) {
	f := newFake(t, 1)
	p := f.producer("linger.ms=60000")
	first, flushed, closed := f.send(p, "a"), false, false
	p.Flush(func() { flushed = first.Outcome == client.Acked })
	missing := f.deliver(p, client.Outgoing{Topic: "nope"})
	f.Advance(time.Second)
	equal(t, "flushed, though a later record waits", flushed, true)

	last := f.send(p, "b")
	p.Close(func() { closed = true })
	late := f.send(p, "c")
	f.Advance(time.Second)
	equal(t, "sent by Close", last.Outcome, client.Acked)
	equal(t, "after Close", errors.Is(late.Err, client.ErrClosed), true)
	equal(t, "closed with a record open", closed, false)
	f.Advance(time.Minute)
	equal(t, "closed", closed && missing.Outcome == client.Failed, true)
	f.expectQuiet()

	f.onProduce(func(int, *fakeCall) {})
	p = f.producer("batch.size=0 max.in.flight.requests.per.connection=1")
	inFlight, queued, held := f.send(p, "d"), f.send(p, "e"), f.deliver(p, client.Outgoing{Topic: "nope"})
	f.Advance(time.Second)
	p.Abort()
	f.Advance(time.Second)
	equal(t, "outcomes", fmt.Sprint(inFlight.Outcome, queued.Outcome, held.Outcome), "unknown failed failed")
	f.expectQuiet()
}

func TestIdleProducerDoesNothing(t *testing.T) {
	f := newFake(t, 1)
	p := f.producer("")
	equal(t, "timers when new", f.Timers(), 0)
	f.send(p, "a")
	f.Advance(time.Second)
	asked := len(f.seen)
	f.Advance(6 * time.Minute)
	equal(t, "requests", len(f.seen), asked)
	equal(t, "timers", f.Timers(), 0)

	f.grow("t", 12)
	d := f.deliver(p, client.Outgoing{Topic: "t", Key: []byte("order-1001")})
	f.Advance(time.Second)
	equal(t, "partition by fresh metadata", d.Partition, 6)
}

// Whatever the brokers do, each record ends once, and its outcome is true of the log.
func TestOutcomesAreHonestUnderFaults(t *testing.T) {
	f := newFake(t, 4)
	random := f.Rand()
	f.onProduce(func(_ int, call *fakeCall) {
		switch random.IntN(8) {
		case 0, 1:
			call.refuse(proto.NotEnoughReplicas)
		case 2:
			call.carryOut()
			call.refuse(proto.NotLeaderOrFollower)
		case 3:
			call.carryOut()
			call.hangUp()
		case 4:
			f.partition(random.Int32N(4)).elect(proto.NodeID(1 + random.IntN(3)))
		default:
			call.serve()
		}
	})
	p := f.producer("retries=1 batch.size=100 request.timeout.ms=200 delivery.timeout.ms=700 buffer.memory=2000 max.block.ms=300")
	var deliveries []*client.Delivery
	for i := range 3000 {
		deliveries = append(deliveries, f.send(p, fmt.Sprint(i)))
		f.Advance(time.Duration(random.IntN(20)) * time.Millisecond)
	}
	p.Close(func() {})
	f.Advance(5 * time.Second)
	f.expectQuiet()

	var logs [4][]string
	for i := range logs {
		logs[i] = strings.Fields(f.partition(int32(i)).words())
	}
	all, outcomes := slices.Concat(logs[:]...), map[client.Outcome]int{}
	for i, d := range deliveries {
		outcomes[d.Outcome]++
		if d.Outcome == client.Acked && logs[d.Partition][d.Offset] != fmt.Sprint(i) ||
			d.Outcome == client.Failed && slices.Contains(all, fmt.Sprint(i)) {
			t.Fatalf("record %d: %+v is not true", i, *d)
		}
	}
	if outcomes[0] > 0 || outcomes[client.Acked] == 0 || outcomes[client.Failed] == 0 || outcomes[client.Unknown] == 0 {
		t.Errorf("outcomes: %v", outcomes)
	}
}

// The brokers confirm at once and store nothing, so this is the producer's own cost.
func BenchmarkProduce1KB(b *testing.B) {
	f := newFake(b, 6)
	f.onProduce(func(_ int, call *fakeCall) {
		f.seen = nil
		call.refuse(proto.NoError)
	})
	p, acked := f.producer(""), 0
	r, done := client.Outgoing{Topic: "t", Value: make([]byte, 1024)}, func(client.Delivery) { acked++ }
	b.SetBytes(1024)
	b.ReportAllocs()
	for i := 0; b.Loop(); i++ {
		if p.Send(r, done); i%100 == 0 {
			f.Advance(4 * latency)
		}
	}
	f.Advance(time.Second)
	equal(b, "acked", acked, b.N)
}
