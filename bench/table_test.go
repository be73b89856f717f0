package main

import (
	"errors"
	"strings"
	"testing"
)

// tableFor plans the one table that the flags ask for.
func tableFor(t *testing.T, flags string) *table {
	t.Helper()
	plan, err := planFor(flags)
	if err != nil || len(plan) != 1 {
		t.Fatalf("got %d tables and %v", len(plan), err)
	}
	return plan[0]
}

func wantLines(t *testing.T, results *table, lines ...string) string {
	t.Helper()
	var text strings.Builder
	results.print(&text)
	for _, line := range lines {
		if !strings.Contains(text.String(), "\n"+line+"\n") {
			t.Errorf("no line %q in:\n%s", line, &text)
		}
	}
	return text.String()
}

func TestTargetsCompareMedians(t *testing.T) {
	results := tableFor(t, "-only throughput -systems limit,kfake,glasslog-kafka-1")
	for _, scale := range []float64{3, 1, 2} {
		results.rows[0].add(figures{rate: 1e6, brokerCPU: 0.5}, nil)
		results.rows[1].add(figures{rate: 1000, peakMemory: 500}, nil)
		results.rows[2].add(figures{rate: 600 * scale, brokerCPU: scale, peakMemory: 64}, nil)
	}
	text := wantLines(t, results,
		"| glasslog-kafka-1 | 1,200 (600–1,800) | 2.00 (1.00–3.00) |  | 64 (64–64) |",
		"| glasslog-kafka-1: Records/s ÷ that of kfake | at least 1 | 1.20 | yes |",
		"| glasslog-kafka-1: Broker CPU, s/GB ÷ that of limit | at most 2 | 4.00 | no |",
		"| glasslog-kafka-1: Peak RSS of a node, MB | at most 64 | 64 | yes |",
	)
	if verdicts := strings.Count(text, "| at "); verdicts != 3 {
		t.Errorf("%d verdicts, so some on a peer or on what did not run:\n%s", verdicts, text)
	}
}

func TestOneFailedRoundLeavesNoFigure(t *testing.T) {
	results := tableFor(t, "-only throughput -systems kfake,glasslog-kafka-1 -rounds 2")
	results.rows[0].add(figures{rate: 123}, nil)
	results.rows[0].add(nil, errors.New("it fell over"))
	results.rows[1].add(figures{rate: 456}, nil)
	wantLines(t, results,
		"| kfake | FAILED | FAILED | FAILED | FAILED |",
		"kfake failed in 1 of 2 rounds, first with: it fell over",
		"| glasslog-kafka-1: Records/s ÷ that of kfake | at least 1 | FAILED | no |",
	)
}

func TestOneNeedlessElectionMissesTheTarget(t *testing.T) {
	results := tableFor(t, "-only elections -systems glasslog-kafka-3")
	for _, count := range []float64{0, 4, 0} {
		results.rows[0].add(figures{partitionElections: count}, nil)
	}
	wantLines(t, results, "| glasslog-kafka-3: Elections of partition leaders | at most 0 | 4 | no |")
}

func TestVariantsAreComparedWithinASystem(t *testing.T) {
	results := tableFor(t, "-only partitions")
	for i, took := range []float64{10, 130, 100, 500} {
		results.rows[i].add(figures{creationTime: took}, nil)
	}
	wantLines(t, results,
		"| glasslog-kafka-1, 4,000: Creation, ms ÷ that of 400 | at most 12 | 13.00 | no |",
		"| glasslog-kafka-3, 4,000: Creation, ms ÷ that of 400 | at most 12 | 5.00 | yes |",
	)
}
