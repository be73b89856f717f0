package controller

import (
	"slices"

	"github.com/glasslog/glasslog/internal/core/event"
	"github.com/glasslog/glasslog/internal/core/metadata"
	"github.com/glasslog/glasslog/internal/core/proto"
)

// unregister refuses a broker in service, which would only register again.
func (ch *change) unregister(id proto.NodeID) proto.Status {
	old := ch.image.Broker(id)
	if old == nil {
		return proto.BrokerIDNotRegistered.Status("Broker %d is not registered.", id)
	}
	for topic, p := range ch.allPartitions {
		if slices.Contains(p.Replicas, id) {
			return proto.InvalidRequest.Status("Broker %d is still a replica of %s: drain it first.", id, nameOf(topic, p))
		}
	}
	if !old.Fenced {
		return proto.InvalidRequest.Status("Broker %d is in service: stop it first.", id)
	}
	broker := *old
	broker.ShutDown, broker.Unregistered = true, true
	ch.override(metadata.BrokerResource(id), nil)
	ch.write(metadata.Record{Broker: &broker})
	ch.emit(event.BrokerUnregistered{Broker: id})
	return proto.Status{}
}

func (s *state) fencedBrokers() (ids []proto.NodeID) {
	for _, broker := range s.image.Brokers() {
		if broker.Fenced {
			ids = append(ids, broker.ID)
		}
	}
	return ids
}
