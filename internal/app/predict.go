package app

import (
	"github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/glasslog/glasslog/internal/app/words"
	"github.com/glasslog/glasslog/internal/course"
	"github.com/glasslog/glasslog/internal/progress"
)

// choices offers the answers to a prediction, which stands once the learner has gone on.
func (g *lessonGuide) choices(step *course.Step, state *stepState) app.UI {
	var buttons []app.UI
	for _, choice := range step.Choices {
		choose := func() {
			state.choice = choice.ID
			g.note(func(l *progress.Lesson) { l.Choose(step.ID, choice.ID) })
		}
		buttons = append(buttons, g.w.button("choice-"+step.ID+"-"+choice.ID, g.at == g.furthest || state.choice == "", choose).
			Class("choice").Aria("pressed", state.choice == choice.ID).Body(g.markup("span", choice.Text)))
	}
	return app.Div().Class("choices").Role("group").Aria("label", g.w.say(words.YourPrediction)).Body(buttons...)
}

// reveal sets a prediction beside what the run did.
func (g *lessonGuide) reveal(step *course.Step) app.UI {
	prediction := g.lesson.Step(step.Reveals)
	if prediction == nil {
		return nil
	}
	w, chosen := g.w, g.steps[prediction.ID].choice
	var predicted app.UI
	for _, choice := range prediction.Choices {
		if choice.ID == chosen {
			predicted = g.markup("div", choice.Text)
		}
	}
	if predicted == nil { // the learner came straight to this step
		return app.Div().ID("reveal").Class("box", "tinted").Body(
			span("label", w.say(words.WhatHappened)), app.Div().Class("outcome").Body(g.markup("div", step.Outcome)),
		)
	}
	tone, verdict := "failure", words.YouWereWrong
	if g.player().Right(prediction) == chosen {
		tone, verdict = "success", words.YouWereRight
	}
	return app.Div().ID("reveal").Class("box", "tinted").Body(
		app.Div().Class("row", "spread").Body(span("label", w.say(words.YouPredicted)), span("badge "+tone, w.say(verdict))),
		predicted,
		span("label", w.say(words.WhatHappened)),
		app.Div().Class("outcome", tone).Body(g.markup("div", step.Outcome)),
	)
}
