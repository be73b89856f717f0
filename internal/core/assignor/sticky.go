package assignor

import (
	"cmp"
	"slices"

	"github.com/glasslog/glasslog/internal/core/kbin"
	"github.com/glasslog/glasslog/internal/core/order"
	"github.com/glasslog/glasslog/internal/core/proto"
)

// UserData is what a member adds to its subscription for an assignor. Leaders that predate
// version 2 of the subscription learn the generation from it.
func UserData(name string, generation proto.Generation) []byte {
	if name != CooperativeSticky {
		return nil
	}
	var w kbin.Writer
	w.Int32(int32(generation))
	return w
}

// ownedSince is the generation in which the member got what it owns.
func (m *Member) ownedSince() proto.Generation {
	if m.Generation == proto.NoGeneration && len(m.UserData) == 4 {
		return proto.Generation(kbin.NewReader(m.UserData).Int32())
	}
	return m.Generation
}

// claim is the best title to a partition. It has no owner if two members' titles are equal.
type claim struct {
	owner *seat
	since proto.Generation
}

// assignSticky leaves partitions with their owners as far as balance allows. One that has to
// move goes to nobody yet: its owner gives it up and rejoins, and the next round hands it out.
func (g *group) assignSticky() {
	claims := g.claims()
	var free []proto.TopicPartition
	for _, topic := range g.topics {
		for partition := range g.counts[topic] {
			tp := proto.TopicPartition{Topic: topic, Partition: int32(partition)}
			if owner := claims[tp].owner; owner != nil && g.reads(owner, topic) {
				owner.take(topic, partition)
			} else {
				free = append(free, tp)
			}
		}
	}
	// Those with the fewest possible readers go first, while there is still a choice.
	order.Stable(free, func(a, b proto.TopicPartition) int {
		return cmp.Compare(len(g.readers[a.Topic]), len(g.readers[b.Topic]))
	})
	for _, tp := range free {
		g.lightest(tp.Topic).take(tp.Topic, int(tp.Partition))
	}
	for again := true; again; {
		again = g.level()
	}
	for _, s := range g.seats {
		s.share = slices.DeleteFunc(s.share, func(tp proto.TopicPartition) bool {
			c, claimed := claims[tp]
			return claimed && c.owner != s
		})
	}
}

func (g *group) claims() map[proto.TopicPartition]claim {
	claims := map[proto.TopicPartition]claim{}
	for _, s := range g.seats {
		since := s.ownedSince()
		for _, tp := range s.Owned {
			switch rival, claimed := claims[tp]; {
			case !claimed || since > rival.since:
				claims[tp] = claim{s, since}
			case since == rival.since && rival.owner != s:
				claims[tp] = claim{nil, since}
			}
		}
	}
	return claims
}

func (g *group) reads(s *seat, topic string) bool {
	_, found := g.firstFrom(topic, s.rank)
	return found
}

func byLoad(a, b *seat) int { return cmp.Compare(len(a.share), len(b.share)) }

func (g *group) lightest(topic string) *seat { return slices.MinFunc(g.readers[topic], byLoad) }

// level has the most loaded member shed a partition, over and over, and sets aside those that
// cannot. It reports whether anything moved, since that may have freed one of them.
func (g *group) level() (moved bool) {
	for donors := slices.Clone(g.seats); len(donors) > 0; {
		heaviest := slices.MaxFunc(donors, byLoad)
		if g.shed(heaviest) {
			moved = true
		} else {
			donors = slices.DeleteFunc(donors, func(s *seat) bool { return s == heaviest })
		}
	}
	return moved
}

// shed passes one partition to a reader that has at least two fewer. It starts with those
// that came last, which the member is not yet reading.
func (g *group) shed(from *seat) bool {
	tried := ""
	for i, tp := range slices.Backward(from.share) {
		if tp.Topic == tried {
			continue
		}
		tried = tp.Topic
		if to := g.lightest(tp.Topic); len(to.share)+1 < len(from.share) {
			from.share = slices.Delete(from.share, i, i+1)
			to.share = append(to.share, tp)
			return true
		}
	}
	return false
}
