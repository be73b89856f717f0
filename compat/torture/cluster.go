//go:build linux

package main

import (
	"fmt"
	"net"
	"path/filepath"
	"slices"
	"strings"

	"github.com/glasslog/glasslog/internal/core/sim/audit"
)

const (
	nodeCount          = 3
	internalPartitions = 3
)

// settings make things happen within a fault that by default take minutes or gigabytes.
// None of them bears on what is promised.
var settings = []string{
	"replica.lag.time.max.ms=3000",
	"leader.imbalance.check.interval.seconds=5",
	"log.roll.ms=15000",
	"metadata.log.max.record.bytes.between.snapshots=16384",
	fmt.Sprint("offsets.topic.num.partitions=", internalPartitions),
	fmt.Sprint("transaction.state.log.num.partitions=", internalPartitions),
	"group.initial.rebalance.delay.ms=0",
}

// Clients call from this address, and nodes from 127.0.0.1.
var clientIP = net.IPv4(127, 0, 0, 2)

// cluster is the nodes, and the only way to them: each advertises its proxy.
type cluster struct {
	*network
	binary string
	nodes  []*node
	fail   func(error)
}

func newCluster(binary, dir string, fail func(error)) (*cluster, error) {
	c := &cluster{binary: binary, fail: fail}
	c.network = newNetwork(c)
	for id := party(1); id <= nodeCount; id++ {
		path := filepath.Join(dir, fmt.Sprint("node-", int(id)))
		c.nodes = append(c.nodes, &node{id: id, dir: path, logPath: path + ".log"})
	}
	for _, n := range c.nodes {
		var err error
		if n.address, err = c.proxy(n.id); err != nil {
			c.close()
			return nil, err
		}
	}
	return c, nil
}

func (c *cluster) addresses() (addresses []string) {
	for _, n := range c.nodes {
		addresses = append(addresses, n.address)
	}
	return addresses
}

// revive starts every node that is not running.
func (c *cluster) revive() {
	var peers []string
	for _, n := range c.nodes {
		peers = append(peers, fmt.Sprintf("%d@%s", n.id, n.address))
	}
	for _, n := range c.nodes {
		if n.running() != nil {
			continue
		}
		args := []string{"serve", "--data", n.dir, "--listen", "127.0.0.1:0", "--node-id", fmt.Sprint(int(n.id)), "--peers", strings.Join(peers, ",")}
		for _, setting := range settings {
			args = append(args, "--config", setting)
		}
		err := n.start(c.binary, args, func(lastWords string) {
			c.fail(violation(audit.Halt, "%s ended itself with %s", n.id, lastWords))
		})
		if err != nil {
			c.fail(err)
		}
	}
}

// caller asks the kernel which node holds the other end, since a node has one address for all.
func (c *cluster) caller(conn net.Conn) (party, bool) {
	from, to := conn.RemoteAddr().(*net.TCPAddr), conn.LocalAddr().(*net.TCPAddr)
	if from.IP.Equal(clientIP) {
		return clients, true
	}
	ends := slices.DeleteFunc(listSockets(), func(s socket) bool { return s.local != from.Port || s.remote != to.Port })
	for _, n := range c.nodes {
		if l := n.running(); l != nil && len(heldBy(l.Process.Pid, ends)) > 0 {
			return n.id, true
		}
	}
	return 0, false
}

// dial connects to the port that a node's process has picked, and never to one that it has left.
func (c *cluster) dial(id party) (net.Conn, error) {
	l := c.nodes[id-1].running()
	if l == nil {
		return nil, fmt.Errorf("%s is down", id)
	}
	if l.port.Load() == 0 {
		listeners := slices.DeleteFunc(listSockets(), func(s socket) bool { return s.remote != 0 })
		if listeners = heldBy(l.Process.Pid, listeners); len(listeners) == 0 {
			return nil, fmt.Errorf("%s does not listen yet", id)
		}
		l.port.Store(int32(listeners[0].local))
	}
	return new(net.Dialer).DialContext(c.ctx, "tcp4", fmt.Sprint("127.0.0.1:", l.port.Load()))
}

func (c *cluster) close() {
	for _, n := range c.nodes {
		n.kill()
	}
	c.network.close()
}
