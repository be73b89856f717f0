package world

import (
	"errors"
	"time"

	"github.com/glasslog/glasslog/internal/core/host"
)

// headerBytes is what a message weighs on a limited link, beside its record batches.
const headerBytes = 100

var errBrokenDisk = errors.New("input/output error")

// pipe carries so many bytes a second, first come first served.
type pipe struct {
	speed int64 // 0: any
	free  host.Time
}

// carry returns when bytes that are handed over now will be through.
func (p *pipe) carry(now host.Time, bytes int64) host.Time {
	if p.speed == 0 {
		return now
	}
	p.free = max(p.free, now).Add(time.Duration(bytes * int64(time.Second) / p.speed))
	return p.free
}

// transmit queues a packet on the link and on the interfaces at its ends.
func (l *link) transmit(p *packet) {
	now, bytes := l.world.now, int64(p.payload+headerBytes)
	p.through = max(l.from.outward.carry(now, bytes), l.wire.carry(now, bytes), l.to.inward.carry(now, bytes))
}

// SetLinkSpeed limits one direction of a link to so many bytes a second. Zero lifts the limit.
func (w *World) SetLinkSpeed(from, to *Machine, speed int64) {
	w.link(from, to).wire.speed = speed
	w.retransmit()
}

// SetSpeed limits all that a machine sends and, apart from that, all that it receives.
func (m *Machine) SetSpeed(speed int64) {
	m.outward.speed, m.inward.speed = speed, speed
	m.world.retransmit()
}

// retransmit queues afresh, at the present speeds, the packets that are not yet through.
func (w *World) retransmit() {
	for _, m := range w.machines {
		m.outward.free, m.inward.free = 0, 0
	}
	for _, l := range w.links {
		l.wire.free = 0
		var last host.Time
		for _, p := range l.packets {
			if p.through > w.now {
				l.transmit(p)
				p.arrives = p.through.Add(latency.least + l.delay)
			}
			p.arrives = max(p.arrives, last)
			last = p.arrives
		}
		l.arm()
	}
}

// Drive is the hardware under a node's disk. The zero value is large, fast and sound.
type Drive struct {
	Size    int64         // bytes
	Speed   int64         // bytes a second that syncs write
	Latency time.Duration // added to each job
	Failed  bool          // every operation fails
}

// Drive is what SetDrive last set. A wipe keeps it, but for its failure.
func (m *Machine) Drive() Drive { return m.drive }

// SetDrive changes a node's hardware. Jobs under way keep their times.
func (m *Machine) SetDrive(d Drive) {
	m.drive, m.platter = d, pipe{speed: d.Speed}
	m.disk.SetCapacity(d.Size)
}

// jobTime is how long a job takes that starts now. A sync writes out whatever the files have
// grown by since the one before it.
func (m *Machine) jobTime(kind host.JobKind) time.Duration {
	if kind == host.JobScrub {
		return time.Millisecond // Not drawn, so that a scrub which finds nothing changes no run.
	}
	d := jobTimes[kind].draw(m.hardware) + m.drive.Latency
	if kind == host.JobSync && m.isNode() {
		m.measure()
		d += m.platter.carry(m.world.now, m.unsynced).Sub(m.world.now)
		m.unsynced = 0
	}
	return d
}

func (m *Machine) measure() {
	m.unsynced += max(0, m.disk.Used()-m.measured)
	m.measured = m.disk.Used()
}
