package replica

import (
	"slices"
	"time"

	"github.com/glasslog/glasslog/internal/core/event"
	"github.com/glasslog/glasslog/internal/core/host"
	"github.com/glasslog/glasslog/internal/core/proto"
	"github.com/glasslog/glasslog/internal/core/record"
)

// boundsMoved tells the other side of replication that the log's start or cleaned point has.
func (r *Replica) boundsMoved() {
	switch {
	case r.leading != nil:
		r.tellFollowers()
	case r.following != nil:
		r.following.move()
	}
}

// noteBounds takes in where a follower's log starts and how far it is compacted.
func (r *Replica) noteBounds(f *follower, position proto.ReplicaPosition) {
	was := *f
	f.start, f.cleaned = position.LogStartOffset, position.Cleaned
	if f.cleaned != was.cleaned {
		r.tellFollowers()
	}
	if f.start != was.start {
		r.checkDeletions()
	}
}

// followBounds has a follower's log start follow its leader's, as far as is committed here.
func (r *Replica) followBounds(result *proto.ReplicaFetchResult) {
	r.leaderCleaned = result.CleanedEverywhere
	start := min(result.LogStartOffset, r.highWatermark)
	if start <= r.log.Start() || r.followingStart {
		return
	}
	r.followingStart = true
	r.deleteBefore(start, true, func(error) { r.followingStart = false })
}

// copyStraddling handles a batch that begins before the log's end, as when a follower was
// reset to a log start inside one. It cannot cut and then ask again: it would be out of range.
func (r *Replica) copyStraddling(batches []byte) {
	epoch := r.state.LeaderEpoch
	r.cut(record.Batch(batches).BaseOffset(), func(to record.Offset, resume func(error)) {
		r.log.Truncate(to, func(err error) {
			var refused error
			if err == nil && !r.closed && r.state.LeaderEpoch == epoch {
				r.mustSync = min(r.mustSync, r.log.End())
				refused = r.grow(batches)
				r.syncIfDue()
			}
			if resume(err); refused != nil {
				r.set.writeFailed(refused)
				r.backOff(refused)
			}
		})
	})
}

func (r *Replica) deleteBefore(offset record.Offset, following bool, done func(error)) {
	from := r.log.Start()
	r.log.DeleteBefore(offset, func(err error) {
		moved := r.log.Start() > from
		if moved { // the records are gone, whatever has become of the replica
			r.set.Env.Emit(event.RecordsDeleted{Partition: r.name, Broker: r.set.Self, From: from, To: r.log.Start(), Following: following})
		}
		switch {
		case r.closed:
		case err != nil:
			r.set.writeFailed(err)
		case moved:
			r.boundsMoved()
			if sub := r.following; sub != nil && sub.fetcher.fetching {
				sub.fetcher.wake() // a request may be waiting at the leader for this news
			}
		}
		done(err)
	})
}

// deletion is a request to delete records that waits for the live replicas.
type deletion struct {
	replica  *Replica
	leading  *leadership
	offset   record.Offset
	deadline host.Time
	timer    host.Timer
	done     func(record.Offset, proto.Status)
}

// DeleteRecords moves a leader's log start up to offset, or to the high watermark if that is
// -1. Once every live replica has followed it gives done their lowest start. After a timeout
// the deletion still goes on. done may run before DeleteRecords returns.
func (r *Replica) DeleteRecords(offset record.Offset, timeout time.Duration, done func(low record.Offset, status proto.Status)) {
	if offset == record.NoOffset {
		offset = r.highWatermark
	}
	var refusal proto.Status
	switch {
	case !r.settings.Delete:
		refusal = proto.PolicyViolation.Status("Records of partition %s can not be deleted due to the configured policy", r.name)
	case offset < 0:
		refusal = proto.OffsetOutOfRange.Status("The offset %d for partition %s is not valid", offset, r.name)
	case offset > r.highWatermark:
		refusal = proto.OffsetOutOfRange.Status("Cannot increment the log start offset to %d of partition %s since it is larger than the high watermark %d",
			offset, r.name, r.highWatermark)
	}
	if refusal.Failed() {
		done(record.NoOffset, refusal)
		return
	}
	d := &deletion{replica: r, leading: r.leading, offset: offset, deadline: r.set.Env.Now().Add(timeout), done: done}
	r.deleteBefore(offset, false, func(err error) {
		if err != nil && r.leading == d.leading {
			done(record.NoOffset, proto.StatusOf(err, proto.KafkaStorageError))
			return
		}
		d.check()
	})
}

func (r *Replica) lowWatermark() record.Offset {
	low := r.log.Start()
	for _, f := range r.leading.followers {
		if broker := r.set.image.Broker(f.id); broker != nil && !broker.Fenced && slices.Contains(r.state.Replicas, f.id) {
			low = min(low, f.start)
		}
	}
	return low
}

func (r *Replica) checkDeletions() {
	waiting := r.leading.deletions
	r.leading.deletions = nil
	for _, d := range waiting {
		d.timer.Stop()
		d.check()
	}
}

// check answers or waits. It also runs on a timer, to notice a fenced follower or a lost lead.
func (d *deletion) check() {
	r := d.replica
	left := d.deadline.Sub(r.set.Env.Now())
	switch {
	case r.leading != d.leading:
		d.done(record.NoOffset, proto.Status{Code: proto.NotLeaderOrFollower})
	case r.lowWatermark() >= d.offset:
		d.done(r.lowWatermark(), proto.Status{})
	case left <= 0:
		d.done(record.NoOffset, proto.Status{Code: proto.RequestTimedOut})
	default:
		d.leading.deletions = append(d.leading.deletions, d)
		d.timer = r.set.Env.After(min(left, r.set.settings.ReplicaFetchWait), func() {
			d.leading.deletions = slices.DeleteFunc(d.leading.deletions, func(other *deletion) bool { return other == d })
			d.check()
		})
	}
}
