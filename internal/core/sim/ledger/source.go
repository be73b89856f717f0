package ledger

import (
	"strconv"
	"strings"

	"github.com/glasslog/glasslog/internal/core/proto"
	"github.com/glasslog/glasslog/internal/core/record"
)

// entry is what is known of one record.
type entry struct {
	place
	partition int32 // where it was confirmed or, until then, last stored
	// held counts its copies in the leader's log that are not aborted, and settled those of
	// them that are in no open transaction.
	held, settled         int32
	confirmed, writtenOff bool

	toldLost, toldDuplicated bool // by News
}

func (e entry) row(*pointers) row {
	var flags int64
	for bit, set := range [...]bool{e.confirmed, e.writtenOff, e.toldLost, e.toldDuplicated} {
		if set {
			flags |= 1 << bit
		}
	}
	return row{int64(e.lane), int64(e.rank), int64(e.partition), int64(e.held), int64(e.settled), flags}
}

func (entry) from(r row, _ pointers) entry {
	return entry{
		place: place{int32(r[0]), int32(r[1])}, partition: int32(r[2]), held: int32(r[3]), settled: int32(r[4]),
		confirmed: r[5]&1 != 0, writtenOff: r[5]&2 != 0, toldLost: r[5]&4 != 0, toldDuplicated: r[5]&8 != 0,
	}
}

func (e entry) missing() bool { return e.confirmed && !e.writtenOff && e.held == 0 }

// ID is a record's application id. The zero value is a record that nobody is known to have sent.
type ID struct {
	source *Source
	seq    int
}

func (i ID) entry() *entry { return i.source.entries.at(i.seq) }

// Number is the N of the label NAME-N, or 0 for a record that has no label.
func (i ID) Number() int64 {
	if i.source == nil || i.source.console != nil {
		return 0
	}
	return int64(i.source.before + i.seq + 1)
}

// AppendLabel appends the id as its record must carry it: in the value, where only dots may
// follow, or in a tombstone's LabelHeader.
func (i ID) AppendLabel(value []byte) []byte {
	return strconv.AppendInt(append(append(value, i.source.name...), '-'), i.Number(), 10)
}

// Key is the key that the record was made with.
func (i ID) Key() []byte { return i.source.keys.key(i.entry().lane) }

// Source is a numbered series of records for one topic.
type Source struct {
	ledger  *Ledger
	topic   *topic
	entries series[entry]
	keys    lanes

	name   string // with which its records' labels begin
	before int    // how many records earlier sources of that name have

	console *consoleBatches
}

// Source returns the series with which a producer goes on. No earlier series of that name may
// grow again.
func (l *Ledger) Source(name, topic string) *Source {
	before := 0
	if earlier := l.labeled[name]; len(earlier) > 0 {
		last := earlier[len(earlier)-1]
		if last.topic.name == topic {
			return last
		}
		before = last.before + last.Len()
	}
	s := l.newSource(topic)
	s.name, s.before = name, before
	l.labeled[name] = append(l.labeled[name], s)
	return s
}

// Latest returns the series that a producer last wrote, if that was for the topic, or nil.
func (l *Ledger) Latest(name, topic string) *Source {
	if earlier := l.labeled[name]; len(earlier) > 0 && earlier[len(earlier)-1].topic.name == topic {
		return earlier[len(earlier)-1]
	}
	return nil
}

// Results returns the series of what a group writes to a topic.
func (l *Ledger) Results(group, topic string) *Source {
	// No producer's name has a colon, and no label a dot.
	return l.Source(strings.ReplaceAll(group+":"+topic, ".", "%2E"), topic)
}

func (l *Ledger) newSource(topic string) *Source {
	s := &Source{ledger: l, topic: l.track(topic)}
	s.topic.sources = append(s.topic.sources, s)
	return s
}

// Add makes the next record. Order matters among records that are added with the same key.
func (s *Source) Add(key []byte) ID {
	const keyBytes = 128
	at, isNew := s.keys.add(key)
	if isNew {
		s.ledger.bytes += keyBytes + int64(len(key))
	}
	s.entries.add(entry{place: at})
	return ID{s, s.Len() - 1}
}

// Len counts the records made.
func (s *Source) Len() int { return s.entries.len }

// At returns a record, from 0.
func (s *Source) At(seq int) ID { return ID{s, seq} }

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

// Stored counts the records that have been written and are neither aborted, nor in an open
// transaction, nor lost.
func (s *Source) Stored() int64 {
	var stored int64
	for _, p := range s.topic.partitions {
		s.ledger.catchUp(p)
		stored += p.storedOf[s]
	}
	return stored
}

// Partition is where a record was confirmed or is stored, if it is either.
func (i ID) Partition() (int32, bool) {
	if !i.entry().confirmed {
		for _, p := range i.source.topic.partitions {
			i.source.ledger.catchUp(p)
		}
	}
	e := i.entry()
	return e.partition, (e.confirmed || e.held > 0) && !e.writtenOff
}

// confirm notes that a record's producer was told that it is stored.
func (l *Ledger) confirm(i ID, tp proto.TopicPartition, offset record.Offset) {
	if l.witness != nil {
		l.witness.Confirmed(i, tp, offset)
	}
	p, e := l.partition(tp), i.entry()
	if e.confirmed {
		return
	}
	// A replica that was made to lead may have deleted it before it could be seen there.
	if p == nil || e.held == 0 && l.catchUp(p) && e.held == 0 && offset >= 0 && offset < p.log.Start() {
		e.writtenOff = true
	}
	e.confirmed, e.partition = true, tp.Partition
	if !e.writtenOff {
		p.confirmed++
		if e.missing() {
			i.miss(1)
		}
	}
}

func (i ID) miss(change int64) {
	p := i.source.topic.partitions[i.entry().partition]
	p.missing += change
	p.missingOf[i.source] += change
}
