package replica

import (
	"time"

	"github.com/glasslog/glasslog/internal/core/event"
	"github.com/glasslog/glasslog/internal/core/log"
	"github.com/glasslog/glasslog/internal/core/record"
)

// startUpkeep runs Kafka's periodic tasks, each on one timer for all replicas.
func (s *Set) startUpkeep() {
	s.every(s.settings.ReplicaLagTime/2, s.eachReplica((*Replica).checkFollowers))
	s.every(s.settings.FlushSchedulerInterval, s.eachReplica((*Replica).flushIfOld))
	s.every(s.settings.RetentionCheckInterval, s.eachReplica((*Replica).applyRetention))
	s.every(s.settings.ProducerExpirationCheck, s.eachReplica((*Replica).expireProducers))
	s.restCleaner()
	s.scrubAfter(firstScrub)
	s.every(s.settings.WatermarkCheckpointInterval, func() {
		if s.watermarksChanged && !s.savingWatermarks {
			s.saveWatermarks(s.sorted(), s.settle)
		}
	})
}

func (s *Set) every(interval time.Duration, task func()) {
	s.Env.After(max(interval, time.Millisecond), func() {
		if s.closing == nil {
			task()
			s.every(interval, task)
		}
	})
}

func (s *Set) eachReplica(task func(*Replica)) func() {
	return func() {
		for _, r := range s.sorted() {
			if !r.paused {
				task(r)
			}
		}
	}
}

func (r *Replica) checkFollowers() {
	r.dropLaggards()
	r.advance() // one that was about to join may have stalled
}

func (r *Replica) flushIfOld() {
	if r.log.Synced() < r.log.End() && r.set.Env.Now().Sub(r.syncedAt) >= r.settings.FlushInterval {
		r.sync(func() {})
	}
}

// CleanupPaused reports whether nothing may be deleted for its age or size, or because it is superseded.
func (s *Set) CleanupPaused() bool { return s.settings.CleanupPaused }

func (r *Replica) applyRetention() {
	if !r.settings.Delete || r.set.settings.CleanupPaused {
		return
	}
	rule := log.Retention{Age: r.settings.Retention, Bytes: r.settings.RetentionBytes, Below: r.highWatermark}
	rule.Leaving = func(from record.Offset, due log.Deleted) {
		r.set.Env.Emit(event.SegmentsExpired{
			Partition: r.name, Broker: r.set.Self, From: from, To: r.log.Start(), Bytes: due.Bytes, ByAge: due.ByAge,
		})
	}
	r.log.DeleteExpired(rule, func(deleted log.Deleted, err error) {
		switch {
		case r.closed:
		case err != nil:
			r.set.writeFailed(err)
		case deleted.Segments > 0:
			r.boundsMoved()
		}
	})
}
