package shell

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// heading is a column's title and its least width.
type heading struct {
	title string
	width int
}

// grid is a table as Kafka's tools print it: left-aligned, with a dash in an empty cell.
type grid struct {
	widths []int
	rows   [][]string
}

func newGrid(headings ...heading) *grid {
	g := &grid{rows: [][]string{nil}}
	for _, h := range headings {
		g.widths, g.rows[0] = append(g.widths, h.width), append(g.rows[0], h.title)
	}
	return g
}

func (g *grid) add(cells ...any) {
	row := make([]string, len(cells))
	for i, cell := range cells {
		if row[i] = cmp.Or(printable(fmt.Sprint(cell)), "-"); i < len(cells)-1 {
			g.widths[i] = max(g.widths[i], utf8.RuneCountInString(row[i]))
		}
	}
	g.rows = append(g.rows, row)
}

func (g *grid) isEmpty() bool { return len(g.rows) == 1 }

// without leaves out the column that has a title.
func (g *grid) without(title string) {
	at := slices.Index(g.rows[0], title)
	g.widths = slices.Delete(g.widths, at, at+1)
	for i, row := range g.rows {
		g.rows[i] = slices.Delete(row, at, at+1)
	}
}

func (g *grid) String() string {
	var out strings.Builder
	for _, row := range g.rows {
		for i, cell := range row {
			if i > 0 {
				out.WriteByte(' ')
			}
			fmt.Fprintf(&out, "%-*s", g.widths[i], cell)
		}
		out.WriteByte('\n')
	}
	return out.String()
}

// printable quotes a name that some client chose, if it could forge a row or steer a terminal.
func printable(name string) string {
	if strings.ContainsFunc(name, unicode.IsControl) || !utf8.ValidString(name) {
		return strconv.Quote(name)
	}
	return name
}
