package log

import (
	"fmt"
	"math"

	"github.com/glasslog/glasslog/internal/core/proto"
	"github.com/glasslog/glasslog/internal/core/record"
)

// Hit is the record that a lookup by time found. All its fields are -1 if there is none.
type Hit struct {
	Offset    record.Offset
	Timestamp int64
	Epoch     record.Epoch
}

var noHit = Hit{record.NoOffset, noTimestamp, record.NoEpoch}

// OffsetForTime finds the first record below until whose timestamp is at least the one given,
// or for proto.MaxTimestamp the first with the highest. Like Read, it may call done at once.
func (l *Log) OffsetForTime(timestamp int64, until record.Offset, done func(Hit, error)) {
	if l.refuseRead(func(err error) { done(noHit, err) }) {
		return
	}
	var finders []*finder
	for _, s := range l.segments {
		if s.base < until && s.end.next > l.Start() && s.end.pos > 0 && s.end.maxTimestamp >= timestamp {
			finders = append(finders, l.finder(s))
		}
	}
	if len(finders) == 0 {
		done(noHit, nil)
		return
	}
	search, hit := timeSearch{finders, l.Start(), until, l.codecs}, noHit
	l.lookUp(finders, func() (err error) {
		hit, err = search.run(timestamp)
		return err
	}, func() { l.OffsetForTime(timestamp, until, done) }, func(err error) {
		if err != nil {
			hit = noHit
		}
		done(hit, err)
	})
}

// timeSearch is a lookup by time as a job, among the records from one offset until another.
type timeSearch struct {
	finders     []*finder
	from, until record.Offset
	codecs      record.Codecs
}

func (t timeSearch) run(timestamp int64) (Hit, error) {
	if timestamp != proto.MaxTimestamp {
		return t.firstAt(timestamp)
	}
	timestamp = noTimestamp
	for _, f := range t.finders {
		prefix, err := f.seek(upTo(t.until))
		if err != nil {
			return noHit, err
		}
		timestamp = max(timestamp, prefix.end.maxTimestamp)
	}
	if timestamp == noTimestamp {
		return noHit, nil
	}
	best, err := t.firstAt(timestamp)
	if err != nil || best != noHit {
		return best, err
	}
	// The record that set the highest timestamp has been deleted or compacted away.
	least := int64(0)
	err = t.scan(&least, func(hit Hit) bool {
		best, least = hit, min(hit.Timestamp, math.MaxInt64-1)+1
		return hit.Timestamp < math.MaxInt64
	})
	return best, err
}

func (t timeSearch) firstAt(timestamp int64) (Hit, error) {
	first := noHit
	err := t.scan(&timestamp, func(hit Hit) bool {
		first = hit
		return false
	})
	return first, err
}

// scan yields, in order, the records whose timestamp reaches least, which yield may raise.
func (t timeSearch) scan(least *int64, yield func(Hit) bool) error {
	for _, f := range t.finders {
		earlier, err := f.seek(func(m mark) bool { return m.maxTimestamp < *least || m.next <= t.from })
		if err != nil {
			return err
		}
		for w := f.walk(&f.snapshot, earlier.end, headerWindow); w.more() && w.at.next < t.until; {
			batch, err := w.batch()
			if err != nil {
				return err
			}
			if w.skip(batch); batch.MaxTimestamp() < *least {
				continue
			}
			for r, err := range batch.Records(t.codecs) {
				if err != nil {
					return fmt.Errorf("%s at offset %d: %w", w.name, batch.BaseOffset(), err)
				}
				if r.Timestamp >= *least && r.Offset >= t.from && r.Offset < t.until && !yield(Hit{r.Offset, r.Timestamp, batch.LeaderEpoch()}) {
					return nil
				}
			}
		}
	}
	return nil
}
