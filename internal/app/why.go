package app

import (
	"github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/glasslog/glasslog/internal/app/words"
	"github.com/glasslog/glasslog/internal/core/event"
)

// why lists the engine's latest decisions in words, the newest last.
type why struct {
	app.Compo
	Language words.Language
	Events   []event.Entry
}

func (y *why) Render() app.UI {
	var items []app.UI
	for _, entry := range y.Events {
		text, tone := y.Language.Event(entry)
		items = append(items, app.Li().Class(string(tone)).Body(span("when", words.Clock(entry.AtMs)), app.Span().Text(text)))
	}
	if len(items) == 0 {
		items = append(items, app.Li().Class("label").Text(y.Language.Say(words.NoEvents)))
	}
	return app.Div().ID("why").Class("why", "scroll").TabIndex(0).Role("region").Aria("label", y.Language.Say(words.Why)).
		Body(app.Ol().Body(items...))
}
