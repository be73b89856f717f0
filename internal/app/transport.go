package app

import (
	"fmt"
	"strconv"

	"github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/glasslog/glasslog/internal/app/words"
)

const (
	playIcon    = "M4 2l10 6-10 6z"
	pauseIcon   = "M3 2h4v12H3zM9 2h4v12H9z"
	stopIcon    = "M3 3h10v10H3z"
	stepIcon    = "M2 3l8 5-8 5zM11 3h3v10h-3z"
	forwardIcon = "M1 3l7 5-7 5zM8 3l7 5-7 5z"
)

// speeds are in simulated milliseconds for each real second. The slowest let one watch a
// single message cross.
var speeds = []int64{1, 10, 100, 1000, 10_000, 100_000}

// transport is play, pause and stop, the clock and the timeline.
func (w *workbench) transport() app.UI {
	s := w.session
	control := func(id string, enabled bool, label words.Phrase, path string, press func()) app.HTMLButton {
		return w.button(id, enabled, press).Class("button", "square").
			Title(w.say(label)).Aria("label", w.say(label)).Body(icon(path))
	}
	label, path := words.Play, playIcon
	if s.Playing() {
		label, path = words.Pause, pauseIcon
	}
	now := w.picture.Cluster.AtMs
	clock := words.Clock(now)
	if s.Speed < 1000 {
		clock = fmt.Sprintf("%d.%03d s", now/1000, now%1000) // or it would seem to stand still
	}
	var options []app.UI
	for i, speed := range speeds {
		options = append(options, app.Option().Value(i).Selected(speed == s.Speed).
			Text(strconv.FormatFloat(float64(speed)/1000, 'f', -1, 64)+"×"))
	}
	return app.Div().Class("card", "transport").Body(
		control("play", true, label, path, func() { s.Play(!s.Playing()) }).Class("primary"),
		control("step", !s.Busy(), words.OneEvent, stepIcon, func() { s.Press("lab step 1") }),
		control("forward", !s.Busy(), words.OneSecond, forwardIcon, func() { s.Press("lab wait 1s") }),
		control("stop", s.Busy(), words.Stop, stopIcon, s.Stop).Class(only(s.Busy(), "failure")),
		app.Select().ID("speed").Aria("label", w.say(words.Speed)).OnChange(w.setSpeed).Body(options...),
		span("clock", clock).ID("clock").Title(w.say(words.Time)),
		timeline(w.Language, w.picture, w.width),
	)
}

func (w *workbench) setSpeed(ctx app.Context, _ app.Event) {
	w.session.Speed = speeds[ctx.JSSrc().Get("selectedIndex").Int()]
}
