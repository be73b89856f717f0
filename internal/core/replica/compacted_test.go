package replica_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/glasslog/glasslog/internal/core/clustertest"
	"github.com/glasslog/glasslog/internal/core/proto"
)

// Each broker in turn is away for longer than delete.retention.ms, and in the end is read alone.
func TestCompactedReplicasHoldOneTable(t *testing.T) {
	for seed := range uint64(4) {
		random := rand.New(rand.NewPCG(seed, 0))
		k := newKeeper(t, "safe", eagerCompaction...)
		want := map[string]string{}
		for round := range 8 {
			away := 1 + random.IntN(3)
			k.Run(fmt.Sprintf("lab %s %d; lab wait 15s", []string{"stop", "kill", "powercut", "wipe"}[random.IntN(4)], away))
			for i := range 4 {
				key, value := fmt.Sprint("k", random.IntN(6)), fmt.Sprint(round, "-", i)
				if want[key] = value; random.IntN(3) == 0 {
					delete(want, key)
					k.put(key)
				} else {
					k.put(key + "=" + value)
				}
			}
			k.Run(fmt.Sprintf("lab start %d; lab until partition.kept-0.isr == 3; lab wait %dms", away, random.IntN(2000)))
		}
		for range 3 {
			leader := k.Leader("kept", 0)
			got := map[string]string{}
			for entry := range strings.FieldsSeq(k.contents()) {
				key, value, _ := strings.Cut(entry[strings.Index(entry, ":")+1:], "=")
				if got[key] = value; value == "null" {
					delete(got, key)
				}
			}
			if !maps.Equal(got, want) {
				t.Fatalf("seed %d: broker %d holds %v, want %v", seed, leader, got, want)
			}
			k.Run(fmt.Sprintf("lab stop %d; lab wait 5s", leader))
		}
		k.Run("lab expect events.log_compacted > 20")
	}
}

func TestEndlessCommitsLeaveTheOffsetsTopicBounded(t *testing.T) {
	c := clustertest.New(t, 1, "lab cluster --brokers 1 --config offsets.topic.num.partitions=1 --config log.cleaner.backoff.ms=100\n"+
		"kafka-topics.sh --bootstrap-server any --create --topic kept --partitions 10 --replication-factor 1")
	clustertest.Ask[*proto.FindCoordinatorResponse](c, 1, &proto.FindCoordinatorRequest{Keys: []string{"g"}})
	c.Run("lab wait 5s")
	request := proto.OffsetCommitRequest{Membership: proto.Membership{Group: "g", Generation: proto.NoGeneration}}
	const rounds = 400 // of 40 kB, which fill 15 segments
	for round := range rounds {
		commit := request
		for p := range int32(10) {
			tp := proto.TopicPartition{Topic: "kept", Partition: p}
			commit.Commits = append(commit.Commits, proto.Commit{TopicPartition: tp, Metadata: fmt.Sprintf("%04000d", round)})
		}
		if response := clustertest.Ask[*proto.OffsetCommitResponse](c, 1, &commit); response.Failed() || response.Partitions[0].Failed() {
			t.Fatal(response.Err(), response.Partitions)
		}
		c.Run("lab wait 20ms")
	}
	files, size := 0, int64(0)
	for _, file := range c.Lab.Files(1) {
		if strings.Contains(file.Path, proto.OffsetsTopic) {
			files, size = files+1, size+file.Size
		}
	}
	if files > 16 || size > 3<<20 {
		t.Errorf("%d files hold %d bytes", files, size)
	}
	c.Run("lab kill 1; lab start 1; lab wait 30s")
	fetched := clustertest.Ask[*proto.OffsetFetchResponse](c, 1, &proto.OffsetFetchRequest{Group: "g", AllPartitions: true})
	if len(fetched.Partitions) != 10 || fetched.Partitions[9].Metadata != fmt.Sprintf("%04000d", rounds-1) {
		t.Errorf("after a restart %d offsets are left: %v", len(fetched.Partitions), fetched.Err())
	}
}
