package survey

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/glasslog/glasslog/internal/codec"
	"github.com/glasslog/glasslog/internal/core/proto"
	"github.com/glasslog/glasslog/internal/core/record"
	"github.com/glasslog/glasslog/internal/core/view"
)

// anyBroker picks one that serves and, if there is one, is in touch with the controller.
func (c *Cluster) anyBroker() (Node, error) {
	var found Node
	for _, broker := range c.Brokers {
		if broker.Serving && (!found.Serving || found.Fenced && !broker.Fenced) {
			found = broker
		}
	}
	if !found.Serving {
		return found, refusal(proto.BrokerNotAvailable, "No broker is serving.")
	}
	return found, nil
}

// change sends a request that may alter what a survey shows.
func change[R proto.Response](ctx context.Context, s *Surveyor, to Node, request proto.Request) (R, error) {
	defer s.changed.Store(true)
	return ask[R](ctx, s.client, changing, to.Address, request)
}

// control has the controller make one change, and returns the outcome of that.
func control[R proto.Response](ctx context.Context, s *Surveyor, c *Cluster, request proto.Request, outcome func(R) error) error {
	broker, err := c.anyBroker()
	if err != nil {
		return err
	}
	response, err := change[R](ctx, s, broker, request)
	if err != nil {
		return err
	}
	return outcome(response)
}

// CreateTopic creates a topic.
func (s *Surveyor) CreateTopic(ctx context.Context, c *Cluster, topic proto.NewTopic) error {
	request := &proto.CreateTopicsRequest{Topics: []proto.NewTopic{topic}}
	return control(ctx, s, c, request, func(r *proto.CreateTopicsResponse) error { return r.Topics[0].Err() })
}

// GrowTopic raises a topic's partitions to count.
func (s *Surveyor) GrowTopic(ctx context.Context, c *Cluster, topic string, count int32) error {
	request := &proto.CreatePartitionsRequest{Topics: []proto.NewPartitions{{Name: topic, Count: count}}}
	return control(ctx, s, c, request, func(r *proto.CreatePartitionsResponse) error { return r.Topics[0].Err() })
}

// Configure sets or removes overrides.
func (s *Surveyor) Configure(ctx context.Context, c *Cluster, changes proto.ConfigChanges) error {
	defer s.reconfigured.Store(true)
	request := &proto.AlterConfigsRequest{Resources: []proto.ConfigChanges{changes}}
	return control(ctx, s, c, request, func(r *proto.AlterConfigsResponse) error { return r.Resources[0].Err() })
}

// DeleteTopic deletes a topic and its records.
func (s *Surveyor) DeleteTopic(ctx context.Context, c *Cluster, topic string) error {
	request := &proto.DeleteTopicsRequest{Topics: []string{topic}}
	return control(ctx, s, c, request, func(r *proto.DeleteTopicsResponse) error { return r.Topics[0].Err() })
}

// Produce writes one record under acks=all, and returns its offset.
func (s *Surveyor) Produce(ctx context.Context, c *Cluster, p *view.Partition, r record.Record) (record.Offset, error) {
	if !c.Led(p) {
		return 0, noLeader(p)
	}
	var builder record.Builder
	r.Timestamp = time.Now().UnixMilli()
	builder.Add(r)
	batch, err := builder.Build(record.None, codec.All)
	if err != nil {
		return 0, err
	}
	response, err := change[*proto.ProduceResponse](ctx, s, c.Broker(p.Leader), &proto.ProduceRequest{
		Acks: proto.AcksAll, TimeoutMs: 15_000, Partitions: []proto.ProducePartition{{TopicPartition: p.TopicPartition, Batch: batch}},
	})
	if err != nil {
		return 0, err
	}
	return response.Partitions[0].BaseOffset, response.Partitions[0].Err()
}

// Commit stores offsets for a group that has no members.
func (s *Surveyor) Commit(ctx context.Context, c *Cluster, group string, commits []proto.Commit) error {
	coordinator, err := c.coordinator(group)
	if err != nil {
		return err
	}
	request := &proto.OffsetCommitRequest{Membership: proto.Membership{Group: group, Generation: proto.NoGeneration}, Commits: commits}
	response, err := change[*proto.OffsetCommitResponse](ctx, s, coordinator, request)
	if err != nil {
		return err
	}
	var first error
	failed := 0
	for _, result := range response.Partitions {
		if result.Failed() {
			if failed++; first == nil {
				first = fmt.Errorf("%s: %w", result.TopicPartition, result.Err())
			}
		}
	}
	if failed > 0 && failed < len(commits) {
		return errors.Join(fmt.Errorf("%d of %d offsets were not stored.", failed, len(commits)), first)
	}
	return first
}

// DeleteGroup deletes a group that has no members, with its offsets.
func (s *Surveyor) DeleteGroup(ctx context.Context, c *Cluster, group string) error {
	coordinator, err := c.coordinator(group)
	if err != nil {
		return err
	}
	response, err := change[*proto.DeleteGroupsResponse](ctx, s, coordinator, &proto.DeleteGroupsRequest{Groups: []string{group}})
	if err != nil {
		return err
	}
	return response.Groups[0].Err()
}
