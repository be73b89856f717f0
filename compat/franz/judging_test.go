package franz

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

const sample = "\uFEFF# a comment\r\n\r\nskips: no such API\r\n\tTestA/new \r\nleft out: dials out\r\n\tTestOut\r\n"

// run makes results from "ACTION TEST" pairs.
func run(t *testing.T, steps string) results {
	t.Helper()
	var events strings.Builder
	for step := range slices.Chunk(strings.Fields(steps), 2) {
		fmt.Fprintf(&events, `{"Action":%q,"Test":%q}`+"\n", step[0], step[1])
	}
	r, err := readResults(strings.NewReader(events.String()))
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func TestEveryWayToFallShortIsAFault(t *testing.T) {
	excluded, err := parseExclusions(sample)
	if err != nil {
		t.Fatal(err)
	}
	tests, err := excluded.toRun([]string{"TestA", "TestB", "TestOut"})
	if err != nil || !slices.Equal(tests, []string{"TestA", "TestB"}) {
		t.Fatalf("would run %v: %v", tests, err)
	}
	for _, c := range []struct{ steps, tally, fault string }{
		{"skip TestA/new pass TestA pass TestB", "2 passed, 0 failed, 0 skipped", ""},
		{"skip TestA/new pass TestA fail TestB", "1 passed, 1 failed, 0 skipped", "TestB failed"},
		{"skip TestA/new pass TestA run TestB pause TestB", "1 passed, 1 failed, 0 skipped", "TestB did not finish"},
		{"skip TestA/new pass TestA", "1 passed, 1 failed, 0 skipped", "TestB did not run"},
		{"skip TestA/new pass TestA skip TestB", "1 passed, 0 failed, 1 skipped", "TestB skipped itself, and is not among the exclusions"},
		{"skip TestA/new skip TestA/old pass TestA pass TestB", "2 passed, 0 failed, 0 skipped", "TestA/old skipped itself, and is not among the exclusions"},
		{"fail TestA/new pass TestA pass TestB", "2 passed, 0 failed, 0 skipped", "TestA/new failed"},
		{"pass TestA/new pass TestA pass TestB", "2 passed, 0 failed, 0 skipped", "TestA/new passed, so take it out of the exclusions"},
		{"pass TestA pass TestB", "2 passed, 0 failed, 0 skipped", "TestA/new is expected to skip itself, but no such test ran"},
	} {
		r := run(t, c.steps)
		if tally, fault := r.tally(tests), strings.Join(r.faults(tests, excluded), "; "); tally != c.tally || fault != c.fault {
			t.Errorf("%s: got %q and %q, want %q and %q", c.steps, tally, fault, c.tally, c.fault)
		}
	}
}

func TestMistakesInTheExclusionsAreNamed(t *testing.T) {
	for text, want := range map[string]string{
		"TestA":                     "line 1: TestA has no reason",
		"skips:\nTestA":             "line 2: TestA has no reason",
		"skips: why\nTestA\nTestA":  "line 3: TestA is listed twice",
		"fails: why\nTestA":         `line 1: "fails" is neither "skips" nor "left out"`,
		"left out: why\nTestGone":   "TestGone is left out, but there is no such test",
		"left out: why\nTestA/part": "TestA/part is left out, but there is no such test",
	} {
		excluded, err := parseExclusions(text)
		if err == nil {
			_, err = excluded.toRun([]string{"TestA"})
		}
		if err == nil || err.Error() != want {
			t.Errorf("%q: got %v, want %s", text, err, want)
		}
	}
}
