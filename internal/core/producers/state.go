// Package producers is what one partition remembers of idempotent and transactional producers.
//
// A State changes by Apply, which takes every batch of the log in order and refuses none, so
// leaders, followers and a replay agree. Only a leader asks Check first. Apart from that a State
// only forgets: idle producers, and transactions whose markers are committed.
package producers

import (
	"cmp"
	"slices"
	"sort"

	"github.com/glasslog/glasslog/internal/core/host"
	"github.com/glasslog/glasslog/internal/core/order"
	"github.com/glasslog/glasslog/internal/core/proto"
	"github.com/glasslog/glasslog/internal/core/record"
)

const (
	// Max is how many producers a partition remembers. One more displaces the one that has been
	// idle longest, but never one with a transaction open.
	Max = 20_000
	// window is how many of a producer's batches are known again, and so how many may be in flight.
	window = 5
	// maxEnded bounds a replay, during which nothing is known to be committed.
	maxEnded = 4096
)

// Stored is a batch that is in the log, or was.
type Stored struct {
	Base, Last    record.Offset
	Timestamp     int64
	FirstSequence int32
	LastSequence  int32
}

// Aborted is a transaction whose records a read_committed consumer must not see.
type Aborted struct {
	ProducerID record.ProducerID
	First      record.Offset
	Last       record.Offset // the marker
}

type entry struct {
	record.Producer
	batches          []Stored // of this epoch, oldest first
	coordinatorEpoch record.Epoch
	transaction      record.Offset // where the open one starts, or NoOffset
	marker           record.Offset // the last one, or NoOffset
	timestamp        int64         // of the last batch, by its writer's clock
	seen             host.Time     // by this broker's

	previous, next *entry
}

func (e *entry) open() bool { return e.transaction != record.NoOffset }

// ended is the span of a transaction whose marker may not be committed yet.
type ended struct{ first, marker record.Offset }

// State is one partition's producers. The zero value has none.
type State struct {
	entries map[record.ProducerID]*entry
	// Each entry is in one of these.
	idle  queue // by last write
	open  queue // by the start of the transaction
	ended []ended
}

// Apply takes the log's next batch, and reports the transaction that it aborts, if any.
// Only the header is read, unless it is a control batch.
func (s *State) Apply(batch record.Batch, now host.Time) (aborted Aborted, ok bool) {
	producer := batch.Producer()
	if producer.ID < 0 {
		return Aborted{}, false
	}
	e := s.entries[producer.ID]
	if e == nil {
		e = s.admit(producer)
	}
	if e.Epoch != producer.Epoch {
		e.Epoch, e.batches = producer.Epoch, e.batches[:0]
	}
	e.timestamp, e.seen = batch.MaxTimestamp(), now
	if !e.open() {
		s.idle.remove(e)
		s.idle.push(e)
	}
	if batch.Control() {
		return s.applyMarker(e, batch)
	}
	if len(e.batches) == window {
		e.batches = slices.Delete(e.batches, 0, 1)
	}
	e.batches = append(e.batches, Stored{batch.BaseOffset(), batch.LastOffset(), batch.MaxTimestamp(), batch.BaseSequence(), batch.LastSequence()})
	// A batch that compaction has emptied has nothing to hide, and may have outlived its marker.
	if batch.Transactional() && !e.open() && batch.Count() > 0 {
		e.transaction = batch.BaseOffset()
		s.idle.remove(e)
		s.open.push(e)
	}
	return Aborted{}, false
}

func (s *State) admit(producer record.Producer) *entry {
	for len(s.entries) >= Max && s.idle.first != nil {
		s.forget(s.idle.first)
	}
	e := &entry{Producer: producer, coordinatorEpoch: record.NoEpoch, transaction: record.NoOffset, marker: record.NoOffset}
	s.add(e)
	return e
}

func (s *State) add(e *entry) {
	if s.entries == nil {
		s.entries = map[record.ProducerID]*entry{}
	}
	if s.entries[e.ID] = e; e.open() {
		s.open.push(e)
	} else {
		s.idle.push(e)
	}
}

func (s *State) forget(e *entry) {
	s.idle.remove(e)
	delete(s.entries, e.ID)
}

func (s *State) applyMarker(e *entry, batch record.Batch) (Aborted, bool) {
	e.marker = batch.BaseOffset()
	marker, ok := batch.Marker()
	if !ok {
		return Aborted{}, false // Compaction kept it for the epoch alone.
	}
	if e.coordinatorEpoch = marker.CoordinatorEpoch; !e.open() {
		return Aborted{}, false
	}
	first := e.transaction
	e.transaction = record.NoOffset
	s.open.remove(e)
	s.idle.push(e)
	s.noteEnded(ended{first, e.marker})
	return Aborted{e.ID, first, e.marker}, !marker.Commit
}

// noteEnded drops the spans that the new one contains, so both ends rise along the list.
// Joining the two oldest can only keep the last stable offset where it is for longer.
func (s *State) noteEnded(span ended) {
	for len(s.ended) > 0 && s.ended[len(s.ended)-1].first > span.first {
		s.ended = s.ended[:len(s.ended)-1]
	}
	if s.ended = append(s.ended, span); len(s.ended) > maxEnded {
		s.ended[1].first = s.ended[0].first
		s.ended = s.ended[1:]
	}
}

func (s *State) uncommitted(highWatermark record.Offset) []ended {
	return s.ended[sort.Search(len(s.ended), func(i int) bool { return s.ended[i].marker >= highWatermark }):]
}

// LastStable is the offset below which every transaction has a committed marker. A marker that
// is not committed could be truncated, and its transaction would be open again.
func (s *State) LastStable(highWatermark record.Offset) record.Offset {
	stable := s.FirstOpen(highWatermark)
	if waiting := s.uncommitted(highWatermark); len(waiting) > 0 {
		return min(stable, waiting[0].first)
	}
	return stable
}

// FirstOpen is the start of the oldest transaction without a marker, or limit if that is lower.
func (s *State) FirstOpen(limit record.Offset) record.Offset {
	if oldest := s.open.first; oldest != nil {
		return min(limit, oldest.transaction)
	}
	return limit
}

// Commit forgets the transactions whose markers lie below the high watermark.
func (s *State) Commit(highWatermark record.Offset) { s.ended = s.uncommitted(highWatermark) }

// Expire forgets the producers that have no transaction open and last wrote at or before
// cutoff, and counts them.
func (s *State) Expire(cutoff host.Time) int {
	before := len(s.entries)
	for e := range s.idle.all {
		if e.seen <= cutoff {
			s.forget(e)
		}
	}
	return before - len(s.entries)
}

// Knows reports whether a producer id is remembered.
func (s *State) Knows(id record.ProducerID) bool { return s.entries[id] != nil }

// TransactionStart is where the transaction that p has open in that epoch starts, or NoOffset.
func (s *State) TransactionStart(p record.Producer) record.Offset {
	if e := s.entries[p.ID]; e != nil && e.Epoch == p.Epoch {
		return e.transaction
	}
	return record.NoOffset
}

// LastBatches returns, for each producer, the last offset of its last data batch, or of its
// marker if its epoch has none. Compaction must leave those, or a replay would forget it.
func (s *State) LastBatches() map[record.ProducerID]record.Offset {
	last := make(map[record.ProducerID]record.Offset, len(s.entries))
	for e := range s.all {
		if last[e.ID] = e.marker; len(e.batches) > 0 {
			last[e.ID] = e.batches[len(e.batches)-1].Last
		}
	}
	return last
}

// Describe lists the producers by id.
func (s *State) Describe() []proto.ProducerState {
	var all []proto.ProducerState
	for e := range s.all {
		all = append(all, proto.ProducerState{
			Producer: e.Producer, LastSequence: e.lastSequence(), LastTimestamp: e.timestamp,
			CoordinatorEpoch: e.coordinatorEpoch, TransactionStart: e.transaction,
		})
	}
	order.Sort(all, func(a, b proto.ProducerState) int { return cmp.Compare(a.ID, b.ID) })
	return all
}

func (s *State) all(yield func(*entry) bool) {
	for _, q := range []*queue{&s.idle, &s.open} {
		for e := range q.all {
			if !yield(e) {
				return
			}
		}
	}
}
