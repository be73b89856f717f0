package group_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/glasslog/glasslog/internal/core/clustertest"
	"github.com/glasslog/glasslog/internal/core/proto"
	"github.com/glasslog/glasslog/internal/core/record"
)

// Real Kafka put these groups in these partitions. The first has a negative hash, and the last
// the lowest possible.
func TestGroupsLiveWhereKafkaPutsThem(t *testing.T) {
	c := &cluster{clustertest.New(t, 1, "kafka-topics.sh --create --topic orders"), t}
	names, partitions := []string{"my-group", "orders", "billing", "订单组", "polygenelubricants"}, []int32{12, 31, 9, 31, 0}
	found := clustertest.Ask[*proto.FindCoordinatorResponse](c.Cluster, 1, &proto.FindCoordinatorRequest{Keys: names})
	c.Run("lab wait 1s")
	ends := map[int32]int{}
	for i, name := range names {
		leader := c.Leader(proto.OffsetsTopic, partitions[i])
		c.equal(found.Coordinators[i], proto.Coordinator{Key: name, Node: proto.Node{ID: leader, Address: c.Lab.Address(leader)}})
		request := commitOf(proto.Membership{Group: name, Generation: proto.NoGeneration}, orders0, 1)
		c.want(proto.NotCoordinator, clustertest.Ask[*proto.OffsetCommitResponse](c.Cluster, leader%3+1, request))
		c.want(ok, clustertest.Ask[*proto.OffsetCommitResponse](c.Cluster, leader, request))
		ends[partitions[i]]++
		c.Run(fmt.Sprintf("lab expect partition.__consumer_offsets-%d.end == %d", partitions[i], ends[partitions[i]]))
	}
}

func TestInternalTopicsFitOneBrokerAndCannotBeReshaped(t *testing.T) {
	c := &cluster{clustertest.New(t, 1, "lab cluster --brokers 1 --config offsets.topic.num.partitions=4 --config transaction.state.log.num.partitions=5"), t}
	c.want(ok, &clustertest.Ask[*proto.MetadataResponse](c.Cluster, 1, &proto.MetadataRequest{Topics: []string{proto.OffsetsTopic}, AutoCreate: true}).Topics[0])
	find := func() proto.Response {
		return &clustertest.Ask[*proto.FindCoordinatorResponse](c.Cluster, 1, &proto.FindCoordinatorRequest{Transactions: true, Keys: []string{"t"}}).Coordinators[0]
	}
	c.Run("lab hold 1 controller")
	c.want(proto.CoordinatorNotAvailable, find())
	c.Run("lab heal; lab wait 1s")
	c.want(ok, find())
	output := c.Run(`kafka-topics.sh --alter --topic __consumer_offsets --partitions 9
kafka-topics.sh --delete --topic __transaction_state
kafka-topics.sh --describe`)
	for _, want := range []string{
		"__consumer_offsets cannot grow", "__transaction_state cannot be deleted",
		"PartitionCount: 4\tReplicationFactor: 1\tConfigs: cleanup.policy=compact", "PartitionCount: 5\tReplicationFactor: 1\tConfigs: cleanup.policy=compact",
		"segment.bytes=1048576,unclean.leader.election.enable=false",
	} {
		if !strings.Contains(output, want) {
			t.Errorf("%q is not in\n%s", want, output)
		}
	}
	c.equal(c.Run("kafka-topics.sh --list"), "__consumer_offsets\n__transaction_state\n")
	c.equal(c.Run("kafka-topics.sh --list --exclude-internal"), "")
}

func TestTheLogStaysSmallAndReplaysTheSameOnceCompacted(t *testing.T) {
	c := newCluster(t)
	p, a := c.producer("p"), c.member("a")
	a.request.SessionTimeoutMs = 600_000
	c.form(a)
	c.want(ok, p.commit(a.Membership, orders1, 8))
	p.end(true)
	c.want(ok, p.commit(a.Membership, orders1, 9))
	p.end(false)
	c.commit(a.Membership, other0, 3)
	c.deleteOffsets(other0)
	for i := range record.Offset(30) {
		bulk := slices.Repeat([]proto.Commit{{TopicPartition: orders0, Offset: i, Metadata: strings.Repeat("m", 4000)}}, 70)
		c.want(ok, ask[*proto.OffsetCommitResponse](c, &proto.OffsetCommitRequest{Membership: a.Membership, Commits: bulk}))
	}
	before := c.describe()
	c.Run("lab wait 1m")
	var size int64
	for _, file := range c.Lab.Files(2) {
		if strings.Contains(file.Path, proto.OffsetsTopic) {
			size += file.Size
		}
	}
	if size == 0 || size > 2<<20 {
		t.Errorf("8 MB of commits left %d bytes", size)
	}
	c.failOver()
	c.equal(c.describe(), before)
	c.wantOffset(orders0, 29)
	c.wantOffset(orders1, 8)
	c.wantOffset(other0, -1)
}
