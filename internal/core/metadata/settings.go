package metadata

import (
	"strconv"

	"github.com/glasslog/glasslog/internal/core/config"
	"github.com/glasslog/glasslog/internal/core/proto"
)

// ClusterResource holds the dynamic defaults of all brokers.
var ClusterResource = proto.Resource{Type: proto.BrokerResource}

// TopicResource names a topic's settings.
func TopicResource(name string) proto.Resource {
	return proto.Resource{Type: proto.TopicResource, Name: name}
}

// BrokerResource names one broker's settings.
func BrokerResource(id proto.NodeID) proto.Resource {
	return proto.Resource{Type: proto.BrokerResource, Name: strconv.Itoa(int(id))}
}

// Overrides returns what has been set on a resource. The caller must not change it.
func (m *Image) Overrides(resource proto.Resource) config.Values { return m.configs[resource] }

// Layers gathers the settings that apply to topic on a node that was started with static.
// The topic may be "", and a controller passes proto.NoNode.
func (m *Image) Layers(static config.Values, broker proto.NodeID, topic string) config.Layers {
	if !m.Cluster.ID.IsZero() {
		static = static.WithShared(config.ValuesOf(m.Cluster.Shared))
	}
	return config.Layers{
		Topic:   m.configs[TopicResource(topic)],
		Broker:  m.configs[BrokerResource(broker)],
		Cluster: m.configs[ClusterResource],
		Static:  static,
	}
}

// Survivor is the one replica that a move under way will leave, or else NoNode.
func (p *Partition) Survivor() proto.NodeID {
	if len(p.Removing) == 0 || len(p.Replicas) != len(p.Removing)+1 {
		return proto.NoNode
	}
	return p.Replicas[0]
}

// MinISR is the minimum ISR in effect: as in Kafka, no more than the number of replicas.
func (p *Partition) MinISR(settings *config.Topic) int {
	return min(settings.MinInsyncReplicas, len(p.Replicas))
}
