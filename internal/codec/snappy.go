package codec

import (
	"bytes"
	"encoding/binary"
	"errors"
	"slices"

	// Unlike klauspost/compress, this encoder's assembly and Go give the same bytes.
	"github.com/golang/snappy"
)

// Java clients frame snappy as the xerial library does: a header, then blocks that each
// follow their length. Other clients send one bare block.
const (
	xerialMagic     = "\x82SNAPPY\x00"
	xerialHeader    = xerialMagic + "\x00\x00\x00\x01\x00\x00\x00\x01"
	xerialBlockSize = 32 << 10
	lengthSize      = 4

	// Snappy's densest element turns 3 bytes into 64.
	snappyMaxRatio = 22
)

var errSnappyFrame = errors.New("a snappy block does not fit its frame")

func compressSnappy(data []byte) []byte {
	out := []byte(xerialHeader)
	scratch := make([]byte, snappy.MaxEncodedLen(min(len(data), xerialBlockSize)))
	for chunk := range slices.Chunk(data, xerialBlockSize) {
		block := snappy.Encode(scratch, chunk)
		out = binary.BigEndian.AppendUint32(out, uint32(len(block)))
		out = append(out, block...)
	}
	return out
}

func decompressSnappy(data []byte, limit int) ([]byte, error) {
	if !bytes.HasPrefix(data, []byte(xerialMagic)) {
		return appendSnappyBlock(nil, data, limit)
	}
	if len(data) < len(xerialHeader) {
		return nil, errSnappyFrame
	}
	var out []byte
	for data = data[len(xerialHeader):]; len(data) > 0; {
		if len(data) < lengthSize || int64(binary.BigEndian.Uint32(data)) > int64(len(data)-lengthSize) {
			return nil, errSnappyFrame
		}
		end := lengthSize + int(binary.BigEndian.Uint32(data))
		var err error
		if out, err = appendSnappyBlock(out, data[lengthSize:end], limit); err != nil {
			return nil, err
		}
		data = data[end:]
	}
	return out, nil
}

func appendSnappyBlock(out, block []byte, limit int) ([]byte, error) {
	size, err := snappy.DecodedLen(block)
	switch {
	case err != nil:
		return nil, err
	case size > limit-len(out):
		return nil, errTooLarge(limit)
	case size/snappyMaxRatio > len(block):
		return nil, snappy.ErrCorrupt
	}
	start := len(out)
	out = slices.Grow(out, size)[:start+size]
	if _, err := snappy.Decode(out[start:], block); err != nil {
		return nil, err
	}
	return out, nil
}
