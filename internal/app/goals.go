package app

import (
	"github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/glasslog/glasslog/internal/app/words"
	"github.com/glasslog/glasslog/internal/course"
)

func (g *lessonGuide) goals(step *course.Step, met func(goal int) bool) app.UI {
	var items []app.UI
	for i, goal := range step.Goals {
		mark, status := "○", words.GoalOpen
		if met(i) {
			mark, status = "✓", words.GoalMet
		}
		items = append(items, app.Li().Class(only(met(i), "met")).Body(
			span("mark", mark).Role("img").Aria("label", g.w.say(status)),
			g.markup("span", goal.Text),
		))
	}
	return app.Div().Class("box").Body(
		span("label", g.w.say(words.Goals)),
		app.Ul().Class("goals").Aria("live", "polite").Body(items...),
	)
}

func (g *lessonGuide) actions(step *course.Step, state *stepState) app.UI {
	var buttons []app.UI
	for i, action := range step.Actions {
		suggested := i == state.pressed && !g.player().Done(step)
		buttons = append(buttons, g.w.action(step.ID+"-"+action.ID, g.text(action.Label), action.Script, suggested, func() { state.pressed = i + 1 }))
	}
	return app.Div().Class("stack").Body(buttons...)
}

// hints gives out a step's hints one at a time.
func (g *lessonGuide) hints(step *course.Step, state *stepState) app.UI {
	if len(step.Hints) == 0 {
		return nil
	}
	var given []app.UI
	for _, hint := range step.Hints[:state.hints] {
		given = append(given, app.Div().Class("box", "tinted").Body(g.markup("div", hint)))
	}
	label := words.Hint
	if state.hints > 0 {
		label = words.AnotherHint
	}
	more := func() { state.hints = min(state.hints+1, len(step.Hints)) }
	return app.Div().Class("hints").Body(
		app.Div().Aria("live", "polite").Body(given...),
		g.w.button("hint-"+step.ID, state.hints < len(step.Hints), more).Class("button").Text(g.w.say(label)),
	)
}
