package event

import (
	"github.com/glasslog/glasslog/internal/core/proto"
	"github.com/glasslog/glasslog/internal/core/record"
)

// FollowerLagging says that a leader asked for a follower to leave the ISR, because it has
// not reached the leader's log end within replica.lag.time.max.ms.
type FollowerLagging struct {
	Partition   proto.TopicPartition
	Follower    proto.NodeID
	FollowerEnd record.Offset
	LeaderEnd   record.Offset
	BehindMs    int64
	LimitMs     int64
}

// FollowerCaughtUp says that a leader asked for a follower to join the ISR.
type FollowerCaughtUp struct {
	Partition     proto.TopicPartition
	Follower      proto.NodeID
	FollowerEnd   record.Offset
	HighWatermark record.Offset
}

// LogTruncated says that a follower cut offsets To up to From from its log, because the
// leader's log parts from it at the end of SharedEpoch.
type LogTruncated struct {
	Partition   proto.TopicPartition
	Broker      proto.NodeID
	Leader      proto.NodeID
	From, To    record.Offset
	SharedEpoch record.Epoch
	// HighWatermark is the follower's own. If it is above To, committed records were cut.
	HighWatermark record.Offset
}

// LogReset says that a follower emptied its log, which ended before the leader's starts.
type LogReset struct {
	Partition proto.TopicPartition
	Broker    proto.NodeID
	OldEnd    record.Offset
	Start     record.Offset
}

// TailCut says that recovery found a torn write at the end of a log and removed it.
type TailCut struct {
	Partition proto.TopicPartition
	Broker    proto.NodeID
	End       record.Offset
	Bytes     int64
}

// WriteRefused says that a leader did not append a batch.
type WriteRefused struct {
	Partition proto.TopicPartition
	Broker    proto.NodeID
	Code      proto.ErrorCode
	Message   string
	ISR       int
	MinISR    int
}

// WriteUnconfirmed says that a batch was appended but could not be confirmed, so that its
// fate is open.
type WriteUnconfirmed struct {
	Partition     proto.TopicPartition
	Broker        proto.NodeID
	Code          proto.ErrorCode
	From, To      record.Offset
	HighWatermark record.Offset
}

// SegmentsExpired says that retention deleted offsets From up to To, by age or else by size.
type SegmentsExpired struct {
	Partition proto.TopicPartition
	Broker    proto.NodeID
	From, To  record.Offset
	Bytes     int64
	ByAge     bool
}

// FetchFailed says that a follower could not use what its leader sent, and will ask again.
type FetchFailed struct {
	Partition proto.TopicPartition
	Broker    proto.NodeID
	Leader    proto.NodeID
	Error     string
}

// ReplicaRemoved says that a broker deleted its copy of a partition, as the metadata told it to.
type ReplicaRemoved struct {
	Partition proto.TopicPartition
	Broker    proto.NodeID
}

// ReplicaSetAside says that a broker found a directory that the metadata does not account
// for in the way of a partition, and renamed it.
type ReplicaSetAside struct {
	Partition proto.TopicPartition
	Broker    proto.NodeID
	Directory string
}

// CoordinatorLoaded says that a broker has replayed a partition of an internal topic up to
// End, and now coordinates the groups or transactions in it.
type CoordinatorLoaded struct {
	Partition proto.TopicPartition
	Broker    proto.NodeID
	Epoch     record.Epoch
	End       record.Offset
	TookMs    int64
}

// DiskFailed says that a read or write failed. Unless Halting, the broker goes on.
type DiskFailed struct {
	Broker  proto.NodeID
	Error   string
	Halting bool
}

// ControllerUnreachable says that a broker has lost touch with the controllers, or that they
// refuse it.
type ControllerUnreachable struct {
	Broker proto.NodeID
	Error  string
}

func (FollowerLagging) Kind() string       { return "follower_lagging" }
func (FollowerCaughtUp) Kind() string      { return "follower_caught_up" }
func (LogTruncated) Kind() string          { return "log_truncated" }
func (LogReset) Kind() string              { return "log_reset" }
func (TailCut) Kind() string               { return "tail_cut" }
func (WriteRefused) Kind() string          { return "write_refused" }
func (WriteUnconfirmed) Kind() string      { return "write_unconfirmed" }
func (SegmentsExpired) Kind() string       { return "segments_expired" }
func (FetchFailed) Kind() string           { return "fetch_failed" }
func (ReplicaRemoved) Kind() string        { return "replica_removed" }
func (ReplicaSetAside) Kind() string       { return "replica_set_aside" }
func (CoordinatorLoaded) Kind() string     { return "coordinator_loaded" }
func (DiskFailed) Kind() string            { return "disk_failed" }
func (ControllerUnreachable) Kind() string { return "controller_unreachable" }
