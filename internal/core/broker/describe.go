package broker

import (
	"github.com/glasslog/glasslog/internal/core/host"
	"github.com/glasslog/glasslog/internal/core/metadata"
	"github.com/glasslog/glasslog/internal/core/proto"
)

func (b *Broker) describeCluster(call host.Call, request *proto.MetadataRequest) {
	names := b.requestedTopics(request)
	create := &proto.CreateTopicsRequest{}
	refusals := map[string]proto.Status{}
	if request.AutoCreate && b.settings.AutoCreateTopics {
		for _, name := range names {
			if status := proto.CheckTopicName(name); status.Failed() || b.image.Topic(name) != nil {
				continue
			}
			if refusal := request.CreationRefusal(name); refusal.Failed() {
				refusals[name] = refusal
			} else {
				create.Topics = append(create.Topics, proto.NewTopic{Name: name})
			}
		}
	}
	if len(create.Topics) == 0 {
		call.Reply(b.describeTopics(names, refusals))
		return
	}
	// The wait is short, since the caller may need the rest of the answer to get on.
	b.forward(proto.Enclose(create), b.settings.ControllerRequestTimeout, func(response proto.Response, _ proto.Status) {
		if created, ok := response.(*proto.CreateTopicsResponse); ok {
			for _, topic := range created.Topics {
				if topic.Failed() && topic.Code != proto.TopicAlreadyExists {
					refusals[topic.Name] = topic.Status
				}
			}
		}
		call.Reply(b.describeTopics(names, refusals))
	})
}

// requestedTopics names each topic once, so that a reply is never larger than the cluster.
func (b *Broker) requestedTopics(request *proto.MetadataRequest) []string {
	var names []string
	if request.AllTopics {
		for _, topic := range b.image.Topics() {
			names = append(names, topic.Name)
		}
		return names
	}
	seen := map[string]bool{}
	for _, name := range request.Topics {
		if !seen[name] {
			seen[name] = true
			names = append(names, name)
		}
	}
	return names
}

func (b *Broker) describeTopics(names []string, refusals map[string]proto.Status) *proto.MetadataResponse {
	response := &proto.MetadataResponse{ClusterID: b.image.Cluster.ID.String()}
	for _, broker := range b.image.Brokers() {
		if !broker.Fenced {
			response.Brokers = append(response.Brokers, broker.Node)
		}
	}
	for _, name := range names {
		described := proto.TopicMetadata{Name: name}
		if topic := b.image.Topic(name); topic != nil {
			described.ID, described.Partitions = topic.ID, describePartitions(topic)
		} else if described.Status = refusals[name]; !described.Failed() {
			described.Status = missingTopic(name)
		}
		response.Topics = append(response.Topics, described)
	}
	return response
}

func missingTopic(name string) proto.Status {
	if status := proto.CheckTopicName(name); status.Failed() {
		return status
	}
	return proto.UnknownTopicOrPartition.Status("Topic '%s' does not exist.", name)
}

func describePartitions(topic *metadata.Topic) []proto.PartitionMetadata {
	partitions := make([]proto.PartitionMetadata, len(topic.Partitions))
	for i, p := range topic.Partitions {
		partitions[i] = proto.PartitionMetadata{
			Partition: p.Partition, Leader: p.Leader, LeaderEpoch: p.LeaderEpoch,
			Replicas: p.Replicas, ISR: p.ISR, ELR: p.ELR, LastKnownELR: p.LastKnownELR,
			Adding: p.Adding, Removing: p.Removing,
		}
	}
	return partitions
}

func (b *Broker) describeConfigs(request *proto.DescribeConfigsRequest) *proto.DescribeConfigsResponse {
	response := &proto.DescribeConfigsResponse{}
	for _, resource := range request.Resources {
		described := proto.DescribedResource{Resource: resource}
		described.Configs, described.Status = b.configsOf(resource)
		response.Resources = append(response.Resources, described)
	}
	return response
}

func (b *Broker) configsOf(resource proto.Resource) ([]proto.ConfigEntry, proto.Status) {
	switch {
	case resource.Type == proto.TopicResource && b.image.Topic(resource.Name) == nil:
		return nil, missingTopic(resource.Name)
	case resource.Type == proto.TopicResource:
		return b.image.Layers(b.options.Static, b.id, resource.Name).DescribeTopic(), proto.Status{}
	case resource == metadata.ClusterResource:
		return b.image.Layers(b.options.Static, b.id, "").DescribeCluster(), proto.Status{}
	case resource == metadata.BrokerResource(b.id):
		return b.image.Layers(b.options.Static, b.id, "").DescribeBroker(), proto.Status{}
	case resource.Type == proto.BrokerResource:
		return nil, proto.InvalidRequest.Status("This is broker %d: ask broker %q for its own settings.", b.id, resource.Name)
	}
	return nil, proto.InvalidRequest.Status("Resource type %q is unknown: use topic or broker.", resource.Type)
}
