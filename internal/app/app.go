// Package app is the course's page: go-app components over the real simulator.
//
// Whatever it draws of a cluster comes from a session.Picture. Only a lesson's own HTML is
// inserted as markup; keys, values, names and output always become text nodes. No element has
// a style attribute, which the site's content security policy forbids.
package app

import (
	"net/url"
	"strings"

	"github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/glasslog/glasslog/internal/app/words"
	"github.com/glasslog/glasslog/internal/course"
	"github.com/glasslog/glasslog/internal/reference"
)

// languageKey is where the browser stores the language. preferences.js applies it at the next load.
const languageKey = "glasslog.language"

// Site is what the page is started with.
type Site struct {
	Base string // the site's path, with a slash at both ends
	// Lessons are headlines. Complete reads the rest of one, when it is first opened.
	Lessons  []course.Lesson
	Complete func(i int)

	reader *learner
	shelf  shelf
}

func (s *Site) sandboxPath() string { return s.Base + "sandbox/" }

func (s *Site) lessonPath(lesson *course.Lesson) string {
	return s.Base + "lessons/" + lesson.ID + "/"
}

// Run takes over the page, and does not return.
func Run(site *Site) {
	// go-app's own routes mishandle a base path, so one component takes them all.
	app.RouteWithRegexp("^/", func() app.Composer { return &root{site: site} })
	app.RunWhenOnBrowser()
}

// root is the header, and under it the page that the address names.
type root struct {
	app.Compo
	site     *Site
	language words.Language
	theme    int // in themes
	address  *url.URL
}

func (r *root) OnInit() {
	r.address = app.Window().URL()
	r.adoptPreferences()
}

func (r *root) OnNav(ctx app.Context) {
	if ctx.Page().URL().Path != r.address.Path {
		app.Window().Call("scrollTo", 0, 0)
		ctx.Defer(func(app.Context) { focusContent() })
	}
	r.address = ctx.Page().URL()
	r.describe(ctx)
}

func (r *root) describe(ctx app.Context) {
	title := "glasslog"
	if lesson := r.lesson(); lesson != nil {
		title = lesson.Title[string(r.language)] + " · " + title
	} else if r.at(r.site.sandboxPath()) {
		title = r.language.Say(words.Sandbox) + " · " + title
	} else if r.at(r.site.servePath()) {
		title = r.language.Say(words.ServeTitle) + " · " + title
	} else if name, page := r.inManual(); page != nil {
		title = r.language.Say(name) + " · " + title
	}
	ctx.Page().SetLang(string(r.language))
	app.Window().Get("document").Set("title", title)
}

func (r *root) at(path string) bool {
	return strings.TrimSuffix(r.address.Path, "index.html") == path
}

func (r *root) lesson() *course.Lesson {
	for i := range r.site.Lessons {
		if lesson := &r.site.Lessons[i]; r.at(r.site.lessonPath(lesson)) {
			if lesson.Steps == nil && lesson.Incident == nil {
				r.site.Complete(i)
			}
			return lesson
		}
	}
	return nil
}

func (r *root) Render() app.UI {
	return app.Div().Class("page").Body(r.header(), r.content())
}

func (r *root) content() app.UI {
	if _, page := r.inManual(); page != nil {
		return page
	}
	switch lesson := r.lesson(); {
	case lesson != nil:
		return &workbench{Site: r.site, Language: r.language, Lesson: lesson}
	case r.at(r.site.sandboxPath()):
		return &workbench{Site: r.site, Language: r.language, SeedText: r.address.Query().Get("seed"), Link: runIn(r.address)}
	case r.at(r.site.Base):
		return &homePage{Site: r.site, Language: r.language}
	case r.at(r.site.servePath()):
		return servePage(r.site, r.language)
	}
	return app.Main().ID("main").Class("notice").Body(app.H1().Text(r.language.Say(words.NoSuchPage)))
}

func (r *root) header() app.UI {
	link := func(path string, label words.Phrase, current bool) app.UI {
		return app.A().Href(path).Aria("current", current).Text(r.language.Say(label))
	}
	other, name := words.Other(r.language)
	inSandbox := r.at(r.site.sandboxPath())
	_, inManual := r.inManual()
	return app.Header().Class("top").Body(
		r.skipLink(),
		app.A().Class("brand").Href(r.site.Base).Text("glasslog"),
		app.Nav().Aria("label", r.language.Say(words.SiteNav)).Body(
			link(r.site.Base, words.Course, !inSandbox && inManual == nil),
			link(r.site.sandboxPath(), words.Sandbox, inSandbox),
			link(r.site.Base+reference.Root, words.Reference, inManual != nil),
		),
		r.progressLink(),
		r.themeButton(),
		app.Button().ID("language").Class("link").Lang(string(other)).Text(name).
			OnClick(func(ctx app.Context, _ app.Event) { r.speak(ctx, other) }, app.EventScope(other)),
	)
}

func (r *root) speak(ctx app.Context, language words.Language) {
	r.language = language
	r.describe(ctx)
	if err := ctx.LocalStorage().Set(languageKey, language); err != nil {
		app.Log("the choice of language holds for this visit only:", err)
	}
}
