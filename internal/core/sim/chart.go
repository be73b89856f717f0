package sim

import (
	"slices"
	"time"

	"github.com/glasslog/glasslog/internal/core/view"
)

// mostSamples bounds a chart. When it is full, neighbours are merged and the spacing doubles.
const mostSamples = 240

// chart samples a run's figures at even spacing, from its beginning.
type chart struct {
	every   time.Duration
	samples []view.Sample
	latency view.Sample // only its figures of latency
}

func newChart() chart { return chart{every: 100 * time.Millisecond, samples: []view.Sample{{}}} }

// timed notes how long a confirmation took.
func (w *witness) timed(d time.Duration) {
	if w != nil {
		l := &w.chart.latency
		l.Timed, l.LatencyMicros, l.SlowestMicros = l.Timed+1, l.LatencyMicros+d.Microseconds(), max(l.SlowestMicros, d.Microseconds())
	}
}

// sampleBefore takes the samples that are due before a time, until which nothing will happen.
func (h *chart) sampleBefore(until time.Duration, c *cluster) {
	for {
		at := time.Duration(len(h.samples)) * h.every
		if at >= until {
			return
		}
		h.samples, h.latency.SlowestMicros = append(h.samples, h.sample(at, c)), 0
		if len(h.samples) > mostSamples {
			h.thin()
		}
	}
}

func (h *chart) sample(at time.Duration, c *cluster) view.Sample {
	s, counts := h.latency, c.ledger.Histories()
	s.AtMs, s.Sent, s.Acked, s.Processed = at.Milliseconds(), counts.Sent, counts.Acked, counts.Processed
	s.Lag, s.Unread = c.backlog()
	return s
}

func (h *chart) thin() {
	kept := h.samples[:1]
	for i := 2; i < len(h.samples); i += 2 {
		dropped, s := h.samples[i-1], h.samples[i]
		s.SlowestMicros, s.Lag, s.Unread = max(s.SlowestMicros, dropped.SlowestMicros), max(s.Lag, dropped.Lag), max(s.Unread, dropped.Unread)
		kept = append(kept, s)
	}
	h.samples, h.every = kept, 2*h.every
}

// backlog sums the offsets that lie beyond the groups' commits, and beyond the consumers' positions.
func (c *cluster) backlog() (lag, unread int64) {
	for _, g := range c.groups() {
		for _, commit := range g.Committed {
			lag += c.lag(commit)
		}
	}
	for _, client := range c.clients {
		for _, position := range client.view().Reading {
			unread += c.lag(position)
		}
	}
	return lag, unread
}

// Samples returns the run's figures at even spacing from its beginning, and then those of the
// present. It needs Options.Witness.
func (l *Lab) Samples() []view.Sample {
	c := l.cluster()
	h := &c.witness.chart
	h.sampleBefore(c.elapsed(), c)
	return append(slices.Clone(h.samples), h.sample(c.elapsed(), c))
}
