package app

import (
	"github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/glasslog/glasslog/internal/app/cause"
	"github.com/glasslog/glasslog/internal/app/session"
	"github.com/glasslog/glasslog/internal/app/words"
	"github.com/glasslog/glasslog/internal/core/sim"
	"github.com/glasslog/glasslog/internal/core/view"
	"github.com/glasslog/glasslog/internal/reference"
)

// tab names an inspector.
type tab string

const (
	whyTab      tab = "why"
	terminalTab tab = "terminal"
	recordsTab  tab = "records"
	filesTab    tab = "files"
	chartsTab   tab = "charts"
	storyTab    tab = "story" // offered while a record is selected
)

// inspector is a tab. Its panel is drawn only while it is open; the Why list and the terminal
// have none, as they stay in the page.
type inspector struct {
	tab   tab
	label words.Phrase
	panel func() app.UI
}

func (w *workbench) inspectorTable() []inspector {
	return []inspector{
		{whyTab, words.Why, nil},
		{terminalTab, words.Terminal, nil},
		{recordsTab, words.RecordsTab, w.recordsPanel},
		{filesTab, words.FilesTab, w.filesPanel},
		{chartsTab, words.ChartsTab, w.chartsPanel},
		{settingsTab, words.Settings, w.settingsPanel},
		{storyTab, words.StoryTab, w.storyPanel},
	}
}

// inspecting is how the learner has set up the inspectors. None of it is part of the run.
type inspecting struct {
	run           *session.Run // that they were last drawn for
	why           whyList
	records       recordBrowser
	files         fileBrowser
	story         glimpse[view.RecordRef, view.Story]
	chartsAsTable bool

	selected    *view.RecordRef // when they were last drawn
	beforeStory tab
}

// turnTo forgets what was read from another run.
func (s *inspecting) turnTo(run *session.Run) {
	if run != s.run {
		s.run, s.why = run, whyList{all: s.why.all, edition: s.why.edition + 1}
		s.records.page.forget()
		s.files.seen.forget()
		s.story.forget()
	}
}

// openTab is the learner's choice or, until there is one, the terminal if the latest command
// had something to say.
func (w *workbench) openTab(lines []session.Line) tab {
	if w.tab != "" {
		return w.tab
	}
	if w.Lesson == nil {
		return terminalTab
	}
	if n := len(lines); n > 0 && (lines[n-1].Output != "" || lines[n-1].Err != nil) {
		return terminalTab
	}
	return whyTab
}

func (w *workbench) inspectors() app.UI {
	run := w.session.Shown()
	w.inspecting.turnTo(run)
	w.followSelection()
	lines := run.Transcript()
	open := w.openTab(lines)
	var handles, panels []app.UI
	for _, i := range w.inspectorTable() {
		if i.tab == storyTab && w.record == nil {
			continue
		}
		handles = append(handles, w.button("tab-"+string(i.tab), true, func() { w.tab = i.tab }).
			Class("tab").Aria("pressed", i.tab == open).Text(w.say(i.label)))
		// Each panel has a place of its own, or go-app would hand one's fields on to the next.
		panel := app.Div().Class("slot")
		if i.tab == open && i.panel != nil {
			panel = app.Div().ID("panel").Class("panel").TabIndex(0).Role("region").Aria("label", w.say(i.label)).Body(i.panel())
		}
		panels = append(panels, panel)
	}
	resize := words.Enlarge
	if w.tall {
		resize = words.Shrink
	}
	// The terminal stays in the page, so that a half-typed command survives a look at another
	// tab. A wide screen shows it beside that one.
	return app.Section().Class("card", "inspectors", only(w.tall, "tall")).DataSet("open", open).Body(
		app.Header().Body(
			app.Div().Class("tabs").Role("group").Aria("label", w.say(words.Inspectors)).Body(handles...),
			app.P().Class("identity").Body(
				app.Text(w.say(words.Seed)+" "), app.Samp().ID("seed").Text(run.Seed),
				app.Text(" · "+w.say(words.TraceHash)+" "), app.Samp().ID("hash").Text(w.picture.Hash),
			),
			w.button("resize", true, func() { w.tall = !w.tall }).Class("link").Text(w.say(resize)),
		),
		w.whyPanel(),
		app.Div().Class("terminal").Body(&scrollback{Language: w.Language, Lines: lines}, w.prompt()),
		app.Div().Class("panels").Body(panels...),
	)
}

func (w *workbench) whyPanel() app.UI {
	var log cause.Log
	var findings []view.Finding
	events := w.picture.EventCount
	log.First, log.Events = events-len(w.picture.Events), w.picture.Events // all that a crashed run has
	w.session.Shown().Inspect(func(lab *sim.Lab) {
		log.First, log.Events = lab.History()
		findings = findingsAt(lab.Findings(), events, w.picture.Cluster.AtMs)
	})
	list := &w.inspecting.why
	list.update(log.Before(events), findings)
	return &whyPane{Language: w.Language, Edition: list.edition, w: w}
}

// whyPane is a component so that go-app skips it while its exported fields stay the same.
type whyPane struct {
	app.Compo
	Language words.Language
	Edition  int
	w        *workbench
}

func (p *whyPane) Render() app.UI {
	return p.w.inspecting.why.draw(p.w.teller()).OnClick(p.w.inspectorClicked)
}

func (w *workbench) teller() teller {
	return teller{l: w.Language, clock: words.Clock, setting: func(name string) app.UI {
		return w.Site.referenceLink(reference.Settings, name, name)
	}}
}

// presentNote says, while the past is on show, that a panel has not followed it there.
func (w *workbench) presentNote() app.UI {
	note := app.P().ID("present-note").Class("present").Hidden(!w.session.Past())
	if w.session.Past() {
		w.session.Shown().Inspect(func(lab *sim.Lab) { note.Text(w.say(words.ShowsPresent, words.Clock(lab.Elapsed().Milliseconds()))) })
	}
	return note
}
