// Package broker is the state machine that serves clients.
//
// A broker registers with the controller, follows the metadata log, and hands each change to
// its replica.Set. It answers reads of metadata from its own copy, and forwards changes to the
// controller. It serves no client until it has been unfenced once. After that it serves from
// what it knows, even when cut off, as a Kafka broker does.
package broker

import (
	"fmt"

	"github.com/glasslog/glasslog/internal/core/config"
	"github.com/glasslog/glasslog/internal/core/datadir"
	"github.com/glasslog/glasslog/internal/core/event"
	"github.com/glasslog/glasslog/internal/core/group"
	"github.com/glasslog/glasslog/internal/core/host"
	"github.com/glasslog/glasslog/internal/core/metadata"
	"github.com/glasslog/glasslog/internal/core/proto"
	"github.com/glasslog/glasslog/internal/core/record"
	"github.com/glasslog/glasslog/internal/core/replica"
	"github.com/glasslog/glasslog/internal/core/txn"
	"github.com/glasslog/glasslog/internal/core/view"
)

// Options describes one broker.
type Options struct {
	Dir *datadir.Dir
	// Address is where clients and other nodes reach the broker.
	Address string
	// Machine is equal for brokers that one power cut would stop together.
	Machine     string
	Controllers []proto.Node
	// Static holds the start-up settings, already checked.
	Static config.Values
	Codecs record.Codecs
	// CoordinatorBytes, unless 0, lowers the limits on the memory of groups and of transactional ids.
	CoordinatorBytes int
}

// Broker is a host.Handler for the routes that end at a broker.
type Broker struct {
	env      host.Env
	options  Options
	id       proto.NodeID
	settings *config.Broker

	identity    identity
	membership  membership
	controllers controllers
	verifiers   map[proto.NodeID]*host.Link // to transactions' coordinators
	replicas    *replica.Set                // nil until the directory has been read

	transactions *txn.Coordinator   // set with replicas
	groups       *group.Coordinator // likewise
	held         []host.Call        // nil unless transactions are being held

	image    *metadata.Image
	offset   proto.MetadataOffset
	awaiting []*awaited

	serving  bool
	forwards int
	stopped  bool
}

// Start begins a broker. A failure, now or later, goes to env.Halt.
func Start(env host.Env, options Options) *Broker {
	b := &Broker{
		env:      env,
		options:  options,
		id:       options.Dir.Node,
		settings: config.Layers{Static: options.Static}.ForBroker(),
		image:    metadata.NewImage(),
	}
	b.membership = membership{broker: b, epoch: proto.NoBrokerEpoch, incarnation: proto.NewUUID(env.Rand())}
	b.verifiers = map[proto.NodeID]*host.Link{}
	b.controllers.connect(env, options.Controllers)

	fs := options.Dir.FS
	var found identity
	var stored replica.Stored
	env.Go(host.JobMaintain, func() (err error) {
		if found, err = readIdentity(fs); err == nil {
			stored, err = replica.Load(fs)
		}
		return err
	}, func(err error) {
		switch {
		case err != nil:
			b.halt(err)
		case !b.stopped:
			if b.identity = found; found.unsound {
				env.Emit(event.FileIgnored{Broker: b.id, File: identityFile})
			}
			b.replicas = replica.NewSet(replica.Options{
				Env: env, FS: fs, Self: b.id, Static: options.Static, Codecs: options.Codecs,
				AlterPartition: b.alterPartition, VerifyTxn: b.verifyWithCoordinator, OnSettled: b.progress,
				OnShortened: b.membership.distrust,
			}, stored)
			b.groups = group.New(b.replicas, b.settings.Groups, b.options.CoordinatorBytes)
			b.startTransactions()
			b.membership.register()
		}
	})
	return b
}

func (b *Broker) halt(cause error) {
	b.stopped = true
	b.env.Halt(fmt.Errorf("broker %d cannot go on: %w", b.id, cause))
}

func (b *Broker) alterPartition(request *proto.AlterPartitionRequest, done func(*proto.AlterPartitionResponse, error)) {
	ask(&b.controllers, b.controllers.session, request, b.settings.ControllerRequestTimeout, done)
}

// Ready reports whether the broker is in service and in touch with the controller.
func (b *Broker) Ready() bool { return b.serving && b.membership.inService() }

// Offset is how much of the metadata log the broker has applied.
func (b *Broker) Offset() proto.MetadataOffset { return b.offset }

// Replica returns the state of an open replica, without its records.
func (b *Broker) Replica(name proto.TopicPartition) (view.Replica, bool) {
	if b.replicas != nil {
		if r := b.replicas.Replica(name); r != nil {
			return r.View(), true
		}
	}
	return view.Replica{}, false
}

// Stop hands leaderships over if the controller can be reached, syncs the logs and records
// that nothing was lost. Call it once.
func (b *Broker) Stop(done func()) {
	b.membership.leave(func() {
		b.stopped = true
		b.controllers.close()
		if b.membership.epoch == proto.NoBrokerEpoch {
			done() // no log was opened, so the last shutdown's record stands
			return
		}
		b.transactions.Close()
		b.replicas.Close(func(err error) {
			if err != nil {
				b.halt(err)
				return
			}
			if !b.membership.shortened {
				b.identity.CleanEpoch = b.membership.epoch
			}
			b.saveIdentity(done)
		})
	})
}
