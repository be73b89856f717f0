package group

import (
	"github.com/glasslog/glasslog/internal/core/event"
	"github.com/glasslog/glasslog/internal/core/host"
	"github.com/glasslog/glasslog/internal/core/proto"
	"github.com/glasslog/glasslog/internal/core/record"
)

// commit is a request to store offsets. Its producer is NoProducer outside a transaction.
type commit struct {
	proto.Membership
	commits  []proto.Commit
	producer record.Producer
	done     func(proto.Status, []proto.PartitionResult)
}

func (c *Coordinator) commit(call host.Call, request *proto.OffsetCommitRequest) {
	s, status := c.shardOf(request.Group)
	if status.Failed() {
		refuse(call, status)
		return
	}
	s.commit(&commit{request.Membership, request.Commits, record.NoProducer, func(status proto.Status, results []proto.PartitionResult) {
		call.Reply(&proto.OffsetCommitResponse{Status: status, Partitions: results})
	}})
}

func (c *Coordinator) commitInTransaction(call host.Call, request *proto.TxnOffsetCommitRequest) {
	s, status := c.shardOfNamed(request.Group)
	if !status.Failed() && request.ID < 0 {
		status = proto.Status{Code: proto.InvalidProducerIDMapping}
	}
	if status.Failed() {
		refuse(call, status)
		return
	}
	commit := &commit{request.Membership, request.Commits, request.Producer, func(status proto.Status, results []proto.PartitionResult) {
		call.Reply(&proto.TxnOffsetCommitResponse{Status: status, Partitions: results})
	}}
	// The membership is checked only afterwards, since it can change during the wait.
	s.journal.Replica().Verify(request.Transaction, func(status proto.Status) {
		switch {
		case !s.active:
			refuse(call, proto.Status{Code: proto.NotCoordinator})
		case status.Code == proto.NetworkException, status.Code == proto.RequestTimedOut:
			// The fault is not this coordinator's, so the client should just try again.
			s.refuseCommit(commit, proto.CoordinatorLoadInProgress.Status("The transaction could not be verified: %v", status.Err()))
		case status.Code.Retriable():
			s.refuseCommit(commit, proto.CoordinatorNotAvailable.Status("The transaction could not be verified: %v", status.Err()))
		case status.Failed():
			s.refuseCommit(commit, status)
		default:
			s.commit(commit)
		}
	})
}

func (s *shard) commit(c *commit) {
	if status := s.fence(c); status.Failed() {
		s.refuseCommit(c, status)
		return
	}
	records, results, status := s.encode(c)
	switch {
	case status.Failed():
		s.refuseCommit(c, status)
		return
	case len(records) == 0:
		c.done(proto.Status{}, results)
		return
	}
	batch := s.journal.Batch(records...)
	if c.producer != record.NoProducer {
		batch.SetProducer(c.producer, record.NoSequence, true)
	}
	applied := false
	applied = s.journal.Append(batch, func(status proto.Status) {
		switch {
		case !status.Failed():
			c.done(status, results)
		case applied:
			c.done(status, nil) // not a refusal: the offsets may yet be committed
		case tooLarge(status):
			s.refuseCommit(c, proto.Status{Code: proto.InvalidCommitOffsetSize, Message: status.Message})
		default:
			s.refuseCommit(c, status)
		}
	})
}

// fence keeps a member that has lost its partitions from overwriting its successor's offsets.
// While members are being gathered the old generation still owns them, and commits as it lets go.
func (s *shard) fence(c *commit) proto.Status {
	g, transactional := s.groups[c.Group], c.producer != record.NoProducer
	outsider := c.Generation < 0 && c.MemberName == proto.MemberName{}
	switch {
	case c.Generation < 0 && (g == nil || g.state == proto.GroupEmpty), outsider && transactional:
		return proto.Status{}
	case g == nil:
		return proto.Status{Code: proto.IllegalGeneration}
	case outsider:
		return proto.UnknownMemberID.Status("The group has members, so only they may commit its offsets.")
	}
	m, status := g.findCurrent(c.Membership)
	switch {
	case status.Failed() || transactional:
		return status
	case g.state == proto.GroupCompletingRebalance:
		return proto.Status{Code: proto.RebalanceInProgress}
	}
	g.heard(m)
	return proto.Status{}
}

// encode makes a record of each offset that is acceptable.
func (s *shard) encode(c *commit) (records []record.Record, results []proto.PartitionResult, _ proto.Status) {
	results = make([]proto.PartitionResult, len(c.commits))
	g := s.groups[c.Group]
	var refusal proto.ErrorCode
	size, growth := 0, 0
	for i, item := range c.commits {
		topic, result := s.coordinator.set.Image().Topic(item.Topic), &results[i]
		switch result.TopicPartition = item.TopicPartition; {
		case topic.Partition(item.Partition) == nil:
			result.Code = proto.UnknownTopicOrPartition
		case len(item.Metadata) > s.settings.MaxMetadataBytes:
			result.Code = proto.OffsetMetadataTooLarge
		}
		if result.Failed() {
			refusal = result.Code
			continue
		}
		offset := Offset{Offset: item.Offset, LeaderEpoch: record.NoEpoch, Metadata: item.Metadata, CommittedMs: s.env.Now().Millis(), TopicID: topic.ID}
		if item.LeaderEpoch != nil {
			offset.LeaderEpoch = *item.LeaderEpoch
		}
		r := offsetRecord(c.Group, item.TopicPartition, &offset)
		if size += len(r.Key) + len(r.Value); size > maxCommitBytes {
			return nil, nil, proto.InvalidCommitOffsetSize.Status("The offsets take over %d MiB: commit fewer at a time.", maxCommitBytes>>20)
		}
		records = append(records, r)
		growth += g.growth(item, c.producer.ID)
	}
	if refusal != proto.NoError {
		s.noteRefusal(c, refusal)
	}
	return records, results, s.room(growth)
}

// growth is how much more memory a group, which may be nil, needs for good if it takes a commit.
// So a full coordinator still serves the groups that it has.
func (g *group) growth(item proto.Commit, producer record.ProducerID) int {
	if g != nil {
		if slot := g.offsets[item.TopicPartition]; slot != nil && slot.current != nil && (producer < 0 || len(slot.pending) == 0) {
			return len(item.Metadata) - len(slot.current.Metadata)
		}
	}
	return offsetWeight(item.TopicPartition, item.Metadata)
}

func (s *shard) refuseCommit(c *commit, status proto.Status) {
	s.noteRefusal(c, status.Code)
	c.done(status, nil)
}

func (s *shard) noteRefusal(c *commit, code proto.ErrorCode) {
	refused := event.CommitRefused{Group: c.Group, Member: clip(c.MemberID), Code: code, Claimed: c.Generation}
	if g := s.groups[c.Group]; g != nil {
		refused.Generation = g.generation
	}
	s.env.Emit(refused)
}
