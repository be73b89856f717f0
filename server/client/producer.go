package client

import (
	"context"
	"errors"
	"sync"
	"time"

	core "github.com/glasslog/glasslog/internal/core/client"
	"github.com/glasslog/glasslog/internal/core/config"
	"github.com/glasslog/glasslog/internal/core/host"
	"github.com/glasslog/glasslog/server/internal/loop"
)

// Record is a record to send. A nil Key or Value is null, which differs from empty.
type Record struct {
	Topic string
	// Partition, if set, overrides the partitioner.
	Partition  *int32
	Key, Value []byte
	Headers    []Header
	// Timestamp is kept to the millisecond. The zero time, like the Unix epoch, means now.
	Timestamp time.Time
}

// Receipt says where a record went. Offset is -1 after an error and with acks=0, and
// Partition is -1 if none was chosen.
type Receipt struct {
	TopicPartition
	Offset    int64
	Timestamp time.Time
}

// Producer batches records and sends them.
type Producer struct {
	loop    *loop.Loop
	machine *core.Producer // owned by the loop
	spare   inbox          // owned by the loop

	mutex   sync.Mutex
	inbox   inbox
	emptied chan struct{} // made by a sender that finds the inbox full
	closed  bool
}

// NewProducer checks the options and returns a producer.
func NewProducer(options Options) (*Producer, error) {
	setup, err := options.setup()
	if err != nil {
		return nil, err
	}
	settings, err := config.NewProducer(setup.settings)
	if err != nil {
		return nil, err
	}
	p := &Producer{}
	p.loop = setup.startLoop(func(env host.Env) { p.machine = core.NewProducer(env, settings, setup.Options) })
	return p, nil
}

// Send sends a record and waits for its outcome, which takes at least linger.ms unless its
// batch fills. See ErrOutcomeUnknown.
func (p *Producer) Send(ctx context.Context, r Record) (Receipt, error) {
	none := Receipt{TopicPartition: TopicPartition{r.Topic, -1}, Offset: -1}
	delivered := make(chan core.Delivery, 1)
	if err := p.enqueue(ctx, &r, func(d core.Delivery) { delivered <- d }); err != nil {
		return none, err
	}
	select {
	case d := <-delivered:
		return receiptOf(d)
	case <-ctx.Done():
		return none, outcomeUnknown(ctx.Err())
	}
}

// SendAsync copies a record and returns, waiting only while buffer.memory is used up. If it
// returns an error, the record was not taken. Otherwise done, which may be nil, is called
// once with what Send would return.
//
// All callbacks run on the producer's one goroutine, so they must be quick, and must not call
// the producer or wait for anything that does.
func (p *Producer) SendAsync(ctx context.Context, r Record, done func(Receipt, error)) error {
	if done == nil {
		return p.enqueue(ctx, &r, nil)
	}
	return p.enqueue(ctx, &r, func(d core.Delivery) { done(receiptOf(d)) })
}

func (p *Producer) enqueue(ctx context.Context, r *Record, done func(core.Delivery)) error {
	for ctx.Err() == nil {
		emptied, err := p.offer(r, done)
		if emptied == nil {
			return err
		}
		select {
		case <-emptied:
		case <-ctx.Done():
		}
	}
	return ctx.Err()
}

// offer adds a record to the inbox or, if that is full, returns what to wait for.
func (p *Producer) offer(r *Record, done func(core.Delivery)) (<-chan struct{}, error) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if p.closed {
		return nil, ErrClosed
	}
	if p.inbox.full() {
		if p.emptied == nil {
			p.emptied = make(chan struct{})
		}
		return p.emptied, nil
	}
	if p.inbox.add(r, done); len(p.inbox.entries) == 1 {
		p.loop.Post(p.collectWhenRoom)
	}
	return nil, nil
}

func (p *Producer) collectWhenRoom() {
	if p.machine.HasRoom() {
		p.collect()
	} else {
		p.machine.WhenRoom(p.collect)
	}
}

// collect hands the inbox to the machine.
func (p *Producer) collect() {
	p.mutex.Lock()
	p.inbox, p.spare = p.spare, p.inbox
	if p.emptied != nil {
		close(p.emptied)
		p.emptied = nil
	}
	p.mutex.Unlock()
	for i := range p.spare.entries {
		p.machine.Send(p.spare.entries[i].record, p.spare.entries[i].done)
	}
	p.spare.reset()
}

// Flush sends without lingering, and waits until the callbacks of all earlier records have
// run. Their errors go to those callbacks, not to Flush.
func (p *Producer) Flush(ctx context.Context) error {
	_, err := await(ctx, p.loop, func(finish func(struct{}, error)) {
		p.collect()
		p.machine.Flush(func() { finish(struct{}{}, nil) })
	})
	return err
}

// Close flushes, aborts any open transaction, and frees the producer. If ctx ends first, the
// records still under way end with ErrClosed. Either way every callback has run when it returns.
func (p *Producer) Close(ctx context.Context) error {
	p.mutex.Lock()
	p.closed = true
	p.mutex.Unlock()
	err := p.transact(ctx, func(machine *core.Producer, done func(error)) { machine.Close(func() { done(nil) }) })
	if errors.Is(err, ErrClosed) {
		return nil
	}
	// This can only fail if another Close has finished the job.
	_ = p.loop.Await(func(_ host.Env, finish func()) {
		p.collect()
		p.machine.Abort()
		p.machine.Flush(finish)
	})
	p.loop.Close()
	return err
}
