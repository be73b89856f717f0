package app

import (
	"strings"

	"github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/glasslog/glasslog/internal/app/words"
	"github.com/glasslog/glasslog/internal/course"
)

func (s *Site) servePath() string { return s.Base + "serve/" }

// servePage is the course's last: from the lab to a server and a client of one's own.
func servePage(site *Site, l words.Language) app.UI {
	say := func(p words.Phrase) app.UI {
		var parts []app.UI
		for i, text := range strings.Split(l.Say(p), "`") {
			if i%2 == 1 {
				parts = append(parts, app.Code().Text(text))
			} else {
				parts = append(parts, app.Text(text))
			}
		}
		return app.P().Body(parts...)
	}
	commands := func(script string) app.UI {
		var lines []app.UI
		for line := range strings.Lines(script) {
			lines = append(lines, listing(line))
		}
		return app.Div().Class("commands").Body(lines...)
	}
	part := func(title words.Phrase, body ...app.UI) app.UI {
		return app.Li().Class("card").Body(append([]app.UI{app.H2().Text(l.Say(title))}, body...)...)
	}
	return app.Main().ID("main").Class("home", "serve").Body(
		app.H1().Text(l.Say(words.ServeTitle)),
		app.P().Class("lead").Text(l.Say(words.ServeSummary)),
		app.Ol().Body(
			part(words.ServeStart, say(words.ServeBuild), commands(course.BuildCommand+"\n"+course.ServeCommand), say(words.ServeReady)),
			part(words.ServeTools, say(words.ServeToolsHow), commands(course.TopicCommands)),
			part(words.ServeClient, say(words.ServeClientHow), commands(course.ClientCommands), say(words.ServeExamples), commands(course.ExampleCommand)),
			part(words.ServeInspect, say(words.ServeInspectHow), commands(course.InspectCommands)),
			part(words.ServeDiffers, say(words.ServeDurability), say(words.ServeOneMachine)),
		),
		app.P().Body(app.A().Href(site.Base).Text(l.Say(words.AllLessons))),
	)
}
