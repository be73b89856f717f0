package node

import (
	"net/http"

	"github.com/glasslog/glasslog/internal/core/event"
	"github.com/glasslog/glasslog/internal/core/host"
)

// watch is what a node tells its operator of itself.
type watch struct{}

// newWatch is called before the node's machines exist, and start once they do.
func newWatch(*plan, *node) *watch { return &watch{} }

func (*watch) start() {}
func (*watch) stop()  {}

// event is called on a machine's loop.
func (*watch) event(event.Event) {}

// measured wraps what handles a machine's requests.
func (*watch) measured(handler host.Handler) host.Handler { return handler }

func (*Group) metrics() http.Handler { return http.NotFoundHandler() }
