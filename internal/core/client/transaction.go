package client

import (
	"errors"
	"fmt"
	"slices"

	"github.com/glasslog/glasslog/internal/core/event"
	"github.com/glasslog/glasslog/internal/core/host"
	"github.com/glasslog/glasslog/internal/core/proto"
)

// A transactional call fails in one of four ways: with ErrMustAbort; with ErrTransactionState;
// else with REQUEST_TIMED_OUT, after which its work goes on and it is to be called again; or
// else for good, as with PRODUCER_FENCED, and the producer can only be closed.
var (
	// ErrMustAbort matches an *AbortError.
	ErrMustAbort = errors.New("the transaction must be aborted")
	// ErrTransactionState matches the error of a call made out of turn, which changes nothing.
	ErrTransactionState = errors.New("invalid transaction state")
	// ErrTransactionAborted is the error of a record that was not yet sent when its transaction was aborted.
	ErrTransactionAborted = errors.New("Failing batch since transaction was aborted")
)

// AbortError says that the open transaction cannot commit. Once it is aborted the producer can go on.
type AbortError struct{ Cause error }

func (e *AbortError) Error() string   { return fmt.Sprintf("%s: %s", ErrMustAbort, e.Cause) }
func (e *AbortError) Unwrap() []error { return []error{ErrMustAbort, e.Cause} }

// txnPhase is where a producer stands. Its value completes "a call was made while ...".
type txnPhase string

const (
	txnUninitialized txnPhase = "transactions are not initialized"
	txnInitializing  txnPhase = "transactions are being initialized"
	txnReady         txnPhase = "no transaction is open"
	txnOpen          txnPhase = "a transaction is open"
	txnCommitting    txnPhase = "a transaction is being committed"
	txnAborting      txnPhase = "a transaction is being aborted"
)

// transactor is the transactional part of a producer.
type transactor struct {
	*Producer
	coordinator *coordinator
	group       *coordinator // of the group whose offsets were sent last

	phase, ended txnPhase // ended is the phase that led to txnReady
	abortable    error
	fatal        error

	// Of the current transaction.
	partitions map[proto.TopicPartition]bool // true once the coordinator has added it
	wanted     []proto.TopicPartition
	offsets    []*offsetsJob
	started    bool // the coordinator has opened it

	// doubt says that a request or batch of this epoch may still arrive, or has left a gap.
	// The epoch is then renewed before the next transaction, which that could otherwise reach.
	doubt, renew bool

	busy     bool // a request is out; they go one at a time
	failures int
	retryAt  host.Time
	trouble  error

	waiting []txnWaiter // for the phase to end
	due     []func()
}

type txnWaiter struct {
	deadline host.Time
	done     func(error)
}

type offsetsJob struct {
	txnWaiter
	commits    []proto.Commit
	membership proto.Membership
	added      bool
}

func newTransactor(p *Producer) *transactor {
	return &transactor{
		Producer: p, phase: txnUninitialized, partitions: map[proto.TopicPartition]bool{},
		coordinator: &coordinator{cluster: p.cluster, key: p.config.TransactionalID, transactions: true},
	}
}

// InitTransactions claims the transactional id. Any earlier holder is fenced, and its open
// transaction aborted.
func (p *Producer) InitTransactions(done func(error)) {
	p.transition("initialize transactions", txnUninitialized, txnInitializing, done)
}

// BeginTransaction opens a transaction. The cluster hears of it with the first record or offset.
func (p *Producer) BeginTransaction() error {
	err := p.txn.permits("begin a transaction", txnReady)
	if err == nil {
		p.txn.phase = txnOpen
	}
	return err
}

// SendOffsets has a group's offsets committed with the open transaction, or not at all.
func (p *Producer) SendOffsets(commits []proto.Commit, membership proto.Membership, done func(error)) {
	t := p.txn
	if err := t.permits("send offsets", txnOpen); err != nil || len(commits) == 0 {
		p.env.After(0, func() { done(err) })
		return
	}
	t.offsets = append(t.offsets, &offsetsJob{txnWaiter: t.waiter(done), commits: slices.Clone(commits), membership: membership})
	p.alarm.soon()
}

// CommitTransaction waits for the transaction's records and offsets, and commits it if all succeed.
func (p *Producer) CommitTransaction(done func(error)) {
	p.transition("commit", txnOpen, txnCommitting, done)
}

// AbortTransaction fails the records that are not sent yet, and aborts.
func (p *Producer) AbortTransaction(done func(error)) {
	p.transition("abort", txnOpen, txnAborting, done)
}

// transition starts a phase that takes time, or repeats a call whose outcome was missed.
func (p *Producer) transition(action string, from, to txnPhase, done func(error)) {
	t := p.txn
	err := t.permits(action, from, to)
	switch {
	case t == nil || t.fatal != nil:
	case t.phase == txnReady && t.ended == to:
		p.env.After(0, func() { done(nil) })
		return
	case to == txnAborting && errors.Is(err, ErrMustAbort):
		err = nil
	}
	if err != nil {
		p.env.After(0, func() { done(err) })
		return
	}
	t.phase, t.waiting = to, append(t.waiting, t.waiter(done))
	p.alarm.soon()
}

func (t *transactor) waiter(done func(error)) txnWaiter {
	return txnWaiter{t.env.Now().Add(t.config.MaxBlock), done}
}

// permits returns nil if the producer is in one of the phases, and sound. t may be nil.
func (t *transactor) permits(action string, phases ...txnPhase) error {
	switch {
	case t == nil:
		return fmt.Errorf("%w: cannot %s without the setting transactional.id", ErrTransactionState, action)
	case t.fatal != nil:
		return t.fatal
	case t.abortable != nil:
		return t.abortable
	case !slices.Contains(phases, t.phase):
		return fmt.Errorf("%w: cannot %s while %s", ErrTransactionState, action, t.phase)
	}
	return nil
}

// include notes that the transaction has a batch for a partition.
func (t *transactor) include(tp proto.TopicPartition) {
	if _, listed := t.partitions[tp]; !listed {
		t.partitions[tp], t.wanted = false, append(t.wanted, tp)
	}
}

// covers reports whether batches may go to a partition.
func (t *transactor) covers(tp proto.TopicPartition) bool { return t.partitions[tp] }

// lost takes note of records that failed.
func (t *transactor) lost(b *batch, err error) {
	t.doubt = t.doubt || b.number.sequence != nil
	switch code := codeOf(err); {
	case errors.Is(err, ErrTransactionState) || errors.Is(err, ErrClosed):
		// They never were part of a transaction, or the producer is dead already.
	case code == proto.ProducerFenced || code == proto.InvalidProducerIDMapping:
		t.die(err)
	default:
		t.doom(err)
	}
}

// doom rules out a commit.
func (t *transactor) doom(cause error) {
	if t.fatal != nil || t.abortable != nil || t.phase != txnOpen && t.phase != txnCommitting {
		return
	}
	t.env.Emit(event.TransactionFailed{TransactionalID: t.config.TransactionalID, Error: codeOf(cause).String()})
	t.phase, t.abortable = txnOpen, &AbortError{cause}
	t.answer(t.abortable)
}

// die ends the producer's use.
func (t *transactor) die(cause error) {
	if t.fatal != nil {
		return
	}
	if !errors.Is(cause, ErrClosed) {
		t.env.Emit(event.TransactionFailed{TransactionalID: t.config.TransactionalID, Error: codeOf(cause).String(), Fatal: true})
	}
	t.fatal = cause
	t.answer(cause)
	t.dropOffsets(cause)
}

// conclude ends the phase with success.
func (t *transactor) conclude() {
	t.phase, t.ended, t.abortable = txnReady, t.phase, nil
	t.wanted, t.started, t.renew = nil, false, t.doubt
	clear(t.partitions)
	t.answer(nil)
}

func (t *transactor) answer(err error) {
	for _, w := range t.waiting {
		t.tell(w, err)
	}
	t.waiting = nil
}

func (t *transactor) dropOffsets(err error) {
	for _, job := range t.offsets {
		t.tell(job.txnWaiter, err)
	}
	t.offsets = nil
}

func (t *transactor) tell(w txnWaiter, err error) {
	t.due = append(t.due, func() { w.done(err) })
	t.alarm.soon()
}

// leave aborts the open transaction, or waits for the one that is ending, for up to max.block.ms.
func (t *transactor) leave(done func()) {
	switch {
	case t == nil || t.fatal != nil:
		done()
	case t.phase == txnOpen || t.phase == txnAborting:
		t.AbortTransaction(func(error) { done() })
	case t.phase == txnCommitting:
		t.CommitTransaction(func(err error) {
			if errors.Is(err, ErrMustAbort) {
				t.leave(done)
				return
			}
			done()
		})
	default:
		done()
	}
}

func (t *transactor) close() {
	if t == nil {
		return
	}
	t.die(ErrClosed)
	t.coordinator.close()
	if t.group != nil {
		t.group.close()
	}
}
