package proto

import (
	"github.com/glasslog/glasslog/internal/core/disk"
	"github.com/glasslog/glasslog/internal/core/record"
)

// Batches is a run of whole record batches. A broker replies with either Bytes or a Span;
// the host that carries the reply delivers Bytes.
type Batches struct {
	Bytes []byte
	Span  disk.Span

	checked bool
	fault   error
}

// Len is the size of the batches in bytes.
func (b *Batches) Len() int { return len(b.Bytes) + b.Span.Len }

// Check verifies the framing and CRCs of Bytes, once. The receiver calls it; a host can call
// it first to move that work off the event loop.
func (b *Batches) Check() error {
	if !b.checked {
		b.checked = true
		b.fault = record.CheckStored(b.Bytes)
	}
	return b.fault
}

// FetchRequest reads committed records. It waits until MinBytes are there, a partition
// fails, or MaxWaitMs pass. The first batch is returned whole even if it is over a limit.
type FetchRequest struct {
	MaxWaitMs  int32            `msgpack:"max_wait_ms"`
	MinBytes   int32            `msgpack:"min_bytes"`
	MaxBytes   int32            `msgpack:"max_bytes"`
	Partitions []FetchPartition `msgpack:"partitions"`
	// ReadCommitted stops at the last stable offset, and lists the aborted transactions.
	ReadCommitted bool `msgpack:"read_committed,omitempty"`
}

// FetchPartition is where to read one partition.
type FetchPartition struct {
	TopicPartition `msgpack:",inline"`
	Offset         record.Offset `msgpack:"offset"`
	MaxBytes       int32         `msgpack:"max_bytes"`
	// LeaderEpoch, if given, must be the leader's current epoch.
	LeaderEpoch *record.Epoch `msgpack:"leader_epoch,omitempty"`
}

// FetchResponse has one result per partition, in the request's order.
type FetchResponse struct {
	Status     `msgpack:",inline"`
	Partitions []FetchResult `msgpack:"partitions"`
}

// FetchResult is what one partition gave. The first batch can start before the offset asked for.
type FetchResult struct {
	TopicPartition `msgpack:",inline"`
	Status         `msgpack:",inline"`
	HighWatermark  record.Offset `msgpack:"high_watermark"`
	LogStartOffset record.Offset `msgpack:"log_start_offset"`
	Batches        Batches       `msgpack:"-"`
	// LastStableOffset is the start of the first open transaction, or else the high watermark.
	LastStableOffset record.Offset `msgpack:"last_stable_offset"`
	Aborted          []AbortedTxn  `msgpack:"aborted,omitempty"`
}

// Timestamps with a special meaning in ListOffsets.
const (
	LatestTimestamp   int64 = -1 // the high watermark
	EarliestTimestamp int64 = -2 // the log start
	MaxTimestamp      int64 = -3 // the record with the highest timestamp
)

// ListOffsetsRequest finds offsets by time.
type ListOffsetsRequest struct {
	Partitions []ListOffsetsPartition `msgpack:"partitions"`
	// ReadCommitted puts the last stable offset in the place of the high watermark.
	ReadCommitted bool `msgpack:"read_committed,omitempty"`
}

// ListOffsetsPartition asks for the first committed record at or after Timestamp.
type ListOffsetsPartition struct {
	TopicPartition `msgpack:",inline"`
	Timestamp      int64         `msgpack:"timestamp"`
	LeaderEpoch    *record.Epoch `msgpack:"leader_epoch,omitempty"`
}

// ListOffsetsResponse has one result per partition, in the request's order.
type ListOffsetsResponse struct {
	Status     `msgpack:",inline"`
	Partitions []ListOffsetsResult `msgpack:"partitions"`
}

// ListOffsetsResult is the record found. If there is none, all three figures are -1.
type ListOffsetsResult struct {
	TopicPartition `msgpack:",inline"`
	Status         `msgpack:",inline"`
	Offset         record.Offset `msgpack:"offset"`
	Timestamp      int64         `msgpack:"timestamp"`
	LeaderEpoch    record.Epoch  `msgpack:"leader_epoch"`
}

// OffsetForLeaderEpochRequest lets a reader find out whether what it has read was truncated.
type OffsetForLeaderEpochRequest struct {
	Partitions []EpochQuery `msgpack:"partitions"`
}

// EpochQuery asks where Epoch ends in the leader's log.
type EpochQuery struct {
	TopicPartition `msgpack:",inline"`
	Epoch          record.Epoch  `msgpack:"epoch"`
	LeaderEpoch    *record.Epoch `msgpack:"leader_epoch,omitempty"`
}

// OffsetForLeaderEpochResponse has one result per partition, in the request's order.
type OffsetForLeaderEpochResponse struct {
	Status     `msgpack:",inline"`
	Partitions []EpochResult `msgpack:"partitions"`
}

// EpochResult answers an EpochQuery.
type EpochResult struct {
	TopicPartition `msgpack:",inline"`
	Status         `msgpack:",inline"`
	EpochEnd       `msgpack:",inline"`
}

// EpochEnd is the highest epoch of a log that is not above the one asked for, and the offset
// at which the next epoch starts.
type EpochEnd struct {
	Epoch     record.Epoch  `msgpack:"epoch"`
	EndOffset record.Offset `msgpack:"end_offset"`
}
