package replica

import (
	"time"

	"github.com/glasslog/glasslog/internal/core/host"
	"github.com/glasslog/glasslog/internal/core/record"
)

const (
	// firstScrub leaves a broker time to start, and yet soon finds what happened while it was down.
	firstScrub = time.Minute
	// A scrub rests for a second after reading this much.
	scrubBytesPerSecond = 8 << 20
)

// scrub reads all replicas through, slowly. Nobody else reads a follower's log, whose damage
// would otherwise come to light only when it is the last copy.
type scrub struct {
	set    *Set
	budget int64
}

func (s *Set) scrubAfter(delay time.Duration) {
	if s.settings.ScrubInterval <= 0 {
		return
	}
	s.Env.After(min(delay, s.settings.ScrubInterval), func() {
		round, replicas := &scrub{set: s, budget: scrubBytesPerSecond}, s.sorted()
		host.Each(len(replicas), func(i int, next func()) {
			round.check(replicas[i], 0, replicas[i].log.End(), next)
		}, func() { s.scrubAfter(s.settings.ScrubInterval) })
	})
}

func (c *scrub) check(r *Replica, from, until record.Offset, done func()) {
	switch {
	case r.closed || from >= min(until, r.log.End()):
		done()
	case c.budget <= 0:
		c.budget += scrubBytesPerSecond
		c.set.Env.After(time.Second, func() { c.check(r, from, until, done) })
	default:
		r.log.Scrub(from, c.budget, func(next record.Offset, bytes int64, err error) {
			if err != nil {
				c.set.diskFailed(err, false)
			}
			c.budget -= bytes
			c.check(r, next, until, done)
		})
	}
}
