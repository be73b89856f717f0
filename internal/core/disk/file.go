package disk

import (
	"io"
	"io/fs"
)

// memoryFile is a handle on a file of a Memory. It follows the file through renames and removal.
type memoryFile struct {
	mount  *mount
	name   string // as opened
	node   *inode
	closed bool
}

func (f *memoryFile) admit(op Op) (injected bool, err error) {
	if f.closed {
		return false, pathError(op, f.name, fs.ErrClosed)
	}
	return f.mount.admit(op, f.name)
}

func (f *memoryFile) ReadAt(p []byte, pos int64) (int, error) {
	if _, err := f.admit(OpRead); err != nil {
		return 0, err
	}
	if pos < 0 {
		return 0, pathError(OpRead, f.name, fs.ErrInvalid)
	}
	n := 0
	f.node.cached.pieces(pos, min(pos+int64(len(p)), f.Size()), func(piece []byte) {
		n += copy(p[n:], piece)
	})
	if f.rotted(p[:n], pos, false); n < len(p) {
		return n, io.EOF
	}
	return n, nil
}

func (f *memoryFile) Bytes(pos int64, n int) ([]byte, error) {
	if _, err := f.admit(OpRead); err != nil {
		return nil, err
	}
	if pos < 0 || n < 0 || int64(n) > f.Size()-pos {
		return nil, pathError(OpRead, f.name, io.ErrUnexpectedEOF)
	}
	return f.rotted(f.node.cached.bytes(pos, pos+int64(n)), pos, true), nil
}

func (f *memoryFile) Lend(pos int64, n int, use func([]byte)) error {
	data, err := f.Bytes(pos, n)
	if err == nil {
		use(data)
	}
	return err
}

func (f *memoryFile) Append(p []byte) error {
	injected, err := f.admit(OpAppend)
	if injected {
		p = p[:len(p)/2]
	} else if err != nil {
		return err
	}
	disk := f.mount.disk
	if room := max(disk.capacity-disk.used, 0); disk.capacity > 0 && int64(len(p)) > room {
		p, err = p[:room], pathError(OpAppend, f.name, ErrFull)
	}
	if len(p) > 0 {
		f.node.cached.append(p)
		f.node.cached.settle(disk.blocks)
		f.resized(int64(len(p)))
	}
	if err == nil && disk.onAppend != nil {
		disk.onAppend(f.name, p)
	}
	return err
}

func (f *memoryFile) Truncate(size int64) error {
	if _, err := f.admit(OpTruncate); err != nil {
		return err
	}
	before := f.Size()
	if size < 0 || size > before {
		return pathError(OpTruncate, f.name, fs.ErrInvalid)
	}
	if size < before {
		f.node.cached, f.node.clean = f.node.cached.prefix(size), min(f.node.clean, size)
		f.node.dropFlips(size, before)
		f.resized(size - before)
	}
	return nil
}

func (f *memoryFile) resized(by int64) {
	if !f.node.unlinked {
		f.mount.disk.used += by
	}
	f.mount.disk.markDirty(f.node)
}

func (f *memoryFile) Size() int64 { return f.node.cached.size }

func (f *memoryFile) Sync() error {
	switch injected, err := f.admit(OpSync); {
	case injected:
		if f.node.clean < f.Size() {
			f.node.dropDirtyPages()
			f.mount.disk.markClean(f.node)
		}
		return err
	case err != nil:
		return err
	}
	f.node.writeBack()
	f.mount.disk.markClean(f.node)
	return nil
}

func (f *memoryFile) Close() error {
	f.closed = true
	return nil
}
