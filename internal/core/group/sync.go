package group

import (
	"bytes"

	"github.com/glasslog/glasslog/internal/core/event"
	"github.com/glasslog/glasslog/internal/core/host"
	"github.com/glasslog/glasslog/internal/core/proto"
)

func (c *Coordinator) sync(call host.Call, request *proto.SyncGroupRequest) {
	g, status := c.groupOf(request.Group)
	if !status.Failed() {
		status = g.sync(call, request)
	}
	if status.Code == proto.CoordinatorLoadInProgress {
		status = proto.Status{Code: proto.RebalanceInProgress} // the rebalance went with the last coordinator
	}
	if status.Failed() {
		refuse(call, status)
	}
}

// sync takes charge of the call, unless it returns a refusal.
func (g *group) sync(call host.Call, request *proto.SyncGroupRequest) proto.Status {
	m, status := g.findCurrent(request.Membership)
	switch {
	case status.Failed():
		return status
	case request.ProtocolType != "" && request.ProtocolType != g.protocolType, request.Protocol != "" && request.Protocol != g.protocol:
		return proto.Status{Code: proto.InconsistentGroupProtocol}
	case g.state == proto.GroupPreparingRebalance:
		return proto.Status{Code: proto.RebalanceInProgress}
	}
	m.owesSync = false
	if g.state == proto.GroupStable {
		g.heard(m)
		g.whenCommitted(g.id, replyUnless(call, g.assignmentFor(m)))
		return proto.Status{}
	}
	g.answerSync(m, proto.Status{Code: proto.RebalanceInProgress}) // an earlier attempt
	if m.syncing = call; m == g.leader && !g.saving {
		g.assign(request.Assignments)
	}
	return proto.Status{}
}

// assign stores the leader's decision, and only then hands it out. A member that it leaves
// out gets an empty assignment.
func (g *group) assign(assignments []proto.MemberAssignment) {
	growth := 0
	for _, a := range assignments {
		growth += len(a.Assignment)
	}
	for _, m := range g.members {
		growth -= len(m.assignment)
	}
	if status := g.room(growth); status.Failed() {
		g.assigned(status)
		return
	}
	for _, m := range g.members {
		g.setAssignment(m, nil)
	}
	for _, a := range assignments {
		if m := g.byID[a.MemberID]; m != nil {
			g.setAssignment(m, bytes.Clone(a.Assignment))
		}
	}
	g.saving = true
	generation := g.generation
	g.save(func(status proto.Status) {
		if g.state == proto.GroupCompletingRebalance && g.generation == generation {
			g.assigned(status)
		}
	})
}

func (g *group) assigned(status proto.Status) {
	if status.Failed() {
		g.withdrawAssignment(status)
		g.membersChanged(event.RebalanceUnsaved, "", status.Err().Error())
		return
	}
	g.enter(proto.GroupStable)
	g.env.Emit(event.RebalanceCompleted{
		Group: g.id, Generation: g.generation, Members: len(g.members), TookMs: g.env.Now().Sub(g.began).Milliseconds(),
	})
	for _, m := range g.members {
		g.answerSync(m, proto.Status{})
	}
}

func (g *group) withdrawAssignment(status proto.Status) {
	for _, m := range g.members {
		g.setAssignment(m, nil)
		g.answerSync(m, status)
	}
}

func (g *group) answerSync(m *member, status proto.Status) {
	if call := m.syncing; call != nil {
		m.syncing = nil
		g.heard(m)
		replyUnless(call, g.assignmentFor(m))(status)
	}
}

func (g *group) assignmentFor(m *member) *proto.SyncGroupResponse {
	return &proto.SyncGroupResponse{ProtocolType: g.protocolType, Protocol: g.protocol, Assignment: m.assignment}
}

func (c *Coordinator) heartbeat(request *proto.HeartbeatRequest) proto.Status {
	g, status := c.groupOf(request.Group)
	switch {
	case status.Code == proto.CoordinatorLoadInProgress:
		return proto.Status{} // its session will begin anew, so it need not stop work
	case status.Failed():
		return status
	}
	m, status := g.findCurrent(request.Membership)
	if status.Failed() {
		return status
	}
	if g.heard(m); g.state == proto.GroupPreparingRebalance {
		return proto.Status{Code: proto.RebalanceInProgress}
	}
	return proto.Status{}
}

func (c *Coordinator) leave(request *proto.LeaveGroupRequest) *proto.LeaveGroupResponse {
	g, status := c.groupOf(request.Group)
	if status.Failed() && status.Code != proto.UnknownMemberID {
		return &proto.LeaveGroupResponse{Status: status}
	}
	response := &proto.LeaveGroupResponse{Members: make([]proto.Status, len(request.Members))}
	var last *member
	for i, name := range request.Members {
		if g == nil || g.uninvite(name.MemberID) {
			response.Members[i] = status
			continue
		}
		if static := g.instances[name.InstanceID]; static != nil && name.MemberID == "" {
			name = static.MemberName // an operator knows only the instance id
		}
		var m *member
		if m, response.Members[i] = g.find(name); m != nil {
			g.evict(m, event.RemovalLeft, 0)
			last = m
		}
	}
	if last != nil {
		g.membersChanged(event.RebalanceRemoved, last.MemberID, request.Reason)
	} else if g != nil {
		g.formIfAllJoined()
	}
	return response
}
