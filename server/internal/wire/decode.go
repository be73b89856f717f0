package wire

import (
	"errors"
	"fmt"
	"reflect"
	"strconv"
	"strings"

	"github.com/glasslog/glasslog/internal/core/proto"
)

// decoder fills structs from a frame. The library's own Unmarshal will not do for bytes from
// the network: it wraps an integer that is too large, and puts no bound on memory.
type decoder struct {
	scanner
	batches   []byte // what follows the header and has not been claimed yet
	budget    int    // bytes that lists and optional structs may still take
	maxString int
	nowMs     int64

	reserve func(bytes int) error // may be nil
	owed    int                   // bytes that have been taken but not reserved
}

func newDecoder(data, batches []byte) *decoder {
	d := &decoder{
		batches:   batches,
		budget:    min(minDecodedBytes+decodedPerByte*len(data), maxDecodedBytes),
		maxString: len(data),
	}
	d.reset(data)
	return d
}

// fieldError says where in a message a fault is, as in partitions[2].topic.
type fieldError struct {
	path  string
	cause error
}

func (e *fieldError) Error() string { return strings.TrimPrefix(e.path, ".") + ": " + e.cause.Error() }

func within(step string, err error) error {
	if inner, ok := errors.AsType[*fieldError](err); ok {
		return &fieldError{step + inner.path, inner.cause}
	}
	return &fieldError{step, err}
}

// body decodes a whole message, which must account for every byte after the header.
func (d *decoder) body(message any) error {
	v := reflect.ValueOf(message).Elem()
	layoutOf(v.Type()).setDefaults(v)
	if len(d.data) > 0 {
		if err := d.value(v); err != nil {
			return err
		}
	}
	if len(d.batches) > 0 {
		return fmt.Errorf("%d bytes after the header belong to no %s", len(d.batches), batchSizeField)
	}
	return nil
}

func (l *layout) setDefaults(v reflect.Value) {
	if l.initial.IsValid() {
		v.Set(l.initial)
	}
}

func (d *decoder) value(v reflect.Value) error {
	switch v.Kind() {
	case reflect.Struct:
		return d.structure(v)
	case reflect.Pointer:
		if err := d.spend(1, v.Type().Elem()); err != nil {
			return err
		}
		v.Set(reflect.New(v.Type().Elem()))
		return d.value(v.Elem())
	case reflect.Slice:
		if v.Type().Elem().Kind() != reflect.Uint8 {
			return d.list(v)
		}
		return d.bytes(v)
	case reflect.String, reflect.Array:
		return d.bytes(v)
	case reflect.Bool:
		if err := d.expect(kindBool); err != nil {
			return err
		}
		flag, err := d.library.DecodeBool()
		v.SetBool(flag)
		return err
	default:
		return d.number(v)
	}
}

func (d *decoder) number(v reflect.Value) error {
	n, err := d.integer()
	switch {
	case err != nil:
		return err
	case v.CanInt() && !v.OverflowInt(n):
		v.SetInt(n)
	case v.CanUint() && n >= 0 && !v.OverflowUint(uint64(n)):
		v.SetUint(uint64(n))
	default:
		return fmt.Errorf("%d is out of range for %s", n, v.Kind())
	}
	return nil
}

func (d *decoder) bytes(v reflect.Value) error {
	content, err := d.content(kindBytes)
	switch {
	case err != nil:
		return err
	case v.Kind() == reflect.Slice:
		v.SetBytes(content)
	case v.Kind() == reflect.Array:
		if len(content) != v.Len() {
			return fmt.Errorf("expected %d bytes, got %d", v.Len(), len(content))
		}
		copy(v.Bytes(), content)
	case len(content) > d.maxString:
		return fmt.Errorf("a string of %d bytes is above the limit of %d", len(content), d.maxString)
	default:
		v.SetString(string(content))
		return d.owe(len(content))
	}
	return nil
}

func (d *decoder) list(v reflect.Value) error {
	n, err := d.length(kindList)
	if err != nil || n == 0 {
		return err
	}
	if n > maxListItems {
		return fmt.Errorf("a list of %d items is above the limit of %d", n, maxListItems)
	}
	if err := d.spend(n, v.Type().Elem()); err != nil {
		return err
	}
	v.Set(reflect.MakeSlice(v.Type(), n, n))
	for i := range n {
		if err := d.value(v.Index(i)); err != nil {
			return within("["+strconv.Itoa(i)+"]", err)
		}
	}
	return nil
}

func (d *decoder) spend(n int, item reflect.Type) error {
	d.budget -= n * int(item.Size())
	if d.budget < 0 {
		return fmt.Errorf("%d items would take more memory than a header of %d bytes may", n, len(d.data))
	}
	return d.owe(workPerByte * n * int(item.Size()))
}

// owe gathers small amounts, since reserving takes a lock.
func (d *decoder) owe(bytes int) error {
	if d.owed += bytes; d.owed < minDecodedBytes {
		return nil
	}
	return d.settle()
}

func (d *decoder) settle() error {
	bytes := d.owed
	if d.owed = 0; d.reserve == nil || bytes == 0 {
		return nil
	}
	return d.reserve(bytes)
}

func (d *decoder) structure(v reflect.Value) error {
	n, err := d.length(kindMap)
	if err != nil {
		return err
	}
	l := layoutOf(v.Type())
	l.setDefaults(v)
	for range n {
		name, err := d.content(kindBytes)
		if err != nil {
			return fmt.Errorf("a field's name: %w", err)
		}
		next, _ := d.peek()
		if f, known := l.byName[string(name)]; known && next != kindNil {
			err = d.field(f.name, v.FieldByIndex(f.index))
		} else {
			err = d.skip(1)
		}
		if err != nil {
			return within(fmt.Sprintf(".%.64s", name), err)
		}
	}
	return nil
}

func (d *decoder) field(name string, v reflect.Value) error {
	switch v.Type() {
	case encodedType:
		start := d.position()
		err := d.skip(1)
		v.SetBytes(d.data[start:d.position()])
		return err
	case batchesType:
		claimed, err := d.claim()
		v.Addr().Interface().(*proto.Batches).Bytes = claimed
		return err
	case batchType:
		if v.Len() > 0 {
			return fmt.Errorf("give either %s or %s, once", recordsField, batchSizeField)
		}
		read := d.claim
		if name == recordsField {
			read = d.plainBatch
		}
		batch, err := read()
		v.SetBytes(batch)
		return err
	}
	return d.value(v)
}

// claim reads a size and takes that many of the bytes after the header.
func (d *decoder) claim() ([]byte, error) {
	n, err := d.integer()
	if err != nil {
		return nil, err
	}
	if n < 0 || n > int64(len(d.batches)) {
		return nil, fmt.Errorf("it claims %d bytes, but %d are left after the header", n, len(d.batches))
	}
	claimed := d.batches[:n:n]
	d.batches = d.batches[n:]
	return claimed, nil
}
