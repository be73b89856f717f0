package swarm

import (
	"errors"
	"fmt"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/glasslog/glasslog/internal/codec"
	"github.com/glasslog/glasslog/internal/core/sim"
)

// Case is a lab script in three parts. Only the middle one may be cut down: any part of it,
// between the other two, must pass as well.
type Case struct {
	Seed                   uint64
	Opening, Body, Closing []string
}

// Script is the case as glasslog sim takes it.
func (c Case) Script() string {
	return strings.Join(slices.Concat(c.Opening, c.Body, c.Closing), "\n") + "\n"
}

// Failure is why a case did not pass.
type Failure struct {
	// Kind is a rule of the audit, or "panic", "expect" or "script".
	Kind   string
	Detail string
}

// run is a lab, and the lines that it has played.
type run struct {
	Case
	lab     *sim.Lab
	failure *Failure
}

func newRun(seed uint64) *run {
	return &run{Case: Case{Seed: seed}, lab: sim.New(sim.Options{Seed: seed, Codecs: codec.All})}
}

// must plays a line that has to succeed, and adds it to a part of the case.
func (r *run) must(part *[]string, line string) {
	if *part = append(*part, line); r.failure == nil {
		r.judge(r.play(line))
	}
}

// try plays a line of the body. One that names what is not there is left out, and a lab until
// that times out is the wait that it came to.
func (r *run) try(line string) {
	if r.failure != nil {
		return
	}
	err := r.play(line)
	if expect, ok := errors.AsType[*sim.ExpectError](err); ok && expect.Rule == "" {
		_, timeout, _ := strings.Cut(line, "--timeout ")
		line, err = "lab wait "+timeout, nil
	} else if _, ok := errors.AsType[*sim.ScriptError](err); ok && !errors.Is(err, sim.ErrLimit) && sim.Check(line) == nil {
		return
	}
	r.Body = append(r.Body, line)
	r.judge(err)
}

type panicked struct{ error }

func (r *run) play(line string) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = panicked{fmt.Errorf("%v\n%s", cause, debug.Stack())}
		}
	}()
	_, err = r.lab.Run(line)
	return err
}

func (r *run) judge(err error) {
	expect, failed := errors.AsType[*sim.ExpectError](err)
	switch _, crashed := errors.AsType[panicked](err); {
	case err == nil:
	case crashed:
		r.failure = &Failure{"panic", err.Error()}
	case failed && expect.Rule != "":
		r.failure = &Failure{string(expect.Rule), expect.Got}
	case failed:
		r.failure = &Failure{"expect", fmt.Sprintf("expected %s, but %s", expect.Condition, expect.Got)}
	default:
		r.failure = &Failure{"script", err.Error()}
	}
}

// finish plays the closing lines, up to any failure.
func (r *run) finish(closing []string) {
	for _, line := range closing {
		if r.failure == nil {
			r.must(&r.Closing, line)
		}
	}
}

// replay plays a case anew. The run holds it as far as it went.
func replay(c Case) *run {
	r := newRun(c.Seed)
	for _, line := range c.Opening {
		r.must(&r.Opening, line)
	}
	for _, line := range c.Body {
		r.try(line)
	}
	r.finish(c.Closing)
	return r
}
