package survey

import (
	"context"
	"maps"
	"slices"
	"sync"

	"github.com/glasslog/glasslog/internal/core/consumerproto"
	"github.com/glasslog/glasslog/internal/core/proto"
	"github.com/glasslog/glasslog/internal/core/view"
)

// mostGroups is how many groups a survey describes: the first by name.
const mostGroups = 500

func surveyGroups(ctx context.Context, via *client, c *Cluster) ([]view.Group, map[string]proto.NodeID) {
	coordinators := map[string]proto.NodeID{}
	var mutex sync.Mutex
	each(len(c.Brokers), func(i int) {
		broker := c.Brokers[i]
		if !broker.Serving {
			return
		}
		// A broker that is loading some groups lists the others beside its error.
		listed, _ := ask[*proto.ListGroupsResponse](ctx, via, glance, broker.Address, &proto.ListGroupsRequest{})
		if listed == nil {
			return
		}
		mutex.Lock()
		defer mutex.Unlock()
		for _, g := range listed.Groups {
			if _, claimed := coordinators[g.Group]; !claimed || !broker.Fenced {
				coordinators[g.Group] = broker.ID
			}
		}
	})
	names := slices.Sorted(maps.Keys(coordinators))
	groups := make([]view.Group, min(len(names), mostGroups))
	each(len(groups), func(i int) {
		groups[i], _ = describeGroup(ctx, via, c.Broker(coordinators[names[i]]), names[i]) // it has just moved or gone
	})
	return slices.DeleteFunc(groups, func(g view.Group) bool { return g.State == "" }), coordinators
}

// Group describes one group as it is now.
func (s *Surveyor) Group(ctx context.Context, c *Cluster, name string) (view.Group, error) {
	coordinator, err := c.coordinator(name)
	if err != nil {
		return view.Group{}, err
	}
	return describeGroup(ctx, s.client, coordinator, name)
}

func (c *Cluster) coordinator(group string) (Node, error) {
	id, exists := c.Coordinators[group]
	if !exists {
		return Node{}, refusal(proto.GroupIDNotFound, "No broker that answers has a group %.200q.", group)
	}
	return c.Broker(id), nil
}

func describeGroup(ctx context.Context, via *client, coordinator Node, name string) (view.Group, error) {
	response, err := ask[*proto.DescribeGroupsResponse](ctx, via, glance, coordinator.Address, &proto.DescribeGroupsRequest{Groups: []string{name}})
	if err == nil {
		err = response.Groups[0].Err()
	}
	if err != nil {
		return view.Group{}, err
	}
	offsets, err := ask[*proto.OffsetFetchResponse](ctx, via, glance, coordinator.Address, &proto.OffsetFetchRequest{Group: name, AllPartitions: true})
	if err != nil {
		return view.Group{}, err
	}
	described := response.Groups[0]
	g := view.Group{Name: name, Coordinator: coordinator.ID, State: described.State, Generation: described.Generation, Protocol: described.Protocol}
	for _, m := range described.Members {
		member := view.Member{ID: m.MemberID, InstanceID: m.InstanceID, ClientID: m.ClientID}
		if assignment, err := consumerproto.DecodeAssignment(m.Assignment); err == nil && described.ProtocolType == consumerproto.ProtocolType {
			member.Partitions = assignment.Partitions
		}
		g.Members = append(g.Members, member)
	}
	for _, commit := range offsets.Partitions {
		if !commit.Failed() && commit.Offset >= 0 {
			g.Committed = append(g.Committed, view.Position{TopicPartition: commit.TopicPartition, Offset: commit.Offset})
		}
	}
	return g, nil
}
