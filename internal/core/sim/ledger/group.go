package ledger

import (
	"github.com/glasslog/glasslog/internal/core/client"
	"github.com/glasslog/glasslog/internal/core/proto"
	"github.com/glasslog/glasslog/internal/core/record"
)

// Handled counts the work of a group, or of one member.
type Handled struct {
	Processed, ProcessedOutOfOrder, Repeated int64
}

// Group is the account of readers that share their work.
type Group struct {
	Handled
	Skipped int64

	ledger    *Ledger
	aborted   int64
	positions map[proto.TopicPartition]record.Offset // where it would go on after a restart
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
	ID          ID
	transaction *transaction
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

// Read recognises a record as soon as it is read, while the log still holds it.
func (g *Group) Read(r *client.Incoming) Work {
	w := Work{ID: g.ledger.readLabel(r.Record)}
	if p := g.ledger.partition(r.TopicPartition); p != nil {
		g.ledger.catchUp(p)
		s := p.at(r.Offset, r.LeaderEpoch)
		// A console record is known only by where it lies.
		if s.id.source != nil && s.id.source.console != nil {
			w.ID = s.id
		}
		w.transaction = s.transaction
		p.runs.tidy() // a reader of old records opens page after page
		p.marks.tidy()
	}
	return w
}

// Reach notes that the group will go on from offset, and has given up on what lies between its
// first position and there.
func (g *Group) Reach(tp proto.TopicPartition, offset record.Offset) {
	if from, known := g.positions[tp]; known {
		g.Pass(tp, from, offset)
	}
	g.positions[tp] = offset
}

// Commit is a Reach that cannot be the group's first position.
func (g *Group) Commit(tp proto.TopicPartition, offset record.Offset) {
	if _, known := g.positions[tp]; known {
		g.Reach(tp, offset)
	}
}

// Pass notes that a member has jumped over the offsets in [from, to). Aborted records, and
// those that compaction has removed, were not there to be handled.
func (g *Group) Pass(tp proto.TopicPartition, from, to record.Offset) {
	p := g.ledger.partition(tp)
	if p == nil || to <= from {
		return
	}
	cleaned := g.ledger.cleanedAway(p)
	for s := range p.between(from, to) {
		if f := g.fate(s.id); *f == unseen && !s.transaction.is(aborted) && !cleaned(s.offset) {
			*f = passed
			g.Skipped++
			g.ledger.histories.Skipped++
			if w := g.ledger.witness; w != nil {
				w.Skipped(g, tp, Casualty{s.id, s.offset, p.epochAt(s.offset)})
			}
		}
	}
}

// Handle notes that a member has done a record's work, and reports whether the group had not.
func (g *Group) Handle(w Work, member *Handled) (first bool) {
	if w.transaction != nil {
		w.transaction.handledBy(g)
	}
	all, more := &g.ledger.histories, Handled{Processed: 1}
	if w.ID.source != nil {
		w.ID.source.entries.tidy()
		f := g.fate(w.ID)
		if *f == passed {
			g.Skipped--
			all.Skipped--
		}
		if *f == handled {
			more = Handled{Repeated: 1}
		} else {
			*f, more.ProcessedOutOfOrder = handled, g.order.see(w.ID)
		}
	}
	g.add(more)
	member.add(more)
	all.Processed += more.Processed
	all.ProcessedOutOfOrder += more.ProcessedOutOfOrder
	all.Repeated += more.Repeated
	return more.Processed == 1
}

func (h *Handled) add(more Handled) {
	h.Processed += more.Processed
	h.ProcessedOutOfOrder += more.ProcessedOutOfOrder
	h.Repeated += more.Repeated
}

// ProcessedAborted counts the times that it handled a record of a transaction that is now aborted.
func (g *Group) ProcessedAborted() int64 {
	g.ledger.Figures()
	return g.aborted
}

func (g *Group) countAborted(n int64) {
	g.aborted += n
	g.ledger.processedAborted += n
}

func (g *Group) fate(i ID) *fate {
	fates := g.fates[i.source]
	if more := i.seq + 1 - len(fates); more > 0 {
		const fateBytes = 8 // with its share of the order's ranges
		fates = append(fates, make([]fate, more)...)
		g.fates[i.source] = fates
		g.ledger.bytes += fateBytes * int64(more)
	}
	return &fates[i.seq]
}
