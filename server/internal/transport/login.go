package transport

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/glasslog/glasslog/internal/core/host"
	"github.com/glasslog/glasslog/internal/core/proto"
	"github.com/glasslog/glasslog/server/internal/auth"
	"github.com/glasslog/glasslog/server/internal/kafka"
	"github.com/glasslog/glasslog/server/internal/wire"
)

// login is a connection's way to a principal. It belongs to the connection's reader.
type login struct {
	deadline time.Time
	timer    *time.Timer // ends a connection that must log in and has not
	exchange *auth.Login // of the msgpack protocol
	done     bool
}

// expectLogin bounds what a caller can hold before it logs in. An address with too many such
// connections loses its oldest, so that it can keep out neither others nor its own later ones.
func (c *inbound) expectLogin() {
	s := c.server
	c.login.deadline = time.Now().Add(s.Limits.Login * 9 / 10) // leaves time to say why
	if !c.caller.Nobody() {
		return
	}
	c.login.timer = time.AfterFunc(s.Limits.Login, func() { c.finish(fmt.Errorf("the connection did not log in within %s", s.Limits.Login)) })
	source := auth.Source(c.remote())
	var oldest *inbound
	s.mutex.Lock()
	waiting := append(s.strangers[source], c)
	if len(waiting) > s.Limits.Strangers {
		oldest = waiting[0]
		waiting = slices.Delete(waiting, 0, 1)
	}
	s.strangers[source] = waiting
	s.mutex.Unlock()
	if oldest != nil {
		oldest.warn("closed a connection, as too many from its address have yet to log in", "limit", s.Limits.Strangers)
		oldest.drop()
	}
}

// stopExpecting undoes expectLogin. It may be called more than once.
func (c *inbound) stopExpecting() {
	if c.login.timer == nil {
		return
	}
	c.login.timer.Stop()
	c.login.timer = nil
	s, source := c.server, auth.Source(c.remote())
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.strangers[source] = slices.DeleteFunc(s.strangers[source], func(other *inbound) bool { return other == c }); len(s.strangers[source]) == 0 {
		delete(s.strangers, source)
	}
}

// frameLimit is the size of the largest frame that the caller may send now.
func (c *inbound) frameLimit() int {
	if c.caller.Nobody() {
		return c.server.Limits.LoginBytes
	}
	return c.server.Limits.RequestBytes
}

// loginContext ends when it is too late to log in, or nobody is left to tell.
func (c *inbound) loginContext() (context.Context, context.CancelFunc) {
	return context.WithDeadline(c.alive, c.login.deadline)
}

// concludeStep takes the outcome of one step of either protocol, before the caller hears of it. An error ends the connection.
func (c *inbound) concludeStep(exchange *auth.Login, p *auth.Principal, err error) error {
	if err != nil {
		c.warn("a login failed", "user", exchange.User(), "cause", err)
		return errLoginFailed
	}
	if p != nil {
		c.caller, c.login.done = p, true
		c.stopExpecting()
	}
	return nil
}

// errLoginFailed ends a connection that has been told the cause.
var errLoginFailed = errors.New("the login failed")

// logIn serves one step of the msgpack protocol's login.
func (x *call) logIn(request *wire.LoginRequest) (err error) {
	c, l := x.conn, &x.conn.login
	var p *auth.Principal
	response := &wire.LoginResponse{}
	if l.done {
		err = errors.New("Authentication failed: the connection has logged in already.")
	} else if l.exchange == nil {
		l.exchange, err = c.server.Authority.Begin(request.Mechanism, c.remote())
	}
	if err == nil {
		ctx, cancel := c.loginContext()
		defer cancel()
		response.Data, p, err = l.exchange.Step(ctx, request.Data)
	}
	response.Status, response.Done = proto.StatusOf(err, proto.AuthenticationFailed), p != nil
	err = c.concludeStep(l.exchange, p, err)
	x.respond(response)
	return err
}

// logIn serves a frame of Kafka's protocol from a caller who has yet to log in.
func (c *kafkaConn) logIn(frame []byte, bytes int) error {
	if c.sasl == nil {
		c.sasl = &kafka.Login{Authority: c.server.Authority, Remote: c.remote()}
	}
	ctx, cancel := c.loginContext()
	defer cancel()
	response, p, err := c.sasl.Step(ctx, frame)
	err = c.concludeStep(c.sasl.Exchange, p, err)
	c.enqueue(&kafkaReply{response, bytes})
	return err
}

// screen checks a call against the caller's rights. It returns nil if that has answered it.
func (c *inbound) screen(call host.Call) host.Call {
	api := call.Request().API()
	allowed, refusal := c.caller.Screen(call)
	if refusal.Failed() {
		c.warn("denied a request", "user", c.caller.Name(), "api", api.Name, "cause", refusal.Err())
	}
	if refusal.Code == proto.AuthenticationFailed && !c.caller.Nobody() {
		c.finish(nil) // its login has ended
	}
	return allowed
}

// logIn does the client's side of the login, if there is to be one.
func (c *Outbound) logIn(r *frameReader, w *frameWriter) error {
	var lost error // as against a refusal, it may not last
	err := c.Credentials.LogIn(func(mechanism string, message []byte) ([]byte, error) {
		response, err := exchangeLogin(r, w, &wire.LoginRequest{Mechanism: mechanism, Data: message})
		if lost = err; err != nil {
			return nil, err
		}
		if response.Code == proto.UnsupportedVersion {
			return nil, errors.New("Authentication failed: the node is of a version that has no logins.")
		}
		return response.Data, response.Err()
	})
	if err == nil || lost != nil {
		return err
	}
	return &proto.Error{Code: proto.AuthenticationFailed, Message: err.Error()}
}

func exchangeLogin(r *frameReader, w *frameWriter, request *wire.LoginRequest) (*wire.LoginResponse, error) {
	const id = 1 // other requests wait until it is free again
	encoded, err := w.encoder.Encode(wire.Header{ID: id, API: request.API().Name}, request, wire.MaxRequestBytes)
	if err == nil {
		err = errors.Join(w.write(encoded), w.flush())
	}
	if err != nil {
		return nil, err
	}
	frame, _, err := nextFrame(r)
	if err != nil {
		return nil, err
	}
	if frame.ID != id {
		return nil, farewellOf(&frame)
	}
	response, err := frame.Response(request)
	if err != nil {
		return nil, err
	}
	return response.(*wire.LoginResponse), nil
}
