package log

import (
	"cmp"
	"errors"
	"fmt"
	"io"

	"github.com/glasslog/glasslog/internal/core/disk"
	"github.com/glasslog/glasslog/internal/core/record"
)

const (
	// maxBatchBytes keeps a damaged length from sizing a buffer.
	maxBatchBytes = 256 << 20

	headerWindow = 16 << 10
	batchWindow  = 256 << 10
)

// checkHeader checks a batch's framing and its place after next, none of which the CRC covers.
func checkHeader(header record.Batch, next record.Offset) error {
	switch {
	case header.Size() < record.HeaderSize || header.Size() > maxBatchBytes:
		return fmt.Errorf("a batch of %d bytes is not between %d and %d", header.Size(), record.HeaderSize, maxBatchBytes)
	case header.Magic() != 2:
		return fmt.Errorf("a batch has format version %d, not 2", header.Magic())
	case header.BaseOffset() < next || header.NextOffset() <= header.BaseOffset():
		return fmt.Errorf("offsets %d to %d are out of order", header.BaseOffset(), header.LastOffset())
	}
	return nil
}

// damageError says where stored bytes are not what was written.
type damageError struct {
	file  string
	at    mark
	cause error
}

func damage(name string, at mark, cause error) error { return &damageError{name, at, cause} }

func (e *damageError) Error() string {
	return fmt.Sprintf("%v: %s at offset %d (byte %d): %v", ErrDamaged, e.file, e.at.next, e.at.pos, e.cause)
}

func (e *damageError) Unwrap() []error { return []error{ErrDamaged, e.cause} }

// walker steps through a segment's batches. What it returns lasts until its next call.
type walker struct {
	file   disk.File
	name   string
	at     mark
	limit  mark // nothing lies beyond its position and offset
	window int

	// Headers are held against known as far as that goes, and then against the other two.
	known  summary
	epoch  record.Epoch // of the last batch
	expect Expectation

	buffer    []byte
	bufferPos int64
}

func (st store) walk(s *snapshot, from mark, window int) *walker {
	return &walker{file: s.file, name: st.segmentName(s.base), at: from, limit: s.end, window: window, known: s.summary}
}

func (w *walker) more() bool { return w.at.pos < w.limit.pos }

func (w *walker) skip(header record.Batch) { w.at, w.epoch = w.at.after(header), header.LeaderEpoch() }

// header returns the header of the batch that the walker stands before.
func (w *walker) header() (record.Batch, error) {
	header, err := w.peek(record.HeaderSize)
	if err != nil {
		return nil, err
	}
	if err := w.vet(header); err != nil {
		return nil, damage(w.name, w.at, err)
	}
	return header, nil
}

// batch returns all of that batch, verified.
func (w *walker) batch() (record.Batch, error) {
	header, err := w.header()
	if err != nil {
		return nil, err
	}
	batch, err := w.peek(header.Size())
	if err != nil {
		return nil, err
	}
	if err := batch.Verify(); err != nil {
		return nil, damage(w.name, w.at, err)
	}
	return batch, nil
}

func (w *walker) step(hasty bool) (record.Batch, error) {
	if hasty {
		return w.header()
	}
	return w.passable()
}

// verifyTo walks up to a position, or stops before the first damage.
func (w *walker) verifyTo(pos int64) error {
	for w.at.pos < pos {
		first, err := w.header()
		if err != nil {
			return err
		}
		var fault error
		size := max(first.Size(), int(min(batchWindow, pos-w.at.pos)))
		err = w.file.Lend(w.at.pos, size, func(data []byte) { fault = w.verifyWithin(data) })
		if errors.Is(err, io.ErrUnexpectedEOF) {
			return damage(w.name, w.at, record.ErrTorn)
		} else if err != nil || fault != nil {
			return cmp.Or(err, fault)
		}
	}
	return nil
}

// verifyWithin walks over the first batch in data, which lies at the walker's place, and any
// others that are whole there.
func (w *walker) verifyWithin(data []byte) error {
	for first := true; len(data) >= record.HeaderSize; first = false {
		header := record.Batch(data[:record.HeaderSize])
		err := w.vet(header)
		switch {
		case err != nil:
		case header.Size() <= len(data):
			err = record.Batch(data[:header.Size()]).Verify()
		case first:
			err = record.ErrTorn // its length has changed since it was read
		default:
			return nil
		}
		if err != nil {
			return damage(w.name, w.at, err)
		}
		w.skip(header)
		data = data[header.Size():]
	}
	return nil
}

func (w *walker) peek(n int) (record.Batch, error) {
	left := w.limit.pos - w.at.pos
	if int64(n) > left {
		return nil, damage(w.name, w.at, record.ErrTorn)
	}
	if w.at.pos+int64(n) > w.bufferPos+int64(len(w.buffer)) {
		size := int(min(int64(max(n, w.window)), left))
		if cap(w.buffer) < size {
			w.buffer = make([]byte, size)
		}
		w.buffer, w.bufferPos = w.buffer[:size], w.at.pos
		if _, err := w.file.ReadAt(w.buffer, w.at.pos); errors.Is(err, io.EOF) {
			return nil, damage(w.name, w.at, record.ErrTorn)
		} else if err != nil {
			return nil, err
		}
	}
	return w.buffer[w.at.pos-w.bufferPos:][:n], nil
}
