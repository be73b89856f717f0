package console

import (
	"fmt"
	"net/http"
	"strconv"
	"strings"

	"github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/glasslog/glasslog/internal/app/words"
)

const rowsPerPage = 100

// live is a part that the script keeps up to date. It must hold no field that can be typed in.
func live(id string, content ...app.UI) app.HTMLDiv {
	return app.Div().ID(id).Class("part").DataSet("live", true).Body(content...)
}

// control is a button that the script acts on.
func control(verb string) app.HTMLButton { return app.Button().Type("button").Attr("data-do", verb) }

func link(to, text string) app.HTMLA { return app.A().Href(to).Text(excerpt(text)) }

func remark(text string) app.HTMLP { return app.P().Class("label").Text(text) }

func badge(tone words.Tone, text string) app.UI {
	return app.Span().Class("badge", string(tone)).Text(text)
}

// when gives ui if the condition holds. go-app drops a nil child.
func when(condition bool, ui app.UI) app.UI {
	if condition {
		return ui
	}
	return nil
}

func card(title string, content ...app.UI) app.HTMLSection {
	return app.Section().Class("card", "pane").Body(append([]app.UI{app.H2().Text(title)}, content...)...)
}

// heading is a page's title, with what leads on from it.
func heading(title app.UI, onward ...app.UI) app.UI {
	return app.Header().Class("heading").Body(title, app.Div().Class("row").Body(onward...))
}

func columns(wide, narrow []app.UI) app.UI {
	return app.Div().Class("columns").Body(app.Div().Class("stack").Body(wide...), app.Div().Class("stack").Body(narrow...))
}

// figure is a tile like those of the lab's ledger.
func figure(id, name, value string, tone words.Tone) app.UI {
	return app.Div().ID("figure-"+id).Class("card", string(tone)).Body(app.Dt().Text(name), app.Dd().Text(value))
}

// element gives content as it is if it is one, and otherwise as text.
func element(content any) app.UI {
	if ui, ok := content.(app.UI); ok {
		return ui
	}
	return app.Text(fmt.Sprint(content))
}

// table has a heading for each row: its first cell. A cell is text or an element.
type table struct {
	id, name string
	headings words.Phrase
	rows     []app.UI
}

func (t *table) add(cells ...any) app.HTMLTr {
	row := make([]app.UI, len(cells))
	for i, cell := range cells {
		content := element(cell)
		if row[i] = app.Td().Body(content); i == 0 {
			row[i] = app.Th().Scope("row").Body(content)
		}
	}
	tr := app.Tr().Body(row...)
	t.rows = append(t.rows, tr)
	return tr
}

func (v *visit) table(t *table) app.UI {
	if len(t.rows) == 0 {
		return nil
	}
	var headings []app.UI
	for name := range strings.SplitSeq(v.say(t.headings), "|") {
		headings = append(headings, app.Th().Scope("col").Text(name))
	}
	return app.Div().Class("stage-table").DataSet("table", t.id).TabIndex(0).Role("group").Aria("label", t.name).
		Body(app.Table().Body(app.THead().Body(app.Tr().Body(headings...)), app.TBody().Body(t.rows...)))
}

// paged gives the part of a list that the address asks for, and the way to the rest.
func paged[T any](v *visit, all []T) ([]T, app.UI) {
	if len(all) <= rowsPerPage {
		return all, nil
	}
	last := (len(all) - 1) / rowsPerPage
	number, _ := strconv.Atoi(v.query.Get("page"))
	number = min(max(number, 0), last)
	from, until := number*rowsPerPage, min(len(all), (number+1)*rowsPerPage)
	return all[from:until], app.Div().Class("row").Body(
		remark(v.say(words.PageOf, from+1, until, len(all))),
		when(number > 0, link(v.here("page", strconv.Itoa(number-1)), v.say(words.PreviousPage)).Class("turn")),
		when(number < last, link(v.here("page", strconv.Itoa(number+1)), v.say(words.NextPage)).ID("next-page").Class("turn")),
	)
}

// asking is a form that leads to a page, and changing one that changes the cluster.
func asking(page string, fields ...app.UI) app.HTMLForm {
	return app.Form().Method(http.MethodGet).Action(root + page).Body(fields...)
}

func changing(action string, fields ...app.UI) app.HTMLForm {
	return app.Form().Method(http.MethodPost).Action(action).Body(fields...)
}

func hidden(name, value string) app.UI { return app.Input().Type("hidden").Name(name).Value(value) }

func (v *visit) field(label words.Phrase, input app.UI) app.HTMLLabel {
	return app.Label().Class("form-field").Body(app.Span().Class("label").Text(v.say(label)), input)
}

func (v *visit) input(name string) app.HTMLInput {
	return app.Input().ID("field-"+name).Name(name).Value(v.typed(name)).Attr("autocomplete", "off").Attr("spellcheck", "false").Attr("autocapitalize", "off")
}

func (v *visit) area(name string, rows int) app.HTMLTextarea {
	return app.Textarea().ID("field-"+name).Name(name).Rows(rows).Attr("spellcheck", "false").Attr("autocapitalize", "off").Body(app.Text(v.typed(name)))
}

// choice is a select. Its options come as value and label in turn, and no value may be empty.
func (v *visit) choice(name string, offers ...string) app.HTMLSelect {
	var options []app.UI
	for i := 0; i < len(offers); i += 2 {
		options = append(options, app.Option().Value(offers[i]).Selected(offers[i] == v.typed(name)).Text(offers[i+1]))
	}
	return app.Select().ID("field-" + name).Name(name).Body(options...)
}

func (v *visit) submit(id string, label words.Phrase) app.HTMLButton {
	return app.Button().ID(id).Class("button").Text(v.say(label))
}

// nameFilter narrows a list down.
func (v *visit) nameFilter(page string) app.UI {
	return asking(page, v.field(words.NameFilter, v.input("filter").Type("search")), v.submit("filter", words.Show)).Class("line")
}

func (v *visit) passesFilter(name string) bool {
	return strings.Contains(strings.ToLower(name), strings.ToLower(strings.TrimSpace(v.query.Get("filter"))))
}

// question asks before a change that cannot be taken back.
type question struct {
	section, title string
	verb           string
	yes            words.Phrase
	back           string // where Cancel leads
}

func (v *visit) ask(q question, content ...app.UI) error {
	return v.draw(page{title: q.title, section: q.section, class: "narrow"},
		changing(v.here(), append(append([]app.UI{app.H1().Text(q.title), hidden("do", q.verb)}, content...), app.Div().Class("row").Body(
			v.submit("confirm", q.yes).Class("danger"), link(q.back, v.say(words.CancelSetting)).ID("cancel"),
		))...).ID("question").Class("card", "pane"))
}
