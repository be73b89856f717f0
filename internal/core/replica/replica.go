// Package replica keeps a broker's copies of partitions in step with their leaders.
//
// A Set holds one broker's replicas and gives each the role that the metadata names. A leader
// appends, feeds its followers, moves the high watermark and proposes ISR changes. A follower
// fetches, and truncates where the leader's epochs say that the two logs part.
//
// Always: log start <= high watermark <= log end. Whatever waits on a leader is bound to its
// epoch and fails when that epoch ends.
package replica

import (
	"container/list"
	"slices"

	"github.com/glasslog/glasslog/internal/core/config"
	"github.com/glasslog/glasslog/internal/core/host"
	"github.com/glasslog/glasslog/internal/core/log"
	"github.com/glasslog/glasslog/internal/core/metadata"
	"github.com/glasslog/glasslog/internal/core/proto"
	"github.com/glasslog/glasslog/internal/core/record"
	"github.com/glasslog/glasslog/internal/core/view"
)

// Replica is one broker's copy of one partition.
type Replica struct {
	set      *Set
	name     proto.TopicPartition
	log      *log.Log
	state    *metadata.Partition
	settings *config.Topic

	highWatermark record.Offset
	readers       list.List // of func(), called when the high watermark or the leader changes

	// syncAlways is durability=safe at work on a partition that replication alone cannot protect.
	syncAlways bool
	// mustSync is how far the log has to be durable before this replica vouches for its end.
	mustSync record.Offset
	syncedAt host.Time

	leaderCleaned  record.Offset // how far all replicas have compacted, by a leader's last word
	followingStart bool          // the log start is on its way to the leader's
	uncleanable    bool
	compacting     bool
	repairs        map[record.Offset]*repair // by segment

	sending, receiving *throttle // nil unless one applies
	heldBack           bool      // it waits for receiving

	// At most one of these is set.
	leading   *leadership
	following *subscription
	paused    bool // a follower is cutting its log or backing off, and takes no role meanwhile
	closed    bool
}

// update takes in the controller's latest word on the partition.
func (r *Replica) update(state *metadata.Partition, settings *config.Topic) {
	r.state, r.settings = state, settings
	r.log.Configure(logOptions(settings))
	r.syncAlways = r.set.settings.Safe && (r.minISR() < 2 || r.sharesMachine() || state.Survivor() == r.set.Self)
	r.findThrottles()
	r.takeRole()
	r.syncIfDue()
}

func logOptions(settings *config.Topic) log.Options {
	options := log.Options{SegmentBytes: settings.SegmentBytes, SegmentAge: settings.SegmentAge}
	if settings.Compact {
		options.SegmentAge = min(options.SegmentAge, settings.MaxCompactionLag)
	}
	return options
}

func (r *Replica) minISR() int { return r.state.MinISR(r.settings) }

func (r *Replica) sharesMachine() bool {
	var machines []string
	for _, id := range r.state.Replicas {
		if broker := r.set.image.Broker(id); broker != nil {
			if slices.Contains(machines, broker.Machine) {
				return true
			}
			machines = append(machines, broker.Machine)
		}
	}
	return false
}

// takeRole makes the replica lead, follow or rest, as its state says.
func (r *Replica) takeRole() {
	leader := r.state.Leader
	if r.paused || r.closed || !r.set.registered() {
		leader = proto.NoNode
	}
	if l := r.leading; l != nil && l.tenant == nil && leader == r.set.Self && l.epoch+1 == r.state.LeaderEpoch {
		r.renew()
	}
	if r.leading != nil && (leader != r.set.Self || r.leading.epoch != r.state.LeaderEpoch) {
		r.resign()
	}
	if sub := r.following; sub != nil && (leader != sub.fetcher.leader || sub.epoch != r.state.LeaderEpoch) {
		sub.fetcher.remove(r)
	}
	switch {
	case leader == r.set.Self:
		r.lead()
	case leader != proto.NoNode && r.following == nil && !r.holdBack():
		r.set.fetcherFor(leader).add(r)
	}
}

// syncIfDue starts the sync that the durability mode or flush.messages asks for.
func (r *Replica) syncIfDue() {
	unsynced := int64(r.log.End() - max(r.log.Synced(), r.mustSync))
	if unsynced > 0 && (r.syncAlways || unsynced >= r.settings.FlushMessages) {
		r.mustSync = r.log.End()
		r.sync(r.advance)
	}
}

// sync calls done once all that the log now holds is durable. A failure halts the broker.
func (r *Replica) sync(done func()) {
	r.syncedAt = r.set.Env.Now()
	r.log.Sync(func(err error) {
		if err != nil && !r.closed {
			r.set.halt(err)
			return
		}
		done()
	})
}

// owesSync reports whether a sync that the settings demand is still under way.
func (r *Replica) owesSync() bool { return r.log.Synced() < r.mustSync }

// vouchedEnd is how much of the log counts as held by this replica.
func (r *Replica) vouchedEnd() record.Offset {
	if r.owesSync() {
		return r.log.Synced()
	}
	return r.log.End()
}

func (r *Replica) setHighWatermark(offset record.Offset) {
	offset = max(min(offset, r.log.End()), r.log.Start())
	if offset != r.highWatermark {
		r.highWatermark = offset
		r.set.watermarksChanged = true
		r.log.Producers().Commit(offset)
	}
}

func (r *Replica) close(sync bool, done func(error)) {
	r.closed = true
	r.takeRole()
	r.log.Close(sync, done)
}

// View returns the replica's state, without its records.
func (r *Replica) View() view.Replica {
	return view.Replica{
		TopicID:       r.state.TopicID,
		Broker:        r.set.Self,
		Start:         r.log.Start(),
		End:           r.log.End(),
		HighWatermark: r.highWatermark,
		LastStable:    r.LastStable(),
		Synced:        r.log.Synced(),
		Cleaned:       r.log.Cleaned(),
		Bytes:         r.log.Size(),
		Epochs:        slices.Clone(r.log.Epochs()),
		Stragglers:    r.stragglers(),
	}
}
