package client

import (
	"slices"
	"time"

	"github.com/glasslog/glasslog/internal/core/config"
	"github.com/glasslog/glasslog/internal/core/host"
	"github.com/glasslog/glasslog/internal/core/proto"
)

// The Java admin client's defaults for retry.backoff.ms, retry.backoff.max.ms and request.timeout.ms.
var adminBackoff = backoff{100 * time.Millisecond, time.Second}

const adminRequestTimeout = 30 * time.Second

// Admin sends single requests, and repeats them where that is safe.
type Admin struct {
	env     host.Env
	timeout time.Duration
	alarm   *alarm
	cluster *cluster
	// current gets the requests that any broker can serve, for as long as it answers, so
	// that a read finds the broker that knows of the write before it.
	current *peer
	calls   []*call
	closed  bool
}

type call struct {
	request  proto.Request
	broker   proto.NodeID // NoNode for any
	once     bool         // the caller does the retrying
	deadline host.Time
	done     func(proto.Response, error)

	retryAt  host.Time
	attempts int
	inFlight bool
	ended    bool
	response proto.Response
	err      error
}

// NewAdmin returns an admin client each of whose calls ends within timeout.
func NewAdmin(env host.Env, options Options, timeout time.Duration) *Admin {
	a := &Admin{env: env, timeout: min(timeout, config.Never)}
	a.alarm = newAlarm(env, a.step)
	a.cluster = newCluster(env, a.alarm, clusterSettings{
		bootstrap:      options.Bootstrap,
		first:          options.First,
		rebootstrap:    true,
		requestTimeout: min(adminRequestTimeout, timeout/2), // leaves time to try another broker
		retry:          adminBackoff,
		used:           func() []string { return nil },
	})
	return a
}

// Close drops the connections. Calls under way end with ErrClosed.
func (a *Admin) Close() {
	a.closed = true
	a.cluster.close()
	if len(a.calls) > 0 {
		a.alarm.soon()
	}
}

// Ask sends a request to any broker. The error is that of the request as a whole. After
// NETWORK_EXCEPTION or REQUEST_TIMED_OUT, a change may or may not have been made.
func Ask[R proto.Response](a *Admin, request proto.Request, done func(R, error)) {
	AskBroker(a, proto.NoNode, request, done)
}

// AskBroker is Ask for a request that one broker must answer.
func AskBroker[R proto.Response](a *Admin, id proto.NodeID, request proto.Request, done func(R, error)) {
	start(a, &call{request: request, broker: id, deadline: a.env.Now().Add(a.timeout)}, done)
}

func start[R proto.Response](a *Admin, c *call, done func(R, error)) {
	c.done = func(response proto.Response, err error) {
		typed, _ := response.(R)
		done(typed, err)
	}
	a.calls = append(a.calls, c)
	a.alarm.soon()
}

func (a *Admin) step() {
	var ended []*call
	a.calls = slices.DeleteFunc(a.calls, func(c *call) bool {
		if a.advance(c); c.ended {
			ended = append(ended, c)
		}
		return c.ended
	})
	if len(a.calls) == 0 {
		a.alarm.clear()
	}
	for _, c := range ended {
		c.done(c.response, c.err)
	}
}

func (a *Admin) advance(c *call) {
	switch {
	case c.ended:
	case a.closed:
		c.end(nil, ErrClosed)
	case a.alarm.passed(c.deadline):
		c.end(nil, a.timeoutError(c))
	case !c.inFlight && a.cluster.denial() != nil:
		c.end(nil, a.cluster.denial())
	case !c.inFlight && a.alarm.passed(c.retryAt):
		if target := a.target(c); target != nil {
			a.send(c, target)
		}
	}
}

func (c *call) end(response proto.Response, err error) {
	c.ended, c.response, c.err = true, response, err
}

func (a *Admin) timeoutError(c *call) error {
	name := c.request.API().Name
	switch {
	case c.attempts > 0:
		return withCause(failure(proto.RequestTimedOut, "The %s request timed out after %d attempt(s).", name, c.attempts), c.err)
	case c.broker != proto.NoNode && len(a.cluster.brokers) > 0 && a.cluster.peerOf(c.broker) == nil:
		return failure(proto.RequestTimedOut, "Timed out waiting for broker %d, which is not among the live brokers. Call: %s.", c.broker, name)
	}
	return withCause(failure(proto.RequestTimedOut, "Timed out waiting for a node assignment. Call: %s.", name), a.cluster.fault)
}

// target returns the peer to send to, or nil while that is being arranged.
func (a *Admin) target(c *call) *peer {
	if c.broker == proto.NoNode {
		if a.current == nil || a.current.state == peerDown {
			a.current = a.cluster.pick()
		}
		if a.current != nil && a.current.ready() {
			return a.current
		}
		return nil
	}
	target := a.cluster.broker(c.broker)
	if p := a.cluster.peerOf(c.broker); target == nil && c.once && (p == nil || p.state == peerDown) {
		c.end(nil, failure(proto.LeaderNotAvailable, "Broker %d cannot be reached.", c.broker))
	}
	return target
}

func (a *Admin) send(c *call, target *peer) {
	c.inFlight = true
	c.attempts++
	timeout := a.timeout
	if repeatable(c.request) {
		timeout = a.cluster.requestTimeout
	}
	ask(target, c.request, timeout, func(response proto.Response, err error) {
		if c.ended {
			return
		}
		a.alarm.soon()
		c.inFlight, c.err = false, err
		code := codeOf(err)
		untouched := code == proto.NotController || code == proto.BrokerNotAvailable || code == proto.LeaderNotAvailable
		if !c.once && (untouched || code.Retriable() && repeatable(c.request)) {
			c.retryAt = a.env.Now().Add(adminBackoff.after(a.env, c.attempts))
			return
		}
		c.end(response, err)
	})
}

// repeatable reports whether carrying a request out twice gives the same answer as once.
// A second attempt at creating a topic, for one, would say that it already exists.
func repeatable(request proto.Request) bool {
	switch request.(type) {
	case *proto.MetadataRequest, *proto.DescribeConfigsRequest, *proto.AlterConfigsRequest,
		*proto.DescribeLogDirsRequest, *proto.DescribeControllersRequest,
		*proto.ListOffsetsRequest, *proto.OffsetForLeaderEpochRequest, *proto.FetchRequest,
		*proto.FindCoordinatorRequest, *proto.ListGroupsRequest, *proto.DescribeGroupsRequest,
		*proto.OffsetFetchRequest, *proto.OffsetCommitRequest, *proto.OffsetDeleteRequest:
		return true
	}
	return false
}
