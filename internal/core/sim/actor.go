package sim

import (
	"github.com/glasslog/glasslog/internal/core/event"
	"github.com/glasslog/glasslog/internal/core/host"
	"github.com/glasslog/glasslog/internal/core/sim/world"
	"github.com/glasslog/glasslog/internal/core/view"
)

// program is what runs on an actor's machine, once for each start.
type program interface {
	begin(*world.Process)
	// poll is called after each input, and reports whether the program serves.
	poll() bool
	// stop begins a clean stop.
	stop(done func())
	// end is called just before the process ends, for whatever reason.
	end()
	// describe adds what is particular to the program.
	describe(*view.Process)
}

// actor is a node or a client: something that commands can stop and start.
type actor struct {
	cluster *cluster
	machine *world.Machine
	program program

	state   view.State // never Frozen, which the process knows
	since   host.Time
	leaving view.State  // if set, the state in which the process exits after this input
	befalls event.Fault // if set, what strikes it after this input
	restart bool        // once it has stopped
}

func (c *cluster) addActor(machine *world.Machine, p program) *actor {
	a := &actor{cluster: c, machine: machine, program: p}
	c.actors = append(c.actors, a)
	return a
}

func (a *actor) up() bool { return a.machine.Process() != nil }

func (a *actor) frozen() bool { return a.up() && a.machine.Process().Frozen() }

func (a *actor) enter(state view.State) { a.state, a.since = state, a.cluster.world.Now() }

func (a *actor) launch() {
	a.enter(view.Starting)
	a.leaving, a.befalls, a.restart = "", "", false
	p := a.machine.Start()
	p.AfterInput = a.afterInput
	p.OnHalt = func(cause error) {
		p.Emit(event.ProcessHalted{Who: a.machine.Name(), Error: cause.Error()})
		if a.machine.Disk() != nil {
			a.cluster.auditor.Halted(a.machine.Name(), cause)
		}
		a.program.end()
		a.enter(view.Halted)
	}
	p.Do(func() { a.program.begin(p) })
}

func (a *actor) afterInput() {
	if a.program.poll() && a.state == view.Starting {
		a.enter(view.Running)
	}
	if fault := a.befalls; fault != "" {
		a.befalls = ""
		a.strike(fault, false)
		return
	}
	if a.leaving == "" {
		return
	}
	p := a.machine.Process()
	p.Emit(event.ProcessStopped{Who: a.machine.Name(), Finished: a.leaving == view.Finished})
	a.program.end()
	p.Exit()
	a.enter(a.leaving)
	if a.restart {
		a.start()
	}
}

// start restarts or thaws. It does nothing to a process that runs.
func (a *actor) start() {
	switch {
	case !a.up():
		a.cluster.announce(event.ProcessStarted{Who: a.machine.Name()})
		a.launch()
	case a.frozen():
		a.cluster.announce(event.ProcessStarted{Who: a.machine.Name(), Thawed: true})
		a.machine.Process().Thaw()
		a.enter(a.state)
	case a.state == view.Stopping:
		a.restart = true
	}
}

// affectedBy reports whether a fault would change anything.
func (a *actor) affectedBy(fault event.Fault) bool {
	switch fault {
	case event.Stop:
		return a.up() && (a.state != view.Stopping || a.frozen())
	case event.Kill:
		return a.up()
	case event.Freeze:
		return a.up() && !a.frozen()
	case event.Isolate:
		return !a.machine.Isolated()
	}
	return a.state != view.Wiped
}

// strike applies a fault, which torn modifies if it is a power cut.
func (a *actor) strike(fault event.Fault, torn bool) {
	if fault == event.Stop {
		a.restart = false
	}
	if !a.affectedBy(fault) {
		return
	}
	a.cluster.announce(event.FaultInjected{Who: a.machine.Name(), Fault: fault})
	switch fault {
	case event.Stop:
		a.stop()
	case event.Freeze:
		a.machine.Process().Freeze()
		a.enter(a.state)
	case event.Isolate:
		a.machine.Isolate()
	case event.Kill:
		a.crash(view.Killed, a.machine.Kill)
	case event.PowerCut:
		a.crash(view.PowerCut, func() { a.machine.PowerCut(torn) })
	case event.Wipe:
		a.crash(view.Wiped, a.machine.Wipe)
	}
}

func (a *actor) stop() {
	p := a.machine.Process()
	p.Thaw()
	if a.state != view.Stopping {
		a.enter(view.Stopping)
		p.Do(func() { a.program.stop(func() { a.leaving = view.Stopped }) })
	}
}

func (a *actor) crash(state view.State, blow func()) {
	if a.up() {
		a.program.end()
	}
	blow()
	a.enter(state)
	a.cluster.witness.crashed(a)
}

func (a *actor) view() view.Process {
	p := view.Process{
		Name:     a.machine.Name(),
		State:    a.state,
		SinceMs:  a.since.Sub(a.cluster.origin).Milliseconds(),
		Isolated: a.machine.Isolated(),
	}
	if a.frozen() {
		p.State = view.Frozen
	}
	a.program.describe(&p)
	return p
}
