package app

import (
	"slices"
	"strconv"
	"strings"

	"github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/glasslog/glasslog/internal/app/words"
	"github.com/glasslog/glasslog/internal/core/config"
	"github.com/glasslog/glasslog/internal/core/proto"
	"github.com/glasslog/glasslog/internal/core/sim"
	"github.com/glasslog/glasslog/internal/core/sim/script"
	"github.com/glasslog/glasslog/internal/core/view"
)

// form writes one command.
type form struct {
	id            string
	title, submit words.Phrase
	command       string
	fields        []formField
}

type formField struct {
	id      string
	label   words.Phrase
	flag    string // what stands before the value
	value   string // to begin with
	choices []string
}

// The fields and forms that differ from the rest.
const (
	seedField     = "seed"
	settingsField = "settings"
	clusterForm   = "cluster"
	topicForm     = "topic"
)

// formsFor suggests values that work in the cluster as it is.
func formsFor(cluster view.Cluster, seed uint64) []form {
	var taken, topics []string
	brokers := 0
	for _, p := range cluster.Processes {
		if taken = append(taken, p.Name, strings.TrimSuffix(p.Name, "-1")); p.Role == view.Broker {
			brokers++
		}
	}
	for _, t := range cluster.Topics {
		if taken = append(taken, t.Name); !proto.IsInternalTopic(t.Name) {
			topics = append(topics, t.Name)
		}
	}
	for _, g := range cluster.Groups {
		taken = append(taken, g.Name)
	}
	fresh := func(stem string) string {
		name := stem
		for n := 2; slices.Contains(taken, name); n++ {
			name = stem + strconv.Itoa(n)
		}
		return name
	}
	topic := formField{"topic", words.FormTopic, "--topic ", append(topics, "orders")[0], topics}
	settings := func(lines string) formField {
		return formField{settingsField, words.FormSettings, "--config ", lines, nil}
	}
	durability, _ := config.Find(config.StaticScope, "durability")
	return []form{
		{clusterForm, words.NewCluster, words.StartCluster, "lab cluster", []formField{
			{"brokers", words.BrokerCount, "--brokers ", "3", countTo(sim.MaxBrokers)},
			{"controllers", words.ControllerCount, "--controllers ", "1", []string{"1", "3"}},
			{"durability", words.FormDurability, "--config durability=", durability.Default, durability.Offered()},
			{seedField, words.Seed, "", strconv.FormatUint(seed, 10), nil},
			settings(""),
		}},
		{topicForm, words.NewTopic, words.FormCreate, "kafka-topics.sh --create", []formField{
			{"name", words.FormName, "--topic ", fresh("orders"), nil},
			{"partitions", words.FormPartitions, "--partitions ", "3", nil},
			{"replicas", words.FormReplicas, "--replication-factor ", strconv.Itoa(min(3, brokers)), countTo(brokers)},
			settings(""),
		}},
		{"producer", words.NewProducer, words.FormStart, "lab produce", []formField{
			{"name", words.FormName, "", fresh("shop"), nil},
			topic,
			{"rate", words.FormRate, "--rate ", "5", nil},
			{"keys", words.FormKeys, "--key-count ", "8", nil},
			settings("acks=all"),
		}},
		{"consumer", words.NewGroup, words.FormStart, "lab consume", []formField{
			{"name", words.FormName, "", fresh("biller"), nil},
			topic,
			{"group", words.FormGroup, "--group ", fresh("billing"), nil},
			{"members", words.FormMembers, "--members ", "2", nil},
			{"work", words.FormWork, "--work ", "100ms", nil},
			settings("auto.offset.reset=earliest"),
		}},
	}
}

func countTo(n int) (numbers []string) {
	for i := range n {
		numbers = append(numbers, strconv.Itoa(i+1))
	}
	return numbers
}

// formState is what has been done in the open form.
type formState struct {
	id      string
	typed   map[string]string // by field
	outcome outcome
}

func (s *formState) value(f formField) string {
	if text, ok := s.typed[f.id]; ok && (f.choices == nil || slices.Contains(f.choices, text)) {
		return strings.TrimSpace(text)
	}
	return f.value
}

// script quotes every value, so that none can become a command of its own.
func (s *formState) script(f form) string {
	command := []string{f.command}
	for _, field := range f.fields {
		values := []string{s.value(field)}
		if field.id == settingsField {
			values = strings.Split(values[0], "\n")
		}
		for _, value := range values {
			if value = strings.TrimSpace(value); value != "" && field.id != seedField {
				command = append(command, field.flag+script.Quote(value))
			}
		}
	}
	return strings.Join(command, " ")
}

// check returns the seed, if the form has one, or says what is wrong.
func (s *formState) check(l words.Language, f form) (seed uint64, problem string) {
	for _, field := range f.fields {
		var err error
		switch value := s.value(field); {
		case value == "" && field.id != settingsField:
			return 0, l.Say(words.FormMissing, l.Say(field.label))
		case field.id == seedField:
			if seed, err = strconv.ParseUint(value, 10, 64); err != nil {
				return 0, l.Say(words.BadSeed, shorten(value, 40))
			}
		}
	}
	if err := sim.Check(s.script(f)); err != nil {
		return 0, explain(l, err)
	}
	return seed, ""
}

func (g *sandboxGuide) allForms() []form {
	return formsFor(g.w.picture.Cluster, g.w.session.Main().Seed)
}

func (g *sandboxGuide) forms() app.UI {
	w := g.w
	var handles, slots []app.UI
	for _, f := range g.allForms() {
		open := g.form != nil && g.form.id == f.id
		handles = append(handles, w.button("form-"+f.id, true, func() { g.toggleForm(f.id) }).Class("button").Aria("expanded", open).Text(w.say(f.title)))
		// Each has a place of its own, or go-app would hand one's fields, as typed, to the next.
		slot := app.Div()
		if open {
			slot.Body(g.openForm(f))
		}
		slots = append(slots, slot)
	}
	return app.Div().Class("forms").Body(app.Div().Class("handles").Body(handles...), app.Div().Body(slots...))
}

func (g *sandboxGuide) toggleForm(id string) {
	if g.form != nil && g.form.id == id {
		g.form = nil
		return
	}
	g.form = &formState{id: id, typed: map[string]string{}}
	g.w.afterDrawing("#sandbox-form :is(input, select)", func(field app.Value) { field.Call("focus") })
}

func (g *sandboxGuide) openForm(f form) app.UI {
	w, state := g.w, g.form
	var fields []app.UI
	for _, field := range f.fields {
		id := "field-" + field.id
		_, touched := state.typed[field.id]
		var input app.UI
		switch {
		case field.choices != nil:
			input = choose(id, state.value(field), plainOffers(field.choices))
		case field.id == settingsField:
			input = codeArea(id).Rows(2).Attr("maxlength", mostTyped).Text(field.value)
		case touched: // the browser owns it now
			input = textField(id)
		default:
			input = textField(id).Value(field.value)
		}
		fields = append(fields, fieldWith(w.say(field.label), input))
	}
	return app.Form().ID("sandbox-form").Class("box").Aria("label", w.say(f.title)).OnInput(g.formInput).OnSubmit(g.submitForm).Body(
		app.Div().Class("form-grid").Body(fields...),
		app.Div().Class("runs").Body(span("label", w.say(words.Runs)), listing(state.script(f))),
		app.Button().ID("form-submit").Class("button", "primary").Text(w.say(f.submit)),
		state.outcome.render("form-outcome"),
	)
}

func (g *sandboxGuide) formInput(_ app.Context, e app.Event) {
	id, value := fieldOf(e)
	g.form.typed[strings.TrimPrefix(id, "field-")] = value
}

func (g *sandboxGuide) submitForm(_ app.Context, e app.Event) {
	e.PreventDefault()
	w, state, forms := g.w, g.form, g.allForms()
	f := forms[slices.IndexFunc(forms, func(f form) bool { return f.id == state.id })]
	seed, problem := state.check(w.Language, f)
	switch state.outcome = (outcome{problem, true}); {
	case problem != "":
	case f.id == clusterForm:
		g.startRun("form-submit", seed, state.script(f), false)
	default:
		w.typeAndReport(state.script(f), func(result outcome) {
			if state.outcome = result; !result.failed && f.id != topicForm {
				w.session.Play(true)
			}
		})
		w.showEffect("form-submit")
	}
	w.changed()
}
