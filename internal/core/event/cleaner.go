package event

import (
	"github.com/glasslog/glasslog/internal/core/proto"
	"github.com/glasslog/glasslog/internal/core/record"
)

// LogCompacted says that a broker compacted its copy of a partition with the keys of offsets
// From up to To. Overdue means that max.compaction.lag.ms forced it.
type LogCompacted struct {
	Partition    proto.TopicPartition
	Broker       proto.NodeID
	From, To     record.Offset
	DirtyPercent int
	Overdue      bool
	// Removed counts records, of which Purged were expired tombstones or markers.
	Removed, Purged int64
	// Held counts the expired tombstones and markers that stay for another replica's sake.
	Held                    int64
	BytesBefore, BytesAfter int64
}

// CompactionFailed says that a log cannot be read, so that the broker has given up compacting it.
type CompactionFailed struct {
	Partition proto.TopicPartition
	Broker    proto.NodeID
	Error     string
}

// RecordsDeleted says that a log start moved From one offset To another, on request or,
// if Following, after the leader's.
type RecordsDeleted struct {
	Partition proto.TopicPartition
	Broker    proto.NodeID
	From, To  record.Offset
	Following bool
}

func (LogCompacted) Kind() string     { return "log_compacted" }
func (CompactionFailed) Kind() string { return "compaction_failed" }
func (RecordsDeleted) Kind() string   { return "records_deleted" }
