// Package session runs the simulator for a page, a slice at a time.
//
// Work runs as a coroutine that only Advance resumes. So the page never races with the engine,
// and gets control back every few milliseconds however long a command takes. The package knows
// nothing of the browser.
//
// The moment on show is a run's present or one of its recorded frames. A command given in the
// past forks the run there, by replaying it in a new lab, and the old branch is kept.
package session

import (
	"errors"
	"iter"
	"time"

	"github.com/glasslog/glasslog/internal/core/sim"
	"github.com/glasslog/glasslog/internal/core/view"
	"github.com/glasslog/glasslog/internal/course"
)

// ErrStopped ends the work that Stop interrupted.
var ErrStopped = errors.New("stopped")

const (
	usualSlice  = 12 * time.Millisecond  // of engine work between two turns of the browser
	breath      = 2 * time.Millisecond   // the browser's turn
	frame       = 15 * time.Millisecond  // between two pictures while time plays
	longestTick = 100 * time.Millisecond // a slow or hidden tab plays slower; it does not jump
	pacedFrames = 40                     // over which a button's wait is spread
)

// Session is a page's runs, one of which is on show.
type Session struct {
	// Speed is simulated milliseconds for each real second of playing.
	Speed int64

	slice       time.Duration
	main, shown *Run
	queue       []func()
	current     *task
	inside      bool // the work in hand is running, and so is the caller
	playing     bool
	playedAt    time.Time

	lesson     *course.Lesson // nil in the sandbox
	runs       []*Run
	numbered   int
	window     view.Window
	looked     *Run          // whose present the last Look showed
	past       *sim.Frame    // on show, if any
	head       time.Duration // the time on show, in the past or in a comparison
	comparison *Comparison
	forking    *forking
}

// task is the work in hand.
type task struct {
	resume   func() (time.Duration, bool)
	suspend  func(time.Duration) bool
	deadline time.Time
	stopped  bool
	isTick   bool
}

// New returns a session whose main run has the given seed and has not begun.
func New(seed uint64) *Session {
	s := &Session{Speed: 1000, slice: usualSlice}
	s.put(s.newOwnRun(seed))
	return s
}

// Follow makes a lesson's player judge every command of the main run, and queues the set-up.
func (s *Session) Follow(lesson *course.Lesson) {
	s.lesson = lesson
	s.main.follow(lesson)
	s.Type(lesson.Setup)
}

// Main is the learner's own run: the first, or the fork or loaded run that was shown last.
func (s *Session) Main() *Run { return s.main }

// Shown is the run that the page draws and that commands go to.
func (s *Session) Shown() *Run { return s.shown }

// Show puts a run on show. A change of run stops whatever is under way.
func (s *Session) Show(run *Run) {
	if run != s.shown || s.comparison != nil {
		s.Stop()
		s.put(run)
	}
}

// Type queues a script, to run as fast as it can.
func (s *Session) Type(script string) { s.submit(script, false) }

// Press queues a button's script, whose waits are slowed down enough to watch.
func (s *Session) Press(script string) { s.submit(script, true) }

func (s *Session) submit(script string, paced bool) {
	if s.comparison != nil {
		s.EndComparison()
	}
	run, past := s.shown, s.past
	s.queue = append(s.queue, func() {
		commands, err := s.admit(run, script)
		if err != nil {
			return
		}
		if past != nil && run == s.shown {
			run = s.fork(run, run.lab.ScriptTo(past), past.At)
		} else if past != nil {
			run = s.shown // an earlier command has made the fork
		}
		if run != nil {
			_ = s.performAll(run, commands, paced) // the transcript has it
		}
	})
}

func (s *Session) performAll(run *Run, commands []string, paced bool) error {
	for i, command := range commands {
		run.transcript.endWait()
		if err := s.perform(run, course.Commands(command)[0], paced); err != nil {
			run.transcript.fail(err, len(commands)-i-1)
			return err
		}
	}
	return nil
}

func (s *Session) perform(run *Run, command course.Command, paced bool) error {
	if !paced || command.Wait == 0 {
		return run.execute(command.Text)
	}
	part := max(frame, (command.Wait / pacedFrames).Round(time.Millisecond))
	for left := command.Wait; left > 0; left -= part {
		if err := run.execute(waitCommand(min(left, part))); err != nil {
			return err
		}
		if err := s.rest(frame); err != nil {
			return err
		}
	}
	return nil
}

// Aside queues work that needs labs of its own, such as a counter-run. Each goes on show as it
// is made, and done gets them all, in order.
func (s *Session) Aside(work func(course.NewLab), done func([]*Run)) {
	s.playing = false
	s.queue = append(s.queue, func() {
		var runs []*Run
		work(func(seed uint64) course.Lab {
			s.shown, s.past, s.comparison = s.newRun(seed), nil, nil
			runs = append(runs, s.shown)
			return s.shown
		})
		done(runs)
	})
}

// Then queues a function, to be called between commands.
func (s *Session) Then(f func()) { s.queue = append(s.queue, f) }

// Idle reports whether no command is under way or queued, not even a wait of playing.
func (s *Session) Idle() bool { return len(s.queue) == 0 && s.current == nil }

// Busy reports whether work other than playing is under way or queued.
func (s *Session) Busy() bool {
	return len(s.queue) > 0 || s.current != nil && !s.current.isTick
}

// Playing reports whether time passes whenever no command runs.
func (s *Session) Playing() bool { return s.playing }

// Play starts or ends playing, which is one `lab wait` after another.
func (s *Session) Play(on bool) {
	s.playing, s.playedAt = on, time.Now()
	if on && s.comparison != nil && s.head == s.end() {
		s.head = 0
	}
	s.shown.transcript.endWait()
}

// Stop pauses, drops the queued work and interrupts the work in hand, which ends before Stop
// returns, unless it is the caller. The run goes on from where it was interrupted.
func (s *Session) Stop() {
	s.playing, s.queue = false, nil
	if s.current != nil && !s.inside {
		s.current.stopped = true
		s.resume()
		s.current = nil
	}
}

func (s *Session) resume() (pause time.Duration, unfinished bool) {
	s.inside = true
	defer func() { s.inside = false }()
	return s.current.resume()
}

// Advance does a slice of work. If there is more, the caller calls again after the pause.
// Settled is false while the engine is in the middle of a command.
func (s *Session) Advance() (pause time.Duration, settled, more bool) {
	if s.current == nil && !s.begin() {
		return 0, true, false
	}
	s.current.deadline = time.Now().Add(s.slice)
	if pause, unfinished := s.resume(); unfinished {
		return pause, pause != breath, true
	}
	s.current = nil
	if len(s.queue) > 0 {
		return breath, true, true
	}
	return frame, true, s.playing
}

func (s *Session) begin() bool {
	t := &task{}
	var work func()
	switch {
	case len(s.queue) > 0:
		work, s.queue = s.queue[0], s.queue[1:]
	case s.playing:
		work, t.isTick = s.tick, true
	default:
		return false
	}
	// The coroutine is always run to its end, by Advance or by Stop.
	t.resume, _ = iter.Pull(func(suspend func(time.Duration) bool) {
		t.suspend = suspend
		work()
	})
	s.current = t
	return true
}

func (s *Session) tick() {
	now := time.Now()
	passed := min(now.Sub(s.playedAt), longestTick)
	s.playedAt = now
	grain := time.Microsecond
	if s.Speed >= 1000 {
		grain = time.Millisecond
	}
	wait := max(grain, (passed * time.Duration(s.Speed) / 1000).Round(grain))
	if s.past != nil || s.comparison != nil {
		s.replay(wait)
	} else if err := s.shown.execute(waitCommand(wait)); err != nil {
		s.playing = false
		s.shown.transcript.fail(err, 0)
	}
}

// yield gives the browser its turn once the slice is used up, unless the page itself is the caller.
func (s *Session) yield() error {
	if t := s.current; !s.inside || !t.stopped && time.Now().Before(t.deadline) {
		return nil
	}
	return s.rest(breath)
}

func (s *Session) rest(pause time.Duration) error {
	if t := s.current; t.stopped || !t.suspend(pause) || t.stopped {
		return ErrStopped
	}
	return nil
}

func waitCommand(wait time.Duration) string { return "lab wait " + wait.String() }
