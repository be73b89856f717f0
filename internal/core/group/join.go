package group

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/glasslog/glasslog/internal/core/event"
	"github.com/glasslog/glasslog/internal/core/host"
	"github.com/glasslog/glasslog/internal/core/proto"
)

// newMemberTimeout bounds the wait of a member that has no session yet, and whose client may
// have given up. It is fixed in Kafka too.
const newMemberTimeout = 5 * time.Minute

func (c *Coordinator) join(call host.Call, request *proto.JoinGroupRequest) {
	s, status := c.shardOfNamed(request.Group)
	if !status.Failed() {
		if status = s.join(call, request); status.Failed() {
			s.env.Emit(event.JoinRefused{Group: request.Group, Client: clip(cmp.Or(request.MemberID, request.ClientID)), Code: status.Code})
		}
	}
	switch {
	case status.Code == proto.GroupMaxSizeReached:
		call.Reply(failedJoin(status, ""))
	case status.Failed():
		call.Reply(failedJoin(status, request.MemberID))
	}
}

func failedJoin(status proto.Status, memberID string) *proto.JoinGroupResponse {
	return &proto.JoinGroupResponse{Status: status, Generation: proto.NoGeneration, MemberID: memberID}
}

// join takes charge of the call, unless it returns a refusal.
func (s *shard) join(call host.Call, request *proto.JoinGroupRequest) proto.Status {
	if status := s.checkJoin(request); status.Failed() {
		return status
	}
	g := s.groups[request.Group]
	switch {
	case g == nil && request.MemberID != "":
		return proto.Status{Code: proto.UnknownMemberID}
	case g == nil:
		g = s.addGroup(request.Group)
	}
	if !g.hasRoomFor(request) {
		return g.refuseAsFull(request.MemberID)
	}
	if !g.accepts(request) {
		return proto.InconsistentGroupProtocol.Status("The member shares no protocol of type %q with all the group's members.", g.protocolType)
	}
	switch static := g.instances[request.InstanceID]; {
	case request.MemberID == "" && static != nil:
		g.takeOver(static, call, request)
	case request.MemberID == "" && request.InstanceID == "" && request.RequireMemberID:
		g.invite(call, request)
	case request.MemberID == "":
		g.admit(g.newMemberID(request), call, request)
	case request.InstanceID == "" && g.uninvite(request.MemberID):
		g.admit(request.MemberID, call, request)
	default:
		m, status := g.find(request.MemberName)
		if status.Failed() {
			return status
		}
		g.rejoin(m, call, request)
	}
	return proto.Status{}
}

func (s *shard) checkJoin(request *proto.JoinGroupRequest) proto.Status {
	if status := checkJoinSizes(request); status.Failed() {
		return status
	}
	if timeout := millis(request.SessionTimeoutMs); timeout < s.settings.MinSessionTimeout || timeout > s.settings.MaxSessionTimeout {
		return proto.InvalidSessionTimeout.Status(
			"The session timeout of %d ms is not between group.min.session.timeout.ms (%d) and group.max.session.timeout.ms (%d).",
			request.SessionTimeoutMs, s.settings.MinSessionTimeout.Milliseconds(), s.settings.MaxSessionTimeout.Milliseconds())
	}
	if request.ProtocolType == "" || len(request.Protocols) == 0 {
		return proto.InconsistentGroupProtocol.Status("A member needs a protocol type and at least one protocol.")
	}
	growth := protocolBytes(request.Protocols)
	if g := s.groups[request.Group]; g != nil && g.known(request) != nil {
		return s.room(growth - protocolBytes(g.known(request).protocols))
	}
	return s.room(growth + memberOverhead)
}

// known is the member whose place a request asks for, or nil.
func (g *group) known(request *proto.JoinGroupRequest) *member {
	if request.MemberID == "" {
		return g.instances[request.InstanceID]
	}
	return g.byID[request.MemberID]
}

// hasRoomFor gives the places of a rebalancing group to those who come first.
func (g *group) hasRoomFor(request *proto.JoinGroupRequest) bool {
	m := g.known(request)
	if g.state == proto.GroupPreparingRebalance {
		return m != nil && m.joining != nil || g.joined < g.maxSize()
	}
	return m != nil || len(g.members) < g.maxSize()
}

func (g *group) refuseAsFull(memberID string) proto.Status {
	if m := g.byID[memberID]; m != nil {
		g.evict(m, event.RemovalNoRoom, 0)
	}
	g.uninvite(memberID)
	g.formIfAllJoined()
	return proto.GroupMaxSizeReached.Status("The group already has its limit of %d members.", g.maxSize())
}

// accepts keeps at least one protocol that all members offer.
func (g *group) accepts(request *proto.JoinGroupRequest) bool {
	return g.state == proto.GroupEmpty || request.ProtocolType == g.protocolType &&
		slices.ContainsFunc(request.Protocols, func(p proto.GroupProtocol) bool { return g.support[p.Name] == len(g.members) })
}

// newMemberID has the form of Kafka's: a name, and a random UUID.
func (g *group) newMemberID(request *proto.JoinGroupRequest) string {
	id := proto.NewUUID(g.env.Rand())
	id[6], id[8] = id[6]&0x0f|0x40, id[8]&0x3f|0x80
	return fmt.Sprintf("%s-%x-%x-%x-%x-%x", cmp.Or(request.InstanceID, request.ClientID), id[:4], id[4:6], id[6:8], id[8:10], id[10:])
}

func (g *group) invite(call host.Call, request *proto.JoinGroupRequest) {
	id, lapse := g.newMemberID(request), &alarm{}
	if g.invited == nil {
		g.invited = map[string]*alarm{}
	}
	g.invited[id] = lapse
	g.hold(memberOverhead + len(id))
	lapse.set(g.env, millis(request.SessionTimeoutMs), func() {
		g.uninvite(id)
		g.formIfAllJoined()
	})
	call.Reply(failedJoin(proto.Status{Code: proto.MemberIDRequired}, id))
}

// uninvite reports whether id was invited.
func (g *group) uninvite(id string) bool {
	lapse := g.invited[id]
	if lapse != nil {
		lapse.stop()
		delete(g.invited, id)
		g.hold(-memberOverhead - len(id))
	}
	return lapse != nil
}

func (g *group) admit(id string, call host.Call, request *proto.JoinGroupRequest) {
	m := &member{MemberName: proto.MemberName{MemberID: id, InstanceID: request.InstanceID}, isNew: true}
	g.protocolType, g.arrivals = request.ProtocolType, true
	g.add(m)
	g.await(m, call, request)
	g.expireIn(m, newMemberTimeout)
	g.membersChanged(event.RebalanceJoined, id, request.Reason)
}

// rejoin spares the group a rebalance if the member has only missed its last answer. The
// leader is the exception, since joining again is how it reacts to new partitions.
func (g *group) rejoin(m *member, call host.Call, request *proto.JoinGroupRequest) {
	cause := event.RebalanceRejoined
	if !slices.EqualFunc(m.protocols, ownProtocols(request), sameProtocol) {
		cause = event.RebalanceChanged
	} else if g.state == proto.GroupCompletingRebalance || g.state == proto.GroupStable && m != g.leader {
		call.Reply(g.generationFor(m))
		return
	}
	g.await(m, call, request)
	g.membersChanged(cause, m.MemberID, request.Reason)
}

func sameProtocol(a, b proto.GroupProtocol) bool {
	return a.Name == b.Name && bytes.Equal(a.Metadata, b.Metadata)
}

// takeOver gives a static member's place to a new process, under a new id that fences the old
// one. A stable group goes on as it is, once that id is in the log.
func (g *group) takeOver(m *member, call host.Call, request *proto.JoinGroupRequest) {
	oldID := m.MemberID
	g.env.Emit(event.MemberRemoved{Group: g.id, Member: oldID, Cause: event.RemovalReplaced})
	g.dismiss(m, proto.FencedInstanceID)
	delete(g.byID, oldID)
	m.MemberID, m.isNew = g.newMemberID(request), false
	g.byID[m.MemberID] = m
	g.await(m, call, request)
	g.heard(m)
	if g.state != proto.GroupStable {
		g.membersChanged(event.RebalanceRejoined, m.MemberID, request.Reason)
		return
	}
	if g.vote() != g.protocol {
		g.membersChanged(event.RebalanceChanged, m.MemberID, request.Reason)
		return
	}
	g.save(func(status proto.Status) {
		if m.joining != call || g.state != proto.GroupStable {
			return // it has been answered, or a rebalance has begun and will answer it
		}
		response := g.generationFor(m)
		switch {
		case status.Failed():
			response = failedJoin(status, "")
		case m == g.leader && request.CanSkipAssignment:
			response.SkipAssignment = true
		case m == g.leader: // an older client would assign if it knew that it leads
			response.Leader, response.Members = oldID, nil
		}
		g.answerJoin(m, response)
	})
}

// await takes in what a join says of its member, and keeps the call for later.
func (g *group) await(m *member, call host.Call, request *proto.JoinGroupRequest) {
	if m.joining != nil {
		m.joining.Reply(failedJoin(proto.Status{Code: proto.RebalanceInProgress}, m.MemberID))
	} else {
		g.joined++
	}
	m.joining = call
	m.clientID, m.clientHost = request.ClientID, "/"+call.From()
	m.sessionTimeout, m.rebalanceTimeout = millis(request.SessionTimeoutMs), millis(request.RebalanceTimeoutMs)
	if m.rebalanceTimeout < 0 { // the oldest clients have only the one timeout
		m.rebalanceTimeout = m.sessionTimeout
	}
	g.setProtocols(m, ownProtocols(request))
}

// ownProtocols copies a request's protocols, which may be part of a much larger buffer.
func ownProtocols(request *proto.JoinGroupRequest) []proto.GroupProtocol {
	var own []proto.GroupProtocol
	for _, p := range request.Protocols {
		if !slices.ContainsFunc(own, func(earlier proto.GroupProtocol) bool { return earlier.Name == p.Name }) {
			own = append(own, proto.GroupProtocol{Name: p.Name, Metadata: bytes.Clone(p.Metadata)})
		}
	}
	return own
}

func (g *group) answerJoin(m *member, response *proto.JoinGroupResponse) {
	if call := m.joining; call != nil {
		m.joining = nil
		g.joined--
		g.heard(m)
		call.Reply(response)
	}
}

// generationFor tells a member of the present generation, and its leader of all the members.
func (g *group) generationFor(m *member) *proto.JoinGroupResponse {
	response := &proto.JoinGroupResponse{
		Generation: g.generation, ProtocolType: g.protocolType, Protocol: g.protocol,
		Leader: g.leaderID(), MemberID: m.MemberID,
	}
	if m == g.leader {
		for _, other := range g.members {
			metadata, _ := other.metadata(g.protocol)
			response.Members = append(response.Members, proto.JoinedMember{MemberName: other.MemberName, Metadata: metadata})
		}
	}
	return response
}
