package course

import (
	"errors"
	"fmt"
	"slices"
)

// These mark a Verdict's error that did not come from a line of the answer.
var (
	ErrSetup = errors.New("the challenge's set-up")
	ErrTrial = errors.New("the trial after the answer")
)

// NewLab makes a lab in which nothing has run.
type NewLab func(seed uint64) Lab

// Comparison is the end of a run and of its counter-run.
type Comparison struct {
	Original, Changed []int64 // one figure for each of the Counter's Rows
	Outcome           HTML    // the step's, filled from the counter-run
	AsExpected        bool    // the counter-run ended as the lesson says
}

// RunCounter plays a Compare step: its base script, and then the changed one, in new labs.
func RunCounter(step *Step, seed uint64, newLab NewLab) (Comparison, error) {
	var c Comparison
	var err error
	if c.Original, err = figuresAfter(newLab(seed), step.Counter.Base, step.Counter.Rows); err != nil {
		return c, fmt.Errorf("original run: %w", err)
	}
	lab := newLab(seed)
	if c.Changed, err = figuresAfter(lab, step.Counter.Script(), step.Counter.Rows); err != nil {
		return c, fmt.Errorf("counter-run: %w", err)
	}
	c.Outcome = fillFrom(lab, step.Outcome)
	c.AsExpected, err = holdAll(lab, step.Counter.Expect)
	return c, err
}

func figuresAfter(lab Lab, script string, rows []Row) ([]int64, error) {
	if _, err := lab.Run(script); err != nil {
		return nil, err
	}
	figures := make([]int64, len(rows))
	for i, row := range rows {
		var err error
		if figures[i], err = lab.Figure(row.Figure); err != nil {
			return nil, err
		}
	}
	return figures, nil
}

// Verdict is how an answer to a challenge fared: on the first seed where it failed, or else on
// the last. That run is in the last lab that Grade made.
type Verdict struct {
	Passed  bool
	Met     []bool    // one for each of the step's Goals
	Unmet   [][]Unmet // for each goal that was not met, its conditions that are untrue at the end
	Missed  []HTML    // for each goal that was not met, its Missed, filled from the run
	Seed    uint64
	Script  string // the whole run, to replay with Seed
	Output  string // what the answer and the trial printed
	Outcome HTML   // the step's, filled from the run; nil unless Passed
	// Err is why the run stopped early. For a mistake in the answer, it names the answer's line.
	Err error
}

// Graded is the one challenge that stands for a lesson of any kind: its last, the repair of the cause
// that the seed picks or, for want of either, its own steps.
func (l *Lesson) Graded(seed uint64) Step {
	if incident := l.Incident; incident != nil {
		repair := incident.Cause(seed).Repair
		repair.Body = incident.Alert
		return repair
	}
	whole := Step{Task: &Task{Setup: l.Setup, Solution: l.ActionsBefore(len(l.Steps))}}
	for _, step := range slices.Backward(l.Steps) {
		if step.Kind == Challenge {
			return step
		}
		whole.Body, whole.Goals = step.Body, slices.Concat(step.Goals, whole.Goals)
	}
	return whole
}

// Grade tries an answer to a Challenge step on the task's seeds, from the given one up.
func Grade(step *Step, answer string, seed uint64, newLab NewLab) Verdict {
	verdict := try(step, answer, seed, newLab(seed))
	for n := 1; n < step.Task.Seeds && verdict.Passed; n++ {
		seed++
		verdict = try(step, answer, seed, newLab(seed))
	}
	return verdict
}

func try(step *Step, answer string, seed uint64, fresh Lab) Verdict {
	lab := &trialLab{Lab: fresh}
	j := newJudge(lab, step.Goals)
	v := Verdict{Seed: seed}
	v.Output, v.Err = playTask(j, lab, step, answer, seed)
	v.Script = lab.Script()
	for _, goal := range step.Goals {
		var unmet []Unmet
		var missed HTML
		if !j.met[goal.ID] && v.Err == nil {
			unmet, missed = Failing(lab, goal.When), fillFrom(lab, goal.Missed)
		}
		v.Met, v.Unmet, v.Missed = append(v.Met, j.met[goal.ID]), append(v.Unmet, unmet), append(v.Missed, missed)
	}
	if v.Passed = v.Err == nil && len(j.met) == len(step.Goals); v.Passed {
		v.Outcome = fillFrom(lab, step.Outcome)
	}
	return v
}

// playTask runs the three scripts apart, so that an answer cannot quote or comment out the trial.
func playTask(j *judge, lab *trialLab, step *Step, answer string, seed uint64) (string, error) {
	if _, err := lab.Run(Draw(step.Task.Setup, seed)); err != nil {
		return "", fmt.Errorf("%w: %w", ErrSetup, err)
	}
	output, err := j.run(answer)
	if err == nil {
		err = lab.begin(step)
	}
	if err != nil {
		return output, err
	}
	more, err := j.run(Draw(step.Task.Trial, seed))
	if err != nil {
		return output + more, fmt.Errorf("%w: %w", ErrTrial, err)
	}
	return output + more, j.look(true)
}
