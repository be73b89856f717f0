package transport

import (
	"fmt"
	"net"
	"time"

	"github.com/glasslog/glasslog/internal/core/host"
	"github.com/glasslog/glasslog/internal/core/proto"
	"github.com/glasslog/glasslog/server/internal/wire"
)

// call is one request of the msgpack protocol. It is a host.Call.
type call struct {
	conn     *inbound
	header   wire.Header
	request  proto.Request // nil if it was malformed
	response proto.Response
	bytes    int // held for it until it is written or given up
	lent     *loan
	answered bool
}

// serve takes one frame of the msgpack protocol, for which bytes are held.
func (c *inbound) serve(data []byte, lent *loan, bytes int) error {
	frame, err := wire.Parse(data)
	if err != nil {
		c.release(bytes, 1)
		return violationf("malformed frame: %w", err)
	}
	x := &call{conn: c, header: frame.Header, bytes: bytes, lent: lent}
	reserve := c.reserver(&x.bytes)
	var short error
	frame.Reserve = func(bytes int) error {
		short = reserve(bytes)
		return short
	}
	if x.request, err = frame.Request(time.Now().UnixMilli()); short != nil {
		c.release(x.bytes, 1)
		return short
	}
	if request, ok := x.request.(*wire.LoginRequest); ok {
		return x.logIn(request)
	}
	if full := c.seat(err == nil && x.ofNode()); full != nil {
		c.release(x.bytes, 1)
		return violation{full}
	}
	if err == nil {
		err = x.dispatch()
	}
	if err != nil {
		x.refuse(err)
	}
	return nil
}

func (x *call) Request() proto.Request { return x.request }
func (x *call) From() string           { return x.conn.From() }
func (x *call) weight() int            { return x.bytes }

// ofNode reports whether this is one node's request to another.
func (x *call) ofNode() bool {
	return x.conn.caller.IsPeer() && x.request.API().Route != proto.ClientToBroker
}

func (x *call) Reply(response proto.Response) {
	if response == nil || proto.OneWay(x.request) {
		x.settle()
		x.conn.release(x.bytes, 1)
		return
	}
	x.respond(response)
}

func (x *call) Spent() { x.bytes -= x.conn.giveBack(x.lent) }

func (x *call) Hangup() {
	x.settle()
	x.conn.finish(nil)
	x.conn.release(x.bytes, 1)
}

// dispatch passes the call to the loop of the machine that serves it.
func (x *call) dispatch() error {
	server := x.conn.server
	x.conn.hurry(x.request)
	if fetch, ok := x.request.(*proto.FetchRequest); ok && !x.header.Raw {
		// Its batches will be read into memory.
		fetch.MaxBytes = min(fetch.MaxBytes, int32(server.Limits.PlainBytes))
	}
	allowed := x.conn.screen(x)
	if allowed == nil {
		return nil
	}
	machine, err := server.machineFor(x.request.API())
	if err != nil {
		return err
	}
	server.check(allowed.Request())
	if _, produce := x.request.(*proto.ProduceRequest); !produce && !x.ofNode() {
		x.handleInTurn(machine, allowed)
	} else if !machine.Post(func() { machine.Handler.Handle(allowed) }) {
		x.Hangup()
	}
	return nil
}

// handleInTurn waits until the call has had its turn. A small request can cost the loop and the disk
// much, so a caller that has sent a hundred gets no more turns than one that has sent one.
func (x *call) handleInTurn(machine Machine, allowed host.Call) {
	taken := make(chan struct{})
	if !machine.PostTurn(func() { machine.Handler.Handle(allowed) }, func() { close(taken) }) {
		x.Hangup()
		return
	}
	select {
	case <-taken:
	case <-x.conn.server.closing:
	}
}

// refuse answers a request that reached no machine. If it was one that gets no response, the
// only way to tell the caller is to end the connection.
func (x *call) refuse(cause error) {
	if x.request != nil && proto.OneWay(x.request) {
		x.conn.finish(cause)
		x.Hangup()
		return
	}
	x.conn.warn("refused a request", "cause", cause)
	status := proto.StatusOf(cause, proto.InvalidRequest)
	x.respond(&status)
}

func (x *call) respond(response proto.Response) {
	x.settle()
	weight := wire.Weight(response)
	if err := x.conn.count(weight); err != nil {
		x.conn.finish(err)
	} else {
		x.response, x.bytes = response, x.bytes+weight
	}
	x.conn.owe(x.response, 1)
	x.conn.enqueue(x)
}

func (x *call) settle() {
	if x.answered {
		panic(fmt.Sprintf("transport: a %s request was answered twice", x.header.API))
	}
	x.answered = true
	x.lent.repay()
}

func (x *call) writeTo(w *frameWriter) error {
	defer x.conn.owe(x.response, -1)
	fetched, ok := x.response.(*proto.FetchResponse)
	if !ok || x.header.Raw {
		frame, err := x.encode(w, x.response)
		if err != nil {
			return err
		}
		return w.write(frame)
	}
	frame, err := x.encodePlain(w, fetched)
	if err != nil {
		return err
	}
	defer x.conn.release(cap(frame.Head), 0)
	return w.write(frame)
}

// encodePlain reserves the frame's memory before it lets another fetch be unpacked.
func (x *call) encodePlain(w *frameWriter, fetched *proto.FetchResponse) (wire.Encoded, error) {
	server := x.conn.server
	server.unpacking <- struct{}{}
	defer func() { <-server.unpacking }()
	if x.conn.is(dropped) {
		return wire.Encoded{}, net.ErrClosed
	}
	plain, err := wire.Plain(x.request.(*proto.FetchRequest), fetched, server.Codecs, server.Limits.PlainBytes)
	if err != nil {
		return wire.Encoded{}, err
	}
	frame, err := x.encode(w, plain)
	if err == nil {
		err = x.conn.reserve(cap(frame.Head))
	}
	return frame, err
}

func (x *call) encode(w *frameWriter, body any) (wire.Encoded, error) {
	header := wire.Header{ID: x.header.ID, API: x.header.API}
	frame, err := w.encoder.Encode(header, body, wire.MaxResponseBytes)
	if err != nil {
		status := proto.InvalidRequest.Status("the response is too large, so ask for less: %v", err)
		return w.encoder.Encode(header, &status, wire.MaxResponseBytes)
	}
	return frame, nil
}
