package app

import (
	"hash/crc32"
	"slices"
	"strconv"
	"strings"

	"github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/glasslog/glasslog/internal/app/words"
	"github.com/glasslog/glasslog/internal/core/record"
	"github.com/glasslog/glasslog/internal/core/view"
)

const keyColours = 6 // the classes key0 to key5

// detailed is the offsets of a replica that are drawn record by record.
func (c partitionCard) detailed(r view.Replica) (from, until record.Offset) {
	from, until = max(r.Start, c.p.From, c.ruler.from), min(r.End-r.Unread, c.p.Until, c.ruler.until())
	if !c.ruler.cells || from >= until {
		return r.End, r.End
	}
	return from, until
}

// withoutCells draws the gaps that compaction has left, and a bar where the records are too small
// to draw or not in the picture.
func (c partitionCard) withoutCells(r view.Replica) []app.UI {
	ruler, watermark := c.ruler, c.p.HighWatermark
	from, until := c.detailed(r)
	var marks []app.UI
	for _, bar := range [][2]record.Offset{{r.Start, from}, {until, r.End}} {
		cleaned := min(bar[1], r.Cleaned)
		marks = append(marks,
			ruler.stretch("bar", bar[0], min(bar[1], watermark), cellTop, cellHeight),
			ruler.stretch("bar unreplicated", max(bar[0], watermark), bar[1], cellTop, cellHeight),
			ruler.stretch("gap", bar[0], cleaned, cellTop, cellHeight),
			ruler.inscribe("", bar[0], cleaned, 22, c.l.Say(words.CompactedGap)))
	}
	gap := func(to record.Offset) {
		if from < to {
			marks = append(marks, ruler.stretch("gap", from, to, cellTop+1, cellHeight-2), ruler.inscribe("", from, to, 22, c.l.Say(words.CompactedGap)))
		}
	}
	for _, stored := range r.Records {
		if stored.Offset >= from && stored.Offset < until {
			gap(stored.Offset)
			from = stored.Offset + 1
		}
	}
	gap(until)
	return slices.DeleteFunc(marks, func(mark app.UI) bool { return mark == nil })
}

func (c partitionCard) cells(r view.Replica) []app.UI {
	from, until := c.detailed(r)
	var cells []app.UI
	for _, stored := range r.Records {
		if stored.Offset >= from && stored.Offset < until {
			cells = append(cells, c.cell(stored))
		}
	}
	return cells
}

// fate is the class and the word for what is special about a record, if anything.
func fate(r view.Record) (string, words.Phrase) {
	switch {
	case r.Lost:
		return "lost", words.Lost
	case r.Marker && r.Aborted:
		return "marker", words.AbortMarker
	case r.Marker:
		return "marker", words.CommitMarker
	case r.Aborted:
		return "aborted", words.RecordAborted
	case r.Open:
		return "open", words.RecordOpen
	case r.Duplicated:
		return "duplicate", words.RecordDuplicated
	case r.Tombstone:
		return "tombstone", words.RecordTombstone
	}
	return "", words.Phrase{}
}

func (c partitionCard) cell(r view.Record) app.UI {
	ruler := c.ruler
	class, caption := "cell keyless ", ruler.caption(r)
	switch {
	case r.Marker && r.Aborted:
		caption = "✕"
	case r.Marker:
		caption = "✓"
	case r.HasKey:
		class = "cell key" + strconv.Itoa(int(crc32.ChecksumIEEE([]byte(r.Key))%keyColours)) + " "
	}
	special, word := fate(r)
	class += special + only(r.Offset >= c.p.HighWatermark, " unreplicated") + only(c.selected != nil && c.selected.Matches(c.p.TopicPartition, r), " selected")
	inset := min(3, ruler.slotWidth()/8)
	x, width := ruler.x(r.Offset)+inset, ruler.x(r.Offset+1)-ruler.x(r.Offset)-2*inset
	parts := []app.UI{svg("rect", "", "x", x, "y", cellTop, "width", width, "height", cellHeight)}
	text := func(class string, y int, text string) {
		parts = append(parts, svg("text", class, "x", x+width/2, "y", y).Text(text))
	}
	switch under := c.l.Say(word); {
	case ruler.slotWidth() < stackedSlot:
		if special != "" {
			text("fate", 22, fateSigns[special])
		}
	case special == "":
		text("caption", 22, caption)
	default:
		if columns(under)*11/2 > width {
			under = fateSigns[special]
		}
		text("caption", 17, caption)
		text("fate", 28, under)
	}
	cell := svg("g", class).Body(parts...)
	if c.live {
		cell.Attr("data-do", "pick").Attr("data-on", strconv.FormatInt(int64(r.Offset), 10))
	}
	return cell
}

// fateSigns stand in for words that do not fit.
var fateSigns = map[string]string{"lost": "!", "marker": "◆", "aborted": "✕", "open": "…", "duplicate": "=", "tombstone": "∅"}

// recordRemarks lists in words what a cell shows by its looks.
func recordRemarks(l words.Language, p view.Partition, r view.Record) string {
	var remarks []string
	if special, word := fate(r); special != "" {
		remarks = append(remarks, l.Say(word))
	}
	if r.Offset >= p.HighWatermark {
		remarks = append(remarks, l.Say(words.AboveWatermark))
	}
	return strings.Join(remarks, ", ")
}

func quotedOrNull(text string, present bool) string {
	if !present {
		return "null"
	}
	return strconv.Quote(text)
}

func describeRecord(l words.Language, p view.Partition, r view.Record) string {
	text := l.Say(words.RecordInFull, r.Offset, r.Epoch, quotedOrNull(r.Key, r.HasKey), quotedOrNull(r.Value, !r.Tombstone && !r.Marker))
	return strings.TrimSuffix(text+", "+recordRemarks(l, p, r), ", ")
}
