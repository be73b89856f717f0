package broker

import (
	"slices"

	"github.com/glasslog/glasslog/internal/core/metadata"
	"github.com/glasslog/glasslog/internal/core/proto"
)

// Observe tells what the broker knows of the cluster and of its replicas. It changes nothing.
// Events are the host's to add.
func (b *Broker) Observe(request *proto.ObserveBrokerRequest) *proto.ObserveResponse {
	const mostInDetail = 64
	if len(request.Partitions) > mostInDetail {
		return &proto.ObserveResponse{Status: proto.InvalidRequest.Status("The request names %d partitions; the limit is %d.", len(request.Partitions), mostInDetail)}
	}
	response := &proto.ObserveResponse{
		Serving: b.serving && !b.stopped, Offset: b.offset, Leader: proto.NoNode,
		Brokers: Registered(b.image), Controllers: slices.Clone(b.controllers.nodes),
	}
	if request.Overrides {
		for _, topic := range b.image.Topics() {
			response.Topics = append(response.Topics, proto.ObservedTopic{Name: topic.Name, Overrides: b.image.Overrides(metadata.TopicResource(topic.Name)).List()})
		}
	}
	if b.stopped || request.Overrides {
		return response
	}
	for _, name := range request.Partitions {
		b.observe(response, name, true)
	}
	if len(request.Partitions) == 0 {
		for _, topic := range b.image.Topics() {
			for _, p := range topic.Partitions {
				b.observe(response, proto.TopicPartition{Topic: topic.Name, Partition: p.Partition}, false)
			}
		}
	}
	return response
}

func (b *Broker) observe(response *proto.ObserveResponse, name proto.TopicPartition, epochs bool) {
	r, held := b.Replica(name)
	if !held {
		return
	}
	observed := proto.ObservedReplica{
		Partition: name.Partition, Start: r.Start, End: r.End, HighWatermark: r.HighWatermark,
		LastStable: r.LastStable, Synced: r.Synced, Cleaned: r.Cleaned, Bytes: r.Bytes,
	}
	if epochs {
		observed.Epochs = r.Epochs
	}
	for _, s := range r.Stragglers {
		observed.Stragglers = append(observed.Stragglers, proto.Straggler(s))
	}
	if n := len(response.Topics); n == 0 || response.Topics[n-1].Name != name.Topic {
		response.Topics = append(response.Topics, proto.ObservedTopic{Name: name.Topic})
	}
	topic := &response.Topics[len(response.Topics)-1]
	topic.Replicas = append(topic.Replicas, observed)
}

// Registered lists the brokers of an image, fenced ones included.
func Registered(image *metadata.Image) (brokers []proto.ObservedBroker) {
	for _, b := range image.Brokers() {
		brokers = append(brokers, proto.ObservedBroker{Node: b.Node, Fenced: b.Fenced})
	}
	return brokers
}
