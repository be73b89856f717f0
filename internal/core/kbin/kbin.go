// Package kbin reads and writes the fixed-width, big-endian encoding of the structures that
// Kafka nests inside records and opaque fields: subscriptions, offsets and transaction state.
//
// The generated Kafka codec covers these too, but would add half a megabyte to the course.
package kbin

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
)

// MaxString is the longest string that the encoding can hold, in bytes.
const MaxString = math.MaxInt16

// errMalformed means that the bytes end early, or claim more than they hold.
var errMalformed = errors.New("a length runs past the end of the data")

// Writer appends values. The zero value is empty.
type Writer []byte

func (w *Writer) Int8(v int8)   { *w = append(*w, byte(v)) }
func (w *Writer) Int16(v int16) { *w = binary.BigEndian.AppendUint16(*w, uint16(v)) }
func (w *Writer) Int32(v int32) { *w = binary.BigEndian.AppendUint32(*w, uint32(v)) }
func (w *Writer) Int64(v int64) { *w = binary.BigEndian.AppendUint64(*w, uint64(v)) }

// Count starts an array of n items.
func (w *Writer) Count(n int) { w.Int32(int32(n)) }

// Text writes a string, which the caller has kept within MaxString.
func (w *Writer) Text(v string) {
	if len(v) > MaxString {
		panic(fmt.Sprintf("a string of %d bytes was let through to the encoder", len(v)))
	}
	w.Int16(int16(len(v)))
	*w = append(*w, v...)
}

// OptionalText writes the empty string as null.
func (w *Writer) OptionalText(v string) {
	if v == "" {
		w.Int16(-1)
		return
	}
	w.Text(v)
}

// Bytes writes nil as empty.
func (w *Writer) Bytes(v []byte) {
	w.Count(len(v))
	*w = append(*w, v...)
}

// OptionalBytes writes nil as null.
func (w *Writer) OptionalBytes(v []byte) {
	if v == nil {
		w.Int32(-1)
		return
	}
	w.Bytes(v)
}

// Reader takes values off the front of some bytes. After a fault all it returns is zero,
// so a caller checks Err once, at the end.
type Reader struct {
	data []byte
	err  error
}

// NewReader reads data, which the slices that it returns will share.
func NewReader(data []byte) *Reader { return &Reader{data: data} }

// Err is nil or errMalformed.
func (r *Reader) Err() error { return r.err }

// Left is how many bytes have not been read.
func (r *Reader) Left() int { return len(r.data) }

func (r *Reader) take(n int) []byte {
	if n > len(r.data) {
		r.data, r.err = nil, errMalformed
	}
	if n < 0 || r.err != nil {
		return nil
	}
	taken := r.data[:n:n]
	r.data = r.data[n:]
	return taken
}

func (r *Reader) integer(size int) (v uint64) {
	for _, b := range r.take(size) {
		v = v<<8 | uint64(b)
	}
	return v
}

func (r *Reader) Int8() int8   { return int8(r.integer(1)) }
func (r *Reader) Int16() int16 { return int16(r.integer(2)) }
func (r *Reader) Int32() int32 { return int32(r.integer(4)) }
func (r *Reader) Int64() int64 { return int64(r.integer(8)) }

// Count reads the length of an array, null being empty. It is never above the bytes left.
func (r *Reader) Count() int {
	n := int(r.Int32())
	if n > len(r.data) {
		r.take(n)
		return 0
	}
	return max(n, 0)
}

// Text reads null as the empty string.
func (r *Reader) Text() string { return string(r.take(int(r.Int16()))) }

// Bytes reads null as nil.
func (r *Reader) Bytes() []byte { return r.take(int(r.Int32())) }

// Raw reads n bytes that have no length before them.
func (r *Reader) Raw(n int) []byte { return r.take(n) }
