package replica

import (
	"time"

	"github.com/glasslog/glasslog/internal/core/config"
	"github.com/glasslog/glasslog/internal/core/host"
)

const (
	// throttleSlice is how much of its rate a leader sends at once, so that a move shares a
	// link with live traffic and does not take turns with it.
	throttleSlice = 20 * time.Millisecond
	// throttleCredit is how much of an unused rate can be saved up.
	throttleCredit = 250 * time.Millisecond
	// throttleMemory is how long in-sync traffic counts: the span of Kafka's quota windows.
	throttleMemory = 11 * time.Second
)

// throttle paces the replication of one broker's listed replicas, in one direction. All their
// traffic counts, but only those outside the ISR wait. So a rate below what the producers
// write leaves nothing for a move.
type throttle struct {
	env  host.Env
	rate int64
	// paidAt is when the bytes counted so far would have been through at the rate.
	paidAt  host.Time
	waiting []func()
	timer   host.Timer
}

func (t *throttle) count(bytes int, inSync bool) {
	now := t.env.Now()
	paidAt := max(t.paidAt, now.Add(-throttleCredit)).Add(time.Duration(int64(bytes) * int64(time.Second) / t.rate))
	if inSync {
		paidAt = min(paidAt, max(t.paidAt, now.Add(throttleMemory)))
	}
	t.paidAt = paidAt
}

func (t *throttle) exceeded() bool { return t.paidAt > t.env.Now() }

// slice is the most that one fetch gets of one partition, unless its first batch is larger.
func (t *throttle) slice() int64 { return max(t.rate/int64(time.Second/throttleSlice), 1) }

// wait calls again when it is worth looking again.
func (t *throttle) wait(again func()) {
	t.waiting = append(t.waiting, again)
	if t.timer == nil {
		t.timer = t.env.After(t.paidAt.Sub(t.env.Now()), t.release)
	}
}

func (t *throttle) release() {
	waiting := t.waiting
	t.waiting, t.timer = nil, nil
	for _, again := range waiting {
		again()
	}
}

// review follows new metadata, which may have changed the rate, the lists or an ISR.
func (t *throttle) review(env host.Env, rate int64) {
	if t.env = env; rate != t.rate {
		t.rate, t.paidAt = rate, 0
	}
	if t.timer != nil {
		t.timer.Stop()
		t.timer = env.After(0, t.release)
	}
}

func (r *Replica) findThrottles() {
	s := r.set
	listed := func(t *throttle, list config.Replicas) *throttle {
		if t.rate == config.Unthrottled || !list.Has(r.name.Partition, s.Self) {
			return nil
		}
		return t
	}
	r.sending, r.receiving = listed(&s.sending, r.settings.LeaderThrottled), listed(&s.receiving, r.settings.FollowerThrottled)
}

// withholds reports whether the leader's throttle keeps records from f for now.
func (r *Replica) withholds(f *follower) bool {
	return r.sending != nil && !r.inISR(f.id) && r.sending.exceeded()
}

// awaitThrottle has a cursor that is being kept waiting look again later.
func (c *cursor) awaitThrottle() {
	if r := c.replica; r != nil && !c.throttled && r.withholds(c.follower) {
		c.throttled = true
		r.sending.wait(func() {
			if c.throttled = false; c.replica != nil {
				c.notify()
			}
		})
	}
}

// holdBack stops a follower fetching while its throttle says so, and reports whether it does.
func (r *Replica) holdBack() bool {
	if r.receiving == nil || r.inISR(r.set.Self) || !r.receiving.exceeded() {
		return false
	}
	if r.following != nil {
		r.following.fetcher.remove(r)
	}
	if !r.heldBack {
		r.heldBack = true
		r.receiving.wait(func() {
			r.heldBack = false
			r.takeRole()
		})
	}
	return true
}
