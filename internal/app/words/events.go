package words

import (
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/glasslog/glasslog/internal/core/event"
	"github.com/glasslog/glasslog/internal/core/proto"
)

// Tone is how much an event should worry the reader.
type Tone string

// The tones.
const (
	Plain   Tone = "plain"
	Risk    Tone = "risk"
	Failure Tone = "failure"
)

// wording is one way to say an event. In its texts {Field} stands for a field of the event,
// {Source} for the process that emitted it, and {From..To} for the offsets from one field up
// to, but not including, another. A field whose name ends in Ms is said as a duration.
type wording struct {
	when   func(event.Event) bool // nil: always
	tone   Tone
	en, zh string
}

func when[E event.Event](test func(E) bool) func(event.Event) bool {
	return func(e event.Event) bool { return test(e.(E)) }
}

var placeholder = regexp.MustCompile(`\{(\w+)(?:\.\.(\w+))?\}`)

// wordings lists the ways to say a kind of event. The first that applies is used.
func wordings(kind string) []wording {
	for _, table := range []map[string][]wording{
		controllerEvents, operatingEvents, brokerEvents, damageEvents, cleanerEvents, producerStateEvents, groupEvents,
		clientEvents, consumerEvents, transactionEvents, labEvents, recordEvents,
	} {
		if ways, ok := table[kind]; ok {
			return ways
		}
	}
	return nil
}

func wordingOf(e event.Event) wording {
	for _, w := range wordings(e.Kind()) {
		if w.when == nil || w.when(e) {
			return w
		}
	}
	panic("words: no wording for the event " + e.Kind())
}

// HasWording is false for an event of a later build that no wording here fits.
func HasWording(e event.Event) bool {
	return slices.ContainsFunc(wordings(e.Kind()), func(w wording) bool { return w.when == nil || w.when(e) })
}

// ToneOf is the tone that Event gives.
func ToneOf(e event.Event) Tone { return wordingOf(e).tone }

// Event says what was decided and why.
func (l Language) Event(entry event.Entry) (string, Tone) {
	w := wordingOf(entry.Event)
	text := l.fill(l.pick(Phrase{w.en, w.zh}), entry)
	if rest, ok := strings.CutPrefix(text, "broker "); ok {
		text = "Broker " + rest // a client's name keeps its case
	}
	return text, w.tone
}

func (l Language) fill(text string, entry event.Entry) string {
	fields := reflect.ValueOf(entry.Event)
	return placeholder.ReplaceAllStringFunc(text, func(match string) string {
		name, until, isRange := strings.Cut(match[1:len(match)-1], "..")
		switch {
		case isRange:
			return l.offsets(fields.FieldByName(name).Int(), fields.FieldByName(until).Int()-1)
		case name == "Source":
			return Process(entry.Source)
		case slices.Contains([]string{"Who", "From", "To"}, name) && fields.FieldByName(name).Kind() == reflect.String:
			return Process(fields.FieldByName(name).String())
		case slices.Contains([]string{"Member", "Leader", "Client"}, name) && fields.FieldByName(name).Kind() == reflect.String:
			return member(fields.FieldByName(name).String())
		case strings.HasSuffix(name, "Ms"):
			return l.Duration(fields.FieldByName(name).Int())
		}
		return l.value(fields.FieldByName(name).Interface())
	})
}

// member keeps enough of a member id's UUID to tell two lives of one client apart.
func member(id string) string {
	const kept = len("-0000")
	if name := event.MemberName(id); name != id {
		return id[:len(name)+kept] + "…"
	}
	return id
}

func (l Language) offsets(first, last int64) string {
	if first == last {
		return l.Say(Phrase{"offset %d", "offset %d"}, first)
	}
	return l.Say(Phrase{"offsets %d to %d", "offset %d 至 %d"}, first, last)
}

func (l Language) value(v any) string {
	switch v := v.(type) {
	case []proto.NodeID:
		return Set(v)
	case event.Cause:
		return l.pick(causes[v])
	case event.Election:
		return l.pick(elections[v])
	case event.DeliveryCause:
		return l.pick(deliveryCauses[v])
	case event.Fault:
		return l.pick(faults[v])
	case proto.TopicPartition:
		if v.Partition < 0 {
			return v.Topic
		}
	case []proto.TopicPartition:
		return "{" + strings.ReplaceAll(strings.Trim(fmt.Sprint(v), "[]"), " ", ", ") + "}"
	case proto.Resource:
		return l.resource(v)
	}
	return fmt.Sprint(v)
}
