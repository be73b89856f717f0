package client

import (
	"slices"

	"github.com/glasslog/glasslog/internal/core/host"
	"github.com/glasslog/glasslog/internal/core/producers"
	"github.com/glasslog/glasslog/internal/core/proto"
	"github.com/glasslog/glasslog/internal/core/record"
)

// cursor is a consumer's place in one partition, and what it has fetched from there on.
type cursor struct {
	proto.TopicPartition
	offset record.Offset // NoOffset until lookup is answered
	lookup lookup
	// readEpoch is the epoch of the record before offset, if this consumer read it or the
	// group committed it.
	readEpoch record.Epoch
	// checkedEpoch is the latest leader epoch whose log is known to hold that record.
	checkedEpoch record.Epoch
	topicID      proto.UUID
	paused       bool

	// moves counts the changes of position other than by reading, and of leader. A reply to
	// a request from before one is ignored.
	moves    int
	asking   *peer // who owes a reply about it
	failures int
	retryAt  host.Time

	fault    *PartitionError
	reported bool

	buffer
}

// lookup is how a cursor without an offset gets one.
type lookup struct {
	committed bool  // ask the coordinator first
	edge      int64 // a timestamp for ListOffsets
	byPolicy  bool
	from      record.Offset
}

// buffer is fetched data that has not been handed out.
type buffer struct {
	data     []byte // the batches after the current one
	verified bool
	filter   producers.Filter
	batch    record.Batch
	reader   record.Reader
}

func (b *buffer) empty() bool { return len(b.data) == 0 && b.batch == nil }

func (c *Consumer) newCursor(tp proto.TopicPartition) *cursor {
	cur := &cursor{TopicPartition: tp}
	if c.group == nil {
		c.resetByPolicy(cur, record.NoOffset, ErrNoOffset)
	} else {
		c.move(cur, record.NoOffset)
		cur.lookup.committed = true
	}
	if status := proto.CheckTopicName(tp.Topic); status.Failed() {
		cur.stop(record.NoOffset, status.Err())
	} else if tp.Partition < 0 {
		cur.stop(record.NoOffset, failure(proto.InvalidRequest, "A partition number cannot be negative."))
	}
	return cur
}

// move forgets everything about the cursor's old position.
func (c *Consumer) move(cur *cursor, offset record.Offset) {
	if !cur.empty() {
		c.buffered = slices.DeleteFunc(c.buffered, func(other *cursor) bool { return other == cur })
	}
	*cur = cursor{
		TopicPartition: cur.TopicPartition, topicID: cur.topicID, paused: cur.paused, moves: cur.moves + 1,
		offset: offset, readEpoch: record.NoEpoch, checkedEpoch: record.NoEpoch,
	}
	c.alarm.soon()
}

// resetByPolicy applies auto.offset.reset to a cursor that cannot read from where it is.
func (c *Consumer) resetByPolicy(cur *cursor, from record.Offset, cause error) {
	if c.config.AutoOffsetReset == "none" {
		c.move(cur, from)
		cur.stop(from, cause)
		return
	}
	c.move(cur, record.NoOffset)
	cur.lookup = lookup{edge: proto.LatestTimestamp, byPolicy: true, from: from}
	switch c.config.AutoOffsetReset {
	case "earliest":
		cur.lookup.edge = proto.EarliestTimestamp
	case "by_duration":
		cur.lookup.edge = max(c.env.Now().Add(-c.config.ResetAge).Millis(), 0)
	}
}

func (cur *cursor) stop(at record.Offset, err error) {
	cur.buffer = buffer{}
	cur.fault, cur.reported = &PartitionError{cur.TopicPartition, at, err}, false
}

// drain hands out buffered records, one partition after another. Besides max.poll.records it
// stops at fetch.max.bytes, which bounds what compressed batches can expand to in one poll.
func (c *Consumer) drain() (records []Incoming) {
	size := 0
	for len(c.buffered) > 0 && len(records) < c.config.MaxPollRecords && size <= c.config.FetchMaxBytes {
		cur := c.buffered[0]
		if r, ok := cur.next(c.codecs); ok {
			if records == nil {
				records = make([]Incoming, 0, c.lastCount)
			}
			records = append(records, r)
			size += len(r.Key) + len(r.Value)
			for _, h := range r.Headers {
				size += len(h.Key) + len(h.Value)
			}
		}
		if cur.empty() {
			c.buffered = c.buffered[1:]
		}
	}
	if len(records) > 0 {
		c.lastCount = len(records)
	}
	return records
}

// next returns the record at or after the position, and moves past it.
func (cur *cursor) next(codecs record.Codecs) (Incoming, bool) {
	for cur.batch != nil || cur.openBatch(codecs) {
		batch := cur.batch
		r, ok := cur.reader.Next()
		if err := cur.reader.Err(); err != nil {
			cur.stopCorrupt(err)
			break
		}
		wanted := ok && r.Offset >= cur.offset
		if wanted {
			cur.offset, cur.readEpoch = r.Offset+1, batch.LeaderEpoch()
		}
		if cur.reader.Remaining() == 0 {
			cur.pass(batch)
		}
		if wanted {
			return Incoming{cur.TopicPartition, r, batch.LeaderEpoch(), batch.LogAppendTime()}, true
		}
	}
	return Incoming{}, false
}

// openBatch goes to the next batch that holds users' records, and reports whether there is one.
func (cur *cursor) openBatch(codecs record.Codecs) bool {
	for len(cur.data) > 0 {
		batch, rest, err := record.Next(cur.data)
		if err == nil && !cur.verified {
			err = batch.Verify()
		}
		if err != nil {
			cur.stopCorrupt(err)
			return false
		}
		cur.data = rest
		if !cur.filter.Hides(batch) && batch.NextOffset() > cur.offset {
			cur.batch, cur.reader = batch, batch.Reader(codecs)
			return true
		}
		cur.pass(batch)
	}
	return false
}

// pass moves to the end of a batch, whose last offsets compaction may have emptied.
func (cur *cursor) pass(batch record.Batch) {
	if batch.NextOffset() > cur.offset {
		cur.offset, cur.readEpoch = batch.NextOffset(), batch.LeaderEpoch()
	}
	cur.batch, cur.reader = nil, record.Reader{}
	if len(cur.data) == 0 {
		cur.data = nil // lets go of the reply
	}
}

func (cur *cursor) stopCorrupt(err error) {
	cur.stop(cur.offset, failure(proto.CorruptMessage, "Cannot read offset %d; seek past it to go on: %s", cur.offset, err))
}
