package sim

import (
	"cmp"
	"errors"
	"fmt"
	"time"

	"github.com/glasslog/glasslog/internal/core/client"
	"github.com/glasslog/glasslog/internal/core/config"
	"github.com/glasslog/glasslog/internal/core/host"
	"github.com/glasslog/glasslog/internal/core/sim/ledger"
	"github.com/glasslog/glasslog/internal/core/sim/world"
	"github.com/glasslog/glasslog/internal/core/view"
)

// A relay looks at its outbox this often, and publishes this many entries before it marks them.
const (
	relayInterval = 100 * time.Millisecond
	relayBatch    = 100
)

// database is a service's own store. It is a model: a write is instant, atomic and durable.
type database struct {
	rows    int64
	outbox  []outboxEntry
	relayed int64 // entries that have left the outbox
	topic   string
}

type outboxEntry struct {
	id    ledger.ID
	order *produceOrder
}

func (c *labClient) openDatabase() *database {
	if c.database == nil {
		c.database = &database{}
	}
	return c.database
}

func (d *database) save(id ledger.ID, o *produceOrder) {
	d.rows++
	if d.topic = o.topic; o.outbox {
		d.outbox = append(d.outbox, outboxEntry{id, o})
	}
}

func compileService(f flags, args []string) (action, error) {
	o := &produceOrder{saves: true, txnSize: 1}
	f.BoolVar(&o.outbox, "outbox", false, "")
	f.BoolVar(&o.compensate, "compensate", false, "")
	err := o.read(f, args)
	return o.start, cmp.Or(err, f.atMostOne("outbox", "compensate"), f.atMostOne("outbox", "txn"))
}

func compileRelay(f flags, args []string) (action, error) {
	var m mishap
	m.declare(f)
	from, given := f.String("from", "", ""), f.settings("config")
	if err := f.parse(args, 1); err != nil {
		return nil, err
	}
	if *from == "" {
		return nil, errors.New("--from is missing")
	}
	name := f.Arg(0)
	settings, err := producerSettings(given, name, false)
	return func(l *Lab) error {
		service := l.cluster().client(*from)
		if service == nil || service.database == nil {
			return fmt.Errorf("there is no service %q", *from)
		}
		return l.startClients(func(owner *labClient) program {
			return &relaying{mishap: m, settings: settings, owner: owner, database: service.database}
		}, name)
	}, cmp.Or(checkClientName(name), err)
}

// relaying is an application that publishes an outbox's entries, and then removes them.
type relaying struct {
	mishap
	settings  *config.Producer
	owner     *labClient
	database  *database
	published int64

	env     host.Env
	writer  *writer // nil while down
	closing bool
}

func (r *relaying) begin(process *world.Process) {
	r.env, r.closing = process, false
	r.writer = newWriter(r.owner, process, r.settings)
	r.turn()
}

func (r *relaying) turn() {
	if r.closing {
		return
	}
	d, failed := r.database, false
	until := d.relayed
	for _, entry := range d.outbox[:min(len(d.outbox), relayBatch)] {
		r.writer.send(entry.id, entry.order.outgoing(entry.id, r.env), entry.order.size, func(outcome client.Outcome) {
			failed = failed || outcome == client.Failed || outcome == client.Unknown
		})
		until++
		if r.published++; r.due(r.published) != "" || !r.writer.HasRoom() {
			break
		}
	}
	if until == d.relayed {
		r.env.After(relayInterval, r.turn)
		return
	}
	r.writer.Flush(func() {
		r.owner.suffer(r.due(r.published), r.env, func() {
			if !failed && until > d.relayed { // another relay may have been quicker
				d.outbox, d.relayed = d.outbox[until-d.relayed:], until
			}
			r.env.After(relayInterval, r.turn)
		})
	})
}

func (r *relaying) poll() bool {
	r.writer.charge()
	return true
}

func (r *relaying) stop(done func()) {
	r.closing = true
	r.writer.Close(done)
}

func (r *relaying) end() {
	r.writer.end()
	r.writer = nil
}

func (r *relaying) describe(v *view.Process) { describeProducer(v, r.database.topic, r.settings) }
