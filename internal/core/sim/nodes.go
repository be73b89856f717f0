package sim

import (
	"strconv"
	"strings"

	"github.com/glasslog/glasslog/internal/core/broker"
	"github.com/glasslog/glasslog/internal/core/controller"
	"github.com/glasslog/glasslog/internal/core/datadir"
	"github.com/glasslog/glasslog/internal/core/disk"
	"github.com/glasslog/glasslog/internal/core/proto"
	"github.com/glasslog/glasslog/internal/core/record"
	"github.com/glasslog/glasslog/internal/core/sim/logindex"
	"github.com/glasslog/glasslog/internal/core/sim/world"
	"github.com/glasslog/glasslog/internal/core/view"
)

const controllerName = "controller"

// openDir opens a node's data directory, or halts the process and returns nil.
func (a *actor) openDir(p *world.Process, id proto.NodeID) *datadir.Dir {
	dir, err := datadir.Open(a.machine.Disk().Mount(), id, p.Rand())
	if err != nil {
		p.Halt(err)
		return nil
	}
	return dir
}

type controllerNode struct {
	*actor
	node       proto.Node
	controller *controller.Controller // nil while down
	audited    proto.MetadataOffset
}

func (c *cluster) addController(id proto.NodeID, name string) {
	n := &controllerNode{node: proto.Node{ID: id, Address: name + ":9093"}}
	n.actor = c.addActor(c.world.AddNode(name, n.node.Address), n)
	c.controllers = append(c.controllers, n)
}

func (c *cluster) voters() []proto.Node {
	nodes := make([]proto.Node, len(c.controllers))
	for i, n := range c.controllers {
		nodes[i] = n.node
	}
	return nodes
}

func (n *controllerNode) begin(p *world.Process) {
	if dir := n.openDir(p, n.node.ID); dir != nil {
		n.controller = controller.Start(p, controller.Options{Dir: dir, Peers: n.cluster.voters(), Static: n.cluster.static})
		p.Handler = n.controller
	}
}

func (n *controllerNode) poll() bool {
	n.cluster.followMetadata(n.controller)
	n.auditImage()
	return n.controller.Ready()
}

func (n *controllerNode) stop(done func()) { n.controller.Stop(done) }

func (n *controllerNode) end() { n.controller = nil }

// active reports whether the controller believes that it leads the quorum.
func (n *controllerNode) active() bool { return n.controller != nil && n.controller.Active() }

func (n *controllerNode) describe(p *view.Process) { p.Role, p.Active = view.Controller, n.active() }

type brokerNode struct {
	*actor
	node   proto.Node
	broker *broker.Broker // nil while down

	lastGroups  []view.Group
	groupsFresh bool

	logs       map[string]*logindex.Index             // by directory
	logsCuts   int                                    // power cuts before logs was begun
	reviews    []proto.TopicPartition                 // those that the ledger must look at after this input
	watermarks map[proto.TopicPartition]record.Offset // as the last process knew them
}

func (c *cluster) addBroker(id proto.NodeID) {
	name := strconv.Itoa(int(id))
	n := &brokerNode{node: proto.Node{ID: id, Address: "broker" + name + ":9092"}}
	n.actor = c.addActor(c.world.AddNode(name, n.node.Address), n)
	n.machine.OnDiskChange = n.diskChanged
	c.brokers = append(c.brokers, n)
}

func (n *brokerNode) begin(p *world.Process) {
	if dir := n.openDir(p, n.node.ID); dir != nil {
		n.broker = broker.Start(p, broker.Options{
			Dir:         dir,
			Address:     n.node.Address,
			Machine:     "machine" + n.machine.Name(),
			Controllers: n.cluster.voters(),
			Static:      n.cluster.static,
			Codecs:      n.cluster.codecs,
		})
		p.Handler, p.OnReply = n.broker, n.cluster.noteCommit
	}
}

func (n *brokerNode) poll() bool {
	n.review()
	if a := n.cluster.auditor; a != nil {
		a.Look(n.node.ID)
	}
	n.groupsFresh = false
	return n.broker.Ready()
}

func (n *brokerNode) review() {
	for _, tp := range n.reviews {
		if ledger := n.cluster.ledger; ledger.Follows(tp) {
			ledger.Review(n.node.ID, tp, n.log(tp).Bounds().Reach)
		}
	}
	n.reviews = n.reviews[:0]
}

func (n *brokerNode) stop(done func()) {
	n.remember()
	n.broker.Stop(done)
}

func (n *brokerNode) end() {
	n.remember()
	n.review()
	n.cluster.ledger.Settle(n.node.ID)
	n.broker = nil
}

// remember notes what only a running broker can tell.
func (n *brokerNode) remember() {
	if n.watermarks == nil {
		n.watermarks = map[proto.TopicPartition]record.Offset{}
	}
	for _, topic := range n.cluster.image.Topics() {
		n.cluster.meter.spend(len(topic.Partitions), 0)
		for number := range topic.Partitions {
			tp := proto.TopicPartition{Topic: topic.Name, Partition: int32(number)}
			if replica, open := n.live(tp); open {
				n.watermarks[tp] = replica.HighWatermark
			}
		}
	}
}

func (n *brokerNode) describe(p *view.Process) {
	p.Role, p.Fenced = view.Broker, !n.cluster.image.Active(n.node.ID)
}

// live returns the running broker's own account of a replica, if it has that open.
func (n *brokerNode) live(tp proto.TopicPartition) (view.Replica, bool) {
	if n.broker == nil {
		return view.Replica{}, false
	}
	return n.broker.Replica(tp)
}

// log returns what the disk holds of a replica.
func (n *brokerNode) log(tp proto.TopicPartition) *logindex.Index {
	if cuts := n.machine.PowerCuts(); n.logs == nil || n.logsCuts != cuts {
		n.logs, n.logsCuts = map[string]*logindex.Index{}, cuts
	}
	dir := tp.String()
	log := n.logs[dir]
	if log == nil {
		log = logindex.New(n.machine.Disk(), tp)
		n.logs[dir] = log
	}
	log.Refresh()
	return log
}

func (n *brokerNode) diskChanged(op disk.Op, name string) {
	dir, file, _ := strings.Cut(name, "/")
	if op == disk.OpSyncDir || op == disk.OpList || op == disk.OpOpen {
		return
	}
	// Records go only from closed segments, or below new bounds.
	if op == disk.OpCreate && strings.HasSuffix(file, ".log") || logindex.IsBounds(file) {
		if tp, ok := parsePartition(dir); ok {
			n.reviews = append(n.reviews, tp)
		}
	}
	switch log := n.logs[dir]; {
	case log == nil:
	case op == disk.OpOverwrite:
		delete(n.logs, dir) // It follows only what changes at the ends.
	case (op == disk.OpAppend || op == disk.OpSync) && strings.HasSuffix(file, ".log"):
		log.Grow()
	default:
		log.Touch(file)
	}
}

// replica is the broker's account of a replica or, failing that, its disk's.
func (n *brokerNode) replica(tp proto.TopicPartition) view.Replica {
	log := n.log(tp)
	r, open := n.live(tp)
	if !open {
		r = view.Replica{Broker: n.node.ID, Start: log.Start(), End: log.End(), Bytes: log.Bytes(), Epochs: log.Epochs()}
		r.Cleaned = log.Bounds().Cleaned
		r.HighWatermark = min(max(n.watermarks[tp], r.Start), r.End)
	}
	// The broker does not know what the page cache has written back by itself.
	r.Synced = min(max(log.Durable(), r.Start), r.End)
	return r
}
