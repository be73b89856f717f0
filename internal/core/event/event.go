// Package event holds what the engine decides, each with its cause and figures.
//
// Events carry no prose: the course words them in the reader's language and the server logs
// their fields. Fields are integers, strings, booleans and slices of them, so that an event
// encodes the same everywhere.
package event

// Event is one decision. It is a struct value from this package.
type Event interface {
	// Kind names the event's type in snake case. Lab scripts count events by it.
	Kind() string
}

// Entry is an event with its time and place.
type Entry struct {
	// AtMs is milliseconds since the run began.
	AtMs int64
	// Source is the process that emitted it, named as in lab scripts.
	Source string
	Event  Event
}
