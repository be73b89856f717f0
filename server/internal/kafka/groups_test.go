package kafka_test

import (
	"fmt"
	"net"
	"testing"

	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/glasslog/glasslog/internal/core/proto"
)

// coordinator has its internal topics, and a topic t of three partitions.
func coordinator(t *testing.T, settings ...string) *conn {
	c := broker(t, settings...)
	c.create("t", 3)
	for kind := range int8(2) {
		ok[*kmsg.FindCoordinatorResponse](c, 3, &kmsg.FindCoordinatorRequest{CoordinatorKey: "any", CoordinatorType: kind})
	}
	return c
}

func joining(group, member string) *kmsg.JoinGroupRequest {
	return &kmsg.JoinGroupRequest{
		Group: group, MemberID: member, SessionTimeoutMillis: 60_000, RebalanceTimeoutMillis: 60_000,
		ProtocolType: "test", Protocols: []kmsg.JoinGroupRequestProtocol{{Name: "range", Metadata: []byte("wish")}},
	}
}

func syncing(group string, joined *kmsg.JoinGroupResponse, shares ...string) *kmsg.SyncGroupRequest {
	request := &kmsg.SyncGroupRequest{Group: group, Generation: joined.Generation, MemberID: joined.MemberID}
	for i, share := range shares {
		request.GroupAssignment = append(request.GroupAssignment, kmsg.SyncGroupRequestGroupAssignment{MemberID: joined.Members[i].MemberID, MemberAssignment: []byte(share)})
	}
	return request
}

// stable returns the only member of a new, stable group.
func (c *conn) stable(group string) *kmsg.JoinGroupResponse {
	joined := ok[*kmsg.JoinGroupResponse](c, 3, joining(group, ""))
	ok[*kmsg.SyncGroupResponse](c, 3, syncing(group, joined, "012"))
	return joined
}

func beat(group string, member *kmsg.JoinGroupResponse) *kmsg.HeartbeatRequest {
	return &kmsg.HeartbeatRequest{Group: group, Generation: member.Generation, MemberID: member.MemberID}
}

func committing(group string, offset int64) *kmsg.OffsetCommitRequest {
	return &kmsg.OffsetCommitRequest{Group: group, Generation: -1, Topics: []kmsg.OffsetCommitRequestTopic{{
		Topic: "t", Partitions: []kmsg.OffsetCommitRequestTopicPartition{{Offset: offset, LeaderEpoch: -1, Metadata: new("note")}},
	}}}
}

// committed lists "partition:offset:metadata" for the partitions of t, or for all that have one.
func (c *conn) committed(version int16, group string, partitions ...int32) (commits []string) {
	c.t.Helper()
	request := &kmsg.OffsetFetchRequest{Group: group, RequireStable: true, Groups: []kmsg.OffsetFetchRequestGroup{{Group: group}}}
	if partitions != nil {
		request.Topics = []kmsg.OffsetFetchRequestTopic{{Topic: "t", Partitions: partitions}}
		request.Groups[0].Topics = []kmsg.OffsetFetchRequestGroupTopic{{Topic: "t", Partitions: partitions}}
	}
	response := ok[*kmsg.OffsetFetchResponse](c, version, request)
	for _, topic := range response.Topics {
		for _, p := range topic.Partitions {
			commits = append(commits, fmt.Sprintf("%d:%d:%s", p.Partition, p.Offset, *p.Metadata))
		}
	}
	for _, group := range response.Groups {
		for _, topic := range group.Topics {
			for _, p := range topic.Partitions {
				commits = append(commits, fmt.Sprintf("%d:%d:%s", p.Partition, p.Offset, *p.Metadata))
			}
		}
	}
	return commits
}

func TestFindCoordinatorAtEveryVersion(t *testing.T) {
	c := broker(t)
	c.eachVersion(kmsg.FindCoordinator, func(version int16, what string) {
		got := ok[*kmsg.FindCoordinatorResponse](c, version, &kmsg.FindCoordinatorRequest{CoordinatorKey: "g", CoordinatorKeys: []string{"g", "h"}})
		if version >= 4 {
			got.Host, got.Port = got.Coordinators[1].Host, got.Coordinators[1].Port
		}
		equal(c, what, net.JoinHostPort(got.Host, fmt.Sprint(got.Port)), c.address)
	})
	expect[*kmsg.FindCoordinatorResponse](c, proto.InvalidRequest, 3, &kmsg.FindCoordinatorRequest{CoordinatorKey: "g", CoordinatorType: 2})
}

func TestOnlyNewVersionsMustJoinTwice(t *testing.T) {
	c := coordinator(t)
	c.eachVersion(kmsg.JoinGroup, func(version int16, group string) {
		given := ""
		if version >= 4 {
			given = expect[*kmsg.JoinGroupResponse](c, proto.MemberIDRequired, version, joining(group, "")).MemberID
			equal(c, group+" gives an id", given != "", true)
		}
		got := ok[*kmsg.JoinGroupResponse](c, version, joining(group, given))
		equal(c, group, []any{got.Generation, *got.Protocol, got.LeaderID, string(got.Members[0].ProtocolMetadata)}, []any{int32(1), "range", got.MemberID, "wish"})
		equal(c, group+" keeps its id", version < 4 || got.MemberID == given, true)
		expect[*kmsg.JoinGroupResponse](c, proto.UnknownMemberID, version, joining(group, "stranger"))
	})
}

func TestMembershipAtEveryVersion(t *testing.T) {
	c := coordinator(t)
	c.eachVersion(kmsg.SyncGroup, func(version int16, group string) {
		joined := ok[*kmsg.JoinGroupResponse](c, 3, joining(group, ""))
		equal(c, group, string(ok[*kmsg.SyncGroupResponse](c, version, syncing(group, joined, "all")).MemberAssignment), "all")
	})
	c.eachVersion(kmsg.Heartbeat, func(version int16, group string) {
		request := beat(group, c.stable(group))
		ok[*kmsg.HeartbeatResponse](c, version, request)
		request.Generation++
		expect[*kmsg.HeartbeatResponse](c, proto.IllegalGeneration, version, request)
	})
	c.eachVersion(kmsg.LeaveGroup, func(version int16, group string) {
		id := c.stable(group).MemberID
		request := &kmsg.LeaveGroupRequest{Group: group, MemberID: id, Members: []kmsg.LeaveGroupRequestMember{{MemberID: id}}}
		ok[*kmsg.LeaveGroupResponse](c, version, request)
		expect[*kmsg.LeaveGroupResponse](c, proto.UnknownMemberID, version, request)
	})
}

func TestSecondMemberGetsAShare(t *testing.T) {
	c := coordinator(t)
	first, other := c.stable("g"), c.another()
	secondJoin := send[*kmsg.JoinGroupResponse](other, 3, joining("g", ""))
	for call[*kmsg.HeartbeatResponse](c, 3, beat("g", first)).ErrorCode != int16(proto.RebalanceInProgress) {
		continue // until the other connection's join has arrived
	}
	leader := ok[*kmsg.JoinGroupResponse](c, 3, joining("g", first.MemberID))
	second := secondJoin()
	equal(c, "members seen", []int{len(leader.Members), len(second.Members)}, []int{2, 0})
	secondSync := send[*kmsg.SyncGroupResponse](other, 3, syncing("g", second))
	mine := ok[*kmsg.SyncGroupResponse](c, 3, syncing("g", leader, "01", "2"))
	shares := map[string]bool{string(mine.MemberAssignment): true, string(secondSync().MemberAssignment): true}
	equal(c, "shares", shares, map[string]bool{"01": true, "2": true})
}

func TestGroupAdminAtEveryVersion(t *testing.T) {
	c := coordinator(t)
	c.stable("g")
	c.eachVersion(kmsg.ListGroups, func(version int16, what string) {
		got := ok[*kmsg.ListGroupsResponse](c, version, &kmsg.ListGroupsRequest{StatesFilter: []string{"Stable"}}).Groups
		equal(c, what, []string{got[0].Group, got[0].ProtocolType}, []string{"g", "test"})
	})
	ofType := func(types ...string) []kmsg.ListGroupsResponseGroup {
		return ok[*kmsg.ListGroupsResponse](c, 5, &kmsg.ListGroupsRequest{StatesFilter: []string{"Stable"}, TypesFilter: types}).Groups
	}
	equal(c, "type", []string{ofType()[0].GroupType, ofType("Consumer", "Classic")[0].GroupType}, []string{"classic", "classic"})
	equal(c, "groups of other types", len(ofType("Consumer", "share")), 0)
	c.eachVersion(kmsg.DescribeGroups, func(version int16, what string) {
		got := ok[*kmsg.DescribeGroupsResponse](c, version, &kmsg.DescribeGroupsRequest{Groups: []string{"g", "missing"}}).Groups
		m := got[0].Members[0]
		equal(c, what, []string{got[0].State, m.ClientID, m.ClientHost, string(m.MemberAssignment), got[1].State}, []string{"Stable", "test", "/127.0.0.1", "012", "Dead"})
	})
	c.eachVersion(kmsg.DeleteGroups, func(version int16, group string) {
		ok[*kmsg.OffsetCommitResponse](c, 8, committing(group, 1))
		got := call[*kmsg.DeleteGroupsResponse](c, version, &kmsg.DeleteGroupsRequest{Groups: []string{group, "g", "missing"}}).Groups
		equal(c, group, []int16{got[0].ErrorCode, got[1].ErrorCode, got[2].ErrorCode}, []int16{0, 68, 69})
	})
}

func TestOffsetsAtEveryVersion(t *testing.T) {
	c := coordinator(t)
	c.stable("busy")
	c.eachVersion(kmsg.OffsetCommit, func(version int16, group string) {
		ok[*kmsg.OffsetCommitResponse](c, version, committing(group, 5))
		equal(c, group, c.committed(8, group), []string{"0:5:note"})
		expect[*kmsg.OffsetCommitResponse](c, proto.UnknownMemberID, version, committing("busy", 5))
	})
	ok[*kmsg.OffsetCommitResponse](c, 8, committing("g", 7))
	c.eachVersion(kmsg.OffsetFetch, func(version int16, what string) {
		equal(c, what, c.committed(version, "g", 0, 1), []string{"0:7:note", "1:-1:"})
		if version >= 2 {
			equal(c, what+" of all", c.committed(version, "g"), []string{"0:7:note"})
		}
	})
	ok[*kmsg.OffsetDeleteResponse](c, 0, &kmsg.OffsetDeleteRequest{Group: "g", Topics: []kmsg.OffsetDeleteRequestTopic{{
		Topic: "t", Partitions: []kmsg.OffsetDeleteRequestTopicPartition{{}},
	}}})
	equal(c, "deleted", c.committed(8, "g"), nil)
}
