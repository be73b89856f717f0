//go:build !js

package app

import (
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"time"

	"github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/glasslog/glasslog/internal/app/cause"
	"github.com/glasslog/glasslog/internal/app/session"
	"github.com/glasslog/glasslog/internal/app/words"
	"github.com/glasslog/glasslog/internal/core/event"
	"github.com/glasslog/glasslog/internal/core/view"
	"github.com/glasslog/glasslog/internal/reference"
)

const (
	mostUnfoldedLines = 20
	mostWhyPages      = digestedEvents / whyPage
)

// RealStage is the stage and the Why panel for a server's cluster, drawn on that server.
//
// How the reader has set them up travels in a query, so the server keeps nothing between two
// drawings. A control that was pressed comes in the same query: do and on are its data-do and
// data-on, and in is the partition around it.
type RealStage struct {
	w   workbench
	why whyList
}

// RealPicture is what a RealStage draws.
type RealPicture struct {
	Cluster view.Cluster // without records; it is not changed
	Events  []event.Entry
	// Keys name the events for as long as they are kept.
	Keys []string
}

// NewRealStage sets a stage up as the query says. Width is that inside a card. Times are
// milliseconds since 1970.
func NewRealStage(l words.Language, picture RealPicture, width int, query url.Values) *RealStage {
	s := &RealStage{w: workbench{Site: &Site{Base: "/"}, Language: l, width: width}}
	w := &s.w
	w.picture, w.scene.real = session.Picture{Cluster: picture.Cluster, Events: picture.Events}, true
	for name, on := range w.scene.switches() {
		*on = slices.Contains(query["show"], name)
	}
	selected, _ := w.partitionNamed(query.Get("open"))
	w.selected = selected.TopicPartition
	for _, text := range query["lens"][:min(len(query["lens"]), mostRulers)] {
		var name string
		var through lens
		_, err := fmt.Sscanf(text, "%s %d %d", &name, &through.from, &through.zoom)
		if p, exists := w.partitionNamed(name); exists && err == nil {
			through.pinned = through.from != view.Tail
			w.setLens(p, through)
		}
	}
	extra, _ := strconv.Atoi(query.Get("earlier"))
	s.why = whyList{all: slices.Contains(query["show"], "routine"), extra: min(max(extra, 0), mostWhyPages), keys: picture.Keys, open: map[string]bool{}}
	for _, key := range query["unfold"][max(0, len(query["unfold"])-mostUnfoldedLines):] {
		s.why.open[key] = true
	}
	s.act(query.Get("do"), query.Get("on"), query.Get("in"))
	return s
}

func (s *RealStage) act(verb, object, around string) {
	w := &s.w
	p, inPartition := w.partitionNamed(around)
	switch on := w.scene.switches()[object]; {
	case verb == "switch" && on != nil:
		*on = !*on
	case verb == "open":
		p, _ = w.partitionNamed(object)
		w.selected = p.TopicPartition
	case verb == "move" && inPartition:
		w.moveLens(p, object)
	case verb == "key" && inPartition && rulerMoves[object] != "":
		w.moveLens(p, rulerMoves[object])
	case verb == "slide" && inPartition:
		step, _ := strconv.Atoi(object)
		w.setLens(p, w.rulerOf(p).slid(min(max(step, 0), stripSteps)))
	default:
		s.why.act(verb, object)
	}
}

// Query is the set-up after the control that was pressed, if any.
func (s *RealStage) Query() url.Values {
	query := url.Values{}
	for name, on := range s.w.scene.switches() {
		if *on {
			query.Add("show", name)
		}
	}
	if s.why.all {
		query.Add("show", "routine")
	}
	if s.w.selected.Topic != "" {
		query.Set("open", s.w.selected.String())
	}
	for tp, through := range s.w.scene.lenses {
		if through != (lens{}) {
			query.Add("lens", fmt.Sprint(tp.String(), " ", through.start(), " ", through.zoom))
		}
	}
	if s.why.extra > 0 {
		query.Set("earlier", strconv.Itoa(s.why.extra))
	}
	for key, open := range s.why.open {
		if open {
			query.Add("unfold", key)
		}
	}
	for _, values := range query {
		slices.Sort(values)
	}
	return query
}

// Open returns copies of the partitions that are drawn in full. From and Until bound the
// offsets whose records would show.
func (s *RealStage) Open() []view.Partition {
	open := slices.Clone(openPartitions(partitionsOf(shownTopics(s.w.picture.Cluster, s.w.scene.internal)), s.w.selected))
	for i := range open {
		p := &open[i]
		p.Replicas = slices.Clone(p.Replicas)
		if r := s.w.rulerOf(*p); r.cells {
			p.From, p.Until = r.from, r.until()
		}
	}
	return open
}

// Detail takes back what Open gave, with its records and epochs.
func (s *RealStage) Detail(open []view.Partition) {
	topics := slices.Clone(s.w.picture.Cluster.Topics)
	for _, p := range open {
		topic := &topics[slices.IndexFunc(topics, func(t view.Topic) bool { return t.Name == p.Topic })]
		topic.Partitions = slices.Clone(topic.Partitions)
		topic.Partitions[p.Partition] = p
	}
	s.w.picture.Cluster.Topics = topics
}

// Stage draws the cluster, its partitions and its groups.
func (s *RealStage) Stage() app.UI {
	s.w.scene.painter.begin(false)
	return app.Section().ID("stage").Class("stage").TabIndex(0).Aria("label", s.w.say(words.Stage)).Body(s.w.stageParts()...)
}

// Why draws the latest events, with times in UTC.
func (s *RealStage) Why() app.UI {
	now := time.UnixMilli(s.w.picture.Cluster.AtMs).UTC()
	clock := func(ms int64) string {
		at := time.UnixMilli(ms).UTC()
		if at.Format(time.DateOnly) != now.Format(time.DateOnly) {
			return at.Format("01-02 15:04")
		}
		return at.Format(time.TimeOnly)
	}
	s.why.update(cause.Log{Events: s.w.picture.Events}, nil)
	return s.why.draw(teller{l: s.w.Language, clock: clock, setting: SettingLink, real: true})
}

// SettingLink leads to a setting in the course's reference.
func SettingLink(name string) app.UI {
	return (&Site{Base: "/"}).referenceLink(reference.Settings, name, name)
}

// Listing shows lab commands.
func Listing(script string) app.UI { return listing(script) }

// Assignment words a member's partitions.
func Assignment(l words.Language, member view.Member) string { return assignment(l, member.Partitions) }

// ThemeButtons has a button for each theme, which goes on to the next. A style sheet shows the
// one that is in force.
func ThemeButtons(l words.Language) (buttons []app.UI) {
	for i, t := range themes {
		label := l.Say(words.ThemeIs, l.Say(t.name))
		buttons = append(buttons, control("theme", themes[(i+1)%len(themes)].id).Class("link", "theme", t.id).Title(label).Aria("label", label).
			Body(icon(t.icon), app.Span().Text(l.Say(t.name))))
	}
	return buttons
}
