package client_test

import (
	"testing"
	"time"

	"github.com/glasslog/glasslog/internal/core/client"
	"github.com/glasslog/glasslog/internal/core/config"
	"github.com/glasslog/glasslog/internal/core/host"
	"github.com/glasslog/glasslog/internal/core/proto"
	"github.com/glasslog/glasslog/internal/core/record"
)

// writer is a transactional producer, whose calls wait and must succeed.
type writer struct {
	*client.Producer
	g *groupLab
}

func (g *groupLab) writer() writer {
	checked, err := config.NewProducer(config.Values{"transactional.id": "w"})
	g.want("settings", err, nil)
	w := writer{g: g}
	g.Do(func(env host.Env) { w.Producer = client.NewProducer(env, checked, g.options()) })
	w.must(w.InitTransactions)
	return w
}

func (w writer) must(call func(done func(error))) {
	w.g.t.Helper()
	w.g.want("a transaction's step", (&reader{g: w.g, do: w.g.Do}).await(call), nil)
}

// open begins a transaction and writes one record in it.
func (w writer) open(value string) {
	w.g.t.Helper()
	w.must(func(done func(error)) { done(w.BeginTransaction()) })
	w.must(func(done func(error)) {
		w.Send(client.Outgoing{Topic: "t", Value: []byte(value)}, func(d client.Delivery) { done(d.Err) })
	})
}

func TestReadCommittedSkipsWhatWasAbortedAndWaitsForWhatIsOpen(t *testing.T) {
	g := newGroupLab(t, 1, "--partitions 1")
	w := g.writer()
	w.open("aborted")
	w.must(w.AbortTransaction)
	w.open("committed")
	w.must(w.CommitTransaction)
	w.open("open")
	g.write(1, "")

	const strict = "isolation.level=read_committed"
	all, committed := g.member("a", "group.id=a").loop(), g.member("b", strict).loop()
	late := g.member("c", "group.id=c", strict, "auto.offset.reset=latest").loop()
	g.Run("lab wait 10s")
	g.want("read_uncommitted", all.read, "[aborted committed open p-1]")
	g.want("read_committed", committed.read, "[committed]")
	w.must(w.CommitTransaction)
	g.Run("lab wait 10s")
	g.want("after the commit", committed.read, "[committed open p-1]")
	g.want("from the last stable offset", late.read, "[open p-1]")
	g.want("the offset past the last marker", g.committed(), 7)
}

func TestAMemberWaitsForOffsetsThatATransactionMayMove(t *testing.T) {
	g := newGroupLab(t, 2, "--partitions 1")
	g.write(3, "")
	w := g.writer()
	w.must(func(done func(error)) { done(w.BeginTransaction()) })
	w.must(func(done func(error)) {
		w.SendOffsets([]proto.Commit{commitAt(2)}, proto.Membership{Group: "g", Generation: proto.NoGeneration}, done)
	})
	a := g.member("a", manual)
	g.want("while it is open", a.poll(20*time.Second), 0)
	w.must(w.CommitTransaction)
	a.poll(20 * time.Second)
	g.want("afterwards", a.read, "[p-3]")
}

// A leader that has not heard of the commit's epoch would disown it, and the reset would skip
// or repeat records. Here the epoch is from the future, as it seems to a stale broker.
func TestHazardKIP320CommitNewerThanTheMetadata(t *testing.T) {
	g := newGroupLab(t, 3, "--replica-assignment 2:3:1")
	g.write(3, "")
	a, newer := g.assigned("a", manual), record.Epoch(1)
	g.want("a commit", a.commit(proto.Commit{TopicPartition: partitionOfT(0), Offset: 2, LeaderEpoch: &newer}), nil)
	a.subscribe("t")
	g.want("under the older leader", a.poll(20*time.Second), 0)
	g.Run("lab stop 2")
	a.poll(20 * time.Second)
	g.want("under the newer one", a.read, "[p-3]")
}
