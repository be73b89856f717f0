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

// readLabel finds the id that Source.Send put into a value.
func (l *Ledger) readLabel(value []byte) id {
	label, _, _ := bytes.Cut(value, []byte{'.'})
	dash := bytes.LastIndexByte(label, '-')
	if dash < 0 {
		return id{}
	}
	number, err := strconv.Atoi(string(label[dash+1:]))
	sources := l.labeled[string(label[:dash])]
	at := sort.Search(len(sources), func(i int) bool { return sources[i].before+len(sources[i].states) >= number })
	if err != nil || number < 1 || at == len(sources) {
		return id{}
	}
	return id{sources[at], number - 1 - sources[at].before}
}

// A console producer's values are the user's own and may all be equal. So its records are
// numbered as their batches first leave it, and are recognised by those batches.
type consoleBatches struct {
	first  map[*byte]int // by a batch's memory, which a retry uses again: its first record
	copies map[int32][]*carriedBatch
}

// carriedBatch is one transmission of a console producer's batch.
type carriedBatch struct {
	first id
	tp    proto.TopicPartition
	batch record.Batch // has its offsets and epoch once a leader has appended it
}

func (c *carriedBatch) idAt(offset record.Offset) id {
	return id{c.first.source, c.first.seq + int(offset-c.batch.BaseOffset())}
}

// Console begins the account of one run of the console producer.
func (l *Ledger) Console(topic string) *Source {
	s := l.newSource(topic)
	s.console = &consoleBatches{first: map[*byte]int{}, copies: map[int32][]*carriedBatch{}}
	return s
}

// SendLine notes a console producer's record, and returns the function that is to learn the outcome.
func (s *Source) SendLine() func(client.Delivery) {
	s.countSent()
	return s.lineDelivered
}

func (s *Source) lineDelivered(d client.Delivery) {
	if !s.countOutcome(d.Outcome) {
		return
	}
	for _, c := range slices.Backward(s.console.copies[d.Partition]) {
		if c.batch.LeaderEpoch() != record.NoEpoch && c.batch.BaseOffset() <= d.Offset && d.Offset < c.batch.NextOffset() {
			s.ledger.confirm(c.idAt(d.Offset), d)
			return
		}
	}
	panic("a console record was confirmed at an offset that no leader wrote into its batch")
}

// Carry notes that a console producer has sent a batch, of which a leader will get copied.
func (s *Source) Carry(tp proto.TopicPartition, sent, copied record.Batch) {
	const batchBytes, keyBytes = 192, 128
	l := s.ledger
	first, retry := s.console.first[&sent[0]]
	if !retry {
		first = len(s.states)
		s.console.first[&sent[0]] = first
		for r, err := range sent.Records(l.codecs) {
			if err != nil {
				panic("the console producer built a batch that cannot be read: " + err.Error())
			}
			s.states = append(s.states, 0)
			if s.keys.add(r.Key) {
				l.bytes += keyBytes + int64(len(r.Key))
			}
		}
	}
	copied.Stamp(0, record.NoEpoch)
	c := &carriedBatch{first: id{s, first}, tp: tp, batch: copied}
	s.console.copies[tp.Partition] = append(s.console.copies[tp.Partition], c)
	l.carried[copied.CRC()] = append(l.carried[copied.CRC()], c)
	l.bytes += batchBytes + int64(len(sent))
}

// carriedAs returns the transmission that a stored batch came from, if a console producer sent it.
func (l *Ledger) carriedAs(tp proto.TopicPartition, stored record.Batch) *carriedBatch {
	for _, c := range slices.Backward(l.carried[stored.CRC()]) {
		if c.tp == tp && bytes.Equal(c.batch[:record.HeaderSize], stored[:record.HeaderSize]) {
			return c
		}
	}
	return nil
}
