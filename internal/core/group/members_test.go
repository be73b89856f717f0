package group_test

import (
	"regexp"
	"strings"
	"testing"

	"github.com/glasslog/glasslog/internal/core/event"
	"github.com/glasslog/glasslog/internal/core/proto"
)

func TestMembersThatStartTogetherShareOneRebalance(t *testing.T) {
	c := newCluster(t)
	a := c.member("a").join()
	c.Run("lab wait 2s")
	b := c.member("b").join()
	c.Run("lab wait 3s")
	c.equal(a.joining.Done(), false)
	c.equal(c.describe().State, proto.GroupPreparingRebalance)
	c.equal(len(a.joined().Members), 2)
	c.equal(len(b.joined().Members), 0)
	c.equal(last[event.GenerationFormed](c), event.GenerationFormed{Group: "g", Generation: 1, Members: 2, Leader: a.MemberID, Protocol: "range", WaitedMs: 6000})
	c.equal(regexp.MustCompile(`^a-[0-9a-f]{8}-[0-9a-f]{4}-4[0-9a-f]{3}-[89ab][0-9a-f]{3}-[0-9a-f]{12}$`).MatchString(a.MemberID), true)

	waiting := b.sync()
	c.Run("lab wait 1s")
	c.equal(waiting.Done(), false)
	c.equal(len(a.sync(b).Wait().Assignment), 0) // the leader left itself out
	c.equal(string(waiting.Wait().Assignment), "b")
	described := c.describe()
	c.equal(described.State, proto.GroupStable)
	c.equal(described.Members[1].ClientID, "b")
	c.equal(strings.HasPrefix(described.Members[1].ClientHost, "/"), true)
}

func TestTheInitialDelayEndsAtTheRebalanceTimeout(t *testing.T) {
	c := newCluster(t)
	for first := c.member("a").join(); !first.joining.Done(); c.Run("lab wait 2s") {
		c.member("b").join()
	}
	c.equal(events[event.GenerationFormed](c)[0].WaitedMs, int64(20_000))
}

func TestARebalanceWaitsForAnInvitedMemberUntilItsSessionEnds(t *testing.T) {
	c := newCluster(t)
	a, ghost := c.member("a"), c.member("ghost")
	a.request.RequireMemberID, ghost.request.RequireMemberID, ghost.request.SessionTimeoutMs = true, true, 6000
	c.want(proto.MemberIDRequired, a.join().joined())
	id := a.MemberID
	c.form(a)
	c.equal(a.MemberID, id)

	c.want(proto.MemberIDRequired, ghost.join().joined())
	c.want(ok, a.heartbeat())
	c.equal(a.join().joining.Done(), false)
	c.equal(len(a.joined().Members), 1)
	c.equal(last[event.GenerationFormed](c).WaitedMs < 6000, true)
	c.want(proto.UnknownMemberID, ghost.join().joined())
}

func TestTheProtocolIsVotedFor(t *testing.T) {
	c := newCluster(t)
	c.form(c.member("a", "range", "sticky"), c.member("b", "own", "sticky", "range"), c.member("c", "sticky", "sticky", "range"))
	c.equal(c.describe().Protocol, "sticky")
	c.want(proto.InconsistentGroupProtocol, c.member("d", "own").join().joined())
	worker := c.member("e")
	worker.request.ProtocolType = "connect"
	c.want(proto.InconsistentGroupProtocol, worker.join().joined())
	c.equal(c.describe().State, proto.GroupStable)
}

func TestBadJoinsLeaveNoGroup(t *testing.T) {
	c := newCluster(t)
	for _, bad := range []struct {
		code  proto.ErrorCode
		spoil func(*member)
	}{
		{proto.InvalidGroupID, func(m *member) { m.request.Group = "" }},
		{proto.InvalidGroupID, func(m *member) { m.request.Group = strings.Repeat("g", 1<<15) }},
		{proto.InvalidSessionTimeout, func(m *member) { m.request.SessionTimeoutMs = 5999 }},
		{proto.InvalidSessionTimeout, func(m *member) { m.request.SessionTimeoutMs = 1_800_001 }},
		{proto.InconsistentGroupProtocol, func(m *member) { m.request.Protocols = nil }},
		{proto.InconsistentGroupProtocol, func(m *member) { m.request.ProtocolType = "" }},
		{proto.InvalidRequest, func(m *member) { m.request.ClientID = strings.Repeat("c", 1<<15) }},
		{proto.InvalidRequest, func(m *member) { m.request.Protocols = make([]proto.GroupProtocol, 101) }},
		{proto.UnknownMemberID, func(m *member) { m.MemberID = "made-up" }},
	} {
		m := c.member("a")
		bad.spoil(m)
		c.want(bad.code, m.join().joined())
	}
	c.equal(len(ask[*proto.ListGroupsResponse](c, &proto.ListGroupsRequest{}).Groups), 0)
	c.equal(c.describe().State, proto.GroupDead)
	c.equal(c.leave(proto.MemberName{MemberID: "x"})[0].Code, proto.UnknownMemberID)
}

func TestOnlyTheLeaderOrAChangeMakesARejoinRebalance(t *testing.T) {
	c := newCluster(t)
	a, b := c.member("a"), c.member("b")
	c.form(a, b)
	c.equal(b.join().joined().Generation, proto.Generation(1))
	c.want(ok, a.heartbeat())

	b.request.Protocols = []proto.GroupProtocol{{Name: "range", Metadata: []byte("new")}}
	b.request.Reason = "subscribed"
	first := b.join().joining
	c.equal(last[event.RebalanceStarted](c), event.RebalanceStarted{Group: "g", Generation: 1, Cause: event.RebalanceChanged, Member: b.MemberID, Reason: "subscribed"})
	c.want(proto.RebalanceInProgress, a.heartbeat())
	c.want(proto.RebalanceInProgress, a.sync().Wait())
	b.join()
	c.want(proto.RebalanceInProgress, first.Wait()) // a repeated join does not strand the first
	stale := *a
	c.finish(a.join(), b)
	c.want(proto.IllegalGeneration, stale.heartbeat())

	a.join()
	c.equal(last[event.RebalanceStarted](c).Cause, event.RebalanceRejoined)
}

func TestEachTimeoutEvicts(t *testing.T) {
	c := newCluster(t)
	a, b := c.member("a"), c.member("b")
	c.form(a, b)
	c.Run("lab wait 59s")
	c.want(ok, a.heartbeat())
	c.Run("lab wait 2s")
	c.equal(events[event.MemberRemoved](c), []event.MemberRemoved{{Group: "g", Member: b.MemberID, Cause: event.RemovalSession, TimeoutMs: 60_000}})
	c.want(proto.UnknownMemberID, b.heartbeat())
	c.form(a)

	// A member whose join waits needs no heartbeat, and one that only sends heartbeats is left out.
	d, e := c.member("d"), c.member("e")
	d.request.SessionTimeoutMs = 6000
	d.join()
	e.join()
	c.want(proto.RebalanceInProgress, a.heartbeat())
	c.equal(d.joined().Leader, d.MemberID)
	c.equal(last[event.MemberRemoved](c), event.MemberRemoved{Group: "g", Member: a.MemberID, Cause: event.RemovalNoJoin, TimeoutMs: 20_000})

	// The other one never asks for its share.
	c.want(ok, e.joined())
	c.want(ok, d.sync(d, e).Wait())
	for range 4 {
		c.want(ok, d.heartbeat())
		c.Run("lab wait 5100ms")
	}
	c.equal(last[event.MemberRemoved](c), event.MemberRemoved{Group: "g", Member: e.MemberID, Cause: event.RemovalNoSync, TimeoutMs: 20_000})
	c.want(proto.RebalanceInProgress, d.heartbeat())
}

func TestLeavingEndsTheWaitOfOthers(t *testing.T) {
	c := newCluster(t)
	a, b := c.member("a").join(), c.member("b").join()
	a.joined()
	b.joined()
	waiting := b.sync()
	c.Run("lab wait 1s")
	c.equal(c.leave(a.MemberName, a.MemberName), []proto.Status{{}, {Code: proto.UnknownMemberID}})
	c.want(proto.RebalanceInProgress, waiting.Wait())
	c.form(b)
	c.leave(b.MemberName)
	c.failOver()
	c.equal(c.describe(), proto.DescribedGroup{GroupSummary: proto.GroupSummary{Group: "g", State: proto.GroupEmpty, ProtocolType: "consumer"}, Generation: 3})
}

func TestAStaticMemberComesBackWithoutARebalance(t *testing.T) {
	c := newCluster(t)
	a, b := c.static("a"), c.static("b")
	a.request.RequireMemberID = true // which does not apply to it
	c.form(a, b)

	b2 := c.static("b").join()
	c.equal(b2.joined().Leader, a.MemberID)
	c.equal(string(b2.sync().Wait().Assignment), "b")
	c.want(proto.FencedInstanceID, b.heartbeat())
	c.want(proto.FencedInstanceID, b.join().joined())
	c.equal(c.leave(b.MemberName)[0].Code, proto.FencedInstanceID)

	a2 := c.static("a").join()
	response := a2.joined()
	c.equal([]any{response.Leader, response.SkipAssignment, len(response.Members)}, []any{a2.MemberID, true, 2})
	c.equal(string(a2.sync().Wait().Assignment), "a")

	old := c.static("a")
	old.request.CanSkipAssignment = false
	response = old.join().joined()
	c.equal([]any{response.Leader, response.SkipAssignment, len(response.Members)}, []any{a2.MemberID, false, 0})

	c.failOver()
	c.want(ok, b2.heartbeat())
	c.want(proto.FencedInstanceID, a2.heartbeat())
	c.equal(len(events[event.RebalanceStarted](c)), 1)
	c.equal(c.leave(proto.MemberName{InstanceID: "b"}), []proto.Status{{}})
	c.want(proto.RebalanceInProgress, old.heartbeat())
}

func TestAnAbsentStaticMemberKeepsItsPlaceButNotTheLead(t *testing.T) {
	c := newCluster(t)
	c.form(c.static("a"))
	b := c.member("b").join()
	response := b.joined()
	c.equal([]any{response.Leader, len(response.Members)}, []any{b.MemberID, 2})

	// The leader may be assigning to its old id, so coming back now starts over.
	first := c.static("a").join()
	c.want(proto.RebalanceInProgress, b.sync().Wait())
	second := c.static("a").join()
	c.want(proto.FencedInstanceID, first.joined())
	c.finish(b.join(), second)
}

func TestAFullGroupTakesThoseWhoComeFirst(t *testing.T) {
	c := newCluster(t, "group.max.size=2")
	a, b := c.member("a"), c.static("b")
	c.form(a, b)
	c.want(proto.GroupMaxSizeReached, c.member("d").join().joined())
	b = c.static("b")
	c.want(ok, b.join().joined())
	c.leave(b.MemberName)
	d, e := c.member("d").join(), c.member("e").join()
	c.want(proto.GroupMaxSizeReached, a.join().joined())
	c.finish(d, e)
	c.equal(last[event.MemberRemoved](c).Cause, event.RemovalNoRoom)
}

func TestAStableGroupOutlivesItsCoordinator(t *testing.T) {
	c := newCluster(t)
	a, b := c.member("a"), c.member("b")
	c.form(a, b)
	before := c.describe()
	c.Run("lab wait 40s; lab kill 1; lab until partition.__consumer_offsets-0.leader == 2; lab wait 50s")
	c.equal(c.describe(), before)
	c.want(ok, a.heartbeat())
	c.want(ok, c.commit(a.Membership, orders0, 1))
	c.equal(len(events[event.RebalanceStarted](c)), 1)
	c.Run("lab wait 11s")
	c.equal(last[event.MemberRemoved](c).Member, b.MemberID)
}

func TestResigningAnswersThoseWhoWait(t *testing.T) {
	c := newCluster(t)
	a, b := c.member("a").join(), c.member("b").join()
	a.joined()
	b.joined()
	syncing := b.sync()
	elsewhere := c.member("d")
	elsewhere.request.Group = "h"
	elsewhere.join()
	c.Run("lab stop 1")
	c.want(proto.NotCoordinator, syncing.Wait())
	c.want(proto.NotCoordinator, elsewhere.joined())
}

func TestAnAssignmentThatCannotBeStoredIsNotHandedOut(t *testing.T) {
	c := newCluster(t)
	a := c.member("a").join()
	a.joined()
	huge := &proto.SyncGroupRequest{Membership: a.Membership, Assignments: []proto.MemberAssignment{{MemberID: a.MemberID, Assignment: make([]byte, 2<<20)}}}
	c.want(proto.UnknownServerError, ask[*proto.SyncGroupResponse](c, huge))
	a.join().joined()
	c.Run("lab hold 1 2")
	c.want(proto.CoordinatorNotAvailable, a.sync(a).Wait())
	c.equal(last[event.RebalanceStarted](c).Cause, event.RebalanceUnsaved)
	c.Run("lab heal")
	c.form(a)
}
