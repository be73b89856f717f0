package course_test

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/glasslog/glasslog/internal/core/sim"
	"github.com/glasslog/glasslog/internal/course"
)

func newLab(seed uint64) course.Lab { return sim.New(sim.Options{Seed: seed}) }

func goal(id string, when ...string) course.Goal { return course.Goal{ID: id, When: when} }

func play(t *testing.T, lesson *course.Lesson, script string) *course.Player {
	t.Helper()
	player := course.NewPlayer(lesson, newLab(1))
	if _, err := player.Run("lab cluster\n" + script); err != nil {
		t.Fatal(err)
	}
	return player
}

func TestGoalsLatchInOrder(t *testing.T) {
	third := goal("third", "broker.3.up == 0")
	third.Anytime = true
	lesson := &course.Lesson{Steps: []course.Step{
		{Kind: course.Act, Goals: []course.Goal{goal("first", "broker.1.up == 0"), third}},
		{Kind: course.Act, Goals: []course.Goal{goal("second", "broker.2.up == 0")}},
	}}
	for script, want := range map[string][]string{
		"lab wait 1s":                         nil,
		"lab kill 2; lab start 2; lab kill 1": {"first"},
		"lab kill 1; lab start 1; lab kill 2": {"first", "second"},
		"lab kill 2; lab kill 3; lab start 3": {"third"},
	} {
		player := play(t, lesson, script)
		for _, id := range []string{"first", "second", "third"} {
			if player.Met(id) != slices.Contains(want, id) {
				t.Errorf("%s: goal %s met is %t", script, id, player.Met(id))
			}
		}
	}
}

// The figure kept at the goal tells the instant at which it was seen.
func TestCuttingUpWaitsChangesNothing(t *testing.T) {
	const text = "{{ledger.sent@busy}} of {{ ledger.sent }}"
	lesson := &course.Lesson{Steps: []course.Step{{
		Kind:  course.Act,
		Body:  course.HTML{course.English: text},
		Goals: []course.Goal{goal("busy", "ledger.sent >= 25", "ledger.sent < 50")},
	}}}
	const start = "lab produce p --topic t --rate 100\n"
	if got := play(t, lesson, "").Fill(text); got != "? of 0" {
		t.Errorf("before the goal: %q", got)
	}
	whole := play(t, lesson, start+"lab wait 1300ms")
	cut := play(t, lesson, start+strings.Repeat("lab wait 13ms\n", 100))
	if !whole.Met("busy") || whole.Fill(text) != cut.Fill(text) {
		t.Errorf("one wait gives %q, and a hundred give %q", whole.Fill(text), cut.Fill(text))
	}
}

func TestGrade(t *testing.T) {
	stays := goal("stays", "broker.2.up == 0")
	stays.AtEnd, stays.Missed = true, course.HTML{course.English: "broker 2 up: {{broker.2.up}}"}
	step := &course.Step{
		Goals:   []course.Goal{goal("fault", "broker.1.up == 0"), stays},
		Outcome: course.HTML{course.English: "up: {{broker.3.up}}"},
		Task:    &course.Task{Setup: "lab cluster\n", Trial: "lab kill 1\n", Seeds: 3},
	}
	if v := course.Grade(step, "lab kill 2 # no new line", 5, newLab); !v.Passed || v.Seed != 7 || v.Outcome[course.English] != "up: 1" {
		t.Errorf("a right answer: %+v", v)
	}
	v := course.Grade(step, "lab kill 1\nlab kill 2\nlab start 1\nlab start 2", 5, newLab)
	if v.Passed || v.Seed != 5 || !slices.Equal(v.Met, []bool{true, false}) || !strings.Contains(v.Script, "lab start 2") {
		t.Errorf("a state that does not last: %+v", v)
	} else if got := v.Missed[1][course.English]; got != "broker 2 up: 1" || v.Missed[0] != nil {
		t.Errorf("what was missed: %v", v.Missed)
	}
	for _, slip := range []string{"lab dance", "lab kill 9", "lab kill 'open"} {
		v := course.Grade(step, "# note\nlab kill 2\n"+slip, 5, newLab)
		if mistake, ok := errors.AsType[*sim.ScriptError](v.Err); v.Passed || !ok || mistake.Line != 3 {
			t.Errorf("%s: %+v", slip, v)
		}
	}
}

func TestRangesVaryBySeed(t *testing.T) {
	const script = "lab wait 1s..2s; x --crash-at 3..5\nls ../a 9..1 a..b\n"
	waits, counts := map[int]bool{}, map[int]bool{}
	for seed := range uint64(20) {
		var ms, n int
		drawn := course.Draw(script, seed)
		if _, err := fmt.Sscanf(drawn, "lab wait %dms; x --crash-at %d\nls ../a 9..1 a..b\n", &ms, &n); err != nil || ms < 1000 || ms > 2000 {
			t.Fatalf("seed %d: %q (%v)", seed, drawn, err)
		}
		waits[ms], counts[n] = true, true
	}
	if len(waits) != 20 || !maps.Equal(counts, map[int]bool{3: true, 4: true, 5: true}) {
		t.Errorf("drew %v and %v", waits, counts)
	}
}

func TestGrowthCountsFromTheTrial(t *testing.T) {
	step := &course.Step{
		Goals:   []course.Goal{goal("quiet", "trial.ledger.sent == 0", "broker.1.up == 0"), goal("grew", "trial.ledger.acked==3", "trial.client.q.acked == 3")},
		Outcome: course.HTML{course.English: "{{trial.ledger.sent}} of {{ledger.sent}}"},
		Task:    &course.Task{Trial: "lab start 1\nlab produce q --topic t --count 3\nlab wait 15s\n"},
	}
	const answer = "lab produce p --topic t --count 5\nlab wait 2s\nlab kill 1\n"
	if v := course.Grade(step, answer, 1, newLab); !v.Passed || v.Outcome[course.English] != "3 of 8" {
		t.Errorf("got %+v", v)
	}
	if v := course.Grade(step, answer+"lab start 1\n", 1, newLab); v.Met[0] {
		t.Errorf("a condition on the trial held before it: %+v", v)
	}
}
