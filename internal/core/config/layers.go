package config

import (
	"iter"

	"github.com/glasslog/glasslog/internal/core/proto"
)

// Layers is everything set for one topic on one node, from the highest priority to the lowest.
// All of it has passed Check.
type Layers struct {
	Topic, Broker, Cluster, Static Values
}

// ForTopic returns the topic's settings in force.
func (l Layers) ForTopic() *Topic {
	t := new(Topic)
	for _, s := range topicSection.accepted {
		if s.topic != nil {
			v, _ := l.resolve(s)
			s.topic(t, v)
		}
	}
	return t
}

// ForBroker returns the node's settings in force.
func (l Layers) ForBroker() *Broker {
	b := new(Broker)
	for _, s := range brokerSection.accepted {
		if s.broker != nil {
			v, _ := l.resolve(s)
			s.broker(b, v)
		}
	}
	// A stored override and a later start-up setting can meet without passing Conflict.
	b.ELR = b.ELR || b.Safe
	return b
}

// IsSet reports whether a topic or broker setting has its value from any layer, and not from
// the table's default.
func (l Layers) IsSet(name string) bool {
	s := topicSection.named[name]
	if s == nil {
		s = brokerSection.named[name]
	}
	if s == nil {
		return false
	}
	_, source := l.resolve(s)
	return source != proto.DefaultSource
}

// given is a value as one layer gives it, perhaps under a broker setting's name.
type given struct {
	setting *Setting
	text    string
	source  proto.ConfigSource
}

// brokerSide returns a broker setting itself, and a topic setting's counterpart if it has one.
func brokerSide(s *Setting) *Setting {
	if s.Scope == TopicScope {
		return brokerSection.named[s.Counterpart]
	}
	return s
}

// givens yields what the layers say about s, from the highest priority to the lowest.
func (l Layers) givens(s *Setting) iter.Seq[given] {
	return func(yield func(given) bool) {
		offer := func(s *Setting, layer Values, source proto.ConfigSource) bool {
			text, ok := layer[s.Name]
			return !ok || yield(given{s, text, source})
		}
		if s.Scope == TopicScope && !offer(s, l.Topic, proto.TopicSource) {
			return
		}
		b := brokerSide(s)
		more := b != nil && offer(b, l.Broker, proto.BrokerSource) &&
			offer(b, l.Cluster, proto.ClusterSource) && offer(b, l.Static, proto.StaticSource)
		for _, name := range s.Fallbacks {
			more = more && offer(brokerSection.named[name], l.Static, proto.StaticSource)
		}
	}
}

func (l Layers) resolve(s *Setting) (value, proto.ConfigSource) {
	for g := range l.givens(s) {
		return value{g.text, g.setting.Unit}, g.source
	}
	return value{s.Default, s.Unit}, proto.DefaultSource
}

// DescribeTopic lists every topic setting by name.
func (l Layers) DescribeTopic() []proto.ConfigEntry { return l.describe(topicSection) }

// DescribeBroker lists every broker setting by name. One without a value has "".
func (l Layers) DescribeBroker() []proto.ConfigEntry { return l.describe(brokerSection) }

// DescribeCluster lists the cluster-wide defaults that were set, by name.
func (l Layers) DescribeCluster() []proto.ConfigEntry {
	var entries []proto.ConfigEntry
	for _, c := range l.Cluster.List() {
		entries = append(entries, proto.ConfigEntry{
			ConfigValue: c,
			Source:      proto.ClusterSource,
			Synonyms:    []proto.ConfigSynonym{{ConfigValue: c, Source: proto.ClusterSource}},
		})
	}
	return entries
}

func (l Layers) describe(part *section) []proto.ConfigEntry {
	entries := make([]proto.ConfigEntry, 0, len(part.accepted))
	for _, s := range part.accepted {
		v, source := l.resolve(s)
		entries = append(entries, proto.ConfigEntry{
			ConfigValue: proto.ConfigValue{Name: s.Name, Value: v.in(s.Unit)},
			Source:      source,
			ReadOnly:    s.ReadOnly(),
			Synonyms:    l.synonyms(s),
		})
	}
	return entries
}

func (l Layers) synonyms(s *Setting) []proto.ConfigSynonym {
	var list []proto.ConfigSynonym
	add := func(name, text string, source proto.ConfigSource) {
		if text != "" {
			list = append(list, proto.ConfigSynonym{ConfigValue: proto.ConfigValue{Name: name, Value: text}, Source: source})
		}
	}
	setOnBroker := false
	for g := range l.givens(s) {
		add(g.setting.Name, g.text, g.source)
		setOnBroker = setOnBroker || g.source != proto.TopicSource
	}
	if b := brokerSide(s); b != nil {
		add(b.Name, b.Default, proto.DefaultSource)
	}
	// Kafka shows a fallback's default only beneath a broker's value that overrides it.
	if setOnBroker {
		for _, name := range s.Fallbacks {
			add(name, brokerSection.named[name].Default, proto.DefaultSource)
		}
	}
	return list
}
