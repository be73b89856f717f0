package producers

import (
	"errors"

	"github.com/glasslog/glasslog/internal/core/host"
	"github.com/glasslog/glasslog/internal/core/kbin"
	"github.com/glasslog/glasslog/internal/core/record"
)

// Encode writes all of the state. Whoever stores it adds the version and a checksum.
func (s *State) Encode(w *kbin.Writer) {
	w.Count(len(s.entries))
	for e := range s.all {
		w.Int64(int64(e.ID))
		w.Int16(int16(e.Epoch))
		w.Int32(int32(e.coordinatorEpoch))
		w.Int64(int64(e.transaction))
		w.Int64(int64(e.marker))
		w.Int64(e.timestamp)
		w.Int64(int64(e.seen))
		w.Count(len(e.batches))
		for _, b := range e.batches {
			w.Int64(int64(b.Base))
			w.Int64(int64(b.Last))
			w.Int64(b.Timestamp)
			w.Int32(b.FirstSequence)
			w.Int32(b.LastSequence)
		}
	}
	w.Count(len(s.ended))
	for _, span := range s.ended {
		w.Int64(int64(span.first))
		w.Int64(int64(span.marker))
	}
}

// Decode reads what Encode wrote.
func Decode(r *kbin.Reader) (*State, error) {
	s := new(State)
	offset := func() record.Offset { return record.Offset(r.Int64()) }
	for range r.Count() {
		e := &entry{
			Producer:         record.Producer{ID: record.ProducerID(r.Int64()), Epoch: record.ProducerEpoch(r.Int16())},
			coordinatorEpoch: record.Epoch(r.Int32()),
			transaction:      offset(), marker: offset(), timestamp: r.Int64(), seen: host.Time(r.Int64()),
		}
		count := r.Count()
		if count > window || s.Knows(e.ID) {
			return nil, errors.New("a producer is listed twice or with too many batches")
		}
		for range count {
			e.batches = append(e.batches, Stored{offset(), offset(), r.Int64(), r.Int32(), r.Int32()})
		}
		s.add(e)
	}
	for range r.Count() {
		s.ended = append(s.ended, ended{offset(), offset()})
	}
	return s, r.Err()
}
