package disk

import "bytes"

const (
	chunksPerBlock = 64
	maxBlockBytes  = 32 << 10
)

// Blocks lets the memory disks of one cluster keep a single copy of bytes that they all hold.
// Replicas join the same batches within moments of each other, so it remembers only the latest.
type Blocks struct {
	latest [256][]byte
	next   int
}

// NewMemory returns an empty disk that shares its blocks.
func (b *Blocks) NewMemory() *Memory { return &Memory{root: newDirectory(), blocks: b} }

func (b *Blocks) share(block []byte) []byte {
	for _, known := range &b.latest {
		if bytes.Equal(known, block) {
			return known
		}
	}
	b.latest[b.next], b.next = block, (b.next+1)%len(b.latest)
	return block
}
