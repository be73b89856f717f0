package app

import (
	"maps"
	"strings"

	"github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/glasslog/glasslog/internal/app/words"
	"github.com/glasslog/glasslog/internal/course"
	"github.com/glasslog/glasslog/internal/reference"
)

// mostElsewhere bounds the matches that one section shows from the others.
const mostElsewhere = 12

func (s *Site) referenceAddress(link reference.Link) string {
	return strings.TrimSuffix(s.Base+link.Section.Path()+"#"+link.Anchor, "#")
}

// referenceLink opens an entry, or with no anchor a section, in a new tab: this one has a run to keep.
func (s *Site) referenceLink(section reference.Section, anchor, text string) app.HTMLA {
	return app.A().Href(s.referenceAddress(reference.Link{Section: section, Anchor: anchor})).Target("_blank").Text(text)
}

// referencePage is a section of the reference or, with none, a search of them all.
type referencePage struct {
	app.Compo
	Site     *Site
	Language words.Language
	Section  reference.Section
	Anchor   string

	search string
}

func (p *referencePage) CompoID() string { return string(p.Section) }

func (p *referencePage) OnMount(ctx app.Context) {
	p.Site.shelf.fetch(ctx)
	ctx.Defer(showAnchor)
}

// OnNav drops a search that hides the entry that a link has led to.
func (p *referencePage) OnNav(ctx app.Context) {
	p.search = ""
	if field := app.Window().GetElementByID("reference-search"); field.Truthy() {
		field.Set("value", "")
	}
	ctx.Defer(showAnchor)
}

// showAnchor takes the eye and the keyboard to the entry that the address names.
func showAnchor(app.Context) {
	if entry := app.Window().Get("document").Call("querySelector", ".reference article.named"); entry.Truthy() {
		entry.Call("scrollIntoView")
		entry.Call("focus", map[string]any{"preventScroll": true})
	}
}

func (p *referencePage) say(phrase words.Phrase, args ...any) string {
	return p.Language.Say(phrase, args...)
}

func (p *referencePage) text(t course.Text) string { return t[string(p.Language)] }

func (p *referencePage) Render() app.UI {
	title, summary := words.ReferencePage(p.Section)
	var body app.UI = &calculator{Language: p.Language}
	if p.Section != reference.Calculator {
		body = p.searchable()
	}
	return manual(p.Site, p.Language, title, summary, body)
}

func (p *referencePage) searchable() app.UI {
	status, results := p.results()
	return app.Div().Class("stack").Body(
		app.Div().Role("search").Class("search").Body(
			fieldWith(p.say(words.SearchReference), textField("reference-search").Type("search").Placeholder(p.say(words.SearchExamples)).
				OnInput(func(_ app.Context, e app.Event) { _, p.search = fieldOf(e) })),
			app.P().ID("reference-status").Class("label").Role("status").Text(status),
		),
		app.Div().ID("entries").Class("entries").Body(results...),
	)
}

func (p *referencePage) results() (status string, results []app.UI) {
	shelf, query := &p.Site.shelf, reference.NewQuery(p.search)
	switch {
	case shelf.err != nil:
		return p.say(words.BookMissing, shelf.err), nil
	case p.Section == "" && len(query) == 0:
		for _, page := range manualPages() {
			results = append(results, app.A().Class("card", "entry").Href(p.Site.Base+page.path).
				Body(app.H2().Text(p.say(page.title)), app.P().Text(p.say(page.summary))))
		}
		return "", results
	case shelf.book == nil:
		return p.say(words.LoadingBook), nil
	}
	found := shelf.book.Search(p.Section, query)
	status = p.say(words.EntriesFound, len(found))
	if p.Anchor != "" && len(query) == 0 && shelf.book.Find(reference.Link{Section: p.Section, Anchor: p.Anchor}) == nil {
		status = p.say(words.NoSuchEntry, shorten(p.Anchor, 80))
	}
	var heading course.Text
	for _, entry := range found {
		if len(query) == 0 && !maps.Equal(entry.Heading, heading) {
			heading = entry.Heading
			results = append(results, app.H2().Class("heading").Text(p.text(heading)))
		}
		results = append(results, p.entry(entry, len(query) > 0))
	}
	if len(query) > 0 && p.Section != "" {
		var links []reference.Link
		for _, entry := range shelf.book.Search("", query) {
			if entry.Section != p.Section && len(links) < mostElsewhere {
				links = append(links, entry.Link)
			}
		}
		results = append(results, p.links(words.FoundElsewhere, links))
	}
	return status, results
}

func (p *referencePage) entry(e *reference.Entry, searched bool) app.UI {
	named := e.Section == p.Section && e.Anchor == p.Anchor
	level := "h2"
	if e.Heading != nil && !searched {
		level = "h3"
	}
	body := []app.UI{app.Elem(level).Class("name").Body(app.A().Href(p.Site.referenceAddress(e.Link)).Text(e.Name(string(p.Language))))}
	for _, meaning := range e.Meanings {
		var facts []app.UI
		for _, fact := range meaning.Facts {
			facts = append(facts, app.Li().Text(p.text(fact)))
		}
		body = append(body,
			app.P().Body(optional(meaning.Label != nil, span("badge", p.text(meaning.Label))), app.Text(p.text(meaning.Text))),
			optional(facts != nil, app.Ul().Class("facts", "label").Body(facts...)))
	}
	if strings.Contains(e.Usage, " ") {
		body = append(body, listing(e.Usage))
	}
	if e.Flags != nil {
		var flags []app.UI
		for _, flag := range e.Flags {
			flags = append(flags, app.Dt().Text(flag.Name), app.Dd().Text(p.text(flag.Help)))
		}
		body = append(body, app.Details().Open(named || searched).Body(app.Summary().Text(p.say(words.FlagCount, len(e.Flags))), app.Dl().Body(flags...)))
	}
	if e.Example != "" {
		body = append(body, listing(e.Example), app.Button().Type("button").Class("link").Text(p.say(words.TryInSandbox)).
			OnClick(func(ctx app.Context, _ app.Event) { ctx.Navigate(p.Site.sandboxAddress(defaultSeed, e.Example)) }, app.EventScope(e.Anchor)))
	}
	return app.Article().ID(e.Anchor).Class("card", only(named, "named")).DataSet("section", e.Section).TabIndex(-1).Body(append(body, p.links(words.SeeAlso, e.See))...)
}

func (p *referencePage) links(label words.Phrase, links []reference.Link) app.UI {
	items := []app.UI{span("label", p.say(label))}
	for _, link := range links {
		items = append(items, app.A().Href(p.Site.referenceAddress(link)).Text(p.Site.shelf.book.Find(link).Name(string(p.Language))))
	}
	return optional(len(links) > 0, app.P().Class("row", "see").Body(items...))
}
