// Package ledger follows every record from its producer to the logs and on to its readers.
//
// It judges from two kinds of evidence: what clients were told, and the bytes in the log of
// each partition's present leader. It reads only what has changed in those logs, and keeps
// where records lie as ranges. Its figures do not depend on when or how often they are read,
// provided that the owner calls Follow after each change of metadata, Review after a replica has
// begun a segment or moved its bounds, and Settle before a broker's process ends.
package ledger

import (
	"github.com/glasslog/glasslog/internal/core/metadata"
	"github.com/glasslog/glasslog/internal/core/proto"
	"github.com/glasslog/glasslog/internal/core/record"
	"github.com/glasslog/glasslog/internal/core/sim/logindex"
	"github.com/glasslog/glasslog/internal/core/view"
)

// Cluster is what the ledger looks at.
type Cluster interface {
	// Topic is the controllers' latest word on a topic, or nil.
	Topic(name string) *metadata.Topic
	// LiveLog returns a replica's log, refreshed, or nil unless a running broker has it open.
	// It goes on returning the same one until that broker's process ends.
	LiveLog(broker proto.NodeID, tp proto.TopicPartition) *logindex.Index
}

// Ledger is the account of one run.
type Ledger struct {
	cluster Cluster
	codecs  record.Codecs
	witness Witness // may be nil

	topics  []*topic // those that a producer has written to
	byName  map[string]*topic
	labeled map[string][]*Source      // by producer's name, oldest first
	carried map[int64][]*carriedBatch // by base timestamp, which no leader changes

	histories        view.Ledger // only the figures that need no look at the logs
	processedAborted int64
	bytes            int64
}

type topic struct {
	name       string
	id         proto.UUID // zero while it does not exist
	partitions []*partition
	sources    []*Source
}

// New returns an empty ledger.
func New(cluster Cluster, codecs record.Codecs) *Ledger {
	return &Ledger{
		cluster: cluster,
		codecs:  codecs,
		byName:  map[string]*topic{},
		labeled: map[string][]*Source{},
		carried: map[int64][]*carriedBatch{},
	}
}

// Histories returns the figures that come from clients alone. It leaves the others zero, and
// costs nothing.
func (l *Ledger) Histories() view.Ledger { return l.histories }

// Figures returns all the figures.
func (l *Ledger) Figures() view.Ledger {
	figures := l.histories
	for _, t := range l.topics {
		for _, p := range t.partitions {
			if l.catchUp(p) {
				figures.Lost += p.missing
			} else {
				figures.Unavailable += p.confirmed
			}
			figures.Duplicated += p.duplicated
			figures.Reordered += p.reordered
			figures.Aborted += p.aborted
		}
	}
	figures.ProcessedAborted = l.processedAborted
	return figures
}

// Bytes estimates the ledger's memory. Like the figures, it does not depend on looking.
func (l *Ledger) Bytes() int64 { return l.bytes }

// Follows reports whether any record has been sent to a partition's topic.
func (l *Ledger) Follows(tp proto.TopicPartition) bool { return l.partition(tp) != nil }

// Review looks at a replica that may be about to remove records, and that has compacted no
// further than reach.
func (l *Ledger) Review(broker proto.NodeID, tp proto.TopicPartition, reach record.Offset) {
	if p := l.partition(tp); p != nil {
		if p.reach = max(p.reach, reach); p.leader == broker {
			l.catchUp(p)
		}
	}
}

// Settle takes a last look at the logs that a broker leads.
func (l *Ledger) Settle(broker proto.NodeID) {
	for _, t := range l.topics {
		for _, p := range t.partitions {
			if p.leader == broker {
				l.catchUp(p)
				p.seen = unseenLog
			}
		}
	}
}

// Follow takes note of new leaders, partitions and topics, and of deleted ones.
func (l *Ledger) Follow() {
	for _, t := range l.topics {
		l.follow(t)
	}
}

func (l *Ledger) follow(t *topic) {
	now := l.cluster.Topic(t.name)
	if !t.id.IsZero() && (now == nil || now.ID != t.id) {
		l.writeOff(t)
	}
	if now == nil {
		return
	}
	t.id = now.ID
	for number, state := range now.Partitions {
		if number == len(t.partitions) {
			t.partitions = append(t.partitions, newPartition(t.name, number))
		}
		if p := t.partitions[number]; p.leader != state.Leader {
			l.catchUp(p)
			p.leader, p.seen = state.Leader, unseenLog
		}
	}
}

// writeOff stops following the records of a deleted topic, which are no loss.
func (l *Ledger) writeOff(t *topic) {
	for _, p := range t.partitions {
		l.catchUp(p)
	}
	for _, source := range t.sources {
		for seq := range source.Len() {
			e := source.entries.at(seq)
			e.writtenOff = e.writtenOff || e.confirmed || e.held > 0
			source.entries.tidy()
		}
	}
	t.id, t.partitions = proto.UUID{}, nil
}

func (l *Ledger) track(name string) *topic {
	t := l.byName[name]
	if t == nil {
		t = &topic{name: name}
		l.byName[name], l.topics = t, append(l.topics, t)
		l.follow(t)
	}
	return t
}

// partition returns a partition that exists and is followed, or nil.
func (l *Ledger) partition(tp proto.TopicPartition) *partition {
	if t := l.byName[tp.Topic]; t != nil && tp.Partition >= 0 && int(tp.Partition) < len(t.partitions) {
		return t.partitions[tp.Partition]
	}
	return nil
}

// Verdict is what the ledger knows of one stored record.
type Verdict struct {
	Confirmed, Lost, Aborted bool
	Open                     bool   // its transaction has not ended
	Duplicated               bool   // the leader has more than one settled copy
	Label                    string // NAME-N, if it has one
}

// Judge returns a function that gives the verdict on a record in any replica of a partition.
// The function is good until time passes.
func (l *Ledger) Judge(tp proto.TopicPartition) func(record.Batch, record.Record) Verdict {
	p := l.partition(tp)
	led := p != nil && l.catchUp(p)
	return func(batch record.Batch, r record.Record) Verdict {
		id := l.identify(l.carriedAs(tp, batch), r)
		if id.source == nil {
			return Verdict{}
		}
		v := Verdict{Aborted: p != nil && p.at(r.Offset, batch.LeaderEpoch()).transaction.is(aborted)}
		v.Open = p != nil && p.at(r.Offset, batch.LeaderEpoch()).transaction.is(open)
		if id.Number() > 0 {
			v.Label = string(id.AppendLabel(nil))
		}
		if !v.Aborted {
			v.Confirmed, v.Lost = id.entry().confirmed, led && id.entry().missing()
			v.Duplicated = id.entry().settled > 1
		}
		return v
	}
}
