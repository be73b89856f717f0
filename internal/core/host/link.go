package host

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/glasslog/glasslog/internal/core/proto"
)

// ErrTimeout is wrapped by the error of a request that was not answered in time.
var ErrTimeout = errors.New("no reply")

// Link is a connection that gives each request a deadline and redials when next used.
// As in Kafka's clients, one request that times out closes the connection and fails them all.
type Link struct {
	env     Env
	address string
	conn    Conn
	waiting []*exchange // in the order sent
}

type exchange struct {
	deadline Timer
	done     func(proto.Response, error)
}

// NewLink returns a link to address. It connects on the first call.
func NewLink(env Env, address string) *Link {
	return &Link{env: env, address: address}
}

// Address is where the link leads.
func (l *Link) Address() string { return l.address }

// InFlight counts the requests that await a reply.
func (l *Link) InFlight() int { return len(l.waiting) }

// Call sends request and calls done once, later. After an error the request may or may not
// have been carried out. A one-way request is done, with a nil response, once written.
func (l *Link) Call(request proto.Request, timeout time.Duration, done func(proto.Response, error)) {
	if l.conn == nil {
		l.conn = l.env.Dial(l.address, l.Fail)
	}
	x := &exchange{done: done}
	x.deadline = l.env.After(timeout, func() {
		l.Fail(fmt.Errorf("%w from %s within %s", ErrTimeout, l.address, timeout))
	})
	l.waiting = append(l.waiting, x)
	l.conn.Send(request, func(response proto.Response) {
		x.deadline.Stop()
		at := slices.Index(l.waiting, x)
		l.waiting = slices.Delete(l.waiting, at, at+1)
		done(response, nil)
	})
}

// Close drops the connection and forgets the requests on it, whose callbacks never run.
// The link can be used again.
func (l *Link) Close() {
	if l.conn != nil {
		l.conn.Close()
		l.conn = nil
	}
	for _, x := range l.waiting {
		x.deadline.Stop()
	}
	l.waiting = nil
}

// Fail drops the connection and ends the requests on it with err, at once.
func (l *Link) Fail(err error) {
	failed := l.waiting
	l.Close()
	for _, x := range failed {
		x.done(nil, err)
	}
}

// Ask is Link.Call for a response of type R. A refusal of the whole request, which is the
// response's own Status, arrives as a *proto.Error beside the response.
func Ask[R proto.Response](l *Link, request proto.Request, timeout time.Duration, done func(R, error)) {
	l.Call(request, timeout, func(response proto.Response, err error) {
		typed, _ := response.(R)
		if response != nil {
			err = response.Outcome().Err()
		}
		done(typed, err)
	})
}
