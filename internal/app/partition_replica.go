package app

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/glasslog/glasslog/internal/app/session"
	"github.com/glasslog/glasslog/internal/app/words"
	"github.com/glasslog/glasslog/internal/core/event"
	"github.com/glasslog/glasslog/internal/core/proto"
	"github.com/glasslog/glasslog/internal/core/record"
	"github.com/glasslog/glasslog/internal/core/view"
)

// A replica's lane from top to bottom, in pixels.
const (
	cellTop, cellHeight   = 4, 28
	epochTop, epochHeight = 33, 11
	syncedTop             = 45
	laneHeight            = 49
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
		svg("g", "").Body(bands...),
		svg("g", "").Body(c.withoutCells(r)...),
		svg("g", "").Body(c.cells(r)...),
		ruler.stretch("synced", r.Start, r.Synced, syncedTop, 3),
		ruler.mark("log-end", r.End, cellTop, "h3v40h-3"),
		c.watermark(0, laneHeight),
	}
	if r.Start > 0 {
		marks = append(marks, ruler.mark("log-end", r.Start, cellTop, "m3 0h-3v40h3"))
	}
	if r.Broker != p.Leader {
		marks = append(marks, ruler.mark("own-watermark", r.HighWatermark, 7, "l-5 -7h10z"))
	}
	who := append([]app.UI{app.Strong().Text(l.Say(words.Broker, r.Broker))}, replicaBadges(l, p, r, process)...)
	if r.Unknown {
		marks = nil
	} else {
		who = append(who, span("figures", l.Say(words.ReplicaFigures, r.End, r.HighWatermark)).Aria("hidden", true),
			unseen(l.Say(words.ReplicaInWords, r.End, r.HighWatermark, r.Synced)))
	}
	note, tone := replicaNote(l, p, r)
	free := r.End // the first offset with nothing drawn at it
	if cut, ok := c.cutOf(r); ok {
		marks, free = append(marks, c.struck(r.End, cut.From)), max(r.End, cut.From)
		note, tone = l.Say(words.CutHere, cut.To, cut.From-1), words.Risk
	}
	if note != "" {
		x := ruler.x(free) + 10
		if line := ruler.x(p.HighWatermark); x <= line && line <= x+textWidth(note) {
			x = line + 10 // the watermark would strike it through
		}
		if x+textWidth(note) <= ruler.pixels {
			marks, who = append(marks, svg("text", "remark "+string(tone), "x", x, "y", 22).Text(note)), append(who, unseen(note))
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
	case process.State == view.Stopped:
		add("failure", l.Say(words.StoppedCleanly))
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
	if late, ok := stragglerOf(p, r.Broker); ok {
		badges = append(badges, drainingRing(late))
	}
	if slices.Contains(p.ELR, r.Broker) {
		add("risk", "ELR")
	}
	return badges
}

// replicaNote says what is special about a replica, if anything.
func replicaNote(l words.Language, p view.Partition, r view.Replica) (string, words.Tone) {
	leader := leaderOf(p)
	late, straggles := stragglerOf(p, r.Broker)
	switch {
	case r.Unknown:
		return l.Say(words.NotTold), words.Plain
	case slices.ContainsFunc(r.Records, func(stored view.Record) bool { return stored.Lost }):
		return l.Say(words.LostHere), words.Failure
	case straggles:
		return l.Say(words.Straggles, late.BehindMs/1000, l.Duration(late.LimitMs)), words.Risk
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

func stragglerOf(p view.Partition, broker proto.NodeID) (view.Straggler, bool) {
	if leader := leaderOf(p); leader != nil {
		if at := slices.IndexFunc(leader.Stragglers, func(s view.Straggler) bool { return s.Broker == broker }); at >= 0 {
			return leader.Stragglers[at], true
		}
	}
	return view.Straggler{}, false
}

// drainingRing shows how much of its time in the ISR a follower has left.
func drainingRing(s view.Straggler) app.UI {
	left := max(0, 100-100*s.BehindMs/max(1, s.LimitMs))
	ring := func(class string, attributes ...any) app.UI {
		return svg("circle", class, append(attributes, "cx", 7, "cy", 7, "r", 5)...)
	}
	return svg("svg", "ring", "width", 14, "height", 14, "aria-hidden", true).
		Body(ring(""), ring("left", "pathLength", 100, "stroke-dasharray", fmt.Sprint(left, " 100")))
}

// cutsLinger is for how many simulated milliseconds truncated records stay struck through.
const cutsLinger = 15_000

// recentCuts lists the truncations of a partition's replicas, the latest first.
func recentCuts(picture session.Picture, tp proto.TopicPartition) []event.LogTruncated {
	var cuts []event.LogTruncated
	for _, entry := range slices.Backward(picture.Events) {
		if picture.Cluster.AtMs-entry.AtMs > cutsLinger {
			break
		}
		if cut, ok := entry.Event.(event.LogTruncated); ok && cut.Partition == tp {
			cuts = append(cuts, cut)
		}
	}
	return cuts
}

func (c partitionCard) cutOf(r view.Replica) (event.LogTruncated, bool) {
	if at := slices.IndexFunc(c.cuts, func(cut event.LogTruncated) bool { return cut.Broker == r.Broker }); at >= 0 {
		return c.cuts[at], true
	}
	return event.LogTruncated{}, false
}

// struck marks offsets that a replica has cut off and not yet written again.
func (c partitionCard) struck(from, until record.Offset) app.UI {
	return svg("g", "cut").Body(
		c.ruler.stretch("", from, until, cellTop, cellHeight),
		c.ruler.stretch("stroke", from, until, cellTop+cellHeight/2, 1))
}
