package check

import (
	"slices"
	"strings"
	"time"

	"github.com/glasslog/glasslog/internal/course"
)

// idle makes sure that doing nothing meets no goal. It reports whether the set-up runs.
func (c *checker) idle() bool {
	player := course.NewPlayer(c.lesson, c.newLab(c.seed))
	if _, err := player.Run(c.lesson.Setup + "lab wait 20s"); err != nil {
		c.fail("setup", "the set-up: %v", err)
		return false
	}
	for _, step := range c.lesson.Steps {
		for _, goal := range step.Goals {
			if player.Met(goal.ID) {
				c.fail("goal/"+goal.ID, "goal %s is met by doing nothing", goal.ID)
			}
		}
	}
	return true
}

// solution presses the buttons as the page does, and reads each step when the learner would. The
// script that this leaves in the lab must replay to the same text. It reports whether it got through.
func (c *checker) solution() bool {
	lab := c.newLab(c.seed)
	player := course.NewPlayer(c.lesson, lab)
	_, err := player.Run(c.lesson.Setup)
	for i := 0; i < len(c.lesson.Steps) && err == nil; i++ {
		step := &c.lesson.Steps[i]
		for _, text := range textsOf(step) {
			c.filled("step/"+step.ID, text, player.Fill(text))
		}
		if untrue := course.Failing(lab, step.Expect); len(untrue) > 0 {
			c.fail("step/"+step.ID, "step %s expects %v", step.ID, untrue)
		}
		if step.Kind == course.Act && !c.act(step, player, lab) {
			return false
		}
	}
	c.show()
	replay := course.NewPlayer(c.lesson, c.newLab(c.seed))
	if err == nil {
		_, err = replay.Run(lab.Script())
	}
	if err != nil {
		c.fail("setup", "the solution does not replay: %v", err)
		return false
	}
	for i := range c.lesson.Steps {
		c.sameInReplay(&c.lesson.Steps[i], player, replay)
	}
	return true
}

// textsOf leaves out an outcome that speaks of another run.
func textsOf(step *course.Step) []string {
	own := *step
	if step.Kind == course.Compare || step.Kind == course.Challenge {
		own.Outcome = nil
	}
	var texts []string
	for _, text := range own.Markup() {
		texts = append(texts, text[course.English]) // every language has the same placeholders
	}
	return texts
}

func (c *checker) act(step *course.Step, player *course.Player, lab course.Lab) bool {
	if player.Done(step) {
		c.fail("step/"+step.ID, "step %s is done before it begins", step.ID)
	}
	for _, action := range step.Actions {
		place := step.ID + " action/" + action.ID
		output, err := press(player, action.Script)
		if err != nil {
			c.fail(place, "action %s: %v", action.ID, err)
			return false
		}
		for _, text := range action.Prints {
			if !strings.Contains(output, text) {
				c.fail(place, "action %s does not print %q, but:\n%.2000s", action.ID, text, output)
			}
		}
	}
	missed := slices.IndexFunc(step.Goals, func(goal course.Goal) bool { return !player.Met(goal.ID) })
	if missed >= 0 {
		goal := step.Goals[missed]
		c.fail("goal/"+goal.ID, "the actions do not meet goal %s. Untrue at their end: %v", goal.ID, course.Failing(lab, goal.When))
	}
	return missed < 0
}

// press cuts each wait into uneven parts, as a page's frames do.
func press(player *course.Player, script string) (string, error) {
	const parts = 7
	var pieces strings.Builder
	for _, command := range course.Commands(script) {
		if command.Wait == 0 {
			pieces.WriteString(strings.TrimSuffix(command.Text, "\n") + "\n")
		}
		part := (command.Wait / parts).Truncate(time.Millisecond) + time.Millisecond
		for left := command.Wait; left > 0; left -= part {
			pieces.WriteString("lab wait " + min(left, part).String() + "\n")
		}
	}
	return player.Run(pieces.String())
}

func (c *checker) sameInReplay(step *course.Step, player, replay *course.Player) {
	place := "step/" + step.ID
	if step.Kind == course.Act && !replay.Done(step) {
		c.fail(place, "step %s is not done in a replay", step.ID)
	}
	switch right := player.Right(step); {
	case step.Kind != course.Predict:
	case right == "":
		c.fail(place, "no choice of step %s comes true", step.ID)
	case step.Right != "" && right != step.Right:
		c.fail(place, "choice %s comes true, not %s", right, step.Right)
	case right != replay.Right(step):
		c.fail(place, "choice %s comes true, but %q in a replay", right, replay.Right(step))
	}
	for _, text := range textsOf(step) {
		if got, want := replay.Fill(text), player.Fill(text); got != want {
			c.fail(place, "a replay reads %q, not %q", got, want)
		}
	}
}
