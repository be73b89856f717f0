package app

import (
	"strconv"
	"strings"

	"github.com/maxence-charriere/go-app/v10/pkg/app"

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

// sandboxGuide is the sandbox's column: the seed, and some commands to begin with.
type sandboxGuide struct {
	w       *workbench
	seed    uint64
	badSeed bool
	next    int // the example to suggest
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
	var actions []app.UI
	for i, example := range examples {
		actions = append(actions, w.action(strconv.Itoa(i), w.say(example.label), example.script, i == g.next, func() { g.next = i + 1 }))
	}
	return app.Section().Class("guide").Body(
		app.H1().Text(w.say(words.Sandbox)),
		app.P().Text(w.say(words.SandboxHelp)),
		app.Form().Class("row").OnSubmit(w.reseed).Body(
			app.Label().For("seed-field").Text(w.say(words.Seed)),
			app.Input().ID("seed-field").Attr("inputmode", "numeric").AutoComplete(false).Value(g.seed),
			app.Button().ID("new-run").Class("button").Text(w.say(words.NewRun)),
		),
		optional(g.badSeed, app.P().Class("failure").Role("alert").Text(w.say(words.BadSeed, shorten(w.SeedText, 40)))),
		app.Div().Class("stack").Body(actions...),
	)
}

// reseed starts a new run. The seed is part of the address, so a new one is a new page.
func (w *workbench) reseed(ctx app.Context, e app.Event) {
	e.PreventDefault()
	text := app.Window().GetElementByID("seed-field").Get("value").String()
	if text == w.SeedText {
		w.startOver()
		w.changed()
		return
	}
	address := *ctx.Page().URL()
	query := address.Query()
	query.Set("seed", text)
	address.RawQuery = query.Encode()
	ctx.NavigateTo(&address)
}
