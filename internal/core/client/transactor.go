package client

import (
	"cmp"
	"math"
	"slices"
	"time"

	"github.com/glasslog/glasslog/internal/core/event"
	"github.com/glasslog/glasslog/internal/core/proto"
	"github.com/glasslog/glasslog/internal/core/record"
)

// concurrentRetryDelay is the Java client's pause after CONCURRENT_TRANSACTIONS.
const concurrentRetryDelay = 20 * time.Millisecond

// advance drops what can no longer succeed, and sends the next request to a coordinator.
func (t *transactor) advance() {
	t.expireWaiters()
	t.dropDoomed()
	if t.fatal != nil || t.busy || !t.alarm.passed(t.retryAt) {
		return
	}
	sound := t.abortable == nil && t.phase != txnAborting
	switch {
	case t.phase == txnInitializing || t.renew:
		t.claim()
	case sound && len(t.wanted) > 0:
		t.addPartitions()
	case len(t.offsets) > 0 && !t.offsets[0].added:
		t.addOffsets(t.offsets[0])
	case len(t.offsets) > 0:
		t.commitOffsets(t.offsets[0])
	case t.phase != txnCommitting && t.phase != txnAborting || !t.drained():
	case t.phase == txnAborting && t.doubt:
		t.claim() // which aborts whatever the coordinator has open, and fences the stragglers
	case t.started:
		t.end()
	default:
		t.conclude()
	}
}

func (t *transactor) expireWaiters() {
	timeout := func(what string) error {
		return withCause(failure(proto.RequestTimedOut, "Timeout expired after %dms while awaiting %s.", t.config.MaxBlock.Milliseconds(), what),
			cmp.Or(t.trouble, t.coordinator.trouble, t.cluster.fault))
	}
	denial := t.cluster.denial()
	for len(t.waiting) > 0 && (denial != nil || t.alarm.passed(t.waiting[0].deadline)) {
		what := "EndTxn"
		if t.phase == txnInitializing {
			what = "InitProducerId"
		}
		t.tell(t.waiting[0], cmp.Or(denial, timeout(what)))
		t.waiting = t.waiting[1:]
	}
	if len(t.offsets) > 0 && t.alarm.passed(t.offsets[0].deadline) {
		t.doom(timeout("TxnOffsetCommit"))
	}
}

// dropDoomed fails the records and offsets that are not on their way, if the transaction cannot commit.
func (t *transactor) dropDoomed() {
	err := cmp.Or(t.fatal, t.abortable)
	if err == nil && t.phase != txnAborting {
		return
	}
	err = cmp.Or(err, ErrTransactionAborted)
	t.dropOffsets(err)
	for _, q := range t.active {
		for len(q.unsent) > 0 {
			t.giveUp(q.pop(), event.DeliveryDropped, err)
		}
	}
	t.refuseHeld(event.DeliveryDropped, err)
}

func (t *transactor) drained() bool {
	return t.held == 0 && !slices.ContainsFunc(t.active, func(q *queue) bool { return q.oldest() != math.MaxUint64 })
}

func (t *transactor) transaction() proto.Transaction {
	return proto.Transaction{TransactionalID: t.config.TransactionalID, Producer: t.numbering.identity}
}

// exchange makes one attempt at a request, if k is ready. It calls done with nil, or with a
// failure that is the request's own: not one that passes, and not being fenced.
func exchange[R proto.Response](t *transactor, k *coordinator, request proto.Request, done func(R, error)) {
	if !k.ready() {
		if refusal := k.refusal; refusal != nil {
			var none R
			k.refusal = nil
			done(none, refusal)
		}
		return
	}
	t.busy = true
	askCoordinator(k, request, t.config.RequestTimeout, func(response R, err error) {
		if err == nil {
			err = firstFailure(response)
		}
		t.busy, t.trouble = false, err
		code := codeOf(err)
		t.doubt = t.doubt || coordinatorInDoubt(code)
		switch {
		case code == proto.ConcurrentTransactions:
			t.retryAt = t.env.Now().Add(concurrentRetryDelay)
		case code.Retriable():
			t.failures++
			t.retryAt = t.env.Now().Add(t.cluster.retry.after(t.env, t.failures))
		case code == proto.ProducerFenced || code == proto.InvalidProducerEpoch:
			t.die(&proto.Error{Code: proto.ProducerFenced})
		case code == proto.InvalidProducerIDMapping:
			t.die(err)
		default:
			t.failures = 0
			done(response, err)
		}
	})
}

// firstFailure is what went wrong with a response's partitions, a lasting failure first.
func firstFailure(response proto.Response) (err error) {
	var results []proto.PartitionResult
	switch r := response.(type) {
	case *proto.AddPartitionsToTxnResponse:
		results = r.Partitions
	case *proto.TxnOffsetCommitResponse:
		results = r.Partitions
	}
	for _, result := range results {
		if result.Failed() && result.Code != proto.OperationNotAttempted && (err == nil || codeOf(err).Retriable()) {
			err = failure(result.Code, "%s: %s", result.TopicPartition, result.Err())
		}
	}
	return err
}

// claim gets the producer's identity, or the next epoch of the one it has.
func (t *transactor) claim() {
	request := &proto.InitProducerIDRequest{
		TransactionalID: t.config.TransactionalID, TransactionTimeoutMs: clamp32(t.config.TransactionTimeout.Milliseconds()),
	}
	if t.numbering.identity != record.NoProducer {
		request.Current = new(t.numbering.identity)
	}
	exchange(t, t.coordinator, request, func(response *proto.InitProducerIDResponse, err error) {
		if err != nil {
			t.die(err)
			return
		}
		t.numbering.identity = response.Producer
		for _, s := range t.numbering.sequences { // order-free: all are reset alike
			*s = sequence{producer: record.NoProducer}
		}
		t.doubt, t.renew, t.started = false, false, false
		if t.phase == txnInitializing {
			t.conclude()
		}
	})
}

func (t *transactor) addPartitions() {
	request := &proto.AddPartitionsToTxnRequest{Transaction: t.transaction(), Partitions: slices.Clip(t.wanted)}
	exchange(t, t.coordinator, request, func(_ *proto.AddPartitionsToTxnResponse, err error) {
		if err != nil {
			t.doom(err)
			return
		}
		for _, tp := range request.Partitions {
			t.partitions[tp] = true
		}
		t.wanted, t.started = t.wanted[len(request.Partitions):], true
	})
}

func (t *transactor) addOffsets(job *offsetsJob) {
	request := &proto.AddOffsetsToTxnRequest{Transaction: t.transaction(), Group: job.membership.Group}
	exchange(t, t.coordinator, request, func(_ *proto.AddOffsetsToTxnResponse, err error) {
		if err != nil {
			t.doom(err)
			return
		}
		job.added, t.started = true, true
	})
}

func (t *transactor) commitOffsets(job *offsetsJob) {
	if t.group == nil || t.group.key != job.membership.Group {
		if t.group != nil {
			t.group.close()
		}
		t.group = &coordinator{cluster: t.cluster, key: job.membership.Group}
	}
	request := &proto.TxnOffsetCommitRequest{Transaction: t.transaction(), Membership: job.membership, Commits: job.commits}
	exchange(t, t.group, request, func(_ *proto.TxnOffsetCommitResponse, err error) {
		switch code := codeOf(err); {
		case code == proto.UnknownMemberID || code == proto.IllegalGeneration:
			t.doom(failure(code, "Transaction offset Commit failed due to consumer group metadata mismatch: %s", err))
		case err != nil:
			t.doom(err)
		case len(t.offsets) > 0 && t.offsets[0] == job:
			t.tell(job.txnWaiter, nil)
			t.offsets = t.offsets[1:]
		}
	})
}

func (t *transactor) end() {
	request := &proto.EndTxnRequest{Transaction: t.transaction(), Commit: t.phase == txnCommitting}
	exchange(t, t.coordinator, request, func(_ *proto.EndTxnResponse, err error) {
		if err != nil {
			t.die(err)
			return
		}
		t.conclude()
	})
}
