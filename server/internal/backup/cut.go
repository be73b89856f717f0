package backup

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/glasslog/glasslog/internal/core/proto"
	"github.com/glasslog/glasslog/internal/core/record"
)

// A hold begins short, since producers wait for all of it, and doubles.
const (
	firstHold = 100 * time.Millisecond
	lastHold  = 4 * time.Second
)

// cut decides where each partition's copy ends.
func (b *backup) cut() (err error) {
	if b.metadata, err = b.describe(); err != nil {
		return err
	}
	if err := b.findSources(); err != nil {
		return err
	}
	if err := listOffsets(b, b.sources, proto.EarliestTimestamp, func(s *source, start record.Offset) {
		s.Start = max(s.Start, start)
		s.next = max(s.next, start)
	}); err != nil {
		return err
	}
	if err := b.checkCopied(); err != nil {
		return err
	}
	if err := b.findEnds(); err != nil {
		return err
	}
	b.cutAt = time.Now()
	after, err := b.describe()
	if err == nil && !slices.EqualFunc(b.metadata.Topics, after.Topics, sameLeaders) {
		return unsettled("topics or leaders keep changing")
	}
	return err
}

func (b *backup) describe() (*proto.MetadataResponse, error) {
	return ask[*proto.MetadataResponse](b, proto.NoNode, &proto.MetadataRequest{AllTopics: true})
}

func sameLeaders(a, b proto.TopicMetadata) bool {
	return a.ID == b.ID && slices.EqualFunc(a.Partitions, b.Partitions, func(a, b proto.PartitionMetadata) bool { return a.LeaderEpoch == b.LeaderEpoch })
}

func (b *backup) findSources() error {
	b.sources = nil
	for _, topic := range b.metadata.Topics {
		if topic.Failed() {
			return fmt.Errorf("%s: %w", topic.Name, topic.Err())
		}
		for _, p := range topic.Partitions {
			id := proto.PartitionID{TopicID: topic.ID, Partition: p.Partition}
			if b.known[id] == nil {
				b.known[id] = &source{TopicPartition: proto.TopicPartition{Topic: topic.Name, Partition: p.Partition}, id: id}
			}
			s := b.known[id]
			if p.Leader == proto.NoNode {
				return unsettled("%s has no leader", s.TopicPartition)
			}
			s.leader, s.LeaderEpoch, s.Replicas = p.Leader, p.LeaderEpoch, len(p.Replicas)-len(p.Adding)
			b.sources = append(b.sources, s)
		}
	}
	return nil
}

// checkCopied makes sure that the present leaders still have what earlier ones gave.
func (b *backup) checkCopied() error {
	copied := where(b.sources, func(s *source) bool { return s.copiedEnd > 0 })
	return askLeaders(b, copied, func(led []*source) proto.Request {
		request := &proto.OffsetForLeaderEpochRequest{}
		for _, s := range led {
			request.Partitions = append(request.Partitions, proto.EpochQuery{TopicPartition: s.TopicPartition, Epoch: s.copiedEpoch, LeaderEpoch: new(s.LeaderEpoch)})
		}
		return request
	}, func(led []*source, response *proto.OffsetForLeaderEpochResponse) error {
		for i, result := range response.Partitions {
			if err := led[i].check(result.Status); err != nil {
				return err
			} else if result.EndOffset < led[i].copiedEnd {
				return fmt.Errorf("%s lost records in an unclean election while it was being copied", led[i].TopicPartition)
			}
		}
		return nil
	})
}

// findEnds holds the transactions back only if they leave no quiet moment by themselves.
func (b *backup) findEnds() error {
	quiet, err := b.readEnds()
	for hold := firstHold; err == nil && !quiet; hold *= 2 {
		if hold > lastHold {
			return unsettled("transactions kept changing, even though they were held for %s", hold/2)
		}
		requests := map[proto.NodeID]proto.Request{}
		for _, s := range b.sources {
			if s.Topic == proto.TransactionsTopic {
				requests[s.leader] = &proto.HoldTransactionsRequest{Ms: int32(hold.Milliseconds())}
			}
		}
		// A broker of an earlier build cannot hold them, which leaves trying again.
		_, err = askAll[*proto.HoldTransactionsResponse](b, requests)
		if refusal, ok := errors.AsType[*proto.Error](err); ok && refusal.Code == proto.UnsupportedVersion {
			err = nil
		}
		for until := time.Now().Add(hold); err == nil && !quiet && time.Now().Before(until); {
			quiet, err = b.readEnds()
		}
	}
	return err
}

// readEnds reads group offsets before records, so that no group is ahead of what it has read or written.
// If the transactions' state is the same before and after, it accounts for every transactional record and
// marker between: the restored coordinators then finish what was decided, and abort the rest.
func (b *backup) readEnds() (quiet bool, err error) {
	transactions := where(b.sources, func(s *source) bool { return s.Topic == proto.TransactionsTopic })
	for _, group := range [][]*source{
		transactions,
		where(b.sources, func(s *source) bool { return s.Topic == proto.OffsetsTopic }),
		where(b.sources, func(s *source) bool { return !proto.IsInternalTopic(s.Topic) }),
	} {
		if err := listOffsets(b, group, proto.LatestTimestamp, func(s *source, end record.Offset) { s.End = end }); err != nil {
			return false, err
		}
	}
	quiet = true
	err = listOffsets(b, transactions, proto.LatestTimestamp, func(s *source, end record.Offset) { quiet = quiet && s.End == end })
	return quiet, err
}
