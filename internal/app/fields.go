package app

import (
	"strings"

	"github.com/maxence-charriere/go-app/v10/pkg/app"
)

// mostTyped is the most characters that a form's field takes.
const mostTyped = 10_000

// textField is an input whose content the browser must not correct.
func textField(id string) app.HTMLInput {
	return app.Input().ID(id).Attr("maxlength", mostTyped).Attr("autocomplete", "off").
		Attr("spellcheck", "false").Attr("autocapitalize", "off").Attr("autocorrect", "off")
}

// codeArea is a text area whose content the browser must not correct.
func codeArea(id string) app.HTMLTextarea {
	return app.Textarea().ID(id).Attr("spellcheck", "false").Attr("autocapitalize", "off").Attr("autocorrect", "off")
}

// offer is an option of a select.
type offer struct{ value, label string }

// plainOffers shows each value as it is.
func plainOffers(values []string) (offers []offer) {
	for _, value := range values {
		offers = append(offers, offer{value, value})
	}
	return offers
}

func choose(id, chosen string, offers []offer) app.HTMLSelect {
	options := make([]app.UI, len(offers))
	for i, o := range offers {
		options[i] = app.Option().Value(o.value).Selected(o.value == chosen).Text(o.label)
	}
	return app.Select().ID(id).Body(options...)
}

func labelled(label string, field app.UI) app.HTMLLabel {
	return app.Label().Body(span("label", label), field)
}

// fieldWith puts a label above a field of a form.
func fieldWith(label string, field app.UI) app.UI { return labelled(label, field).Class("form-field") }

// fieldOf gives the id and the content of the field that an event comes from.
func fieldOf(e app.Event) (id, value string) {
	return e.Get("target").Get("id").String(), e.Get("target").Get("value").String()
}

// outcome is what came of a form's command.
type outcome struct {
	text   string
	failed bool
}

func (o outcome) render(id string) app.UI {
	return app.P().ID(id).Class("feedback", only(o.failed, "failure")).Role("status").Text(o.text)
}

// typeAndReport runs one command as the terminal would, and passes on what it printed.
func (w *workbench) typeAndReport(command string, report func(outcome)) {
	w.session.Type(command)
	w.session.Then(func() {
		lines := w.session.Shown().Transcript()
		if len(lines) == 0 {
			return
		}
		if line := lines[len(lines)-1]; line.Err != nil {
			report(outcome{explain(w.Language, line.Err), true})
		} else {
			report(outcome{strings.TrimSpace(line.Output), false})
		}
	})
}
