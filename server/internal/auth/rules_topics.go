package auth

import (
	"slices"

	"github.com/glasslog/glasslog/internal/core/proto"
)

// metadata refuses a topic whether or not it exists, so that names cannot be tried out.
func metadata(s *screening, q *proto.MetadataRequest) {
	topics := func(r *proto.MetadataResponse) *[]proto.TopicMetadata { return &r.Topics }
	if q.AllTopics {
		hide(s, topics, Topic, func(t proto.TopicMetadata) string { return t.Name })
		return
	}
	if len(q.Topics) <= maxItems { // the response names each once
		seen := map[string]bool{}
		q.Topics = slices.DeleteFunc(slices.Clone(q.Topics), func(name string) (repeated bool) {
			repeated, seen[name] = seen[name], true
			return repeated
		})
	}
	sift(s, &q.Topics, func(name string) proto.Status {
		status := s.check(see, Topic, name)
		if q.AutoCreate && !status.Failed() && !s.grants.allow(Admin, Topic, name) {
			q.ForbidCreation(name, proto.TopicAuthorizationFailed.Status(
				"Not authorized: topic '%.249s' does not exist, and the user %s lacks the right 'admin' on it, which creating it takes.", name, s.user))
		}
		return status
	}, topics, func(name string, status proto.Status) proto.TopicMetadata {
		return proto.TopicMetadata{Status: status, Name: name}
	})
	s.spent = false // the brokers are still to be listed
}

func produce(s *screening, q *proto.ProduceRequest) {
	if q.TransactionalID != "" {
		s.need(Write, TransactionalID, q.TransactionalID)
	}
	sift(s, &q.Partitions, func(p proto.ProducePartition) proto.Status { return s.check(Write, Topic, p.Topic) },
		func(r *proto.ProduceResponse) *[]proto.ProduceResult { return &r.Partitions },
		func(p proto.ProducePartition, status proto.Status) proto.ProduceResult {
			return proto.ProduceResult{TopicPartition: p.TopicPartition, Status: status, BaseOffset: -1, LogStartOffset: -1}
		})
}

func fetch(s *screening, q *proto.FetchRequest) {
	sift(s, &q.Partitions, func(p proto.FetchPartition) proto.Status { return s.check(Read, Topic, p.Topic) },
		func(r *proto.FetchResponse) *[]proto.FetchResult { return &r.Partitions },
		func(p proto.FetchPartition, status proto.Status) proto.FetchResult {
			return proto.FetchResult{TopicPartition: p.TopicPartition, Status: status, HighWatermark: -1, LogStartOffset: -1, LastStableOffset: -1}
		})
}

func listOffsets(s *screening, q *proto.ListOffsetsRequest) {
	sift(s, &q.Partitions, func(p proto.ListOffsetsPartition) proto.Status { return s.check(see, Topic, p.Topic) },
		func(r *proto.ListOffsetsResponse) *[]proto.ListOffsetsResult { return &r.Partitions },
		func(p proto.ListOffsetsPartition, status proto.Status) proto.ListOffsetsResult {
			return proto.ListOffsetsResult{TopicPartition: p.TopicPartition, Status: status, Offset: -1, Timestamp: -1, LeaderEpoch: -1}
		})
}

func epochEnds(s *screening, q *proto.OffsetForLeaderEpochRequest) {
	sift(s, &q.Partitions, func(p proto.EpochQuery) proto.Status { return s.check(see, Topic, p.Topic) },
		func(r *proto.OffsetForLeaderEpochResponse) *[]proto.EpochResult { return &r.Partitions },
		func(p proto.EpochQuery, status proto.Status) proto.EpochResult {
			return proto.EpochResult{TopicPartition: p.TopicPartition, Status: status, EpochEnd: proto.EpochEnd{Epoch: -1, EndOffset: -1}}
		})
}

func describeProducers(s *screening, q *proto.DescribeProducersRequest) {
	sift(s, &q.Partitions, func(p proto.TopicPartition) proto.Status { return s.check(Read, Topic, p.Topic) },
		func(r *proto.DescribeProducersResponse) *[]proto.PartitionProducers { return &r.Partitions },
		func(p proto.TopicPartition, status proto.Status) proto.PartitionProducers {
			return proto.PartitionProducers{PartitionResult: partitionResult(p, status)}
		})
}

func createTopics(s *screening, q *proto.CreateTopicsRequest) {
	sift(s, &q.Topics, func(t proto.NewTopic) proto.Status { return s.check(Admin, Topic, t.Name) },
		func(r *proto.CreateTopicsResponse) *[]proto.TopicResult { return &r.Topics },
		func(t proto.NewTopic, status proto.Status) proto.TopicResult { return topicResult(t.Name, status) })
}

func createPartitions(s *screening, q *proto.CreatePartitionsRequest) {
	sift(s, &q.Topics, func(t proto.NewPartitions) proto.Status { return s.check(Admin, Topic, t.Name) },
		func(r *proto.CreatePartitionsResponse) *[]proto.TopicResult { return &r.Topics },
		func(t proto.NewPartitions, status proto.Status) proto.TopicResult { return topicResult(t.Name, status) })
}

func deleteTopics(s *screening, q *proto.DeleteTopicsRequest) {
	sift(s, &q.Topics, func(name string) proto.Status { return s.check(Admin, Topic, name) },
		func(r *proto.DeleteTopicsResponse) *[]proto.TopicResult { return &r.Topics }, topicResult)
}

func deleteRecords(s *screening, q *proto.DeleteRecordsRequest) {
	sift(s, &q.Partitions, func(p proto.DeleteBefore) proto.Status { return s.check(Admin, Topic, p.Topic) },
		func(r *proto.DeleteRecordsResponse) *[]proto.DeleteRecordsResult { return &r.Partitions },
		func(p proto.DeleteBefore, status proto.Status) proto.DeleteRecordsResult {
			return proto.DeleteRecordsResult{PartitionResult: partitionResult(p.TopicPartition, status), LowWatermark: -1}
		})
}

func describeConfigs(s *screening, q *proto.DescribeConfigsRequest) {
	sift(s, &q.Resources, func(r proto.Resource) proto.Status { return s.checkResource(r, see, Read) },
		func(r *proto.DescribeConfigsResponse) *[]proto.DescribedResource { return &r.Resources },
		func(r proto.Resource, status proto.Status) proto.DescribedResource {
			return proto.DescribedResource{Resource: r, Status: status}
		})
}

func alterConfigs(s *screening, q *proto.AlterConfigsRequest) {
	sift(s, &q.Resources, func(c proto.ConfigChanges) proto.Status { return s.checkResource(c.Resource, Admin, Admin) },
		func(r *proto.AlterConfigsResponse) *[]proto.ResourceResult { return &r.Resources },
		func(c proto.ConfigChanges, status proto.Status) proto.ResourceResult {
			return proto.ResourceResult{Resource: c.Resource, Status: status}
		})
}

func (s *screening) checkResource(r proto.Resource, onTopic, onCluster Level) proto.Status {
	if r.Type == proto.TopicResource {
		return s.check(onTopic, Topic, r.Name)
	}
	return s.check(onCluster, Cluster, "")
}

func topicResult(name string, status proto.Status) proto.TopicResult {
	return proto.TopicResult{Status: status, Name: name}
}

func partitionResult(p proto.TopicPartition, status proto.Status) proto.PartitionResult {
	return proto.PartitionResult{TopicPartition: p, Status: status}
}
