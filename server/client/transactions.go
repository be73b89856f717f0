package client

import (
	"context"

	core "github.com/glasslog/glasslog/internal/core/client"
	"github.com/glasslog/glasslog/internal/core/proto"
)

var (
	// ErrMustAbort is wrapped, with the cause, by the errors of a transaction that cannot commit.
	// After AbortTransaction the producer can begin another.
	ErrMustAbort = core.ErrMustAbort
	// ErrFenced means that another producer has taken the transactional id, or that a
	// transaction outlived transaction.timeout.ms. The producer can only be closed.
	ErrFenced = coded(proto.ProducerFenced)
)

// InitTransactions claims the setting transactional.id, and comes before all else. It fences
// any earlier producer with that id, and aborts the transaction which that one left open.
//
// If this call, CommitTransaction or AbortTransaction ends with its context, or with an
// ErrTimeout that is not ErrMustAbort, its work goes on. Repeat the call to learn the outcome.
func (p *Producer) InitTransactions(ctx context.Context) error {
	return p.transact(ctx, (*core.Producer).InitTransactions)
}

// BeginTransaction opens a transaction. A transactional producer sends records only in one.
func (p *Producer) BeginTransaction() error {
	return do(p.loop, func() error {
		p.collect()
		return p.machine.BeginTransaction()
	})
}

// SendOffsets makes a consumer's progress part of the open transaction. It fails if that
// consumer has since lost its place in its group.
func (p *Producer) SendOffsets(ctx context.Context, c Checkpoint) error {
	return p.transact(ctx, func(machine *core.Producer, done func(error)) { machine.SendOffsets(c.commits, c.membership, done) })
}

// CommitTransaction waits for the transaction's records, and commits it unless one has failed.
// So their own errors need no checking.
func (p *Producer) CommitTransaction(ctx context.Context) error {
	return p.transact(ctx, (*core.Producer).CommitTransaction)
}

// AbortTransaction hides the transaction's records from read_committed consumers, and drops its offsets.
func (p *Producer) AbortTransaction(ctx context.Context) error {
	return p.transact(ctx, (*core.Producer).AbortTransaction)
}

// transact makes a call after the records that were sent before it.
func (p *Producer) transact(ctx context.Context, call func(*core.Producer, func(error))) error {
	_, err := await(ctx, p.loop, func(finish func(struct{}, error)) {
		p.collect()
		call(p.machine, func(err error) { finish(struct{}{}, err) })
	})
	return err
}
