package app

import (
	"strconv"

	"github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/glasslog/glasslog/internal/app/session"
	"github.com/glasslog/glasslog/internal/app/words"
	"github.com/glasslog/glasslog/internal/core/event"
)

// abreastFrom is the stage's width from which two runs stand side by side.
const abreastFrom = 600

// sideLetters tie each compared run to its track of the timeline.
var sideLetters = [2]string{"A", "B"}

// versus takes the stage's place while two runs are compared.
func (w *workbench) versus(c *session.Comparison) app.UI {
	const between = 40 // two cards' insets and their gap
	width, abreast := w.width, w.width >= abreastFrom
	if abreast {
		width = (width - between) / 2
	}
	side := func(i int) app.UI {
		return w.panes.part("side "+strconv.Itoa(i), func() app.UI { return w.versusSide(c, i, width) })
	}
	return app.Section().ID("stage").Class("stage", "versus", only(abreast, "abreast")).TabIndex(0).Aria("labelledby", "versus-title").Body(
		w.panes.still("verdict", func() app.UI { return w.versusSummary(c) }),
		app.Div().Class("pair").Body(side(0), side(1)),
	)
}

func (w *workbench) versusSummary(c *session.Comparison) app.UI {
	a, b := c.Runs[0], c.Runs[1]
	_, parts := c.PartsAtMs()
	note := func(shown bool, text string) app.UI { return optional(shown, app.P().Class("label").Text(text)) }
	leave := func() {
		w.session.EndComparison()
		w.focus("#stage")
	}
	return app.Div().Class("card", "summary").Body(
		app.Header().Body(
			app.H2().ID("versus-title").TabIndex(-1).Text(w.say(words.TwoRuns)),
			w.button("versus-close", true, leave).Class("link").Text(w.say(words.CloseComparison)),
		),
		w.endings(c),
		parting(w, c, "command", words.FirstCommand, c.Command, func(act session.Act) (int64, app.UI) {
			return act.AtMs, listing(act.Command)
		}),
		parting(w, c, "event", words.FirstDecision, c.Event, func(entry event.Entry) (int64, app.UI) {
			text, tone := w.Language.Event(entry)
			return entry.AtMs, span(string(tone), text)
		}),
		note(!parts, w.say(words.SameRuns)),
		note(a.Seed != b.Seed, w.say(words.SeedsDiffer, a.Seed, b.Seed)),
		note(c.Partial, w.say(words.EarlyEventsGone)),
	)
}

// parting shows what each run has at the place where the two first differ.
func parting[T any](w *workbench, c *session.Comparison, id string, title words.Phrase, d *session.Difference[T], word func(T) (int64, app.UI)) app.UI {
	if d == nil {
		return nil
	}
	var sides []app.UI
	for i, item := range d.Sides {
		var what app.UI
		lead := w.say(words.NothingFurther)
		if item != nil {
			var atMs int64
			atMs, what = word(*item)
			lead = only(atMs != d.AtMs, w.say(words.NothingUntil, preciseClock(atMs)))
		}
		sides = append(sides, app.Div().Body(span("badge", sideLetters[i]), app.Div().Body(span("label", lead), what)))
	}
	visit := w.button("parting-"+id+"-"+strconv.FormatInt(d.AtMs, 10), true, func() { w.session.ScrubTo(d.AtMs) })
	return app.Div().ID("first-"+id).Class("parting").Body(
		app.Div().Class("row").Body(
			app.H3().Text("≠ "+w.say(title)),
			visit.Class("link").Text(w.say(words.GoToMoment, preciseClock(d.AtMs))),
		),
		app.Div().Class("pair").Body(sides...),
	)
}

// endings sets the two ledgers, as they end, one above the other.
func (w *workbench) endings(c *session.Comparison) app.UI {
	heads := []app.UI{app.Th().Scope("col").Text(w.say(words.HowLedgersEnd))}
	var rows [2][]app.UI
	for i, run := range c.Runs {
		rows[i] = []app.UI{app.Th().Scope("row").Body(span("badge", sideLetters[i]), app.Text(w.runName(run)))}
	}
	others := ledgerFigures(c.Ends[1])
	for at, f := range ledgerFigures(c.Ends[0]) {
		values := [2]int64{f.value, others[at].value}
		if values == [2]int64{} && (!f.always || f.id == "pending") {
			continue
		}
		differs := values[0] != values[1]
		sign := optional(differs, app.Span().Role("img").Aria("label", w.say(words.Differs)).Text("≠ "))
		heads = append(heads, app.Th().Scope("col").Class(only(differs, "differs")).Body(sign, app.Text(w.say(f.label))))
		for i, value := range values {
			rows[i] = append(rows[i], app.Td().Class(only(differs, "differs"), only(value > 0, string(f.tone))).DataSet("figure", f.id).Text(value))
		}
	}
	return app.Div().Class("endings").TabIndex(0).Role("region").Aria("label", w.say(words.HowLedgersEnd)).Body(
		app.Table().ID("endings").Body(
			app.THead().Body(app.Tr().Body(heads...)),
			app.TBody().Body(app.Tr().Body(rows[0]...), app.Tr().Body(rows[1]...)),
		),
	)
}

// versusSide is one of the runs at the moment on show.
func (w *workbench) versusSide(c *session.Comparison, i, width int) app.UI {
	picture := c.Pictures[i]
	now, _ := w.session.Extent()
	figures := picture.Cluster.Ledger
	return app.Div().ID("side-"+strconv.Itoa(i)).Class("side").Body(
		app.Header().Body(
			span("badge", sideLetters[i]),
			app.H3().Text(w.runName(c.Runs[i])),
			app.P().Class("label", only(figures.Lost > 0, "failure")).
				Text(w.say(words.FiguresAtTheTime, words.Clock(now), figures.Sent, figures.Acked, figures.Processed, figures.Lost)),
		),
		miniStage(w.Language, picture.Cluster, width),
		app.P().Class("news").Text(latestNews(w.Language, picture)),
	)
}
