package disk

import (
	"errors"
	"math/rand/v2"
)

// errCrashed is wrapped by every use of a mount, or of its files, after its process has ended.
var errCrashed = errors.New("the process that opened the disk has ended")

// Memory is a disk and its page cache. It is not safe for concurrent use: its host runs jobs
// one at a time. It keeps the slices that it is given, so replicas can share their bytes.
type Memory struct {
	root     *inode
	blocks   *Blocks
	life     int // rises with each crash
	locked   bool
	used     int64
	capacity int64
	dirty    []*inode
	onDirty  func()
	onAppend func(name string, p []byte)
	fault    Fault
}

// Op is a kind of operation that can be made to fail.
type Op string

// The operations.
const (
	OpCreate    Op = "create"
	OpOpen      Op = "open"
	OpList      Op = "list"
	OpMkdir     Op = "mkdir"
	OpRename    Op = "rename"
	OpRemove    Op = "remove"
	OpSyncDir   Op = "sync directory"
	OpRead      Op = "read"
	OpAppend    Op = "append"
	OpOverwrite Op = "overwrite"
	OpTruncate  Op = "truncate"
	OpSync      Op = "sync"
)

// Fault is asked before each operation, and fails it by returning an error. It may also call
// Crash or PowerCut, to strike in the middle of a job.
//
// A failed append writes half of its bytes. A failed sync drops the file's dirty pages: they
// can still be read and later syncs succeed, but after a power cut they are zeros.
type Fault func(op Op, name string) error

// NewMemory returns an empty disk of unlimited capacity.
func NewMemory() *Memory { return new(Blocks).NewMemory() }

// Mount returns one process's view of the disk, which lasts until Crash or PowerCut.
func (m *Memory) Mount() FS { return &mount{disk: m, life: m.life} }

// Peek returns a read-only view that outlives crashes and meets no faults.
func (m *Memory) Peek() FS { return &mount{disk: m, peek: true} }

// Crash ends the process: its lock is released and its mounts fail. The page cache stays.
func (m *Memory) Crash() {
	m.life++
	m.locked = false
}

// PowerCut is a Crash that also loses what is not synced. If torn is not nil, it picks a part
// of the unsynced bytes and directory changes to survive, and may garble those bytes.
func (m *Memory) PowerCut(torn *rand.Rand) {
	m.Crash()
	m.used = 0
	m.restore(m.root, torn, map[*inode]bool{})
	for _, n := range m.dirty {
		n.dirtyAt = 0
	}
	m.dirty = nil
}

func (m *Memory) restore(n *inode, torn *rand.Rand, seen map[*inode]bool) {
	seen[n] = true
	n.unlinked = false
	n.losePower(torn)
	m.used += n.cached.size
	for _, name := range n.names() {
		if child := n.entries[name]; !seen[child] {
			m.restore(child, torn, seen)
			continue
		}
		// Half of a rename survived, and left the file with two names.
		delete(n.entries, name)
		delete(n.durableEntries, name)
	}
}

// WriteBack makes everything durable, as the kernel does by itself after a while.
func (m *Memory) WriteBack() {
	for _, n := range m.dirty {
		n.writeBack()
		n.dirtyAt = 0
	}
	m.dirty = nil
}

// Dirty reports whether WriteBack has anything to do.
func (m *Memory) Dirty() bool { return len(m.dirty) > 0 }

// OnDirty sets what to call, from inside the write, each time Dirty turns true.
func (m *Memory) OnDirty(notify func()) { m.onDirty = notify }

// OnAppend sets what to call after each append that succeeds. It must not change p.
func (m *Memory) OnAppend(notify func(name string, p []byte)) { m.onAppend = notify }

// DurableSize returns how many leading bytes of a file would survive a power cut: 0 if the
// file is missing, or if its name would not survive.
func (m *Memory) DurableSize(name string) int64 {
	n := m.root.walk(name, func(dir *inode) map[string]*inode { return dir.durableEntries })
	if n == nil || n != m.find(name) {
		return 0
	}
	if len(n.dropped) > 0 {
		return min(n.clean, n.dropped[0].from)
	}
	return n.clean
}

// SetCapacity limits the total size of the files. Zero lifts the limit.
func (m *Memory) SetCapacity(bytes int64) { m.capacity = bytes }

// Used returns the total size of the files.
func (m *Memory) Used() int64 { return m.used }

// SetFault replaces the disk's fault. Nil means none.
func (m *Memory) SetFault(fault Fault) { m.fault = fault }

func (m *Memory) find(name string) *inode {
	return m.root.walk(name, func(dir *inode) map[string]*inode { return dir.entries })
}

func (m *Memory) markDirty(n *inode) {
	if n.dirtyAt != 0 {
		return
	}
	m.dirty = append(m.dirty, n)
	n.dirtyAt = len(m.dirty)
	if len(m.dirty) == 1 && m.onDirty != nil {
		m.onDirty()
	}
}

func (m *Memory) markClean(n *inode) {
	if n.dirtyAt == 0 {
		return
	}
	last := m.dirty[len(m.dirty)-1]
	m.dirty[n.dirtyAt-1], last.dirtyAt = last, n.dirtyAt
	m.dirty[len(m.dirty)-1] = nil
	m.dirty, n.dirtyAt = m.dirty[:len(m.dirty)-1], 0
}

func (m *Memory) edit(dir *inode, c change) {
	c.apply(dir.entries)
	dir.changes = append(dir.changes, c)
	m.markDirty(dir)
}

// unlink removes a name. A directory is emptied name by name, so a power cut may leave a part.
func (m *Memory) unlink(dir *inode, name string) {
	n := dir.entries[name]
	if n == nil {
		return
	}
	for _, child := range n.names() {
		m.unlink(n, child)
	}
	m.release(n)
	m.edit(dir, change{remove: name, node: n})
}

func (m *Memory) release(n *inode) {
	n.unlinked = true
	m.used -= n.cached.size
}
