package sim

import (
	"bytes"
	"errors"
	"strconv"
	"strings"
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

// produceOrder is what lab produce asks for.
type produceOrder struct {
	target
	count, rate int // 0 if not given
	size        int
	keys        [][]byte
	settings    *config.Producer
}

func compileProduce(f flags, args []string) (action, error) {
	o := &produceOrder{keys: [][]byte{nil}}
	f.number(&o.count, "count", 1, maxCount)
	f.number(&o.rate, "rate", 1, maxRate)
	f.number(&o.size, "size", 0, maxRecordSize)
	key, keys, settings := f.String("key", "", ""), f.String("keys", "", ""), f.settings()
	err := o.parse(f, args)
	switch {
	case err != nil:
		return nil, err
	case o.count == 0 && o.rate == 0:
		return nil, errors.New("give --count or --rate")
	case f.Changed("key") && f.Changed("keys"):
		return nil, errors.New("give --key or --keys, not both")
	case strings.Count(*keys, ",") >= maxKeys:
		return nil, overLimit("--keys may list at most %d keys", maxKeys)
	case f.Changed("key"):
		o.keys[0] = []byte(*key)
	case f.Changed("keys"):
		o.keys = nil
		for key := range strings.SplitSeq(*keys, ",") {
			o.keys = append(o.keys, []byte(strings.TrimSpace(key)))
		}
	}
	if _, named := settings["client.id"]; !named {
		settings["client.id"] = o.name
	}
	if o.settings, err = config.NewProducer(settings); err != nil {
		return nil, err
	}
	return func(l *Lab) error {
		return l.startClient(o.name, func(owner *labClient) program {
			source := owner.cluster.ledger.Producer(o.name, o.topic, o.keys)
			owner.sources = append(owner.sources, source)
			return &producing{produceOrder: o, owner: owner, source: source}
		})
	}, nil
}

// producing is an application that sends numbered records. After a restart it goes on with the
// next number.
type producing struct {
	*produceOrder
	owner  *labClient
	source *ledger.Source

	env      host.Env
	producer *client.Producer // nil while down
	closing  bool
	value    []byte
	largest  int   // of its records
	charged  int64 // to the footprint

	// Record number paced is due at pacedFrom, and the later ones at the rate.
	paced     int64
	pacedFrom host.Time
}

func (p *producing) begin(process *world.Process) {
	p.env, p.closing = process, false
	p.producer = client.NewProducer(process, p.settings, p.owner.cluster.clientOptions())
	p.resume()
}

// resume goes on from now, without making up for lost time.
func (p *producing) resume() {
	p.paced, p.pacedFrom = p.source.Sent, p.env.Now()
	p.turn()
}

// due is when the next record should be sent.
func (p *producing) due() host.Time {
	if p.rate == 0 {
		return p.pacedFrom
	}
	n, rate := p.source.Sent-p.paced, int64(p.rate)
	return p.pacedFrom.Add(time.Duration(n/rate)*time.Second + time.Duration(n%rate*int64(time.Second)/rate))
}

func (p *producing) turn() {
	if p.closing {
		return
	}
	now := p.env.Now()
	if now.Sub(p.due()) > time.Second {
		p.paced, p.pacedFrom = p.source.Sent, now // it was frozen, or cannot keep up
	}
	for records, size := 0, 0; !p.sentAll() && p.due() <= now && records < turnRecords && size < turnBytes; records++ {
		if !p.producer.HasRoom() {
			p.producer.WhenRoom(p.resume)
			return
		}
		size += p.send()
	}
	if !p.sentAll() {
		p.env.After(max(p.due().Sub(now), time.Millisecond), p.turn)
	}
}

func (p *producing) sentAll() bool { return p.count > 0 && p.source.Sent == int64(p.count) }

// send sends one record and returns its size.
func (p *producing) send() int {
	out := client.Outgoing{Topic: p.topic, Key: p.keys[p.source.Sent%int64(len(p.keys))]}
	if p.partition >= 0 {
		out.Partition = new(int32(p.partition))
	}
	if p.value == nil {
		p.value = bytes.Repeat([]byte{'.'}, p.size)
	}
	// Ids only grow, so each covers the one before it and leaves the padding.
	label, done := p.source.Send(p.value[:0])
	if len(label) > len(p.value) {
		p.value = label
	}
	out.Value = p.value
	p.producer.Send(out, done)
	size := len(out.Key) + len(out.Value)
	p.largest = max(p.largest, size)
	p.owner.cluster.meter.spend(1, size)
	return size
}

func (p *producing) poll() bool {
	p.charge()
	// It waits rather than flushing, so that linger.ms has its effect on the last records too.
	if p.sentAll() && p.source.Pending() == 0 && !p.closing {
		p.closing = true
		p.producer.Close(func() { p.owner.leaving = view.Finished })
	}
	return true
}

func (p *producing) charge() {
	held := p.source.Pending()*int64(pendingRecordBytes+p.largest) + int64(len(p.value))
	p.owner.cluster.footprint.bytes += held - p.charged
	p.charged = held
}

func (p *producing) stop(done func()) {
	if !p.closing {
		p.closing = true
		p.producer.Close(done)
	}
}

func (p *producing) end() {
	p.source.Abandon()
	p.producer, p.value = nil, nil
	p.charge()
}

func (p *producing) describe(v *view.Process) {
	v.Role, v.Topic, v.Acks = view.Producer, p.topic, strconv.Itoa(int(p.settings.Acks))
	if p.settings.Acks == proto.AcksAll {
		v.Acks = "all"
	}
}
