package clients

import (
	"fmt"
	"maps"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/glasslog/glasslog/server/client"
	"github.com/glasslog/glasslog/server/servertest"
)

func TestStockClients(t *testing.T) {
	t.Parallel()
	playScenario(t, franzGo, saramaGo, kafkaGo, kcat(t), kafkaJS(t))
}

// patientBrokers do not take a busy machine for a failure. After a change of controller a
// creation is sent again and, as in Kafka, may find that its topic exists.
var patientBrokers = []string{
	"controller.quorum.election.timeout.ms=10000", "controller.quorum.request.timeout.ms=10000", "broker.session.timeout.ms=20000",
}

// playScenario runs all its parts at once, whatever -parallel says: with default settings they
// spend their time waiting for heartbeats and automatic commits.
func playScenario(t *testing.T, libraries ...library) {
	var parts sync.WaitGroup
	defer parts.Wait()
	for _, nodes := range []int{1, 3} {
		brokers := servertest.Start(t, nodes, patientBrokers...).Addrs()
		for _, l := range libraries {
			play := func(part string, run func(*trial)) {
				name := fmt.Sprintf("%s/nodes=%d/%s", l.name, nodes, part)
				parts.Go(func() { t.Run(name, func(t *testing.T) { run(newTrial(t, brokers, l.name+"-"+part)) }) })
			}
			play("writes", func(x *trial) { writes(x, l) })
			play("rebalances", func(x *trial) { share(x, l, l, "") })
			if l.transacts {
				play("transacts", func(x *trial) { transacts(x, l) })
			}
			for _, assignor := range l.assignors {
				play("leads-"+assignor, func(x *trial) { share(x, l, own, assignor) })
				play("follows-"+assignor, func(x *trial) { share(x, own, l, assignor) })
			}
		}
	}
}

// writes has the client create a topic, and fill one partition for each of its codecs.
func writes(x *trial, l library) {
	creator := own
	if l.createsTopics {
		creator = l
	}
	x.create(creator, len(l.codecs))
	for partition, codec := range l.codecs {
		x.write(l, codec, sample(int32(partition), codec))
	}
	x.expect("glasslog's consumer", x.stored(false), x.written)
	for partition, codec := range l.codecs {
		if used := x.codecOf(int32(partition), 0); used != codec {
			x.Errorf("the batch that was to have the codec %s has %s", codec, used)
		}
	}
}

// share has the leader read a whole topic that glasslog's producer fills with each codec, and
// then share it with a joiner. Nothing is read twice only if the leader commits before it lets go.
func share(x *trial, leader, joiner library, assignor string) {
	const partitions = 4
	fill := func(label string) {
		for partition := range int32(partitions) {
			for _, codec := range leader.codecs {
				if slices.Contains(joiner.codecs, codec) {
					x.write(own, codec, sample(partition, label))
				}
			}
		}
	}
	x.create(own, partitions)
	fill("before")
	before := slices.Clone(x.written)
	first := x.join(leader, membership{Name: "leader", Assignor: assignor})
	x.until("the leader has read everything", func() bool { return len(first.records()) >= len(before) })
	founder := x.untilShared(1).Members[0].ID

	second := x.join(joiner, membership{Name: "joiner", Assignor: assignor})
	group := x.untilShared(2)
	if assignor != "" && group.Assignor != assignor {
		x.Errorf("the group uses the assignor %q", group.Assignor)
	}
	// A group keeps its leader for as long as that stays, and one that cannot lead leaves.
	if !slices.ContainsFunc(group.Members, func(m client.Member) bool { return m.ID == founder }) {
		x.Errorf("the leader, %s, dropped out of the group: %+v", founder, group)
	}
	fill("after")
	x.untilCommitted(x.ends())
	x.leave(first, second)

	want := map[string][]record{"leader": before}
	for _, m := range group.Members {
		for _, r := range x.written[len(before):] {
			if slices.Contains(m.Partitions, x.partition(r.Partition)) {
				want[m.ClientID] = append(want[m.ClientID], r)
			}
		}
	}
	x.expect("the leader", first.records(), each(want["leader"], leader.readable))
	x.expect("the joiner", second.records(), each(want["joiner"], joiner.readable))
}

// transacts has the client abort a transaction and commit one, and both protocols read them.
func transacts(x *trial, l library) {
	x.create(own, 2)
	aborted, committed := each(sample(0, "aborted"), l.writable), each(sample(0, "committed"), l.writable)
	x.must(l.transact(x.ctx, x.topic, aborted, committed))
	x.note(aborted)
	x.next[0]++ // the abort marker
	x.note(committed)
	x.until("the commit marker is there", func() bool { return x.ends()[x.partition(0)] == x.next[0]+1 })
	visible := x.written[len(aborted):]
	x.expect("glasslog's consumer, under read_uncommitted,", x.stored(false), x.written)
	x.expect("glasslog's consumer, under read_committed,", x.stored(true), visible)
	if l.sendsOffsets {
		x.untilCommitted(map[client.TopicPartition]int64{x.partition(1): committedOffset})
		x.must(x.admin.DeleteGroup(x.ctx, x.topic.Name))
	}

	m := x.join(l, membership{Name: "reader", ReadCommitted: true})
	x.until("the committed records are read", func() bool { return len(m.records()) >= len(visible) })
	x.leave(m)
	x.expect(l.name+", under read_committed,", m.records(), each(visible, l.readable))
}

// untilShared waits until each of so many members has a part of the topic, and together all of it.
func (x *trial) untilShared(members int) client.Group {
	x.Helper()
	var group client.Group
	x.until("the members share the partitions", func() bool {
		group = x.group()
		var owned int32
		for _, m := range group.Members {
			if len(m.Partitions) == 0 {
				return false
			}
			owned += int32(len(m.Partitions))
		}
		return len(group.Members) == members && owned == x.topic.Partitions
	})
	return group
}

func (x *trial) untilCommitted(want map[client.TopicPartition]int64) {
	x.Helper()
	x.until(fmt.Sprint("the group has committed ", want), func() bool {
		got, err := x.admin.GroupOffsets(x.ctx, x.topic.Name)
		x.seen = got
		return err == nil && maps.Equal(got, want)
	})
}

// expect compares records, whose order counts only within a partition.
func (x *trial) expect(reader string, got, want []record) {
	x.Helper()
	byPartition := func(a, b record) int { return int(a.Partition - b.Partition) }
	got, want = slices.SortedStableFunc(slices.Values(got), byPartition), slices.SortedStableFunc(slices.Values(want), byPartition)
	for i := range min(len(got), len(want)) {
		if at := got[i].Timestamp; want[i].Timestamp == 0 && at >= started.UnixMilli() && at <= time.Now().UnixMilli() {
			want[i].Timestamp = at
		}
		if got[i].String() != want[i].String() {
			x.Errorf("%s read\n\t%v\nin place of\n\t%v", reader, got[i], want[i])
			return
		}
	}
	if len(got) != len(want) {
		x.Errorf("%s read %d records, not %d", reader, len(got), len(want))
	}
}
