package app

import (
	"strconv"
	"strings"
	"unicode"

	"github.com/glasslog/glasslog/internal/core/record"
	"github.com/glasslog/glasslog/internal/core/view"
)

// Lengths in pixels, which agree with stage.css.
const (
	labelWidth   = 200 // beside a row
	stackedBelow = 440 // the width under which labels go above their rows
	snugBelow    = 800
	roomySlot    = 52
	snugSlot     = 38
	stackedSlot  = 28
	letterWidth  = 7 // in a cell
	legendFrom   = 780
)

const (
	longestCaption = 14  // the most letters that a cell widens for
	zoomFactor     = 4   // from one zoom to the next
	stripSteps     = 100 // of the slider over a whole log, as a browser has by default
)

// The ways to move a lens.
const (
	toStart  = "start"
	pageBack = "back"
	pageOn   = "on"
	toEnd    = "end"
	zoomOut  = "out"
	zoomIn   = "in"
)

// lens is the part of a log that the learner looks at. The zero value follows the end, closely.
type lens struct {
	pinned bool
	from   record.Offset
	zoom   int // how many steps out
}

func (l lens) start() record.Offset {
	if l.pinned {
		return l.from
	}
	return view.Tail
}

// ruler is the offsets that a partition's rows share. At the log end it has an empty one more, so
// that a high watermark there has a place.
type ruler struct {
	start, end record.Offset // of the whole log
	from       record.Offset
	slots      int64
	closest    int64 // slots at zoom 0
	zoom       int
	pixels     int
	cells      bool // records are wide enough to draw one by one
	stacked    bool
	legend     bool
}

// extent is the offsets that any replica holds.
func extent(p view.Partition) (start, end record.Offset) {
	for i, r := range p.Replicas {
		if i == 0 || r.Start < start {
			start = r.Start
		}
		end = max(end, r.End)
	}
	return start, end
}

func room(width int) (pixels, slot int) {
	switch {
	case width < stackedBelow:
		return width, stackedSlot
	case width < snugBelow:
		return width - labelWidth, snugSlot
	}
	return width - labelWidth, roomySlot
}

// mostSlots is the most offsets that a card of this width can show with their keys.
func mostSlots(width int) int {
	pixels, slot := room(width)
	return max(2, pixels/slot)
}

// mostCells is the most that it can show one by one.
func mostCells(width int) int { return zoomFactor * mostSlots(width) }

func newRuler(p view.Partition, width int, through lens) ruler {
	pixels, slot := room(width)
	r := ruler{pixels: pixels, closest: int64(mostSlots(width)), stacked: width < stackedBelow, legend: width >= legendFrom}
	r.start, r.end = extent(p)
	r.slots, r.zoom = r.slotsAt(through.zoom)
	// Cells widen to show whole keys while every record still fits.
	longest := 0
	for _, replica := range p.Replicas {
		for _, stored := range replica.Records {
			longest = max(longest, columns(stored.Key))
		}
	}
	if wanted := (min(longest, longestCaption) + 2) * letterWidth; wanted > slot && r.zoom == 0 {
		r.slots = min(r.slots, max(2, int64(pixels/wanted), r.length()))
	}
	r.cells = r.slots <= int64(mostCells(width))
	r.from = r.lastFrom(r.slots)
	if through.pinned {
		r.from = min(r.from, max(r.start, through.from))
	}
	return r
}

// length is the slots that the whole log needs.
func (r ruler) length() int64 { return int64(r.end-r.start) + 1 }

// slotsAt gives the offsets on show at a zoom, and the zoom itself, which stops at the whole log.
func (r ruler) slotsAt(zoom int) (slots int64, reached int) {
	for slots = r.closest; reached < zoom && slots < r.length(); reached++ {
		slots = min(slots*zoomFactor, r.length())
	}
	return slots, reached
}

func (r ruler) lastFrom(slots int64) record.Offset { return max(r.start, r.end-record.Offset(slots-1)) }

func (r ruler) until() record.Offset { return r.from + record.Offset(r.slots) }

func (r ruler) shows(offset record.Offset) bool { return offset >= r.from && offset < r.until() }

func (r ruler) atEnd() bool { return r.from == r.lastFrom(r.slots) }

// lensAt begins at an offset, or follows the end if it would show it.
func (r ruler) lensAt(from record.Offset, zoom int) lens {
	slots, zoom := r.slotsAt(zoom)
	if from = max(from, r.start); from >= r.lastFrom(slots) {
		return lens{zoom: zoom}
	}
	return lens{pinned: true, from: from, zoom: zoom}
}

func (r ruler) around(offset record.Offset, zoom int) lens {
	slots, _ := r.slotsAt(zoom)
	return r.lensAt(offset-record.Offset(slots/2), zoom)
}

func (r ruler) moved(move string) lens {
	page := record.Offset(max(1, r.slots-1))
	zoom := r.zoom
	switch move {
	case toStart:
		return r.lensAt(r.start, zoom)
	case pageBack:
		return r.lensAt(r.from-page, zoom)
	case pageOn:
		return r.lensAt(r.from+page, zoom)
	case toEnd:
		return lens{zoom: zoom}
	case zoomOut:
		zoom++
	case zoomIn:
		zoom = max(0, zoom-1)
	}
	if r.atEnd() {
		return r.lensAt(r.end, zoom)
	}
	return r.around(r.from+record.Offset(r.slots/2), zoom)
}

// step is where the slider stands.
func (r ruler) step() int64 {
	if travel := int64(r.lastFrom(r.slots) - r.start); travel > 0 {
		return int64(r.from-r.start) * stripSteps / travel
	}
	return stripSteps
}

// slid goes where the slider has been put. The least move of it is at least one offset.
func (r ruler) slid(step int) lens {
	from := r.start + (r.lastFrom(r.slots)-r.start)*record.Offset(step)/stripSteps
	if int64(step) > r.step() {
		from = max(from, r.from+1)
	}
	return r.lensAt(from, r.zoom)
}

// whole is the ruler of the strip.
func (r ruler) whole() ruler {
	r.from, r.slots = r.start, r.length()
	return r
}

// x is the place of the boundary before an offset, or the edge beyond which it lies.
func (r ruler) x(offset record.Offset) int {
	return 1 + int(min(max(int64(offset-r.from), 0), r.slots)*int64(r.pixels-2)/r.slots)
}

func (r ruler) slotWidth() int { return int(int64(r.pixels) / r.slots) }

func (r ruler) letters() int { return max(3, r.slotWidth()/letterWidth-2) }

// every is the round distance between printed offsets at which they do not touch.
func (r ruler) every() record.Offset {
	needs := int64(len(strconv.FormatInt(int64(r.until()), 10))+1) * letterWidth
	if r.slotWidth() < stackedSlot {
		needs *= 2
	}
	for power := int64(1); ; power *= 10 {
		for _, round := range []int64{1, 2, 5} {
			if step := round * power; step*int64(r.pixels) >= needs*r.slots && step*r.closest >= r.slots {
				return record.Offset(step)
			}
		}
	}
}

// caption is what fits in a cell of its key or, for a record without one, of its value.
func (r ruler) caption(stored view.Record) string {
	text := stored.Key
	if !stored.HasKey {
		text = strings.TrimRight(stored.Value, ".…") // the padding of --size
	}
	text = strings.Map(func(c rune) rune {
		if unicode.IsControl(c) {
			return '·'
		}
		return c
	}, text)
	// "checkout-10" is better cut to "…10" than to "…t-10".
	if cut := strings.LastIndexByte(text, '-'); cut >= 0 && columns(text) > r.letters() && cut+1 < len(text) {
		if tail := text[cut+1:]; columns(tail) <= r.letters() {
			return only(columns(tail) < r.letters(), "…") + tail
		}
	}
	return shorten(text, r.letters())
}

// tag is a text that belongs at a place of the ruler.
type tag struct {
	text, class string
	x           int // its middle, until spread makes it its left edge
}

func textWidth(text string) int { return columns(text)*27/4 + 4 }

// spread moves tags, which are in order, apart and inside the ruler.
func (r ruler) spread(tags []tag) []tag {
	const gap = 6
	edge := 0
	for i := range tags {
		width := textWidth(tags[i].text)
		tags[i].x = max(edge, tags[i].x-width/2)
		edge = tags[i].x + width + gap
	}
	edge = r.pixels
	for i := len(tags) - 1; i >= 0; i-- {
		tags[i].x = min(tags[i].x, edge-textWidth(tags[i].text))
		edge = tags[i].x - gap
	}
	return tags
}

// tagAt names an offset, with an arrow if it is out of sight.
func (r ruler) tagAt(offset record.Offset, text, class string) tag {
	if offset < r.from {
		text = "← " + text
	} else if offset > r.until() {
		text += " →"
	}
	return tag{text, class, r.x(offset)}
}
