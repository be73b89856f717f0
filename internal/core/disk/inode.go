package disk

import (
	"maps"
	"math"
	"math/rand/v2"
	"slices"
)

// inode is a file or a directory, both as the page cache shows it and as the device holds it.
type inode struct {
	isDir    bool
	unlinked bool
	dirtyAt  int // one more than its index in Memory.dirty; 0 if clean

	cached  content
	durable content
	clean   int64    // how many leading bytes of cached need no writing
	dropped []extent // parts of durable that a failed fsync never wrote
	flips   []flip

	entries        map[string]*inode
	durableEntries map[string]*inode
	changes        []change // what turns durableEntries into entries
}

type extent struct{ from, to int64 }

// change is one atomic edit of a directory. A rename both removes and adds.
type change struct {
	remove, add string
	node        *inode
}

func newDirectory() *inode {
	return &inode{isDir: true, entries: map[string]*inode{}, durableEntries: map[string]*inode{}}
}

func (c change) apply(entries map[string]*inode) {
	if entries[c.remove] == c.node {
		delete(entries, c.remove)
	}
	if c.add != "" {
		entries[c.add] = c.node
	}
}

func (n *inode) names() []string { return slices.Sorted(maps.Keys(n.entries)) }

func (n *inode) writeBack() {
	for _, c := range n.changes {
		c.apply(n.durableEntries)
	}
	n.changes = nil
	n.dropped = n.droppedBelow(n.clean)
	n.durable, n.clean = n.cached, n.cached.size
}

// dropDirtyPages is what Linux does when an fsync fails: the pages stay readable and count as
// clean, so the next fsync succeeds although the device never got them.
func (n *inode) dropDirtyPages() {
	lost := extent{n.clean, n.cached.size}
	n.writeBack()
	n.dropped = append(n.dropped, lost)
}

func (n *inode) droppedBelow(size int64) []extent {
	var kept []extent
	for _, e := range n.dropped {
		if e.from < size {
			kept = append(kept, extent{e.from, min(e.to, size)})
		}
	}
	return kept
}

// undrop notes that the device has got a range after all.
func (n *inode) undrop(from, to int64) {
	kept := n.droppedBelow(from)
	for _, e := range n.dropped {
		if e.to > to {
			kept = append(kept, extent{max(e.from, to), e.to})
		}
	}
	n.dropped = kept
}

// losePower leaves in n only what the device holds.
func (n *inode) losePower(torn *rand.Rand) {
	if n.isDir {
		for _, c := range n.changes {
			if torn != nil && torn.IntN(2) == 0 {
				c.apply(n.durableEntries)
			}
		}
		n.entries, n.changes = maps.Clone(n.durableEntries), nil
		return
	}
	left := n.durable
	if torn != nil && n.dirtyAt != 0 && torn.IntN(4) != 0 {
		left, n.dropped = n.tear(torn), n.droppedBelow(n.clean)
	}
	for _, e := range n.dropped {
		left = left.overwrite(e.from, make([]byte, e.to-e.from))
	}
	n.cached, n.durable, n.clean, n.dropped = left, left, left.size, nil
	n.dropFlips(left.size, math.MaxInt64)
}

// A run of bytes that a torn write garbles is this long, unless the file ends first.
const minGarbled, maxGarbled = 64, 512

// tear keeps some of the unsynced bytes, and may put zeros or noise in the midst of them, as
// when a file's size reaches the device before its sectors do.
func (n *inode) tear(random *rand.Rand) content {
	size := n.cached.size
	if random.IntN(3) != 0 {
		size = n.clean + random.Int64N(size-n.clean+1)
	}
	left := n.cached.prefix(size)
	if size == n.clean || random.IntN(2) == 0 {
		return left
	}
	pos := n.clean + random.Int64N(size-n.clean)
	run := make([]byte, min(minGarbled+random.Int64N(maxGarbled-minGarbled+1), size-pos))
	if random.IntN(2) == 0 {
		for i := range run {
			run[i] = byte(random.Uint32())
		}
	}
	return left.overwrite(pos, run)
}
