package app

import (
	"regexp"
	"strconv"
	"sync"

	"github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/glasslog/glasslog/internal/app/cause"
	"github.com/glasslog/glasslog/internal/app/words"
	"github.com/glasslog/glasslog/internal/core/config"
	"github.com/glasslog/glasslog/internal/core/view"
)

// teller puts events, findings and a record's steps into words.
type teller struct {
	l     words.Language
	clock func(ms int64) string
	// setting links a setting's name to what it means.
	setting func(name string) app.UI
	// later, if set, reports whether an item comes after the moment on show.
	later func(cause.Item) bool
	// real is set for a server's events, whose moments cannot be gone back to.
	real bool
}

func (t teller) list(items []cause.Item) app.HTMLOl {
	rows := make([]app.UI, len(items))
	for i, item := range items {
		rows[i] = t.item(item, nil, nil)
	}
	return app.Ol().Class("told").Body(rows...)
}

func (t teller) item(item cause.Item, controls, details []app.UI) app.HTMLLi {
	text, tone := t.l.Event(item.Entry)
	moment := control("event", strconv.Itoa(item.Index))
	switch e := item.Event.(type) {
	case view.Finding:
		controls = append([]app.UI{control("finding", strconv.Itoa(e.Serial)).Class("ask").Text(t.l.Say(words.AskWhy))}, controls...)
		moment = control("moment", strconv.FormatInt(item.AtMs, 10))
	case view.Step:
		moment = control("moment", strconv.FormatInt(item.AtMs, 10))
	}
	later, when := t.later != nil && t.later(item), t.clock(item.AtMs)
	sentence := append(t.linked(text), optional(later, unseen(" ("+t.l.Say(words.StoryLater)+")")))
	var stamp app.UI = moment.Class("when").Aria("label", t.l.Say(words.ShowMoment, when)).Text(when)
	if t.real {
		stamp = span("when", when)
	}
	return app.Li().Class(string(tone), only(later, "later")).Body(
		stamp,
		app.Div().Body(append([]app.UI{app.P().Body(append(sentence, controls...)...)}, details...)...),
	)
}

var maybeSetting = regexp.MustCompile(`[\w-]+(?:\.[\w-]+)+|\backs\b|\bretries\b`)

var settingNames = sync.OnceValue(func() map[string]bool {
	names := map[string]bool{}
	for _, scope := range []config.Scope{config.TopicScope, config.StaticScope, config.ProducerScope, config.ConsumerScope} {
		for _, s := range config.Settings(scope) {
			names[s.Name] = true
		}
	}
	return names
})

// linked is a sentence in which each setting is a link.
func (t teller) linked(text string) (parts []app.UI) {
	done := 0
	for _, at := range maybeSetting.FindAllStringIndex(text, -1) {
		if name := text[at[0]:at[1]]; settingNames()[name] {
			parts, done = append(parts, app.Text(text[done:at[0]]), t.setting(name)), at[1]
		}
	}
	return append(parts, app.Text(text[done:]))
}
