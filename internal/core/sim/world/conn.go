package world

import (
	"errors"
	"fmt"

	"github.com/glasslog/glasslog/internal/core/host"
	"github.com/glasslog/glasslog/internal/core/proto"
)

// sendBuffer is how many one-way requests count as written while a blocked link keeps them.
// Later ones are written only when they arrive, so that their sender can time out.
const sendBuffer = 256

type packetKind uint8

const (
	opening packetKind = iota // from the client
	request
	closing
	reply // from the server
	reset
	refusal
)

type packet struct {
	kind          packetKind
	conn          *conn
	call          *call // of a request or reply
	sent, arrives host.Time
	through       host.Time // when a limited link has carried it
	payload       int       // bytes of record batches
	digest        uint32    // stands for those batches in the trace
}

func (p *packet) bytes() int64 {
	const overhead = 256
	return overhead + int64(p.payload)
}

// way is 0 from the client and 1 from the server.
func (p *packet) way() int {
	if p.kind >= reply {
		return 1
	}
	return 0
}

// conn is a connection. Each end closes by itself, and tells the other over the network.
type conn struct {
	address        string
	out, back      *link // nil if no machine has the address
	client, server *Process
	broken         func(error)
	clientOpen     bool
	serverOpen     bool
	undelivered    int    // requests
	parkedOn       [2]int // packets, by their way
}

// Dial implements host.Env.
func (p *Process) Dial(address string, broken func(error)) host.Conn {
	c := &conn{address: address, client: p, broken: broken, clientOpen: true}
	p.conns = append(p.conns, c)
	target := p.world.addresses[address]
	if target == nil {
		p.After(0, func() { c.fail(errors.New("no such host")) })
		return c
	}
	c.out, c.back = p.world.link(p.machine, target), p.world.link(target, p.machine)
	c.out.send(&packet{kind: opening, conn: c})
	return c
}

// Send implements host.Conn.
func (c *conn) Send(r proto.Request, done func(proto.Response)) {
	if !c.clientOpen || c.out == nil {
		return
	}
	x := &call{conn: c, request: r, done: done}
	p := &packet{kind: request, conn: c, call: x}
	if produce, ok := r.(*proto.ProduceRequest); ok {
		x.request = p.loadProduce(produce)
	}
	c.undelivered++
	c.out.send(p)
	if proto.OneWay(r) && (!c.out.blocked() || c.server != nil && c.undelivered <= sendBuffer) {
		x.written()
	}
}

// Close implements host.Conn.
func (c *conn) Close() {
	if !c.closeClient() || c.out == nil {
		return
	}
	if c.server == nil && c.out.cut {
		// The other side never heard of this connection, and now never will.
		c.out.drop(func(p *packet) bool { return p.conn == c })
		return
	}
	c.out.send(&packet{kind: closing, conn: c})
}

func (c *conn) closeClient() (wasOpen bool) {
	wasOpen, c.clientOpen = c.clientOpen, false
	if wasOpen {
		c.client.forget(c)
	}
	return wasOpen
}

func (c *conn) closeServer() (wasOpen bool) {
	wasOpen, c.serverOpen = c.serverOpen, false
	if wasOpen {
		c.server.forget(c)
	}
	return wasOpen
}

func (c *conn) hangUp() {
	if c.closeServer() {
		c.back.send(&packet{kind: reset, conn: c})
	}
}

func (c *conn) fail(why error) {
	if c.closeClient() {
		c.broken(fmt.Errorf("connection to %s: %w", c.address, why))
	}
}

// arrive takes a packet off link l.
func (c *conn) arrive(l *link, p *packet) {
	switch p.kind {
	case opening:
		c.accept(l.to.process)
	case request:
		c.undelivered--
		if !c.serverOpen || l.catch(p) {
			return
		}
		l.world.trace.delivery(l.world.now, l, p)
		if proto.OneWay(p.call.request) {
			p.call.written()
		}
		c.server.receive(func() { c.server.Handler.Handle(p.call) })
	case closing:
		c.closeServer()
	case reply:
		if c.clientOpen && !l.catch(p) {
			l.world.trace.delivery(l.world.now, l, p)
			c.client.receive(p.call.finish)
		}
	case reset:
		if c.clientOpen {
			c.client.receive(func() { c.fail(errors.New("closed by the other side")) })
		}
	case refusal:
		if c.clientOpen {
			c.client.receive(func() { c.fail(host.ErrRefused) })
		}
	}
}

func (c *conn) accept(listener *Process) {
	if listener == nil || listener.Handler == nil {
		c.back.send(&packet{kind: refusal, conn: c})
		return
	}
	c.server, c.serverOpen = listener, true
	listener.conns = append(listener.conns, c)
}

// call is one request and its reply.
type call struct {
	conn     *conn
	request  proto.Request
	response proto.Response
	done     func(proto.Response)
	answered bool
	reported bool // a one-way request's sender knows that it is written
}

// Request implements host.Call.
func (x *call) Request() proto.Request { return x.request }

// From implements host.Call.
func (x *call) From() string { return x.conn.client.machine.name }

// Reply implements host.Call.
func (x *call) Reply(response proto.Response) {
	if x.answered {
		panic("a " + x.request.API().Name + " request was answered twice")
	}
	x.answered = true
	if observe := x.conn.server.OnReply; observe != nil {
		observe(x.request, response)
	}
	if proto.OneWay(x.request) || !x.conn.serverOpen {
		return
	}
	p := &packet{kind: reply, conn: x.conn, call: x}
	var err error
	if x.response, err = p.loadResponse(response); err != nil {
		x.conn.hangUp()
		return
	}
	x.conn.back.send(p)
}

// Spent implements host.Call. It takes the batches away, so that a later use of them shows.
func (x *call) Spent() {
	if write, ok := x.request.(*proto.ProduceRequest); ok {
		for i := range write.Partitions {
			write.Partitions[i].Batch = nil
		}
	}
}

// Hangup implements host.Call.
func (x *call) Hangup() { x.conn.hangUp() }

func (x *call) written() {
	if !x.reported {
		x.reported = true
		x.conn.client.After(0, x.finish)
	}
}

func (x *call) finish() {
	if x.conn.clientOpen {
		x.done(x.response)
	}
}
