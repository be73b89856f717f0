package app

import (
	"github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/glasslog/glasslog/internal/app/session"
	"github.com/glasslog/glasslog/internal/app/words"
)

// tab names an inspector.
type tab string

const (
	whyTab      tab = "why"
	terminalTab tab = "terminal"
)

// openTab is the learner's choice or, until there is one, the terminal if the latest command
// had something to say.
func (w *workbench) openTab(lines []session.Line) tab {
	if w.tab != "" {
		return w.tab
	}
	if w.Lesson == nil {
		return terminalTab
	}
	if n := len(lines); n > 0 && (lines[n-1].Output != "" || lines[n-1].Err != nil) {
		return terminalTab
	}
	return whyTab
}

func (w *workbench) inspectors() app.UI {
	run := w.session.Shown()
	lines := run.Transcript()
	open := w.openTab(lines)
	handle := func(t tab, label words.Phrase) app.UI {
		return w.button("tab-"+string(t), true, func() { w.tab = t }).Class("tab").Aria("pressed", t == open).Text(w.say(label))
	}
	resize := words.Enlarge
	if w.tall {
		resize = words.Shrink
	}
	// Both stay in the page, so that a half-typed command survives a look at the other. A wide
	// screen shows them side by side.
	return app.Section().Class("card", "inspectors", only(w.tall, "tall")).DataSet("open", open).Body(
		app.Header().Body(
			handle(whyTab, words.Why),
			handle(terminalTab, words.Terminal),
			app.P().Class("identity").Body(
				app.Text(w.say(words.Seed)+" "), app.Samp().ID("seed").Text(run.Seed),
				app.Text(" · "+w.say(words.TraceHash)+" "), app.Samp().ID("hash").Text(w.picture.Hash),
			),
			w.button("resize", true, func() { w.tall = !w.tall }).Class("link").Text(w.say(resize)),
		),
		&why{Language: w.Language, Events: w.picture.Events},
		app.Div().Class("terminal").Body(&scrollback{Language: w.Language, Lines: lines}, w.prompt()),
	)
}
