package kafka

import (
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/glasslog/glasslog/internal/core/proto"
	"github.com/glasslog/glasslog/internal/core/record"
)

func listOffsets(x *exchange, q *kmsg.ListOffsetsRequest) *kmsg.ListOffsetsResponse {
	request := &proto.ListOffsetsRequest{ReadCommitted: q.IsolationLevel == readCommitted}
	for _, topic := range q.Topics {
		for _, p := range topic.Partitions {
			request.Partitions = append(request.Partitions, proto.ListOffsetsPartition{
				TopicPartition: named(topic.Topic, p.Partition), Timestamp: p.Timestamp, LeaderEpoch: epoch(p.CurrentLeaderEpoch),
			})
		}
	}
	found := ask[*proto.ListOffsetsResponse](x, request)
	next := results(found.Status, found.Partitions)
	response := kmsg.NewPtrListOffsetsResponse()
	for _, topic := range q.Topics {
		out := kmsg.ListOffsetsResponseTopic{Topic: topic.Topic}
		for _, p := range topic.Partitions {
			r := next()
			out.Partitions = append(out.Partitions, kmsg.ListOffsetsResponseTopicPartition{
				Partition: p.Partition, ErrorCode: x.code(r.Status), Timestamp: figure(r.Status, r.Timestamp),
				Offset: int64(figure(r.Status, r.Offset)), LeaderEpoch: int32(figure(r.Status, r.LeaderEpoch)),
			})
		}
		response.Topics = append(response.Topics, out)
	}
	return response
}

func offsetForLeaderEpoch(x *exchange, q *kmsg.OffsetForLeaderEpochRequest) *kmsg.OffsetForLeaderEpochResponse {
	request := &proto.OffsetForLeaderEpochRequest{}
	for _, topic := range q.Topics {
		for _, p := range topic.Partitions {
			request.Partitions = append(request.Partitions, proto.EpochQuery{
				TopicPartition: named(topic.Topic, p.Partition), Epoch: record.Epoch(p.LeaderEpoch), LeaderEpoch: epoch(p.CurrentLeaderEpoch),
			})
		}
	}
	found := ask[*proto.OffsetForLeaderEpochResponse](x, request)
	next := results(found.Status, found.Partitions)
	response := kmsg.NewPtrOffsetForLeaderEpochResponse()
	for _, topic := range q.Topics {
		out := kmsg.OffsetForLeaderEpochResponseTopic{Topic: topic.Topic}
		for _, p := range topic.Partitions {
			r := next()
			out.Partitions = append(out.Partitions, kmsg.OffsetForLeaderEpochResponseTopicPartition{
				Partition: p.Partition, ErrorCode: x.code(r.Status),
				LeaderEpoch: int32(figure(r.Status, r.Epoch)), EndOffset: int64(figure(r.Status, r.EndOffset)),
			})
		}
		response.Topics = append(response.Topics, out)
	}
	return response
}

func deleteRecords(x *exchange, q *kmsg.DeleteRecordsRequest) *kmsg.DeleteRecordsResponse {
	request := &proto.DeleteRecordsRequest{TimeoutMs: q.TimeoutMillis}
	for _, topic := range q.Topics {
		for _, p := range topic.Partitions {
			request.Partitions = append(request.Partitions, proto.DeleteBefore{TopicPartition: named(topic.Topic, p.Partition), Offset: record.Offset(p.Offset)})
		}
	}
	deleted := ask[*proto.DeleteRecordsResponse](x, request)
	next := results(deleted.Status, deleted.Partitions)
	response := kmsg.NewPtrDeleteRecordsResponse()
	for _, topic := range q.Topics {
		out := kmsg.DeleteRecordsResponseTopic{Topic: topic.Topic}
		for _, p := range topic.Partitions {
			r := next()
			out.Partitions = append(out.Partitions, kmsg.DeleteRecordsResponseTopicPartition{
				Partition: p.Partition, ErrorCode: x.code(r.Status), LowWatermark: int64(figure(r.Status, r.LowWatermark)),
			})
		}
		response.Topics = append(response.Topics, out)
	}
	return response
}
