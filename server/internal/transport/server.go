package transport

import (
	"cmp"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"sync"
	"sync/atomic"
	"time"

	"github.com/glasslog/glasslog/internal/core/host"
	"github.com/glasslog/glasslog/internal/core/proto"
	"github.com/glasslog/glasslog/internal/core/record"
	"github.com/glasslog/glasslog/server/internal/auth"
)

const acceptBackoff = 100 * time.Millisecond

// Machine is a handler and the way onto its loop. The zero value is a role that the node lacks.
type Machine struct {
	Handler host.Handler
	Post    func(func()) bool
	// PostTurn also calls over, once the input has run and what it reads from disk has been read.
	PostTurn func(input, over func()) bool
}

// Options configures a Server.
type Options struct {
	Broker, Controller Machine
	Codecs             record.Codecs
	Limits             Limits
	// Authority says who callers are, and has the certificate. Nil trusts everyone.
	Authority *auth.Authority
	// Warn logs a line in the manner of slog. It must not block.
	Warn func(message string, args ...any)
}

// Server accepts connections and hands their requests to a node's machines.
type Server struct {
	Options
	listener net.Listener
	tls      *tls.Config   // nil for plain TCP
	held     atomic.Int64  // bytes, over all connections
	crowding chan struct{} // wakes relieve
	// Decompressing can take far more memory than a frame, so few may do it at once.
	checking, unpacking chan struct{}

	closing    chan struct{}
	goroutines sync.WaitGroup
	mutex      sync.Mutex
	conns      map[*inbound]struct{} // nil once closed
	strangers  map[string][]*inbound // of conns, those that have yet to log in: by source, oldest first
	seats
}

// Serve starts accepting from listener, which it then owns.
func Serve(listener net.Listener, options Options) *Server {
	options.Authority = cmp.Or(options.Authority, &auth.Authority{})
	s := &Server{
		tls:       options.Authority.ServerTLS(),
		strangers: map[string][]*inbound{},
		Options:   options,
		listener:  listener,
		checking:  make(chan struct{}, options.Limits.Unpackers),
		unpacking: make(chan struct{}, options.Limits.Unpackers),
		crowding:  make(chan struct{}, 1),
		closing:   make(chan struct{}),
		conns:     map[*inbound]struct{}{},
	}
	s.Codecs = cappedCodecs{options.Codecs, options.Limits.DecompressedBytes}
	s.goroutines.Go(s.accept)
	s.goroutines.Go(s.relieve)
	return s
}

// Close stops accepting, gives responses that are ready a moment to leave, and waits for
// every connection's goroutines. It must be called once.
func (s *Server) Close() {
	close(s.closing)
	_ = s.listener.Close() // nothing is left to do if it fails
	s.mutex.Lock()
	conns := s.conns
	s.conns = nil
	s.mutex.Unlock()
	for c := range conns {
		c.finish(nil)
	}
	deadline := time.AfterFunc(closeLinger, func() {
		for c := range conns {
			c.drop()
		}
	})
	s.goroutines.Wait()
	deadline.Stop()
}

func (s *Server) accept() {
	for {
		socket, err := s.listener.Accept()
		if errors.Is(err, net.ErrClosed) {
			return
		}
		if err == nil {
			s.admit(socket)
			continue
		}
		s.Warn("cannot accept a connection", "error", err)
		select {
		case <-time.After(acceptBackoff):
		case <-s.closing:
		}
	}
}

// machineFor returns the machine that serves api, or says why there is none.
func (s *Server) machineFor(api *proto.API) (Machine, error) {
	machine, role := s.Broker, "broker"
	if api.Route == proto.NodeToController {
		machine, role = s.Controller, "controller"
	}
	if machine.Handler == nil {
		return Machine{}, fmt.Errorf("%s requests go to a %s, and this node is not one", api.Name, role)
	}
	return machine, nil
}

// check validates produced batches here, so that the loop finds the outcome ready.
func (s *Server) check(request proto.Request) {
	produce, ok := request.(*proto.ProduceRequest)
	if !ok {
		return
	}
	for i := range produce.Partitions {
		p := &produce.Partitions[i]
		if len(p.Batch) < record.HeaderSize || p.Batch.Compression() == record.None {
			_, _ = p.Check(s.Codecs)
			continue
		}
		s.checking <- struct{}{}
		_, _ = p.Check(s.Codecs)
		<-s.checking
	}
}
