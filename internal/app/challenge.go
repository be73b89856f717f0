package app

import (
	"errors"
	"fmt"
	"strings"

	"github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/glasslog/glasslog/internal/app/session"
	"github.com/glasslog/glasslog/internal/app/words"
	"github.com/glasslog/glasslog/internal/course"
)

// challenge is an editor for the learner's script, and the verdict on it.
func (g *lessonGuide) challenge(step *course.Step, state *stepState) []app.UI {
	w, task := g.w, step.Task
	edit := func(ctx app.Context, _ app.Event) { state.answer = ctx.JSSrc().Get("value").String() }
	passed := state.verdict != nil && state.verdict.Passed
	return []app.UI{
		g.goals(step, func(i int) bool { return state.verdict != nil && state.verdict.Met[i] }),
		app.Div().Class("action").Body(
			app.Label().For("answer").Class("label").Text(w.say(words.YourAnswer)),
			codeArea("answer").Rows(max(6, strings.Count(state.answer, "\n")+3)).Text(state.answer).
				OnInput(edit, app.EventScope(fmt.Sprintf("%p", state))),
			w.button("check-"+step.ID, !w.session.Busy(), func() { g.grade(step, state) }).
				Class("button", only(!passed, "primary")).Text(w.say(words.CheckAnswer)),
			fold(w.say(words.AroundAnswer), task.Setup+w.say(words.YourScriptHere)+"\n"+task.Trial),
		),
		app.Div().ID("verdict").Role("status").DataSet("passed", passed).Body(g.verdict(step, state.verdict)),
		g.hints(step, state),
		optional(state.hints == len(step.Hints), fold(w.say(words.ShowSolution), task.Solution)),
	}
}

func (g *lessonGuide) grade(step *course.Step, state *stepState) {
	state.verdict = nil
	answer := state.answer
	g.w.session.Aside(func(newLab course.NewLab) {
		verdict := course.Grade(step, answer, g.lesson.Seed, newLab)
		if !errors.Is(verdict.Err, session.ErrStopped) {
			state.verdict = &verdict
		}
	}, func(runs []*session.Run) {
		state.runs = runs[len(runs)-1:]
		g.bringIntoView("verdict")
	})
}

func (g *lessonGuide) verdict(step *course.Step, verdict *course.Verdict) app.UI {
	w := g.w
	switch {
	case verdict == nil:
		return nil
	case verdict.Passed:
		return app.Div().Class("box", "tinted").Body(
			app.P().Class("outcome", "success").Text(w.say(words.Passed, max(1, step.Task.Seeds))),
			g.markup("div", verdict.Outcome),
		)
	}
	var cause app.UI
	if verdict.Err != nil {
		cause = listing(verdict.Err.Error())
	}
	return app.Div().Class("box", "tinted").Body(
		app.P().Class("outcome", "failure").Text(w.say(words.NotPassed, verdict.Seed)), cause,
	)
}
