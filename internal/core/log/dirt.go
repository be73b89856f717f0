package log

import (
	"math/bits"
	"time"

	"github.com/glasslog/glasslog/internal/core/record"
)

// Compaction says what the cleaner may do to a log.
type Compaction struct {
	// Below is the last stable offset. Nothing at or above it is removed, or removes anything.
	Below record.Offset
	// PurgeBelow bounds the tombstones and markers that may go once they have expired.
	PurgeBelow         record.Offset
	TombstoneRetention time.Duration
	MinLag, MaxLag     time.Duration
	// BufferBytes bounds the memory for keys.
	BufferBytes int64
}

// Dirt is how much of a log waits to be compacted.
type Dirt struct {
	From, Until            record.Offset
	CleanBytes, DirtyBytes int64
	// Overdue means that a dirty segment began longer than MaxLag ago.
	Overdue bool
}

// Share is the dirty part of the bytes that could be compacted, as so many of whole.
func (d Dirt) Share(whole int64) int64 {
	if d.DirtyBytes == 0 {
		return 0
	}
	high, low := bits.Mul64(uint64(d.DirtyBytes), uint64(whole))
	share, _ := bits.Div64(high, low, uint64(d.CleanBytes+d.DirtyBytes))
	return int64(share)
}

// Dirt measures the log in whole segments, as Kafka does. The active one never counts.
func (l *Log) Dirt(rule Compaction) Dirt {
	d := Dirt{From: l.Cleaned(), Until: l.Cleaned()}
	now := l.env.Now().Millis()
	for i, s := range l.segments[:len(l.segments)-1] {
		reach := min(l.segments[i+1].base, rule.Below)
		if s.end.next <= d.From {
			d.CleanBytes += s.end.pos
			continue
		}
		if reach <= d.Until || rule.MinLag > 0 && s.newest() > now-rule.MinLag.Milliseconds() {
			break
		}
		d.Until = reach
		d.DirtyBytes += s.end.pos
		d.Overdue = d.Overdue || s.firstTimestamp >= 0 && s.firstTimestamp < now-rule.MaxLag.Milliseconds()
	}
	return d
}

// newest is the time by which a segment's age is judged.
func (s *segment) newest() int64 {
	if s.end.maxTimestamp < 0 {
		return s.written.Millis()
	}
	return s.end.maxTimestamp
}
