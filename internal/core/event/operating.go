package event

import "github.com/glasslog/glasslog/internal/core/proto"

// Reassigned is the cause of what a change of replicas does to the ISR and the leader.
const Reassigned Cause = "reassigned"

// ReassignmentStarted says that a partition is to move to Target.
type ReassignmentStarted struct {
	Partition proto.TopicPartition
	Target    []proto.NodeID
	Adding    []proto.NodeID
	Removing  []proto.NodeID
}

// ReassignmentEnded says that a move is complete, or was cancelled.
type ReassignmentEnded struct {
	Partition proto.TopicPartition
	Replicas  []proto.NodeID
	Cancelled bool
}

// VoterAdded says that a further controller has caught up and votes.
type VoterAdded struct {
	Controller proto.NodeID
	Voters     []proto.NodeID
}

// VoterRemoved says that a controller has left the quorum, and may be stopped.
type VoterRemoved struct {
	Controller proto.NodeID
	Voters     []proto.NodeID
}

func (ReassignmentStarted) Kind() string { return "reassignment_started" }
func (ReassignmentEnded) Kind() string   { return "reassignment_ended" }
func (VoterAdded) Kind() string          { return "voter_added" }
func (VoterRemoved) Kind() string        { return "voter_removed" }
