package app

import (
	"fmt"
	"math"
	"slices"

	"github.com/glasslog/glasslog/internal/core/view"
)

// Lengths in pixels.
const (
	nodeHeight   = 46
	chipHeight   = 26 // of a controller, and of each of many clients
	chipGap      = 8
	leastChip    = 92
	margin       = 4 // for the rings around a node
	widestNode   = 148
	leastAbreast = 178 // for each node, if clients and brokers are to share a row
	leastInRow   = 104 // for each node of any row
	rowGap       = 38
	arcDepth     = 26
)

type point struct{ x, y float64 }

// crowds reports whether labels at the two points could overlap.
func (p point) crowds(other point) bool {
	const labelWidth, labelHeight = 80, 14
	return math.Abs(p.x-other.x) < labelWidth && math.Abs(p.y-other.y) < labelHeight
}

// box is a node's place: its centre and its size.
type box struct {
	point
	width, height float64
}

// layout is where each process is drawn.
type layout struct {
	boxes         map[string]box
	pitch         float64 // between neighbours in the brokers' row
	width, height int
	controllers   int
	crowded       bool // the clients are many, and drawn small
}

// arrange puts the controllers above the brokers, with producers to the left and consumers to
// the right or, where they do not fit there, below.
func arrange(processes []view.Process, width int) layout {
	named := func(role view.Role) (names []string) {
		for _, p := range processes {
			if p.Role == role {
				names = append(names, p.Name)
			}
		}
		return names
	}
	brokers, producers, consumers := named(view.Broker), named(view.Producer), named(view.Consumer)
	controllers, clients := named(view.Controller), slices.Concat(producers, consumers)
	l := layout{boxes: map[string]box{}, width: width, controllers: len(controllers)}
	perRow, top := max(1, width/leastInRow), margin
	for row := range slices.Chunk(controllers, perRow) {
		l.place(row, width, top, chipHeight)
		top += chipHeight + chipGap
	}
	top += 20 - chipGap

	rows := evenRows(brokers, perRow)
	// Equal flanks keep the brokers in place as clients come.
	switch flank := max(1, len(producers), len(consumers)); {
	case (len(brokers)+2*flank)*leastAbreast <= width:
		rows = [][]string{slices.Concat(make([]string, flank-len(producers)), producers, brokers, consumers, make([]string, flank-len(consumers)))}
	case len(clients) > perRow:
		l.crowded = true
	case len(clients) > 0:
		rows = append(rows, clients)
	}
	for i, row := range rows {
		if pitch := l.place(row, width, top, nodeHeight); i == 0 {
			l.pitch = pitch
		}
		top += nodeHeight + rowGap
	}
	if l.crowded {
		for _, row := range evenRows(clients, max(1, width/leastChip)) {
			l.place(row, width, top, chipHeight)
			top += chipHeight + chipGap
		}
	}
	l.height = top + 2
	return l
}

// evenRows shares names among as few rows as will hold them.
func evenRows(names []string, most int) [][]string {
	rows := max(1, (len(names)+most-1)/most)
	return slices.Collect(slices.Chunk(names, max(1, (len(names)+rows-1)/rows)))
}

func (l layout) place(row []string, width, top, height int) (pitch float64) {
	pitch = float64(width) / float64(max(1, len(row)))
	for i, name := range row {
		if name != "" {
			centre := point{pitch * (float64(i) + 0.5), float64(top + height/2)}
			l.boxes[name] = box{centre, min(widestNode, pitch-10), float64(height)}
		}
	}
	return pitch
}

// curve is a cubic Bézier curve.
type curve [4]point

// route is the way from one box to another, the same in both directions.
func (l layout) route(a, b box) curve {
	if a.y > b.y || a.y == b.y && a.x > b.x {
		c := l.route(b, a)
		return curve{c[3], c[2], c[1], c[0]}
	}
	if a.y < b.y {
		from, to := point{a.x, a.y + a.height/2}, point{b.x, b.y - b.height/2}
		middle := (from.y + to.y) / 2
		return curve{from, {from.x, middle}, {to.x, middle}, to}
	}
	const roomForALabel = 40
	from, to := point{a.x + a.width/2, a.y}, point{b.x - b.width/2, b.y}
	if b.x-a.x < 1.5*l.pitch && to.x-from.x >= roomForALabel {
		return curve{from, from, to, to}
	}
	from, to = point{a.x + a.width/8, a.y + a.height/2}, point{b.x - b.width/8, b.y + b.height/2}
	depth := from.y + arcDepth*min(1.8, 0.3+0.35*(b.x-a.x)/l.pitch)
	return curve{from, {from.x, depth}, {to.x, depth}, to}
}

func (c curve) at(t float64) point {
	u := 1 - t
	var p point
	for i, weight := range [4]float64{u * u * u, 3 * u * u * t, 3 * u * t * t, t * t * t} {
		p = point{p.x + weight*c[i].x, p.y + weight*c[i].y}
	}
	return p
}

func (c curve) String() string {
	return fmt.Sprintf("M%.0f %.0fC%.0f %.0f %.0f %.0f %.0f %.0f", c[0].x, c[0].y, c[1].x, c[1].y, c[2].x, c[2].y, c[3].x, c[3].y)
}
