package view

import "github.com/glasslog/glasslog/internal/core/proto"

// Group is a consumer group as its coordinator has it, writes still unconfirmed included.
type Group struct {
	Name        string
	Coordinator proto.NodeID
	State       proto.GroupState
	Generation  proto.Generation
	Protocol    string
	Members     []Member   // in the order of joining
	Committed   []Position // by partition
}

// Member is a member of a group, with the partitions that it was last assigned.
type Member struct {
	ID         string
	InstanceID string
	ClientID   string
	Leader     bool
	Partitions []proto.TopicPartition
}
