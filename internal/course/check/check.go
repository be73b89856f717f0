// Package check plays lessons without a page, and finds where one does not do as its text says.
// Both `glasslog lessons check` and the course's own tests are this package.
package check

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/glasslog/glasslog/internal/codec"
	"github.com/glasslog/glasslog/internal/core/sim"
	"github.com/glasslog/glasslog/internal/course"
)

// Report is what came of playing a lesson.
type Report struct {
	// Err joins the mistakes, each with its file and line.
	Err error
	// Events counts those of all runs, and Largest those of the longest.
	Events, Largest int64
}

// Lesson plays a lesson on its own seed plus offset. An incident is played once for each cause.
// Witness, unless nil, gets each run that a learner who follows the text will see.
func Lesson(lesson *course.Lesson, offset uint64, witness func(*sim.Lab)) Report {
	c := &checker{lesson: lesson, seed: lesson.Seed + offset, witness: witness}
	if incident := lesson.Incident; incident != nil {
		causes := uint64(len(incident.Causes))
		for n := range causes {
			c.seed = lesson.Seed + offset*causes + n
			c.cause(incident.Cause(c.seed))
			c.count()
		}
	} else {
		c.steps()
	}
	c.count()
	return c.report
}

type checker struct {
	lesson  *course.Lesson
	seed    uint64
	labs    []*sim.Lab // not yet counted
	witness func(*sim.Lab)
	report  Report
}

func (c *checker) newLab(seed uint64) course.Lab {
	c.labs = append(c.labs, sim.New(sim.Options{Seed: seed, Codecs: codec.All}))
	return c.labs[len(c.labs)-1]
}

// show gives the witness the latest run.
func (c *checker) show() {
	if c.witness != nil {
		c.witness(c.labs[len(c.labs)-1])
	}
}

func (c *checker) count() {
	for _, lab := range c.labs {
		events := lab.Result().Events
		c.report.Events += events
		c.report.Largest = max(c.report.Largest, events)
	}
	c.labs = nil
}

// fail notes a mistake at a place: a key of the lesson's Lines.
func (c *checker) fail(place, format string, args ...any) {
	c.report.Err = errors.Join(c.report.Err, fmt.Errorf("%s/lesson.yaml:%d: seed %d: %s",
		c.lesson.ID, max(1, c.lesson.Lines[place]), c.seed, fmt.Sprintf(format, args...)))
}

func (c *checker) steps() {
	if !c.idle() || !c.solution() {
		return
	}
	for i := range c.lesson.Steps {
		c.count()
		switch step := &c.lesson.Steps[i]; step.Kind {
		case course.Compare:
			c.counterRun(step)
		case course.Challenge:
			c.challenge(step)
		}
	}
}

// filled finds a placeholder that has no value, or that names something absent from the run.
func (c *checker) filled(place, text, filled string) {
	text = course.WithoutFigures(text) // a figure's name may hold -1
	for _, sign := range []string{"?", "-1"} {
		if strings.Count(filled, sign) > strings.Count(text, sign) {
			c.fail(place, "a figure reads %s in %q", sign, filled)
		}
	}
}

func (c *checker) counterRun(step *course.Step) {
	place := "step/" + step.ID
	comparison, err := course.RunCounter(step, c.seed, c.newLab)
	if err != nil {
		c.fail(place, "%v", err)
		return
	}
	c.show()
	original, changed := c.labs[0], c.labs[1]
	if !comparison.AsExpected {
		c.fail(place, "the counter-run does not end with %v", course.Failing(changed, step.Counter.Expect))
	}
	if len(course.Failing(original, step.Counter.Expect)) == 0 {
		c.fail(place, "the unchanged run meets `expect` too")
	}
	if slices.Equal(comparison.Original, comparison.Changed) {
		c.fail(place, "the rows read %v in both runs", comparison.Changed)
	}
	c.filled(place, step.Outcome[course.English], comparison.Outcome[course.English])
}

func (c *checker) challenge(step *course.Step) {
	place := "step/" + step.ID
	verdict := course.Grade(step, step.Task.Solution, c.seed, c.newLab)
	c.show()
	switch missed := slices.Index(verdict.Met, false); {
	case verdict.Err != nil:
		c.fail(place, "the solution does not run on seed %d: %v", verdict.Seed, verdict.Err)
	case missed >= 0:
		c.fail(place, "the solution does not meet goal %s on seed %d. Untrue at the end: %v",
			step.Goals[missed].ID, verdict.Seed, verdict.Unmet[missed])
	default:
		c.filled(place, step.Outcome[course.English], verdict.Outcome[course.English])
	}
	c.mustFail(step, place, "an empty answer", "")
	if step.Task.Starter != "" {
		c.mustFail(step, place, "the starter", step.Task.Starter)
	}
	for i, answer := range step.Task.Wrong {
		c.mustFail(step, fmt.Sprintf("%s wrong/%d", step.ID, i), "this wrong answer", answer)
	}
}

// mustFail wants an answer to fail on its goals, not on a slip in its script.
func (c *checker) mustFail(step *course.Step, place, name, answer string) {
	c.count()
	if verdict := course.Grade(step, answer, c.seed, c.newLab); verdict.Err != nil {
		c.fail(place, "%s does not run: %v", name, verdict.Err)
	} else if verdict.Passed {
		c.fail(place, "%s passes", name)
	} else if answer == step.Task.Starter { // Others may leave out a client, whose figures are then -1.
		for i, missed := range verdict.Missed {
			c.filled(place, step.Goals[i].Missed[course.English], missed[course.English])
		}
	}
}

// cause wants the alert to be true, and the repair to be a sound challenge.
func (c *checker) cause(cause *course.Cause) {
	place := "step/" + cause.Repair.ID
	lab := c.newLab(c.seed)
	player := course.NewPlayer(c.lesson, lab)
	if _, err := player.Run(cause.Setup(c.seed)); err != nil {
		c.fail(place, "the set-up: %v", err)
		return
	}
	if absent := course.Failing(lab, cause.Symptoms); len(absent) > 0 {
		c.fail(place, "the set-up does not bring about %v", absent)
	}
	for _, text := range append([]course.HTML{c.lesson.Incident.Alert}, cause.Repair.Hints...) {
		c.filled(place, text[course.English], player.Fill(text[course.English]))
	}
	c.challenge(&cause.Repair)
}
