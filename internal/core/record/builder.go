package record

import (
	"encoding/binary"
	"fmt"
	"math"
	"math/bits"
	"slices"
)

// Builder encodes records into one batch. The zero value is an empty builder.
// Records get consecutive offsets from 0, whatever their Offset says.
type Builder struct {
	buf           []byte // room for the header, then the records
	count         int
	baseTimestamp int64
	maxTimestamp  int64
}

// Size is the size of the batch so far, uncompressed and with its header.
func (b *Builder) Size() int { return max(len(b.buf), HeaderSize) }

// SizeWith is what Size would be after adding r.
func (b *Builder) SizeWith(r Record) int {
	n := b.recordSize(&r)
	return b.Size() + varintSize(int64(n)) + n
}

// Reserve makes room for a batch of size bytes, so that adding need not copy.
func (b *Builder) Reserve(size int) {
	if size > cap(b.buf) {
		b.buf = append(make([]byte, 0, size), b.buf...)
	}
}

// Add copies r into the batch.
func (b *Builder) Add(r Record) {
	if size := b.SizeWith(r); size > cap(b.buf) {
		b.Reserve(max(size, 2*cap(b.buf))) // append would copy a large batch five times over
	}
	if b.count == 0 {
		b.buf = b.buf[:HeaderSize]
		b.baseTimestamp, b.maxTimestamp = r.Timestamp, r.Timestamp
	}
	buf := binary.AppendVarint(b.buf, int64(b.recordSize(&r)))
	buf = append(buf, 0) // attributes
	buf = binary.AppendVarint(buf, r.Timestamp-b.baseTimestamp)
	buf = binary.AppendVarint(buf, int64(b.count))
	buf = appendNullable(buf, r.Key)
	buf = appendNullable(buf, r.Value)
	buf = binary.AppendVarint(buf, int64(len(r.Headers)))
	for _, h := range r.Headers {
		buf = binary.AppendVarint(buf, int64(len(h.Key)))
		buf = append(buf, h.Key...)
		buf = appendNullable(buf, h.Value)
	}
	b.buf = buf
	b.count++
	b.maxTimestamp = max(b.maxTimestamp, r.Timestamp)
}

// Build returns the batch, with base offset 0 and no leader epoch or producer,
// and leaves the builder empty. Codecs may be nil if c is None.
func (b *Builder) Build(c Compression, codecs Codecs) (Batch, error) {
	batch, err := b.Draft(c, codecs)
	if err == nil {
		batch.SetProducer(NoProducer, NoSequence, false)
	}
	return batch, err
}

// Draft is Build without the CRC, for a caller that goes on to SetProducer.
func (b *Builder) Draft(c Compression, codecs Codecs) (Batch, error) {
	if b.count == 0 {
		return nil, fmt.Errorf("%w: it has no records", ErrInvalid)
	}
	batch, err := b.compressed(c, codecs)
	if err != nil {
		return nil, err
	}
	if len(batch) > math.MaxInt32 {
		return nil, fmt.Errorf("%w: %d bytes are more than the format can hold", ErrInvalid, len(batch))
	}
	batch.Stamp(0, NoEpoch)
	batch.put32(atLength, int32(len(batch)-atLeaderEpoch))
	batch[atMagic] = magic
	batch.put16(atAttributes, int16(c))
	batch.put32(atLastOffsetDelta, int32(b.count-1))
	batch.put64(atBaseTimestamp, b.baseTimestamp)
	batch.put64(atMaxTimestamp, b.maxTimestamp)
	batch.put32(atCount, int32(b.count))
	batch.putProducer(NoProducer, NoSequence, false)
	*b = Builder{}
	return slices.Clip(batch), nil
}

func (b *Builder) compressed(c Compression, codecs Codecs) (Batch, error) {
	if c == None {
		return b.buf, nil
	}
	if err := usable(c, codecs); err != nil {
		return nil, err
	}
	body := b.buf[HeaderSize:]
	if len(body) > MaxDecompressed {
		return nil, fmt.Errorf("%w: %w: %d bytes of records are more than the %d a compressed batch may hold",
			ErrCompression, ErrTooLarge, len(body), MaxDecompressed)
	}
	packed, err := codecs.Compress(c, body)
	if err != nil {
		return nil, fmt.Errorf("%w: %s: %w", ErrCompression, c, err)
	}
	return append(make(Batch, HeaderSize, HeaderSize+len(packed)), packed...), nil
}

// recordSize is the size of r as the next record, without its length prefix.
func (b *Builder) recordSize(r *Record) int {
	var timestampDelta int64
	if b.count > 0 {
		timestampDelta = r.Timestamp - b.baseTimestamp
	}
	n := 1 + varintSize(timestampDelta) + varintSize(int64(b.count)) +
		fieldSize(len(r.Key)) + fieldSize(len(r.Value)) + varintSize(int64(len(r.Headers)))
	for _, h := range r.Headers {
		n += fieldSize(len(h.Key)) + fieldSize(len(h.Value))
	}
	return n
}

// fieldSize also holds for null, whose length of -1 takes one byte as 0 does.
func fieldSize(n int) int { return varintSize(int64(n)) + n }

func varintSize(v int64) int {
	zigzag := uint64(v<<1) ^ uint64(v>>63)
	return (bits.Len64(zigzag|1) + 6) / 7
}

func appendNullable(buf, field []byte) []byte {
	if field == nil {
		return binary.AppendVarint(buf, -1)
	}
	return append(binary.AppendVarint(buf, int64(len(field))), field...)
}
