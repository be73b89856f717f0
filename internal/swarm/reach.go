package swarm

import (
	"github.com/glasslog/glasslog/internal/core/event"
	"github.com/glasslog/glasslog/internal/core/proto"
	"github.com/glasslog/glasslog/internal/core/sim"
)

// branch is a rare turn of the engine, known by the event that it emits.
type branch struct {
	name  string
	taken func(event.Event) bool
}

func when[E event.Event](name string, holds func(E) bool) branch {
	return branch{name, func(e event.Event) bool {
		typed, ok := e.(E)
		return ok && (holds == nil || holds(typed))
	}}
}

func elected(name string, rule event.Election) branch {
	return when(name, func(e event.LeaderElected) bool { return e.Rule == rule })
}

func refused(name string, code proto.ErrorCode) branch {
	return when(name, func(e event.WriteRefused) bool { return e.Code == code })
}

var branches = []branch{
	elected("an eligible replica is elected", event.FromELR),
	elected("the longest log is elected", event.LongestLog),
	elected("the last known leader is elected", event.LastKnownLeader),
	elected("any replica is elected", event.AnyReplica),
	elected("the preferred replica is elected", event.Preferred),
	when[event.LogTruncated]("a follower truncates", nil),
	when[event.LogReset]("a follower starts its log again", nil),
	when[event.FollowerLagging]("a leader drops a follower", nil),
	when[event.TailCut]("a torn tail is cut", nil),
	when[event.MetadataTailCut]("a torn metadata write is cut", nil),
	when[event.VoterReplaced]("a wiped controller votes again", nil),
	when("a disk fails and its broker halts", func(e event.DiskFailed) bool { return e.Halting }),
	when("a disk fills and its broker goes on", func(e event.DiskFailed) bool { return !e.Halting }),
	when[event.WriteUnconfirmed]("a waiting write is given up", nil),
	when[event.DuplicateDropped]("a retry is known as one", nil),
	when[event.SequencesRestarted]("a producer starts its sequences again", nil),
	refused("a gap in sequences is refused", proto.OutOfOrderSequenceNumber),
	refused("a fenced producer's write is refused", proto.InvalidProducerEpoch),
	refused("a write outside its transaction is refused", proto.InvalidTxnState),
	when[event.MarkerDelayed]("a marker is sent again", nil),
	when[event.TransactionRefused]("a coordinator refuses a transaction", nil),
	when[event.CommitRefused]("a stale member's commit is refused", nil),
	when("a probe finds a broker gone", func(e event.BrokerFenced) bool { return e.Cause == event.Unreachable }),
	when("a member's session expires", func(e event.MemberRemoved) bool { return e.Cause == event.RemovalSession }),
	when("a static member is replaced", func(e event.MemberRemoved) bool { return e.Cause == event.RemovalReplaced }),
	when[event.TruncationNoticed]("a consumer notices a truncation", nil),
	when("a consumer is overtaken by retention", func(e event.PositionReset) bool { return e.From >= 0 }),
	when("compaction purges a tombstone or marker", func(e event.LogCompacted) bool { return e.Purged > 0 }),
	when("compaction waits for an absent replica", func(e event.LogCompacted) bool { return e.Held > 0 }),
	when("a move is completed", func(e event.ReassignmentEnded) bool { return !e.Cancelled }),
	when("a move is cancelled", func(e event.ReassignmentEnded) bool { return e.Cancelled }),
	when[event.OffsetsRemoved]("a deleted topic's offsets go", nil),
}

// reach is how far one run has got.
type reach struct {
	seen      int // events
	taken     []bool
	confirmed int64
	excused   bool
}

func newReach() *reach { return &reach{taken: make([]bool, len(branches))} }

func (r *reach) follow(lab *sim.Lab) {
	for _, entry := range lab.Events(r.seen) {
		for i, b := range branches {
			r.taken[i] = r.taken[i] || b.taken(entry.Event)
		}
	}
	r.seen = lab.EventCount()
}

func (r *reach) conclude(lab *sim.Lab) {
	excused, _ := lab.Figure("cluster.excused")
	r.confirmed, r.excused = lab.Ledger().Acked, excused > 0
}
