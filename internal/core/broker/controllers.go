package broker

import (
	"errors"
	"slices"
	"time"

	"github.com/glasslog/glasslog/internal/core/host"
	"github.com/glasslog/glasslog/internal/core/proto"
)

const (
	firstRetryDelay = 5 * time.Millisecond
	maxRetryDelay   = 200 * time.Millisecond
)

var errControllerChanged = errors.New("the active controller changed")

// controllers is a broker's way to whichever controller is active.
type controllers struct {
	env   host.Env
	given []proto.Node // at start-up
	nodes []proto.Node // to try in turn
	turn  int
	// Clients' requests have a connection of their own, so that they cannot delay a heartbeat.
	session, admin *host.Link
	delay          time.Duration // before trying again; it grows while attempts fail
	closed         bool
}

func (c *controllers) connect(env host.Env, nodes []proto.Node) {
	c.env, c.given, c.nodes, c.delay = env, nodes, nodes, firstRetryDelay
	c.turnTo(nodes[0].Address)
}

// learn takes the cluster's word on who its controllers are. An address given at start-up
// stays beside the cluster's, since it may be the only one that works from here.
func (c *controllers) learn(present []proto.Node) {
	if len(present) == 0 {
		return
	}
	c.nodes = slices.Clone(present)
	for _, given := range c.given {
		remains := slices.ContainsFunc(present, func(node proto.Node) bool { return node.ID == given.ID })
		if remains && c.find(given.Address) < 0 {
			c.nodes = append(c.nodes, given)
		}
	}
}

func (c *controllers) find(address string) int {
	return slices.IndexFunc(c.nodes, func(node proto.Node) bool { return node.Address == address })
}

func (c *controllers) turnTo(address string) {
	old := []*host.Link{c.session, c.admin}
	c.session, c.admin = host.NewLink(c.env, address), host.NewLink(c.env, address)
	for _, link := range old {
		if link != nil {
			link.Fail(errControllerChanged)
		}
	}
}

func (c *controllers) close() {
	c.closed = true
	c.session.Close()
	c.admin.Close()
}

// retry calls again after a pause, unless the broker stops first.
func (c *controllers) retry(again func()) {
	c.env.After(c.delay, func() {
		if !c.closed {
			again()
		}
	})
}

type controllerResponse interface {
	comparable
	proto.Response
	Redirection() *proto.Redirect
}

// ask makes one attempt on one of c's links. After a failure the next goes elsewhere.
func ask[R controllerResponse](c *controllers, link *host.Link, request proto.Request, timeout time.Duration, done func(R, error)) {
	host.Ask(link, request, timeout, func(response R, err error) {
		var none R
		switch {
		case link != c.session && link != c.admin:
		case response == none:
			c.tryAnother(nil)
		case response.Outcome().Code == proto.NotController:
			c.tryAnother(response.Redirection().Active)
		case err != nil:
			c.delay = maxRetryDelay
		default:
			c.delay = firstRetryDelay
		}
		done(response, err)
	})
}

func (c *controllers) tryAnother(hint *proto.Node) {
	c.delay = min(c.delay*3/2, maxRetryDelay)
	current := c.session.Address()
	next := c.nodes[c.turn%len(c.nodes)].Address
	if hint != nil && hint.Address != "" {
		next = hint.Address
	} else if c.turn++; next == current {
		next = c.nodes[c.turn%len(c.nodes)].Address
		c.turn++
	}
	if next != current {
		c.turnTo(next)
	}
}
