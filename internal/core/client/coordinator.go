package client

import (
	"time"

	"github.com/glasslog/glasslog/internal/core/event"
	"github.com/glasslog/glasslog/internal/core/host"
	"github.com/glasslog/glasslog/internal/core/proto"
)

// coordinator is a client's line to the broker in charge of its group or transactional id.
// The connection is its own, so that a fetch or a write that times out fails nothing here.
// The cluster's owner is woken by every change, and closes the coordinator.
type coordinator struct {
	cluster      *cluster
	key          string
	transactions bool

	peer     *peer // nil while not known
	broker   proto.NodeID
	finding  bool
	failures int // since a coordinator last gave a proper answer
	retryAt  host.Time
	// trouble is the latest failure to find or reach it, for the messages of timeouts.
	trouble error
	// refusal is a failure to find it that asking again will not mend.
	refusal error
}

func (k *coordinator) close() {
	if k.peer != nil {
		k.peer.link.Close()
	}
}

// ready reports whether askCoordinator may be called. If not, it works on that.
func (k *coordinator) ready() bool {
	if p := k.peer; p != nil && p.failures > 0 {
		k.forget(failure(proto.NetworkException, "The connection to the coordinator at %s failed.", p.link.Address()))
	}
	if k.peer != nil {
		return k.peer.ready()
	}
	if !k.finding && k.refusal == nil && k.cluster.owner.passed(k.retryAt) {
		if p := k.cluster.pick(); p != nil && p.ready() {
			k.find(p)
		}
	}
	return false
}

func (k *coordinator) find(through *peer) {
	k.finding = true
	request := &proto.FindCoordinatorRequest{Transactions: k.transactions, Keys: []string{k.key}}
	ask(through, request, k.cluster.requestTimeout, func(response *proto.FindCoordinatorResponse, err error) {
		k.finding = false
		k.cluster.owner.soon()
		if err == nil {
			err = response.Coordinators[0].Err()
		}
		switch code := codeOf(err); {
		case err == nil:
			found := response.Coordinators[0]
			k.peer, k.broker = &peer{Env: k.cluster.env, cluster: k.cluster}, found.ID
			k.peer.link = host.NewLink(k.peer, found.Address)
		case code.Retriable() || code == proto.BrokerNotAvailable:
			k.backOff(err)
		default:
			k.trouble, k.refusal = err, err
		}
	})
}

func (k *coordinator) backOff(cause error) {
	env := k.cluster.env
	k.failures++
	k.trouble, k.retryAt = cause, env.Now().Add(k.cluster.retry.after(env, k.failures))
}

// forget has the coordinator looked up again. Requests that it still owes a reply fail at
// once with NETWORK_EXCEPTION, so that none is answered after one sent to its successor.
func (k *coordinator) forget(cause error) {
	p := k.peer
	if p == nil {
		return
	}
	if k.failures == 0 {
		k.cluster.env.Emit(event.CoordinatorLost{Key: k.key, Broker: k.broker, Error: codeOf(cause).String()})
	}
	k.peer = nil
	k.backOff(cause)
	k.cluster.owner.soon()
	p.link.Fail(failure(proto.NetworkException, "The coordinator was given up before it answered: %s", cause))
}

// askCoordinator sends one request to a coordinator that is ready, and wakes the owner with
// the reply. If the request as a whole fails in a way that puts the coordinator in doubt, it
// is forgotten. Every such error is retriable, and the retrying is the caller's.
func askCoordinator[R proto.Response](k *coordinator, request proto.Request, timeout time.Duration, done func(R, error)) {
	p := k.peer
	ask(p, request, timeout, func(response R, err error) {
		k.cluster.owner.soon()
		done(response, err)
		switch {
		case k.peer != p:
		case coordinatorInDoubt(codeOf(err)):
			k.forget(err)
		default:
			k.failures, k.trouble = 0, nil
		}
	})
}

func coordinatorInDoubt(code proto.ErrorCode) bool {
	return code == proto.NotCoordinator || code == proto.CoordinatorNotAvailable || code == proto.LeaderNotAvailable ||
		code == proto.NetworkException || code == proto.RequestTimedOut
}

// AskCoordinator is Ask for a request about one group. It follows the coordinator as it moves
// and waits while it loads. In DescribeGroups and DeleteGroups, any other failure of the group
// is left in its result.
func AskCoordinator[R proto.Response](a *Admin, group string, request proto.Request, done func(R, error)) {
	askThroughLookup(a, &proto.FindCoordinatorRequest{Keys: []string{group}}, request, done)
}

func askThroughLookup[R proto.Response](a *Admin, lookup *proto.FindCoordinatorRequest, request proto.Request, done func(R, error)) {
	deadline, attempts := a.env.Now().Add(a.timeout), 0
	var attempt func(notBefore host.Time)
	conclude := func(response R, err error, again bool) {
		attempts++
		next := a.env.Now().Add(adminBackoff.after(a.env, attempts))
		switch {
		case !again:
			done(response, err)
		case next < deadline:
			attempt(next)
		default:
			done(response, withCause(failure(proto.RequestTimedOut, "The %s request timed out after %d attempt(s).", request.API().Name, attempts), err))
		}
	}
	attempt = func(notBefore host.Time) {
		c := &call{request: lookup, broker: proto.NoNode, deadline: deadline, retryAt: notBefore}
		start(a, c, func(found *proto.FindCoordinatorResponse, err error) {
			var none R
			if err != nil {
				done(none, err)
				return
			}
			if status := found.Coordinators[0].Status; status.Failed() {
				conclude(none, status.Err(), status.Code.Retriable())
				return
			}
			c := &call{request: request, broker: found.Coordinators[0].ID, once: true, deadline: deadline}
			start(a, c, func(response R, err error) {
				if err == nil {
					err = misdirected(response)
				}
				code := codeOf(err)
				inDoubt := code == proto.NetworkException || code == proto.RequestTimedOut
				conclude(response, err, code.Retriable() && (!inDoubt || repeatable(request)))
			})
		})
	}
	attempt(a.env.Now())
}

// misdirected finds a passing failure of the coordinator in the result of a request's only group.
func misdirected(response proto.Response) error {
	var status proto.Status
	switch r := response.(type) {
	case *proto.DescribeGroupsResponse:
		if len(r.Groups) == 1 {
			status = r.Groups[0].Status
		}
	case *proto.DeleteGroupsResponse:
		if len(r.Groups) == 1 {
			status = r.Groups[0]
		}
	}
	if !status.Code.Retriable() {
		return nil
	}
	return status.Err()
}
