package franz

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
)

// outcome is one of test2json's actions.
type outcome string

const (
	unfinished outcome = "run"
	passed     outcome = "pass"
	failed     outcome = "fail"
	skipped    outcome = "skip"
)

// keptLines is how much of a test's output is kept, from its end.
const keptLines = 60

// results is what one run did, by the name of the test or subtest.
type results struct {
	outcomes map[string]outcome
	output   map[string][]string
}

// readResults reads the events of test2json.
func readResults(events io.Reader) (results, error) {
	r := results{map[string]outcome{}, map[string][]string{}}
	for decoder := json.NewDecoder(events); ; {
		var event struct {
			Action       outcome
			Test, Output string
		}
		if err := decoder.Decode(&event); errors.Is(err, io.EOF) {
			return r, nil
		} else if err != nil {
			return r, err
		}
		if lines := r.output[event.Test]; event.Output != "" {
			r.output[event.Test] = append(lines[max(len(lines)-keptLines+1, 0):], event.Output)
		} else if event.Test != "" && slices.Contains([]outcome{unfinished, passed, failed, skipped}, event.Action) {
			r.outcomes[event.Test] = event.Action
		}
	}
}

// faults lists all that is wrong with a run of these tests.
func (r results) faults(tests []string, excluded exclusions) []string {
	var faults []string
	fault := func(name, what string) {
		faults = append(faults, strings.TrimSpace(fmt.Sprintf("%s %s\n%s", name, what, strings.Join(r.output[name], ""))))
	}
	for _, name := range slices.Sorted(maps.Keys(r.outcomes)) {
		_, listed := excluded[name]
		switch outcome := r.outcomes[name]; {
		case outcome == failed:
			fault(name, "failed")
		case outcome == unfinished:
			fault(name, "did not finish")
		case outcome == skipped && !listed:
			fault(name, "skipped itself, and is not among the exclusions")
		case outcome == passed && listed:
			fault(name, "passed, so take it out of the exclusions")
		}
	}
	for _, name := range tests {
		if r.outcomes[name] == "" {
			fault(name, "did not run")
		}
	}
	for _, name := range slices.Sorted(maps.Keys(excluded)) {
		if !excluded[name].leftOut && r.outcomes[name] == "" {
			fault(name, "is expected to skip itself, but no such test ran")
		}
	}
	return faults
}

// count returns how many of these tests ended in one of these ways.
func (r results) count(tests []string, outcomes ...outcome) (n int) {
	for _, name := range tests {
		if slices.Contains(outcomes, r.outcomes[name]) {
			n++
		}
	}
	return n
}

func (r results) subtests() []string {
	return slices.DeleteFunc(slices.Collect(maps.Keys(r.outcomes)), func(name string) bool { return !strings.Contains(name, "/") })
}

// tally counts a test that never ran, or never ended, as failed.
func (r results) tally(tests []string) string {
	return fmt.Sprintf("%d passed, %d failed, %d skipped",
		r.count(tests, passed), r.count(tests, failed, unfinished, ""), r.count(tests, skipped))
}
