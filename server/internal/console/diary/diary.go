// Package diary keeps a node's latest typed events for any node's console, and reads them back.
//
// Each kind of event has room of its own. So the thousands of elections that follow a broker's
// death do not push out the one event that caused them.
package diary

import (
	"cmp"
	"encoding/json"
	"reflect"
	"slices"
	"sync"
	"time"

	"github.com/glasslog/glasslog/internal/core/event"
	"github.com/glasslog/glasslog/internal/core/proto"
)

const (
	bytesPerKind = 48 << 10
	// overhead is what an event takes beside its texts.
	overhead = 96
	// largestEvent is passed only by names that are thousands of bytes long.
	largestEvent = 8 << 10
)

// Diary is safe for concurrent use.
type Diary struct {
	mutex   sync.Mutex
	cursor  proto.EventCursor
	shelves map[string]*shelf // by kind
}

type shelf struct {
	events []proto.ObservedEvent
	bytes  int
}

// New begins the diary of a node that starts now.
func New() *Diary {
	return &Diary{cursor: proto.EventCursor{StartedAtMs: time.Now().UnixMilli()}, shelves: map[string]*shelf{}}
}

func size(e proto.ObservedEvent) int { return overhead + len(e.Fields) + len(e.Topic) + len(e.Group) }

// Note adds an event that happens now.
func (d *Diary) Note(e event.Event) {
	fields, err := json.Marshal(e)
	if err != nil || len(fields) > largestEvent {
		return
	}
	observed := proto.ObservedEvent{Kind: e.Kind(), Fields: string(fields)}
	observed.Topic, observed.Group, observed.Restricted = subjects(e)

	d.mutex.Lock()
	defer d.mutex.Unlock()
	d.cursor.Serial++
	observed.Serial, observed.AtMs = d.cursor.Serial, time.Now().UnixMilli()
	s := d.shelves[observed.Kind]
	if s == nil {
		s = &shelf{}
		d.shelves[observed.Kind] = s
	}
	s.events, s.bytes = append(s.events, observed), s.bytes+size(observed)
	for s.bytes > bytesPerKind {
		s.bytes -= size(s.events[0])
		s.events[0], s.events = proto.ObservedEvent{}, s.events[1:]
	}
}

// subjects finds what an event is about, which decides who may see it. Free text is taken to be
// about the event's topic or group, and restricts an event that has neither.
func subjects(e event.Event) (topic, group string, restricted bool) {
	freeText := false
	for field, value := range reflect.ValueOf(e).Fields() {
		switch v := value.Interface().(type) {
		case proto.TopicPartition:
			topic = v.Topic
		case proto.Resource:
			if v.Type == proto.TopicResource {
				topic = v.Name
			}
		case []proto.TopicPartition:
			restricted = true
		case string:
			switch field.Name {
			case "Topic":
				topic = v
			case "Group":
				group = v
			case "TransactionalID":
				restricted = true
			default:
				freeText = true
			}
		}
	}
	return topic, group, restricted || freeText && topic == "" && group == ""
}

// Since returns the events after a cursor, the oldest first, and the cursor to ask with next.
func (d *Diary) Since(after proto.EventCursor) ([]proto.ObservedEvent, proto.EventCursor) {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	if after.StartedAtMs != d.cursor.StartedAtMs {
		after.Serial = 0
	}
	var events []proto.ObservedEvent
	for _, s := range d.shelves {
		first := len(s.events)
		for first > 0 && s.events[first-1].Serial > after.Serial {
			first--
		}
		events = append(events, s.events[first:]...)
	}
	slices.SortFunc(events, func(a, b proto.ObservedEvent) int { return cmp.Compare(a.Serial, b.Serial) })
	return events, d.cursor
}

var types = sync.OnceValue(func() map[string]reflect.Type {
	byKind := map[string]reflect.Type{}
	for _, e := range event.All {
		byKind[e.Kind()] = reflect.TypeOf(e)
	}
	return byKind
})

// Read gives the typed event back. It fails for one that only a later build knows.
func Read(observed proto.ObservedEvent) (event.Event, bool) {
	t, known := types()[observed.Kind]
	if !known {
		return nil, false
	}
	e := reflect.New(t)
	if json.Unmarshal([]byte(observed.Fields), e.Interface()) != nil {
		return nil, false
	}
	return e.Elem().Interface().(event.Event), true
}
