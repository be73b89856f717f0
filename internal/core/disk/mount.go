package disk

import (
	"errors"
	"io"
	"io/fs"
	"path"
	"strings"
)

var (
	errIsDir  = errors.New("is a directory")
	errNotDir = errors.New("not a directory")
)

// mount is one process's view of a Memory.
type mount struct {
	disk *Memory
	life int
	peek bool
	// asWritten hides flipped bits.
	asWritten bool
}

func pathError(op Op, name string, err error) error {
	if err == nil {
		return nil
	}
	return &fs.PathError{Op: string(op), Path: name, Err: err}
}

func (n *inode) walk(name string, entries func(dir *inode) map[string]*inode) *inode {
	if name == "." {
		return n
	}
	for part := range strings.SplitSeq(name, "/") {
		if n = entries(n)[part]; n == nil {
			return nil
		}
	}
	return n
}

func (m *mount) alive() bool { return m.life == m.disk.life }

// admit decides whether an operation may go ahead. injected says that the Fault refused it.
func (m *mount) admit(op Op, name string) (injected bool, err error) {
	if m.peek {
		if op != OpOpen && op != OpList && op != OpRead {
			return false, pathError(op, name, fs.ErrPermission)
		}
		return false, nil
	}
	if m.alive() && m.disk.fault != nil {
		err = m.disk.fault(op, name)
	}
	if !m.alive() {
		return false, pathError(op, name, errCrashed)
	}
	return err != nil, pathError(op, name, err)
}

// existing admits an operation on a name that must exist.
func (m *mount) existing(op Op, name string, wantDir bool) (*inode, error) {
	if _, err := m.admit(op, name); err != nil {
		return nil, err
	}
	switch n := m.disk.find(name); {
	case !fs.ValidPath(name):
		return nil, pathError(op, name, fs.ErrInvalid)
	case n == nil:
		return nil, pathError(op, name, fs.ErrNotExist)
	case n.isDir && !wantDir:
		return nil, pathError(op, name, errIsDir)
	case !n.isDir && wantDir:
		return nil, pathError(op, name, errNotDir)
	default:
		return n, nil
	}
}

// parent admits an operation on a name whose directory must exist.
func (m *mount) parent(op Op, name string) (dir *inode, base string, err error) {
	if _, err := m.admit(op, name); err != nil {
		return nil, "", err
	}
	return m.split(op, name)
}

func (m *mount) split(op Op, name string) (dir *inode, base string, err error) {
	if !fs.ValidPath(name) || name == "." {
		return nil, "", pathError(op, name, fs.ErrInvalid)
	}
	if dir = m.disk.find(path.Dir(name)); dir == nil {
		return nil, "", pathError(op, name, fs.ErrNotExist)
	}
	if !dir.isDir {
		return nil, "", pathError(op, name, errNotDir)
	}
	return dir, path.Base(name), nil
}

func (m *mount) Create(name string) (File, error) {
	dir, base, err := m.parent(OpCreate, name)
	if err != nil {
		return nil, err
	}
	if old := dir.entries[base]; old != nil && old.isDir {
		return nil, pathError(OpCreate, name, errIsDir)
	}
	m.disk.unlink(dir, base)
	n := &inode{}
	m.disk.edit(dir, change{add: base, node: n})
	return &memoryFile{mount: m, name: name, node: n}, nil
}

func (m *mount) Open(name string) (File, error) {
	n, err := m.existing(OpOpen, name, false)
	if err != nil {
		return nil, err
	}
	return &memoryFile{mount: m, name: name, node: n}, nil
}

func (m *mount) List(dir string) ([]Entry, error) {
	n, err := m.existing(OpList, dir, true)
	if err != nil {
		return nil, err
	}
	var entries []Entry
	for _, name := range n.names() {
		child := n.entries[name]
		entries = append(entries, Entry{Name: name, IsDir: child.isDir, Size: child.cached.size})
	}
	return entries, nil
}

func (m *mount) Mkdir(name string) error {
	dir, base, err := m.parent(OpMkdir, name)
	if err != nil {
		return err
	}
	if old := dir.entries[base]; old == nil {
		m.disk.edit(dir, change{add: base, node: newDirectory()})
	} else if !old.isDir {
		return pathError(OpMkdir, name, fs.ErrExist)
	}
	return nil
}

func (m *mount) Rename(from, to string) error {
	source, oldName, err := m.parent(OpRename, from)
	if err != nil {
		return err
	}
	target, newName, err := m.split(OpRename, to)
	if err != nil {
		return err
	}
	n, replaced := source.entries[oldName], target.entries[newName]
	switch {
	case n == nil:
		return pathError(OpRename, from, fs.ErrNotExist)
	case n == replaced:
		return nil
	case strings.HasPrefix(to, from+"/"):
		return pathError(OpRename, to, fs.ErrInvalid)
	case replaced != nil && (replaced.isDir || n.isDir):
		return pathError(OpRename, to, fs.ErrExist)
	case replaced != nil:
		m.disk.release(replaced)
	}
	if source == target {
		m.disk.edit(source, change{remove: oldName, add: newName, node: n})
		return nil
	}
	m.disk.edit(source, change{remove: oldName, node: n})
	m.disk.edit(target, change{add: newName, node: n})
	return nil
}

func (m *mount) Remove(name string) error {
	dir, base, err := m.parent(OpRemove, name)
	if err == nil {
		m.disk.unlink(dir, base)
	} else if !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

func (m *mount) Overwrite(name string, pos int64, p []byte) error {
	n, err := m.existing(OpOverwrite, name, false)
	if err != nil {
		return err
	}
	if pos < 0 || pos+int64(len(p)) > n.cached.size {
		return pathError(OpOverwrite, name, fs.ErrInvalid)
	}
	n.cached = n.cached.overwrite(pos, p)
	n.dropFlips(pos, pos+int64(len(p)))
	n.writeBack()
	n.undrop(pos, pos+int64(len(p)))
	m.disk.markClean(n)
	return nil
}

func (m *mount) SyncDir(dir string) error {
	n, err := m.existing(OpSyncDir, dir, true)
	if err != nil {
		return err
	}
	n.writeBack()
	m.disk.markClean(n)
	return nil
}

func (m *mount) Lock() (io.Closer, error) {
	switch {
	case m.peek:
		return nil, fs.ErrPermission
	case !m.alive():
		return nil, errCrashed
	case m.disk.locked:
		return nil, ErrLocked
	}
	m.disk.locked = true
	return &memoryLock{mount: m}, nil
}

func (m *mount) Space() (Space, error) {
	space := Space{Path: "/data", Total: -1, Free: -1}
	if d := m.disk; d.capacity > 0 {
		space.Total, space.Free = d.capacity, max(d.capacity-d.used, 0)
	}
	return space, nil
}

type memoryLock struct {
	mount    *mount
	released bool
}

func (l *memoryLock) Close() error {
	if !l.released && l.mount.alive() {
		l.mount.disk.locked = false
	}
	l.released = true
	return nil
}
