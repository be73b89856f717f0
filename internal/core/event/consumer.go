package event

import "github.com/glasslog/glasslog/internal/core/proto"

// PartitionsAssigned says that a member has taken up its share of a generation. Added are the
// partitions that it did not hold a moment before, and Owned counts all that it holds now.
type PartitionsAssigned struct {
	Group      string
	Generation proto.Generation
	Added      []proto.TopicPartition
	Owned      int
}

// PartitionsRevoked says that a member has given up partitions. If Lost, it was no longer in
// the group, and had no chance to commit.
type PartitionsRevoked struct {
	Group      string
	Partitions []proto.TopicPartition
	Lost       bool
}

// PollOverdue says that a member was not polled for max.poll.interval.ms, and so has left its
// group. A Static member only stops its heartbeats.
type PollOverdue struct {
	Group      string
	IntervalMs int64
	Static     bool
}

// CommitFailed says that a consumer gave up on a commit. Error names an error code, which is
// UNKNOWN_MEMBER_ID also if the member knew without asking that it was out of the group.
type CommitFailed struct {
	Group     string
	Error     string
	Automatic bool
}

// CoordinatorLost says that a client will look for the coordinator of Key again, because of
// Error, which names an error code. Key is a group or a transactional id.
type CoordinatorLost struct {
	Key    string
	Broker proto.NodeID
	Error  string
}

func (PartitionsAssigned) Kind() string { return "partitions_assigned" }
func (PartitionsRevoked) Kind() string  { return "partitions_revoked" }
func (PollOverdue) Kind() string        { return "poll_overdue" }
func (CommitFailed) Kind() string       { return "commit_failed" }
func (CoordinatorLost) Kind() string    { return "coordinator_lost" }
