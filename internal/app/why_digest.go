package app

import (
	"strconv"

	"github.com/glasslog/glasslog/internal/app/cause"
	"github.com/glasslog/glasslog/internal/app/words"
	"github.com/glasslog/glasslog/internal/core/event"
	"github.com/glasslog/glasslog/internal/core/view"
)

const (
	digestedEvents = 2000 // the latest, of which the Why list is made
	burstGapMs     = 2000 // between two events that fold into one line
	fewAlike       = 3    // lines that are worth reading one by one
)

// whyLine is one line of the Why list: an event or a finding, and the later ones like it.
type whyLine struct {
	cause.Item
	alike []cause.Item
}

// itemKey names an event or a finding for as long as its run lasts.
func itemKey(item cause.Item) string {
	if f, ok := item.Event.(view.Finding); ok {
		return "f" + strconv.Itoa(f.Serial)
	}
	return "e" + strconv.Itoa(item.Index)
}

// routine reports whether an event only follows from another, which says more.
func routine(e event.Event) bool {
	switch e := e.(type) {
	case event.FollowerCaughtUp, event.GenerationFormed, event.CoordinatorLoaded, event.CoordinatorLost,
		event.ProducerIDsAllocated, event.TransactionCompleted:
		return true
	case event.BrokerRegistered:
		return !e.Unclean
	case event.PartitionsRevoked:
		return !e.Lost
	case event.RecordsDeleted:
		return e.Following
	case event.ProcessStopped:
		return e.Finished
	case event.TransactionalIDClaimed:
		return !e.TakenOver
	case event.LeaderLost, event.WriteRefused: // these stop groups and transactions
		return false
	}
	return aboutInternal(e)
}

// mostUnfolded is how many events of a kind may come in a burst and keep a line each.
func mostUnfolded(e event.Event) int {
	switch e.(type) {
	case event.BatchRetried, event.WriteRefused, event.WriteUnconfirmed, event.DeliveryFailed, event.ISRChanged,
		event.FollowerLagging, event.SegmentsExpired, event.LogCompacted, event.MarkerWritten, event.DiskFailed:
		return 1
	case event.TopicCreated, event.ConfigChanged, event.RequestRefused:
		return digestedEvents
	}
	return fewAlike
}

// intervenes reports whether an event is something that was done to the cluster.
func intervenes(entry event.Entry) bool {
	_, started := entry.Event.(event.ProcessStarted)
	return entry.Source == "lab" && !started
}

// findingsAt is the findings that had been made at a moment, without what they grew by later.
func findingsAt(all []view.Finding, events int, nowMs int64) (made []view.Finding) {
	for _, f := range all {
		if f.After <= events && f.AtMs <= nowMs {
			if f.UntilMs > nowMs {
				f.Count = 0
			}
			made = append(made, f)
		}
	}
	return made
}

// digest makes the Why list's lines, the oldest first, and counts the routine events, which it
// leaves out unless asked for all.
func digest(log cause.Log, findings []view.Finding, all bool) (lines []whyLine, routineEvents int) {
	var items []cause.Item
	for index := max(log.First, log.End()-digestedEvents); index <= log.End(); index++ {
		for ; len(findings) > 0 && findings[0].After <= index; findings = findings[1:] {
			f := findings[0]
			items = append(items, cause.Item{Index: f.After, Entry: event.Entry{AtMs: f.AtMs, Event: f}})
		}
		if index < log.End() {
			isRoutine := routine(log.At(index).Event)
			if isRoutine {
				routineEvents++
			}
			if all || !isRoutine {
				items = append(items, log.At(index))
			}
		}
	}
	return foldBursts(items), routineEvents
}

// foldBursts puts each burst of like events into the line of its first. No burst outlasts an intervention.
func foldBursts(items []cause.Item) (lines []whyLine) {
	type likeness struct {
		kind     string
		tone     words.Tone
		internal bool
	}
	open := map[likeness]*[]cause.Item{}
	bursts := make([]*[]cause.Item, len(items))
	for i, item := range items {
		if intervenes(item.Entry) {
			clear(open)
		}
		like := likeness{item.Event.Kind(), words.ToneOf(item.Event), aboutInternal(item.Event)}
		if burst := open[like]; burst == nil || item.AtMs-(*burst)[len(*burst)-1].AtMs > burstGapMs {
			open[like] = new([]cause.Item)
		}
		bursts[i] = open[like]
		*bursts[i] = append(*bursts[i], item)
	}
	folded := map[*[]cause.Item]bool{}
	for i, item := range items {
		switch burst := bursts[i]; {
		case len(*burst) <= mostUnfolded(item.Event):
			lines = append(lines, whyLine{Item: item})
		case !folded[burst]:
			folded[burst], lines = true, append(lines, whyLine{item, (*burst)[1:]})
		}
	}
	return lines
}
