package proto

import "github.com/glasslog/glasslog/internal/core/record"

// Redirect is part of each response of the controller. With NOT_CONTROLLER, which means that
// nothing was done, it names the active controller if that is known.
type Redirect struct {
	Status `msgpack:",inline"`
	Active *Node `msgpack:"active,omitempty"`
}

// Redirection gives access to the Redirect inside a response.
func (r *Redirect) Redirection() *Redirect { return r }

// RegisterBrokerRequest starts a broker's session. The broker starts fenced.
// Repeating it with the same Incarnation gives the same epoch.
type RegisterBrokerRequest struct {
	Node `msgpack:",inline"`
	// ClusterID is zero for a directory that has not joined a cluster yet.
	ClusterID   UUID `msgpack:"cluster_id"`
	DirectoryID UUID `msgpack:"directory_id"`
	Incarnation UUID `msgpack:"incarnation"`
	// Machine is equal for brokers that one power cut would stop together.
	Machine string `msgpack:"machine"`
	// PreviousEpoch is the epoch under which the broker last shut down cleanly, if it did.
	PreviousEpoch BrokerEpoch `msgpack:"previous_epoch"`
}

// RegisterBrokerResponse gives the session's epoch.
type RegisterBrokerResponse struct {
	Redirect  `msgpack:",inline"`
	ClusterID UUID        `msgpack:"cluster_id"`
	Epoch     BrokerEpoch `msgpack:"epoch"`
}

// BrokerHeartbeatRequest keeps a session alive.
type BrokerHeartbeatRequest struct {
	Broker NodeID      `msgpack:"broker"`
	Epoch  BrokerEpoch `msgpack:"epoch"`
	// Ready asks to be unfenced: the broker has seen its own registration and opened its logs.
	Ready bool `msgpack:"ready"`
	// ShuttingDown asks the controller to move leaderships away and then fence the broker.
	ShuttingDown bool `msgpack:"shutting_down"`
}

// BrokerHeartbeatResponse is sent once the changes that the heartbeat caused are committed.
type BrokerHeartbeatResponse struct {
	Redirect `msgpack:",inline"`
	Fenced   bool `msgpack:"fenced"`
	// MayStop says that a broker that is shutting down leads nothing any more.
	MayStop bool `msgpack:"may_stop"`
	// Offset is the end of the committed metadata log.
	Offset MetadataOffset `msgpack:"offset"`
}

// FetchMetadataRequest waits for committed metadata after the offset that the broker has.
type FetchMetadataRequest struct {
	ClusterID UUID           `msgpack:"cluster_id"`
	After     MetadataOffset `msgpack:"after"`
	MaxWaitMs int32          `msgpack:"max_wait_ms"`
}

// FetchMetadataResponse brings the broker up to Offset. Each change is a list of records
// as package metadata encodes it. With Snapshot set they apply to an empty image; a request
// after offset 0 always gets one, so that a starting broker never acts on old state.
type FetchMetadataResponse struct {
	Redirect `msgpack:",inline"`
	Offset   MetadataOffset `msgpack:"offset"`
	Snapshot bool           `msgpack:"snapshot"`
	Changes  [][]byte       `msgpack:"changes"`
	// Controllers are the cluster's present ones, whichever the broker was started with.
	Controllers []Node `msgpack:"controllers"`
}

// AlterPartitionRequest is a leader's proposal of new ISRs.
type AlterPartitionRequest struct {
	Broker     NodeID        `msgpack:"broker"`
	Epoch      BrokerEpoch   `msgpack:"epoch"`
	Partitions []ISRProposal `msgpack:"partitions"`
}

// ISRProposal holds only if the partition and each member are still as the leader saw them.
type ISRProposal struct {
	PartitionID    `msgpack:",inline"`
	LeaderEpoch    record.Epoch   `msgpack:"leader_epoch"`
	PartitionEpoch PartitionEpoch `msgpack:"partition_epoch"`
	ISR            []ISRMember    `msgpack:"isr"`
}

// ISRMember is a broker in the incarnation whose log the leader has seen.
type ISRMember struct {
	Broker NodeID      `msgpack:"broker"`
	Epoch  BrokerEpoch `msgpack:"epoch"`
}

// AlterPartitionResponse has one status per proposal, in the request's order. An accepted
// proposal always raises the partition's epoch; the leader learns of it as metadata.
type AlterPartitionResponse struct {
	Redirect   `msgpack:",inline"`
	Partitions []Status `msgpack:"partitions"`
}

// ForwardRequest carries one client request from a broker to the controller.
type ForwardRequest struct {
	CreateTopics        *CreateTopicsRequest        `msgpack:"create_topics,omitempty"`
	CreatePartitions    *CreatePartitionsRequest    `msgpack:"create_partitions,omitempty"`
	DeleteTopics        *DeleteTopicsRequest        `msgpack:"delete_topics,omitempty"`
	AlterConfigs        *AlterConfigsRequest        `msgpack:"alter_configs,omitempty"`
	ElectLeaders        *ElectLeadersRequest        `msgpack:"elect_leaders,omitempty"`
	ReassignPartitions  *ReassignPartitionsRequest  `msgpack:"reassign_partitions,omitempty"`
	DescribeControllers *DescribeControllersRequest `msgpack:"describe_controllers,omitempty"`
	AlterControllers    *AlterControllersRequest    `msgpack:"alter_controllers,omitempty"`
	UnregisterBroker    *UnregisterBrokerRequest    `msgpack:"unregister_broker,omitempty"`
}

// ForwardResponse carries the matching response. The broker passes it on once its own
// metadata has reached Offset, so that a client finds what it has just made.
type ForwardResponse struct {
	Redirect            `msgpack:",inline"`
	Offset              MetadataOffset               `msgpack:"offset"`
	CreateTopics        *CreateTopicsResponse        `msgpack:"create_topics,omitempty"`
	CreatePartitions    *CreatePartitionsResponse    `msgpack:"create_partitions,omitempty"`
	DeleteTopics        *DeleteTopicsResponse        `msgpack:"delete_topics,omitempty"`
	AlterConfigs        *AlterConfigsResponse        `msgpack:"alter_configs,omitempty"`
	ElectLeaders        *ElectLeadersResponse        `msgpack:"elect_leaders,omitempty"`
	ReassignPartitions  *ReassignPartitionsResponse  `msgpack:"reassign_partitions,omitempty"`
	DescribeControllers *DescribeControllersResponse `msgpack:"describe_controllers,omitempty"`
	AlterControllers    *AlterControllersResponse    `msgpack:"alter_controllers,omitempty"`
	UnregisterBroker    *UnregisterBrokerResponse    `msgpack:"unregister_broker,omitempty"`
}
