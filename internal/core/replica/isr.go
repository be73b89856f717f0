package replica

import (
	"slices"
	"time"

	"github.com/glasslog/glasslog/internal/core/event"
	"github.com/glasslog/glasslog/internal/core/host"
	"github.com/glasslog/glasslog/internal/core/proto"
	"github.com/glasslog/glasslog/internal/core/record"
	"github.com/glasslog/glasslog/internal/core/view"
)

// follower is what a leader knows of another replica.
type follower struct {
	id proto.NodeID
	// brokerEpoch is the incarnation that reported end. A later one may have lost data.
	brokerEpoch proto.BrokerEpoch
	end         record.Offset
	cursor      *cursor
	// start and cleaned are its log's, or 0 until it has told them.
	start, cleaned record.Offset

	// caughtUpAt is the latest time at which the leader's log held nothing that this
	// follower lacks now.
	caughtUpAt host.Time
	knownSince host.Time // stands in for caughtUpAt in reports, until there is one
	fetchedAt  host.Time
	endAtFetch record.Offset // the leader's, at fetchedAt
}

func (r *Replica) newFollower(id proto.NodeID) *follower {
	f := &follower{id: id, brokerEpoch: proto.NoBrokerEpoch, end: record.NoOffset, endAtFetch: r.log.End(), knownSince: r.set.Env.Now()}
	if r.inISR(id) {
		f.caughtUpAt = r.set.Env.Now()
	}
	return f
}

// noteFetch records a fetch from offset. Under steady writes a follower is never quite at
// the end, so it also counts as caught up if it has all that was there at its last fetch.
func (f *follower) noteFetch(offset, leaderEnd record.Offset, at host.Time) {
	switch {
	case offset >= leaderEnd:
		f.caughtUpAt = max(f.caughtUpAt, at)
	case offset >= f.endAtFetch:
		f.caughtUpAt = max(f.caughtUpAt, f.fetchedAt)
	}
	f.end, f.fetchedAt, f.endAtFetch = offset, at, leaderEnd
}

// creditIdleFetches counts the fetches that left this partition unnamed because nothing had
// changed. It runs before each append, so that an idle partition costs nothing per fetch.
func (f *follower) creditIdleFetches(leaderEnd record.Offset) {
	if f.cursor != nil && f.end == leaderEnd {
		f.noteFetch(f.end, leaderEnd, f.cursor.feed.fetchedAt)
	}
}

func (r *Replica) keepingUp(f *follower) bool {
	return f.end == r.log.End() || f.caughtUpAt != 0 && r.set.Env.Now().Sub(f.caughtUpAt) <= r.set.settings.ReplicaLagTime
}

// stragglers are the followers that are on their way out of the ISR, for a picture.
func (r *Replica) stragglers() []view.Straggler {
	if r.leading == nil {
		return nil
	}
	var all []view.Straggler
	for _, f := range r.leading.followers {
		if behind := r.behindFor(f); behind >= time.Second && f.end != r.log.End() && r.inISR(f.id) {
			all = append(all, view.Straggler{Broker: f.id, BehindMs: behind.Milliseconds(), LimitMs: r.set.settings.ReplicaLagTime.Milliseconds()})
		}
	}
	return all
}

func (r *Replica) behindFor(f *follower) time.Duration {
	return r.set.Env.Now().Sub(max(f.caughtUpAt, f.knownSince))
}

// mayJoin reports whether the incarnation that the leader has heard from is in service.
func (r *Replica) mayJoin(f *follower) bool {
	broker := r.set.image.Broker(f.id)
	return broker != nil && !broker.Fenced && broker.Epoch == f.brokerEpoch
}

// considerJoining proposes a follower that has just fetched for the ISR, if it has everything
// that is committed. A new leader's watermark can be stale, so the epoch's start counts too.
func (r *Replica) considerJoining(f *follower) {
	l := r.leading
	if l.proposal != nil || r.inISR(f.id) || !r.mayJoin(f) || f.end < max(r.highWatermark, l.start) {
		return
	}
	r.set.Env.Emit(event.FollowerCaughtUp{
		Partition: r.name, Follower: f.id, FollowerEnd: f.end, HighWatermark: r.highWatermark,
	})
	r.propose(append(slices.Clone(r.state.ISR), f.id), f)
}

// dropLaggards proposes an ISR without the followers that have fallen behind. They go on
// holding the watermark back until the controller agrees.
func (r *Replica) dropLaggards() {
	l := r.leading
	if l == nil || l.proposal != nil {
		return
	}
	isr := slices.Clone(r.state.ISR)
	for _, f := range l.followers {
		if !r.inISR(f.id) || r.keepingUp(f) {
			continue
		}
		r.set.Env.Emit(event.FollowerLagging{
			Partition: r.name, Follower: f.id, FollowerEnd: f.end, LeaderEnd: r.log.End(),
			BehindMs: r.behindFor(f).Milliseconds(),
			LimitMs:  r.set.settings.ReplicaLagTime.Milliseconds(),
		})
		isr = slices.DeleteFunc(isr, func(id proto.NodeID) bool { return id == f.id })
	}
	if len(isr) < len(r.state.ISR) {
		r.propose(isr, nil)
	}
}
