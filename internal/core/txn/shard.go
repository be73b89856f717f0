package txn

import (
	"maps"
	"slices"
	"time"

	"github.com/glasslog/glasslog/internal/core/event"
	"github.com/glasslog/glasslog/internal/core/journal"
	"github.com/glasslog/glasslog/internal/core/proto"
	"github.com/glasslog/glasslog/internal/core/record"
)

// journalRetryDelay follows a write of the coordinator's own that could not be committed.
const journalRetryDelay = 250 * time.Millisecond

// shard is the ids of one partition of __transaction_state, for one leader epoch.
type shard struct {
	*Coordinator
	journal *journal.Journal
	slots   map[string]*slot
	ended   bool
}

type slot struct {
	state *State // replaced, never changed
	held  []*request
}

// bytes estimates the memory that a state takes. It may be nil.
func (s *State) bytes(id string) int {
	const perID, perPartition = 192, 32
	if s == nil {
		return 0
	}
	n := perID + len(id)
	for _, tp := range s.Partitions {
		n += perPartition + len(tp.Topic)
	}
	return n
}

// Apply implements journal.State.
func (s *shard) Apply(batch record.Batch) error {
	if batch.Control() {
		return nil
	}
	for r, err := range batch.Records(s.replicas.Codecs) {
		if err != nil {
			return err
		}
		entry, err := Decode(r.Key, r.Value)
		if err != nil {
			return err
		}
		s.set(entry.TransactionalID, entry.State)
	}
	return nil
}

func (s *shard) set(id string, state *State) {
	known := s.slots[id]
	if known == nil {
		known = &slot{}
		s.slots[id] = known
	}
	s.bytes += state.bytes(id) - known.state.bytes(id)
	if known.state = state; state == nil {
		delete(s.slots, id)
	}
}

// Activate implements journal.State.
func (s *shard) Activate() {
	s.startChecks()
	for _, id := range s.find(func(state *State) bool { return state.Phase.ending() }) {
		s.finish(id, event.DecisionResumed)
	}
}

// Deactivate implements journal.State.
func (s *shard) Deactivate() {
	s.ended = true
	for _, id := range slices.Sorted(maps.Keys(s.slots)) {
		known := s.slots[id]
		held := known.held
		known.held = nil
		s.set(id, nil)
		for _, r := range held {
			r.finish(proto.Status{Code: proto.NotCoordinator})
		}
	}
}

// find lists the ids whose states match, in order.
func (s *shard) find(match func(*State) bool) (ids []string) {
	for id, known := range s.slots { // order-free: sorted below
		if match(known.state) {
			ids = append(ids, id)
		}
	}
	slices.Sort(ids)
	return ids
}

// write appends an id's next state, as Journal.Append does. If that decides a transaction,
// the markers follow once it is committed, even if done was told that this took too long.
func (s *shard) write(id string, next *State, cause event.DecisionCause, done func(proto.Status)) (applied bool) {
	next.UpdatedMs = s.env.Now().Millis()
	applied = s.journal.Append(s.journal.Batch(Entry{id, next}.record()), done)
	if applied && next.Phase.ending() {
		s.finish(id, cause)
	}
	return applied
}

// finish carries out a decision. Nothing else changes the id's state until it is complete.
func (s *shard) finish(id string, cause event.DecisionCause) {
	s.journal.Committed(func(status proto.Status) {
		if s.ended {
			return
		}
		if status.Failed() {
			s.later(func() { s.finish(id, cause) })
			return
		}
		state := s.slots[id].state
		s.env.Emit(event.TransactionDecided{
			TransactionalID: id, Commit: state.Phase == PrepareCommit, Cause: cause,
			Partitions: len(state.Partitions), OpenMs: state.UpdatedMs - state.StartedMs,
		})
		s.markers.deliver(&ending{shard: s, id: id, state: state})
	})
}

// complete records that all the markers are written, and serves the requests that waited.
// Their answers follow it in the log, so they need not wait for it to be committed.
func (s *shard) complete(id string) {
	known := s.slots[id]
	next := *known.state
	completed := event.TransactionCompleted{TransactionalID: id, Commit: next.Phase == PrepareCommit, Partitions: len(next.Partitions)}
	if next.Phase, next.Partitions = CompleteAbort, nil; completed.Commit {
		next.Phase = CompleteCommit
	}
	if !s.write(id, &next, "", func(proto.Status) {}) {
		s.later(func() { s.complete(id) })
		return
	}
	s.env.Emit(completed)
	held := known.held
	known.held = nil
	for _, r := range held {
		s.serve(r)
	}
}

func (s *shard) later(again func()) {
	s.env.After(journalRetryDelay, func() {
		if !s.ended {
			again()
		}
	})
}
