package main

import (
	"cmp"
	"fmt"
	"slices"
)

// target bounds a median of glasslog's, or its ratio to another.
type target struct {
	of              *column
	system, variant string // empty for each one that ran
	over            *base
	atLeast         bool // otherwise at most
	bound           float64
	everyRound      bool // the highest figure counts, not the median
}

// base is what a figure is divided by. What is left empty is the same as for that figure.
type base struct {
	of              *column
	system, variant string
}

// verdicts has a line for each target and row, unless what they need was not run.
func (t *table) verdicts() (lines [][]string) {
	for _, goal := range t.targets {
		for _, r := range t.rows {
			if r.system.kind != glasslogKind || cmp.Or(goal.system, r.system.name) != r.system.name || cmp.Or(goal.variant, r.variant.name) != r.variant.name {
				continue
			}
			if line := t.judge(goal, r); line != nil {
				lines = append(lines, line)
			}
		}
	}
	return lines
}

func (t *table) judge(goal target, r *row) []string {
	name, unit, failed := fmt.Sprintf("%s: %s", r, goal.of.heading), goal.of, r.failures != nil
	figure, measured := r.spread(goal.of)
	value := figure.median
	if goal.everyRound {
		value = figure.max
	}
	if over := goal.over; over != nil {
		i := slices.IndexFunc(t.rows, func(other *row) bool {
			return other.system.name == cmp.Or(over.system, r.system.name) && other.variant.name == cmp.Or(over.variant, r.variant.name)
		})
		if i < 0 {
			return nil
		}
		divisor, ok := t.rows[i].spread(cmp.Or(over.of, goal.of))
		value, measured, failed = value/divisor.median, measured && ok, failed || t.rows[i].failures != nil
		if unit = (&column{decimals: 2}); over.of != nil {
			name += " ÷ " + over.of.heading
		} else {
			name += " ÷ that of " + cmp.Or(over.system, over.variant)
		}
	}
	bound, met := "at most ", value <= goal.bound
	if goal.atLeast {
		bound, met = "at least ", value >= goal.bound
	}
	bound += fmt.Sprint(goal.bound)
	switch {
	case failed:
		return []string{name, bound, "FAILED", "no"}
	case !measured:
		return nil
	case met:
		return []string{name, bound, unit.format(value), "yes"}
	}
	return []string{name, bound, unit.format(value), "no"}
}
