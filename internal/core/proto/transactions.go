package proto

import "github.com/glasslog/glasslog/internal/core/record"

// InitProducerIDRequest gives a producer its identity. Without a transactional id any broker
// serves it. With one, its coordinator ends the last holder's transaction and fences it.
type InitProducerIDRequest struct {
	TransactionalID      string `msgpack:"transactional_id,omitempty"`
	TransactionTimeoutMs int32  `msgpack:"transaction_timeout_ms"`
	// Current is given by a producer that wants a new epoch for the id that it holds.
	Current *record.Producer `msgpack:"current,omitempty"`
}

// InitProducerIDResponse is the identity to write under.
type InitProducerIDResponse struct {
	Status          `msgpack:",inline"`
	record.Producer `msgpack:",inline"`
}

// Transaction names the current transaction of one producer.
type Transaction struct {
	TransactionalID string `msgpack:"transactional_id"`
	record.Producer `msgpack:",inline"`
}

// AddPartitionsToTxnRequest must succeed before a transaction first writes to a partition.
type AddPartitionsToTxnRequest struct {
	Transaction `msgpack:",inline"`
	Partitions  []TopicPartition `msgpack:"partitions"`
}

// AddPartitionsToTxnResponse has one result per partition, in the request's order. All are
// added or none. A fault of the transaction is the response's own status.
type AddPartitionsToTxnResponse struct {
	Status     `msgpack:",inline"`
	Partitions []PartitionResult `msgpack:"partitions"`
}

// AddOffsetsToTxnRequest must succeed before a transaction commits a group's offsets.
type AddOffsetsToTxnRequest struct {
	Transaction `msgpack:",inline"`
	Group       string `msgpack:"group"`
}

// AddOffsetsToTxnResponse is the outcome.
type AddOffsetsToTxnResponse struct {
	Status `msgpack:",inline"`
}

// TxnOffsetCommitRequest gives a group's coordinator offsets that count once the transaction
// commits. With no member id and NoGeneration the membership is not checked.
type TxnOffsetCommitRequest struct {
	Transaction `msgpack:",inline"`
	Membership  `msgpack:",inline"`
	Commits     []Commit `msgpack:"commits"`
}

// TxnOffsetCommitResponse is as OffsetCommitResponse.
type TxnOffsetCommitResponse struct {
	Status     `msgpack:",inline"`
	Partitions []PartitionResult `msgpack:"partitions"`
}

// EndTxnRequest commits or aborts a transaction.
type EndTxnRequest struct {
	Transaction `msgpack:",inline"`
	Commit      bool `msgpack:"commit"`
}

// EndTxnResponse is sent once the decision is committed. The markers follow.
type EndTxnResponse struct {
	Status `msgpack:",inline"`
}

// WriteTxnMarkersRequest has a broker end transactions in partitions that it leads.
type WriteTxnMarkersRequest struct {
	Markers []TxnMarker `msgpack:"markers"`
}

// TxnMarker is the end of one transaction in one partition.
type TxnMarker struct {
	TopicPartition  `msgpack:",inline"`
	record.Producer `msgpack:",inline"`
	Commit          bool `msgpack:"commit"`
	// CoordinatorEpoch is the coordinator's leader epoch, which fences a deposed one.
	CoordinatorEpoch record.Epoch `msgpack:"coordinator_epoch"`
}

// WriteTxnMarkersResponse has one status per marker, in the request's order. Success means
// that the marker is committed.
type WriteTxnMarkersResponse struct {
	Status  `msgpack:",inline"`
	Markers []Status `msgpack:"markers"`
}

// VerifyTxnRequest is a leader's question to a coordinator before it lets a transaction's
// first batch in. Without it a late write could open a transaction that nobody will end.
type VerifyTxnRequest struct {
	Transaction    `msgpack:",inline"`
	TopicPartition `msgpack:",inline"`
}

// VerifyTxnResponse succeeds if the transaction is open and includes the partition.
type VerifyTxnResponse struct {
	Status `msgpack:",inline"`
}

// AllocateProducerIDsRequest asks the controller for producer ids that nobody has had.
type AllocateProducerIDsRequest struct {
	Broker NodeID      `msgpack:"broker"`
	Epoch  BrokerEpoch `msgpack:"epoch"`
}

// AllocateProducerIDsResponse gives Count ids from First on.
type AllocateProducerIDsResponse struct {
	Redirect `msgpack:",inline"`
	First    record.ProducerID `msgpack:"first"`
	Count    int32             `msgpack:"count"`
}

// DescribeProducersRequest asks a leader which producers it remembers.
type DescribeProducersRequest struct {
	Partitions []TopicPartition `msgpack:"partitions"`
}

// DescribeProducersResponse has one result per partition, in the request's order.
type DescribeProducersResponse struct {
	Status     `msgpack:",inline"`
	Partitions []PartitionProducers `msgpack:"partitions"`
}

// PartitionProducers lists one partition's producers by id.
type PartitionProducers struct {
	PartitionResult `msgpack:",inline"`
	Producers       []ProducerState `msgpack:"producers"`
}

// ProducerState is what a partition remembers of a producer. A figure that it lacks is -1.
type ProducerState struct {
	record.Producer  `msgpack:",inline"`
	LastSequence     int32         `msgpack:"last_sequence"`
	LastTimestamp    int64         `msgpack:"last_timestamp"`
	CoordinatorEpoch record.Epoch  `msgpack:"coordinator_epoch"`
	TransactionStart record.Offset `msgpack:"transaction_start"`
}

// AbortedTxn tells a read_committed consumer to skip a producer's transactional batches
// from FirstOffset up to its next abort marker.
type AbortedTxn struct {
	ProducerID  record.ProducerID `msgpack:"producer_id"`
	FirstOffset record.Offset     `msgpack:"first_offset"`
}
