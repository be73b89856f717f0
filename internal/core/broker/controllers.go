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
	env     host.Env
	nodes   []proto.Node
	current int
	// Clients' requests have a connection of their own, so that they cannot delay a heartbeat.
	session, admin *host.Link
	delay          time.Duration // before trying again; it grows while attempts fail
	closed         bool
}

func (c *controllers) connect(env host.Env, nodes []proto.Node) {
	c.env, c.nodes, c.delay = env, nodes, firstRetryDelay
	c.turnTo(0)
}

func (c *controllers) turnTo(index int) {
	old := []*host.Link{c.session, c.admin}
	c.current = index
	c.session = host.NewLink(c.env, c.nodes[index].Address)
	c.admin = host.NewLink(c.env, c.nodes[index].Address)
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
	next := slices.IndexFunc(c.nodes, func(node proto.Node) bool { return hint != nil && node.ID == hint.ID })
	if next < 0 {
		next = (c.current + 1) % len(c.nodes)
	}
	if next != c.current {
		c.turnTo(next)
	}
}
