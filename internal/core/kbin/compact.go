package kbin

import "encoding/binary"

// The compact forms are those of Kafka's flexible versions, whose lengths are varints.

// Uvarint writes an unsigned varint.
func (w *Writer) Uvarint(v int) { *w = binary.AppendUvarint(*w, uint64(v)) }

// CompactCount starts an array of n items, or a null one if n is -1.
func (w *Writer) CompactCount(n int) { w.Uvarint(n + 1) }

// CompactText writes a string.
func (w *Writer) CompactText(v string) {
	w.CompactCount(len(v))
	*w = append(*w, v...)
}

// Uvarint reads an unsigned varint of at most 31 bits.
func (r *Reader) Uvarint() int {
	v, n := binary.Uvarint(r.data)
	if n <= 0 || v>>31 != 0 {
		r.data, r.err = nil, errMalformed
		return 0
	}
	r.take(n)
	return int(v)
}

// CompactCount is Count for a compact array.
func (r *Reader) CompactCount() int {
	n := r.Uvarint() - 1
	if n > len(r.data) {
		r.take(n)
		return 0
	}
	return max(n, 0)
}

// CompactText reads null as the empty string.
func (r *Reader) CompactText() string { return string(r.take(r.CompactCount())) }

// CompactBytes reads null as empty.
func (r *Reader) CompactBytes() []byte { return r.take(r.CompactCount()) }

// Tags reads the tagged fields that end a structure. visit may be nil.
func (r *Reader) Tags(visit func(tag int, field *Reader)) {
	for n := r.Uvarint(); n > 0 && r.err == nil; n-- {
		tag, field := r.Uvarint(), NewReader(r.take(r.Uvarint()))
		if visit != nil {
			visit(tag, field)
		}
		if field.err != nil {
			r.data, r.err = nil, field.err
		}
	}
}
