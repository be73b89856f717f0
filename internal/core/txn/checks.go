package txn

import (
	"slices"
	"time"

	"github.com/glasslog/glasslog/internal/core/event"
	"github.com/glasslog/glasslog/internal/core/host"
	"github.com/glasslog/glasslog/internal/core/proto"
	"github.com/glasslog/glasslog/internal/core/record"
)

// tombstonesPerBatch keeps a batch of the longest ids below the default max.message.bytes.
const tombstonesPerBatch = 30

// startChecks waits for the first shard, so that a broker without one has no timer.
func (c *Coordinator) startChecks() {
	if c.timeoutCheck == nil {
		c.every(&c.timeoutCheck, c.settings.TimeoutCheckInterval, (*shard).abortOverdue)
		c.every(&c.idsCheck, c.settings.IDCheckInterval, (*shard).expireIdle)
	}
}

func (c *Coordinator) every(timer *host.Timer, period time.Duration, check func(*shard)) {
	*timer = c.env.After(period, func() {
		c.every(timer, period, check)
		shards, _ := c.shards.Loaded()
		for _, s := range shards {
			check(s)
		}
	})
}

// abortOverdue aborts the transactions that have outlived their timeouts. One whose record
// is refused is found again by the next check.
func (s *shard) abortOverdue() {
	now := s.env.Now().Millis()
	overdue := func(state *State) bool { return state.Phase == Ongoing && state.StartedMs+int64(state.TimeoutMs) < now }
	for _, id := range s.find(overdue) {
		if !s.ended {
			s.write(id, s.slots[id].state.fenced(record.NoProducer), event.DecisionTimedOut, func(proto.Status) {})
		}
	}
}

func (s *shard) expireIdle() {
	now, expiry := s.env.Now().Millis(), s.settings.IDExpiry.Milliseconds()
	idle := func(state *State) bool {
		return state.Phase != Ongoing && !state.Phase.ending() && state.UpdatedMs <= now-expiry
	}
	for ids := range slices.Chunk(s.find(idle), tombstonesPerBatch) {
		tombstones := make([]record.Record, len(ids))
		for i, id := range ids {
			tombstones[i] = Entry{TransactionalID: id}.record()
		}
		s.journal.Append(s.journal.Batch(tombstones...), func(status proto.Status) {
			if !status.Failed() {
				s.env.Emit(event.TransactionalIDsExpired{Partition: s.journal.Partition(), Count: len(ids), ExpiryMs: expiry})
			}
		})
	}
}
