package kafka

import (
	"slices"

	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/glasslog/glasslog/internal/core/proto"
)

func electLeaders(x *exchange, q *kmsg.ElectLeadersRequest) *kmsg.ElectLeadersResponse {
	const preferred, unclean = 0, 1
	if q.ElectionType != preferred && q.ElectionType != unclean {
		return &kmsg.ElectLeadersResponse{ErrorCode: int16(proto.InvalidRequest)}
	}
	request := &proto.ElectLeadersRequest{Unclean: q.ElectionType == unclean, AllPartitions: q.Topics == nil}
	for _, topic := range q.Topics {
		request.Partitions = append(request.Partitions, allNamed(topic.Topic, topic.Partitions)...)
	}
	elected := ask[*proto.ElectLeadersResponse](x, request)
	outcomes := elected.Partitions
	if elected.Failed() { // version 0 has no error of the whole
		outcomes = each(request.Partitions, func(name proto.TopicPartition) proto.PartitionResult {
			return proto.PartitionResult{TopicPartition: name, Status: elected.Status}
		})
	}
	topics := byTopic(outcomes, func(r proto.PartitionResult) (string, kmsg.ElectLeadersResponseTopicPartition) {
		return r.Topic, kmsg.ElectLeadersResponseTopicPartition{Partition: r.Partition, ErrorCode: x.code(r.Status), ErrorMessage: message(r.Status)}
	}, func(topic string, partitions []kmsg.ElectLeadersResponseTopicPartition) kmsg.ElectLeadersResponseTopic {
		return kmsg.ElectLeadersResponseTopic{Topic: topic, Partitions: partitions}
	})
	return &kmsg.ElectLeadersResponse{ErrorCode: x.code(elected.Status), Topics: topics}
}

func alterReassignments(x *exchange, q *kmsg.AlterPartitionAssignmentsRequest) *kmsg.AlterPartitionAssignmentsResponse {
	request := &proto.ReassignPartitionsRequest{}
	for _, topic := range q.Topics {
		for _, p := range topic.Partitions {
			request.Partitions = append(request.Partitions, proto.Reassignment{
				TopicPartition: named(topic.Topic, p.Partition), Replicas: nodeIDs(p.Replicas), Cancel: p.Replicas == nil,
			})
		}
	}
	moved := ask[*proto.ReassignPartitionsResponse](x, request)
	topics := byTopic(moved.Partitions, func(r proto.PartitionResult) (string, kmsg.AlterPartitionAssignmentsResponseTopicPartition) {
		return r.Topic, kmsg.AlterPartitionAssignmentsResponseTopicPartition{Partition: r.Partition, ErrorCode: x.code(r.Status), ErrorMessage: message(r.Status)}
	}, func(topic string, partitions []kmsg.AlterPartitionAssignmentsResponseTopicPartition) kmsg.AlterPartitionAssignmentsResponseTopic {
		return kmsg.AlterPartitionAssignmentsResponseTopic{Topic: topic, Partitions: partitions}
	})
	return &kmsg.AlterPartitionAssignmentsResponse{ErrorCode: x.code(moved.Status), ErrorMessage: message(moved.Status), Topics: topics}
}

// selection is the partitions that a request names, or nil for all.
type selection map[proto.TopicPartition]bool

func selected[T any](topics []T, names func(T) []proto.TopicPartition) selection {
	if topics == nil {
		return nil
	}
	s := selection{}
	for _, topic := range topics {
		for _, name := range names(topic) {
			s[name] = true
		}
	}
	return s
}

func (s selection) has(name proto.TopicPartition) bool { return s == nil || s[name] }

func listReassignments(x *exchange, q *kmsg.ListPartitionReassignmentsRequest) *kmsg.ListPartitionReassignmentsResponse {
	wanted := selected(q.Topics, func(t kmsg.ListPartitionReassignmentsRequestTopic) []proto.TopicPartition {
		return allNamed(t.Topic, t.Partitions)
	})
	response := kmsg.NewPtrListPartitionReassignmentsResponse()
	for _, topic := range ask[*proto.MetadataResponse](x, &proto.MetadataRequest{AllTopics: true}).Topics {
		out := kmsg.ListPartitionReassignmentsResponseTopic{Topic: topic.Name}
		for _, p := range topic.Partitions {
			if len(p.Adding)+len(p.Removing) > 0 && wanted.has(named(topic.Name, p.Partition)) {
				out.Partitions = append(out.Partitions, kmsg.ListPartitionReassignmentsResponseTopicPartition{
					Partition: p.Partition, Replicas: numbers(p.Replicas), AddingReplicas: numbers(p.Adding), RemovingReplicas: numbers(p.Removing),
				})
			}
		}
		if len(out.Partitions) > 0 {
			response.Topics = append(response.Topics, out)
		}
	}
	return response
}

func describeLogDirs(x *exchange, q *kmsg.DescribeLogDirsRequest) *kmsg.DescribeLogDirsResponse {
	wanted := selected(q.Topics, func(t kmsg.DescribeLogDirsRequestTopic) []proto.TopicPartition {
		return allNamed(t.Topic, t.Partitions)
	})
	dir := ask[*proto.DescribeLogDirsResponse](x, &proto.DescribeLogDirsRequest{})
	if dir.Code == proto.ClusterAuthorizationFailed { // versions below 3 can only list no directory
		return &kmsg.DescribeLogDirsResponse{ErrorCode: x.code(dir.Status)}
	}
	sizes := slices.DeleteFunc(slices.Clone(dir.Partitions), func(r proto.ReplicaSize) bool { return !wanted.has(r.TopicPartition) })
	topics := byTopic(sizes, func(r proto.ReplicaSize) (string, kmsg.DescribeLogDirsResponseDirTopicPartition) {
		return r.Topic, kmsg.DescribeLogDirsResponseDirTopicPartition{Partition: r.Partition, Size: r.Bytes, OffsetLag: r.OffsetLag}
	}, func(topic string, partitions []kmsg.DescribeLogDirsResponseDirTopicPartition) kmsg.DescribeLogDirsResponseDirTopic {
		return kmsg.DescribeLogDirsResponseDirTopic{Topic: topic, Partitions: partitions}
	})
	return &kmsg.DescribeLogDirsResponse{Dirs: []kmsg.DescribeLogDirsResponseDir{{
		ErrorCode: x.code(dir.Status), Dir: dir.Path, Topics: topics,
		TotalBytes: figure(dir.Status, dir.TotalBytes), UsableBytes: figure(dir.Status, dir.UsableBytes),
	}}}
}
