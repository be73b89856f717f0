package proto

import (
	"errors"
	"fmt"
	"maps"
	"slices"
)

// ErrorCode is one of Kafka's error codes.
type ErrorCode int16

type codeInfo struct {
	name      string
	retriable bool
	text      string
}

const (
	retriable = true
	final     = false
)

// String gives Kafka's name for the code, such as NOT_ENOUGH_REPLICAS.
func (c ErrorCode) String() string {
	if info, ok := codes[c]; ok {
		return info.name
	}
	return fmt.Sprintf("ERROR_%d", int16(c))
}

// ErrorCodes lists the codes in use, in order.
func ErrorCodes() []ErrorCode { return slices.Sorted(maps.Keys(codes)) }

// Retriable reports whether the same request can succeed later.
func (c ErrorCode) Retriable() bool { return codes[c].retriable }

// Status returns the code with a message that names the cause.
func (c ErrorCode) Status(format string, args ...any) Status {
	return Status{Code: c, Message: fmt.Sprintf(format, args...)}
}

// Status is the outcome of a request or of one item in it. The zero value is success.
type Status struct {
	Code ErrorCode `msgpack:"error_code"`
	// Message may be empty, in which case the code's usual text applies.
	Message string `msgpack:"error_message,omitempty"`
}

// Outcome makes every struct that embeds a Status a Response.
func (s *Status) Outcome() *Status { return s }

// Failed reports whether the status is an error.
func (s *Status) Failed() bool { return s.Code != NoError }

// Err returns nil or an *Error.
func (s *Status) Err() error {
	if !s.Failed() {
		return nil
	}
	return &Error{Code: s.Code, Message: s.Message}
}

// Error is a failed Status.
type Error struct {
	Code    ErrorCode
	Message string
}

func (e *Error) Error() string {
	switch {
	case e.Message != "":
		return e.Message
	case codes[e.Code].text != "":
		return codes[e.Code].text
	}
	return e.Code.String()
}

// StatusOf is the reverse of Status.Err. An error without a code gets otherwise.
func StatusOf(err error, otherwise ErrorCode) Status {
	if err == nil {
		return Status{}
	}
	if coded, ok := errors.AsType[*Error](err); ok {
		return Status{Code: coded.Code, Message: coded.Message}
	}
	return Status{Code: otherwise, Message: err.Error()}
}
