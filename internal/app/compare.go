package app

import (
	"strconv"
	"strings"

	"github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/glasslog/glasslog/internal/app/session"
	"github.com/glasslog/glasslog/internal/app/words"
	"github.com/glasslog/glasslog/internal/course"
)

// compare plays a run and its counter-run, and opens the two side by side.
func (g *lessonGuide) compare(step *course.Step, state *stepState) []app.UI {
	w, counter := g.w, step.Counter
	body := []app.UI{app.Div().Class("action").Body(
		w.button("compare-"+step.ID, !w.session.Busy(), func() { g.playBoth(step, state) }).
			Class("button", only(state.comparison == nil, "primary")).Text(w.say(words.PlayBoth)),
		app.P().Class("label", "change").Body(
			app.Text(w.say(words.OneChange)),
			app.Del().Body(app.Code().Text(strings.TrimSpace(counter.From))),
			optional(counter.To != "", app.Ins().Body(app.Code().Text(strings.TrimSpace(counter.To)))),
		),
		fold(w.say(words.WholeScript), counter.Script()),
	)}
	if state.err != nil {
		return append(body, app.P().Class("failure").Role("alert").Text(explain(w.Language, state.err)))
	}
	if state.comparison == nil {
		return body
	}
	return append(body,
		g.comparison(step, state),
		app.Div().Body(w.button("side-by-side-"+step.ID, true, func() { w.sideBySide(state.runs[0], state.runs[1]) }).
			Class("link").Text(w.say(words.SideBySide))),
		app.Div().ID("comparison-outcome").Class("box", "tinted").Role("status").Body(g.markup("div", state.comparison.Outcome)),
	)
}

func (g *lessonGuide) playBoth(step *course.Step, state *stepState) {
	state.comparison, state.runs, state.err = nil, nil, nil
	g.w.session.Aside(func(newLab course.NewLab) {
		var comparison course.Comparison
		if comparison, state.err = course.RunCounter(step, g.lesson.Seed, newLab); state.err == nil {
			state.comparison = &comparison
		}
	}, func(runs []*session.Run) {
		if state.runs = runs; state.comparison != nil {
			runs[0].Title, runs[1].Title = step.Counter.Original, step.Counter.Changed
			g.w.session.Compare(runs[0], runs[1])
		}
		g.bringIntoView("comparison-outcome")
	})
}

func (g *lessonGuide) columnNames(counter *course.Counter) []string {
	return []string{g.text(counter.Original), g.text(counter.Changed)}
}

func (g *lessonGuide) comparison(step *course.Step, state *stepState) app.UI {
	w := g.w
	heads := []app.UI{app.Td()}
	for i, name := range g.columnNames(step.Counter) {
		show := w.button("column-"+step.ID+"-"+strconv.Itoa(i), true, func() { w.session.Show(state.runs[i]) })
		heads = append(heads, app.Th().Scope("col").Body(
			show.Class("column").Aria("pressed", w.session.Shown() == state.runs[i] && w.session.Comparison() == nil).Text(name),
		))
	}
	var rows []app.UI
	for i, row := range step.Counter.Rows {
		original, changed := state.comparison.Original[i], state.comparison.Changed[i]
		rows = append(rows, app.Tr().Class(only(original != changed, "differs")).DataSet("figure", row.Figure).Body(
			app.Th().Scope("row").Text(g.text(row.Label)), app.Td().Text(original), app.Td().Text(changed),
		))
	}
	return app.Table().ID("comparison").Body(
		app.Caption().Class("label").Text(w.say(words.PickAColumn)),
		app.THead().Body(app.Tr().Body(heads...)),
		app.TBody().Body(rows...),
	)
}
