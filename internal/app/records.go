package app

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/glasslog/glasslog/internal/app/words"
	"github.com/glasslog/glasslog/internal/core/proto"
	"github.com/glasslog/glasslog/internal/core/record"
	"github.com/glasslog/glasslog/internal/core/sim"
	"github.com/glasslog/glasslog/internal/core/view"
)

const (
	recordsPerPage = 25
	longestField   = 200 // letters in a field of an inspector
)

// recordBrowser is the Records inspector. Until it is given an offset it follows the log's end.
type recordBrowser struct {
	query  view.Query
	placed bool
	typed  string // into the offset's field
	page   glimpse[view.Query, view.Page]
}

// change takes the new value of a field.
func (b *recordBrowser) change(field, value string) {
	number, _ := strconv.Atoi(value)
	switch field {
	case "topic":
		b.query.TopicPartition, b.query.Broker = proto.TopicPartition{Topic: value}, proto.NoNode
		b.turn("last")
	case "partition":
		b.query.Partition, b.query.Broker = int32(number), proto.NoNode
		b.turn("last")
	case "replica":
		b.query.Broker = proto.NodeID(number)
	case "filter":
		b.query.Text = strings.TrimSpace(value)
	case "offset":
		if offset, ok := parseOffset(value); ok {
			b.place(offset, false)
		} else if strings.TrimSpace(value) == "" {
			b.turn("last")
		}
		b.typed = value
	}
}

func parseOffset(text string) (record.Offset, bool) {
	n, err := strconv.ParseInt(strings.TrimSpace(text), 10, 64)
	return record.Offset(n), err == nil && n >= 0
}

func (b *recordBrowser) place(offset record.Offset, backward bool) {
	b.query.Offset, b.query.Backward, b.placed, b.typed = offset, backward, true, ""
}

func (b *recordBrowser) turn(to string) {
	switch to {
	case "first":
		b.place(0, false)
	case "earlier":
		b.place(b.page.value.From, true)
	case "later":
		b.place(b.page.value.Until, false)
	case "last":
		b.placed, b.typed = false, ""
	}
}

// aim makes the query name a partition that exists: the stage's, until the learner chooses.
func (b *recordBrowser) aim(topics []view.Topic, onStage proto.TopicPartition) (view.Topic, view.Partition) {
	for _, wanted := range []proto.TopicPartition{b.query.TopicPartition, onStage} {
		for _, t := range topics {
			if t.Name == wanted.Topic && int(wanted.Partition) < len(t.Partitions) {
				return t, t.Partitions[wanted.Partition]
			}
		}
	}
	written := slices.IndexFunc(topics[0].Partitions, func(p view.Partition) bool { return p.HighWatermark > 0 })
	return topics[0], topics[0].Partitions[max(0, written)]
}

// ask is the query for a partition's page.
func (b *recordBrowser) ask(tp proto.TopicPartition) view.Query {
	b.query.TopicPartition, b.query.Count = tp, recordsPerPage
	if !b.placed {
		b.query.Offset, b.query.Backward = math.MaxInt64, true
	}
	return b.query
}

func (w *workbench) recordsPanel() app.UI {
	b, cluster := &w.inspecting.records, w.picture.Cluster
	if w.session.Past() {
		w.session.Shown().Inspect(func(lab *sim.Lab) { cluster = lab.View(view.Window{}) })
	}
	topics := shownTopics(cluster, true)
	if len(topics) == 0 {
		return app.P().Class("label").Text(w.say(words.NoTopics))
	}
	topic, p := b.aim(topics, w.selected)
	b.page.refresh(w.session, b.ask(p.TopicPartition), (*sim.Lab).Records)
	return w.listening().Body(b.fields(w.Language, topics, topic, p), w.presentNote(), b.table(w.Language, p))
}

func (b *recordBrowser) fields(l words.Language, topics []view.Topic, topic view.Topic, p view.Partition) app.UI {
	var names, numbers []offer
	for _, t := range topics {
		names = append(names, offer{t.Name, t.Name})
	}
	for n := range topic.Partitions {
		numbers = append(numbers, offer{strconv.Itoa(n), strconv.Itoa(n)})
	}
	replicas := []offer{{fmt.Sprint(proto.NoNode), l.Say(words.BrowseLeader)}}
	for _, r := range p.Replicas {
		replicas = append(replicas, offer{fmt.Sprint(r.Broker), words.Process(fmt.Sprint(r.Broker))})
	}
	text := func(name string, label words.Phrase, value string) app.UI {
		return labelled(l.Say(label), textField("records-"+name).Attr("data-field", name).MaxLength(longestField).Value(value))
	}
	page := b.page.value
	return app.Div().Class("fields").Body(
		chooser("records", "topic", l.Say(words.BrowseTopic), names, topic.Name),
		chooser("records", "partition", l.Say(words.BrowsePartition), numbers, fmt.Sprint(p.Partition)),
		chooser("records", "replica", l.Say(words.BrowseReplica), replicas, fmt.Sprint(b.query.Broker)),
		text("offset", words.BrowseOffset, b.typed),
		text("filter", words.BrowseFilter, b.query.Text),
		app.Div().Class("turns").Body(
			turnButton("records", "first", l.Say(words.BrowseFirst), page.From > page.Start),
			turnButton("records", "earlier", l.Say(words.BrowseEarlier), page.From > page.Start),
			turnButton("records", "later", l.Say(words.BrowseLater), page.Until < page.End),
			turnButton("records", "last", l.Say(words.BrowseLast), b.placed),
		),
	)
}

func (b *recordBrowser) table(l words.Language, p view.Partition) app.UI {
	page := b.page.value
	var status string
	switch _, valid := parseOffset(b.typed); {
	case !valid && strings.TrimSpace(b.typed) != "":
		status = l.Say(words.BrowseBadOffset, b.typed)
	case len(page.Rows) > 0:
	case page.Start == page.End:
		status = l.Say(words.BrowseEmpty)
	case b.query.Text != "" && page.From < page.Until:
		status = l.Say(words.BrowseNoMatch, page.From, page.Until-1)
	default:
		status = l.Say(words.BrowseNoneHere, page.Start, page.End-1)
	}
	table := newStageTable(l, "browsed", l.Say(words.BrowseCaption, page.From, page.Until-1, page.Broker, page.Start, page.End-1), words.BrowseColumns)
	for _, r := range page.Rows {
		open := control("record", fmt.Sprint(r.Offset, " ", r.Epoch, " ", r.ID)).Class("link").Aria("label", l.Say(words.BrowseOpenRecord, r.Offset))
		table.add(open.Text(r.Offset), only(!r.Marker, quotedOrNull(r.Key, r.HasKey)), only(!r.Marker, quotedOrNull(r.Value, !r.Tombstone)),
			recordRemarks(l, p, r.Record), r.Bytes, only(r.AtMs >= 0, words.ExactClock(r.AtMs)), r.Epoch,
			only(r.Producer >= 0, fmt.Sprint(r.Producer)), only(r.Sequence >= 0, fmt.Sprint(r.Sequence)), strings.Join(r.Headers, ", "))
	}
	return app.Div().Body(app.P().ID("records-status").Role("status").Text(status), table.draw())
}

// rowNamed is the record of a row's button.
func (b *recordBrowser) rowNamed(name string) view.RecordRef {
	ref := view.RecordRef{TopicPartition: b.query.TopicPartition}
	_, _ = fmt.Sscan(name, &ref.Offset, &ref.Epoch, &ref.ID) // not every record has an id
	return ref
}
