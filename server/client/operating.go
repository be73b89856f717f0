package client

import (
	"context"

	"github.com/glasslog/glasslog/internal/core/proto"
)

// Reassign starts moving a partition to replicas, the preferred leader first. The move has
// ended once Topics shows exactly those.
func (a *Admin) Reassign(ctx context.Context, topic string, partition int32, replicas []int32) error {
	move := proto.Reassignment{TopicPartition: proto.TopicPartition{Topic: topic, Partition: partition}}
	for _, id := range replicas {
		move.Replicas = append(move.Replicas, proto.NodeID(id))
	}
	return a.reassign(ctx, move)
}

// CancelReassignment returns a partition that is being moved to the brokers that it had.
func (a *Admin) CancelReassignment(ctx context.Context, topic string, partition int32) error {
	return a.reassign(ctx, proto.Reassignment{TopicPartition: proto.TopicPartition{Topic: topic, Partition: partition}, Cancel: true})
}

func (a *Admin) reassign(ctx context.Context, move proto.Reassignment) error {
	request := &proto.ReassignPartitionsRequest{Partitions: []proto.Reassignment{move}}
	response, err := ask[*proto.ReassignPartitionsResponse](ctx, a, proto.NoNode, request)
	if err != nil {
		return err
	}
	return publicError(response.Partitions[0].Err())
}

// ElectPreferredLeader makes a partition's first replica lead, unless it does already.
func (a *Admin) ElectPreferredLeader(ctx context.Context, topic string, partition int32) error {
	request := &proto.ElectLeadersRequest{Partitions: []proto.TopicPartition{{Topic: topic, Partition: partition}}}
	response, err := ask[*proto.ElectLeadersResponse](ctx, a, proto.NoNode, request)
	if err != nil || response.Partitions[0].Code == proto.ElectionNotNeeded {
		return err
	}
	return publicError(response.Partitions[0].Err())
}
