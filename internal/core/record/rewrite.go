package record

import (
	"encoding/binary"
	"math"
	"slices"
)

// NoTimestamp is the timestamp of a record that has none.
const NoTimestamp int64 = -1

func (b Batch) seal() { b.put32(atCRC, int32(b.checksum())) }

// SetLogAppendTime gives all records of a whole batch the broker's time, in place.
func (b Batch) SetLogAppendTime(timestamp int64) {
	b.put16(atAttributes, b.int16At(atAttributes)|logAppendTimeBit)
	b.put64(atMaxTimestamp, timestamp)
	b.seal()
}

// Recompress returns a copy of the batch in another codec.
func (b Batch) Recompress(c Compression, codecs Codecs) (Batch, error) {
	body, err := b.body(codecs)
	if err != nil {
		return nil, err
	}
	return assemble(slices.Concat(b[:HeaderSize], body), c, codecs)
}

// assemble finishes a batch from a header and uncompressed records.
func assemble(plain Batch, c Compression, codecs Codecs) (Batch, error) {
	batch, err := (&Builder{buf: plain}).compressed(c, codecs)
	if err != nil {
		return nil, err
	}
	copy(batch, plain[:HeaderSize])
	batch.put32(atLength, int32(len(batch)-atLeaderEpoch))
	batch.put16(atAttributes, batch.int16At(atAttributes)&^compressionBits|int16(c))
	batch.seal()
	return batch, nil
}

// Filter returns a copy of the batch with only the records that keep accepts, of which there
// must be one. It is given no headers. The range of offsets, the producer and the codec stay.
// Unless horizon is NoTimestamp it becomes the delete horizon, which can make records longer.
func (b Batch) Filter(keep func(Record) bool, horizon int64, codecs Codecs) (Batch, error) {
	body, err := b.body(codecs)
	if err != nil {
		return nil, err
	}
	out := slices.Clone(b[:HeaderSize])
	if horizon != NoTimestamp {
		out.put16(atAttributes, b.int16At(atAttributes)|deleteHorizonBit)
		out.put64(atBaseTimestamp, horizon)
	}
	count, newest := int32(0), int64(math.MinInt64)
	var e encoded
	var fields []byte
	for i := range b.Count() {
		if body, err = e.parse(body, i); err != nil {
			return nil, err
		}
		timestamp := b.BaseTimestamp() + e.timestampDelta
		if keep(Record{Offset: b.BaseOffset() + Offset(e.offsetDelta), Timestamp: timestamp, Key: e.key, Value: e.value}) {
			e.timestampDelta = timestamp - out.BaseTimestamp()
			fields = e.append(fields[:0])
			out = append(binary.AppendVarint(out, int64(len(fields))), fields...)
			count, newest = count+1, max(newest, timestamp)
		}
	}
	out.put32(atCount, count)
	if !b.LogAppendTime() {
		out.put64(atMaxTimestamp, newest)
	}
	return assemble(out, b.Compression(), codecs)
}

// append is the inverse of parse, without the leading length.
func (e *encoded) append(buf []byte) []byte {
	buf = append(buf, 0) // attributes
	buf = binary.AppendVarint(buf, e.timestampDelta)
	buf = binary.AppendVarint(buf, int64(e.offsetDelta))
	buf = appendNullable(appendNullable(buf, e.key), e.value)
	return append(binary.AppendVarint(buf, int64(e.headerCount)), e.headers...)
}

// Emptied returns a batch with b's offsets, leader epoch and producer, and no records.
func (b Batch) Emptied() Batch {
	empty := slices.Clone(b[:HeaderSize])
	empty.put32(atLength, HeaderSize-atLeaderEpoch)
	empty.put16(atAttributes, b.int16At(atAttributes)&^(compressionBits|deleteHorizonBit))
	empty.put64(atBaseTimestamp, NoTimestamp)
	empty.put32(atCount, 0)
	empty.seal()
	return empty
}

// Placeholder is Emptied without the producer, so that it belongs to no transaction.
func (b Batch) Placeholder() Batch {
	empty := b.Emptied()
	empty.put16(atAttributes, empty.int16At(atAttributes)&^controlBit)
	empty.SetProducer(NoProducer, NoSequence, false)
	return empty
}
