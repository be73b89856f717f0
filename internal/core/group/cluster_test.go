package group_test

import (
	"fmt"
	"reflect"
	"testing"

	"github.com/glasslog/glasslog/internal/core/clustertest"
	"github.com/glasslog/glasslog/internal/core/consumerproto"
	"github.com/glasslog/glasslog/internal/core/event"
	"github.com/glasslog/glasslog/internal/core/proto"
	"github.com/glasslog/glasslog/internal/core/record"
)

const (
	ok = proto.NoError
	// create makes the topics. One partition for offsets, led by broker 1 and then by 2, keeps
	// a test quick and its failovers plain.
	create = `
kafka-topics.sh --create --topic __consumer_offsets --replica-assignment 1:2:3
kafka-topics.sh --create --topic orders --partitions 2
kafka-topics.sh --create --topic other --partitions 1
`
)

var (
	orders0 = proto.TopicPartition{Topic: "orders"}
	orders1 = proto.TopicPartition{Topic: "orders", Partition: 1}
	other0  = proto.TopicPartition{Topic: "other"}
	// outsider is a client that commits to the group without joining it.
	outsider = proto.Membership{Group: "g", Generation: proto.NoGeneration}
)

// cluster talks to the coordinator of the group "g".
type cluster struct {
	*clustertest.Cluster
	t *testing.T
}

func newCluster(t *testing.T, settings ...string) *cluster {
	script := "lab cluster --config transaction.state.log.num.partitions=1 --config auto.leader.rebalance.enable=false"
	for _, setting := range settings {
		script += " --config " + setting
	}
	return &cluster{clustertest.New(t, 1, script+create+"lab wait 1s"), t}
}

func (c *cluster) coordinator() proto.NodeID { return c.Leader(proto.OffsetsTopic, 0) }

func send[R proto.Response](c *cluster, request proto.Request) *clustertest.Pending[R] {
	return clustertest.Send[R](c.Cluster, c.coordinator(), request)
}

func ask[R proto.Response](c *cluster, request proto.Request) R {
	c.t.Helper()
	return send[R](c, request).Wait()
}

// want checks a response's own status.
func (c *cluster) want(code proto.ErrorCode, response proto.Response) {
	c.t.Helper()
	if got := response.Outcome(); got.Code != code {
		c.t.Fatalf("got %s (%s), want %s", got.Code, got.Message, code)
	}
}

func (c *cluster) equal(got, want any) {
	c.t.Helper()
	if !reflect.DeepEqual(got, want) {
		c.t.Fatalf("got  %+v\nwant %+v", got, want)
	}
}

func events[E event.Event](c *cluster) (found []E) {
	for _, entry := range c.Lab.Events(0) {
		if e, is := entry.Event.(E); is {
			found = append(found, e)
		}
	}
	return found
}

func last[E event.Event](c *cluster) E {
	c.t.Helper()
	found := events[E](c)
	if len(found) == 0 {
		c.t.Fatalf("there was no %T", *new(E))
	}
	return found[len(found)-1]
}

// failOver stops the coordinator, waits for the next, and has the old one follow it.
func (c *cluster) failOver() {
	c.t.Helper()
	c.Run(fmt.Sprintf("lab stop %[1]d; lab until broker.%[1]d.up == 0; lab start %[1]d; lab until partition.__consumer_offsets-0.isr == 3; lab wait 200ms", c.coordinator()))
}

// member is one client's view of its membership.
type member struct {
	c       *cluster
	request proto.JoinGroupRequest
	proto.Membership
	joining *clustertest.Pending[*proto.JoinGroupResponse]
}

// member has a session of a minute, and is waited for in a rebalance for 20 seconds.
func (c *cluster) member(name string, protocols ...string) *member {
	m := &member{c: c, Membership: outsider, request: proto.JoinGroupRequest{
		Group: "g", ClientID: name, SessionTimeoutMs: 60_000, RebalanceTimeoutMs: 20_000, ProtocolType: "consumer", CanSkipAssignment: true,
	}}
	if len(protocols) == 0 {
		protocols = []string{"range"}
	}
	for _, protocol := range protocols {
		subscription := consumerproto.Subscription{Topics: []string{"orders"}}
		m.request.Protocols = append(m.request.Protocols, proto.GroupProtocol{Name: protocol, Metadata: subscription.Encode()})
	}
	return m
}

func (c *cluster) static(instance string) *member {
	m := c.member(instance)
	m.InstanceID = instance
	return m
}

// join returns once the request has arrived, so that members join in the order written.
func (m *member) join() *member {
	request := m.request
	request.MemberName = m.MemberName
	m.joining = send[*proto.JoinGroupResponse](m.c, &request)
	m.c.Run("lab wait 50ms")
	return m
}

func (m *member) joined() *proto.JoinGroupResponse {
	m.c.t.Helper()
	response := m.joining.Wait()
	if !response.Failed() || response.Code == proto.MemberIDRequired {
		m.MemberID, m.Generation = response.MemberID, response.Generation
	}
	return response
}

// sync gives each of the members its client id as its assignment.
func (m *member) sync(members ...*member) *clustertest.Pending[*proto.SyncGroupResponse] {
	request := &proto.SyncGroupRequest{Membership: m.Membership}
	for _, other := range members {
		request.Assignments = append(request.Assignments, proto.MemberAssignment{MemberID: other.MemberID, Assignment: []byte(other.request.ClientID)})
	}
	return send[*proto.SyncGroupResponse](m.c, request)
}

func (m *member) heartbeat() proto.Response {
	return ask[*proto.HeartbeatResponse](m.c, &proto.HeartbeatRequest{Membership: m.Membership})
}

func (c *cluster) leave(names ...proto.MemberName) []proto.Status {
	return ask[*proto.LeaveGroupResponse](c, &proto.LeaveGroupRequest{Group: "g", Members: names}).Members
}

// form takes members through a rebalance. The first must be, or become, the leader.
func (c *cluster) form(members ...*member) {
	c.t.Helper()
	for _, m := range members {
		m.join()
	}
	c.finish(members...)
}

// finish is form for members whose joins have been sent.
func (c *cluster) finish(members ...*member) {
	c.t.Helper()
	for _, m := range members {
		c.want(ok, m.joined())
	}
	c.want(ok, members[0].sync(members...).Wait())
	for _, m := range members {
		c.equal(string(m.sync().Wait().Assignment), m.request.ClientID)
	}
}

func (c *cluster) describe() proto.DescribedGroup {
	return ask[*proto.DescribeGroupsResponse](c, &proto.DescribeGroupsRequest{Groups: []string{"g"}}).Groups[0]
}

func commitOf(by proto.Membership, partition proto.TopicPartition, offset record.Offset) *proto.OffsetCommitRequest {
	return &proto.OffsetCommitRequest{Membership: by, Commits: []proto.Commit{{TopicPartition: partition, Offset: offset}}}
}

func (c *cluster) commit(by proto.Membership, partition proto.TopicPartition, offset record.Offset) *proto.OffsetCommitResponse {
	c.t.Helper()
	return ask[*proto.OffsetCommitResponse](c, commitOf(by, partition, offset))
}

func fetchOf(partition proto.TopicPartition, stable bool) *proto.OffsetFetchRequest {
	return &proto.OffsetFetchRequest{Group: "g", Partitions: []proto.TopicPartition{partition}, RequireStable: stable}
}

func (c *cluster) fetch(partition proto.TopicPartition, stable bool) proto.FetchedCommit {
	c.t.Helper()
	response := ask[*proto.OffsetFetchResponse](c, fetchOf(partition, stable))
	c.want(ok, response)
	return response.Partitions[0]
}

func (c *cluster) wantOffset(partition proto.TopicPartition, want record.Offset) {
	c.t.Helper()
	c.equal(c.fetch(partition, false).Offset, want)
}

// producer is a transactional producer that commits offsets to the group.
type producer struct {
	c *cluster
	proto.Transaction
}

func askTransactions[R proto.Response](p *producer, request proto.Request) R {
	c := p.c
	c.t.Helper()
	for range 100 {
		found := ask[*proto.FindCoordinatorResponse](c, &proto.FindCoordinatorRequest{Transactions: true, Keys: []string{p.TransactionalID}})
		c.want(ok, &found.Coordinators[0])
		if response := clustertest.Ask[R](c.Cluster, found.Coordinators[0].ID, request); !response.Outcome().Code.Retriable() {
			c.want(ok, response)
			return response
		}
		c.Run("lab wait 100ms")
	}
	c.t.Fatalf("%T kept failing", request)
	panic("unreachable")
}

func (c *cluster) producer(id string) *producer {
	p := &producer{c, proto.Transaction{TransactionalID: id}}
	p.Producer = askTransactions[*proto.InitProducerIDResponse](p, &proto.InitProducerIDRequest{TransactionalID: id, TransactionTimeoutMs: 900_000}).Producer
	return p
}

// commit adds the group to the transaction first.
func (p *producer) commit(by proto.Membership, partition proto.TopicPartition, offset record.Offset) proto.Response {
	askTransactions[*proto.AddOffsetsToTxnResponse](p, &proto.AddOffsetsToTxnRequest{Transaction: p.Transaction, Group: "g"})
	return p.commitUnannounced(by, partition, offset)
}

func (p *producer) commitUnannounced(by proto.Membership, partition proto.TopicPartition, offset record.Offset) proto.Response {
	request := &proto.TxnOffsetCommitRequest{Transaction: p.Transaction, Membership: by, Commits: commitOf(by, partition, offset).Commits}
	return ask[*proto.TxnOffsetCommitResponse](p.c, request)
}

// end waits for the markers too.
func (p *producer) end(commit bool) {
	askTransactions[*proto.EndTxnResponse](p, &proto.EndTxnRequest{Transaction: p.Transaction, Commit: commit})
	p.c.Run("lab wait 1s")
}
