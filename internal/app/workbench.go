package app

import (
	"fmt"

	"github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/glasslog/glasslog/internal/app/session"
	"github.com/glasslog/glasslog/internal/app/words"
	"github.com/glasslog/glasslog/internal/core/proto"
	"github.com/glasslog/glasslog/internal/core/view"
	"github.com/glasslog/glasslog/internal/course"
)

// workbench is the page of a lesson or of the sandbox: a guide beside the stage, the ledger,
// the clock and the inspectors. It owns the session and drives it.
type workbench struct {
	app.Compo
	Site     *Site
	Language words.Language
	Lesson   *course.Lesson // nil in the sandbox
	SeedText string         // the sandbox's seed, as the address gives it
	Link     string         // the address's fragment, if it holds a run

	ctx      app.Context
	session  *session.Session
	guide    interface{ render() app.UI }
	terminal terminal
	settings settingsChoice
	tab      tab  // the learner's choice, if any
	tall     bool // the inspectors take room from the stage
	selected proto.TopicPartition
	record   *view.RecordRef // the selected one, if any
	scene    scene
	width    int // inside a card of the stage, in pixels
	picture  session.Picture

	driver
	panes      painter // rations the drawing of all that is not the stage
	trackWidth int     // the timeline's, in pixels
	holding    bool    // the stage's height, while the past is on show
	sharing    sharing
	arrival    *arrival
	inspecting inspecting
}

// CompoID makes go-app start afresh when the address changes, but not with the language.
func (w *workbench) CompoID() string {
	if w.Lesson != nil {
		return "lesson " + w.Lesson.ID
	}
	return "sandbox " + w.SeedText + "#" + w.Link
}

func (w *workbench) OnInit() {
	w.startOver()
	w.openLink()
}

func (w *workbench) OnMount(ctx app.Context) {
	w.ctx = ctx
	w.OnResize(ctx)
}

func (w *workbench) OnResize(app.Context) {
	const cardInset = 2 * (14 + 1) // padding and border, as in stage.css
	// An open incident has no stage, and a window can collapse for a moment, as when it is printed.
	if stage := app.Window().GetElementByID("stage"); stage.Truthy() && stage.Get("clientWidth").Int() > cardInset {
		w.width = stage.Get("clientWidth").Int() - cardInset
		w.trackWidth = app.Window().GetElementByID("track").Get("clientWidth").Int()
	}
	w.changed()
}

func (w *workbench) OnDismount() { w.session.Stop() }

func (w *workbench) startOver() {
	if w.session != nil {
		w.session.Stop()
	}
	w.forgetSelection()
	if w.Lesson != nil {
		w.session = session.New(w.Lesson.Seed)
		w.guide = newCourseGuide(w)
		return
	}
	guide := newSandboxGuide(w)
	w.session, w.guide = session.New(guide.seed), guide
}

func (w *workbench) forgetSelection() {
	w.selected, w.record, w.scene.lenses, w.scene.target = proto.TopicPartition{}, nil, nil, target{}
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
	s := w.session
	w.panes.begin(s.Playing() || s.Busy())
	stage := w.stage
	if c := s.Comparison(); c != nil {
		stage = func() app.UI { return w.versus(c) }
	}
	return app.Main().ID("main").Class("workbench").DataSet("busy", s.Busy()).Body(
		w.panes.still("guide", w.guide.render),
		app.Div().Class("lab", only(w.holding, "rewound")).Body(
			w.sheetHeader(),
			w.crashNotice(),
			w.arrivalNotice(),
			app.Div().Class("banner-slot").Body(banner),
			stage(),
			w.panes.part("ledger", w.ledger),
			w.transport(),
			w.panes.still("inspectors", w.inspectors),
		),
		w.shareDialog(),
	)
}
