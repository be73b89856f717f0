package wire

import (
	"bytes"
	"errors"
	"math/rand/v2"
	"reflect"
	"testing"

	"github.com/vmihailenco/msgpack/v5"

	"github.com/glasslog/glasslog/internal/core/proto"
	"github.com/glasslog/glasslog/internal/fuzztest"
)

// A frame that is accepted is msgpack to the library too, and what it decodes into is written
// and read again with no change.
func FuzzFrames(f *testing.F) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, api := range append([]*proto.API{loginAPI}, proto.APIs...) {
		for _, message := range filledMessages(api, random) {
			f.Add(framed(f, api, message))
		}
	}
	f.Add(pack(f, object{"id": 1.0, "api": "produce", "later": list{nil, object{"a": 2.5}}, "body": object{"partitions": list{
		object{"topic": "t", "records": list{object{"key": "k", "timestamp": 5, "headers": list{object{"key": "h"}}}}},
	}}}))
	f.Add(append([]byte("\x81\xa4body"), bytes.Repeat([]byte{0x91}, 40)...))
	f.Add([]byte("\x82\xa3api\xa8metadata\xa4body\x81\xa6topics\xdd\x7f\xff\xff\xff"))
	f.Fuzz(func(t *testing.T, data []byte) {
		var (
			frame   Frame
			request proto.Request
			err     error
		)
		fuzztest.Within(t, 4*decodedPerByte*len(data), func() {
			if frame, err = Parse(data); err == nil {
				request, err = frame.Request(1234)
				if _, typed := errors.AsType[*proto.Error](err); err != nil && !typed {
					t.Errorf("the refusal has no code: %v", err)
				}
			}
		})
		api := apiNamed(frame.API)
		if api == nil {
			return
		}
		source := bytes.NewReader(data)
		if err := msgpack.NewDecoder(source).Skip(); err != nil || source.Len() != len(frame.batches) {
			t.Fatalf("the library leaves %d bytes after the header, not %d: %v", source.Len(), len(frame.batches), err)
		}
		if err == nil {
			wantStable(t, api, request)
		} else {
			request = api.NewRequest()
		}
		_, _ = frame.Response(request) // whose check of the shape must not panic
		if response := api.NewResponse(); newDecoder(frame.body, frame.batches).body(response) == nil {
			wantStable(t, api, response)
		}
	})
}

// wantStable compares bytes, since writing mends a string that is not UTF-8.
func wantStable(t *testing.T, api *proto.API, message any) {
	t.Helper()
	written := framed(t, api, message)
	again := reflect.New(reflect.TypeOf(message).Elem()).Interface()
	frame, err := Parse(written)
	if err == nil {
		err = newDecoder(frame.body, frame.batches).body(again)
	}
	if err != nil || !bytes.Equal(framed(t, api, again), written) {
		t.Fatalf("%+v came back as %+v, %v", message, again, err)
	}
}
