package clients

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/glasslog/glasslog/server/client"
)

// patience is how long a trial may take before it counts as stuck.
const patience = 100 * time.Second

// trial is one part of the scenario. It has a topic and a group of its own.
type trial struct {
	*testing.T
	// ctx ends, with the cause, when patience does or a member fails.
	ctx   context.Context
	fail  context.CancelCauseFunc
	admin *client.Admin
	topic topic
	// written is what the topic should hold, and next each partition's next offset.
	written []record
	next    map[int32]int64
	// seen is what was last looked at, to explain a wait that fails.
	seen any
}

func newTrial(t *testing.T, brokers []string, name string) *trial {
	x := &trial{T: t, topic: topic{Brokers: brokers, Name: name, Replicas: int16(len(brokers))}, next: map[int32]int64{}}
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	t.Cleanup(cancel)
	x.ctx, x.fail = context.WithCancelCause(ctx)
	var err error
	x.admin, err = client.NewAdmin(client.Options{Bootstrap: brokers})
	x.must(err)
	t.Cleanup(x.admin.Close)
	return x
}

func (x *trial) must(err error) {
	x.Helper()
	if err != nil {
		x.Fatal(errors.Join(err, context.Cause(x.ctx)))
	}
}

func (x *trial) until(what string, holds func() bool) {
	x.Helper()
	for !holds() {
		select {
		case <-x.ctx.Done():
			x.Fatalf("waiting until %s: %v\nlast seen: %+v", what, context.Cause(x.ctx), x.seen)
		case <-time.After(100 * time.Millisecond):
		}
	}
}

func (x *trial) partition(number int32) client.TopicPartition {
	return client.TopicPartition{Topic: x.topic.Name, Partition: number}
}

func (x *trial) create(l library, partitions int) {
	x.Helper()
	x.topic.Partitions = int32(partitions)
	x.must(l.createTopic(x.ctx, x.topic))
	x.until("the topic has its partitions and replicas", func() bool {
		topics, err := x.admin.Topics(x.ctx, x.topic.Name)
		x.seen = fmt.Sprint(topics, err)
		return err == nil && len(topics[0].Partitions) == partitions && len(topics[0].Partitions[0].Replicas) == int(x.topic.Replicas)
	})
}

func (x *trial) write(l library, codec string, records []record) {
	x.Helper()
	records = each(records, l.writable)
	x.must(l.produce(x.ctx, x.topic, codec, records))
	x.note(records)
}

func (x *trial) note(records []record) {
	for _, r := range records {
		r.Offset = x.next[r.Partition]
		x.next[r.Partition]++
		x.written = append(x.written, r)
	}
}

// ends gives the high watermarks.
func (x *trial) ends() map[client.TopicPartition]int64 {
	x.Helper()
	offsets, err := x.admin.EndOffsets(x.ctx, x.topic.Name)
	x.must(err)
	ends := map[client.TopicPartition]int64{}
	for number, offset := range offsets {
		ends[x.partition(int32(number))] = offset
	}
	x.seen = ends
	return ends
}

// stored reads the whole topic with glasslog's consumer.
func (x *trial) stored(readCommitted bool) []record {
	x.Helper()
	// Under acks=1, which some clients default to, a confirmed record is not yet readable.
	x.until("all that was written is replicated", func() bool {
		ends := x.ends()
		return !slices.ContainsFunc(x.written, func(r record) bool { return r.Offset >= ends[x.partition(r.Partition)] })
	})
	consumer, err := newOwnConsumer(x.topic, membership{ReadCommitted: readCommitted}, map[string]string{})
	x.must(err)
	defer consumer.Close()
	x.must(consumer.AssignTopic(x.ctx, x.topic.Name))
	var records []record
	ends := x.ends()
	x.until("the topic is read to its end", func() bool {
		// A marker moves the position and ends no Poll.
		ctx, cancel := context.WithTimeout(x.ctx, 100*time.Millisecond)
		defer cancel()
		messages, err := consumer.Poll(ctx)
		if !errors.Is(err, context.DeadlineExceeded) {
			x.must(err)
		}
		for _, m := range messages {
			records = append(records, fromOwn(m))
		}
		positions, err := consumer.Positions(x.ctx)
		x.must(err)
		for partition, end := range ends {
			if positions[partition] < end {
				return false
			}
		}
		return true
	})
	return records
}

func (x *trial) group() client.Group {
	x.Helper()
	group, err := x.admin.Group(x.ctx, x.topic.Name)
	if !errors.Is(err, client.ErrUnknownGroup) {
		x.must(err)
	}
	x.seen = group
	return group
}

// member is a consumer that runs beside the test.
type member struct {
	stop  context.CancelFunc
	ended chan struct{}
	err   error

	mutex sync.Mutex
	read  []record
}

func (x *trial) join(l library, as membership) *member {
	ctx, stop := context.WithCancel(x.ctx)
	m := &member{stop: stop, ended: make(chan struct{})}
	go func() {
		defer close(m.ended)
		m.err = l.consume(ctx, x.topic, as, func(r record) {
			m.mutex.Lock()
			defer m.mutex.Unlock()
			m.read = append(m.read, r)
		})
		if ctx.Err() == nil {
			x.fail(fmt.Errorf("the %s (%s) ended by itself: %w", as.Name, l.name, m.err))
		}
	}()
	x.Cleanup(func() { <-m.ended })
	return m
}

func (m *member) records() []record {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	return slices.Clone(m.read)
}

// leave closes all of a group's members.
func (x *trial) leave(members ...*member) {
	x.Helper()
	for _, m := range members {
		m.stop()
	}
	for _, m := range members {
		<-m.ended
		x.must(m.err)
	}
	x.until("the group is empty", func() bool { return x.group().State == "Empty" })
}
