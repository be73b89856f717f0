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
	keptFindings = 200 // of each fate
	// inquiryEvery spaces the looks at the logs. A typed event brings the next one forward.
	inquiryEvery = 100 * time.Millisecond
)

// findings is the ledger's bad news, each with its time.
type findings struct {
	all    []*finding
	open   map[streak]*finding // those that may still grow
	serial int
}

// streak is what the records of one finding have in common.
type streak struct {
	fate       view.Fate
	tp         proto.TopicPartition
	who, group string
}

type finding struct {
	view.Finding
	example ledger.ID
	last    record.Offset
	team    *ledger.Group // that skipped them
}

// takes reports whether one more record, found now, continues the finding.
func (f *finding) takes(offset record.Offset, nowMs int64, events int) bool {
	switch f.Fate {
	case view.Repeated:
		return offset > f.last
	case view.Skipped:
		return offset == f.last+1 || nowMs == f.UntilMs
	}
	return events == f.After && nowMs-f.UntilMs <= time.Second.Milliseconds()
}

// find adds a record to the open finding of a streak, or begins one.
func (w *witness) find(s streak, c ledger.Casualty) *finding {
	nowMs, events := w.cluster.elapsed().Milliseconds(), w.cluster.history.count()
	p, _ := w.cluster.partition(s.tp)
	leader := proto.NoNode
	if p.Partition != nil { // a queue may hold records of a deleted topic
		leader = p.Leader
	}
	f := w.findings.open[s]
	if f == nil || !f.takes(c.Offset, nowMs, events) {
		w.findings.serial++
		f = &finding{Finding: view.Finding{
			Serial: w.findings.serial, After: events, AtMs: nowMs, Fate: s.fate, Partition: s.tp, Leader: leader, Who: s.who, Group: s.group,
		}}
		w.findings.all, w.findings.open[s] = append(w.findings.all, f), f
		w.exemplify(f, c)
		w.forgetOldest(s.fate)
	}
	f.Count, f.UntilMs, f.last = f.Count+1, nowMs, c.Offset
	// A repeat is plain from its two handlings, and a note between those would keep them from merging.
	if s.fate != view.Repeated {
		w.note(c.ID, c.Offset, deed{
			act: view.Found, fate: uint8(slices.Index(fates, s.fate)), partition: s.tp.Partition, broker: leader, who: w.name(s.who), group: w.name(s.group),
		})
	}
	return f
}

func (w *witness) exemplify(f *finding, c ledger.Casualty) {
	w.pin(c.ID)
	if f.example != (ledger.ID{}) {
		w.unpin(f.example)
	}
	if f.Fate == view.Lost {
		for n := range w.about(c.ID) {
			if n.act == view.Appended && n.partition == f.Partition.Partition {
				c.Offset, c.Epoch = n.offset, n.epoch
				break
			}
		}
	}
	f.example, f.Example = c.ID, view.RecordRef{TopicPartition: f.Partition, Offset: c.Offset, Epoch: c.Epoch}
}

// forgetOldest bounds each fate by itself, lest many repeats push out the one loss.
func (w *witness) forgetOldest(fate view.Fate) {
	seen := 0
	for i, f := range slices.Backward(w.findings.all) {
		if seen += int(oneIf(f.Fate == fate)); seen > keptFindings {
			if s := (streak{fate, f.Partition, f.Who, f.Group}); w.findings.open[s] == f {
				delete(w.findings.open, s)
			}
			w.unpin(f.example)
			w.findings.all = slices.Delete(w.findings.all, i, i+1)
			return
		}
	}
}

// Skipped implements ledger.Witness.
func (w *witness) Skipped(g *ledger.Group, tp proto.TopicPartition, c ledger.Casualty) {
	s := streak{fate: view.Skipped, tp: tp}
	for _, client := range w.cluster.clients {
		if client.alone.Group == g {
			s.who = client.machine.Name()
		}
	}
	for name, t := range w.cluster.teams { // order-free: only one can match
		if t.Group == g {
			s.group = name
		}
	}
	// The first of them may yet be handled, from a queue or after an early commit.
	f := w.find(s, c)
	w.exemplify(f, c)
	f.team = g
}

// inquire asks the ledger what is new in the logs.
func (w *witness) inquire() {
	const recent = 1000 // of very many casualties, the first may have lost their notes
	w.cluster.ledger.News(func(fate view.Fate, tp proto.TopicPartition, casualties []ledger.Casualty) {
		for i, c := range casualties {
			if f := w.find(streak{fate: fate, tp: tp}, c); i > 0 && i == len(casualties)-recent {
				w.exemplify(f, c)
			}
		}
	})
	w.eventsSeen = w.cluster.history.count()
}

// Findings returns the ledger's latest findings, the oldest first. One is made within 100 ms of
// its cause, or sooner by this call. It needs Options.Witness.
func (l *Lab) Findings() []view.Finding {
	w := l.cluster().witness
	w.inquire()
	found := make([]view.Finding, len(w.findings.all))
	for i, f := range w.findings.all {
		found[i] = f.Finding
		found[i].Example.ID = f.example.Label()
		found[i].Amended = f.Fate == view.Lost && !f.example.Missing() ||
			f.Fate == view.Duplicated && !f.example.Duplicated() || f.Fate == view.Skipped && !f.team.Skips(f.example)
	}
	return found
}
