package console

import (
	"time"

	"github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/glasslog/glasslog/internal/app/words"
	"github.com/glasslog/glasslog/internal/core/proto"
	"github.com/glasslog/glasslog/server/internal/console/health"
)

// lesson links to one, if the course has it.
func (v *visit) lesson(id string) app.UI {
	to, title := v.course.Lesson(id, string(v.l))
	return when(to != "", app.P().Body(link(to, v.say(words.LessonOnIt, title)).Class("lesson")))
}

func (v *visit) healthPage() error {
	offsetsAt := func(queries []proto.ListOffsetsPartition) []proto.ListOffsetsResult {
		return v.surveyor.OffsetsAt(v.ctx(), v.cluster, queries)
	}
	var found, passed, partial []app.UI
	for _, risk := range health.Check(v.l, v.cluster, offsetsAt) {
		switch title := app.Li().Text(v.say(risk.Absent)); {
		case risk.Count > 0:
			found = append(found, v.risk(risk))
		case risk.Eclipsed:
		case risk.Partial:
			partial = append(partial, title)
		default:
			passed = append(passed, title)
		}
	}
	verdict := v.say(words.RisksFound, len(found))
	if len(found) == 0 {
		verdict = v.say(words.NoRisks)
		found = []app.UI{app.P().Class("note", "success").Text(verdict)}
	}
	// Looking for unread records by their age may read a disk, so this page is in no hurry.
	return v.draw(page{title: v.say(words.Health), section: "health", every: 3 * time.Second},
		live("risks",
			heading(app.H1().Text(v.say(words.Health)), remark(verdict).ID("verdict").Role("status")),
			v.topicTrouble(),
			columns(found, []app.UI{
				when(len(partial) > 0, card(v.say(words.ChecksSkipped), remark(v.say(words.SkippedWhy)), app.Ul().Class("checks").Body(partial...)).ID("partial")),
				when(len(passed) > 0, card(v.say(words.ChecksPassed), app.Ul().Class("checks", "passed").Body(passed...)).ID("passed")),
			})))
}

func (v *visit) risk(risk health.Risk) app.UI {
	var cases []app.UI
	for _, c := range risk.Cases {
		text := v.say(risk.Case, c.Args...)
		item := app.Text(excerpt(text))
		if c.Group != "" {
			item = link(address("group", "group", c.Group), text)
		} else if c.Topic != "" {
			item = link(address("topic", "topic", c.Topic), text)
		}
		cases = append(cases, app.Li().Body(item))
	}
	if more := risk.Count - len(risk.Cases); more > 0 {
		cases = append(cases, app.Li().Text(v.say(words.MoreCases, words.Count(more))))
	}
	urgency := words.AtRisk
	if risk.Tone == words.Failure {
		urgency = words.HappeningNow
	}
	return app.Section().Class("card", "pane", "danger-card").DataSet("tone", risk.Tone).Body(
		app.Header().Class("row").Body(app.H2().Text(v.say(risk.Title)), badge(risk.Tone, v.say(urgency))),
		app.P().Text(v.say(risk.Meaning)),
		app.Ul().Class("cases").Body(cases...),
		v.lesson(risk.Lesson),
	)
}
