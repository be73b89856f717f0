package broker

import (
	"time"

	"github.com/glasslog/glasslog/internal/core/host"
	"github.com/glasslog/glasslog/internal/core/proto"
	"github.com/glasslog/glasslog/internal/core/record"
)

func (b *Broker) deleteRecords(call host.Call, request *proto.DeleteRecordsRequest) {
	response := &proto.DeleteRecordsResponse{Partitions: make([]proto.DeleteRecordsResult, len(request.Partitions))}
	timeout := min(time.Duration(request.TimeoutMs)*time.Millisecond, maxFetchWait)
	open := len(request.Partitions) + 1
	step := func() {
		if open--; open == 0 {
			call.Reply(response)
		}
	}
	for i, wanted := range request.Partitions {
		done := func(low record.Offset, status proto.Status) {
			response.Partitions[i] = proto.DeleteRecordsResult{
				PartitionResult: proto.PartitionResult{TopicPartition: wanted.TopicPartition, Status: status}, LowWatermark: low,
			}
			step()
		}
		b.replicas.WhenOpen(wanted.TopicPartition, func() {
			leader, status := b.replicas.Leader(wanted.TopicPartition, nil)
			if proto.IsInternalTopic(wanted.Topic) {
				status = proto.InvalidTopic.Status("Cannot delete records of internal topic %s", wanted.Topic)
			}
			if status.Failed() {
				done(record.NoOffset, status)
				return
			}
			leader.DeleteRecords(wanted.Offset, timeout, done)
		})
	}
	step()
}
