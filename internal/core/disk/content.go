package disk

import (
	"slices"
	"sort"
)

// content is a file's bytes, held as the very slices that were appended, until settle joins them.
// Only the newest value may grow; older copies of it stay as they were.
type content struct {
	settled, fresh []chunk
	size           int64
}

type chunk struct {
	pos  int64
	data []byte
}

func (c *content) append(p []byte) {
	if len(p) > 0 {
		c.fresh = append(c.fresh, chunk{c.size, slices.Clip(p)})
		c.size += int64(len(p))
	}
}

// settle joins a run of small chunks, whose bookkeeping would otherwise outweigh their bytes.
func (c *content) settle(blocks *Blocks) {
	if len(c.fresh) < chunksPerBlock {
		return
	}
	if from := c.fresh[0].pos; c.size-from <= maxBlockBytes {
		c.settled = append(c.settled, chunk{from, blocks.share(c.bytes(from, c.size))})
	} else {
		c.settled = append(c.settled, c.fresh...)
	}
	c.fresh = nil
}

// pieces yields the bytes in [from, to) without copying them.
func (c content) pieces(from, to int64, yield func([]byte)) {
	for _, chunks := range [...][]chunk{c.settled, c.fresh} {
		i := sort.Search(len(chunks), func(i int) bool { return chunks[i].pos+int64(len(chunks[i].data)) > from })
		for ; from < to && i < len(chunks); i++ {
			at := chunks[i]
			piece := at.data[from-at.pos : min(to-at.pos, int64(len(at.data)))]
			yield(slices.Clip(piece))
			from += int64(len(piece))
		}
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
