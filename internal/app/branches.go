package app

import (
	"slices"
	"strconv"

	"github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/glasslog/glasslog/internal/app/session"
	"github.com/glasslog/glasslog/internal/app/words"
)

// branches is the transport's lower part: what acting now would do, and the runs to switch between.
func (w *workbench) branches() app.UI {
	s := w.session
	var status, back app.UI
	if percent, forking := s.Forking(); forking {
		status = app.Text(w.say(words.Forking, percent))
	} else if s.Past() && s.Comparison() == nil {
		status = app.Text(w.say(words.InThePast))
		back = w.button("present", true, w.toPresent).Class("link").Text(w.say(words.BackToThePresent))
	}
	return app.Div().Class("branches").Body(
		app.Div().Class("when").Body(app.P().ID("when").Role("status").Body(status), back),
		optional(len(s.Runs()) > 1, w.runList()),
	)
}

func (w *workbench) toPresent() {
	_, end := w.session.Extent()
	w.session.ScrubTo(end)
	w.focus("#scrub") // the button goes
}

// focus moves the keyboard to an element once it is drawn.
func (w *workbench) focus(selector string) {
	w.afterDrawing(selector, func(element app.Value) { element.Call("focus") })
}

// runList has a button that shows each run and, beside the others, one that compares with it.
func (w *workbench) runList() app.UI {
	s := w.session
	var items []app.UI
	for _, run := range s.Runs() {
		number, c := strconv.Itoa(run.Number), s.Comparison()
		shown := run == s.Shown() || c != nil && slices.Contains(c.Runs[:], run)
		var origin app.UI
		if run.ForkOf != 0 {
			origin = app.Small().Text(" " + w.say(words.BranchedAt, run.ForkOf, words.Clock(run.ForkedAtMs)))
		}
		// By number, as the list outlives a run that a new one of that number has replaced.
		show := w.button("run-"+number, true, func() { s.Show(s.Numbered(run.Number)) }).
			Aria("pressed", shown).Body(app.Text(w.runName(run)), origin)
		compare := w.button("compare-with-"+number, true, func() { w.compareWith(s.Numbered(run.Number)) }).
			Class("link").Aria("label", w.say(words.CompareWith, w.runName(run))).Text(w.say(words.CompareRuns))
		items = append(items, app.Li().Body(show, optional(!shown, compare)))
	}
	return app.Ul().ID("runs").Aria("label", w.say(words.RunList)).Body(items...)
}

// compareWith puts the older run on the left.
func (w *workbench) compareWith(other *session.Run) {
	a, b := other, w.session.Shown()
	if a.Number > b.Number && b.Number != 0 {
		a, b = b, a
	}
	w.sideBySide(a, b)
}

func (w *workbench) sideBySide(a, b *session.Run) {
	w.session.Compare(a, b)
	w.focus("#versus-title")
}

func (w *workbench) runName(run *session.Run) string {
	if title := run.Title[string(w.Language)]; title != "" {
		return title
	}
	if run.Number == 0 {
		return w.say(words.ARunApart)
	}
	return w.say(words.RunNumber, run.Number)
}
