package session

import (
	"slices"

	"github.com/glasslog/glasslog/internal/course"
)

// Watch shows a script playing in a run of its own, slowly enough to follow.
func (s *Session) Watch(seed uint64, script string) *Run {
	s.Stop()
	s.put(s.newRun(seed))
	s.Press(script)
	return s.shown
}

// Conceal queues the clearing of the main run's transcript, so that what ran before stays unseen.
func (s *Session) Conceal() {
	run := s.main
	s.Then(func() { run.transcript = transcript{} })
}

// Backstage queues work that needs labs of its own, none of which goes on show.
func (s *Session) Backstage(work func(course.NewLab)) {
	s.Then(func() { work(func(seed uint64) course.Lab { return s.newRun(seed) }) })
}

// Judged finds a run of the lesson's own that is wanted: the main one, or else the newest.
func (s *Session) Judged(wanted func(*course.Player) bool) *Run {
	for _, run := range slices.Backward(append(slices.Clone(s.runs), s.main)) {
		if run.Player != nil && wanted(run.Player) {
			return run
		}
	}
	return nil
}
