package session

import (
	"fmt"
	"math"

	"github.com/glasslog/glasslog/internal/codec"
	"github.com/glasslog/glasslog/internal/core/event"
	"github.com/glasslog/glasslog/internal/core/sim"
	"github.com/glasslog/glasslog/internal/core/view"
	"github.com/glasslog/glasslog/internal/course"
)

// keptEvents is how many of the latest events a picture has.
const keptEvents = 200

// Run is one lab and its transcript. It is a course.Lab.
type Run struct {
	Seed   uint64
	Number int // from 1, once the session keeps it
	// ForkOf is the number of the run that this one left at ForkedAtMs, or 0.
	ForkOf     int
	ForkedAtMs int64
	Player     *course.Player // that judges it, if it is a lesson's own run

	lab        *sim.Lab
	yield      func() error
	judged     func(script string) (string, error) // Run, or a player's Run on top of it
	transcript transcript
	crash      *CrashError
	picture    Picture
	own        bool // the learner's, not one made aside
	acts       []Act
}

// Picture is one moment of a run. Nothing in it changes afterwards.
type Picture struct {
	Cluster view.Cluster
	Events  []event.Entry
	// EventCount is how many events the run had had by then.
	EventCount int
	Hash       string
}

// CrashError is a panic of the engine. The run cannot go on.
type CrashError struct {
	Cause  string
	Script string // reproduces it, with the run's seed
	Sound  string // leads to the last moment known to be sound
}

func (e *CrashError) Error() string { return "the engine crashed: " + e.Cause }

func (s *Session) newRun(seed uint64) *Run {
	r := &Run{Seed: seed, yield: s.yield}
	r.lab = sim.New(sim.Options{Seed: seed, Codecs: codec.All, Yield: s.yield, Output: &r.transcript, Witness: true})
	r.lab.Record(s.window)
	r.judged = r.Run
	return r
}

func (r *Run) execute(script string) error {
	_, err := r.judged(script)
	return err
}

// Run runs a script and notes each command, with what it printed, in the transcript.
func (r *Run) Run(script string) (string, error) {
	var output []byte
	for _, command := range course.Commands(script) {
		if err := r.yield(); err != nil {
			return string(output), err
		}
		r.transcript.command(command)
		printed, err := r.guarded(command.Text)
		output = append(output, printed...)
		if err != nil {
			return string(output), err
		}
	}
	return string(output), nil
}

func (r *Run) guarded(command string) (output string, err error) {
	err = r.guard(command, func() (err error) {
		r.noteAct(command)
		output, err = r.lab.Run(command)
		return err
	})
	return output, err
}

// guard turns a panic of the engine, in a command or in a look, into the end of the run.
func (r *Run) guard(command string, use func() error) (err error) {
	if r.crash != nil {
		return r.crash
	}
	before := r.lastFrame()
	defer func() {
		cause := recover()
		if cause == nil {
			return
		}
		r.crash = &CrashError{Cause: fmt.Sprint(cause), Script: r.lab.Script() + command, Sound: r.lab.Script()}
		if last := r.lastFrame(); last != nil {
			r.picture = r.recall(last)
			if last != before || command == "" {
				r.crash.Sound = r.lab.ScriptTo(last)
			}
		}
		err = r.crash
	}()
	return use()
}

func (r *Run) lastFrame() *sim.Frame { return r.frameAt(math.MaxInt64) }

// Crash is the panic that ended the run, if any.
func (r *Run) Crash() *CrashError { return r.crash }

// Inspect lets look read the lab as it is at the run's present. After a crash, which look may
// itself cause, it is not called.
func (r *Run) Inspect(look func(*sim.Lab)) {
	_ = r.guard("", func() error { // Crash has the error
		look(r.lab)
		return nil
	})
}

// Holds is the lab's Holds.
func (r *Run) Holds(condition string) (holds bool, err error) {
	err = r.guard("", func() (err error) {
		holds, err = r.lab.Holds(condition)
		return err
	})
	return holds, err
}

// Figure is the lab's Figure.
func (r *Run) Figure(name string) (n int64, err error) {
	err = r.guard("", func() (err error) {
		n, err = r.lab.Figure(name)
		return err
	})
	return n, err
}

// Script is the lab's Script.
func (r *Run) Script() string { return r.lab.Script() }

// Replay gives a script that leads to the run's present, and the trace hash there. After a crash
// it leads to the last sound moment, and there is no hash.
func (r *Run) Replay() (script, hash string) {
	if r.crash != nil {
		return r.crash.Sound, ""
	}
	return r.lab.Script(), r.lab.TraceHash()
}

// Transcript is the latest commands and what came of them.
func (r *Run) Transcript() []Line { return r.transcript.copy() }

// Look takes a picture of the run's present. After a crash it gives the last one recorded.
func (r *Run) Look(window view.Window) Picture {
	_ = r.guard("", func() error { // Crash has the error
		count := r.lab.EventCount()
		r.picture = Picture{
			Cluster: r.lab.View(window), Events: r.lab.EventsBefore(count, keptEvents), EventCount: count, Hash: r.lab.TraceHash(),
		}
		return nil
	})
	return r.picture
}
