package controller_test

import (
	"fmt"
	"testing"

	"github.com/glasslog/glasslog/internal/core/clustertest"
	"github.com/glasslog/glasslog/internal/core/proto"
)

// mover has a topic t on brokers 1 and 2. Broker 5, which it talks to, holds nothing.
type mover struct {
	*clustertest.Cluster
	t *testing.T
}

func newMover(t *testing.T, settings string) mover {
	return mover{clustertest.New(t, 1, "lab cluster --brokers 5 "+settings+`
kafka-topics.sh --create --topic t --replica-assignment 1:2
lab produce p --topic t --count 3; lab until ledger.acked == 3`), t}
}

// move cancels if it is given no replicas.
func (m mover) move(want proto.ErrorCode, replicas ...proto.NodeID) {
	m.t.Helper()
	request := &proto.ReassignPartitionsRequest{Partitions: []proto.Reassignment{
		{TopicPartition: proto.TopicPartition{Topic: "t"}, Replicas: replicas, Cancel: len(replicas) == 0},
	}}
	if got := clustertest.Ask[*proto.ReassignPartitionsResponse](m.Cluster, 5, request).Partitions[0]; got.Code != want {
		m.t.Fatalf("moving to %v: %+v, want %s", replicas, got.Status, want)
	}
}

func (m mover) expect(want string) {
	m.t.Helper()
	m.Run("lab wait 3s")
	p := clustertest.Ask[*proto.MetadataResponse](m.Cluster, 5, &proto.MetadataRequest{Topics: []string{"t"}}).Topics[0].Partitions[0]
	got := fmt.Sprintf("%v +%v -%v isr %v elr %v leader %d epoch %d", p.Replicas, p.Adding, p.Removing, p.ISR, p.ELR, p.Leader, p.LeaderEpoch)
	if got != want {
		m.t.Fatalf("got  %s\nwant %s", got, want)
	}
}

func TestAMoveIsReplacedAndCancelled(t *testing.T) {
	m := newMover(t, "")
	m.move(proto.NoReassignmentInProgress)
	m.move(proto.InvalidReplicaAssignment, 1, 1)
	m.move(proto.InvalidReplicaAssignment, 1, 9)
	m.Run("lab stop 3; lab stop 4; lab wait 1s")
	m.move(proto.NoError, 2, 3)
	m.expect("[2 3 1] +[3] -[1] isr [1 2] elr [] leader 1 epoch 0")
	m.move(proto.NoError, 1, 4)
	m.expect("[1 4 2 3] +[3 4] -[2 3] isr [1 2] elr [] leader 1 epoch 0")
	m.move(proto.NoError)
	m.expect("[1 2] +[] -[] isr [1 2] elr [] leader 1 epoch 1")

	m.move(proto.NoError, 2, 3)
	m.move(proto.NoError, 2, 4)
	m.Run("lab start 4")
	m.expect("[2 4] +[] -[] isr [2 4] elr [] leader 2 epoch 2")
}

func TestAMoveWaitsForTheMinimumISR(t *testing.T) {
	m := newMover(t, "")
	m.Run("lab stop 2; lab wait 1s")
	m.move(proto.NoError, 2, 3)
	m.expect("[2 3 1] +[3] -[1] isr [1 3] elr [] leader 1 epoch 0")
	m.Run("lab start 2")
	m.expect("[2 3] +[] -[] isr [3 2] elr [] leader 2 epoch 1")
	m.move(proto.NoError, 3)
	m.expect("[3] +[] -[] isr [3] elr [] leader 3 epoch 2")
	m.Run("lab expect ledger.lost == 0")
}

func TestACancelThatWouldLoseRecordsIsRefused(t *testing.T) {
	for _, elr := range []string{"0", "1"} {
		m := newMover(t, "--config min.insync.replicas=1 --config eligible.leader.replicas.version="+elr)
		m.Run("lab stop 4; lab wait 1s")
		m.move(proto.NoError, 3, 4)
		m.Run("lab wait 3s; lab stop 1; lab wait 1s; lab stop 2")
		m.expect("[3 4 1 2] +[3 4] -[1 2] isr [3] elr [] leader 3 epoch 1")
		m.move(proto.InvalidReplicaAssignment)
		m.Run("lab stop 3; lab wait 1s; lab start 1; lab wait 1s")
		m.move(proto.InvalidReplicaAssignment)
		m.Run("kafka-configs.sh --alter --topic t --add-config unclean.leader.election.enable=true")
		m.move(proto.NoError)
		m.expect("[1 2] +[] -[] isr [1] elr [] leader 1 epoch 3")
	}
}

func TestARemovedReplicaIsNoLongerEligible(t *testing.T) {
	m := newMover(t, "--config min.insync.replicas=3")
	m.Run("lab stop 4; lab wait 1s")
	m.move(proto.NoError, 1, 3, 4)
	m.Run("lab wait 3s; lab stop 3; lab wait 1s; lab stop 2")
	m.expect("[1 3 4 2] +[3 4] -[2] isr [1] elr [2 3] leader 1 epoch 0")
	m.move(proto.NoError)
	m.expect("[1 2] +[] -[] isr [1] elr [2] leader 1 epoch 1")
}
