package record

import (
	"fmt"
	"strings"
)

// MaxDecompressed bounds the records of one compressed batch. It is far above
// what a real batch expands to, and keeps a small hostile one from filling memory.
const MaxDecompressed = 64 << 20

// Compression names a codec by its number in a batch's attributes.
type Compression int8

// The codecs Kafka has.
const (
	None Compression = iota
	Gzip
	Snappy
	LZ4
	Zstd
)

var compressionNames = [...]string{"none", "gzip", "snappy", "lz4", "zstd"}

func (c Compression) known() bool { return c >= None && c <= Zstd }

// String is the codec's name in compression.type.
func (c Compression) String() string {
	if !c.known() {
		return fmt.Sprintf("codec %d", int8(c))
	}
	return compressionNames[c]
}

// ParseCompression is the inverse of String. It ignores case and surrounding space.
func ParseCompression(name string) (Compression, error) {
	for c, known := range compressionNames {
		if strings.EqualFold(strings.TrimSpace(name), known) {
			return Compression(c), nil
		}
	}
	return None, fmt.Errorf("%w: %q is not one of %s", ErrCompression, name, strings.Join(compressionNames[:], ", "))
}

// Codecs compresses and decompresses. Hosts supply it, because the libraries
// need locks and pools that the engine may not have. Results belong to the caller.
type Codecs interface {
	Compress(c Compression, data []byte) ([]byte, error)
	// Decompress fails with ErrTooLarge rather than produce more than limit bytes.
	Decompress(c Compression, data []byte, limit int) ([]byte, error)
}

func usable(c Compression, codecs Codecs) error {
	if !c.known() || codecs == nil {
		return fmt.Errorf("%w: %s is not available", ErrCompression, c)
	}
	return nil
}

// body returns the encoded records, decompressed.
func (b Batch) body(codecs Codecs) ([]byte, error) {
	if len(b) < HeaderSize {
		return nil, errShort(len(b), HeaderSize)
	}
	c := b.Compression()
	if c == None {
		return b[HeaderSize:], nil
	}
	if err := usable(c, codecs); err != nil {
		return nil, err
	}
	data, err := codecs.Decompress(c, b[HeaderSize:], MaxDecompressed)
	if err != nil {
		return nil, fmt.Errorf("%w: %s: %w", ErrCompression, c, err)
	}
	return data, nil
}
