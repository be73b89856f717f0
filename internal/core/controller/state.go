package controller

import (
	"cmp"
	"strings"

	"github.com/glasslog/glasslog/internal/core/config"
	"github.com/glasslog/glasslog/internal/core/metadata"
	"github.com/glasslog/glasslog/internal/core/proto"
)

// state is the committed metadata, and what is derived from it so that creating a topic
// need not look at all the others.
type state struct {
	static        config.Values
	maxPartitions int
	image         *metadata.Image
	offset        proto.MetadataOffset

	settings   *config.Broker
	partitions int
	byStem     map[string]string // topic names, by stem
}

func newState(options Options) *state {
	s := &state{static: options.Static, image: metadata.NewImage(), byStem: map[string]string{}}
	s.maxPartitions = min(cmp.Or(options.MaxPartitions, maxPartitions), maxPartitions)
	s.settings = s.layers("").ForBroker()
	return s
}

// stem is equal for topic names that collide: Kafka's metrics do not tell '.' from '_'.
func stem(topic string) string { return strings.ReplaceAll(topic, ".", "_") }

func (s *state) layers(topic string) config.Layers {
	return s.image.Layers(s.static, proto.NoNode, topic)
}

func (s *state) apply(offset proto.MetadataOffset, change []byte) error {
	s.offset = offset
	if len(change) == 0 {
		return nil
	}
	records, err := metadata.Decode(change)
	if err != nil {
		return err
	}
	for _, r := range records {
		s.index(r)
		if err := s.image.Apply(r); err != nil {
			return err
		}
		if r.Cluster != nil || r.Configs != nil && r.Configs.Resource == metadata.ClusterResource {
			s.settings = s.layers("").ForBroker()
		}
	}
	return nil
}

// index must see a record before the image does.
func (s *state) index(r metadata.Record) {
	switch {
	case r.Topic != nil:
		s.byStem[stem(r.Topic.Name)] = r.Topic.Name
	case r.Partition != nil:
		if s.image.TopicByID(r.Partition.TopicID).Partition(r.Partition.Partition) == nil {
			s.partitions++
		}
	case r.Deletion != nil:
		if topic := s.image.TopicByID(r.Deletion.ID); topic != nil {
			s.partitions -= len(topic.Partitions)
			delete(s.byStem, stem(topic.Name))
		}
	}
}
