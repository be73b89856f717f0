package main

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"strings"

	"github.com/glasslog/glasslog/internal/core/sim"
	"github.com/glasslog/glasslog/internal/share"
	"github.com/glasslog/glasslog/internal/swarm"
)

// maxViolations ends a hunt, since one bug tends to fail many seeds and each takes a while to shrink.
const maxViolations = 5

// foundViolation is a violation as it is printed.
type foundViolation struct {
	Seed   uint64 `json:"seed"`
	Rule   string `json:"rule"`
	Detail string `json:"detail"`
	Script string `json:"script"`
	Link   string `json:"link"`
}

// hunt runs a swarm. Ctrl-C ends it early, with the report so far.
func hunt(first, count uint64, asJSON bool) error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	report := swarm.Run(ctx, swarm.Options{First: first, Count: count, MaxViolations: maxViolations})
	found := []foundViolation{}
	for _, v := range report.Violations {
		run := share.Run{Seed: v.Seed, Script: v.Script(), Engine: sim.Version}
		found = append(found, foundViolation{v.Seed, v.Kind, v.Detail, run.File(), "http://127.0.0.1:8080/sandbox/#" + run.Fragment()})
	}
	if asJSON {
		if err := printJSON(map[string]any{
			"seeds": report.Seeds, "confirmed": report.Confirmed, "excused": report.Excused, "branches": report.Branches, "violations": found,
		}); err != nil {
			return err
		}
	} else {
		fmt.Print(describeHunt(report, found))
	}
	switch {
	case len(found) > 0:
		return exit{1, fmt.Errorf("seed %d breaks the rule %s", found[0].Seed, found[0].Rule)}
	case uint64(report.Seeds) < count:
		return exit{1, fmt.Errorf("interrupted after %d of %d seeds", report.Seeds, count)}
	}
	return nil
}

func describeHunt(report swarm.Report, found []foundViolation) string {
	var text strings.Builder
	for _, v := range found {
		fmt.Fprintf(&text, "Seed %d breaks the rule %s: %s\n\n%s\nWith glasslog learn running, open %s\n\n", v.Seed, v.Rule, v.Detail, v.Script, v.Link)
	}
	fmt.Fprintln(&text, "Seeds in which:")
	for _, b := range report.Branches {
		fmt.Fprintf(&text, "%8d  %s\n", b.Seeds, b.Name)
	}
	fmt.Fprintf(&text, "%8d  the faults and settings excused a loss\n", report.Excused)
	fmt.Fprintf(&text, "%d records confirmed\n%d seeds, %d violations\n", report.Confirmed, report.Seeds, len(found))
	return text.String()
}
