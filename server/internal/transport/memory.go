package transport

import (
	"cmp"
	"maps"
	"math"
	"net"
	"slices"
	"sync/atomic"
	"time"

	"github.com/glasslog/glasslog/internal/core/proto"
)

// A node is crowded while over half of its NodeBytes are held. It then takes memory back from
// those who sit on it, so that the other half is there for callers who keep up.
const (
	// slowAfter is how long a frame may take to arrive, to find room or to be read, in a crowded node.
	slowAfter = 100 * time.Millisecond
	// crowdedWaitMs is how long large fetches may wait for records in a crowded node.
	crowdedWaitMs = 500
	roomInterval  = 10 * time.Millisecond
	smallResponse = 4 << 10
)

func (s *Server) crowded() bool { return s.held.Load() > int64(s.Limits.NodeBytes/2) }

// reserve counts memory that is about to be taken, and waits for it if the node has none. Only the
// connection's own goroutines may call it. After an error nothing is counted.
func (c *inbound) reserve(bytes int) error {
	for waited := time.Duration(0); ; waited += roomInterval {
		full, err := c.take(bytes, c.server.Limits.NodeBytes)
		if !full || waited >= c.server.Limits.Patience {
			if waited > 0 {
				c.waiting.stop()
			}
			return err
		}
		c.waiting.start() // callers that each hold a part and wait for more would wait for one another
		select {
		case <-time.After(roomInterval):
		case <-c.server.closing:
			return net.ErrClosed
		}
		if c.is(dropped) {
			return net.ErrClosed
		}
	}
}

// count is reserve for a response, which is in memory already and cannot wait. It may go an
// eighth past what requests can fill. A small one for a large request always goes, so that a
// write that got in is answered however full the node is.
func (c *inbound) count(bytes int) error {
	pool := c.server.Limits.NodeBytes / 8 * 9
	if bytes <= min(c.holding()/8, smallResponse) {
		pool = math.MaxInt32
	}
	_, err := c.take(bytes, pool)
	return err
}

// take counts bytes against a pool. A connection may hold three times what it leaves free, so
// those that take much always leave room for those that take less. full says that the refusal
// is the node's, and may not last.
func (c *inbound) take(bytes, pool int) (full bool, err error) {
	s, limits := c.server, &c.server.Limits
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if c.held+bytes > limits.ConnectionBytes {
		return false, violationf("the connection has queued more than its limit of %d bytes", limits.ConnectionBytes)
	}
	total := s.held.Add(int64(bytes))
	if total > int64(limits.NodeBytes/2) {
		signal(s.crowding)
	}
	if share := max(int64(limits.ReservedBytes), 3*(int64(pool)-total)); bytes > 0 && int64(c.held+bytes) > share {
		s.held.Add(-int64(bytes))
		return true, violationf("the node has queued more than its limit of %d bytes allows; try again later", limits.NodeBytes)
	}
	c.held += bytes
	return false, nil
}

// reserver returns a reserve that adds what it has counted to sum.
func (c *inbound) reserver(sum *int) func(bytes int) error {
	return func(bytes int) error {
		err := c.reserve(bytes)
		if err == nil {
			*sum += bytes
		}
		return err
	}
}

func (c *inbound) release(bytes, calls int) {
	c.server.held.Add(-int64(bytes))
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.held, c.inFlight = c.held-bytes, c.inFlight-calls
	if c.held == 0 {
		c.emptied = time.Now()
	}
	c.room.Signal()
	if c.state == draining {
		c.work.Signal()
	}
}

// giveBack repays a loan early, and returns the bytes that are no longer held for it. A frame on
// the heap stays counted, as its request still refers to it.
func (c *inbound) giveBack(lent *loan) (bytes int) {
	if lent != nil {
		bytes = len(lent.bytes)
		lent.repay()
		c.release(bytes, 0)
	}
	return bytes
}

// backlog is the bytes of fetched records that wait to be sent from their files. They take no
// memory, but each was verified, so a caller that does not read must not go on asking for more.
type backlog struct{ unsent atomic.Int64 }

// owe adds a response to the backlog, or with a sign of -1 takes it off. The release of its
// memory then wakes the reader.
func (b *backlog) owe(response proto.Response, sign int) {
	if fetched, ok := response.(*proto.FetchResponse); ok {
		for i := range fetched.Partitions {
			b.unsent.Add(int64(sign * fetched.Partitions[i].Batches.Span.Len))
		}
	}
}

func (c *inbound) holding() int {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	return c.held
}

// hurry shortens the wait of a fetch, since closing its connection would not free what it holds.
func (c *inbound) hurry(request proto.Request) {
	if fetch, ok := request.(*proto.FetchRequest); ok && c.server.crowded() && c.holding() > c.server.Limits.ReservedBytes {
		fetch.MaxWaitMs = min(fetch.MaxWaitMs, crowdedWaitMs)
	}
}

// stopwatch times a transfer that goes at the peer's pace.
type stopwatch struct{ started atomic.Int64 }

var origin = time.Now()

func (w *stopwatch) start() { w.started.CompareAndSwap(0, int64(time.Since(origin))) }
func (w *stopwatch) stop()  { w.started.Store(0) }

func (w *stopwatch) elapsed() time.Duration {
	if started := w.started.Load(); started != 0 {
		return time.Since(origin) - time.Duration(started)
	}
	return 0
}

// relieve runs for as long as the server does.
func (s *Server) relieve() {
	for {
		var again <-chan time.Time
		wake := s.crowding
		if s.crowded() {
			s.dropSlowest()
			again, wake = time.After(2*roomInterval), nil
		}
		select {
		case <-again:
		case <-wake:
		case <-s.closing:
			return
		}
	}
}

type laggard struct {
	*inbound
	wait  time.Duration
	bytes int
}

func (l laggard) cost() float64 { return l.wait.Seconds() * float64(l.bytes) }

// dropSlowest closes slow connections, until the rest of them hold no more than half of the
// node's memory. Those that have held the most for the longest go first.
func (s *Server) dropSlowest() {
	s.mutex.Lock()
	conns := slices.Collect(maps.Keys(s.conns))
	s.mutex.Unlock()
	var slow []laggard
	excess := -s.Limits.NodeBytes / 2
	for _, c := range conns {
		if wait := max(c.reading.elapsed(), c.writing.elapsed(), c.waiting.elapsed()); wait > slowAfter && !c.is(dropped) {
			bytes := c.holding()
			slow, excess = append(slow, laggard{c, wait, bytes}), excess+bytes
		}
	}
	slices.SortFunc(slow, func(a, b laggard) int { return cmp.Compare(b.cost(), a.cost()) })
	for _, c := range slow {
		if excess > 0 && c.bytes > s.Limits.ReservedBytes {
			c.warn("closed a slow connection, as the node is short of memory", "bytes", c.bytes, "waited", c.wait.Round(time.Millisecond))
			c.drop()
			excess -= c.bytes
		}
	}
}
