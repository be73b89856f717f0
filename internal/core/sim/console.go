package sim

import (
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/glasslog/glasslog/internal/core/client"
	"github.com/glasslog/glasslog/internal/core/host"
	"github.com/glasslog/glasslog/internal/core/shell"
	"github.com/glasslog/glasslog/internal/core/sim/ledger"
	"github.com/glasslog/glasslog/internal/core/sim/world"
)

const (
	consoleName = "shell"
	// consoleIdleLimit ends a console consumer that has no limit of its own.
	consoleIdleLimit = 10 * time.Second
)

// console is the machine on which Kafka's tools run.
type console struct {
	machine        *world.Machine
	interruptAfter *int64 // events, as lab interrupt asked

	reads, read, lastRead int64
}

var (
	errInterrupted = errors.New("interrupted")
	errNothingLeft = errors.New("nothing more can happen")
)

// toolRun is one run of one of Kafka's tools. It is the tool's host.Driver and shell.Observer.
type toolRun struct {
	*pipelineRun
	command shell.Command
	process *world.Process  // nil until the tool needs the cluster
	source  *ledger.Console // nil until it sends
}

func kafkaTool(command shell.Command) tool {
	return func(p *pipelineRun, args []string, in io.Reader, out io.Writer) error {
		if p.interrupted {
			return nil
		}
		run := &toolRun{pipelineRun: p, command: command}
		command.Run(&shell.Session{
			Driver: run, Observer: run,
			Stdin: in, Stdout: out, Stderr: p.terminal(), Open: p.lab.open,
			Codecs: p.lab.options.Codecs, Bootstrap: p.lab.cluster().bootstrap(), IdleLimit: consoleIdleLimit,
		}, args)
		if run.source != nil {
			run.source.Abandon()
		}
		if run.process != nil {
			run.process.Exit()
		}
		return nil
	}
}

func (r *toolRun) begin() {
	c := r.lab.act()
	r.process = c.console.machine.Start()
	r.process.OnBatch = func(s world.Shipment) {
		r.source.Carry(s.TopicPartition, s.Sent, s.Copied)
		c.witness.shipped(consoleName, s)
	}
	if r.command.Name == "console-consumer" {
		c.console.reads++
		c.console.lastRead = 0
	}
	if c.console.interruptAfter != nil {
		r.interruptAfter, c.console.interruptAfter = c.console.interruptAfter, nil
	}
}

// Await implements host.Driver.
func (r *toolRun) Await(start func(env host.Env, finish func())) error {
	if r.failure != nil {
		return r.failure
	}
	if r.process == nil {
		r.begin()
	}
	finished := false
	r.process.Do(func() { start(r.process, func() { finished = true }) })
	for r.failure == nil && !finished {
		if r.shouldInterrupt() {
			r.interrupted = true
			return errInterrupted
		}
		if _, ok := r.lab.current.world.Next(); !ok {
			return errNothingLeft
		}
		if !r.interrupted {
			r.lab.recordInTool(r.steps)
		}
		r.failure = r.lab.step()
		r.steps++
	}
	return r.failure
}

// shouldInterrupt is true once at most, so that a tool can wind up.
func (r *toolRun) shouldInterrupt() bool {
	err := r.lab.yield()
	switch {
	case r.interrupted:
		return false
	case err != nil:
		r.interruption = err
		r.lab.journal.add(fmt.Sprintf("lab interrupt %d\n", r.steps))
		return true
	}
	return r.interruptAfter != nil && *r.interruptAfter == r.steps
}

// Sending implements shell.Observer.
func (r *toolRun) Sending(out client.Outgoing) func(client.Delivery) {
	if r.source == nil {
		r.source = r.lab.current.ledger.Console(out.Topic)
	}
	r.lab.meter.spend(1, len(out.Key)+len(out.Value))
	r.hold(pendingRecordBytes + len(out.Key) + len(out.Value))
	return r.source.SendLine()
}

// Received implements shell.Observer.
func (r *toolRun) Received(records []client.Incoming) {
	c := &r.lab.current.console
	c.read += int64(len(records))
	c.lastRead += int64(len(records))
	r.lab.meter.spendOn(records)
}
