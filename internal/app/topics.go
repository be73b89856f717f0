package app

import (
	"strconv"

	"github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/glasslog/glasslog/internal/app/words"
	"github.com/glasslog/glasslog/internal/core/proto"
	"github.com/glasslog/glasslog/internal/core/view"
)

// mostTiles bounds the cost of a picture.
const mostTiles = 240

// overview has a tile for each partition, which opens it when pressed.
func overview(l words.Language, topics []view.Topic, open []view.Partition, needed bool) app.UI {
	if !needed {
		return app.Div().Class("slot")
	}
	var rows []app.UI
	drawn, left := 0, 0
	for _, topic := range topics {
		shown := topic.Partitions[:min(len(topic.Partitions), mostTiles-drawn)]
		drawn, left = drawn+len(shown), left+len(topic.Partitions)-len(shown)
		if len(shown) == 0 {
			continue
		}
		var tiles []app.UI
		for _, p := range shown {
			tiles = append(tiles, tile(l, p, isOpen(open, p.TopicPartition)))
		}
		rows = append(rows, app.Div().Class("topic").Role("group").Aria("label", topic.Name).Body(
			app.Div().Body(app.H3().Text(topic.Name), span("label", l.Say(words.Partitions, len(topic.Partitions)))),
			app.Div().Class("tiles").Body(tiles...),
		))
	}
	return app.Div().Class("card", "topics").Body(append(rows,
		optional(left > 0, app.P().Class("label").Text(l.Say(words.MoreThanShown, left))))...)
}

func tile(l words.Language, p view.Partition, open bool) app.UI {
	start, end := extent(p)
	if leader := leaderOf(p); leader != nil {
		start, end = leader.Start, max(leader.End, p.HighWatermark) // a dead leader may have lost its disk
	}
	var warning app.UI
	switch {
	case p.Leader == proto.NoNode:
		warning = span("warning", l.Say(words.NoLeader))
	case len(p.ISR) < len(p.Replicas):
		warning = span("warning", l.Say(words.ShortISR, len(p.ISR), len(p.Replicas)))
	}
	name := p.String()
	return control("open", name).ID("tile-"+name).Class("tile", only(end > start, "filled"), string(health(p))).Aria("pressed", open).Title(name).Body(
		app.Strong().Text(strconv.Itoa(int(p.Partition))), span("count", l.TileCount(int64(end-start))), warning,
	)
}
