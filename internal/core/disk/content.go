package disk

import (
	"slices"
	"sort"
)

// content is a file's bytes, held as the very slices that were appended. Only the newest
// value may grow; older copies of it stay as they were.
type content struct {
	chunks []chunk
	size   int64
}

type chunk struct {
	pos  int64
	data []byte
}

func (c *content) append(p []byte) {
	if len(p) > 0 {
		c.chunks = append(c.chunks, chunk{c.size, slices.Clip(p)})
		c.size += int64(len(p))
	}
}

// find returns the index of the chunk that holds pos.
func (c content) find(pos int64) int {
	return sort.Search(len(c.chunks), func(i int) bool { return c.chunks[i].pos > pos }) - 1
}

// pieces yields the bytes in [from, to) without copying them.
func (c content) pieces(from, to int64, yield func([]byte)) {
	for i := c.find(from); from < to; i++ {
		at := c.chunks[i]
		piece := at.data[from-at.pos : min(to-at.pos, int64(len(at.data)))]
		yield(slices.Clip(piece))
		from += int64(len(piece))
	}
}

// bytes returns [from, to), copied only if it spans chunks.
func (c content) bytes(from, to int64) []byte {
	var out []byte
	c.pieces(from, to, func(piece []byte) {
		if int64(len(piece)) == to-from {
			out = piece
			return
		}
		if out == nil {
			out = make([]byte, 0, to-from)
		}
		out = append(out, piece...)
	})
	return out
}

func (c content) prefix(size int64) content {
	var out content
	c.pieces(0, size, out.append)
	return out
}

// overwrite returns c with p in place of the bytes at pos.
func (c content) overwrite(pos int64, p []byte) content {
	out := c.prefix(pos)
	out.append(p)
	c.pieces(out.size, c.size, out.append)
	return out
}
