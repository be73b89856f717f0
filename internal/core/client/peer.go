package client

import (
	"errors"
	"time"

	"github.com/glasslog/glasslog/internal/core/host"
	"github.com/glasslog/glasslog/internal/core/proto"
)

// The Java client's defaults for reconnect.backoff.ms, reconnect.backoff.max.ms and
// socket.connection.setup.timeout.ms.
var reconnectBackoff = backoff{50 * time.Millisecond, time.Second}

const setupTimeout = 10 * time.Second

type peerState uint8

const (
	peerDown peerState = iota
	peerConnecting
	peerUp
)

// peer is the connection to one address. It is up only once it has answered a metadata
// request. Nothing else is sent before that, so a broker that cannot be reached uses up no
// retries and leaves no doubt about what it received.
type peer struct {
	host.Env
	cluster  *cluster
	link     *host.Link
	state    peerState
	failures int // in a row
	retryAt  host.Time
}

// Dial serves the link. It also notices a connection that breaks while no request is on it.
func (p *peer) Dial(address string, broken func(error)) host.Conn {
	return p.Env.Dial(address, func(err error) {
		p.lost(p.linkError(err))
		broken(err)
	})
}

func (p *peer) linkError(err error) error {
	if errors.Is(err, host.ErrTimeout) {
		return failure(proto.RequestTimedOut, "The request timed out: %s", err)
	}
	if codeOf(err) == proto.AuthenticationFailed {
		return err
	}
	return failure(proto.NetworkException, "The connection to %s failed: %s", p.link.Address(), err)
}

func (p *peer) lost(err error) {
	if p.state == peerDown {
		return
	}
	wasUp := p.state == peerUp
	p.state = peerDown
	p.failures++
	p.retryAt = p.Now().Add(reconnectBackoff.after(p.Env, p.failures))
	p.cluster.fault = err
	p.cluster.noteLogin(err)
	if wasUp {
		p.cluster.refreshIfUsed()
	}
	p.cluster.owner.soon()
}

// ready reports whether requests can be sent. If not it connects, and the owner is woken
// when it is worth asking again.
func (p *peer) ready() bool {
	if p.state == peerDown && p.cluster.owner.passed(p.retryAt) {
		p.askMetadata(&proto.MetadataRequest{}, func(response *proto.MetadataResponse) {
			if response != nil && len(p.cluster.brokers) == 0 {
				p.cluster.brokers = response.Brokers
			}
		})
	}
	return p.state == peerUp
}

// askMetadata calls done with nil if the peer gives no usable answer, and wakes the owner.
func (p *peer) askMetadata(request *proto.MetadataRequest, done func(*proto.MetadataResponse)) {
	timeout := p.cluster.requestTimeout
	if p.state != peerUp {
		p.state = peerConnecting
		timeout = min(timeout, setupTimeout)
	}
	ask(p, request, timeout, func(response *proto.MetadataResponse, err error) {
		if err == nil && len(response.Brokers) == 0 {
			err = failure(proto.BrokerNotAvailable, "%s knows of no live broker yet.", p.link.Address())
		}
		if err != nil {
			p.lost(err)
			response = nil
		} else {
			p.state, p.failures, p.cluster.fault = peerUp, 0, nil
		}
		done(response)
		p.cluster.owner.soon()
	})
}

// ask is host.Ask with a code on every error, and with the peer's state kept current.
func ask[R proto.Response](p *peer, request proto.Request, timeout time.Duration, done func(R, error)) {
	host.Ask(p.link, request, timeout, func(response R, err error) {
		if _, coded := errors.AsType[*proto.Error](err); err != nil && !coded {
			err = p.linkError(err)
			p.lost(err)
		} else if codeOf(err) == proto.LeaderNotAvailable {
			p.lost(err) // a broker that is starting or stopping refuses whole requests so
		}
		done(response, err)
	})
}
