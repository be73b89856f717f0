//go:build linux

package main

import (
	"context"
	"fmt"
	"math/rand/v2"
	"strings"
	"sync/atomic"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/glasslog/glasslog/internal/core/record"
	"github.com/glasslog/glasslog/internal/core/sim/audit"
)

const (
	burstInterval       = 40 * time.Millisecond
	burstSize           = 4
	transactionInterval = 100 * time.Millisecond
	transactionSize     = 4

	// One record in so many spans several pages, and several reads of a socket.
	largeOdds            = 500
	smallSize, largeSize = 50, 40_000
)

// writer is one life of one producer.
type writer struct {
	*run
	who    string
	life   int
	client *kgo.Client
	dice   *rand.Rand
}

func (r *run) startWriters() (stop func()) {
	var lives atomic.Int64
	// Its client outlives the order to stop, so that it can finish what it has begun.
	newWriter := func(who string, options ...kgo.Opt) *writer {
		life := lives.Add(1)
		return &writer{r, who, int(life), r.newClient(r.ctx, options...), rand.New(rand.NewPCG(r.seed, uint64(life)))}
	}
	var tasks []func(context.Context)
	for i, codec := range []kgo.CompressionCodec{kgo.NoCompression(), kgo.SnappyCompression()} {
		who := fmt.Sprint("producer ", i+1)
		r.journal.expect(who)
		tasks = append(tasks, newWriter(who, kgo.ProducerBatchCompression(codec)).stream)
	}
	const who = "the transactional producer"
	r.journal.expect(who)
	return r.background(append(tasks, func(ctx context.Context) {
		// Each life's new epoch ends what the last one left open, so the last must end well.
		for clean := false; !clean && r.ctx.Err() == nil; {
			ends := new(endCounter)
			w := newWriter(who, kgo.TransactionalID("torture"), kgo.TransactionTimeout(10*time.Second), kgo.WithHooks(ends))
			clean = w.transactAll(ctx, ends)
			w.client.Close()
		}
	})...)
}

func (w *writer) stream(ctx context.Context) {
	defer w.client.Close()
	for ; ctx.Err() == nil; sleep(ctx, burstInterval) {
		partition := w.dice.Int32N(partitions)
		for range burstSize {
			w.send(ctx, partition, nil, func(err error) {
				if err != nil && ctx.Err() == nil {
					w.trouble.Printf("%s gave a record up: %v", w.who, err)
				}
			})
		}
	}
}

// send leaves the outcome of a failed write open: an earlier attempt may have stored it.
func (w *writer) send(ctx context.Context, partition int32, t *audit.Transaction, done func(error)) *audit.Write {
	write := &audit.Write{Topic: topic, Partition: partition, Producer: w.life, AcksAll: true, Idempotent: true, Transaction: t}
	w.journal.send(write)
	size := smallSize
	if w.dice.IntN(largeOdds) == 0 {
		size = largeSize
	}
	value := []byte(write.Label + strings.Repeat(".", size))
	w.client.Produce(ctx, &kgo.Record{Topic: topic, Partition: partition, Value: value}, func(sent *kgo.Record, err error) {
		if err == nil {
			w.journal.confirm(w.who, write, record.Offset(sent.Offset))
		}
		done(err)
	})
	return write
}

// transactAll reports whether it went on until it was told to stop, and left nothing open.
func (w *writer) transactAll(ctx context.Context, ends *endCounter) bool {
	for {
		ends.Store(0)
		err := w.transact()
		sleep(w.ctx, transactionInterval)
		switch {
		case err != nil && w.ctx.Err() == nil:
			w.trouble.Printf("%s starts anew: %v", w.who, err)
			return false
		case err != nil || ends.Load() > 1:
			return false
		case ctx.Err() != nil:
			return true
		}
	}
}

func (w *writer) transact() error {
	if err := w.client.BeginTransaction(); err != nil {
		return err
	}
	t, outcomes := new(audit.Transaction), make(chan error, transactionSize)
	var writes []*audit.Write
	for range transactionSize {
		writes = append(writes, w.send(w.ctx, w.dice.Int32N(partitions), t, func(err error) { outcomes <- err }))
	}
	for range writes {
		select {
		case err := <-outcomes:
			if err != nil {
				return err
			}
		case <-w.ctx.Done():
			return w.ctx.Err()
		}
	}
	commit := w.dice.IntN(4) > 0
	err := w.client.EndTransaction(w.ctx, kgo.TransactionEndTry(commit))
	w.journal.conclude(w.who, writes, commit, err == nil)
	return err
}

// endCounter counts the copies of an EndTxn. A late one could end the next transaction, which is
// a documented limit, so a producer that has sent two takes a new epoch.
type endCounter struct{ atomic.Int32 }

func (c *endCounter) OnBrokerWrite(_ kgo.BrokerMetadata, key int16, _ int, _, _ time.Duration, _ error) {
	if key == kmsg.EndTxn.Int16() {
		c.Add(1)
	}
}
