package group

import (
	"maps"
	"slices"
	"time"

	"github.com/glasslog/glasslog/internal/core/event"
	"github.com/glasslog/glasslog/internal/core/host"
	"github.com/glasslog/glasslog/internal/core/proto"
	"github.com/glasslog/glasslog/internal/core/record"
)

// group is one group. One that only ever had offsets committed to it has no protocol type.
type group struct {
	*shard
	id           string
	state        proto.GroupState
	changedMs    int64 // when the state last changed
	generation   proto.Generation
	protocolType string
	protocol     string
	leader       *member // nil only if there are no members

	members   []*member // in the order of joining
	byID      map[string]*member
	instances map[string]*member
	support   map[string]int // how many members offer each protocol
	// invited holds the ids given out with MEMBER_ID_REQUIRED and not yet used. A rebalance
	// waits for them as it does for members.
	invited map[string]*alarm

	rebalance
	offsets map[proto.TopicPartition]*slot
	// writtenUntil is the end of the last batch that concerned the group.
	writtenUntil record.Offset
}

// member is one member. While one of its calls waits, its session cannot expire.
type member struct {
	proto.MemberName
	clientID, clientHost             string
	sessionTimeout, rebalanceTimeout time.Duration
	protocols                        []proto.GroupProtocol // by preference, each name once
	assignment                       []byte
	weight                           int

	joining, syncing host.Call
	isNew            bool // it has not been part of a generation
	owesSync         bool // it has not asked for this generation's assignment
	session          alarm
}

func (m *member) metadata(protocol string) ([]byte, bool) {
	for _, p := range m.protocols {
		if p.Name == protocol {
			return p.Metadata, true
		}
	}
	return nil, false
}

func protocolBytes(protocols []proto.GroupProtocol) (total int) {
	for _, p := range protocols {
		total += len(p.Name) + len(p.Metadata)
	}
	return total
}

func millis(n int32) time.Duration { return time.Duration(n) * time.Millisecond }

func (g *group) enter(state proto.GroupState) { g.state, g.changedMs = state, g.env.Now().Millis() }

func (g *group) leaderID() string {
	if g.leader == nil {
		return ""
	}
	return g.leader.MemberID
}

// find checks a claim to be a member.
func (g *group) find(name proto.MemberName) (*member, proto.Status) {
	m := g.byID[name.MemberID]
	if name.InstanceID != "" {
		if m = g.instances[name.InstanceID]; m != nil && m.MemberID != name.MemberID {
			return nil, proto.Status{Code: proto.FencedInstanceID}
		}
	}
	if m == nil {
		return nil, proto.Status{Code: proto.UnknownMemberID}
	}
	return m, proto.Status{}
}

// findCurrent checks a claim to be a member of the present generation.
func (g *group) findCurrent(claim proto.Membership) (*member, proto.Status) {
	m, status := g.find(claim.MemberName)
	if !status.Failed() && claim.Generation != g.generation {
		return nil, proto.Status{Code: proto.IllegalGeneration}
	}
	return m, status
}

// add makes m a member, with no protocols as yet.
func (g *group) add(m *member) {
	if g.byID == nil {
		g.byID, g.instances, g.support = map[string]*member{}, map[string]*member{}, map[string]int{}
	}
	g.members, g.byID[m.MemberID] = append(g.members, m), m
	if m.InstanceID != "" {
		g.instances[m.InstanceID] = m
	}
	if g.leader == nil {
		g.leader = m
	}
}

func (g *group) setProtocols(m *member, protocols []proto.GroupProtocol) {
	for _, p := range m.protocols {
		if g.support[p.Name]--; g.support[p.Name] == 0 {
			delete(g.support, p.Name)
		}
	}
	m.protocols = protocols
	for _, p := range protocols {
		g.support[p.Name]++
	}
	g.weigh(m)
}

func (g *group) setAssignment(m *member, assignment []byte) {
	m.assignment = assignment
	g.weigh(m)
}

func (g *group) weigh(m *member) {
	weight := memberOverhead + len(m.MemberID) + len(m.InstanceID) + len(m.clientID) + protocolBytes(m.protocols) + len(m.assignment)
	g.hold(weight - m.weight)
	m.weight = weight
}

// drop takes a member out, and fails its waiting calls with code.
func (g *group) drop(m *member, code proto.ErrorCode) {
	g.dismiss(m, code)
	m.session.stop()
	g.setProtocols(m, nil)
	g.hold(-m.weight)
	at := slices.Index(g.members, m)
	g.members = slices.Delete(g.members, at, at+1)
	delete(g.byID, m.MemberID)
	delete(g.instances, m.InstanceID)
	if g.leader == m {
		if g.leader = nil; len(g.members) > 0 {
			g.leader = g.members[0]
		}
	}
}

// dismiss fails a member's waiting calls.
func (g *group) dismiss(m *member, code proto.ErrorCode) {
	g.answerJoin(m, failedJoin(proto.Status{Code: code}, m.MemberID))
	g.answerSync(m, proto.Status{Code: code})
}

// evict drops a member and says why. The caller sees to the rebalance.
func (g *group) evict(m *member, cause event.RemovalCause, timeout time.Duration) {
	g.env.Emit(event.MemberRemoved{Group: g.id, Member: m.MemberID, Cause: cause, TimeoutMs: timeout.Milliseconds()})
	g.drop(m, proto.UnknownMemberID)
}

// heard starts a member's session again.
func (g *group) heard(m *member) {
	g.expireIn(m, m.sessionTimeout)
}

func (g *group) expireIn(m *member, timeout time.Duration) {
	m.session.set(g.env, timeout, func() {
		cause := event.RemovalSession
		if m.isNew {
			cause = event.RemovalNoJoin
		} else if m.joining != nil || m.syncing != nil {
			return // the answer will start its session again
		}
		g.evict(m, cause, timeout)
		g.membersChanged(event.RebalanceRemoved, m.MemberID, "")
	})
}

// empty drops all members and invitations.
func (g *group) empty(code proto.ErrorCode) {
	for len(g.members) > 0 {
		g.drop(g.members[0], code)
	}
	for _, id := range slices.Sorted(maps.Keys(g.invited)) {
		g.uninvite(id)
	}
}

// end makes the group dead, which tells the callbacks that still refer to it to do nothing.
func (g *group) end(code proto.ErrorCode) {
	g.empty(code)
	g.phase.stop()
	g.state = proto.GroupDead
}

// save writes the membership, from which another coordinator can carry on.
func (g *group) save(done func(proto.Status)) {
	saved := &Membership{
		ProtocolType: g.protocolType, Generation: g.generation, Protocol: g.protocol,
		Leader: g.leaderID(), ChangedMs: g.changedMs,
	}
	for _, m := range g.members {
		subscription, _ := m.metadata(g.protocol)
		saved.Members = append(saved.Members, Member{
			MemberName: m.MemberName, ClientID: m.clientID, ClientHost: m.clientHost,
			RebalanceTimeoutMs: int32(m.rebalanceTimeout.Milliseconds()), SessionTimeoutMs: int32(m.sessionTimeout.Milliseconds()),
			Subscription: subscription, Assignment: m.assignment,
		})
	}
	g.journal.Append(g.journal.Batch(groupRecord(g.id, saved)), func(status proto.Status) {
		if tooLarge(status) {
			status = proto.UnknownServerError.Status("The group's subscriptions and assignments are too large to store: %v", status.Err())
		}
		done(status)
	})
}

func tooLarge(status proto.Status) bool {
	return status.Code == proto.MessageTooLarge || status.Code == proto.RecordListTooLarge
}

// restore takes the membership from a record, while loading.
func (g *group) restore(saved *Membership) {
	g.empty(proto.UnknownMemberID)
	g.protocolType, g.generation, g.protocol = saved.ProtocolType, saved.Generation, saved.Protocol
	g.state, g.changedMs = proto.GroupEmpty, saved.ChangedMs
	for _, stored := range saved.Members {
		m := &member{
			MemberName: stored.MemberName, clientID: stored.ClientID, clientHost: stored.ClientHost,
			sessionTimeout: millis(stored.SessionTimeoutMs), rebalanceTimeout: millis(stored.RebalanceTimeoutMs),
			assignment: stored.Assignment,
		}
		g.add(m)
		g.setProtocols(m, []proto.GroupProtocol{{Name: saved.Protocol, Metadata: stored.Subscription}})
		if g.state = proto.GroupStable; m.MemberID == saved.Leader {
			g.leader = m
		}
	}
}

// resume gives each loaded member a whole session in which to find its new coordinator.
func (g *group) resume() {
	for _, m := range g.members {
		g.heard(m)
	}
	if len(g.members) > g.maxSize() {
		g.membersChanged(event.RebalanceTooLarge, "", "")
	}
}

func (s *shard) maxSize() int { return min(s.settings.MaxSize, maxMembers) }
