package app

import (
	"strings"

	"github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/glasslog/glasslog/internal/app/words"
	"github.com/glasslog/glasslog/internal/course"
)

// goals is a step's checklist. judge says whether one is met, and may say why not.
func (g narrator) goals(step *course.Step, judge func(goal int) (met bool, why app.UI)) app.UI {
	if len(step.Goals) == 0 {
		return nil
	}
	var items []app.UI
	for i, goal := range step.Goals {
		met, why := judge(i)
		mark, status := "○", words.GoalOpen
		if met {
			mark, status = "✓", words.GoalMet
		}
		items = append(items, app.Li().Class(only(met, "met")).Body(
			span("mark", mark).Role("img").Aria("label", g.w.say(status)),
			app.Div().Body(g.markup("span", goal.Text), why),
		))
	}
	return app.Div().Class("box").Body(
		span("label", g.w.say(words.Goals)),
		app.Ul().Class("goals").Aria("live", "polite").Body(items...),
	)
}

// judgedGoals is the checklist after a verdict, if there is one, with or without the figures that fell short.
func (g narrator) judgedGoals(step *course.Step, verdict *course.Verdict, figures bool) app.UI {
	return g.goals(step, func(i int) (bool, app.UI) {
		if verdict == nil {
			return false, nil
		}
		// A goal of some moment may be untrue at the end for reasons that have nothing to do with its failure.
		if !figures || !step.Goals[i].AtEnd || len(verdict.Unmet[i]) == 0 {
			return verdict.Met[i], nil
		}
		var reasons []string
		for _, unmet := range verdict.Unmet[i] {
			var facts []string
			for _, figure := range course.Figures(unmet.Condition) {
				facts = append(facts, g.w.say(words.FigureWas, figure, unmet.Figures[figure]))
			}
			reasons = append(reasons, g.w.say(words.Needs, unmet.Condition, strings.Join(facts, ", ")))
		}
		exact := app.P().Text(strings.Join(reasons, "\n"))
		if len(verdict.Missed[i]) == 0 {
			return false, app.Div().Class("label", "unmet").Body(exact)
		}
		return false, app.Div().Class("label", "unmet").Body(
			g.markup("span", verdict.Missed[i]), app.Details().Body(app.Summary().Text(g.w.say(words.ExactCheck)), exact))
	})
}

func (g *lessonGuide) act(step *course.Step, state *stepState) []app.UI {
	w, done := g.w, g.player().Done(step)
	var buttons []app.UI
	for i, action := range step.Actions {
		suggested := i == state.pressed && !done
		buttons = append(buttons, w.action(step.ID+"-"+action.ID, g.text(action.Label), action.Script, suggested, func() { state.pressed = i + 1 }))
	}
	return []app.UI{
		g.goals(step, func(i int) (bool, app.UI) { return g.player().Met(step.Goals[i].ID), nil }),
		app.Div().Class("stack").Body(buttons...),
		g.help(step, state, nil),
	}
}

// help gives out a step's hints one at a time and then, if it has a task, the solution.
func (g narrator) help(step *course.Step, state *stepState, playSolution func()) app.UI {
	w, hints := g.w, len(step.Hints)
	most := hints
	if step.Task != nil {
		most++
	}
	if most == 0 {
		return nil
	}
	// An incident's step is named after its cause, which an id must not give away.
	suffix := only(g.lesson.Incident == nil, "-"+step.ID)
	var given []app.UI
	for i, hint := range step.Hints[:min(state.hints, hints)] {
		given = append(given, app.Div().Class("box", "tinted").Body(span("label", w.say(words.HintOf, i+1, hints)), g.markup("div", hint)))
	}
	if state.hints > hints {
		given = append(given, app.Div().ID("solution").Class("box").Body(
			span("label", w.say(words.ShowSolution)),
			listing(step.Task.Solution),
			app.Div().Body(w.button("play-solution"+suffix, !w.session.Busy(), playSolution).Class("button").Text(w.say(words.PlaySolution))),
		))
	}
	label := words.Hint
	if state.hints >= hints && step.Task != nil {
		label = words.RevealSolution
	} else if state.hints > 0 {
		label = words.AnotherHint
	}
	more := func() {
		state.hints = min(state.hints+1, most)
		g.bringIntoView("help")
	}
	return app.Div().ID("help").Class("hints").Body(
		app.Div().Aria("live", "polite").Body(given...),
		w.button("hint"+suffix, state.hints < most, more).Class("button").Text(w.say(label)),
	)
}
