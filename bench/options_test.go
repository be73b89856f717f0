package main

import (
	"io"
	"strings"
	"testing"
)

func planFor(flags string) ([]*table, error) {
	o, err := parseOptions(strings.Fields(flags), io.Discard)
	if err != nil {
		return nil, err
	}
	return planRun(o)
}

func TestBadFlagsAreRefused(t *testing.T) {
	for flags, want := range map[string]string{
		"-only speed":                  `no scenario "speed"`,
		"-systems kfake,other":         `no system "other"`,
		"-systems kafka":               "needs -kafka",
		"-only latency -systems limit": "none of these systems",
		"-records 0":                   "above 0",
		"-duration 0":                  "at least 10ms",
		"-window 10":                   "two batches",
		"throughput":                   "is not a flag",
	} {
		if _, err := planFor(flags); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", flags, err, want)
		}
	}
}
