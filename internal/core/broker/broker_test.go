package broker_test

import (
	"slices"
	"testing"

	"github.com/glasslog/glasslog/internal/core/clustertest"
	"github.com/glasslog/glasslog/internal/core/proto"
	"github.com/glasslog/glasslog/internal/core/record"
)

const oneTopic = "kafka-topics.sh --create --topic t --replica-assignment 1:2:3\nlab wait 1s\n"

var t0 = proto.TopicPartition{Topic: "t"}

// batchAt holds one record for each timestamp.
func batchAt(t *testing.T, timestamps ...int64) record.Batch {
	var builder record.Builder
	for _, timestamp := range timestamps {
		builder.Add(record.Record{Timestamp: timestamp, Value: []byte("value")})
	}
	batch, err := builder.Build(record.None, nil)
	if err != nil {
		t.Fatal(err)
	}
	return batch
}

func writeOf(acks proto.Acks, batch record.Batch) *proto.ProduceRequest {
	return &proto.ProduceRequest{Acks: acks, TimeoutMs: 2000, Partitions: []proto.ProducePartition{{TopicPartition: t0, Batch: batch}}}
}

func write(c *clustertest.Cluster, broker proto.NodeID, acks proto.Acks, batch record.Batch) proto.ProduceResult {
	return clustertest.Ask[*proto.ProduceResponse](c, broker, writeOf(acks, batch)).Partitions[0]
}

func readOf(offset record.Offset, waitMs int32) *proto.FetchRequest {
	return &proto.FetchRequest{
		MaxWaitMs: waitMs, MinBytes: 1, MaxBytes: 1 << 20,
		Partitions: []proto.FetchPartition{{TopicPartition: t0, Offset: offset, MaxBytes: 1 << 20}},
	}
}

func read(c *clustertest.Cluster, broker proto.NodeID, request *proto.FetchRequest) proto.FetchResult {
	return clustertest.Ask[*proto.FetchResponse](c, broker, request).Partitions[0]
}

func offsetAt(c *clustertest.Cluster, broker proto.NodeID, timestamp int64) proto.ListOffsetsResult {
	request := &proto.ListOffsetsRequest{Partitions: []proto.ListOffsetsPartition{{TopicPartition: t0, Timestamp: timestamp}}}
	return clustertest.Ask[*proto.ListOffsetsResponse](c, broker, request).Partitions[0]
}

func TestRefusedWritesStoreNothingAndCarryNoOffset(t *testing.T) {
	c := clustertest.New(t, 1, oneTopic+"kafka-configs.sh --alter --topic t --add-config max.message.bytes=100")
	flipped := batchAt(t, 1)
	flipped[len(flipped)-2] ^= 1
	for _, tc := range []struct {
		name   string
		broker proto.NodeID
		batch  record.Batch
		want   proto.ErrorCode
	}{
		{"to a follower", 2, batchAt(t, 1), proto.NotLeaderOrFollower},
		{"a flipped bit", 1, flipped, proto.CorruptMessage},
		{"cut short", 1, batchAt(t, 1)[:20], proto.CorruptMessage},
		{"too large", 1, batchAt(t, 1, 2, 3, 4, 5, 6), proto.MessageTooLarge},
	} {
		if got := write(c, tc.broker, proto.AcksAll, tc.batch); got.Code != tc.want || got.BaseOffset != record.NoOffset {
			t.Errorf("%s: got %s at offset %d, want %s", tc.name, got.Code, got.BaseOffset, tc.want)
		}
	}
	if got := clustertest.Ask[*proto.ProduceResponse](c, 1, writeOf(2, batchAt(t, 1))); got.Code != proto.InvalidRequiredAcks {
		t.Errorf("acks=2 gave %s", got.Code)
	}
	c.Run("lab expect partition.t-0.end == 0")
}

func TestWriteThatTimesOutMayStillCommit(t *testing.T) {
	c := clustertest.New(t, 1, oneTopic+"lab hold 1 3")
	if got := write(c, 1, proto.AcksAll, batchAt(t, 1)); got.Code != proto.RequestTimedOut {
		t.Fatalf("got %s", got.Code)
	}
	c.Run("lab expect partition.t-0.hw == 0; lab heal; lab until partition.t-0.hw == 1")
}

func TestLongPollEndsWithItsTimeOrWithACommit(t *testing.T) {
	c := clustertest.New(t, 1, oneTopic)
	began := c.Lab.Result().SimMs
	if got := read(c, 1, readOf(0, 500)); got.Failed() || got.Batches.Len() != 0 {
		t.Errorf("an idle fetch gave %+v", got)
	}
	if took := c.Lab.Result().SimMs - began; took < 500 || took > 505 {
		t.Errorf("an idle fetch took %d simulated ms", took)
	}

	waiting := clustertest.Send[*proto.FetchResponse](c, 1, readOf(0, 60_000))
	c.Run("lab hold 1 3")
	write(c, 1, proto.AcksLeader, batchAt(t, 1))
	if c.Run("lab wait 1s"); waiting.Done() {
		t.Fatal("a consumer was given a record that is not committed")
	}
	if c.Run("lab heal; lab wait 10ms"); !waiting.Done() || waiting.Wait().Partitions[0].HighWatermark != 1 {
		t.Error("the commit did not end the fetch")
	}
}

// Java's consumer sends such a fetch to each broker as it closes, and waits for the answer.
func TestFetchOfNoPartitionsDoesNotWait(t *testing.T) {
	c := clustertest.New(t, 1, oneTopic)
	request := readOf(0, 60_000)
	request.Partitions = nil
	waiting := clustertest.Send[*proto.FetchResponse](c, 1, request)
	if c.Run("lab wait 10ms"); !waiting.Done() || waiting.Wait().Failed() {
		t.Error("a fetch that nothing could ever fill was not answered at once")
	}
}

func TestLongPollWaitsForMinBytes(t *testing.T) {
	c := clustertest.New(t, 1, oneTopic)
	request := readOf(0, 60_000)
	request.MinBytes = int32(len(batchAt(t, 1))) + 1
	waiting := clustertest.Send[*proto.FetchResponse](c, 1, request)
	write(c, 1, proto.AcksAll, batchAt(t, 1))
	if c.Run("lab wait 1s"); waiting.Done() {
		t.Fatal("the fetch ended below its minimum")
	}
	write(c, 1, proto.AcksAll, batchAt(t, 2))
	if c.Run("lab wait 10ms"); !waiting.Done() {
		t.Error("the fetch did not end at its minimum")
	}
}

func TestLongPollEndsWhenTheLeaderResigns(t *testing.T) {
	c := clustertest.New(t, 1, oneTopic)
	waiting := clustertest.Send[*proto.FetchResponse](c, 1, readOf(0, 60_000))
	c.Run("lab isolate 1; lab until partition.t-0.leader == 2; lab heal; lab wait 3s")
	if !waiting.Done() || waiting.Wait().Partitions[0].Code != proto.NotLeaderOrFollower {
		t.Error("the fetch outlived its leader")
	}
}

func TestFetchLimits(t *testing.T) {
	c := clustertest.New(t, 1, oneTopic)
	first := batchAt(t, 1, 2)
	write(c, 1, proto.AcksAll, first)
	write(c, 1, proto.AcksAll, batchAt(t, 3))
	c.Run("lab hold 1 3")
	write(c, 1, proto.AcksLeader, batchAt(t, 4, 5))

	tiny := readOf(1, 0)
	tiny.MaxBytes, tiny.Partitions[0].MaxBytes = 1, 1
	if got := read(c, 1, tiny); got.Batches.Len() != len(first) {
		t.Errorf("a first batch over the limit gave %d bytes, want %d", got.Batches.Len(), len(first))
	}
	for offset, want := range map[record.Offset]proto.ErrorCode{-1: proto.OffsetOutOfRange, 4: proto.NoError, 5: proto.NoError, 6: proto.OffsetOutOfRange} {
		if got := read(c, 1, readOf(offset, 0)); got.Code != want || got.Batches.Len() != 0 || got.HighWatermark != 3 {
			t.Errorf("offset %d: got %+v, want %s and no records", offset, got, want)
		}
	}
}

func TestListOffsetsByTime(t *testing.T) {
	c := clustertest.New(t, 1, oneTopic)
	write(c, 1, proto.AcksAll, batchAt(t, 2, 8))
	write(c, 1, proto.AcksAll, batchAt(t, 4, 6))
	for timestamp, want := range map[int64][2]int64{
		proto.EarliestTimestamp: {0, -1}, proto.LatestTimestamp: {4, -1}, proto.MaxTimestamp: {1, 8},
		0: {0, 2}, 3: {1, 8}, 9: {-1, -1},
	} {
		if got := offsetAt(c, 1, timestamp); got.Failed() || [2]int64{int64(got.Offset), got.Timestamp} != want {
			t.Errorf("timestamp %d: got %+v, want %v", timestamp, got, want)
		}
	}
}

// staleWatermark leaves broker 2 leading with five committed records and a watermark of 0,
// which broker 3 keeps from moving.
func staleWatermark(t *testing.T, brokers string) *clustertest.Cluster {
	c := clustertest.New(t, 1, "lab cluster --brokers 4\nkafka-topics.sh --create --topic t --replica-assignment "+brokers+"\nlab wait 1s")
	if write(c, 1, proto.AcksAll, batchAt(t, 1, 2, 3, 4, 5)); offsetAt(c, 1, proto.LatestTimestamp).Offset != 5 {
		t.Fatal("the records were not committed")
	}
	c.Run("lab kill 1; lab hold 3 2; lab until partition.t-0.leader == 2; lab wait 100ms; lab expect partition.t-0.hw == 0")
	return c
}

func TestHazardOffsetsNeverGoBack(t *testing.T) {
	c := staleWatermark(t, "1:2:3")
	for _, timestamp := range []int64{proto.LatestTimestamp, 3} {
		if got := offsetAt(c, 2, timestamp); got.Code != proto.OffsetNotAvailable {
			t.Errorf("timestamp %d: got %+v", timestamp, got)
		}
	}
	if got := offsetAt(c, 2, proto.EarliestTimestamp); got.Failed() {
		t.Errorf("the log start gave %s", got.Code)
	}
	c.Run("lab heal; lab wait 100ms")
	if got := offsetAt(c, 2, proto.LatestTimestamp); got.Failed() || got.Offset != 5 {
		t.Errorf("got %+v", got)
	}
}

func TestHazardEarlyRejoin(t *testing.T) {
	c := clustertest.New(t, 1, "lab cluster --brokers 4\nkafka-topics.sh --create --topic t --replica-assignment 1:2:3:4\n"+
		"lab stop 4; lab until broker.4.up == 0; lab wait 1s")
	write(c, 1, proto.AcksAll, batchAt(t, 1, 2, 3, 4, 5))
	// Broker 4 is empty, which is as much as the new leader's watermark asks for.
	c.Run(`lab kill 1; lab hold 3 2; lab until partition.t-0.leader == 2
		lab hold 4 2; lab start 4; lab wait 1s; lab expect broker.4.ready == 1
		lab heal; lab hold 3 2; lab hold 2 4; lab wait 5s
		lab expect partition.t-0.hw == 0
		lab expect replica.t-0.4.end == 0
		lab expect events.follower_caught_up == 0
		lab expect partition.t-0.isr == 2
		lab heal; lab until partition.t-0.isr == 3`)
}

func TestHazardDivergentFetch(t *testing.T) {
	c := clustertest.New(t, 1, oneTopic+"lab hold 1 2; lab hold 1 3")
	write(c, 1, proto.AcksLeader, batchAt(t, 1, 2, 3, 4, 5))
	c.Run("lab kill 1; lab heal; lab until partition.t-0.leader == 2; lab wait 1s")
	write(c, 2, proto.AcksAll, batchAt(t, 6, 7, 8, 9, 10))
	// Broker 1's log is as long as the leader's, and has none of its records.
	c.Run(`lab hold 1 2; lab start 1; lab wait 1s; lab expect broker.1.ready == 1
		lab heal; lab hold 2 1; lab wait 5s
		lab expect replica.t-0.1.end == partition.t-0.end
		lab expect events.follower_caught_up == 0
		lab expect partition.t-0.isr == 2
		lab heal; lab until partition.t-0.isr == 3
		lab expect events.log_truncated == 1`)
}

func TestHazardReadersAreFencedByEpoch(t *testing.T) {
	c := staleWatermark(t, "1:2:3")
	for epoch, want := range map[record.Epoch]proto.ErrorCode{0: proto.FencedLeaderEpoch, 1: proto.NoError, 2: proto.UnknownLeaderEpoch} {
		request := readOf(0, 0)
		request.Partitions[0].LeaderEpoch = &epoch
		if got := read(c, 2, request); got.Code != want {
			t.Errorf("epoch %d: got %s, want %s", epoch, got.Code, want)
		}
	}
	write(c, 2, proto.AcksLeader, batchAt(t, 6))
	request := &proto.OffsetForLeaderEpochRequest{}
	for epoch := range record.Epoch(3) {
		request.Partitions = append(request.Partitions, proto.EpochQuery{TopicPartition: t0, Epoch: epoch})
	}
	var got []proto.EpochEnd
	for _, result := range clustertest.Ask[*proto.OffsetForLeaderEpochResponse](c, 2, request).Partitions {
		got = append(got, result.EpochEnd)
	}
	if want := []proto.EpochEnd{{Epoch: 0, EndOffset: 5}, {Epoch: 1, EndOffset: 6}, {Epoch: -1, EndOffset: -1}}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestMetadataCreatesATopicOnlyWhenAsked(t *testing.T) {
	c := clustertest.New(t, 1, "")
	ask := func(create bool, names ...string) []proto.TopicMetadata {
		return clustertest.Ask[*proto.MetadataResponse](c, 1, &proto.MetadataRequest{Topics: names, AutoCreate: create}).Topics
	}
	if got := ask(false, "new"); got[0].Code != proto.UnknownTopicOrPartition {
		t.Errorf("got %+v", got)
	}
	got := ask(true, "new", "../up", "new")
	if len(got) != 2 || len(got[0].Partitions) != 1 || got[1].Code != proto.InvalidTopic {
		t.Errorf("got %+v", got)
	}
	c.Run("lab expect topics == 1")
}

func TestChangeWithoutAControllerNamesTheCause(t *testing.T) {
	c := clustertest.New(t, 1, oneTopic+"lab kill controller")
	if got := clustertest.Ask[*proto.DeleteTopicsResponse](c, 1, &proto.DeleteTopicsRequest{Topics: []string{"t"}}); got.Code != proto.RequestTimedOut {
		t.Errorf("got %+v", got)
	}
	if got := write(c, 1, proto.AcksAll, batchAt(t, 1)); got.Failed() {
		t.Errorf("a write needed the controller: %s", got.Code)
	}
}

func TestBrokerOfAnotherClusterHaltsAndKeepsItsLogs(t *testing.T) {
	c := clustertest.New(t, 1, oneTopic)
	write(c, 1, proto.AcksAll, batchAt(t, 1))
	c.Run(`lab wipe controller; lab start controller
		lab until events.process_halted == 3
		lab expect replica.t-0.1.end == 1`)
}
