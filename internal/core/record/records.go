package record

import (
	"encoding/binary"
	"fmt"
	"iter"
	"math"
)

// Record is one record. A nil Key or Value is null, which differs from empty.
type Record struct {
	Offset     Offset
	Timestamp  int64
	Key, Value []byte
	Headers    []Header
}

// Header is a record header. Keys may repeat.
type Header struct {
	Key   string
	Value []byte
}

// Records yields the batch's records and stops after the first error. It does
// not check the CRC. The slices alias the batch unless it is compressed.
func (b Batch) Records(codecs Codecs) iter.Seq2[Record, error] {
	return func(yield func(Record, error) bool) {
		reader := b.Reader(codecs)
		for r, ok := reader.Next(); ok; r, ok = reader.Next() {
			if !yield(r, nil) {
				return
			}
		}
		if err := reader.Err(); err != nil {
			yield(Record{}, err)
		}
	}
}

// Reader is Records for a caller that stops and resumes. The zero value is empty.
type Reader struct {
	batch       Batch
	body        []byte
	read, count int
	err         error
}

// Reader decompresses the batch and stands before its first record.
func (b Batch) Reader(codecs Codecs) Reader {
	body, err := b.body(codecs)
	if err != nil {
		return Reader{err: err}
	}
	if b.Count() < 0 {
		return Reader{err: fmt.Errorf("%w: it counts %d records", ErrInvalid, b.Count())}
	}
	return Reader{batch: b, body: body, count: b.Count()}
}

// Next returns the next record, or false at the end or on an error.
func (r *Reader) Next() (Record, bool) {
	if r.err != nil {
		return Record{}, false
	}
	if r.read == r.count {
		if len(r.body) > 0 {
			r.err = errLeftOver(len(r.body))
		}
		return Record{}, false
	}
	var e encoded
	if r.body, r.err = e.parse(r.body, r.read); r.err != nil {
		return Record{}, false
	}
	r.read++
	timestamp := r.batch.BaseTimestamp() + e.timestampDelta
	if r.batch.LogAppendTime() {
		timestamp = r.batch.MaxTimestamp()
	}
	return Record{
		Offset:    r.batch.BaseOffset() + Offset(e.offsetDelta),
		Timestamp: timestamp,
		Key:       e.key,
		Value:     e.value,
		Headers:   e.decodeHeaders(),
	}, true
}

// Remaining is how many records the header says are still to come.
func (r *Reader) Remaining() int { return r.count - r.read }

// Err is why Next stopped early, or nil.
func (r *Reader) Err() error { return r.err }

func errLeftOver(n int) error {
	return fmt.Errorf("%w: %d bytes follow its last record", ErrInvalid, n)
}

// encoded is a record that has been checked but costs no allocation yet.
type encoded struct {
	timestampDelta int64
	offsetDelta    int
	key, value     []byte
	headerCount    int
	headers        []byte
}

// parse reads the record at the start of body, the batch's index'th.
func (e *encoded) parse(body []byte, index int) (rest []byte, err error) {
	outer := cursor{data: body}
	c := cursor{data: outer.take(outer.natural())}
	c.take(1) // attributes, of which none is defined
	e.timestampDelta = c.varint()
	e.offsetDelta = c.natural()
	e.key = c.nullable()
	e.value = c.nullable()
	e.headerCount = c.natural()
	e.headers = c.data
	for i := 0; i < e.headerCount && !c.bad; i++ {
		c.take(c.natural())
		c.nullable()
	}
	if outer.bad || c.bad || len(c.data) > 0 {
		return nil, fmt.Errorf("%w: record %d is missing or its fields do not fit its length", ErrInvalid, index)
	}
	return outer.data, nil
}

func (e *encoded) decodeHeaders() []Header {
	if e.headerCount == 0 {
		return nil
	}
	headers := make([]Header, e.headerCount)
	c := cursor{data: e.headers}
	for i := range headers {
		headers[i].Key = string(c.take(c.natural()))
		headers[i].Value = c.nullable()
	}
	return headers
}

// cursor reads fields and remembers whether any was bad, so callers check once.
type cursor struct {
	data []byte
	bad  bool
}

func (c *cursor) varint() int64 {
	v, n := binary.Varint(c.data)
	if n <= 0 {
		c.bad = true
		return 0
	}
	c.data = c.data[n:]
	return v
}

// natural reads a 32-bit number that may not be negative.
func (c *cursor) natural() int { return c.bounded(c.varint()) }

func (c *cursor) bounded(v int64) int {
	if v < 0 || v > math.MaxInt32 {
		c.bad = true
		return 0
	}
	return int(v)
}

func (c *cursor) take(n int) []byte {
	if n > len(c.data) {
		c.bad = true
		return nil
	}
	taken := c.data[:n:n]
	c.data = c.data[n:]
	return taken
}

func (c *cursor) nullable() []byte {
	n := c.varint()
	if n < 0 {
		return nil
	}
	return c.take(c.bounded(n))
}
