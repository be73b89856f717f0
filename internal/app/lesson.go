package app

import (
	"cmp"
	"slices"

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
	narrator
	at          int
	furthest    int
	unknownStep string // that the address names
	steps       map[string]*stepState
}

// stepState is what the learner has done in a step.
type stepState struct {
	choice     string
	pressed    int // one past the action pressed last
	hints      int
	answer     string
	runs       []*session.Run // those of a comparison or of the latest answer
	solution   *session.Run   // its latest playing
	comparison *course.Comparison
	verdict    *course.Verdict
	err        error
}

func newLessonGuide(w *workbench) *lessonGuide {
	g := &lessonGuide{narrator: narrator{w, w.Lesson}, steps: map[string]*stepState{}}
	noted := g.noted()
	for _, step := range g.lesson.Steps {
		state := &stepState{}
		if slices.ContainsFunc(step.Choices, func(c course.Choice) bool { return c.ID == noted.Choices[step.ID] }) {
			state.choice = noted.Choices[step.ID]
		}
		if step.Task != nil {
			state.answer = cmp.Or(noted.Answers[step.ID], step.Task.Starter)
		}
		g.steps[step.ID] = state
	}
	g.arrive(g.addressedStep())
	w.session.Follow(g.lesson)
	w.session.Type(g.lesson.ActionsBefore(g.at))
	return g
}

func (g *lessonGuide) render() app.UI {
	w := g.w
	var body []app.UI
	switch {
	case w.session.Busy() && !g.player().Reached(g.at):
		body = []app.UI{app.P().Class("label").Role("status").Text(w.say(words.CatchingUp))}
	case g.at < len(g.lesson.Steps):
		step := &g.lesson.Steps[g.at]
		// A challenge has a cluster of its own, which its text describes.
		body = append(g.step(step), optional(step.Kind != course.Challenge, g.scaled(g.at == 0)))
	default:
		body = append([]app.UI{g.standing()}, g.closing()...)
	}
	place := w.say(words.StepOf, g.at+1, len(g.lesson.Steps)+1)
	if g.lesson.Kind == course.PlainLesson {
		place = w.Language.LabelOf(g.lesson) + " · " + place
	}
	return app.Section().ID("guide").Class("guide").DataSet("step", g.stepID(g.at)).Body(
		g.header(place),
		g.phases(),
		app.H2().ID("step-title").TabIndex(-1).Text(g.title(g.at)),
		app.Div().Class("stack").Body(append([]app.UI{
			optional(g.unknownStep != "", app.P().Class("failure").Role("alert").Text(w.say(words.NoSuchStep, shorten(g.unknownStep, 40)))),
		}, body...)...),
		g.footer(),
	)
}

func (g *lessonGuide) title(index int) string {
	if index == len(g.lesson.Steps) {
		return g.w.say(words.InProduction)
	}
	return g.text(g.lesson.Steps[index].Title)
}

func (g *lessonGuide) step(step *course.Step) []app.UI {
	state := g.steps[step.ID]
	body := []app.UI{g.markup("div", step.Body)}
	switch step.Kind {
	case course.Predict:
		return append(body, g.choices(step, state))
	case course.Act:
		return append(body, g.act(step, state)...)
	case course.Compare:
		return append(body, g.compare(step, state)...)
	case course.Challenge:
		return append(body, g.challenge(step, state)...)
	}
	return append([]app.UI{g.reveal(step)}, body...)
}

// phases has a bar for each kind of step, with a part for each step of that kind. It leads to the first.
func (g *lessonGuide) phases() app.UI {
	var bars []app.UI
	for _, phase := range phases {
		var parts []app.UI
		first, current := "", false
		for i, step := range g.lesson.Steps {
			if step.Kind == phase.kind {
				parts = append(parts, app.I().Class(only(i <= g.at, "reached")))
				first, current = cmp.Or(first, step.ID), current || i == g.at
			}
		}
		if len(parts) > 0 {
			bars = append(bars, app.A().Href(g.w.Site.stepPath(g.lesson, first)).Aria("current", current).
				Body(app.Div().Body(parts...), app.Text(g.w.say(phase.name))))
		}
	}
	return app.Nav().Class("progress").Aria("label", g.w.say(words.PartsOfLesson)).Body(bars...)
}

// standing says, at the end, whether the lesson counts as done.
func (g *lessonGuide) standing() app.UI {
	site := g.w.Site
	if open := g.openChallenge(g.noted()); open != nil && !g.noted().Done {
		return app.P().Body(app.A().Href(site.stepPath(g.lesson, open.ID)).Text(g.w.say(words.ChallengeIsLeft)))
	}
	done, all := site.tally()
	return optional(g.lesson.Kind == course.PlainLesson, app.P().Class("outcome", "success").Text(g.w.say(words.Finished, done, all)))
}

// obstacle says what the learner must do before going on, if anything.
func (g *lessonGuide) obstacle(step *course.Step) string {
	state := g.steps[step.ID]
	switch {
	case g.at < g.furthest:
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
	w := g.w
	var next, redo, note app.UI
	if g.at < len(g.lesson.Steps) {
		step, label := &g.lesson.Steps[g.at], words.Next
		obstacle := g.obstacle(step)
		if step.Kind == course.Challenge && !slices.Contains(g.noted().Passed, step.ID) {
			label = words.SkipChallenge
		}
		next = w.button("next", obstacle == "" && !w.session.Busy(), func() { g.goTo(g.at + 1) }).
			Class("button", "wide", only(obstacle == "" && label == words.Next, "primary")).Text(w.say(label, g.title(g.at+1)))
		redo = optional(step.Kind == course.Act, w.button("redo", true, g.rebuild).Class("link").Text(w.say(words.RedoStep)))
		note = span("label", obstacle)
	} else {
		next = g.onward()
	}
	return app.Footer().Body(
		next,
		app.Div().Class("row").Body(
			w.button("back", g.at > 0, func() { g.goTo(g.at - 1) }).Class("link").Text(w.say(words.Back)),
			w.button("start-over", true, g.startOver).Class("link").Text(w.say(words.StartOver)),
			redo,
			note,
		),
	)
}

// banner names the run on the stage, when that is not the lesson's own.
func (g *lessonGuide) banner() app.UI {
	w := g.w
	if w.session.Shown() == w.session.Main() {
		return nil
	}
	name := w.say(words.ARunApart)
	for _, step := range g.lesson.Steps {
		if g.steps[step.ID].solution == w.session.Shown() {
			name = w.say(words.SolutionsRun)
		}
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
