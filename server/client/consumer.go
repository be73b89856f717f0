package client

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	core "github.com/glasslog/glasslog/internal/core/client"
	"github.com/glasslog/glasslog/internal/core/config"
	"github.com/glasslog/glasslog/internal/core/host"
	"github.com/glasslog/glasslog/internal/core/proto"
	"github.com/glasslog/glasslog/internal/core/record"
	"github.com/glasslog/glasslog/server/internal/loop"
)

// Message is a record that was read. Its slices are the caller's, but each keeps its whole
// fetch in memory: copy what is to be kept for long.
type Message struct {
	TopicPartition
	Offset     int64
	Timestamp  time.Time
	Key, Value []byte
	Headers    []Header
}

// Consumer reads the partitions that it is assigned or, after Subscribe, its share of a
// group's. With the setting group.id it starts from the group's committed offsets.
type Consumer struct {
	loop    *loop.Loop
	machine *core.Consumer // owned by the loop
	polling chan struct{}  // holds a token while a Poll runs
	// errands carries a rebalance's callback, of which there is one at a time, to the Poll or
	// Close that waits for it.
	errands chan func()
	closing sync.Once
	// commitErr is the outcome of the latest commit, and is owned by the loop.
	commitErr error
}

// NewConsumer checks the options and returns a consumer with nothing assigned.
func NewConsumer(options Options) (*Consumer, error) {
	setup, err := options.setup()
	if err != nil {
		return nil, err
	}
	settings, err := config.NewConsumer(setup.settings)
	if err != nil {
		return nil, err
	}
	c := &Consumer{polling: make(chan struct{}, 1), errands: make(chan func(), 1)}
	setup.OnCommit = func(_ []proto.Commit, err error) { c.commitErr = err }
	c.loop = setup.startLoop(func(env host.Env) { c.machine = core.NewConsumer(env, settings, setup.Options) })
	return c, nil
}

// Assign replaces the assignment. Partitions that stay keep their positions; the others get
// theirs from the group or auto.offset.reset at the next Poll or Positions, unless a seek
// comes first.
func (c *Consumer) Assign(partitions ...TopicPartition) error {
	return do(c.loop, func() error {
		if c.machine.Subscribed() {
			return core.ErrMixed
		}
		c.machine.Assign(corePartitions(partitions))
		return nil
	})
}

// AssignTopic adds all of a topic's partitions, and those it gains later. It waits until
// they have positions, so that a record sent after it returns is not missed.
func (c *Consumer) AssignTopic(ctx context.Context, topic string) error {
	if status := proto.CheckTopicName(topic); status.Failed() {
		return publicError(status.Err())
	}
	_, err := await(ctx, c.loop, func(finish func(struct{}, error)) {
		if c.machine.Subscribed() {
			finish(struct{}{}, core.ErrMixed)
			return
		}
		c.machine.AssignTopic(topic)
		c.machine.AwaitPositions(func(err error) { finish(struct{}{}, err) })
	})
	if errors.Is(err, ErrNoOffset) {
		return nil // the caller is going to seek
	}
	return c.explain(ctx, err)
}

// Positions returns, for each assigned partition, the offset of the next record to be read.
func (c *Consumer) Positions(ctx context.Context) (map[TopicPartition]int64, error) {
	positions, err := await(ctx, c.loop, func(finish func(map[TopicPartition]int64, error)) {
		c.machine.AwaitPositions(func(err error) {
			positions := map[TopicPartition]int64{}
			for _, tp := range c.machine.Assignment() {
				offset, _ := c.machine.Position(tp)
				positions[TopicPartition(tp)] = int64(offset)
			}
			finish(positions, err)
		})
	})
	return positions, c.explain(ctx, err)
}

// SeekTo sets the offset of the next record to read from an assigned partition.
func (c *Consumer) SeekTo(tp TopicPartition, offset int64) error {
	if offset < 0 {
		return fmt.Errorf("cannot seek to %d: an offset cannot be negative", offset)
	}
	return c.seek(tp, func(machine *core.Consumer, tp proto.TopicPartition) bool {
		return machine.Seek(tp, record.Offset(offset))
	})
}

// SeekToBeginning moves to the partition's first record as of the next Poll or Positions.
func (c *Consumer) SeekToBeginning(tp TopicPartition) error {
	return c.seek(tp, (*core.Consumer).SeekToBeginning)
}

// SeekToEnd moves past the partition's last readable record as of the next Poll or Positions.
func (c *Consumer) SeekToEnd(tp TopicPartition) error { return c.seek(tp, (*core.Consumer).SeekToEnd) }

func (c *Consumer) seek(tp TopicPartition, seek func(*core.Consumer, proto.TopicPartition) bool) error {
	return do(c.loop, func() error {
		if !seek(c.machine, proto.TopicPartition(tp)) {
			return fmt.Errorf("partition %s is not assigned", proto.TopicPartition(tp))
		}
		return nil
	})
}

// Poll waits for records and returns up to max.poll.records of them, or an error, but never
// both. Ending ctx loses no record. Failures that a retry can cure are not reported.
func (c *Consumer) Poll(ctx context.Context) ([]Message, error) {
	select {
	case c.polling <- struct{}{}:
		defer func() { <-c.polling }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	for ctx.Err() == nil {
		if records, err := c.pollOnce(ctx); len(records) > 0 || err != nil {
			return messagesOf(records), err
		}
	}
	return nil, c.explain(ctx, ctx.Err())
}

// pollOnce always waits for the machine's answer, since that may have moved the positions.
func (c *Consumer) pollOnce(ctx context.Context) ([]core.Incoming, error) {
	return attend(c, func(finish func([]core.Incoming, error)) {
		waiting := true
		stop := context.AfterFunc(ctx, func() {
			c.loop.Post(func() {
				if waiting {
					c.machine.Wakeup()
				}
			})
		})
		c.machine.Poll(config.Never, func(records []core.Incoming, err error) {
			waiting = false
			stop()
			finish(records, err)
		})
	})
}

// explain adds to the error of a context that ran out what kept the consumer waiting.
func (c *Consumer) explain(ctx context.Context, err error) error {
	if err == nil || !errors.Is(err, ctx.Err()) {
		return err
	}
	if trouble := do(c.loop, func() error { return c.machine.Trouble() }); trouble != nil {
		return fmt.Errorf("%w: %w", err, trouble)
	}
	return err
}

func messagesOf(records []core.Incoming) []Message {
	if len(records) == 0 {
		return nil
	}
	messages := make([]Message, len(records))
	for i := range records {
		r := &records[i]
		messages[i] = Message{TopicPartition(r.TopicPartition), int64(r.Offset), time.UnixMilli(r.Timestamp), r.Key, r.Value, nil}
		for _, h := range r.Headers {
			messages[i].Headers = append(messages[i].Headers, Header(h))
		}
	}
	return messages
}

// Close frees the consumer. A Poll that is waiting returns ErrClosed. In a group it first
// commits all that Poll has returned, if enable.auto.commit is on, and leaves. That takes at
// most request.timeout.ms, and the error is that commit's.
func (c *Consumer) Close() (err error) {
	c.closing.Do(func() {
		_, err = attend(c, func(finish func(struct{}, error)) {
			c.commitErr = nil
			c.machine.Close(func() { finish(struct{}{}, c.commitErr) })
		})
		c.loop.Close()
	})
	return err
}
