package app

import (
	"slices"

	"github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/glasslog/glasslog/internal/app/words"
	"github.com/glasslog/glasslog/internal/core/sim"
	"github.com/glasslog/glasslog/internal/core/view"
)

// ledgerFigure is one tile. The rarer ones, which are not always shown, appear above zero.
type ledgerFigure struct {
	id     string // as a lab's conditions name it
	label  words.Phrase
	value  int64
	tone   words.Tone
	always bool
}

func ledgerFigures(figures view.Ledger) []ledgerFigure {
	return []ledgerFigure{
		{"sent", words.Sent, figures.Sent, words.Plain, true},
		{"acked", words.Confirmed, figures.Acked, words.Plain, true},
		{"pending", words.Pending, figures.Pending, words.Plain, true},
		{"failed", words.Failed, figures.Failed, words.Risk, false},
		{"unknown", words.Unknown, figures.Unknown, words.Risk, false},
		{"unavailable", words.Unavailable, figures.Unavailable, words.Risk, false},
		{"processed", words.Processed, figures.Processed, words.Plain, true},
		{"reordered", words.Reordered, figures.Reordered, words.Risk, false},
		{"aborted", words.LedgerAborted, figures.Aborted, words.Plain, false},
		{"processed_aborted", words.LedgerProcessedAborted, figures.ProcessedAborted, words.Risk, false},
		{"processed_out_of_order", words.LedgerOutOfOrder, figures.ProcessedOutOfOrder, words.Risk, false},
		{"repeated", words.LedgerRepeated, figures.Repeated, words.Risk, false},
		{"skipped", words.LedgerSkipped, figures.Skipped, words.Failure, false},
		{"duplicated", words.Duplicated, figures.Duplicated, words.Risk, true},
		{"lost", words.LostRecords, figures.Lost, words.Failure, true},
	}
}

// ledger shows what became of the records. A tile that counts a fate is a button to its causes.
func (w *workbench) ledger() app.UI {
	var cards []app.UI
	for _, f := range ledgerFigures(w.picture.Cluster.Ledger) {
		if !f.always && f.value == 0 {
			continue
		}
		var ask app.UI
		if _, explained := words.WhyItIs[view.Fate(f.id)]; explained && f.value > 0 {
			ask = control("fate", f.id).ID("why-"+f.id).Class("ask").Aria("label", w.say(words.AskWhyOf, w.say(f.label))).Text(w.say(words.AskWhy))
		}
		cards = append(cards, app.Div().Class("card", only(f.value > 0, string(f.tone))).Body(
			app.Dt().Body(app.Span().Text(w.say(f.label)), ask), app.Dd().ID("ledger-"+f.id).Text(f.value),
		))
	}
	return app.Dl().Class("ledger").Aria("label", w.say(words.Ledger)).OnClick(w.inspectorClicked).Body(cards...)
}

// explainFate opens the story of a record that the moment on show counts under a fate.
func (w *workbench) explainFate(fate view.Fate) {
	var findings []view.Finding
	w.session.Shown().Inspect(func(lab *sim.Lab) { findings = lab.Findings() })
	if f, ok := bestFinding(findings, fate, w.picture.Cluster.AtMs); ok {
		w.openStory(f.Example)
	}
}

// bestFinding is the latest of a fate up to a moment, and if possible one that still stands. A
// moment may count what is only found a little later.
func bestFinding(findings []view.Finding, fate view.Fate, nowMs int64) (best view.Finding, ok bool) {
	findings = slices.DeleteFunc(slices.Clone(findings), func(f view.Finding) bool { return f.Fate != fate })
	for i, f := range findings {
		if i == 0 || f.AtMs <= nowMs && (best.Amended || !f.Amended) {
			best = f
		}
	}
	return best, len(findings) > 0
}
