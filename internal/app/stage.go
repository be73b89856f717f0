package app

import (
	"slices"
	"sync"

	"github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/glasslog/glasslog/internal/app/words"
	"github.com/glasslog/glasslog/internal/core/proto"
	"github.com/glasslog/glasslog/internal/core/view"
)

const (
	mostRulers   = 4   // partitions drawn in full at once
	twoAbreastAt = 940 // the stage's width from which two short partitions share a row
	shortLog     = 5   // offsets
	headerSide   = 340 // what the cluster's header needs on each side, if it is to lie beside the controllers
	foldedFrom   = 3   // open partitions, from which a healthy one shows only its leader
)

// scene is how the learner has set up the stage. None of it is part of the run.
type scene struct {
	heartbeats, internal, table, key bool
	// real is set for a server's cluster, which has no faults on offer and no messages to show.
	real bool

	target  target
	lenses  map[proto.TopicPartition]lens
	cursor  proto.NodeID // the replica in which the selected record was picked
	picked  string       // the selected record in words
	painter painter
	news    string // the latest milestone
	sheet   sheet
}

func (s *scene) switches() map[string]*bool {
	return map[string]*bool{"heartbeats": &s.heartbeats, "internal": &s.internal, "table": &s.table, "key": &s.key}
}

// window is the records that the stage needs in a picture.
func (w *workbench) window() view.Window {
	window := view.Window{Records: mostSlots(w.width), Others: mostRulers}
	for tp, through := range w.scene.lenses {
		window.Chosen = append(window.Chosen, view.Position{TopicPartition: tp, Offset: through.start()})
		if through.zoom > 0 {
			window.Records = mostCells(w.width)
		}
	}
	if _, has := w.scene.lenses[w.selected]; !has && w.selected.Topic != "" {
		window.Chosen = append(window.Chosen, view.Position{TopicPartition: w.selected, Offset: view.Tail})
	}
	return window
}

// stage draws the cluster, a tile for each partition, the groups, and a few partitions in full.
// Its controls have no handlers of their own, which would cost every frame: see control.
func (w *workbench) stage() app.UI {
	var body []app.UI
	if w.width > 0 { // it has been measured
		w.scene.painter.begin(w.session.Playing() || w.session.Busy())
		body = w.stageParts()
	}
	return app.Section().ID("stage").Class("stage").TabIndex(0).Aria("label", w.say(words.Stage)).
		OnClick(w.stageClicked).OnKeyDown(w.stageKeyed).OnInput(w.stageInput).Body(body...)
}

// stageParts keeps each part in its place, empty if need be, so that none loses the focus.
func (w *workbench) stageParts() []app.UI {
	l, s, cluster := w.Language, &w.scene, w.picture.Cluster
	paint := s.painter.part
	topics := shownTopics(cluster, s.internal)
	all := partitionsOf(topics)
	open := openPartitions(all, w.selected)
	for tp := range s.lenses {
		if !isOpen(open, tp) {
			delete(s.lenses, tp)
		}
	}
	if s.painter.turn("news") {
		s.news = latestNews(l, w.picture)
	}
	parts := []app.UI{
		w.clusterCard(topics),
		app.P().ID("milestone").Class("unseen").Aria("live", "polite").Aria("atomic", true).Text(s.news),
		app.P().ID("picked").Class("unseen").Role("status").Text(only(w.record != nil, s.picked)),
		app.Div().Class("slot").Body(stageKey(l, s.key, s.real)),
	}
	if s.table {
		return append(parts, paint("tables", func() app.UI { return logTables(l, cluster, all, open, w.record) }))
	}
	if len(all) == 0 {
		return append(parts, app.P().Class("card", "vacant").Text(w.say(words.NoTopics)))
	}
	abreast, width := shareRows(open, w.width)
	var cards []app.UI
	for _, p := range open {
		cards = append(cards, paint("partition "+p.String(), func() app.UI {
			return partitionCard{
				l: l, cluster: cluster, p: p, ruler: newRuler(p, width, s.lenses[p.TopicPartition]), live: true, real: s.real, selected: w.record,
				folded: len(open) >= foldedFrom && !w.unfolded(p), cuts: recentCuts(w.picture, p.TopicPartition),
			}.draw()
		}))
	}
	rulers := app.Div().ID("rulers").Class("rulers", only(abreast, "abreast")).Body(cards...)
	groups := paint("groups", func() app.UI { return groupCards(l, cluster) })
	if len(all) <= 2 {
		return append(parts, rulers, groups)
	}
	// Over many partitions, who reads what matters before any one of them.
	return append(parts, paint("overview", func() app.UI { return overview(l, cluster, topics, open) }), groups, rulers)
}

// unfolded reports whether a partition's followers are worth their room among several partitions.
func (w *workbench) unfolded(p view.Partition) bool {
	leader := leaderOf(p)
	if leader == nil || len(p.ISR) < len(p.Replicas) || len(leader.Stragglers) > 0 {
		return true
	}
	troubled := func(r view.Replica) bool {
		process, _ := processNamed(w.picture.Cluster, brokerName(r.Broker))
		return process.State != view.Running || process.Isolated
	}
	return p.TopicPartition == w.selected || w.record != nil && w.record.TopicPartition == p.TopicPartition || slices.ContainsFunc(p.Replicas, troubled)
}

var motionQuery = sync.OnceValue(func() app.Value { return app.Window().Call("matchMedia", "(prefers-reduced-motion: reduce)") })

// reducedMotion reports whether the reader's system asks for it.
func reducedMotion() bool { return app.IsClient && motionQuery().Get("matches").Bool() }

func (w *workbench) clusterCard(topics []view.Topic) app.UI {
	l, s, cluster := w.Language, &w.scene, w.picture.Cluster
	m := clusterMap{l: l, cluster: cluster, topics: topics, places: arrange(cluster.Processes, w.width), live: !s.real, heartbeats: s.heartbeats, still: reducedMotion(), target: s.target}
	var picture app.UI
	if s.table {
		picture = s.painter.part("process tables", m.tables)
	} else {
		picture = m.frame(s.painter.part("wiring", m.wiring), s.painter.part("map", m.nodes))
	}
	overlay := !s.table && w.width >= 2*headerSide+m.places.controllers*controllerPitch-labelGap
	return app.Section().ID("cluster").Class("card", "cluster", only(overlay, "overlay")).Body(
		s.painter.part("switches", w.switches),
		picture,
		s.painter.part("faults", m.faultBar),
	)
}

func (w *workbench) switches() app.UI {
	s := &w.scene
	toggle := func(name string, label words.Phrase, on bool) app.UI {
		return control("switch", name).ID("show-"+name).Class("chip").Aria("pressed", on).Text(w.say(label))
	}
	hasInternal := slices.ContainsFunc(w.picture.Cluster.Topics, func(t view.Topic) bool { return proto.IsInternalTopic(t.Name) })
	return app.Header().Body(
		app.Div().Body(app.H3().Text(w.say(words.Cluster)), optional(!s.real, span("label", w.say(words.BreakHint)))),
		app.Div().Body(
			optional(!s.real, toggle("heartbeats", words.ShowHeartbeats, s.heartbeats)),
			toggle("table", words.ShowTable, s.table),
			toggle("key", words.ShowKey, s.key),
			optional(hasInternal, toggle("internal", words.ShowInternal, s.internal)),
		),
	)
}

func stageKey(l words.Language, shown, real bool) app.UI {
	if !shown {
		return nil
	}
	entries := words.StageKey
	if real {
		entries = words.RealStageKey
	}
	var rows []app.UI
	for _, entry := range entries {
		rows = append(rows, app.Div().Body(app.Dt().Text(l.Say(entry[0])), app.Dd().Text(l.Say(entry[1]))))
	}
	return app.Dl().Class("card", "stage-key").Body(rows...)
}

// miniStage draws any picture, without ids or controls. Width is that inside a card.
func miniStage(l words.Language, cluster view.Cluster, width int) app.UI {
	const mostCards = 2
	topics := shownTopics(cluster, false)
	m := clusterMap{l: l, cluster: cluster, topics: topics, places: arrange(cluster.Processes, width), still: reducedMotion()}
	cards := []app.UI{app.Div().Class("card", "cluster").Body(m.frame(m.wiring(), m.nodes()))}
	open := openPartitions(partitionsOf(topics), proto.TopicPartition{})
	for _, p := range open[:min(len(open), mostCards)] {
		cards = append(cards, partitionCard{l: l, cluster: cluster, p: p, ruler: newRuler(p, width, lens{})}.draw())
	}
	return app.Div().Class("mini-stage").Body(cards...)
}

func shownTopics(cluster view.Cluster, internal bool) []view.Topic {
	var own, folded []view.Topic
	for _, topic := range cluster.Topics {
		if !proto.IsInternalTopic(topic.Name) {
			own = append(own, topic)
		} else if internal {
			folded = append(folded, topic)
		}
	}
	return append(own, folded...)
}

func partitionsOf(topics []view.Topic) []view.Partition {
	var all []view.Partition
	for _, topic := range topics {
		all = append(all, topic.Partitions...)
	}
	return all
}

// openPartitions picks those to draw in full: the selected one, then those that hold records.
func openPartitions(all []view.Partition, selected proto.TopicPartition) []view.Partition {
	if len(all) <= 2 {
		return all
	}
	var open []view.Partition
	for _, p := range all {
		if p.TopicPartition == selected {
			open = slices.Insert(open, 0, p)
		} else if _, end := extent(p); end > 0 && len(open) < mostRulers && !proto.IsInternalTopic(p.Topic) {
			open = append(open, p)
		}
	}
	if len(open) == 0 {
		return all[:1]
	}
	return open[:min(len(open), mostRulers)]
}

func isOpen(open []view.Partition, tp proto.TopicPartition) bool {
	return slices.ContainsFunc(open, func(p view.Partition) bool { return p.TopicPartition == tp })
}

// shareRows puts short logs two abreast, and gives the width inside each card.
func shareRows(open []view.Partition, width int) (abreast bool, each int) {
	const between = 38 // two cards' insets and their gap
	long := func(p view.Partition) bool {
		start, end := extent(p)
		return end-start > shortLog
	}
	if width < twoAbreastAt || len(open) < 2 || slices.ContainsFunc(open, long) {
		return false, width
	}
	return true, (width - between) / 2
}
