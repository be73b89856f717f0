package course

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/glasslog/glasslog/internal/core/sim"
)

// Lab is what the course needs of a simulator. *sim.Lab has it.
type Lab interface {
	Run(script string) (output string, err error)
	Holds(condition string) (bool, error)
	Figure(name string) (int64, error)
	Script() string
}

// judge runs commands and latches goals.
//
// It looks before and after each command and, while time passes, at fixed distances from the
// last command that was not a wait. So it does not matter how waits are cut up: a page that
// waits a frame at a time looks at the same instants as a test that waits once.
type judge struct {
	lab    Lab
	goals  []Goal
	met    map[string]bool
	onMet  func(Goal) error
	waited time.Duration // since the last command that was not a wait
	lookAt time.Duration // the value of waited at which to look next
}

// Looks are lookEvery apart at first, and then one part in lookSpread of the time waited, so
// that a wait of hours takes hundreds of them.
const (
	lookEvery  = 100 * time.Millisecond
	lookSpread = 64
)

func newJudge(lab Lab, goals []Goal) *judge {
	return &judge{lab: lab, goals: goals, met: map[string]bool{}, lookAt: lookEvery}
}

func (j *judge) run(script string) (string, error) {
	var output strings.Builder
	for _, command := range Commands(script) {
		var err error
		if command.Wait > 0 {
			err = j.wait(command.Wait, &output)
		} else {
			err = j.command(command.Text, &output)
		}
		if err != nil {
			return output.String(), atLine(err, command.Line)
		}
	}
	return output.String(), nil
}

func (j *judge) command(text string, output *strings.Builder) error {
	if err := j.look(false); err != nil {
		return err
	}
	printed, err := j.lab.Run(text)
	output.WriteString(printed)
	if err != nil {
		return err
	}
	j.waited, j.lookAt = 0, lookEvery
	return j.look(false)
}

func (j *judge) wait(left time.Duration, output *strings.Builder) error {
	for left > 0 {
		part := left
		watching := len(j.met) < len(j.goals)
		if watching {
			part = min(left, j.lookAt-j.waited)
		}
		printed, err := j.lab.Run("lab wait " + part.String())
		output.WriteString(printed)
		if err != nil {
			return err
		}
		left -= part
		j.waited += part
		if watching && j.waited == j.lookAt {
			j.lookAt += max(lookEvery, (j.waited / lookSpread).Truncate(lookEvery))
			if err := j.look(false); err != nil {
				return err
			}
		}
	}
	return nil
}

// look latches each goal whose turn has come and whose conditions hold.
func (j *judge) look(atEnd bool) error {
	blocked := false
	for _, goal := range j.goals {
		if j.met[goal.ID] || blocked && !goal.Anytime {
			continue
		}
		met := false
		if atEnd || !goal.AtEnd {
			var err error
			if met, err = holdAll(j.lab, goal.When); err != nil {
				return fmt.Errorf("goal %s: %w", goal.ID, err)
			}
		}
		if !met {
			blocked = blocked || !goal.Anytime
			continue
		}
		j.met[goal.ID] = true
		if j.onMet != nil {
			if err := j.onMet(goal); err != nil {
				return fmt.Errorf("goal %s: %w", goal.ID, err)
			}
		}
	}
	return nil
}

func holdAll(lab Lab, conditions []string) (bool, error) {
	for _, condition := range conditions {
		if holds, err := lab.Holds(condition); err != nil || !holds {
			return false, err
		}
	}
	return true, nil
}

// atLine makes the error of one command name that command's line in the whole script.
func atLine(err error, line int) error {
	if mistake, ok := errors.AsType[*sim.ScriptError](err); ok {
		mistake.Line += line - 1
	} else if unmet, ok := errors.AsType[*sim.ExpectError](err); ok {
		unmet.Line += line - 1
	}
	return err
}
