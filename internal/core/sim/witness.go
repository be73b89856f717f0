package sim

import (
	"slices"
	"time"

	"github.com/glasslog/glasslog/internal/core/proto"
	"github.com/glasslog/glasslog/internal/core/record"
	"github.com/glasslog/glasslog/internal/core/sim/ledger"
	"github.com/glasslog/glasslog/internal/core/view"
)

const (
	keptNotes    = 100_000 // steps of single records
	keptFindings = 2_000   // at least
	// inquiryEvery spaces the looks at the logs. A typed event brings the next one forward.
	inquiryEvery = 100 * time.Millisecond
)

// witness remembers, within bounds, what the ledger only counts: when things happened to single
// records, and how the figures moved. The run never reads it. A nil witness does nothing.
type witness struct {
	cluster *cluster
	notes   []note // a ring, once it is full
	oldest  int

	findings []finding
	serial   int
	sealed   int // findings up to this serial grow no more

	inquiredAt time.Duration
	eventsSeen int
	chart      chart
}

// note is a view.Step, kept small.
type note struct {
	id        ledger.ID
	atMs      int64
	offset    record.Offset
	who       *labClient // nil for the console
	team      *team
	partition int32
	number    int32 // acks, a broker or a finding's serial
	epoch     record.Epoch
	act       view.Act
}

type finding struct {
	view.Finding
	example ledger.ID
}

func (c *cluster) summonWitness() {
	c.witness = &witness{cluster: c, chart: newChart()}
	c.ledger.Tell(c.witness)
}

func (w *witness) note(n note) {
	if n.id == (ledger.ID{}) {
		return
	}
	n.atMs = w.cluster.elapsed().Milliseconds()
	if len(w.notes) < keptNotes {
		w.notes = append(w.notes, n)
		return
	}
	w.notes[w.oldest], w.oldest = n, (w.oldest+1)%keptNotes
}

// notesOn returns a record's notes, oldest first.
func (w *witness) notesOn(id ledger.ID) (found []note) {
	for _, part := range [][]note{w.notes[w.oldest:], w.notes[:w.oldest]} {
		for i := range part {
			if part[i].id == id {
				found = append(found, part[i])
			}
		}
	}
	return found
}

func (w *witness) sent(id ledger.ID, by *labClient, acks proto.Acks) {
	if w != nil {
		w.note(note{id: id, act: view.Sent, who: by, number: int32(acks)})
	}
}

// Typed implements ledger.Witness.
func (w *witness) Typed(id ledger.ID) { w.note(note{id: id, act: view.Sent}) }

// Confirmed implements ledger.Witness.
func (w *witness) Confirmed(id ledger.ID, tp proto.TopicPartition, offset record.Offset) {
	w.note(note{id: id, act: view.Confirmed, partition: tp.Partition, offset: offset})
}

// Skipped implements ledger.Witness.
func (w *witness) Skipped(g *ledger.Group, id ledger.ID, tp proto.TopicPartition, offset record.Offset) {
	name := ""
	for _, c := range w.cluster.clients {
		if c.team.Group == g {
			name = c.team.name
		}
	}
	w.find(view.Skipped, name, id, view.RecordRef{TopicPartition: tp, Offset: offset, Epoch: record.NoEpoch})
}

// processed notes a consumer's work, which first says is not a repeat.
func (w *witness) processed(j job, by *labClient, first bool) {
	if w == nil {
		return
	}
	w.note(note{id: j.ID, act: view.Processed, who: by, team: by.team, partition: j.Partition, offset: j.Offset})
	if !first {
		w.find(view.Repeated, by.machine.Name(), j.ID, view.RecordRef{TopicPartition: j.TopicPartition, Offset: j.Offset, Epoch: j.LeaderEpoch})
	}
}

// find adds a record to a finding that is still open, or begins one.
func (w *witness) find(fate view.Fate, who string, id ledger.ID, ref view.RecordRef) {
	open := w.findings[len(w.findings)-(w.serial-w.sealed):]
	at := slices.IndexFunc(open, func(f finding) bool {
		return f.Fate == fate && f.Partition == ref.TopicPartition && (who == "" || f.Who == who)
	})
	if at < 0 {
		w.serial++
		ref.ID = id.Label()
		f := finding{example: id, Finding: view.Finding{
			Serial: w.serial, After: w.cluster.history.count(), AtMs: w.cluster.elapsed().Milliseconds(),
			Fate: fate, Partition: ref.TopicPartition, Example: ref, Who: who,
		}}
		w.recall(&f)
		w.findings = append(w.findings, f)
		open, at = w.findings, len(w.findings)-1
	}
	open[at].Count++
	w.note(note{id: id, act: view.Found, number: int32(open[at].Serial)})
}

// recall adds who did what to a finding's example, and when.
func (w *witness) recall(f *finding) {
	if f.Fate == view.Skipped {
		return
	}
	notes := w.notesOn(f.example)
	var acts []note
	for _, n := range notes {
		if f.Fate == view.Repeated && n.act == view.Processed && n.team == notes[len(notes)-1].team || f.Fate != view.Repeated && n.act == view.Sent {
			acts = append(acts, n)
		}
		if f.Fate == view.Lost && (n.act == view.Confirmed || n.act == view.LeftBehind && f.Example.Epoch == record.NoEpoch) {
			if f.Example.Offset = n.offset; n.act == view.LeftBehind {
				f.Example.Epoch = n.epoch
			}
		}
	}
	if len(acts) == 0 {
		return
	}
	last, before := acts[len(acts)-1], acts[max(0, len(acts)-2)]
	f.Who, f.LastMs = last.whose(), last.atMs
	if f.Fate != view.Repeated || len(acts) > 1 {
		f.First, f.FirstMs = before.whose(), before.atMs
	}
	f.Again = len(acts) > 1 && (f.Fate != view.Repeated || before.offset != last.offset || before.partition != last.partition)
}

func (n note) whose() string {
	if n.who == nil {
		return consoleName
	}
	return n.who.machine.Name()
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

// inquire asks the ledger what is new in the logs, and closes the findings.
func (w *witness) inquire() {
	w.cluster.ledger.News(func(fate view.Fate, tp proto.TopicPartition, casualties []ledger.Casualty) {
		if fate == view.Lost {
			w.noteRemains(tp, casualties)
		}
		for _, c := range casualties {
			w.find(fate, "", c.ID, view.RecordRef{TopicPartition: tp, Offset: c.Offset, Epoch: c.Epoch})
		}
	})
	w.sealed, w.eventsSeen = w.serial, w.cluster.history.count()
	if len(w.findings) > 2*keptFindings {
		w.findings = slices.Delete(w.findings, 0, len(w.findings)-keptFindings)
	}
}

// noteRemains notes which disks still hold lost records, before their brokers truncate them.
func (w *witness) noteRemains(tp proto.TopicPartition, casualties []ledger.Casualty) {
	const margin = 10_000 // records that may follow the lost ones
	lost := map[ledger.ID]bool{}
	for _, c := range casualties {
		lost[c.ID] = true
	}
	c := w.cluster
	p, _ := c.partition(tp)
	for _, broker := range p.Replicas {
		log := c.broker(broker).log(tp)
		for _, stored := range log.From(log.End() - record.Offset(len(lost)+margin)) {
			for r, err := range stored.Records(c.codecs) {
				if id := c.ledger.Identify(tp, stored.Batch, r); err == nil && lost[id] {
					w.note(note{id: id, act: view.LeftBehind, number: int32(broker), partition: tp.Partition, offset: r.Offset, epoch: stored.LeaderEpoch()})
				}
			}
		}
	}
}

// Findings returns the ledger's findings after the one with that serial. Old ones may be gone. A
// finding is made within 100 ms of its cause, or sooner by this call. It needs Options.Witness.
func (l *Lab) Findings(after int) []view.Finding {
	w := l.cluster().witness
	w.inquire()
	var found []view.Finding
	for _, f := range w.findings[max(0, len(w.findings)-max(0, w.serial-after)):] {
		found = append(found, f.Finding)
	}
	return found
}
