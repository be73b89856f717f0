package app

import (
	"github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/glasslog/glasslog/internal/app/words"
	"github.com/glasslog/glasslog/internal/core/sim"
	"github.com/glasslog/glasslog/internal/share"
)

// crashNotice tells of a panic of the engine in the run on show, and offers the way on.
func (w *workbench) crashNotice() app.UI {
	run := w.session.Shown()
	crash := run.Crash()
	if crash == nil {
		return app.Div().Class("live").Role("alert")
	}
	// The buttons' handlers outlive this drawing, and so must not hold on to this run.
	report := func() share.Run {
		run := w.session.Shown()
		return share.Run{Seed: run.Seed, Script: run.Crash().Script, Engine: sim.Version}
	}
	goOn := func() {
		w.session.Recover()
		w.focus("#play")
	}
	return app.Div().Class("live").Role("alert").Body(app.Div().ID("crash").Class("card", "crash").Body(
		app.Strong().Class("failure").Text(w.say(words.CrashTitle)),
		app.Samp().Text(crash.Cause),
		app.P().Text(w.say(words.CrashHelp)),
		app.Pre().ID("crash-script").Class("listing").TabIndex(0).Text(report().File()),
		app.Div().Class("row").Body(
			w.button("recover", !w.session.Busy(), goOn).Class("button", "primary").Text(w.say(words.CrashGoOn)),
			w.button("crash-export", true, func() { exportRun(report()) }).Class("button").Text(w.say(words.ExportScript)),
		),
	))
}
