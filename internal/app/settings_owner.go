package app

import (
	"slices"
	"strings"

	"github.com/glasslog/glasslog/internal/app/words"
	"github.com/glasslog/glasslog/internal/core/config"
	"github.com/glasslog/glasslog/internal/core/proto"
	"github.com/glasslog/glasslog/internal/core/sim/script"
	"github.com/glasslog/glasslog/internal/core/view"
)

// owner is something that has settings. The cluster has no name.
type owner struct {
	scope config.Scope
	name  string
}

// ownersIn lists the learner's own topics first, since they are asked about most.
func ownersIn(cluster view.Cluster) []owner {
	var topics, rest, internal []owner
	for _, t := range cluster.Topics {
		if proto.IsInternalTopic(t.Name) {
			internal = append(internal, owner{config.TopicScope, t.Name})
		} else {
			topics = append(topics, owner{config.TopicScope, t.Name})
		}
	}
	scopes := map[view.Role]config.Scope{view.Broker: config.BrokerScope, view.Producer: config.ProducerScope, view.Consumer: config.ConsumerScope}
	for _, p := range cluster.Processes {
		if scope, ok := scopes[p.Role]; ok {
			rest = append(rest, owner{scope, p.Name})
		}
	}
	return slices.Concat(topics, []owner{{scope: config.ClusterScope}}, rest, internal)
}

func (o owner) id() string { return o.title(words.English) }

func (o owner) title(l words.Language) string {
	if o.scope == config.ClusterScope {
		return l.Say(words.WholeCluster)
	}
	return l.Say(map[config.Scope]words.Phrase{
		config.TopicScope: words.OneTopic, config.BrokerScope: words.OneBroker,
		config.ProducerScope: words.OneProducer, config.ConsumerScope: words.OneConsumer,
	}[o.scope], o.name)
}

func (o owner) isClient() bool { return o.scope&(config.ProducerScope|config.ConsumerScope) != 0 }

// setting finds an entry of the table, also one that the owner cannot change.
func (o owner) setting(name string) *config.Setting {
	scope := o.scope
	if scope == config.BrokerScope || scope == config.ClusterScope {
		scope = config.StaticScope
	}
	s, _ := config.Find(scope, name) // the name comes from the table
	return s
}

// sets reports whether a value from that source is the owner's own.
func (o owner) sets(source proto.ConfigSource) bool {
	return o.scope == map[proto.ConfigSource]config.Scope{
		proto.TopicSource: config.TopicScope, proto.BrokerSource: config.BrokerScope, proto.ClusterSource: config.ClusterScope,
	}[source]
}

func (o owner) alter() string {
	entity := "brokers --entity-default"
	switch o.scope {
	case config.TopicScope:
		entity = "topics --entity-name " + o.name
	case config.BrokerScope:
		entity = "brokers --entity-name " + o.name
	}
	return "kafka-configs.sh --alter --entity-type " + entity
}

func (o owner) setCommand(name, value string) string {
	if value = strings.TrimSpace(value); strings.Contains(value, ",") {
		value = "[" + value + "]"
	}
	return o.alter() + " --add-config " + script.Quote(name+"="+value)
}

func (o owner) unsetCommand(name string) string { return o.alter() + " --delete-config " + name }
