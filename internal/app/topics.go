package app

import (
	"slices"
	"strconv"

	"github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/glasslog/glasslog/internal/app/words"
	"github.com/glasslog/glasslog/internal/core/proto"
	"github.com/glasslog/glasslog/internal/core/record"
	"github.com/glasslog/glasslog/internal/core/view"
)

const (
	mostTiles      = 240 // which bounds the cost of a picture
	mostRoomyTiles = 12  // up to which a tile also names its leader and its lag
)

// overview has a tile for each partition, which opens it when pressed.
func overview(l words.Language, cluster view.Cluster, topics []view.Topic, open []view.Partition) app.UI {
	total := 0
	for _, topic := range topics {
		total += len(topic.Partitions)
	}
	var rows []app.UI
	room := mostTiles
	for _, topic := range topics {
		shown := topic.Partitions[:min(len(topic.Partitions), room)]
		if room -= len(shown); len(shown) == 0 {
			continue
		}
		set := tileSet{l: l, cluster: cluster, roomy: total <= mostRoomyTiles}
		for _, p := range shown {
			set.longest = max(set.longest, logLength(p))
		}
		tiles := make([]app.UI, len(shown))
		for i, p := range shown {
			tiles[i] = set.tile(p, isOpen(open, p.TopicPartition))
		}
		rows = append(rows, app.Div().Class("topic").Role("group").Aria("label", topic.Name).Body(
			app.Div().Body(app.H3().Text(topic.Name), span("label", l.Say(words.Partitions, len(topic.Partitions)))),
			app.Div().Class("tiles", only(set.roomy, "roomy")).Body(tiles...),
		))
	}
	return app.Div().Class("card", "topics").Body(append(rows,
		optional(total > mostTiles, app.P().Class("label").Text(l.Say(words.MoreThanShown, total-mostTiles))))...)
}

func logLength(p view.Partition) int64 {
	start, end := extent(p)
	if leader := leaderOf(p); leader != nil {
		start, end = leader.Start, max(leader.End, p.HighWatermark) // a dead leader may have lost its disk
	}
	return int64(end - start)
}

// hasSpareOffsets reports whether the picture shows a replica to have offsets without a record.
func hasSpareOffsets(r view.Replica) bool {
	return r.Cleaned > r.Start || slices.ContainsFunc(r.Records, func(stored view.Record) bool { return stored.Marker })
}

// tileSet draws the tiles of one topic. Their bars are to one scale, so that a hot partition stands out.
type tileSet struct {
	l       words.Language
	cluster view.Cluster
	roomy   bool
	longest int64
}

func (s tileSet) tile(p view.Partition, open bool) app.UI {
	l, name, length := s.l, p.String(), logLength(p)
	parts := []app.UI{app.Strong().Text(strconv.Itoa(int(p.Partition)))}
	if untold(p) {
		parts = append(parts, span("count", "?"))
	} else if s.roomy {
		var lag record.Offset
		for _, reader := range readersOf(s.cluster, p.TopicPartition) {
			_, behind := reader.lag(p)
			lag = max(lag, behind)
		}
		count := l.TileCount(length, true)
		if length > 0 && slices.ContainsFunc(p.Replicas, hasSpareOffsets) {
			count = l.Say(words.OffsetsSpanned, l.Briefly(length))
		}
		parts = append(parts, span("count", count),
			span("led", only(p.Leader != proto.NoNode, words.Process(brokerName(p.Leader)))), span("lag", only(lag > 0, l.Say(words.LagOf, l.Briefly(int64(lag))))))
	} else {
		parts = append(parts, span("count", l.TileCount(length, false)))
	}
	switch {
	case p.Leader == proto.NoNode:
		parts = append(parts, span("warning", l.Say(words.NoLeader)))
	case len(p.ISR) < len(p.Replicas):
		parts = append(parts, span("warning", l.Say(words.ShortISR, len(p.ISR), len(p.Replicas))))
	}
	if length > 0 {
		parts = append(parts, svg("svg", "share", "width", strconv.FormatInt(max(4, 100*length/s.longest), 10)+"%", "aria-hidden", true))
	}
	return control("open", name).ID("tile-"+name).Class("tile", only(length > 0, "filled"), string(health(p))).Aria("pressed", open).Title(name).Body(parts...)
}
