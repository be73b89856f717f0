// Package servertest starts a real glasslog cluster for a Go test, in one call.
//
//	cluster := servertest.Start(t, 3)
//	client, err := kgo.NewClient(kgo.SeedBrokers(cluster.Addrs()...))
//	cluster.Kill(1) // its partitions fail over
//	cluster.Restart(1)
//
// Each node has real files and a real socket on loopback, and speaks Kafka's protocol.
package servertest

import (
	"context"
	"fmt"
	"log/slog"
	"maps"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/glasslog/glasslog/server/internal/node"
)

const (
	maxBrokers   = 9
	controllers  = 3
	readyTimeout = time.Minute
)

// defaults spare a test the waits that only a cluster of many clients needs.
var defaults = map[string]string{
	"group.initial.rebalance.delay.ms":     "0",
	"offsets.topic.num.partitions":         "3",
	"transaction.state.log.num.partitions": "3",
}

// Cluster is a running cluster. Its methods fail the test, so call them from the test's goroutine.
type Cluster struct {
	t       testing.TB
	members []*member
}

type member struct {
	options node.Options
	port    *port
	group   *node.Group // nil while it is down
}

// Start returns a cluster of 1 to 9 brokers, with ids from 1, once all of them are ready. The
// first three are its controllers too. It is removed when the test ends, and its log is shown
// if the test failed.
//
// Each setting is a broker's, as "name=value". Those of `glasslog serve` apply otherwise, except
// that groups form without delay and the internal topics have three partitions.
func Start(t testing.TB, brokers int, settings ...string) *Cluster {
	t.Helper()
	if brokers < 1 || brokers > maxBrokers {
		t.Fatalf("servertest: %d brokers is not between 1 and %d", brokers, maxBrokers)
	}
	config := maps.Clone(defaults)
	for _, setting := range settings {
		name, value, ok := strings.Cut(setting, "=")
		if !ok {
			t.Fatalf("servertest: the setting %q is not name=value", setting)
		}
		config[strings.TrimSpace(name)] = value
	}

	c, log, dir, peers := &Cluster{t: t}, &logTail{}, t.TempDir(), map[int]string{}
	t.Cleanup(func() { c.remove(log) })
	for id := 1; id <= brokers; id++ {
		p, err := openPort()
		if err != nil {
			t.Fatalf("servertest: %v", err)
		}
		m := &member{port: p, options: node.Options{
			DataDir: fmt.Sprintf("%s/node-%d", dir, id), NodeID: id, Peers: peers, Config: config,
			Logger: slog.New(slog.NewTextHandler(log, nil)),
		}}
		if id <= controllers {
			peers[id] = p.address()
		} else {
			m.options.Roles = []string{"broker"}
		}
		c.members = append(c.members, m)
	}
	c.start(c.members...)
	return c
}

// Addrs returns each broker's HOST:PORT, in the order of their ids. A restart does not change it.
func (c *Cluster) Addrs() []string {
	var addresses []string
	for _, m := range c.members {
		addresses = append(addresses, m.port.address())
	}
	return addresses
}

// Stop shuts a broker down cleanly: its partitions have moved when Stop returns.
func (c *Cluster) Stop(id int) {
	c.t.Helper()
	c.end(id, (*node.Group).Close)
}

// Kill ends a broker as a crash would. Its partitions move in about a second or, if
// broker.session.timeout.ms is set, after that time.
func (c *Cluster) Kill(id int) {
	c.t.Helper()
	c.end(id, (*node.Group).Kill)
}

// Restart starts brokers again with their data, after stopping those that run, and returns once
// they are ready. That takes a majority of the controllers, so name together all that it needs.
func (c *Cluster) Restart(ids ...int) {
	c.t.Helper()
	var members []*member
	for _, id := range ids {
		c.Stop(id)
		members = append(members, c.member(id))
	}
	c.start(members...)
}

func (c *Cluster) member(id int) *member {
	c.t.Helper()
	if id < 1 || id > len(c.members) {
		c.t.Fatalf("servertest: there is no broker %d, only 1 to %d", id, len(c.members))
	}
	return c.members[id-1]
}

func (c *Cluster) start(members ...*member) {
	c.t.Helper()
	ctx, cancel := context.WithTimeout(context.Background(), readyTimeout)
	defer cancel()
	for _, m := range members {
		var err error
		if m.group, err = node.StartOn(ctx, m.options, m.port.listen()); err != nil {
			c.t.Fatalf("servertest: broker %d did not start: %v", m.options.NodeID, err)
		}
	}
	for _, m := range members {
		if err := m.group.WaitReady(ctx); err != nil {
			c.t.Fatalf("servertest: broker %d did not become ready: %v", m.options.NodeID, err)
		}
	}
}

func (c *Cluster) end(id int, how func(*node.Group) error) {
	c.t.Helper()
	if m := c.member(id); m.group != nil {
		if err := how(m.group); err != nil {
			c.t.Errorf("servertest: %v", err)
		}
		m.group = nil
	}
}

func (c *Cluster) remove(log *logTail) {
	for i, m := range c.members {
		c.Kill(i + 1)
		m.port.close()
	}
	if c.t.Failed() {
		c.t.Logf("the end of the cluster's log:\n%s", strings.Join(log.lines, ""))
	}
}

// logTail keeps the last lines of a log.
type logTail struct {
	mutex sync.Mutex
	lines []string
}

func (l *logTail) Write(line []byte) (int, error) {
	const kept = 100
	l.mutex.Lock()
	defer l.mutex.Unlock()
	l.lines = append(l.lines[max(len(l.lines)-kept+1, 0):], string(line))
	return len(line), nil
}
