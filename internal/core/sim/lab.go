// Package sim runs the engine in a virtual world, as lab scripts tell it to.
//
// A run is a function of its seed and its commands. Looking at a Lab never changes the run,
// and two waits equal one wait of their sum. A script touches nothing outside its Lab, and
// everything it can use up has a limit. docs/lab.md is the language's reference.
package sim

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/glasslog/glasslog/internal/core/record"
	"github.com/glasslog/glasslog/internal/core/sim/audit"
	"github.com/glasslog/glasslog/internal/core/view"
)

// Options are what a run depends on beside its commands.
type Options struct {
	Seed   uint64
	Codecs record.Codecs
	Limits Limits
	// Yield, if set, is called every few hundred events. It may look at the lab. An error
	// interrupts the command under way, and leaves the lab usable.
	Yield func() error
	// Output, if set, gets what commands print as they print it.
	Output io.Writer
	// Witness keeps what Findings, Story and Samples need, in at most 15 MB. It changes no run.
	Witness bool
}

// Lab is one run. It is not safe for concurrent use.
type Lab struct {
	options Options
	current *cluster // nil until needed
	touched bool     // a command has acted on the cluster, so it can no longer be replaced
	running bool
	// compile is here for lab verify, which cannot name a function that names the table of verbs.
	compile func(text string, limit int) ([]statement, error)

	files   folder
	output  strings.Builder
	journal journal
	meter   meter

	recording recording
}

// New returns a lab in which nothing has happened.
func New(options Options) *Lab {
	limits := &options.Limits
	limits.ScriptBytes = cmp.Or(limits.ScriptBytes, defaultLimits.ScriptBytes)
	limits.Events = cmp.Or(limits.Events, defaultLimits.Events)
	limits.Bytes = cmp.Or(limits.Bytes, defaultLimits.Bytes)
	return &Lab{options: options, files: newFolder(), compile: compile}
}

// Run carries out a script and returns what it printed. Nothing runs if any of it is
// malformed. The error is a *ScriptError or an *ExpectError, after which Run can be called again.
func (l *Lab) Run(text string) (output string, err error) {
	if l.running {
		panic("Lab.Run must not be called from Yield")
	}
	l.running = true
	defer func() { l.running = false }()

	statements, err := compile(text, l.options.Limits.ScriptBytes)
	printed := l.output.Len()
	for i := 0; i < len(statements) && err == nil; i++ {
		err = l.execute(statements[i])
	}
	return l.output.String()[printed:], err
}

// Check finds the faults in a script that show without running it.
func Check(text string) error {
	_, err := compile(text, defaultLimits.ScriptBytes)
	return err
}

// Script returns the commands run so far, with adjacent waits merged. With the same seed it
// gives the same run. Of a command that failed, it keeps only what the command did.
func (l *Lab) Script() string { return l.journal.String() }

// Result is what glasslog sim --json prints.
type Result struct {
	TraceHash string      `json:"trace_hash"`
	Ledger    view.Ledger `json:"ledger"`
	SimMs     int64       `json:"sim_ms"`
	// Events counts what lab step counts: timers, deliveries and finished jobs.
	Events int64  `json:"events"`
	Output string `json:"output"`
}

// Result sums up the run so far.
func (l *Lab) Result() Result {
	c := l.cluster()
	return Result{
		TraceHash: c.world.Hash(),
		Ledger:    c.ledger.Figures(),
		SimMs:     c.elapsed().Milliseconds(),
		Events:    c.steps(),
		Output:    l.output.String(),
	}
}

// TraceHash is the Result's.
func (l *Lab) TraceHash() string { return l.cluster().world.Hash() }

// Ledger is the Result's.
func (l *Lab) Ledger() view.Ledger { return l.cluster().ledger.Figures() }

// cluster returns the cluster to look at. Until a command acts, that may be a default one
// which lab cluster will replace.
func (l *Lab) cluster() *cluster {
	if l.current == nil {
		c, err := l.boot(defaultShape)
		if err != nil {
			panic(fmt.Sprintf("the default cluster must start: %v", err))
		}
		l.current = c
	}
	return l.current
}

// act returns the cluster to a command that will change it.
func (l *Lab) act() *cluster {
	c := l.cluster()
	if !l.touched {
		l.touched = true
		l.recordBetween(true)
	}
	return c
}

// ScriptError is a script's fault, a limit that it reached, or an interruption by Yield.
type ScriptError struct {
	Line  int
	Cause error
}

func (e *ScriptError) Error() string { return fmt.Sprintf("line %d: %v", e.Line, e.Cause) }

// Unwrap returns the cause.
func (e *ScriptError) Unwrap() error { return e.Cause }

// ExpectError is a lab expect that did not hold, or a lab until that timed out.
type ExpectError struct {
	Line      int
	Condition string
	// Got gives the condition's figures, as in "ledger.lost is 10".
	Got string
	// Rule is set if it is lab audit or lab verify that found a promise broken.
	Rule audit.Rule
}

func (e *ExpectError) Error() string {
	return fmt.Sprintf("line %d: expected %s, but %s", e.Line, e.Condition, e.Got)
}

// ExitCode is what glasslog sim exits with after Run has returned err.
func ExitCode(err error) int {
	if _, failed := errors.AsType[*ExpectError](err); failed {
		return 1
	}
	if err != nil {
		return 2
	}
	return 0
}
