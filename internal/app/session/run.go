package session

import (
	"errors"
	"fmt"
	"math"
	"strings"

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
	Number int         // from 1, once the session lists it
	Title  course.Text // of a run made aside, if its maker gives it one
	// ForkOf is the number of the run that this one left at ForkedAtMs, or 0.
	ForkOf     int
	ForkedAtMs int64
	Player     *course.Player // that judges it, if it is a lesson's own run

	lab        *sim.Lab
	yield      func() error
	judged     func(script string) (string, error) // Run, or a player's Run on top of it
	transcript transcript
	underWay   string     // the command
	began      *sim.Frame // the last before it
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
	r := &Run{Seed: seed}
	r.yield = func() error {
		if r.crash != nil { // a look has crashed while a command was under way
			return r.crash
		}
		return s.yield()
	}
	r.lab = sim.New(sim.Options{Seed: seed, Codecs: codec.All, Yield: r.yield, Output: &r.transcript, Witness: true})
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
	r.underWay, r.began = command, r.frameAt(math.MaxInt64)
	defer func() { r.underWay = "" }()
	err = r.guard(func() (err error) {
		atMs := r.endMs()
		if output, err = r.lab.Run(command); err == nil || errors.Is(err, ErrStopped) {
			r.noteAct(atMs, command)
		}
		return err
	})
	return output, err
}

// guard turns a panic of the engine, in a command or in a look, into the end of the run.
func (r *Run) guard(use func() error) (err error) {
	if r.crash != nil {
		return r.crash
	}
	defer func() {
		if cause := recover(); cause != nil {
			err = r.crashed(fmt.Sprint(cause))
		}
	}()
	return use()
}

func (r *Run) crashed(cause string) error {
	done := r.lab.Script()
	r.crash = &CrashError{Cause: cause, Script: done + r.underWay, Sound: done}
	if last := r.frameAt(math.MaxInt64); last != nil {
		r.picture = r.recall(last)
		// A Kafka command cannot be replayed in part: it would wind up, and might crash again.
		if r.underWay == "" || last != r.began && strings.HasPrefix(r.underWay, "lab ") {
			r.crash.Sound = r.lab.ScriptTo(last)
		}
	}
	return r.crash
}

// Crash is the panic that ended the run, if any.
func (r *Run) Crash() *CrashError { return r.crash }

// Inspect lets look read the lab as it is at the run's present. After a crash, which look may
// itself cause, it is not called.
func (r *Run) Inspect(look func(*sim.Lab)) {
	_ = r.guard(func() error { // Crash has the error
		look(r.lab)
		return nil
	})
}

// Holds is the lab's Holds.
func (r *Run) Holds(condition string) (holds bool, err error) {
	err = r.guard(func() (err error) {
		holds, err = r.lab.Holds(condition)
		return err
	})
	return holds, err
}

// Figure is the lab's Figure.
func (r *Run) Figure(name string) (n int64, err error) {
	err = r.guard(func() (err error) {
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

// glance is Look for the clock, the messages and the hash. The rest is as of the last Look.
func (r *Run) glance() Picture {
	r.Inspect(func(lab *sim.Lab) {
		lab.Glance(&r.picture.Cluster)
		r.picture.Hash = lab.TraceHash()
	})
	return r.picture
}

// Look takes a picture of the run's present. After a crash it gives the last one recorded.
func (r *Run) Look(window view.Window) Picture {
	_ = r.guard(func() error { // Crash has the error
		count := r.lab.EventCount()
		r.picture = Picture{
			Cluster: r.lab.View(window), Events: r.lab.EventsBefore(count, keptEvents), EventCount: count, Hash: r.lab.TraceHash(),
		}
		return nil
	})
	return r.picture
}
