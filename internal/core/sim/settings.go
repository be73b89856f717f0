package sim

import (
	"github.com/glasslog/glasslog/internal/core/config"
	"github.com/glasslog/glasslog/internal/core/proto"
)

// Settings lists what is in force for a topic, a broker (by its id), the whole cluster or a
// client, as the scope says.
func (l *Lab) Settings(scope config.Scope, name string) []proto.ConfigEntry {
	c := l.cluster()
	switch scope {
	case config.TopicScope:
		return c.image.Layers(c.static, proto.NoNode, name).DescribeTopic()
	case config.ProducerScope, config.ConsumerScope:
		if client := c.client(name); client != nil {
			return client.settings()
		}
		return nil
	}
	id := proto.NoNode
	for _, b := range c.brokers {
		if b.machine.Name() == name {
			id = b.node.ID
		}
	}
	return c.image.Layers(c.static, id, "").DescribeBroker()
}

// settings are those of the client's latest program.
func (c *labClient) settings() []proto.ConfigEntry {
	switch p := c.program.(type) {
	case *producing:
		return p.settings.Describe()
	case *relaying:
		return p.settings.Describe()
	case *consuming:
		return p.settings.Describe()
	}
	return nil
}
