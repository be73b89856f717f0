package record

import (
	"encoding/binary"
	"fmt"
)

// ProducerID names an idempotent producer.
type ProducerID int64

// ProducerEpoch rises when a producer id changes hands or starts its sequences again.
type ProducerEpoch int16

// Producer is the identity under which a batch is written.
type Producer struct {
	ID    ProducerID    `msgpack:"producer_id"`
	Epoch ProducerEpoch `msgpack:"producer_epoch"`
}

// NoProducer is the identity on a batch from a producer that is not idempotent.
var NoProducer = Producer{ID: -1, Epoch: -1}

// NoSequence is the sequence of a batch that is not numbered: one without a producer, a
// marker, or a coordinator's.
const NoSequence = -1

// Producer is who wrote the batch, or NoProducer.
func (b Batch) Producer() Producer {
	return Producer{ID: ProducerID(b.int64At(atProducerID)), Epoch: ProducerEpoch(b.int16At(atProducerEpoch))}
}

// SetProducer says who wrote a whole batch, in place, and renews its CRC.
func (b Batch) SetProducer(p Producer, baseSequence int32, transactional bool) {
	b.putProducer(p, baseSequence, transactional)
	b.put32(atCRC, int32(b.checksum()))
}

func (b Batch) putProducer(p Producer, baseSequence int32, transactional bool) {
	attributes := b.int16At(atAttributes) &^ transactionalBit
	if transactional {
		attributes |= transactionalBit
	}
	b.put16(atAttributes, attributes)
	b.put64(atProducerID, int64(p.ID))
	b.put16(atProducerEpoch, int16(p.Epoch))
	b.put32(atBaseSequence, baseSequence)
}

// Marker is the end of a transaction in one partition.
type Marker struct {
	Commit           bool
	CoordinatorEpoch Epoch
}

// A marker's key is a version and a type, and its value a version and the coordinator's epoch.
const (
	markerKeySize   = 4
	markerValueSize = 6
	abortType       = 0
	commitType      = 1
)

// NewMarker returns the control batch that ends p's transaction.
func NewMarker(p Producer, marker Marker, timestamp int64) Batch {
	key, value := make([]byte, markerKeySize), make([]byte, markerValueSize)
	if marker.Commit {
		binary.BigEndian.PutUint16(key[2:], commitType)
	}
	binary.BigEndian.PutUint32(value[2:], uint32(marker.CoordinatorEpoch))
	var builder Builder
	builder.Add(Record{Timestamp: timestamp, Key: key, Value: value})
	batch, err := builder.Build(None, nil)
	if err != nil {
		panic(fmt.Sprintf("a marker must encode: %v", err))
	}
	batch.put16(atAttributes, controlBit)
	batch.SetProducer(p, NoSequence, true)
	return batch
}

// Marker reads a whole batch as a marker. It reports false for any other batch, and for a
// control batch that compaction has emptied.
func (b Batch) Marker() (Marker, bool) {
	if !b.Control() {
		return Marker{}, false
	}
	for r, err := range b.Records(nil) {
		if err != nil || len(r.Key) < markerKeySize || len(r.Value) < markerValueSize {
			break
		}
		if kind := binary.BigEndian.Uint16(r.Key[2:]); kind == abortType || kind == commitType {
			return Marker{Commit: kind == commitType, CoordinatorEpoch: Epoch(binary.BigEndian.Uint32(r.Value[2:]))}, true
		}
	}
	return Marker{}, false
}
