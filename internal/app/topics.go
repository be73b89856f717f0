package app

import (
	"slices"
	"strconv"

	"github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/glasslog/glasslog/internal/app/words"
	"github.com/glasslog/glasslog/internal/core/proto"
	"github.com/glasslog/glasslog/internal/core/view"
)

// mostTiles bounds the cost of a picture.
const mostTiles = 240

// topics is the overview: a tile for each partition, which opens it when pressed.
func (w *workbench) topics(open []view.Partition) app.UI {
	var rows []app.UI
	drawn, left := 0, 0
	for _, topic := range w.picture.Cluster.Topics {
		shown := topic.Partitions[:min(len(topic.Partitions), mostTiles-drawn)]
		drawn, left = drawn+len(shown), left+len(topic.Partitions)-len(shown)
		if len(shown) == 0 {
			continue
		}
		var tiles []app.UI
		for _, p := range shown {
			tiles = append(tiles, w.tile(p, slices.ContainsFunc(open, func(o view.Partition) bool { return o.TopicPartition == p.TopicPartition })))
		}
		rows = append(rows, app.Div().Class("topic").Role("group").Aria("label", topic.Name).Body(
			app.Div().Body(app.H3().Text(topic.Name), span("label", w.say(words.Partitions, len(topic.Partitions)))),
			app.Div().Class("tiles").Body(tiles...),
		))
	}
	return app.Div().Class("card", "topics").Body(append(rows,
		optional(left > 0, app.P().Class("label").Text(w.say(words.MoreThanShown, left))))...)
}

func (w *workbench) tile(p view.Partition, open bool) app.UI {
	start, end := extent(p)
	if leader := leaderOf(p); leader != nil {
		start, end = leader.Start, max(leader.End, p.HighWatermark) // a dead leader may have lost its disk
	}
	count := w.say(words.Records, end-start)
	switch end - start {
	case 0:
		count = w.say(words.Empty)
	case 1:
		count = w.say(words.OneRecord)
	}
	var warning string
	switch {
	case p.Leader == proto.NoNode:
		warning = w.say(words.NoLeader)
	case len(p.ISR) < len(p.Replicas):
		warning = w.say(words.ShortISR, len(p.ISR), len(p.Replicas))
	}
	return w.button("tile-"+p.String(), true, func() { w.selected = p.TopicPartition }).
		Class("tile", only(end > start, "filled"), string(health(p))).Aria("pressed", open).Title(p.String()).Body(
		app.Strong().Text(strconv.Itoa(int(p.Partition))), span("count", count), optional(warning != "", span("warning", warning)),
	)
}
