package producers

import (
	"math"

	"github.com/glasslog/glasslog/internal/core/proto"
	"github.com/glasslog/glasslog/internal/core/record"
)

func (e *entry) lastSequence() int32 {
	if len(e.batches) == 0 {
		return record.NoSequence
	}
	return e.batches[len(e.batches)-1].LastSequence
}

// Duplicate finds the batch of which this one is a retry, among its producer's last five.
func (s *State) Duplicate(batch record.Batch) (Stored, bool) {
	producer, first, last := batch.Producer(), batch.BaseSequence(), batch.LastSequence()
	if e := s.entries[producer.ID]; e != nil && e.Epoch == producer.Epoch && first != record.NoSequence {
		for _, stored := range e.batches {
			if stored.FirstSequence == first && stored.LastSequence == last {
				return stored, true
			}
		}
	}
	return Stored{}, false
}

// Check says whether a leader may append a data batch that is no duplicate. A batch without
// a sequence is a coordinator's. An unknown producer may start anywhere, as it may have been
// forgotten.
func (s *State) Check(batch record.Batch) proto.Status {
	producer, sequence := batch.Producer(), batch.BaseSequence()
	e := s.entries[producer.ID]
	if batch.Transactional() && s.open.len >= Max && (e == nil || !e.open()) {
		return proto.PolicyViolation.Status("The partition has %d transactions open, which is the limit.", Max)
	}
	if e == nil {
		return proto.Status{}
	}
	var due int32
	if producer.Epoch == e.Epoch {
		due = (e.lastSequence() + 1) & math.MaxInt32
	}
	switch {
	case producer.Epoch < e.Epoch:
		return s.CheckEpoch(producer)
	case sequence != record.NoSequence && sequence != due:
		return proto.OutOfOrderSequenceNumber.Status("Producer %d sent sequence %d in epoch %d, where %d is next.",
			producer.ID, sequence, producer.Epoch, due)
	case e.open() && !batch.Transactional():
		return proto.InvalidTxnState.Status("Producer %d has a transaction open since offset %d, and the batch is not transactional.",
			producer.ID, e.transaction)
	}
	return proto.Status{}
}

// CheckEpoch refuses a producer that has been fenced.
func (s *State) CheckEpoch(p record.Producer) proto.Status {
	if e := s.entries[p.ID]; e != nil && p.Epoch < e.Epoch {
		return proto.InvalidProducerEpoch.Status("Producer %d wrote in epoch %d, and has been seen in epoch %d.", p.ID, p.Epoch, e.Epoch)
	}
	return proto.Status{}
}

// CheckMarker says whether a leader may append a marker.
func (s *State) CheckMarker(p record.Producer, marker record.Marker) proto.Status {
	status := s.CheckEpoch(p)
	if e := s.entries[p.ID]; !status.Failed() && e != nil && marker.CoordinatorEpoch < e.coordinatorEpoch {
		return proto.TransactionCoordinatorFenced.Status("The marker for producer %d is from coordinator epoch %d, and one from epoch %d has been written.",
			p.ID, marker.CoordinatorEpoch, e.coordinatorEpoch)
	}
	return status
}
