//go:build linux

package main

import (
	"context"
	"errors"
	"fmt"
	"net"
	"slices"
	"sync"
)

// party is a node's id, or clients.
type party int

const clients party = 0

func (p party) String() string {
	if p == clients {
		return "clients"
	}
	return fmt.Sprint("node ", int(p))
}

// link is one direction between two parties, whichever of them dialled.
type link struct{ from, to party }

func (l link) reverse() link  { return link{l.to, l.from} }
func (l link) String() string { return fmt.Sprint("(", l.from, " → ", l.to, ")") }

// switchboard tells the proxies who is at each end.
type switchboard interface {
	caller(net.Conn) (who party, known bool)
	dial(party) (net.Conn, error)
}

// network is a proxy in front of each node. A cut link holds its bytes, as TCP would.
type network struct {
	ends      switchboard
	listeners []net.Listener
	ctx       context.Context
	stop      context.CancelFunc
	running   sync.WaitGroup

	mutex  sync.Mutex
	outage *outage // nil while all is well
}

type outage struct {
	links []link
	over  chan struct{}
	reset bool // set before over is closed
}

func newNetwork(ends switchboard) *network {
	n := &network{ends: ends}
	n.ctx, n.stop = context.WithCancel(context.Background())
	return n
}

// proxy returns a new address that leads to a node.
func (n *network) proxy(to party) (string, error) {
	listener, err := net.Listen("tcp4", "127.0.0.1:0")
	if err != nil {
		return "", err
	}
	n.listeners = append(n.listeners, listener)
	n.running.Go(func() {
		for {
			if conn, err := listener.Accept(); err == nil {
				n.running.Go(func() { n.connect(conn, to) })
			} else if errors.Is(err, net.ErrClosed) {
				return
			}
		}
	})
	return listener.Addr().String(), nil
}

func (n *network) connect(near net.Conn, to party) {
	defer near.Close()
	from, known := n.ends.caller(near)
	if !known {
		return // it has hung up, or is no part of this run
	}
	far, err := n.ends.dial(to)
	if err != nil {
		return
	}
	ctx, hangUp := context.WithCancel(n.ctx)
	defer far.Close()
	defer hangUp()
	n.running.Go(func() { n.carry(ctx, link{from, to}, near, far); hangUp() })
	n.running.Go(func() { n.carry(ctx, link{to, from}, far, near); hangUp() })
	<-ctx.Done()
}

func (n *network) carry(ctx context.Context, l link, source, sink net.Conn) {
	buffer := make([]byte, 32<<10)
	for {
		size, err := source.Read(buffer)
		// The end of a stream has to cross the link too.
		if !n.cross(ctx, l) || err != nil {
			return
		}
		if _, err := sink.Write(buffer[:size]); err != nil {
			return
		}
	}
}

// cross waits while a link is cut, and reports whether the connection lives on.
func (n *network) cross(ctx context.Context, l link) bool {
	n.mutex.Lock()
	o := n.outage
	n.mutex.Unlock()
	if o == nil || !slices.Contains(o.links, l) {
		return true
	}
	select {
	case <-o.over:
		return !o.reset
	case <-ctx.Done():
		return false
	}
}

func (n *network) cut(links ...link) {
	n.mutex.Lock()
	defer n.mutex.Unlock()
	n.outage = &outage{links: links, over: make(chan struct{})}
}

// heal delivers what was held, late, or with reset drops it and closes its connections.
func (n *network) heal(reset bool) {
	n.mutex.Lock()
	defer n.mutex.Unlock()
	n.outage.reset = reset
	close(n.outage.over)
	n.outage = nil
}

func (n *network) close() {
	n.stop()
	for _, listener := range n.listeners {
		_ = listener.Close() // nothing is left to do if it fails
	}
	n.running.Wait()
}
