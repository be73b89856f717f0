package app

import (
	"slices"
	"strconv"

	"github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/glasslog/glasslog/internal/app/session"
	"github.com/glasslog/glasslog/internal/app/words"
	"github.com/glasslog/glasslog/internal/core/event"
)

const (
	notches    = 1000 // of the slider
	markWidth  = 7    // pixels. Of marks closer than that, one is drawn
	trackInset = 9    // as in time.css
)

// shape tells the kinds of mark apart without their colours.
type shape string

const (
	faultShape    shape = "M0-6l6 6-6 6-6-6z"
	electionShape shape = "M0-5a5 5 0 100 10 5 5 0 000-10z"
	otherShape    shape = "M-2.5-5h5v10h-5z"
	partingShape  shape = "M-1.5-9h3v18h-3z"
)

// mark is a notable event on the timeline.
type mark struct {
	atMs  int64
	label string
	tone  words.Tone
	shape shape
}

// markOf names an event. A fault goes by its lab command.
func markOf(l words.Language, entry event.Entry) mark {
	m := func(label string, tone words.Tone, s shape) mark { return mark{entry.AtMs, label, tone, s} }
	const longestName = 12
	switch e := entry.Event.(type) {
	case event.FaultInjected:
		return m(string(e.Fault)+" "+shorten(e.Who, longestName), words.Failure, faultShape)
	case event.ProcessHalted:
		return m(l.Say(words.MarkHalted, shorten(e.Who, longestName)), words.Failure, faultShape)
	case event.HandlerThrew:
		return m(l.Say(words.MarkThrew, shorten(e.Who, longestName)), words.Risk, faultShape)
	case event.LinkHeld:
		return m("hold", words.Risk, faultShape)
	case event.LinkDelayed:
		return m("delay", words.Risk, faultShape)
	case event.MessageDropped:
		return m("drop", words.Risk, faultShape)
	case event.RefusalInjected:
		return m("refuse", words.Risk, faultShape)
	case event.SpeedSet:
		return m("link", words.Risk, faultShape)
	case event.DiskSet:
		return m("disk "+shorten(e.Who, longestName), words.Risk, faultShape)
	case event.LeaderElected:
		return m(l.Say(words.Elected, e.Leader), words.Plain, electionShape)
	case event.LeaderLost:
		return m(l.Say(words.NoLeader), words.Failure, electionShape)
	case event.ControllerElected:
		return m(l.Say(words.MarkController), words.Plain, electionShape)
	case event.LogTruncated:
		return m(l.Say(words.Truncated, e.Broker), words.Risk, otherShape)
	case event.ISRChanged:
		return m("ISR "+words.Set(e.To), words.Plain, otherShape)
	case event.RebalanceCompleted:
		return m(l.Say(words.MarkRebalanced), words.Plain, otherShape)
	case event.Healed:
		return m("heal", words.Plain, otherShape)
	}
	return m(entry.Event.Kind(), words.Plain, otherShape)
}

// scale places the moments of a run along the track.
type scale struct {
	endMs int64
	width float64 // pixels
}

func (s scale) x(ms int64) float64 {
	if s.endMs == 0 {
		return 0
	}
	return s.width * float64(min(ms, s.endMs)) / float64(s.endMs)
}

// percent lets the browser place what is drawn, which is then right even before the track is measured.
func (s scale) percent(x float64) string { return strconv.FormatFloat(100*x/s.width, 'f', 2, 64) + "%" }

// spread leaves out the marks that others would hide, and the labels that would collide. Faults
// have the first claim, then elections, and then the later mark.
func (s scale) spread(marks []mark) (drawn []mark) {
	taken := map[int]bool{}
	var labels [][2]float64
	for _, kind := range []shape{partingShape, faultShape, electionShape, otherShape} {
		for _, m := range slices.Backward(marks) {
			slot := int(s.x(m.atMs)) / markWidth
			if m.shape != kind || taken[slot] {
				continue
			}
			taken[slot] = kind != partingShape
			centre, half := s.label(m)
			if slices.ContainsFunc(labels, func(l [2]float64) bool { return centre-half < l[1] && l[0] < centre+half }) {
				m.label = ""
			} else {
				labels = append(labels, [2]float64{centre - half, centre + half})
			}
			drawn = append(drawn, m)
		}
	}
	slices.Reverse(drawn) // the first claim is painted last
	return drawn
}

// label estimates where a mark's label lies.
func (s scale) label(m mark) (centre, half float64) {
	const letter, gap = 6.4, 3
	half = float64(columns(m.label))*letter/2 + gap
	return min(max(s.x(m.atMs), half-trackInset), s.width+trackInset-half), half
}

// lanes is the marks of each run on show.
func (w *workbench) lanes() [][]mark {
	runs := []*session.Run{w.session.Shown()}
	c := w.session.Comparison()
	if c != nil {
		runs = c.Runs[:]
	}
	lanes := make([][]mark, len(runs))
	for i, run := range runs {
		for _, entry := range run.Marks() {
			lanes[i] = append(lanes[i], markOf(w.Language, entry))
		}
	}
	if c != nil {
		if at, parts := c.PartsAtMs(); parts {
			const roomy = 600 // on a shorter track the words would hide too many other labels
			label := "≠" + only(w.trackWidth >= roomy, " "+w.say(words.FirstDifference))
			lanes[1] = append(lanes[1], mark{at, label, "parting", partingShape})
		}
	}
	return lanes
}

func (w *workbench) scale() scale {
	_, end := w.session.Extent()
	return scale{end, float64(max(100, w.trackWidth))}
}

// timeline is a drawing under a slider that is not seen, which takes the pointer and the keys.
// In a comparison each run has a track.
func (w *workbench) timeline() app.UI {
	const firstTrack, pitch, labelBelow = 9, 30, 19
	now, end := w.session.Extent()
	s, lanes := w.scale(), w.lanes()
	head, notch := s.x(now), int64(notches)
	if w.session.Past() || now < end {
		notch = notches * now / max(1, end)
	} else {
		head = s.width
	}
	var parts []app.UI
	for i, lane := range lanes {
		y := firstTrack + i*pitch
		parts = append(parts,
			svg("line", "track", "x1", 0, "x2", "100%", "y1", y, "y2", y),
			svg("line", "past", "x1", 0, "x2", s.percent(head), "y1", y, "y2", y),
			svg("circle", "head", "cx", s.percent(head), "cy", y, "r", 7.5))
		if len(lanes) > 1 {
			parts = append(parts, svg("text", "letter", "x", -16, "y", y+4).Text(sideLetters[i]))
		}
		for _, m := range s.spread(lane) {
			parts = append(parts, svg("svg", "mark "+string(m.tone), "x", s.percent(s.x(m.atMs)), "y", y).Body(svg("path", "", "d", m.shape)))
			if centre, _ := s.label(m); m.label != "" {
				parts = append(parts, svg("text", string(m.tone), "x", s.percent(centre), "y", y+labelBelow).Text(m.label))
			}
		}
	}
	return app.Div().Class("timeline", only(len(lanes) > 1, "double")).Body(
		svg("svg", "", "id", "track", "height", len(lanes)*pitch+2, "aria-hidden", true).Body(parts...),
		app.Input().ID("scrub").Type("range").Min(0).Max(notches).Value(notch).
			Aria("label", w.say(words.Timeline)).Aria("valuetext", w.momentInWords(lanes, now, end)).Title(w.say(words.TimelineKeys)).
			OnInput(w.scrubbed).OnKeyDown(w.timelineKey),
	)
}

// momentInWords changes only once a second while time plays, as a screen reader says each change.
func (w *workbench) momentInWords(lanes [][]mark, now, end int64) string {
	if w.session.Playing() {
		return w.say(words.MomentOf, words.Clock(now-now%1000), words.Clock(end-end%1000))
	}
	text := w.say(words.MomentOf, w.clock(now), words.Clock(end))
	for _, m := range slices.Concat(lanes...) {
		if m.atMs == now {
			text += ", " + m.label
		}
	}
	return text
}

// scrubbed follows the slider, which sticks to a mark that it comes close to.
func (w *workbench) scrubbed(ctx app.Context, _ app.Event) {
	s, notch := w.scale(), ctx.JSSrc().Get("valueAsNumber").Int()
	to, reach := s.endMs*int64(notch)/notches, float64(markWidth)
	aimed := s.x(to)
	for _, lane := range w.lanes() {
		for _, m := range s.spread(lane) {
			if off := max(s.x(m.atMs)-aimed, aimed-s.x(m.atMs)); off < reach && notch < notches {
				to, reach = m.atMs, off
			}
		}
	}
	if notch == 0 {
		w.session.Rewind()
	} else {
		w.session.ScrubTo(to)
	}
	w.changed()
}

func (w *workbench) timelineKey(ctx app.Context, e app.Event) {
	s := w.session
	move := s.Step
	if e.Get("shiftKey").Truthy() {
		move = s.Jump
	}
	_, end := s.Extent()
	act := map[string]func(){
		"ArrowLeft":  func() { move(session.Back) },
		"ArrowDown":  func() { move(session.Back) },
		"ArrowRight": func() { move(session.Forward) },
		"ArrowUp":    func() { move(session.Forward) },
		"PageDown":   func() { s.Leap(session.Back) },
		"PageUp":     func() { s.Leap(session.Forward) },
		"Home":       s.Rewind,
		"End":        func() { s.ScrubTo(end) },
		" ":          func() { s.Play(!s.Playing()) },
		"Escape":     s.Stop,
	}[e.Get("key").String()]
	if act == nil || e.Get("ctrlKey").Truthy() || e.Get("metaKey").Truthy() || e.Get("altKey").Truthy() {
		ctx.PreventUpdate()
		return
	}
	e.PreventDefault()
	act()
	w.changed()
}
