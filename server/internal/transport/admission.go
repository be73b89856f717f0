package transport

import (
	"fmt"
	"net"
	"time"
)

// admit starts serving a connection, or refuses it. One that is past the clients' limit is let in
// on trial, since a node that could not reach another would lose its partitions.
func (s *Server) admit(socket net.Conn) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.conns == nil {
		_ = socket.Close()
		return
	}
	c := newInbound(s, socket)
	if len(s.conns) >= s.Limits.Connections+s.Limits.NodeConnections {
		// One small write to a new socket never blocks, so this needs no goroutine.
		c.finish(s.full())
		c.write()
		c.drop()
		return
	}
	if len(s.conns)-s.nodes >= s.Limits.Connections {
		c.onTrial = time.AfterFunc(s.Limits.Trial, func() { c.finish(s.full()) })
	}
	s.conns[c] = struct{}{}
	s.goroutines.Go(func() {
		limitUnsent(socket)
		c.run()
		s.forget(c)
	})
}

func (s *Server) full() error {
	return fmt.Errorf("the node is at its limit of %d connections", s.Limits.Connections)
}

// seat is called for each request, and refuses it if the connection is on trial and not a node's.
func (c *inbound) seat(ofNode bool) error {
	s := c.server
	if ofNode && !c.ofNode {
		s.mutex.Lock()
		if c.ofNode = s.nodes < s.Limits.NodeConnections; c.ofNode {
			s.nodes++
		}
		s.mutex.Unlock()
	}
	if c.onTrial == nil {
		return nil
	}
	c.onTrial.Stop()
	if c.onTrial = nil; !c.ofNode {
		return s.full()
	}
	return nil
}

func (s *Server) forget(c *inbound) {
	if c.onTrial != nil {
		c.onTrial.Stop()
	}
	s.mutex.Lock()
	defer s.mutex.Unlock()
	delete(s.conns, c)
	if c.ofNode {
		s.nodes--
	}
}
