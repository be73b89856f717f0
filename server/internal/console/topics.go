package console

import (
	"math"
	"slices"
	"strings"

	"github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/glasslog/glasslog/internal/app/words"
	"github.com/glasslog/glasslog/internal/core/proto"
	"github.com/glasslog/glasslog/server/internal/console/health"
	"github.com/glasslog/glasslog/server/internal/console/survey"
)

// holdings adds up a topic's offsets and bytes, counting each partition once.
func holdings(t *survey.Topic) (offsets, bytes int64) {
	for i := range t.Partitions {
		offsets, bytes = offsets+survey.Length(&t.Partitions[i]), bytes+survey.Log(&t.Partitions[i]).Bytes
	}
	return offsets, bytes
}

func (v *visit) topicState(t *survey.Topic) app.UI {
	switch offline, behind := tally(v.cluster, t); {
	case offline > 0:
		return badge(words.Failure, v.say(words.SomeOffline, offline))
	case behind > 0:
		return badge(words.Risk, v.say(words.SomeBehind, behind))
	}
	return badge("success", v.say(words.InSync))
}

func (v *visit) topicsPage() error {
	var own, internal []*survey.Topic
	for i := range v.cluster.Topics {
		switch t := &v.cluster.Topics[i]; {
		case !v.passesFilter(t.Name):
		case proto.IsInternalTopic(t.Name):
			internal = append(internal, t)
		default:
			own = append(own, t)
		}
	}
	shown, pages := paged(v, slices.Concat(own, internal))
	list := &table{id: "topics", name: v.say(words.ConsoleTopics), headings: words.TopicColumns}
	for _, t := range shown {
		offsets, bytes := holdings(t)
		minISR := "–"
		if t.Settings != nil {
			minISR = words.Count(t.Settings.MinISR)
		}
		name := app.Span().Body(link(address("topic", "topic", t.Name), t.Name), when(proto.IsInternalTopic(t.Name), badge(words.Plain, v.say(words.InternalTopic))))
		list.add(name, words.Count(len(t.Partitions)), health.FewestReplicas(t), minISR, words.Count(offsets), words.Size(bytes), v.topicState(t))
	}
	empty := words.NothingMatches
	if len(v.cluster.Topics) == 0 {
		empty = words.NoTopicsYet
	}
	return v.draw(page{title: v.say(words.ConsoleTopics), section: "topics"},
		heading(app.H1().Text(v.say(words.ConsoleTopics)), v.nameFilter("topics")),
		columns([]app.UI{
			live("list", v.topicTrouble(), v.table(list), when(len(shown) == 0 && v.cluster.Trouble == nil, remark(v.say(empty))), pages).Class("card", "pane"),
		}, []app.UI{
			card(v.say(words.CreateATopic), changing(address("topics"),
				v.field(words.NameOfTopic, v.input("name").Required(true)).Class("whole-row"),
				v.field(words.PartitionCount, v.input("partitions").Attr("inputmode", "numeric").Placeholder(v.say(words.ByDefault))),
				v.field(words.ReplicaCount, v.input("replicas").Attr("inputmode", "numeric").Placeholder(v.say(words.ByDefault))),
				v.field(words.SettingLines, v.area("settings", 3).Placeholder("retention.ms=86400000")),
				v.submit("create", words.Create).Class("primary"),
			).Class("form-grid")),
		}),
	)
}

func (v *visit) createTopic() (err error) {
	topic := proto.NewTopic{Name: strings.TrimSpace(v.form.Get("name"))}
	count := func(label words.Phrase, name string) (*int32, error) {
		if strings.TrimSpace(v.form.Get(name)) == "" {
			return nil, nil
		}
		n, err := v.number(label, v.form.Get(name), 1, math.MaxInt32)
		return new(int32(n)), err
	}
	if topic.Partitions, err = count(words.PartitionCount, "partitions"); err != nil {
		return err
	}
	if topic.ReplicationFactor, err = count(words.ReplicaCount, "replicas"); err != nil {
		return err
	}
	if topic.Configs, err = v.pairs(v.form.Get("settings")); err != nil {
		return err
	}
	if err := v.surveyor.CreateTopic(v.ctx(), v.cluster, topic); err != nil {
		return err
	}
	return v.goTo("topic", "topic", topic.Name, "done", "created")
}
