package sim

import (
	"cmp"
	"slices"
	"time"
)

// latency sums up how long confirmed records took, from send to outcome.
type latency struct {
	count, totalMicros, lastMs int64
	buckets                    []bucket // rising
}

type bucket struct{ ms, count int64 }

func (l *latency) add(d time.Duration) {
	l.count, l.totalMicros, l.lastMs = l.count+1, l.totalMicros+d.Microseconds(), d.Milliseconds()
	at, found := slices.BinarySearchFunc(l.buckets, l.lastMs, func(b bucket, ms int64) int { return cmp.Compare(b.ms, ms) })
	if !found {
		l.buckets = slices.Insert(l.buckets, at, bucket{ms: l.lastMs})
	}
	l.buckets[at].count++
}

// percentile is the least time within which so many percent were confirmed.
func (l *latency) percentile(percent int64) int64 {
	var seen int64
	for _, b := range l.buckets {
		if seen += b.count; 100*seen >= percent*l.count {
			return b.ms
		}
	}
	return absent
}

func (l *latency) mean() int64 {
	if l.count == 0 {
		return absent
	}
	return l.totalMicros / l.count / 1000
}

func (l *latency) last() int64 {
	if l.count == 0 {
		return absent
	}
	return l.lastMs
}
