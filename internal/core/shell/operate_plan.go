package shell

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/glasslog/glasslog/internal/core/proto"
)

// arrangement is a draft of where replicas should be. It starts from where they are, so that
// little is copied. Brokers are compared by their share of one topic, and then of all topics.
type arrangement struct {
	brokers []proto.NodeID // that may be given replicas
	drafts  []draft
}

type draft struct {
	placement
	was []proto.NodeID
}

// load counts replicas or leaders.
type load struct {
	ofTopic map[topicOn]int
	total   map[proto.NodeID]int
}

type topicOn struct {
	topic  string
	broker proto.NodeID
}

func (l load) add(topic string, broker proto.NodeID, n int) {
	l.ofTopic[topicOn{topic, broker}] += n
	l.total[broker] += n
}

func (l load) by(topic string) func(a, b proto.NodeID) int {
	return func(a, b proto.NodeID) int {
		return cmp.Or(l.ofTopic[topicOn{topic, a}]-l.ofTopic[topicOn{topic, b}], l.total[a]-l.total[b])
	}
}

func (l load) lightest(topic string, candidates []proto.NodeID) proto.NodeID {
	return slices.MinFunc(candidates, l.by(topic))
}

// shift moves a unit if that leaves the brokers more even, so a series of shifts ends.
func (l load) shift(topic string, from, to proto.NodeID) bool {
	gap := l.ofTopic[topicOn{topic, from}] - l.ofTopic[topicOn{topic, to}]
	if gap < 1 || gap == 1 && l.total[from]-l.total[to] < 2 {
		return false
	}
	l.add(topic, from, -1)
	l.add(topic, to, 1)
	return true
}

func arrange(topics []proto.TopicMetadata, brokers []proto.NodeID) *arrangement {
	a := &arrangement{brokers: brokers}
	for _, topic := range topics {
		for _, p := range topic.Partitions {
			a.drafts = append(a.drafts, draft{place(topic.Name, p.Partition, slices.Clone(p.Replicas)), p.Replicas})
		}
	}
	return a
}

// count takes each partition's first so many replicas.
func (a *arrangement) count(first int) load {
	l := load{map[topicOn]int{}, map[proto.NodeID]int{}}
	for _, d := range a.drafts {
		for _, id := range d.Replicas[:min(first, len(d.Replicas))] {
			l.add(d.Topic, id, 1)
		}
	}
	return l
}

func (a *arrangement) countReplicas() load { return a.count(1 << 16) }

// vacate puts another broker in each place of one that is not among a.brokers.
func (a *arrangement) vacate(id proto.NodeID) error {
	l := a.countReplicas()
	for _, d := range a.drafts {
		at := slices.Index(d.Replicas, id)
		if at < 0 {
			continue
		}
		free := withoutIDs(a.brokers, d.Replicas)
		if len(free) == 0 {
			return fmt.Errorf("No broker in service can take over %s, which is on %s: add a broker first.", d.name(), idList(d.Replicas))
		}
		d.Replicas[at] = l.lightest(d.Topic, free)
		l.add(d.Topic, d.Replicas[at], 1)
	}
	return nil
}

// widen gives each partition at least factor replicas, of which there must be so many brokers.
func (a *arrangement) widen(factor int) {
	l := a.countReplicas()
	for i := range a.drafts {
		for d := &a.drafts[i]; len(d.Replicas) < factor; {
			id := l.lightest(d.Topic, withoutIDs(a.brokers, d.Replicas))
			d.Replicas = append(d.Replicas, id)
			l.add(d.Topic, id, 1)
		}
	}
}

func (a *arrangement) evenReplicas() {
	l := a.countReplicas()
	for changed := true; changed; {
		changed = false
		for _, d := range a.drafts {
			free := withoutIDs(a.brokers, d.Replicas)
			if len(free) == 0 {
				continue
			}
			// One replica at a time and from the fullest, or a broker could give one up and be given another.
			from, to := slices.MaxFunc(d.Replicas, l.by(d.Topic)), l.lightest(d.Topic, free)
			if l.shift(d.Topic, from, to) {
				d.Replicas[slices.Index(d.Replicas, from)], changed = to, true
			}
		}
	}
}

func (a *arrangement) evenLeaders() {
	l := a.count(1)
	for changed := true; changed; {
		changed = false
		for _, d := range a.drafts {
			if to := l.lightest(d.Topic, d.Replicas); l.shift(d.Topic, d.Replicas[0], to) {
				d.Replicas[slices.Index(d.Replicas, to)], d.Replicas[0], changed = d.Replicas[0], to, true
			}
		}
	}
}

// moves returns the placements that differ from the present ones, and how many replicas they copy.
func (a *arrangement) moves() (plan []placement, copies int) {
	plan = []placement{}
	for _, d := range a.drafts {
		if !slices.Equal(d.Replicas, d.was) {
			plan = append(plan, place(d.Topic, *d.Partition, d.Replicas))
			copies += len(withoutIDs(d.Replicas, d.was))
		}
	}
	return plan, copies
}
