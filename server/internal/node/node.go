package node

import (
	"context"
	"errors"
	"fmt"
	"net"
	"slices"

	"github.com/glasslog/glasslog/internal/codec"
	"github.com/glasslog/glasslog/internal/core/broker"
	"github.com/glasslog/glasslog/internal/core/config"
	"github.com/glasslog/glasslog/internal/core/controller"
	"github.com/glasslog/glasslog/internal/core/datadir"
	"github.com/glasslog/glasslog/internal/core/event"
	"github.com/glasslog/glasslog/internal/core/host"
	"github.com/glasslog/glasslog/internal/core/proto"
	"github.com/glasslog/glasslog/server/internal/eventlog"
	"github.com/glasslog/glasslog/server/internal/loop"
	"github.com/glasslog/glasslog/server/internal/transport"
)

// node is one id, directory and address, with a broker, a controller or both.
type node struct {
	proto.Node
	dir      *datadir.Dir
	listener net.Listener

	log                *eventlog.Log
	watch              *watch
	witness            *witness
	broker, controller *machine // nil for a role that the node lacks
	transport          *transport.Server
}

// machine is a broker or a controller on a loop of its own.
type machine struct {
	name   string
	loop   *loop.Loop
	engine engine // set by the loop's first input, and used only on the loop
}

type engine interface {
	host.Handler
	Ready() bool
	Stop(done func())
}

func (n *node) start(p *plan, controllers []proto.Node, hostname string) {
	n.log = eventlog.New(p.Logger.With("node", int(n.ID)))
	n.watch, n.witness = newWatch(n), newWitness(n)
	options := transport.Options{Codecs: codec.All, Limits: transport.LimitsFor(p.memory), Authority: p.authority, Warn: n.log.Warn}
	options.Limits.Idle = config.Layers{Static: p.static}.ForBroker().ConnectionIdle
	if p.controller && slices.ContainsFunc(controllers, func(c proto.Node) bool { return c.ID == n.ID }) {
		peers := controllers
		if len(p.peers) == 0 && len(peers) == 1 {
			peers = []proto.Node{n.Node} // as controllers that join later will reach it
		}
		n.controller = n.newMachine(p, "controller", func(env host.Env) engine {
			return controller.Start(env, controller.Options{Dir: n.dir, Peers: peers, Static: p.static, MaxPartitions: p.partitions()})
		})
		options.Controller = n.serving(n.controller)
	}
	if p.broker {
		n.broker = n.newMachine(p, "broker", func(env host.Env) engine {
			return broker.Start(env, broker.Options{
				Dir: n.dir, Address: n.Address, Machine: machineID(hostname),
				Controllers: controllers, Static: p.static, Codecs: codec.All, CoordinatorBytes: p.coordinatorBytes(),
			})
		})
		options.Broker = n.serving(n.broker)
	}
	n.transport = transport.Serve(n.listener, options)
	n.watch.start()
}

func (n *node) serving(m *machine) transport.Machine {
	return transport.Machine{Handler: n.watch.metrics.Measure(n.witness.answering(m)), Post: m.loop.Post, PostTurn: m.loop.PostTurn}
}

func (n *node) emit(e event.Event) {
	n.log.Event(e)
	n.watch.metrics.Event(e)
	n.witness.diary.Note(e)
}

func (n *node) newMachine(p *plan, role string, start func(host.Env) engine) *machine {
	options := loop.Options{Emit: n.emit, Credentials: p.authority.NodeCredentials()}
	m := &machine{name: fmt.Sprintf("%s %d", role, n.ID), loop: loop.New(options)}
	m.loop.Post(func() { m.engine = start(amongPeers{m.loop, n.log}) })
	return m
}

// release frees what the node holds, however far it got. Its machines have stopped.
func (n *node) release() error {
	if n.transport != nil {
		n.watch.stop()
		n.transport.Close()
		n.log.Close()
	} else if n.listener != nil {
		_ = n.listener.Close() // the failure to start is the one to report
	}
	return errors.Join(n.dir.Close(), closeDisk(n.dir.FS))
}

// Handle makes the machine a host.Handler even before its engine has started.
func (m *machine) Handle(call host.Call) { m.engine.Handle(call) }

// ready returns nil, or why the machine cannot serve.
func (m *machine) ready(ctx context.Context) error {
	answer := make(chan error, 1)
	m.loop.Post(func() { answer <- m.unready() })
	select {
	case err := <-answer:
		return err
	case <-m.loop.Done():
		return fmt.Errorf("%s has stopped", m.name)
	case <-ctx.Done():
		return fmt.Errorf("%s did not answer in time", m.name)
	}
}

// stop ends the machine cleanly if it can. The error is the cause of its halt, if any.
func (m *machine) stop() error {
	ctx, cancel := context.WithTimeout(context.Background(), stopLimit)
	defer cancel()
	err := m.loop.AwaitUnless(ctx.Done(), func(_ host.Env, finish func()) { m.engine.Stop(finish) })
	m.loop.Close()
	switch cause := m.loop.Err(); {
	case errors.Is(cause, errKilled):
	case !errors.Is(cause, loop.ErrClosed):
		return fmt.Errorf("%s halted: %w", m.name, cause)
	case err != nil:
		return fmt.Errorf("%s did not stop cleanly within %s", m.name, stopLimit)
	}
	return nil
}
