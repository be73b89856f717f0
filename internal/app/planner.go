package app

import (
	"fmt"
	"maps"
	"net/url"
	"strings"

	"github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/glasslog/glasslog/internal/app/plan"
	"github.com/glasslog/glasslog/internal/app/words"
)

// plannerPath is under the site's base.
const plannerPath = "planner/"

type planField struct {
	field       plan.Field
	label       words.Phrase
	start       string
	placeholder words.Phrase
}

var (
	planNeeds = []planField{
		{field: plan.Peak, label: words.PlanPeak, start: "6000"},
		{field: plan.Speed, label: words.PlanSpeed, start: "2000"},
		{field: plan.Size, label: words.PlanSize, start: "1 KB"},
		{field: plan.Retention, label: words.PlanRetention, start: "7 d"},
	}
	planAssumptions = []planField{
		{field: plan.Brokers, label: words.BrokerCount, start: "3"},
		{field: plan.Replicas, label: words.FormReplicas, start: "3"},
		{field: plan.Headroom, label: words.PlanHeadroom, start: "50%"},
		{field: plan.Outage, label: words.PlanOutage, start: "1 h"},
		{field: plan.Average, label: words.PlanAverage, placeholder: words.AsThePeak},
		{field: plan.WriteSpeed, label: words.PlanWriteSpeed, placeholder: words.IfMeasured},
		{field: plan.Topic, label: words.FormTopic, start: "orders"},
	}
	planFaults = map[plan.Fault]words.Phrase{
		plan.NotNumber: words.NotNumber, plan.NotWhole: words.NotWhole, plan.NotSize: words.NotSize, plan.NotDuration: words.NotDuration,
		plan.AbovePeak: words.AbovePeak, plan.AboveBrokers: words.AboveBrokers, plan.NotTopic: words.NotTopic,
	}
)

// planner sizes a topic. The address holds its fields, so that a plan can be linked and come back to.
type planner struct {
	app.Compo
	Site     *Site
	Language words.Language

	start, typed map[plan.Field]string
}

func (p *planner) OnInit() {
	query := app.Window().URL().Query()
	p.start = map[plan.Field]string{}
	for _, fields := range [][]planField{planNeeds, planAssumptions} {
		for _, f := range fields {
			if p.start[f.field] = f.start; query.Has(string(f.field)) {
				p.start[f.field] = query.Get(string(f.field))
			}
		}
	}
	p.typed = maps.Clone(p.start)
}

func (p *planner) remember(app.Context, app.Event) {
	query := url.Values{}
	for field, text := range p.typed {
		query.Set(string(field), text)
	}
	app.Window().Get("history").Call("replaceState", nil, "", "?"+query.Encode())
}

func (p *planner) say(phrase words.Phrase, args ...any) string {
	return p.Language.Say(phrase, args...)
}

func (p *planner) Render() app.UI {
	made, problems := plan.Read(p.typed)
	result := []app.UI{app.Div().Role("status").Body(app.P().Class("failure").Text(p.say(words.MendFirst)))}
	if len(problems) == 0 {
		result = p.result(made)
	}
	return manual(p.Site, p.Language, words.Planner, words.PlannerSummary, app.Div().Class("worksheet").Body(
		app.Div().Class("card", "stack").OnChange(p.remember).OnInput(func(_ app.Context, e app.Event) {
			id, value := fieldOf(e)
			p.typed[plan.Field(id)] = value
		}).Body(p.fields(words.PlanNeeds, planNeeds, problems), p.fields(words.PlanAssumptions, planAssumptions, problems)),
		app.Div().ID("plan").Class("card", "stack").Body(result...),
	))
}

func (p *planner) fields(title words.Phrase, fields []planField, problems map[plan.Field]plan.Problem) app.UI {
	var inputs, complaints []app.UI
	for _, f := range fields {
		id := string(f.field)
		problem, bad := problems[f.field]
		input := textField(id).Value(p.start[f.field]).Placeholder(p.say(f.placeholder)).Aria("invalid", bad)
		if bad {
			input.Aria("describedby", id+"-problem")
			complaints = append(complaints, app.P().ID(id+"-problem").Class("feedback", "failure").Text(p.say(words.FieldProblem, p.say(f.label), p.problem(problem))))
		}
		inputs = append(inputs, fieldWith(p.say(f.label), input))
	}
	return app.Section().Body(app.H2().Text(p.say(title)), app.Div().Class("form-grid").Body(inputs...), app.Div().Class("problems").Role("status").Body(complaints...))
}

func (p *planner) problem(problem plan.Problem) string {
	switch problem.Fault {
	case plan.OutOfRange:
		return p.say(words.OutOfRange, problem.Least, problem.Most)
	case plan.TooManyPartitions:
		return p.say(words.TooManyNeeded, words.Number(plan.MaxPartitions))
	}
	return p.say(planFaults[problem.Fault])
}

func (p *planner) result(made plan.Plan) []app.UI {
	figure := func(id string, label words.Phrase, value string) app.UI {
		return app.Div().Body(app.Dt().Class("label").Text(p.say(label)), app.Dd().ID(id).Text(value))
	}
	warning := func(shown bool, phrase words.Phrase) app.UI {
		return optional(shown, app.P().Class("warning").Text(p.say(phrase)))
	}
	return []app.UI{
		app.Div().Role("status").Body(
			app.Dl().Class("figures").Body(
				figure("plan-partitions", words.FormPartitions, words.Number(float64(made.Partitions))),
				figure("plan-disk", words.PlanDisk, words.DecimalBytes(made.Bytes)),
				figure("plan-broker-disk", words.PlanBrokerDisk, words.DecimalBytes(made.Bytes/float64(made.Brokers))),
			),
			warning(made.Retention <= made.Outage, words.RetentionTooShort), warning(made.Spare == 0, words.NoSpare), warning(made.LargeRecords(), words.LargeRecords),
		),
		listing(made.Command()),
		app.Div().Class("action").Body(
			app.Button().ID("open-plan").Type("button").Class("button", "primary").Text(p.say(words.OpenPlan)).OnClick(p.open),
			app.P().ID("plan-model").Class("label").Text(p.aboutModel(made)),
		),
		app.Section().Body(app.H2().Text(p.say(words.PlanWorking)), p.working(made)),
		app.P().Class("label").Text(p.say(words.PlanCaveat)),
	}
}

func (p *planner) aboutModel(made plan.Plan) string {
	m, phrase := made.Model(), words.ModelIsPlan
	if m.Scaled {
		phrase = words.ModelIsScaled
	}
	return p.say(phrase, m.Brokers, m.Partitions, words.Number(m.Peak), words.DecimalBytes(float64(m.Size)), words.Number(100*made.Busy()))
}

func (p *planner) open(ctx app.Context, _ app.Event) {
	if made, problems := plan.Read(p.typed); len(problems) == 0 {
		ctx.Navigate(p.Site.sandboxAddress(defaultSeed, made.Model().Script(p.aboutModel(made))))
	}
}

func (p *planner) working(made plan.Plan) app.UI {
	l, n := p.Language, words.Number
	step := func(why, format string, args ...any) app.UI {
		return app.Li().Body(app.P().Text(why), app.Samp().Text(fmt.Sprintf(format, args...)))
	}
	bare, catchUp, partitions := words.StepBare, p.say(words.Never), n(float64(made.Partitions))
	if made.PartitionRate < made.Speed {
		bare = words.StepBareSlow
	}
	if made.Spare > 0 {
		catchUp = l.Span(made.Backlog / made.Spare)
	}
	var groups []string
	for _, size := range made.EvenGroups() {
		groups = append(groups, fmt.Sprint(size))
	}
	return app.Ol().ID("working").Body(
		step(p.say(bare), "%s/s ÷ %s/s = %s", n(made.Peak), n(made.PartitionRate), n(made.Bare)),
		step(p.say(words.StepPadded, made.Brokers), "%s + %s%% = %s → %s", n(made.Bare), n(made.HeadroomPercent), n(made.Padded), partitions),
		step(p.say(words.StepCatchUp, l.Span(made.Outage.Seconds()), n(made.Backlog)),
			"%s ÷ (%s × %s/s − %s/s) = %s", n(made.Backlog), partitions, n(made.Speed), n(made.Peak), catchUp),
		step(p.say(words.StepDisk, n(float64(made.ReplicasPerBroker()))), "%s/s × %s B × %s × %d = %s",
			n(made.Average), n(float64(made.Size)), l.Span(made.Retention.Seconds()), made.Replicas, words.DecimalBytes(made.Bytes)),
		step(p.say(words.StepGroups), "%s", strings.Join(groups, ", ")),
	)
}
