package controller

import (
	"slices"

	"github.com/glasslog/glasslog/internal/core/event"
	"github.com/glasslog/glasslog/internal/core/host"
	"github.com/glasslog/glasslog/internal/core/metadata"
	"github.com/glasslog/glasslog/internal/core/proto"
)

// session is how long a broker counts as alive. A heartbeat only moves the deadline; the
// timer finds that out when it fires.
type session struct {
	deadline host.Time
	timer    host.Timer
	probe    probe
}

func (c *Controller) renewSession(id proto.NodeID) {
	s := c.term.sessions[id]
	if s == nil {
		s = &session{}
		c.term.sessions[id] = s
	}
	s.deadline = c.env.Now().Add(c.state.settings.SessionTimeout)
	if s.timer == nil {
		c.watchSession(id, s)
	}
	c.probeIfSilent(id, s)
}

func (c *Controller) sessionLives(id proto.NodeID) bool {
	s := c.term.sessions[id]
	return s != nil && c.env.Now() < s.deadline
}

func (c *Controller) watchSession(id proto.NodeID, s *session) {
	s.timer = c.env.After(s.deadline.Sub(c.env.Now()), func() {
		if c.sessionLives(id) {
			c.watchSession(id, s)
			return
		}
		s.timer = nil
		c.endSession(id, event.SessionExpired)
	})
}

func (c *Controller) endSession(id proto.NodeID, cause event.Cause) {
	c.submit(nil, func(ch *change) proto.Response {
		// A heartbeat may have come while this waited its turn.
		if !c.sessionLives(id) && ch.image.Active(id) {
			ch.fence(*ch.image.Broker(id), cause, false)
		}
		return nil
	})
}

func (c *Controller) register(ch *change, request *proto.RegisterBrokerRequest) proto.Response {
	old := ch.image.Broker(request.ID)
	if status := c.checkRegistration(request, old); status.Failed() {
		return proto.Refuse(request, status)
	}
	ch.then = func() { c.renewSession(request.ID) }
	if old != nil && old.Incarnation == request.Incarnation {
		return &proto.RegisterBrokerResponse{ClusterID: ch.image.Cluster.ID, Epoch: old.Epoch}
	}
	broker := metadata.Broker{
		Node: request.Node, Epoch: proto.BrokerEpoch(ch.offset) + 1, Fenced: true,
		DirectoryID: request.DirectoryID, Incarnation: request.Incarnation, Machine: request.Machine,
	}
	unclean := old != nil && (request.PreviousEpoch != old.Epoch || request.DirectoryID != old.DirectoryID)
	ch.emit(event.BrokerRegistered{Broker: broker.ID, Epoch: broker.Epoch, Unclean: unclean})
	if unclean {
		ch.fence(broker, event.UncleanRestart, true)
	} else {
		ch.fence(broker, event.ControlledShutdown, false)
	}
	return &proto.RegisterBrokerResponse{ClusterID: ch.image.Cluster.ID, Epoch: broker.Epoch}
}

func (c *Controller) checkRegistration(request *proto.RegisterBrokerRequest, old *metadata.Broker) proto.Status {
	switch status := c.checkClusterID(request.ClusterID); {
	case status.Failed():
		return status
	case request.ID < 0 || request.Address == "" || request.DirectoryID.IsZero() || request.Incarnation.IsZero():
		return proto.InvalidRequest.Status("A registration needs a broker id of 0 or more, an address, a directory id and an incarnation.")
	case len(request.Address) > maxNameBytes || len(request.Machine) > maxNameBytes:
		return proto.InvalidRequest.Status("A broker's address and machine may have at most %d bytes each.", maxNameBytes)
	case old == nil && len(c.state.image.Brokers()) >= maxBrokers:
		return proto.PolicyViolation.Status("The cluster has reached its limit of %d brokers.", maxBrokers)
	case old == nil || old.Incarnation == request.Incarnation || old.ShutDown || !c.sessionLives(old.ID):
		return proto.Status{}
	case old.DirectoryID == request.DirectoryID && old.Address == request.Address:
		// The new process holds the directory's lock, so the old one is gone.
		return proto.Status{}
	}
	return proto.DuplicateBrokerRegistration.Status(
		"Broker %d is already registered, at %s. If that process has ended, its session will expire within %s.",
		old.ID, old.Address, c.state.settings.SessionTimeout)
}

func (s *state) checkBroker(id proto.NodeID, epoch proto.BrokerEpoch) (*metadata.Broker, proto.Status) {
	switch broker := s.image.Broker(id); {
	case broker == nil:
		return nil, proto.StaleBrokerEpoch.Status("Broker %d is not registered.", id)
	case broker.Epoch != epoch:
		return nil, proto.StaleBrokerEpoch.Status("Broker %d has epoch %d, not %d.", id, broker.Epoch, epoch)
	default:
		return broker, proto.Status{}
	}
}

// heartbeat renews the session on arrival and, if there is nothing to change, answers
// without waiting in the queue.
func (c *Controller) heartbeat(call host.Call, request *proto.BrokerHeartbeatRequest) {
	if request.Epoch > proto.BrokerEpoch(c.state.offset) {
		// It has registered with a later leader. Registering again would count as unclean.
		c.redirect(call)
		return
	}
	broker, status := c.state.checkBroker(request.Broker, request.Epoch)
	if status.Failed() {
		refuse(call, status)
		return
	}
	c.renewSession(broker.ID)
	if afterHeartbeat(*broker, request) == *broker {
		call.Reply(&proto.BrokerHeartbeatResponse{Fenced: broker.Fenced, MayStop: broker.ShutDown, Offset: c.state.offset})
		return
	}
	c.submit(call, func(ch *change) proto.Response {
		broker, status := ch.checkBroker(request.Broker, request.Epoch)
		if status.Failed() {
			return proto.Refuse(request, status)
		}
		next := afterHeartbeat(*broker, request)
		switch {
		case next == *broker:
		case next.ShutDown:
			ch.fence(next, event.ControlledShutdown, false)
		default:
			ch.unfence(next)
			ch.then = func() {
				// The session may have run out in the queue, with nobody to fence then.
				c.renewSession(next.ID)
				c.startSurvey()
			}
		}
		return &proto.BrokerHeartbeatResponse{Fenced: next.Fenced, MayStop: next.ShutDown}
	})
}

func afterHeartbeat(broker metadata.Broker, request *proto.BrokerHeartbeatRequest) metadata.Broker {
	switch {
	case request.ShuttingDown:
		broker.Fenced, broker.ShutDown = true, true
	case request.Ready && !broker.ShutDown:
		broker.Fenced = false
	}
	return broker
}

// fence records broker as fenced and takes it out of its ISRs. If it may have lost data it
// leaves its ELRs too.
func (ch *change) fence(broker metadata.Broker, cause event.Cause, lostData bool) {
	id := broker.ID
	broker.Fenced = true
	ch.write(metadata.Record{Broker: &broker})
	if ch.image.Active(id) {
		ch.emit(event.BrokerFenced{Broker: id, Cause: cause, SessionTimeoutMs: ch.settings.SessionTimeout.Milliseconds()})
	}
	usable := func(replica proto.NodeID) bool { return replica != id && ch.image.Active(replica) }
	for topic, p := range ch.allPartitions {
		if slices.Contains(p.ISR, id) || lostData && slices.Contains(p.ELR, id) {
			e := ch.election(topic, p)
			e.usable, e.isr = usable, without(p.ISR, id)
			if lostData {
				e.suspect = id
			}
			ch.hold(topic, e, cause)
		}
	}
}

// unfence records broker as in service, and looks again at the partitions without a leader.
func (ch *change) unfence(broker metadata.Broker) {
	ch.write(metadata.Record{Broker: &broker})
	ch.emit(event.BrokerUnfenced{Broker: broker.ID})
	usable := func(replica proto.NodeID) bool { return replica == broker.ID || ch.image.Active(replica) }
	for topic, p := range ch.allPartitions {
		if p.Leader == proto.NoNode {
			e := ch.election(topic, p)
			e.usable = usable
			ch.hold(topic, e, event.BrokerReturned)
		}
	}
}
