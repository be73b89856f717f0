package transport

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"runtime"
	"sync"
	"time"

	"github.com/glasslog/glasslog/internal/core/proto"
	"github.com/glasslog/glasslog/server/internal/auth"
	"github.com/glasslog/glasslog/server/internal/kafka"
	"github.com/glasslog/glasslog/server/internal/wire"
)

// callOverhead is about what a call costs beside its messages.
const callOverhead = 512

type connState uint8

const (
	open      connState = iota
	draining            // the caller has sent all it will; it gets every response
	finishing           // the responses that are ready go out, and no others
	dropped
)

// outgoing is a response that waits for the connection's writer.
type outgoing interface {
	writeTo(*frameWriter) error
	// weight is the bytes held for it until it is written or given up.
	weight() int
}

// inbound is an accepted connection.
type inbound struct {
	server *Server
	socket net.Conn
	stream net.Conn        // the socket or, from before the writer starts, TLS over it
	alive  context.Context // until it is dropped
	kill   context.CancelFunc
	caller *auth.Principal // belongs to the reader
	login  login
	kafka  bool // it speaks Kafka's protocol, which has no way to say farewell
	// onTrial and ofNode belong to the reader. onTrial ends a connection that came in past the limit.
	onTrial *time.Timer
	ofNode  bool
	// These run while a frame is on its way in, while responses are on their way out, and while
	// the connection waits for the node's memory.
	reading, writing, waiting stopwatch
	backlog

	mutex    sync.Mutex
	room     sync.Cond // the reader waits on it
	work     sync.Cond // the writer waits on it
	state    connState
	inFlight int       // calls that are neither written nor given up
	held     int       // bytes; they also count in server.held
	emptied  time.Time // when held last fell to 0
	ready    []outgoing
	farewell error // the last thing that the caller is told
}

func newInbound(server *Server, socket net.Conn) *inbound {
	c := &inbound{server: server, socket: socket, stream: socket, caller: server.Authority.Stranger(), emptied: time.Now()}
	c.alive, c.kill = context.WithCancel(context.Background())
	c.room.L, c.work.L = &c.mutex, &c.mutex
	return c
}

// From is the caller's host.
func (c *inbound) From() string {
	host, _, _ := net.SplitHostPort(c.remote())
	return host
}

func (c *inbound) remote() string { return c.socket.RemoteAddr().String() }

func (c *inbound) run() {
	defer c.drop()
	c.expectLogin()
	defer c.stopExpecting()
	if !c.secure() {
		return
	}
	frames := newFrameReader(c.stream, c.frameLimit(), c.server.Limits.Stall)
	version, ok := c.greet(frames)
	if !ok {
		return
	}
	var writer sync.WaitGroup
	writer.Go(c.write)
	defer c.closeWhenIdle()()
	var err error
	switch {
	case c.kafka:
		err = c.read(frames, (&kafkaConn{inbound: c}).serve)
	case version == wire.Version:
		err = c.read(frames, c.serve)
	default:
		err = violation{&proto.Error{
			Code:    proto.UnsupportedVersion,
			Message: fmt.Sprintf("protocol version %d is not supported; this node speaks version %d", version, wire.Version),
		}}
	}
	fault, violated := errors.AsType[violation](err)
	switch {
	case violated:
		c.finish(fault.error)
	case errors.Is(err, io.EOF):
		c.advance(draining)
	default:
		c.finish(nil)
	}
	writer.Wait() // which fixes the farewell
	if c.farewell != nil {
		c.linger()
	}
}

// linger takes what the caller still sends. Closing with input unread would reset the
// connection, and could lose the farewell.
func (c *inbound) linger() {
	_ = c.socket.SetReadDeadline(time.Now().Add(closeLinger))
	_, _ = io.Copy(io.Discard, c.socket)
}

// closeWhenIdle watches the connection until stop is called.
func (c *inbound) closeWhenIdle() (stop func()) {
	limit := c.server.Limits.Idle
	var timer *time.Timer
	c.mutex.Lock()
	defer c.mutex.Unlock()
	timer = time.AfterFunc(limit, func() {
		c.mutex.Lock()
		left := limit
		if c.held == 0 {
			left -= time.Since(c.emptied)
		}
		if left > 0 && c.state == open {
			timer.Reset(left)
		}
		c.mutex.Unlock()
		if left <= 0 {
			c.finish(fmt.Errorf("the connection was idle for %s", limit))
		}
	})
	return func() { timer.Stop() }
}

// greet reads the opening bytes, which say what protocol the connection speaks.
func (c *inbound) greet(frames *frameReader) (version byte, ok bool) {
	limit := c.server.Limits.Handshake
	if !c.setReadDeadline(time.Now().Add(limit)) {
		return 0, false
	}
	magic, err := frames.buffer.Peek(len(wire.Magic))
	if c.kafka = err == nil && string(magic) != wire.Magic; c.kafka {
		if cause := misdirected(magic); cause != nil {
			c.warn("closed a connection", "cause", cause)
			return 0, false
		}
		return 0, c.setReadDeadline(time.Time{})
	}
	var opening [len(wire.Magic) + 1]byte
	if err == nil {
		_, err = io.ReadFull(frames.buffer, opening[:])
	}
	if errors.Is(err, os.ErrDeadlineExceeded) && c.is(open) {
		c.warn("closed a connection that did not name its protocol in time", "limit", limit)
	}
	return opening[len(wire.Magic)], err == nil && c.setReadDeadline(time.Time{})
}

// read hands frames to serve, in order, until the connection has no more. Each comes as a call
// that has begun and with the bytes held for it, both of which serve must see released.
// Only a write comes with a loan, since nothing keeps its bytes once it is answered.
func (c *inbound) read(frames *frameReader, serve func(frame []byte, lent *loan, bytes int) error) error {
	frames.mayBorrow = func() bool { return !c.caller.Nobody() }
	reserved := 0 // for the frame being read
	defer func() { c.release(reserved, 0) }()
	reserve := c.reserver(&reserved)
	frames.reserve = func(bytes int) error {
		c.reading.start()
		return reserve(bytes)
	}
	for c.awaitRoom() {
		frames.limit = c.frameLimit()
		frame, lent, err := frames.next()
		if c.reading.stop(); err == nil {
			err = reserve(callOverhead)
		}
		if err != nil {
			return err
		}
		if !c.begin() {
			break
		}
		bytes := reserved
		reserved = 0
		if lent != nil && !c.isWrite(frame) {
			frame, lent = lent.toHeap(), nil
		}
		err = serve(frame, lent, bytes)
		if runtime.KeepAlive(lent); err != nil {
			return err
		}
	}
	return net.ErrClosed
}

func (c *inbound) isWrite(frame []byte) bool {
	if c.kafka {
		request, err := kafka.Parse(frame)
		return err == nil && request.IsProduce()
	}
	parsed, err := wire.Parse(frame)
	return err == nil && parsed.API == new(proto.ProduceRequest).API().Name
}

// write sends responses as they become ready, until the connection has no more.
func (c *inbound) write() {
	w := &frameWriter{socket: c.stream, stall: c.server.Limits.Stall}
	for batch := c.awaitReady(); len(batch) > 0; batch = c.awaitReady() {
		var err error
		bytes := 0
		for _, x := range batch {
			bytes += x.weight()
			if err == nil {
				c.writing.start()
				err = x.writeTo(w)
			}
		}
		if err == nil {
			err = w.flush()
		}
		c.writing.stop()
		c.release(bytes, len(batch))
		if err != nil {
			c.failWrite(err)
			return
		}
	}
	c.mutex.Lock()
	farewell := c.farewell
	c.state = max(c.state, finishing)
	c.mutex.Unlock()
	half, ok := c.stream.(interface{ CloseWrite() error })
	if farewell == nil || !ok {
		c.drop()
		return
	}
	status := proto.StatusOf(farewell, proto.InvalidRequest)
	if !c.kafka && (&call{conn: c, response: &status}).writeTo(w) != nil || w.flush() != nil || half.CloseWrite() != nil {
		c.drop()
	}
}

func (c *inbound) failWrite(err error) {
	_, network := errors.AsType[*net.OpError](err)
	switch {
	case c.is(dropped), errors.Is(err, kafka.ErrUnavailable):
	case errors.Is(err, os.ErrDeadlineExceeded):
		c.warn("closed a connection that does not read its responses", "limit", c.server.Limits.Stall)
	case !network:
		c.warn("closed a connection whose response could not be sent", "error", err)
	}
	c.drop()
}

func (c *inbound) awaitRoom() bool {
	limits := &c.server.Limits
	c.mutex.Lock()
	defer c.mutex.Unlock()
	for c.state == open && (c.inFlight >= limits.InFlight || c.held+int(c.unsent.Load()) >= limits.PauseBytes) {
		c.room.Wait()
	}
	return c.state == open
}

// awaitReady returns the next responses to send, or none when no more will come.
func (c *inbound) awaitReady() []outgoing {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	for len(c.ready) == 0 && (c.state == open || c.state == draining && c.inFlight > 0) {
		c.work.Wait()
	}
	batch := c.ready
	c.ready = nil
	return batch
}

// begin counts a new call, unless the connection is ending.
func (c *inbound) begin() bool {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if c.state == open {
		c.inFlight++
	}
	return c.state == open
}

// enqueue hands a call to the writer, or gives it up if the connection is ending.
func (c *inbound) enqueue(x outgoing) {
	c.mutex.Lock()
	wanted := c.state < finishing
	if wanted {
		c.ready = append(c.ready, x)
		c.work.Signal()
	}
	c.mutex.Unlock()
	if !wanted {
		c.release(x.weight(), 1)
	}
}

// finish ends the connection after the responses that are ready, and then the cause, if any.
func (c *inbound) finish(cause error) {
	c.mutex.Lock()
	first := c.state < finishing
	if first {
		c.state, c.farewell = finishing, cause
		c.room.Signal()
		c.work.Signal()
		_ = c.socket.SetReadDeadline(time.Now()) // wakes the reader
	}
	c.mutex.Unlock()
	if first && cause != nil {
		c.warn("closed a connection", "cause", cause)
	}
}

// drop ends the connection at once.
func (c *inbound) drop() {
	c.advance(dropped)
	c.kill()
	_ = c.socket.Close() // also when it is closed already
	for _, x := range c.awaitReady() {
		c.release(x.weight(), 1)
	}
}

func (c *inbound) advance(to connState) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.state = max(c.state, to)
	c.room.Signal()
	c.work.Signal()
}

func (c *inbound) is(state connState) bool {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	return c.state == state
}

// setReadDeadline does so unless the connection is ending, when finish has set one.
func (c *inbound) setReadDeadline(deadline time.Time) bool {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	return c.state == open && c.socket.SetReadDeadline(deadline) == nil
}

func (c *inbound) warn(message string, args ...any) {
	c.server.Warn(message, append(args, "remote", c.remote())...)
}
