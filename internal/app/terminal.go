package app

import (
	"errors"
	"strings"

	"github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/glasslog/glasslog/internal/app/session"
	"github.com/glasslog/glasslog/internal/app/words"
	"github.com/glasslog/glasslog/internal/core/sim"
)

// scrollback shows each command, typed or clicked, and what came of it.
type scrollback struct {
	app.Compo
	Language words.Language
	Lines    []session.Line
}

func (s *scrollback) Render() app.UI {
	var entries []app.UI
	if len(s.Lines) == 0 {
		entries = append(entries, app.P().Class("label").Text(s.Language.Say(words.TerminalKeys)))
	}
	for _, line := range s.Lines {
		var failure string
		if line.Err != nil {
			failure = explain(s.Language, line.Err)
		}
		if line.Malformed && strings.Contains(line.Command, "\n") {
			failure = s.Language.Say(words.NothingRan, line.Err)
		}
		if line.Skipped > 0 {
			failure += "\n" + s.Language.Say(words.Skipped, line.Skipped)
		}
		entries = append(entries, app.Div().Body(
			optional(line.Command != "", app.Pre().Class("command").Text(line.Command)),
			optional(line.Cut > 0, app.Pre().Class("label").Text(s.Language.Say(words.OutputCut, line.Cut))),
			optional(line.Output != "", app.Pre().Class("output").Text(line.Output)),
			optional(failure != "", app.Pre().Class("failure").Text(failure)),
		))
	}
	return app.Div().ID("scrollback").Class("scroll").TabIndex(0).Role("region").Aria("label", s.Language.Say(words.Terminal)).
		Body(app.Div().Body(entries...))
}

// explain words the failure of one command. Its line number would say nothing.
func explain(l words.Language, err error) string {
	if errors.Is(err, session.ErrStopped) {
		return l.Say(words.Stopped)
	}
	if crash, ok := errors.AsType[*session.CrashError](err); ok {
		return l.Say(words.Crashed, crash.Cause, crash.Script)
	}
	if failed, ok := errors.AsType[*sim.ExpectError](err); ok {
		return l.Say(words.ExpectFailed, failed.Condition, failed.Got)
	}
	if mistake, ok := errors.AsType[*sim.ScriptError](err); ok {
		return mistake.Cause.Error()
	}
	return err.Error()
}
