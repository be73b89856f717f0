package lessons_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/glasslog/glasslog/internal/codec"
	"github.com/glasslog/glasslog/internal/core/sim"
	"github.com/glasslog/glasslog/internal/course"
	"github.com/glasslog/glasslog/internal/course/load"
	"github.com/glasslog/glasslog/lessons"
)

// seeds is how many each lesson is played on, from its own up. The long tag raises it.
var seeds uint64 = 2

func newLab(seed uint64) course.Lab { return sim.New(sim.Options{Seed: seed, Codecs: codec.All}) }

// all also holds both languages to the same keys and placeholders, since the loader does.
func all(t *testing.T) []course.Lesson {
	t.Helper()
	loaded, err := load.All(lessons.Files)
	if err != nil || len(loaded) == 0 {
		t.Fatalf("%d lessons: %v", len(loaded), err)
	}
	return loaded
}

func eachRun(t *testing.T, test func(t *testing.T, lesson *course.Lesson, seed uint64)) {
	for _, lesson := range all(t) {
		for n := range seeds {
			t.Run(fmt.Sprintf("%s/seed=%d", lesson.ID, lesson.Seed+n), func(t *testing.T) {
				t.Parallel()
				test(t, &lesson, lesson.Seed+n)
			})
		}
	}
}

func steps(lesson *course.Lesson, kind course.Kind) []*course.Step {
	var found []*course.Step
	for i := range lesson.Steps {
		if lesson.Steps[i].Kind == kind {
			found = append(found, &lesson.Steps[i])
		}
	}
	return found
}

func run(t *testing.T, player *course.Player, script string) {
	t.Helper()
	if output, err := player.Run(script); err != nil {
		t.Fatalf("%v\nin:\n%s\nafter printing:\n%s", err, script, output)
	}
}

func TestStartMeetsNoGoal(t *testing.T) {
	eachRun(t, func(t *testing.T, lesson *course.Lesson, seed uint64) {
		player := course.NewPlayer(lesson, newLab(seed))
		run(t, player, lesson.Setup+"lab wait 20s")
		for _, step := range steps(lesson, course.Act) {
			for _, goal := range step.Goals {
				if player.Met(goal.ID) {
					t.Errorf("goal %s is met by doing nothing", goal.ID)
				}
			}
		}
	})
}

// The buttons are pressed as the page presses them, a frame at a time. The script that this
// leaves in the lab must then replay to the same text.
func TestSolutionPasses(t *testing.T) {
	eachRun(t, func(t *testing.T, lesson *course.Lesson, seed uint64) {
		lab := newLab(seed)
		player := course.NewPlayer(lesson, lab)
		run(t, player, lesson.Setup)
		for _, step := range steps(lesson, course.Act) {
			if player.Done(step) {
				t.Errorf("step %s is done before it begins", step.ID)
			}
			for _, action := range step.Actions {
				playInFrames(t, player, action.Script)
			}
			for _, goal := range step.Goals {
				if !player.Met(goal.ID) {
					t.Fatalf("goal %s is not met: %s", goal.ID, figuresOf(lab, goal.When))
				}
			}
		}
		replay := course.NewPlayer(lesson, newLab(seed))
		run(t, replay, lab.Script())
		for i := range lesson.Steps {
			checkText(t, &lesson.Steps[i], player, replay)
		}
	})
}

func playInFrames(t *testing.T, player *course.Player, script string) {
	const frame = 70 * time.Millisecond
	for _, command := range course.Commands(script) {
		if command.Wait == 0 {
			run(t, player, command.Text)
		}
		for left := command.Wait; left > 0; left -= frame {
			run(t, player, "lab wait "+min(left, frame).String())
		}
	}
}

func checkText(t *testing.T, step *course.Step, player, replay *course.Player) {
	if step.Kind == course.Act && !replay.Done(step) {
		t.Errorf("step %s is not done in the replay", step.ID)
	}
	if step.Kind == course.Predict && (player.Right(step) == "" || player.Right(step) != replay.Right(step)) {
		t.Errorf("step %s: choice %q came true, and %q in the replay", step.ID, player.Right(step), replay.Right(step))
	}
	texts := step.Markup()
	if step.Kind == course.Compare || step.Kind == course.Challenge {
		texts = slices.Delete(texts, 1, 2) // the outcome speaks of another run
	}
	for _, text := range texts {
		for _, html := range text {
			checkFilled(t, html, player.Fill(html))
			if got, want := replay.Fill(html), player.Fill(html); got != want {
				t.Errorf("the replay reads %q, not %q", got, want)
			}
		}
	}
}

// checkFilled finds a placeholder that has no value, or that names something absent from the run.
func checkFilled(t *testing.T, text, filled string) {
	t.Helper()
	for _, sign := range []string{"?", "-1"} {
		if strings.Count(filled, sign) > strings.Count(text, sign) {
			t.Errorf("a figure reads %s in %q", sign, filled)
		}
	}
}

func figuresOf(lab course.Lab, conditions []string) string {
	var report strings.Builder
	for _, condition := range conditions {
		value, _ := lab.Figure(strings.Fields(condition)[0]) // the loader has checked it
		fmt.Fprintf(&report, "\n\t%s (it is %d)", condition, value)
	}
	return report.String()
}

func TestCounterRunsEndAsTheTextSays(t *testing.T) {
	eachRun(t, func(t *testing.T, lesson *course.Lesson, seed uint64) {
		for _, step := range steps(lesson, course.Compare) {
			var labs []course.Lab
			comparison, err := course.RunCounter(step, seed, func(seed uint64) course.Lab {
				labs = append(labs, newLab(seed))
				return labs[len(labs)-1]
			})
			if err != nil {
				t.Fatalf("%s: %v", step.ID, err)
			}
			if !comparison.AsExpected {
				t.Errorf("%s: %s", step.ID, figuresOf(labs[1], step.Counter.Expect))
			}
			differs := slices.ContainsFunc(step.Counter.Expect, func(condition string) bool {
				holds, err := labs[0].Holds(condition)
				return err == nil && !holds
			})
			if !differs || slices.Equal(comparison.Original, comparison.Changed) {
				t.Errorf("%s: the change makes no difference: %v", step.ID, comparison.Changed)
			}
			checkFilled(t, step.Outcome[course.English], comparison.Outcome[course.English])
		}
	})
}

func TestChallenges(t *testing.T) {
	eachRun(t, func(t *testing.T, lesson *course.Lesson, seed uint64) {
		for _, step := range steps(lesson, course.Challenge) {
			verdict := course.Grade(step, step.Task.Solution, seed, newLab)
			if !verdict.Passed {
				t.Errorf("the solution meets %v on seed %d: %v\n%s", verdict.Met, verdict.Seed, verdict.Err, verdict.Output)
			}
			checkFilled(t, step.Outcome[course.English], verdict.Outcome[course.English])
			// A wrong answer must fail on its goals, not on a slip in its script.
			for _, answer := range append([]string{"", step.Task.Starter}, step.Task.Wrong...) {
				if verdict := course.Grade(step, answer, seed, newLab); verdict.Passed || verdict.Err != nil {
					t.Errorf("passed: %t, error: %v, for:\n%s", verdict.Passed, verdict.Err, answer)
				}
			}
		}
	})
}
