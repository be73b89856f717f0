package console

import (
	"maps"
	"slices"
	"strings"

	"github.com/maxence-charriere/go-app/v10/pkg/app"

	lab "github.com/glasslog/glasslog/internal/app"
	"github.com/glasslog/glasslog/internal/app/words"
	"github.com/glasslog/glasslog/internal/core/proto"
	"github.com/glasslog/glasslog/internal/core/view"
	"github.com/glasslog/glasslog/server/internal/auth"
	"github.com/glasslog/glasslog/server/internal/console/survey"
)

func (v *visit) groupState(g view.Group) app.UI {
	tones := map[proto.GroupState]words.Tone{proto.GroupStable: "success", proto.GroupPreparingRebalance: words.Risk, proto.GroupCompletingRebalance: words.Risk}
	return badge(tones[g.State], v.l.GroupState(g.State))
}

func (v *visit) groupsPage() error {
	c := v.cluster
	names, pages := paged(v, slices.DeleteFunc(slices.Sorted(maps.Keys(c.Coordinators)), func(name string) bool { return !v.passesFilter(name) }))
	list := &table{id: "groups", name: v.say(words.ConsoleGroups), headings: words.GroupListColumns}
	for _, name := range names {
		title, coordinator := link(address("group", "group", name), name), v.say(words.Broker, c.Coordinators[name])
		at, described := slices.BinarySearchFunc(c.Groups, name, func(g view.Group, name string) int { return strings.Compare(g.Name, name) })
		if !described {
			list.add(title, "–", "–", "–", "–", coordinator)
			continue
		}
		g := c.Groups[at]
		list.add(title, v.groupState(g), words.Count(len(g.Members)), excerpt(strings.Join(survey.TopicsOf(g), ", ")), words.Count(lagOf(c, g)), coordinator)
	}
	empty := words.NothingMatches
	if len(c.Coordinators) == 0 {
		empty = words.NoGroupsYet
	}
	incomplete := slices.ContainsFunc(c.Brokers, func(n survey.Node) bool { return !n.Serving })
	return v.draw(page{title: v.say(words.ConsoleGroups), section: "groups"},
		heading(app.H1().Text(v.say(words.ConsoleGroups)), v.nameFilter("groups")),
		live("list", when(incomplete, app.P().Class("note", "risk").Text(v.say(words.GroupsMissing))),
			v.table(list), when(len(names) == 0, remark(v.say(empty))), pages).Class("card", "pane"),
	)
}

func (v *visit) groupPage() error {
	g, err := v.surveyor.Group(v.ctx(), v.cluster, v.query.Get("group"))
	if err != nil {
		return err
	}
	if v.query.Has("ask") {
		if err := v.askOfGroup(g); err != nil {
			v.complain(err)
		} else {
			return nil
		}
	}
	members := &table{id: "members", name: v.say(words.MembersTable), headings: words.MemberColumns}
	for _, m := range g.Members[:min(len(g.Members), mostMembers)] {
		members.add(excerpt(m.ClientID), excerpt(m.ID), excerpt(lab.Assignment(v.l, m)))
	}
	return v.draw(page{title: excerpt(g.Name), section: "groups", address: v.here("ask", "")},
		heading(app.H1().Class("name").Text(excerpt(g.Name))),
		live("figures", app.Dl().Class("ledger").Body(
			figure("state", v.say(words.StateName), v.l.GroupState(g.State), words.Plain),
			figure("members", v.say(words.MembersTable), words.Count(len(g.Members)), words.Plain),
			figure("lag", v.say(words.TotalLag), words.Count(lagOf(v.cluster, g)), words.Plain),
			figure("coordinator", v.say(words.CoordinatorName), v.say(words.Broker, g.Coordinator), words.Plain),
		)),
		columns([]app.UI{live("standing", v.offsetsCard(g), when(len(g.Members) > 0, card(v.say(words.MembersTable), v.table(members),
			when(len(g.Members) > mostMembers, remark(v.say(words.MoreCases, words.Count(len(g.Members)-mostMembers)))))))}, v.groupForms(g)),
	)
}

const mostMembers = 200

func (v *visit) offsetsCard(g view.Group) app.UI {
	owners := map[proto.TopicPartition]string{}
	for _, m := range g.Members {
		for _, tp := range m.Partitions {
			owners[tp] = m.ClientID
		}
	}
	shown, pages := paged(v, g.Committed)
	list := &table{id: "offsets", name: v.say(words.OffsetsTable), headings: words.OffsetColumns}
	for _, commit := range shown {
		watermark, behind := "–", "–"
		if lag, known := v.cluster.Lag(commit); known {
			watermark, behind = words.Count(v.cluster.Partition(commit.TopicPartition).HighWatermark), words.Count(lag)
		}
		name := link(address("", "topic", commit.Topic, "open", commit.String()), commit.String()).Title(v.say(words.ShowOnStage))
		list.add(name, words.Count(commit.Offset), watermark, behind, excerpt(owners[commit.TopicPartition]))
	}
	return card(v.say(words.OffsetsTable), v.table(list), when(len(shown) == 0, remark(v.say(words.NoCommits))), pages)
}

func (v *visit) groupForms(g view.Group) []app.UI {
	var topics []string
	if len(g.Committed) > 0 {
		topics = []string{everyTopic, v.say(words.ItsTopics)}
	}
	own := survey.TopicsOf(g)
	for i, t := range v.cluster.Topics {
		if slices.Contains(own, t.Name) || i < topicsToChoose && !proto.IsInternalTopic(t.Name) {
			topics = append(topics, t.Name, t.Name)
		}
	}
	if !v.principal.Can(auth.Read, auth.Group, g.Name) {
		return []app.UI{remark(v.say(words.OnlyLooking))}
	}
	return []app.UI{
		card(v.say(words.ResetOffsets), asking("group", hidden("group", g.Name), hidden("ask", "reset"),
			v.field(words.BrowseTopic, v.choice("topic", topics...)).Class("whole-row"),
			v.field(words.ResetTo, v.choice("to", "earliest", v.say(words.ToEarliest), "latest", v.say(words.ToLatest),
				"offset", v.say(words.ToOffset), "time", v.say(words.ToTime), "shift", v.say(words.ShiftBy))).Class("whole-row"),
			v.field(words.ResetValue, v.input("value")),
			v.submit("preview", words.Preview),
		).Class("form-grid"), live("busy", when(len(g.Members) > 0, remark(v.say(words.GroupIsActive))))),
		when(v.principal.Can(auth.Admin, auth.Group, g.Name),
			link(address("group", "group", g.Name, "ask", "delete"), v.say(words.DeleteGroup)).ID("delete").Class("button", "perilous")),
	}
}
