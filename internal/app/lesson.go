package app

import (
	"github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/glasslog/glasslog/internal/app/session"
	"github.com/glasslog/glasslog/internal/app/words"
	"github.com/glasslog/glasslog/internal/course"
)

var phases = []struct {
	kind course.Kind
	name words.Phrase
}{
	{course.Predict, words.Predict},
	{course.Act, words.Act},
	{course.Explain, words.Explain},
	{course.Compare, words.Compare},
	{course.Challenge, words.Challenge},
}

// lessonGuide is a lesson's column. It shows one step at a time, and the closing box after
// the last. The player alone says whether a goal is met.
type lessonGuide struct {
	w        *workbench
	lesson   *course.Lesson
	at       int
	furthest int
	steps    map[string]*stepState
}

// stepState is what the learner has done in a step.
type stepState struct {
	choice     string
	pressed    int // one past the action pressed last
	hints      int
	answer     string
	runs       []*session.Run // those of a comparison or of the latest answer
	comparison *course.Comparison
	verdict    *course.Verdict
	err        error
}

func newLessonGuide(w *workbench) *lessonGuide {
	w.session.Follow(w.Lesson)
	g := &lessonGuide{w: w, lesson: w.Lesson, steps: map[string]*stepState{}}
	for _, step := range g.lesson.Steps {
		g.steps[step.ID] = &stepState{}
		if step.Task != nil {
			g.steps[step.ID].answer = step.Task.Starter
		}
	}
	return g
}

// player is that of the branch which the learner is on.
func (g *lessonGuide) player() *course.Player { return g.w.session.Main().Player }

func (g *lessonGuide) text(t course.Text) string { return t[string(g.w.Language)] }

// markup inserts a lesson's own HTML, with the run's figures filled in.
func (g *lessonGuide) markup(tag string, html course.HTML) app.UI {
	return app.Raw("<" + tag + ` class="prose">` + g.player().Fill(html[string(g.w.Language)]) + "</" + tag + ">")
}

func (g *lessonGuide) render() app.UI {
	w := g.w
	id, title, body := "end", w.say(words.InProduction), g.closing
	if g.at < len(g.lesson.Steps) {
		step := &g.lesson.Steps[g.at]
		id, title, body = step.ID, g.text(step.Title), func() []app.UI { return g.step(step) }
	}
	return app.Section().ID("guide").Class("guide").DataSet("step", id).Body(
		app.Header().Body(
			app.P().Class("label").Text(w.say(words.Chapter, g.lesson.Chapter, g.text(g.lesson.ChapterTitle))),
			app.H1().Text(g.text(g.lesson.Title)),
		),
		g.progress(),
		app.H2().ID("step-title").TabIndex(-1).Text(title),
		app.Div().Class("stack").Body(body()...),
		g.footer(),
	)
}

func (g *lessonGuide) step(step *course.Step) []app.UI {
	state := g.steps[step.ID]
	body := g.markup("div", step.Body)
	switch step.Kind {
	case course.Predict:
		return []app.UI{body, g.choices(step, state)}
	case course.Act:
		return []app.UI{body, g.goals(step, func(i int) bool { return g.player().Met(step.Goals[i].ID) }), g.actions(step, state), g.hints(step, state)}
	case course.Compare:
		return append([]app.UI{body}, g.compare(step, state)...)
	case course.Challenge:
		return append([]app.UI{body}, g.challenge(step, state)...)
	}
	return []app.UI{g.reveal(step), body}
}

// progress has a bar for each kind of step, with a part for each step of that kind.
func (g *lessonGuide) progress() app.UI {
	var bars []app.UI
	for _, phase := range phases {
		var parts []app.UI
		current := false
		for i, step := range g.lesson.Steps {
			if step.Kind == phase.kind {
				parts = append(parts, app.I().Class(only(i <= g.at, "reached")))
				current = current || i == g.at
			}
		}
		if len(parts) > 0 {
			bars = append(bars, app.Div().Class(only(current, "current")).Body(app.Div().Body(parts...), app.Text(g.w.say(phase.name))))
		}
	}
	total := len(g.lesson.Steps) + 1
	return app.Div().Class("progress").Role("img").Aria("label", g.w.say(words.StepOf, g.at+1, total)).Body(bars...)
}

// obstacle says what the learner must do before going on, if anything.
func (g *lessonGuide) obstacle(step *course.Step) string {
	state := g.steps[step.ID]
	switch {
	case step.Kind == course.Predict && state.choice == "":
		return g.w.say(words.ChooseFirst)
	case step.Kind == course.Act && !g.player().Done(step):
		return g.w.say(words.MeetGoalsFirst)
	case step.Kind == course.Compare && state.comparison == nil:
		return g.w.say(words.CompareFirst)
	}
	return ""
}

func (g *lessonGuide) footer() app.UI {
	w, steps := g.w, g.lesson.Steps
	var next, note app.UI
	if g.at < len(steps) {
		step, title := &steps[g.at], w.say(words.InProduction)
		if g.at+1 < len(steps) {
			title = g.text(steps[g.at+1].Title)
		}
		obstacle := g.obstacle(step)
		verdict := g.steps[step.ID].verdict
		earned := obstacle == "" && (step.Kind != course.Challenge || verdict != nil && verdict.Passed)
		next = w.button("next", obstacle == "" && !w.session.Busy(), func() { g.goTo(g.at + 1) }).
			Class("button", "wide", only(earned, "primary")).Text(w.say(words.Next, title))
		note = span("label", obstacle)
	}
	return app.Footer().Body(
		next,
		app.Div().Class("row").Body(
			w.button("back", g.at > 0, func() { g.goTo(g.at - 1) }).Class("link").Text(w.say(words.Back)),
			w.button("start-over", true, w.startOver).Class("link").Text(w.say(words.StartOver)),
			note,
		),
	)
}

func (g *lessonGuide) goTo(step int) {
	g.at, g.furthest = step, max(g.furthest, step)
	if step < len(g.lesson.Steps) {
		g.w.session.Show(g.w.session.Main())
	}
	g.w.ctx.Defer(func(app.Context) {
		app.Window().GetElementByID("guide").Set("scrollTop", 0)
		app.Window().GetElementByID("step-title").Call("focus")
	})
}

// bringIntoView scrolls to a result, if there is one, once it is drawn.
func (g *lessonGuide) bringIntoView(id string) {
	g.w.ctx.Defer(func(app.Context) {
		if element := app.Window().GetElementByID(id); element.Truthy() {
			element.Call("scrollIntoView", map[string]any{"block": "nearest"})
		}
	})
}

func (g *lessonGuide) closing() []app.UI {
	site := g.w.Site
	onward := app.A().Href(site.Base).Text(g.w.say(words.AllLessons))
	for i := 1; i < len(site.Lessons); i++ {
		if next := &site.Lessons[i]; site.Lessons[i-1].ID == g.lesson.ID {
			onward = app.A().Href(site.lessonPath(next)).Text(g.w.say(words.NextLesson, g.text(next.Title)))
		}
	}
	return []app.UI{g.markup("div", g.lesson.Production), onward.Class("button", "primary", "wide")}
}

// banner names the run on the stage, when that is not the lesson's own.
func (g *lessonGuide) banner() app.UI {
	w := g.w
	if w.session.Shown() == w.session.Main() {
		return nil
	}
	name := w.say(words.ARunApart)
	for _, step := range g.lesson.Steps {
		for i, run := range g.steps[step.ID].runs {
			if run != w.session.Shown() {
				continue
			}
			name = w.say(words.YourAnswersRun)
			if step.Counter != nil {
				name = g.columnNames(step.Counter)[i]
			}
		}
	}
	return app.Div().Class("banner").Body(
		app.Strong().Text(w.say(words.Showing, name)),
		w.button("show-main", true, func() { w.session.Show(w.session.Main()) }).Class("link").Text(w.say(words.BackToYourRun)),
	)
}
