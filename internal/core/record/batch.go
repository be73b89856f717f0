// Package record reads and writes Kafka's version 2 record batch, the one form
// records take on the wire and on disk.
//
// Functions that return an error accept any bytes: a length or count is checked
// against the data before it sizes anything. The header accessors of Batch only
// require HeaderSize bytes, and check nothing.
package record

import (
	"encoding/binary"
	"hash/crc32"
	"math"
)

// HeaderSize is the size of a batch before its first record.
const HeaderSize = 61

// Where each header field starts.
const (
	atBaseOffset      = 0
	atLength          = 8
	atLeaderEpoch     = 12 // the length counts from here
	atMagic           = 16
	atCRC             = 17
	atAttributes      = 21 // the CRC covers from here
	atLastOffsetDelta = 23
	atBaseTimestamp   = 27
	atMaxTimestamp    = 35
	atProducerID      = 43
	atProducerEpoch   = 51
	atBaseSequence    = 53
	atCount           = 57
)

// The attribute bits.
const (
	compressionBits  = 0x07
	logAppendTimeBit = 0x08
	transactionalBit = 0x10
	controlBit       = 0x20
	deleteHorizonBit = 0x40
)

const magic = 2

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

// Batch is one encoded record batch.
type Batch []byte

func (b Batch) int16At(at int) int16 { return int16(binary.BigEndian.Uint16(b[at:])) }
func (b Batch) int32At(at int) int32 { return int32(binary.BigEndian.Uint32(b[at:])) }
func (b Batch) int64At(at int) int64 { return int64(binary.BigEndian.Uint64(b[at:])) }

func (b Batch) put16(at int, v int16) { binary.BigEndian.PutUint16(b[at:], uint16(v)) }
func (b Batch) put32(at int, v int32) { binary.BigEndian.PutUint32(b[at:], uint32(v)) }
func (b Batch) put64(at int, v int64) { binary.BigEndian.PutUint64(b[at:], uint64(v)) }

func (b Batch) has(bit int16) bool { return b.int16At(atAttributes)&bit != 0 }

func (b Batch) checksum() uint32 { return crc32.Checksum(b[atAttributes:], castagnoli) }

// BaseOffset is the offset the batch's first record was given.
func (b Batch) BaseOffset() Offset { return Offset(b.int64At(atBaseOffset)) }

// LastOffset is the offset its last record was given. Compaction does not change it.
func (b Batch) LastOffset() Offset { return b.BaseOffset() + Offset(b.int32At(atLastOffsetDelta)) }

// NextOffset is the first offset after the batch.
func (b Batch) NextOffset() Offset { return b.LastOffset() + 1 }

// Size is the size of the whole batch according to its header.
func (b Batch) Size() int { return atLeaderEpoch + int(b.int32At(atLength)) }

// LeaderEpoch is the epoch of the leader that appended the batch.
func (b Batch) LeaderEpoch() Epoch { return Epoch(b.int32At(atLeaderEpoch)) }

// Count is the number of records according to the header.
func (b Batch) Count() int { return int(b.int32At(atCount)) }

// Magic is the format version.
func (b Batch) Magic() int8 { return int8(b[atMagic]) }

// CRC is the stored checksum.
func (b Batch) CRC() uint32 { return uint32(b.int32At(atCRC)) }

// BaseTimestamp is what the records' timestamps are stored relative to.
func (b Batch) BaseTimestamp() int64 { return b.int64At(atBaseTimestamp) }

// MaxTimestamp is the latest timestamp in the batch.
func (b Batch) MaxTimestamp() int64 { return b.int64At(atMaxTimestamp) }

// Compression is how the records are compressed.
func (b Batch) Compression() Compression {
	return Compression(b.int16At(atAttributes) & compressionBits)
}

// LogAppendTime reports whether the broker's clock replaced the producer's timestamps.
func (b Batch) LogAppendTime() bool { return b.has(logAppendTimeBit) }

// Transactional reports whether the batch is part of a transaction.
func (b Batch) Transactional() bool { return b.has(transactionalBit) }

// Control reports whether the batch holds a marker rather than users' records.
func (b Batch) Control() bool { return b.has(controlBit) }

// DeleteHorizon is when compaction may drop the batch's tombstones, if that has been set.
func (b Batch) DeleteHorizon() (int64, bool) {
	if !b.has(deleteHorizonBit) {
		return 0, false
	}
	return b.BaseTimestamp(), true
}

// BaseSequence is the first record's sequence number, or -1.
func (b Batch) BaseSequence() int32 { return b.int32At(atBaseSequence) }

// LastSequence is the last record's sequence number, or -1. Sequences wrap to 0.
func (b Batch) LastSequence() int32 {
	if b.BaseSequence() == NoSequence {
		return NoSequence
	}
	return (b.BaseSequence() + b.int32At(atLastOffsetDelta)) & math.MaxInt32
}

// Stamp sets what a leader assigns, in place. Both fields lie outside the CRC.
func (b Batch) Stamp(base Offset, epoch Epoch) {
	b.put64(atBaseOffset, int64(base))
	b.put32(atLeaderEpoch, int32(epoch))
}
