package broker

import (
	"github.com/glasslog/glasslog/internal/core/proto"
)

// askSelf is host.Ask without a connection: a broker need not be able to reach the address
// that it advertises. The request and the response are each an input of their own.
func askSelf[R proto.Response](b *Broker, request proto.Request, done func(R, error)) {
	call := &selfCall{request: request, reply: func(response proto.Response) {
		b.env.After(0, func() { done(response.(R), response.Outcome().Err()) })
	}}
	b.env.After(0, func() { b.Handle(call) })
}

type selfCall struct {
	request proto.Request
	reply   func(proto.Response)
}

func (c *selfCall) Request() proto.Request        { return c.request }
func (c *selfCall) From() string                  { return "" }
func (c *selfCall) Reply(response proto.Response) { c.reply(response) }
func (c *selfCall) Spent()                        {}
func (c *selfCall) Hangup() {
	c.reply(proto.Refuse(c.request, proto.Status{Code: proto.NetworkException}))
}
