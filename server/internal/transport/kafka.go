package transport

import (
	"errors"
	"net"
	"sync"

	"github.com/glasslog/glasslog/internal/core/proto"
	"github.com/glasslog/glasslog/server/internal/kafka"
	"github.com/glasslog/glasslog/server/internal/wire"
)

// kafkaConn is an inbound connection that speaks Kafka's protocol.
//
// Kafka serves a connection's requests one at a time, and clients rely on that for the order of
// both effects and replies. Here too, except that Produce requests overlap one another: they
// reach the loop in order, and only their replies need to be put back in line.
type kafkaConn struct {
	*inbound
	line []*production // not yet handed to the writer; guarded by the connection's mutex
	// answering keeps replies in line, which come from the loop and, if refused, from the reader.
	answering sync.Mutex
	sasl      *kafka.Login
}

// serve takes one frame, for which bytes are held.
func (c *kafkaConn) serve(frame []byte, lent *loan, bytes int) error {
	err := c.seat(false)
	if err == nil && c.server.Broker.Handler == nil {
		err = errors.New("this node is only a controller, and Kafka's clients must connect to a broker")
	}
	var request *kafka.Request
	if err == nil && c.caller.Nobody() {
		return c.logIn(frame, bytes)
	} else if err == nil {
		request, err = kafka.Parse(frame)
	}
	switch {
	case err != nil:
		c.release(bytes, 1)
	case request.IsProduce():
		err = c.produce(request, lent, bytes)
	default:
		err = c.answer(request, bytes)
	}
	if err == nil || errors.Is(err, kafka.ErrUnavailable) || errors.Is(err, net.ErrClosed) {
		return err
	}
	return violation{err}
}

func (c *kafkaConn) answer(request *kafka.Request, bytes int) error {
	c.awaitTurn()
	work := 0
	request.Reserve, request.Caller = c.reserver(&work), c.caller
	response, err := request.Serve(c.ask)
	if c.release(work, 0); err == nil {
		weight := response.Weight()
		if err = c.count(weight); err == nil {
			bytes += weight
		}
	}
	if err != nil {
		c.release(bytes, 1)
		return err
	}
	c.enqueue(&kafkaReply{response, bytes})
	return nil
}

// awaitTurn waits until the requests before the current one are through.
func (c *kafkaConn) awaitTurn() {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	for c.state == open && c.inFlight > 1 {
		c.room.Wait()
	}
}

func (c *kafkaConn) ask(request proto.Request) proto.Response {
	c.hurry(request)
	x := &question{inbound: c.inbound, request: request, answer: make(chan proto.Response, 1)}
	allowed := c.screen(x)
	if broker := c.server.Broker; allowed != nil && (!c.is(open) || !broker.Post(func() { broker.Handler.Handle(allowed) })) {
		return nil
	}
	select {
	case response := <-x.answer:
		return response
	case <-c.server.closing:
		return nil
	}
}

// question is a host.Call that the connection's reader waits for.
type question struct {
	*inbound
	request proto.Request
	answer  chan proto.Response
}

func (x *question) Request() proto.Request        { return x.request }
func (x *question) Reply(response proto.Response) { x.answer <- response }
func (x *question) Spent()                        {}
func (x *question) Hangup()                       { x.answer <- nil }

type kafkaReply struct {
	response kafka.Response
	bytes    int
}

func (r *kafkaReply) weight() int { return r.bytes }

func (r *kafkaReply) writeTo(w *frameWriter) error {
	for _, part := range r.response {
		if err := w.write(part); err != nil {
			return err
		}
	}
	return nil
}

// production is a Produce request. It is a host.Call.
type production struct {
	*kafkaConn
	produce  *kafka.Production
	lent     *loan
	bytes    int
	response proto.Response
}

func (c *kafkaConn) produce(request *kafka.Request, lent *loan, bytes int) error {
	request.Reserve = c.reserver(&bytes)
	produce, err := request.Produce()
	if err != nil {
		c.release(bytes, 1)
		return err
	}
	x := &production{kafkaConn: c, produce: produce, lent: lent, bytes: bytes}
	if !proto.OneWay(x.Request()) {
		c.mutex.Lock()
		c.line = append(c.line, x)
		c.mutex.Unlock()
	}
	allowed := c.screen(x)
	if allowed == nil {
		return nil
	}
	c.server.check(allowed.Request())
	if broker := c.server.Broker; !broker.Post(func() { broker.Handler.Handle(allowed) }) {
		x.Hangup()
		return net.ErrClosed
	}
	return nil
}

func (x *production) Request() proto.Request { return &x.produce.Request }

func (x *production) Spent() { x.bytes -= x.giveBack(x.lent) }

func (x *production) Hangup() {
	x.finish(nil)
	x.Reply(&proto.ProduceResponse{}) // which a finished connection only counts off
}

func (x *production) Reply(response proto.Response) {
	x.lent.repay()
	if proto.OneWay(x.Request()) {
		x.release(x.bytes, 1)
		return
	}
	x.answering.Lock()
	defer x.answering.Unlock()
	x.mutex.Lock()
	x.response = response
	var due []*production
	for len(x.line) > 0 && x.line[0].response != nil {
		due = append(due, x.line[0])
		x.line[0], x.line = nil, x.line[1:]
	}
	x.mutex.Unlock()
	for _, answered := range due {
		x.enqueue(answered)
	}
}

func (x *production) weight() int { return x.bytes }

func (x *production) writeTo(w *frameWriter) error {
	response, err := x.produce.Respond(x.response)
	if err != nil {
		return errors.Join(err, w.flush()) // the replies before it still count
	}
	return (&kafkaReply{response: response}).writeTo(w)
}

// misdirected recognises the opening of a protocol that this port does not speak. Read as the
// length of a Kafka frame, each would only give a puzzling complaint about size.
func misdirected(opening []byte) error {
	switch string(opening[:wire.PrefixSize]) {
	case "GET ", "POST", "HEAD", "PUT ":
		return errors.New("the client speaks HTTP, and this is the broker's port")
	}
	if opening[0] == 0x16 && opening[1] == 0x03 {
		return errors.New("the client speaks TLS, and this listener does not")
	}
	return nil
}
