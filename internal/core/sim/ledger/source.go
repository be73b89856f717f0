package ledger

import (
	"strconv"

	"github.com/glasslog/glasslog/internal/core/client"
	"github.com/glasslog/glasslog/internal/core/record"
)

// recordBytes is the ledger's memory for one record: its state and, at worst, a range of its own.
const recordBytes = 48

// state is what is known of one record: flags, and in the low bits how many copies of it the
// leader's log holds.
type state uint32

const (
	confirmed state = 1 << (31 - iota)
	writtenOff
	copiesMask = writtenOff - 1
)

// id is a record's application id. The zero value is a record that nobody is known to have sent.
type id struct {
	source *Source
	seq    int
}

func (i id) state() *state { return &i.source.states[i.seq] }

// Tally counts the outcomes of sends.
type Tally struct {
	Sent, Acked, Failed, Unknown int64
}

// Pending counts the records that are still under way.
func (t Tally) Pending() int64 { return t.Sent - t.Acked - t.Failed - t.Unknown }

// Source is one producer's records to one topic.
type Source struct {
	Tally

	ledger *Ledger
	topic  *topic
	states []state
	keys   keyCycle

	name   string // of a lab producer, whose values begin with their ids
	before int    // how many records earlier producers of that name sent

	console *consoleBatches
}

// Producer begins the account of a lab's producer, which gives its records the keys in turn.
// No earlier producer of that name may send again.
func (l *Ledger) Producer(name, topic string, keys [][]byte) *Source {
	s := l.newSource(topic)
	s.name = name
	if earlier := l.labeled[name]; len(earlier) > 0 {
		last := earlier[len(earlier)-1]
		s.before = last.before + len(last.states)
	}
	l.labeled[name] = append(l.labeled[name], s)
	for _, key := range keys {
		s.keys.add(key)
	}
	return s
}

func (l *Ledger) newSource(topic string) *Source {
	s := &Source{ledger: l, topic: l.track(topic)}
	s.topic.sources = append(s.topic.sources, s)
	return s
}

// Send notes the next record of a lab's producer. It appends the record's id to value, and
// returns the function that is to learn the outcome. Only dots may follow the id.
func (s *Source) Send(value []byte) ([]byte, func(client.Delivery)) {
	sent := id{s, len(s.states)}
	s.states = append(s.states, 0)
	s.countSent()
	value = append(append(value, s.name...), '-')
	return strconv.AppendInt(value, int64(s.before+sent.seq+1), 10), func(d client.Delivery) {
		if s.countOutcome(d.Outcome) {
			s.ledger.confirm(sent, d)
		}
	}
}

// Abandon gives up on the records under way, whose producer has died.
func (s *Source) Abandon() {
	n, all := s.Pending(), &s.ledger.histories
	s.Unknown += n
	all.Unknown += n
	all.Pending -= n
}

// Lost is this source's share of the ledger's figure.
func (s *Source) Lost() int64 {
	var lost int64
	for _, p := range s.topic.partitions {
		if s.ledger.catchUp(p) {
			lost += p.missingOf[s]
		}
	}
	return lost
}

func (s *Source) countSent() {
	s.Sent++
	s.ledger.histories.Sent++
	s.ledger.histories.Pending++
	s.ledger.bytes += recordBytes
}

func (s *Source) countOutcome(outcome client.Outcome) (acked bool) {
	all := &s.ledger.histories
	all.Pending--
	switch outcome {
	case client.Acked:
		s.Acked++
		all.Acked++
	case client.Failed:
		s.Failed++
		all.Failed++
	case client.Unknown, client.Unconfirmed:
		s.Unknown++
		all.Unknown++
	}
	return outcome == client.Acked
}

// confirm notes that a record's producer was told that it is stored.
func (l *Ledger) confirm(i id, d client.Delivery) {
	p := l.partition(d.TopicPartition)
	if p != nil && d.Offset >= p.end() {
		// Look before retention can remove the evidence.
		l.catchUp(p)
	}
	s := i.state()
	if *s&confirmed != 0 {
		return
	}
	if p == nil || *s == 0 && l.catchUp(p) && *s == 0 && d.Offset < p.log.Start() {
		*s |= writtenOff
	}
	*s |= confirmed
	if *s&writtenOff == 0 {
		p.confirmed++
		if *s == confirmed {
			p.miss(i.source, 1)
		}
	}
}

// identify gives the id of a record, which is part of console if that is not nil.
func (l *Ledger) identify(console *carriedBatch, r record.Record) id {
	if console != nil {
		return console.idAt(r.Offset)
	}
	return l.readLabel(r.Value)
}
