package ledger

import (
	"slices"

	"github.com/glasslog/glasslog/internal/core/proto"
	"github.com/glasslog/glasslog/internal/core/record"
	"github.com/glasslog/glasslog/internal/core/sim/logindex"
)

// partition mirrors which records a partition's leader holds. What retention, compaction or
// a deletion removes from the leader stays in the mirror.
type partition struct {
	name   proto.TopicPartition
	leader proto.NodeID
	log    *logindex.Index // the one last looked at
	seen   int64           // its version then, or unseenLog
	marks  series[mark]
	runs   series[run]
	open   map[record.ProducerID]*transaction
	order  order
	reach  record.Offset // below which some replica may have compacted

	confirmed  int64
	missing    int64 // confirmed, with no copy
	missingOf  map[*Source]int64
	storedOf   map[*Source]int64
	aborted    int64
	duplicated int64
	reordered  int64

	toldMissing int64      // the figure at the last News
	extras      []Casualty // the duplicates since then
}

// unseenLog is no index's version.
const unseenLog = -1

// mark is enough of a batch to tell whether another log holds the same one.
type mark struct {
	base, next record.Offset
	epoch      record.Epoch
	crc        uint32
}

func markOf(b record.Batch) mark {
	return mark{b.BaseOffset(), b.NextOffset(), b.LeaderEpoch(), b.CRC()}
}

func (m mark) row(*pointers) row {
	return row{int64(m.base), int64(m.next - m.base), int64(m.epoch), int64(m.crc)}
}

func (mark) from(r row, _ pointers) mark {
	return mark{record.Offset(r[0]), record.Offset(r[0] + r[1]), record.Epoch(r[2]), uint32(r[3])}
}

func newPartition(topic string, number int) *partition {
	return &partition{
		name:      proto.TopicPartition{Topic: topic, Partition: int32(number)},
		leader:    proto.NoNode,
		order:     order{},
		open:      map[record.ProducerID]*transaction{},
		missingOf: map[*Source]int64{},
		storedOf:  map[*Source]int64{},
	}
}

func (p *partition) end() record.Offset {
	if p.marks.len == 0 {
		return 0
	}
	return p.marks.last().next
}

// catchUp brings the mirror up to date, and reports whether there is a live leader.
func (l *Ledger) catchUp(p *partition) bool {
	if p.log != nil && p.seen == p.log.Version() {
		return true
	}
	log := l.cluster.LiveLog(p.leader, p.name)
	if log == nil {
		return false
	}
	if shared := p.sharedWith(log); shared < p.marks.len {
		p.marks.cut(shared)
		p.cutAt(p.end())
	}
	p.log, p.seen = log, log.Version()
	for _, stored := range log.From(p.end()) {
		p.marks.add(markOf(stored.Batch))
		if marker, ok := stored.Marker(); ok {
			p.conclude(stored.Producer().ID, stored.BaseOffset(), marker.Commit)
			continue
		}
		console := l.carriedAs(p.name, stored.Batch)
		for r, err := range stored.Records(l.codecs) {
			if err != nil {
				break // the rest is as good as missing
			}
			p.store(stored.Batch, r.Offset, l.identify(console, r))
		}
	}
	return true
}

// sharedWith counts the leading marks that log has, or had until it was right to remove them.
func (p *partition) sharedWith(log *logindex.Index) int {
	holds := func(m mark) bool {
		if m.next <= log.Start() {
			return true
		}
		batches := log.From(m.base)
		if len(batches) == 0 {
			return false
		}
		found := markOf(batches[0].Batch)
		if m.base < p.reach {
			// Compaction may have thinned the batch out, or dropped it from the middle of its epoch.
			found.crc = m.crc
			return found == m || found.base >= m.next && log.EpochBefore(m.next) == m.epoch
		}
		return found == m
	}
	if log == p.log {
		// One replica changes only at its ends.
		shared := p.marks.len
		for shared > 0 && !holds(*p.marks.at(shared - 1)) {
			shared--
		}
		return shared
	}
	// Another replica is checked batch by batch, since epochs are among the things on trial.
	for shared, m := range p.marks.all {
		if !holds(m) {
			return shared
		}
	}
	return p.marks.len
}

// cleanedAway returns a test of whether compaction has removed the record at an offset. The
// offsets that it is given must rise.
func (l *Ledger) cleanedAway(p *partition) func(record.Offset) bool {
	led := l.catchUp(p)
	var kept []record.Offset
	var until record.Offset // kept covers the offsets below it
	return func(offset record.Offset) bool {
		if offset >= p.reach || !led {
			return offset < p.reach
		}
		batches := p.log.From(offset)
		if offset < p.log.Start() || len(batches) == 0 {
			return false
		}
		if offset >= until {
			kept, until = kept[:0], batches[0].NextOffset()
			for r, err := range batches[0].Records(l.codecs) {
				if err == nil {
					kept = append(kept, r.Offset)
				}
			}
		}
		_, found := slices.BinarySearch(kept, offset)
		return !found
	}
}

// epochAt is the epoch of the batch that holds a mirrored offset.
func (p *partition) epochAt(offset record.Offset) record.Epoch {
	return p.marks.at(p.marks.search(func(m mark) bool { return m.next > offset })).epoch
}
