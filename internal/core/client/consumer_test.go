package client_test

import (
	"errors"
	"fmt"
	"os"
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

// consumer is assigned partition 0, and by default reads it from the start.
func (f *fake) consumer(text string) *client.Consumer {
	c, err := config.NewConsumer(settings("auto.offset.reset=earliest " + text))
	if err != nil {
		f.t.Fatal(err)
	}
	consumer := client.NewConsumer(f, c, options())
	consumer.Assign([]proto.TopicPartition{tp(0)})
	return consumer
}

// poll polls for up to five seconds, and gives the records as "offset:value".
func (f *fake) poll(c *client.Consumer) (words string, err error) {
	ended := false
	c.Poll(5*time.Second, func(records []client.Incoming, failure error) {
		for _, r := range records {
			words += fmt.Sprintf(" %d:%s", r.Offset, r.Value)
		}
		ended, err = true, failure
	})
	for !ended {
		f.Advance(latency)
	}
	return strings.TrimSpace(words), err
}

func (f *fake) expectPoll(c *client.Consumer, want string) {
	f.t.Helper()
	if got, err := f.poll(c); got != want || err != nil {
		f.t.Errorf("poll: got %q, %v; want %q", got, err, want)
	}
}

func position(c *client.Consumer) record.Offset {
	offset, _ := c.Position(tp(0))
	return offset
}

func TestPollPrefetchesAndThenRests(t *testing.T) {
	f := newFake(t, 1)
	f.partition(0).write("a b c")
	f.partition(0).write("d")
	c := f.consumer("max.poll.records=2 max.partition.fetch.bytes=1")
	f.expectPoll(c, "0:a 1:b")
	equal(t, "position", position(c), 2)
	f.expectPoll(c, "2:c")
	f.Advance(time.Minute)
	equal(t, "fetches, one of them ahead", len(requests[*proto.FetchRequest](f)), 2)
	equal(t, "position after the prefetch", position(c), 3)
	f.expectPoll(c, "3:d")
	f.Advance(time.Minute)
	equal(t, "fetches while nobody polls", len(requests[*proto.FetchRequest](f)), 3)

	c.Close(func() {})
	_, err := f.poll(c)
	equal(t, "poll after Close", err, client.ErrClosed)
	f.expectQuiet()
}

func TestOneFetchPerLeaderAndNewPartitions(t *testing.T) {
	f := newFake(t, 6)
	c := f.consumer("metadata.max.age.ms=2000 fetch.max.wait.ms=6000")
	c.AssignTopic("t")
	f.expectPoll(c, "")
	fetches := requests[*proto.FetchRequest](f)
	equal(t, "fetches", len(fetches), 3)
	equal(t, "partitions in one", len(fetches[0].Partitions), 2)

	f.grow("t", 7)
	f.partition(6).write("new")
	f.expectPoll(c, "0:new")
	equal(t, "assigned", len(c.Assignment()), 7)
}

func TestSeeking(t *testing.T) {
	f := newFake(t, 2)
	f.partition(0).write("a b c")
	c := f.consumer("max.poll.records=1")
	c.Seek(tp(0), 1)
	f.expectPoll(c, "1:b")
	c.SeekToBeginning(tp(0))
	f.expectPoll(c, "0:a")
	c.SeekToEnd(tp(0))
	located := errors.New("not yet")
	c.AwaitPositions(func(err error) { located = err })
	f.Advance(time.Second)
	equal(t, "located", located, nil)
	equal(t, "position", position(c), 3)

	f.expectPoll(c, "")
	f.partition(0).write("d")
	c.Seek(tp(0), 2) // while a fetch from 3 is under way
	f.expectPoll(c, "2:c")
	equal(t, "seek in an unassigned partition", c.Seek(tp(1), 0), false)
	equal(t, "resets", len(events[event.PositionReset](f)), 0)
	c.Assign([]proto.TopicPartition{tp(1)})
	f.expectPoll(c, "")
}

func TestAutoOffsetReset(t *testing.T) {
	f := newFake(t, 1)
	f.partition(0).write("a b")
	latest := f.consumer("auto.offset.reset=latest")
	f.expectPoll(latest, "")
	f.partition(0).write("c")
	f.expectPoll(latest, "2:c")

	earliest := f.consumer("")
	earliest.Seek(tp(0), 99)
	f.expectPoll(earliest, "0:a 1:b 2:c")
	equal(t, "events", slices.Equal(events[event.PositionReset](f), []event.PositionReset{
		{Partition: tp(0), From: -1, To: 2, Policy: "latest"}, {Partition: tp(0), From: 99, To: 0, Policy: "earliest"},
	}), true)

	none := f.consumer("auto.offset.reset=none")
	_, err := f.poll(none)
	equal(t, "no position", errors.Is(err, client.ErrNoOffset), true)
	none.Seek(tp(0), 99)
	_, err = f.poll(none)
	expectError(t, err, proto.OffsetOutOfRange, "99")
	none.Seek(tp(0), 2)
	f.expectPoll(none, "2:c")
}

func TestLeaderChangeAndTruncation(t *testing.T) {
	for _, policy := range []string{"latest", "none"} {
		f := newFake(t, 1)
		p := f.partition(0)
		p.write("a")
		c := f.consumer("auto.offset.reset=" + policy)
		c.Seek(tp(0), 0)
		f.expectPoll(c, "0:a")
		f.kill(1)
		p.elect(2)
		p.write("b c")
		f.expectPoll(c, "1:b 2:c")
		equal(t, "truncations after a clean election", len(events[event.TruncationNoticed](f)), 0)

		p.batches = p.batches[:1]
		p.elect(3)
		p.write("x y z")
		if policy == "none" {
			_, err := f.poll(c)
			stopped, ok := errors.AsType[*client.PartitionError](err)
			if !ok || !errors.Is(err, client.ErrTruncated) {
				t.Fatal(err)
			}
			c.Seek(tp(0), stopped.Offset)
		}
		f.expectPoll(c, "1:x 2:y 3:z")
		equal(t, "event", events[event.TruncationNoticed](f)[0],
			event.TruncationNoticed{Partition: tp(0), Leader: 3, Position: 3, End: 1, Rewound: policy != "none"})
	}
}

func TestMarkersAndGapsWrittenByKafka(t *testing.T) {
	for folder, want := range map[string]string{"transactions": "0 2 then 4", "compacted": "4 6 9 10 11 then 12", "zstd": "0 1 2 3 4 then 5"} {
		data, err := os.ReadFile("../record/testdata/kafka/" + folder + "/00000000000000000000.log")
		if err != nil {
			t.Fatal(err)
		}
		f := newFake(t, 1)
		for len(data) > 0 {
			var b record.Batch
			b, data, _ = record.Next(data)
			f.partition(0).batches = append(f.partition(0).batches, b)
		}
		c, got := f.consumer(""), ""
		c.Poll(time.Second, func(records []client.Incoming, _ error) {
			for _, r := range records {
				got += fmt.Sprint(r.Offset, " ")
			}
		})
		f.Advance(time.Second)
		equal(t, folder, fmt.Sprint(got, "then ", position(c)), want)
	}
}

func TestCorruptBatchStopsOnlyItsPartition(t *testing.T) {
	f := newFake(t, 2)
	for _, word := range []string{"a", "b", "c"} {
		f.partition(0).write(word)
	}
	f.partition(0).batches[1][record.HeaderSize+6] ^= 1
	c := f.consumer("")
	f.expectPoll(c, "0:a")
	_, err := f.poll(c)
	expectError(t, err, proto.CorruptMessage, "offset 1")

	c.AssignTopic("t")
	f.partition(1).write("other")
	got := ""
	for i := 0; got == "" && i < 100; i++ {
		got, _ = f.poll(c)
	}
	equal(t, "the other partition", got, "0:other")
	c.Seek(tp(0), 2)
	f.expectPoll(c, "2:c")
}

func TestWakeupLosesNothing(t *testing.T) {
	f := newFake(t, 1)
	c, woken := f.consumer(""), false
	c.Poll(time.Hour, func(records []client.Incoming, err error) { woken = records == nil && err == nil })
	f.Advance(100 * time.Millisecond)
	f.partition(0).write("a")
	c.Wakeup()
	f.Advance(time.Second)
	equal(t, "woken", woken, true)
	f.expectPoll(c, "0:a")
}

func TestMissingTopic(t *testing.T) {
	f := newFake(t, 1)
	c := f.consumer("default.api.timeout.ms=1000")
	c.AssignTopic("later")
	var located error
	c.AwaitPositions(func(err error) { located = err })
	f.expectPoll(c, "")
	expectError(t, located, proto.RequestTimedOut, "Topic later")
	f.grow("later", 1)
	f.topics["later"][0].write("a")
	f.expectPoll(c, "0:a")
	equal(t, "trouble", c.Trouble(), nil)

	c.AssignTopic("a/b")
	_, err := f.poll(c)
	expectError(t, err, proto.InvalidTopic, "a/b")
}

func TestFrozenLeaderHoldsUpNothingOnceReplaced(t *testing.T) {
	f := newFake(t, 2)
	f.script = func(call *fakeCall) bool {
		_, fetch := call.request.(*proto.FetchRequest)
		return fetch && call.broker == 1
	}
	c := f.consumer("metadata.max.age.ms=1000")
	c.AssignTopic("t")
	f.expectPoll(c, "")
	f.partition(0).elect(2)
	f.partition(0).write("a")
	f.expectPoll(c, "0:a")
}
