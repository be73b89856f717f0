package world

import (
	"math/rand/v2"
	"slices"
	"time"

	"github.com/glasslog/glasslog/internal/core/host"
	"github.com/glasslog/glasslog/internal/core/view"
)

var latency = spread{250 * time.Microsecond, 750 * time.Microsecond}

// link is one direction between two machines. Like TCP, it keeps order and loses nothing:
// while it is blocked, packets wait.
type link struct {
	world      *World
	from, to   *Machine
	random     *rand.Rand
	packets    []*packet // in order of arrival
	next       timer     // the first packet's arrival; queued unless the link is empty or blocked
	arrive     func()
	delay      time.Duration
	held       bool
	cut        bool // by isolation, or an end without power
	wire       pipe
	traps      []Trap
	stalled    []Traffic
	parked     []*packet // those that have arrived, and are stalled
	flowsUntil host.Time
}

func (w *World) link(from, to *Machine) *link {
	l := from.links[to]
	if l == nil {
		l = &link{world: w, from: from, to: to, random: w.stream("link " + from.name + " " + to.name)}
		l.arrive = l.deliverFirst
		l.cut = l.isCut()
		from.links[to] = l
		w.links = append(w.links, l)
	}
	return l
}

func (l *link) isCut() bool {
	parts := func(m, other *Machine) bool { return m.off || m.isolated && other.isNode() }
	return parts(l.from, l.to) || parts(l.to, l.from)
}

func (l *link) blocked() bool { return l.held || l.cut }

func (l *link) send(p *packet) {
	p.sent = l.world.now
	l.transmit(p)
	p.arrives = p.through.Add(latency.draw(l.random) + l.delay)
	if n := len(l.packets); n > 0 {
		p.arrives = max(p.arrives, l.packets[n-1].arrives)
	}
	l.packets = append(l.packets, p)
	l.world.inTransit += p.bytes()
	if len(l.packets) == 1 {
		l.arm()
	}
}

// arm schedules the first packet's arrival, if it can arrive.
func (l *link) arm() {
	l.next.Stop()
	if len(l.packets) > 0 && !l.blocked() {
		l.next.at, l.next.fire = l.packets[0].arrives, l.arrive
		l.world.queue.push(&l.next)
	}
}

func (l *link) deliverFirst() {
	p := l.packets[0]
	l.packets[0] = nil
	if len(l.packets) == 1 {
		l.packets = l.packets[:0]
	} else {
		l.packets = l.packets[1:]
	}
	l.arm()
	if l.park(p) {
		return
	}
	l.world.inTransit -= p.bytes()
	l.world.delivered += int64(p.payload)
	if p.payload > 0 {
		l.flowsUntil = l.world.now.Add(afterglow)
	}
	p.conn.arrive(l, p)
}

// drop removes the packets that doomed picks.
func (l *link) drop(doomed func(*packet) bool) {
	before := len(l.packets)
	l.parked = slices.DeleteFunc(l.parked, func(p *packet) bool {
		if !doomed(p) {
			return false
		}
		l.world.inTransit -= p.bytes()
		p.conn.parkedOn[p.way()]--
		return true
	})
	l.packets = slices.DeleteFunc(l.packets, func(p *packet) bool {
		if !doomed(p) {
			return false
		}
		l.world.inTransit -= p.bytes()
		return true
	})
	if len(l.packets) < before {
		l.arm()
	}
}

// dropUndelivered keeps only the news that connections have ended.
func (l *link) dropUndelivered() {
	l.drop(func(p *packet) bool { return p.kind != closing && p.kind != reset && p.kind != refusal })
}

// change applies a change of faults. Packets that had to wait, or whose delay has ended, set
// out again as if they had been sent just now.
func (l *link) change(held bool, delay time.Duration) {
	wasBlocked, wasDelay := l.blocked(), l.delay
	l.held, l.cut, l.delay = held, l.isCut(), delay
	released := wasBlocked && !l.blocked()
	if released || delay < wasDelay {
		for _, p := range l.packets {
			arrives := max(l.world.now, p.through).Add(latency.least + delay)
			if released || p.arrives > arrives {
				p.arrives = arrives
			}
		}
	}
	if wasBlocked != l.blocked() || delay < wasDelay {
		l.arm()
	}
}

func (w *World) reviewLinks() {
	for _, l := range w.links {
		l.change(l.held, l.delay)
	}
}

// Hold queues all that would arrive over one direction of a link, even if already sent.
func (w *World) Hold(from, to *Machine) {
	l := w.link(from, to)
	l.change(true, l.delay)
}

// Delay sets how much longer than usual one direction of a link takes.
func (w *World) Delay(from, to *Machine, d time.Duration) {
	l := w.link(from, to)
	l.change(l.held, d)
}

// Heal ends every isolation, delay, hold and trap.
func (w *World) Heal() {
	for _, m := range w.machines {
		m.isolated = false
	}
	for _, l := range w.links {
		l.change(false, 0)
		l.unpark()
		l.traps = nil
	}
}

// Whole reports whether there is nothing to heal.
func (w *World) Whole() bool {
	return len(w.Faults()) == 0 && !slices.ContainsFunc(w.machines, (*Machine).Isolated) &&
		!slices.ContainsFunc(w.links, func(l *link) bool { return len(l.traps) > 0 })
}

// Faults lists the links that are held or delayed.
func (w *World) Faults() []view.LinkFault {
	var faults []view.LinkFault
	for _, l := range w.links {
		if l.held || l.delay > 0 {
			faults = append(faults, view.LinkFault{From: l.from.name, To: l.to.name, Held: l.held, DelayMs: l.delay.Milliseconds()})
		}
		for _, t := range l.stalled {
			faults = append(faults, view.LinkFault{From: l.from.name, To: l.to.name, Held: true, API: t.API.Name})
		}
	}
	return faults
}

// afterglow is how long a link counts as flowing once it has delivered records.
const afterglow = 300 * time.Millisecond

// Flows lists the links that have just delivered records.
func (w *World) Flows() []view.Flow {
	var flows []view.Flow
	for _, l := range w.links {
		if w.now < l.flowsUntil {
			flows = append(flows, view.Flow{From: l.from.name, To: l.to.name})
		}
	}
	return flows
}

// Messages lists the first few requests and replies on each link, with times from origin.
func (w *World) Messages(origin host.Time) []view.Message {
	const perLink = 16
	var messages []view.Message
	for _, l := range w.links {
		parked := l.parked[:min(len(l.parked), perLink)]
		for i, p := range slices.Concat(parked, l.packets[:min(len(l.packets), perLink)]) {
			if p.call == nil {
				continue
			}
			messages = append(messages, view.Message{
				From: l.from.name, To: l.to.name,
				API: p.call.request.API().Name, Reply: p.kind == reply, Records: p.payload > 0, Held: l.blocked() || i < len(parked),
				SentMs: p.sent.Sub(origin).Milliseconds(), ArrivesMs: p.arrives.Sub(origin).Milliseconds(),
				Percent: int(min(100, 100*w.now.Sub(p.sent).Nanoseconds()/max(1, p.arrives.Sub(p.sent).Nanoseconds()))),
			})
		}
	}
	return messages
}
