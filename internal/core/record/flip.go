package record

import (
	"hash/crc32"
	"math/bits"
	"slices"
)

// Unflipped returns a copy of b with the one bit changed that makes its checksum right, or nil
// if no single bit does. Wider damage looks like one bit by chance, once in 2^29 / len(b) times,
// so the result is good enough to find one's way by and not to hand to a reader.
func (b Batch) Unflipped() Batch {
	syndrome := b.checksum() ^ b.CRC()
	if bits.OnesCount32(syndrome) == 1 {
		fixed := slices.Clone(b)
		fixed.seal()
		return fixed
	}
	// A CRC is linear: what a flip does to it depends only on the distance from the end.
	effect := uint32(1)
	for back := range 8 * (len(b) - atAttributes) {
		if effect = effect>>1 ^ crc32.Castagnoli*(effect&1); effect == syndrome {
			fixed := slices.Clone(b)
			fixed[len(b)-1-back/8] ^= 0x80 >> (back % 8)
			return fixed
		}
	}
	return nil
}

// Reframings yields copies of b's header, each with one bit of the length or the magic changed.
func (b Batch) Reframings(yield func(Batch) bool) {
	for _, at := range []int{atMagic, atLength + 3, atLength + 2, atLength + 1, atLength} {
		for bit := range 8 {
			header := slices.Clone(b[:HeaderSize])
			if header[at] ^= 1 << bit; !yield(header) {
				return
			}
		}
	}
}

// Filler returns a batch without records that takes up one offset.
func Filler(offset Offset, epoch Epoch) Batch {
	b := make(Batch, HeaderSize)
	b[atMagic] = magic
	b.put64(atMaxTimestamp, NoTimestamp)
	b.Stamp(offset, epoch)
	return b.Placeholder()
}
