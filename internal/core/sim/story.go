package sim

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/glasslog/glasslog/internal/core/event"
	"github.com/glasslog/glasslog/internal/core/proto"
	"github.com/glasslog/glasslog/internal/core/record"
	"github.com/glasslog/glasslog/internal/core/sim/ledger"
	"github.com/glasslog/glasslog/internal/core/view"
)

// Story tells what is known of a record. It needs Options.Witness.
func (l *Lab) Story(ref view.RecordRef) view.Story {
	c := l.cluster()
	c.witness.inquire()
	var story view.Story
	places := []view.Position{{TopicPartition: ref.TopicPartition, Offset: ref.Offset}}
	id := c.recognise(ref)
	if story.Followed = id != (ledger.ID{}); story.Followed {
		story.Confirmed, story.Lost, story.Duplicated = c.ledger.Standing(id)
		story.Steps = c.witness.steps(id, ref.Topic)
		places = append(places, c.ledger.Places(id)...)
		for _, s := range story.Steps {
			if s.Act == view.Confirmed || s.Act == view.LeftBehind {
				places = append(places, view.Position{TopicPartition: proto.TopicPartition{Topic: ref.Topic, Partition: s.Partition}, Offset: s.Offset})
			}
		}
	}
	slices.SortFunc(places, func(a, b view.Position) int {
		return cmp.Or(cmp.Compare(a.Partition, b.Partition), cmp.Compare(a.Offset, b.Offset))
	})
	for _, place := range slices.Compact(places) {
		if p, exists := c.partition(place.TopicPartition); exists {
			p.addCopies(&story, place.Offset, func(found ledger.ID, row view.Row) bool {
				return found == id && (story.Followed || row.Epoch == ref.Epoch)
			})
		}
	}
	return story
}

// recognise finds a record's id by its label, on a disk, or else among the witness's memories.
func (c *cluster) recognise(ref view.RecordRef) ledger.ID {
	if ref.ID != "" {
		return c.ledger.Named(ref.ID)
	}
	if p, exists := c.partition(ref.TopicPartition); exists {
		for _, broker := range p.Replicas {
			if id, row, ok := p.rowAt(broker, ref.Offset); ok && row.Epoch == ref.Epoch {
				return id
			}
		}
	}
	for _, f := range c.witness.findings {
		if f.Example == ref {
			return f.example
		}
	}
	for _, n := range c.witness.notes {
		if n.act == view.LeftBehind && n.offset == ref.Offset && n.epoch == ref.Epoch && n.partition == ref.Partition && n.id.Topic() == ref.Topic {
			return n.id
		}
	}
	return ledger.ID{}
}

// addCopies adds the replicas' records at an offset that are the story's, and the groups' commits.
func (p partitionIn) addCopies(story *view.Story, offset record.Offset, isIt func(ledger.ID, view.Row) bool) {
	for _, id := range slices.Sorted(slices.Values(p.Replicas)) {
		found, row, ok := p.rowAt(id, offset)
		if !ok || !isIt(found, row) {
			continue
		}
		broker := p.cluster.broker(id)
		replica := broker.replica(p.name)
		_, up := broker.live(p.name)
		story.Row = &row
		story.Copies = append(story.Copies, view.Copy{
			RecordRef: view.RecordRef{TopicPartition: p.name, Offset: offset, Epoch: row.Epoch, ID: row.ID},
			Broker:    id, Leader: id == p.Leader, Up: up, Aborted: row.Aborted, Open: row.Open,
			Synced: offset < replica.Synced, Visible: id == p.Leader && up && offset < replica.HighWatermark,
		})
		if id != p.Leader {
			continue
		}
		for _, g := range p.cluster.groups() {
			for _, commit := range g.Committed {
				if commit.TopicPartition == p.name {
					story.Commits = append(story.Commits, view.Commit{Group: g.Name, Position: commit, Of: offset})
				}
			}
		}
	}
}

func (w *witness) steps(id ledger.ID, topic string) (steps []view.Step) {
	for _, n := range w.notesOn(id) {
		s := view.Step{AtMs: n.atMs, Act: n.act, Partition: n.partition, Offset: n.offset}
		switch n.act {
		case view.Sent:
			if s.Who = n.whose(); n.who != nil {
				s.Acks = strconv.Itoa(int(n.number))
			}
			if proto.Acks(n.number) == proto.AcksAll {
				s.Acks = "all"
			}
		case view.Processed:
			if s.Who = n.whose(); n.team != n.who.alone {
				s.Group = n.team.name
			}
		case view.Found:
			at := len(w.findings) - 1 - (w.serial - int(n.number))
			if at < 0 {
				continue
			}
			s.Finding, s.Fate, s.Who = int(n.number), w.findings[at].Fate, w.findings[at].Who
		case view.LeftBehind:
			s.Broker = proto.NodeID(n.number)
			steps = append(steps, s)
			var cut bool
			if s, cut = w.cluster.history.truncation(s, topic); !cut {
				continue
			}
		}
		steps = append(steps, s)
	}
	slices.SortStableFunc(steps, func(a, b view.Step) int { return cmp.Compare(a.AtMs, b.AtMs) })
	return steps
}

// truncation finds the first event that cuts the copy that was left behind.
func (h *history) truncation(left view.Step, topic string) (view.Step, bool) {
	tp := proto.TopicPartition{Topic: topic, Partition: left.Partition}
	for _, entry := range h.entries {
		if e, ok := entry.Event.(event.LogTruncated); ok && entry.AtMs >= left.AtMs &&
			e.Partition == tp && e.Broker == left.Broker && e.To <= left.Offset && left.Offset < e.From {
			left.Act, left.AtMs = view.Truncated, entry.AtMs
			return left, true
		}
	}
	return left, false
}
