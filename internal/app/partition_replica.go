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

// A replica's lane from top to bottom, in pixels.
const (
	cellTop, cellHeight   = 4, 30
	epochTop, epochHeight = 36, 11
	syncedTop             = 48
	laneHeight            = 53
)

func (c partitionCard) replica(r view.Replica) app.UI {
	l, p, ruler := c.l, c.p, c.ruler
	process, _ := processNamed(c.cluster, brokerName(r.Broker))
	var bands []app.UI
	for _, e := range epochSpans(r, ruler) {
		number := strconv.Itoa(int(e.epoch))
		bands = append(bands, ruler.stretch(only(e.odd, "odd ")+"epoch", e.from, e.until, epochTop, epochHeight),
			ruler.inscribe("epoch-number", e.from, e.until, epochTop+9, l.Say(words.Epoch, e.epoch), number))
	}
	marks := []app.UI{
		svg("g", "").Body(c.cells(r)...),
		svg("g", "").Body(c.withoutCells(r)...),
		svg("g", "").Body(bands...),
		ruler.stretch("synced", r.Start, r.Synced, syncedTop, 3),
		ruler.mark("log-end", r.End, cellTop, "h3v43h-3"),
		c.watermark(0, laneHeight),
	}
	if r.Start > 0 {
		marks = append(marks, ruler.mark("log-end", r.Start, cellTop, "m3 0h-3v43h3"))
	}
	if r.Broker != p.Leader {
		marks = append(marks, ruler.mark("own-watermark", r.HighWatermark, 7, "l-5 -7h10z"))
	}
	who := append(append([]app.UI{app.Strong().Text(l.Say(words.Broker, r.Broker))}, replicaBadges(l, p, r, process)...),
		span("figures", l.Say(words.ReplicaFigures, r.End, r.HighWatermark)).Aria("hidden", true),
		unseen(l.Say(words.ReplicaInWords, r.End, r.HighWatermark, r.Synced)))
	if note, tone := replicaNote(l, p, r); note != "" {
		if x := ruler.x(r.End) + 10; x+textWidth(note) <= ruler.pixels {
			marks, who = append(marks, svg("text", "remark "+string(tone), "x", x, "y", 24).Text(note)), append(who, unseen(note))
		} else {
			who = append(who, span("remark "+string(tone), note))
		}
	}
	return c.lane(only(isDown(process.State), "down"), laneHeight, who, marks).DataSet("broker", r.Broker)
}

func replicaBadges(l words.Language, p view.Partition, r view.Replica, process view.Process) []app.UI {
	var badges []app.UI
	add := func(class, text string) { badges = append(badges, span("badge "+class, text)) }
	inISR := slices.Contains(p.ISR, r.Broker)
	switch {
	case isDown(process.State):
		add("failure", l.Say(words.Down))
	case process.State == view.Frozen:
		add("frozen", l.State(process.State))
	case process.Isolated:
		add("risk", l.Say(words.Isolated))
	case !inISR && leaderOf(p) != nil:
		add("risk", l.Say(words.Lagging))
	}
	if r.Broker == p.Leader {
		add("leader", l.Say(words.Leader))
	}
	if inISR {
		add("", "ISR")
	}
	if slices.Contains(p.ELR, r.Broker) {
		add("risk", "ELR")
	}
	return badges
}

// replicaNote says what is special about a replica, if anything.
func replicaNote(l words.Language, p view.Partition, r view.Replica) (string, words.Tone) {
	leader := leaderOf(p)
	switch {
	case slices.ContainsFunc(r.Records, func(stored view.Record) bool { return stored.Lost }):
		return l.Say(words.LostHere), words.Failure
	case leader != nil && slices.Contains(p.ISR, r.Broker) && r.End <= p.HighWatermark && p.HighWatermark < leader.End:
		return l.Say(words.HoldsBack), words.Risk
	case r.End == r.Start:
		return l.Say(words.EmptyLog), words.Plain
	case leader != nil && !slices.Contains(p.ISR, r.Broker) && r.End < leader.End:
		return l.Say(words.BehindLeader, leader.End-r.End), words.Plain
	}
	return "", words.Plain
}

type epochSpan struct {
	epoch       record.Epoch
	from, until record.Offset
	odd         bool // in the order of the log, so that neighbours differ
}

// epochSpans lists the epochs of a replica that have records in sight.
func epochSpans(r view.Replica, in ruler) []epochSpan {
	var spans []epochSpan
	odd := true
	for i, e := range r.Epochs {
		from, until := max(e.Start, r.Start), r.End
		if i+1 < len(r.Epochs) {
			until = min(until, r.Epochs[i+1].Start)
		}
		if from >= until {
			continue
		}
		if odd = !odd; until > in.from && from < in.until() {
			spans = append(spans, epochSpan{e.Epoch, from, until, odd})
		}
	}
	return spans
}

// detailed is the offsets of a replica that are drawn record by record.
func (c partitionCard) detailed(r view.Replica) (from, until record.Offset) {
	from, until = max(r.Start, c.p.From, c.ruler.from), min(r.End, c.p.Until, c.ruler.until())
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
			ruler.inscribe("", bar[0], cleaned, 23, c.l.Say(words.CompactedGap)))
	}
	gap := func(to record.Offset) {
		if from < to {
			marks = append(marks, ruler.stretch("gap", from, to, cellTop+1, cellHeight-2), ruler.inscribe("", from, to, 23, c.l.Say(words.CompactedGap)))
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
			text("fate", 23, fateSigns[special])
		}
	case special == "":
		text("caption", 23, caption)
	default:
		if columns(under)*5 > width {
			under = fateSigns[special]
		}
		text("caption", 18, caption)
		text("fate", 30, under)
	}
	cell := svg("g", class).Body(parts...)
	if c.live {
		cell.Attr("data-do", "pick").Attr("data-on", strconv.FormatInt(int64(r.Offset), 10))
	}
	return cell
}

// fateSigns stand in for words that do not fit.
var fateSigns = map[string]string{"lost": "!", "marker": "◆", "aborted": "✕", "open": "…", "tombstone": "∅"}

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
