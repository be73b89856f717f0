package app

import (
	"strings"

	"github.com/glasslog/glasslog/internal/app/complete"
	"github.com/glasslog/glasslog/internal/core/sim"
	"github.com/glasslog/glasslog/internal/core/sim/script"
	"github.com/glasslog/glasslog/internal/core/view"
)

const keptHistory = 200

// terminal is the state of the prompt, apart from its text, which the browser owns.
type terminal struct {
	history []string
	back    int    // how many entries back the prompt is
	draft   string // what it held before going back

	offered complete.Result // the choices on show, if any
	// producer is a console producer that takes the lines that are typed, if there is one.
	producer string
}

func (t *terminal) remember(script string) {
	if n := len(t.history); n == 0 || t.history[n-1] != script {
		t.history = append(t.history[max(0, n+1-keptHistory):], script)
	}
	t.back = 0
}

// recall moves through the history and returns what the prompt should hold.
func (t *terminal) recall(current string, by int) string {
	back := min(max(t.back+by, 0), len(t.history))
	if back == t.back {
		return current
	}
	if t.back == 0 {
		t.draft = current
	}
	if t.back = back; back == 0 {
		return t.draft
	}
	return t.history[len(t.history)-back]
}

// complete answers Tab with the text before the caret, made longer if it can be. Once it has
// nothing new to add or show it is not handled, and Tab moves the focus as it does anywhere.
func (t *terminal) complete(text string, cluster view.Cluster) (longer string, handled bool) {
	if t.producer != "" || len(t.offered.Choices) > 0 || strings.TrimSpace(text) == "" {
		return text, false
	}
	found := complete.Text(text, cluster)
	if len(found.Choices) == 0 {
		return text, false
	}
	if len(found.Choices) > 1 {
		t.offered = found
	}
	return found.Common(), len(found.Choices) > 1 || found.Common() != text
}

// interpret turns what was entered into a script.
//
// A script cannot wait for a keyboard. So a console producer with no input is tried on none, and
// returned as producer; once it is t.producer, it runs again for each line. A command ends that,
// since tutorials send their readers to "another terminal" for it.
func (t *terminal) interpret(text string) (run, producer string) {
	pipelines, fault := script.Parse(text)
	valid := fault == nil && len(pipelines) > 0 && sim.Check(text) == nil
	if t.producer != "" {
		if !valid || !strings.Contains(text, "kafka-") && pipelines[0].Commands[0].Args[0] != "lab" {
			return `printf '%s\n' ` + script.Quote(strings.TrimSuffix(text, "\n")) + " | " + t.producer, ""
		}
		t.producer = ""
	}
	if !valid {
		return text, ""
	}
	last := &pipelines[len(pipelines)-1]
	args, awaits := sim.AwaitsLines(last.Commands[0])
	if len(last.Commands) > 1 || !awaits {
		return text, ""
	}
	producer = script.Pipeline{Commands: []script.Command{{Args: args}}}.String()
	last.Commands[0].Input = "/dev/null"
	var all strings.Builder
	for _, p := range pipelines {
		all.WriteString(p.String())
	}
	return all.String(), producer
}

// tried takes what a console producer printed when given no input. More than a note or a warning ends it.
func (t *terminal) tried(producer, printed string) {
	for line := range strings.Lines(printed) {
		if !strings.HasPrefix(line, sim.NotePrefix) && !strings.HasPrefix(line, "WARN ") {
			return
		}
	}
	t.producer = producer
}
