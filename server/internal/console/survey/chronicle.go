package survey

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"github.com/glasslog/glasslog/internal/app/words"
	"github.com/glasslog/glasslog/internal/core/event"
	"github.com/glasslog/glasslog/internal/core/proto"
	"github.com/glasslog/glasslog/server/internal/console/diary"
)

// EventsPerKind is how many of the latest events of each kind are kept.
const EventsPerKind = 150

// chronicle is all nodes' events in the order of their clocks. It keeps those of a node that has died.
type chronicle struct {
	cursors  map[proto.NodeID]proto.EventCursor
	events   []event.Entry // replaced and never changed, as surveys share it
	keys     []string
	abridged bool
}

type keyedEntry struct {
	event.Entry
	key string
}

// add takes in the events that are news, and returns them.
func (c *chronicle) add(answers map[member]*proto.ObserveResponse) (news []event.Event) {
	if c.cursors == nil {
		c.cursors = map[proto.NodeID]proto.EventCursor{}
	}
	var added []keyedEntry
	for m, answer := range answers {
		// A node's broker and controller tell of the same events.
		heard := c.cursors[m.id]
		if heard.StartedAtMs != answer.Cursor.StartedAtMs {
			heard = proto.EventCursor{StartedAtMs: answer.Cursor.StartedAtMs}
		}
		for _, observed := range answer.Events {
			if e, ok := diary.Read(observed); ok && observed.Serial > heard.Serial && words.HasWording(e) {
				key := fmt.Sprintf("e%d-%s-%d", m.id, strconv.FormatInt(heard.StartedAtMs, 36), observed.Serial)
				added, news = append(added, keyedEntry{event.Entry{AtMs: observed.AtMs, Source: sourceOf(e, m.id), Event: e}, key}), append(news, e)
			}
		}
		heard.Serial = max(heard.Serial, answer.Cursor.Serial)
		c.cursors[m.id] = heard
	}
	if len(added) > 0 {
		c.merge(added)
	}
	return news
}

func sourceOf(e event.Event, node proto.NodeID) string {
	if _, ofController := e.(event.MetadataTailCut); ofController {
		return controllerName(node)
	}
	return strconv.Itoa(int(node))
}

func (c *chronicle) merge(added []keyedEntry) {
	all := make([]keyedEntry, len(c.events), len(c.events)+len(added))
	for i, entry := range c.events {
		all[i] = keyedEntry{entry, c.keys[i]}
	}
	all = append(all, added...)
	slices.SortStableFunc(all, func(a, b keyedEntry) int { return cmp.Compare(a.AtMs, b.AtMs) })
	left := map[string]int{} // by kind, from each event on
	for _, entry := range all {
		left[entry.Event.Kind()]++
	}
	c.events, c.keys = nil, nil
	for _, entry := range all {
		kind := entry.Event.Kind()
		if left[kind]--; left[kind] >= EventsPerKind {
			c.abridged = true
			continue
		}
		c.events, c.keys = append(c.events, entry.Entry), append(c.keys, entry.key)
	}
}
