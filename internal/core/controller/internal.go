package controller

import (
	"slices"
	"strconv"

	"github.com/glasslog/glasslog/internal/core/proto"
)

// completeInternal fills in what a request leaves open about a coordinator's topic, so that
// the topic is fit for its job whoever asks for it first. Other topics pass unchanged.
func (s *state) completeInternal(t proto.NewTopic) proto.NewTopic {
	if !proto.IsInternalTopic(t.Name) {
		return t
	}
	settings := s.settings.OffsetsTopic
	defaults := []proto.ConfigValue{{Name: "cleanup.policy", Value: "compact"}, {Name: "compression.type", Value: "producer"}}
	if t.Name == proto.TransactionsTopic {
		settings = s.settings.TransactionsTopic
		defaults = append(defaults,
			proto.ConfigValue{Name: minISRSetting, Value: strconv.Itoa(settings.MinISR)},
			proto.ConfigValue{Name: "unclean.leader.election.enable", Value: "false"})
	}
	defaults = append(defaults, proto.ConfigValue{Name: "segment.bytes", Value: strconv.FormatInt(settings.SegmentBytes, 10)})
	t.Configs = slices.Concat(t.Configs, slices.DeleteFunc(defaults, func(d proto.ConfigValue) bool {
		return slices.ContainsFunc(t.Configs, func(given proto.ConfigValue) bool { return given.Name == d.Name })
	}))
	if len(t.Assignment) == 0 {
		count, _ := orDefault(t.Partitions, settings.Partitions)
		factor, _ := orDefault(t.ReplicationFactor, min(settings.ReplicationFactor, max(len(s.image.Brokers()), 1)))
		t.Partitions, t.ReplicationFactor = new(int32(count)), new(int32(factor))
	}
	return t
}
