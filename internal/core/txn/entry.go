package txn

import (
	"cmp"
	"fmt"

	"github.com/glasslog/glasslog/internal/core/kbin"
	"github.com/glasslog/glasslog/internal/core/order"
	"github.com/glasslog/glasslog/internal/core/proto"
	"github.com/glasslog/glasslog/internal/core/record"
)

// Phase is how far a transactional id's latest transaction has come.
type Phase int8

// The phases, with Kafka's numbers.
const (
	Empty Phase = iota
	Ongoing
	PrepareCommit
	PrepareAbort
	CompleteCommit
	CompleteAbort
)

// String gives Kafka's name for the phase.
func (p Phase) String() string {
	return [...]string{"Empty", "Ongoing", "PrepareCommit", "PrepareAbort", "CompleteCommit", "CompleteAbort"}[p]
}

// ending reports whether the outcome is decided and markers are owed.
func (p Phase) ending() bool { return p == PrepareCommit || p == PrepareAbort }

// State is all that is stored about a transactional id.
type State struct {
	Producer record.Producer
	// Previous is the identity that asked to become Producer, or NoProducer. By it a retry
	// of that request is told from a fenced producer's.
	Previous  record.Producer
	TimeoutMs int32
	Phase     Phase
	// Partitions is sorted, and never changed in place.
	Partitions []proto.TopicPartition
	// StartedMs is -1 in the phase Empty.
	StartedMs, UpdatedMs int64
}

// Entry is one record of __transaction_state. State is nil if the id has expired.
type Entry struct {
	TransactionalID string
	State           *State
}

// Kafka's TransactionLogKey and TransactionLogValue, and the value's tags.
const (
	keyVersion       = 0
	valueVersion     = 1
	tagPreviousID    = 0
	tagPreviousEpoch = 4
)

func (e Entry) record() record.Record {
	var key, value kbin.Writer
	key.Int16(keyVersion)
	key.Text(e.TransactionalID)
	if e.State != nil {
		e.State.encode(&value)
	}
	return record.Record{Key: key, Value: value}
}

func (s *State) encode(w *kbin.Writer) {
	w.Int16(valueVersion)
	w.Int64(int64(s.Producer.ID))
	w.Int16(int16(s.Producer.Epoch))
	w.Int32(s.TimeoutMs)
	w.Int8(int8(s.Phase))
	if topics := byTopic(s.Partitions); s.Phase == Empty {
		w.CompactCount(-1)
	} else {
		w.CompactCount(len(topics))
		for _, partitions := range topics {
			w.CompactText(partitions[0].Topic)
			w.CompactCount(len(partitions))
			for _, tp := range partitions {
				w.Int32(tp.Partition)
			}
			w.Uvarint(0)
		}
	}
	w.Int64(s.UpdatedMs)
	w.Int64(s.StartedMs)
	if s.Previous == record.NoProducer {
		w.Uvarint(0)
		return
	}
	w.Uvarint(2)
	w.Uvarint(tagPreviousID)
	w.Uvarint(8)
	w.Int64(int64(s.Previous.ID))
	w.Uvarint(tagPreviousEpoch)
	w.Uvarint(2)
	w.Int16(int16(s.Previous.Epoch))
}

func byTopic(sorted []proto.TopicPartition) (topics [][]proto.TopicPartition) {
	for from, i := 0, 1; i <= len(sorted); i++ {
		if i == len(sorted) || sorted[i].Topic != sorted[from].Topic {
			topics, from = append(topics, sorted[from:i]), i
		}
	}
	return topics
}

// Decode reads one record of __transaction_state.
func Decode(key, value []byte) (Entry, error) {
	k, v := kbin.NewReader(key), kbin.NewReader(value)
	if version := k.Int16(); version != keyVersion {
		return Entry{}, fmt.Errorf("a transaction's key has the unknown version %d", version)
	}
	e := Entry{TransactionalID: k.Text()}
	if value != nil {
		if version := v.Int16(); version != valueVersion && v.Err() == nil {
			return Entry{}, fmt.Errorf("a transaction's state has the unknown version %d", version)
		}
		if e.State = decodeState(v); e.State.Phase < Empty || e.State.Phase > CompleteAbort {
			return Entry{}, fmt.Errorf("a transaction is in the unknown phase %d", int8(e.State.Phase))
		}
	}
	if err := cmp.Or(k.Err(), v.Err()); err != nil {
		return Entry{}, fmt.Errorf("reading a transaction's state: %w", err)
	}
	return e, nil
}

func decodeState(r *kbin.Reader) *State {
	s := &State{Previous: record.NoProducer}
	s.Producer = record.Producer{ID: record.ProducerID(r.Int64()), Epoch: record.ProducerEpoch(r.Int16())}
	s.TimeoutMs, s.Phase = r.Int32(), Phase(r.Int8())
	for range r.CompactCount() {
		topic := r.CompactText()
		for range r.CompactCount() {
			s.Partitions = append(s.Partitions, proto.TopicPartition{Topic: topic, Partition: r.Int32()})
		}
		r.Tags(nil)
	}
	order.Sort(s.Partitions, proto.ComparePartitions)
	s.UpdatedMs, s.StartedMs = r.Int64(), r.Int64()
	r.Tags(func(tag int, field *kbin.Reader) {
		switch tag {
		case tagPreviousID:
			s.Previous.ID = record.ProducerID(field.Int64())
		case tagPreviousEpoch:
			s.Previous.Epoch = record.ProducerEpoch(field.Int16())
		}
	})
	return s
}
