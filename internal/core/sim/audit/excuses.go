package audit

import (
	"slices"
	"strconv"

	"github.com/glasslog/glasslog/internal/core/event"
	"github.com/glasslog/glasslog/internal/core/proto"
)

// standing is what the faults so far allow a partition.
type standing struct {
	// owing are the replicas that a fault may have robbed of committed records, until they are
	// electable again.
	owing []proto.NodeID
	// stripped says that every replica was owing at once. A move that adds more cannot undo that.
	stripped  bool
	mayLose   bool // an election has been allowed to lose records
	broken    bool // and did, so that there is no longer one history to hold anybody to
	reborn    bool // an earlier topic had its name
	compacted bool
	loosened  bool // its minimum ISR has been changed
}

func (s *standing) repay(broker proto.NodeID) {
	s.owing = slices.DeleteFunc(s.owing, func(id proto.NodeID) bool { return id == broker })
	s.stripped = s.stripped && len(s.owing) > 0
}

func (p *partition) replicasOwing() (n int) {
	for _, id := range p.state.Replicas {
		if slices.Contains(p.owing, id) {
			n++
		}
	}
	return n
}

// excuse reports whether a partition may differ from what it has committed, and if so gives it up.
// Broker is the one that differs, if any.
func (a *Auditor) excuse(p *partition, broker proto.NodeID) bool {
	// Without eligible leader replicas, the last member of the ISR is trusted whatever befell it.
	trusted := slices.Equal(p.state.ISR, []proto.NodeID{broker}) && slices.Contains(p.owing, broker) &&
		!a.cluster.Settings("").ForBroker().ELR
	p.broken = p.broken || p.mayLose || trusted
	return p.broken
}

// Broken counts the partitions that have lost records with an excuse.
func (a *Auditor) Broken() (n int) {
	for _, p := range a.partitions {
		if p.broken {
			n++
		}
	}
	return n
}

// Observe takes note of an event.
func (a *Auditor) Observe(e event.Event) {
	if a == nil {
		return
	}
	switch e := e.(type) {
	case event.FaultInjected:
		if e.Fault == event.PowerCut || e.Fault == event.Wipe {
			a.rob(e.Who, e.Fault == event.Wipe)
		}
	case event.DiskSet:
		a.badDisks[e.Who] = a.badDisks[e.Who] || e.Failed || e.Size > 0
		if e.Failed {
			a.rob(e.Who, false) // after a failed fsync, what was not synced is cut
		}
	case event.LeaderElected:
		if p := a.byName[e.Partition]; p != nil && a.mayLose(p, e) {
			p.mayLose = true
		}
	case event.ConfigChanged:
		for _, p := range a.partitions {
			p.loosened = p.loosened || e.Name == "min.insync.replicas"
		}
	case event.SegmentsExpired:
		if p := a.byName[e.Partition]; p != nil {
			p.deleted = max(p.deleted, e.To)
		}
	case event.RecordsDeleted:
		if p := a.byName[e.Partition]; p != nil {
			p.deleted = max(p.deleted, e.To)
		}
	case event.LogCompacted:
		if p := a.byName[e.Partition]; p != nil {
			delete(p.checked, e.Broker)
			// As in Kafka, a replica that is away may miss a tombstone or marker for good.
			p.broken = p.broken || e.Purged > 0 && !a.safe()
		}
	}
}

// Halted notes that a node has ended itself.
func (a *Auditor) Halted(who string, cause error) {
	if a != nil && !a.badDisks[who] {
		a.report(violation(Halt, "%s halted: %v", who, cause))
	}
}

func (a *Auditor) safe() bool { return a.cluster.Settings("").ForBroker().Safe }

func (a *Auditor) minISR(p *partition) int {
	return p.state.MinISR(a.cluster.Settings(p.name.Topic).ForTopic())
}

// rob notes that a broker has lost what it had not synced or, if wiped, everything.
func (a *Auditor) rob(who string, wiped bool) {
	id, err := strconv.Atoi(who)
	if err != nil {
		return // a controller syncs all it says, and a client has no disk
	}
	for _, p := range a.partitions {
		syncs := a.safe() && a.minISR(p) < 2 && !p.loosened || a.cluster.Settings(p.name.Topic).ForTopic().FlushMessages == 1
		if (wiped || !syncs) && !slices.Contains(p.owing, proto.NodeID(id)) {
			p.owing = append(p.owing, proto.NodeID(id))
			p.stripped = p.stripped || p.replicasOwing() >= len(p.state.Replicas)
		}
	}
}

// mayLose reports whether an election is allowed to lose committed records.
func (a *Auditor) mayLose(p *partition, e event.LeaderElected) bool {
	owing := p.replicasOwing()
	switch {
	case !e.Rule.Unclean():
		return false
	case e.Rule == event.AnyReplica:
		return true
	case a.safe():
		return owing >= a.minISR(p) || owing > 0 && (p.loosened || p.stripped)
	}
	return slices.Contains(p.owing, e.Leader)
}
