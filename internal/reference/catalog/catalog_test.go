package catalog

import (
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode"

	"github.com/glasslog/glasslog/internal/core/config"
	"github.com/glasslog/glasslog/internal/core/sim"
	"github.com/glasslog/glasslog/internal/course"
	"github.com/glasslog/glasslog/internal/reference"
)

func written(t *testing.T, change func(*writer)) *writer {
	t.Helper()
	w, err := newWriter()
	if err != nil {
		t.Fatal(err)
	}
	change(w)
	if err := w.write(); err != nil {
		t.Fatal(err)
	}
	return w
}

func asItIs(*writer) {}

func TestAllHelpIsInBothLanguages(t *testing.T) {
	w := written(t, asItIs)
	for _, english := range w.untranslated {
		t.Errorf("zh-CN.yaml lacks %q", english)
	}
	for english := range w.chinese {
		if !w.used[english] {
			t.Errorf("zh-CN.yaml has %q, which the engine no longer says", english)
		}
	}
	for _, e := range w.book {
		var texts []course.Text
		for _, meaning := range e.Meanings {
			texts = append(texts, meaning.Text)
		}
		for _, flag := range e.Flags {
			if texts = append(texts, flag.Help); flag.Help[course.English] == "" {
				t.Errorf("%s %s has no help in sim/flag_help.go", e.Anchor, flag.Name)
			}
		}
		for _, text := range texts {
			if text[course.English] == "" || !strings.ContainsFunc(text[course.Chinese], func(r rune) bool { return unicode.Is(unicode.Han, r) }) {
				t.Errorf("%s is not in both languages: %q", e.Anchor, text)
			}
		}
	}
}

func TestWhatTheFilesGetWrongIsNoticed(t *testing.T) {
	acks, _ := config.Find(config.ProducerScope, "acks")
	w := written(t, func(w *writer) { delete(w.chinese, acks.Help) })
	if !slices.Contains(w.untranslated, acks.Help) || w.book.Help("acks", acks.Help, course.Chinese) != acks.Help {
		t.Errorf("without the Chinese for acks, these lack theirs: %q", w.untranslated)
	}
	if err := w.annotate([]note{{Name: "isr", See: []string{"nothing"}}}); err == nil {
		t.Error("a link to nothing was accepted")
	}
}

func TestEveryEntryHasAnAnchorOfItsOwn(t *testing.T) {
	seen, plain := map[string]bool{}, regexp.MustCompile(`^[\w.-]+$`)
	for _, e := range written(t, asItIs).book {
		if seen[e.Anchor] || !plain.MatchString(e.Anchor) {
			t.Errorf("the anchor %q is taken, or needs escaping", e.Anchor)
		}
		seen[e.Anchor] = true
	}
}

func TestEverySettingsHelpCanBeLookedUp(t *testing.T) {
	w := written(t, asItIs)
	for _, owner := range owners {
		for _, s := range config.Settings(owner.scope) {
			if got := w.book.Help(s.Name, s.Help, course.Chinese); !s.Refused() && got != w.chinese[s.Help] {
				t.Errorf("%s has the help %q", s.Name, got)
			}
		}
	}
}

func TestExamplesRun(t *testing.T) {
	w, ran := written(t, asItIs), 0
	complaint := regexp.MustCompile(`(?i)error[^"]|exception|--help|failed|not needed`)
	for _, e := range w.book.Search(reference.Commands, nil) {
		kafkas := strings.HasPrefix(e.Anchor, "kafka-")
		if e.Example == "" && !kafkas {
			continue
		}
		ran++
		output, err := sim.New(sim.Options{Seed: 1}).Run(e.Example)
		if err != nil || !strings.Contains(e.Example, e.Name(course.English)) || complaint.MatchString(output) || kafkas && output == "" {
			t.Errorf("the example of %s gave %v and printed:\n%s", e.Anchor, err, output)
		}
	}
	if ran != len(w.examples) {
		t.Errorf("%d of %d examples belong to a command", ran, len(w.examples))
	}
}

func TestSearch(t *testing.T) {
	book := written(t, asItIs).book
	for text, first := range map[string]string{
		"  MIN_INSYNC replicas ": "min.insync.replicas", "not enough replicas": "NOT_ENOUGH_REPLICAS", "高水位": "high-watermark",
		"--from-beginning oldest": "kafka-console-consumer", "lab kill": "lab-kill", "ISR": "isr", "kafka-topics.sh": "kafka-topics",
	} {
		if found := book.Search("", reference.NewQuery(text)); len(found) == 0 || found[0].Anchor != first {
			t.Errorf("%q finds %d entries, and not %s first", text, len(found), first)
		}
	}
	if found := book.Search(reference.Errors, reference.NewQuery("linger.ms")); len(found) > 0 {
		t.Errorf("among the errors, a setting's name finds %s", found[0].Anchor)
	}
}
