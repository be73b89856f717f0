package proto

import "github.com/glasslog/glasslog/internal/core/record"

// DeleteRecordsRequest moves log starts up. It goes to each partition's leader, and is
// answered once the live replicas have followed.
type DeleteRecordsRequest struct {
	TimeoutMs  int32          `msgpack:"timeout_ms"`
	Partitions []DeleteBefore `msgpack:"partitions"`
}

// DeleteBefore deletes the records below Offset; -1 stands for the high watermark.
type DeleteBefore struct {
	TopicPartition `msgpack:",inline"`
	Offset         record.Offset `msgpack:"offset"`
}

// DeleteRecordsResponse has one result per partition, in the request's order.
type DeleteRecordsResponse struct {
	Status     `msgpack:",inline"`
	Partitions []DeleteRecordsResult `msgpack:"partitions"`
}

// DeleteRecordsResult gives the lowest log start among the live replicas.
type DeleteRecordsResult struct {
	PartitionResult `msgpack:",inline"`
	LowWatermark    record.Offset `msgpack:"low_watermark"`
}

// DescribeLogDirsRequest asks one broker how much disk its replicas take.
type DescribeLogDirsRequest struct {
	// Topics, if any are given, keeps only their replicas.
	Topics []string `msgpack:"topics,omitempty"`
}

// DescribeLogDirsResponse describes the broker's one data directory. A size that is not
// known is -1.
type DescribeLogDirsResponse struct {
	Status      `msgpack:",inline"`
	Path        string        `msgpack:"path"`
	TotalBytes  int64         `msgpack:"total_bytes"`
	UsableBytes int64         `msgpack:"usable_bytes"`
	Partitions  []ReplicaSize `msgpack:"partitions"`
}

// ReplicaSize is one replica's size, and how far its log ends below the high watermark.
type ReplicaSize struct {
	TopicPartition `msgpack:",inline"`
	Bytes          int64 `msgpack:"bytes"`
	OffsetLag      int64 `msgpack:"offset_lag"`
}

// ReassignPartitionsRequest starts or cancels moves. Metadata shows those under way.
type ReassignPartitionsRequest struct {
	Partitions []Reassignment `msgpack:"partitions"`
}

// Reassignment gives a partition's new replicas, preferred leader first, or cancels its move.
type Reassignment struct {
	TopicPartition `msgpack:",inline"`
	Replicas       []NodeID `msgpack:"replicas"`
	Cancel         bool     `msgpack:"cancel"`
}

// ReassignPartitionsResponse has one result per partition, in the request's order.
type ReassignPartitionsResponse struct {
	Status     `msgpack:",inline"`
	Partitions []PartitionResult `msgpack:"partitions"`
}
