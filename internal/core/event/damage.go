package event

import (
	"github.com/glasslog/glasslog/internal/core/proto"
	"github.com/glasslog/glasslog/internal/core/record"
)

// DamageFound says that a replica's batches From up to To are not what was written, and that
// the broker will not serve them.
type DamageFound struct {
	Partition proto.TopicPartition
	Broker    proto.NodeID
	From, To  record.Offset
	Error     string
}

// DamageRepaired says that damaged batches were replaced with another replica's.
type DamageRepaired struct {
	Partition proto.TopicPartition
	Broker    proto.NodeID
	From, To  record.Offset
	// Source is the broker that had them, or NoNode if they lie below the log's start.
	Source proto.NodeID
	Bytes  int64
}

// RepairDelayed says that damage cannot be repaired for now. The broker keeps trying.
type RepairDelayed struct {
	Partition proto.TopicPartition
	Broker    proto.NodeID
	From, To  record.Offset
	File      string
	Error     string
}

// FileIgnored says that a file which holds no records was damaged, and that the broker does without it.
type FileIgnored struct {
	Broker proto.NodeID
	File   string
}

// LogShortened says that a log ends sooner than when it was closed. The broker registers again,
// as after a crash, so that it is not elected as if it had everything.
type LogShortened struct {
	Partition proto.TopicPartition
	Broker    proto.NodeID
	End, Was  record.Offset
}

// BitFlipped says that a lab damaged the batch From up to To in a replica's file.
type BitFlipped struct {
	Partition proto.TopicPartition
	Broker    proto.NodeID
	From, To  record.Offset
	Field     string
	File      string
	Byte      int64
}

func (DamageFound) Kind() string    { return "damage_found" }
func (DamageRepaired) Kind() string { return "damage_repaired" }
func (RepairDelayed) Kind() string  { return "repair_delayed" }
func (FileIgnored) Kind() string    { return "file_ignored" }
func (LogShortened) Kind() string   { return "log_shortened" }
func (BitFlipped) Kind() string     { return "bit_flipped" }
