package ledger

import (
	"bytes"
	"slices"
	"sort"
	"strconv"

	"github.com/glasslog/glasslog/internal/core/client"
	"github.com/glasslog/glasslog/internal/core/proto"
	"github.com/glasslog/glasslog/internal/core/record"
)

// LabelHeader carries the id of a record that has no value.
const LabelHeader = "id"

// identify gives the id of a record, which is part of console if that is not nil.
func (l *Ledger) identify(console *carriedBatch, r record.Record) ID {
	if console != nil {
		return console.idAt(r.Offset)
	}
	return l.readLabel(r)
}

// readLabel finds the id that AppendLabel put into a record.
func (l *Ledger) readLabel(r record.Record) ID {
	value := r.Value
	if value == nil && len(r.Headers) == 1 && r.Headers[0].Key == LabelHeader {
		value = r.Headers[0].Value
	}
	label, _, _ := bytes.Cut(value, []byte{'.'})
	dash := bytes.LastIndexByte(label, '-')
	if dash < 0 {
		return ID{}
	}
	number, err := strconv.Atoi(string(label[dash+1:]))
	sources := l.labeled[string(label[:dash])]
	at := sort.Search(len(sources), func(i int) bool { return sources[i].before+sources[i].Len() >= number })
	if err != nil || number < 1 || at == len(sources) {
		return ID{}
	}
	return ID{sources[at], number - 1 - sources[at].before}
}

// A console producer's values are the user's own and may all be equal. So its records are
// numbered as their batches first leave it, and are recognised by those batches.
type consoleBatches struct {
	first  map[*byte]int // by a batch's memory, which a retry uses again: its first record
	copies map[int32][]*carriedBatch
}

// carriedBatch is one transmission of a console producer's batch.
type carriedBatch struct {
	first ID
	tp    proto.TopicPartition
	batch record.Batch // has its offsets and epoch once a leader has appended it
}

func (c *carriedBatch) idAt(offset record.Offset) ID {
	return ID{c.first.source, c.first.seq + int(offset-c.batch.BaseOffset())}
}

// Console is the account of one run of the console producer.
type Console struct {
	*Sender
	source *Source
}

// Console begins the account of a console producer.
func (l *Ledger) Console(topic string) *Console {
	s := l.newSource(topic)
	s.console = &consoleBatches{first: map[*byte]int{}, copies: map[int32][]*carriedBatch{}}
	return &Console{l.Sender(), s}
}

// SendLine notes a record, and returns the function that is to learn the outcome.
func (c *Console) SendLine() func(client.Delivery) {
	c.countSent()
	return c.delivered
}

// delivered cannot follow a record whose batch the leader has compressed anew.
func (c *Console) delivered(d client.Delivery) {
	if !c.countOutcome(d.Outcome) {
		return
	}
	for _, sent := range slices.Backward(c.source.console.copies[d.Partition]) {
		if b := sent.batch; b.LeaderEpoch() != record.NoEpoch && b.BaseOffset() <= d.Offset && d.Offset < b.NextOffset() {
			c.ledger.confirm(sent.idAt(d.Offset), d.TopicPartition, d.Offset)
			return
		}
	}
}

// Carry notes that a console producer has sent a batch, of which a leader will get copied.
func (c *Console) Carry(tp proto.TopicPartition, sent, copied record.Batch) {
	const batchBytes = 192
	l, s := c.ledger, c.source
	first, retry := s.console.first[&sent[0]]
	if !retry {
		first = s.Len()
		s.console.first[&sent[0]] = first
		for r, err := range sent.Records(l.codecs) {
			if err != nil {
				panic("the console producer built a batch that cannot be read: " + err.Error())
			}
			s.Add(r.Key)
		}
	}
	copied.Stamp(0, record.NoEpoch)
	carried := &carriedBatch{first: ID{s, first}, tp: tp, batch: copied}
	s.console.copies[tp.Partition] = append(s.console.copies[tp.Partition], carried)
	l.carried[copied.BaseTimestamp()] = append(l.carried[copied.BaseTimestamp()], carried)
	l.bytes += batchBytes + int64(len(sent))
}

// carriedAs returns the transmission that a stored batch came from, if a console producer sent it.
func (l *Ledger) carriedAs(tp proto.TopicPartition, stored record.Batch) *carriedBatch {
	for _, c := range slices.Backward(l.carried[stored.BaseTimestamp()]) {
		if c.tp == tp && bytes.Equal(c.batch[:record.HeaderSize], stored[:record.HeaderSize]) {
			return c
		}
	}
	return nil
}
