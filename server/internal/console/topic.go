package console

import (
	"slices"
	"strconv"

	"github.com/maxence-charriere/go-app/v10/pkg/app"

	lab "github.com/glasslog/glasslog/internal/app"
	"github.com/glasslog/glasslog/internal/app/words"
	"github.com/glasslog/glasslog/internal/core/config"
	"github.com/glasslog/glasslog/internal/core/proto"
	"github.com/glasslog/glasslog/server/internal/auth"
	"github.com/glasslog/glasslog/server/internal/console/health"
	"github.com/glasslog/glasslog/server/internal/console/survey"
)

func (v *visit) topicPage() error {
	t, err := v.topic()
	if err != nil {
		return err
	}
	settings, unread := v.surveyor.TopicSettings(v.ctx(), v.cluster, t.Name)
	if v.query.Has("ask") {
		if err := v.askOfTopic(t, settings, unread); err != nil {
			v.complain(err)
		} else {
			return nil
		}
	}
	offsets, bytes := holdings(t)
	var readers []app.UI
	for _, g := range v.cluster.Picture(t.Name).Groups {
		readers = append(readers, link(address("group", "group", g.Name), g.Name))
	}
	settingsCard := card(v.say(words.Settings), v.settingsTable(settings), when(unread != nil, remark(v.say(words.ClusterRefused, unread))))
	return v.draw(page{title: t.Name, section: "topics", address: v.here("ask", "")},
		v.topicHeading(t, "topic"),
		live("figures", app.Dl().Class("ledger").Body(
			figure("partitions", v.say(words.PartitionCount), words.Count(len(t.Partitions)), words.Plain),
			figure("replicas", v.say(words.ReplicaCount), words.Count(health.FewestReplicas(t)), words.Plain),
			figure("offsets", v.say(words.OffsetsHeld), words.Count(offsets), words.Plain),
			figure("size", v.say(words.SizeOfLogs), words.Size(bytes), words.Plain),
		)),
		columns([]app.UI{
			live("partitions", v.partitionsCard(t), when(len(readers) > 0, card(v.say(words.ReadBy), app.Div().Class("row", "names").Body(readers...)))),
			live("settings", settingsCard),
		}, v.topicForms(t, settings)),
	)
}

func (v *visit) topicHeading(t *survey.Topic, current string) app.UI {
	tab := func(page string, name words.Phrase) app.UI {
		return link(address(page, "topic", t.Name), v.say(name)).ID("tab-"+page).Class("tab").Aria("current", page == current)
	}
	return heading(app.H1().Class("name").Text(t.Name),
		app.Div().Class("tabs").Body(tab("topic", words.PartitionCount), tab("records", words.RecordsTab)),
		link(address("", "topic", t.Name), v.say(words.ShowOnStage)).Class("turn"),
		link(address("rehearse", "topic", t.Name, "open", "now"), v.say(words.RehearseTopic)).Class("turn"))
}

func (v *visit) partitionsCard(t *survey.Topic) app.UI {
	shown, pages := paged(v, t.Placement)
	list := &table{id: "placement", name: v.say(words.PartitionCount), headings: words.PartitionFacts}
	for _, placed := range shown {
		p := &t.Partitions[placed.Partition]
		leader, state := "–", badge("success", v.say(words.InSync))
		if p.Leader != proto.NoNode {
			leader = strconv.Itoa(int(p.Leader))
		}
		switch {
		case !v.cluster.Led(p):
			state = badge(words.Failure, v.say(words.OfflineCount))
		case health.Behind(placed):
			state = badge(words.Risk, v.say(words.UnderReplicated))
		case len(placed.Adding)+len(placed.Removing) > 0:
			state = badge(words.Plain, v.say(words.Moving))
		}
		start, watermark, size := "–", "–", "–"
		if log := survey.Log(p); !log.Unknown {
			start, watermark, size = words.Count(log.Start), words.Count(p.HighWatermark), words.Size(log.Bytes)
		}
		name := link(address("", "topic", t.Name, "open", p.String()), strconv.Itoa(int(p.Partition))).Title(v.say(words.ShowOnStage))
		list.add(name, leader, words.Set(placed.Replicas), words.Set(placed.ISR), start, watermark, size, state)
	}
	return card(v.say(words.PartitionCount), v.table(list), pages)
}

// glossed is a setting's value, and the same in a unit that people think in.
func (v *visit) glossed(name, value string) app.UI {
	var gloss string
	if setting, err := config.Find(config.TopicScope, name); err == nil {
		gloss = v.l.SettingGloss(setting, value)
	}
	return app.Span().Body(app.Samp().Text(excerpt(value)), when(gloss != "", app.Span().Class("label").Text(" "+gloss)))
}

// settingsTable lists first those that were set on the topic.
func (v *visit) settingsTable(settings []proto.ConfigEntry) app.UI {
	list := &table{id: "settings", name: v.say(words.Settings), headings: words.SettingColumns}
	for _, own := range []bool{true, false} {
		for _, entry := range settings {
			if own != (entry.Source == proto.TopicSource) {
				continue
			}
			unset := link(v.here("ask", "unset", "name", entry.Name), v.say(words.UnsetSetting)).ID("unset-" + entry.Name)
			source := app.Span().Class("row").Body(app.Text(v.l.SettingSource(entry.Source)), when(own && v.administers(), unset))
			list.add(lab.SettingLink(entry.Name), v.glossed(entry.Name, entry.Value), source)
		}
	}
	return v.table(list)
}

func (v *visit) administers() bool {
	return v.principal.Can(auth.Admin, auth.Topic, v.query.Get("topic"))
}

func (v *visit) topicForms(t *survey.Topic, settings []proto.ConfigEntry) []app.UI {
	if !v.administers() {
		return []app.UI{remark(v.say(words.OnlyLooking))}
	}
	var names []string
	for _, entry := range settings {
		if !entry.ReadOnly {
			names = append(names, entry.Name, entry.Name)
		}
	}
	if !slices.Contains(names, v.typed("name")) {
		v.query.Set("name", "retention.ms")
	}
	form := func(verb string, fields ...app.UI) app.UI {
		return asking("topic", append([]app.UI{hidden("topic", t.Name), hidden("ask", verb)}, fields...)...).Class("form-grid")
	}
	internal := proto.IsInternalTopic(t.Name)
	return []app.UI{
		card(v.say(words.ChangeASetting), form("set",
			v.field(words.SettingName, v.choice("name", names...)).Class("whole-row"), v.field(words.SettingValue, v.input("value")), v.submit("review-setting", words.Review))),
		when(!internal, card(v.say(words.AddPartitions), form("grow",
			v.field(words.NewTotal, v.input("count").Attr("inputmode", "numeric").Required(true)), v.submit("review-growth", words.Review)))),
		when(!internal, link(address("topic", "topic", t.Name, "ask", "delete"), v.say(words.DeleteTopic)).ID("delete").Class("button", "perilous")),
	}
}
