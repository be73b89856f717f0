package sim

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/glasslog/glasslog/internal/core/order"
	"github.com/glasslog/glasslog/internal/core/proto"
	"github.com/glasslog/glasslog/internal/core/record"
	"github.com/glasslog/glasslog/internal/core/sim/ledger"
	"github.com/glasslog/glasslog/internal/core/view"
)

// mostSteps bounds a story. A longer one loses its middle.
const mostSteps = 100

// teller turns a record's notes, and the sweeps that may have touched it, into steps.
type teller struct {
	*witness
	id     ledger.ID
	steps  []view.Step
	held   []view.Step // how each copy that is on a disk got there
	places []view.Step // how it first came to each offset
	sender view.Step   // its latest shipment
	times  map[tally]int
	passed map[readerAt]bool // by a commit
	seen   map[readerAt]bool
}

// tally is what a step's Times counts.
type tally struct {
	act    view.Act
	reader string
}

type readerAt struct {
	reader string
	view.Position
}

// readerOf is the group, or else the lone consumer, that took a step.
func readerOf(s view.Step) readerAt {
	at := view.Position{TopicPartition: s.Partition, Offset: s.Offset}
	if s.Group != "" {
		return readerAt{"group " + s.Group, at}
	}
	return readerAt{s.Who, at}
}

func (w *witness) tell(id ledger.ID) (steps []view.Step, partial bool) {
	t := teller{witness: w, id: id, times: map[tally]int{}, passed: map[readerAt]bool{}, seen: map[readerAt]bool{}}
	notes := slices.Collect(w.about(id))
	slices.Reverse(notes)
	sweeps := w.sweepsOver(id.Topic(), notes)
	for len(notes)+len(sweeps) > 0 {
		if len(sweeps) == 0 || len(notes) > 0 && notes[0].order < sweeps[0].order {
			t.tellNote(notes[0])
			notes = notes[1:]
		} else {
			t.tellSweep(sweeps[0])
			sweeps = sweeps[1:]
		}
	}
	// The console's records are first seen as they are shipped.
	partial = len(t.steps) == 0 || t.steps[0].Act != view.Handed && t.steps[0].Who != consoleName
	if p := w.pinned[id]; p != nil && len(p.notes) == pinnedNotes {
		partial = true
	}
	if len(t.steps) > mostSteps {
		return slices.Delete(t.steps, mostSteps/2, len(t.steps)-mostSteps/2), true
	}
	return t.steps, partial
}

// sweepsOver returns, in order, the sweeps that cover an offset at which a record was noted.
func (w *witness) sweepsOver(topic string, notes []note) (found []sweep) {
	var places []note
	for _, n := range notes {
		if n.offset != record.NoOffset && !slices.ContainsFunc(places, func(p note) bool { return p.offset == n.offset && p.partition == n.partition }) {
			places = append(places, n)
		}
	}
	for _, sweeps := range [][]sweep{w.removals.items, w.commits.items} {
		for _, s := range sweeps {
			if s.tp.Topic == topic && slices.ContainsFunc(places, func(p note) bool { return s.covers(p.partition, p.offset) }) {
				found = append(found, s)
			}
		}
	}
	order.Sort(found, func(a, b sweep) int { return cmp.Compare(a.order, b.order) })
	return found
}

func (s sweep) covers(partition int32, offset record.Offset) bool {
	return s.tp.Partition == partition && s.from <= offset && offset < s.until
}

func (t *teller) tellNote(n note) {
	s := view.Step{
		AtMs: int64(n.atMs), After: int(n.after), Act: n.act, Who: t.names[n.who], Group: t.names[n.group], Broker: n.broker,
		Partition: proto.TopicPartition{Topic: t.id.Topic(), Partition: n.partition}, Offset: n.offset, Epoch: n.epoch,
	}
	here := func(other view.Step) bool { return other.Partition == s.Partition && other.Offset == s.Offset }
	counted := tally{act: s.Act}
	switch s.Act {
	case view.Handed:
		delete(t.times, tally{act: view.Shipped})
	case view.Shipped:
		if s.Acks = strconv.Itoa(int(n.acks)); n.acks == proto.AcksAll {
			s.Acks = "all"
		}
		t.sender = s
		// Of a run of retries the first and the last are enough.
		if n := len(t.steps); n > 1 && t.steps[n-1].Act == view.Shipped && t.steps[n-2].Act == view.Shipped && t.steps[n-2].Times > 1 {
			t.steps = t.steps[:n-1]
		}
	case view.Appended:
		if slices.ContainsFunc(t.places, func(p view.Step) bool { return here(p) && p.Epoch == s.Epoch }) {
			s.Act, counted.act = view.Copied, view.Copied
		} else {
			t.places = append(t.places, s)
		}
		t.held = append(t.held, s)
	case view.Confirmed:
		s.Who, s.Acks = t.sender.Who, t.sender.Acks
		for _, copied := range t.held {
			if here(copied) {
				s.Holders = append(s.Holders, copied.Broker)
			}
		}
		slices.Sort(s.Holders)
	case view.InDoubt:
		s.Acks = t.sender.Acks
	case view.Read:
		reader := readerOf(s)
		s.Uncommitted = s.Group != "" && t.seen[reader] && !t.passed[reader]
		t.seen[reader], counted.reader = true, reader.reader
	case view.Handled:
		counted.reader = readerOf(s).reader
	case view.Found:
		s.Fate = fates[n.fate]
	}
	t.times[counted]++
	s.Times = t.times[counted]
	t.steps = append(t.steps, s)
}

func (t *teller) tellSweep(sweep sweep) {
	s := view.Step{AtMs: int64(sweep.atMs), After: int(sweep.after), Act: sweep.act, Partition: sweep.tp, Broker: sweep.broker, Group: sweep.group}
	if sweep.group == "" {
		t.held = slices.DeleteFunc(t.held, func(copied view.Step) bool {
			gone := copied.Broker == sweep.broker && sweep.covers(copied.Partition.Partition, copied.Offset)
			if s.Offset = copied.Offset; gone {
				t.steps = append(t.steps, s)
			}
			return gone
		})
		return
	}
	if s.To, s.Outside = sweep.until, sweep.outside; s.Act == view.Rewound {
		s.To = sweep.from
	}
	for _, place := range t.places {
		s.Offset = place.Offset
		// Once a record is cut, its offset is another's.
		reader := readerOf(s)
		if sweep.covers(place.Partition.Partition, place.Offset) && (t.seen[reader] || t.cluster.ledger.At(reader.Position) == t.id) &&
			t.passed[reader] != (s.Act == view.Committed) {
			t.passed[reader] = s.Act == view.Committed
			t.steps = append(t.steps, s)
		}
	}
}
