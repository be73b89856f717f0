package client

import (
	"cmp"
	"math"
	"slices"

	"github.com/glasslog/glasslog/internal/core/event"
	"github.com/glasslog/glasslog/internal/core/host"
	"github.com/glasslog/glasslog/internal/core/proto"
	"github.com/glasslog/glasslog/internal/core/record"
)

// batch is the unit that is sent, retried and settled.
type batch struct {
	proto.TopicPartition
	first     serial // at most that of its first record, and above those of earlier batches
	createdAt host.Time
	receipts  []receipt
	memory    int64 // its share of buffer.memory

	builder record.Builder
	full    bool         // takes no more records
	encoded record.Batch // from the first attempt on
	number  number

	attempts  int
	retryAt   host.Time
	lastEpoch record.Epoch // of the leader that the last attempt went to
	lastCode  proto.ErrorCode
	// doubts counts the attempts that were not clearly refused, one in flight included.
	doubts int

	outcome Outcome // 0 until settled
	base    record.Offset
	// appendTime, unless 0, is the leader's time, which replaced the records' own.
	appendTime int64
	err        error
}

// receipt is all that is kept for each record beside its encoded bytes.
type receipt struct {
	done      func(Delivery)
	timestamp int64
}

func (b *batch) deliver() {
	d := Delivery{TopicPartition: b.TopicPartition, Offset: record.NoOffset, Outcome: b.outcome, Err: b.err}
	for i, r := range b.receipts {
		if b.outcome == Acked {
			d.Offset = b.base + record.Offset(i)
		}
		if d.Timestamp = cmp.Or(b.appendTime, r.timestamp); r.done != nil {
			r.done(d)
		}
	}
}

// queue holds one partition's batches.
type queue struct {
	proto.TopicPartition
	unsent []*batch // oldest first
	// inFlight keeps a batch that expires until its request ends, so that with one request
	// in flight the next batch cannot overtake it by way of another broker.
	inFlight []*batch
	active   bool      // listed in Producer.active
	sequence *sequence // if the producer is idempotent
	// The latest batch's figures, from which the next one is sized.
	lastBytes, lastCount int
}

// open returns the batch that still takes records, if any.
func (q *queue) open() *batch {
	if n := len(q.unsent); n > 0 && !q.unsent[n-1].full {
		return q.unsent[n-1]
	}
	return nil
}

func (q *queue) pop() *batch {
	b := q.unsent[0]
	q.unsent[0] = nil
	q.unsent = q.unsent[1:]
	return b
}

// putBack returns a batch to its place by age.
func (q *queue) putBack(b *batch) {
	at, _ := slices.BinarySearchFunc(q.unsent, b.first, func(other *batch, first serial) int {
		return cmp.Compare(other.first, first)
	})
	q.unsent = slices.Insert(q.unsent, at, b)
}

// oldest is a bound below the serials of the records that are not settled.
func (q *queue) oldest() serial {
	oldest := serial(math.MaxUint64)
	if len(q.unsent) > 0 {
		oldest = q.unsent[0].first
	}
	for _, b := range q.inFlight {
		if b.outcome == 0 {
			oldest = min(oldest, b.first)
		}
	}
	return oldest
}

// append adds a record to the queue and returns how many bytes that took.
func (p *Producer) append(q *queue, s *submission) int {
	r, limit := s.record(), min(p.config.BatchSize, p.config.MaxRequestSize)
	b := q.open()
	if b != nil && b.builder.SizeWith(r) > limit {
		b.full, b = true, nil
	}
	if b == nil {
		b = &batch{TopicPartition: q.TopicPartition, first: s.serial, createdAt: p.env.Now()}
		b.receipts = make([]receipt, 0, q.lastCount+1)
		b.builder.Reserve(min(q.lastBytes+q.lastBytes/8, limit))
		q.unsent = append(q.unsent, b)
		if !q.active {
			q.active, p.active = true, append(p.active, q)
		}
		if p.config.Idempotent && q.sequence == nil {
			q.sequence = p.sequenceOf(q.TopicPartition)
		}
		if p.txn != nil {
			p.txn.include(q.TopicPartition)
		}
		p.alarm.soon()
	}
	b.builder.Add(r)
	b.receipts = append(b.receipts, receipt{s.done, s.Timestamp})
	q.lastBytes, q.lastCount = b.builder.Size(), len(b.receipts)
	added := int64(q.lastBytes) - b.memory
	b.memory += added
	p.batched += added
	if q.lastBytes >= limit {
		b.full = true
		p.alarm.soon()
	}
	return int(added)
}

// split replaces a batch that the broker found too large with its two halves.
func (p *Producer) split(q *queue, b *batch) error {
	middle := len(b.receipts) / 2
	halves := [2]batch{*b, *b}
	halves[0].receipts, halves[0].memory = b.receipts[:middle], b.memory/2
	halves[1].receipts, halves[1].memory = b.receipts[middle:], b.memory-b.memory/2
	halves[1].first += serial(middle)
	halves[1].number.base = sequenceAfter(b.number.base, middle)
	for r, err := range b.encoded.Records(p.options.Codecs) {
		if err != nil {
			return err
		}
		halves[min(int(r.Offset)/middle, 1)].builder.Add(r)
	}
	for _, half := range halves {
		half.encoded = nil
		half.attempts-- // splitting is not a retry
		q.putBack(&half)
	}
	return nil
}

// expire gives up on the batches that are older than delivery.timeout.ms.
func (p *Producer) expire(q *queue) {
	expired := func(b *batch) bool {
		if !p.alarm.passed(b.createdAt.Add(p.config.DeliveryTimeout)) {
			return false
		}
		p.giveUp(b, event.DeliveryExpired, withCause(failure(proto.RequestTimedOut,
			"Expiring %d record(s) for %s:%d ms has passed since batch creation",
			len(b.receipts), b.TopicPartition, p.env.Now().Sub(b.createdAt).Milliseconds()), p.numbering.trouble))
		return true
	}
	for _, b := range q.inFlight {
		if b.outcome == 0 {
			expired(b)
		}
	}
	for len(q.unsent) > 0 && expired(q.unsent[0]) {
		q.pop()
	}
}

func (p *Producer) giveUp(b *batch, cause event.DeliveryCause, err error) {
	if b.outcome != 0 {
		return
	}
	failed := event.DeliveryFailed{
		Partition: b.TopicPartition, Records: len(b.receipts), Cause: cause, Attempts: b.attempts, MayBeStored: b.doubts > 0,
	}
	if b.lastCode != proto.NoError {
		failed.Error = b.lastCode.String()
	}
	p.env.Emit(failed)
	b.err = err
	if s := b.number.sequence; s != nil {
		s.broken = true
	}
	if p.txn != nil {
		p.txn.lost(b, err)
	}
	if failed.MayBeStored {
		p.settle(b, Unknown)
	} else {
		p.settle(b, Failed)
	}
}

func (p *Producer) settle(b *batch, outcome Outcome) {
	b.outcome, b.encoded, b.builder = outcome, nil, record.Builder{}
	p.batched -= b.memory
	p.finished = append(p.finished, b)
	p.alarm.soon()
}
