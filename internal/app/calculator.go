package app

import (
	"strconv"
	"strings"

	"github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/glasslog/glasslog/internal/app/plan"
	"github.com/glasslog/glasslog/internal/app/words"
)

// calculatorStart is what each field holds at first, by its id.
var calculatorStart = map[string]string{
	"keys":   "order-1001\norder-1002\norder-1003\norder-1004\norder-1005\norder-1006\norder-1007\norder-1008",
	"before": "6", "after": "12",
}

// calculator shows where keys go with two numbers of partitions.
type calculator struct {
	app.Compo
	Language words.Language

	typed map[string]string // by field
}

func (c *calculator) OnInit() { c.typed = map[string]string{} }

func (c *calculator) value(id string) string {
	if text, ok := c.typed[id]; ok {
		return text
	}
	return calculatorStart[id]
}

func (c *calculator) partitions(id string) (n int32, ok bool) {
	count, err := strconv.ParseInt(strings.TrimSpace(c.value(id)), 10, 32)
	return int32(count), err == nil && count >= 1 && count <= plan.MaxPartitions
}

func (c *calculator) Render() app.UI {
	l := c.Language
	count := func(id string, label words.Phrase) app.UI {
		_, ok := c.partitions(id)
		return fieldWith(l.Say(label), textField(id).Attr("inputmode", "numeric").Aria("invalid", !ok).Aria("describedby", "moved").Value(calculatorStart[id]))
	}
	verdict, table := c.result()
	return app.Div().Class("worksheet").Body(
		app.Div().Class("card", "form-grid").OnInput(func(_ app.Context, e app.Event) {
			id, value := fieldOf(e)
			c.typed[id] = value
		}).Body(
			count("before", words.PartitionsBefore), count("after", words.PartitionsAfter),
			fieldWith(l.Say(words.CalculatorKeys), codeArea("keys").Rows(9).Text(calculatorStart["keys"])),
		),
		app.Div().Class("card", "stack").Body(verdict.render("moved"), app.Div().Body(table), app.P().Class("label").Text(l.Say(words.CalculatorMethod))),
	)
}

func (c *calculator) result() (outcome, app.UI) {
	l := c.Language
	before, goodBefore := c.partitions("before")
	after, goodAfter := c.partitions("after")
	if !goodBefore || !goodAfter {
		return outcome{l.Say(words.BadPartitions, plan.MaxPartitions), true}, nil
	}
	placed, ok := plan.Place(c.value("keys"), before, after)
	if !ok {
		return outcome{l.Say(words.TooManyKeys, plan.MaxKeys, plan.MaxKeysBytes>>10), true}, nil
	}
	var rows, heads []app.UI
	moved := 0
	for _, p := range placed {
		fate := span("badge", l.Say(words.KeyStays))
		if p.Before != p.After {
			fate = span("badge risk", l.Say(words.KeyMoves))
			moved++
		}
		rows = append(rows, app.Tr().Body(
			app.Th().Scope("row").Text(p.Key), app.Td().Text(p.Hash), app.Td().Text(p.Before), app.Td().Text(p.After), app.Td().Body(fate),
		))
	}
	for _, head := range []string{
		l.Say(words.KeyColumn), l.Say(words.HashColumn), l.Say(words.WithPartitions, before), l.Say(words.WithPartitions, after), l.Say(words.KeyFate),
	} {
		heads = append(heads, app.Th().Scope("col").Text(head))
	}
	verdict := l.Say(words.KeysMove, moved, len(placed), words.Number(100*plan.Moving(before, after)))
	if after < before {
		verdict += " " + l.Say(words.CannotShrink)
	}
	return outcome{text: verdict}, optional(len(rows) > 0, app.Table().ID("placements").Body(app.THead().Body(app.Tr().Body(heads...)), app.TBody().Body(rows...)))
}
