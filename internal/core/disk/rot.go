package disk

import (
	"io/fs"
	"slices"
)

// flip is a bit that reads otherwise than it was written. It is kept apart from the file's
// bytes, which other disks may share.
type flip struct {
	pos  int64
	mask byte
}

// Flip changes one bit of a file, on the device and in the page cache alike, until that byte is
// overwritten or cut off. Bit 0 is the lowest of the first byte.
func (m *Memory) Flip(name string, bit int64) error {
	n := m.find(name)
	if n == nil || bit < 0 || bit/8 >= n.cached.size {
		return pathError("flip", name, fs.ErrInvalid)
	}
	f := flip{bit / 8, 1 << (bit % 8)}
	if i := slices.Index(n.flips, f); i >= 0 {
		n.flips = slices.Delete(n.flips, i, i+1)
	} else {
		n.flips = append(n.flips, f)
	}
	return nil
}

// Flips counts the flipped bits in a file.
func (m *Memory) Flips(name string) int {
	if n := m.find(name); n != nil {
		return len(n.flips)
	}
	return 0
}

// AsWritten is Peek without the flipped bits.
func (m *Memory) AsWritten() FS { return &mount{disk: m, peek: true, asWritten: true} }

func (n *inode) dropFlips(from, to int64) {
	n.flips = slices.DeleteFunc(n.flips, func(f flip) bool { return from <= f.pos && f.pos < to })
}

// rotted returns the bytes that were read at pos with their flips, in a copy if they are shared.
func (f *memoryFile) rotted(data []byte, pos int64, shared bool) []byte {
	for _, flip := range f.node.flips {
		if at := flip.pos - pos; at >= 0 && at < int64(len(data)) && !f.mount.asWritten {
			if shared {
				data, shared = slices.Clone(data), false
			}
			data[at] ^= flip.mask
		}
	}
	return data
}
