package event

import (
	"github.com/glasslog/glasslog/internal/core/proto"
	"github.com/glasslog/glasslog/internal/core/record"
)

// DuplicateDropped says that a leader knew a batch by its sequence, did not store it again,
// and answers with the offsets From up to To that it got the first time.
type DuplicateDropped struct {
	Partition  proto.TopicPartition
	Broker     proto.NodeID
	ProducerID record.ProducerID
	Sequence   int32
	From, To   record.Offset
}

// MarkerWritten says that a leader ended a transaction in its partition.
type MarkerWritten struct {
	Partition  proto.TopicPartition
	Broker     proto.NodeID
	ProducerID record.ProducerID
	Commit     bool
	Offset     record.Offset
}

// ProducersExpired says that a replica forgot producers that were idle for producer.id.expiration.ms.
type ProducersExpired struct {
	Partition proto.TopicPartition
	Broker    proto.NodeID
	Count     int
	LimitMs   int64
}

func (DuplicateDropped) Kind() string { return "duplicate_dropped" }
func (MarkerWritten) Kind() string    { return "marker_written" }
func (ProducersExpired) Kind() string { return "producers_expired" }
