package app

import (
	"fmt"
	"time"

	"github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/glasslog/glasslog/internal/app/words"
	"github.com/glasslog/glasslog/internal/core/proto"
	"github.com/glasslog/glasslog/internal/core/sim"
	"github.com/glasslog/glasslog/internal/core/view"
)

// The session timeout is short, so that a visitor sees a failover through. The caption says so.
const showcaseScript = `lab cluster --config broker.session.timeout.ms=3000 --config broker.heartbeat.interval.ms=500
kafka-topics.sh --create --topic orders --replica-assignment 1:2:3
lab produce shop --topic orders --rate 1 --keys a,b,c
lab consume billing --topic orders --config auto.offset.reset=earliest
lab wait 5s`

const showcaseTick = 250 * time.Millisecond

// showcase is the home page's cluster, which runs in real time and has one fault.
type showcase struct {
	app.Compo
	Language words.Language

	lab     *sim.Lab
	cluster view.Cluster
	width   int
	paused  bool
	killed  proto.NodeID // or 0
	timer   app.Value
	tick    app.Func
}

func (s *showcase) OnMount(ctx app.Context) {
	s.paused = reducedMotion()
	s.tick = app.FuncOf(func(app.Value, []app.Value) any {
		if !s.paused && !app.Window().Get("document").Get("hidden").Bool() {
			ctx.Dispatch(func(app.Context) { s.run("lab wait " + showcaseTick.String()) })
		}
		return nil
	})
	s.timer = app.Window().Call("setInterval", s.tick, showcaseTick.Milliseconds())
	s.OnResize(ctx)
}

func (s *showcase) OnDismount() {
	if s.tick != nil {
		app.Window().Call("clearInterval", s.timer)
		s.tick.Release()
	}
}

func (s *showcase) OnResize(app.Context) {
	const cardInset = 2 * (14 + 1) // padding and border, as in stage.css
	if width := s.JSValue().Get("clientWidth").Int() - cardInset; width > 0 {
		s.width = width
	}
	s.run("")
}

// run starts afresh once the lab has reached a limit, which takes days.
func (s *showcase) run(script string) {
	if s.lab == nil {
		s.lab, s.killed, script = sim.New(sim.Options{Seed: 1}), 0, showcaseScript
	}
	_, err := s.lab.Run(script)
	s.cluster = s.lab.View(view.Window{Records: mostSlots(s.width), Others: 1})
	if err != nil {
		s.lab = nil
	}
}

func (s *showcase) strike(app.Context, app.Event) {
	if down := s.killed; down != 0 {
		s.killed = 0
		s.run(fmt.Sprint("lab start ", down))
	} else if all := partitionsOf(shownTopics(s.cluster, false)); len(all) > 0 && all[0].Leader != proto.NoNode {
		s.killed = all[0].Leader
		s.run(fmt.Sprint("lab kill ", s.killed))
	}
}

func (s *showcase) Render() app.UI {
	l := s.Language
	fault, pause := l.Say(words.KillTheLeader), words.Pause
	if s.killed != 0 {
		fault = l.Say(words.StartBroker, s.killed)
	}
	if s.paused {
		pause = words.Play
	}
	var stage app.UI = app.Div()
	if s.width > 0 { // it has been measured
		stage = miniStage(l, s.cluster, s.width)
	}
	figures := s.cluster.Ledger
	return app.Section().ID("showcase").Class("showcase").Body(
		app.H2().Class("unseen").Text(l.Say(words.LiveCluster)),
		stage,
		app.Div().Class("row").Body(
			app.Button().ID("showcase-fault").Class("button").Text(fault).OnClick(s.strike),
			app.Button().ID("showcase-pause").Class("link").Text(l.Say(pause)).OnClick(func(app.Context, app.Event) { s.paused = !s.paused }),
			app.Span().ID("showcase-figures").Text(l.Say(words.ShowcaseFigures, figures.Sent, figures.Acked, figures.Lost)),
		),
		app.P().Class("label").Text(l.Say(words.ShowcaseCaption)),
	)
}
