package client

import (
	"context"

	"github.com/glasslog/glasslog/internal/core/proto"
	"github.com/glasslog/glasslog/internal/core/record"
)

// DeleteRecords deletes a partition's records below an offset; -1 stands for the high
// watermark. It waits for the live replicas, and returns the lowest of their log starts.
// A topic whose cleanup.policy lacks delete refuses it.
func (a *Admin) DeleteRecords(ctx context.Context, partition TopicPartition, before int64) (start int64, err error) {
	wanted := []proto.DeleteBefore{{TopicPartition: proto.TopicPartition(partition), Offset: record.Offset(before)}}
	results, err := await(ctx, a.loop, func(finish func([]proto.DeleteRecordsResult, error)) { a.machine.DeleteRecords(wanted, finish) })
	if err != nil {
		return -1, err
	}
	return int64(results[0].LowWatermark), publicError(results[0].Err())
}
