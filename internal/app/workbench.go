package app

import (
	"fmt"
	"time"

	"github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/glasslog/glasslog/internal/app/session"
	"github.com/glasslog/glasslog/internal/app/words"
	"github.com/glasslog/glasslog/internal/core/proto"
	"github.com/glasslog/glasslog/internal/core/view"
	"github.com/glasslog/glasslog/internal/course"
)

// redrawEvery spaces the pictures of a long command, which would otherwise be mostly drawing.
const redrawEvery = 150 * time.Millisecond

// workbench is the page of a lesson or of the sandbox: a guide beside the stage, the ledger,
// the clock and the inspectors. It owns the session and drives it.
type workbench struct {
	app.Compo
	Site     *Site
	Language words.Language
	Lesson   *course.Lesson // nil in the sandbox
	SeedText string         // the sandbox's seed, as the address gives it

	ctx       app.Context
	session   *session.Session
	guide     interface{ render() app.UI }
	terminal  terminal
	tab       tab  // the learner's choice, if any
	tall      bool // the inspectors take room from the stage
	selected  proto.TopicPartition
	record    *view.RecordRef // the selected one, if any
	scene     scene
	width     int // inside a card of the stage, in pixels
	picture   session.Picture
	drawnAt   time.Time
	scheduled bool
}

// CompoID makes go-app start afresh when the address changes, but not with the language.
func (w *workbench) CompoID() string {
	if w.Lesson != nil {
		return "lesson " + w.Lesson.ID
	}
	return "sandbox " + w.SeedText
}

func (w *workbench) OnInit() { w.startOver() }

func (w *workbench) OnMount(ctx app.Context) {
	w.ctx = ctx
	w.OnResize(ctx)
}

func (w *workbench) OnResize(app.Context) {
	const cardInset = 2 * (14 + 1)                                     // padding and border, as in stage.css
	if stage := app.Window().GetElementByID("stage"); stage.Truthy() { // an open incident has none
		w.width = stage.Get("clientWidth").Int() - cardInset
	}
	w.changed()
}

func (w *workbench) OnDismount() { w.session.Stop() }

func (w *workbench) startOver() {
	if w.session != nil {
		w.session.Stop()
	}
	w.selected, w.record, w.scene.lenses, w.scene.target = proto.TopicPartition{}, nil, nil, target{}
	if w.Lesson != nil {
		w.session = session.New(w.Lesson.Seed)
		w.guide = newCourseGuide(w)
		return
	}
	guide := newSandboxGuide(w)
	w.session, w.guide = session.New(guide.seed), guide
}

// changed takes a new picture, and makes sure that queued work gets done.
func (w *workbench) changed() {
	w.look()
	w.schedule(0)
}

func (w *workbench) look() {
	w.picture = w.session.Look(w.window())
	w.drawnAt = time.Now()
}

// schedule uses the browser's timer. Go's would fire without the browser getting a turn,
// whenever drawing takes longer than the pause.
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
	app.Window().Call("setTimeout", wake, pause.Milliseconds())
}

func (w *workbench) advance(ctx app.Context) {
	w.scheduled = false
	pause, settled, more := w.session.Advance()
	if settled || time.Since(w.drawnAt) > redrawEvery {
		w.look()
	} else {
		ctx.PreventUpdate()
	}
	if more {
		w.schedule(pause)
	}
}

// button makes a button that changes the workbench. go-app keeps an element's old handler
// unless its scope differs, so the scope names the button and the session that it acts on.
// A button that is not enabled stays focusable, lest the keyboard lose its place.
func (w *workbench) button(id string, enabled bool, press func()) app.HTMLButton {
	handle := func(app.Context, app.Event) {
		if enabled {
			press()
			w.changed()
		}
	}
	return app.Button().ID(id).Type("button").Aria("disabled", !enabled).
		OnClick(handle, app.EventScope(id, enabled, fmt.Sprintf("%p", w.session)))
}

// action is a button with the commands that it runs under it.
func (w *workbench) action(id, label, script string, primary bool, pressed func()) app.UI {
	press := func() {
		w.session.Show(w.session.Main())
		w.session.Press(script)
		w.showEffect("action-" + id)
		pressed()
	}
	return app.Div().Class("action").Body(
		w.button("action-"+id, !w.session.Busy(), press).Class("button", only(primary, "primary")).Text(label),
		app.Div().Class("runs").Body(span("label", w.say(words.Runs)), listing(script)),
	)
}

func (w *workbench) say(p words.Phrase, args ...any) string { return w.Language.Say(p, args...) }

func (w *workbench) Render() app.UI {
	if guide, ok := w.guide.(*incidentGuide); ok && !guide.resolved() {
		return guide.veiledPage()
	}
	var banner app.UI
	if guide, ok := w.guide.(*lessonGuide); ok {
		banner = guide.banner()
	}
	return app.Main().ID("main").Class("workbench").DataSet("busy", w.session.Busy()).Body(
		w.guide.render(),
		app.Div().Class("lab").Body(
			w.sheetHeader(),
			app.Div().Class("banner-slot").Body(banner),
			w.stage(),
			ledger(w.Language, w.picture.Cluster.Ledger),
			w.transport(),
			w.inspectors(),
		),
	)
}
