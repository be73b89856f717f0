package session

import (
	"slices"
	"time"

	"github.com/glasslog/glasslog/internal/course"
)

// keptRuns is how many runs a session holds. The oldest that is not in use makes room.
const keptRuns = 6

// forking is a replay under way, whose run is not yet on show.
type forking struct {
	run   *Run
	until time.Duration
}

// Runs is the learner's own runs, all forks and what they were forked from, the oldest first.
func (s *Session) Runs() []*Run { return s.runs }

// Numbered is the one of Runs with that number, or else the one on show.
func (s *Session) Numbered(number int) *Run {
	if at := slices.IndexFunc(s.runs, func(r *Run) bool { return r.Number == number }); at >= 0 {
		return s.runs[at]
	}
	return s.shown
}

func (s *Session) keep(run *Run) {
	if slices.Contains(s.runs, run) {
		return
	}
	if run.Number == 0 {
		s.numbered++
		run.Number = s.numbered
	}
	s.runs = append(s.runs, run)
	if len(s.runs) > keptRuns {
		oldest := slices.IndexFunc(s.runs, func(r *Run) bool { return r != s.main && r != s.shown && r != run })
		s.runs = slices.Delete(s.runs, oldest, oldest+1)
	}
}

// newOwnRun makes a run that can be the main one. In a lesson it gets a player of its own.
func (s *Session) newOwnRun(seed uint64) *Run {
	r := s.newRun(seed)
	r.own = true
	if s.lesson != nil {
		r.follow(s.lesson)
	}
	return r
}

func (r *Run) follow(lesson *course.Lesson) {
	r.Player = course.NewPlayer(lesson, r)
	r.judged = r.Player.Run
}

// put shows the present of a run.
func (s *Session) put(run *Run) {
	s.shown, s.past, s.comparison = run, nil, nil
	if run.own {
		s.keep(run)
		s.main = run
	}
}

// Load starts a new main run from a script. The one before is kept, if anything happened in it.
func (s *Session) Load(seed uint64, script string) { s.Open(seed, script, func(error) {}) }

// Open is Load, and tells done how the script ended.
func (s *Session) Open(seed uint64, script string, done func(error)) {
	s.Stop()
	run := s.newOwnRun(seed)
	if old := s.main; old.Script() == "" {
		s.runs = slices.DeleteFunc(s.runs, func(r *Run) bool { return r == old })
		run.Number = old.Number
	}
	s.put(run)
	s.queue = append(s.queue, func() {
		commands, err := s.admit(run, script)
		if err == nil {
			err = s.performAll(run, commands, false)
		}
		done(err)
	})
}

// Forking reports whether a fork is being replayed, and how far it has come.
func (s *Session) Forking() (percent int, ok bool) {
	if s.forking == nil {
		return 0, false
	}
	return int(min(100, 100*s.forking.run.end()/max(1, s.forking.until))), true
}

// Recover replays the crashed run on show up to its last sound moment, and goes on from there.
func (s *Session) Recover() {
	if run := s.shown; run.crash != nil {
		s.Stop()
		s.queue = append(s.queue, func() { s.fork(run, run.crash.Sound, run.end()) })
	}
}

// fork replays part of a run in a new one, and shows that. If the replay is stopped, the page
// stays as it was and fork returns nil.
func (s *Session) fork(parent *Run, script string, at time.Duration) *Run {
	newRun := s.newRun
	if parent.own {
		newRun = s.newOwnRun
	}
	run := newRun(parent.Seed)
	s.forking = &forking{run, at}
	commands, err := split(script)
	if err == nil {
		err = s.performAll(run, commands, false)
	}
	s.forking = nil
	if err != nil {
		parent.transcript.add(Line{Err: err})
		s.queue = nil // it was meant for the fork
		return nil
	}
	s.keep(parent)
	s.keep(run)
	run.ForkOf, run.ForkedAtMs = parent.Number, at.Milliseconds()
	s.put(run)
	return run
}
