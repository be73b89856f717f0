package console

import (
	"math"
	"net/http"
	"slices"
	"strings"

	"github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/glasslog/glasslog/internal/app/words"
	"github.com/glasslog/glasslog/internal/core/config"
	"github.com/glasslog/glasslog/internal/core/metadata"
	"github.com/glasslog/glasslog/internal/core/proto"
	"github.com/glasslog/glasslog/server/internal/console/survey"
)

// warnings say what is at stake in changing a setting.
var warnings = map[string]words.Phrase{
	"retention.ms": words.MayDelete, "retention.bytes": words.MayDelete, "cleanup.policy": words.MayDelete, "delete.retention.ms": words.MayDelete,
	"min.insync.replicas": words.MayLose, "unclean.leader.election.enable": words.MayLose,
}

// askOfTopic draws the question that comes before a change. The answer carries the topic's id, so
// that it cannot strike a later topic of the same name.
func (v *visit) askOfTopic(t *survey.Topic, settings []proto.ConfigEntry, unread error) error {
	q := question{section: "topics", verb: v.query.Get("ask"), back: address("topic", "topic", t.Name)}
	id := hidden("id", t.ID.String())
	switch q.verb {
	case "grow":
		count, err := v.number(words.NewTotal, v.query.Get("count"), int64(len(t.Partitions))+1, math.MaxInt32)
		if err != nil {
			return err
		}
		q.title, q.yes = v.say(words.AskToGrow, t.Name, len(t.Partitions), count), words.GrowIt
		return v.ask(q, id, hidden("count", v.query.Get("count")), app.P().Text(v.say(words.GrowMeans)), v.lesson("more-partitions"))
	case "delete":
		_, bytes := holdings(t)
		q.title, q.yes = v.say(words.AskToDelete, t.Name), words.DeleteIt
		return v.ask(q, id, app.P().Text(v.say(words.DeleteMeans, words.Size(bytes))), v.field(words.TypeItsName, v.input("sure").Value("").Required(true)))
	case "set", "unset":
		if unread != nil {
			return unread
		}
		return v.askToConfigure(q, t, settings, id)
	}
	return v.invalid(words.NoSuchChange)
}

func (v *visit) askToConfigure(q question, t *survey.Topic, settings []proto.ConfigEntry, id app.UI) error {
	name, value := v.query.Get("name"), strings.TrimSpace(v.query.Get("value"))
	at := slices.IndexFunc(settings, func(e proto.ConfigEntry) bool { return e.Name == name })
	if at < 0 {
		return v.invalid(words.NoSuchChange)
	}
	then := app.Text(v.say(words.ClusterDefault))
	if q.verb == "set" {
		checked, err := config.Check(config.TopicScope, config.Values{name: value})
		if err != nil {
			return &refusal{http.StatusBadRequest, excerpt(err.Error())}
		}
		then = v.glossed(name, checked[name])
	} else if below := slices.IndexFunc(settings[at].Synonyms, func(s proto.ConfigSynonym) bool { return s.Source != proto.TopicSource }); below >= 0 {
		then = app.Code().Text(settings[at].Synonyms[below].Name + "=" + settings[at].Synonyms[below].Value)
	}
	warning, warned := warnings[name]
	q.title, q.yes = v.say(words.AskToConfigure, name, t.Name), words.ApplySetting
	return v.ask(q, id, hidden("name", name), hidden("value", value),
		facts(v.say(words.ValueNow), v.glossed(name, settings[at].Value), v.say(words.ValueThen), then),
		when(warned, app.P().Class("note", "risk").Text(v.say(warning))))
}

// facts is a list of names, each followed by text or an element.
func facts(entries ...any) app.UI {
	var rows []app.UI
	for i := 0; i < len(entries); i += 2 {
		rows = append(rows, app.Dt().Text(entries[i]), app.Dd().Body(element(entries[i+1])))
	}
	return app.Dl().Class("facts").Body(rows...)
}

func (v *visit) changeTopic() error {
	t, err := v.topic()
	if err != nil {
		return err
	}
	if v.form.Get("id") != t.ID.String() {
		return &refusal{http.StatusConflict, v.say(words.TopicReplaced)}
	}
	changes, done := proto.ConfigChanges{Resource: metadata.TopicResource(t.Name)}, "configured"
	switch v.form.Get("do") {
	case "grow":
		var count int64
		if count, err = v.number(words.NewTotal, v.form.Get("count"), 1, math.MaxInt32); err == nil {
			done, err = "grown", v.surveyor.GrowTopic(v.ctx(), v.cluster, t.Name, int32(count))
		}
	case "set":
		changes.Set = []proto.ConfigValue{{Name: v.form.Get("name"), Value: v.form.Get("value")}}
		err = v.surveyor.Configure(v.ctx(), v.cluster, changes)
	case "unset":
		changes.Delete = []string{v.form.Get("name")}
		err = v.surveyor.Configure(v.ctx(), v.cluster, changes)
	case "delete":
		if strings.TrimSpace(v.form.Get("sure")) != t.Name {
			return v.invalid(words.NameDiffers)
		}
		if err = v.surveyor.DeleteTopic(v.ctx(), v.cluster, t.Name); err == nil {
			return v.goTo("topics", "done", "deleted")
		}
	default:
		err = v.invalid(words.NoSuchChange)
	}
	if err != nil {
		return err
	}
	return v.goTo("topic", "topic", t.Name, "done", done)
}
