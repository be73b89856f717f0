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
	checked, err := config.Check(scope, config.ValuesOf(set))
	if err != nil {
		return nil, proto.StatusOf(err, proto.InvalidConfig)
	}
	values := config.Values{}
	maps.Copy(values, old)
	maps.Copy(values, checked)
	repeated := len(checked) < len(set)
	for _, name := range remove {
		setting, err := config.Find(scope, name)
		if err != nil {
			continue // It cannot have been set. Kafka's tools delete such names along with others.
		}
		_, alsoSet := checked[setting.Name]
		repeated = repeated || alsoSet
		delete(values, setting.Name)
	}
	if repeated {
		return nil, proto.InvalidRequest.Status("Error due to duplicate config keys")
	}
	if t := (config.Layers{Topic: values}).ForTopic(); scope == config.TopicScope && t.MinCompactionLag > t.MaxCompactionLag {
		return nil, proto.InvalidConfig.Status("conflict topic config setting min.compaction.lag.ms (%d) > max.compaction.lag.ms (%d)",
			t.MinCompactionLag.Milliseconds(), t.MaxCompactionLag.Milliseconds())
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
	ch.clearELRs(newMinISR)
	ch.dropIf(request.ValidateOnly)
	return response
}

// checkConfigChanges returns the resource's overrides as they would be.
func (s *state) checkConfigChanges(changes proto.ConfigChanges) (config.Values, proto.Status) {
	scope, status := s.scopeOf(changes.Resource)
	if status.Failed() {
		return nil, status
	}
	old := s.image.Overrides(changes.Resource)
	if changes.Replace {
		old = nil
	}
	lists, err := editLists(scope, old, changes)
	if err != nil {
		return nil, proto.StatusOf(err, proto.InvalidConfig)
	}
	values, status := edit(scope, old, slices.Concat(changes.Set, lists), changes.Delete)
	if scope == config.ClusterScope && !status.Failed() {
		layers := s.layers("")
		layers.Cluster = values
		if err := layers.Conflict(); err != nil {
			return nil, proto.StatusOf(err, proto.InvalidConfig)
		}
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

// clearELRs follows a change of settings. Under a new minimum ISR, or with ELR switched off,
// the high watermark may move on without the replicas that were eligible.
func (ch *change) clearELRs(newMinISR map[proto.Resource]bool) {
	after := ch.layersAfter("").ForBroker()
	switchedOff := ch.settings.ELR && !after.ELR
	if len(newMinISR) == 0 && !switchedOff {
		return
	}
	// Nothing is committed without a leader, so such a partition's ELR stays true. Kafka clears
	// it all the same when a client changes the minimum, which leaves only an unclean election.
	spareLeaderless := after.Safe || !after.ELR || ch.newShared
	for topic, p := range ch.allPartitions {
		affected := switchedOff || newMinISR[metadata.ClusterResource] || newMinISR[metadata.TopicResource(topic.Name)]
		if !affected || len(p.ELR)+len(p.LastKnownELR) == 0 || p.Leader == proto.NoNode && spareLeaderless {
			continue
		}
		next := *p
		next.ELR, next.LastKnownELR, next.Epoch = nil, nil, p.Epoch+1
		ch.write(metadata.Record{Partition: &next})
		if len(p.ELR) > 0 {
			minISR := p.MinISR(ch.layersAfter(topic.Name).ForTopic())
			ch.emit(event.ISRChanged{Partition: nameOf(topic, p), From: p.ISR, To: p.ISR, MinISR: minISR, Cause: event.SettingChanged})
		}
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
	newMinISR := map[proto.Resource]bool{}
	if ch.layers("").ForTopic().MinInsyncReplicas != ch.layersAfter("").ForTopic().MinInsyncReplicas {
		newMinISR[metadata.ClusterResource] = true
	}
	ch.clearELRs(newMinISR)
}
