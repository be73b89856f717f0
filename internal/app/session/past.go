package session

import (
	"slices"
	"sort"
	"time"

	"github.com/glasslog/glasslog/internal/core/event"
	"github.com/glasslog/glasslog/internal/core/sim"
	"github.com/glasslog/glasslog/internal/core/view"
)

// Direction is a way to move in time.
type Direction int

// The directions.
const (
	Back    Direction = -1
	Forward Direction = 1
)

// At the present, a jump waits for the next notable event a stride at a time, and then gives up.
const (
	jumpStride  = 20 * time.Millisecond
	longestJump = time.Minute
)

// Look takes a picture of the moment on show. Frames are recorded with the latest window.
func (s *Session) Look(window view.Window) Picture {
	s.window, s.looked = window, nil
	s.shown.lab.Record(window)
	switch {
	case s.comparison != nil:
		for i, run := range s.comparison.Runs {
			s.comparison.Pictures[i] = run.lookAt(s.head, window)
		}
		return s.comparison.Pictures[slices.Index(s.comparison.Runs[:], s.shown)]
	case s.past != nil:
		return s.shown.recall(s.past)
	}
	s.looked = s.shown
	return s.shown.Look(window)
}

// Glance is a cheap Look for a present that is playing. Only the clock, the messages and the hash
// are newer than the last Look.
func (s *Session) Glance() Picture {
	if s.past != nil || s.comparison != nil || s.looked != s.shown {
		return s.Look(s.window)
	}
	return s.shown.glance()
}

// Past reports whether the moment on show is a recorded one.
func (s *Session) Past() bool {
	return s.past != nil || s.comparison != nil && s.head < s.shown.end()
}

// Extent gives the moment on show and the latest that there is, in milliseconds.
func (s *Session) Extent() (nowMs, endMs int64) {
	if s.past == nil && s.comparison == nil {
		return s.end().Milliseconds(), s.end().Milliseconds()
	}
	return s.head.Milliseconds(), s.end().Milliseconds()
}

func (s *Session) end() time.Duration {
	if c := s.comparison; c != nil {
		return max(c.Runs[0].end(), c.Runs[1].end())
	}
	return s.shown.end()
}

// ScrubTo pauses, and shows the first recorded moment that has all which happened in a millisecond.
// After the last, that is the present.
func (s *Session) ScrubTo(atMs int64) {
	s.playing = false
	if s.comparison != nil {
		s.head = min(time.Duration(max(0, atMs)+1)*time.Millisecond-1, s.end())
		return
	}
	frames := s.shown.recorded()
	after := sort.Search(len(frames), func(i int) bool { return frames[i].Cluster.AtMs > atMs })
	if after > 0 && frames[after-1].Cluster.AtMs == atMs && atMs < s.end().Milliseconds() {
		after--
	}
	s.showFrame(frames, after)
}

// ShowEvent pauses, and shows the first recorded moment that has the typed event with that index.
func (s *Session) ShowEvent(index int) {
	s.playing, s.comparison = false, nil
	frames := s.shown.recorded()
	s.showFrame(frames, sort.Search(len(frames), func(i int) bool { return frames[i].Events > index }))
}

// Rewind pauses at the first moment.
func (s *Session) Rewind() {
	s.playing, s.head = false, 0
	if s.comparison == nil {
		s.showFrame(s.shown.recorded(), 0)
	}
}

// showFrame shows the frame with an index or, after the last, the present.
func (s *Session) showFrame(frames []*sim.Frame, i int) {
	s.past = nil
	if i < len(frames) {
		s.past, s.head = frames[i], frames[i].At
	}
}

// Step pauses and moves by one recorded moment or, on from the present, by one event.
func (s *Session) Step(d Direction) {
	if !s.move(d, func(*sim.Frame) bool { return true }) && !s.Busy() {
		s.Press("lab step 1")
	}
}

// Leap pauses and moves by a tenth of the run, and at least by one recorded moment.
func (s *Session) Leap(d Direction) {
	from, end := s.Extent()
	s.ScrubTo(from + int64(d)*end/10)
	if to, _ := s.Extent(); to == from {
		s.move(d, func(*sim.Frame) bool { return true })
	}
}

// Jump pauses and moves to the nearest notable event, or else as far as the run goes. On from
// the present, it lets time pass until there is one.
func (s *Session) Jump(d Direction) {
	if !s.move(d, func(f *sim.Frame) bool { return f.Notable != nil }) && !s.Busy() {
		run := s.shown
		s.queue = append(s.queue, func() { run.awaitNotable() })
	}
}

// move goes to the nearest frame that is wanted. It is false for a move beyond the present.
func (s *Session) move(d Direction, wanted func(*sim.Frame) bool) bool {
	s.playing = false
	if s.comparison != nil {
		s.head = s.comparison.next(s.head, d, wanted, s.end())
		return true
	}
	frames := s.shown.recorded()
	i, found := len(frames), true
	if s.past != nil {
		i, found = slices.BinarySearchFunc(frames, s.past, (*sim.Frame).Compare)
	} else if d == Forward {
		return false
	}
	if found || d == Back {
		i += int(d)
	}
	for i > 0 && i < len(frames) && !wanted(frames[i]) {
		i += int(d)
	}
	s.showFrame(frames, max(0, i))
	return true
}

// replay plays what is recorded. A single run goes on into the present.
func (s *Session) replay(passed time.Duration) {
	s.head = min(s.head+passed, s.end())
	switch {
	case s.comparison != nil:
		s.playing = s.head < s.end()
	case s.head == s.end():
		s.past = nil
	default:
		s.past = s.shown.frameAt(s.head)
	}
}

// recorded is the frames before the present.
func (r *Run) recorded() []*sim.Frame {
	frames := r.lab.Frames()
	if n := len(frames); n > 0 && r.crash == nil && r.lab.IsPresent(frames[n-1]) {
		return frames[:n-1]
	}
	return frames
}

// Marks is the notable events that frames show: faults, elections and the like.
func (r *Run) Marks() (marks []event.Entry) {
	for _, f := range r.lab.Frames() {
		if f.Notable != nil {
			marks = append(marks, *f.Notable)
		}
	}
	return marks
}

func (r *Run) end() time.Duration {
	if r.crash == nil {
		return r.lab.Elapsed()
	}
	if frames := r.lab.Frames(); len(frames) > 0 {
		return frames[len(frames)-1].At
	}
	return 0
}

// endMs is 0 until a command has used the cluster: asking would start one that lab cluster replaces.
func (r *Run) endMs() int64 {
	if len(r.lab.Frames()) == 0 {
		return 0
	}
	return r.end().Milliseconds()
}

// frameAt is the last frame up to a time, if there is any.
func (r *Run) frameAt(at time.Duration) *sim.Frame {
	frames := r.lab.Frames()
	if after := sort.Search(len(frames), func(i int) bool { return frames[i].At > at }); after > 0 {
		return frames[after-1]
	}
	return nil
}

func (r *Run) lookAt(at time.Duration, window view.Window) Picture {
	if f := r.frameAt(at); f != nil && at < r.end() {
		return r.recall(f)
	}
	return r.Look(window)
}

func (r *Run) recall(f *sim.Frame) Picture {
	return Picture{Cluster: f.Cluster, Events: r.lab.EventsBefore(f.Events, keptEvents), EventCount: f.Events, Hash: f.Hash}
}

func (r *Run) awaitNotable() {
	r.transcript.endWait()
	began, known := r.end(), r.lab.EventCount()
	for r.crash != nil || r.end()-began < longestJump {
		if err := r.execute(waitCommand(jumpStride)); err != nil {
			r.transcript.fail(err, 0)
			return
		}
		for _, f := range slices.Backward(r.lab.Frames()) {
			if f.Events <= known {
				break
			}
			if f.Notable != nil {
				return
			}
		}
		known = max(known, r.frameAt(r.end()).Events)
	}
}
