package app

import (
	"cmp"
	"slices"
	"sort"
	"strconv"
	"strings"

	"github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/glasslog/glasslog/internal/app/words"
	"github.com/glasslog/glasslog/internal/core/order"
	"github.com/glasslog/glasslog/internal/core/proto"
	"github.com/glasslog/glasslog/internal/core/record"
	"github.com/glasslog/glasslog/internal/core/view"
)

// mostReaders bounds the lanes under one partition. The table has them all.
const mostReaders = 6

// unknownOffset is a position or commit that does not exist.
const unknownOffset record.Offset = -1

// standing is where a group, or a consumer without one, is in a partition.
type standing struct {
	name                string
	grouped             bool
	owner               string
	position, committed record.Offset
}

// repeats counts the offsets that have been polled but not committed.
func (s standing) repeats() record.Offset {
	if s.committed < 0 {
		return 0
	}
	return max(0, s.position-s.committed)
}

// lag is counted from the commit, as Kafka's tools do, or else from the position.
func (s standing) lag(p view.Partition) (from, lag record.Offset) {
	if from = s.committed; from < 0 {
		from = s.position
	}
	if from < 0 {
		return from, unknownOffset
	}
	return from, max(0, p.HighWatermark-from)
}

func offsetIn(positions []view.Position, tp proto.TopicPartition) record.Offset {
	for _, position := range positions {
		if position.Partition == tp.Partition && position.Topic == tp.Topic {
			return position.Offset
		}
	}
	return unknownOffset
}

// readersOf lists by name all that have a commit, an assignment or a position in a partition.
func readersOf(cluster view.Cluster, tp proto.TopicPartition) []standing {
	var all []standing
	for _, g := range cluster.Groups {
		s := standing{name: g.Name, grouped: true, position: unknownOffset, committed: offsetIn(g.Committed, tp)}
		for _, m := range g.Members {
			if slices.Contains(m.Partitions, tp) {
				s.owner = m.ClientID
			}
		}
		if s.owner != "" || s.committed >= 0 {
			all = append(all, s)
		}
	}
	for _, p := range cluster.Processes {
		position := offsetIn(p.Reading, tp)
		if position < 0 {
			continue
		}
		switch at := slices.IndexFunc(all, func(s standing) bool { return s.grouped && s.name == p.Group }); {
		case at < 0:
			all = append(all, standing{cmp.Or(p.Group, p.Name), p.Group != "", only(p.Group != "", p.Name), position, unknownOffset})
		case all[at].owner == p.Name || all[at].position < 0: // a member that was put out may still be reading
			all[at].position, all[at].owner = position, cmp.Or(all[at].owner, p.Name)
		}
	}
	order.Stable(all, func(a, b standing) int { return strings.Compare(a.name, b.name) })
	return all
}

func (c partitionCard) readers() []app.UI {
	all := readersOf(c.cluster, c.p.TopicPartition)
	var lanes []app.UI
	for _, s := range all[:min(len(all), mostReaders)] {
		lanes = append(lanes, c.reader(s))
	}
	if len(all) > mostReaders {
		lanes = append(lanes, app.P().Class("label").Text(c.l.Say(words.MoreReaders, len(all)-mostReaders)))
	}
	return lanes
}

func (c partitionCard) reader(s standing) app.UI {
	l, r, watermark := c.l, c.ruler, c.p.HighWatermark
	marks := []app.UI{c.watermark(0, 22)}
	var tags []tag
	if s.repeats() > 0 {
		marks = append(marks, r.stretch("repeats", s.committed, s.position, 2, 14),
			r.inscribe("risk", s.committed, s.position, 13, l.Say(words.RepeatsOnCrash, s.repeats()), l.Say(words.RepeatsBriefly, s.repeats())))
	}
	from, lag := s.lag(c.p)
	if lag > 0 {
		marks = append(marks, r.stretch("lag", from, watermark, 19, 2))
	}
	if s.position >= 0 {
		marks = append(marks, r.mark("position", s.position, 15, "l7 12h-14z"))
	}
	if s.committed >= 0 {
		marks = append(marks, r.mark("commit", s.committed, 18, "l4.5 8h-9z"))
		tags = append(tags, r.tagAt(s.committed, "▲ "+l.Say(words.CommittedAt, s.committed), ""))
	}
	if s.position >= 0 {
		tags = append(tags, r.tagAt(s.position, "△ "+l.Say(words.Position, s.position), ""))
	}
	order.Stable(tags, func(a, b tag) int { return a.x - b.x })
	title, detail := s.name, l.Say(words.Consumer)
	if s.grouped {
		title, detail = l.Say(words.GroupNamed, s.name), cmp.Or(s.owner, l.Say(words.NoOwner))
	}
	if lag >= 0 {
		detail += " · " + l.Say(words.LagOf, lag)
	}
	who := []app.UI{app.Strong().Text(shorten(title, 26)), span("figures", detail)}
	for _, t := range tags {
		who = append(who, unseen(strings.Trim(t.text, "←→▲△ ")))
	}
	return c.lane("reader", 43, who, append(marks, r.tags(39, tags...)...)).DataSet("reader", s.name)
}

func groupLag(cluster view.Cluster, g view.Group) (lag record.Offset) {
	for _, commit := range g.Committed {
		at, found := sort.Find(len(cluster.Topics), func(i int) int { return strings.Compare(commit.Topic, cluster.Topics[i].Name) })
		if found && int(commit.Partition) < len(cluster.Topics[at].Partitions) {
			lag += max(0, cluster.Topics[at].Partitions[commit.Partition].HighWatermark-commit.Offset)
		}
	}
	return lag
}

// byName puts bill-2 before bill-10.
func byName(a, b view.Member) int {
	return cmp.Or(cmp.Compare(len(a.ClientID), len(b.ClientID)), strings.Compare(a.ClientID, b.ClientID))
}

// groupCards shows each group's state, and which member owns what.
func groupCards(l words.Language, cluster view.Cluster) app.UI {
	var cards []app.UI
	for _, g := range cluster.Groups {
		var members []app.UI
		for _, m := range order.Sorted(slices.Values(g.Members), byName) {
			state, tone := memberState(l, cluster, m)
			members = append(members, app.Li().Class(string(tone)).Body(
				app.Strong().Text(m.ClientID), app.Span().Text(assignment(l, m.Partitions)), optional(state != "", span("badge "+string(tone), state))))
		}
		settled := g.State == proto.GroupStable || g.State == proto.GroupEmpty
		cards = append(cards, app.Section().Class("card", "group").DataSet("group", g.Name).Body(
			app.Header().Body(
				app.H3().Text(l.Say(words.GroupNamed, g.Name)),
				span("badge "+only(!settled, "risk"), l.GroupState(g.State)),
				span("label", l.Say(words.GroupFacts, g.Generation, g.Coordinator)),
				span("lag", l.Say(words.LagOf, groupLag(cluster, g))),
			),
			app.Ul().Body(members...),
		))
	}
	return app.Div().Class("slot", "groups").Body(cards...)
}

// memberState says what is wrong with a member that the coordinator still counts on.
func memberState(l words.Language, cluster view.Cluster, m view.Member) (string, words.Tone) {
	switch p, _ := processNamed(cluster, m.ClientID); {
	case isDown(p.State):
		return l.State(p.State), words.Failure
	case p.State == view.Frozen:
		return l.State(p.State), words.Risk
	case p.Isolated:
		return l.Say(words.Isolated), words.Risk
	}
	return "", words.Plain
}

// assignment words partitions as in "orders 0–3, 7".
func assignment(l words.Language, partitions []proto.TopicPartition) string {
	if len(partitions) == 0 {
		return l.Say(words.IdleMember)
	}
	sorted := order.Sorted(slices.Values(partitions), func(a, b proto.TopicPartition) int {
		return cmp.Or(strings.Compare(a.Topic, b.Topic), cmp.Compare(a.Partition, b.Partition))
	})
	var text strings.Builder
	for i := 0; i < len(sorted); i++ {
		first := sorted[i]
		if i > 0 && sorted[i-1].Topic == first.Topic {
			text.WriteString(", ")
		} else {
			text.WriteString(only(i > 0, "; ") + first.Topic + " ")
		}
		for i+1 < len(sorted) && sorted[i+1].Topic == first.Topic && sorted[i+1].Partition == sorted[i].Partition+1 {
			i++
		}
		text.WriteString(strconv.Itoa(int(first.Partition)) + only(sorted[i] != first, "–"+strconv.Itoa(int(sorted[i].Partition))))
	}
	return text.String()
}
