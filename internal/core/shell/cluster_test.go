package shell_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/glasslog/glasslog/internal/codec"
	"github.com/glasslog/glasslog/internal/core/broker"
	"github.com/glasslog/glasslog/internal/core/config"
	"github.com/glasslog/glasslog/internal/core/controller"
	"github.com/glasslog/glasslog/internal/core/datadir"
	"github.com/glasslog/glasslog/internal/core/event"
	"github.com/glasslog/glasslog/internal/core/host"
	"github.com/glasslog/glasslog/internal/core/proto"
	"github.com/glasslog/glasslog/internal/core/shell"
	"github.com/glasslog/glasslog/internal/core/sim/world"
)

var controllers = []proto.Node{{ID: 100, Address: "controller:9093"}}

// cluster is three brokers and a controller in the simulator's world. Unlike a lab it keeps a
// command's two outputs and its exit status apart, and starts with Kafka's own defaults.
type cluster struct {
	t        testing.TB
	world    *world.World
	static   config.Values
	machines map[proto.NodeID]*world.Machine
	brokers  map[proto.NodeID]*broker.Broker
	shell    *world.Process
	files    map[string]string
	// interrupt, if set, ends the wait under way once it returns true, and is then forgotten.
	interrupt func() bool
}

func newCluster(t testing.TB, static config.Values) *cluster {
	c := &cluster{
		t: t, world: world.New(1, func(string, event.Event) {}), static: static,
		machines: map[proto.NodeID]*world.Machine{}, brokers: map[proto.NodeID]*broker.Broker{}, files: map[string]string{},
	}
	c.shell = c.world.AddClient("shell").Start()
	c.machines[controllers[0].ID] = c.world.AddNode("controller", controllers[0].Address)
	c.boot(controllers[0].ID, func(p *world.Process, dir *datadir.Dir) host.Handler {
		return controller.Start(p, controller.Options{Dir: dir, Peers: controllers, Static: static})
	})
	for id := proto.NodeID(1); id <= 3; id++ {
		c.machines[id] = c.world.AddNode(fmt.Sprint(id), address(id))
		c.start(id)
	}
	c.wait(time.Second)
	return c
}

func address(id proto.NodeID) string { return fmt.Sprintf("broker%d:9092", id) }

func (c *cluster) boot(id proto.NodeID, start func(*world.Process, *datadir.Dir) host.Handler) {
	p := c.machines[id].Start()
	p.OnHalt = func(cause error) { c.t.Errorf("node %d halted: %v", id, cause) }
	dir, err := datadir.Open(c.machines[id].Disk().Mount(), id, p.Rand())
	if err != nil {
		c.t.Fatal(err)
	}
	p.Do(func() { p.Handler = start(p, dir) })
}

func (c *cluster) start(id proto.NodeID) {
	c.boot(id, func(p *world.Process, dir *datadir.Dir) host.Handler {
		c.brokers[id] = broker.Start(p, broker.Options{
			Dir: dir, Address: address(id), Machine: fmt.Sprint(id), Controllers: controllers, Static: c.static, Codecs: codec.All,
		})
		return c.brokers[id]
	})
	c.until(c.brokers[id].Ready)
}

func (c *cluster) stop(id proto.NodeID) {
	stopped := false
	c.machines[id].Process().Do(func() { c.brokers[id].Stop(func() { stopped = true }) })
	c.until(func() bool { return stopped })
	c.machines[id].Kill()
}

func (c *cluster) until(done func() bool) {
	for deadline := c.world.Now().Add(time.Hour); !done(); c.world.Step() {
		if next, ok := c.world.Next(); !ok || next > deadline {
			c.t.Fatal("nothing came of an hour's wait")
		}
	}
}

func (c *cluster) wait(d time.Duration) {
	passed := false
	c.shell.After(d, func() { passed = true })
	c.until(func() bool { return passed })
}

func (c *cluster) Await(start func(host.Env, func())) error {
	finished := false
	c.shell.Do(func() { start(c.shell, func() { finished = true }) })
	c.until(func() bool { return finished || c.interrupt != nil && c.interrupt() })
	if !finished {
		c.interrupt = nil
		return errors.New("Ctrl-C")
	}
	return nil
}

// run runs a command. In its words, @B stands for a flag that names every broker.
func (c *cluster) run(s shell.Session, words ...string) result {
	c.t.Helper()
	if at := slices.Index(words, "@B"); at >= 0 {
		words = slices.Concat(words[:at], []string{"--bootstrap-server", address(1) + "," + address(2) + "," + address(3)}, words[at+1:])
	}
	if s.Stdin == nil {
		s.Stdin = strings.NewReader("")
	}
	s.Driver, s.Open = c, opener(c.files)
	got := runIn(c.t, s, words...)
	// No person is quick enough to ask the next broker before it has heard of a change.
	c.wait(100 * time.Millisecond)
	return got
}

// must runs a line of plain words that has to succeed.
func (c *cluster) must(s shell.Session, line string) result {
	c.t.Helper()
	got := c.run(s, strings.Fields(line)...)
	if got.exit != 0 {
		c.t.Fatalf("%s: %+v", line, got)
	}
	return got
}
