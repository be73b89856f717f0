package app

import (
	"net/url"
	"slices"
	"strings"

	"github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/glasslog/glasslog/internal/course"
	"github.com/glasslog/glasslog/internal/progress"
)

// stepPath is the address of a step. Without one, it is the lesson's.
func (s *Site) stepPath(lesson *course.Lesson, step string) string {
	if step == "" {
		return s.lessonPath(lesson)
	}
	return s.lessonPath(lesson) + "?step=" + url.QueryEscape(step)
}

// addressWatcher tells a guide of each new address within its own page.
type addressWatcher struct {
	app.Compo
	w *workbench
}

func (a *addressWatcher) OnNav(app.Context) {
	guide, ok := a.w.guide.(interface{ navigated() })
	if ok && strings.HasPrefix(app.Window().URL().Path, a.w.Site.lessonPath(a.w.Lesson)) {
		guide.navigated()
		a.w.changed()
	}
}

func (*addressWatcher) Render() app.UI { return app.Span().Hidden(true) }

func addressed(name string) string { return strings.TrimSpace(app.Window().URL().Query().Get(name)) }

// stepID names a step by its index, and the closing box after the last.
func (g *lessonGuide) stepID(index int) string {
	if index == len(g.lesson.Steps) {
		return course.Closing
	}
	return g.lesson.Steps[index].ID
}

// addressedStep is the index of the step that the address names, or else of the first.
func (g *lessonGuide) addressedStep() int {
	id := strings.ToLower(addressed("step"))
	index := slices.IndexFunc(g.lesson.Steps, func(step course.Step) bool { return step.ID == id })
	if id == course.Closing {
		index = len(g.lesson.Steps)
	}
	g.unknownStep = only(index < 0, id)
	return max(index, 0)
}

// goTo changes the address, which the guide then follows.
func (g *lessonGuide) goTo(index int) { g.w.ctx.Navigate(g.w.Site.stepPath(g.lesson, g.stepID(index))) }

// navigated shows the step that the address names, with a run that fits it. Going forward, the
// learner's own run fits however far it has got. Going back, it must not be past the step, and it
// is kept for the learner's return.
func (g *lessonGuide) navigated() {
	to, s := g.addressedStep(), g.w.session
	if to == g.at {
		return
	}
	forward := to > g.at
	g.arrive(to)
	if run := s.Judged(func(p *course.Player) bool { return p.Reached(to) && (forward || !p.Beyond(to)) }); run != nil {
		s.Show(run)
	} else {
		g.rebuild()
	}
	g.focusTitle()
}

// rebuild starts a run that has had every action before this step.
func (g *lessonGuide) rebuild() {
	g.w.session.Load(g.lesson.Seed, g.lesson.Setup+g.lesson.ActionsBefore(g.at))
	for _, step := range g.lesson.Steps[g.at:] {
		g.steps[step.ID].pressed = 0
	}
}

func (g *lessonGuide) arrive(index int) {
	g.at, g.furthest = index, max(g.furthest, index)
	if index > 0 {
		g.note(func(l *progress.Lesson) { l.Step = g.stepID(index) })
	}
}

// note changes the lesson's progress. It is done once every challenge is passed or, if it has
// none, at its end.
func (g *lessonGuide) note(edit func(*progress.Lesson)) {
	g.w.Site.learner().note(g.lesson, func(l *progress.Lesson) {
		edit(l)
		if g.openChallenge(*l) == nil && (len(l.Passed) > 0 || l.Step == course.Closing) {
			l.Done = true
		}
	})
}

func (g *lessonGuide) openChallenge(noted progress.Lesson) *course.Step {
	for i, step := range g.lesson.Steps {
		if step.Kind == course.Challenge && !slices.Contains(noted.Passed, step.ID) {
			return &g.lesson.Steps[i]
		}
	}
	return nil
}

func (g *lessonGuide) noted() progress.Lesson { return g.w.Site.learner().record[g.lesson.ID] }

// startOver forgets the predictions. What was passed, and the learner's scripts, stay.
func (g *lessonGuide) startOver() {
	g.note(func(l *progress.Lesson) { l.Step, l.Choices = "", nil })
	w := g.w
	w.ctx.Navigate(w.Site.lessonPath(g.lesson))
	w.ctx.Defer(func(ctx app.Context) { // once the address has changed
		ctx.Dispatch(func(app.Context) {
			w.startOver()
			w.changed()
		})
	})
}
