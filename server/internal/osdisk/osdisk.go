// Package osdisk is disk.FS on a directory of Linux or macOS. It is safe for concurrent use.
//
// No name leads out of the directory, not even through a symbolic link. An open File costs no
// descriptor of its own: it borrows one from a bounded pool, so that a node can hold many more
// segments than the process may have files open.
package osdisk

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"syscall"

	"github.com/gofrs/flock"

	"github.com/glasslog/glasslog/internal/core/disk"
)

const (
	dirMode  = 0o750
	fileMode = 0o640
)

type directory struct {
	root  *os.Root
	pool  *pool
	meter Meter

	// names is held while a name changes or is resolved, and guards nodes and their names.
	names sync.Mutex
	nodes map[string]*node // the files that have handles
}

// Open returns the disk at path, and creates the directory if need be. The disk is also an
// io.Closer, which closes the files that are still open.
func Open(path string) (disk.FS, error) { return open(path, sharedPool()) }

func open(path string, descriptors *pool) (disk.FS, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	if err := makeDurably(path); err != nil {
		return nil, err
	}
	root, err := os.OpenRoot(path)
	if err != nil {
		return nil, err
	}
	return &directory{root: root, pool: descriptors, nodes: map[string]*node{}}, nil
}

// makeDurably is os.MkdirAll that syncs each new name.
func makeDurably(path string) error {
	if _, err := os.Stat(path); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	parent := filepath.Dir(path)
	if err := makeDurably(parent); err != nil {
		return err
	}
	if err := os.MkdirAll(path, dirMode); err != nil {
		return err
	}
	dir, err := os.Open(parent)
	if err != nil {
		return err
	}
	return errors.Join(dir.Sync(), dir.Close())
}

// translate gives the system's errors the meanings that the engine knows.
func translate(err error) error {
	if errors.Is(err, syscall.ENOSPC) || errors.Is(err, syscall.EDQUOT) {
		return fmt.Errorf("%w: %w", disk.ErrFull, err)
	}
	return err
}

// checkName also makes sure that a file has only one spelling.
func checkName(op string, names ...string) error {
	for _, name := range names {
		if !fs.ValidPath(name) || name == "." {
			return &fs.PathError{Op: op, Path: name, Err: fs.ErrInvalid}
		}
	}
	return nil
}

func (d *directory) Create(name string) (disk.File, error) {
	if err := checkName("create", name); err != nil {
		return nil, err
	}
	d.names.Lock()
	defer d.names.Unlock()
	// A file of that name is unlinked and not emptied, since it may have handles.
	if info, err := d.root.Lstat(name); err == nil && !info.IsDir() {
		d.detach(name)
		if err := d.root.Remove(name); err != nil {
			return nil, err
		}
	}
	return d.openNode(name, os.O_CREATE|os.O_EXCL)
}

func (d *directory) Open(name string) (disk.File, error) {
	if err := checkName("open", name); err != nil {
		return nil, err
	}
	d.names.Lock()
	defer d.names.Unlock()
	if n := d.nodes[name]; n != nil {
		return n.newHandle(), nil
	}
	return d.openNode(name, 0)
}

func (d *directory) List(dir string) ([]disk.Entry, error) {
	defer d.pool.slowTurn()()
	found, err := fs.ReadDir(d.root.FS(), dir)
	if err != nil {
		return nil, err
	}
	var entries []disk.Entry
	for _, entry := range found {
		info, err := entry.Info()
		switch {
		case errors.Is(err, fs.ErrNotExist): // Removed meanwhile.
		case err != nil:
			return nil, err
		case info.IsDir():
			entries = append(entries, disk.Entry{Name: entry.Name(), IsDir: true})
		default:
			entries = append(entries, disk.Entry{Name: entry.Name(), Size: info.Size()})
		}
	}
	return entries, nil
}

func (d *directory) Mkdir(dir string) error {
	err := d.root.Mkdir(dir, dirMode)
	if errors.Is(err, fs.ErrExist) {
		if info, statErr := d.root.Stat(dir); statErr == nil && info.IsDir() {
			return nil
		}
	}
	return translate(err)
}

func (d *directory) Rename(from, to string) error {
	if err := checkName("rename", from, to); err != nil {
		return err
	}
	d.names.Lock()
	defer d.names.Unlock()
	if _, err := d.root.Lstat(from); err != nil || from == to {
		return err
	}
	if info, err := d.root.Lstat(to); err == nil && info.IsDir() {
		return &fs.PathError{Op: "rename", Path: to, Err: fs.ErrExist}
	}
	moving := d.nodesAt(from)
	if replaced := d.nodes[to]; replaced != nil {
		replaced.pin()
	}
	if err := d.root.Rename(from, to); err != nil {
		return translate(err)
	}
	d.detach(to)
	for _, n := range moving {
		delete(d.nodes, n.name)
		n.name = to + strings.TrimPrefix(n.name, from)
		d.nodes[n.name] = n
	}
	return nil
}

func (d *directory) Remove(name string) error {
	if err := checkName("remove", name); err != nil {
		return err
	}
	d.names.Lock()
	for _, n := range d.nodesAt(name) {
		d.detach(n.name)
	}
	d.names.Unlock()
	// Freeing a large file takes long, and an append that must reopen its file should not wait.
	defer d.pool.slowTurn()()
	return translate(d.root.RemoveAll(name))
}

// nodesAt returns the open file of that name, or those in the directory of that name.
func (d *directory) nodesAt(name string) []*node {
	if n := d.nodes[name]; n != nil {
		return []*node{n}
	}
	if info, err := d.root.Lstat(name); err != nil || !info.IsDir() {
		return nil
	}
	var inside []*node
	prefix := name + "/"
	for _, n := range d.nodes {
		if strings.HasPrefix(n.name, prefix) {
			inside = append(inside, n)
		}
	}
	return inside
}

// detach is called for a name that is about to mean something else, or nothing.
func (d *directory) detach(name string) {
	if n := d.nodes[name]; n != nil {
		n.pin()
		n.nameless = true
		delete(d.nodes, name)
	}
}

// Overwrite has a descriptor of its own, since those of the handles can only append.
func (d *directory) Overwrite(name string, pos int64, p []byte) error {
	if err := checkName("overwrite", name); err != nil {
		return err
	}
	defer d.pool.slowTurn()()
	file, err := d.root.OpenFile(name, os.O_WRONLY, fileMode)
	if err != nil {
		return err
	}
	info, err := file.Stat()
	if err == nil && (pos < 0 || pos+int64(len(p)) > info.Size()) {
		err = &fs.PathError{Op: "overwrite", Path: name, Err: fs.ErrInvalid}
	}
	if err == nil {
		_, err = file.WriteAt(p, pos)
	}
	if err == nil {
		err = file.Sync()
	}
	return translate(errors.Join(err, file.Close()))
}

func (d *directory) SyncDir(name string) error {
	defer d.pool.slowTurn()()
	dir, err := d.root.Open(name)
	if err != nil {
		return err
	}
	return translate(errors.Join(dir.Sync(), dir.Close()))
}

func (d *directory) Lock() (io.Closer, error) {
	path := filepath.Join(d.root.Name(), disk.LockName)
	lock := flock.New(path, flock.SetFlag(os.O_CREATE|os.O_RDWR|syscall.O_NOFOLLOW))
	if locked, err := lock.TryLock(); err != nil {
		return nil, translate(err)
	} else if !locked {
		return nil, disk.ErrLocked
	}
	return lock, nil
}

func (d *directory) Space() (disk.Space, error) {
	var volume syscall.Statfs_t
	space := disk.Space{Path: d.root.Name(), Total: -1, Free: -1}
	if err := syscall.Statfs(space.Path, &volume); err != nil {
		return space, &fs.PathError{Op: "statfs", Path: space.Path, Err: err}
	}
	if volume.Blocks > 0 { // some file systems do not tell
		block := uint64(volume.Bsize)
		space.Total, space.Free = int64(volume.Blocks*block), int64(volume.Bavail*block)
	}
	return space, nil
}

// Close ends the disk and its files, without syncing them.
func (d *directory) Close() error {
	d.names.Lock()
	defer d.names.Unlock()
	err := d.root.Close()
	for _, n := range d.nodes {
		err = errors.Join(err, d.pool.discard(&n.slot))
	}
	return err
}
