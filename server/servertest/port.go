package servertest

import (
	"errors"
	"net"
	"sync"
	"sync/atomic"
)

// port stays bound for as long as the cluster lives, so that no other process can take it while
// its broker is down. Meanwhile it resets every connection.
type port struct {
	socket  *net.TCPListener
	current atomic.Pointer[tenure]
	done    chan struct{}
}

func openPort() (*port, error) {
	socket, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	if err != nil {
		return nil, err
	}
	p := &port{socket: socket, done: make(chan struct{})}
	_ = p.listen().Close() // nobody has it yet
	go p.accept()
	return p, nil
}

func (p *port) address() string { return p.socket.Addr().String() }

func (p *port) accept() {
	defer close(p.done)
	for {
		conn, err := p.socket.AcceptTCP()
		if errors.Is(err, net.ErrClosed) {
			return
		} else if err != nil {
			continue
		}
		t := p.current.Load()
		select {
		case t.conns <- conn:
		case <-t.ended:
			_ = conn.SetLinger(0) // either way the caller learns that nobody is there
			_ = conn.Close()
		}
	}
}

func (p *port) close() {
	_ = p.socket.Close() // nothing is left to do if it fails
	_ = p.current.Load().Close()
	<-p.done
}

// listen gives the port to a new life of its broker.
func (p *port) listen() net.Listener {
	t := &tenure{address: p.socket.Addr(), conns: make(chan net.Conn), ended: make(chan struct{})}
	p.current.Store(t)
	return t
}

// tenure is one life's use of a port. It is a net.Listener.
type tenure struct {
	address net.Addr
	conns   chan net.Conn
	ended   chan struct{}
	once    sync.Once
}

func (t *tenure) Addr() net.Addr { return t.address }

func (t *tenure) Accept() (net.Conn, error) {
	select {
	case conn := <-t.conns:
		return conn, nil
	case <-t.ended:
		return nil, net.ErrClosed
	}
}

func (t *tenure) Close() error {
	t.once.Do(func() { close(t.ended) })
	return nil
}
