package app

import (
	"fmt"

	"github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/glasslog/glasslog/internal/app/words"
	"github.com/glasslog/glasslog/internal/core/sim"
	"github.com/glasslog/glasslog/internal/share"
)

// sharing is the dialog that hands a run out, and takes one in.
type sharing struct {
	open    bool
	run     share.Run
	link    string // empty if the run is too long for one
	copied  *words.Phrase
	refused error // why the latest import was
}

// sandboxAddress opens the sandbox on a script, run to its end. It compresses the script, so call
// it on a click or keep the result, rather than in every drawing.
func (s *Site) sandboxAddress(seed uint64, script string) string {
	return s.sandboxPath() + "#" + share.Run{Seed: seed, Script: script, Engine: sim.Version}.Fragment()
}

func (w *workbench) shareButton() app.UI {
	return w.button("share", !w.session.Busy(), w.share).Class("button", "share").Aria("haspopup", "dialog").
		Title(w.say(words.ShareThisRun)).Text(w.say(words.Share))
}

// share pauses, and opens the dialog once the run is between two commands.
func (w *workbench) share() {
	s := w.session
	s.Play(false)
	s.Then(func() {
		run := share.Run{Seed: s.Shown().Seed, Engine: sim.Version}
		run.Script, run.Hash = s.Shown().Replay()
		if s.Past() {
			now, _ := s.Extent()
			run.AtMs = &now
		}
		w.sharing = sharing{open: true, run: run}
		if fragment := run.Fragment(); len(fragment) <= share.MaxFragmentBytes && len(run.Script) <= sim.MaxScriptBytes {
			w.sharing.link = app.Window().Get("location").Get("origin").String() + w.Site.sandboxPath() + "#" + fragment
		}
		w.afterDrawing("#sharing", func(dialog app.Value) { dialog.Call("showModal") })
	})
}

func closeShareDialog() { app.Window().GetElementByID("sharing").Call("close") }

func (w *workbench) shareDialog() app.UI {
	dialog := app.Dialog().ID("sharing").Class("card").On("close", func(app.Context, app.Event) { w.sharing = sharing{} })
	if !w.sharing.open {
		return dialog
	}
	return dialog.Aria("labelledby", "sharing-title").Body(
		app.Header().Body(
			app.H2().ID("sharing-title").Text(w.say(words.ShareThisRun)),
			w.button("sharing-close", true, closeShareDialog).Class("link").Text(w.say(words.CloseDialog)),
		),
		w.linkSection(),
		app.Section().Body(
			app.H3().Text(w.say(words.ScriptFile)),
			app.P().Class("label").Text(w.say(words.ExportHelp)),
			listing("glasslog sim --json "+fileName(w.sharing.run)),
			w.button("export", true, func() { exportRun(w.sharing.run) }).Class("button").Text(w.say(words.ExportScript)),
		),
		optional(w.Lesson == nil, w.importSection()),
	)
}

func (w *workbench) linkSection() app.UI {
	d := &w.sharing
	if d.link == "" {
		return app.P().ID("no-link").Class("risk").Text(w.say(words.TooLongALink))
	}
	help, outcome := w.say(words.ShareHelp), ""
	if d.run.AtMs != nil {
		help += " " + w.say(words.ShareOpensAt, words.Clock(*d.run.AtMs))
	}
	if d.copied != nil {
		outcome = w.say(*d.copied)
	}
	return app.Section().Body(
		app.H3().Body(app.Label().For("link").Text(w.say(words.ShareLink))),
		app.P().Class("label").Text(help),
		app.Div().Class("field").Body(
			app.Input().ID("link").ReadOnly(true).Value(d.link).OnFocus(func(ctx app.Context, _ app.Event) { ctx.JSSrc().Call("select") }),
			w.button("copy", true, w.copyLink).AutoFocus(true).Class("button", "primary").Text(w.say(words.CopyLink)),
		),
		app.P().ID("copied").Class("label").Role("status").Text(outcome),
	)
}

func (w *workbench) copyLink() {
	tell := func(copied bool) {
		if w.sharing.copied = &words.LinkCopied; !copied {
			w.sharing.copied = &words.CopyByHand
			w.focus("#link")
		}
	}
	clipboard := app.Window().Get("navigator").Get("clipboard")
	if !clipboard.Truthy() { // a site on plain HTTP has none
		tell(false)
		return
	}
	var settled app.Func
	settled = app.FuncOf(func(_ app.Value, refusal []app.Value) any {
		settled.Release()
		w.ctx.Dispatch(func(app.Context) { tell(refusal[0].IsUndefined()) })
		return nil
	})
	clipboard.Call("writeText", w.sharing.link).Call("then", settled, settled)
}

func fileName(run share.Run) string { return fmt.Sprintf("run-%d.lab", run.Seed) }

func exportRun(run share.Run) { download(fileName(run), []byte(run.File())) }
