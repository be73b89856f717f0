package replica

import (
	"cmp"
	"errors"
	"slices"
	"time"

	"github.com/glasslog/glasslog/internal/core/config"
	"github.com/glasslog/glasslog/internal/core/event"
	"github.com/glasslog/glasslog/internal/core/host"
	"github.com/glasslog/glasslog/internal/core/log"
	"github.com/glasslog/glasslog/internal/core/order"
	"github.com/glasslog/glasslog/internal/core/record"
)

func (s *Set) restCleaner() {
	s.Env.After(max(s.settings.CleanerBackoff, time.Millisecond), s.runCleaner)
}

// runCleaner compacts the logs that are due, dirtiest first and one at a time, and rests
// once a round gets nowhere.
func (s *Set) runCleaner() {
	if s.closing != nil || !s.settings.CleanerEnable {
		return
	}
	type candidate struct {
		replica *Replica
		share   int64
	}
	var due []candidate
	for _, r := range s.sorted() {
		if dirt, ok := r.compactionDue(); ok {
			due = append(due, candidate{r, dirt.Share(int64(config.Whole))})
		}
	}
	order.Stable(due, func(a, b candidate) int { return cmp.Compare(b.share, a.share) })
	again := false
	host.Each(len(due), func(i int, next func()) {
		due[i].replica.compact(func(progressed bool) {
			again = again || progressed
			next()
		})
	}, func() {
		if again {
			s.runCleaner()
		} else {
			s.restCleaner()
		}
	})
}

func (r *Replica) compaction() log.Compaction {
	rule := log.Compaction{
		Below: r.LastStable(), PurgeBelow: r.log.End(),
		TombstoneRetention: r.settings.TombstoneRetention,
		MinLag:             r.settings.MinCompactionLag, MaxLag: r.settings.MaxCompactionLag,
		BufferBytes: r.set.settings.CleanerBufferBytes,
	}
	if r.set.settings.Safe {
		rule.PurgeBelow = r.cleanedEverywhere()
	}
	return rule
}

// cleanedEverywhere is how far every replica is known to have compacted. That a replica has
// a tombstone is not enough: it could lose it to a power cut and keep the value before it.
func (r *Replica) cleanedEverywhere() record.Offset {
	if r.leading == nil {
		return r.leaderCleaned
	}
	bound := r.log.Cleaned()
	for _, f := range r.leading.followers {
		if slices.Contains(r.state.Replicas, f.id) {
			bound = min(bound, f.cleaned)
		}
	}
	return bound
}

func (r *Replica) compactionDue() (log.Dirt, bool) {
	if !r.settings.Compact || r.set.settings.CleanupPaused || r.paused || r.closed || r.uncleanable || len(r.repairs) > 0 {
		return log.Dirt{}, false
	}
	dirt := r.log.Dirt(r.compaction())
	return dirt, dirt.Overdue || dirt.Share(int64(config.Whole)) > int64(r.settings.MinDirty)
}

func (r *Replica) compact(done func(progressed bool)) {
	dirt, due := r.compactionDue()
	if !due {
		done(false)
		return
	}
	r.compacting = true
	r.log.Compact(r.compaction(), func(c log.Compacted, err error) {
		r.compacting = false
		switch {
		case r.closed || errors.Is(err, log.ErrChanged):
		case errors.Is(err, log.ErrDamaged):
			r.uncleanable = true
			r.set.Env.Emit(event.CompactionFailed{Partition: r.name, Broker: r.set.Self, Error: err.Error()})
		case err != nil:
			r.set.writeFailed(err)
		default:
			r.set.Env.Emit(event.LogCompacted{
				Partition: r.name, Broker: r.set.Self, From: c.From, To: c.To,
				DirtyPercent: int(dirt.Share(100)), Overdue: dirt.Overdue,
				Removed: c.Removed, Purged: c.Purged, Held: c.Held, BytesBefore: c.BytesBefore, BytesAfter: c.BytesAfter,
			})
			r.boundsMoved()
		}
		done(c.To > c.From)
	})
}
