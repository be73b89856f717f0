package world

import (
	"math/rand/v2"
	"time"

	"github.com/glasslog/glasslog/internal/core/disk"
)

// writeBackDelay is how long a write stays in the page cache unless it is synced.
const writeBackDelay = 30 * time.Second

// Machine runs one process at a time, and outlives it. A node's machine has an address and a
// disk; a client's has neither.
type Machine struct {
	// OnDiskChange, if set, hears the name of whatever a process is about to change.
	OnDiskChange func(op disk.Op, name string)
	// OnAppend, if set, sees the bytes that a process has added to a file.
	OnAppend func(name string, p []byte)

	world   *World
	name    string
	process *Process // nil when none runs

	// The streams run on across restarts, so that no two processes draw the same ids.
	random   *rand.Rand
	hardware *rand.Rand

	disk      *disk.Memory
	writeBack *timer
	cuts      int
	links     map[*Machine]*link // outward
	off       bool
	isolated  bool

	outward, inward    pipe // the network interface
	drive              Drive
	platter            pipe
	measured, unsynced int64 // bytes: the disk's use when last looked at, and its growth since a sync
}

// AddClient adds a machine that only makes connections.
func (w *World) AddClient(name string) *Machine {
	m := &Machine{
		world:    w,
		name:     name,
		random:   w.stream("process " + name),
		hardware: w.stream("hardware " + name),
		links:    map[*Machine]*link{},
	}
	w.machines = append(w.machines, m)
	return m
}

// AddNode adds a machine with an empty disk, which can be reached at address.
func (w *World) AddNode(name, address string) *Machine {
	m := w.AddClient(name)
	w.addresses[address] = m
	m.replaceDisk()
	return m
}

// Name is what the machine was added as.
func (m *Machine) Name() string { return m.name }

// Disk is a node's present disk.
func (m *Machine) Disk() *disk.Memory { return m.disk }

// PowerCuts counts power cuts and wipes, which change the disk in ways that no process can.
func (m *Machine) PowerCuts() int { return m.cuts }

// Process returns the process that runs, frozen or not, or nil.
func (m *Machine) Process() *Process { return m.process }

// Isolated reports whether Isolate is in force.
func (m *Machine) Isolated() bool { return m.isolated }

func (m *Machine) isNode() bool { return m.disk != nil }

// Start powers the machine and begins a process on it. None may be running.
func (m *Machine) Start() *Process {
	if m.process != nil {
		panic("machine " + m.name + " already runs a process")
	}
	m.process = &Process{machine: m, world: m.world}
	if m.off {
		m.off = false
		m.world.reviewLinks()
	}
	return m.process
}

// Kill ends the process, if there is one, and drops what the machine has not yet delivered.
// The page cache stays, and peers learn that their connections are broken.
func (m *Machine) Kill() {
	for _, l := range m.world.links {
		if l.from == m {
			l.dropUndelivered()
		}
	}
	if m.process != nil {
		m.process.Exit()
	}
}

// PowerCut is a Kill that also loses what is not synced, or if torn a random part of that.
// Peers hear nothing until the machine is started again.
func (m *Machine) PowerCut(torn bool) {
	m.Kill()
	m.off = true
	m.cuts++
	m.world.reviewLinks()
	if !m.isNode() {
		return
	}
	m.cancelWriteBack()
	if torn {
		m.disk.PowerCut(m.hardware)
	} else {
		m.disk.PowerCut(nil)
	}
}

// Wipe is a PowerCut after which the disk is empty.
func (m *Machine) Wipe() {
	m.PowerCut(false)
	if m.isNode() {
		m.replaceDisk()
	}
}

// Isolate cuts a node off from the other nodes, or a client from all of them, until Heal.
func (m *Machine) Isolate() {
	m.isolated = true
	m.world.reviewLinks()
}

func (m *Machine) replaceDisk() {
	m.disk = m.world.blocks.NewMemory()
	m.drive.Failed = false
	m.disk.SetCapacity(m.drive.Size)
	m.disk.SetFault(func(op disk.Op, name string) error {
		m.measure()
		if op != disk.OpRead && m.OnDiskChange != nil {
			m.OnDiskChange(op, name)
		}
		if m.drive.Failed {
			return errBrokenDisk
		}
		return nil
	})
	m.disk.OnAppend(func(name string, p []byte) {
		if m.OnAppend != nil {
			m.OnAppend(name, p)
		}
	})
	m.disk.OnDirty(func() {
		// The delay runs from the oldest write that is still unsynced.
		m.cancelWriteBack()
		m.writeBack = m.world.schedule(nil, writeBackDelay, func() {
			m.disk.WriteBack()
			m.measured, m.unsynced = m.disk.Used(), 0
		})
	})
}

func (m *Machine) cancelWriteBack() {
	if m.writeBack != nil {
		m.writeBack.Stop()
	}
}
