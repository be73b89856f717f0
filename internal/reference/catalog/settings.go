package catalog

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/glasslog/glasslog/internal/app/words"
	"github.com/glasslog/glasslog/internal/core/config"
	"github.com/glasslog/glasslog/internal/course"
	"github.com/glasslog/glasslog/internal/reference"
)

var owners = []struct {
	scope config.Scope
	name  course.Text
}{
	{config.TopicScope, both("topic", "topic")},
	{config.StaticScope, both("broker", "broker")},
	{config.ProducerScope, both("producer", "生产者")},
	{config.ConsumerScope, both("consumer", "消费者")},
	{config.AdminScope, both("admin", "管理命令")},
}

// settings makes an entry for each name. Those that nobody accepts come last.
func (w *writer) settings() {
	named, accepted := map[string]*reference.Entry{}, map[string]bool{}
	link := func(name string) reference.Link { return reference.Link{Section: reference.Settings, Anchor: name} }
	for _, owner := range owners {
		for _, s := range config.Settings(owner.scope) {
			if named[s.Name] == nil {
				named[s.Name] = &reference.Entry{Link: link(s.Name)}
			}
			addMeaning(named[s.Name], owner.name, w.meaning(s))
			accepted[s.Name] = accepted[s.Name] || !s.Refused()
		}
	}
	for _, s := range config.Settings(config.TopicScope) {
		if s.Counterpart != "" && s.Counterpart != s.Name {
			named[s.Name].See = []reference.Link{link(s.Counterpart)}
			named[s.Counterpart].See = []reference.Link{link(s.Name)}
		}
	}
	var refused reference.Book
	for _, name := range slices.Sorted(maps.Keys(named)) {
		if entry := *named[name]; accepted[name] {
			w.book = append(w.book, entry)
		} else {
			entry.Heading = both("Kafka's settings that glasslog refuses", "glasslog 不接受的 Kafka 配置")
			refused = append(refused, entry)
		}
	}
	w.book = append(w.book, refused...)
}

// addMeaning lets owners share a paragraph if they would say the same.
func addMeaning(entry *reference.Entry, owner course.Text, meaning reference.Meaning) {
	for i, earlier := range entry.Meanings {
		if meaning.Label = earlier.Label; reflect.DeepEqual(earlier, meaning) {
			entry.Meanings[i].Label = both(
				earlier.Label[course.English]+", "+owner[course.English], earlier.Label[course.Chinese]+"、"+owner[course.Chinese])
			return
		}
	}
	meaning.Label = owner
	entry.Meanings = append(entry.Meanings, meaning)
}

func (w *writer) meaning(s *config.Setting) reference.Meaning {
	switch {
	case s.Refused():
		return reference.Meaning{Text: w.refusal(s, both("Refused", "不接受"))}
	case s.Ignored:
		return reference.Meaning{Text: w.translated(s.Help), Facts: []course.Text{both("Accepted, with no effect", "可以设置，但不起作用")}}
	}
	facts := []course.Text{defaultOf(s), valuesOf(s)}
	if len(s.RefusedValues) > 0 {
		facts = append(facts, w.refusal(s, both("Not "+strings.Join(s.RefusedValues, ", "), "不接受 "+strings.Join(s.RefusedValues, "、"))))
	}
	switch {
	case s.Scope&config.BrokerScope != 0:
		facts = append(facts, both("Changes live, for one broker or all", "可动态修改，针对单个或全部 broker"))
	case s.Scope&config.ClusterScope != 0:
		facts = append(facts, both("Changes live, for all brokers at once", "可动态修改，但只能针对整个集群"))
	case s.ReadOnly():
		facts = append(facts, both("Changes with a restart", "修改后需要重启"))
	}
	return reference.Meaning{Text: w.translated(s.Help), Facts: facts}
}

func (w *writer) refusal(s *config.Setting, what course.Text) course.Text {
	return both(what[course.English]+": "+s.Refusal+".", what[course.Chinese]+"："+w.translated(s.Refusal)[course.Chinese]+"。")
}

func defaultOf(s *config.Setting) course.Text {
	return both(words.English.SettingDefault(s), words.Chinese.SettingDefault(s))
}

func valuesOf(s *config.Setting) course.Text {
	chinese := strings.Join(s.Offered(), "、")
	switch {
	case chinese != "":
	case s.Type == config.String || s.Type == config.List:
		chinese = "文本"
	case s.Max != 0:
		chinese = fmt.Sprintf("%d 到 %d", s.Min, s.Max)
	default:
		chinese = fmt.Sprintf("%s，最小为 %d", s.Type, s.Min)
	}
	return both("Values: "+s.Accepts(), "取值："+chinese)
}
