// Package kafka adapts Kafka's wire protocol to the engine's requests. It decides nothing: it
// regroups fields, and words errors as each version of an API expects them.
//
// It does no I/O. A connection hands it frames, and gives it a way to ask the broker.
package kafka

import (
	"encoding/binary"
	"errors"
	"fmt"
	"reflect"

	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/glasslog/glasslog/internal/core/kbin"
	"github.com/glasslog/glasslog/internal/core/proto"
	"github.com/glasslog/glasslog/server/internal/auth"
	"github.com/glasslog/glasslog/server/internal/wire"
)

const (
	// maxBodyBytes limits every request but Produce. Serving one can take workPerByte times as much.
	maxBodyBytes = 2 << 20
	workPerByte  = 32
)

// Request is a frame whose header has been read.
type Request struct {
	// Reserve is asked before memory is taken for the request. By default it allows any amount.
	Reserve func(bytes int) error
	// Caller is whose rights are reported to a client that asks. By default that is nobody.
	Caller *auth.Principal

	api         *api
	version     int16
	correlation int32
	clientID    string
	flexible    bool
	body        []byte
}

// Response is a frame to send, in parts. It is empty if there is nothing to send.
type Response []wire.Encoded

// Asker gets the broker's response to a request, or nil if the connection has to end.
type Asker func(proto.Request) proto.Response

// ErrUnavailable means that the broker is starting or stopping. Kafka would not be listening
// then, so the connection is simply closed, and the client tries another broker.
var ErrUnavailable = errors.New("the broker is not serving")

// Parse reads the header of a frame, given without its length. After an error Kafka closes
// the connection, as no response could be understood.
func Parse(frame []byte) (*Request, error) {
	r := reader{Reader: kbin.NewReader(frame)}
	key := kmsg.Key(r.Int16())
	request := &Request{api: apiFor(key), version: r.Int16(), correlation: r.Int32(), Caller: auth.Nobody}
	request.Reserve = func(int) error { return nil }
	switch {
	case r.Err() != nil:
		return nil, fmt.Errorf("a frame of %d bytes is too short for a Kafka request", len(frame))
	case request.api == nil:
		return nil, fmt.Errorf("the Kafka API with key %d (%s) is not served", key, key.Name())
	case !request.supported() && key == kmsg.ApiVersions:
		return request, nil
	case !request.supported():
		return nil, fmt.Errorf("%s is served in versions %d to %d", request, request.api.min, request.api.max)
	}
	request.clientID = r.Text()
	request.flexible = request.message().IsFlexible()
	r.flexible = request.flexible
	if r.skipTags(); r.Err() != nil {
		return nil, fmt.Errorf("the header of %s is malformed: %w", request, r.Err())
	}
	request.body = frame[len(frame)-r.Left():]
	return request, nil
}

func (r *Request) String() string { return fmt.Sprintf("%s v%d", r.api.key.Name(), r.version) }

func (r *Request) supported() bool { return r.version >= r.api.min && r.version <= r.api.max }

func (r *Request) message() kmsg.Request {
	message := r.api.key.Request()
	message.SetVersion(r.version)
	return message
}

// IsProduce reports whether the request is for Produce rather than Serve.
func (r *Request) IsProduce() bool { return r.api.key == kmsg.Produce }

// Serve answers any request but Produce, and blocks for as long as ask does.
func (r *Request) Serve(ask Asker) (Response, error) {
	if !r.supported() {
		// A client that is ahead of us finds out here, in the one form that all can read.
		r.version = 0
		return r.respond(versions(proto.UnsupportedVersion)), nil
	}
	message, err := r.decode()
	if err != nil {
		return nil, err
	}
	x := &exchange{Request: r, asker: ask}
	response := r.api.serve(x, message)
	if x.unavailable {
		return nil, ErrUnavailable
	}
	return response, nil
}

func (r *Request) decode() (kmsg.Request, error) {
	if len(r.body) > maxBodyBytes {
		return nil, fmt.Errorf("%s has %d bytes, which is above the limit of %d", r, len(r.body), maxBodyBytes)
	}
	if err := r.Reserve(workPerByte * len(r.body)); err != nil {
		return nil, err
	}
	message := r.message()
	if err := message.ReadFrom(r.body); err != nil {
		return nil, fmt.Errorf("%s is malformed: %w", r, err)
	}
	if len(r.body) > kbin.MaxString && hasLongString(reflect.ValueOf(message)) {
		return nil, fmt.Errorf("%s has a string above the limit of %d bytes", r, kbin.MaxString)
	}
	return message, nil
}

// hasLongString finds what compact encoding can carry, but Kafka refuses.
func hasLongString(v reflect.Value) bool {
	switch v.Kind() {
	case reflect.String:
		return v.Len() > kbin.MaxString
	case reflect.Pointer:
		return hasLongString(v.Elem())
	case reflect.Slice:
		for i := 0; i < v.Len() && v.Type().Elem().Kind() != reflect.Uint8; i++ {
			if hasLongString(v.Index(i)) {
				return true
			}
		}
	case reflect.Struct:
		for i := range v.NumField() {
			if hasLongString(v.Field(i)) {
				return true
			}
		}
	default:
	}
	return false
}

// header starts a response, with room for its length.
func (r *Request) header() []byte {
	head := binary.BigEndian.AppendUint32(make([]byte, wire.PrefixSize, 256), uint32(r.correlation))
	if r.flexible && r.api.key != kmsg.ApiVersions {
		head = append(head, 0) // no tags
	}
	return head
}

func (r *Request) respond(message kmsg.Response) Response {
	message.SetVersion(r.version)
	return Response{{Head: message.AppendTo(r.header())}}.sized()
}

func (r Response) sized() Response {
	size := -wire.PrefixSize
	for _, part := range r {
		size += len(part.Head)
		for i := range part.Batches {
			size += part.Batches[i].Len()
		}
	}
	binary.BigEndian.PutUint32(r[0].Head, uint32(size))
	return r
}

// Weight is about how much memory the response holds.
func (r Response) Weight() int { return wire.Weight([]wire.Encoded(r)) }

// exchange is one request being served.
type exchange struct {
	*Request
	asker       Asker
	unavailable bool
}

// ask never returns nil, so that a handler can run to its end whatever happens.
func ask[R proto.Response](x *exchange, request proto.Request) R {
	var response proto.Response
	if !x.unavailable {
		response = x.asker(request)
	}
	if response == nil || notServing(response) {
		x.unavailable = true
		response = proto.Refuse(request, proto.Status{Code: proto.BrokerNotAvailable})
	}
	return response.(R)
}

// notServing includes a login that has ended, which Kafka's clients learn of by connecting again.
func notServing(response proto.Response) bool {
	code := response.Outcome().Code
	return code == proto.LeaderNotAvailable || code == proto.AuthenticationFailed
}
