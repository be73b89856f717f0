package broker

import (
	"github.com/glasslog/glasslog/internal/core/event"
	"github.com/glasslog/glasslog/internal/core/host"
	"github.com/glasslog/glasslog/internal/core/proto"
)

// membership is a broker's session with the controller: registration, heartbeats and leave.
type membership struct {
	broker      *Broker
	incarnation proto.UUID
	epoch       proto.BrokerEpoch

	next      host.Timer // nil while a request is out
	saidReady bool       // in the latest heartbeat
	heardAt   host.Time
	// failingSince is when the controller stopped answering, and 0 while it answers.
	failingSince host.Time
	failure      error // the latest since then
	complained   bool
	// shortened says that a log has lost records which this registration vouches for.
	shortened bool

	leaving  func()
	deadline host.Timer
}

func (m *membership) register() {
	b := m.broker
	request := &proto.RegisterBrokerRequest{
		Node:          proto.Node{ID: b.id, Address: b.options.Address},
		ClusterID:     b.identity.cluster,
		DirectoryID:   b.options.Dir.ID,
		Incarnation:   m.incarnation,
		Machine:       b.options.Machine,
		PreviousEpoch: b.identity.CleanEpoch,
	}
	ask(&b.controllers, b.controllers.session, request, b.settings.ControllerRequestTimeout, func(response *proto.RegisterBrokerResponse, err error) {
		switch {
		case err != nil:
			m.failed(err, m.register)
		case b.identity.cluster.IsZero():
			// The directory is tied to the cluster before it holds any of its records.
			b.identity.cluster = response.ClusterID
			b.saveIdentity(func() { m.begin(response.Epoch) })
		default:
			m.begin(response.Epoch)
		}
	})
}

func (m *membership) begin(epoch proto.BrokerEpoch) {
	b := m.broker
	if b.stopped {
		return
	}
	first := m.epoch == proto.NoBrokerEpoch
	m.epoch, m.shortened = epoch, false
	if first {
		b.fetchMetadata()
	} else {
		b.replicas.Reset(b.image, epoch)
	}
	m.heartbeat()
}

// known reports whether the broker's metadata includes its own registration.
func (m *membership) known() bool {
	self := m.broker.image.Broker(m.broker.id)
	return self != nil && self.Epoch == m.epoch
}

func (m *membership) ready() bool {
	return m.known() && !m.shortened && (m.broker.serving || m.broker.replicas.Settled())
}

func (m *membership) unfenced() bool { return m.known() && m.broker.image.Active(m.broker.id) }

func (m *membership) inService() bool {
	b := m.broker
	return m.unfenced() && m.leaving == nil && !b.stopped && b.env.Now().Sub(m.heardAt) < b.settings.SessionTimeout
}

// distrust has the broker register again. The controller takes that for an unclean restart, and
// no longer counts on its replicas. Until then a broker that is starting stays fenced.
func (m *membership) distrust() { m.shortened = true }

// hurry sends the next heartbeat now if it has news.
func (m *membership) hurry() {
	if m.next != nil && (m.leaving != nil || m.shortened || m.ready() && !m.saidReady) {
		m.next.Stop()
		m.heartbeat()
	}
}

func (m *membership) heartbeat() {
	b := m.broker
	m.next = nil
	if b.stopped {
		return
	}
	if m.shortened {
		m.incarnation = proto.NewUUID(b.env.Rand())
		m.register()
		return
	}
	m.saidReady = m.ready()
	request := &proto.BrokerHeartbeatRequest{Broker: b.id, Epoch: m.epoch, Ready: m.saidReady, ShuttingDown: m.leaving != nil}
	ask(&b.controllers, b.controllers.session, request, b.settings.ControllerRequestTimeout, func(response *proto.BrokerHeartbeatResponse, err error) {
		switch code := proto.StatusOf(err, proto.NetworkException).Code; {
		case code == proto.StaleBrokerEpoch || code == proto.BrokerIDNotRegistered:
			m.incarnation = proto.NewUUID(b.env.Rand())
			m.failed(err, m.register)
		case err != nil:
			m.failed(err, m.heartbeat)
		case request.ShuttingDown && response.MayStop:
			m.left()
		case request.ShuttingDown:
			b.controllers.retry(m.heartbeat)
		default:
			m.heardAt, m.failingSince, m.failure, m.complained = b.env.Now(), 0, nil, false
			m.next = b.env.After(b.settings.HeartbeatInterval, m.heartbeat)
			m.hurry()
		}
	})
}

// failed tries again, and speaks up once if the trouble outlasts an ordinary election.
func (m *membership) failed(err error, again func()) {
	b := m.broker
	if proto.StatusOf(err, proto.NetworkException).Code == proto.InconsistentClusterID {
		b.halt(err)
		return
	}
	if m.failure = err; m.failingSince == 0 {
		m.failingSince = b.env.Now()
	}
	if !m.complained && b.env.Now().Sub(m.failingSince) >= b.settings.SessionTimeout {
		m.complained = true
		b.env.Emit(event.ControllerUnreachable{Broker: b.id, Error: err.Error()})
	}
	b.controllers.retry(again)
}

// leave asks the controller to move this broker's work elsewhere. It gives up after one
// session, by when a working controller would have done so unasked.
func (m *membership) leave(done func()) {
	b := m.broker
	if m.epoch == proto.NoBrokerEpoch || m.complained || !b.settings.ControlledShutdown {
		done()
		return
	}
	m.leaving = done
	m.deadline = b.env.After(b.settings.SessionTimeout, m.left)
	m.hurry()
}

func (m *membership) left() {
	m.deadline.Stop()
	m.leaving()
}
