package session

import (
	"fmt"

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
	Seed uint64

	lab        *sim.Lab
	yield      func() error
	judged     func(script string) (string, error) // Run, or a player's Run on top of it
	transcript transcript
	crash      *CrashError
	picture    Picture
}

// Picture is one moment of a run. Nothing in it changes afterwards.
type Picture struct {
	Cluster view.Cluster
	Events  []event.Entry
	Hash    string
}

// CrashError is a panic of the engine. The run cannot go on.
type CrashError struct {
	Cause  string
	Script string // reproduces it, with the run's seed
}

func (e *CrashError) Error() string { return "the engine crashed: " + e.Cause }

func (s *Session) newRun(seed uint64) *Run {
	r := &Run{Seed: seed, yield: s.yield}
	r.lab = sim.New(sim.Options{Seed: seed, Codecs: codec.All, Yield: s.yield, Output: &r.transcript})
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
	if r.crash != nil {
		return "", r.crash
	}
	defer func() {
		if cause := recover(); cause != nil {
			r.crash = &CrashError{Cause: fmt.Sprint(cause), Script: r.lab.Script() + command}
			err = r.crash
		}
	}()
	return r.lab.Run(command)
}

// Holds is the lab's Holds.
func (r *Run) Holds(condition string) (bool, error) {
	if r.crash != nil {
		return false, r.crash
	}
	return r.lab.Holds(condition)
}

// Figure is the lab's Figure.
func (r *Run) Figure(name string) (int64, error) {
	if r.crash != nil {
		return 0, r.crash
	}
	return r.lab.Figure(name)
}

// Script is the lab's Script.
func (r *Run) Script() string { return r.lab.Script() }

// Transcript is the latest commands and what came of them.
func (r *Run) Transcript() []Line { return r.transcript.copy() }

// Look takes a picture of the run. After a crash it gives the last one taken.
func (r *Run) Look(window view.Window) Picture {
	if r.crash == nil {
		r.picture = Picture{
			Cluster: r.lab.View(window),
			Events:  r.lab.Events(max(0, r.lab.EventCount()-keptEvents)),
			Hash:    r.lab.TraceHash(),
		}
	}
	return r.picture
}
