package auth

import (
	"slices"

	"github.com/glasslog/glasslog/internal/core/proto"
)

func findCoordinator(s *screening, q *proto.FindCoordinatorRequest) {
	kind := Group
	if q.Transactions {
		kind = TransactionalID
	}
	sift(s, &q.Keys, func(key string) proto.Status { return s.check(see, kind, key) },
		func(r *proto.FindCoordinatorResponse) *[]proto.Coordinator { return &r.Coordinators },
		func(key string, status proto.Status) proto.Coordinator {
			return proto.Coordinator{Status: status, Node: proto.Node{ID: proto.NoNode}, Key: key}
		})
}

func listGroups(s *screening, _ *proto.ListGroupsRequest) {
	hide(s, func(r *proto.ListGroupsResponse) *[]proto.GroupSummary { return &r.Groups }, Group, func(g proto.GroupSummary) string { return g.Group })
}

func describeGroups(s *screening, q *proto.DescribeGroupsRequest) {
	sift(s, &q.Groups, func(name string) proto.Status { return s.check(see, Group, name) },
		func(r *proto.DescribeGroupsResponse) *[]proto.DescribedGroup { return &r.Groups },
		func(name string, status proto.Status) proto.DescribedGroup {
			return proto.DescribedGroup{Status: status, GroupSummary: proto.GroupSummary{Group: name}}
		})
}

func deleteGroups(s *screening, q *proto.DeleteGroupsRequest) {
	sift(s, &q.Groups, func(name string) proto.Status { return s.check(Admin, Group, name) },
		func(r *proto.DeleteGroupsResponse) *[]proto.Status { return &r.Groups },
		func(_ string, status proto.Status) proto.Status { return status })
}

func offsetCommit(s *screening, q *proto.OffsetCommitRequest) {
	siftCommits(s, q.Group, &q.Commits, func(r *proto.OffsetCommitResponse) *[]proto.PartitionResult { return &r.Partitions })
}

func txnOffsetCommit(s *screening, q *proto.TxnOffsetCommitRequest) {
	s.need(Write, TransactionalID, q.TransactionalID)
	siftCommits(s, q.Group, &q.Commits, func(r *proto.TxnOffsetCommitResponse) *[]proto.PartitionResult { return &r.Partitions })
}

func siftCommits[A proto.Response](s *screening, group string, commits *[]proto.Commit, results func(A) *[]proto.PartitionResult) {
	s.need(Read, Group, group)
	sift(s, commits, func(c proto.Commit) proto.Status { return s.check(Read, Topic, c.Topic) }, results,
		func(c proto.Commit, status proto.Status) proto.PartitionResult {
			return partitionResult(c.TopicPartition, status)
		})
}

func offsetFetch(s *screening, q *proto.OffsetFetchRequest) {
	s.need(see, Group, q.Group)
	commits := func(r *proto.OffsetFetchResponse) *[]proto.FetchedCommit { return &r.Partitions }
	if q.AllPartitions {
		hide(s, commits, Topic, func(c proto.FetchedCommit) string { return c.Topic })
		return
	}
	sift(s, &q.Partitions, func(p proto.TopicPartition) proto.Status { return s.check(see, Topic, p.Topic) }, commits,
		func(p proto.TopicPartition, status proto.Status) proto.FetchedCommit {
			return proto.FetchedCommit{Commit: proto.Commit{TopicPartition: p, Offset: -1}, Status: status}
		})
}

func offsetDelete(s *screening, q *proto.OffsetDeleteRequest) {
	s.need(Admin, Group, q.Group)
	sift(s, &q.Partitions, func(p proto.TopicPartition) proto.Status { return s.check(Read, Topic, p.Topic) },
		func(r *proto.OffsetDeleteResponse) *[]proto.PartitionResult { return &r.Partitions }, partitionResult)
}

func initProducerID(s *screening, q *proto.InitProducerIDRequest) {
	if q.TransactionalID != "" {
		s.need(Write, TransactionalID, q.TransactionalID)
	} else if !s.grants.writeAnyTopic() {
		s.refuse(proto.ClusterAuthorizationFailed.Status("Not authorized: the user %s has the right 'write' on no topic.", s.user))
	}
}

// addPartitionsToTxn adds all or none.
func addPartitionsToTxn(s *screening, q *proto.AddPartitionsToTxnRequest) {
	s.need(Write, TransactionalID, q.TransactionalID)
	if !slices.ContainsFunc(q.Partitions, func(p proto.TopicPartition) bool { return !s.grants.allow(Write, Topic, p.Topic) }) {
		return
	}
	sift(s, &q.Partitions, func(p proto.TopicPartition) proto.Status {
		if status := s.check(Write, Topic, p.Topic); status.Failed() {
			return status
		}
		return proto.Status{Code: proto.OperationNotAttempted}
	}, func(r *proto.AddPartitionsToTxnResponse) *[]proto.PartitionResult { return &r.Partitions }, partitionResult)
}
