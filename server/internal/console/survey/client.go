package survey

import (
	"context"
	"sync"
	"time"

	"github.com/glasslog/glasslog/internal/core/host"
	"github.com/glasslog/glasslog/internal/core/proto"
	"github.com/glasslog/glasslog/server/internal/auth"
	"github.com/glasslog/glasslog/server/internal/loop"
)

// A lane is a connection to each node for one sort of request. One request that times out fails
// all on its connection, so the sorts are kept apart by how long they may take.
type lane time.Duration

const (
	glance   = lane(3 * time.Second)  // answered from memory
	reading  = lane(10 * time.Second) // from a disk
	changing = lane(30 * time.Second) // longer than a broker waits for its controller
)

// atOnce bounds the requests of one step that are under way together.
const atOnce = 16

type route struct {
	lane    lane
	address string
}

// client sends single requests as one user. It repeats none: a page says what failed, and is
// drawn again a moment later.
type client struct {
	loop *loop.Loop
	env  host.Env
	user *auth.Principal

	links map[route]*host.Link // used only on the loop
}

// readsCluster spares the nodes a refusal, and their logs a warning, at every survey. It grants nothing.
func (c *client) readsCluster() bool { return c.user.Can(auth.Read, auth.Cluster, "") }

// ask fails if the request is refused as a whole.
func ask[R proto.Response](ctx context.Context, c *client, by lane, address string, request proto.Request) (R, error) {
	var response R
	var failure error
	err := c.loop.AwaitUnless(ctx.Done(), func(_ host.Env, finish func()) {
		way := route{by, address}
		if c.links[way] == nil {
			c.links[way] = host.NewLink(c.env, address)
		}
		host.Ask(c.links[way], request, time.Duration(by), func(r R, err error) {
			response, failure = r, err
			finish()
		})
	})
	if err != nil {
		var none R // the loop may yet write response
		return none, err
	}
	return response, failure
}

// each calls step for 0 to n-1, several at a time.
func each(n int, step func(i int)) {
	var all sync.WaitGroup
	room := make(chan struct{}, atOnce)
	for i := range n {
		room <- struct{}{}
		all.Go(func() {
			defer func() { <-room }()
			step(i)
		})
	}
	all.Wait()
}

// refusedWith reports whether a node answered with that code.
func refusedWith(err error, code proto.ErrorCode) bool {
	return err != nil && proto.StatusOf(err, proto.NetworkException).Code == code
}

func refusal(code proto.ErrorCode, format string, args ...any) error {
	status := code.Status(format, args...)
	return status.Err()
}
