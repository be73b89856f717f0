package app

import (
	"strconv"
	"strings"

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
	letterWidth  = 7   // in a cell
	noteWidth    = 210 // the longest note after a row
	legendFrom   = 600
)

// longestCaption is the most letters that a cell widens for.
const longestCaption = 14

// ruler is the offsets that a partition's rows share: the last that fit, and an empty one
// after them, so that a high watermark at the log end has a place.
type ruler struct {
	From      record.Offset
	Slots     int
	SlotWidth int
	Stacked   bool
	Legend    bool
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

// mostSlots is the most offsets that a card of this width can show.
func mostSlots(width int) int {
	pixels, slot := room(width)
	return max(2, pixels/slot)
}

func newRuler(p view.Partition, width int) ruler {
	start, end := extent(p)
	pixels, slot := room(width)
	// Cells widen to show whole keys while every record still fits.
	longest := 0
	for _, replica := range p.Replicas {
		for _, r := range replica.Records {
			longest = max(longest, columns(r.Key))
		}
	}
	wanted := (min(longest, longestCaption) + 2) * letterWidth
	slots := mostSlots(width)
	if wanted > slot {
		slots = min(slots, max(2, pixels/wanted, int(min(end-start, record.Offset(slots)))+1))
	}
	return ruler{
		From:      max(start, end-record.Offset(slots-1)),
		Slots:     slots,
		SlotWidth: pixels / slots,
		Stacked:   width < stackedBelow,
		Legend:    width >= legendFrom || width < stackedBelow,
	}
}

func (r ruler) until() record.Offset { return r.From + record.Offset(r.Slots) }

func (r ruler) letters() int { return max(3, r.SlotWidth/letterWidth-2) }

// numbers reports whether an offset is printed. Long numbers leave out their neighbours.
func (r ruler) numbers(offset record.Offset) bool {
	every := (len(strconv.FormatInt(int64(r.until()), 10))+1)*letterWidth/max(1, r.SlotWidth+1) + 1
	return offset%record.Offset(every) == 0
}

// lean is the side on which a label at an offset has room.
func (r ruler) lean(offset record.Offset) string {
	if int(offset-r.From) > r.Slots/2 {
		return "left"
	}
	return "right"
}

// caption is what fits in a cell of its key or, for a record without one, of its value.
func (r ruler) caption(stored view.Record) string {
	text := stored.Key
	if !stored.HasKey {
		text = stored.Value
	}
	// "checkout-10" is better cut to "…10" than to "…t-10".
	if cut := strings.LastIndexByte(text, '-'); cut >= 0 && columns(text) > r.letters() && cut+1 < len(text) {
		if tail := text[cut+1:]; columns(tail) <= r.letters() {
			return only(columns(tail) < r.letters(), "…") + tail
		}
	}
	return shorten(text, r.letters())
}
