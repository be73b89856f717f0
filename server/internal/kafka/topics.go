package kafka

import (
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/glasslog/glasslog/internal/core/proto"
)

func createTopics(x *exchange, q *kmsg.CreateTopicsRequest) *kmsg.CreateTopicsResponse {
	request := &proto.CreateTopicsRequest{ValidateOnly: q.ValidateOnly}
	faults := each(q.Topics, func(topic kmsg.CreateTopicsRequestTopic) proto.Status {
		converted, fault := newTopic(topic)
		if !fault.Failed() {
			request.Topics = append(request.Topics, converted)
		}
		return fault
	})
	created := ask[*proto.CreateTopicsResponse](x, request)
	next := results(created.Status, created.Topics)
	response := kmsg.NewPtrCreateTopicsResponse()
	for i, topic := range q.Topics {
		r := proto.TopicResult{Status: faults[i]}
		if !r.Failed() {
			r = next()
		}
		out := kmsg.CreateTopicsResponseTopic{
			Topic: topic.Topic, TopicID: r.ID, ErrorCode: x.code(r.Status), ErrorMessage: message(r.Status),
			NumPartitions: figure(r.Status, r.Partitions), ReplicationFactor: int16(figure(r.Status, r.ReplicationFactor)),
		}
		if x.version >= 5 && !r.Failed() {
			entries, _ := x.configsOf(proto.Resource{Type: proto.TopicResource, Name: topic.Topic})
			out.Configs = each(entries, func(e proto.ConfigEntry) kmsg.CreateTopicsResponseTopicConfig {
				return kmsg.CreateTopicsResponseTopicConfig{Name: e.Name, Value: &e.Value, ReadOnly: e.ReadOnly, Source: int8(sources[e.Source])}
			})
		}
		response.Topics = append(response.Topics, out)
	}
	return response
}

// newTopic fails for what the engine's request has no way to say.
func newTopic(topic kmsg.CreateTopicsRequestTopic) (proto.NewTopic, proto.Status) {
	converted := proto.NewTopic{Name: topic.Topic, Assignment: make([][]proto.NodeID, len(topic.ReplicaAssignment))}
	if topic.NumPartitions != -1 {
		converted.Partitions = &topic.NumPartitions
	}
	if topic.ReplicationFactor != -1 {
		converted.ReplicationFactor = new(int32(topic.ReplicationFactor))
	}
	for _, a := range topic.ReplicaAssignment {
		if a.Partition < 0 || int(a.Partition) >= len(converted.Assignment) || converted.Assignment[a.Partition] != nil {
			return converted, proto.InvalidReplicaAssignment.Status("The assignment must number its partitions from 0, each once.")
		}
		converted.Assignment[a.Partition] = nodeIDs(a.Replicas)
	}
	for _, c := range topic.Configs {
		if c.Value == nil {
			return converted, proto.InvalidConfig.Status("Null value not supported for topic configs: %s", c.Name)
		}
		converted.Configs = append(converted.Configs, proto.ConfigValue{Name: c.Name, Value: *c.Value})
	}
	return converted, proto.Status{}
}

func createPartitions(x *exchange, q *kmsg.CreatePartitionsRequest) *kmsg.CreatePartitionsResponse {
	request := &proto.CreatePartitionsRequest{ValidateOnly: q.ValidateOnly}
	for _, topic := range q.Topics {
		grown := proto.NewPartitions{Name: topic.Topic, Count: topic.Count}
		for _, a := range topic.Assignment {
			grown.Assignment = append(grown.Assignment, nodeIDs(a.Replicas))
		}
		request.Topics = append(request.Topics, grown)
	}
	grown := ask[*proto.CreatePartitionsResponse](x, request)
	next := results(grown.Status, grown.Topics)
	response := kmsg.NewPtrCreatePartitionsResponse()
	for _, topic := range q.Topics {
		status := next().Status
		response.Topics = append(response.Topics, kmsg.CreatePartitionsResponseTopic{Topic: topic.Topic, ErrorCode: x.code(status), ErrorMessage: message(status)})
	}
	return response
}

func deleteTopics(x *exchange, q *kmsg.DeleteTopicsRequest) *kmsg.DeleteTopicsResponse {
	request := &proto.DeleteTopicsRequest{Topics: q.TopicNames}
	response := kmsg.NewPtrDeleteTopicsResponse()
	nameOf := x.topicNames()
	for _, topic := range q.Topics {
		var fault proto.Status
		name, found := text(topic.Topic), true
		if byID := topic.TopicID != (proto.UUID{}); byID == (topic.Topic != nil) {
			fault = proto.InvalidRequest.Status("A topic must be given by its name or by its id, and not by both.")
		} else if byID {
			name, found = nameOf(topic.TopicID)
		}
		if !found {
			fault.Code = proto.UnknownTopicID
		}
		if fault.Failed() {
			response.Topics = append(response.Topics, kmsg.DeleteTopicsResponseTopic{
				Topic: topic.Topic, TopicID: topic.TopicID, ErrorCode: x.code(fault), ErrorMessage: message(fault),
			})
		} else {
			request.Topics = append(request.Topics, name)
		}
	}
	deleted := ask[*proto.DeleteTopicsResponse](x, request)
	next := results(deleted.Status, deleted.Topics)
	for _, name := range request.Topics {
		r := next()
		response.Topics = append(response.Topics, kmsg.DeleteTopicsResponseTopic{
			Topic: &name, TopicID: r.ID, ErrorCode: x.code(r.Status), ErrorMessage: message(r.Status),
		})
	}
	return response
}
