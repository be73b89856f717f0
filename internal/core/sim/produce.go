package sim

import (
	"cmp"
	"errors"
	"fmt"
	"strconv"
	"time"

	"github.com/glasslog/glasslog/internal/core/client"
	"github.com/glasslog/glasslog/internal/core/config"
	"github.com/glasslog/glasslog/internal/core/host"
	"github.com/glasslog/glasslog/internal/core/proto"
	"github.com/glasslog/glasslog/internal/core/sim/ledger"
	"github.com/glasslog/glasslog/internal/core/sim/world"
	"github.com/glasslog/glasslog/internal/core/view"
)

// The application makes at most this much in one turn, and takes one turn a millisecond.
const (
	turnRecords = maxRate / 1000
	turnBytes   = 1 << 20
)

// produceOrder is what lab produce or lab service asks for.
type produceOrder struct {
	target
	mishap
	keys        keyMix
	count, rate int // 0 if not given
	size        int // or tombstone
	resend      bool
	txnSize     int
	abort       bool
	settings    *config.Producer

	saves, outbox, compensate bool
}

func compileProduce(f flags, args []string) (action, error) {
	o := &produceOrder{txnSize: 100}
	f.BoolVar(&o.resend, "resend", false, "")
	err := o.read(f, args)
	for _, fixed := range []string{"key", "keys", "key-count", "hot"} {
		err = cmp.Or(err, f.atMostOne("resend", fixed))
	}
	return o.start, cmp.Or(err, f.needs("count", "resend"))
}

// read reads the arguments that lab produce and lab service share.
func (o *produceOrder) read(f flags, args []string) error {
	var size int64
	f.number(&o.count, "count", 1, maxCount)
	f.number(&o.rate, "rate", 1, maxRate)
	f.bytes(&size, "size", maxRecordSize)
	f.number(&o.txnSize, "txn-size", 1, maxCount)
	f.BoolVar(&o.abort, "abort", false, "")
	o.keys.declare(f)
	o.mishap.declare(f)
	tombstones, txn, settings := f.Bool("tombstones", false, ""), f.Bool("txn", false, ""), f.settings("config")
	err := o.parse(f, args)
	if err = cmp.Or(err, o.keys.check(f), f.atMostOne("size", "tombstones"), f.needs("txn", "txn-size", "abort")); err != nil {
		return err
	}
	if o.count == 0 && o.rate == 0 {
		return errors.New("give --count or --rate")
	}
	if o.size = int(size); *tombstones {
		o.size = tombstone
	}
	o.settings, err = producerSettings(settings, o.name, *txn)
	return err
}

func (o *produceOrder) start(l *Lab) error {
	if earlier := l.cluster().ledger.Latest(o.name, o.topic); o.resend && (earlier == nil || earlier.Len() < o.count) {
		return fmt.Errorf("--resend repeats a client's latest records, and %s has not just sent %d to %s", o.name, o.count, o.topic)
	}
	return l.startClients(func(owner *labClient) program {
		p := &producing{produceOrder: o, owner: owner, source: owner.writesTo(owner.cluster.ledger.Source(o.name, o.topic))}
		if o.saves {
			p.database = owner.openDatabase()
		}
		return p
	}, o.name)
}

// outgoing addresses a record.
func (o *produceOrder) outgoing(id ledger.ID, env host.Env) client.Outgoing {
	out := client.Outgoing{Topic: o.topic}
	o.keys.address(&out, id.Key(), env.Rand())
	if o.partition >= 0 {
		out.Partition = new(int32(o.partition))
	}
	if o.resend {
		if partition, known := id.Partition(); known {
			out.Partition = &partition
		}
	}
	return out
}

// producing is an application that sends numbered records. After a restart it goes on with the
// next number.
type producing struct {
	*produceOrder
	owner    *labClient
	source   *ledger.Source
	database *database // nil unless it is a service
	made     int64

	env     host.Env
	writer  *writer // nil while down
	closing bool
	busy    bool  // it waits for something other than the clock or for room
	inTxn   int64 // records

	// Record number paced is due at pacedFrom, and the later ones at the rate.
	paced     int64
	pacedFrom host.Time
}

func (p *producing) begin(process *world.Process) {
	p.env, p.closing, p.busy, p.inTxn = process, false, true, 0
	p.writer = newWriter(p.owner, process, p.settings)
	p.writer.prepare(p.resume)
}

// resume goes on from now, without making up for lost time.
func (p *producing) resume() {
	p.paced, p.pacedFrom = p.made, p.env.Now()
	p.turn()
}

// nextDue is when the next record should be sent.
func (p *producing) nextDue() host.Time {
	if p.rate == 0 {
		return p.pacedFrom
	}
	n, rate := p.made-p.paced, int64(p.rate)
	return p.pacedFrom.Add(time.Duration(n/rate)*time.Second + time.Duration(n%rate*int64(time.Second)/rate))
}

func (p *producing) turn() {
	if p.busy = false; p.closing {
		return
	}
	now := p.env.Now()
	if now.Sub(p.nextDue()) > time.Second {
		p.paced, p.pacedFrom = p.made, now // it was frozen, or cannot keep up
	}
	for records, size := 0, 0; !p.madeAll() && p.nextDue() <= now && records < turnRecords && size < turnBytes; records++ {
		if !p.writer.HasRoom() {
			p.writer.WhenRoom(p.resume)
			return
		}
		id := p.makeRecord()
		if fault := p.due(p.made); fault != "" {
			p.stumble(id)
			return
		}
		if size += p.send(id); p.txnIsFull() {
			p.goOn()
			return
		}
	}
	if !p.madeAll() {
		p.env.After(max(p.nextDue().Sub(now), time.Millisecond), p.turn)
	}
}

func (p *producing) madeAll() bool { return p.count > 0 && p.made == int64(p.count) }

func (p *producing) makeRecord() ledger.ID {
	p.made++
	if p.resend {
		return p.source.At(p.source.Len() - p.count + int(p.made) - 1)
	}
	id := p.source.Add(p.keys.key(p.made - 1))
	if p.saves {
		p.database.save(id, p.produceOrder)
	}
	return id
}

// stumble meets the mishap, once all that has been sent has its outcome. A service meets it
// between its database and Kafka.
func (p *producing) stumble(id ledger.ID) {
	if p.busy = true; !p.saves {
		p.send(id)
	}
	p.writer.Flush(func() {
		p.owner.suffer(p.due(p.made), p.env, func() {
			if p.saves && !p.closing {
				p.send(id)
			}
			p.goOn()
		})
	})
}

// send returns the record's size.
func (p *producing) send(id ledger.ID) int {
	if p.outbox {
		p.owner.cluster.meter.spend(1, 0)
		return 0
	}
	var done func(client.Outcome)
	if p.writer.transactional() {
		p.inTxn++
	} else if p.compensate {
		done = func(outcome client.Outcome) {
			p.database.rows -= oneIf(outcome == client.Failed || outcome == client.Unknown)
		}
	}
	return p.writer.send(id, p.outgoing(id, p.env), p.size, done)
}

func (p *producing) txnIsFull() bool {
	return p.inTxn == int64(p.txnSize) || p.inTxn > 0 && p.madeAll()
}

// goOn ends the transaction if it is time to, and takes the next turn.
func (p *producing) goOn() {
	if p.closing || !p.txnIsFull() {
		p.turn()
		return
	}
	p.busy = true
	// Even an abort waits for the records, or none might reach the log.
	p.writer.Flush(func() { p.endTxn(p.turn) })
}

func (p *producing) endTxn(done func()) {
	ended := func(committed bool) {
		if !committed && p.compensate {
			p.database.rows -= p.inTxn
		}
		p.inTxn = 0
		done()
	}
	if p.abort {
		p.writer.abort(nil, ended)
	} else {
		p.writer.commit(nil, proto.Membership{}, ended)
	}
}

func (p *producing) poll() bool {
	p.writer.charge()
	// It waits rather than flushing, so that linger.ms has its effect on the last records too.
	if p.madeAll() && p.owner.sender.Pending() == 0 && !p.busy && !p.closing {
		p.closing = true
		p.writer.Close(func() { p.owner.leaving = view.Finished })
	}
	return true
}

func (p *producing) stop(done func()) {
	if !p.closing {
		p.closing = true
		p.writer.Close(done)
	}
}

func (p *producing) end() {
	p.writer.end()
	p.writer = nil
}

func (p *producing) describe(v *view.Process) { describeProducer(v, p.topic, p.settings) }

func describeProducer(v *view.Process, topic string, settings *config.Producer) {
	v.Role, v.Topic, v.Acks = view.Producer, topic, strconv.Itoa(int(settings.Acks))
	if settings.Acks == proto.AcksAll {
		v.Acks = "all"
	}
}
