package client_test

import (
	"context"
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/glasslog/glasslog/server"
	"github.com/glasslog/glasslog/server/client"
)

type offsets = map[client.TopicPartition]int64

var first, second = client.TopicPartition{Topic: "t"}, client.TopicPartition{Topic: "t", Partition: 1}

// startForGroups has no initial rebalance delay, and one record in each of t's two partitions.
func startForGroups(t *testing.T) *cluster {
	node, err := server.Start(t.Context(), server.Options{
		DataDir: t.TempDir(), Listen: "127.0.0.1:0",
		Config: settings{"group.initial.rebalance.delay.ms": "0", "offsets.topic.num.partitions": "2"},
	})
	check(t, err)
	t.Cleanup(func() { check(t, node.Close()) })
	c := clientsOf(t, node.Addrs()...)
	check(t, node.WaitReady(c.ctx))
	check(t, c.admin.CreateTopic(c.ctx, client.NewTopic{Name: "t", Partitions: 2}))
	producer := c.producer(nil)
	for partition := range int32(2) {
		_, err := producer.Send(c.ctx, client.Record{Topic: "t", Partition: &partition})
		check(t, err)
	}
	return c
}

func (c *cluster) member(s settings) *client.Consumer {
	s["group.id"], s["auto.offset.reset"], s["heartbeat.interval.ms"] = "g", "earliest", "20"
	return c.consumer(s)
}

func (c *cluster) expectOffsets(want offsets) {
	c.Helper()
	got, err := c.admin.GroupOffsets(c.ctx, "g")
	check(c, err)
	expectEqual(c, got, want)
}

func TestCallbacksMayUseTheConsumer(t *testing.T) {
	c := startForGroups(t)
	a, b := c.member(settings{"enable.auto.commit": "false", "client.id": "a"}), c.member(settings{"client.id": "b"})
	polling, stop := context.WithCancel(c.ctx)
	defer stop()
	var revoked []client.TopicPartition
	check(t, a.Subscribe(client.Subscription{
		Topics: []string{"t"},
		Revoked: func(partitions []client.TopicPartition) {
			revoked = append(revoked, partitions...)
			check(t, a.Commit(c.ctx))
		},
		Assigned: func(partitions []client.TopicPartition) {
			if len(partitions) == 1 {
				stop()
			}
		},
	}))
	c.read(a, 2)
	c.expectOffsets(offsets{})

	check(t, b.Subscribe(client.Subscription{Topics: []string{"t"}, Assigned: func([]client.TopicPartition) {
		if positions, err := b.Positions(c.ctx); err != nil || positions[second] != 1 {
			t.Errorf("b starts at %v, %v", positions, err)
		}
		expectIs(t, b.SeekTo(second, 0), nil)
	}}))
	read := make(chan []client.Message, 1)
	go func() {
		messages, _ := b.Poll(c.ctx)
		read <- messages
	}()
	_, err := a.Poll(polling)
	expectIs(t, err, context.Canceled)
	expectEqual(t, len(<-read), 1)
	c.expectOffsets(offsets{first: 1, second: 1})

	group, err := c.admin.Group(c.ctx, "g")
	check(t, err)
	expectEqual(t, []any{group.State, group.Assignor, len(group.Members)}, []any{"Stable", "range", 2})
	for _, m := range group.Members {
		expectEqual(t, m.Partitions, map[string][]client.TopicPartition{"a": {first}, "b": {second}}[m.ClientID])
	}
	check(t, a.Close())
	expectEqual(t, revoked, []client.TopicPartition{first, second, first})
}

func TestAGroupsLifeAsAnAdminSeesIt(t *testing.T) {
	c := startForGroups(t)
	_, err := c.admin.Group(c.ctx, "g")
	expectIs(t, err, client.ErrUnknownGroup)
	expectIs(t, c.admin.DeleteGroup(c.ctx, "g"), client.ErrUnknownGroup)
	check(t, c.admin.SetGroupOffsets(c.ctx, "g", offsets{first: 1}))
	expectIs(t, c.admin.SetGroupOffsets(c.ctx, "g", offsets{{Topic: "nope"}: 1}), client.ErrUnknownTopic)

	a := c.member(settings{})
	check(t, a.Subscribe(client.Subscription{Topics: []string{"t"}}))
	expectEqual(t, c.read(a, 1)[0].TopicPartition, second)
	expectIs(t, c.admin.SetGroupOffsets(c.ctx, "g", offsets{first: 0}), client.ErrGroupNotEmpty)
	expectIs(t, c.admin.DeleteGroup(c.ctx, "g"), client.ErrGroupNotEmpty)

	check(t, a.CommitOffsets(c.ctx, offsets{first: 0, second: 0}))
	check(t, a.Pause(second))
	check(t, a.Rewind())
	expectEqual(t, c.read(a, 1)[0].TopicPartition, first)
	check(t, a.Resume(second))
	expectEqual(t, c.read(a, 1)[0].TopicPartition, second)
	check(t, a.Close())
	check(t, a.Close())
	expectIs(t, a.Commit(c.ctx), client.ErrClosed)
	c.expectOffsets(offsets{first: 1, second: 1})

	names, err := c.admin.Groups(c.ctx)
	check(t, err)
	expectEqual(t, names, []string{"g"})
	check(t, c.admin.DeleteGroup(c.ctx, "g"))
	c.expectOffsets(offsets{})
}

func TestACommitAfterASlowPollFails(t *testing.T) {
	c := startForGroups(t)
	a := c.member(settings{"enable.auto.commit": "false", "max.poll.interval.ms": "300"})
	lost := 0
	check(t, a.Subscribe(client.Subscription{Topics: []string{"t"}, Lost: func(partitions []client.TopicPartition) { lost += len(partitions) }}))
	c.read(a, 1)
	for group := (client.Group{}); group.State != "Empty"; {
		var err error
		group, err = c.admin.Group(c.ctx, "g")
		check(t, err)
	}
	expectIs(t, a.Commit(c.ctx), client.ErrCommitFailed)
	c.read(a, 2)
	if lost < 2 {
		t.Errorf("it heard of %d lost partitions", lost)
	}
}

func TestAPanicInACallbackSkipsNoRecord(t *testing.T) {
	c := startForGroups(t)
	a := c.member(settings{})
	check(t, a.Subscribe(client.Subscription{Topics: []string{"t"}, Assigned: func([]client.TopicPartition) { panic("oops") }}))
	func() {
		defer func() { expectEqual(t, recover(), "oops") }()
		c.read(a, 1)
	}()
	positions, err := a.Positions(c.ctx)
	check(t, err)
	expectEqual(t, positions, offsets{first: 0, second: 0})
	c.read(a, 2)
}

func TestMisusingAGroupIsRefusedAtOnce(t *testing.T) {
	c, topics := silent(t), client.Subscription{Topics: []string{"t"}}
	loner, assigned, subscribed := c.consumer(nil), c.member(settings{}), c.member(settings{})
	check(t, assigned.Assign(first))
	check(t, subscribed.Subscribe(topics))
	_, noCheckpoint := loner.Checkpoint(c.ctx)
	for want, errs := range map[string][]error{
		"group.id":       {loner.Subscribe(topics), loner.Commit(c.ctx), loner.Rewind(), noCheckpoint},
		"cannot both":    {assigned.Subscribe(topics), subscribed.Assign(first), subscribed.AssignTopic(c.ctx, "t")},
		"names no topic": {subscribed.Subscribe(client.Subscription{})},
		"a b":            {subscribed.Subscribe(client.Subscription{Topics: []string{"a b"}})},
		"negative":       {assigned.CommitOffsets(c.ctx, offsets{first: -1})},
	} {
		for i, err := range errs {
			if err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("case %d of %q gave %v", i, want, err)
			}
		}
	}
	soon, cancel := context.WithTimeout(c.ctx, time.Millisecond)
	defer cancel()
	if _, err := subscribed.Poll(soon); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("after those refusals a poll gave %v", err)
	}
}
