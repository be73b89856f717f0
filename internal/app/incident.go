package app

import (
	"errors"
	"math/rand/v2"
	"slices"
	"strconv"

	"github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/glasslog/glasslog/internal/app/session"
	"github.com/glasslog/glasslog/internal/app/words"
	"github.com/glasslog/glasslog/internal/course"
	"github.com/glasslog/glasslog/internal/progress"
)

// incidentGuide is an incident's column. Until the incident is resolved, the page has nothing
// else but a terminal.
type incidentGuide struct {
	narrator
	incident *course.Incident
	cause    *course.Cause
	seed     uint64
	seedText string // as the address gives it
	badSeed  string

	alert    course.HTML // with the figures of its moment; nil until the set-up has run
	suspect  string      // the one that is chosen
	ruledOut []string
	named    bool
	repair   stepState
}

func newIncidentGuide(w *workbench) *incidentGuide {
	g := &incidentGuide{narrator: narrator{w, w.Lesson}, incident: w.Lesson.Incident, seedText: addressed("seed")}
	var err error
	if g.seed, err = strconv.ParseUint(g.seedText, 10, 64); err != nil {
		g.badSeed, g.seed = g.seedText, g.freshSeed()
		g.seedText = strconv.FormatUint(g.seed, 10)
		app.Window().Get("history").Call("replaceState", nil, "", g.address(g.seed)) // so that a reload keeps the cause
	}
	g.cause = g.incident.Cause(g.seed)
	w.session.Follow(g.lesson)
	g.begin()
	return g
}

func (g *incidentGuide) address(seed uint64) string {
	return g.w.Site.lessonPath(g.lesson) + "?seed=" + strconv.FormatUint(seed, 10)
}

// freshSeed is one of those that the lesson's check plays. If it can, it picks a cause that the
// learner has not yet solved.
func (g *incidentGuide) freshSeed() uint64 {
	causes, solved := uint64(len(g.incident.Causes)), g.w.Site.learner().record[g.lesson.ID].Passed
	first := rand.Uint64N(causes * course.CheckedSeeds)
	var seed uint64
	for n := range causes {
		seed = g.lesson.Seed + (first+n)%(causes*course.CheckedSeeds)
		if !slices.Contains(solved, g.incident.Cause(seed).Repair.ID) {
			break
		}
	}
	return seed
}

// begin brings the cause about, unseen.
func (g *incidentGuide) begin() {
	s := g.w.session
	g.alert, g.repair.verdict = nil, nil
	s.Load(g.seed, g.cause.Setup(g.seed))
	s.Conceal()
	s.Then(func() {
		g.alert = course.HTML{}
		for language, html := range g.incident.Alert {
			g.alert[language] = g.player().Fill(html)
		}
	})
}

func (g *incidentGuide) navigated() {
	if addressed("seed") != g.seedText {
		g.w.startOver()
	}
}

func (g *incidentGuide) repaired() bool { return g.repair.verdict != nil && g.repair.verdict.Passed }

func (g *incidentGuide) resolved() bool { return g.named && g.repaired() }

// veiledPage is the whole page while the incident is open.
func (g *incidentGuide) veiledPage() app.UI {
	w := g.w
	var terminal app.UI = app.P().Class("card", "vacant").Role("status").Text(w.say(words.Paging))
	if g.alert != nil {
		terminal = app.Section().Class("card", "lone-terminal").Body(
			app.Header().Body(
				app.H2().Text(w.say(words.Terminal)),
				span("label", w.say(words.ClockStands, words.Clock(w.picture.Cluster.AtMs))),
				w.button("wait", !w.session.Busy(), func() { w.session.Type("lab wait 10s") }).Class("link").Text(w.say(words.WaitTenSeconds)),
				w.button("halt", w.session.Busy(), w.session.Stop).Class("link").Text(w.say(words.Stop)),
			),
			app.Div().Class("terminal").Body(&scrollback{Language: w.Language, Lines: w.session.Main().Transcript()}, w.prompt()),
		)
	}
	return app.Main().ID("main").Class("workbench", "veiled").DataSet("busy", w.session.Busy()).Body(
		g.render(), app.Div().Class("lab").Body(terminal),
	)
}

func (g *incidentGuide) render() app.UI {
	w := g.w
	state, body := "open", g.investigation
	if g.resolved() {
		state, body = course.Closing, g.review
	} else if g.alert == nil {
		body = func() []app.UI { return nil }
	}
	return app.Section().ID("guide").Class("guide").DataSet("step", state).Body(
		g.header(w.say(words.Seed)+" "+g.seedText),
		app.Div().Class("stack").Body(append([]app.UI{
			optional(g.badSeed != "", app.P().Class("failure").Role("alert").Text(w.say(words.BadSeed, shorten(g.badSeed, 40)))),
		}, body()...)...),
		app.Footer().Body(optional(g.resolved(), g.onward()), app.Div().Class("row").Body(
			w.button("start-over", true, w.startOver).Class("link").Text(w.say(words.StartOver)),
		)),
	)
}

func (g *incidentGuide) investigation() []app.UI {
	w, repair := g.w, g.cause.Repair
	if !g.named {
		repair.Goals = repair.Goals[:g.incident.SharedGoals]
	}
	return []app.UI{
		app.Div().ID("alert").Class("box", "alarm").Body(app.H2().Text(w.say(words.Alert)), g.markup("div", g.alert)),
		app.P().Text(w.say(words.IncidentHow)),
		g.scaled(true),
		app.H2().Text(w.say(words.NameTheCause)),
		g.diagnosis(),
		app.H2().Text(w.say(words.RepairIt)),
		g.judgedGoals(&repair, g.repair.verdict, g.named),
		app.Div().Class("action").Body(
			w.button("check-repair", !w.session.Busy(), g.check).Class("button", only(g.named, "primary")).Text(w.say(words.CheckRepair)),
			span("label", w.say(words.CheckRepairHow)),
		),
		app.Div().ID("verdict").Role("status").Body(g.verdict()),
		g.help(&g.cause.Repair, &g.repair, func() {
			g.begin()
			w.session.Press(g.cause.Repair.Task.Solution)
		}),
	}
}

func (g *incidentGuide) diagnosis() app.UI {
	w := g.w
	var buttons []app.UI
	for _, suspect := range g.incident.Suspects {
		out := slices.Contains(g.ruledOut, suspect.ID)
		buttons = append(buttons, w.button("suspect-"+suspect.ID, !out && !g.named, func() { g.suspect = suspect.ID }).
			Class("choice", only(out, "ruled-out")).Aria("pressed", g.suspect == suspect.ID).Body(g.markup("span", suspect.Name)))
	}
	var tone, finding string
	if g.named {
		tone, finding = "success", w.say(words.RightCause)
	} else if len(g.ruledOut) > 0 && g.suspect == "" {
		tone, finding = "failure", w.say(words.WrongCause)
	}
	return app.Div().Class("action").Body(
		app.Div().Class("choices").Role("group").Aria("label", w.say(words.NameTheCause)).Body(buttons...),
		w.button("diagnose", g.suspect != "" && !g.named, g.diagnose).Class("button", only(!g.named, "primary")).Text(w.say(words.Diagnose)),
		app.P().ID("diagnosis").Class("outcome", tone).Role("status").Text(finding),
	)
}

func (g *incidentGuide) diagnose() {
	if g.named = g.suspect == g.cause.Repair.ID; !g.named {
		g.ruledOut, g.suspect = append(g.ruledOut, g.suspect), ""
	}
	g.conclude()
}

func (g *incidentGuide) check() {
	g.repair.verdict = nil
	script := g.w.session.Main().Script()
	g.w.session.Backstage(func(newLab course.NewLab) {
		if verdict := g.cause.GradeRun(script, g.seed, newLab); !errors.Is(verdict.Err, session.ErrStopped) {
			g.repair.verdict = &verdict
			g.conclude()
			g.bringIntoView("verdict")
		}
	})
}

// conclude lifts the veil once the cause is both named and repaired.
func (g *incidentGuide) conclude() {
	if !g.resolved() {
		return
	}
	g.w.Site.learner().note(g.lesson, func(l *progress.Lesson) {
		l.Pass(g.cause.Repair.ID)
		l.Done = true
	})
	g.w.ctx.Defer(func(ctx app.Context) { ctx.Dispatch(g.w.OnResize) }) // there is a stage to measure now
	g.focusTitle()
}

func (g *incidentGuide) verdict() app.UI {
	switch verdict := g.repair.verdict; {
	case verdict == nil:
		return nil
	case verdict.Passed:
		return app.P().Class("outcome", "success").Text(g.w.say(words.RepairedUnseen))
	case verdict.Err != nil:
		return app.P().Class("failure").Text(explain(g.w.Language, verdict.Err))
	}
	return app.P().Class("outcome", "failure").Text(g.w.say(words.NotRepaired))
}

func (g *incidentGuide) review() []app.UI {
	w := g.w
	at := slices.IndexFunc(g.incident.Suspects, func(s course.Suspect) bool { return s.ID == g.cause.Repair.ID })
	another := func() { w.ctx.Navigate(g.address(g.seedOfAnother())) }
	return append([]app.UI{
		app.H2().ID("step-title").Class("success").TabIndex(-1).Text(w.say(words.Resolved)),
		app.Div().ID("explanation").Class("box", "tinted").Body(
			app.Div().Class("outcome").Body(g.markup("div", g.incident.Suspects[at].Name)),
			g.markup("div", g.repair.verdict.Outcome),
		),
		fold(w.say(words.HowItCameAbout), g.cause.Setup(g.seed)),
		w.button("another-cause", true, another).Class("button", "wide").Text(w.say(words.AnotherCause)),
		app.H2().Text(w.say(words.InProduction)),
	}, g.closing()...)
}

func (g *incidentGuide) seedOfAnother() uint64 {
	for {
		if seed := g.freshSeed(); g.incident.Cause(seed) != g.cause {
			return seed
		}
	}
}
