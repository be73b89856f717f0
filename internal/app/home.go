package app

import (
	"github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/glasslog/glasslog/internal/app/words"
)

// home lists the lessons by chapter, and the sandbox.
func home(site *Site, l words.Language) app.UI {
	entry := func(path, label, title, summary string) app.UI {
		return app.A().Class("card", "entry").Href(path).Body(
			span("label", label), app.H3().Text(title), app.P().Text(summary),
		)
	}
	body := []app.UI{app.H1().Text(l.Say(words.Headline)), app.P().Class("lead").Text(l.Say(words.Introduction))}
	for i := range site.Lessons {
		lesson := &site.Lessons[i]
		if i == 0 || lesson.Chapter != site.Lessons[i-1].Chapter {
			body = append(body, app.H2().Text(l.Say(words.Chapter, lesson.Chapter, lesson.ChapterTitle[string(l)])))
		}
		body = append(body, entry(site.lessonPath(lesson), l.Say(words.LessonNumber, lesson.Number),
			lesson.Title[string(l)], lesson.Summary[string(l)]))
	}
	return app.Main().ID("main").Class("home").Body(append(body,
		app.H2().Text(l.Say(words.OnYourOwn)),
		entry(site.sandboxPath(), ">_", l.Say(words.Sandbox), l.Say(words.SandboxSummary)),
	)...)
}
