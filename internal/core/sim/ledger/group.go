package ledger

import (
	"github.com/glasslog/glasslog/internal/core/client"
	"github.com/glasslog/glasslog/internal/core/proto"
	"github.com/glasslog/glasslog/internal/core/record"
)

// Group is the account of readers that share their work.
type Group struct {
	Processed, ProcessedOutOfOrder, Repeated, Skipped int64

	ledger    *Ledger
	positions map[proto.TopicPartition]record.Offset // the first offset not handled or passed
	fates     map[*Source][]fate
	order     order
}

type fate uint8

const (
	unseen fate = iota
	passed
	handled
)

// Work is a record that a group's member has read and has yet to handle.
type Work struct {
	tp     proto.TopicPartition
	offset record.Offset
	id     id
}

// Group begins the account of a group.
func (l *Ledger) Group() *Group {
	return &Group{
		ledger:    l,
		positions: map[proto.TopicPartition]record.Offset{},
		fates:     map[*Source][]fate{},
		order:     order{},
	}
}

// Read recognises records as soon as they are read, while the log still holds them.
func (g *Group) Read(records []client.Incoming) []Work {
	work := make([]Work, len(records))
	var p *partition
	for i, r := range records {
		if i == 0 || r.TopicPartition != records[i-1].TopicPartition {
			g.Begin(r.TopicPartition, r.Offset)
			if p = g.ledger.partition(r.TopicPartition); p != nil {
				g.ledger.catchUp(p)
			}
		}
		work[i] = Work{r.TopicPartition, r.Offset, g.ledger.readLabel(r.Value)}
		if p == nil {
			continue
		}
		// A console record is known only by where it lies.
		for stored := range p.between(r.Offset, r.Offset+1) {
			if stored.source.console != nil && p.epochAt(r.Offset) == r.LeaderEpoch {
				work[i].id = stored
			}
		}
	}
	return work
}

// Begin notes the group's first position in a partition, unless it has had one.
func (g *Group) Begin(tp proto.TopicPartition, offset record.Offset) {
	if _, known := g.positions[tp]; !known {
		g.positions[tp] = offset
	}
}

// Reach notes that the group will go on from offset, and has given up on what lies before.
func (g *Group) Reach(tp proto.TopicPartition, offset record.Offset) {
	from, known := g.positions[tp]
	g.positions[tp] = offset
	if !known || offset <= from {
		return
	}
	p := g.ledger.partition(tp)
	if p == nil {
		return
	}
	g.ledger.catchUp(p)
	for i := range p.between(from, offset) {
		if f := g.fate(i); *f == unseen {
			*f = passed
			g.Skipped++
			g.ledger.histories.Skipped++
		}
	}
}

// Handle notes that a record's work is done.
func (g *Group) Handle(w Work) {
	g.Reach(w.tp, w.offset)
	g.positions[w.tp] = w.offset + 1
	all := &g.ledger.histories
	if w.id.source != nil {
		f := g.fate(w.id)
		switch *f {
		case handled:
			g.Repeated++
			all.Repeated++
			return
		case passed:
			g.Skipped--
			all.Skipped--
		}
		*f = handled
		overtakers := g.order.see(w.id)
		g.ProcessedOutOfOrder += overtakers
		all.ProcessedOutOfOrder += overtakers
	}
	g.Processed++
	all.Processed++
}

func (g *Group) fate(i id) *fate {
	fates := g.fates[i.source]
	if more := i.seq + 1 - len(fates); more > 0 {
		const fateBytes = 8 // with its share of the order's ranges
		fates = append(fates, make([]fate, more)...)
		g.fates[i.source] = fates
		g.ledger.bytes += fateBytes * int64(more)
	}
	return &fates[i.seq]
}
