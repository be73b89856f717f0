package replica_test

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"strings"
	"testing"

	"github.com/glasslog/glasslog/internal/codec"
	"github.com/glasslog/glasslog/internal/core/clustertest"
	"github.com/glasslog/glasslog/internal/core/host"
	"github.com/glasslog/glasslog/internal/core/proto"
	"github.com/glasslog/glasslog/internal/core/record"
)

var kept = proto.TopicPartition{Topic: "kept"}

// keeper is a cluster with one partition on brokers 1, 2 and 3, led by 1.
type keeper struct {
	*clustertest.Cluster
	t *testing.T
}

func newKeeper(t *testing.T, durability string, settings ...string) keeper {
	script := "lab cluster --config log.cleaner.backoff.ms=500 --config log.retention.check.interval.ms=1000 --config durability=" + durability +
		"\nkafka-topics.sh --bootstrap-server any --create --topic kept --replica-assignment 1:2:3"
	for _, setting := range settings {
		script += " --config " + setting
	}
	return keeper{clustertest.New(t, 1, script+"\nlab wait 1s"), t}
}

func (k keeper) now() (ms int64) {
	k.Do(func(env host.Env) { ms = env.Now().Millis() })
	return ms
}

func (k keeper) build(c record.Compression, records ...record.Record) record.Batch {
	var builder record.Builder
	for _, r := range records {
		builder.Add(r)
	}
	batch, err := builder.Build(c, codec.All)
	if err != nil {
		k.t.Fatal(err)
	}
	return batch
}

func produceRequest(batch record.Batch) *proto.ProduceRequest {
	return &proto.ProduceRequest{Acks: proto.AcksAll, TimeoutMs: 60_000, Partitions: []proto.ProducePartition{{TopicPartition: kept, Batch: batch}}}
}

func (k keeper) send(batch record.Batch) proto.ProduceResult {
	return clustertest.Ask[*proto.ProduceResponse](k.Cluster, k.Leader("kept", 0), produceRequest(batch)).Partitions[0]
}

// put writes a batch such as "a=1 b", where b is a tombstone, and lets three seconds pass.
func (k keeper) put(pairs string) {
	k.t.Helper()
	var records []record.Record
	for pair := range strings.FieldsSeq(pairs) {
		key, value, hasValue := strings.Cut(pair, "=")
		r := record.Record{Timestamp: k.now(), Key: []byte(key)}
		if hasValue {
			r.Value = []byte(value)
		}
		records = append(records, r)
	}
	if result := k.send(k.build(record.None, records...)); result.Failed() {
		k.t.Fatal(result.Err())
	}
	k.Run("lab wait 3s")
}

// contents is what a console consumer reads, as "offset:key=value".
func (k keeper) contents() string {
	output := k.Run("kafka-console-consumer.sh --bootstrap-server any --topic kept --partition 0 --offset earliest --timeout-ms 2000" +
		" --property print.key=true --property print.offset=true")
	var got []string
	for line := range strings.Lines(output) {
		if fields := strings.Fields(strings.TrimPrefix(line, "Offset:")); strings.HasPrefix(line, "Offset:") {
			got = append(got, fmt.Sprintf("%s:%s=%s", fields[0], fields[1], fields[2]))
		}
	}
	return strings.Join(got, " ")
}

func (k keeper) want(want string) {
	k.t.Helper()
	if got := k.contents(); got != want {
		k.t.Fatalf("a consumer reads %q, want %q", got, want)
	}
}

func (k keeper) leadWith3() {
	k.Run("lab start 3; lab until partition.kept-0.isr == 3; lab stop 1; lab until broker.1.up == 0; lab stop 2; lab until partition.kept-0.leader == 3; lab wait 2s")
}

func (k keeper) deleteBefore(offset record.Offset, timeoutMs int32) proto.DeleteRecordsResult {
	request := &proto.DeleteRecordsRequest{TimeoutMs: timeoutMs, Partitions: []proto.DeleteBefore{{TopicPartition: kept, Offset: offset}}}
	return clustertest.Ask[*proto.DeleteRecordsResponse](k.Cluster, k.Leader("kept", 0), request).Partitions[0]
}

func (k keeper) fetch() record.Batch {
	request := &proto.FetchRequest{MaxBytes: 1 << 20, Partitions: []proto.FetchPartition{{TopicPartition: kept, MaxBytes: 1 << 20}}}
	return clustertest.Ask[*proto.FetchResponse](k.Cluster, 1, request).Partitions[0].Batches.Bytes
}

var eagerCompaction = []string{"cleanup.policy=compact", "segment.ms=2000", "delete.retention.ms=5000", "min.cleanable.dirty.ratio=0.01"}

func TestCompactionKeepsTheLatestOfEachKey(t *testing.T) {
	k := newKeeper(t, "kafka", append(eagerCompaction, "retention.ms=1000")...)
	k.put("a=1 b=1 c=1 a=2 b=2 c=2 c")
	k.want("0:a=1 1:b=1 2:c=1 3:a=2 4:b=2 5:c=2 6:c=null") // all in the active segment
	k.put("x=1")
	k.Run("lab wait 1m")
	k.want("3:a=2 4:b=2 6:c=null 7:x=1") // an idle log is not cleaned again
	k.put("x=2")
	k.want("3:a=2 4:b=2 7:x=1 8:x=2")

	result := k.send(k.build(record.None, record.Record{Timestamp: k.now(), Value: []byte("v")}))
	if result.Code != proto.InvalidRecord || result.Message != "Compacted topic cannot accept message without key in topic partition kept-0" {
		t.Errorf("a null key got %v", result.Err())
	}
	if result := k.deleteBefore(1, 1000); result.Code != proto.PolicyViolation {
		t.Errorf("deleting records got %v", result.Err())
	}
	k.Run("lab wipe 3")
	k.Run("lab wait 15s")
	k.leadWith3()
	k.want("3:a=2 4:b=2 7:x=1 8:x=2")
	k.Run("lab start 1; lab start 2; kafka-configs.sh --bootstrap-server any --alter --topic kept --add-config cleanup.policy=[compact,delete]; lab wait 20s")
	k.want("")
}

func TestDirtyRatioAndMaxLag(t *testing.T) {
	k := newKeeper(t, "kafka", "cleanup.policy=compact", "segment.ms=2000", "max.compaction.lag.ms=60000")
	k.put("a=1 b=" + strings.Repeat("v", 500))
	k.put("a=2")
	k.put("x=1")
	k.Run("lab wait 45s; lab expect events.log_compacted == 3; lab wait 15s; lab expect events.log_compacted == 6")
	output := k.Run("kafka-configs.sh --bootstrap-server any --alter --topic kept --add-config min.compaction.lag.ms=60001")
	if !strings.Contains(output, "min.compaction.lag.ms (60001) > max.compaction.lag.ms (60000)") {
		t.Errorf("a minimum above the maximum got %q", output)
	}
}

func TestHazardCompactionVersusAbsentReplica(t *testing.T) {
	for durability, resurrected := range map[string]bool{"kafka": true, "safe": false} {
		k := newKeeper(t, durability, eagerCompaction...)
		k.put("first=1")
		k.put("gone=1")
		k.Run("lab stop 3; lab until partition.kept-0.isr == 2")
		k.put("gone")
		for range 5 {
			k.put("x=1")
		}
		k.leadWith3()
		k.Run("lab start 1; lab start 2; lab until partition.kept-0.isr == 3")
		for range 5 {
			k.put("x=2")
		}
		// Under safe the tombstone goes too, once broker 3 has used it.
		if got := k.contents(); strings.Contains(got, "gone") != resurrected || strings.Contains(got, "null") {
			t.Errorf("under durability=%s a consumer reads %s", durability, got)
		}
	}
}

func TestRetentionTakesWholeSegmentsAndAnIdleActiveOne(t *testing.T) {
	k := newKeeper(t, "kafka", "retention.ms=5000")
	for range 7 {
		k.put("a=1")
	}
	k.Run("lab expect partition.kept-0.start == 0; lab wait 3500ms; lab expect partition.kept-0.start == 7")
}

func TestDeleteRecords(t *testing.T) {
	k := newKeeper(t, "kafka")
	k.put("a=0 b=1")
	k.Run("lab stop 3; lab until partition.kept-0.isr == 2")
	k.put("c=2 d=3 e=4")
	for offset, want := range map[record.Offset]proto.ErrorCode{6: proto.OffsetOutOfRange, -2: proto.OffsetOutOfRange} {
		if result := k.deleteBefore(offset, 1000); result.Code != want || result.LowWatermark != -1 {
			t.Errorf("offset %d got %d, %v", offset, result.LowWatermark, result.Err())
		}
	}
	k.Run("lab hold 1 2")
	if result := k.deleteBefore(3, 1000); result.Code != proto.RequestTimedOut {
		t.Errorf("with a live follower that cannot hear: %v", result.Err())
	}
	k.Run("lab heal")
	if result := k.deleteBefore(3, 100); result.Failed() || result.LowWatermark != 3 {
		t.Errorf("with only a stopped follower behind: %d, %v", result.LowWatermark, result.Err())
	}
	k.Run("lab powercut 2; lab start 2; lab wait 20s")
	k.want("3:d=3 4:e=4")
	k.leadWith3() // whose log ended before the start, which lies inside a batch
	k.want("3:d=3 4:e=4")
	if result := k.deleteBefore(-1, 100); result.Failed() || result.LowWatermark != 5 {
		t.Errorf("up to the high watermark: %d, %v", result.LowWatermark, result.Err())
	}
}

func TestTimestampRules(t *testing.T) {
	k := newKeeper(t, "kafka", "message.timestamp.before.max.ms=60000")
	now := k.now()
	for timestamp, want := range map[int64]proto.ErrorCode{
		now - 61_000: proto.InvalidTimestamp, now + 3_700_000: proto.InvalidTimestamp,
		now - 50_000: proto.NoError, now + 3_500_000: proto.NoError, record.NoTimestamp: proto.NoError,
	} {
		result := k.send(k.build(record.Gzip, record.Record{Timestamp: now}, record.Record{Timestamp: timestamp}))
		if result.Code != want || result.LogAppendTimeMs != 0 || result.Failed() && !strings.HasPrefix(result.Message, fmt.Sprint("Timestamp ", timestamp)) {
			t.Errorf("timestamp %d at %d got %v", timestamp, now, result.Err())
		}
	}
}

func TestLogAppendTimeAlsoForADuplicate(t *testing.T) {
	k := newKeeper(t, "kafka", "message.timestamp.type=LogAppendTime", "message.timestamp.before.max.ms=1")
	batch := k.build(record.None, record.Record{Timestamp: 5})
	batch.SetProducer(record.Producer{ID: 7}, 0, false)
	before := k.now()
	first := k.send(bytes.Clone(batch))
	k.Run("lab wait 1s")
	again, stored := k.send(bytes.Clone(batch)), k.fetch()
	if first.LogAppendTimeMs < before || again != first || stored.Verify() != nil || !stored.LogAppendTime() || stored.MaxTimestamp() != first.LogAppendTimeMs {
		t.Errorf("got time %d, then %d, and stored %d", first.LogAppendTimeMs, again.LogAppendTimeMs, stored.MaxTimestamp())
	}
}

func TestDecompressedSizeIsBounded(t *testing.T) {
	k := newKeeper(t, "kafka")
	packed, err := codec.All.Compress(record.Zstd, make([]byte, record.MaxDecompressed+1))
	if err != nil {
		t.Fatal(err)
	}
	batch := append(k.build(record.Zstd, record.Record{})[:record.HeaderSize], packed...)
	binary.BigEndian.PutUint32(batch[8:], uint32(len(batch)-12))
	batch.SetProducer(record.NoProducer, record.NoSequence, false) // for its CRC
	if result := k.send(batch); result.Code != proto.MessageTooLarge || !strings.Contains(result.Message, "decompressed") {
		t.Errorf("got %v", result.Err())
	}
}

func TestRecompressionKeepsOrderAndLimits(t *testing.T) {
	k := newKeeper(t, "kafka", "compression.type=uncompressed")
	var bases []record.Offset
	codecs := []record.Compression{record.Zstd, record.None, record.Gzip, record.None}
	k.Do(func(env host.Env) {
		link := host.NewLink(env, k.Lab.Address(1))
		for _, c := range codecs {
			request := produceRequest(k.build(c, record.Record{Timestamp: env.Now().Millis(), Value: []byte(c.String())}))
			host.Ask(link, request, 1<<40, func(response *proto.ProduceResponse, _ error) {
				bases = append(bases, response.Partitions[0].BaseOffset)
			})
		}
	})
	k.Until(func() bool { return len(bases) == len(codecs) })
	k.want("0:null=zstd 1:null=none 2:null=gzip 3:null=none")
	if stored := k.fetch(); stored.Compression() != record.None {
		t.Errorf("stored as %s", stored.Compression())
	}
	if result := k.send(k.build(record.Zstd, record.Record{Timestamp: k.now(), Value: make([]byte, 2<<20)})); result.Code != proto.MessageTooLarge {
		t.Errorf("a batch that outgrows max.message.bytes got %v", result.Err())
	}
}
