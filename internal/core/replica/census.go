package replica

import (
	"math/bits"
	"slices"

	"github.com/glasslog/glasslog/internal/core/proto"
	"github.com/glasslog/glasslog/internal/core/record"
)

// Census counts a broker's replicas for its operator.
type Census struct {
	// Unusable logs had no room to open. Damaged ones wait for a repair.
	Unusable, Damaged int
	TopicBytes        map[string]int64 // of each topic with a replica here

	// The rest is about the partitions that the broker leads.
	Leading, UnderReplicated, UnderMinISR, Moving int
	// ToCopy estimates the bytes that the new replicas of moving partitions still lack.
	ToCopy      int64
	FollowerLag map[proto.NodeID]int64 // offsets
}

// CountLogs gives the logs that are open, and those that a job is opening or removing. Like
// TakeCensus it is no method, so that a program which never asks does not carry it.
func CountLogs(s *Set) (open, busy int) { return len(s.replicas), len(s.busy) }

// TakeCensus visits every replica, and changes nothing.
func TakeCensus(s *Set) Census {
	c := Census{Unusable: len(s.unusable), TopicBytes: map[string]int64{}, FollowerLag: map[proto.NodeID]int64{}}
	for _, r := range s.replicas { // order-free: it only adds up
		c.TopicBytes[r.name.Topic] += r.log.Size()
		if len(r.repairs) > 0 {
			c.Damaged++
		}
		if r.leading != nil {
			c.addLeader(r)
		}
	}
	return c
}

func (c *Census) addLeader(r *Replica) {
	state := r.state
	c.Leading++
	if slices.ContainsFunc(state.Replicas, func(id proto.NodeID) bool { return !r.inISR(id) && !slices.Contains(state.Adding, id) }) {
		c.UnderReplicated++
	}
	if r.BelowMinISR() {
		c.UnderMinISR++
	}
	if len(state.Adding)+len(state.Removing) > 0 {
		c.Moving++
	}
	start, end := r.log.Start(), r.log.End()
	for _, f := range r.leading.followers {
		copying := slices.Contains(state.Adding, f.id) && !r.inISR(f.id)
		has := f.end
		if has == record.NoOffset && !copying {
			has = r.leading.start // it has not fetched in this epoch, so it lacks at least all since
		}
		behind := int64(end - min(max(has, start), end))
		c.FollowerLag[f.id] += behind
		if copying && behind > 0 {
			high, low := bits.Mul64(uint64(r.log.Size()), uint64(behind))
			share, _ := bits.Div64(high, low, uint64(end-start))
			c.ToCopy += int64(share)
		}
	}
}
