package app

import (
	"html"
	"strings"
	"testing"

	"github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/glasslog/glasslog/internal/app/session"
	"github.com/glasslog/glasslog/internal/app/words"
	"github.com/glasslog/glasslog/internal/core/sim"
)

func benchAfter(script string) *workbench {
	w := &workbench{Language: words.English, session: session.New(7)}
	for w.session.Type(script); w.session.Busy(); {
		w.session.Advance()
	}
	return w
}

func TestTheCrashNoticeHasTheScriptAndTheSeed(t *testing.T) {
	w := benchAfter("echo '<u>x</u>'\nlab kill 1")
	if notice := app.HTMLString(w.crashNotice()); strings.Contains(notice, "crash") {
		t.Errorf("a sound run has the notice %s", notice)
	}
	w.session.Shown().Inspect(func(*sim.Lab) { panic("<u>broken</u>") })
	notice := app.HTMLString(w.crashNotice())
	for _, want := range []string{"<u>broken</u>", "seed=7\necho '<u>x</u>'\nlab kill 1\n", `id="recover"`} {
		if !strings.Contains(html.UnescapeString(notice), want) || strings.Contains(notice, "<u>") {
			t.Errorf("the notice lacks %q, or has it as markup: %s", want, notice)
		}
	}
}

func TestEveryKindOfFaultHasALabel(t *testing.T) {
	w := benchAfter(`lab cluster --controllers 3
lab produce p --topic t --rate 5
lab consume c --topic t --group g --throw-at 3
lab wait 6s
lab drop 1 controller --api heartbeat; lab refuse p 1 --api produce --error NOT_ENOUGH_REPLICAS
lab delay 1 2 1ms; lab link 1 --speed 1MB; lab hold 2 3; lab heal; lab disk 2 --fail
lab kill controller
lab wait 15s`)
	marks := w.session.Shown().Marks()
	for _, entry := range marks {
		if m := markOf(words.Chinese, entry); m.label == "" || m.label == entry.Event.Kind() {
			t.Errorf("%s has the label %q", entry.Event.Kind(), m.label)
		}
	}
	if len(marks) < 10 {
		t.Errorf("the run has only the marks %+v", marks)
	}
}

func TestMarksAndLabelsDoNotCollide(t *testing.T) {
	s := scale{endMs: 100_000, width: 300}
	marks := []mark{{atMs: 50_000, label: "kill 1", shape: faultShape}}
	for at := int64(0); at <= s.endMs; at += 100 {
		marks = append(marks, mark{atMs: at, label: "2 elected", shape: electionShape})
	}
	drawn := s.spread(marks)
	if len(drawn) > 300/markWidth+1 || drawn[len(drawn)-1] != marks[0] {
		t.Fatalf("%d marks are drawn, and on top %+v", len(drawn), drawn[len(drawn)-1])
	}
	for i, a := range drawn {
		for _, b := range drawn[:i] {
			centreA, halfA := s.label(a)
			centreB, halfB := s.label(b)
			if a.label != "" && b.label != "" && max(centreA-centreB, centreB-centreA) < halfA+halfB {
				t.Errorf("%+v and %+v collide", a, b)
			}
		}
	}
}
