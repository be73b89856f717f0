package event

import (
	"github.com/glasslog/glasslog/internal/core/proto"
	"github.com/glasslog/glasslog/internal/core/record"
)

// BatchRetried says that a producer will send a batch again after Error, which is the name
// of an error code. If MayBeStored, the retry can leave the records in the log twice, unless
// the producer is Idempotent.
type BatchRetried struct {
	Partition   proto.TopicPartition
	Broker      proto.NodeID
	Records     int
	Error       string
	Attempts    int
	BackoffMs   int64
	MayBeStored bool
	Idempotent  bool
}

// DeliveryFailed says that a producer gave up on records. The partition number is -1 if
// none had been chosen. Error names the last error code, and is empty if there was none.
type DeliveryFailed struct {
	Partition   proto.TopicPartition
	Records     int
	Cause       DeliveryCause
	Error       string
	Attempts    int
	MayBeStored bool
}

// DeliveryCause is why a producer gave up.
type DeliveryCause string

// The causes of DeliveryFailed.
const (
	DeliveryRefused      DeliveryCause = "refused" // by the broker or the producer, for good
	DeliveryOutOfRetries DeliveryCause = "retries" // the retries setting ran out
	DeliveryExpired      DeliveryCause = "expired" // delivery.timeout.ms passed
	DeliveryBlocked      DeliveryCause = "blocked" // max.block.ms passed without metadata or memory
	DeliveryAborted      DeliveryCause = "aborted" // the producer was closed without waiting
	DeliveryDropped      DeliveryCause = "dropped" // its transaction cannot commit
	DeliveryInDoubt      DeliveryCause = "doubt"   // it needs a new epoch, under which it could be stored twice
)

// PositionReset says that a consumer applied auto.offset.reset, whose value is Policy.
// From is -1 if it had no position, and otherwise a position that the log does not hold.
type PositionReset struct {
	Partition proto.TopicPartition
	From, To  record.Offset
	Policy    string
}

// TruncationNoticed says that a consumer had read up to Position, but that the new leader's
// log parts from what it read at End. It goes back there if Rewound, and otherwise stops.
type TruncationNoticed struct {
	Partition     proto.TopicPartition
	Leader        proto.NodeID
	Position, End record.Offset
	Rewound       bool
}

func (BatchRetried) Kind() string      { return "batch_retried" }
func (DeliveryFailed) Kind() string    { return "delivery_failed" }
func (PositionReset) Kind() string     { return "position_reset" }
func (TruncationNoticed) Kind() string { return "truncation_noticed" }
