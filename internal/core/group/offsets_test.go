package group_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/glasslog/glasslog/internal/core/event"
	"github.com/glasslog/glasslog/internal/core/group"
	"github.com/glasslog/glasslog/internal/core/proto"
	"github.com/glasslog/glasslog/internal/core/record"
)

var shortRetention = []string{"offsets.retention.minutes=1", "offsets.retention.check.interval.ms=1000"}

func codes(results []proto.PartitionResult) (found []proto.ErrorCode) {
	for _, result := range results {
		found = append(found, result.Code)
	}
	return found
}

func (c *cluster) deleteOffsets(partitions ...proto.TopicPartition) *proto.OffsetDeleteResponse {
	return ask[*proto.OffsetDeleteResponse](c, &proto.OffsetDeleteRequest{Group: "g", Partitions: partitions})
}

func (c *cluster) deleteGroup(name string) *proto.Status {
	return &ask[*proto.DeleteGroupsResponse](c, &proto.DeleteGroupsRequest{Groups: []string{name}}).Groups[0]
}

func TestEachPartitionOfACommitStandsAlone(t *testing.T) {
	c := newCluster(t)
	good := proto.Commit{TopicPartition: orders1, Offset: 7, LeaderEpoch: new(record.Epoch(3)), Metadata: strings.Repeat("m", 4096)}
	response := ask[*proto.OffsetCommitResponse](c, &proto.OffsetCommitRequest{Membership: outsider, Commits: []proto.Commit{
		{TopicPartition: orders0, Metadata: strings.Repeat("m", 4097)},
		{TopicPartition: proto.TopicPartition{Topic: "nope"}},
		{TopicPartition: proto.TopicPartition{Topic: "orders", Partition: 2}},
		good,
	}})
	c.equal(codes(response.Partitions), []proto.ErrorCode{proto.OffsetMetadataTooLarge, proto.UnknownTopicOrPartition, proto.UnknownTopicOrPartition, ok})
	for _, copies := range []int{300, 5000} {
		c.want(proto.InvalidCommitOffsetSize, ask[*proto.OffsetCommitResponse](c, &proto.OffsetCommitRequest{Membership: outsider, Commits: slices.Repeat([]proto.Commit{good}, copies)}))
	}
	c.want(proto.InvalidRequest, ask[*proto.OffsetFetchResponse](c, &proto.OffsetFetchRequest{Group: "g", Partitions: slices.Repeat([]proto.TopicPartition{orders1}, 20_000)}))
	c.failOver()
	c.equal(ask[*proto.OffsetFetchResponse](c, &proto.OffsetFetchRequest{Group: "g", AllPartitions: true}).Partitions, []proto.FetchedCommit{{Commit: good}})
	c.wantOffset(orders0, -1)
	c.equal(ask[*proto.ListGroupsResponse](c, &proto.ListGroupsRequest{States: []proto.GroupState{"EMPTY"}}).Groups, []proto.GroupSummary{{Group: "g", State: proto.GroupEmpty}})
	c.equal(len(ask[*proto.ListGroupsResponse](c, &proto.ListGroupsRequest{States: []proto.GroupState{proto.GroupStable}}).Groups), 0)
}

func TestDeletingSparesWhatIsInUse(t *testing.T) {
	c := newCluster(t)
	c.want(proto.GroupIDNotFound, c.deleteOffsets(orders0))
	c.want(proto.GroupIDNotFound, c.deleteGroup("g"))
	a := c.member("a")
	c.form(a)
	for _, partition := range []proto.TopicPartition{orders0, orders1, other0} {
		c.want(ok, c.commit(a.Membership, partition, 5))
	}
	c.want(proto.NonEmptyGroup, c.deleteGroup("g"))
	c.equal(codes(c.deleteOffsets(orders0, other0, proto.TopicPartition{Topic: "nope"}).Partitions),
		[]proto.ErrorCode{proto.GroupSubscribedToTopic, ok, proto.UnknownTopicOrPartition})
	c.leave(a.MemberName)
	c.equal(codes(c.deleteOffsets(orders0).Partitions), []proto.ErrorCode{ok})
	c.failOver()
	c.wantOffset(other0, -1)
	c.wantOffset(orders0, -1)
	c.wantOffset(orders1, 5)
	c.want(ok, c.deleteGroup("g"))
	c.failOver()
	c.wantOffset(orders1, -1)
	c.equal(c.describe().State, proto.GroupDead)
}

func TestAGroupTooLargeForOneBatchCanBeDeleted(t *testing.T) {
	c := newCluster(t)
	c.Run("kafka-topics.sh --create --topic wide --partitions 40 --replication-factor 1; lab wait 1s")
	by := proto.Membership{Group: strings.Repeat("g", 30_000), Generation: proto.NoGeneration}
	for i := range int32(40) {
		c.want(ok, c.commit(by, proto.TopicPartition{Topic: "wide", Partition: i}, 1))
	}
	c.want(ok, c.deleteGroup(by.Group))
	c.failOver()
	c.want(proto.GroupIDNotFound, c.deleteGroup(by.Group))
}

func TestOffsetsExpireByKafkasRules(t *testing.T) {
	c := newCluster(t, shortRetention...)
	a := c.member("a")
	a.request.SessionTimeoutMs = 600_000
	c.form(a)
	c.commit(a.Membership, orders0, 5)
	c.commit(a.Membership, other0, 6)
	c.Run("lab wait 58s")
	c.wantOffset(other0, 6)
	c.Run("lab wait 4s")
	c.wantOffset(other0, -1)
	c.equal(events[event.OffsetsRemoved](c), []event.OffsetsRemoved{{Group: "g", Topic: "other", Partitions: 1, Expired: true, RetentionMs: 60_000}})

	// The clock of the rest starts when the group empties, and a new coordinator keeps it.
	c.leave(a.MemberName)
	c.Run("lab wait 20s")
	c.failOver()
	c.Run("lab wait 20s")
	c.wantOffset(orders0, 5)
	c.Run("lab wait 22s")
	c.wantOffset(orders0, -1)
	c.equal(c.describe().State, proto.GroupDead)
	c.equal(last[event.GroupRemoved](c), event.GroupRemoved{Group: "g", Expired: true})

	// Without members, each offset has its own.
	c.commit(outsider, orders0, 7)
	c.Run("lab wait 30s")
	c.commit(outsider, orders1, 8)
	c.Run("lab wait 32s")
	c.wantOffset(orders0, -1)
	c.wantOffset(orders1, 8)
}

func TestOffsetsGoWithTheirTopic(t *testing.T) {
	c := newCluster(t)
	c.commit(outsider, orders0, 5)
	c.commit(outsider, other0, 6)
	c.Run("kafka-topics.sh --delete --topic other; lab wait 1s")
	c.wantOffset(other0, -1)
	c.wantOffset(orders0, 5)
	c.equal(last[event.OffsetsRemoved](c).Topic, "other")

	// Here the coordinator cannot write the tombstone, and the name is taken again.
	c.Run(`lab stop 2; lab stop 3; lab until partition.__consumer_offsets-0.isr == 1
kafka-topics.sh --delete --topic orders
kafka-topics.sh --create --topic orders --replica-assignment 1,1
lab expect topic.orders.partitions == 2; lab expect events.offsets_removed == 1`)
	c.wantOffset(orders0, -1)
	c.want(proto.CoordinatorNotAvailable, c.commit(outsider, orders0, 1))
	c.Run("lab start 2; lab start 3; lab until partition.__consumer_offsets-0.isr == 3")
	c.failOver()
	c.equal(last[event.OffsetsRemoved](c).Topic, "orders")
}

func TestAFullCoordinatorServesWhatItHasAndGetsItsRoomBack(t *testing.T) {
	group.LimitMemory(t, 8<<10)
	c := newCluster(t, "group.initial.rebalance.delay.ms=0")
	fill := func() (names []string) {
		for i := 0; ; i++ {
			by := proto.Membership{Group: fmt.Sprint("g", i), Generation: proto.NoGeneration}
			if response := c.commit(by, orders0, 1); response.Failed() || i > 100 {
				c.want(proto.PolicyViolation, response)
				return names
			}
			names = append(names, by.Group)
		}
	}
	names := fill()
	c.want(ok, c.commit(proto.Membership{Group: "g0", Generation: proto.NoGeneration}, orders0, 2))
	c.want(proto.PolicyViolation, c.member(strings.Repeat("a", 4000)).join().joined())
	c.want(ok, ask[*proto.DeleteGroupsResponse](c, &proto.DeleteGroupsRequest{Groups: names}))
	for range 20 {
		a := c.member("a")
		a.request.RequireMemberID = true
		a.join().joined()
		c.form(a)
		c.want(ok, c.commit(a.Membership, orders0, 1))
		c.leave(a.MemberName)
		c.want(ok, c.deleteGroup("g"))
	}
	c.equal(fill(), names)
	c.failOver()
	c.failOver()
	c.equal(fill(), names)
}

func TestIdleGroupsCostNothing(t *testing.T) {
	steps := func(groups int) int64 {
		c := newCluster(t)
		for i := range groups {
			c.commit(proto.Membership{Group: fmt.Sprint(i), Generation: proto.NoGeneration}, orders0, 1)
		}
		c.Run("lab wait 1m")
		before := c.Lab.Result().Events
		c.Run("lab wait 2m")
		return c.Lab.Result().Events - before
	}
	if none, many := steps(0), steps(100); many > none+50 {
		t.Errorf("two idle minutes take %d steps with 100 groups, and %d with none", many, none)
	}
}
