package app

import (
	"github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/glasslog/glasslog/internal/app/words"
	"github.com/glasslog/glasslog/internal/reference"
)

// inManual gives the page of the reference, or the planner, that the address names, if it names one.
func (r *root) inManual() (title words.Phrase, page app.UI) {
	switch {
	case r.at(r.site.Base + plannerPath):
		return words.Planner, &planner{Site: r.site, Language: r.language}
	case r.at(r.site.Base + reference.Root):
		return words.Reference, &referencePage{Site: r.site, Language: r.language}
	}
	for _, section := range reference.Sections {
		if r.at(r.site.Base + section.Path()) {
			title, _ = words.ReferencePage(section)
			return title, &referencePage{Site: r.site, Language: r.language, Section: section, Anchor: r.address.Fragment}
		}
	}
	return title, nil
}

// manual is the frame of the reference's pages and the planner.
func manual(site *Site, l words.Language, title, summary words.Phrase, body app.UI) app.UI {
	var links []app.UI
	for _, page := range manualPages() {
		links = append(links, app.A().Href(site.Base+page.path).Aria("current", page.title == title).Text(l.Say(page.title)))
	}
	return app.Main().ID("main").Class("reference").Body(
		app.Nav().Aria("label", l.Say(words.Reference)).Body(links...),
		app.Div().Class("stack").Body(app.H1().Text(l.Say(title)), app.P().Class("lead").Text(l.Say(summary)), body),
	)
}

type manualPage struct {
	path           string
	title, summary words.Phrase
}

func manualPages() (pages []manualPage) {
	for _, section := range reference.Sections {
		title, summary := words.ReferencePage(section)
		pages = append(pages, manualPage{section.Path(), title, summary})
	}
	return append(pages, manualPage{plannerPath, words.Planner, words.PlannerSummary})
}
