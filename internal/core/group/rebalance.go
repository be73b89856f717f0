package group

import (
	"slices"
	"time"

	"github.com/glasslog/glasslog/internal/core/event"
	"github.com/glasslog/glasslog/internal/core/host"
	"github.com/glasslog/glasslog/internal/core/proto"
)

// rebalance is how far a group has got in gathering its members and handing out their shares.
type rebalance struct {
	began  host.Time
	joined int // members whose join waits
	// delaying is set while a group that was empty waits for more members to come, and
	// arrivals says that one has come since that wait was last extended.
	delaying, arrivals bool
	saving             bool  // this generation's assignment has been appended
	phase              alarm // ends the wait for joins, and then that for syncs
}

// membersChanged begins a rebalance, or carries on with the one that is gathering members.
func (g *group) membersChanged(cause event.RebalanceCause, memberID, reason string) {
	if g.state == proto.GroupPreparingRebalance {
		g.formIfAllJoined()
		return
	}
	g.env.Emit(event.RebalanceStarted{Group: g.id, Generation: g.generation, Cause: cause, Member: memberID, Reason: clip(reason)})
	if g.state == proto.GroupCompletingRebalance {
		g.withdrawAssignment(proto.Status{Code: proto.RebalanceInProgress})
	}
	g.began, g.delaying = g.env.Now(), g.state == proto.GroupEmpty
	g.enter(proto.GroupPreparingRebalance)
	if g.delaying {
		delay := g.settings.InitialRebalanceDelay
		g.delay(delay, max(g.timeout()-delay, 0))
		return
	}
	g.phase.set(g.env, g.timeout(), g.form)
	g.formIfAllJoined()
}

// delay waits for more members, and again for as long as some come and time is left. So an
// application that starts its consumers together has one rebalance, and not one for each.
func (g *group) delay(wait, left time.Duration) {
	g.arrivals = false
	g.phase.set(g.env, wait, func() {
		if !g.arrivals || left == 0 {
			g.form()
			return
		}
		next := min(g.settings.InitialRebalanceDelay, left)
		g.delay(next, left-next)
	})
}

// timeout is the longest that any member has asked to be waited for.
func (g *group) timeout() (longest time.Duration) {
	for _, m := range g.members {
		longest = max(longest, m.rebalanceTimeout)
	}
	return longest
}

func (g *group) formIfAllJoined() {
	if g.state == proto.GroupPreparingRebalance && !g.delaying && g.joined == len(g.members) && len(g.invited) == 0 {
		g.form()
	}
}

// form makes the next generation of those who have joined. A static member that has not keeps
// its place for as long as its session lasts.
func (g *group) form() {
	g.delaying = false
	waited := g.env.Now().Sub(g.began)
	for _, m := range slices.Clone(g.members) {
		if m.joining == nil && m.InstanceID == "" {
			g.evict(m, event.RemovalNoJoin, waited)
		}
	}
	if g.joined == 0 && len(g.members) > 0 {
		g.phase.set(g.env, max(g.timeout(), time.Second), g.form) // nobody is there to assign
		return
	}
	if g.leader != nil && g.leader.joining == nil {
		g.leader = g.members[slices.IndexFunc(g.members, func(m *member) bool { return m.joining != nil })]
	}
	g.generation++
	g.protocol, g.saving = g.vote(), false
	g.env.Emit(event.GenerationFormed{
		Group: g.id, Generation: g.generation, Members: len(g.members),
		Leader: g.leaderID(), Protocol: g.protocol, WaitedMs: waited.Milliseconds(),
	})
	if len(g.members) == 0 {
		g.phase.stop()
		g.enter(proto.GroupEmpty)
		g.save(ignore) // if it is lost, the next coordinator waits out the old members' sessions
		return
	}
	g.enter(proto.GroupCompletingRebalance)
	for _, m := range g.members {
		m.isNew, m.owesSync = false, true
		g.answerJoin(m, g.generationFor(m))
		g.heard(m)
	}
	timeout := g.timeout()
	g.phase.set(g.env, timeout, func() { g.evictUnsynced(timeout) })
}

// vote picks, of the protocols that all members offer, the one that most of them prefer.
// The leader's order breaks a tie.
func (g *group) vote() (winner string) {
	if g.leader == nil {
		return ""
	}
	votes, most := map[string]int{}, 0
	for _, m := range g.members {
		at := slices.IndexFunc(m.protocols, func(p proto.GroupProtocol) bool { return g.support[p.Name] == len(g.members) })
		votes[m.protocols[at].Name]++
	}
	for _, p := range g.leader.protocols {
		if votes[p.Name] > most {
			winner, most = p.Name, votes[p.Name]
		}
	}
	return winner
}

// evictUnsynced removes those who send heartbeats but never take up their partitions.
func (g *group) evictUnsynced(timeout time.Duration) {
	var last *member
	for _, m := range slices.Clone(g.members) {
		if m.owesSync {
			g.evict(m, event.RemovalNoSync, timeout)
			last = m
		}
	}
	if last != nil {
		g.membersChanged(event.RebalanceRemoved, last.MemberID, "")
	}
}
