package wire

import (
	"reflect"
	"slices"
	"strings"
	"sync"

	"github.com/glasslog/glasslog/internal/core/proto"
	"github.com/glasslog/glasslog/internal/core/record"
)

// A field that holds batches travels as its size, and its bytes follow the header.
// A producer may give plain records in its place.
const (
	batchSizeField = "batch_size"
	recordsField   = "records"
)

var (
	batchType   = reflect.TypeFor[record.Batch]()
	batchesType = reflect.TypeFor[proto.Batches]()
	encodedType = reflect.TypeFor[encoded]()
)

// layout is how a struct maps to a msgpack map. It comes from the struct's tags, so a field
// added to package proto travels with no change here.
type layout struct {
	fields []field
	byName map[string]field
	// initial holds what omitted fields mean, if that is not their zero value.
	initial reflect.Value
}

type field struct {
	name      string
	index     []int
	omitEmpty bool
}

var layouts sync.Map // reflect.Type to *layout

func layoutOf(t reflect.Type) *layout {
	if known, ok := layouts.Load(t); ok {
		return known.(*layout)
	}
	l := &layout{byName: map[string]field{}}
	l.add(t, nil)
	for _, initial := range defaults {
		if reflect.TypeOf(initial) == t {
			l.initial = reflect.ValueOf(initial)
		}
	}
	layouts.Store(t, l)
	return l
}

func (l *layout) add(t reflect.Type, parent []int) {
	for member := range t.Fields() {
		if !member.IsExported() {
			continue
		}
		name, option, _ := strings.Cut(member.Tag.Get("msgpack"), ",")
		f := field{name: name, index: slices.Concat(parent, member.Index), omitEmpty: option == "omitempty"}
		switch {
		case member.Type == batchType, member.Type == batchesType:
			f.name, f.omitEmpty = batchSizeField, true
		case option == "inline":
			l.add(member.Type, f.index)
			continue
		case name == "-":
			continue
		}
		if _, taken := l.byName[f.name]; taken || f.name == "" {
			panic("wire: " + t.Name() + "." + member.Name + " has no name of its own")
		}
		l.fields = append(l.fields, f)
		l.byName[f.name] = f
		if member.Type == batchType {
			l.byName[recordsField] = field{name: recordsField, index: f.index}
		}
	}
}

// Weight estimates the bytes of memory that a request or response holds. Spans weigh nothing.
func Weight(message any) int {
	return weigh(reflect.ValueOf(message))
}

func weigh(v reflect.Value) (bytes int) {
	switch v.Kind() {
	case reflect.Pointer:
		if !v.IsNil() {
			bytes = int(v.Type().Elem().Size()) + weigh(v.Elem())
		}
	case reflect.String:
		bytes = v.Len()
	case reflect.Slice:
		item := v.Type().Elem()
		bytes = v.Len() * int(item.Size())
		if kind := item.Kind(); kind == reflect.Struct || kind == reflect.Slice || kind == reflect.String {
			for i := range v.Len() {
				bytes += weigh(v.Index(i))
			}
		}
	case reflect.Struct:
		for i := range v.NumField() {
			bytes += weigh(v.Field(i))
		}
	default:
	}
	return bytes
}
