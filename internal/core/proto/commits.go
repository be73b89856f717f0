package proto

import "github.com/glasslog/glasslog/internal/core/record"

// Commit is a group's bookmark in one partition: the next offset to read.
type Commit struct {
	TopicPartition `msgpack:",inline"`
	Offset         record.Offset `msgpack:"offset"`
	// LeaderEpoch is that of the last record read, by which the next reader can notice truncation.
	LeaderEpoch *record.Epoch `msgpack:"leader_epoch,omitempty"`
	Metadata    string        `msgpack:"metadata,omitempty"`
}

// OffsetCommitRequest stores offsets. A client outside the group gives no member id and
// NoGeneration, which only an empty group accepts.
type OffsetCommitRequest struct {
	Membership `msgpack:",inline"`
	Commits    []Commit `msgpack:"commits"`
}

// OffsetCommitResponse has one result per commit, in the request's order. A fault of the
// group or its member is the response's own status.
type OffsetCommitResponse struct {
	Status     `msgpack:",inline"`
	Partitions []PartitionResult `msgpack:"partitions"`
}

// OffsetFetchRequest reads a group's offsets.
type OffsetFetchRequest struct {
	Group         string           `msgpack:"group"`
	Partitions    []TopicPartition `msgpack:"partitions"`
	AllPartitions bool             `msgpack:"all_partitions"`
	// RequireStable gives UNSTABLE_OFFSET_COMMIT where an open transaction may move the offset.
	RequireStable bool `msgpack:"require_stable"`
}

// OffsetFetchResponse has one result per partition asked for, or all of them in order.
type OffsetFetchResponse struct {
	Status     `msgpack:",inline"`
	Partitions []FetchedCommit `msgpack:"partitions"`
}

// FetchedCommit has the offset -1 if nothing is committed.
type FetchedCommit struct {
	Commit `msgpack:",inline"`
	Status `msgpack:",inline"`
}

// OffsetDeleteRequest deletes a group's offsets in topics that no member subscribes to.
type OffsetDeleteRequest struct {
	Group      string           `msgpack:"group"`
	Partitions []TopicPartition `msgpack:"partitions"`
}

// OffsetDeleteResponse has one result per partition, in the request's order.
type OffsetDeleteResponse struct {
	Status     `msgpack:",inline"`
	Partitions []PartitionResult `msgpack:"partitions"`
}
