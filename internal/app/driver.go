package app

import (
	"time"

	"github.com/maxence-charriere/go-app/v10/pkg/app"
)

// redrawEvery spaces the pictures of a long command, which would otherwise be mostly drawing.
const redrawEvery = 150 * time.Millisecond

// driver gives the session its turns between the browser's.
type driver struct {
	scheduled bool
	lookedAt  time.Time // or later, if the look was slow
}

// changed takes a new picture, and makes sure that queued work gets done.
func (w *workbench) changed() {
	w.panes.touched = true
	w.look()
	w.schedule(0)
}

func (w *workbench) look() {
	began := time.Now()
	w.picture = w.session.Look(w.window())
	// Thousands of partitions take long to picture, which must not become all that the tab does.
	w.lookedAt = time.Now().Add(3 * time.Since(began))
	w.holdStage()
}

// schedule uses the browser's timer. Go's would fire without the browser getting a turn,
// whenever drawing takes longer than the pause. Playing keeps step with the screen, and so
// rests in a hidden tab.
func (w *workbench) schedule(pause time.Duration) {
	if w.scheduled {
		return
	}
	w.scheduled = true
	var wake app.Func
	wake = app.FuncOf(func(app.Value, []app.Value) any {
		wake.Release()
		w.ctx.Dispatch(w.advance)
		return nil
	})
	if w.session.Playing() && w.session.Idle() {
		app.Window().Call("requestAnimationFrame", wake)
	} else {
		app.Window().Call("setTimeout", wake, pause.Milliseconds())
	}
}

func (w *workbench) advance(ctx app.Context) {
	w.scheduled = false
	s := w.session
	wasBusy := s.Busy()
	pause, settled, more := s.Advance()
	switch stale := time.Since(w.lookedAt); {
	case settled && !wasBusy && s.Playing() && stale < repaintEvery:
		w.picture = s.Glance() // the parts that show the rest are not redrawn any sooner
	case settled || stale > redrawEvery:
		w.panes.touched = w.panes.touched || wasBusy && !s.Busy()
		w.look()
	default:
		ctx.PreventUpdate()
	}
	if more {
		w.schedule(pause)
	}
}
