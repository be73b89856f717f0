// Package node puts the engine, its loops, its directories and its listeners together.
//
// A Group is the nodes of one process: a single one, or a trial cluster. It starts whole or
// not at all, and if any of its machines halts, all of it stops.
package node

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"slices"
	"sync"
	"time"

	"github.com/glasslog/glasslog/internal/core/proto"
)

const (
	readyPollInterval = 10 * time.Millisecond
	// stopLimit is a last resort: a machine bounds its own shutdown, unless its disk hangs.
	stopLimit = time.Minute
	// The first nodes of a trial cluster are its controllers as well.
	trialControllers = 3
)

var (
	errStopping = errors.New("the server is shutting down")
	errKilled   = errors.New("killed")
)

// Group is the running nodes of one process. It is safe for concurrent use.
type Group struct {
	plan                 *plan
	nodes                []*node
	brokers, controllers []*machine
	web                  *Web
	hostname             string

	stopping context.Context
	stop     context.CancelFunc
	done     chan struct{}
	err      error // set before done is closed
}

// Prepared is Options that have been checked. It can be started once.
type Prepared struct{ plan *plan }

// Prepare finds what is wrong with the options without touching a directory or a port. It reads the
// files of secrets, which starting does not do again: a pipe can be read only once.
func Prepare(options Options) (Prepared, error) {
	p, err := newPlan(options)
	return Prepared{p}, err
}

// Start starts what was prepared. pages, if not nil, gets the HTTP paths that are not the node's own.
func (r Prepared) Start(ctx context.Context, pages http.Handler) (*Group, error) {
	p := r.plan
	return start(ctx, p, pages, func(index int) (net.Listener, error) { return listen("--listen", p.Listen, index, p.mayExpose()) })
}

// Start prepares and starts what options describe.
func Start(ctx context.Context, options Options, pages http.Handler) (*Group, error) {
	prepared, err := Prepare(options)
	if err != nil {
		return nil, err
	}
	return prepared.Start(ctx, pages)
}

// StartOn starts one node on a listener that it then owns.
func StartOn(ctx context.Context, options Options, listener net.Listener) (*Group, error) {
	p, err := newPlan(options)
	if err != nil {
		return nil, err
	}
	return start(ctx, p, nil, func(int) (net.Listener, error) { return listener, nil })
}

// binder gives the listener of the node at an index.
type binder func(index int) (net.Listener, error)

func start(ctx context.Context, p *plan, pages http.Handler, bind binder) (*Group, error) {
	hostname, err := os.Hostname()
	if err != nil {
		return nil, fmt.Errorf("cannot tell which machine this is: %w", err)
	}
	g := &Group{plan: p, hostname: hostname, done: make(chan struct{})}
	if err := g.acquire(ctx, hostname, bind); err != nil {
		return nil, errors.Join(err, g.release())
	}
	controllers := p.peers
	if len(controllers) == 0 {
		for _, n := range g.nodes[:min(len(g.nodes), trialControllers)] {
			controllers = append(controllers, proto.Node{ID: n.ID, Address: localAddress(n.listener)})
		}
	}
	for _, n := range g.nodes {
		n.start(p, controllers, hostname)
		if n.broker != nil {
			g.brokers = append(g.brokers, n.broker)
		}
		if n.controller != nil {
			g.controllers = append(g.controllers, n.controller)
		}
	}
	g.stopping, g.stop = context.WithCancel(context.Background())
	if g.web != nil {
		g.web.serve(g.routes(pages), g.nodes[0].log.Warn)
	}
	g.warnOfSecurity()
	go g.supervise()
	return g, nil
}

// acquire takes the directories and the ports.
func (g *Group) acquire(ctx context.Context, hostname string, bind binder) (err error) {
	p := g.plan
	if err := claimLayout(p.DataDir, p.Brokers); err != nil {
		return fmt.Errorf("--data %s: %w", p.DataDir, err)
	}
	// Directories come first: "in use" says more about a second copy than a busy port does.
	for i := range p.Brokers {
		n := &node{Node: proto.Node{ID: proto.NodeID(p.NodeID + i)}}
		if n.dir, err = p.openDir(n.ID); err != nil {
			return err
		}
		g.nodes = append(g.nodes, n)
	}
	for i, n := range g.nodes {
		if n.listener, err = bind(i); err != nil {
			return err
		}
		n.Address = p.advertised(i, n.listener, hostname)
	}
	if p.HTTP != "" {
		if g.web, err = ListenWeb(p.HTTP, p.mayExpose()); err != nil {
			return err
		}
		g.web.tls = p.authority.ServerTLS()
	}
	return ctx.Err()
}

func (g *Group) release() (err error) {
	for _, n := range g.nodes {
		err = errors.Join(err, n.release())
	}
	if g.web != nil {
		g.web.Close()
	}
	return err
}

// supervise waits for a reason to stop, and then stops everything. Brokers go first, since
// they need the controllers to hand their partitions over.
func (g *Group) supervise() {
	defer close(g.done)
	var watchers sync.WaitGroup
	for _, m := range slices.Concat(g.brokers, g.controllers) {
		watchers.Go(func() {
			<-m.loop.Done()
			g.stop()
		})
	}
	watchers.Go(g.warnOfAdvertised)
	watchers.Go(func() { g.plan.authority.Follow(g.stopping, g.plan.Logger) })
	<-g.stopping.Done()
	g.err = errors.Join(stopAll(g.brokers), stopAll(g.controllers), g.release())
	watchers.Wait()
}

func stopAll(machines []*machine) error {
	errs := make([]error, len(machines))
	var all sync.WaitGroup
	for i, m := range machines {
		all.Go(func() { errs[i] = m.stop() })
	}
	all.Wait()
	return errors.Join(errs...)
}

// Nodes returns each node's id and advertised address.
func (g *Group) Nodes() []proto.Node {
	var nodes []proto.Node
	for _, n := range g.nodes {
		nodes = append(nodes, n.Node)
	}
	return nodes
}

// HTTPAddr is where this machine reaches the HTTP listener, or "".
func (g *Group) HTTPAddr() string {
	if g.web == nil {
		return ""
	}
	return g.web.Addr()
}

// Ready returns nil, or why the group cannot serve now.
func (g *Group) Ready(ctx context.Context) error {
	if g.stopping.Err() != nil {
		return errStopping
	}
	for _, m := range slices.Concat(g.controllers, g.brokers) {
		if err := m.ready(ctx); err != nil {
			return err
		}
	}
	return nil
}

// WaitReady returns nil once the group can serve.
func (g *Group) WaitReady(ctx context.Context) error {
	poll := time.NewTicker(readyPollInterval)
	defer poll.Stop()
	for {
		err := g.Ready(ctx)
		if err == nil {
			return nil
		}
		select {
		case <-poll.C:
		case <-ctx.Done():
			return fmt.Errorf("%w: %w", err, ctx.Err())
		case <-g.done:
			if g.err != nil {
				return g.err
			}
			return errStopping
		}
	}
}

// Done is closed once the group has stopped.
func (g *Group) Done() <-chan struct{} { return g.done }

// Kill ends the group as a crash would: nothing is handed over or synced. It returns the cause
// if a machine had halted before.
func (g *Group) Kill() error {
	for _, m := range slices.Concat(g.brokers, g.controllers) {
		m.loop.Post(func() { m.loop.Halt(errKilled) })
	}
	<-g.done
	return g.err
}

// Close stops the group and waits. It returns the cause if a machine halted.
func (g *Group) Close() error {
	g.stop()
	<-g.done
	return g.err
}
