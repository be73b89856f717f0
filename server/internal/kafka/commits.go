package kafka

import (
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/glasslog/glasslog/internal/core/proto"
	"github.com/glasslog/glasslog/internal/core/record"
)

func commit(topic string, partition int32, offset int64, leaderEpoch int32, metadata *string) proto.Commit {
	return proto.Commit{TopicPartition: named(topic, partition), Offset: record.Offset(offset), LeaderEpoch: epoch(leaderEpoch), Metadata: text(metadata)}
}

func offsetCommit(x *exchange, q *kmsg.OffsetCommitRequest) *kmsg.OffsetCommitResponse {
	request := &proto.OffsetCommitRequest{Membership: membership(q.Group, q.Generation, q.MemberID, q.InstanceID)}
	for _, topic := range q.Topics {
		for _, p := range topic.Partitions {
			request.Commits = append(request.Commits, commit(topic.Topic, p.Partition, p.Offset, p.LeaderEpoch, p.Metadata))
		}
	}
	committed := ask[*proto.OffsetCommitResponse](x, request)
	next := results(committed.Status, committed.Partitions)
	response := kmsg.NewPtrOffsetCommitResponse()
	for _, topic := range q.Topics {
		out := kmsg.OffsetCommitResponseTopic{Topic: topic.Topic}
		for _, p := range topic.Partitions {
			out.Partitions = append(out.Partitions, kmsg.OffsetCommitResponseTopicPartition{Partition: p.Partition, ErrorCode: x.code(next().Status)})
		}
		response.Topics = append(response.Topics, out)
	}
	return response
}

func offsetFetch(x *exchange, q *kmsg.OffsetFetchRequest) *kmsg.OffsetFetchResponse {
	if x.version < 8 {
		only := kmsg.OffsetFetchRequestGroup{Group: q.Group}
		if q.Topics != nil || x.version < 2 {
			only.Topics = each(q.Topics, func(t kmsg.OffsetFetchRequestTopic) kmsg.OffsetFetchRequestGroupTopic {
				return kmsg.OffsetFetchRequestGroupTopic{Topic: t.Topic, Partitions: t.Partitions}
			})
		}
		q.Groups = []kmsg.OffsetFetchRequestGroup{only}
	}
	response := kmsg.NewPtrOffsetFetchResponse()
	for _, group := range distinct(q.Groups, func(g kmsg.OffsetFetchRequestGroup) string { return g.Group }) {
		response.Groups = append(response.Groups, x.offsetsOf(group, q.RequireStable))
	}
	if x.version < 8 {
		response.ErrorCode = response.Groups[0].ErrorCode
		for _, topic := range response.Groups[0].Topics {
			response.Topics = append(response.Topics, kmsg.OffsetFetchResponseTopic{
				Topic: topic.Topic,
				Partitions: each(topic.Partitions, func(p kmsg.OffsetFetchResponseGroupTopicPartition) kmsg.OffsetFetchResponseTopicPartition {
					return kmsg.OffsetFetchResponseTopicPartition(p)
				}),
			})
		}
	}
	return response
}

func (x *exchange) offsetsOf(group kmsg.OffsetFetchRequestGroup, stable bool) kmsg.OffsetFetchResponseGroup {
	request := &proto.OffsetFetchRequest{Group: group.Group, AllPartitions: group.Topics == nil, RequireStable: stable}
	for _, topic := range group.Topics {
		request.Partitions = append(request.Partitions, allNamed(topic.Topic, topic.Partitions)...)
	}
	request.Partitions = distinct(request.Partitions, func(name proto.TopicPartition) proto.TopicPartition { return name })
	fetched := ask[*proto.OffsetFetchResponse](x, request)
	commits := fetched.Partitions
	if fetched.Failed() && x.version < 2 { // there is no error of the whole yet
		commits = each(request.Partitions, func(name proto.TopicPartition) proto.FetchedCommit {
			return proto.FetchedCommit{Commit: proto.Commit{TopicPartition: name}, Status: fetched.Status}
		})
	}
	topics := byTopic(commits, func(c proto.FetchedCommit) (string, kmsg.OffsetFetchResponseGroupTopicPartition) {
		out := kmsg.NewOffsetFetchResponseGroupTopicPartition()
		out.Partition, out.Offset, out.Metadata, out.ErrorCode = c.Partition, int64(figure(c.Status, c.Offset)), &c.Metadata, x.code(c.Status)
		if c.LeaderEpoch != nil {
			out.LeaderEpoch = int32(*c.LeaderEpoch)
		}
		return c.Topic, out
	}, func(topic string, partitions []kmsg.OffsetFetchResponseGroupTopicPartition) kmsg.OffsetFetchResponseGroupTopic {
		return kmsg.OffsetFetchResponseGroupTopic{Topic: topic, Partitions: partitions}
	})
	return kmsg.OffsetFetchResponseGroup{Group: group.Group, ErrorCode: x.code(fetched.Status), Topics: topics}
}

func offsetDelete(x *exchange, q *kmsg.OffsetDeleteRequest) *kmsg.OffsetDeleteResponse {
	request := &proto.OffsetDeleteRequest{Group: q.Group}
	for _, topic := range q.Topics {
		for _, p := range topic.Partitions {
			request.Partitions = append(request.Partitions, named(topic.Topic, p.Partition))
		}
	}
	deleted := ask[*proto.OffsetDeleteResponse](x, request)
	topics := byTopic(deleted.Partitions, func(r proto.PartitionResult) (string, kmsg.OffsetDeleteResponseTopicPartition) {
		return r.Topic, kmsg.OffsetDeleteResponseTopicPartition{Partition: r.Partition, ErrorCode: x.code(r.Status)}
	}, func(topic string, partitions []kmsg.OffsetDeleteResponseTopicPartition) kmsg.OffsetDeleteResponseTopic {
		return kmsg.OffsetDeleteResponseTopic{Topic: topic, Partitions: partitions}
	})
	return &kmsg.OffsetDeleteResponse{ErrorCode: x.code(deleted.Status), Topics: topics}
}
