package client

import (
	"math"
	"slices"
	"time"

	"github.com/glasslog/glasslog/internal/core/config"
	"github.com/glasslog/glasslog/internal/core/event"
	"github.com/glasslog/glasslog/internal/core/host"
	"github.com/glasslog/glasslog/internal/core/proto"
	"github.com/glasslog/glasslog/internal/core/record"
)

// Outgoing is a record to send.
type Outgoing struct {
	Topic string
	// Partition, if set, overrides the partitioner.
	Partition  *int32
	Key, Value []byte
	Headers    []record.Header
	// Timestamp is in milliseconds since the Unix epoch. 0 means now.
	Timestamp int64
}

// Outcome is what a producer knows of a record in the end.
type Outcome uint8

// The outcomes.
const (
	Acked       Outcome = iota + 1 // the leader confirmed it
	Failed                         // no attempt can have stored it
	Unknown                        // the producer gave up, but an attempt may have stored it
	Unconfirmed                    // sent with acks=0
)

// String names the outcome in lower case.
func (o Outcome) String() string {
	return [...]string{"pending", "acked", "failed", "unknown", "unconfirmed"}[o]
}

// Delivery is the end of one Send. The partition is -1 if none was chosen, and the offset is
// -1 unless Acked. Err is set for Failed and Unknown.
type Delivery struct {
	proto.TopicPartition
	Offset    record.Offset
	Timestamp int64
	Outcome   Outcome
	Err       error
}

// Retry describes a batch that failed and will be sent again.
type Retry struct {
	proto.TopicPartition
	Code         proto.ErrorCode
	AttemptsLeft int
	// Request numbers the producer's produce requests, from 1.
	Request int
}

// A topic that gets no record for this long is forgotten: Kafka's metadata.max.idle.ms.
const topicIdleLimit = 5 * time.Minute

// Producer batches records and sends them to their partitions' leaders.
type Producer struct {
	env     host.Env
	config  *config.Producer
	options Options
	alarm   *alarm
	cluster *cluster

	numbering numbering
	txn       *transactor // nil without a transactional id

	topics   []*outTopic // in the order first used
	byName   map[string]*outTopic
	active   []*queue // those with a batch that is unsent or in flight
	sent     serial   // of the latest record
	requests int

	batched int64 // bytes of buffer.memory in use
	held    int64 // bytes of records that are not in a batch yet
	starved bool  // a held record waits for memory

	finished []*batch // whose callbacks are due
	retries  []Retry
	flushes  []flush
	wantRoom []func()
	closing  bool
}

// serial numbers a producer's records in the order of their Send calls.
type serial uint64

type flush struct {
	upTo serial
	done func()
}

// NewProducer returns a producer. It connects when it first has a record.
func NewProducer(env host.Env, settings *config.Producer, options Options) *Producer {
	p := &Producer{env: env, config: settings, options: options, byName: map[string]*outTopic{}}
	p.alarm = newAlarm(env, p.step)
	p.cluster = newCluster(env, p.alarm, clusterSettings{
		bootstrap:      options.Bootstrap,
		first:          options.First,
		rebootstrap:    settings.Rebootstrap,
		autoCreate:     true,
		requestTimeout: settings.RequestTimeout,
		maxAge:         settings.MetadataMaxAge,
		retry:          backoff{settings.RetryBackoff, settings.RetryBackoffMax},
		used:           p.usedTopics,
	})
	p.numbering = numbering{identity: record.NoProducer, sequences: map[proto.TopicPartition]*sequence{}}
	if settings.TransactionalID != "" {
		p.txn = newTransactor(p)
	}
	return p
}

// Send copies r and calls done, which may be nil, once its outcome is settled. Where the
// Java client would block for metadata or memory, the record is held for up to max.block.ms.
// A caller that can outrun the brokers must heed HasRoom.
func (p *Producer) Send(r Outgoing, done func(Delivery)) {
	if r.Timestamp == 0 {
		r.Timestamp = p.env.Now().Millis()
	}
	p.sent++
	s := submission{Outgoing: r, done: done, serial: p.sent, size: new(record.Builder).SizeWith(r.record())}
	if err := p.check(&s); err != nil {
		p.refuse(&s, event.DeliveryRefused, err)
		return
	}
	t := p.topic(r.Topic)
	t.usedAt = p.env.Now()
	if len(t.held) > 0 || p.starved || !p.place(t, &s) {
		p.hold(t, s)
	}
}

func (r *Outgoing) record() record.Record {
	return record.Record{Timestamp: r.Timestamp, Key: r.Key, Value: r.Value, Headers: r.Headers}
}

func (p *Producer) check(s *submission) error {
	if p.closing {
		return ErrClosed
	}
	if p.txn != nil {
		if err := p.txn.permits("send a record", txnOpen); err != nil {
			return err
		}
	}
	switch {
	case s.Partition != nil && *s.Partition < 0:
		return failure(proto.InvalidRequest, "Invalid partition: %d. A partition number cannot be negative.", *s.Partition)
	case s.Timestamp < 0:
		return failure(proto.InvalidTimestamp, "Invalid timestamp: %d. A timestamp cannot be negative.", s.Timestamp)
	case s.size > p.config.MaxRequestSize:
		return failure(proto.MessageTooLarge, "The message is %d bytes when serialized which is larger than %d, "+
			"which is the value of the max.request.size configuration.", s.size, p.config.MaxRequestSize)
	case int64(s.size) > p.config.BufferMemory:
		return failure(proto.MessageTooLarge, "The message is %d bytes when serialized which is larger than %d, "+
			"which is the value of the buffer.memory configuration.", s.size, p.config.BufferMemory)
	case p.byName[s.Topic] == nil:
		status := proto.CheckTopicName(s.Topic)
		return status.Err()
	}
	return nil
}

func (p *Producer) topic(name string) *outTopic {
	t := p.byName[name]
	if t == nil {
		t = &outTopic{name: name, sticky: noPartition}
		p.byName[name] = t
		p.topics = append(p.topics, t)
		p.cluster.refreshNow()
	}
	return t
}

// usedTopics forgets the idle topics and lists the others.
func (p *Producer) usedTopics() []string {
	var names []string
	p.topics = slices.DeleteFunc(p.topics, func(t *outTopic) bool {
		if t.busy() || p.env.Now().Sub(t.usedAt) < topicIdleLimit {
			names = append(names, t.name)
			return false
		}
		delete(p.byName, t.name)
		delete(p.cluster.topics, t.name)
		return true
	})
	return names
}

// HasRoom is false while the Java client's send would block for buffer.memory. That lasts
// at most max.block.ms, after which the record that was waiting fails.
func (p *Producer) HasRoom() bool { return !p.starved && p.held < max(p.config.BufferMemory, 1) }

// WhenRoom calls proceed once HasRoom is true.
func (p *Producer) WhenRoom(proceed func()) {
	p.wantRoom = append(p.wantRoom, proceed)
	p.alarm.soon()
}

// Flush sends without lingering, and calls done once the callbacks of all earlier records have run.
func (p *Producer) Flush(done func()) {
	p.flushes = append(p.flushes, flush{p.sent, done})
	p.alarm.soon()
}

// Close refuses further records, flushes, aborts any open transaction, and drops the connections.
func (p *Producer) Close(done func()) {
	p.closing = true
	p.Flush(func() {
		p.txn.leave(func() {
			p.txn.close()
			p.cluster.close()
			done()
		})
	})
}

// Abort closes the producer at once. Records under way end with ErrClosed.
func (p *Producer) Abort() {
	p.closing = true
	p.txn.close()
	p.cluster.close()
	for _, q := range p.active {
		for _, b := range slices.Concat(q.inFlight, q.unsent) {
			p.giveUp(b, event.DeliveryAborted, ErrClosed)
		}
		q.inFlight, q.unsent = nil, nil
	}
	p.refuseHeld(event.DeliveryAborted, ErrClosed)
	p.alarm.soon()
}

func (p *Producer) step() {
	for _, q := range p.active {
		if p.expire(q); p.config.Idempotent && p.txn == nil {
			p.mend(q)
		}
	}
	p.admit()
	if p.txn != nil {
		p.txn.advance()
	}
	p.active = slices.DeleteFunc(p.active, func(q *queue) bool {
		q.active = len(q.unsent)+len(q.inFlight) > 0
		return !q.active
	})
	if p.config.Idempotent && p.txn == nil {
		p.identify()
	}
	p.sendDue()
	p.notify()
}

// notify runs the callbacks that are due. What they cause waits for the next step.
func (p *Producer) notify() {
	retries, finished, flushed := p.retries, p.finished, p.takeFlushed()
	p.retries, p.finished = nil, nil
	var concluded []func()
	if p.txn != nil {
		concluded, p.txn.due = p.txn.due, nil
	}
	for _, retry := range retries {
		p.options.OnRetry(retry)
	}
	for _, b := range finished {
		b.deliver()
	}
	run(concluded)
	run(flushed)
	for n := len(p.wantRoom); n > 0 && p.HasRoom(); n-- {
		proceed := p.wantRoom[0]
		p.wantRoom = p.wantRoom[1:]
		proceed()
	}
}

func (p *Producer) takeFlushed() (flushed []func()) {
	if len(p.flushes) == 0 {
		return nil
	}
	oldest := serial(math.MaxUint64)
	for _, t := range p.topics {
		if len(t.held) > 0 {
			oldest = min(oldest, t.held[0].serial)
		}
	}
	for _, q := range p.active {
		oldest = min(oldest, q.oldest())
	}
	for len(p.flushes) > 0 && p.flushes[0].upTo < oldest {
		flushed = append(flushed, p.flushes[0].done)
		p.flushes = p.flushes[1:]
	}
	return flushed
}
