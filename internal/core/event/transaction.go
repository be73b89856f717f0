package event

import (
	"github.com/glasslog/glasslog/internal/core/proto"
	"github.com/glasslog/glasslog/internal/core/record"
)

// ProducerIDsAllocated says that the controller has given a broker producer ids to hand out.
type ProducerIDsAllocated struct {
	Broker      proto.NodeID
	First, Last record.ProducerID
}

// TransactionalIDClaimed says that a producer now holds a transactional id. If TakenOver,
// any earlier holder is fenced.
type TransactionalIDClaimed struct {
	TransactionalID string
	ProducerID      record.ProducerID
	Epoch           record.ProducerEpoch
	TakenOver       bool
}

// TransactionDecided says that a transaction's outcome is committed to the coordinator's log,
// and that markers are going to its Partitions.
type TransactionDecided struct {
	TransactionalID string
	Commit          bool
	Cause           DecisionCause
	Partitions      int
	OpenMs          int64
}

// DecisionCause is why a transaction ends.
type DecisionCause string

// The causes of TransactionDecided.
const (
	DecisionAsked    DecisionCause = "asked"     // by its producer
	DecisionFenced   DecisionCause = "fenced"    // the transactional id got a new epoch
	DecisionTimedOut DecisionCause = "timed_out" // transaction.timeout.ms passed
	DecisionResumed  DecisionCause = "resumed"   // an earlier coordinator decided, and did not finish
)

// TransactionCompleted says that every partition of a transaction has its marker.
type TransactionCompleted struct {
	TransactionalID string
	Commit          bool
	Partitions      int
}

// TransactionRefused says that a coordinator refused a request for good.
type TransactionRefused struct {
	TransactionalID string
	Request         string
	Code            proto.ErrorCode
}

// MarkerDelayed says that a marker could not be written at the first attempt, and will be sent
// until it is. Meanwhile read_committed consumers of the partition wait.
type MarkerDelayed struct {
	TransactionalID string
	Partition       proto.TopicPartition
	Code            proto.ErrorCode
}

// TransactionalIDsExpired says that a coordinator forgot ids that were idle for ExpiryMs.
type TransactionalIDsExpired struct {
	Partition proto.TopicPartition
	Count     int
	ExpiryMs  int64
}

// SequencesRestarted says that an idempotent producer numbers a partition's batches from 0
// again, under a new epoch, because a batch that failed or was lost has left a gap.
type SequencesRestarted struct {
	Partition  proto.TopicPartition
	ProducerID record.ProducerID
	Epoch      record.ProducerEpoch
}

// TransactionFailed says that a producer can only abort its transaction or, if Fatal, close.
type TransactionFailed struct {
	TransactionalID string
	Error           string
	Fatal           bool
}

func (ProducerIDsAllocated) Kind() string    { return "producer_ids_allocated" }
func (TransactionalIDClaimed) Kind() string  { return "transactional_id_claimed" }
func (TransactionDecided) Kind() string      { return "transaction_decided" }
func (TransactionCompleted) Kind() string    { return "transaction_completed" }
func (TransactionRefused) Kind() string      { return "transaction_refused" }
func (MarkerDelayed) Kind() string           { return "marker_delayed" }
func (TransactionalIDsExpired) Kind() string { return "transactional_ids_expired" }
func (SequencesRestarted) Kind() string      { return "sequences_restarted" }
func (TransactionFailed) Kind() string       { return "transaction_failed" }
