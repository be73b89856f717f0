package app

import (
	"slices"

	"github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/glasslog/glasslog/internal/app/session"
	"github.com/glasslog/glasslog/internal/app/words"
	"github.com/glasslog/glasslog/internal/core/event"
)

// milestone names an event that belongs on the timeline. A fault goes by its lab command.
func milestone(l words.Language, e event.Event) (string, words.Tone) {
	switch e := e.(type) {
	case event.FaultInjected:
		return string(e.Fault) + " " + shorten(e.Who, 12), words.Failure
	case event.LinkHeld:
		return "hold", words.Risk
	case event.LinkDelayed:
		return "delay", words.Risk
	case event.LeaderElected:
		return l.Say(words.Elected, e.Leader), words.Plain
	case event.LeaderLost:
		return l.Say(words.NoLeader), words.Failure
	case event.LogTruncated:
		return l.Say(words.Truncated, e.Broker), words.Risk
	}
	return "", words.Plain
}

// timeline marks the faults and elections of a run so far. Where labels would collide, the
// later one is kept.
func timeline(l words.Language, picture session.Picture, stageWidth int) app.UI {
	const controls, leastWidth, inset, leastSpanMs, letter = 350, 220, 8, 10_000, 6.5
	width := stageWidth - controls
	if width < leastWidth {
		width = max(stageWidth, 0) // on a line of its own
	}
	now := picture.Cluster.AtMs
	x := func(ms int64) float64 {
		return inset + float64(width-2*inset)*float64(ms)/float64(max(leastSpanMs, now+now/8))
	}
	parts := []app.UI{
		svg("line", "track", "x1", inset, "x2", width-inset, "y1", 11, "y2", 11),
		svg("line", "past", "x1", inset, "x2", x(now), "y1", 11, "y2", 11),
	}
	free := float64(width)
	for _, entry := range slices.Backward(picture.Events) {
		label, tone := milestone(l, entry.Event)
		if label == "" {
			continue
		}
		parts = append(parts, svg("circle", string(tone), "cx", x(entry.AtMs), "cy", 11, "r", 5))
		half := float64(columns(label)) * letter / 2
		if centre := min(max(x(entry.AtMs), half), float64(width)-half); centre+half <= free {
			parts = append(parts, svg("text", string(tone), "x", centre, "y", 30).Text(label))
			free = centre - half - 4
		}
	}
	return svg("svg", "timeline", "width", width, "height", 34, "aria-hidden", true).Body(parts...)
}
