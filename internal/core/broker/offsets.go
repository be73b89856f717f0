package broker

import (
	"github.com/glasslog/glasslog/internal/core/host"
	"github.com/glasslog/glasslog/internal/core/log"
	"github.com/glasslog/glasslog/internal/core/proto"
	"github.com/glasslog/glasslog/internal/core/record"
)

func (b *Broker) listOffsets(call host.Call, request *proto.ListOffsetsRequest) {
	response := &proto.ListOffsetsResponse{Partitions: make([]proto.ListOffsetsResult, len(request.Partitions))}
	host.Each(len(request.Partitions), func(i int, next func()) {
		query := request.Partitions[i]
		found := func(hit log.Hit, status proto.Status) {
			if status.Failed() {
				hit = log.Hit{Offset: record.NoOffset, Timestamp: -1, Epoch: record.NoEpoch}
			}
			response.Partitions[i] = proto.ListOffsetsResult{
				TopicPartition: query.TopicPartition, Status: status,
				Offset: hit.Offset, Timestamp: hit.Timestamp, LeaderEpoch: hit.Epoch,
			}
			next()
		}
		b.replicas.WhenOpen(query.TopicPartition, func() {
			if leader, status := b.replicas.Leader(query.TopicPartition, query.LeaderEpoch); status.Failed() {
				found(log.Hit{}, status)
			} else {
				leader.FindOffset(query.Timestamp, request.ReadCommitted, found)
			}
		})
	}, func() { call.Reply(response) })
}

func (b *Broker) epochEnds(request *proto.OffsetForLeaderEpochRequest) *proto.OffsetForLeaderEpochResponse {
	response := &proto.OffsetForLeaderEpochResponse{}
	for _, query := range request.Partitions {
		end := proto.EpochEnd{Epoch: record.NoEpoch, EndOffset: record.NoOffset}
		leader, status := b.replicas.Leader(query.TopicPartition, query.LeaderEpoch)
		if !status.Failed() {
			end = leader.EpochEnd(query.Epoch)
		}
		response.Partitions = append(response.Partitions, proto.EpochResult{TopicPartition: query.TopicPartition, Status: status, EpochEnd: end})
	}
	return response
}

func (b *Broker) describeLogs(request *proto.ReplicaLogsRequest) *proto.ReplicaLogsResponse {
	response := &proto.ReplicaLogsResponse{BrokerEpoch: b.membership.epoch}
	for _, id := range request.Partitions {
		response.Partitions = append(response.Partitions, b.replicas.DescribeLog(id))
	}
	return response
}
