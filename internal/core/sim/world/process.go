package world

import (
	"math/rand/v2"
	"slices"
	"time"

	"github.com/glasslog/glasslog/internal/core/event"
	"github.com/glasslog/glasslog/internal/core/host"
	"github.com/glasslog/glasslog/internal/core/proto"
)

var jobTimes = [...]spread{
	host.JobSync:     {2 * time.Millisecond, 6 * time.Millisecond},
	host.JobRead:     {200 * time.Microsecond, time.Millisecond},
	host.JobMaintain: {time.Millisecond, 4 * time.Millisecond},
}

// Process is one life of a program on a machine. It is that program's host.Env.
type Process struct {
	// Handler serves the requests that reach the machine.
	Handler host.Handler
	// AfterInput, if set, is called after each input. It may end the process.
	AfterInput func()
	// OnHalt, if set, is called just before a process that has called Halt is killed.
	OnHalt func(cause error)
	// OnBatch, if set, sees each batch that the process sends.
	OnBatch func(Shipment)
	// OnReply, if set, sees each answer that the process gives, whether or not it arrives.
	OnReply func(proto.Request, proto.Response)

	world   *World
	machine *Machine
	conns   []*conn // those whose end in this process is open
	backlog []*timer
	halting error
	frozen  bool
	ended   bool
}

// Now implements host.Env.
func (p *Process) Now() host.Time { return p.world.now }

// After implements host.Env.
func (p *Process) After(d time.Duration, fire func()) host.Timer {
	return p.world.schedule(p, d, fire)
}

// Go implements host.Env. The work is done when its time is up, so a process that ends before
// then has done none of it.
func (p *Process) Go(kind host.JobKind, work func() error, done func(error)) {
	p.world.schedule(p, p.machine.jobTime(kind), func() { done(work()) })
}

// Rand implements host.Env.
func (p *Process) Rand() *rand.Rand { return p.machine.random }

// Emit implements host.Env.
func (p *Process) Emit(e event.Event) { p.world.Emit(p.machine.name, e) }

// Halt implements host.Env.
func (p *Process) Halt(cause error) {
	if p.halting == nil {
		p.halting = cause
	}
}

// Do hands the process an input at once. It must not be called from within another input.
func (p *Process) Do(input func()) {
	input()
	if p.halting != nil {
		if p.OnHalt != nil {
			p.OnHalt(p.halting)
		}
		p.machine.Kill()
	} else if p.AfterInput != nil {
		p.AfterInput()
	}
}

// take hands over an input that is due, or keeps it for the thaw.
func (p *Process) take(t *timer) {
	if p.frozen {
		p.backlog = append(p.backlog, t)
	} else {
		p.Do(t.fire)
	}
}

// receive hands over an input from the network.
func (p *Process) receive(input func()) {
	if p.frozen {
		p.take(&timer{at: p.world.now, owner: p, fire: input})
	} else {
		p.Do(input)
	}
}

// Frozen reports whether the process is taking no input.
func (p *Process) Frozen() bool { return p.frozen }

// Freeze keeps all input from the process. Its machine still accepts connections.
func (p *Process) Freeze() { p.frozen = true }

// Thaw lets the process have what it missed, in order and before anything new.
func (p *Process) Thaw() {
	p.frozen = false
	for _, t := range p.backlog {
		if t.fire != nil {
			t.at = min(t.at, p.world.now-1)
			p.world.queue.push(t)
		}
	}
	p.backlog = nil
}

// Exit ends the process with its timers and jobs. What it has sent still arrives, and then
// peers learn that their connections are broken.
func (p *Process) Exit() {
	p.ended, p.backlog = true, nil
	p.machine.process = nil
	p.world.queue.dropAll(p)
	for _, c := range slices.Clone(p.conns) {
		if c.client == p {
			c.Close()
		} else {
			c.hangUp()
		}
	}
	if p.machine.isNode() {
		p.machine.disk.Crash()
	}
}

func (p *Process) forget(c *conn) {
	at := slices.Index(p.conns, c)
	p.conns = slices.Delete(p.conns, at, at+1)
}
