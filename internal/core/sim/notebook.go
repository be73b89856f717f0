package sim

import (
	"iter"

	"github.com/glasslog/glasslog/internal/core/proto"
	"github.com/glasslog/glasslog/internal/core/record"
	"github.com/glasslog/glasslog/internal/core/sim/ledger"
	"github.com/glasslog/glasslog/internal/core/view"
)

const (
	keptNotes   = 150_000 // a record that travels alone takes nine, and so may a whole batch
	keptSweeps  = 10_000  // of each kind
	pinnedNotes = 32      // of one record, beyond those
)

// ring keeps the latest of what it is given.
type ring[T any] struct {
	items  []T
	oldest int
}

// add returns what it has dropped to make room, if anything.
func (r *ring[T]) add(item T, most int) (dropped T, full bool) {
	if len(r.items) < most {
		r.items = append(r.items, item)
		return dropped, false
	}
	dropped, r.items[r.oldest] = r.items[r.oldest], item
	r.oldest = (r.oldest + 1) % most
	return dropped, true
}

// at counts from the oldest.
func (r *ring[T]) at(i int) *T {
	if i += r.oldest; i >= len(r.items) {
		i -= len(r.items)
	}
	return &r.items[i]
}

// stamp is when something was noted.
type stamp struct {
	order uint32 // among notes and sweeps
	atMs  uint32 // 720 hours fit
	after uint32 // typed events
}

// note is a view.Step, kept small, of count records that were made and stored one after another.
type note struct {
	id     ledger.ID
	offset record.Offset // NoOffset until it is stored
	stamp
	count int32
	deed
}

// deed is what the records of a note have in common.
type deed struct {
	partition  int32
	epoch      record.Epoch
	broker     proto.NodeID
	who, group nameIndex
	acks       proto.Acks
	act        view.Act
	fate       uint8 // in fates
}

var fates = []view.Fate{view.Lost, view.Duplicated, view.Repeated, view.Skipped}

// nameIndex stands for the name of a client or group, and 0 for none.
type nameIndex int32

// of narrows a note down to one of its records.
func (n note) of(ahead int) note {
	n.id, n.count = n.id.Plus(ahead), 1
	if n.offset != record.NoOffset {
		n.offset += record.Offset(ahead)
	}
	return n
}

// sweep is a step of whatever records lie at the offsets in [from, until).
type sweep struct {
	stamp
	act         view.Act
	tp          proto.TopicPartition
	from, until record.Offset
	broker      proto.NodeID
	group       string
	outside     bool
}

// notebook is the latest notes, and the older ones of a few records that are pinned.
type notebook struct {
	notes   ring[note]
	pinned  map[ledger.ID]*pin
	names   []string
	indexes map[string]nameIndex
	// Removals are rare, and would be crowded out by commits.
	removals, commits ring[sweep]
}

type pin struct {
	holders int
	notes   []note
}

func newNotebook() notebook {
	return notebook{pinned: map[ledger.ID]*pin{}, names: []string{""}, indexes: map[string]nameIndex{"": 0}}
}

func (b *notebook) name(text string) nameIndex {
	index, known := b.indexes[text]
	if !known {
		index = nameIndex(len(b.names))
		b.names, b.indexes[text] = append(b.names, text), index
	}
	return index
}

// add writes down a note of one record, as part of the last if it can.
func (b *notebook) add(n note) {
	if len(b.notes.items) > 0 {
		last := b.notes.at(len(b.notes.items) - 1)
		next := last.of(int(last.count))
		if next.id == n.id && next.offset == n.offset && next.deed == n.deed && next.atMs == n.atMs && next.after == n.after {
			last.count++
			return
		}
	}
	if old, full := b.notes.add(n, keptNotes); full && len(b.pinned) > 0 {
		for ahead := range int(old.count) {
			if p := b.pinned[old.id.Plus(ahead)]; p != nil && len(p.notes) < pinnedNotes {
				p.notes = append(p.notes, old.of(ahead))
			}
		}
	}
}

func (b *notebook) pin(id ledger.ID) {
	if b.pinned[id] == nil {
		b.pinned[id] = &pin{}
	}
	b.pinned[id].holders++
}

func (b *notebook) unpin(id ledger.ID) {
	if b.pinned[id].holders--; b.pinned[id].holders == 0 {
		delete(b.pinned, id)
	}
}

// about yields a record's notes, the newest first.
func (b *notebook) about(id ledger.ID) iter.Seq[note] {
	return func(yield func(note) bool) {
		for i := len(b.notes.items) - 1; i >= 0; i-- {
			n := b.notes.at(i)
			if ahead := id.Since(n.id); ahead >= 0 && ahead < int(n.count) && !yield(n.of(ahead)) {
				return
			}
		}
		if p := b.pinned[id]; p != nil {
			for i := len(p.notes) - 1; i >= 0 && yield(p.notes[i]); i-- {
			}
		}
	}
}

// storedAt returns the record that was noted at a place, or the zero ID.
func (b *notebook) storedAt(ref view.RecordRef) ledger.ID {
	for _, n := range b.notes.items {
		ahead := ref.Offset - n.offset
		if n.act == view.Appended && n.partition == ref.Partition && n.epoch == ref.Epoch &&
			ahead >= 0 && ahead < record.Offset(n.count) && n.id.Topic() == ref.Topic {
			return n.id.Plus(int(ahead))
		}
	}
	return ledger.ID{}
}
