package group

import (
	"cmp"
	"maps"
	"slices"

	"github.com/glasslog/glasslog/internal/core/consumerproto"
	"github.com/glasslog/glasslog/internal/core/host"
	"github.com/glasslog/glasslog/internal/core/order"
	"github.com/glasslog/glasslog/internal/core/proto"
	"github.com/glasslog/glasslog/internal/core/record"
)

// slot is a group's offsets in one partition. It is never empty.
type slot struct {
	current *stored
	// previous is what current replaced, if anything: the answer until current is committed.
	previous *stored
	pending  []stored // one for each open transaction
}

// stored is an offset, and where in the log its record lies.
type stored struct {
	Offset
	at       record.Offset
	until    record.Offset     // the end of the batch that put it in force
	producer record.ProducerID // if pending
}

func offsetWeight(partition proto.TopicPartition, metadata string) int {
	return offsetOverhead + len(partition.Topic) + len(metadata)
}

// count accounts for an offset that is taken in (1) or let go (-1).
func (s *shard) count(partition proto.TopicPartition, o *stored, sign int) {
	s.hold(sign * offsetWeight(partition, o.Metadata))
	if s.topics[o.TopicID] += sign; s.topics[o.TopicID] == 0 {
		delete(s.topics, o.TopicID)
	}
}

func (g *group) slotFor(partition proto.TopicPartition) *slot {
	if g.offsets == nil {
		g.offsets = map[proto.TopicPartition]*slot{}
	}
	if g.offsets[partition] == nil {
		g.offsets[partition] = &slot{}
	}
	return g.offsets[partition]
}

// setOffset lets the later record win, whenever its transaction ended. Compaction decides
// the same way, so a replay gives the same offsets before and after it.
func (g *group) setOffset(partition proto.TopicPartition, o stored) {
	slot := g.slotFor(partition)
	if slot.current != nil {
		if slot.current.at > o.at {
			return
		}
		g.count(partition, slot.current, -1)
	}
	slot.previous, slot.current = slot.current, &o
	g.count(partition, &o, 1)
}

func (g *group) addPending(partition proto.TopicPartition, o stored) {
	if _, again := g.takePending(partition, o.producer); !again {
		g.open[o.producer] = append(g.open[o.producer], offsetKey{g.id, partition})
	}
	slot := g.slotFor(partition)
	slot.pending = append(slot.pending, o)
	g.count(partition, &o, 1)
}

func (g *group) takePending(partition proto.TopicPartition, producer record.ProducerID) (stored, bool) {
	slot := g.offsets[partition]
	if slot == nil {
		return stored{}, false
	}
	at := slices.IndexFunc(slot.pending, func(o stored) bool { return o.producer == producer })
	if at < 0 {
		return stored{}, false
	}
	o := slot.pending[at]
	g.count(partition, &o, -1)
	if slot.pending = slices.Delete(slot.pending, at, at+1); len(slot.pending) == 0 && slot.current == nil {
		delete(g.offsets, partition)
	}
	return o, true
}

// dropOffsets applies a tombstone, which like any later record also overrides what is pending.
func (g *group) dropOffsets(partition proto.TopicPartition) {
	slot := g.offsets[partition]
	if slot == nil {
		return
	}
	if slot.current != nil {
		g.count(partition, slot.current, -1)
	}
	for i := range slot.pending {
		g.count(partition, &slot.pending[i], -1)
	}
	delete(g.offsets, partition)
}

// endTransaction applies a marker, whose batch ends at until.
func (s *shard) endTransaction(producer record.ProducerID, commit bool, until record.Offset) {
	for _, key := range s.open[producer] {
		g := s.groups[key.group]
		if g == nil {
			continue
		}
		g.writtenUntil = until
		if o, ok := g.takePending(key.partition, producer); ok && commit {
			o.until = until
			g.setOffset(key.partition, o)
		}
	}
	delete(s.open, producer)
}

func (g *group) partitions() []proto.TopicPartition {
	return order.Sorted(maps.Keys(g.offsets), proto.ComparePartitions)
}

// orphaned reports whether a topic has been deleted. A broker's metadata is at least as new as
// its leadership, so it has had every topic for which any coordinator took a commit.
func (s *shard) orphaned(topic proto.UUID) bool {
	return !topic.IsZero() && s.coordinator.set.Image().TopicByID(topic) == nil
}

// committed hides an offset whose topic is gone, even if its tombstone could not be written:
// in a new topic of that name it would make the group skip records.
func (g *group) committed(partition proto.TopicPartition) *stored {
	if slot := g.offsets[partition]; slot != nil && slot.current != nil && !g.orphaned(slot.current.TopicID) {
		return slot.current
	}
	return nil
}

func (c *Coordinator) fetchOffsets(call host.Call, request *proto.OffsetFetchRequest) {
	s, status := c.shardOf(request.Group)
	if status.Failed() {
		refuse(call, status)
		return
	}
	g := s.groups[request.Group]
	if g == nil {
		g = &group{shard: s}
	}
	partitions := request.Partitions
	if request.AllPartitions {
		partitions = slices.DeleteFunc(g.partitions(), func(p proto.TopicPartition) bool { return g.committed(p) == nil })
	}
	response, size := &proto.OffsetFetchResponse{Partitions: make([]proto.FetchedCommit, len(partitions))}, 0
	for i, partition := range partitions {
		response.Partitions[i] = g.fetch(partition, request.RequireStable)
		if size += len(response.Partitions[i].Metadata); size > maxAnswerBytes {
			refuse(call, tooLongAnswer())
			return
		}
	}
	if !request.RequireStable && s.journal.Replica().BelowMinISR() && g.rewind(response.Partitions) {
		call.Reply(response)
		return
	}
	s.whenCommitted(request.Group, replyUnless(call, response))
}

// rewind turns an answer into what held at the high watermark, for when that stands still and
// waiting would be in vain. It changes nothing, and reports false, if that is no longer known.
func (g *group) rewind(answer []proto.FetchedCommit) bool {
	watermark := g.journal.Replica().HighWatermark()
	if g.erasedUntil > watermark {
		return false
	}
	older := slices.Clone(answer)
	for i := range older {
		partition := older[i].TopicPartition
		if o := g.committed(partition); o == nil || o.until <= watermark {
			continue
		}
		previous := g.offsets[partition].previous
		if previous != nil && (previous.until > watermark || g.orphaned(previous.TopicID)) {
			return false
		}
		older[i] = fetched(partition, previous)
	}
	copy(answer, older)
	return true
}

func (g *group) fetch(partition proto.TopicPartition, stable bool) proto.FetchedCommit {
	if slot := g.offsets[partition]; stable && slot != nil && len(slot.pending) > 0 {
		unstable := fetched(partition, nil)
		unstable.Code = proto.UnstableOffsetCommit
		return unstable
	}
	return fetched(partition, g.committed(partition))
}

// fetched gives an offset, which may be nil, as a client sees it.
func fetched(partition proto.TopicPartition, o *stored) proto.FetchedCommit {
	commit := proto.Commit{TopicPartition: partition, Offset: record.NoOffset}
	if o != nil {
		commit.Offset, commit.Metadata = o.Offset.Offset, o.Metadata
		if o.LeaderEpoch != record.NoEpoch {
			commit.LeaderEpoch = new(o.LeaderEpoch)
		}
	}
	return proto.FetchedCommit{Commit: commit}
}

func (c *Coordinator) deleteOffsets(call host.Call, request *proto.OffsetDeleteRequest) {
	s, status := c.shardOfNamed(request.Group)
	if status.Failed() {
		refuse(call, status)
		return
	}
	g := s.groups[request.Group]
	switch {
	case g == nil:
		s.refuseMissing(request.Group, func(status proto.Status) { refuse(call, status) })
		return
	case g.state != proto.GroupEmpty && g.protocolType != consumerproto.ProtocolType:
		refuse(call, proto.Status{Code: proto.NonEmptyGroup})
		return
	}
	response := &proto.OffsetDeleteResponse{Partitions: make([]proto.PartitionResult, len(request.Partitions))}
	var tombstones []record.Record
	subscribed, seen := g.subscriptions(), map[proto.TopicPartition]bool{}
	for i, partition := range request.Partitions {
		result := &response.Partitions[i]
		switch result.TopicPartition = partition; {
		case c.set.Image().Topic(partition.Topic).Partition(partition.Partition) == nil:
			result.Code = proto.UnknownTopicOrPartition
		case subscribed(partition.Topic):
			result.Code = proto.GroupSubscribedToTopic
		case g.offsets[partition] != nil && !seen[partition]:
			seen[partition] = true
			tombstones = append(tombstones, offsetRecord(g.id, partition, nil))
		}
	}
	s.erase(tombstones, replyUnless(call, response))
}

// refuseMissing says that a group does not exist, once its deletion cannot be undone.
func (s *shard) refuseMissing(id string, done func(proto.Status)) {
	s.whenCommitted(id, func(status proto.Status) {
		done(cmp.Or(status, proto.Status{Code: proto.GroupIDNotFound}))
	})
}
