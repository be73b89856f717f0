package kafka_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/glasslog/glasslog/internal/core/proto"
	"github.com/glasslog/glasslog/internal/core/record"
)

func TestProduceAtEveryVersion(t *testing.T) {
	c := broker(t)
	c.eachVersion(kmsg.Produce, func(version int16, topic string) {
		c.create(topic, 1)
		plainCode, zstdCode, stored := proto.NoError, proto.NoError, int64(3)
		if version < 3 {
			plainCode, zstdCode, stored = proto.UnsupportedVersion, proto.UnsupportedVersion, 0
		} else if version < 7 {
			zstdCode, stored = proto.UnsupportedCompressionType, 2
		}
		expect[*kmsg.ProduceResponse](c, plainCode, version, production(topic, 0, plain(1, 2)))
		expect[*kmsg.ProduceResponse](c, zstdCode, version, production(topic, 0, batchAt(record.Zstd, 3)))
		equal(c, topic, c.end(topic), stored)
	})
}

func TestAcksZeroGetsNoReply(t *testing.T) {
	c := broker(t)
	c.eachVersion(kmsg.Produce, func(version int16, topic string) {
		if version < 3 {
			return
		}
		c.create(topic, 1)
		var want []int64
		for i := range int64(10) {
			request := production(topic, 0, plain(i))
			request.Acks, want = 0, append(want, i)
			c.write(c.frame(version, request))
		}
		ok[*kmsg.MetadataResponse](c, 1, &kmsg.MetadataRequest{}) // which has to be the next reply
		equal(c, topic, c.timestamps(ok[*kmsg.FetchResponse](c, 12, fetching(topic, 0, 0))), want)
	})
	refused := production("missing", 0, plain(1))
	refused.Acks = 0
	c.write(c.frame(9, refused))
	c.expectClosed()
}

func TestPipelinedRepliesKeepRequestOrder(t *testing.T) {
	c := broker(t)
	// One partition syncs before it confirms, so its replies are ready later than the others'.
	c.create("fast", 3)
	slow := creation("slow", 1)
	slow.Topics[0].Configs = []kmsg.CreateTopicsRequestTopicConfig{{Name: "flush.messages", Value: new("1")}}
	ok[*kmsg.CreateTopicsResponse](c, 7, slow)
	var replies []func() *kmsg.ProduceResponse
	target := func(i int) (string, int32) {
		if i%4 == 3 {
			return "slow", 0
		}
		return "fast", int32(i % 4)
	}
	for i := range 1000 {
		topic, partition := target(i)
		replies = append(replies, send[*kmsg.ProduceResponse](c, 9, production(topic, partition, plain(1))))
	}
	last := send[*kmsg.FetchResponse](c, 12, fetching("slow", 249, 0))
	for i, reply := range replies {
		topic, partition := target(i)
		got := reply().Topics[0]
		equal(c, "reply", fmt.Sprint(got.Topic, got.Partitions[0].Partition, got.Partitions[0].BaseOffset), fmt.Sprint(topic, partition, i/4))
	}
	equal(c, "a fetch behind the writes", len(c.records(last())), 1)
}

func TestFetchAtEveryVersion(t *testing.T) {
	c := broker(t)
	c.create("t", 1)
	c.produce("t", plain(1, 2))
	c.produce("t", plain(3))
	c.eachVersion(kmsg.Fetch, func(version int16, what string) {
		// An hour's wait would outlast the test's patience.
		got := ok[*kmsg.FetchResponse](c, version, fetching("t", 0, time.Hour))
		equal(c, what, c.timestamps(got), []int64{1, 2, 3})

		tiny := fetching("t", 1, time.Hour)
		tiny.MaxBytes, tiny.Topics[0].Partitions[0].PartitionMaxBytes = 1, 1
		equal(c, what+" over its limit", c.timestamps(ok[*kmsg.FetchResponse](c, version, tiny)), []int64{1, 2})

		idle := ok[*kmsg.FetchResponse](c, version, fetching("t", 3, 0)).Topics[0].Partitions[0]
		equal(c, what+" at the end", []any{idle.RecordBatches, idle.HighWatermark, idle.LastStableOffset}, []any{[]byte{}, int64(3), int64(3)})

		failed := expect[*kmsg.FetchResponse](c, proto.OffsetOutOfRange, version, fetching("t", 4, time.Hour))
		equal(c, what+" out of range", failed.Topics[0].Partitions[0].RecordBatches, []byte{})
		expect[*kmsg.FetchResponse](c, proto.UnknownTopicOrPartition, version, fetching("missing", 0, time.Hour))
	})
}

func TestFetchDeclinesSessions(t *testing.T) {
	c := broker(t)
	c.create("t", 1)
	request := fetching("t", 0, 0)
	request.SessionEpoch = 0
	equal(c, "session", ok[*kmsg.FetchResponse](c, 12, request).SessionID, 0)
	request.SessionID, request.SessionEpoch = 7, 1
	expect[*kmsg.FetchResponse](c, proto.FetchSessionIDNotFound, 12, request)
}

func TestLargeFetchOfManyPartitions(t *testing.T) {
	c := broker(t)
	c.create("t", 3)
	timestamps := slices.Repeat([]int64{7}, 20_000) // enough to leave by sendfile
	request := fetching("t", 0, 0)
	for partition := range int32(2) {
		ok[*kmsg.ProduceResponse](c, 9, production("t", 2*partition, plain(timestamps...)))
		next := request.Topics[0].Partitions[0]
		next.Partition = partition + 1
		request.Topics[0].Partitions = append(request.Topics[0].Partitions, next)
	}
	got := ok[*kmsg.FetchResponse](c, 12, request)
	partitions := got.Topics[0].Partitions
	equal(c, "first", c.timestamps(got), timestamps)
	equal(c, "others", [][]byte{partitions[1].RecordBatches, partitions[2].RecordBatches}, [][]byte{{}, partitions[0].RecordBatches})
}

func TestIdleFetchWaitsItsTime(t *testing.T) {
	c := broker(t)
	c.create("t", 1)
	for range 3 {
		began := time.Now()
		equal(c, "records", c.timestamps(ok[*kmsg.FetchResponse](c, 12, fetching("t", 0, 500*time.Millisecond))), nil)
		// Only the lower bound holds on a busy machine. The simulator's tests have the upper.
		if took := time.Since(began); took < 490*time.Millisecond {
			t.Errorf("an idle fetch came back after %s", took)
		}
	}
}

func TestTailGetsEachRecordOnceAndBlocksNobody(t *testing.T) {
	c := broker(t)
	c.create("t", 1)
	writer := c.another()
	for i := range int64(5) {
		waiting := send[*kmsg.FetchResponse](c, 11, fetching("t", i, time.Hour))
		writer.produce("t", plain(i))
		equal(c, "tail", c.timestamps(waiting()), []int64{i})
	}
}

func TestListOffsetsAtEveryVersion(t *testing.T) {
	c := broker(t)
	for _, topic := range []string{"empty", "one", "four"} {
		c.create(topic, 1)
	}
	c.produce("one", plain(2, 4, 6, 8))
	for _, timestamp := range []int64{2, 4, 6, 8} {
		c.produce("four", batchAt(record.Gzip, timestamp))
	}
	c.eachVersion(kmsg.ListOffsets, func(version int16, what string) {
		equal(c, what+" of an empty log", c.offsetAt(version, "empty", -1, 0), [2]int64{0, -1})
		for _, topic := range []string{"one", "four"} {
			for timestamp, want := range map[int64][2]int64{3: {1, 4}, 5: {2, 6}, 7: {3, 8}, 9: {-1, -1}, -1: {4, -1}, -2: {0, -1}} {
				equal(c, fmt.Sprint(what, topic, timestamp), c.offsetAt(version, topic, timestamp, 0), want)
			}
		}
	})
	equal(c, "the highest timestamp", c.offsetAt(7, "four", -3, 0), [2]int64{3, 8})
}

func TestOffsetForLeaderEpochAtEveryVersion(t *testing.T) {
	c := broker(t)
	c.create("t", 1)
	c.produce("t", plain(1, 2))
	c.eachVersion(kmsg.OffsetForLeaderEpoch, func(version int16, what string) {
		request := &kmsg.OffsetForLeaderEpochRequest{Topics: []kmsg.OffsetForLeaderEpochRequestTopic{{
			Topic: "t", Partitions: []kmsg.OffsetForLeaderEpochRequestTopicPartition{{}},
		}}}
		equal(c, what, ok[*kmsg.OffsetForLeaderEpochResponse](c, version, request).Topics[0].Partitions[0].EndOffset, 2)
		request.Topics[0].Partitions[0].CurrentLeaderEpoch = 1
		expect[*kmsg.OffsetForLeaderEpochResponse](c, proto.UnknownLeaderEpoch, version, request)
	})
}

func TestDeleteRecordsAtEveryVersion(t *testing.T) {
	c := broker(t)
	c.eachVersion(kmsg.DeleteRecords, func(version int16, topic string) {
		c.create(topic, 1)
		c.produce(topic, plain(1, 2, 3))
		got := ok[*kmsg.DeleteRecordsResponse](c, version, &kmsg.DeleteRecordsRequest{TimeoutMillis: 30_000, Topics: []kmsg.DeleteRecordsRequestTopic{{
			Topic: topic, Partitions: []kmsg.DeleteRecordsRequestTopicPartition{{Offset: 2}},
		}}})
		equal(c, topic, [2]int64{got.Topics[0].Partitions[0].LowWatermark, c.offsetAt(7, topic, -2, 0)[0]}, [2]int64{2, 2})
	})
}
