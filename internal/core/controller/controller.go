// Package controller decides the cluster's metadata: which brokers are alive, which topics
// exist and who leads each partition.
//
// Only the quorum's leader acts. It takes one operation at a time: it decides against the
// committed image, proposes the records as one change, and emits the events and answers once
// that change is applied. So NOT_CONTROLLER always means that nothing was done, and only the
// operation in flight when the lead is lost has an open outcome.
package controller

import (
	"maps"
	"slices"
	"time"

	"github.com/glasslog/glasslog/internal/core/config"
	"github.com/glasslog/glasslog/internal/core/datadir"
	"github.com/glasslog/glasslog/internal/core/event"
	"github.com/glasslog/glasslog/internal/core/host"
	"github.com/glasslog/glasslog/internal/core/metadata"
	"github.com/glasslog/glasslog/internal/core/proto"
	"github.com/glasslog/glasslog/internal/core/quorum"
)

// Options describe one controller.
type Options struct {
	Dir *datadir.Dir
	// Peers are the controllers to found a cluster with or to find one at, this one included.
	Peers  []proto.Node
	Static config.Values
	// MaxPartitions, unless 0, lowers the limit on the cluster's partitions.
	MaxPartitions int
}

// Controller is a host.Handler for the routes NodeToController.
type Controller struct {
	env     host.Env
	options Options
	quorum  *quorum.Quorum
	state   *state
	feed    feed
	stopped bool

	// term is set while this controller leads the quorum.
	term *term
	// early holds the requests that arrived just before activation.
	early []host.Call
}

// term is all that a controller keeps only while it leads.
type term struct {
	active   bool // the Cluster record is up to date
	queue    []*operation
	inFlight *operation
	sessions map[proto.NodeID]*session
	survey   survey
	began    host.Time

	voterChange *voterChange

	rebalance, uncleanCheck host.Timer
}

// Start runs a controller on env. A failure goes to env.Halt.
func Start(env host.Env, options Options) *Controller {
	c := &Controller{env: env, options: options, state: newState(options)}
	c.quorum = quorum.Start(env, quorum.Options{
		Dir: options.Dir, Peers: options.Peers,
		ElectionTimeout: c.state.settings.ElectionTimeout,
		RequestTimeout:  c.state.settings.ControllerRequestTimeout,
		SnapshotBytes:   c.state.settings.SnapshotBytes,
	}, machine{c})
	return c
}

// Active reports whether this is the controller that serves requests.
func (c *Controller) Active() bool { return c.term != nil && c.term.active }

// Ready reports whether the controller votes in a quorum that has a leader.
func (c *Controller) Ready() bool {
	leader, known := c.quorum.Leader()
	return known && c.quorum.Voting() && (leader.ID != c.options.Dir.Node || c.Active())
}

// Image is the metadata applied so far. It is good until the next input, and read-only.
func (c *Controller) Image() *metadata.Image { return c.state.image }

// Offset is where in the metadata log Image stands.
func (c *Controller) Offset() proto.MetadataOffset { return c.state.offset }

// Stop refuses what is waiting, closes the metadata log and calls done, later.
func (c *Controller) Stop(done func()) {
	c.stopped = true
	c.quorum.Stop(done)
	c.releaseEarly()
}

// Handle serves one request.
func (c *Controller) Handle(call host.Call) {
	switch request := call.Request().(type) {
	case *proto.RaftRequest:
		c.quorum.Receive(request)
		call.Reply(nil)
	case *proto.DescribeQuorumRequest:
		call.Reply(c.quorum.Describe())
	default:
		switch {
		case c.Active():
			c.serve(call)
		case c.aboutToActivate() && len(c.early) < maxQueued:
			c.early = append(c.early, call)
		default:
			c.redirect(call)
		}
	}
}

// aboutToActivate spares a starting node's broker a refusal and its back-off.
func (c *Controller) aboutToActivate() bool {
	return !c.stopped && (c.term != nil || len(c.options.Peers) == 1 && len(c.quorum.Seats()) <= 1)
}

func (c *Controller) releaseEarly() {
	early := c.early
	c.early = nil
	for _, call := range early {
		c.Handle(call)
	}
}

func (c *Controller) serve(call host.Call) {
	switch request := call.Request().(type) {
	case *proto.RegisterBrokerRequest:
		c.submit(call, func(ch *change) proto.Response { return c.register(ch, request) })
	case *proto.BrokerHeartbeatRequest:
		c.heartbeat(call, request)
	case *proto.FetchMetadataRequest:
		c.fetchMetadata(call, request)
	case *proto.AlterPartitionRequest:
		c.submit(call, func(ch *change) proto.Response { return ch.alterPartition(request) })
	case *proto.AllocateProducerIDsRequest:
		c.submit(call, func(ch *change) proto.Response { return ch.allocateProducerIDs(request) })
	case *proto.ForwardRequest:
		c.serveForwarded(call, request)
	default:
		refuse(call, proto.InvalidRequest.Status("A controller does not serve %s requests.", request.API().Name))
	}
}

func refuse(call host.Call, status proto.Status) { call.Reply(proto.Refuse(call.Request(), status)) }

func (c *Controller) redirect(call host.Call) {
	response := proto.Refuse(call.Request(), proto.Status{Code: proto.NotController})
	leader, known := c.quorum.Leader()
	if r, ok := response.(interface{ Redirection() *proto.Redirect }); ok && known && leader.ID != c.options.Dir.Node {
		r.Redirection().Active = &leader
	}
	call.Reply(response)
}

// machine is the controller as its quorum sees it.
type machine struct{ *Controller }

func (m machine) Apply(offset proto.MetadataOffset, change []byte) error {
	if err := m.state.apply(offset, change); err != nil {
		return err
	}
	m.feed.add(offset, change)
	m.wakePolls()
	if m.term != nil && len(change) > 0 {
		m.finish(m.term.inFlight)
		m.term.inFlight = nil
		m.work()
	}
	return nil
}

func (m machine) Snapshot() []byte { return metadata.Encode(m.state.image.Snapshot()) }

func (m machine) Restore(offset proto.MetadataOffset, snapshot []byte) error {
	m.state, m.feed = newState(m.options), feed{base: offset}
	if len(m.early) > 0 {
		m.env.After(0, m.releaseEarly) // the log may show that this one is not alone
	}
	return m.state.apply(offset, snapshot)
}

func (m machine) Lead(number uint64) {
	m.term = &term{began: m.env.Now(), sessions: map[proto.NodeID]*session{}}
	m.submit(nil, func(ch *change) proto.Response {
		ch.emit(event.ControllerElected{Controller: m.options.Dir.Node, Term: number})
		ch.describeCluster(m.quorum.ClusterID())
		ch.then = m.activate
		return nil
	})
}

func (c *Controller) activate() {
	c.term.active = true
	// Sessions are not replicated, so every broker in service gets the benefit of the doubt.
	for _, broker := range c.state.image.Brokers() {
		if !broker.Fenced {
			c.renewSession(broker.ID)
		}
	}
	settings := c.state.settings
	if settings.AutoLeaderRebalance {
		c.every(&c.term.rebalance, settings.LeaderImbalanceCheck, (*change).rebalance)
	}
	c.every(&c.term.uncleanCheck, settings.UncleanElectionInterval, (*change).checkLeaderless)
	c.startSurvey()
	c.releaseEarly()
}

// every runs check a period after its last run was committed.
func (c *Controller) every(timer *host.Timer, period time.Duration, check func(*change)) {
	*timer = c.env.After(period, func() {
		c.submit(nil, func(ch *change) proto.Response {
			check(ch)
			ch.then = func() { c.every(timer, period, check) }
			return nil
		})
	})
}

func (m machine) Resign() {
	ended := m.term
	m.term = nil
	stop(ended.rebalance)
	stop(ended.uncleanCheck)
	ended.survey.cancel()
	if v := ended.voterChange; v != nil {
		stop(v.timer)
		m.redirect(v.call)
	}
	for _, id := range slices.Sorted(maps.Keys(ended.sessions)) {
		stop(ended.sessions[id].timer)
		ended.sessions[id].probe.cancel()
	}
	if op := ended.inFlight; op != nil && op.call != nil {
		refuse(op.call, proto.RequestTimedOut.Status("The controller lost its lead, and the change may or may not have been made."))
	}
	for _, op := range ended.queue {
		if op.call != nil {
			m.redirect(op.call)
		}
	}
	for _, p := range m.feed.takePolls() {
		m.redirect(p.call)
	}
	m.releaseEarly()
}

func stop(timer host.Timer) {
	if timer != nil {
		timer.Stop()
	}
}
