package shell

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/glasslog/glasslog/internal/core/proto"
)

// scattered places topics at random on brokers 1 to brokers.
func scattered(random *rand.Rand, brokers int) (topics []proto.TopicMetadata) {
	for i := range 1 + random.IntN(8) {
		topic, factor := proto.TopicMetadata{Name: fmt.Sprint("t", i)}, 1+random.IntN(brokers)
		for number := range 1 + random.Int32N(20) {
			p := proto.PartitionMetadata{Partition: number}
			for _, id := range random.Perm(brokers)[:factor] {
				p.Replicas = append(p.Replicas, proto.NodeID(id+1))
			}
			topic.Partitions = append(topic.Partitions, p)
		}
		topics = append(topics, topic)
	}
	return topics
}

func TestBalancingEvensOutAndThenRests(t *testing.T) {
	for seed := range uint64(300) {
		random := rand.New(rand.NewPCG(seed, 0))
		brokers, factor := []proto.NodeID{1, 2, 3, 4, 5}, random.IntN(4)
		topics := scattered(random, 1+random.IntN(4))
		a := arrange(topics, brokers)
		a.widen(factor)
		a.evenReplicas()
		a.evenLeaders()
		l := a.countReplicas()
		for _, topic := range topics {
			var counts []int
			for _, id := range brokers {
				counts = append(counts, l.ofTopic[topicOn{topic.Name, id}])
			}
			if slices.Max(counts)-slices.Min(counts) > 1 {
				t.Fatalf("seed %d: the replicas of %s are %v", seed, topic.Name, counts)
			}
		}
		if totals := slices.Collect(maps.Values(l.total)); slices.Max(totals)-slices.Min(totals) > 1 {
			t.Fatalf("seed %d: the brokers' replicas are %v", seed, l.total)
		}
		for i, d := range a.drafts {
			if len(sortedIDs(d.Replicas)) != max(len(d.was), factor) {
				t.Fatalf("seed %d: %s goes from %v to %v", seed, d.name(), d.was, d.Replicas)
			}
			a.drafts[i].was = slices.Clone(d.Replicas)
		}
		a.evenReplicas()
		a.evenLeaders()
		if plan, _ := a.moves(); len(plan) > 0 {
			t.Fatalf("seed %d: a second run would move %d partitions", seed, len(plan))
		}
	}
}

func TestDrainingMovesOnlyWhatItMust(t *testing.T) {
	for seed := range uint64(100) {
		topics := scattered(rand.New(rand.NewPCG(seed, 0)), 3)
		a := arrange(topics, []proto.NodeID{1, 2, 4})
		held := a.countReplicas().total[3]
		if err := a.vacate(3); err != nil {
			t.Fatal(err)
		}
		if _, copies := a.moves(); copies != held || a.countReplicas().total[3] != 0 {
			t.Fatalf("seed %d: %d copies for %d replicas", seed, copies, held)
		}
	}
	everywhere := []proto.TopicMetadata{{Name: "t", Partitions: []proto.PartitionMetadata{{Replicas: []proto.NodeID{1, 2}}}}}
	if err := arrange(everywhere, []proto.NodeID{1}).vacate(2); err == nil {
		t.Error("a partition would have lost a replica")
	}
}
