package ledger

import (
	"iter"
	"sort"

	"github.com/glasslog/glasslog/internal/core/proto"
	"github.com/glasslog/glasslog/internal/core/record"
	"github.com/glasslog/glasslog/internal/core/sim/logindex"
)

// partition mirrors which records a partition's leader holds. What retention removes from the
// leader stays in the mirror.
type partition struct {
	name   proto.TopicPartition
	leader proto.NodeID
	log    *logindex.Index // the one last looked at
	seen   int64           // its version then, or unseenLog
	marks  []mark
	runs   []run
	order  order

	confirmed  int64
	missing    int64 // confirmed, with no copy
	missingOf  map[*Source]int64
	duplicated int64
	reordered  int64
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

// run is consecutive records of one source at consecutive offsets.
type run struct {
	offset record.Offset
	first  id
	count  int32
	extra  bool // they are not the first copies
}

func (r run) end() record.Offset { return r.offset + record.Offset(r.count) }

func (r run) idAt(offset record.Offset) id {
	return id{r.first.source, r.first.seq + int(offset-r.offset)}
}

func newPartition(topic string, number int) *partition {
	return &partition{
		name:      proto.TopicPartition{Topic: topic, Partition: int32(number)},
		leader:    proto.NoNode,
		order:     order{},
		missingOf: map[*Source]int64{},
	}
}

func (p *partition) end() record.Offset {
	if len(p.marks) == 0 {
		return 0
	}
	return p.marks[len(p.marks)-1].next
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
	if shared := p.sharedWith(log); shared < len(p.marks) {
		p.truncate(shared)
	}
	p.log, p.seen = log, log.Version()
	for _, stored := range log.From(p.end()) {
		p.marks = append(p.marks, markOf(stored.Batch))
		console := l.carriedAs(p.name, stored.Batch)
		for r, err := range stored.Records(l.codecs) {
			if err != nil {
				break // the rest is as good as missing
			}
			p.store(r.Offset, l.identify(console, r))
		}
	}
	return true
}

// sharedWith counts the leading marks that log has, or had until retention removed them.
func (p *partition) sharedWith(log *logindex.Index) int {
	holds := func(m mark) bool {
		if m.next <= log.Start() {
			return true
		}
		batches := log.From(m.base)
		return len(batches) > 0 && markOf(batches[0].Batch) == m
	}
	if log == p.log {
		// One replica changes only at its ends.
		shared := len(p.marks)
		for shared > 0 && !holds(p.marks[shared-1]) {
			shared--
		}
		return shared
	}
	// Another replica is checked batch by batch, since epochs are among the things on trial.
	for shared, m := range p.marks {
		if !holds(m) {
			return shared
		}
	}
	return len(p.marks)
}

func (p *partition) store(offset record.Offset, i id) {
	if i.source == nil || *i.state()&writtenOff != 0 {
		return
	}
	s := i.state()
	extra := *s&copiesMask > 0
	if extra {
		p.duplicated++
	} else {
		p.reordered += p.order.see(i)
	}
	if *s == confirmed {
		p.miss(i.source, -1)
	}
	*s++
	if n := len(p.runs); n > 0 {
		if last := &p.runs[n-1]; last.end() == offset && last.idAt(offset) == i && last.extra == extra {
			last.count++
			return
		}
	}
	p.runs = append(p.runs, run{offset: offset, first: i, count: 1, extra: extra})
}

// truncate keeps only the first few batches.
func (p *partition) truncate(batches int) {
	end := p.end()
	p.marks = p.marks[:batches]
	cut := p.end()
	for i := range p.between(cut, end) {
		s := i.state()
		*s--
		if *s&copiesMask > 0 {
			p.duplicated--
		} else if *s == confirmed {
			p.miss(i.source, 1)
		}
	}
	p.runs = p.runs[:sort.Search(len(p.runs), func(i int) bool { return p.runs[i].offset >= cut })]
	p.order, p.reordered = order{}, 0
	for at := range p.runs {
		r := &p.runs[at]
		r.count = int32(min(r.end(), cut) - r.offset)
		for offset := r.offset; offset < r.end() && !r.extra; offset++ {
			p.reordered += p.order.see(r.idAt(offset))
		}
	}
}

// between yields the records at offsets in [from, to).
func (p *partition) between(from, to record.Offset) iter.Seq[id] {
	return func(yield func(id) bool) {
		at := sort.Search(len(p.runs), func(i int) bool { return p.runs[i].end() > from })
		for ; at < len(p.runs) && p.runs[at].offset < to; at++ {
			r := p.runs[at]
			for offset := max(from, r.offset); offset < min(to, r.end()); offset++ {
				if !yield(r.idAt(offset)) {
					return
				}
			}
		}
	}
}

func (p *partition) miss(source *Source, change int64) {
	p.missing += change
	p.missingOf[source] += change
}

// epochAt is the epoch of the batch that holds a mirrored offset.
func (p *partition) epochAt(offset record.Offset) record.Epoch {
	return p.marks[sort.Search(len(p.marks), func(i int) bool { return p.marks[i].next > offset })].epoch
}
