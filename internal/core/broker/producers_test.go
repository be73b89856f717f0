package broker_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/glasslog/glasslog/internal/core/clustertest"
	"github.com/glasslog/glasslog/internal/core/proto"
	"github.com/glasslog/glasslog/internal/core/record"
)

var idempotent = record.Producer{ID: 4242}

// numbered is a write of one record from a producer, in a transaction if that has a name.
func numbered(t *testing.T, txn proto.Transaction, sequence int32) *proto.ProduceRequest {
	batch := batchAt(t, 1)
	batch.SetProducer(txn.Producer, sequence, txn.TransactionalID != "")
	request := writeOf(proto.AcksAll, batch)
	request.TransactionalID, request.TimeoutMs = txn.TransactionalID, 60_000
	return request
}

func wantWrite(t *testing.T, pending *clustertest.Pending[*proto.ProduceResponse], code proto.ErrorCode, offset record.Offset) {
	t.Helper()
	if got := pending.Wait().Partitions[0]; got.Code != code || got.BaseOffset != offset {
		t.Fatalf("got %s at offset %d (%s), want %s at %d", got.Code, got.BaseOffset, got.Message, code, offset)
	}
}

func sendAs(t *testing.T, c *clustertest.Cluster, broker proto.NodeID, p record.Producer, sequence int32) *clustertest.Pending[*proto.ProduceResponse] {
	return clustertest.Send[*proto.ProduceResponse](c, broker, numbered(t, proto.Transaction{Producer: p}, sequence))
}

func producersOf(c *clustertest.Cluster, broker proto.NodeID) proto.PartitionProducers {
	return clustertest.Ask[*proto.DescribeProducersResponse](c, broker, &proto.DescribeProducersRequest{Partitions: []proto.TopicPartition{t0}}).Partitions[0]
}

func TestHazardFailoverRetry(t *testing.T) {
	c := clustertest.New(t, 1, oneTopic)
	wantWrite(t, sendAs(t, c, 1, idempotent, 0), proto.NoError, 0)
	c.Run("lab hold 1 3")
	sendAs(t, c, 1, idempotent, 1)
	c.Run("lab until replica.t-0.2.end == 2; lab kill 1; lab hold 3 2; lab until partition.t-0.leader == 2; lab wait 100ms")
	later := sendAs(t, c, 2, idempotent, 2)
	c.Run("lab wait 100ms")
	retry := sendAs(t, c, 2, idempotent, 1)
	if c.Run("lab wait 1s"); retry.Done() {
		t.Fatal("a duplicate was confirmed before its first copy was committed")
	}
	c.Run("lab heal")
	wantWrite(t, retry, proto.NoError, 1)
	wantWrite(t, later, proto.NoError, 2)
	wantWrite(t, sendAs(t, c, 2, idempotent, 0), proto.NoError, 0)
	c.Run("lab expect partition.t-0.end == 3; lab expect events.duplicate_dropped == 2")
}

func TestHazardTruncatedProducerState(t *testing.T) {
	c := clustertest.New(t, 1, oneTopic)
	wantWrite(t, sendAs(t, c, 1, idempotent, 0), proto.NoError, 0)
	c.Run("lab hold 1 2; lab hold 1 3")
	sendAs(t, c, 1, idempotent, 1)
	c.Run("lab until replica.t-0.1.end == 2; lab kill 1; lab heal; lab until partition.t-0.leader == 2; lab wait 1s")
	write(c, 2, proto.AcksAll, batchAt(t, 1))
	c.Run(`lab start 1; lab until partition.t-0.isr == 3; lab expect events.log_truncated == 1
		lab kill 2; lab until partition.t-0.leader == 1; lab wait 1s`)
	wantWrite(t, sendAs(t, c, 1, idempotent, 1), proto.NoError, 2)
}

func TestHazardKIP360(t *testing.T) {
	c := clustertest.New(t, 1, `lab cluster --config log.retention.check.interval.ms=1000 --config producer.id.expiration.ms=60000 --config producer.id.expiration.check.interval.ms=1000
		kafka-topics.sh --create --topic t --replica-assignment 1 --config retention.ms=1000; lab wait 1s`)
	wantWrite(t, sendAs(t, c, 1, idempotent, 0), proto.NoError, 0)
	c.Run("lab until events.segments_expired == 1; lab powercut 1; lab start 1; lab wait 20s; lab expect partition.t-0.leader == 1")
	wantWrite(t, sendAs(t, c, 1, idempotent, 0), proto.NoError, 0)
	wantWrite(t, sendAs(t, c, 1, idempotent, 5), proto.OutOfOrderSequenceNumber, -1)
	if c.Run("lab until events.producers_expired == 1"); len(producersOf(c, 1).Producers) != 0 {
		t.Error("the producer is still listed")
	}
	wantWrite(t, sendAs(t, c, 1, idempotent, 5), proto.NoError, 1)
}

func TestBatchesThatNoClientMayWrite(t *testing.T) {
	c := clustertest.New(t, 1, oneTopic)
	wantWrite(t, sendAs(t, c, 1, idempotent, record.NoSequence), proto.InvalidRecord, -1)
	wantWrite(t, sendAs(t, c, 1, record.Producer{ID: 1, Epoch: -1}, 0), proto.InvalidRecord, -1)
	send := func(request *proto.ProduceRequest) *clustertest.Pending[*proto.ProduceResponse] {
		return clustertest.Send[*proto.ProduceResponse](c, 1, request)
	}
	wantWrite(t, send(writeOf(proto.AcksAll, record.NewMarker(idempotent, record.Marker{}, 1))), proto.InvalidRecord, -1)
	wantWrite(t, send(numbered(t, proto.Transaction{TransactionalID: "x", Producer: record.NoProducer}, 0)), proto.InvalidRecord, -1)
	request := numbered(t, proto.Transaction{TransactionalID: "x", Producer: idempotent}, 0)
	wantWrite(t, send(request), proto.NotEnoughReplicas, -1) // there is no coordinator
	request.TransactionalID = ""
	if got := send(request).Wait(); got.Code != proto.TransactionalIDUnauthorized {
		t.Errorf("a transaction without a name gave %s", got.Code)
	}
	for _, topic := range []string{proto.OffsetsTopic, proto.TransactionsTopic} {
		request := writeOf(proto.AcksAll, batchAt(t, 1))
		request.Partitions[0].Topic = topic
		wantWrite(t, send(request), proto.InvalidTopic, -1)
	}
	c.Run("lab expect partition.t-0.end == 0")
}

// rawTransaction is a transaction that includes t-0, whose leader is not its coordinator.
type rawTransaction struct {
	*clustertest.Cluster
	proto.Transaction
	t                             *testing.T
	coordinator, leader, follower proto.NodeID
}

func beginRaw(t *testing.T) *rawTransaction {
	c := clustertest.New(t, 1, "lab cluster --config transaction.state.log.num.partitions=1 --config request.timeout.ms=2000")
	x := &rawTransaction{Cluster: c, t: t, Transaction: proto.Transaction{TransactionalID: "x"}}
	clustertest.Ask[*proto.FindCoordinatorResponse](c, 1, &proto.FindCoordinatorRequest{Transactions: true, Keys: []string{"x"}})
	c.Run("lab wait 1s")
	x.coordinator = c.Leader(proto.TransactionsTopic, 0)
	x.leader, x.follower = x.coordinator%3+1, (x.coordinator+1)%3+1
	c.Run(fmt.Sprintf("kafka-topics.sh --create --topic t --replica-assignment %d:%d; lab wait 1s", x.leader, x.follower))
	x.init()
	x.include()
	return x
}

func (x *rawTransaction) init() {
	x.t.Helper()
	for range 10 {
		got := clustertest.Ask[*proto.InitProducerIDResponse](x.Cluster, x.coordinator, &proto.InitProducerIDRequest{TransactionalID: "x", TransactionTimeoutMs: 60_000})
		if x.Run("lab wait 100ms"); !got.Failed() {
			x.Producer = got.Producer
			return
		}
	}
	x.t.Fatal("no producer id was given")
}

func (x *rawTransaction) include() {
	x.t.Helper()
	request := &proto.AddPartitionsToTxnRequest{Transaction: x.Transaction, Partitions: []proto.TopicPartition{t0}}
	if got := clustertest.Ask[*proto.AddPartitionsToTxnResponse](x.Cluster, x.coordinator, request); got.Failed() || got.Partitions[0].Failed() {
		x.t.Fatalf("adding the partition gave %+v", got)
	}
}

func (x *rawTransaction) end(commit bool) {
	x.t.Helper()
	if got := clustertest.Ask[*proto.EndTxnResponse](x.Cluster, x.coordinator, &proto.EndTxnRequest{Transaction: x.Transaction, Commit: commit}); got.Failed() {
		x.t.Fatalf("ending gave %s", got.Code)
	}
	x.Run("lab wait 100ms")
}

// send leaves time for the batch to arrive.
func (x *rawTransaction) send(sequence int32) *clustertest.Pending[*proto.ProduceResponse] {
	defer x.Run("lab wait 20ms")
	return clustertest.Send[*proto.ProduceResponse](x.Cluster, x.leader, numbered(x.t, x.Transaction, sequence))
}

func (x *rawTransaction) mark(coordinatorEpoch record.Epoch) *clustertest.Pending[*proto.WriteTxnMarkersResponse] {
	return clustertest.Send[*proto.WriteTxnMarkersResponse](x.Cluster, x.leader, &proto.WriteTxnMarkersRequest{
		Markers: []proto.TxnMarker{{TopicPartition: t0, Producer: x.Producer, CoordinatorEpoch: coordinatorEpoch}},
	})
}

func (x *rawTransaction) hold(from proto.NodeID) {
	x.Run(fmt.Sprintf("lab hold %d %d", from, x.leader))
}

func committedRead(offset record.Offset, waitMs int32) *proto.FetchRequest {
	request := readOf(offset, waitMs)
	request.ReadCommitted = true
	return request
}

func (x *rawTransaction) wantStable(stable, watermark record.Offset) {
	x.t.Helper()
	request := &proto.ListOffsetsRequest{ReadCommitted: true, Partitions: []proto.ListOffsetsPartition{{TopicPartition: t0, Timestamp: proto.LatestTimestamp}}}
	listed := clustertest.Ask[*proto.ListOffsetsResponse](x.Cluster, x.leader, request).Partitions[0].Offset
	if got := read(x.Cluster, x.leader, readOf(watermark, 0)); got.LastStableOffset != stable || got.HighWatermark != watermark || listed != stable {
		x.t.Fatalf("stable at %d (listed %d) under %d, want %d under %d", got.LastStableOffset, listed, got.HighWatermark, stable, watermark)
	}
}

func TestHazardHangingTransaction(t *testing.T) {
	x := beginRaw(t)
	x.hold(x.coordinator) // which has said yes when the marker is written
	overtaken := x.send(0)
	x.mark(0).Wait()
	x.Run("lab heal")
	wantWrite(t, overtaken, proto.InvalidTxnState, -1)
	x.end(false)
	wantWrite(t, x.send(0), proto.InvalidTxnState, -1)
	x.wantStable(2, 2)
}

func TestHazardFirstBatchOvertaken(t *testing.T) {
	x := beginRaw(t)
	x.hold(x.coordinator)
	wantWrite(t, x.send(0), proto.NotEnoughReplicas, -1)
	x.Run("lab heal")
	wantWrite(t, x.send(1), proto.OutOfOrderSequenceNumber, -1)
	wantWrite(t, x.send(0), proto.NoError, 0)
	wantWrite(t, x.send(1), proto.NoError, 1)
}

func TestBatchesKeepTheirOrderWhileTheyWaitForVerification(t *testing.T) {
	x := beginRaw(t)
	x.hold(x.coordinator)
	first, second := x.send(0), x.send(1)
	plain := sendAs(t, x.Cluster, x.leader, x.Producer, 2)
	wantWrite(t, sendAs(t, x.Cluster, x.leader, idempotent, 0), proto.NoError, 0) // Others do not wait.
	x.Run("lab heal")
	wantWrite(t, first, proto.NoError, 1)
	wantWrite(t, second, proto.NoError, 2)
	wantWrite(t, plain, proto.InvalidTxnState, -1)
	want := proto.ProducerState{Producer: x.Producer, LastSequence: 1, LastTimestamp: 1, CoordinatorEpoch: -1, TransactionStart: 1}
	if got := producersOf(x.Cluster, x.leader).Producers; len(got) != 2 || got[0] != want {
		t.Errorf("got %+v, want first %+v", got, want)
	}
}

// Kafka's search for hanging transactions asks a broker about all its replicas, led or not.
func TestEveryReplicaDescribesItsProducers(t *testing.T) {
	c := clustertest.New(t, 1, "lab cluster; kafka-topics.sh --create --topic t --replica-assignment 1:2")
	wantWrite(t, sendAs(t, c, 1, idempotent, 0), proto.NoError, 0)
	for _, broker := range []proto.NodeID{1, 2} {
		if got := producersOf(c, broker); got.Failed() || len(got.Producers) != 1 || got.Producers[0].Producer != idempotent {
			t.Errorf("broker %d answered %+v", broker, got)
		}
	}
	if got := producersOf(c, 3); got.Code != proto.NotLeaderOrFollower {
		t.Errorf("a broker with no replica answered %s", got.Code)
	}
}

func TestAWriteThatWaitsForVerificationEndsWithItsTimeOrItsLeader(t *testing.T) {
	x := beginRaw(t)
	x.hold(x.coordinator)
	hasty := numbered(t, x.Transaction, 0)
	hasty.TimeoutMs = 50
	wantWrite(t, clustertest.Send[*proto.ProduceResponse](x.Cluster, x.leader, hasty), proto.RequestTimedOut, -1)
	x.Run("lab heal; lab wait 100ms; lab expect partition.t-0.end == 0")
	x.hold(x.coordinator)
	waiting := x.send(0)
	clustertest.Ask[*proto.DeleteTopicsResponse](x.Cluster, x.leader, &proto.DeleteTopicsRequest{Topics: []string{"t"}})
	wantWrite(t, waiting, proto.NotLeaderOrFollower, -1)
	x.Run("lab heal; lab wait 100ms; lab expect events.process_halted == 0")
}

func TestHazardEarlyLSO(t *testing.T) {
	x := beginRaw(t)
	wantWrite(t, x.send(0), proto.NoError, 0)
	write(x.Cluster, x.leader, proto.AcksAll, batchAt(t, 1))
	x.hold(x.follower)
	marker := x.mark(0)
	poll := clustertest.Send[*proto.FetchResponse](x.Cluster, x.leader, committedRead(0, 60_000))
	x.Run("lab wait 500ms; lab expect partition.t-0.end == 3")
	if x.wantStable(0, 2); marker.Done() || poll.Done() {
		t.Fatal("a marker took effect before it was committed")
	}
	if x.Run("lab heal; lab wait 20ms"); !poll.Done() || marker.Wait().Markers[0].Failed() {
		t.Fatal("the marker's commit did not end the fetch")
	}
	x.wantStable(3, 3)
}

func TestReadCommittedListsAbortsOnEveryReplica(t *testing.T) {
	x := beginRaw(t)
	for i, commit := range []bool{false, true, false} {
		wantWrite(t, x.send(int32(i)), proto.NoError, record.Offset(2*i))
		x.end(commit)
		x.include()
	}
	wantWrite(t, x.send(3), proto.NoError, 6)
	x.Run(fmt.Sprintf("lab wait 1s; lab stop %d; lab until partition.t-0.leader == %d; lab wait 1s", x.leader, x.follower))
	got := read(x.Cluster, x.follower, committedRead(1, 0))
	want := []proto.AbortedTxn{{ProducerID: x.ID, FirstOffset: 0}, {ProducerID: x.ID, FirstOffset: 4}}
	all := read(x.Cluster, x.follower, readOf(1, 0))
	if !slices.Equal(got.Aborted, want) || got.LastStableOffset != 6 || all.Aborted != nil || all.Batches.Len()-got.Batches.Len() != len(batchAt(t, 1)) {
		t.Errorf("got %v in %d of %d bytes, stable at %d", got.Aborted, got.Batches.Len(), all.Batches.Len(), got.LastStableOffset)
	}
}

func TestFencedProducersAndCoordinatorsAreRefused(t *testing.T) {
	x := beginRaw(t)
	wantWrite(t, x.send(0), proto.NoError, 0)
	zombie := *x
	x.init()
	wantWrite(t, zombie.send(1), proto.InvalidProducerEpoch, -1)
	got := []proto.ErrorCode{zombie.mark(5).Wait().Markers[0].Code, x.mark(5).Wait().Markers[0].Code, x.mark(4).Wait().Markers[0].Code}
	if want := []proto.ErrorCode{proto.InvalidProducerEpoch, proto.NoError, proto.TransactionCoordinatorFenced}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
