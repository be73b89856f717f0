package app

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/glasslog/glasslog/internal/app/words"
	"github.com/glasslog/glasslog/internal/core/sim"
	"github.com/glasslog/glasslog/internal/core/view"
)

// mostStretches is how many points a line has at most, and rows its table.
const mostStretches = 40

// stretch is the time between two samples, with the peaks of those in between.
type stretch struct{ from, to view.Sample }

// series is one line. Its value is NaN where there is nothing to measure.
type series struct {
	label words.Phrase
	value func(stretch) float64
}

type chart struct {
	id     string
	title  words.Phrase
	series []series
}

func (s stretch) rate(from, to int64) float64 {
	return 1000 * float64(to-from) / float64(s.to.AtMs-s.from.AtMs)
}

// latency gives milliseconds, if anything was confirmed.
func (s stretch) latency(micros float64) float64 {
	if s.to.Timed == s.from.Timed {
		return math.NaN()
	}
	return micros / 1000
}

var charts = []chart{
	{"throughput", words.ChartThroughput, []series{
		{words.Sent, func(s stretch) float64 { return s.rate(s.from.Sent, s.to.Sent) }},
		{words.Confirmed, func(s stretch) float64 { return s.rate(s.from.Acked, s.to.Acked) }},
		{words.Processed, func(s stretch) float64 { return s.rate(s.from.Processed, s.to.Processed) }},
	}},
	{"latency", words.ChartLatency, []series{
		{words.ChartMean, func(s stretch) float64 {
			return s.latency(float64(s.to.LatencyMicros-s.from.LatencyMicros) / float64(s.to.Timed-s.from.Timed))
		}},
		{words.ChartSlowest, func(s stretch) float64 { return s.latency(float64(s.to.SlowestMicros)) }},
	}},
	{"lag", words.ChartLag, []series{
		{words.ChartCommitted, func(s stretch) float64 { return float64(s.to.Lag) }},
		{words.ChartUnread, func(s stretch) float64 { return float64(s.to.Unread) }},
	}},
}

// stretches divides the samples up to a moment evenly. What is left over joins the last stretch,
// where it cannot make a spike of a rate.
func stretches(samples []view.Sample, untilMs int64) (all []stretch) {
	for len(samples) > 0 && samples[len(samples)-1].AtMs > untilMs {
		samples = samples[:len(samples)-1]
	}
	if len(samples) < 2 || samples[len(samples)-1].AtMs == samples[0].AtMs {
		return nil
	}
	// The last sample may follow the one before it closely.
	whole := len(samples) - 2
	each := max(1, (whole+mostStretches-1)/mostStretches)
	for first := 0; first < len(samples)-1; {
		last := first + each
		if last+each > whole {
			last = len(samples) - 1
		}
		s := stretch{samples[first], samples[last]}
		for _, within := range samples[first+1 : last] {
			s.to.SlowestMicros, s.to.Lag, s.to.Unread = max(s.to.SlowestMicros, within.SlowestMicros), max(s.to.Lag, within.Lag), max(s.to.Unread, within.Unread)
		}
		all, first = append(all, s), last
	}
	return all
}

// chartFigure keeps one decimal of a small figure.
func chartFigure(value float64) string {
	if math.IsNaN(value) {
		return "–"
	}
	if value < 100 {
		return strings.TrimSuffix(strconv.FormatFloat(value, 'f', 1, 64), ".0")
	}
	return strconv.FormatFloat(value, 'f', 0, 64)
}

// axisTop is the least of 1, 2 and 5 times a power of ten that is not below a value.
func axisTop(value float64) float64 {
	for power := 1.0; ; power *= 10 {
		for _, top := range []float64{power, 2 * power, 5 * power} {
			if top >= value {
				return top
			}
		}
	}
}

func (w *workbench) chartsPanel() app.UI {
	var samples []view.Sample
	w.session.Shown().Inspect(func(lab *sim.Lab) { samples = lab.Samples() })
	return w.listening().Body(drawCharts(w.Language, stretches(samples, w.picture.Cluster.AtMs), w.inspecting.chartsAsTable))
}

func drawCharts(l words.Language, all []stretch, asTable bool) app.UI {
	var parts []app.UI
	for _, c := range charts {
		if len(all) > 0 && asTable {
			parts = append(parts, c.table(l, all))
		} else if len(all) > 0 {
			parts = append(parts, c.plot(l, all))
		}
	}
	return app.Div().Body(
		app.Div().Class("row", "spread").Body(
			app.P().ID("charts-model").Class("label").Text(l.Say(words.ChartsAreModel)),
			control("chart-table", "").ID("charts-table").Class("turn").Aria("pressed", asTable).Text(l.Say(words.ChartsAsTable)),
		),
		app.Div().Class("charts").Body(parts...),
		optional(len(all) == 0, app.P().Text(l.Say(words.ChartsTooEarly))),
	)
}

func (c chart) table(l words.Language, all []stretch) app.UI {
	table := &stageTable{id: c.id, caption: l.Say(c.title), headings: []string{l.Say(words.ChartUpTo)}}
	for _, line := range c.series {
		table.headings = append(table.headings, l.Say(line.label))
	}
	for _, s := range all {
		var cells []any
		for _, line := range c.series {
			cells = append(cells, chartFigure(line.value(s)))
		}
		table.add(app.Text(words.Clock(s.to.AtMs)), cells...)
	}
	return table.draw()
}

// plot draws into a box of 100 by 100, which CSS stretches. So all its text is outside the SVG.
func (c chart) plot(l words.Language, all []stretch) app.UI {
	var highest float64
	var legend, lines []app.UI
	for i, line := range c.series {
		var values []float64
		for _, s := range all {
			if v := line.value(s); !math.IsNaN(v) {
				values = append(values, v)
			}
		}
		var figures string
		if len(values) > 0 {
			highest = max(highest, slices.Max(values))
			figures = l.Say(words.ChartFigures, chartFigure(values[len(values)-1]), chartFigure(slices.Max(values)))
		}
		swatch := svg("svg", "swatch", "viewBox", "0 0 24 8", "aria-hidden", true).Body(svg("path", fmt.Sprint("series", i), "d", "M1 4H23"))
		legend = append(legend, app.Li().Body(swatch, app.Text(l.Say(line.label)+" "), span("label", cmp.Or(figures, "–"))))
	}
	top, endMs := axisTop(highest), all[len(all)-1].to.AtMs
	for i, line := range c.series {
		var path strings.Builder
		pen := "M"
		for _, s := range all {
			if v := line.value(s); math.IsNaN(v) {
				pen = "M"
			} else {
				fmt.Fprintf(&path, "%s%.1f %.1fH%.1f", pen, 100*float64(s.from.AtMs)/float64(endMs), 100-100*v/top, 100*float64(s.to.AtMs)/float64(endMs))
				pen = "L"
			}
		}
		lines = append(lines, svg("path", fmt.Sprint("series", i), "d", cmp.Or(path.String(), "M0 0")))
	}
	return app.Figure().ID("chart-"+c.id).Class("chart").Body(
		app.FigCaption().Text(l.Say(c.title)),
		app.Div().Class("axes").Aria("hidden", true).Body(
			app.Div().Class("up").Body(app.Span().Text(chartFigure(top)), app.Span().Text("0")),
			svg("svg", "plot", "viewBox", "0 0 100 100", "preserveAspectRatio", "none").Body(lines...),
			app.Div().Class("along").Body(app.Span().Text("0 s"), app.Span().Text(words.Clock(endMs))),
		),
		app.Ul().Body(legend...),
	)
}
