package disk

import (
	"bytes"
	"math/rand/v2"
	"testing"
)

func TestSettlingChangesNoBytesAndSharesThem(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var blocks Blocks
	var leader, follower content
	var want []byte
	var earlier []content
	for i := range 1000 {
		size := 1 + random.IntN(100)
		if i == 500 {
			size = maxBlockBytes
		}
		p := bytes.Repeat([]byte{byte(random.Uint32())}, size)
		want = append(want, p...)
		for _, c := range []*content{&leader, &follower} {
			c.append(bytes.Clone(p))
			c.settle(&blocks)
		}
		earlier = append(earlier, leader)
	}
	for _, c := range earlier {
		from := random.Int64N(c.size)
		if !bytes.Equal(c.bytes(from, c.size), want[from:c.size]) || !bytes.Equal(c.prefix(from).bytes(0, from), want[:from]) {
			t.Fatalf("the content of %d bytes has changed around %d", c.size, from)
		}
	}
	if chunks := len(leader.settled) + len(leader.fresh); chunks > 2*chunksPerBlock {
		t.Errorf("%d chunks are left", chunks)
	}
	if &leader.settled[0].data[0] != &follower.settled[0].data[0] {
		t.Error("each has a block of its own")
	}
}
