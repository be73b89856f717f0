package client

import (
	"context"
	"time"

	"github.com/glasslog/glasslog/internal/core/proto"
)

// StartOffsets returns the first offset of each of a topic's partitions, by partition number.
func (a *Admin) StartOffsets(ctx context.Context, topic string) ([]int64, error) {
	return a.offsets(ctx, topic, proto.EarliestTimestamp)
}

// EndOffsets returns each partition's high watermark: the offset after its last readable record.
func (a *Admin) EndOffsets(ctx context.Context, topic string) ([]int64, error) {
	return a.offsets(ctx, topic, proto.LatestTimestamp)
}

// OffsetsAt returns the offset of each partition's first record whose timestamp is at or
// after t, or -1 where there is none.
func (a *Admin) OffsetsAt(ctx context.Context, topic string, t time.Time) ([]int64, error) {
	return a.offsets(ctx, topic, max(t.UnixMilli(), 0)) // negative timestamps have other meanings
}

func (a *Admin) offsets(ctx context.Context, topic string, timestamp int64) ([]int64, error) {
	topics, err := a.Topics(ctx, topic)
	if err != nil {
		return nil, err
	}
	var queries []proto.ListOffsetsPartition
	for _, described := range topics {
		for i := range described.Partitions {
			tp := proto.TopicPartition{Topic: topic, Partition: int32(i)}
			queries = append(queries, proto.ListOffsetsPartition{TopicPartition: tp, Timestamp: timestamp})
		}
	}
	results, err := await(ctx, a.loop, func(finish func([]proto.ListOffsetsResult, error)) { a.machine.ListOffsets(queries, finish) })
	if err != nil {
		return nil, err
	}
	offsets := make([]int64, len(results))
	for i, result := range results {
		if result.Failed() {
			return nil, &PartitionError{TopicPartition(result.TopicPartition), -1, publicError(result.Err())}
		}
		offsets[i] = int64(result.Offset)
	}
	return offsets, nil
}
