package main

import (
	"context"
	"fmt"
	"sync"
	"sync/atomic"
	"time"
)

// patience is how long a consumer may read nothing while confirmed records are outstanding.
const patience = 30 * time.Second

// load is a producer, and a consumer that reads back and checks all that it writes.
type load struct {
	ctx      context.Context
	producer producer
	sent     int
	read     atomic.Int64
	progress chan struct{}
	patience time.Duration
	// stop closes both clients. What fails from then on does not fail the trial.
	stop func()
}

// loadStyle sets a load apart from the one that goes for throughput.
type loadStyle struct {
	noLinger bool
	// confirmed is told the number of each record, counting from the load's first.
	confirmed func(n int)
}

// startLoad creates a topic and its clients.
func (t *trial) startLoad(b broker, topic string, style loadStyle) (*load, error) {
	if err := b.createTopic(topic, loadPartitions); err != nil {
		return nil, fmt.Errorf("creating a topic: %w", err)
	}
	ctx, cancel := context.WithCancel(t.ctx)
	t.atEnd(cancel)
	fail := func(doing string, err error) {
		if ctx.Err() == nil {
			t.fail(fmt.Errorf("%s: %w", doing, err))
		}
	}
	var confirmed [loadPartitions]int
	p, err := b.newProducer(topic, !style.noLinger, func(partition int32, err error) {
		if err != nil {
			fail("producing", err)
		} else if style.confirmed != nil {
			style.confirmed(numberOf(partition, confirmed[partition]))
			confirmed[partition]++
		}
	})
	if err != nil {
		return nil, err
	}
	c, err := b.newConsumer(topic)
	if err != nil {
		p.close()
		return nil, err
	}
	l := &load{ctx: ctx, producer: p, progress: make(chan struct{}, 1), patience: patience}
	var reading sync.WaitGroup
	reading.Go(func() { fail("consuming", l.consume(c)) })
	l.stop = sync.OnceFunc(func() {
		cancel()
		reading.Wait()
		p.close()
		c.close()
	})
	t.atEnd(l.stop)
	return l, nil
}

func (l *load) consume(c consumer) error {
	var seen readBack
	for check := seen.check; ; {
		if err := c.poll(l.ctx, check); err != nil {
			return err
		}
		l.read.Store(int64(seen.total))
		select {
		case l.progress <- struct{}{}:
		default:
		}
	}
}

// write sends records as fast as the window allows.
func (l *load) write(count int) error {
	for range count {
		partition, index := placeOf(l.sent)
		if err := l.producer.send(l.ctx, partition, valueAt(partition, index)); err != nil {
			return err
		}
		if l.sent++; l.sent%lap == 0 && l.ctx.Err() != nil {
			return context.Cause(l.ctx)
		}
	}
	return nil
}

// settle waits until all that was sent is confirmed and read back.
func (l *load) settle() error {
	if err := l.producer.flush(l.ctx); err != nil {
		return err
	}
	for l.read.Load() < int64(l.sent) {
		select {
		case <-l.progress:
		case <-time.After(l.patience):
			return fmt.Errorf("%d records were confirmed, but only %d could be read", l.sent, l.read.Load())
		case <-l.ctx.Done():
			return context.Cause(l.ctx)
		}
	}
	if read := l.read.Load(); read > int64(l.sent) {
		return fmt.Errorf("%d records were sent, but %d were read", l.sent, read)
	}
	return context.Cause(l.ctx)
}

// pass takes records all the way: sent, confirmed, read and checked.
func (l *load) pass(count int) error {
	if err := l.write(count); err != nil {
		return err
	}
	return l.settle()
}
