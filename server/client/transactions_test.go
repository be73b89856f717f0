package client_test

import (
	"context"
	"errors"
	"testing"

	"github.com/glasslog/glasslog/server/client"
)

func TestTransactionErrorsAreTyped(t *testing.T) {
	c := start(t, 1, 1)
	own := settings{"transactional.id": "w", "max.request.size": "1000"}
	write := func(p *client.Producer, value []byte) {
		check(t, p.BeginTransaction())
		check(t, p.SendAsync(c.ctx, client.Record{Topic: "t", Value: value}, nil))
		check(t, p.Flush(c.ctx))
	}
	old := c.producer(own)
	check(t, old.InitTransactions(c.ctx))
	write(old, make([]byte, 2000))
	err := old.CommitTransaction(c.ctx)
	expectIs(t, err, client.ErrMustAbort)
	expectIs(t, err, client.ErrTooLarge)
	check(t, old.AbortTransaction(c.ctx))
	write(old, []byte("fenced"))

	closed := c.producer(own)
	check(t, closed.InitTransactions(c.ctx))
	err = old.CommitTransaction(c.ctx)
	expectIs(t, err, client.ErrFenced)
	expectEqual(t, errors.Is(err, client.ErrMustAbort), false)
	// Were this left open, the reader would wait for transaction.timeout.ms.
	write(closed, []byte("closed"))
	check(t, closed.Close(c.ctx))
	expectIs(t, closed.BeginTransaction(), client.ErrClosed)

	other := c.producer(settings{"transactional.id": "x"})
	check(t, other.InitTransactions(c.ctx))
	write(other, []byte("committed"))
	ended, cancel := context.WithCancel(c.ctx)
	cancel()
	expectIs(t, other.CommitTransaction(ended), context.Canceled)
	check(t, other.CommitTransaction(c.ctx))

	reader := c.consumer(settings{"isolation.level": "read_committed", "auto.offset.reset": "earliest"})
	check(t, reader.AssignTopic(c.ctx, "t"))
	messages, err := reader.Poll(c.ctx)
	check(t, err)
	expectEqual(t, len(messages), 1)
	expectEqual(t, string(messages[0].Value), "committed")
	expectEqual(t, messages[0].Offset, int64(4))
}
