package app

import (
	"github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/glasslog/glasslog/internal/app/words"
	"github.com/glasslog/glasslog/internal/core/view"
)

// ledger shows what became of the records. The rarer figures appear once they are above zero.
func ledger(l words.Language, figures view.Ledger) app.UI {
	var cards []app.UI
	for _, f := range ledgerFigures(figures) {
		if f.always || f.value > 0 {
			cards = append(cards, app.Div().Class("card", only(f.value > 0, string(f.tone))).Body(
				app.Dt().Text(l.Say(f.label)), app.Dd().ID("ledger-"+f.id).Text(f.value),
			))
		}
	}
	return app.Dl().Class("ledger").Aria("label", l.Say(words.Ledger)).Body(cards...)
}

type ledgerFigure struct {
	id     string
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
