// Package server runs a glasslog node, or a small trial cluster, inside a Go program or test.
//
// It is what `glasslog serve` runs: real files, real sockets and real failover. Each node
// serves Kafka's protocol and its own on one port. For a test, servertest does it in one call.
// docs/server.md describes the options under the names of their flags.
package server

import (
	"context"
	"log/slog"

	"github.com/glasslog/glasslog/server/internal/node"
)

// Options configures a server. Only DataDir is required.
type Options struct {
	// DataDir is created if it is missing. One server at a time may use it.
	DataDir string
	// Listen is HOST:PORT, and port 0 picks a free one. The default is this node's entry in
	// Peers, or else 127.0.0.1:9092.
	Listen string
	// Advertise is the address that clients and other brokers are given, if not Listen.
	Advertise string
	// HTTP, if set, is where to serve /healthz, /readyz and /metrics.
	HTTP string
	// HTTPHosts are further names by which callers may ask for /metrics and the console.
	HTTPHosts []string
	// Insecure allows listeners that are not on loopback without UsersFile. Every caller is then trusted.
	Insecure bool

	// TLSCert and TLSKey name PEM files. With them every listener takes only TLS.
	TLSCert, TLSKey string
	// TLSCA names the PEM certificates that peers' are checked against, in place of the system's.
	TLSCA string
	// UsersFile names a file that `glasslog users` keeps. Clients must then log in, and may do only
	// what it grants. Changes to it, and to the certificate, take effect while the server runs.
	UsersFile string
	// ClusterSecretFile names a file of 16 bytes or more, the same on every node, by which nodes
	// know each other. With UsersFile and Peers it is required.
	ClusterSecretFile string

	// Config holds broker settings under Kafka's names. durability is safe unless set.
	Config map[string]string

	// Brokers above 1 starts that many nodes, on consecutive ports or on free ones.
	Brokers int

	// Peers makes this one node of a cluster, and gives the controllers' addresses by id.
	// NodeID is then required; it is 1 otherwise.
	Peers  map[int]string
	NodeID int
	// Roles holds "broker", "controller" or, by default, both.
	Roles []string

	// Logger receives the engine's decisions and the node's warnings. Nil discards them.
	Logger *slog.Logger
}

// Server is a running node or trial cluster. It is safe for concurrent use.
type Server struct {
	group *node.Group
}

// Start opens the data directory and listens. It returns before the server is ready, since a
// node of a cluster must wait for its peers. ctx bounds only Start itself: call Close to stop.
func Start(ctx context.Context, options Options) (*Server, error) {
	group, err := node.Start(ctx, node.Options(options), nil)
	if err != nil {
		return nil, err
	}
	return &Server{group}, nil
}

// Addrs returns the HOST:PORT at which clients reach each node, in the order of their ids.
func (s *Server) Addrs() []string {
	var addresses []string
	for _, n := range s.group.Nodes() {
		addresses = append(addresses, n.Address)
	}
	return addresses
}

// HTTPAddr returns the HOST:PORT of the HTTP listener, or "" if there is none.
func (s *Server) HTTPAddr() string { return s.group.HTTPAddr() }

// WaitReady returns nil once every node can serve, or else why it gave up.
func (s *Server) WaitReady(ctx context.Context) error { return s.group.WaitReady(ctx) }

// Done is closed once the server has stopped, by Close or on a fault that Close then returns.
func (s *Server) Done() <-chan struct{} { return s.group.Done() }

// Close does a controlled shutdown and waits for it. It may be called more than once.
func (s *Server) Close() error { return s.group.Close() }
