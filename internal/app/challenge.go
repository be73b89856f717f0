package app

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/glasslog/glasslog/internal/app/session"
	"github.com/glasslog/glasslog/internal/app/words"
	"github.com/glasslog/glasslog/internal/course"
	"github.com/glasslog/glasslog/internal/progress"
)

// challenge is an editor for the learner's script, and the verdict on it.
func (g *lessonGuide) challenge(step *course.Step, state *stepState) []app.UI {
	w, task := g.w, step.Task
	edit := func(ctx app.Context, _ app.Event) { g.write(step, ctx.JSSrc().Get("value").String()) }
	reset := func() {
		app.Window().GetElementByID("answer").Set("value", task.Starter)
		g.write(step, task.Starter)
	}
	around := task.Setup + w.say(words.YourScriptHere) + "\n" + task.Trial
	if course.Draw(around, 0) != around {
		around += w.say(words.RangesVary)
	}
	passed := state.verdict != nil && state.verdict.Passed
	return []app.UI{
		g.judgedGoals(step, state.verdict, true),
		app.Div().Class("action").Body(
			app.Label().For("answer").Class("label").Text(w.say(words.YourAnswer)),
			&editor{Key: fmt.Sprintf("%p", state), Rows: max(6, strings.Count(state.answer, "\n")+3), first: state.answer, edit: edit},
			app.Div().Class("row").Body(
				w.button("check-"+step.ID, !w.session.Busy(), func() { g.grade(step, state) }).
					Class("button", only(!passed, "primary")).Text(w.say(words.CheckAnswer)),
				w.button("reset-"+step.ID, state.answer != task.Starter, reset).Class("link").Text(w.say(words.ResetAnswer)),
			),
			fold(w.say(words.AroundAnswer), around),
		),
		app.Div().ID("verdict").Role("status").DataSet("passed", passed).Body(g.verdict(step, state)),
		g.help(step, state, func() {
			seed := g.lesson.Seed
			state.solution = w.session.Watch(seed, course.Draw(task.Setup, seed)+task.Solution+course.Draw(task.Trial, seed))
			w.showEffect("play-solution-" + step.ID)
		}),
	}
}

// editor is a text area whose content the browser owns. Another Key makes a new one.
type editor struct {
	app.Compo
	Key   string
	Rows  int
	first string
	edit  app.EventHandler
}

func (e *editor) CompoID() string { return e.Key }

func (e *editor) Render() app.UI {
	return codeArea("answer").Rows(e.Rows).Text(e.first).OnInput(e.edit)
}

func (g *lessonGuide) write(step *course.Step, answer string) {
	g.steps[step.ID].answer = answer
	g.note(func(l *progress.Lesson) { l.Answer(step.ID, answer) })
}

func (g *lessonGuide) grade(step *course.Step, state *stepState) {
	state.verdict = nil
	answer := state.answer
	g.w.session.Aside(func(newLab course.NewLab) {
		verdict := course.Grade(step, answer, g.lesson.Seed, newLab)
		if !errors.Is(verdict.Err, session.ErrStopped) {
			state.verdict = &verdict
		}
		if verdict.Passed {
			g.note(func(l *progress.Lesson) { l.Pass(step.ID) })
		}
	}, func(runs []*session.Run) {
		state.runs = runs[len(runs)-1:]
		g.bringIntoView("verdict")
	})
}

func (g *lessonGuide) verdict(step *course.Step, state *stepState) app.UI {
	w, verdict := g.w, state.verdict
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
	finding := w.say(words.DidNotRun)
	if verdict.Err != nil {
		cause = listing(verdict.Err.Error())
	} else {
		missed := step.Goals[slices.Index(verdict.Met, false)]
		finding, cause = w.say(words.NotPassed, verdict.Seed), app.P().Body(app.Text(w.say(words.FirstMissed)), g.markup("span", missed.Text))
	}
	// The buttons outlive a verdict, so they read the latest.
	replay := func() {
		state.runs = []*session.Run{w.session.Watch(state.verdict.Seed, state.verdict.Script)}
		w.showEffect("replay-" + step.ID)
	}
	open := func() { w.ctx.Navigate(w.Site.sandboxAddress(state.verdict.Seed, state.verdict.Script)) }
	return app.Div().Class("box", "tinted").Body(
		app.P().Class("outcome", "failure").Text(finding),
		cause,
		app.Div().Class("row").Body(
			w.button("replay-"+step.ID, !w.session.Busy(), replay).Class("link").Text(w.say(words.ReplayRun)),
			w.button("open-"+step.ID, true, open).Class("link").Text(w.say(words.OpenRun)),
		),
	)
}
