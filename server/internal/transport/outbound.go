package transport

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/glasslog/glasslog/internal/core/host"
	"github.com/glasslog/glasslog/internal/core/proto"
	"github.com/glasslog/glasslog/server/internal/auth"
	"github.com/glasslog/glasslog/server/internal/wire"
)

const (
	dialTimeout = 10 * time.Second // Kafka's socket.connection.setup.timeout.ms
	dialStall   = 30 * time.Second
	// closeLinger is how long a closed connection may take to send what it had queued.
	closeLinger        = time.Second
	maxUnsent          = 16_384
	maxLoginReplyBytes = 16 << 10
)

var errClosed = errors.New("the connection was closed")

// refusedDial is a dial's error that also counts as host.ErrRefused.
type refusedDial struct{ error }

func (r refusedDial) Unwrap() []error { return []error{r.error, host.ErrRefused} }

// Outbound is a connection to a node. It is a host.Conn: Send and Close belong to the loop.
type Outbound struct {
	// Credentials may be set before Run. If the node or its certificate refuses them, the
	// connection breaks with a *proto.Error, and no request has been carried out.
	Credentials auth.Credentials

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
	// replicating is set once it has carried a replica fetch.
	replicating atomic.Bool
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
	if isReplicaFetch(request) {
		c.replicating.Store(true)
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

func isReplicaFetch(request proto.Request) bool {
	_, ok := request.(*proto.ReplicaFetchRequest)
	return ok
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
	c.abort(c.carry())
	cause := context.Cause(c.ctx)
	_, named := errors.AsType[*net.OpError](cause)
	if _, denied := errors.AsType[*proto.Error](cause); !named && !denied {
		cause = fmt.Errorf("connection to %s: %w", c.address, cause)
	}
	c.post(func() {
		if !c.ended {
			c.ended = true
			c.broken(cause)
		}
	})
}

func (c *Outbound) carry() error {
	setup, cancel := context.WithTimeout(c.ctx, dialTimeout)
	defer cancel()
	socket, err := new(net.Dialer).DialContext(setup, "tcp", c.address)
	if errors.Is(err, syscall.ECONNREFUSED) {
		return refusedDial{err}
	} else if err != nil {
		return err
	}
	defer socket.Close()
	keep := context.AfterFunc(setup, func() { _ = socket.Close() })
	stream, err := c.secure(socket)
	r := newFrameReader(stream, maxLoginReplyBytes, dialStall)
	w := &frameWriter{socket: stream, stall: dialStall, buffer: append([]byte(wire.Magic), wire.Version)}
	if err == nil {
		err = c.logIn(r, w)
	}
	if !keep() {
		return fmt.Errorf("it was not set up within %s", dialTimeout) // or else the cause is already known
	}
	if err != nil {
		return err
	}
	r.limit, r.mayBorrow = wire.MaxResponseBytes, c.replicating.Load
	var both sync.WaitGroup
	both.Go(func() { c.abort(c.read(r)) })
	both.Go(func() { c.abort(c.write(w)) })
	<-c.ctx.Done()
	_ = socket.Close() // the cause is already known
	both.Wait()
	return nil
}

func (c *Outbound) write(w *frameWriter) error {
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
				c.deliver(x, nil, nil)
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

// nextFrame gives a loan only with a replica fetch, whose bytes nothing keeps past its callback.
func nextFrame(r *frameReader) (wire.Frame, *loan, error) {
	data, lent, err := r.next()
	if errors.Is(err, io.EOF) {
		return wire.Frame{}, nil, errors.New("the node closed it")
	}
	if err != nil {
		return wire.Frame{}, nil, err
	}
	frame, err := wire.Parse(data)
	if lent != nil && (err != nil || frame.API != new(proto.ReplicaFetchRequest).API().Name) {
		frame, err = wire.Parse(lent.toHeap())
		lent = nil
	}
	if err != nil {
		return wire.Frame{}, nil, fmt.Errorf("malformed response: %w", err)
	}
	return frame, lent, nil
}

// farewellOf gives the cause in a frame that answers no request.
func farewellOf(frame *wire.Frame) error {
	switch refusal := frame.Refusal(); {
	case refusal == nil:
		return fmt.Errorf("the node answered request %d, which awaits no response", frame.ID)
	case proto.StatusOf(refusal, proto.InvalidRequest).Code == proto.AuthenticationFailed:
		return refusal // which a node says only if it has read no request
	default:
		// Not wrapped: its code would pass for the outcome of the requests still owed.
		return errors.New(refusal.Error())
	}
}

func (c *Outbound) read(r *frameReader) error {
	for {
		frame, lent, err := nextFrame(r)
		if err != nil {
			return err
		}
		c.mutex.Lock()
		x := c.owed[frame.ID]
		delete(c.owed, frame.ID)
		c.mutex.Unlock()
		if x == nil {
			return farewellOf(&frame)
		}
		response, err := frame.Response(x.request)
		if err != nil {
			return err
		}
		checkFetched(response)
		c.deliver(x, response, lent)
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

func (c *Outbound) deliver(x *exchange, response proto.Response, lent *loan) {
	c.post(func() {
		if !c.ended && x.reply != nil {
			x.reply(response)
		}
		lent.repay()
	})
}

// signal wakes the one goroutine that waits on a channel with room for one.
func signal(wake chan struct{}) {
	select {
	case wake <- struct{}{}:
	default:
	}
}
