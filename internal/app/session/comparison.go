package session

import (
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/glasslog/glasslog/internal/core/event"
	"github.com/glasslog/glasslog/internal/core/sim"
	"github.com/glasslog/glasslog/internal/core/view"
)

// Comparison is two runs on one clock.
type Comparison struct {
	Runs     [2]*Run
	Pictures [2]Picture // of the moment on show, as of the last Look
	Ends     [2]view.Ledger
	// Command and Event are the first that differ, or nil if none does.
	Command *Difference[Act]
	Event   *Difference[event.Entry]
	// Partial means that the earliest events are gone, and may have differed too.
	Partial bool
}

// Difference is where two lists part. A list that has ended there has nil.
type Difference[T any] struct {
	AtMs  int64
	Sides [2]*T
}

// Act is a command that does more than look or let time pass.
type Act struct {
	AtMs    int64
	Command string
}

func (r *Run) noteAct(atMs int64, command string) {
	for _, passive := range []string{"lab wait ", "lab step ", "lab until ", "lab expect ", "lab interrupt "} {
		if strings.HasPrefix(command, passive) {
			return
		}
	}
	r.acts = append(r.acts, Act{atMs, strings.TrimSpace(command)})
}

// Comparison is the one on show, if any.
func (s *Session) Comparison() *Comparison { return s.comparison }

// Compare shows two runs side by side, at their ends. Show, or any command, ends that.
func (s *Session) Compare(a, b *Run) {
	s.Stop()
	if s.shown != a && s.shown != b {
		s.put(b)
	}
	c := &Comparison{Runs: [2]*Run{a, b}, Ends: [2]view.Ledger{a.Look(s.window).Cluster.Ledger, b.Look(s.window).Cluster.Ledger}}
	c.Command = firstDifference(a.acts, b.acts, func(a Act) int64 { return a.AtMs })

	left, right := a.lab.Events(0), b.lab.Events(0)
	gone := max(a.lab.EventCount()-len(left), b.lab.EventCount()-len(right))
	c.Event = firstDifference(a.lab.Events(gone), b.lab.Events(gone), func(e event.Entry) int64 { return e.AtMs })
	c.Partial = gone > 0

	s.comparison, s.past = c, nil
	s.head = s.end()
}

// EndComparison goes back to the one run on show, at the same moment.
func (s *Session) EndComparison() {
	if s.Past() {
		s.past = s.shown.frameAt(s.head)
	}
	s.comparison, s.playing = nil, false
}

func firstDifference[T any](a, b []T, atMs func(T) int64) *Difference[T] {
	i := 0
	for i < len(a) && i < len(b) && reflect.DeepEqual(a[i], b[i]) {
		i++
	}
	var d *Difference[T]
	for side, list := range [][]T{a, b} {
		if i == len(list) {
			continue
		}
		if d == nil {
			d = &Difference[T]{AtMs: atMs(list[i])}
		}
		d.AtMs, d.Sides[side] = min(d.AtMs, atMs(list[i])), &list[i]
	}
	return d
}

// PartsAtMs is when the runs first differ in a command or an event, if they do.
func (c *Comparison) PartsAtMs() (int64, bool) {
	var times []int64
	if c.Command != nil {
		times = append(times, c.Command.AtMs)
	}
	if c.Event != nil {
		times = append(times, c.Event.AtMs)
	}
	if len(times) == 0 {
		return 0, false
	}
	return slices.Min(times), true
}

// next is the time of the nearest wanted frame of either run, or else of the start or the end.
func (c *Comparison) next(from time.Duration, d Direction, wanted func(*sim.Frame) bool, end time.Duration) time.Duration {
	earlier, later := time.Duration(0), end
	for _, run := range c.Runs {
		for _, f := range run.lab.Frames() {
			switch {
			case !wanted(f):
			case f.At < from:
				earlier = max(earlier, f.At)
			case f.At > from:
				later = min(later, f.At)
			}
		}
	}
	if d == Back {
		return earlier
	}
	return later
}
