package osdisk

import (
	"errors"
	"io/fs"
	"os"
	"sync"
	"sync/atomic"

	"github.com/glasslog/glasslog/internal/core/disk"
)

var errReplaced = errors.New("the file was replaced or changed while it was in use")

// node is a file that has handles, whether or not it has a descriptor just now.
type node struct {
	dir      *directory
	identity fs.FileInfo
	slot     slot

	writing sync.Mutex // held while the size changes
	size    atomic.Int64

	// The directory's names lock guards these.
	name     string
	handles  int
	nameless bool // its name is gone, or means another file
	pinned   bool // it keeps its descriptor until its last handle is closed
}

// openNode needs the names lock.
func (d *directory) openNode(name string, flags int) (disk.File, error) {
	file, info, err := d.openDescriptor(name, flags)
	if err != nil {
		return nil, err
	}
	d.detach(name)
	n := &node{dir: d, identity: info, name: name}
	n.size.Store(info.Size())
	d.nodes[name] = n
	d.pool.fill(&n.slot, file)
	n.giveBack()
	return n.newHandle(), nil
}

func (d *directory) openDescriptor(name string, flags int) (*os.File, fs.FileInfo, error) {
	file, err := d.root.OpenFile(name, os.O_RDWR|os.O_APPEND|flags, fileMode)
	if err != nil {
		return nil, nil, translate(err)
	}
	info, err := file.Stat()
	if err != nil {
		return nil, nil, errors.Join(err, file.Close())
	}
	return file, info, nil
}

// newHandle needs the names lock.
func (n *node) newHandle() *handle {
	n.handles++
	return &handle{node: n, name: n.name}
}

func (n *node) dropHandle() error {
	n.dir.names.Lock()
	n.handles--
	last, pinned := n.handles == 0, n.pinned
	if last && !n.nameless {
		delete(n.dir.nodes, n.name)
	}
	n.dir.names.Unlock()
	if !last {
		return nil
	}
	if pinned {
		n.giveBack()
	}
	return n.dir.pool.discard(&n.slot)
}

// borrow returns a descriptor of the file, for use until giveBack.
func (n *node) borrow() (*os.File, error) {
	if file := n.dir.pool.borrow(&n.slot); file != nil {
		return file, nil
	}
	n.dir.names.Lock()
	defer n.dir.names.Unlock()
	return n.reopen()
}

func (n *node) giveBack() { n.dir.pool.giveBack(&n.slot) }

// reopen is borrow for one who holds the names lock.
func (n *node) reopen() (*os.File, error) {
	if file := n.dir.pool.borrow(&n.slot); file != nil {
		return file, nil
	}
	if n.handles == 0 {
		return nil, &fs.PathError{Op: "open", Path: n.name, Err: fs.ErrClosed}
	}
	if n.nameless {
		return nil, &fs.PathError{Op: "open", Path: n.name, Err: errReplaced}
	}
	file, info, err := n.dir.openDescriptor(n.name, 0)
	if err != nil {
		return nil, err
	}
	// Another program may have taken the name, and even been given the same inode number.
	if !os.SameFile(info, n.identity) || info.Size() != n.size.Load() {
		return nil, errors.Join(&fs.PathError{Op: "open", Path: n.name, Err: errReplaced}, file.Close())
	}
	n.dir.pool.fill(&n.slot, file)
	return file, nil
}

// pin keeps the file within reach once it has lost its name. If that fails, so will its
// handles. It needs the names lock.
func (n *node) pin() {
	if !n.pinned {
		_, err := n.reopen()
		n.pinned = err == nil
	}
}
