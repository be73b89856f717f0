package client

import (
	"time"

	core "github.com/glasslog/glasslog/internal/core/client"
	"github.com/glasslog/glasslog/internal/core/record"
)

const (
	// inboxBytes is how much senders may leave for the loop before they have to wait.
	inboxBytes = 256 << 10
	// entryOverhead is about what a record costs in an inbox beside its bytes.
	entryOverhead = 128
)

// inbox carries copies of records to the loop, many at a time, in memory that is reused.
type inbox struct {
	entries []entry
	bytes   []byte
}

type entry struct {
	record core.Outgoing
	done   func(core.Delivery)
}

func (in *inbox) full() bool { return len(in.bytes)+entryOverhead*len(in.entries) >= inboxBytes }

func (in *inbox) add(r *Record, done func(core.Delivery)) {
	out := core.Outgoing{Topic: r.Topic, Key: in.keep(r.Key), Value: in.keep(r.Value)}
	if r.Partition != nil {
		out.Partition = new(*r.Partition)
	}
	if !r.Timestamp.IsZero() {
		out.Timestamp = r.Timestamp.UnixMilli()
	}
	if len(r.Headers) > 0 {
		out.Headers = make([]record.Header, len(r.Headers))
		for i, h := range r.Headers {
			out.Headers[i] = record.Header{Key: h.Key, Value: in.keep(h.Value)}
		}
	}
	in.entries = append(in.entries, entry{out, done})
}

// keep copies data, and keeps null apart from empty.
func (in *inbox) keep(data []byte) []byte {
	switch {
	case data == nil:
		return nil
	case len(data) == 0:
		return []byte{}
	}
	start := len(in.bytes)
	in.bytes = append(in.bytes, data...)
	return in.bytes[start:len(in.bytes):len(in.bytes)]
}

func (in *inbox) reset() {
	clear(in.entries)
	in.entries, in.bytes = in.entries[:0], in.bytes[:0]
	if cap(in.bytes) > 4*inboxBytes {
		in.bytes = nil // one large record should not be paid for from then on
	}
}

func receiptOf(d core.Delivery) (Receipt, error) {
	receipt := Receipt{TopicPartition(d.TopicPartition), int64(d.Offset), time.UnixMilli(d.Timestamp)}
	if d.Outcome == core.Unknown {
		return receipt, outcomeUnknown(publicError(d.Err))
	}
	return receipt, publicError(d.Err)
}
