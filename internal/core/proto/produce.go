package proto

import "github.com/glasslog/glasslog/internal/core/record"

// Acks says what a write waits for before it is confirmed.
type Acks int16

// The acknowledgement levels.
const (
	AcksNone   Acks = 0  // nothing: there is no reply
	AcksLeader Acks = 1  // the leader's log
	AcksAll    Acks = -1 // every member of the ISR
)

// ProduceRequest appends one batch to each of its partitions.
type ProduceRequest struct {
	Acks       Acks               `msgpack:"acks"`
	TimeoutMs  int32              `msgpack:"timeout_ms"`
	Partitions []ProducePartition `msgpack:"partitions"`
	// TransactionalID must be given with transactional batches.
	TransactionalID string `msgpack:"transactional_id,omitempty"`
}

// ProducePartition is one partition's batch. The leader writes offsets into it and keeps it,
// so a host that passes requests unencoded must hand the broker a copy.
type ProducePartition struct {
	TopicPartition `msgpack:",inline"`
	Batch          record.Batch `msgpack:"-"`

	checked bool
	summary record.Summary
	fault   error
}

// Check validates the batch, once. The broker calls it; a host can call it first to move
// that work off the event loop.
func (p *ProducePartition) Check(codecs record.Codecs) (record.Summary, error) {
	if !p.checked {
		p.checked = true
		p.summary, p.fault = record.CheckProduced(p.Batch, codecs)
	}
	return p.summary, p.fault
}

// ProduceResponse has one result per partition, in the request's order.
type ProduceResponse struct {
	Status     `msgpack:",inline"`
	Partitions []ProduceResult `msgpack:"partitions"`
}

// ProduceResult says where a batch was stored. After an error the offsets are -1.
type ProduceResult struct {
	TopicPartition `msgpack:",inline"`
	Status         `msgpack:",inline"`
	BaseOffset     record.Offset `msgpack:"base_offset"`
	LogStartOffset record.Offset `msgpack:"log_start_offset"`
	// LogAppendTimeMs is set if the broker's clock replaced the records' timestamps.
	LogAppendTimeMs int64 `msgpack:"log_append_time_ms,omitempty"`
}
