package ledger

import (
	"slices"

	"github.com/glasslog/glasslog/internal/core/proto"
	"github.com/glasslog/glasslog/internal/core/record"
	"github.com/glasslog/glasslog/internal/core/view"
)

// Witness is told of single records as the ledger learns of them. It must not call the ledger.
type Witness interface {
	Confirmed(i ID, tp proto.TopicPartition, offset record.Offset)
	Skipped(g *Group, tp proto.TopicPartition, c Casualty)
}

// Casualty is a record with a fate. A lost one has no Offset or Epoch.
type Casualty struct {
	ID     ID
	Offset record.Offset
	Epoch  record.Epoch
}

// Tell names the witness.
func (l *Ledger) Tell(w Witness) { l.witness = w }

// Label is NAME-N, or empty for a record that has none.
func (i ID) Label() string {
	if i.Number() == 0 {
		return ""
	}
	return string(i.AppendLabel(nil))
}

// Topic is the one that the record was made for.
func (i ID) Topic() string { return i.source.topic.name }

// Plus is the record that was made n after this one.
func (i ID) Plus(n int) ID { return ID{i.source, i.seq + n} }

// Since counts the records from first up to this one. It is negative unless that came before.
func (i ID) Since(first ID) int {
	if i.source != first.source {
		return -1
	}
	return i.seq - first.seq
}

// Missing reports whether a confirmed record was absent from its leader's log at the last look.
func (i ID) Missing() bool { return i.entry().missing() }

// Duplicated reports whether the leaders' logs had a record more than once at the last look.
func (i ID) Duplicated() bool { return i.entry().settled > 1 }

// Skips reports whether the group has moved past a record, and has not handled it.
func (g *Group) Skips(i ID) bool {
	fates := g.fates[i.source]
	return i.seq < len(fates) && fates[i.seq] == passed
}

// Named returns the record with a label, or the zero ID.
func (l *Ledger) Named(label string) ID { return l.readLabel(record.Record{Value: []byte(label)}) }

// Identify returns a function that gives the id of a record in a batch, or the zero ID.
func (l *Ledger) Identify(tp proto.TopicPartition, batch record.Batch) func(record.Record) ID {
	console := l.carriedAs(tp, batch)
	return func(r record.Record) ID { return l.identify(console, r) }
}

// At returns the record that a partition's leader had at an offset at the last look, or had until
// it was right to remove it.
func (l *Ledger) At(place view.Position) ID {
	if p := l.partition(place.TopicPartition); p != nil {
		for s := range p.between(place.Offset, place.Offset+1) {
			return s.id
		}
	}
	return ID{}
}

// Places lists where At finds a record. It looks through the whole topic.
func (i ID) Places() []view.Position {
	var places []view.Position
	for _, p := range i.source.topic.partitions {
		for _, r := range p.runs.all {
			if ahead := i.Since(r.first); ahead >= 0 && ahead < int(r.count) {
				places = append(places, view.Position{TopicPartition: p.name, Offset: r.offset + record.Offset(ahead)})
			}
		}
	}
	return places
}

// News looks at the logs, and reports the records that are lost or duplicated and that it has not
// reported as such before, oldest first. It changes no figure.
func (l *Ledger) News(report func(view.Fate, proto.TopicPartition, []Casualty)) {
	for _, t := range l.topics {
		for _, p := range t.partitions {
			if l.catchUp(p) {
				if lost := p.newlyLost(t); len(lost) > 0 {
					report(view.Lost, p.name, lost)
				}
				p.toldMissing = p.missing
			}
			if len(p.extras) > 0 {
				report(view.Duplicated, p.name, p.extras)
				p.extras = nil
			}
		}
	}
}

// newlyLost searches from the end, where losses are, and stops once it has found enough.
func (p *partition) newlyLost(t *topic) (found []Casualty) {
	for _, s := range slices.Backward(t.sources) {
		if int64(len(found)) >= p.missing-p.toldMissing {
			break
		}
		left := p.missingOf[s]
		for seq := s.Len() - 1; seq >= 0 && left > 0 && int64(len(found)) < p.missing-p.toldMissing; seq-- {
			if e := s.entries.at(seq); e.missing() && e.partition == p.name.Partition {
				if left--; !e.toldLost {
					e.toldLost, found = true, append(found, Casualty{ID{s, seq}, record.NoOffset, record.NoEpoch})
				}
			}
		}
	}
	slices.Reverse(found)
	return found
}

// noteExtra keeps a copy that has just been counted for News, if it is the record's second.
func (p *partition) noteExtra(i ID, offset record.Offset) {
	if e := i.entry(); e.settled > 1 && !e.toldDuplicated && i.source.ledger.witness != nil {
		e.toldDuplicated, p.extras = true, append(p.extras, Casualty{i, offset, p.epochAt(offset)})
	}
}
