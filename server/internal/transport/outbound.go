package transport

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"sync"
	"time"

	"github.com/glasslog/glasslog/internal/core/proto"
	"github.com/glasslog/glasslog/server/internal/wire"
)

const (
	dialTimeout = 10 * time.Second // Kafka's socket.connection.setup.timeout.ms
	dialStall   = 30 * time.Second
	// closeLinger is how long a closed connection may take to send what it had queued.
	closeLinger = time.Second
	maxUnsent   = 16_384
)

var errClosed = errors.New("the connection was closed")

// Outbound is a connection to a node. It is a host.Conn: Send and Close belong to the loop.
type Outbound struct {
	address string
	post    func(func()) bool
	broken  func(error)
	ended   bool // owned by the loop: no callback may follow
	lastID  uint64

	ctx     context.Context
	abort   context.CancelCauseFunc
	wake    chan struct{}
	mutex   sync.Mutex
	unsent  []*exchange
	owed    map[uint64]*exchange
	closing bool
}

type exchange struct {
	id      uint64
	request proto.Request
	reply   func(proto.Response)
}

// NewOutbound returns a connection that can be used at once, and that Run then makes.
// Callbacks are handed to post, which must run them on the loop.
func NewOutbound(address string, post func(func()) bool, broken func(error)) *Outbound {
	c := &Outbound{address: address, post: post, broken: broken, wake: make(chan struct{}, 1), owed: map[uint64]*exchange{}}
	c.ctx, c.abort = context.WithCancelCause(context.Background())
	return c
}

// Send queues a request.
func (c *Outbound) Send(request proto.Request, reply func(proto.Response)) {
	if c.ended {
		return
	}
	c.lastID++
	x := &exchange{id: c.lastID, request: request, reply: reply}
	c.mutex.Lock()
	c.unsent = append(c.unsent, x)
	if !proto.OneWay(request) {
		c.owed[x.id] = x
	}
	backlog := len(c.unsent)
	c.mutex.Unlock()
	if backlog > maxUnsent {
		c.abort(fmt.Errorf("more than %d requests are waiting to be sent", maxUnsent))
	}
	signal(c.wake)
}

// Close ends the connection once what was sent has been written.
func (c *Outbound) Close() {
	c.ended = true
	c.mutex.Lock()
	c.closing = true
	c.mutex.Unlock()
	signal(c.wake)
	timer := time.AfterFunc(closeLinger, func() { c.abort(errClosed) })
	context.AfterFunc(c.ctx, func() { timer.Stop() })
}

// Abort ends the connection at once, unless Close is already ending it. Any goroutine may call it.
func (c *Outbound) Abort() {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if !c.closing {
		c.abort(errClosed)
	}
}

// Run connects and carries frames. It returns when the connection has ended.
func (c *Outbound) Run() {
	dialer := net.Dialer{Timeout: dialTimeout}
	socket, err := dialer.DialContext(c.ctx, "tcp", c.address)
	if err != nil {
		c.abort(err)
	} else {
		var both sync.WaitGroup
		both.Go(func() { c.abort(c.read(socket)) })
		both.Go(func() { c.abort(c.write(socket)) })
		<-c.ctx.Done()
		_ = socket.Close() // the cause is already known
		both.Wait()
	}
	cause := context.Cause(c.ctx)
	if _, named := errors.AsType[*net.OpError](cause); !named {
		cause = fmt.Errorf("connection to %s: %w", c.address, cause)
	}
	c.post(func() {
		if !c.ended {
			c.ended = true
			c.broken(cause)
		}
	})
}

func (c *Outbound) write(socket net.Conn) error {
	w := &frameWriter{socket: socket, stall: dialStall, buffer: append([]byte(wire.Magic), wire.Version)}
	for {
		c.mutex.Lock()
		batch, closing := c.unsent, c.closing
		c.unsent = nil
		c.mutex.Unlock()
		for _, x := range batch {
			header := wire.Header{ID: x.id, API: x.request.API().Name, Raw: true}
			frame, err := w.encoder.Encode(header, x.request, wire.MaxRequestBytes)
			if err == nil {
				err = w.write(frame)
			}
			if err != nil {
				return err
			}
		}
		if err := w.flush(); err != nil {
			return err
		}
		for _, x := range batch {
			if proto.OneWay(x.request) {
				c.deliver(x, nil)
			}
		}
		if closing {
			return errClosed
		}
		select {
		case <-c.wake:
		case <-c.ctx.Done():
			return nil
		}
	}
}

func (c *Outbound) read(socket net.Conn) error {
	r := newFrameReader(socket, wire.MaxResponseBytes, dialStall)
	for {
		data, err := r.next()
		if errors.Is(err, io.EOF) {
			return errors.New("the node closed it")
		}
		if err != nil {
			return err
		}
		frame, err := wire.Parse(data)
		if err != nil {
			return fmt.Errorf("malformed response: %w", err)
		}
		c.mutex.Lock()
		x := c.owed[frame.ID]
		delete(c.owed, frame.ID)
		c.mutex.Unlock()
		if x == nil {
			// Not wrapped: its code would pass for the outcome of the requests still owed.
			if refusal := frame.Refusal(); refusal != nil {
				return errors.New(refusal.Error())
			}
			return fmt.Errorf("the node answered request %d, which awaits no response", frame.ID)
		}
		response, err := frame.Response(x.request)
		if err != nil {
			return err
		}
		checkFetched(response)
		c.deliver(x, response)
	}
}

// checkFetched verifies CRCs here, so that the loop finds the outcome ready.
func checkFetched(response proto.Response) {
	switch response := response.(type) {
	case *proto.FetchResponse:
		for i := range response.Partitions {
			_ = response.Partitions[i].Batches.Check()
		}
	case *proto.ReplicaFetchResponse:
		for i := range response.Partitions {
			_ = response.Partitions[i].Batches.Check()
		}
	}
}

func (c *Outbound) deliver(x *exchange, response proto.Response) {
	c.post(func() {
		if !c.ended && x.reply != nil {
			x.reply(response)
		}
	})
}

// signal wakes the one goroutine that waits on a channel with room for one.
func signal(wake chan struct{}) {
	select {
	case wake <- struct{}{}:
	default:
	}
}
