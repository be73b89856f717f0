package main

import (
	"fmt"
	"io"
	"strconv"
	"strings"
)

type column struct {
	heading  string
	decimals int
}

// figures is what one trial measured. A column that does not apply to its system is absent.
type figures map[*column]float64

// table is a scenario's results.
type table struct {
	*scenario
	rounds int
	rows   []*row
}

type row struct {
	system   system
	variant  variant
	rounds   []figures
	failures []error
}

func (r *row) String() string { return strings.TrimSuffix(r.system.name+", "+r.variant.name, ", ") }

func (r *row) add(measured figures, err error) {
	if err != nil {
		r.failures = append(r.failures, err)
	} else {
		r.rounds = append(r.rounds, measured)
	}
}

// spread has no figure for a row that failed even once: the rounds that were left would flatter it.
func (r *row) spread(c *column) (spread, bool) {
	var values []float64
	for _, measured := range r.rounds {
		if value, ok := measured[c]; ok {
			values = append(values, value)
		}
	}
	if values == nil || r.failures != nil {
		return spread{}, false
	}
	return spreadOf(values), true
}

func (r *row) cell(c *column) string {
	s, ok := r.spread(c)
	switch {
	case r.failures != nil:
		return "FAILED"
	case !ok:
		return ""
	case len(r.rounds) == 1:
		return c.format(s.median)
	}
	return fmt.Sprintf("%s (%s–%s)", c.format(s.median), c.format(s.min), c.format(s.max))
}

func (c *column) format(value float64) string {
	text := strconv.FormatFloat(value, 'f', c.decimals, 64)
	whole, _, _ := strings.Cut(text, ".")
	for i := len(whole) - 3; i > 0; i -= 3 {
		text = text[:i] + "," + text[i:]
	}
	return text
}

// describe puts one trial's figures on a line.
func (t *table) describe(measured figures) string {
	var parts []string
	for _, c := range t.columns {
		if value, ok := measured[c]; ok {
			parts = append(parts, c.heading+" = "+c.format(value))
		}
	}
	return strings.Join(parts, "; ")
}

func (t *table) print(w io.Writer) {
	fmt.Fprintf(w, "\n## %s\n\nRounds: %d.\n", t.title, t.rounds)
	headings := []string{"System"}
	for _, c := range t.columns {
		headings = append(headings, c.heading)
	}
	var lines [][]string
	for _, r := range t.rows {
		cells := []string{r.String()}
		for _, c := range t.columns {
			cells = append(cells, r.cell(c))
		}
		lines = append(lines, cells)
	}
	printMarkdown(w, headings, lines)
	for _, r := range t.rows {
		if r.failures != nil {
			cause := strings.ReplaceAll(r.failures[0].Error(), "\n", "; ")
			fmt.Fprintf(w, "\n%s failed in %d of %d rounds, first with: %s\n", r, len(r.failures), t.rounds, cause)
		}
	}
	printMarkdown(w, []string{"Target", "Bound", "Measured", "Met"}, t.verdicts())
}

func printMarkdown(w io.Writer, headings []string, lines [][]string) {
	if lines == nil {
		return
	}
	fmt.Fprintf(w, "\n| %s |\n|%s\n", strings.Join(headings, " | "), strings.Repeat("---|", len(headings)))
	for _, cells := range lines {
		fmt.Fprintf(w, "| %s |\n", strings.Join(cells, " | "))
	}
}
