package app

import (
	"slices"

	"github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/glasslog/glasslog/internal/app/words"
	"github.com/glasslog/glasslog/internal/course"
)

// narrator is what the guides of a lesson and of an incident share.
type narrator struct {
	w      *workbench
	lesson *course.Lesson
}

func newCourseGuide(w *workbench) interface{ render() app.UI } {
	if w.Lesson.Incident != nil {
		return newIncidentGuide(w)
	}
	return newLessonGuide(w)
}

// player is that of the branch which the learner is on.
func (g narrator) player() *course.Player { return g.w.session.Main().Player }

func (g narrator) text(t course.Text) string { return t[string(g.w.Language)] }

// markup inserts a lesson's own HTML, with the run's figures filled in.
func (g narrator) markup(tag string, html course.HTML) app.UI {
	return app.Raw("<" + tag + ` class="prose">` + g.player().Fill(html[string(g.w.Language)]) + "</" + tag + ">")
}

func (g narrator) header(place string) app.UI {
	return app.Header().Body(
		app.P().Class("label", "row", "spread").Body(span("", g.w.Language.ChapterOf(g.lesson)), span("", place)),
		app.H1().Text(g.text(g.lesson.Title)),
		progressTrouble(g.w.Language, g.w.Site.learner()),
		&addressWatcher{w: g.w},
	)
}

// scaled says where the lab's timers and rates are not a real cluster's.
func (g narrator) scaled(open bool) app.UI {
	if len(g.lesson.Scaled) == 0 {
		return nil
	}
	var notes []app.UI
	for _, note := range g.lesson.Scaled {
		notes = append(notes, app.Li().Body(g.markup("span", note)))
	}
	return app.Details().Class("scaled").Open(open).Body(app.Summary().Text(g.w.say(words.ScaledHere)), app.Ul().Body(notes...))
}

// onward leads to the next lesson or, from the last, to the last page.
func (g narrator) onward() app.UI {
	w, site := g.w, g.w.Site
	onward := app.A().Href(site.servePath()).Text(w.say(words.Next, w.say(words.ServeTitle)))
	at := slices.IndexFunc(site.Lessons, func(l course.Lesson) bool { return l.ID == g.lesson.ID })
	if at+1 < len(site.Lessons) {
		next := &site.Lessons[at+1]
		onward = app.A().Href(site.lessonPath(next)).Text(w.say(words.NextLesson, g.text(next.Title)))
	}
	return onward.ID("onward").Class("button", "primary", "wide")
}

// closing is the advice for production, and the way into the sandbox.
func (g narrator) closing() []app.UI {
	w, site := g.w, g.w.Site
	toSandbox := func() { w.ctx.Navigate(site.sandboxAddress(w.session.Main().Seed, w.session.Main().Script())) }
	return []app.UI{
		g.markup("div", g.lesson.Production),
		w.button("to-sandbox", !w.session.Busy(), toSandbox).Class("button", "wide").Text(w.say(words.GoOnInSandbox)),
	}
}

// focusTitle puts the keyboard and a screen reader at the start of a step, once it is drawn.
func (g narrator) focusTitle() {
	g.w.ctx.Defer(func(app.Context) {
		if title := app.Window().GetElementByID("step-title"); title.Truthy() {
			app.Window().GetElementByID("guide").Set("scrollTop", 0)
			title.Call("focus")
		}
	})
}

// bringIntoView scrolls to a result, if there is one, once it is drawn.
func (g narrator) bringIntoView(id string) {
	g.w.ctx.Defer(func(app.Context) {
		if element := app.Window().GetElementByID(id); element.Truthy() {
			element.Call("scrollIntoView", map[string]any{"block": "nearest"})
		}
	})
}
