package group

import (
	"github.com/glasslog/glasslog/internal/core/proto"
	"github.com/glasslog/glasslog/internal/core/view"
)

// Tally is what monitoring adds up about a group. Unlike View it can be taken one group at a time.
// Nothing in it is sorted, so the engine itself must not act on it.
type Tally struct {
	Name      string
	State     proto.GroupState
	Members   int
	Committed []view.Position
}

// Names lists the groups. Like TallyOf it is no method, so that a program which never asks does
// not carry it.
func Names(c *Coordinator) (names []string) {
	shards, _ := c.shards.Loaded()
	for _, s := range shards {
		for name := range s.groups { // order-free: they are only tallied
			names = append(names, name)
		}
	}
	return names
}

// TallyOf reports false for a group that is not here.
func TallyOf(c *Coordinator, name string) (Tally, bool) {
	s, status := c.shardOf(name)
	if status.Failed() || s.groups[name] == nil {
		return Tally{}, false
	}
	g := s.groups[name]
	tally := Tally{Name: name, State: g.state, Members: len(g.members), Committed: make([]view.Position, 0, len(g.offsets))}
	for partition := range g.offsets { // order-free: they are only added up
		if o := g.committed(partition); o != nil {
			tally.Committed = append(tally.Committed, view.Position{TopicPartition: partition, Offset: o.Offset.Offset})
		}
	}
	return tally, true
}
