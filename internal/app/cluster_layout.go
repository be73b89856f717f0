package app

import (
	"fmt"
	"math"
	"slices"

	"github.com/glasslog/glasslog/internal/core/view"
)

// Lengths in pixels.
const (
	nodeHeight      = 40
	chipHeight      = 24 // of a controller, and of each of many clients
	chipGap         = 8
	leastChip       = 92
	widestNode      = 148
	wordyNode       = 124 // from this width a node has its state in full
	labelGap        = 40  // between neighbours, if a straight link is to have its label
	leastAbreast    = 150 // for each node, if clients and brokers are to share a row
	leastInRow      = 104 // for each node of any row
	controllerPitch = 156
	arcDepth        = 22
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
	column        int // in its row
}

// layout is where each process is drawn.
type layout struct {
	boxes         map[string]box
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
	perRow, top := max(1, width/leastInRow), 1
	for row := range slices.Chunk(controllers, perRow) {
		l.place(row, min(width, len(row)*controllerPitch), top, chipHeight)
		top += chipHeight + chipGap
	}
	if top += chipGap; len(controllers) > 2 {
		top += chipGap + chipGap/2 // for the arc that passes under the middle one
	}

	rows := evenRows(brokers, perRow)
	// Equal flanks keep the brokers in place as clients come.
	switch flank := max(1, len(producers), len(consumers)); {
	case (len(brokers)+2*flank)*leastAbreast <= width:
		rows, clients = [][]string{slices.Concat(make([]string, flank-len(producers)), producers, brokers, consumers, make([]string, flank-len(consumers)))}, nil
	case len(clients) > perRow:
		l.crowded = true
	}
	for _, row := range rows {
		l.place(row, width, top, nodeHeight)
		top += nodeHeight + int(sag(len(row)-1)*3/4) + chipGap // a curve reaches 3/4 of its control points' depth
	}
	const faultLabel = 10 // under an arc
	switch top += faultLabel; {
	case l.crowded:
		for _, row := range evenRows(clients, max(1, width/leastChip)) {
			l.place(row, width, top, chipHeight)
			top += chipHeight + chipGap
		}
	case len(clients) > 0:
		l.place(clients, min(width, len(clients)*2*widestNode), top, nodeHeight)
		top += nodeHeight + chipGap
	}
	l.height = top
	return l
}

// sag is the depth of the arc between two nodes of a row that are so many places apart.
func sag(places int) float64 { return arcDepth * min(1.9, 0.5+0.3*float64(places)) }

// evenRows shares names among as few rows as will hold them.
func evenRows(names []string, most int) [][]string {
	rows := max(1, (len(names)+most-1)/most)
	return slices.Collect(slices.Chunk(names, max(1, (len(names)+rows-1)/rows)))
}

// place spreads a row over the middle span of the map. An empty name keeps a place free.
func (l layout) place(row []string, span, top, height int) {
	pitch := float64(span) / float64(max(1, len(row)))
	width := min(widestNode, pitch-10)
	if pitch >= leastAbreast {
		width = min(widestNode, pitch-labelGap)
	}
	for i, name := range row {
		if name != "" {
			centre := point{float64(l.width-span)/2 + pitch*(float64(i)+0.5), float64(top + height/2)}
			l.boxes[name] = box{centre, width, float64(height), i}
		}
	}
}

// curve is a cubic Bézier curve.
type curve [4]point

// route is the way from one box to another, the same in both directions.
func route(a, b box) curve {
	if a.y > b.y || a.y == b.y && a.x > b.x {
		c := route(b, a)
		return curve{c[3], c[2], c[1], c[0]}
	}
	if a.y < b.y {
		from, to := point{a.x, a.y + a.height/2}, point{b.x, b.y - b.height/2}
		middle := (from.y + to.y) / 2
		return curve{from, {from.x, middle}, {to.x, middle}, to}
	}
	from, to := point{a.x + a.width/2, a.y}, point{b.x - b.width/2, b.y}
	if b.column-a.column == 1 && to.x-from.x >= labelGap-1 {
		return curve{from, from, to, to}
	}
	from, to = point{a.x + a.width/8, a.y + a.height/2}, point{b.x - b.width/8, b.y + b.height/2}
	depth := from.y + sag(b.column-a.column)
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

// arrowhead is the path of a triangle that lies on the curve and points along it.
func (c curve) arrowhead(t float64) string {
	const size = 4
	at, ahead := c.at(t), c.at(t+0.01)
	dy, dx := math.Sincos(math.Atan2(ahead.y-at.y, ahead.x-at.x))
	dx, dy = dx*size, dy*size
	return fmt.Sprintf("M%.1f %.1fL%.1f %.1f %.1f %.1fz", at.x+dx, at.y+dy, at.x-dx-dy, at.y-dy+dx, at.x-dx+dy, at.y-dy-dx)
}
