package console

import (
	"net/http"
	"time"

	"github.com/maxence-charriere/go-app/v10/pkg/app"

	lab "github.com/glasslog/glasslog/internal/app"
	"github.com/glasslog/glasslog/internal/app/words"
)

// page is what a route draws inside the frame.
type page struct {
	title   string
	section string // the page in the header that it comes under
	class   string
	// address is where the page is to be found again, if that is not where it was asked for.
	address string
	// every is how often its parts that are marked live are drawn again.
	every time.Duration
}

var sections = []struct {
	page string
	name words.Phrase
}{
	{"", words.Cluster}, {"topics", words.ConsoleTopics}, {"groups", words.ConsoleGroups}, {"health", words.Health},
}

func (v *visit) draw(p page, content ...app.UI) error {
	if p.address == "" {
		p.address = v.here()
	}
	var done, trouble app.UI
	if phrase, ok := words.Done[v.query.Get("done")]; ok {
		done = app.P().ID("done").Class("note", "success").Role("status").Body(app.Text(v.say(phrase)+" "), v.written())
	}
	if v.trouble != "" {
		trouble = app.P().ID("trouble").Class("note", "failure").Role("alert").Text(v.trouble)
	}
	main := app.Main().ID("main").Class("console", p.class).TabIndex(-1).DataSet("address", p.address).DataSet("every", max(p.every, time.Second).Milliseconds())
	document := app.Elem("html").Lang(string(v.l)).Body(
		app.Elem("head").Body(
			app.Meta().Charset("utf-8"),
			app.Meta().Name("viewport").Content("width=device-width, initial-scale=1"),
			app.Meta().Name("color-scheme").Content("light dark"),
			app.Title().Text(p.title+" · glasslog "+v.say(words.Console)),
			app.Link().Rel("icon").Href(v.course.Asset("icon.svg")),
			app.Link().Rel("stylesheet").Href(v.course.Asset("style.css")),
			app.Link().Rel("stylesheet").Href(root+"assets/console.css"),
			app.Script().Src(root+"assets/console.js"),
		),
		app.Elem("body").Body(app.Div().Class("page").Body(
			v.top(p.section),
			app.P().ID("silent").Class("note", "failure").Role("alert").Hidden(true).Text(v.say(words.NodeSilent)),
			main.Body(append([]app.UI{app.Div().Class("notes").Body(done, trouble)}, content...)...),
		)),
	)
	v.header.Set("Content-Type", "text/html; charset=utf-8")
	v.body.WriteString("<!doctype html>")
	lab.WriteMarkup(&v.body, document)
	return nil
}

func (v *visit) top(section string) app.UI {
	var links []app.UI
	for _, s := range sections {
		links = append(links, app.A().Href(root+s.page).Aria("current", s.page == section).Text(v.say(s.name)))
	}
	links = append(links,
		app.A().ID("rehearse").Href(address("rehearse", "open", "now")).Aria("current", section == "rehearse").Text(v.say(words.Rehearse)),
		app.A().Href("/").Text(v.say(words.Course)))
	other, name := words.Other(v.l)
	var logOut app.UI
	if user := v.principal.Name(); user != "" {
		logOut = app.Form().Method(http.MethodPost).Action(root + "logout").Body(app.Button().ID("logout").Class("link").Text(v.say(words.LogOut, user)))
	}
	return app.Header().Class("top").Body(
		app.A().Class("skip", "button").Href("#main").Text(v.say(words.SkipToContent)),
		app.A().Class("brand").Href(root).Body(app.Text("glasslog "), app.Span().Text(v.say(words.Console))),
		app.Nav().Aria("label", v.say(words.SiteNav)).Body(links...),
		control("pause").ID("pause").Class("link").Aria("pressed", true).Title(v.say(words.PausesUpdates)).Text(v.say(words.KeepsUpdating)),
		app.Div().Class("themes").Body(lab.ThemeButtons(v.l)...),
		control("speak").ID("language").Class("link").Lang(string(other)).Attr("data-on", other).Text(name),
		logOut,
	)
}

// failurePage goes on asking if the cause may pass, and so gives way once a node is back.
func (v *visit) failurePage() {
	var cause app.UI = app.P().ID("trouble").Class("note", "failure").Text(v.trouble)
	if v.status == http.StatusNotFound || v.status == http.StatusServiceUnavailable {
		cause = live("failure-to-show", cause)
	}
	v.trouble = ""
	v.body.Reset()
	_ = v.draw(page{title: v.say(words.CannotShow), section: "none", every: 2 * time.Second}, // it never fails
		app.H1().Text(v.say(words.CannotShow)),
		cause)
}
