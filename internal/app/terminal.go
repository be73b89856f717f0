package app

import (
	"errors"
	"strings"

	"github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/glasslog/glasslog/internal/app/session"
	"github.com/glasslog/glasslog/internal/app/words"
	"github.com/glasslog/glasslog/internal/core/sim"
)

const (
	keptHistory = 200
	promptRows  = 6 // the most that the prompt grows to
)

// terminal is what the learner has typed, for the arrow keys to bring back.
type terminal struct {
	history []string
	back    int    // how many entries back the prompt is
	draft   string // what it held before going back
}

func (t *terminal) remember(script string) {
	if n := len(t.history); n == 0 || t.history[n-1] != script {
		t.history = append(t.history[max(0, n+1-keptHistory):], script)
	}
	t.back = 0
}

// recall moves through the history and returns what the prompt should hold.
func (t *terminal) recall(current string, by int) string {
	back := min(max(t.back+by, 0), len(t.history))
	if back == t.back {
		return current
	}
	if t.back == 0 {
		t.draft = current
	}
	if t.back = back; back == 0 {
		return t.draft
	}
	return t.history[len(t.history)-back]
}

// codeArea is a text area whose content the browser must not correct.
func codeArea(id string) app.HTMLTextarea {
	return app.Textarea().ID(id).Attr("spellcheck", "false").Attr("autocapitalize", "off").Attr("autocorrect", "off")
}

// prompt is a text area, so that pasted lines stay lines. The browser owns its content.
func (w *workbench) prompt() app.UI {
	return app.Div().Class("prompt").Body(
		span("sign", "$").Aria("hidden", true),
		codeArea("command").Rows(1).Aria("label", w.say(words.Command)).Placeholder(w.say(words.TerminalHelp)).
			OnKeyDown(w.promptKey).OnInput(func(app.Context, app.Event) { fitPrompt() }).
			OnFocus(func(app.Context, app.Event) { w.tab = terminalTab }),
		w.button("run", true, w.enter).Class("link").Text(w.say(words.RunCommand)),
	)
}

func promptField() app.Value { return app.Window().GetElementByID("command") }

func promptText() string { return promptField().Get("value").String() }

func setPrompt(text string) {
	promptField().Set("value", text)
	fitPrompt()
}

func fitPrompt() { promptField().Set("rows", min(promptRows, strings.Count(promptText(), "\n")+1)) }

func (w *workbench) promptKey(_ app.Context, e app.Event) {
	if e.Get("isComposing").Truthy() || e.Get("shiftKey").Truthy() {
		return // an input method uses the same keys to pick characters
	}
	field, text := promptField(), promptText()
	start, end := field.Get("selectionStart").Int(), field.Get("selectionEnd").Int()
	// In a script of several lines the arrows move the caret, until it is at either end.
	atEdge := !strings.Contains(text, "\n") || start == 0 || end == field.Get("textLength").Int() && w.terminal.back > 0
	switch key := e.Get("key").String(); {
	case key == "Enter" && !strings.HasSuffix(text, `\`):
		w.enter()
	case key == "Escape", key == "c" && e.Get("ctrlKey").Truthy() && start == end:
		w.session.Stop()
	case key == "ArrowUp" && atEdge:
		setPrompt(w.terminal.recall(text, 1))
	case key == "ArrowDown" && atEdge && w.terminal.back > 0:
		setPrompt(w.terminal.recall(text, -1))
	default:
		return
	}
	e.PreventDefault()
	w.changed()
}

func (w *workbench) enter() {
	script := promptText()
	if strings.TrimSpace(script) != "" {
		w.terminal.remember(script)
		w.session.Type(script)
	}
	setPrompt("")
	app.Window().GetElementByID("scrollback").Set("scrollTop", 0) // its end, as it is laid out in reverse
}

// scrollback shows each command, typed or clicked, and what came of it.
type scrollback struct {
	app.Compo
	Language words.Language
	Lines    []session.Line
}

func (s *scrollback) Render() app.UI {
	var entries []app.UI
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
