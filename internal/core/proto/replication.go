package proto

import "github.com/glasslog/glasslog/internal/core/record"

// ReplicaFetchRequest is a follower's fetch from one leader. It is incremental: the leader
// remembers the session's positions, and both sides mention only what has changed.
type ReplicaFetchRequest struct {
	Follower    NodeID      `msgpack:"follower"`
	BrokerEpoch BrokerEpoch `msgpack:"broker_epoch"`
	// Session rises whenever the follower starts afresh, as it must after any doubt about a
	// reply. Sequence counts the session's requests; number 0 lists every partition.
	Session   int64             `msgpack:"session"`
	Sequence  int64             `msgpack:"sequence"`
	MaxWaitMs int32             `msgpack:"max_wait_ms"`
	MaxBytes  int32             `msgpack:"max_bytes"`
	Positions []ReplicaPosition `msgpack:"positions"`
	Forget    []TopicPartition  `msgpack:"forget,omitempty"`

	PartitionMaxBytes int32 `msgpack:"partition_max_bytes"`
	// Wake marks a request outside the sequence. It only asks for the waiting one to be
	// answered now, because the follower has more partitions to name.
	Wake bool `msgpack:"wake,omitempty"`
}

// ReplicaPosition is the end of a follower's log.
type ReplicaPosition struct {
	TopicPartition `msgpack:",inline"`
	TopicID        UUID          `msgpack:"topic_id"`
	LeaderEpoch    record.Epoch  `msgpack:"leader_epoch"`
	Offset         record.Offset `msgpack:"offset"`
	// LastEpoch is the epoch of the follower's last batch.
	LastEpoch record.Epoch `msgpack:"last_epoch"`
	// LogStartOffset is where its log starts, and Cleaned how far it has compacted it.
	LogStartOffset record.Offset `msgpack:"log_start_offset,omitempty"`
	Cleaned        record.Offset `msgpack:"cleaned,omitempty"`
}

// ReplicaFetchResponse lists the partitions with news. One that fails or diverges has left
// the session, and the follower must name it again.
type ReplicaFetchResponse struct {
	Status     `msgpack:",inline"`
	Partitions []ReplicaFetchResult `msgpack:"partitions"`
}

// ReplicaFetchResult is one partition's news.
type ReplicaFetchResult struct {
	FetchResult `msgpack:",inline"`
	// Diverging is set when the follower's log ends with records that the leader lacks.
	Diverging *EpochEnd `msgpack:"diverging,omitempty"`
	// CleanedEverywhere is the offset below which every replica has compacted its log.
	CleanedEverywhere record.Offset `msgpack:"cleaned_everywhere,omitempty"`
}

// ReplicaLogsRequest is how the controller learns which replica has the most, when no replica
// is known to have everything.
type ReplicaLogsRequest struct {
	Partitions []PartitionID `msgpack:"partitions"`
}

// PartitionID names a partition in a way that outlives the reuse of its topic's name.
type PartitionID struct {
	TopicID   UUID  `msgpack:"topic_id"`
	Partition int32 `msgpack:"partition"`
}

// ReplicaLogsResponse has one result per partition, in the request's order.
type ReplicaLogsResponse struct {
	Status      `msgpack:",inline"`
	BrokerEpoch BrokerEpoch  `msgpack:"broker_epoch"`
	Partitions  []ReplicaLog `msgpack:"partitions"`
}

// ReplicaLog is where one replica's log ends. It fails while the log is not open.
type ReplicaLog struct {
	PartitionID `msgpack:",inline"`
	Status      `msgpack:",inline"`
	// LeaderEpoch is the partition's epoch as the broker knows it. An answer from before
	// the leader was lost is stale, since that log could still change.
	LeaderEpoch record.Epoch  `msgpack:"leader_epoch"`
	LastEpoch   record.Epoch  `msgpack:"last_epoch"`
	EndOffset   record.Offset `msgpack:"end_offset"`
}

// ReplicaCopyRequest asks any replica for the batches From up to To, which the caller's log has
// damaged. It is refused unless that replica has the last of them in the same leader epoch.
type ReplicaCopyRequest struct {
	PartitionID `msgpack:",inline"`
	From        record.Offset `msgpack:"from"`
	To          record.Offset `msgpack:"to"`
	Epoch       record.Epoch  `msgpack:"epoch"`
}

// ReplicaCopyResponse has the first of those batches, or none if compaction has left none.
type ReplicaCopyResponse struct {
	Status  `msgpack:",inline"`
	Records []byte `msgpack:"records"`
}
