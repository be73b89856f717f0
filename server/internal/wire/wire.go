// Package wire turns the engine's requests and responses into frames of the msgpack
// protocol, and back. docs/protocol.md is its specification.
//
// Decoding trusts nothing: lengths and depth are checked against the frame first, integers
// against their field's range, and the memory that a frame decodes into against its size.
// Decoded batches and byte strings alias the frame, so they last only as long as it does.
package wire

import (
	"errors"
	"fmt"
	"reflect"

	"github.com/glasslog/glasslog/internal/core/proto"
)

// A connection opens with Magic and then the Version byte.
const (
	Magic   = "GLOG"
	Version = 1
)

// The limits on one frame.
const (
	MaxRequestBytes  = 100 << 20 // Kafka's socket.request.max.bytes
	MaxResponseBytes = 256 << 20
	maxDepth         = 32
	maxListItems     = 250_000
	maxStringBytes   = 1<<15 - 1 // in a request; Kafka's own limit

	// A header may decode into decodedPerByte times its size, within these bounds.
	decodedPerByte  = 32
	minDecodedBytes = 64 << 10
	maxDecodedBytes = 128 << 20

	// Serving and answering a list's item takes about this many times its own size.
	workPerByte = 6
)

// Header is what a frame says about its body.
type Header struct {
	// ID pairs a response with its request.
	ID  uint64 `msgpack:"id"`
	API string `msgpack:"api,omitempty"`
	// Raw asks for fetched records as batches, not as plain records.
	Raw bool `msgpack:"raw,omitempty"`
}

// Frame is a well-formed frame whose body has not been decoded yet.
type Frame struct {
	Header
	// Reserve, if set, is asked before Request takes much memory.
	Reserve func(bytes int) error
	body    []byte // one msgpack value, or nothing
	batches []byte
}

// encoded is a msgpack value that is checked but left as it is.
type encoded []byte

type envelope struct {
	Header `msgpack:",inline"`
	Body   encoded `msgpack:"body"`
}

// Parse checks the structure of a frame, given without its length prefix.
func Parse(data []byte) (Frame, error) {
	if len(data) == 0 {
		return Frame{}, errors.New("the frame is empty")
	}
	var e envelope
	d := newDecoder(data, nil)
	if err := d.value(reflect.ValueOf(&e).Elem()); err != nil {
		return Frame{}, err
	}
	return Frame{Header: e.Header, body: e.Body, batches: data[d.position():]}, nil
}

// Request decodes the frame as a request. Plain records without a timestamp get nowMs.
// The error is a *proto.Error.
func (f *Frame) Request(nowMs int64) (proto.Request, error) {
	api := apiNamed(f.API)
	switch {
	case f.API == "":
		return nil, &proto.Error{Code: proto.InvalidRequest, Message: `malformed request: it has no "api"`}
	case api == nil:
		return nil, &proto.Error{Code: proto.UnsupportedVersion, Message: fmt.Sprintf("unknown api %.64q", f.API)}
	}
	request := api.NewRequest()
	d := newDecoder(f.body, f.batches)
	d.nowMs, d.maxString, d.reserve = nowMs, maxStringBytes, f.Reserve
	err := d.body(request)
	if err == nil {
		err = d.settle()
	}
	if err == nil {
		err = admit(request)
	}
	if err != nil {
		return nil, &proto.Error{Code: proto.InvalidRequest, Message: fmt.Sprintf("malformed %s request: %v", api.Name, err)}
	}
	return request, nil
}

// Response decodes the frame as the response to request. It refuses one that does not fit
// the request, so that callers can pair results with what they asked by position.
func (f *Frame) Response(request proto.Request) (proto.Response, error) {
	api := request.API()
	if f.API != api.Name {
		return nil, fmt.Errorf("a %s request was answered as %.64q", api.Name, f.API)
	}
	response := api.NewResponse()
	err := newDecoder(f.body, f.batches).body(response)
	if err == nil {
		err = checkShape(request, response)
	}
	if err != nil {
		return nil, fmt.Errorf("malformed %s response: %w", api.Name, err)
	}
	return response, nil
}

// Refusal returns the error that the frame carries, if any.
func (f *Frame) Refusal() error {
	var status proto.Status
	if err := newDecoder(f.body, nil).body(&status); err != nil {
		return err
	}
	return status.Err()
}

func apiNamed(name string) *proto.API {
	for _, api := range proto.APIs {
		if api.Name == name {
			return api
		}
	}
	if name == loginAPI.Name {
		return loginAPI
	}
	return nil
}
