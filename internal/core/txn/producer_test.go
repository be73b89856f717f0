package txn_test

import (
	"errors"
	"testing"

	"github.com/glasslog/glasslog/internal/core/client"
	"github.com/glasslog/glasslog/internal/core/clustertest"
	"github.com/glasslog/glasslog/internal/core/host"
	"github.com/glasslog/glasslog/internal/core/proto"
	"github.com/glasslog/glasslog/internal/core/record"
)

func (r *rig) sendOffset(p *client.Producer, offset record.Offset, membership proto.Membership) error {
	return r.await(func(done func(error)) {
		p.SendOffsets([]proto.Commit{{TopicPartition: b, Offset: offset}}, membership, done)
	})
}

func (r *rig) committed() record.Offset {
	r.Run("lab wait 1s")
	request := &proto.OffsetFetchRequest{Group: "g", Partitions: []proto.TopicPartition{b}}
	return clustertest.Ask[*proto.OffsetFetchResponse](r.Cluster, r.Leader(proto.OffsetsTopic, 0), request).Partitions[0].Offset
}

var outsider = proto.Membership{Group: "g", Generation: proto.NoGeneration}

func TestProducerCommitsAndAbortsRecordsWithOffsets(t *testing.T) {
	r := newRig(t, 1)
	p := r.producer("")
	r.begin(p, "1", a)
	r.must(r.sendOffset(p, 1, outsider))
	equal(t, "offset while open", r.committed(), -1)
	r.must(r.await(p.CommitTransaction))
	equal(t, "offset", r.committed(), 1)

	r.begin(p, "2", a)
	r.must(r.sendOffset(p, 2, outsider))
	var unsent client.Delivery
	r.must(r.await(func(done func(error)) {
		p.Send(client.Outgoing{Topic: "b"}, func(d client.Delivery) { unsent = d })
		p.AbortTransaction(done)
	}))
	equal(t, "the unsent record", unsent.Outcome == client.Failed && errors.Is(unsent.Err, client.ErrTransactionAborted), true)

	r.begin(p, "3", a)
	stranger := proto.Membership{Group: "g", MemberName: proto.MemberName{MemberID: "evicted"}, Generation: 1}
	r.expectError(r.sendOffset(p, 3, stranger), proto.UnknownMemberID, true)
	r.expectError(r.await(p.CommitTransaction), proto.UnknownMemberID, true)
	r.must(r.await(p.AbortTransaction))

	r.begin(p, "")
	r.must(r.await(p.CommitTransaction))
	r.begin(p, "4", a)
	r.must(r.await(func(done func(error)) { p.Close(func() { done(nil) }) }))
	r.expectLog(a, "1 COMMIT 2 ABORT 3 ABORT 4 ABORT")
	r.expectLog(b, "")
	equal(t, "offset after the aborts", r.committed(), 1)
}

func TestCallsOutOfTurnChangeNothing(t *testing.T) {
	r := newRig(t, 1)
	var plain, p *client.Producer
	r.Do(func(env host.Env) { plain, p = r.newProducer(env, ""), r.newProducer(env, "transactional.id=w") })
	refused := func(errs ...error) {
		t.Helper()
		for i, err := range errs {
			if !errors.Is(err, client.ErrTransactionState) {
				t.Errorf("call %d: got %v", i, err)
			}
		}
	}
	refused(r.await(plain.InitTransactions), plain.BeginTransaction(), r.await(plain.AbortTransaction), r.sendOffset(plain, 1, outsider))
	refused(p.BeginTransaction(), r.send(p, a, "x"), r.await(p.CommitTransaction))
	r.must(r.await(p.InitTransactions))
	refused(r.send(p, a, "x"), r.await(p.CommitTransaction), r.await(p.AbortTransaction), r.sendOffset(p, 1, outsider))
	r.begin(p, "1", a)
	refused(p.BeginTransaction(), r.await(p.InitTransactions))
	r.must(r.await(func(done func(error)) {
		p.CommitTransaction(done)
		p.Send(client.Outgoing{Topic: "a"}, nil)
	}))
	refused(r.await(p.AbortTransaction))
	r.expectLog(a, "1 COMMIT")

	r.Do(func(env host.Env) { p = r.newProducer(env, "transactional.id=w transaction.timeout.ms=900001") })
	r.expectError(r.await(p.InitTransactions), proto.InvalidTransactionTimeout, false)
}

func TestFencedProducer(t *testing.T) {
	r := newRig(t, 1)
	committer := r.producer("")
	r.begin(committer, "1", a)
	sender := r.producer("")
	err := r.await(committer.CommitTransaction)
	r.expectError(err, proto.ProducerFenced, false)
	equal(t, "text", err.Error(), "There is a newer producer with the same transactionalId which fences the current one.")
	r.expectError(committer.BeginTransaction(), proto.ProducerFenced, false)

	r.begin(sender, "2", a)
	holder := r.producer("")
	r.begin(holder, "3", a)
	r.expectError(r.send(sender, a, "late"), proto.InvalidProducerEpoch, false)
	r.expectError(r.await(sender.CommitTransaction), proto.InvalidProducerEpoch, true)
	r.expectError(r.await(sender.AbortTransaction), proto.ProducerFenced, false)
	r.must(r.await(holder.CommitTransaction))
	r.expectLog(a, "1 ABORT 2 ABORT 3 COMMIT")
}

func TestBackToBackTransactionsDoNotBackOff(t *testing.T) {
	r := newRig(t, 1)
	p := r.producer("linger.ms=0")
	r.begin(p, "warm", a, b)
	r.must(r.await(p.CommitTransaction))
	const rounds = 50
	began := r.Lab.Result().SimMs
	for range rounds {
		r.begin(p, "x", a, b)
		r.must(r.await(p.CommitTransaction))
	}
	if each := (r.Lab.Result().SimMs - began) / rounds; each >= 20 {
		t.Errorf("a transaction takes %d simulated ms, which is as long as one back-off", each)
	}
}

func TestCommitThatTimesOutIsRepeated(t *testing.T) {
	r := newRig(t, 1)
	p := r.producer("max.block.ms=2000")
	r.begin(p, "1", a)
	r.Run("lab kill 1")
	r.expectError(r.await(p.CommitTransaction), proto.RequestTimedOut, false)
	equal(t, "may abort instead", errors.Is(r.await(p.AbortTransaction), client.ErrTransactionState), true)
	r.Run("lab wait 15s")
	r.must(r.await(p.CommitTransaction))
	r.begin(p, "2", a)
	r.must(r.await(p.CommitTransaction))
	r.expectLog(a, "1 COMMIT 2 COMMIT")
}

// A write that expired arrives during the next transaction, which includes its partition.
func TestHazardLateWriteOfOurProducer(t *testing.T) {
	r := newRig(t, 1)
	p := r.producer("request.timeout.ms=1000 delivery.timeout.ms=1005")
	r.begin(p, "1", a)
	r.process.delay = new(proto.ProduceRequest).API()
	r.expectError(r.send(p, a, "late"), proto.RequestTimedOut, false)
	r.expectError(r.await(p.CommitTransaction), proto.RequestTimedOut, true)
	r.must(r.await(p.AbortTransaction))
	late := r.process.delayed
	r.begin(p, "")
	r.process.delay = late.API()
	r.Do(func(host.Env) { p.Send(client.Outgoing{Topic: "a", Value: []byte("2")}, nil) })
	r.Until(func() bool { return r.process.delay == nil })
	equal(t, "the late write", clustertest.Ask[*proto.ProduceResponse](r.Cluster, 2, late).Partitions[0].Code, proto.InvalidProducerEpoch)
	r.must(r.await(p.AbortTransaction))
	r.begin(p, "3", a)
	r.must(r.await(p.CommitTransaction))
	r.expectLog(a, "1 ABORT ABORT 3 COMMIT")
	equal(t, "read_committed", r.read(a, true), "3")
}

// Our producer takes a new epoch after an attempt that went unanswered, which fences the copy.
func TestHazardLateEndTxnOfOurProducer(t *testing.T) {
	r := newRig(t, 1)
	p := r.producer("")
	r.begin(p, "first", a)
	r.process.delay = new(proto.EndTxnRequest).API()
	r.must(r.await(p.CommitTransaction))
	r.begin(p, "second", a)
	r.expect(r.process.delayed, proto.ProducerFenced)
	r.must(r.await(p.AbortTransaction))
	r.expectLog(a, "first COMMIT second ABORT")
}
