// Package proto is the engine's vocabulary: its requests, responses and error codes.
//
// The simulator passes these values as they are and the msgpack protocol carries them under
// the names in their tags. A released tag keeps its name and meaning; fields may be added.
// A pointer field is optional.
package proto

// Request is a pointer to one of the request types.
type Request interface {
	API() *API
}

// Response is a pointer to one of the response types. Each embeds a Status, which fails
// when the request as a whole is refused.
type Response interface {
	Outcome() *Status
}

// Route says who may send a request and which machine serves it.
type Route uint8

// The routes.
const (
	ClientToBroker Route = iota
	NodeToBroker
	NodeToController
)

// API is one kind of request.
type API struct {
	Name        string
	Route       Route
	NewRequest  func() Request
	NewResponse func() Response
}

func define[Q, R any](name string, route Route) *API {
	return &API{
		Name:        name,
		Route:       route,
		NewRequest:  func() Request { return any(new(Q)).(Request) },
		NewResponse: func() Response { return any(new(R)).(Response) },
	}
}

// Refuse returns the response that refuses the whole of request.
func Refuse(request Request, status Status) Response {
	response := request.API().NewResponse()
	*response.Outcome() = status
	return response
}

// OneWay reports whether request gets no response.
func OneWay(request Request) bool {
	switch request := request.(type) {
	case *ProduceRequest:
		return request.Acks == AcksNone
	case *RaftRequest:
		return true
	}
	return false
}
