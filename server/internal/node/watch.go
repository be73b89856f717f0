package node

import (
	"context"
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	"github.com/glasslog/glasslog/internal/core/broker"
	"github.com/glasslog/glasslog/internal/core/controller"
	"github.com/glasslog/glasslog/server/internal/metrics"
	"github.com/glasslog/glasslog/server/internal/osdisk"
)

const (
	probeInterval = time.Second
	lookInterval  = 5 * time.Second
	// lookLimit and lagLimit together keep a scrape well inside Prometheus's usual 10 s.
	lookLimit = 2 * time.Second
)

// watch is what a node tells its operator of itself.
type watch struct {
	node    *node
	metrics *metrics.Node
	meter   *osdisk.Meter
	latest  atomic.Pointer[sight] // nil until the first look
	safe    atomic.Bool           // as the broker last said

	cancel  context.CancelFunc
	running sync.WaitGroup
}

// sight is what one look at a node found.
type sight struct {
	metrics.State
	unready error
}

// newWatch is called before the node's machines exist, and start once they do.
func newWatch(n *node) *watch {
	w := &watch{node: n, meter: osdisk.MeterOf(n.dir.FS)}
	w.metrics = metrics.NewNode(n.ID, w.scrape)
	w.meter.OnSync = w.metrics.Synced
	return w
}

func (w *watch) start() {
	ctx, cancel := context.WithCancel(context.Background())
	w.cancel = cancel
	w.running.Go(func() { w.run(ctx) })
}

func (w *watch) stop() {
	w.cancel()
	w.running.Wait()
}

func (g *Group) metrics() http.Handler {
	var all []*metrics.Node
	for _, n := range g.nodes {
		all = append(all, n.watch.metrics)
	}
	return metrics.Handler(all, g.plan.authority)
}

func (w *watch) run(ctx context.Context) {
	probes, looks := time.NewTicker(probeInterval), time.NewTicker(lookInterval)
	defer probes.Stop()
	defer looks.Stop()
	notices := newNotices(w.node.log.Say, time.Now())
	review := func() {
		if seen := w.look(ctx); ctx.Err() == nil {
			w.latest.Store(&seen)
			notices.review(seen, time.Now())
		}
	}
	w.probe()
	review()
	for {
		select {
		case <-probes.C:
			w.probe()
		case <-looks.C:
			review()
		case <-ctx.Done():
			return
		}
	}
}

// probe measures the wait for each loop, which a request's own duration leaves out.
func (w *watch) probe() {
	for role, m := range map[string]*machine{"broker": w.node.broker, "controller": w.node.controller} {
		if posted := time.Now(); m != nil {
			m.loop.Post(func() { w.metrics.Delayed(role, time.Since(posted)) })
		}
	}
}

func (w *watch) scrape() metrics.State {
	seen := w.look(context.Background())
	if seen.Broker != nil {
		seen.Groups = w.node.groupsWithEnds()
	}
	return seen.State
}

func (w *watch) look(ctx context.Context) (seen sight) {
	ctx, cancel := context.WithTimeout(ctx, lookLimit)
	defer cancel()
	n := w.node
	if m := n.controller; m != nil {
		seen.Controller = readOnLoop(ctx, m, func(done func(*metrics.Controller)) {
			c := m.engine.(*controller.Controller)
			state := &metrics.Controller{Offset: c.Offset()}
			if c.Active() {
				state.Cluster = metrics.ClusterOf(c.Image())
			}
			done(state)
		})
		seen.unready = m.ready(ctx)
	}
	if m := n.broker; m != nil {
		seen.Broker = readOnLoop(ctx, m, func(done func(*metrics.Broker)) {
			b := m.engine.(*broker.Broker)
			census := broker.CensusOf(b)
			w.metrics.KeepTopics(census.TopicBytes) // here, so that no new topic comes in between
			done(&metrics.Broker{Health: broker.HealthOf(b), Census: census, Offset: b.Offset()})
		})
		if seen.Broker != nil {
			w.safe.Store(seen.Broker.Safe)
		}
		seen.KeepsHeadroom = w.safe.Load()
		if seen.unready == nil {
			seen.unready = m.ready(ctx)
		}
	}
	seen.Ready, seen.BytesRead, seen.Warnings = seen.unready == nil, w.meter.BytesRead(), n.log.Warnings()
	seen.Disk, _ = n.dir.FS.Space() // on failure its sizes say that they are not known
	return seen
}

// readOnLoop returns what read passes to done, or nil if the loop is stuck or has ended.
func readOnLoop[T any](ctx context.Context, m *machine, read func(done func(*T))) *T {
	answer := make(chan *T, 1)
	m.loop.Post(func() {
		if ctx.Err() == nil {
			read(func(found *T) { answer <- found })
		}
	})
	select {
	case found := <-answer:
		return found
	case <-m.loop.Done():
	case <-ctx.Done():
	}
	return nil
}
