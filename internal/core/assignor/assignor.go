// Package assignor shares partitions among the members of a consumer group, as its leader does.
//
// The result depends only on the members and the partition counts, not on their order. No
// partition goes to two members, or to one that does not subscribe to its topic.
package assignor

import (
	"cmp"
	"maps"
	"slices"

	"github.com/glasslog/glasslog/internal/core/consumerproto"
	"github.com/glasslog/glasslog/internal/core/order"
	"github.com/glasslog/glasslog/internal/core/proto"
)

// The assignors, by their names in the group protocol.
const (
	Range             = "range"
	RoundRobin        = "roundrobin"
	CooperativeSticky = "cooperative-sticky"
)

// Member is a member with what it asked for.
type Member struct {
	proto.MemberName
	consumerproto.Subscription
}

// Assign returns each member's partitions, sorted, in the order of members. Counts gives each
// topic's number of partitions. It reports false for an assignor that it does not know.
func Assign(name string, members []Member, counts map[string]int) ([][]proto.TopicPartition, bool) {
	seats := make([]*seat, len(members))
	for i := range members {
		seats[i] = &seat{Member: &members[i]}
	}
	g := newGroup(seats, counts)
	switch name {
	case Range:
		g.assignRanges()
	case RoundRobin:
		g.assignInTurn()
	case CooperativeSticky:
		g.assignSticky()
	default:
		return nil, false
	}
	shares := make([][]proto.TopicPartition, len(seats))
	for i, s := range seats {
		order.Sort(s.share, proto.ComparePartitions)
		shares[i] = s.share
	}
	return shares, true
}

// seat is a member's place in the group's order, and what it has been given so far.
type seat struct {
	*Member
	rank  int
	share []proto.TopicPartition
}

type group struct {
	seats   []*seat            // by rank
	topics  []string           // that somebody subscribes to, in order
	readers map[string][]*seat // by rank
	counts  map[string]int
}

// newGroup ranks static members first and by instance id, which outlives their member ids.
func newGroup(seats []*seat, counts map[string]int) *group {
	g := &group{readers: map[string][]*seat{}, counts: counts}
	g.seats = order.Sorted(slices.Values(seats), func(a, b *seat) int {
		if (a.InstanceID == "") != (b.InstanceID == "") {
			return cmp.Compare(b.InstanceID, a.InstanceID)
		}
		return cmp.Or(cmp.Compare(a.InstanceID, b.InstanceID), cmp.Compare(a.MemberID, b.MemberID))
	})
	for rank, s := range g.seats {
		s.rank = rank
		for _, topic := range slices.Compact(slices.Sorted(slices.Values(s.Topics))) {
			g.readers[topic] = append(g.readers[topic], s)
		}
	}
	g.topics = slices.Sorted(maps.Keys(g.readers))
	return g
}

func (s *seat) take(topic string, partition int) {
	s.share = append(s.share, proto.TopicPartition{Topic: topic, Partition: int32(partition)})
}

// firstFrom finds the first of a topic's readers whose rank is at least the given one.
func (g *group) firstFrom(topic string, rank int) (at int, exact bool) {
	return slices.BinarySearchFunc(g.readers[topic], rank, func(s *seat, rank int) int { return cmp.Compare(s.rank, rank) })
}

// assignRanges cuts each topic into runs. The first readers of every topic get the longer ones.
func (g *group) assignRanges() {
	for _, topic := range g.topics {
		readers, count, next := g.readers[topic], g.counts[topic], 0
		for i, s := range readers {
			end := next + count/len(readers)
			if i < count%len(readers) {
				end++
			}
			for ; next < end; next++ {
				s.take(topic, next)
			}
		}
	}
}

// assignInTurn deals all partitions round the group, passing over those who do not read the topic.
func (g *group) assignInTurn() {
	turn := 0
	for _, topic := range g.topics {
		for partition := range g.counts[topic] {
			at, _ := g.firstFrom(topic, turn)
			s := g.readers[topic][at%len(g.readers[topic])]
			s.take(topic, partition)
			turn = s.rank + 1
		}
	}
}
