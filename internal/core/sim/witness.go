package sim

import (
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/glasslog/glasslog/internal/core/client"
	"github.com/glasslog/glasslog/internal/core/event"
	"github.com/glasslog/glasslog/internal/core/proto"
	"github.com/glasslog/glasslog/internal/core/record"
	"github.com/glasslog/glasslog/internal/core/sim/ledger"
	"github.com/glasslog/glasslog/internal/core/sim/world"
	"github.com/glasslog/glasslog/internal/core/view"
)

// witness remembers, within bounds, what the ledger only counts: when things happened to single
// records, and how the figures moved. The run never reads it. A nil witness does nothing.
type witness struct {
	cluster *cluster
	notebook
	noted uint32

	committed map[groupPartition]record.Offset
	promised  map[string][]*proto.TxnOffsetCommitRequest // by transactional id, until it is decided

	findings   findings
	inquiredAt time.Duration
	eventsSeen int
	chart      chart
}

type groupPartition struct {
	group string
	tp    proto.TopicPartition
}

func (c *cluster) summonWitness() {
	w := &witness{
		cluster: c, notebook: newNotebook(), findings: findings{open: map[streak]*finding{}}, chart: newChart(),
		committed: map[groupPartition]record.Offset{}, promised: map[string][]*proto.TxnOffsetCommitRequest{},
	}
	c.witness = w
	c.ledger.Tell(w)
	for _, b := range c.brokers {
		b.machine.OnAppend = func(name string, data []byte) { w.written(b.node.ID, name, data) }
	}
}

func (w *witness) now() stamp {
	w.noted++
	return stamp{w.noted, uint32(w.cluster.elapsed().Milliseconds()), uint32(w.cluster.history.count())}
}

func (w *witness) note(id ledger.ID, offset record.Offset, d deed) {
	if id != (ledger.ID{}) {
		w.add(note{id: id, offset: offset, stamp: w.now(), count: 1, deed: d})
	}
}

// noteBatch notes each record of a batch, with its offset if the batch is stored.
func (w *witness) noteBatch(tp proto.TopicPartition, batch record.Batch, d deed) {
	d.partition = tp.Partition
	identify := w.cluster.ledger.Identify(tp, batch)
	for r, err := range batch.Records(w.cluster.codecs) {
		if err != nil {
			return
		}
		id := identify(r)
		if d.act != view.Appended {
			r.Offset = record.NoOffset
		}
		w.note(id, r.Offset, d)
	}
}

func (w *witness) handed(id ledger.ID, by *labClient) {
	if w != nil {
		w.note(id, record.NoOffset, deed{act: view.Handed, who: w.name(by.machine.Name())})
	}
}

func (w *witness) shipped(by string, s world.Shipment) {
	if w != nil {
		broker, _ := strconv.Atoi(s.To)
		w.noteBatch(s.TopicPartition, s.Copied, deed{act: view.Shipped, who: w.name(by), broker: proto.NodeID(broker), acks: s.Acks})
	}
}

// written notes all that goes into a segment as Appended. A story tells the copies from the first.
func (w *witness) written(broker proto.NodeID, file string, data []byte) {
	dir, _, _ := strings.Cut(file, "/")
	tp, ok := parsePartition(dir)
	if !ok || !strings.HasSuffix(file, ".log") || !w.cluster.ledger.Follows(tp) {
		return
	}
	for batch, rest, err := record.Next(data); err == nil; batch, rest, err = record.Next(rest) {
		if !batch.Control() {
			w.noteBatch(tp, batch, deed{act: view.Appended, broker: broker, epoch: batch.LeaderEpoch()})
		}
		if len(rest) == 0 {
			return
		}
	}
}

// Confirmed implements ledger.Witness.
func (w *witness) Confirmed(id ledger.ID, tp proto.TopicPartition, offset record.Offset) {
	w.note(id, offset, deed{act: view.Confirmed, partition: tp.Partition})
}

func (w *witness) gaveUp(id ledger.ID, by *labClient, outcome client.Outcome) {
	if w == nil {
		return
	}
	act := view.InDoubt
	if outcome == client.Failed {
		act = view.Refused
	}
	w.note(id, record.NoOffset, deed{act: act, who: w.name(by.machine.Name())})
}

func (w *witness) consumed(act view.Act, j job, by *labClient) deed {
	return deed{act: act, partition: j.Partition, epoch: j.LeaderEpoch, who: w.name(by.machine.Name()), group: w.name(by.groupName())}
}

// groupName is empty for a consumer that reads alone.
func (c *labClient) groupName() string {
	if c.team == c.alone {
		return ""
	}
	return c.team.name
}

func (w *witness) read(j job, by *labClient) {
	if w != nil {
		w.note(j.ID, j.Offset, w.consumed(view.Read, j, by))
	}
}

// handled notes a consumer's work, which first says is not a repeat.
func (w *witness) handled(j job, by *labClient, first bool) {
	if w == nil {
		return
	}
	repeats := streak{view.Repeated, j.TopicPartition, by.machine.Name(), by.groupName()}
	w.note(j.ID, j.Offset, w.consumed(view.Handled, j, by))
	if first {
		delete(w.findings.open, repeats)
	} else {
		w.find(repeats, ledger.Casualty{ID: j.ID, Offset: j.Offset, Epoch: j.LeaderEpoch})
	}
}

// answered notes the commits that a coordinator has accepted.
func (w *witness) answered(request proto.Request, response proto.Response) {
	if w == nil {
		return
	}
	switch asked := request.(type) {
	case *proto.OffsetCommitRequest:
		for i, result := range response.(*proto.OffsetCommitResponse).Partitions {
			if !result.Failed() && !response.Outcome().Failed() {
				w.commit(asked.Membership, asked.Commits[i])
			}
		}
	case *proto.TxnOffsetCommitRequest:
		if !response.Outcome().Failed() {
			w.promised[asked.TransactionalID] = append(w.promised[asked.TransactionalID], asked)
		}
	}
}

func (w *witness) commit(by proto.Membership, commit proto.Commit) {
	key := groupPartition{by.Group, commit.TopicPartition}
	s := sweep{act: view.Committed, tp: key.tp, from: w.committed[key], until: commit.Offset, group: by.Group, outside: by.MemberID == ""}
	if s.from > s.until {
		s.act, s.from, s.until = view.Rewound, s.until, s.from
	}
	if w.committed[key] = commit.Offset; s.from < s.until {
		s.stamp = w.now()
		w.commits.add(s, keptSweeps)
	}
}

// observe notes what a typed event does to records.
func (w *witness) observe(e event.Event) {
	if w == nil {
		return
	}
	switch e := e.(type) {
	case event.LogTruncated:
		w.removed(view.Truncated, e.Broker, e.Partition, e.To, e.From)
	case event.SegmentsExpired:
		w.removed(view.Deleted, e.Broker, e.Partition, e.From, e.To)
	case event.RecordsDeleted:
		w.removed(view.Deleted, e.Broker, e.Partition, e.From, e.To)
	case event.LogReset:
		w.removed(view.Deleted, e.Broker, e.Partition, 0, e.OldEnd)
	case event.ReplicaRemoved:
		w.removed(view.Deleted, e.Broker, e.Partition, 0, math.MaxInt64)
	case event.TransactionDecided:
		for _, asked := range w.promised[e.TransactionalID] {
			for _, commit := range asked.Commits {
				if e.Commit {
					w.commit(asked.Membership, commit)
				}
			}
		}
		delete(w.promised, e.TransactionalID)
	}
}

func (w *witness) removed(act view.Act, broker proto.NodeID, tp proto.TopicPartition, from, until record.Offset) {
	if w.cluster.ledger.Follows(tp) {
		w.removals.add(sweep{stamp: w.now(), act: act, tp: tp, from: from, until: until, broker: broker}, keptSweeps)
	}
}

// crashed notes what a power cut or a wipe has taken from a broker's logs.
func (w *witness) crashed(a *actor) {
	broker, isBroker := a.program.(*brokerNode)
	if w == nil || !isBroker || a.state == view.Killed {
		return
	}
	act := view.Erased
	if a.state == view.Wiped {
		act = view.Destroyed
	}
	for _, topic := range w.cluster.image.Topics() {
		for number := range topic.Partitions {
			if tp := (proto.TopicPartition{Topic: topic.Name, Partition: int32(number)}); w.cluster.ledger.Follows(tp) {
				w.removed(act, broker.node.ID, tp, broker.log(tp).End(), math.MaxInt64)
			}
		}
	}
}

// beforeStep takes the looks that are due before the next event changes anything.
func (w *witness) beforeStep() {
	if w == nil {
		return
	}
	c := w.cluster
	at, _ := c.world.Next()
	next := at.Sub(c.origin)
	w.chart.sampleBefore(next, c)
	if next/inquiryEvery > w.inquiredAt/inquiryEvery ||
		c.history.count() > w.eventsSeen && next.Milliseconds() > c.elapsed().Milliseconds() {
		w.inquire()
		w.inquiredAt = next
	}
}
