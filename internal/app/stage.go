package app

import (
	"slices"

	"github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/glasslog/glasslog/internal/app/words"
	"github.com/glasslog/glasslog/internal/core/view"
)

const (
	mostRulers   = 4   // partitions drawn in full at once
	twoAbreastAt = 940 // the stage's width from which two short partitions share a row
	shortLog     = 5   // offsets
)

// window is the records that the stage needs in a picture.
func (w *workbench) window() view.Window { return view.Window{Records: mostSlots(w.width)} }

// stage draws the cluster, a tile for each partition, and a few partitions in full.
func (w *workbench) stage() app.UI {
	cluster := w.picture.Cluster
	var all []view.Partition
	for _, topic := range cluster.Topics {
		all = append(all, topic.Partitions...)
	}
	var body []app.UI
	switch {
	case w.width <= 0: // not measured yet
	case len(all) == 0:
		body = append(body, clusterMap(w.Language, cluster, w.width), app.P().Class("card", "vacant").Text(w.say(words.NoTopics)))
	default:
		open := w.openPartitions(all)
		body = append(body, clusterMap(w.Language, cluster, w.width))
		if len(all) > 2 {
			body = append(body, w.topics(open))
		}
		body = append(body, w.rulers(open))
	}
	return app.Section().ID("stage").Class("stage").TabIndex(0).Aria("label", w.say(words.Stage)).Body(body...)
}

// openPartitions picks those to draw in full: the selected one, then those that hold records.
func (w *workbench) openPartitions(all []view.Partition) []view.Partition {
	if len(all) <= 2 {
		return all
	}
	var open []view.Partition
	for _, p := range all {
		if p.TopicPartition == w.selected {
			open = slices.Insert(open, 0, p)
		} else if _, end := extent(p); end > 0 {
			open = append(open, p)
		}
	}
	if len(open) == 0 {
		return all[:1]
	}
	return open[:min(len(open), mostRulers)]
}

func (w *workbench) rulers(open []view.Partition) app.UI {
	abreast := w.width >= twoAbreastAt && len(open) > 1 && !slices.ContainsFunc(open, func(p view.Partition) bool {
		start, end := extent(p)
		return end-start > shortLog
	})
	width := w.width
	if abreast {
		const between = 40 // two cards' insets and their gap
		width = (width - between) / 2
	}
	var cards []app.UI
	for _, p := range open {
		cards = append(cards, newPartitionCard(w.Language, p, w.picture.Cluster.Processes, width))
	}
	return app.Div().Class("rulers", only(abreast, "abreast")).Body(cards...)
}
