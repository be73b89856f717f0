package group

import (
	"maps"
	"slices"

	"github.com/glasslog/glasslog/internal/core/consumerproto"
	"github.com/glasslog/glasslog/internal/core/event"
	"github.com/glasslog/glasslog/internal/core/order"
	"github.com/glasslog/glasslog/internal/core/proto"
	"github.com/glasslog/glasslog/internal/core/record"
)

func (s *shard) planSweep() {
	if s.active && len(s.groups) > 0 && !s.sweeper.isSet() {
		s.sweeper.set(s.env, s.settings.RetentionCheckInterval, s.sweep)
	}
}

// sweep removes what has expired. Whatever the log refuses now is tried again the next time.
func (s *shard) sweep() {
	defer s.planSweep()
	if s.coordinator.set.CleanupPaused() {
		return
	}
	s.removeOrphans()
	for _, g := range s.sorted() {
		if !g.removeOffsets(g.expiryRule(), true) {
			return
		}
		if g.state == proto.GroupEmpty && len(g.offsets) == 0 && len(g.invited) == 0 {
			if !s.erase(g.tombstones(), ignore) {
				return
			}
			s.env.Emit(event.GroupRemoved{Group: g.id, Expired: true})
		}
	}
}

// expiryRule is Kafka's. An empty group's offsets all last from when it became empty. Those of
// a group that never had members, or in a topic that none subscribes to, last from their commit.
// An offset that an open transaction may move does not expire.
func (g *group) expiryRule() func(proto.TopicPartition, *slot) bool {
	cutoff := g.env.Now().Millis() - g.settings.Retention.Milliseconds()
	subscribed := g.subscriptions()
	return func(partition proto.TopicPartition, slot *slot) bool {
		switch {
		case len(slot.pending) > 0:
			return false
		case g.state == proto.GroupEmpty && g.protocolType != "":
			return g.changedMs <= cutoff
		case g.state == proto.GroupEmpty, g.state == proto.GroupStable && !subscribed(partition.Topic):
			return slot.current.CommittedMs <= cutoff
		}
		return false
	}
}

// subscriptions tells whether any member may be reading a topic. In doubt, one is.
func (g *group) subscriptions() func(topic string) bool {
	topics := map[string]bool{}
	for _, m := range g.members {
		metadata, _ := m.metadata(g.protocol)
		subscribed, err := consumerproto.DecodeTopics(metadata)
		if err != nil || g.protocolType != consumerproto.ProtocolType {
			return func(string) bool { return true }
		}
		for _, topic := range subscribed {
			topics[topic] = true
		}
	}
	return func(topic string) bool { return topics[topic] }
}

func (s *shard) removeOrphans() {
	// order-free: it only asks whether there is one.
	if !slices.ContainsFunc(slices.Collect(maps.Keys(s.topics)), s.orphaned) {
		return
	}
	// A tombstone takes the whole slot, so it waits if part of that belongs to a live topic.
	doomed := func(_ proto.TopicPartition, slot *slot) bool {
		return (slot.current == nil || s.orphaned(slot.current.TopicID)) &&
			!slices.ContainsFunc(slot.pending, func(o stored) bool { return !s.orphaned(o.TopicID) })
	}
	for _, g := range s.sorted() {
		if !g.removeOffsets(doomed, false) {
			return
		}
	}
}

// removeOffsets reports false if the log takes no writes.
func (g *group) removeOffsets(doomed func(proto.TopicPartition, *slot) bool, expired bool) bool {
	var partitions []proto.TopicPartition
	for partition, slot := range g.offsets { // order-free: sorted below
		if doomed(partition, slot) {
			partitions = append(partitions, partition)
		}
	}
	if len(partitions) == 0 {
		return true
	}
	order.Sort(partitions, proto.ComparePartitions)
	if !g.erase(g.offsetTombstones(partitions), ignore) {
		return false
	}
	removed := event.OffsetsRemoved{Group: g.id, Expired: expired, RetentionMs: g.settings.Retention.Milliseconds()}
	for i, partition := range partitions {
		removed.Topic, removed.Partitions = partition.Topic, removed.Partitions+1
		if i+1 == len(partitions) || partitions[i+1].Topic != partition.Topic {
			g.env.Emit(removed)
			removed.Partitions = 0
		}
	}
	return true
}

func (g *group) offsetTombstones(partitions []proto.TopicPartition) []record.Record {
	tombstones := make([]record.Record, len(partitions))
	for i, partition := range partitions {
		tombstones[i] = offsetRecord(g.id, partition, nil)
	}
	return tombstones
}

// tombstones delete all of a group.
func (g *group) tombstones() []record.Record {
	return append(g.offsetTombstones(g.partitions()), groupRecord(g.id, nil))
}
