package app

import (
	"errors"

	"github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/glasslog/glasslog/internal/app/words"
	"github.com/glasslog/glasslog/internal/course"
	"github.com/glasslog/glasslog/internal/progress"
)

const progressAnchor = "chapters"

// homePage is a live cluster, the map of the course, and the learner's progress through it.
type homePage struct {
	app.Compo
	Site     *Site
	Language words.Language

	imported *words.Phrase // what came of the latest import
	refused  bool
}

func (h *homePage) OnInit() { h.Site.learner().refresh() }

func (h *homePage) Render() app.UI {
	l := h.Language
	return app.Main().ID("main").Class("course-home").Body(
		app.Div().Class("hero").Body(
			app.Div().Class("pitch").Body(
				app.H1().Text(l.Say(words.Headline)),
				app.P().Class("lead").Text(l.Say(words.Introduction)),
				app.Div().Class("row").Body(
					h.resume(),
					app.A().Class("button").Href(h.Site.sandboxPath()).Text(l.Say(words.OpenTheSandbox)),
				),
			),
			&showcase{Language: l},
		),
		app.Div().ID(progressAnchor).Class("chapters").Body(append(h.chapters(), h.onward())...),
		h.keeping(),
	)
}

// resume leads to the furthest lesson that was begun, or to the first one after it that is not done.
func (h *homePage) resume() app.UI {
	l, site, record := h.Language, h.Site, h.Site.learner().record
	at, begun := 0, false
	for i := range site.Lessons {
		if entry := record[site.Lessons[i].ID]; entry.Done || entry.Step != "" {
			at, begun = i, true
		}
	}
	for at < len(site.Lessons) && record[site.Lessons[at].ID].Done {
		at++
	}
	link := app.A().ID("resume").Class("button", "primary")
	if at == len(site.Lessons) {
		return link.Href(site.servePath()).Text(l.Say(words.ServeTitle))
	}
	lesson := &site.Lessons[at]
	if !begun {
		return link.Href(site.lessonPath(lesson)).Text(l.Say(words.StartTheCourse))
	}
	return link.Href(site.stepPath(lesson, record[lesson.ID].Step)).Text(l.Say(words.ContinueWith, lesson.Title[string(l)]))
}

func (h *homePage) chapters() []app.UI {
	l, lessons := h.Language, h.Site.Lessons
	var cards []app.UI
	for from, to := 0, 0; from < len(lessons); from = to {
		var rows []app.UI
		done := 0
		for ; to < len(lessons) && lessons[to].Chapter == lessons[from].Chapter; to++ {
			rows = append(rows, h.lessonRow(&lessons[to]))
			if h.Site.learner().record[lessons[to].ID].Done {
				done++
			}
		}
		cards = append(cards, app.Section().Class("card", "chapter").Body(
			app.Header().Body(app.H2().Text(l.ChapterOf(&lessons[from])), span("label", l.Say(words.DoneOf, done, len(rows)))),
			app.Ul().Body(rows...),
		))
	}
	return cards
}

func (h *homePage) lessonRow(lesson *course.Lesson) app.UI {
	l, entry := h.Language, h.Site.learner().record[lesson.ID]
	sign := map[course.Genre]any{course.Opening: "→", course.PlainLesson: lesson.Number, course.OnCall: "!"}[lesson.Kind]
	var state app.UI
	switch {
	case lesson.Kind == course.OnCall && entry.Done:
		state = span("badge success", l.Say(words.CausesSolved, len(entry.Passed)))
	case entry.Done:
		state = span("badge success", l.Say(words.LessonDone))
	case entry.Step != "":
		state = span("badge", l.Say(words.LessonBegun))
	}
	return mapRow(h.Site.lessonPath(lesson), sign, lesson.Title[string(l)], lesson.Summary[string(l)], state).Class(only(entry.Done, "done"))
}

func mapRow(path string, sign any, title, summary string, state app.UI) app.HTMLLi {
	return app.Li().Body(app.A().Href(path).Body(
		app.Span().Class("number").Text(sign),
		app.Div().Body(app.Div().Class("row").Body(app.H3().Text(title), state), app.P().Text(summary)),
	))
}

func (h *homePage) onward() app.UI {
	l := h.Language
	return app.Section().Class("card", "chapter").Body(
		app.Header().Body(app.H2().Text(l.Say(words.OnYourOwn))),
		app.Ul().Body(
			mapRow(h.Site.sandboxPath(), "→", l.Say(words.Sandbox), l.Say(words.SandboxSummary), nil),
			mapRow(h.Site.servePath(), "→", l.Say(words.ServeTitle), l.Say(words.ServeSummary), nil),
		),
	)
}

// keeping is the export and import of progress.
func (h *homePage) keeping() app.UI {
	l, learner := h.Language, h.Site.learner()
	var outcome string
	if h.imported != nil {
		outcome = l.Say(*h.imported)
	}
	return app.Section().Class("keeping").Body(
		app.H2().Text(l.Say(words.YourProgress)),
		app.P().Text(l.Say(words.ProgressStaysHere)),
		progressTrouble(l, learner),
		app.Div().Class("row").Body(
			app.Button().ID("export-progress").Class("button").Text(l.Say(words.ExportProgress)).
				OnClick(func(app.Context, app.Event) {
					learner.refresh()
					download("glasslog-progress.json", learner.record.File())
				}),
			app.Label().Class("button").Body(
				app.Text(l.Say(words.ImportProgress)),
				app.Input().ID("import-progress").Class("unseen").Type("file").Accept(".json,application/json").OnChange(h.chosen),
			),
		),
		app.P().ID("imported").Class(only(h.refused, "failure")).Role("status").Text(outcome),
	)
}

func progressTrouble(l words.Language, learner *learner) app.UI {
	if learner.trouble == nil {
		return nil
	}
	return app.P().ID("progress-trouble").Class("risk").Role("status").Text(l.Say(*learner.trouble))
}

func (h *homePage) chosen(ctx app.Context, _ app.Event) {
	readChosenFile(ctx, progress.MaxBytes+1, func(data []byte) {
		record, err := progress.Read(data)
		switch h.refused = err != nil; {
		case err == nil:
			h.Site.learner().change(func(own progress.Record) { own.Merge(record) })
			h.imported = &words.ProgressImported
		case errors.Is(err, progress.ErrNewer):
			h.imported = &words.ProgressFileNewer
		case errors.Is(err, progress.ErrDamaged):
			h.imported = &words.ProgressFileDamaged
		case errors.Is(err, progress.ErrTooLarge):
			h.imported = &words.ProgressFileTooLarge
		default:
			h.imported = &words.ProgressFileForeign
		}
	})
}
