package shell

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/glasslog/glasslog/internal/core/consumerproto"
	"github.com/glasslog/glasslog/internal/core/host"
	"github.com/glasslog/glasslog/internal/core/order"
	"github.com/glasslog/glasslog/internal/core/proto"
	"github.com/glasslog/glasslog/internal/core/record"
)

func (c *groupsCommand) lookUp(group string) (proto.DescribedGroup, error) {
	response, err := askGroup[*proto.DescribeGroupsResponse](c.admin, group, &proto.DescribeGroupsRequest{Groups: []string{group}})
	if err == nil {
		err = response.Groups[0].Err()
	}
	if err != nil {
		return proto.DescribedGroup{}, fmt.Errorf("Cannot describe group '%s': %w", printable(group), err)
	}
	if described := response.Groups[0]; isConsumerGroup(described.GroupSummary) {
		return described, nil
	}
	return proto.DescribedGroup{}, fmt.Errorf("Group '%s' is not a consumer group: its protocol type is %q.", printable(group), response.Groups[0].ProtocolType)
}

func (c *groupsCommand) committed(group string) (map[proto.TopicPartition]proto.Commit, error) {
	response, err := askGroup[*proto.OffsetFetchResponse](c.admin, group, &proto.OffsetFetchRequest{Group: group, AllPartitions: true})
	if err != nil {
		return nil, fmt.Errorf("Cannot fetch the offsets of group '%s': %w", printable(group), err)
	}
	commits := map[proto.TopicPartition]proto.Commit{}
	for _, fetched := range response.Partitions {
		if fetched.Offset >= 0 {
			commits[fetched.TopicPartition] = fetched.Commit
		}
	}
	return commits, nil
}

func (c *groupsCommand) describe(group string) error {
	g, err := c.lookUp(group)
	if err != nil {
		return err
	}
	switch g.State {
	case proto.GroupDead:
		return fmt.Errorf("Consumer group '%s' does not exist.", printable(group))
	case proto.GroupEmpty:
		c.warnf("\nConsumer group '%s' has no active members.\n", printable(group))
	case proto.GroupPreparingRebalance, proto.GroupCompletingRebalance:
		c.warnf("\nWarning: Consumer group '%s' is rebalancing.\n", printable(group))
	case proto.GroupStable:
	}
	tabulate, detail := c.offsetsGrid, "LEADER-EPOCH"
	if c.o.has("members") {
		tabulate, detail = membersGrid, "ASSIGNMENT"
	} else if c.o.has("state") {
		tabulate, detail = c.stateGrid, "GROUP-EPOCH"
	}
	t, err := tabulate(g)
	if err != nil || t.isEmpty() {
		return err
	}
	if !c.o.has("verbose") {
		t.without(detail)
	}
	c.printf("\n%s", t)
	return nil
}

func (c *groupsCommand) stateGrid(g proto.DescribedGroup) (*grid, error) {
	found, err := ask[*proto.FindCoordinatorResponse](c.admin, &proto.FindCoordinatorRequest{Keys: []string{g.Group}})
	if err != nil {
		return nil, err
	}
	const stateWidth = 15
	coordinator := found.Coordinators[0]
	t := newGrid(heading{"GROUP", 25}, heading{"COORDINATOR (ID)", 25}, heading{"ASSIGNMENT-STRATEGY", 20},
		heading{"STATE", stateWidth}, heading{"GROUP-EPOCH", 15}, heading{"#MEMBERS", 0})
	t.add(g.Group, fmt.Sprintf("%s  (%d)", coordinator.Address, coordinator.ID), cmp.Or(g.Protocol, " "), g.State, g.Generation, len(g.Members))
	t.widths[3] = stateWidth // as in Kafka, a longer state runs over
	return t, coordinator.Err()
}

func assignedTo(m proto.DescribedMember) ([]proto.TopicPartition, error) {
	assignment, err := consumerproto.DecodeAssignment(m.Assignment)
	if err != nil {
		return nil, fmt.Errorf("Cannot read what %s was assigned: %w", printable(m.MemberID), err)
	}
	order.Sort(assignment.Partitions, proto.ComparePartitions)
	return assignment.Partitions, nil
}

func membersGrid(g proto.DescribedGroup) (*grid, error) {
	t := newGrid(heading{"GROUP", 15}, heading{"CONSUMER-ID", 15}, heading{"GROUP-INSTANCE-ID", 17}, heading{"HOST", 15},
		heading{"CLIENT-ID", 15}, heading{"#PARTITIONS", 15}, heading{"ASSIGNMENT", 0})
	for _, m := range g.Members {
		partitions, err := assignedTo(m)
		if err != nil {
			return nil, err
		}
		t.add(g.Group, m.MemberID, m.InstanceID, m.ClientHost, m.ClientID, len(partitions), assignmentText(partitions))
	}
	if !slices.ContainsFunc(g.Members, func(m proto.DescribedMember) bool { return m.InstanceID != "" }) {
		t.without("GROUP-INSTANCE-ID")
	}
	return t, nil
}

// assignmentText gives sorted partitions as in a(0,1), b(2), or as (0,1) if all are of one topic.
func assignmentText(partitions []proto.TopicPartition) string {
	var text strings.Builder
	for i, p := range partitions {
		switch {
		case i == 0 && p.Topic == partitions[len(partitions)-1].Topic:
			fmt.Fprintf(&text, "(%d", p.Partition)
		case i == 0:
			fmt.Fprintf(&text, "%s(%d", p.Topic, p.Partition)
		case p.Topic != partitions[i-1].Topic:
			fmt.Fprintf(&text, "), %s(%d", p.Topic, p.Partition)
		default:
			fmt.Fprintf(&text, ",%d", p.Partition)
		}
	}
	if len(partitions) > 0 {
		text.WriteByte(')')
	}
	return text.String()
}

// offsetsGrid has a row for each partition that is assigned or has an offset.
func (c *groupsCommand) offsetsGrid(g proto.DescribedGroup) (*grid, error) {
	commits, err := c.committed(g.Group)
	if err != nil {
		return nil, err
	}
	owners := map[proto.TopicPartition]proto.DescribedMember{}
	for partition := range commits { // order-free: it fills another map
		owners[partition] = proto.DescribedMember{}
	}
	for _, m := range g.Members {
		partitions, err := assignedTo(m)
		if err != nil {
			return nil, err
		}
		for _, partition := range partitions {
			owners[partition] = m
		}
	}
	partitions := order.Sorted(maps.Keys(owners), proto.ComparePartitions)
	ends, err := c.knownEnds(partitions)
	t := newGrid(heading{"GROUP", 15}, heading{"TOPIC", 15}, heading{"PARTITION", 10}, heading{"LEADER-EPOCH", 15}, heading{"CURRENT-OFFSET", 15},
		heading{"LOG-END-OFFSET", 15}, heading{"LAG", 15}, heading{"CONSUMER-ID", 15}, heading{"HOST", 15}, heading{"CLIENT-ID", 0})
	for _, p := range partitions {
		commit, hasCommit := commits[p]
		end, hasEnd := ends[p]
		epoch, owner := cmp.Or(commit.LeaderEpoch, new(record.NoEpoch)), owners[p]
		t.add(g.Group, p.Topic, p.Partition, cellIf(*epoch >= 0, *epoch), cellIf(hasCommit, commit.Offset), cellIf(hasEnd, end),
			cellIf(hasCommit && hasEnd, end-commit.Offset), owner.MemberID, owner.ClientHost, owner.ClientID)
	}
	return t, err
}

func cellIf(known bool, value any) any {
	if !known {
		return ""
	}
	return value
}

// knownEnds does not wait for a partition that has no leader: the rest are still worth seeing.
func (c *groupsCommand) knownEnds(partitions []proto.TopicPartition) (map[proto.TopicPartition]record.Offset, error) {
	request := &proto.MetadataRequest{}
	for _, p := range partitions {
		request.Topics = append(request.Topics, p.Topic)
	}
	request.Topics = slices.Compact(request.Topics)
	cluster, err := ask[*proto.MetadataResponse](c.admin, request)
	if err != nil {
		return nil, err
	}
	led := map[proto.TopicPartition]bool{}
	for _, topic := range cluster.Topics {
		for _, p := range topic.Partitions {
			led[proto.TopicPartition{Topic: topic.Name, Partition: p.Partition}] = p.Leader != proto.NoNode
		}
	}
	results, err := c.offsetsAt(slices.DeleteFunc(slices.Clone(partitions), func(p proto.TopicPartition) bool { return !led[p] }), proto.LatestTimestamp)
	ends := map[proto.TopicPartition]record.Offset{}
	for _, result := range results {
		if result.Failed() {
			c.warnf("Warning: Cannot get the end of %s: %v\n", result.TopicPartition, result.Err())
			c.failed = true
			continue
		}
		ends[result.TopicPartition] = result.Offset
	}
	return ends, err
}

func (c *groupsCommand) offsetsAt(partitions []proto.TopicPartition, timestamp int64) ([]proto.ListOffsetsResult, error) {
	if len(partitions) == 0 {
		return nil, nil
	}
	queries := make([]proto.ListOffsetsPartition, len(partitions))
	for i, p := range partitions {
		queries[i] = proto.ListOffsetsPartition{TopicPartition: p, Timestamp: timestamp}
	}
	return await(c.Session, func(env host.Env, done func([]proto.ListOffsetsResult, error)) {
		c.admin.on(env).ListOffsets(queries, done)
	})
}
