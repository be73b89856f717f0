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

// inspector is a tab. Its panel is drawn only while it is open; the Why list and the terminal
// have none, as they stay in the page.
type inspector struct {
	tab   tab
	label words.Phrase
	panel func() app.UI
}

func (w *workbench) inspectorTable() []inspector {
	return []inspector{
		{whyTab, words.Why, nil},
		{terminalTab, words.Terminal, nil},
	}
}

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
	var handles []app.UI
	var panel app.UI
	for _, i := range w.inspectorTable() {
		handles = append(handles, w.button("tab-"+string(i.tab), true, func() { w.tab = i.tab }).
			Class("tab").Aria("pressed", i.tab == open).Text(w.say(i.label)))
		if i.tab == open && i.panel != nil {
			panel = app.Div().ID("panel").Class("panel").TabIndex(0).Role("region").Aria("label", w.say(i.label)).Body(i.panel())
		}
	}
	resize := words.Enlarge
	if w.tall {
		resize = words.Shrink
	}
	// The terminal stays in the page, so that a half-typed command survives a look at another
	// tab. A wide screen shows it beside that one.
	return app.Section().Class("card", "inspectors", only(w.tall, "tall")).DataSet("open", open).Body(
		app.Header().Body(
			app.Div().Class("tabs").Body(handles...),
			app.P().Class("identity").Body(
				app.Text(w.say(words.Seed)+" "), app.Samp().ID("seed").Text(run.Seed),
				app.Text(" · "+w.say(words.TraceHash)+" "), app.Samp().ID("hash").Text(w.picture.Hash),
			),
			w.button("resize", true, func() { w.tall = !w.tall }).Class("link").Text(w.say(resize)),
		),
		&why{Language: w.Language, Events: w.picture.Events},
		app.Div().Class("terminal").Body(&scrollback{Language: w.Language, Lines: lines}, w.prompt()),
		panel,
	)
}
