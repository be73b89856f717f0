package session

import (
	"errors"

	"github.com/glasslog/glasslog/internal/core/sim"
	"github.com/glasslog/glasslog/internal/core/sim/script"
)

// Check stops what is under way, and queues a search for the faults that show without running a script.
func (s *Session) Check(text string, done func(commands int, err error)) {
	s.Stop()
	s.Then(func() {
		commands, err := s.check(text)
		done(len(commands), err)
	})
}

// admit is check for a script that a run is given. As in a script file, none of a malformed one runs.
func (s *Session) admit(run *Run, text string) ([]string, error) {
	commands, err := s.check(text)
	if err != nil {
		run.transcript.refuse(text, err)
	}
	return commands, err
}

// check splits a script into its commands. It goes one at a time, as there can be a hundred thousand.
func (s *Session) check(text string) (commands []string, err error) {
	if len(text) > sim.MaxScriptBytes {
		return nil, sim.Check(text)
	}
	pipelines, fault := script.Parse(text)
	if fault != nil {
		return nil, &sim.ScriptError{Line: fault.Line, Cause: fault.Cause}
	}
	for _, pipeline := range pipelines {
		if err := s.yield(); err != nil {
			return nil, err
		}
		command := pipeline.String()
		if mistake, bad := errors.AsType[*sim.ScriptError](sim.Check(command)); bad {
			return nil, &sim.ScriptError{Line: pipeline.Line, Cause: mistake.Cause}
		}
		commands = append(commands, command)
	}
	return commands, nil
}

// split is check for a lab's own account of a run, which is sound and may be of any length.
func split(text string) (commands []string, err error) {
	pipelines, fault := script.Parse(text)
	if fault != nil {
		return nil, fault.Cause
	}
	for _, pipeline := range pipelines {
		commands = append(commands, pipeline.String())
	}
	return commands, nil
}
