package app

import (
	"slices"

	"github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/glasslog/glasslog/internal/app/words"
)

// themeKey is where the browser stores the theme. preferences.js applies it at the next load.
const themeKey = "glasslog.theme"

type theme struct {
	id   string
	name words.Phrase
	icon string
}

var themes = []theme{
	{"system", words.SystemTheme, "M8 1a7 7 0 100 14A7 7 0 008 1zm0 1.5v11a5.5 5.5 0 010-11z"},
	{"light", words.LightTheme, "M8 4.5a3.5 3.5 0 100 7 3.5 3.5 0 000-7zM7.3 0h1.4v3H7.3zm0 13h1.4v3H7.3zM0 7.3h3v1.4H0zm13 0h3v1.4h-3z" +
		"M2 3l1-1 2 2-1 1zm9 9l1-1 2 2-1 1zM2 13l2-2 1 1-2 2zm9-9l2-2 1 1-2 2z"},
	{"dark", words.DarkTheme, "M6 1.3A7 7 0 1014.7 10 6.5 6.5 0 016 1.3z"},
}

func htmlElement() app.Value { return app.Window().Get("document").Get("documentElement") }

// themeButton shows the theme, and goes on to the next.
func (r *root) themeButton() app.UI {
	current := themes[r.theme]
	name := r.language.Say(current.name)
	label := r.language.Say(words.ThemeIs, name)
	return app.Button().ID("theme").Class("link").Title(label).Aria("label", label).OnClick(r.nextTheme).
		Body(icon(current.icon), app.Span().Text(name))
}

func (r *root) nextTheme(ctx app.Context, _ app.Event) {
	r.theme = (r.theme + 1) % len(themes)
	htmlElement().Get("dataset").Set("theme", themes[r.theme].id)
	if err := ctx.LocalStorage().Set(themeKey, themes[r.theme].id); err != nil {
		app.Log("the choice of theme holds for this visit only:", err)
	}
}

// adoptPreferences takes over the language and the theme that the page was first painted in.
func (r *root) adoptPreferences() {
	r.language = words.Choose(htmlElement().Get("lang").String())
	id := htmlElement().Get("dataset").Get("theme").String()
	r.theme = max(0, slices.IndexFunc(themes, func(t theme) bool { return t.id == id }))
}

// skipLink moves the focus and leaves the address alone, whose fragment may hold a shared run.
func (r *root) skipLink() app.UI {
	return app.A().Class("skip", "button").Href("#main").Text(r.language.Say(words.SkipToContent)).
		OnClick(func(_ app.Context, e app.Event) {
			e.PreventDefault()
			e.Call("stopPropagation") // or go-app would follow the link
			focusContent()
		})
}

// focusContent puts the keyboard and a screen reader at the start of the page's content.
func focusContent() {
	content := app.Window().Get("document").Call("querySelector", "main")
	content.Set("tabIndex", -1)
	content.Call("focus", map[string]any{"preventScroll": true})
}
