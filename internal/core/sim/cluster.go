package sim

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/glasslog/glasslog/internal/core/config"
	"github.com/glasslog/glasslog/internal/core/controller"
	"github.com/glasslog/glasslog/internal/core/event"
	"github.com/glasslog/glasslog/internal/core/host"
	"github.com/glasslog/glasslog/internal/core/metadata"
	"github.com/glasslog/glasslog/internal/core/proto"
	"github.com/glasslog/glasslog/internal/core/record"
	"github.com/glasslog/glasslog/internal/core/sim/audit"
	"github.com/glasslog/glasslog/internal/core/sim/ledger"
	"github.com/glasslog/glasslog/internal/core/sim/logindex"
	"github.com/glasslog/glasslog/internal/core/sim/world"
	"github.com/glasslog/glasslog/internal/core/view"
)

// firstControllerID keeps the controllers' ids clear of the brokers'.
const firstControllerID = 101

// shape is what lab cluster chooses.
type shape struct {
	brokers, controllers int
	settings             config.Values
}

var defaultShape = shape{brokers: 3, controllers: 1}

// cluster is a world with its nodes and clients, and the accounts kept of them.
type cluster struct {
	world  *world.World
	codecs record.Codecs
	meter  *meter
	static config.Values

	controllers []*controllerNode
	brokers     []*brokerNode // broker 1 first
	clients     []*labClient
	actors      []*actor // all of those, in that order
	console     console
	writers     int // made so far

	// image is the newest metadata that a controller has had. It outlives that controller.
	image       *metadata.Image
	imageOffset proto.MetadataOffset

	ledger    *ledger.Ledger
	teams     map[string]*team // by group id
	history   history
	witness   *witness       // nil unless asked for
	auditor   *audit.Auditor // nil until lab audit
	footprint footprint

	// The run begins once the cluster is ready.
	origin    host.Time
	bootSteps int64
}

func compileCluster(f flags, args []string) (action, error) {
	s := defaultShape
	f.number(&s.brokers, "brokers", 1, maxBrokers)
	f.number(&s.controllers, "controllers", 1, 3)
	settings := f.settings("config")
	err := f.parse(args, 0)
	if err != nil {
		return nil, err
	}
	if s.controllers == 2 {
		return nil, errors.New("--controllers must be 1 or 3")
	}
	if s.settings, err = config.Check(config.StaticScope, settings); err != nil {
		return nil, err
	}
	if err := (config.Layers{Static: s.settings}).Conflict(); err != nil {
		return nil, err
	}
	return func(l *Lab) error {
		if l.touched {
			return errors.New("lab cluster must come once, before any command that uses the cluster")
		}
		c, err := l.boot(s)
		if err == nil {
			l.current, l.touched = c, true
		}
		return err
	}, nil
}

// boot returns a cluster that is ready.
func (l *Lab) boot(s shape) (*cluster, error) {
	c := &cluster{codecs: l.options.Codecs, meter: &l.meter, image: metadata.NewImage(), teams: map[string]*team{}}
	c.world = world.New(l.options.Seed, c.observe)
	c.ledger = ledger.New(c, c.codecs)
	c.console.machine = c.world.AddClient(consoleName)
	c.static = config.Values{
		"default.replication.factor": strconv.Itoa(min(3, s.brokers)),
		"min.insync.replicas":        "2",
	}
	maps.Copy(c.static, s.settings)
	for i := range s.controllers {
		name := controllerName
		if s.controllers > 1 {
			name += strconv.Itoa(i + 1)
		}
		c.addController(firstControllerID+proto.NodeID(i), name)
	}
	for i := range s.brokers {
		c.addBroker(proto.NodeID(i + 1))
	}
	for _, a := range c.actors {
		a.launch()
	}
	if err := c.awaitReady(); err != nil {
		return nil, err
	}
	c.origin, c.bootSteps, c.history = c.world.Now(), c.world.Steps(), history{}
	for _, a := range c.actors {
		a.since = c.origin
	}
	if l.options.Witness {
		c.summonWitness()
	}
	return c, nil
}

func (c *cluster) awaitReady() error {
	const maxSteps = 100_000
	for !c.ready() {
		if _, ok := c.world.Next(); !ok || c.world.Steps() > maxSteps {
			return errors.New("the cluster does not become ready with these settings")
		}
		c.world.Step()
	}
	// Begin on a whole millisecond, so that timestamps and the run's clock tick together.
	start := host.Time(time.Duration(c.world.Now().Millis()+1) * time.Millisecond)
	for at, ok := c.world.Next(); ok && at <= start; at, ok = c.world.Next() {
		c.world.Step()
	}
	c.world.AdvanceTo(start)
	return nil
}

// ready reports whether every node serves, and every broker knows of all the others.
func (c *cluster) ready() bool {
	return !slices.ContainsFunc(c.actors, func(a *actor) bool { return a.state != view.Running }) &&
		!slices.ContainsFunc(c.brokers, func(b *brokerNode) bool {
			return !c.image.Active(b.node.ID) || b.broker.Offset() < c.imageOffset
		})
}

func (c *cluster) elapsed() time.Duration { return c.world.Now().Sub(c.origin) }

func (c *cluster) steps() int64 { return c.world.Steps() - c.bootSteps }

func (c *cluster) observe(source string, e event.Event) {
	c.history.add(event.Entry{AtMs: c.elapsed().Milliseconds(), Source: source, Event: e})
	c.footprint.observe(e)
	c.witness.observe(e)
	c.auditor.Observe(e)
}

// announce emits an event for a lab command.
func (c *cluster) announce(e event.Event) {
	if c.witness != nil {
		c.witness.inquire() // what is lost already must not seem to follow from the command
	}
	c.world.Emit(world.Operator, e)
}

func (c *cluster) bytes() int64 {
	return c.world.Bytes() + c.ledger.Bytes() + c.footprint.bytes
}

// followMetadata adopts a controller's image if it is the newest. A controller that has lost
// its disk may found another cluster, which the brokers do not follow.
func (c *cluster) followMetadata(from *controller.Controller) {
	if from.Offset() <= c.imageOffset {
		return
	}
	if id := c.image.Cluster.ID; id.IsZero() || id == from.Image().Cluster.ID {
		c.image, c.imageOffset = from.Image(), from.Offset()
		c.ledger.Follow()
		if c.auditor != nil {
			c.auditor.Follow()
		}
	}
}

// broker returns a broker, or nil.
func (c *cluster) broker(id proto.NodeID) *brokerNode {
	if id < 1 || int(id) > len(c.brokers) {
		return nil
	}
	return c.brokers[id-1]
}

func (c *cluster) bootstrap() []string {
	addresses := make([]string, len(c.brokers))
	for i, b := range c.brokers {
		addresses[i] = b.node.Address
	}
	return addresses
}

// Topic implements ledger.Cluster.
func (c *cluster) Topic(name string) *metadata.Topic { return c.image.Topic(name) }

// LiveLog implements ledger.Cluster.
func (c *cluster) LiveLog(id proto.NodeID, tp proto.TopicPartition) *logindex.Index {
	if b := c.broker(id); b != nil {
		// A log that is closed in a clean stop counts until the process ends.
		if _, open := b.live(tp); open || b.state == view.Stopping {
			return b.log(tp)
		}
	}
	return nil
}

// find returns the process that a command names.
func (c *cluster) find(who string) (*actor, error) {
	for _, a := range c.actors {
		if a.machine.Name() == who {
			return a, nil
		}
	}
	if who == controllerName {
		if at := slices.IndexFunc(c.controllers, (*controllerNode).active); at >= 0 {
			return c.controllers[at].actor, nil
		}
		return nil, errors.New("no controller is active now: name controller1, controller2 or controller3")
	}
	var names []string
	for _, a := range c.actors {
		names = append(names, a.machine.Name())
	}
	return nil, fmt.Errorf("there is no broker, controller or client %q, only %s", who, strings.Join(names, ", "))
}
