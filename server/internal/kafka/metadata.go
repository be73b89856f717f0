package kafka

import (
	"slices"

	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/glasslog/glasslog/internal/core/proto"
	"github.com/glasslog/glasslog/server/internal/auth"
)

func metadata(x *exchange, q *kmsg.MetadataRequest) *kmsg.MetadataResponse {
	request := &proto.MetadataRequest{
		AllTopics:  q.Topics == nil || x.version == 0 && len(q.Topics) == 0,
		AutoCreate: q.AllowAutoTopicCreation || x.version < 4,
	}
	var unknown []kmsg.MetadataResponseTopic
	nameOf := x.topicNames()
	for _, topic := range q.Topics {
		if topic.TopicID == (proto.UUID{}) {
			request.Topics = append(request.Topics, text(topic.Topic))
		} else if name, found := nameOf(topic.TopicID); found {
			request.Topics = append(request.Topics, name)
		} else {
			out := kmsg.NewMetadataResponseTopic()
			out.ErrorCode, out.TopicID = int16(proto.UnknownTopicID), topic.TopicID
			if x.version < 12 { // the name cannot be null yet
				out.Topic = new("")
			}
			unknown = append(unknown, out)
		}
	}
	described := ask[*proto.MetadataResponse](x, request)
	if described.Failed() {
		x.unavailable = true // these versions have no way to say so
	}

	response := kmsg.NewPtrMetadataResponse()
	response.ClusterID, response.ControllerID = &described.ClusterID, adminBroker(described)
	response.AuthorizedOperations = x.authorized(q.IncludeClusterAuthorizedOperations, auth.Cluster, "")
	live := map[proto.NodeID]bool{}
	for _, broker := range described.Brokers {
		host, port := hostPort(broker.Address)
		response.Brokers = append(response.Brokers, kmsg.MetadataResponseBroker{NodeID: int32(broker.ID), Host: host, Port: port})
		live[broker.ID] = true
	}
	for _, topic := range described.Topics {
		response.Topics = append(response.Topics, kmsg.MetadataResponseTopic{
			ErrorCode: x.code(topic.Status), Topic: &topic.Name, TopicID: topic.ID, IsInternal: proto.IsInternalTopic(topic.Name),
			Partitions:           each(topic.Partitions, func(p proto.PartitionMetadata) kmsg.MetadataResponseTopicPartition { return partitionMetadata(p, live) }),
			AuthorizedOperations: x.authorized(q.IncludeTopicAuthorizedOperations, auth.Topic, topic.Name),
		})
	}
	response.Topics = append(response.Topics, unknown...)
	return response
}

func partitionMetadata(p proto.PartitionMetadata, live map[proto.NodeID]bool) kmsg.MetadataResponseTopicPartition {
	out := kmsg.MetadataResponseTopicPartition{
		Partition: p.Partition, Leader: int32(p.Leader), LeaderEpoch: int32(p.LeaderEpoch),
		Replicas: numbers(p.Replicas), ISR: numbers(p.ISR),
		OfflineReplicas: slices.DeleteFunc(numbers(p.Replicas), func(id int32) bool { return live[proto.NodeID(id)] }),
	}
	if !live[p.Leader] {
		out.ErrorCode, out.Leader = int16(proto.LeaderNotAvailable), int32(proto.NoNode)
	}
	return out
}

// adminBroker is what clients are told is the controller. Any broker would forward for them;
// naming always the same one lets a client read back at once what it has changed.
func adminBroker(cluster *proto.MetadataResponse) int32 {
	if len(cluster.Brokers) == 0 {
		return int32(proto.NoNode)
	}
	return int32(cluster.Brokers[0].ID)
}

// topicNames returns a way to look topics up by id, which asks the broker when first used.
func (x *exchange) topicNames() func(proto.UUID) (string, bool) {
	var names map[proto.UUID]string
	return func(id proto.UUID) (string, bool) {
		if names == nil {
			names = map[proto.UUID]string{}
			for _, topic := range ask[*proto.MetadataResponse](x, &proto.MetadataRequest{AllTopics: true}).Topics {
				names[topic.ID] = topic.Name
			}
		}
		name, found := names[id]
		return name, found
	}
}

func describeCluster(x *exchange, q *kmsg.DescribeClusterRequest) *kmsg.DescribeClusterResponse {
	const brokerEndpoints, mismatchedEndpointType = 1, 114
	response := kmsg.NewPtrDescribeClusterResponse()
	if q.EndpointType != brokerEndpoints {
		response.ErrorCode, response.ErrorMessage = mismatchedEndpointType, new("Only the brokers' endpoints can be described.")
		return response
	}
	described := ask[*proto.MetadataResponse](x, &proto.MetadataRequest{})
	response.ClusterID, response.ControllerID = described.ClusterID, adminBroker(described)
	response.ClusterAuthorizedOperations = x.authorized(q.IncludeClusterAuthorizedOperations, auth.Cluster, "")
	response.Brokers = each(described.Brokers, func(broker proto.Node) kmsg.DescribeClusterResponseBroker {
		host, port := hostPort(broker.Address)
		return kmsg.DescribeClusterResponseBroker{NodeID: int32(broker.ID), Host: host, Port: port}
	})
	return response
}
