package wire

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"reflect"
	"strings"

	"github.com/vmihailenco/msgpack/v5"

	"github.com/glasslog/glasslog/internal/core/proto"
)

// PrefixSize is the size of the big-endian length that opens a frame.
const PrefixSize = 4

const keptBufferBytes = 64 << 10

// Encoded is a frame to send: Head, then each of Batches.
type Encoded struct {
	Head    []byte
	Batches []proto.Batches
}

// Encoder makes frames. The zero value is ready to use.
type Encoder struct {
	head    bytes.Buffer
	library *msgpack.Encoder
	batches []proto.Batches
}

// Encode frames body, a pointer to a request or response, unless that takes more than limit
// bytes. The result is valid until the next call of Encode or Release.
//
// The library's errors are ignored throughout, since writing to a buffer cannot fail.
func (e *Encoder) Encode(header Header, body any, limit int) (Encoded, error) {
	if e.library == nil {
		e.library = msgpack.NewEncoder(&e.head)
	}
	e.Release()
	e.head.Write(make([]byte, PrefixSize))
	e.structure(reflect.ValueOf(&header).Elem(), 1)
	_ = e.library.EncodeString("body")
	e.value(reflect.ValueOf(body))

	size := e.head.Len() - PrefixSize
	for i := range e.batches {
		size += e.batches[i].Len()
	}
	if size > limit {
		return Encoded{}, fmt.Errorf("a frame of %d bytes is above the limit of %d", size, limit)
	}
	binary.BigEndian.PutUint32(e.head.Bytes(), uint32(size))
	return Encoded{Head: e.head.Bytes(), Batches: e.batches}, nil
}

// Release lets go of the last frame, so that an idle connection holds little memory.
func (e *Encoder) Release() {
	if e.head.Cap() > keptBufferBytes {
		e.head = bytes.Buffer{}
	}
	e.head.Reset()
	clear(e.batches)
	e.batches = e.batches[:0]
}

func (e *Encoder) value(v reflect.Value) {
	switch v.Kind() {
	case reflect.Struct:
		if v.Type() == batchesType {
			e.attach(*v.Addr().Interface().(*proto.Batches))
			return
		}
		e.structure(v, 0)
	case reflect.Pointer:
		if v.IsNil() {
			_ = e.library.EncodeNil()
			return
		}
		e.value(v.Elem())
	case reflect.Slice, reflect.Array:
		e.list(v)
	case reflect.String:
		// Many decoders give up on a whole frame for one string that is not UTF-8.
		_ = e.library.EncodeString(strings.ToValidUTF8(v.String(), "\uFFFD"))
	case reflect.Bool:
		_ = e.library.EncodeBool(v.Bool())
	default:
		if v.CanUint() {
			_ = e.library.EncodeUint(v.Uint())
			return
		}
		_ = e.library.EncodeInt(v.Int())
	}
}

func (e *Encoder) list(v reflect.Value) {
	switch {
	case v.Type() == batchType:
		e.attach(proto.Batches{Bytes: v.Bytes()})
	case v.Type().Elem().Kind() == reflect.Uint8:
		_ = e.library.EncodeBytes(v.Bytes())
	default:
		_ = e.library.EncodeArrayLen(v.Len())
		for i := range v.Len() {
			e.value(v.Index(i))
		}
	}
}

func (e *Encoder) attach(batches proto.Batches) {
	_ = e.library.EncodeInt(int64(batches.Len()))
	e.batches = append(e.batches, batches)
}

// structure writes v as a map, with room for extra entries that the caller adds.
func (e *Encoder) structure(v reflect.Value, extra int) {
	fields := layoutOf(v.Type()).fields
	count := extra
	for _, f := range fields {
		if !f.omittedFrom(v) {
			count++
		}
	}
	_ = e.library.EncodeMapLen(count)
	for _, f := range fields {
		if !f.omittedFrom(v) {
			_ = e.library.EncodeString(f.name)
			e.value(v.FieldByIndex(f.index))
		}
	}
}

func (f field) omittedFrom(v reflect.Value) bool {
	if !f.omitEmpty {
		return false
	}
	member := v.FieldByIndex(f.index)
	if member.Type() == batchesType {
		return member.Addr().Interface().(*proto.Batches).Len() == 0
	}
	return member.IsZero()
}
