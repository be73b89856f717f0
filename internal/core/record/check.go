package record

import (
	"errors"
	"fmt"
	"math"
)

// Every error of this package wraps one of these.
var (
	// ErrCorrupt means the bytes are not what was written: bad framing or checksum.
	ErrCorrupt = errors.New("corrupt record batch")
	// ErrTorn means the data ends inside a batch.
	ErrTorn = errors.New("incomplete record batch")
	// ErrInvalid means the batch arrived intact but breaks the format's rules.
	ErrInvalid = errors.New("invalid record batch")
	// ErrCompression means the codec is unknown or refused the data.
	ErrCompression = errors.New("bad compression")
	// ErrTooLarge comes with ErrCompression when the records are past MaxDecompressed.
	ErrTooLarge = errors.New("too large when decompressed")
)

func errShort(have, need int) error {
	return fmt.Errorf("%w: %d of %d bytes", ErrTorn, have, need)
}

// Next splits the first batch off data. It checks the framing only.
func Next(data []byte) (b Batch, rest []byte, err error) {
	if len(data) < atLeaderEpoch {
		return nil, data, errShort(len(data), HeaderSize)
	}
	size := Batch(data).Size()
	if size < HeaderSize {
		return nil, data, fmt.Errorf("%w: its size %d is less than a header's %d", ErrCorrupt, size, HeaderSize)
	}
	if size > len(data) {
		return nil, data, errShort(len(data), size)
	}
	return data[:size:size], data[size:], nil
}

// Verify checks that b is exactly one batch of version 2 with the right checksum.
func (b Batch) Verify() error {
	if len(b) < HeaderSize {
		return fmt.Errorf("%w: %d bytes are less than a header's %d", ErrCorrupt, len(b), HeaderSize)
	}
	if b.Magic() != magic {
		return fmt.Errorf("%w: magic is %d, not %d", ErrCorrupt, b.Magic(), magic)
	}
	if b.Size() != len(b) {
		return fmt.Errorf("%w: its header says %d bytes but it has %d", ErrCorrupt, b.Size(), len(b))
	}
	if sum := b.checksum(); sum != b.CRC() {
		return fmt.Errorf("%w: stored crc = %d, computed crc = %d", ErrCorrupt, b.CRC(), sum)
	}
	if b.int32At(atLastOffsetDelta) < 0 {
		return fmt.Errorf("%w: its last offset comes before its first", ErrCorrupt)
	}
	return nil
}

// CheckStored checks that data is a run of whole batches, and verifies each.
func CheckStored(data []byte) error {
	for len(data) > 0 {
		b, rest, err := Next(data)
		if err != nil {
			return err
		}
		if err := b.Verify(); err != nil {
			return err
		}
		data = rest
	}
	return nil
}

// Summary is what a leader needs to know about the records of a batch.
type Summary struct {
	MissingKeys bool
	// MinTimestamp leaves out the records that have NoTimestamp.
	MinTimestamp, MaxTimestamp int64
	MinAt, MaxAt               int // which records have them
}

// CheckProduced checks that b is exactly one batch that a leader may append. Like Kafka it
// repairs a wrong MaxTimestamp, in place, since some clients never set it.
// It allocates nothing unless the batch is compressed or refused.
func CheckProduced(b Batch, codecs Codecs) (Summary, error) {
	if err := b.checkProducedHeader(); err != nil {
		return Summary{}, err
	}
	body, err := b.body(codecs)
	if err != nil {
		return Summary{}, err
	}
	sum := Summary{MinTimestamp: math.MaxInt64, MaxTimestamp: math.MinInt64}
	var r encoded
	for i := range b.Count() {
		if body, err = r.parse(body, i); err != nil {
			return Summary{}, err
		}
		if r.offsetDelta != i {
			return Summary{}, fmt.Errorf("%w: record %d has offset delta %d", ErrInvalid, i, r.offsetDelta)
		}
		timestamp := b.BaseTimestamp() + r.timestampDelta
		if timestamp < sum.MinTimestamp && timestamp != NoTimestamp {
			sum.MinTimestamp, sum.MinAt = timestamp, i
		}
		if timestamp > sum.MaxTimestamp {
			sum.MaxTimestamp, sum.MaxAt = timestamp, i
		}
		sum.MissingKeys = sum.MissingKeys || r.key == nil
	}
	if len(body) > 0 {
		return Summary{}, errLeftOver(len(body))
	}
	if sum.MaxTimestamp != b.MaxTimestamp() {
		b.put64(atMaxTimestamp, sum.MaxTimestamp)
		b.seal()
	}
	return sum, nil
}

func (b Batch) checkProducedHeader() error {
	if first, rest, err := Next(b); err == nil && len(rest) > 0 && first.Verify() == nil {
		return fmt.Errorf("%w: a request may hold only one batch for a partition", ErrInvalid)
	}
	if err := b.Verify(); err != nil {
		return err
	}
	switch offsets := int(b.int32At(atLastOffsetDelta)) + 1; {
	case b.Control():
		return fmt.Errorf("%w: clients may not write control batches", ErrInvalid)
	case b.has(logAppendTimeBit | deleteHorizonBit):
		return fmt.Errorf("%w: only a broker may set the log append time or the delete horizon", ErrInvalid)
	case b.Count() != offsets:
		return fmt.Errorf("%w: it counts %d records but spans %d offsets", ErrInvalid, b.Count(), offsets)
	}
	return nil
}
