package client

import (
	"cmp"
	"errors"
	"slices"
	"time"

	"github.com/glasslog/glasslog/internal/core/config"
	"github.com/glasslog/glasslog/internal/core/host"
	"github.com/glasslog/glasslog/internal/core/order"
	"github.com/glasslog/glasslog/internal/core/proto"
	"github.com/glasslog/glasslog/internal/core/record"
)

// With auto.offset.reset=none, a PartitionError wraps one of these or OFFSET_OUT_OF_RANGE.
var (
	ErrNoOffset  = errors.New("undefined offset with no reset policy")
	ErrTruncated = errors.New("truncation detected")
)

// PartitionError stops one partition until the consumer seeks in it.
type PartitionError struct {
	proto.TopicPartition
	// Offset is the position that could not be read or, for ErrTruncated, where the logs part.
	Offset record.Offset
	Err    error
}

func (e *PartitionError) Error() string { return "partition " + e.String() + ": " + e.Err.Error() }

func (e *PartitionError) Unwrap() error { return e.Err }

// Incoming is a record that was read. Its slices share memory with the fetch reply, and must
// not be changed where the host passes replies unencoded.
type Incoming struct {
	proto.TopicPartition
	record.Record
	LeaderEpoch   record.Epoch
	LogAppendTime bool
}

// Consumer reads the partitions assigned to it, by its caller or by its group. Heartbeats and
// commits aside, it starts requests only while it is being waited for, and once more after
// handing out records, so that the next are on their way.
type Consumer struct {
	env     host.Env
	config  *config.Consumer
	codecs  record.Codecs
	alarm   *alarm
	cluster *cluster
	group   *member // nil without a group.id
	misuse  error

	cursors  []*cursor // by partition
	followed []string  // topics whose every partition is assigned
	buffered []*cursor // those with fetched data, in the order it came
	fetching []*peer

	poll      *poll
	lastCount int // of the latest poll that had records
	locating  []locator
	closed    bool
}

type poll struct {
	deadline  host.Time
	done      func([]Incoming, error)
	woken     bool // while the listener ran
	committed bool
}

type locator struct {
	deadline host.Time
	done     func(error)
}

// NewConsumer returns a consumer with nothing assigned.
func NewConsumer(env host.Env, settings *config.Consumer, options Options) *Consumer {
	c := &Consumer{env: env, config: settings, codecs: options.Codecs}
	c.alarm = newAlarm(env, c.step)
	c.cluster = newCluster(env, c.alarm, clusterSettings{
		bootstrap:      options.Bootstrap,
		first:          options.First,
		rebootstrap:    settings.Rebootstrap,
		autoCreate:     settings.AllowAutoCreate,
		requestTimeout: settings.RequestTimeout,
		maxAge:         settings.MetadataMaxAge,
		retry:          backoff{settings.RetryBackoff, settings.RetryBackoffMax},
		used:           c.usedTopics,
	})
	if settings.GroupID != "" {
		c.group = newMember(c, options)
	}
	return c
}

// Assign replaces the assignment. Partitions that stay keep their positions.
func (c *Consumer) Assign(partitions []proto.TopicPartition) {
	if c.Subscribed() {
		c.misuse = ErrMixed
		return
	}
	c.setAssignment(partitions)
	c.cluster.refreshNow()
}

func (c *Consumer) setAssignment(partitions []proto.TopicPartition) {
	partitions = slices.Clone(partitions)
	order.Sort(partitions, proto.ComparePartitions)
	partitions = slices.Compact(partitions)
	cursors := make([]*cursor, len(partitions))
	for i, tp := range partitions {
		if cursors[i] = c.cursor(tp); cursors[i] == nil {
			cursors[i] = c.newCursor(tp)
		}
	}
	dropped := c.cursors
	c.cursors, c.followed = cursors, nil
	for _, cur := range dropped {
		if c.cursor(cur.TopicPartition) == nil {
			c.move(cur, record.NoOffset)
		}
	}
	c.alarm.soon()
}

// AssignTopic adds every partition of a topic, as and when the consumer learns of it.
func (c *Consumer) AssignTopic(topic string) {
	if c.Subscribed() {
		c.misuse = ErrMixed
	} else if !slices.Contains(c.followed, topic) {
		c.followed = append(c.followed, topic)
		c.cluster.refreshNow()
		c.alarm.soon()
	}
}

// Assignment lists the assigned partitions in order.
func (c *Consumer) Assignment() []proto.TopicPartition {
	partitions := make([]proto.TopicPartition, len(c.cursors))
	for i, cur := range c.cursors {
		partitions[i] = cur.TopicPartition
	}
	return partitions
}

func (c *Consumer) search(tp proto.TopicPartition) (int, bool) {
	return slices.BinarySearchFunc(c.cursors, tp, func(cur *cursor, tp proto.TopicPartition) int {
		return proto.ComparePartitions(cur.TopicPartition, tp)
	})
}

func (c *Consumer) cursor(tp proto.TopicPartition) *cursor {
	if at, found := c.search(tp); found {
		return c.cursors[at]
	}
	return nil
}

// wholeTopics lists those in which any new partition matters.
func (c *Consumer) wholeTopics() []string {
	if c.Subscribed() {
		return slices.Concat(c.group.topics, c.group.groupTopics)
	}
	return slices.Clone(c.followed)
}

func (c *Consumer) usedTopics() []string {
	topics := c.wholeTopics()
	for _, cur := range c.cursors {
		topics = append(topics, cur.Topic)
	}
	slices.Sort(topics)
	return slices.Compact(topics)
}

// followTopics assigns the partitions of followed topics that have come to light.
func (c *Consumer) followTopics() {
	for _, topic := range c.followed {
		partitions := c.cluster.partitions(topic)
		for i := range partitions {
			tp := proto.TopicPartition{Topic: topic, Partition: int32(i)}
			if at, found := c.search(tp); !found {
				c.cursors = slices.Insert(c.cursors, at, c.newCursor(tp))
			}
		}
	}
}

// Position is the offset of the next record that Poll would return, if that is known.
func (c *Consumer) Position(tp proto.TopicPartition) (record.Offset, bool) {
	if cur := c.cursor(tp); cur != nil {
		return cur.offset, cur.offset != record.NoOffset
	}
	return record.NoOffset, false
}

// AwaitPositions calls done once the assignment and all its positions are known, or with an
// error after default.api.timeout.ms.
func (c *Consumer) AwaitPositions(done func(error)) {
	c.locating = append(c.locating, locator{c.env.Now().Add(c.config.APITimeout), done})
	c.alarm.soon()
}

// Poll calls done with up to max.poll.records records, or with an error, or with neither
// after timeout. It wakes a poll that is still waiting.
func (c *Consumer) Poll(timeout time.Duration, done func([]Incoming, error)) {
	c.endPoll()
	c.poll = &poll{deadline: c.env.Now().Add(min(timeout, config.Never)), done: done}
	c.alarm.soon()
}

// Wakeup makes a waiting poll end with no records, once the listener is done. No position moves.
func (c *Consumer) Wakeup() {
	if c.poll != nil && c.group != nil && c.group.listening {
		c.poll.woken = true
		return
	}
	c.endPoll()
}

func (c *Consumer) endPoll() {
	if waiting := c.poll; waiting != nil {
		c.takeOffPoll()
		c.env.After(0, func() { waiting.done(nil, nil) })
	}
}

// takeOffPoll starts the wait that max.poll.interval.ms limits.
func (c *Consumer) takeOffPoll() {
	c.poll = nil
	if c.group != nil {
		c.group.polledAt = c.env.Now()
	}
}

// Trouble says why the consumer may be getting nothing, which Poll does not treat as an
// error: no broker answers, a topic does not exist, or the group has no coordinator.
func (c *Consumer) Trouble() error {
	for _, topic := range c.usedTopics() {
		if t := c.cluster.topics[topic]; c.cluster.fault == nil && t != nil && t.Failed() {
			return failure(t.Code, "Topic %s: %s", topic, t.Err())
		}
	}
	if c.cluster.fault == nil && c.group != nil {
		return c.group.coordinator.trouble
	}
	return c.cluster.fault
}

// Close drops the connections. Whoever waits for records or positions gets ErrClosed. In a
// group it first commits, if that is automatic, and leaves, within request.timeout.ms.
func (c *Consumer) Close(done func()) {
	c.closed = true
	c.alarm.soon()
	if c.group != nil {
		c.group.close(done)
		return
	}
	c.cluster.close()
	c.env.After(0, done)
}

func (c *Consumer) step() {
	c.followTopics()
	wanted := !c.closed && (c.poll != nil || len(c.locating) > 0)
	polled := c.poll != nil
	var callbacks []func()
	if c.group != nil {
		callbacks = c.group.advance()
	}
	callbacks = append(callbacks, c.takeLocated()...)
	if finish := c.takePoll(); finish != nil {
		callbacks = append(callbacks, finish)
	}
	if wanted {
		c.sendRequests(polled)
	}
	run(callbacks)
}

// takePoll returns the call that ends the waiting poll, if it is to end now.
func (c *Consumer) takePoll() func() {
	waiting := c.poll
	if waiting == nil || c.group != nil && c.group.listening {
		return nil
	}
	if waiting.woken {
		c.endPoll()
		return nil
	}
	// A fault is reported once ahead of other partitions' records, and then in their gaps.
	var records []Incoming
	err := c.fault(true)
	if err == nil && (c.group == nil || !c.group.withholds()) {
		if records = c.drain(); len(records) == 0 {
			err = c.fault(false)
		}
	}
	if len(records) == 0 && err == nil && !c.alarm.passed(waiting.deadline) {
		return nil
	}
	c.takeOffPoll()
	return func() { waiting.done(records, err) }
}

func (c *Consumer) fault(onlyNew bool) error {
	if c.closed {
		return ErrClosed
	}
	if c.misuse != nil {
		return c.misuse
	}
	if c.group != nil && c.group.failure != nil {
		return c.group.takeFailure()
	}
	if err := cmp.Or(c.checkFollowed(), c.denial()); err != nil && !onlyNew {
		return err
	}
	for _, cur := range c.cursors {
		if cur.fault != nil && (!onlyNew || !cur.reported) {
			cur.reported = true
			return cur.fault
		}
	}
	return nil
}

func (c *Consumer) checkFollowed() error {
	for _, topic := range c.followed {
		if status := proto.CheckTopicName(topic); status.Failed() {
			return status.Err()
		}
	}
	return nil
}

// unlocated reports whether some position is not known, with an error if it never will be.
func (c *Consumer) unlocated() (pending bool, err error) {
	if c.closed {
		return true, ErrClosed
	}
	if err := c.denial(); err != nil {
		return true, err
	}
	if slices.ContainsFunc(c.followed, func(topic string) bool { return len(c.cluster.partitions(topic)) == 0 }) {
		return true, c.checkFollowed()
	}
	for _, cur := range c.cursors {
		if cur.offset == record.NoOffset && cur.fault != nil {
			return true, cur.fault
		}
		pending = pending || cur.offset == record.NoOffset
	}
	return pending, nil
}

func (c *Consumer) takeLocated() (callbacks []func()) {
	if len(c.locating) == 0 {
		return nil
	}
	pending, err := c.unlocated()
	c.locating = slices.DeleteFunc(c.locating, func(l locator) bool {
		err := err
		if pending && err == nil {
			if !c.alarm.passed(l.deadline) {
				return false
			}
			err = withCause(failure(proto.RequestTimedOut, "Timeout of %d ms expired before the positions could be determined.",
				c.config.APITimeout.Milliseconds()), c.Trouble())
		}
		callbacks = append(callbacks, func() { l.done(err) })
		return true
	})
	return callbacks
}
