package transport

import (
	"fmt"
	"net"
	"slices"
	"time"
)

// seats says who has each place among a server's connections. The server's mutex guards it.
type seats struct {
	clients, nodes int
	trials         []*inbound // oldest first; they share the nodes' places
}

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
	switch {
	case s.clients < s.Limits.Connections:
		s.clients++
	case s.nodes >= s.Limits.NodeConnections:
		// One small write to a new socket never blocks, so this needs no goroutine.
		c.finish(s.full())
		if s.tls == nil {
			c.write()
		}
		c.drop()
		return
	default:
		if s.nodes+len(s.trials) >= s.Limits.NodeConnections {
			s.trials[0].drop() // a node would have spoken by now
			s.trials = slices.Delete(s.trials, 0, 1)
		}
		s.trials = append(s.trials, c)
		c.onTrial = time.AfterFunc(s.Limits.Trial, func() { c.finish(s.full()) })
	}
	s.conns[c] = struct{}{}
	s.goroutines.Go(func() {
		limitUnsent(socket)
		c.run()
		s.mutex.Lock()
		defer s.mutex.Unlock()
		delete(s.conns, c)
		s.unseat(c)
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
		if slices.Contains(s.trials, c) || s.nodes+len(s.trials) < s.Limits.NodeConnections {
			s.unseat(c)
			s.nodes, c.ofNode = s.nodes+1, true
		}
		s.mutex.Unlock()
	}
	if c.onTrial != nil {
		return s.full()
	}
	return nil
}

func (s *Server) unseat(c *inbound) {
	switch {
	case c.ofNode:
		s.nodes--
	case c.onTrial != nil:
		c.onTrial.Stop()
		c.onTrial = nil
		s.trials = slices.DeleteFunc(s.trials, func(other *inbound) bool { return other == c })
	default:
		s.clients--
	}
}
