package site

import (
	"github.com/glasslog/glasslog/internal/app/words"
	"github.com/glasslog/glasslog/internal/reference"
)

// appPage is a page that the wasm draws. Its title and summary show until the wasm has arrived.
type appPage struct {
	path           string // under the base, with a final slash
	title, summary words.Phrase
}

// appPages are all pages but the home page and the lessons. A path that is not here is not
// served, so a reload of it would fail.
var appPages = []appPage{
	{"sandbox/", words.Sandbox, words.SandboxSummary},
	{"serve/", words.ServeTitle, words.ServeSummary},
	{reference.Root, words.Reference, words.ReferenceSummary},
	{reference.Settings.Path(), words.Settings, words.SettingsSummary},
	{reference.Errors.Path(), words.ErrorCodes, words.ErrorsSummary},
	{reference.Commands.Path(), words.AllCommands, words.CommandsSummary},
	{reference.Glossary.Path(), words.Glossary, words.GlossarySummary},
	{reference.Calculator.Path(), words.Calculator, words.CalculatorSummary},
	{"planner/", words.Planner, words.PlannerSummary},
}
