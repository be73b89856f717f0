package words

import (
	"slices"
	"strings"
	"testing"

	"github.com/glasslog/glasslog/internal/core/event"
	"github.com/glasslog/glasslog/internal/core/view"
)

func TestEveryStepAndFindingHasAWordingOfItsOwn(t *testing.T) {
	var all []event.Event
	for act := view.Handed; act < view.Found; act++ {
		all = append(all, view.Step{Act: act, Group: "g"})
	}
	for fate := range WhyItIs {
		if fate != view.Repeated { // which is a second Handled
			all = append(all, view.Step{Act: view.Found, Fate: fate, Group: "g"})
		}
		all = append(all, view.Finding{Fate: fate, Group: "g"}, view.Finding{Fate: fate, Group: "g", Count: 2})
	}
	var said []string
	for _, e := range all {
		text, _ := English.Event(event.Entry{Event: e})
		if said = append(said, text); slices.Index(said, text) < len(said)-1 {
			t.Errorf("%+v is said as another is: %s", e, text)
		}
	}
	for kind, ways := range recordEvents {
		var zero event.Event = view.Finding{}
		if kind == (view.Step{}).Kind() {
			zero = view.Step{}
		}
		for _, w := range ways {
			// Filling in a field that does not exist panics.
			if !bilingual(Phrase{w.en, w.zh}) || !slices.Equal(placeholders(w.en), placeholders(w.zh)) || English.fill(w.en, event.Entry{Event: zero}) == w.en {
				t.Errorf("%s: the languages do not give the same facts: %q, %q", kind, w.en, w.zh)
			}
		}
	}
}

func TestAMemberIDIsShortened(t *testing.T) {
	for id, want := range map[string]string{"c-1-0fe78f01-f67e-43c1-b2f1-1797b4e60926": "c-1-0fe7… left", "custom": "custom left"} {
		if got, _ := English.Event(event.Entry{Event: event.MemberRemoved{Member: id}}); !strings.HasPrefix(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
