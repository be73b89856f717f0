package client

import (
	"context"
	"errors"
	"fmt"
	"slices"

	core "github.com/glasslog/glasslog/internal/core/client"
	"github.com/glasslog/glasslog/internal/core/proto"
	"github.com/glasslog/glasslog/internal/core/record"
)

// Subscription is what a member of a group reads. Its functions may be nil. They run inside
// Poll or Close, on the caller's goroutine, and may call any method but those two.
type Subscription struct {
	Topics []string
	// Assigned ends every rebalance, with the partitions that are new, if any.
	Assigned func([]TopicPartition)
	// Revoked is the last chance to commit in partitions that are being given up.
	Revoked func([]TopicPartition)
	// Lost takes its place when the consumer is out of the group, and can no longer commit.
	Lost func([]TopicPartition)
}

// Subscribe has the consumer share topics with the other members of the group that the setting
// group.id names. It joins in Poll, which it must then call at least every max.poll.interval.ms.
// A consumer either subscribes or is assigned partitions, never both.
func (c *Consumer) Subscribe(s Subscription) error {
	if len(s.Topics) == 0 {
		return errors.New("the subscription names no topic")
	}
	return do(c.loop, func() error {
		err := c.machine.CheckSubscribe(s.Topics)
		if err == nil {
			c.machine.Subscribe(s.Topics, core.Listener{Assigned: c.relay(s.Assigned), Revoked: c.relay(s.Revoked), Lost: c.relay(s.Lost)})
		}
		return err
	})
}

// relay takes a callback off the loop, which has heartbeats and the callback's own calls to serve.
func (c *Consumer) relay(callback func([]TopicPartition)) func([]proto.TopicPartition, func()) {
	if callback == nil {
		return nil
	}
	return func(partitions []proto.TopicPartition, done func()) {
		c.errands <- func() {
			returned := false
			defer c.loop.Post(func() {
				if !returned {
					c.machine.Wakeup() // after a panic nobody would get the poll's records, and Close would commit them
				}
				done()
			})
			callback(publicPartitions(partitions))
			returned = true
		}
	}
}

// attend is await with no context, which runs rebalance callbacks while it waits.
func attend[T any](c *Consumer, start func(finish func(T, error))) (T, error) {
	var value T
	var err error
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		value, err = await(context.Background(), c.loop, start)
	}()
	for {
		select {
		case errand := <-c.errands:
			errand()
		case <-ended:
			return value, err
		}
	}
}

// Commit stores the positions after what Poll has returned as the group's offsets.
func (c *Consumer) Commit(ctx context.Context) error { return c.commit(ctx, nil) }

// CommitOffsets stores, for each partition, the offset of the next record to read.
func (c *Consumer) CommitOffsets(ctx context.Context, offsets map[TopicPartition]int64) error {
	commits, err := commitsOf(offsets)
	if err != nil {
		return err
	}
	return c.commit(ctx, commits)
}

func (c *Consumer) commit(ctx context.Context, commits []proto.Commit) error {
	_, err := await(ctx, c.loop, func(finish func(struct{}, error)) {
		c.machine.CommitSync(commits, func(err error) { finish(struct{}{}, err) })
	})
	return c.explain(ctx, err)
}

// Checkpoint is a consumer's positions and its place in its group, for a transaction to commit.
type Checkpoint struct {
	commits    []proto.Commit
	membership proto.Membership
}

// Checkpoint returns the positions after what Poll has returned.
func (c *Consumer) Checkpoint(ctx context.Context) (Checkpoint, error) {
	return await(ctx, c.loop, func(finish func(Checkpoint, error)) {
		if membership := c.machine.Membership(); membership.Group == "" {
			finish(Checkpoint{}, core.ErrNoGroup)
		} else {
			finish(Checkpoint{c.machine.Positions(), membership}, nil)
		}
	})
}

// Rewind goes back to the group's committed offsets, as is needed after aborting a transaction.
func (c *Consumer) Rewind() error {
	return do(c.loop, func() error { return c.machine.Rewind() })
}

// Pause keeps Poll from returning records of these partitions, for as long as they stay
// assigned. It passes over any that are not.
func (c *Consumer) Pause(partitions ...TopicPartition) error {
	return do(c.loop, func() error {
		c.machine.Pause(corePartitions(partitions)...)
		return nil
	})
}

// Resume undoes Pause.
func (c *Consumer) Resume(partitions ...TopicPartition) error {
	return do(c.loop, func() error {
		c.machine.Resume(corePartitions(partitions)...)
		return nil
	})
}

func commitsOf(offsets map[TopicPartition]int64) ([]proto.Commit, error) {
	commits := make([]proto.Commit, 0, len(offsets))
	for tp, offset := range offsets {
		if offset < 0 {
			return nil, fmt.Errorf("cannot commit %d in %s: an offset cannot be negative", offset, proto.TopicPartition(tp))
		}
		commits = append(commits, proto.Commit{TopicPartition: proto.TopicPartition(tp), Offset: record.Offset(offset)})
	}
	slices.SortFunc(commits, func(a, b proto.Commit) int { return proto.ComparePartitions(a.TopicPartition, b.TopicPartition) })
	return commits, nil
}

func corePartitions(partitions []TopicPartition) (converted []proto.TopicPartition) {
	for _, tp := range partitions {
		converted = append(converted, proto.TopicPartition(tp))
	}
	return converted
}

func publicPartitions(partitions []proto.TopicPartition) (converted []TopicPartition) {
	for _, tp := range partitions {
		converted = append(converted, TopicPartition(tp))
	}
	return converted
}
