package controller

import (
	"maps"
	"slices"
	"strconv"

	"github.com/glasslog/glasslog/internal/core/config"
	"github.com/glasslog/glasslog/internal/core/event"
	"github.com/glasslog/glasslog/internal/core/metadata"
	"github.com/glasslog/glasslog/internal/core/proto"
)

const minISRSetting = "min.insync.replicas"

// edit returns a checked copy of old with some settings set and others removed.
func edit(scope config.Scope, old config.Values, set []proto.ConfigValue, remove []string) (config.Values, proto.Status) {
	given := config.ValuesOf(set)
	checked, err := config.Check(scope, given)
	if err != nil {
		return nil, proto.StatusOf(err, proto.InvalidConfig)
	}
	if len(checked) < len(set) || slices.ContainsFunc(remove, func(name string) bool { _, both := checked[name]; return both }) {
		return nil, proto.InvalidRequest.Status("Error due to duplicate config keys")
	}
	values := config.Values{}
	maps.Copy(values, old)
	maps.Copy(values, checked)
	for _, name := range remove {
		delete(values, name)
	}
	return values, proto.Status{}
}

func (ch *change) alterConfigs(request *proto.AlterConfigsRequest) *proto.AlterConfigsResponse {
	response := &proto.AlterConfigsResponse{Status: checkCount(len(request.Resources), maxItemsPerRequest, "resources")}
	if response.Failed() {
		return response
	}
	mentions := tally(request.Resources, func(c proto.ConfigChanges) proto.Resource { return c.Resource })
	newMinISR := map[proto.Resource]bool{}
	for _, changes := range request.Resources {
		values, status := ch.checkConfigChanges(changes)
		if mentions[changes.Resource] > 1 {
			status = proto.InvalidRequest.Status("Duplicate resource.")
		}
		if !status.Failed() {
			ch.override(changes.Resource, values)
			if values[minISRSetting] != ch.image.Overrides(changes.Resource)[minISRSetting] {
				newMinISR[changes.Resource] = true
			}
		}
		ch.noteRefusal(request, changes.Name, status)
		response.Resources = append(response.Resources, proto.ResourceResult{Resource: changes.Resource, Status: status})
	}
	if len(newMinISR) > 0 && ch.settings.ELR {
		for topic, p := range ch.allPartitions {
			// Kafka clears the ELR of a partition without a leader too, which leaves only an
			// unclean election. Nothing is committed there, so that ELR is as good as before.
			keep := p.Leader == proto.NoNode && ch.settings.Safe
			if !keep && (newMinISR[metadata.ClusterResource] || newMinISR[metadata.TopicResource(topic.Name)]) {
				ch.clearELR(topic, p)
			}
		}
	}
	ch.dropIf(request.ValidateOnly)
	return response
}

// checkConfigChanges returns the resource's overrides as they would be.
func (s *state) checkConfigChanges(changes proto.ConfigChanges) (config.Values, proto.Status) {
	scope, status := s.scopeOf(changes.Resource)
	if status.Failed() {
		return nil, status
	}
	values, status := edit(scope, s.image.Overrides(changes.Resource), changes.Set, changes.Delete)
	// The ELR is sound only if a leader and the controller agree on the minimum.
	if _, set := values[minISRSetting]; set && scope == config.BrokerScope && s.settings.ELR {
		return nil, proto.InvalidConfig.Status("Broker-level %s cannot be altered while ELR is enabled.", minISRSetting)
	}
	return values, status
}

func (s *state) scopeOf(resource proto.Resource) (config.Scope, proto.Status) {
	switch {
	case resource == metadata.ClusterResource:
		return config.ClusterScope, proto.Status{}
	case resource.Type == proto.TopicResource && s.image.Topic(resource.Name) == nil:
		return 0, noSuchTopic(resource.Name)
	case resource.Type == proto.TopicResource:
		return config.TopicScope, proto.Status{}
	case resource.Type != proto.BrokerResource:
		return 0, proto.InvalidRequest.Status("Unknown resource type %s", clip(string(resource.Type)))
	}
	id, err := strconv.ParseInt(resource.Name, 10, 32)
	if err != nil || metadata.BrokerResource(proto.NodeID(id)) != resource {
		return 0, proto.InvalidRequest.Status("Invalid broker name %s", clip(resource.Name))
	} else if s.image.Broker(proto.NodeID(id)) == nil {
		return 0, proto.BrokerIDNotRegistered.Status("No node with id %d found.", id)
	}
	return config.BrokerScope, proto.Status{}
}

// override makes values all of a resource's overrides.
func (ch *change) override(resource proto.Resource, values config.Values) {
	old := ch.image.Overrides(resource)
	if maps.Equal(old, values) {
		return
	}
	ch.overrides[resource] = values
	ch.write(metadata.Record{Configs: &metadata.Configs{Resource: resource, Values: values.List()}})
	for _, v := range values.List() {
		if was, had := old[v.Name]; !had || was != v.Value {
			ch.emit(event.ConfigChanged{Resource: resource, Name: v.Name, Value: v.Value})
		}
	}
	for _, v := range old.List() {
		if _, kept := values[v.Name]; !kept {
			ch.emit(event.ConfigChanged{Resource: resource, Name: v.Name, Removed: true})
		}
	}
}

// clearELR goes with a new minimum ISR, under which the high watermark may move on without
// the replicas that were eligible.
func (ch *change) clearELR(topic *metadata.Topic, p *metadata.Partition) {
	if len(p.ELR) == 0 && len(p.LastKnownELR) == 0 {
		return
	}
	next := *p
	next.ELR, next.LastKnownELR, next.Epoch = nil, nil, p.Epoch+1
	ch.write(metadata.Record{Partition: &next})
	if len(p.ELR) > 0 {
		minISR := p.MinISR(ch.layersAfter(topic.Name).ForTopic())
		ch.emit(event.ISRChanged{Partition: nameOf(topic, p), From: p.ISR, To: p.ISR, MinISR: minISR, Cause: event.SettingChanged})
	}
}

// layersAfter is a topic's settings as this change leaves them.
func (ch *change) layersAfter(topic string) config.Layers {
	layers := ch.layers(topic)
	if values, changed := ch.overrides[metadata.TopicResource(topic)]; changed {
		layers.Topic = values
	}
	if values, changed := ch.overrides[metadata.ClusterResource]; changed {
		layers.Cluster = values
	}
	if ch.newShared {
		layers.Static = ch.static
	}
	return layers
}

// describeCluster makes this controller's shared settings the cluster's.
func (ch *change) describeCluster(id proto.UUID) {
	shared := ch.static.Shared().List()
	if ch.image.Cluster.ID == id && slices.Equal(ch.image.Cluster.Shared, shared) {
		return
	}
	ch.write(metadata.Record{Cluster: &metadata.Cluster{ID: id, Shared: shared}})
	ch.newShared = true
	before, after := ch.layers(""), ch.layersAfter("")
	elr := after.ForBroker().ELR
	if !elr || before.ForTopic().MinInsyncReplicas != after.ForTopic().MinInsyncReplicas {
		for topic, p := range ch.allPartitions {
			if p.Leader != proto.NoNode {
				ch.clearELR(topic, p)
			}
		}
	}
	if elr {
		for _, broker := range ch.image.Brokers() {
			values := maps.Clone(ch.image.Overrides(metadata.BrokerResource(broker.ID)))
			delete(values, minISRSetting)
			ch.override(metadata.BrokerResource(broker.ID), values)
		}
	}
}
