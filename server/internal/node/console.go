package node

import (
	"net/http"

	"github.com/glasslog/glasslog/internal/core/event"
	"github.com/glasslog/glasslog/internal/core/host"
)

// witness is what a node shows of itself to any node's console.
type witness struct{}

// newWitness is called before the node's machines exist.
func newWitness(*plan, *node) *witness { return &witness{} }

// event is called on a machine's loop.
func (*witness) event(event.Event) {}

// answering wraps what handles a machine's requests.
func (*witness) answering(handler host.Handler) host.Handler { return handler }

// console serves /console and all below it. pages has the course's files, and may be nil.
func (*Group) console(http.Handler) http.Handler { return http.NotFoundHandler() }
