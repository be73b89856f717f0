package cause

import (
	"slices"

	"github.com/glasslog/glasslog/internal/core/event"
	"github.com/glasslog/glasslog/internal/core/view"
)

// Explain returns the chain of causes of a record's fate: those of its steps that bear on it,
// among the events that brought them about. The oldest comes first.
func (l Log) Explain(steps []view.Step, fate view.Fate) []Item {
	var bearing []view.Step
	var roots []int
	switch fate {
	case view.Lost:
		bearing, roots = l.ofLoss(steps)
	case view.Duplicated:
		bearing, roots = l.ofDuplicate(steps)
	case view.Repeated:
		bearing, roots = l.ofRepeat(steps)
	case view.Skipped:
		bearing, roots = l.ofSkip(steps)
	}
	var chain []Item
	events := l.withCauses(roots)
	for _, step := range Steps(bearing) {
		for ; len(events) > 0 && events[0].Index < step.Index; events = events[1:] {
			chain = append(chain, events[0])
		}
		chain = append(chain, step)
	}
	return append(chain, events...)
}

// Steps makes items of a record's steps.
func Steps(steps []view.Step) []Item {
	items := make([]Item, len(steps))
	for i, s := range steps {
		items[i] = Item{s.After, event.Entry{AtMs: s.AtMs, Event: s}}
	}
	return items
}

func only(steps []view.Step, keep func(view.Step) bool) []view.Step {
	return slices.DeleteFunc(slices.Clone(steps), func(s view.Step) bool { return !keep(s) })
}

func acts(steps []view.Step, wanted ...view.Act) []view.Step {
	return only(steps, func(s view.Step) bool { return slices.Contains(wanted, s.Act) })
}

// found returns the steps up to the ledger's latest finding of a fate, and that finding.
func found(steps []view.Step, fate view.Fate) (before []view.Step, finding view.Step, ok bool) {
	for i, s := range slices.Backward(steps) {
		if s.Act == view.Found && s.Fate == fate {
			return steps[:i], s, true
		}
	}
	return nil, view.Step{}, false
}

// between is the events from one step to another.
func (l Log) between(first, last view.Step) Log { return l.since(first.After).Before(last.After) }

// ofLoss asks how the leader that lacks a record came to lead, and why it lacks it.
func (l Log) ofLoss(steps []view.Step) (bearing []view.Step, roots []int) {
	steps, loss, ok := found(steps, view.Lost)
	if !ok {
		return nil, nil
	}
	l = l.Before(loss.After)
	roots = l.election(loss.Partition)
	bearing = append(acts(steps, view.Appended, view.Confirmed, view.Erased, view.Destroyed, view.Truncated), loss)
	for _, s := range acts(steps, view.Erased, view.Destroyed, view.Truncated) {
		if s.After > l.First { // each follows its event at once
			roots = append(roots, s.After-1)
		}
	}
	hadIt := false
	for _, s := range acts(steps, view.Appended, view.Copied) {
		hadIt = hadIt || s.Broker == loss.Broker
		roots = append(roots, l.since(s.After).struck(nameOf(s.Broker), s.AtMs)...)
	}
	if appends := acts(steps, view.Appended); len(appends) > 0 && !hadIt {
		stored := appends[len(appends)-1]
		// Out of the ISR it was not waited for. Within it, something kept it from fetching in time.
		roots = append(roots, either(l.Before(stored.After).leftISR(loss.Partition, loss.Broker),
			l.parted(nameOf(stored.Broker), nameOf(loss.Broker), stored.AtMs))...)
	}
	return bearing, roots
}

// ofDuplicate asks why a record that was stored was sent again.
func (l Log) ofDuplicate(steps []view.Step) (bearing []view.Step, roots []int) {
	handed, shipped := acts(steps, view.Handed), acts(steps, view.Shipped)
	for i := 1; i < len(handed); i++ {
		roots = append(roots, l.interruption(handed[i-1], handed[i])...)
	}
	for i, s := range shipped {
		if s.Times > 1 && i > 0 {
			roots = append(roots, l.between(shipped[i-1], s).last(from(s.Who, retryOf(s.Partition)))...)
		}
	}
	return only(steps, func(s view.Step) bool {
		return s.Act == view.Shipped || s.Act == view.Appended || s.Fate == view.Duplicated || s.Act == view.Handed && s.Times > 1
	}), roots
}

// interruption returns what came between a client's work and its being done again.
func (l Log) interruption(first, again view.Step) []int {
	l = l.between(first, again)
	return slices.Concat(
		l.first(failureOf(first.Who)),
		l.first(from(first.Who, kind(event.CommitFailed{}, event.TransactionFailed{}))),
		l.last(is(func(s event.ProcessStarted) bool { return s.Who == again.Who })),
	)
}

// failureOf matches what stops a client in the middle of its work.
func failureOf(client string) func(event.Entry) bool {
	return func(entry event.Entry) bool {
		fault, _ := entry.Event.(event.FaultInjected)
		return fault.Who == client || from(client, kind(event.ProcessHalted{}, event.PollOverdue{}, event.HandlerThrew{}))(entry)
	}
}

func sameReader(a, b view.Step) bool { return a.Group == b.Group && (a.Group != "" || a.Who == b.Who) }

// ofRepeat asks why a group was given a record that it had handled.
func (l Log) ofRepeat(steps []view.Step) (bearing []view.Step, roots []int) {
	end := slices.IndexFunc(steps, func(s view.Step) bool { return s.Act == view.Handled && s.Times > 1 })
	if end < 0 {
		return nil, nil
	}
	again, steps := steps[end], steps[:end+1]
	ofReader := func(s view.Step) bool { return s.Act != view.Found && sameReader(s, again) }
	if first := only(acts(steps, view.Handled), ofReader)[0]; first.Offset != again.Offset || first.Partition != again.Partition {
		// It was read once at each of two offsets.
		bearing, roots = l.ofDuplicate(steps)
		return only(steps, func(s view.Step) bool {
			return s.Act == view.Handled && ofReader(s) || slices.ContainsFunc(bearing, func(b view.Step) bool { return b.Act == s.Act && b.Times == s.Times && b.Fate == s.Fate })
		}), roots
	}
	bearing = only(acts(steps, view.Read, view.Handled, view.Committed, view.Rewound), ofReader)
	first, reread := bearing[0], again
	if reads := acts(bearing, view.Read); len(reads) > 1 {
		reread = reads[len(reads)-1]
	}
	if rewinds := acts(bearing, view.Rewound); len(rewinds) > 0 && rewinds[len(rewinds)-1].Outside {
		first = rewinds[len(rewinds)-1] // what befell the consumer before that made no difference
	}
	meanwhile := l.between(first, reread)
	return bearing, slices.Concat(
		l.interruption(first, reread),
		meanwhile.last(from(again.Who, is(func(a event.PartitionsAssigned) bool { return slices.Contains(a.Added, again.Partition) }))),
		meanwhile.last(from(again.Who, is(func(r event.PositionReset) bool { return r.Partition == again.Partition }))),
		meanwhile.last(from(again.Who, is(func(t event.TruncationNoticed) bool { return t.Partition == again.Partition }))),
	)
}

// ofSkip asks how a group came past a record, and what kept it from handling that.
func (l Log) ofSkip(steps []view.Step) (bearing []view.Step, roots []int) {
	_, skip, ok := found(steps, view.Skipped)
	if !ok {
		return nil, nil
	}
	bearing = only(acts(steps, view.Read, view.Committed, view.Found), func(s view.Step) bool {
		return sameReader(s, skip) && (s.Act != view.Found || s.Fate == view.Skipped)
	})
	if reads := acts(bearing, view.Read); len(reads) > 0 {
		read := reads[len(reads)-1]
		return bearing, l.since(read.After).first(failureOf(read.Who))
	}
	if bearing[0].Act == view.Committed {
		return bearing, nil // the commit is the cause, and no consumer made it
	}
	l = l.Before(skip.After)
	roots = l.last(func(entry event.Entry) bool {
		reset, _ := entry.Event.(event.PositionReset)
		return reset.Partition == skip.Partition && reset.From <= skip.Offset && skip.Offset < reset.To && (skip.Who == "" || entry.Source == skip.Who)
	})
	if len(roots) > 0 {
		roots = append(roots, l.Before(roots[0]).last(failureOf(l.At(roots[0]).Source))...)
	}
	return bearing, roots
}
