package controller

import (
	"slices"

	"github.com/glasslog/glasslog/internal/core/event"
	"github.com/glasslog/glasslog/internal/core/metadata"
	"github.com/glasslog/glasslog/internal/core/proto"
)

// policy is the settings that bear on one partition's elections.
type policy struct {
	minISR  int
	elr     bool
	safe    bool
	unclean bool // any replica may lead when no better one can
}

// election works out a partition's next state. It is a pure function of its fields.
type election struct {
	policy
	from *metadata.Partition
	// usable reports whether a broker is in service once this change is applied.
	usable func(proto.NodeID) bool
	// isr is the ISR wanted, and may be empty.
	isr []proto.NodeID
	// suspect is a broker that may have lost data, or NoNode.
	suspect proto.NodeID
	// longest is the replica that a survey found to have the most, or NoNode.
	longest proto.NodeID
	// preferred moves the lead to the first replica if it can.
	preferred bool
}

// run returns the next state, with the partition epoch not yet raised, and the rule by which
// its leader leads.
func (e election) run() (metadata.Partition, event.Election) {
	next := *e.from
	next.ISR = e.isr
	// A partition that lost its ISR before ELR was switched off still needs its ELR.
	if e.elr || len(e.from.ISR) == 0 {
		next.ELR, next.LastKnownELR = e.eligible()
	}
	leader, rule := e.choose(&next)
	if leader != e.from.Leader {
		next.Leader, next.LeaderEpoch = leader, next.LeaderEpoch+1
	}
	switch {
	case leader == proto.NoNode:
		if !e.elr && len(next.ISR) == 0 {
			next.ISR = e.from.ISR // the last member stays listed, as the one that may lead
		}
		return next, rule
	case rule == event.AnyReplica || rule == event.LastKnownLeader:
		next.ISR, next.ELR, next.LastKnownELR = []proto.NodeID{leader}, nil, nil
	case len(next.ISR) == 0:
		next.ISR, next.ELR = []proto.NodeID{leader}, without(next.ELR, leader)
		next.LastKnownELR = without(next.LastKnownELR, leader)
	}
	if !e.elr || len(next.ISR) >= e.minISR {
		next.ELR, next.LastKnownELR = nil, nil
	} else if !e.safe {
		next.LastKnownELR = nil
	}
	return next, rule
}

// eligible gives the ELR and the last known ELR that go with the ISR wanted. Kafka keeps
// only the last leader in the second; durability=safe keeps all who would be eligible but
// for an unclean restart, since any of them may have the most.
func (e election) eligible() (elr, lastKnown []proto.NodeID) {
	if len(e.isr) >= e.minISR {
		return nil, nil
	}
	complete := slices.Concat(e.from.ISR, e.from.ELR)
	elr = sortedSet(without(without(complete, e.isr...), e.suspect))
	switch {
	case e.safe:
		lastKnown = sortedSet(without(without(slices.Concat(complete, e.from.LastKnownELR), e.isr...), elr...))
	case len(e.isr) > 0 || len(e.from.ISR) == 0:
		lastKnown = e.from.LastKnownELR
	case e.from.Leader != proto.NoNode:
		lastKnown = []proto.NodeID{e.from.Leader}
	default:
		lastKnown = e.from.ISR // the member that stayed listed while ELR was off
	}
	return elr, lastKnown
}

// choose applies the rules in order. Within a rule, the order of the replicas decides.
func (e election) choose(next *metadata.Partition) (proto.NodeID, event.Election) {
	complete, rule := next.ISR, event.FromISR
	if len(complete) == 0 {
		complete, rule = next.ELR, event.FromELR
	}
	fit := func(id proto.NodeID) bool { return slices.Contains(complete, id) && e.usable(id) }
	switch first := slices.IndexFunc(next.Replicas, fit); {
	case first == 0 && e.preferred && rule == event.FromISR:
		return next.Replicas[0], event.Preferred
	case fit(e.from.Leader):
		return e.from.Leader, rule
	case first >= 0:
		return next.Replicas[first], rule
	}
	switch {
	case len(complete) > 0 || len(next.LastKnownELR) == 0:
	case !e.needsSurvey(next):
		if e.usable(next.LastKnownELR[0]) {
			return next.LastKnownELR[0], event.LastKnownLeader
		}
	case e.longest != proto.NoNode:
		return e.longest, event.LongestLog
	}
	if first := slices.IndexFunc(next.Replicas, e.usable); e.unclean && first >= 0 {
		return next.Replicas[first], event.AnyReplica
	}
	return proto.NoNode, ""
}

// needsSurvey reports whether p's next leader is found by comparing logs. More than one
// last known replica outside durability=safe is left from when it was on.
func (pol policy) needsSurvey(p *metadata.Partition) bool {
	if len(p.ISR) > 0 || len(p.ELR) > 0 || len(p.LastKnownELR) == 0 {
		return false
	}
	return pol.safe && len(p.Replicas) > 1 || len(p.LastKnownELR) > 1
}

// without returns a new list, which is nil if empty.
func without(ids []proto.NodeID, unwanted ...proto.NodeID) []proto.NodeID {
	var kept []proto.NodeID
	for _, id := range ids {
		if !slices.Contains(unwanted, id) {
			kept = append(kept, id)
		}
	}
	return kept
}

// sortedSet sorts ids in place and drops repeats.
func sortedSet(ids []proto.NodeID) []proto.NodeID {
	slices.Sort(ids)
	return slices.Compact(ids)
}
