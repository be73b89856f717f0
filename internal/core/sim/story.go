package sim

import (
	"cmp"
	"slices"

	"github.com/glasslog/glasslog/internal/core/order"
	"github.com/glasslog/glasslog/internal/core/record"
	"github.com/glasslog/glasslog/internal/core/sim/ledger"
	"github.com/glasslog/glasslog/internal/core/view"
)

// Story tells what is known of a record. It needs Options.Witness.
func (l *Lab) Story(ref view.RecordRef) view.Story {
	c := l.cluster()
	c.witness.inquire()
	id := c.recognise(ref)
	story := view.Story{Ref: ref, Followed: id != (ledger.ID{})}
	places := []view.Position{{TopicPartition: ref.TopicPartition, Offset: ref.Offset}}
	if story.Followed {
		story.Steps, story.Partial = c.witness.tell(id)
		story.Fates = c.fatesOf(id, story.Steps)
		if story.Partial && id.Duplicated() {
			places = append(places, id.Places()...)
		}
		for _, s := range story.Steps {
			if s.Act == view.Appended {
				places = append(places, view.Position{TopicPartition: s.Partition, Offset: s.Offset})
			}
		}
	}
	order.Sort(places, func(a, b view.Position) int {
		return cmp.Or(cmp.Compare(a.Partition, b.Partition), cmp.Compare(a.Offset, b.Offset))
	})
	for _, place := range slices.Compact(places) {
		if p, exists := c.partition(place.TopicPartition); exists {
			p.addCopies(&story, place.Offset, id)
			log := p.log()
			story.Compacted = story.Compacted || story.Followed && c.ledger.At(place) == id && log.Start <= place.Offset && place.Offset < log.Cleaned
		}
	}
	story.Compacted = story.Compacted && len(story.Copies) == 0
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
	for _, f := range c.witness.findings.all {
		if f.Example == ref {
			return f.example
		}
	}
	return c.witness.storedAt(ref)
}

func (c *cluster) fatesOf(id ledger.ID, steps []view.Step) (found []view.Fate) {
	skipped := slices.ContainsFunc(c.clients, func(client *labClient) bool { return client.alone.Skips(id) })
	for _, t := range c.teams { // order-free: any will do
		skipped = skipped || t.Skips(id)
	}
	repeated := slices.ContainsFunc(steps, func(s view.Step) bool { return s.Act == view.Handled && s.Times > 1 })
	for i, has := range []bool{id.Missing(), id.Duplicated(), repeated, skipped} {
		if has {
			found = append(found, fates[i])
		}
	}
	return found
}

// addCopies adds the replicas' records at an offset that are the story's.
func (p partitionIn) addCopies(story *view.Story, offset record.Offset, id ledger.ID) {
	for _, number := range slices.Sorted(slices.Values(p.Replicas)) {
		found, row, ok := p.rowAt(number, offset)
		if !ok || found != id || !story.Followed && row.Epoch != story.Ref.Epoch {
			continue
		}
		broker := p.cluster.broker(number)
		replica := broker.replica(p.name)
		_, up := broker.live(p.name)
		story.Row = &row
		story.Copies = append(story.Copies, view.Copy{
			RecordRef: view.RecordRef{TopicPartition: p.name, Offset: offset, Epoch: row.Epoch, ID: row.ID},
			Broker:    number, Leader: number == p.Leader, Up: up, Aborted: row.Aborted, Open: row.Open,
			Synced: offset < replica.Synced, Visible: number == p.Leader && up && offset < replica.HighWatermark,
		})
	}
}
