package main

import (
	"errors"
	"fmt"
	"net/netip"
	"path/filepath"
	"strings"
	"time"

	"github.com/nats-io/nats-server/v2/server"
)

// startJetStream runs a server for each of the system's nodes, and returns their clients' addresses.
func startJetStream(t *trial) ([]string, error) {
	nodes := t.system.nodes
	addresses, err := t.reserveAddresses(2 * nodes)
	if err != nil {
		return nil, err
	}
	clients, routes := addresses[:nodes], addresses[nodes:]
	for node := range nodes {
		args := []string{filepath.Join(t.scratch, nodeName(node)), clients[node]}
		if nodes > 1 {
			args = append(append(args, routes[node]), routes...)
		}
		host, err := t.startRole("jetstream", args...)
		if err != nil {
			return nil, err
		}
		t.counted = append(t.counted, host.process)
	}
	return clients, nil
}

// hostJetStream runs a server with its defaults, by which it syncs every two minutes.
// In a cluster, routes are its own address for other servers and then those of all.
func hostJetStream(dir, address string, routes []string) error {
	listen := netip.MustParseAddrPort(address)
	o := &server.Options{
		ServerName: filepath.Base(dir), Host: listen.Addr().String(), Port: int(listen.Port()),
		JetStream: true, StoreDir: dir, NoSigs: true,
	}
	if len(routes) > 0 {
		own := netip.MustParseAddrPort(routes[0])
		o.Cluster = server.ClusterOpts{Name: "bench", Host: own.Addr().String(), Port: int(own.Port())}
		o.Routes = server.RoutesFromStr("nats://" + strings.Join(routes[1:], ",nats://"))
	}
	s, err := server.NewServer(o)
	if err != nil {
		return fmt.Errorf("configuring the server: %w", err)
	}
	s.ConfigureLogger()
	s.Start()
	if !s.ReadyForConnections(time.Minute) {
		return errors.New("the server did not become ready")
	}
	return serveUntilKilled()
}
