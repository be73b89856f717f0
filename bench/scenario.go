package main

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
)

var scenarios = []*scenario{throughput, latency, memory, emptyStart, failover, elections, manyPartitions, neighbours}

// scenario is one experiment, and the table that it fills.
type scenario struct {
	name     string
	partOf   []string // other names by which -only selects it
	title    string
	rounds   int
	systems  []string          // those that run unless -systems names others
	suits    func(system) bool // those that can
	variants []variant         // each system runs once for each, if there are any
	measure  func(*trial) (figures, error)
	columns  []*column
	targets  []target
}

// variant is a case of a scenario, and the number that sets it apart.
type variant struct {
	name  string
	value int
}

func (s *scenario) names() []string { return append([]string{s.name}, s.partOf...) }

func scenarioNames() (names []string) {
	for _, s := range scenarios {
		names = append(names, s.names()...)
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// planRun returns the empty tables that the options ask for.
func planRun(o options) ([]*table, error) {
	if err := errors.Join(known("scenario", o.only, scenarioNames()), known("system", o.systems, systemNames())); err != nil {
		return nil, err
	}
	if o.kafka == "" && slices.Contains(o.systems, givenKafka) {
		return nil, errors.New("the system kafka needs -kafka HOST:PORT")
	}
	var plan []*table
	for _, s := range scenarios {
		if o.only != nil && !slices.ContainsFunc(s.names(), func(name string) bool { return slices.Contains(o.only, name) }) {
			continue
		}
		if rows := s.planRows(o); rows != nil {
			plan = append(plan, &table{scenario: s, rounds: cmp.Or(o.rounds, s.rounds), rows: rows})
		}
	}
	if plan == nil {
		return nil, errors.New("none of these systems can run any of these scenarios")
	}
	return plan, nil
}

func (s *scenario) planRows(o options) (rows []*row) {
	wanted, variants := o.systems, s.variants
	if wanted == nil {
		wanted = s.systems
	}
	if variants == nil {
		variants = []variant{{}}
	}
	for _, sys := range systems {
		if !slices.Contains(wanted, sys.name) || !s.suits(sys) || sys.name == givenKafka && o.kafka == "" {
			continue
		}
		for _, v := range variants {
			rows = append(rows, &row{system: sys, variant: v})
		}
	}
	return rows
}

func known(kind string, given, all []string) error {
	for _, name := range given {
		if !slices.Contains(all, name) {
			return fmt.Errorf("there is no %s %q: choose from %s", kind, name, strings.Join(all, ", "))
		}
	}
	return nil
}
