package replica

import (
	"slices"

	"github.com/glasslog/glasslog/internal/core/proto"
	"github.com/glasslog/glasslog/internal/core/record"
)

// leadership is what a replica knows for one epoch as leader, and forgets when it ends.
type leadership struct {
	epoch record.Epoch
	// start is where the epoch began. Earlier leaders may have committed up to here.
	start     record.Offset
	followers []*follower
	proposal  *proposal
	waiting   []*Write // under acks=all, in offset order
	deletions []*deletion
	tenant    Tenant
	gates     map[record.ProducerID]*gate
}

// lead starts an epoch as leader, or carries on with a changed ISR or settings.
func (r *Replica) lead() {
	if r.leading == nil {
		r.leading = &leadership{epoch: r.state.LeaderEpoch, start: r.log.End()}
		if admit := r.set.tenants[r.name.Topic]; admit != nil {
			r.leading.tenant = admit(r)
		}
	}
	l := r.leading
	if l.proposal != nil && l.proposal.base != r.state.Epoch {
		l.proposal = nil // whether or not it was accepted, it can no longer be
	}
	if l.proposal == nil && r.set.settings.Safe && r.state.Survivor() == r.set.Self {
		r.proposeOnceSynced()
	}
	for _, id := range r.state.Replicas {
		if id != r.set.Self && l.follower(id) == nil {
			l.followers = append(l.followers, r.newFollower(id))
		}
	}
	for _, f := range l.followers {
		if f.cursor != nil {
			f.cursor.watchIfOutsideISR()
		} else if feed := r.set.feeds[f.id]; feed != nil {
			feed.resume(r.name)
		}
	}
	r.advance()
}

// renew goes from one epoch straight into the next, as after a reassignment, and so forgets
// the replicas that were removed. Nobody else has led, so the writes that wait can stand.
func (r *Replica) renew() {
	waiting := r.leading.waiting
	r.leading.waiting = nil
	r.resign()
	r.leading = &leadership{epoch: r.state.LeaderEpoch, start: r.log.End(), waiting: waiting}
}

func (r *Replica) resign() {
	l := r.leading
	r.leading = nil
	for _, f := range l.followers {
		if f.cursor != nil {
			f.cursor.unbind()
		}
	}
	if l.tenant != nil {
		l.tenant.Resigned()
	}
	r.closeGates(l)
	for _, write := range l.waiting {
		write.Abandon(proto.NotLeaderOrFollower)
	}
	r.wakeReaders()
}

func (l *leadership) follower(id proto.NodeID) *follower {
	for _, f := range l.followers {
		if f.id == id {
			return f
		}
	}
	return nil
}

// advance moves the high watermark as far as the ISR allows.
func (r *Replica) advance() {
	l := r.leading
	// Below the minimum the watermark stands still. That is what keeps the replicas that
	// left the ISR in this state eligible to lead.
	if l == nil || r.BelowMinISR() {
		return
	}
	reached := r.vouchedEnd()
	for _, f := range l.followers {
		if f.end < reached && r.waitsFor(f) {
			reached = f.end
		}
	}
	if reached <= r.highWatermark {
		return
	}
	r.setHighWatermark(reached)
	r.tellFollowers()
	r.wakeReaders()
	for len(l.waiting) > 0 && l.waiting[0].end <= reached {
		write := l.waiting[0]
		l.waiting[0], l.waiting = nil, l.waiting[1:]
		write.finish(proto.Status{})
	}
}

// waitsFor reports whether f holds the high watermark back. One that has only been proposed
// does, since the controller may have accepted it and could elect it. So does one that is
// about to qualify, which otherwise might never reach a moving watermark.
func (r *Replica) waitsFor(f *follower) bool {
	p := r.leading.proposal
	return r.inISR(f.id) || p != nil && p.joining == f || r.keepingUp(f) && r.mayJoin(f) && !r.withholds(f)
}

// BelowMinISR reports whether the ISR is too small for anything more to be committed.
func (r *Replica) BelowMinISR() bool { return len(r.state.ISR) < r.minISR() }

func (r *Replica) inISR(id proto.NodeID) bool { return slices.Contains(r.state.ISR, id) }

func (r *Replica) tellFollowers() {
	for _, f := range r.leading.followers {
		if f.cursor != nil {
			f.cursor.notify()
		}
	}
}
