package txn_test

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/glasslog/glasslog/internal/core/clustertest"
	"github.com/glasslog/glasslog/internal/core/proto"
	"github.com/glasslog/glasslog/internal/core/record"
	"github.com/glasslog/glasslog/internal/core/txn"
)

func TestProducerIDsAreNeverReused(t *testing.T) {
	c := clustertest.New(t, 1, "lab cluster --config metadata.log.max.record.bytes.between.snapshots=1\nlab wait 1s")
	seen := map[record.ProducerID]bool{}
	take := func(broker proto.NodeID, n int) {
		var pending []*clustertest.Pending[*proto.InitProducerIDResponse]
		for range n {
			pending = append(pending, clustertest.Send[*proto.InitProducerIDResponse](c, broker, &proto.InitProducerIDRequest{}))
		}
		for _, p := range pending {
			got := p.Wait()
			if got.Failed() || got.Epoch != 0 || seen[got.ID] {
				t.Fatalf("got %+v; seen before: %t", got, seen[got.ID])
			}
			seen[got.ID] = true
		}
	}
	take(1, 2100)
	c.Run("lab powercut controller")
	take(2, 1000) // it had them already
	refused := clustertest.Ask[*proto.InitProducerIDResponse](c, 2, &proto.InitProducerIDRequest{})
	equal(t, "with none left", refused.Code, proto.CoordinatorLoadInProgress)
	equal(t, "its id", refused.Producer, record.NoProducer)
	c.Run("lab start controller\nlab kill 1\nlab start 1\nlab until broker.1.ready == 1")
	for broker := range proto.NodeID(3) {
		take(broker+1, 10)
	}
}

func TestRefusals(t *testing.T) {
	r := newRig(t, 1)
	r.expect(addOf(record.Producer{}, a), proto.InvalidProducerIDMapping)
	old := r.claim(nil)
	p := r.claim(nil)
	equal(t, "the second holder", p, record.Producer{ID: old.ID, Epoch: 1})
	verify := func(tp proto.TopicPartition) proto.Request {
		return &proto.VerifyTxnRequest{Transaction: as(p), TopicPartition: tp}
	}
	for _, step := range []struct {
		request proto.Request
		want    proto.ErrorCode
	}{
		{&proto.InitProducerIDRequest{TransactionalID: "w"}, proto.InvalidTransactionTimeout},
		{&proto.InitProducerIDRequest{TransactionalID: "w", TransactionTimeoutMs: 900_001}, proto.InvalidTransactionTimeout},
		{&proto.InitProducerIDRequest{TransactionalID: strings.Repeat("w", 1<<15), TransactionTimeoutMs: 1}, proto.InvalidRequest},
		{initOf(&record.Producer{ID: p.ID, Epoch: -1}), proto.InvalidRequest},
		{&proto.EndTxnRequest{}, proto.InvalidRequest},
		{endOf(p, true), proto.InvalidTxnState},
		{endOf(p, false), proto.InvalidTxnState},
		{addOf(old, a), proto.ProducerFenced},
		{addOf(record.Producer{ID: p.ID + 1, Epoch: p.Epoch}, a), proto.InvalidProducerIDMapping},
		{verify(a), proto.InvalidTxnState},
		{addOf(p, a, a), proto.NoError},
		{addOf(p, a), proto.NoError},
		{initOf(&old), proto.ProducerFenced},
		{endOf(old, false), proto.ProducerFenced},
		{verify(a), proto.NoError},
		{verify(b), proto.InvalidTxnState},
		{endOf(p, true), proto.NoError},
		{endOf(p, false), proto.InvalidTxnState},
		{endOf(p, true), proto.NoError},
		{verify(a), proto.InvalidTxnState},
	} {
		r.expect(step.request, step.want)
	}
	r.expectLog(a, "COMMIT")
	equal(t, "at another broker", clustertest.Ask[*proto.EndTxnResponse](r.Cluster, 2, endOf(p, true)).Code, proto.NotCoordinator)

	added := clustertest.Ask[*proto.AddPartitionsToTxnResponse](r.Cluster, 1, addOf(p, a, proto.TopicPartition{Topic: "b", Partition: 1}))
	equal(t, "beside an unknown partition", added.Partitions[0].Code, proto.OperationNotAttempted)
	equal(t, "the unknown partition", added.Partitions[1].Code, proto.UnknownTopicOrPartition)
	r.expect(verify(a), proto.InvalidTxnState)
}

func TestNewHolderAbortsAndFencesTheOld(t *testing.T) {
	r := newRig(t, 1)
	old := r.claim(nil)
	r.open(old, 0, "old", a, b)
	p := r.claim(nil)
	equal(t, "epoch", p.Epoch, old.Epoch+2)
	equal(t, "the old holder's write", r.write(old, a, 1, "late"), proto.InvalidProducerEpoch)
	r.expect(endOf(old, true), proto.ProducerFenced)
	r.open(p, 0, "new", a)
	r.expect(endOf(p, true), proto.NoError)
	r.expectLog(a, "old ABORT new COMMIT")
	r.expectLog(b, "old ABORT")
	equal(t, "read_committed", r.read(a, true), "new")
}

func TestNextTransactionIsHeldBrieflyForTheMarkers(t *testing.T) {
	r := newRig(t, 1)
	p := r.claim(nil)
	r.open(p, 0, "1", a)
	r.Run("lab delay 1 2 50ms")
	r.expect(endOf(p, true), proto.NoError)
	r.open(p, 1, "2", a)

	r.Run("lab hold 1 2 --api write_txn_markers")
	r.expect(endOf(p, false), proto.NoError)
	r.expect(addOf(p, b), proto.ConcurrentTransactions)
	r.expect(endOf(p, false), proto.ConcurrentTransactions)
	r.expect(initOf(nil), proto.ConcurrentTransactions)
	r.Run("lab heal")
	r.expect(endOf(p, false), proto.NoError)
	r.expectLog(a, "1 COMMIT 2 ABORT")
}

func TestNothingIsDoneBeforeItIsCommitted(t *testing.T) {
	r := newRig(t, 1)
	p := r.claim(nil)
	r.open(p, 0, "x", a)
	r.Run("lab hold 1 2 --api replica_fetch\nlab hold 1 3 --api replica_fetch")
	r.expect(endOf(p, true), proto.CoordinatorNotAvailable)
	r.expect(endOf(p, false), proto.CoordinatorNotAvailable)
	equal(t, "markers", r.figure("events.marker_written"), 0)

	// The decision dies with the coordinator, so the other one is still open to the producer.
	r.failOver()
	r.expect(endOf(p, false), proto.NoError)
	r.expectLog(a, "x ABORT")
}

func TestDecisionThatIsCommittedLateIsCarriedOut(t *testing.T) {
	r := newRig(t, 1)
	p := r.claim(nil)
	r.open(p, 0, "x", a)
	r.Run("lab hold 1 2 --api replica_fetch")
	r.expect(endOf(p, true), proto.CoordinatorNotAvailable)
	r.Run("lab heal")
	r.expectLog(a, "x COMMIT")
}

func TestMarkersFollowLeadersAndSkipDeletedTopics(t *testing.T) {
	r := newRig(t, 1)
	r.Run("kafka-topics.sh --create --topic gone")
	p := r.claim(nil)
	r.open(p, 0, "x", a, proto.TopicPartition{Topic: "gone"})
	r.Run("kafka-topics.sh --delete --topic gone\nlab hold 1 2 --api write_txn_markers")
	r.expect(endOf(p, true), proto.NoError)
	// That is sooner than the request to the frozen leader times out.
	r.Run("lab freeze 2\nlab until events.transaction_completed == 1 --timeout 15s")
	r.expectLog(a, "x COMMIT")
}

func TestTimeoutAbortsAndFences(t *testing.T) {
	r := newRig(t, 1, "transaction.abort.timed.out.transaction.cleanup.interval.ms=1000")
	p := r.claim(nil)
	r.Run("lab wait 2m") // the time runs from the first partition
	r.open(p, 0, "x", a)
	r.failOver()
	r.Run("lab wait 40s")
	r.open(p, 0, "x", b)
	r.expectLog(a, "x")
	r.Run("lab wait 12s")
	r.expectLog(a, "x ABORT")
	r.expectLog(b, "x ABORT")
	r.expect(endOf(p, true), proto.ProducerFenced)
	r.expect(initOf(&p), proto.ProducerFenced)
}

func TestIdleIDsExpire(t *testing.T) {
	r := newRig(t, 1, "transactional.id.expiration.ms=5000", "transaction.remove.expired.transaction.cleanup.interval.ms=1000")
	p := r.claim(nil)
	r.open(p, 0, "x", a)
	r.Run("lab wait 10s")
	r.expect(endOf(p, true), proto.NoError)
	r.Run("lab wait 4s\nlab expect events.transactional_ids_expired == 0\nlab until events.transactional_ids_expired == 1 --timeout 3s")
	equal(t, "the coordinator's log", r.history(), "Empty Ongoing[a-0] PrepareCommit[a-0] CompleteCommit expired")
	dump := r.Run("kafka-dump-log.sh --transaction-log-decoder --files /var/lib/kafka/2/__transaction_state-0/00000000000000000000.log")
	for _, want := range []string{
		`"transactionStatus":2,"transactionPartitions":[{"topic":"a","partitionIds":[0]}]`, `{"transactionalId":"w"}} payload: <DELETE>`,
	} {
		equal(t, "dump-log shows "+want, strings.Contains(dump, want), true)
	}
	r.failOver()
	r.expect(addOf(p, a), proto.InvalidProducerIDMapping)
	equal(t, "has a new producer id", r.claim(&p).ID != p.ID, true)
}

func (r *rig) history() string {
	var phases []string
	r.scan(proto.TopicPartition{Topic: proto.TransactionsTopic}, false, func(batch record.Batch, _ bool) {
		for rec, err := range batch.Records(nil) {
			r.must(err)
			entry, err := txn.Decode(rec.Key, rec.Value)
			if r.must(err); entry.State == nil {
				phases = append(phases, "expired")
			} else {
				phases = append(phases, strings.TrimSuffix(fmt.Sprintf("%v%v", entry.State.Phase, entry.State.Partitions), "[]"))
			}
		}
	})
	return strings.Join(phases, " ")
}

func TestHazardEpochBumpRetry(t *testing.T) {
	r := newRig(t, 1)
	first := r.claim(nil)
	second := r.claim(&first)
	r.failOver()
	equal(t, "the retry", r.claim(&first), second)

	r.open(second, 0, "x", a)
	equal(t, "a late copy", r.claim(&first), second)
	r.expectLog(a, "x")
	third := r.claim(&second)
	equal(t, "with a transaction open", third.Epoch, second.Epoch+1)
	r.expectLog(a, "x ABORT")
	r.expect(initOf(&first), proto.ProducerFenced)
	r.claim(nil)
	r.expect(initOf(&second), proto.ProducerFenced)
}

func TestHazardEpochBumpRetryWhenEpochsRunOut(t *testing.T) {
	r := newRig(t, 1)
	p := r.claim(nil)
	for p.Epoch < math.MaxInt16-1 {
		var last *clustertest.Pending[*proto.InitProducerIDResponse]
		for range min(2000, math.MaxInt16-1-int(p.Epoch)) {
			last = clustertest.Send[*proto.InitProducerIDResponse](r.Cluster, 1, initOf(nil))
			p.Epoch++
		}
		last.Wait()
		r.Run("lab wait 100ms")
	}
	r.open(p, 0, "x", a)
	next := r.claim(&p)
	equal(t, "has a new producer id", next.ID != p.ID && next.Epoch == 0, true)
	r.failOver()
	equal(t, "the retry", r.claim(&p), next)
	r.expectLog(a, "x ABORT")
}

func TestHazardForgottenTransaction(t *testing.T) {
	r := newRig(t, 1)
	p := r.claim(nil)
	r.open(p, 0, "x", a)
	r.failOver()
	r.Run("lab start 1\nlab wait 5s")
	r.open(p, 0, "x", b)

	// The second coordinator dies with one marker written.
	r.Run("lab hold 2 3 --api write_txn_markers")
	r.expect(endOf(p, true), proto.NoError)
	r.expectLog(a, "x COMMIT")
	r.expectLog(b, "x")
	r.failOver()
	r.expectLog(b, "x COMMIT")
	r.expect(endOf(p, true), proto.NoError)
	equal(t, "read_committed", r.read(a, true)+r.read(b, true), "xx")
}

// This is a limit of transaction version 1, which the docs list: the transaction is torn.
func TestHazardLateEndTxn(t *testing.T) {
	r := newRig(t, 1)
	p := r.claim(nil)
	r.open(p, 0, "first", a)
	r.expect(endOf(p, true), proto.NoError)
	r.open(p, 1, "half", a)
	r.expect(endOf(p, true), proto.NoError) // a copy of the first, delayed
	r.open(p, 0, "half", b)
	r.expect(endOf(p, false), proto.NoError)
	r.expectLog(b, "half ABORT")
	equal(t, "read_committed", r.read(a, true), "first half")
}

func TestHazardLateWriteLeavesNothingHanging(t *testing.T) {
	r := newRig(t, 1)
	p := r.claim(nil)
	r.open(p, 0, "x", a)
	r.expect(endOf(p, false), proto.NoError)
	r.expectLog(a, "x ABORT")
	equal(t, "a write after the marker", r.write(p, a, 1, "late"), proto.InvalidTxnState)
	equal(t, "one to a partition that was never added", r.write(p, b, 0, "late"), proto.InvalidTxnState)
	r.Run("printf 'after\\n' | kafka-console-producer.sh --topic a")
	equal(t, "read_committed", r.read(a, true), "after")
}
