package broker

import (
	"slices"
	"time"

	"github.com/glasslog/glasslog/internal/core/host"
	"github.com/glasslog/glasslog/internal/core/metadata"
	"github.com/glasslog/glasslog/internal/core/proto"
)

// fetchMetadata follows the metadata log for as long as the broker runs.
func (b *Broker) fetchMetadata() {
	wait := b.settings.HeartbeatInterval
	request := &proto.FetchMetadataRequest{ClusterID: b.identity.cluster, After: b.offset, MaxWaitMs: int32(wait.Milliseconds())}
	ask(&b.controllers, b.controllers.session, request, wait+b.settings.ControllerRequestTimeout, func(response *proto.FetchMetadataResponse, err error) {
		switch {
		case proto.StatusOf(err, proto.NetworkException).Code == proto.InconsistentClusterID:
			b.halt(err)
		case err != nil || response.Offset < b.offset: // a deposed controller can be behind
			b.controllers.retry(b.fetchMetadata)
		default:
			b.controllers.learn(response.Controllers)
			if err := b.apply(response); err != nil {
				b.halt(err)
				return
			}
			b.fetchMetadata()
		}
	})
}

// impact is which replicas a run of records can have affected.
type impact struct {
	all        bool
	deletion   bool
	partitions []proto.TopicPartition
}

func (b *Broker) apply(response *proto.FetchMetadataResponse) error {
	image, hit := b.image, impact{all: response.Snapshot}
	if response.Snapshot {
		image = metadata.NewImage()
	}
	for _, change := range response.Changes {
		records, err := metadata.Decode(change)
		if err != nil {
			return err
		}
		for _, r := range records {
			hit.add(r, image, b.id)
			if err := image.Apply(r); err != nil {
				return err
			}
		}
	}
	b.image, b.offset = image, response.Offset
	if hit.all {
		b.settings = image.Layers(b.options.Static, b.id, "").ForBroker()
		b.replicas.Reset(image, b.membership.epoch)
	} else {
		b.replicas.Refresh(hit.partitions)
	}
	if b.membership.known() {
		b.transactions.Refresh()
	}
	if hit.all || hit.deletion {
		b.groups.TopicsDeleted()
	}
	b.progress()
	return nil
}

// add notes what r will change in image.
func (hit *impact) add(r metadata.Record, image *metadata.Image, self proto.NodeID) {
	switch {
	case hit.all, r.ProducerIDs != nil:
	case r.Partition != nil:
		if topic := image.TopicByID(r.Partition.TopicID); topic != nil {
			hit.partitions = append(hit.partitions, proto.TopicPartition{Topic: topic.Name, Partition: r.Partition.Partition})
		}
	case r.Deletion != nil:
		hit.deletion = true
		hit.addTopic(image.TopicByID(r.Deletion.ID))
	case r.Configs != nil && r.Configs.Type == proto.TopicResource:
		hit.addTopic(image.Topic(r.Configs.Name))
	case r.Broker != nil:
		old := image.Broker(r.Broker.ID)
		hit.all = old == nil || old.Machine != r.Broker.Machine || r.Broker.ID == self && old.Epoch != r.Broker.Epoch
	case r.Topic == nil:
		hit.all = true
	}
}

func (hit *impact) addTopic(topic *metadata.Topic) {
	if topic == nil {
		return
	}
	for _, p := range topic.Partitions {
		hit.partitions = append(hit.partitions, proto.TopicPartition{Topic: topic.Name, Partition: p.Partition})
	}
}

// awaited is something to do once the broker has acted on the metadata up to an offset.
type awaited struct {
	offset proto.MetadataOffset
	timer  host.Timer
	then   func()
}

// await calls then when the metadata up to offset has been applied and its logs opened, or
// when patience runs out.
func (b *Broker) await(offset proto.MetadataOffset, patience time.Duration, then func()) {
	a := &awaited{offset: offset, then: then}
	a.timer = b.env.After(patience, func() {
		b.awaiting = slices.DeleteFunc(b.awaiting, func(other *awaited) bool { return other == a })
		then()
	})
	b.awaiting = append(b.awaiting, a)
	b.progress()
}

// progress runs when metadata has been applied or the last log has been opened.
func (b *Broker) progress() {
	b.membership.hurry()
	if !b.replicas.Settled() {
		return
	}
	b.serving = b.serving || b.membership.unfenced()
	waiting := b.awaiting
	b.awaiting = nil
	for _, a := range waiting {
		if a.offset > b.offset {
			b.awaiting = append(b.awaiting, a)
			continue
		}
		a.timer.Stop()
		a.then()
	}
}
