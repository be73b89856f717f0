package proto

import "github.com/glasslog/glasslog/internal/core/record"

// MetadataRequest describes the live brokers and some or all topics.
type MetadataRequest struct {
	Topics    []string `msgpack:"topics"`
	AllTopics bool     `msgpack:"all_topics"`
	// AutoCreate asks for missing topics to be created, if auto.create.topics.enable allows.
	AutoCreate bool `msgpack:"auto_create"`

	noCreation map[string]Status
}

// ForbidCreation is for the host: the caller has no right to create that topic, and gets refusal if it is missing.
func (r *MetadataRequest) ForbidCreation(topic string, refusal Status) {
	if r.noCreation == nil {
		r.noCreation = map[string]Status{}
	}
	r.noCreation[topic] = refusal
}

// CreationRefusal is what ForbidCreation was given for a topic, or else success.
func (r *MetadataRequest) CreationRefusal(topic string) Status { return r.noCreation[topic] }

// MetadataResponse lists topics in the request's order, or all of them by name.
type MetadataResponse struct {
	Status    `msgpack:",inline"`
	ClusterID string          `msgpack:"cluster_id"`
	Brokers   []Node          `msgpack:"brokers"`
	Topics    []TopicMetadata `msgpack:"topics"`
}

// TopicMetadata is one topic. Partitions is indexed by partition number.
type TopicMetadata struct {
	Status     `msgpack:",inline"`
	Name       string              `msgpack:"name"`
	ID         UUID                `msgpack:"id"`
	Partitions []PartitionMetadata `msgpack:"partitions"`
}

// PartitionMetadata is one partition. Leader is NoNode when there is none.
type PartitionMetadata struct {
	Partition    int32        `msgpack:"partition"`
	Leader       NodeID       `msgpack:"leader"`
	LeaderEpoch  record.Epoch `msgpack:"leader_epoch"`
	Replicas     []NodeID     `msgpack:"replicas"`
	ISR          []NodeID     `msgpack:"isr"`
	ELR          []NodeID     `msgpack:"elr"`
	LastKnownELR []NodeID     `msgpack:"last_known_elr"`
	// Adding and Removing are those of Replicas that a reassignment under way concerns.
	Adding   []NodeID `msgpack:"adding,omitempty"`
	Removing []NodeID `msgpack:"removing,omitempty"`
}

// CreateTopicsRequest creates topics. Each succeeds or fails alone.
type CreateTopicsRequest struct {
	Topics       []NewTopic `msgpack:"topics"`
	ValidateOnly bool       `msgpack:"validate_only"`
}

// NewTopic gives either the counts, each of which has a default, or an Assignment.
type NewTopic struct {
	Name              string `msgpack:"name"`
	Partitions        *int32 `msgpack:"partitions,omitempty"`
	ReplicationFactor *int32 `msgpack:"replication_factor,omitempty"`
	// Assignment lists each partition's replicas, preferred leader first.
	Assignment [][]NodeID    `msgpack:"assignment,omitempty"`
	Configs    []ConfigValue `msgpack:"configs,omitempty"`
}

// CreateTopicsResponse has one result per topic, in the request's order.
type CreateTopicsResponse struct {
	Status `msgpack:",inline"`
	Topics []TopicResult `msgpack:"topics"`
}

// TopicResult is the outcome of creating, growing or deleting one topic.
type TopicResult struct {
	Status            `msgpack:",inline"`
	Name              string `msgpack:"name"`
	ID                UUID   `msgpack:"id"`
	Partitions        int32  `msgpack:"partitions"`
	ReplicationFactor int32  `msgpack:"replication_factor"`
}

// CreatePartitionsRequest grows topics.
type CreatePartitionsRequest struct {
	Topics       []NewPartitions `msgpack:"topics"`
	ValidateOnly bool            `msgpack:"validate_only"`
}

// NewPartitions raises a topic's partitions to Count. Assignment covers the new ones only.
type NewPartitions struct {
	Name       string     `msgpack:"name"`
	Count      int32      `msgpack:"count"`
	Assignment [][]NodeID `msgpack:"assignment,omitempty"`
}

// CreatePartitionsResponse has one result per topic, in the request's order.
type CreatePartitionsResponse struct {
	Status `msgpack:",inline"`
	Topics []TopicResult `msgpack:"topics"`
}

// DeleteTopicsRequest deletes topics and their records.
type DeleteTopicsRequest struct {
	Topics []string `msgpack:"topics"`
}

// DeleteTopicsResponse has one result per topic, in the request's order.
type DeleteTopicsResponse struct {
	Status `msgpack:",inline"`
	Topics []TopicResult `msgpack:"topics"`
}

// ElectLeadersRequest elects the preferred replicas or, if Unclean, any live replica of
// partitions that have no leader.
type ElectLeadersRequest struct {
	Unclean    bool             `msgpack:"unclean"`
	Partitions []TopicPartition `msgpack:"partitions"`
	// AllPartitions stands for every partition; those that need no election are left out
	// of the response.
	AllPartitions bool `msgpack:"all_partitions"`
}

// ElectLeadersResponse has the outcome for each partition.
type ElectLeadersResponse struct {
	Status     `msgpack:",inline"`
	Partitions []PartitionResult `msgpack:"partitions"`
}

// PartitionResult is the outcome of an operation on one partition.
type PartitionResult struct {
	TopicPartition `msgpack:",inline"`
	Status         `msgpack:",inline"`
}
