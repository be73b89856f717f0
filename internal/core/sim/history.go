package sim

import (
	"slices"

	"github.com/glasslog/glasslog/internal/core/event"
)

// historyLength is how many of the latest typed events are sure to be kept.
const historyLength = 10_000

// history is the typed events of a run.
type history struct {
	dropped int
	entries []event.Entry
	counts  map[string]int64 // by kind

	uncleanElections int64
	rebalances       map[string]int64 // by group
}

func (h *history) add(entry event.Entry) {
	if len(h.entries) == 2*historyLength {
		h.entries = slices.Clone(h.entries[historyLength:]) // History has shared the old ones
		h.dropped += historyLength
	}
	if h.counts == nil {
		h.counts, h.rebalances = map[string]int64{}, map[string]int64{}
	}
	h.entries = append(h.entries, entry)
	h.counts[entry.Event.Kind()]++
	switch e := entry.Event.(type) {
	case event.LeaderElected:
		h.uncleanElections += oneIf(e.Rule.Unclean())
	case event.RebalanceStarted:
		h.rebalances[e.Group]++
	}
}

func (h *history) count() int { return h.dropped + len(h.entries) }

// EventCount is the number of typed events so far.
func (l *Lab) EventCount() int { return l.cluster().history.count() }

// Events returns the typed events from the one with that index on. Old ones may be gone, so the
// first has the index EventCount() - len(result).
func (l *Lab) Events(from int) []event.Entry {
	h := &l.cluster().history
	return slices.Clone(h.entries[min(max(from-h.dropped, 0), len(h.entries)):])
}

// History returns all the typed events that are kept, and the index of the first. They are shared:
// they never change, and the caller must not change them.
func (l *Lab) History() (first int, entries []event.Entry) {
	h := &l.cluster().history
	return h.dropped, slices.Clip(h.entries)
}
