// Package cause links each of the engine's typed events to those that led to it.
//
// An event names its kind of cause, such as an expired session, and what it is about. The links
// follow from those fields and from the order of events, and so need no simulator and no lesson.
// Where the events do not show a cause, there is no link.
package cause

import (
	"slices"

	"github.com/glasslog/glasslog/internal/core/event"
)

// longestChain bounds the typed events of a chain. The most distant causes are left out.
const longestChain = 24

// Log is a run's latest typed events.
type Log struct {
	First  int // the index of Events[0] in the run
	Events []event.Entry
}

// Item is a typed event, a view.Finding or a view.Step.
type Item struct {
	// Index counts the typed events that came before it.
	Index int
	event.Entry
}

// End is the index after the last event.
func (l Log) End() int { return l.First + len(l.Events) }

// Before leaves out the events from an index on.
func (l Log) Before(index int) Log {
	l.Events = l.Events[:min(max(index-l.First, 0), len(l.Events))]
	return l
}

// since leaves out the events before an index.
func (l Log) since(index int) Log {
	skip := min(max(index-l.First, 0), len(l.Events))
	return Log{l.First + skip, l.Events[skip:]}
}

// At returns an event that the log has.
func (l Log) At(index int) Item { return Item{index, l.Events[index-l.First]} }

// Chain returns all that led to an event, the oldest first.
func (l Log) Chain(index int) []Item { return l.withCauses(l.Of(index)) }

func (l Log) withCauses(roots []int) []Item {
	var found []int
	for queue := roots; len(queue) > 0 && len(found) < longestChain; queue = queue[1:] {
		if !slices.Contains(found, queue[0]) {
			found, queue = append(found, queue[0]), append(queue, l.Of(queue[0])...)
		}
	}
	slices.Sort(found)
	items := make([]Item, len(found))
	for i, index := range found {
		items[i] = l.At(index)
	}
	return items
}

// last returns the index of the latest event that matches, or none.
func (l Log) last(matches func(event.Entry) bool) []int {
	for i, entry := range slices.Backward(l.Events) {
		if matches(entry) {
			return []int{l.First + i}
		}
	}
	return nil
}

func (l Log) first(matches func(event.Entry) bool) []int {
	if i := slices.IndexFunc(l.Events, matches); i >= 0 {
		return []int{l.First + i}
	}
	return nil
}

// is matches the events of a type that pass a test.
func is[E event.Event](test func(E) bool) func(event.Entry) bool {
	return func(entry event.Entry) bool {
		e, ok := entry.Event.(E)
		return ok && test(e)
	}
}

// from narrows a match down to one process's events.
func from(source string, matches func(event.Entry) bool) func(event.Entry) bool {
	return func(entry event.Entry) bool { return entry.Source == source && matches(entry) }
}

func kind(kinds ...event.Event) func(event.Entry) bool {
	return func(entry event.Entry) bool {
		return slices.ContainsFunc(kinds, func(e event.Event) bool { return e.Kind() == entry.Event.Kind() })
	}
}

// either returns the first list that is not empty.
func either(lists ...[]int) []int {
	for _, list := range lists {
		if len(list) > 0 {
			return list
		}
	}
	return nil
}
