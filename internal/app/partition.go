package app

import (
	"slices"
	"strconv"

	"github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/glasslog/glasslog/internal/app/words"
	"github.com/glasslog/glasslog/internal/core/event"
	"github.com/glasslog/glasslog/internal/core/proto"
	"github.com/glasslog/glasslog/internal/core/record"
	"github.com/glasslog/glasslog/internal/core/view"
)

// partitionCard draws a partition's replicas and readers under one ruler. Each is a lane: its
// figures in words, beside a drawing that says the same.
type partitionCard struct {
	l        words.Language
	cluster  view.Cluster
	p        view.Partition
	ruler    ruler
	live     bool // it has controls
	real     bool // it is a server's, where arrows pick no record
	selected *view.RecordRef
	folded   bool // it shows only the leader
	cuts     []event.LogTruncated
}

func leaderOf(p view.Partition) *view.Replica {
	if at := slices.IndexFunc(p.Replicas, func(r view.Replica) bool { return r.Broker == p.Leader }); at >= 0 {
		return &p.Replicas[at]
	}
	return nil
}

// untold reports whether no replica's figures are known.
func untold(p view.Partition) bool {
	return len(p.Replicas) > 0 && !slices.ContainsFunc(p.Replicas, func(r view.Replica) bool { return !r.Unknown })
}

func health(p view.Partition) words.Tone {
	switch {
	case p.Leader == proto.NoNode || len(p.ISR) < min(p.MinISR, len(p.Replicas)):
		return words.Failure
	case len(p.ISR) < len(p.Replicas):
		return words.Risk
	}
	return words.Plain
}

func isDown(state view.State) bool {
	return slices.Contains([]view.State{view.Stopped, view.Killed, view.PowerCut, view.Wiped, view.Halted, view.Unreachable}, state)
}

func (c partitionCard) draw() app.UI {
	l, p, r := c.l, c.p, c.ruler
	rows := []app.UI{c.scale()}
	for _, replica := range p.Replicas {
		if !c.folded || replica.Broker == p.Leader {
			rows = append(rows, c.replica(replica))
		}
	}
	lanes := app.Div().Class("lanes").Body(slices.Concat(rows, c.transactions(), c.readers())...)
	if c.live {
		label := words.RulerOf
		if c.real {
			label = words.ReplicasTable
		}
		lanes.TabIndex(0).Role("group").Aria("label", l.Say(label, p.String())).Attr("data-ruler", p.String())
	}
	return app.Section().Class("card", "partition", only(r.stacked, "stacked")).DataSet("partition", p.String()).Body(
		app.Header().Body(
			app.H3().Text(p.String()),
			optional(p.Leader == proto.NoNode, span("badge failure", l.Say(words.NoLeader))),
			span("badge isr "+string(health(p)), l.Say(words.ISRCount, len(p.ISR), len(p.Replicas), p.MinISR)),
			span("label", l.Say(words.LeaderEpoch, p.LeaderEpoch)),
			optional(r.start > 0, span("label log-start", l.Say(words.LogStartsAt, r.start))),
			c.aside(),
		),
		c.strip(),
		lanes,
	)
}

// aside ends the header: the way to the followers if they are folded away, or else a brief legend.
func (c partitionCard) aside() app.UI {
	if c.folded && len(c.p.Replicas) > 1 {
		return control("open", c.p.String()).Class("chip", "legend").Text(c.l.Say(words.AllReplicas, len(c.p.Replicas)))
	}
	return optional(c.ruler.legend, span("label legend", c.l.Say(words.Legend)))
}

func (c partitionCard) lane(class string, height int, who, marks []app.UI) app.HTMLDiv {
	return app.Div().Class("lane", class).Body(
		app.Div().Class("who").Body(who...),
		svg("svg", "", "width", c.ruler.pixels, "height", height, "aria-hidden", true).Body(marks...),
	)
}

// stretch is a box over some offsets, or nil if none is in sight.
func (r ruler) stretch(class string, from, until record.Offset, y, height int) app.UI {
	if from >= until || until <= r.from || from >= r.until() {
		return nil
	}
	return svg("rect", class, "x", r.x(from), "y", y, "width", max(2, r.x(until)-r.x(from)), "height", height)
}

// inscribe writes over some offsets the first of the texts that fits, if any does.
func (r ruler) inscribe(class string, from, until record.Offset, y int, texts ...string) app.UI {
	for _, text := range texts {
		if textWidth(text) <= r.x(until)-r.x(from) {
			return svg("text", class, "x", r.x(from)+4, "y", y).Text(text)
		}
	}
	return nil
}

// mark is a path that starts at the boundary before an offset, or nil if that is out of sight.
func (r ruler) mark(class string, offset record.Offset, y int, path string) app.UI {
	if offset < r.from || offset > r.until() {
		return nil
	}
	return svg("path", class, "d", "M"+strconv.Itoa(r.x(offset))+" "+strconv.Itoa(y)+path)
}

func (r ruler) tags(y int, tags ...tag) []app.UI {
	var texts []app.UI
	for _, t := range r.spread(tags) {
		texts = append(texts, svg("text", "tag "+t.class, "x", t.x, "y", y).Text(t.text))
	}
	return texts
}

func (c partitionCard) watermark(y, height int) app.UI {
	return c.ruler.mark("watermark", c.p.HighWatermark, y, "v"+strconv.Itoa(height))
}

func (c partitionCard) scale() app.UI {
	r, label := c.ruler, c.l.Say(words.HighWatermark, c.p.HighWatermark)
	if untold(c.p) {
		return nil
	}
	marks := append(r.tags(11, r.tagAt(c.p.HighWatermark, label, "strong")), c.watermark(15, 15))
	every := r.every()
	for offset := (r.from + every - 1) / every * every; offset < r.until(); offset += every {
		text := strconv.FormatInt(int64(offset), 10)
		if x, half := (r.x(offset)+r.x(offset+1))/2, len(text)*letterWidth/2; x >= half && x+half <= r.pixels {
			marks = append(marks, svg("text", "offset", "x", x, "y", 27).Text(text))
		}
	}
	return c.lane("scale", 30, []app.UI{unseen(label)}, marks)
}

// strip is the whole log in one line, with the controls that move the ruler along it.
func (c partitionCard) strip() app.UI {
	l, r, whole := c.l, c.ruler, c.ruler.whole()
	if !c.live || r.length() <= r.closest {
		return app.Div().Class("slot")
	}
	move := func(name, sign string, label words.Phrase, enabled bool) app.UI {
		return control("move", name).Class("chip").Title(l.Say(label)).Aria("label", l.Say(label)).Aria("disabled", !enabled).Text(sign)
	}
	marks := []app.UI{svg("g", "").Body(c.stripMarks()...)}
	left := min(whole.x(r.from), r.pixels-7)
	marks = append(marks, svg("rect", "viewport", "x", left, "y", 2, "width", max(6, whole.x(r.until())-left), "height", 22, "rx", 3))
	shown := l.Say(words.OffsetsShown, r.from, min(r.until(), r.end)-1)
	return app.Div().Class("lane", "strip").Body(
		app.Div().Class("moves").Body(
			move(toStart, "«", words.ToLogStart, r.from > r.start), move(pageBack, "‹", words.EarlierOffsets, r.from > r.start),
			move(pageOn, "›", words.LaterOffsets, !r.atEnd()), move(toEnd, "»", words.ToLogEnd, !r.atEnd()),
			move(zoomOut, "−", words.ZoomRulerOut, r.slots < r.length()), move(zoomIn, "+", words.ZoomRulerIn, r.zoom > 0),
		),
		app.Div().Class("whole").Body(
			svg("svg", "", "width", r.pixels, "height", 26, "aria-hidden", true).Body(marks...),
			app.Input().Type("range").Value(r.step()).Aria("label", l.Say(words.WholeLog)).Aria("valuetext", shown),
		),
	)
}

func (c partitionCard) stripMarks() []app.UI {
	whole := c.ruler.whole()
	marks := []app.UI{whole.stretch("log", whole.start, whole.end, 5, 16)}
	if leader := leaderOf(c.p); leader != nil {
		for _, e := range epochSpans(*leader, whole) {
			marks = append(marks, whole.stretch(only(e.odd, "odd ")+"epoch", e.from, e.until, 5, 16))
		}
	}
	for _, reader := range readersOf(c.cluster, c.p.TopicPartition) {
		if reader.committed >= 0 {
			marks = append(marks, whole.mark("commit", reader.committed, 19, "l4 7h-8z"))
		}
	}
	if c.selected != nil && c.selected.TopicPartition == c.p.TopicPartition {
		marks = append(marks, whole.mark("found", c.selected.Offset, 5, "v16"))
	}
	last := strconv.FormatInt(int64(whole.end), 10)
	return append(marks,
		whole.mark("watermark", c.p.HighWatermark, 5, "v16"),
		svg("text", "bound", "x", 12, "y", 17).Text(strconv.FormatInt(int64(whole.start), 10)),
		svg("text", "bound last", "x", whole.x(whole.end)-12, "y", 17).Text(last))
}

// transactions is a lane for the last stable offset, in a partition that has any in sight.
func (c partitionCard) transactions() []app.UI {
	l, p, r := c.l, c.p, c.ruler
	transactional := func(stored view.Record) bool { return stored.Marker || stored.Open || stored.Aborted }
	if !p.Unstable && !slices.ContainsFunc(p.Replicas, func(r view.Replica) bool { return slices.ContainsFunc(r.Records, transactional) }) {
		return nil
	}
	stable := lastStable(p)
	label := l.Say(words.LastStableAt, stable)
	marks := append(r.tags(33, r.tagAt(stable, label, "stable")),
		c.watermark(0, 18),
		r.stretch("held-back", stable, p.HighWatermark, 3, 15),
		r.inscribe("risk", stable, p.HighWatermark, 14, l.Say(words.OpenTransactionHides), l.Say(words.RecordOpen)),
		r.mark("stable", stable, 0, "v20"))
	return []app.UI{c.lane("reader transactions", 38, []app.UI{app.Strong().Text(l.Say(words.TransactionsLane)), unseen(label)}, marks)}
}

func lastStable(p view.Partition) record.Offset {
	if leader := leaderOf(p); leader != nil && p.Unstable {
		return leader.LastStable
	}
	return p.HighWatermark
}
