//go:build linux

package main

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/glasslog/glasslog/internal/core/proto"
	"github.com/glasslog/glasslog/internal/core/record"
	"github.com/glasslog/glasslog/internal/core/sim/audit"
)

const (
	theGroup = "the group"
	// A rest between polls makes fetches larger and fewer.
	readInterval = 50 * time.Millisecond
)

type reader struct {
	*run
	name, audience string
	onlyCommitted  bool

	mutex sync.Mutex
	next  [partitions]record.Offset // NoOffset after a rebalance, until a record is read
}

func (r *run) startReaders() (stop func()) {
	readers := []*reader{
		{run: r, name: "the plain reader", audience: "the plain reader"},
		{run: r, name: "the read_committed reader", audience: "the read_committed reader", onlyCommitted: true},
		{run: r, name: "member 1", audience: theGroup, onlyCommitted: true},
		{run: r, name: "member 2", audience: theGroup, onlyCommitted: true},
	}
	var tasks []func(context.Context)
	for _, each := range readers {
		r.journal.expectReader(each.audience)
		tasks = append(tasks, each.consume)
	}
	return r.background(tasks...)
}

func (r *reader) consume(ctx context.Context) {
	options := []kgo.Opt{
		kgo.ConsumeTopics(topic),
		kgo.FetchMaxWait(500 * time.Millisecond),
		kgo.ConsumeResetOffset(kgo.NoResetOffset()),
		kgo.ConsumeStartOffset(kgo.NewOffset().AtStart()),
	}
	if r.onlyCommitted {
		options = append(options, kgo.FetchIsolationLevel(kgo.ReadCommitted()))
	}
	if r.audience == theGroup {
		options = append(options,
			kgo.ConsumerGroup("torture"),
			kgo.SessionTimeout(6*time.Second),
			kgo.RebalanceTimeout(6*time.Second),
			kgo.HeartbeatInterval(500*time.Millisecond),
			kgo.AutoCommitInterval(500*time.Millisecond),
			kgo.BlockRebalanceOnPoll(),
			kgo.OnPartitionsAssigned(r.assigned),
		)
	}
	client := r.newClient(ctx, options...)
	defer client.CloseAllowingRebalance()
	for ; ctx.Err() == nil; sleep(ctx, readInterval) {
		fetches := client.PollFetches(ctx)
		fetches.EachRecord(r.note)
		client.AllowRebalance()
		fetches.EachError(func(_ string, partition int32, err error) {
			if errors.As(err, new(*kgo.ErrDataLoss)) || errors.Is(err, kerr.OffsetOutOfRange) {
				r.fail(violation(audit.Read, "%s lost its place in partition %d: %v", r.name, partition, err))
			} else if ctx.Err() == nil {
				r.trouble.Printf("%s: %v", r.name, err)
			}
		})
	}
}

func (r *reader) assigned(_ context.Context, _ *kgo.Client, gained map[string][]int32) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	for _, partition := range gained[topic] {
		r.next[partition] = record.NoOffset
	}
}

func (r *reader) note(polled *kgo.Record) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	offset := record.Offset(polled.Offset)
	r.journal.read(r.audience, audit.Reading{
		Record:    record.Record{Offset: offset, Timestamp: polled.Timestamp.UnixMilli(), Key: polled.Key, Value: polled.Value},
		Partition: proto.TopicPartition{Topic: topic, Partition: polled.Partition},
		Reader:    r.name, OnlyCommitted: r.onlyCommitted, Expected: r.next[polled.Partition],
	})
	r.next[polled.Partition] = offset + 1
}
