package app

import (
	"errors"
	"net/url"
	"strings"

	"github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/glasslog/glasslog/internal/app/session"
	"github.com/glasslog/glasslog/internal/app/words"
	"github.com/glasslog/glasslog/internal/core/sim"
	"github.com/glasslog/glasslog/internal/share"
)

// arrival is what became of a run that came by a link or a file.
type arrival struct {
	run  *session.Run // that it is shown with
	tone words.Tone
	say  func(words.Language) string
}

var errEmptyScript = errors.New("the script has no commands")

// runIn is an address's fragment if that is meant to hold a run.
func runIn(address *url.URL) string {
	return only(share.IsFragment(address.Fragment), address.Fragment)
}

// openLink plays the run that the address holds, if any.
func (w *workbench) openLink() {
	if w.Link == "" {
		return
	}
	run, err := share.ReadFragment(w.Link)
	if err != nil {
		w.arrival = &arrival{w.session.Shown(), words.Failure, func(l words.Language) string { return l.Say(words.LinkRefused, refusal(l, err)) }}
		return
	}
	w.session.Open(run.Seed, run.Script, func(err error) { w.arrived(run, err) })
}

// arrived tells whether the run on show has come out as the one that was written down.
func (w *workbench) arrived(original share.Run, err error) {
	run := w.session.Shown()
	_, hash := run.Replay()
	tell := func(tone words.Tone, p words.Phrase, args ...any) {
		w.arrival = &arrival{run, tone, func(l words.Language) string { return l.Say(p, args...) }}
	}
	stopped := errors.Is(err, session.ErrStopped)
	switch {
	case original.Hash != "" && original.Hash != hash && original.Engine != sim.Version && !stopped:
		tell(words.Risk, words.OtherEngine, original.Engine, sim.Version)
	case err != nil:
		w.arrival = &arrival{run, words.Risk, func(l words.Language) string { return l.Say(words.EndedEarly, explain(l, err)) }}
	case original.Hash == hash:
		tell(words.Plain, words.SameHash)
	case original.Hash != "":
		tell(words.Risk, words.OtherHash, hash, original.Hash)
	}
	if original.AtMs != nil && err == nil {
		w.session.ScrubTo(*original.AtMs)
	}
}

func (w *workbench) arrivalNotice() app.UI {
	var notice app.UI
	if a := w.arrival; a != nil && a.run == w.session.Shown() {
		dismiss := func() {
			w.arrival = nil
			w.focus("#stage")
		}
		notice = app.Div().Class("arrival", string(a.tone)).Body(
			app.P().ID("arrival").Text(a.say(w.Language)),
			w.button("arrival-close", true, dismiss).Class("link").Text(w.say(words.CloseDialog)),
		)
	}
	return app.Div().Class("live").Role("status").Body(notice)
}

// refusal words why a link or a script was not taken.
func refusal(l words.Language, err error) string {
	damage, is := errors.AsType[*share.Error](err)
	switch {
	case errors.Is(err, errEmptyScript):
		return l.Say(words.ImportEmpty)
	case errors.Is(err, session.ErrStopped):
		return l.Say(words.Stopped)
	case !is:
		return err.Error()
	}
	return [...]string{
		share.CutShort:      l.Say(words.LinkCutShort),
		share.Altered:       l.Say(words.LinkAltered),
		share.BadCharacter:  l.Say(words.LinkStray, damage.Detail),
		share.LinkTooLong:   l.Say(words.LinkTooLong, share.MaxFragmentBytes>>10),
		share.ScriptTooLong: l.Say(words.ScriptTooLong, sim.MaxScriptBytes>>20),
		share.UnknownFormat: l.Say(words.UnknownFormat, damage.Detail, share.Format),
		share.BadHeader:     l.Say(words.BadHeader, damage.Detail),
	}[damage.Fault]
}

// importButton is a second way to the share dialog, for one who looks for import or export.
func (w *workbench) importButton() app.UI {
	return app.Div().Body(
		w.button("import-export", !w.session.Busy(), w.share).Class("button").Aria("haspopup", "dialog").Text(w.say(words.ImportExport)),
	)
}

func (w *workbench) importSection() app.UI {
	var refused string
	if err := w.sharing.refused; err != nil {
		refused = w.say(words.ImportRefused, refusal(w.Language, err))
	}
	pasted := func() { w.importScript(app.Window().GetElementByID("import-text").Get("value").String()) }
	return app.Section().Body(
		app.H3().Text(w.say(words.Import)),
		app.Label().Class("button", "file").Body(
			app.Text(w.say(words.ImportFile)),
			app.Input().ID("import-file").Class("unseen").Type("file").OnChange(w.importFile),
		),
		app.Label().For("import-text").Class("label").Text(w.say(words.ImportText)),
		codeArea("import-text").Rows(3),
		w.button("import", true, pasted).Class("button").Text(w.say(words.ImportScript)),
		app.P().ID("import-refused").Class("failure").Role("alert").Text(refused),
	)
}

func (w *workbench) importFile(ctx app.Context, _ app.Event) {
	// A byte past the limit is enough to refuse a file of any size.
	readChosenFile(ctx, share.MaxFileBytes+1, func(data []byte) {
		w.importScript(string(data))
		w.changed()
	})
}

// importScript starts a new run, unless the script is malformed. One with no seed gets this run's.
func (w *workbench) importScript(text string) {
	run, err := share.ReadFile(text, w.session.Shown().Seed)
	if w.sharing.refused = err; err != nil {
		return
	}
	// Blank lines in the header's place keep the file's line numbers.
	script := strings.Repeat("\n", strings.Count(text, "\n")-strings.Count(run.Script, "\n")) + run.Script
	w.session.Check(script, func(commands int, err error) {
		if err == nil && commands == 0 {
			err = errEmptyScript
		}
		if w.sharing.refused = err; err == nil {
			closeShareDialog()
			w.session.Open(run.Seed, run.Script, func(err error) { w.arrived(run, err) })
		}
	})
}
