package log

import (
	"fmt"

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
		if s.base < until && s.end.pos > 0 && s.end.maxTimestamp >= timestamp {
			finders = append(finders, l.finder(s))
		}
	}
	if len(finders) == 0 {
		done(noHit, nil)
		return
	}
	codecs, hit := l.codecs, noHit
	l.lookUp(finders, func() (err error) {
		hit, err = searchTime(finders, timestamp, until, codecs)
		return err
	}, func(err error) {
		if err != nil {
			hit = noHit
		}
		done(hit, err)
	})
}

func searchTime(finders []*finder, timestamp int64, until record.Offset, codecs record.Codecs) (Hit, error) {
	if timestamp == proto.MaxTimestamp {
		timestamp = noTimestamp
		for _, f := range finders {
			prefix, err := f.seek(upTo(until))
			if err != nil {
				return noHit, err
			}
			timestamp = max(timestamp, prefix.end.maxTimestamp)
		}
		if timestamp == noTimestamp {
			return noHit, nil
		}
	}
	for _, f := range finders {
		if hit, err := f.firstAt(timestamp, until, codecs); err != nil || hit != noHit {
			return hit, err
		}
	}
	return noHit, nil
}

func (f *finder) firstAt(timestamp int64, until record.Offset, codecs record.Codecs) (Hit, error) {
	earlier, err := f.seek(func(m mark) bool { return m.maxTimestamp < timestamp })
	if err != nil {
		return noHit, err
	}
	// The first batch has the record, unless compaction emptied it.
	for w := f.walk(&f.snapshot, earlier.end, headerWindow); w.more() && w.at.next < until; {
		batch, err := w.batch()
		if err != nil {
			return noHit, err
		}
		for r, err := range batch.Records(codecs) {
			if err != nil {
				return noHit, fmt.Errorf("%s at offset %d: %w", w.name, batch.BaseOffset(), err)
			}
			if r.Timestamp >= timestamp && r.Offset < until {
				return Hit{r.Offset, r.Timestamp, batch.LeaderEpoch()}, nil
			}
		}
		w.skip(batch)
	}
	return noHit, nil
}
