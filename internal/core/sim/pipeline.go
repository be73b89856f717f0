package sim

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"path"

	"github.com/glasslog/glasslog/internal/core/shell"
	"github.com/glasslog/glasslog/internal/core/sim/script"
)

// tool is a command that reads and prints. Its error is printed, and the script goes on.
type tool func(p *pipelineRun, args []string, in io.Reader, out io.Writer) error

type stage struct {
	script.Command
	run   tool
	args  []string
	notes []string // to print first
}

func compilePipeline(pipeline script.Pipeline) (action, error) {
	stages := make([]stage, len(pipeline.Commands))
	for i, c := range pipeline.Commands {
		words, notes := modernize(c.Args)
		run, args, err := findTool(words)
		if err != nil {
			return nil, err
		}
		if _, awaits := AwaitsLines(c); awaits && i == 0 {
			notes = append(notes, "The console producer was given no input. Pipe lines into it, or put them under it, each after a >.")
		}
		stages[i] = stage{Command: c, run: run, args: args, notes: notes}
	}
	return func(l *Lab) error { return (&pipelineRun{lab: l}).run(stages) }, nil
}

func findTool(words []string) (run tool, args []string, err error) {
	name, args := words[0], words[1:]
	if run, ok := textTools[name]; ok {
		return run, args, nil
	}
	switch {
	case name == "help":
		return help, args, nil
	case name == "lab" && asksForHelp(args):
		return func(_ *pipelineRun, _ []string, _ io.Reader, out io.Writer) error {
			writeHelp(out)
			return nil
		}, nil, nil
	case name == "lab":
		return nil, nil, errVerbAlone
	case path.Base(name) == "glasslog" && len(args) > 0:
		name = args[0] // which is no command, or modernize would have found it
	}
	if command, ok := shell.Find(name); ok {
		return kafkaTool(command), args, nil
	}
	return nil, nil, unknownCommand(name)
}

// pipelineRun runs a pipeline's commands one after another, each on all the output of the last.
type pipelineRun struct {
	lab     *Lab
	failure error // a limit was reached

	steps          int64
	interruptAfter *int64
	interrupted    bool
	interruption   error // from Yield, if that was the cause
}

func (p *pipelineRun) run(stages []stage) error {
	l := p.lab
	var piped []byte
	for i := 0; i < len(stages) && p.failure == nil; i++ {
		var err error
		if piped, err = p.runStage(stages[i], piped, i == len(stages)-1); err != nil {
			fmt.Fprintf(p.terminal(), "%s: %v\n", stages[i].Args[0], err)
		}
	}
	l.meter.piped = 0
	l.journal.keep()
	return cmp.Or(p.failure, p.interruption)
}

// runStage returns what a command leaves for the next.
func (p *pipelineRun) runStage(s stage, input []byte, last bool) (output []byte, err error) {
	switch {
	case s.Here != nil:
		input = []byte(*s.Here)
	case s.Input != "":
		if input, err = p.lab.read(s.Input); err != nil {
			return nil, err
		}
	}
	for _, note := range s.notes {
		fmt.Fprintln(p.terminal(), note)
	}
	if s.Output == "" && last {
		return nil, s.run(p, s.args, bytes.NewReader(input), p.terminal())
	}
	if err := checkWritable(s.Output); err != nil {
		return nil, err
	}
	var kept bytes.Buffer
	err = s.run(p, s.args, bytes.NewReader(input), writerFunc(func(data []byte) (int, error) {
		// A growing buffer can take twice what it holds.
		if p.hold(2 * len(data)); p.failure != nil {
			return 0, p.failure
		}
		return kept.Write(data)
	}))
	if s.Output == "" {
		return kept.Bytes(), err
	}
	p.lab.files.write(s.Output, kept.Bytes())
	return nil, err
}

// hold counts memory that is in use until the pipeline ends.
func (p *pipelineRun) hold(n int) {
	p.lab.meter.piped += int64(n)
	p.lab.meter.spend(0, n)
	if p.failure == nil {
		p.failure = p.lab.checkLimits()
	}
}

// terminal is where errors, and the output of a pipeline's last command, go.
func (p *pipelineRun) terminal() io.Writer {
	return writerFunc(func(data []byte) (int, error) {
		if p.hold(len(data)); p.failure != nil {
			return 0, p.failure
		}
		l := p.lab
		l.meter.piped -= int64(len(data))
		l.output.Write(data)
		if l.options.Output != nil {
			_, _ = l.options.Output.Write(data) // a run must not depend on who listens
		}
		return len(data), nil
	})
}

type writerFunc func([]byte) (int, error)

func (w writerFunc) Write(data []byte) (int, error) { return w(data) }
