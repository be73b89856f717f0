package site

import "github.com/glasslog/glasslog/internal/app/words"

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
}
