package ledger

import (
	"slices"

	"github.com/glasslog/glasslog/internal/core/proto"
	"github.com/glasslog/glasslog/internal/core/record"
	"github.com/glasslog/glasslog/internal/core/view"
)

// Witness is told of single records as the ledger learns of them. It must not call the ledger.
type Witness interface {
	Typed(ID) // a console producer sends it
	Confirmed(i ID, tp proto.TopicPartition, offset record.Offset)
	Skipped(g *Group, i ID, tp proto.TopicPartition, offset record.Offset)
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

// Named returns the record with a label, or the zero ID.
func (l *Ledger) Named(label string) ID { return l.readLabel(record.Record{Value: []byte(label)}) }

// Identify returns a stored record's id, or the zero ID.
func (l *Ledger) Identify(tp proto.TopicPartition, batch record.Batch, r record.Record) ID {
	return l.identify(l.carriedAs(tp, batch), r)
}

// Standing is how a record stands in the figures.
func (l *Ledger) Standing(i ID) (confirmed, lost, duplicated bool) {
	l.Figures()
	e := i.entry()
	return e.confirmed, e.missing() && l.catchUp(i.source.topic.partitions[e.partition]), e.settled > 1
}

// Places lists where the leaders' logs have, or have rightly removed, a record.
func (l *Ledger) Places(i ID) []view.Position {
	var places []view.Position
	for _, p := range i.source.topic.partitions {
		l.catchUp(p)
		for _, r := range p.runs {
			if ahead := i.seq - r.first.seq; r.first.source == i.source && ahead >= 0 && ahead < int(r.count) {
				places = append(places, view.Position{TopicPartition: p.name, Offset: r.offset + record.Offset(ahead)})
			}
		}
	}
	return places
}

// Casualty is a record that is lost or duplicated. Offset and Epoch are those of a duplicate.
type Casualty struct {
	ID     ID
	Offset record.Offset
	Epoch  record.Epoch
}

// News reports the records that are lost or duplicated and that it has not reported as such before,
// oldest first. It changes no figure.
func (l *Ledger) News(report func(view.Fate, proto.TopicPartition, []Casualty)) {
	for _, t := range l.topics {
		for _, p := range t.partitions {
			if !l.catchUp(p) {
				continue
			}
			lost, duplicated := p.newlyLost(t), p.newlyDuplicated()
			p.toldMissing, p.toldDuplicated = p.missing, p.duplicated
			if len(lost) > 0 {
				report(view.Lost, p.name, lost)
			}
			if len(duplicated) > 0 {
				report(view.Duplicated, p.name, duplicated)
			}
		}
	}
}

// newlyLost searches from the end, where losses are, and stops once it has found enough.
func (p *partition) newlyLost(t *topic) (found []Casualty) {
	for _, s := range slices.Backward(t.sources) {
		left := p.missingOf[s]
		for seq := len(s.entries) - 1; seq >= 0 && left > 0 && int64(len(found)) < p.missing-p.toldMissing; seq-- {
			if e := &s.entries[seq]; e.missing() && e.partition == p.name.Partition {
				if left--; !e.toldLost {
					e.toldLost, found = true, append(found, Casualty{ID{s, seq}, record.NoOffset, record.NoEpoch})
				}
			}
		}
	}
	slices.Reverse(found)
	return found
}

func (p *partition) newlyDuplicated() (found []Casualty) {
	wanted := p.duplicated - p.toldDuplicated
	for at := len(p.runs) - 1; at >= 0 && wanted > 0; at-- {
		r := p.runs[at]
		for offset := r.end() - 1; offset >= r.offset && wanted > 0 && r.transaction.is(committed); offset-- {
			if i := r.idAt(offset); i.entry().settled > 1 {
				if wanted--; !i.entry().toldDuplicated {
					i.entry().toldDuplicated, found = true, append(found, Casualty{i, offset, p.epochAt(offset)})
				}
			}
		}
	}
	slices.Reverse(found)
	return found
}
