package kafka

import (
	"slices"
	"strings"

	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/glasslog/glasslog/internal/core/proto"
	"github.com/glasslog/glasslog/server/internal/auth"
)

func findCoordinator(x *exchange, q *kmsg.FindCoordinatorRequest) *kmsg.FindCoordinatorResponse {
	const group, transaction = 0, 1
	request := &proto.FindCoordinatorRequest{Transactions: q.CoordinatorType == transaction, Keys: q.CoordinatorKeys}
	if x.version < 4 {
		request.Keys = []string{q.CoordinatorKey}
	}
	found := &proto.FindCoordinatorResponse{Status: proto.InvalidRequest.Status("Coordinator type %d is not served.", q.CoordinatorType)}
	if q.CoordinatorType == group || request.Transactions {
		found = ask[*proto.FindCoordinatorResponse](x, request)
	}
	next := results(found.Status, found.Coordinators)
	response := kmsg.NewPtrFindCoordinatorResponse()
	response.Coordinators = each(request.Keys, func(key string) kmsg.FindCoordinatorResponseCoordinator {
		r := next()
		host, port := hostPort(r.Address)
		return kmsg.FindCoordinatorResponseCoordinator{
			Key: key, NodeID: int32(figure(r.Status, r.ID)), Host: host, Port: port, ErrorCode: x.code(r.Status), ErrorMessage: message(r.Status),
		}
	})
	if x.version < 4 {
		only := response.Coordinators[0]
		response.ErrorCode, response.ErrorMessage = only.ErrorCode, only.ErrorMessage
		response.NodeID, response.Host, response.Port = only.NodeID, only.Host, only.Port
	}
	return response
}

func membership(group string, generation int32, member string, instance *string) proto.Membership {
	return proto.Membership{Group: group, Generation: proto.Generation(generation), MemberName: memberName(member, instance)}
}

func memberName(member string, instance *string) proto.MemberName {
	return proto.MemberName{MemberID: member, InstanceID: text(instance)}
}

func joinGroup(x *exchange, q *kmsg.JoinGroupRequest) *kmsg.JoinGroupResponse {
	request := &proto.JoinGroupRequest{
		Group: q.Group, MemberName: memberName(q.MemberID, q.InstanceID), ClientID: x.clientID,
		SessionTimeoutMs: q.SessionTimeoutMillis, RebalanceTimeoutMs: q.RebalanceTimeoutMillis,
		ProtocolType: q.ProtocolType, Reason: text(q.Reason),
		Protocols: each(q.Protocols, func(p kmsg.JoinGroupRequestProtocol) proto.GroupProtocol {
			return proto.GroupProtocol{Name: p.Name, Metadata: p.Metadata}
		}),
		RequireMemberID: x.version >= 4, CanSkipAssignment: x.version >= 9,
	}
	if x.version == 0 {
		request.RebalanceTimeoutMs = q.SessionTimeoutMillis
	}
	joined := ask[*proto.JoinGroupResponse](x, request)
	response := &kmsg.JoinGroupResponse{
		ErrorCode: x.code(joined.Status), Generation: int32(figure(joined.Status, joined.Generation)),
		ProtocolType: nullable(joined.ProtocolType), Protocol: nullable(joined.Protocol),
		LeaderID: joined.Leader, MemberID: joined.MemberID, SkipAssignment: joined.SkipAssignment,
		Members: each(joined.Members, func(m proto.JoinedMember) kmsg.JoinGroupResponseMember {
			return kmsg.JoinGroupResponseMember{MemberID: m.MemberID, InstanceID: nullable(m.InstanceID), ProtocolMetadata: m.Metadata}
		}),
	}
	if x.version < 7 { // it cannot be null yet
		response.Protocol = &joined.Protocol
	}
	return response
}

func syncGroup(x *exchange, q *kmsg.SyncGroupRequest) *kmsg.SyncGroupResponse {
	synced := ask[*proto.SyncGroupResponse](x, &proto.SyncGroupRequest{
		Membership: membership(q.Group, q.Generation, q.MemberID, q.InstanceID), ProtocolType: text(q.ProtocolType), Protocol: text(q.Protocol),
		Assignments: each(q.GroupAssignment, func(a kmsg.SyncGroupRequestGroupAssignment) proto.MemberAssignment {
			return proto.MemberAssignment{MemberID: a.MemberID, Assignment: a.MemberAssignment}
		}),
	})
	return &kmsg.SyncGroupResponse{
		ErrorCode: x.code(synced.Status), ProtocolType: nullable(synced.ProtocolType), Protocol: nullable(synced.Protocol),
		MemberAssignment: synced.Assignment,
	}
}

func heartbeat(x *exchange, q *kmsg.HeartbeatRequest) *kmsg.HeartbeatResponse {
	request := &proto.HeartbeatRequest{Membership: membership(q.Group, q.Generation, q.MemberID, q.InstanceID)}
	return &kmsg.HeartbeatResponse{ErrorCode: x.code(ask[*proto.HeartbeatResponse](x, request).Status)}
}

func leaveGroup(x *exchange, q *kmsg.LeaveGroupRequest) *kmsg.LeaveGroupResponse {
	if x.version < 3 {
		q.Members = []kmsg.LeaveGroupRequestMember{{MemberID: q.MemberID}}
	}
	request := &proto.LeaveGroupRequest{Group: q.Group}
	for _, m := range q.Members {
		request.Members, request.Reason = append(request.Members, memberName(m.MemberID, m.InstanceID)), text(m.Reason)
	}
	left := ask[*proto.LeaveGroupResponse](x, request)
	response := &kmsg.LeaveGroupResponse{ErrorCode: x.code(left.Status)}
	for i, status := range left.Members {
		m := q.Members[i]
		response.Members = append(response.Members, kmsg.LeaveGroupResponseMember{MemberID: m.MemberID, InstanceID: m.InstanceID, ErrorCode: x.code(status)})
		if x.version < 3 && !left.Failed() {
			response.ErrorCode = x.code(status)
		}
	}
	return response
}

func listGroups(x *exchange, q *kmsg.ListGroupsRequest) *kmsg.ListGroupsResponse {
	const classic = "classic" // the only type of group
	isClassic := func(kind string) bool { return strings.EqualFold(kind, classic) }
	if len(q.TypesFilter) > 0 && !slices.ContainsFunc(q.TypesFilter, isClassic) {
		return kmsg.NewPtrListGroupsResponse()
	}
	states := each(q.StatesFilter, func(state string) proto.GroupState { return proto.GroupState(state) })
	listed := ask[*proto.ListGroupsResponse](x, &proto.ListGroupsRequest{States: states})
	return &kmsg.ListGroupsResponse{
		ErrorCode: x.code(listed.Status),
		Groups: each(listed.Groups, func(g proto.GroupSummary) kmsg.ListGroupsResponseGroup {
			return kmsg.ListGroupsResponseGroup{Group: g.Group, ProtocolType: g.ProtocolType, GroupState: string(g.State), GroupType: classic}
		}),
	}
}

func describeGroups(x *exchange, q *kmsg.DescribeGroupsRequest) *kmsg.DescribeGroupsResponse {
	names := distinct(q.Groups, func(name string) string { return name })
	described := ask[*proto.DescribeGroupsResponse](x, &proto.DescribeGroupsRequest{Groups: names})
	next := results(described.Status, described.Groups)
	return &kmsg.DescribeGroupsResponse{Groups: each(names, func(name string) kmsg.DescribeGroupsResponseGroup {
		g := next()
		return kmsg.DescribeGroupsResponseGroup{
			ErrorCode: x.code(g.Status), Group: name, State: string(g.State), ProtocolType: g.ProtocolType, Protocol: g.Protocol,
			AuthorizedOperations: x.authorized(q.IncludeAuthorizedOperations, auth.Group, name),
			Members: each(g.Members, func(m proto.DescribedMember) kmsg.DescribeGroupsResponseGroupMember {
				return kmsg.DescribeGroupsResponseGroupMember{
					MemberID: m.MemberID, InstanceID: nullable(m.InstanceID), ClientID: m.ClientID, ClientHost: m.ClientHost,
					ProtocolMetadata: m.Metadata, MemberAssignment: m.Assignment,
				}
			}),
		}
	})}
}

func deleteGroups(x *exchange, q *kmsg.DeleteGroupsRequest) *kmsg.DeleteGroupsResponse {
	deleted := ask[*proto.DeleteGroupsResponse](x, &proto.DeleteGroupsRequest{Groups: q.Groups})
	next := results(deleted.Status, deleted.Groups)
	return &kmsg.DeleteGroupsResponse{Groups: each(q.Groups, func(name string) kmsg.DeleteGroupsResponseGroup {
		return kmsg.DeleteGroupsResponseGroup{Group: name, ErrorCode: x.code(next())}
	})}
}
