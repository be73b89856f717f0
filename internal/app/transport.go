package app

import (
	"fmt"
	"strconv"

	"github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/glasslog/glasslog/internal/app/session"
	"github.com/glasslog/glasslog/internal/app/words"
)

const (
	playIcon     = "M4 2l10 6-10 6z"
	pauseIcon    = "M3 2h4v12H3zM9 2h4v12H9z"
	stopIcon     = "M3 3h10v10H3z"
	stepOnIcon   = "M3 3l7 5-7 5zM11 3h2v10h-2z"
	stepBackIcon = "M13 3l-7 5 7 5zM3 3h2v10H3z"
	jumpOnIcon   = "M1 3l7 5-7 5zM8 3l7 5-7 5z"
	jumpBackIcon = "M15 3l-7 5 7 5zM8 3l-7 5 7 5z"
)

// speeds are in simulated milliseconds for each real second. The slowest let one watch a
// single message cross.
var speeds = []int64{1, 10, 100, 1000, 10_000, 100_000}

// transport is the buttons, the clock and the timeline. What comes and goes is below them, so that
// nothing moves under the pointer.
func (w *workbench) transport() app.UI {
	s := w.session
	now, _ := s.Extent()
	return app.Section().Class("card", "transport").Aria("label", w.say(words.TimeControls)).Body(
		w.panes.still("buttons", w.transportButtons),
		span("clock", w.clock(now)).ID("clock").Title(w.say(words.Time)),
		w.panes.part("timeline", w.timeline),
		w.panes.still("share", w.shareButton),
		w.panes.still("branches", w.branches),
	)
}

func (w *workbench) transportButtons() app.UI {
	s := w.session
	control := func(id string, enabled bool, label words.Phrase, path string, press func()) app.HTMLButton {
		return w.button(id, enabled, press).Class("button", "square").
			Title(w.say(label)).Aria("label", w.say(label)).Body(icon(path))
	}
	label, path := words.Play, playIcon
	if s.Playing() {
		label, path = words.Pause, pauseIcon
	}
	var options []app.UI
	for i, speed := range speeds {
		options = append(options, app.Option().Value(i).Selected(speed == s.Speed).
			Text(strconv.FormatFloat(float64(speed)/1000, 'f', -1, 64)+"×"))
	}
	canGoOn := s.Past() || !s.Busy()
	return app.Div().Class("buttons").Body(
		control("jump-back", true, words.JumpBack, jumpBackIcon, func() { s.Jump(session.Back) }),
		control("step-back", true, words.StepBack, stepBackIcon, func() { s.Step(session.Back) }),
		control("play", true, label, path, func() { s.Play(!s.Playing()) }).Class("primary"),
		control("step", canGoOn, words.StepOn, stepOnIcon, func() { s.Step(session.Forward) }),
		control("jump", canGoOn, words.JumpOn, jumpOnIcon, func() { s.Jump(session.Forward) }),
		control("stop", s.Busy(), words.Stop, stopIcon, s.Stop).Class(only(s.Busy(), "failure")),
		app.Select().ID("speed").Aria("label", w.say(words.Speed)).OnChange(w.setSpeed).Body(options...),
	)
}

// clock shows milliseconds where it would otherwise seem to stand still.
func (w *workbench) clock(ms int64) string {
	if s := w.session; s.Speed < 1000 || s.Past() && !s.Playing() && ms < 100_000 {
		return preciseClock(ms)
	}
	return words.Clock(ms)
}

func preciseClock(ms int64) string { return fmt.Sprintf("%d.%03d s", ms/1000, ms%1000) }

func (w *workbench) setSpeed(ctx app.Context, _ app.Event) {
	w.session.Speed = speeds[ctx.JSSrc().Get("selectedIndex").Int()]
}

// holdStage keeps the stage at its height for as long as the past is on show. The past has other
// things on the stage, and would move the transport from under the pointer.
func (w *workbench) holdStage() {
	past := w.session.Past() && w.session.Comparison() == nil
	if past == w.holding {
		return
	}
	w.holding = past
	if stage := app.Window().GetElementByID("stage"); past && stage.Truthy() {
		htmlElement().Get("style").Call("setProperty", "--held", strconv.Itoa(stage.Get("offsetHeight").Int())+"px")
	}
}
