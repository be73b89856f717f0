package app

import (
	"strconv"
	"strings"

	"github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/glasslog/glasslog/internal/app/complete"
	"github.com/glasslog/glasslog/internal/app/words"
	"github.com/glasslog/glasslog/internal/reference"
)

const (
	promptRows   = 6 // the most that the prompt grows to
	shownChoices = 60
)

// prompt is a text area, so that pasted lines stay lines, with the choices of completion under it.
func (w *workbench) prompt() app.UI {
	sign, label, hint, run := "$", words.Command, words.PromptHint, words.RunCommand
	var extra app.UI = w.Site.referenceLink(reference.Commands, "", w.say(words.CommandHelp)).Class("link")
	if w.terminal.producer != "" {
		sign, label, hint, run = ">", words.RecordPrompt, words.RecordHint, words.SendRecord
		extra = w.button("end-producer", true, w.escape).Class("link").Text(w.say(words.EndProducer))
	}
	return app.Div().Class("entry-line").Body(
		app.Div().Class("prompt").Body(
			span("sign", sign).Aria("hidden", true),
			codeArea("command").Rows(1).Aria("label", w.say(label)).Placeholder(w.say(hint)).
				OnKeyDown(w.promptKey).OnInput(w.promptInput).
				OnFocus(func(app.Context, app.Event) { w.tab = terminalTab }),
		),
		w.choices(), // before the buttons, so that Tab comes here next
		app.Div().Class("prompt-buttons").Body(w.button("run", true, w.enter).Class("link").Text(w.say(run)), extra),
	)
}

// choices are one stop for Tab, however many they are.
func (w *workbench) choices() app.UI {
	all, count := w.terminal.offered.Choices, ""
	shown := all[:min(len(all), shownChoices)]
	if len(shown) < len(all) {
		count = w.say(words.SomeChoices, len(shown), len(all))
	} else if len(all) > 0 {
		count = w.say(words.Choices, len(all))
	}
	var buttons []app.UI
	for i, choice := range shown {
		buttons = append(buttons, app.Button().Type("button").TabIndex(-min(i, 1)).DataSet("choice", i).Text(strings.TrimSpace(choice)))
	}
	return app.Div().ID("choices").Class("completions").OnClick(w.pickChoice).OnKeyDown(w.choiceKey).Body(
		app.P().Class("label").Role("status").Text(count), app.Div().Body(buttons...),
	)
}

func (w *workbench) pickChoice(_ app.Context, e app.Event) {
	offered := w.terminal.offered
	if i, err := strconv.Atoi(nearest(e, "data-choice")); err == nil && i < len(offered.Choices) {
		w.terminal.offered = complete.Result{}
		promptField().Call("focus")
		setBeforeCaret(offered.Kept + offered.Choices[i])
	}
}

func (w *workbench) choiceKey(_ app.Context, e app.Event) {
	var next app.Value
	switch e.Get("key").String() {
	case "ArrowRight", "ArrowDown":
		next = e.Get("target").Get("nextElementSibling")
	case "ArrowLeft", "ArrowUp":
		next = e.Get("target").Get("previousElementSibling")
	case "Escape":
		next, w.terminal.offered = promptField(), complete.Result{}
	default:
		return
	}
	e.PreventDefault()
	e.Call("stopPropagation") // the clock has keys too
	if next.Truthy() {
		next.Call("focus")
	}
}

func promptField() app.Value { return app.Window().GetElementByID("command") }

func promptText() string { return promptField().Get("value").String() }

func setPrompt(text string) {
	promptField().Set("value", text)
	fitPrompt()
}

func fitPrompt() { promptField().Set("rows", min(promptRows, strings.Count(promptText(), "\n")+1)) }

// beforeCaret is cut by the browser, which counts in UTF-16.
func beforeCaret() string {
	field := promptField()
	return app.Window().Call("Object", field.Get("value")).Call("slice", 0, field.Get("selectionEnd")).String()
}

func setBeforeCaret(text string) {
	promptField().Call("setRangeText", text, 0, promptField().Get("selectionEnd"), "end")
}

func (w *workbench) promptInput(app.Context, app.Event) {
	fitPrompt()
	w.terminal.offered = complete.Result{}
}

func (w *workbench) promptKey(_ app.Context, e app.Event) {
	if e.Get("isComposing").Truthy() || e.Get("shiftKey").Truthy() {
		return // an input method uses the same keys to pick characters
	}
	t, field, text := &w.terminal, promptField(), promptText()
	start, end := field.Get("selectionStart").Int(), field.Get("selectionEnd").Int()
	// In a script of several lines the arrows move the caret, until it is at either end.
	atEdge := !strings.Contains(text, "\n") || start == 0 || end == field.Get("textLength").Int() && t.back > 0
	key := e.Get("key").String()
	if key == "Tab" {
		if longer, handled := t.complete(beforeCaret(), w.picture.Cluster); handled {
			e.PreventDefault()
			setBeforeCaret(longer)
		}
		return
	}
	offered := len(t.offered.Choices) > 0
	t.offered = complete.Result{} // the caret may move
	switch {
	case key == "Enter" && !strings.HasSuffix(text, `\`):
		w.enter()
	case key == "Escape" && offered:
	case key == "Escape", key == "c" && e.Get("ctrlKey").Truthy() && start == end:
		w.escape()
	case key == "ArrowUp" && atEdge:
		setPrompt(t.recall(text, 1))
	case key == "ArrowDown" && atEdge && t.back > 0:
		setPrompt(t.recall(text, -1))
	default:
		return
	}
	e.PreventDefault()
	w.changed()
}

// escape ends the console producer that takes the typed lines or, without one, all work.
func (w *workbench) escape() {
	if w.terminal.producer == "" {
		w.session.Stop()
	}
	w.terminal.producer = ""
	promptField().Call("focus")
}

func (w *workbench) enter() {
	t, text := &w.terminal, promptText()
	if t.offered = (complete.Result{}); strings.TrimSpace(text) != "" {
		t.remember(text)
		if run, producer := t.interpret(text); producer == "" {
			w.session.Type(run)
		} else {
			w.typeAndReport(run, func(result outcome) { t.tried(producer, result.text) })
		}
	}
	setPrompt("")
	app.Window().GetElementByID("scrollback").Set("scrollTop", 0) // its end, as it is laid out in reverse
}
