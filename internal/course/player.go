package course

import "slices"

// Player follows one run of a lesson, and judges the goals of its Act steps and its predictions.
type Player struct {
	lesson *Lesson
	judge  *judge
	kept   map[Placeholder]int64 // figures as they were when a goal was met
	right  map[string]string     // by Predict step, the choice that came true
}

// NewPlayer follows a lab in which nothing has run. Give Run the lesson's Setup to begin, or
// the Script of an earlier lab with the same seed to resume it with the same goals met.
func NewPlayer(lesson *Lesson, lab Lab) *Player {
	var goals []Goal
	for _, step := range lesson.Steps {
		if step.Kind == Act {
			goals = append(goals, step.Goals...)
		}
	}
	p := &Player{
		lesson: lesson,
		judge:  newJudge(lab, goals),
		kept:   map[Placeholder]int64{},
		right:  map[string]string{},
	}
	p.judge.onMet = p.keep
	return p
}

// Run is the lab's Run, with goals judged on the way. Every command must go through it.
func (p *Player) Run(script string) (output string, err error) { return p.judge.run(script) }

// Met reports whether a goal of an Act step has been met.
func (p *Player) Met(goal string) bool { return p.judge.met[goal] }

// Done reports whether every goal of an Act step has been met.
func (p *Player) Done(step *Step) bool {
	for _, goal := range step.Goals {
		if !p.Met(goal.ID) {
			return false
		}
	}
	return true
}

// Reached reports whether every Act step before the step with an index is done.
func (p *Player) Reached(index int) bool {
	return !slices.ContainsFunc(p.lesson.Steps[:index], func(step Step) bool { return step.Kind == Act && !p.Done(&step) })
}

// Beyond reports whether a goal of a step after the one with an index has been met.
func (p *Player) Beyond(index int) bool {
	return slices.ContainsFunc(p.lesson.Steps[min(index+1, len(p.lesson.Steps)):], func(step Step) bool {
		return slices.ContainsFunc(step.Goals, func(goal Goal) bool { return p.Met(goal.ID) })
	})
}

// Right returns the id of the choice of a Predict step that came true, or "" if none has.
func (p *Player) Right(step *Step) string { return p.right[step.ID] }

// Fill replaces the placeholders in one language of an HTML with figures from this run.
func (p *Player) Fill(html string) string {
	return fill(html, func(at Placeholder) (int64, bool) {
		if at.Goal != "" {
			n, ok := p.kept[at]
			return n, ok
		}
		n, err := p.judge.lab.Figure(at.Figure)
		return n, err == nil
	})
}

// keep notes what the lesson says about the moment at which a goal is met.
func (p *Player) keep(goal Goal) error {
	for i := range p.lesson.Steps {
		step := &p.lesson.Steps[i]
		if step.SettledBy == goal.ID {
			if err := p.settle(step); err != nil {
				return err
			}
		}
		// Every language has the same placeholders.
		for _, text := range step.Markup() {
			for _, at := range Placeholders(text[English]) {
				if at.Goal != goal.ID {
					continue
				}
				n, err := p.judge.lab.Figure(at.Figure)
				if err != nil {
					return err
				}
				p.kept[at] = n
			}
		}
	}
	return nil
}

func (p *Player) settle(step *Step) error {
	for _, choice := range step.Choices {
		holds, err := holdAll(p.judge.lab, choice.When)
		if err != nil {
			return err
		}
		if holds {
			p.right[step.ID] = choice.ID
			return nil
		}
	}
	return nil
}
