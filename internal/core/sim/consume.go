package sim

import (
	"errors"
	"time"

	"github.com/glasslog/glasslog/internal/core/client"
	"github.com/glasslog/glasslog/internal/core/config"
	"github.com/glasslog/glasslog/internal/core/host"
	"github.com/glasslog/glasslog/internal/core/proto"
	"github.com/glasslog/glasslog/internal/core/record"
	"github.com/glasslog/glasslog/internal/core/sim/ledger"
	"github.com/glasslog/glasslog/internal/core/sim/world"
	"github.com/glasslog/glasslog/internal/core/view"
)

const pollTimeout = time.Second

// consumeOrder is what lab consume asks for.
type consumeOrder struct {
	target
	work     time.Duration
	settings *config.Consumer
}

func compileConsume(f flags, args []string) (action, error) {
	o := &consumeOrder{}
	f.duration(&o.work, "work")
	f.String("group", "", "")
	settings := f.settings()
	err := o.parse(f, args)
	if err != nil {
		return nil, err
	}
	if f.Changed("group") {
		return nil, errors.New("--group is not supported yet: each consumer reads all of its topic, as a group of its own")
	}
	if _, named := settings["client.id"]; !named {
		settings["client.id"] = o.name
	}
	if o.settings, err = config.NewConsumer(settings); err != nil {
		return nil, err
	}
	return func(l *Lab) error {
		return l.startClient(o.name, func(owner *labClient) program { return &consuming{consumeOrder: o, owner: owner} })
	}, nil
}

// consuming is an application that polls, handles each record in turn, and polls again. It
// commits nothing, so after a restart auto.offset.reset says where it goes on.
type consuming struct {
	*consumeOrder
	owner *labClient

	env      host.Env
	consumer *client.Consumer // nil while down
	closing  bool
	queue    []ledger.Work
}

func (c *consuming) begin(process *world.Process) {
	c.env, c.closing = process, false
	c.consumer = client.NewConsumer(process, c.settings, c.owner.cluster.clientOptions())
	if c.partition >= 0 {
		c.consumer.Assign([]proto.TopicPartition{{Topic: c.topic, Partition: int32(c.partition)}})
	} else {
		c.consumer.AssignTopic(c.topic)
	}
	c.consumer.Poll(pollTimeout, c.polled)
}

func (c *consuming) polled(records []client.Incoming, err error) {
	if c.closing {
		return
	}
	if err != nil {
		c.env.Halt(err) // as an application does that lets poll's exception through
		return
	}
	c.owner.read += int64(len(records))
	c.owner.cluster.meter.spendOn(records)
	c.queue = c.owner.group.Read(records)
	c.positions(c.owner.group.Begin)
	c.handle()
}

// handle works through the queue.
func (c *consuming) handle() {
	for c.work == 0 && len(c.queue) > 0 {
		c.handleFirst()
	}
	if len(c.queue) == 0 {
		c.positions(c.owner.group.Reach)
		c.consumer.Poll(pollTimeout, c.polled)
		return
	}
	c.env.After(c.work, func() {
		if !c.closing {
			c.handleFirst()
			c.handle()
		}
	})
}

func (c *consuming) handleFirst() {
	c.owner.group.Handle(c.queue[0])
	c.queue = c.queue[1:]
}

// positions reports each position that is known.
func (c *consuming) positions(report func(proto.TopicPartition, record.Offset)) {
	for _, tp := range c.consumer.Assignment() {
		if offset, known := c.consumer.Position(tp); known {
			report(tp, offset)
		}
	}
}

func (c *consuming) poll() bool { return true }

func (c *consuming) stop(done func()) {
	c.leave()
	c.consumer.Close(done)
}

func (c *consuming) end() {
	c.leave()
	c.consumer, c.queue = nil, nil
}

// leave tells the ledger of any position found since the last poll returned.
func (c *consuming) leave() {
	if !c.closing && len(c.queue) == 0 {
		c.positions(c.owner.group.Reach)
	}
	c.closing = true
}

func (c *consuming) describe(v *view.Process) {
	v.Role, v.Topic = view.Consumer, c.topic
	if c.consumer != nil {
		c.positions(func(tp proto.TopicPartition, offset record.Offset) {
			v.Reading = append(v.Reading, view.Position{TopicPartition: tp, Offset: offset})
		})
	}
}
