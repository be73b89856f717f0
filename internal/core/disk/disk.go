// Package disk is the file system that the engine sees, and a model of one in memory.
//
// Paths are slash-separated and relative to the data directory, which is ".".
// A missing file gives fs.ErrNotExist. Nothing survives a power cut until it is
// synced: a file's bytes by File.Sync, its name by FS.SyncDir on its directory.
package disk

import (
	"errors"
	"io"
)

var (
	// ErrFull is wrapped by a write that found no space.
	ErrFull = errors.New("no space left on the disk")
	// ErrLocked is wrapped by Lock when another process holds the directory.
	ErrLocked = errors.New("the data directory is in use by another process")
)

// FS is one data directory. Jobs use it while the event loop does.
type FS interface {
	// Create makes an empty file, replacing any of that name.
	Create(name string) (File, error)
	// Open opens an existing file for reading and appending.
	Open(name string) (File, error)
	// List returns a directory's entries in name order.
	List(dir string) ([]Entry, error)
	// Mkdir makes a directory unless it exists.
	Mkdir(dir string) error
	Rename(from, to string) error
	// Overwrite durably replaces bytes that a file already has, and may keep p. It is for
	// mending a file: a crash may leave any mix of the old bytes and the new.
	Overwrite(name string, pos int64, p []byte) error
	// Remove deletes a file, or a directory with all it holds. A missing name is no error.
	Remove(name string) error
	SyncDir(dir string) error
	// Lock claims the data directory until it is released or the process ends.
	Lock() (io.Closer, error)
	// Space says where the directory is and how much room it has. It is quick enough for the loop.
	Space() (Space, error)
}

// Space describes the volume that holds a data directory. Without a limit its sizes are -1.
type Space struct {
	Path        string
	Total, Free int64
}

// Entry is one name in a directory.
type Entry struct {
	Name  string
	IsDir bool
	Size  int64
}

// File is an append-only file. Reads and Sync may overlap an Append. A File keeps to the
// file it was opened on, even if that is renamed, replaced or removed. Once it is closed, which
// may be done twice, all else but Size fails with fs.ErrClosed.
type File interface {
	io.ReaderAt
	// Bytes returns exactly n bytes from pos. They may be shared: do not change them.
	Bytes(pos int64, n int) ([]byte, error)
	// Lend is Bytes for a caller that is done with them when use returns, which spares memory.
	Lend(pos int64, n int, use func([]byte)) error
	// Append may keep p, so the caller must not change it afterwards.
	// After an error part of p may have been written.
	Append(p []byte) error
	// Truncate shortens the file.
	Truncate(size int64) error
	Size() int64
	Sync() error
	Close() error
}

// Span is a range of a file, which a host can send without copying it.
type Span struct {
	File File
	Pos  int64
	Len  int
	// Volatile says that the range may yet be cut and overwritten. A read of it then fails, but a
	// kernel that was only told where it lies would send the new bytes: so it must be copied.
	Volatile bool
}
