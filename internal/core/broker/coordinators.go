package broker

import (
	"github.com/glasslog/glasslog/internal/core/host"
	"github.com/glasslog/glasslog/internal/core/journal"
	"github.com/glasslog/glasslog/internal/core/proto"
	"github.com/glasslog/glasslog/internal/core/view"
)

// findCoordinator answers from the metadata, once it has tried to create the coordinators'
// topic if that is missing. The controller knows what settings the topic needs.
func (b *Broker) findCoordinator(call host.Call, request *proto.FindCoordinatorRequest) {
	topic := proto.OffsetsTopic
	if request.Transactions {
		topic = proto.TransactionsTopic
	}
	answer := func(creation proto.Status) {
		response := &proto.FindCoordinatorResponse{Coordinators: make([]proto.Coordinator, len(request.Keys))}
		for i, key := range request.Keys {
			node, status := b.coordinatorOf(topic, key)
			if status.Failed() && creation.Failed() {
				status = proto.CoordinatorNotAvailable.Status("%s could not be created: %v", topic, creation.Err())
			}
			response.Coordinators[i] = proto.Coordinator{Status: status, Node: node, Key: key}
		}
		call.Reply(response)
	}
	if b.image.Topic(topic) != nil || len(request.Keys) == 0 {
		answer(proto.Status{})
		return
	}
	create := &proto.CreateTopicsRequest{Topics: []proto.NewTopic{{Name: topic}}}
	b.forward(proto.Enclose(create), b.settings.ControllerRequestTimeout, func(response proto.Response, status proto.Status) {
		created, ok := response.(*proto.CreateTopicsResponse)
		if ok && !created.Failed() && created.Topics[0].Code != proto.TopicAlreadyExists {
			status = created.Topics[0].Status
		}
		answer(status)
	})
}

// coordinatorOf gives the leader of the partition of an internal topic that holds key.
func (b *Broker) coordinatorOf(topic, key string) (proto.Node, proto.Status) {
	nobody := proto.Node{ID: proto.NoNode}
	found := b.image.Topic(topic)
	if found == nil || len(found.Partitions) == 0 {
		return nobody, proto.CoordinatorNotAvailable.Status("%s has not been created yet.", topic)
	}
	partition := found.Partitions[journal.PartitionFor(key, len(found.Partitions))]
	if !b.image.Active(partition.Leader) {
		return nobody, proto.CoordinatorNotAvailable.Status("The coordinator is the leader of %s-%d, which has none.", topic, partition.Partition)
	}
	return b.image.Broker(partition.Leader).Node, proto.Status{}
}

// Groups pictures the groups that the broker coordinates, by name. It changes nothing.
func (b *Broker) Groups() []view.Group {
	if b.groups == nil {
		return nil
	}
	return b.groups.View()
}
