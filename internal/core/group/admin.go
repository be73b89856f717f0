package group

import (
	"cmp"
	"strings"

	"github.com/glasslog/glasslog/internal/core/consumerproto"
	"github.com/glasslog/glasslog/internal/core/event"
	"github.com/glasslog/glasslog/internal/core/host"
	"github.com/glasslog/glasslog/internal/core/order"
	"github.com/glasslog/glasslog/internal/core/proto"
	"github.com/glasslog/glasslog/internal/core/view"
)

// groups lists the groups of the loaded partitions by id, and reports whether all are loaded.
func (c *Coordinator) groups() (groups []*group, all bool) {
	shards, all := c.shards.Loaded()
	for _, s := range shards {
		groups = append(groups, s.sorted()...)
	}
	order.Sort(groups, func(a, b *group) int { return cmp.Compare(a.id, b.id) })
	return groups, all
}

func (g *group) summary() proto.GroupSummary {
	return proto.GroupSummary{Group: g.id, State: g.state, ProtocolType: g.protocolType}
}

// list and describe tell of membership, which is not in the log, and so they never wait for it.
func (c *Coordinator) list(request *proto.ListGroupsRequest) *proto.ListGroupsResponse {
	groups, all := c.groups()
	if !all {
		return &proto.ListGroupsResponse{Status: proto.Status{Code: proto.CoordinatorLoadInProgress}}
	}
	wanted := map[string]bool{}
	for _, state := range request.States {
		wanted[strings.ToLower(strings.TrimSpace(string(state)))] = true
	}
	response := &proto.ListGroupsResponse{}
	for _, g := range groups {
		if len(wanted) == 0 || wanted[strings.ToLower(string(g.state))] {
			response.Groups = append(response.Groups, g.summary())
		}
	}
	return response
}

func (c *Coordinator) describe(request *proto.DescribeGroupsRequest) *proto.DescribeGroupsResponse {
	response, size := &proto.DescribeGroupsResponse{Groups: make([]proto.DescribedGroup, len(request.Groups))}, 0
	for i, id := range request.Groups {
		described := &response.Groups[i]
		described.Group = id
		var s *shard
		if s, described.Status = c.shardOf(id); described.Failed() {
			continue
		}
		g := s.groups[id]
		if g == nil {
			described.State = proto.GroupDead
			continue
		}
		*described = g.describe()
		for _, m := range g.members {
			size += m.weight
		}
		if size > maxAnswerBytes {
			return &proto.DescribeGroupsResponse{Status: tooLongAnswer()}
		}
	}
	return response
}

func (g *group) describe() proto.DescribedGroup {
	described := proto.DescribedGroup{GroupSummary: g.summary(), Generation: g.generation}
	for _, m := range g.members {
		member := proto.DescribedMember{JoinedMember: proto.JoinedMember{MemberName: m.MemberName}, ClientID: m.clientID, ClientHost: m.clientHost}
		if g.state == proto.GroupStable {
			described.Protocol, member.Assignment = g.protocol, m.assignment
			member.Metadata, _ = m.metadata(g.protocol)
		}
		described.Members = append(described.Members, member)
	}
	return described
}

func (c *Coordinator) deleteGroups(call host.Call, request *proto.DeleteGroupsRequest) {
	response := &proto.DeleteGroupsResponse{Groups: make([]proto.Status, len(request.Groups))}
	open := len(request.Groups) + 1 // the extra count keeps the reply back until all have been tried
	step := func() {
		if open--; open == 0 {
			call.Reply(response)
		}
	}
	for i, id := range request.Groups {
		c.deleteGroup(id, func(status proto.Status) {
			response.Groups[i] = status
			step()
		})
	}
	step()
}

func (c *Coordinator) deleteGroup(id string, done func(proto.Status)) {
	s, status := c.shardOf(id)
	if status.Failed() {
		done(status)
		return
	}
	switch g := s.groups[id]; {
	case g == nil:
		s.refuseMissing(id, done)
	case g.state != proto.GroupEmpty:
		done(proto.Status{Code: proto.NonEmptyGroup})
	case s.erase(g.tombstones(), done):
		s.env.Emit(event.GroupRemoved{Group: id})
	}
}

// View pictures the groups, by name. It changes nothing.
func (c *Coordinator) View() []view.Group {
	groups, _ := c.groups()
	pictures := make([]view.Group, len(groups))
	for i, g := range groups {
		pictures[i] = g.view()
	}
	return pictures
}

func (g *group) view() view.Group {
	picture := view.Group{Name: g.id, Coordinator: g.coordinator.set.Self, State: g.state, Generation: g.generation, Protocol: g.protocol}
	for _, m := range g.members {
		member := view.Member{ID: m.MemberID, InstanceID: m.InstanceID, ClientID: m.clientID, Leader: m == g.leader}
		if assignment, err := consumerproto.DecodeAssignment(m.assignment); err == nil && g.protocolType == consumerproto.ProtocolType {
			member.Partitions = assignment.Partitions
		}
		picture.Members = append(picture.Members, member)
	}
	for _, partition := range g.partitions() {
		if o := g.committed(partition); o != nil {
			picture.Committed = append(picture.Committed, view.Position{TopicPartition: partition, Offset: o.Offset.Offset})
		}
	}
	return picture
}
