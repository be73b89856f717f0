package client

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	core "github.com/glasslog/glasslog/internal/core/client"
	"github.com/glasslog/glasslog/internal/core/consumerproto"
	"github.com/glasslog/glasslog/internal/core/proto"
)

// Group describes a consumer group. Assignor, and its members' partitions, are known only
// while it is stable.
type Group struct {
	// State is Empty, PreparingRebalance, CompletingRebalance or Stable.
	State    string
	Assignor string
	Members  []Member
}

// Member is a member of a group. InstanceID is empty unless it is static.
type Member struct {
	ID, InstanceID string
	ClientID, Host string
	Partitions     []TopicPartition
}

func askGroup[R proto.Response](ctx context.Context, a *Admin, group string, request proto.Request) (R, error) {
	return await(ctx, a.loop, func(finish func(R, error)) { core.AskCoordinator(a.machine, group, request, finish) })
}

// Groups returns the names of the groups that the live brokers coordinate, in order.
func (a *Admin) Groups(ctx context.Context) ([]string, error) {
	brokers, err := a.Brokers(ctx)
	if err != nil {
		return nil, err
	}
	var names []string
	for _, id := range slices.Sorted(maps.Keys(brokers)) {
		response, err := ask[*proto.ListGroupsResponse](ctx, a, proto.NodeID(id), &proto.ListGroupsRequest{})
		if err != nil {
			return nil, err
		}
		for _, group := range response.Groups {
			names = append(names, group.Group)
		}
	}
	slices.Sort(names)
	return slices.Compact(names), nil
}

// Group describes a group, or returns ErrUnknownGroup.
func (a *Admin) Group(ctx context.Context, name string) (Group, error) {
	response, err := askGroup[*proto.DescribeGroupsResponse](ctx, a, name, &proto.DescribeGroupsRequest{Groups: []string{name}})
	if err != nil {
		return Group{}, err
	}
	described := response.Groups[0]
	if !described.Failed() && described.State == proto.GroupDead {
		described.Status = proto.GroupIDNotFound.Status("Group %s not found.", name)
	}
	if described.Failed() {
		return Group{}, publicError(described.Err())
	}
	group := Group{State: string(described.State), Assignor: described.Protocol}
	for _, m := range described.Members {
		var share consumerproto.Assignment
		if described.ProtocolType == consumerproto.ProtocolType {
			if share, err = consumerproto.DecodeAssignment(m.Assignment); err != nil {
				return Group{}, fmt.Errorf("member %s: %w", m.MemberID, err)
			}
		}
		group.Members = append(group.Members, Member{m.MemberID, m.InstanceID, m.ClientID, m.ClientHost, publicPartitions(share.Partitions)})
	}
	return group, nil
}

// GroupOffsets returns all that a group has committed.
func (a *Admin) GroupOffsets(ctx context.Context, group string) (map[TopicPartition]int64, error) {
	response, err := askGroup[*proto.OffsetFetchResponse](ctx, a, group, &proto.OffsetFetchRequest{Group: group, AllPartitions: true})
	if err != nil {
		return nil, err
	}
	offsets := map[TopicPartition]int64{}
	for _, found := range response.Partitions {
		if found.Failed() {
			return nil, &PartitionError{TopicPartition(found.TopicPartition), -1, publicError(found.Err())}
		}
		offsets[TopicPartition(found.TopicPartition)] = int64(found.Offset)
	}
	return offsets, nil
}

// SetGroupOffsets commits offsets for a group that has no members, or returns ErrGroupNotEmpty.
// After a *PartitionError the other partitions' offsets may be stored.
func (a *Admin) SetGroupOffsets(ctx context.Context, group string, offsets map[TopicPartition]int64) error {
	commits, err := commitsOf(offsets)
	if err != nil {
		return err
	}
	request := &proto.OffsetCommitRequest{Membership: proto.Membership{Group: group, Generation: proto.NoGeneration}, Commits: commits}
	response, err := askGroup[*proto.OffsetCommitResponse](ctx, a, group, request)
	if errors.Is(err, coded(proto.UnknownMemberID)) {
		return coded(proto.NonEmptyGroup)
	}
	if err != nil {
		return err
	}
	for i, result := range response.Partitions {
		if result.Failed() {
			return &PartitionError{TopicPartition(result.TopicPartition), int64(commits[i].Offset), publicError(result.Err())}
		}
	}
	return nil
}

// DeleteGroup deletes a group that has no members, and its offsets.
func (a *Admin) DeleteGroup(ctx context.Context, name string) error {
	response, err := askGroup[*proto.DeleteGroupsResponse](ctx, a, name, &proto.DeleteGroupsRequest{Groups: []string{name}})
	if err != nil {
		return err
	}
	return publicError(response.Groups[0].Err())
}
