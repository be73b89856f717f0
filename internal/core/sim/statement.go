package sim

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/glasslog/glasslog/internal/core/sim/script"
)

// statement is a pipeline that has been checked.
type statement struct {
	line int
	text string
	run  action
}

// action carries out a statement. One that fails has changed nothing, or has told the journal
// what it did.
type action func(*Lab) error

func compile(text string, limit int) ([]statement, error) {
	if len(text) > limit {
		return nil, &ScriptError{Line: 1 + strings.Count(text[:limit], "\n"), Cause: overLimit("a script may have at most %d bytes", limit)}
	}
	pipelines, fault := script.Parse(text)
	if fault != nil {
		return nil, &ScriptError{Line: fault.Line, Cause: fault.Cause}
	}
	statements := make([]statement, len(pipelines))
	for i, pipeline := range pipelines {
		compile := compilePipeline
		if args := pipeline.Commands[0].Args; args[0] == "lab" && !asksForHelp(args[1:]) {
			compile = compileVerb
		}
		run, err := compile(pipeline)
		if err != nil {
			return nil, &ScriptError{Line: pipeline.Line, Cause: err}
		}
		statements[i] = statement{line: pipeline.Line, text: pipeline.String(), run: run}
	}
	return statements, nil
}

func (l *Lab) execute(s statement) error {
	err := l.checkLimits()
	if err == nil {
		acts := !strings.HasPrefix(s.text, "lab wait ")
		if acts {
			l.recordBetween(true)
		}
		l.journal.current = s.text
		if err = s.run(l); err == nil {
			l.journal.keep()
			l.recordBetween(acts)
			return nil
		}
	}
	if failed, ok := errors.AsType[*ExpectError](err); ok {
		failed.Line = s.line
		return failed
	}
	return &ScriptError{Line: s.line, Cause: err}
}

// journal is the script that replays a run.
type journal struct {
	text    strings.Builder
	waiting bool // a wait comes after text, and a later one may add to it
	wait    time.Duration
	current string // the statement under way, unless it has been entered
}

// keep enters the statement under way as it was written.
func (j *journal) keep() {
	j.add(j.current)
	j.current = ""
}

func (j *journal) add(text string) {
	if text != "" {
		j.text.WriteString(j.lastWait() + text)
		j.waiting, j.wait = false, 0
	}
}

// waited enters a wait in place of the statement under way.
func (j *journal) waited(d time.Duration) {
	j.waiting, j.wait, j.current = true, j.wait+d, ""
}

// stepped enters a number of events in place of the statement under way.
func (j *journal) stepped(n int64) {
	if n > 0 {
		j.add(fmt.Sprintf("lab step %d\n", n))
	}
	j.current = ""
}

func (j *journal) lastWait() string {
	if !j.waiting {
		return ""
	}
	return waitLine(j.wait)
}

func waitLine(d time.Duration) string {
	return "lab wait " + strings.Replace(d.String(), "µ", "u", 1) + "\n"
}

func (j *journal) String() string { return j.text.String() + j.lastWait() }
