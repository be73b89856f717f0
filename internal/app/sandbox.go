package app

import (
	"strconv"
	"strings"

	"github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/glasslog/glasslog/internal/app/preset"
	"github.com/glasslog/glasslog/internal/app/words"
)

// defaultSeed is that of `glasslog sim`, so that a script gives the same hash in both.
const defaultSeed = 1

var examples = []struct {
	label  words.Phrase
	script string
}{
	{words.CreateATopic, "kafka-topics.sh --bootstrap-server localhost:9092 --create --topic orders --partitions 3"},
	{words.WriteRecords, "lab produce shop --topic orders --key order-1 --count 10\nlab wait 1s"},
	{words.ReadRecords, "kafka-console-consumer.sh --bootstrap-server localhost:9092 --topic orders --from-beginning"},
	{words.KillABroker, "lab kill 1\nlab wait 12s"},
	{words.DescribeTopic, "kafka-topics.sh --bootstrap-server localhost:9092 --describe --topic orders"},
	{words.StartABroker, "lab start 1\nlab wait 5s"},
}

// sandboxGuide is the sandbox's column: presets, forms, and some commands to begin with.
type sandboxGuide struct {
	w       *workbench
	seed    uint64 // of the first run
	badSeed bool
	next    int        // the example to suggest
	form    *formState // the one that is open, if any
}

func newSandboxGuide(w *workbench) *sandboxGuide {
	g := &sandboxGuide{w: w, seed: defaultSeed}
	if text := strings.TrimSpace(w.SeedText); text != "" {
		seed, err := strconv.ParseUint(text, 10, 64)
		if g.badSeed = err != nil; !g.badSeed {
			g.seed = seed
		}
	}
	return g
}

func (g *sandboxGuide) render() app.UI {
	w := g.w
	var presets, actions []app.UI
	for _, p := range preset.All {
		id, name := "preset-"+p.ID, words.PresetNames[p.ID]
		presets = append(presets, w.button(id, true, func() { g.startRun(id, w.session.Main().Seed, p.Script, p.Live) }).Class("preset").
			Body(app.Strong().Text(w.say(name[0])), span("label", w.say(name[1]))))
	}
	for i, example := range examples {
		actions = append(actions, w.action(strconv.Itoa(i), w.say(example.label), example.script, i == g.next, func() { g.next = i + 1 }))
	}
	return app.Section().Class("guide", "sandbox").Body(
		app.H1().Text(w.say(words.Sandbox)),
		app.Div().Body(
			app.P().Text(w.say(words.SandboxIntro)),
			optional(g.badSeed, app.P().Class("failure").Role("alert").Text(w.say(words.BadSeed, shorten(w.SeedText, 40)))),
		),
		app.H2().Text(w.say(words.Presets)),
		app.Div().Class("presets").Body(presets...),
		app.H2().Text(w.say(words.BuildYourOwn)),
		g.forms(),
		w.importButton(),
		app.H2().Text(w.say(words.FirstSteps)),
		app.Div().Class("stack").Body(actions...),
	)
}

// startRun answers the button with that id. The run before stays among the session's.
func (g *sandboxGuide) startRun(id string, seed uint64, script string, play bool) {
	w := g.w
	w.forgetSelection()
	g.next, g.badSeed, w.terminal.producer = len(examples), false, ""
	w.session.Open(seed, script, func(err error) { w.session.Play(play && err == nil) })
	w.showEffect(id)
}
