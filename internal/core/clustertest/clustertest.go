// Package clustertest lets a Go test send raw requests to a simulated cluster, and run the
// engine's clients in it, between the lines of a lab script.
package clustertest

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/glasslog/glasslog/internal/codec"
	"github.com/glasslog/glasslog/internal/core/host"
	"github.com/glasslog/glasslog/internal/core/proto"
	"github.com/glasslog/glasslog/internal/core/sim"
)

// Cluster is a lab whose failures fail the test.
type Cluster struct {
	Lab *sim.Lab
	// Do gives an input to the test's own client process, on whose Env any machine can run.
	Do func(func(host.Env))
	t  testing.TB
}

// New starts a cluster with a lab script, which may be empty.
func New(t testing.TB, seed uint64, script string) *Cluster {
	t.Helper()
	c := &Cluster{Lab: sim.New(sim.Options{Seed: seed, Codecs: codec.All}), t: t}
	c.Run(script)
	c.Do = c.Lab.Probe("test")
	return c
}

// Run plays a script that must succeed, and returns its output.
func (c *Cluster) Run(script string) string {
	c.t.Helper()
	output, err := c.Lab.Run(script)
	if err != nil {
		c.fail(fmt.Errorf("%w\n%s", err, output))
	}
	return output
}

// Until lets the cluster run until done, for at most five simulated minutes.
func (c *Cluster) Until(done func() bool) {
	c.t.Helper()
	if met, err := c.Lab.PumpUntil(done); err != nil {
		c.fail(err)
	} else if !met {
		c.fail(fmt.Errorf("what the test waits for has not happened after %d ms", c.Lab.Result().SimMs))
	}
}

func (c *Cluster) fail(err error) {
	c.t.Helper()
	var story strings.Builder
	for _, entry := range c.Lab.Events(c.Lab.EventCount() - 15) {
		fmt.Fprintf(&story, "%8d ms %-11s %s %+v\n", entry.AtMs, entry.Source, entry.Event.Kind(), entry.Event)
	}
	c.t.Fatalf("%v\nlast events:\n%s", err, story.String())
}

// Leader is who leads a partition according to the controller.
func (c *Cluster) Leader(topic string, partition int32) proto.NodeID {
	c.t.Helper()
	leader, err := c.Lab.Figure(fmt.Sprintf("partition.%s-%d.leader", topic, partition))
	if err != nil {
		c.fail(err)
	}
	return proto.NodeID(leader)
}

// Pending is a request under way.
type Pending[R proto.Response] struct {
	cluster  *Cluster
	response R
	err      error
	done     bool
}

// Send sends a request on a connection of its own. No time passes.
func Send[R proto.Response](c *Cluster, broker proto.NodeID, request proto.Request) *Pending[R] {
	p := &Pending[R]{cluster: c}
	c.Do(func(env host.Env) {
		link := host.NewLink(env, c.Lab.Address(broker))
		link.Call(request, time.Hour, func(response proto.Response, err error) {
			p.response, _ = response.(R)
			p.err, p.done = err, true
			link.Close()
		})
	})
	return p
}

// Done reports whether the reply has come, or the connection has broken.
func (p *Pending[R]) Done() bool { return p.done }

// Wait returns the response, whatever its status. A broken connection fails the test.
func (p *Pending[R]) Wait() R {
	p.cluster.t.Helper()
	if p.cluster.Until(p.Done); p.err != nil {
		p.cluster.fail(p.err)
	}
	return p.response
}

// Ask sends a request and waits for the response.
func Ask[R proto.Response](c *Cluster, broker proto.NodeID, request proto.Request) R {
	c.t.Helper()
	return Send[R](c, broker, request).Wait()
}
