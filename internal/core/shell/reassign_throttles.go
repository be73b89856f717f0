package shell

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/glasslog/glasslog/internal/core/order"
	"github.com/glasslog/glasslog/internal/core/proto"
)

const (
	leaderRate       = "leader.replication.throttled.rate"
	followerRate     = "follower.replication.throttled.rate"
	leaderReplicas   = "leader.replication.throttled.replicas"
	followerReplicas = "follower.replication.throttled.replicas"
)

func brokerResource(id proto.NodeID) proto.Resource {
	return proto.Resource{Type: proto.BrokerResource, Name: strconv.Itoa(int(id))}
}

// setThrottles covers the plan and the moves under way. Any old replica may come to lead, so
// all are throttled as leaders.
func (c *reassignCommand) setThrottles() error {
	targets := map[proto.TopicPartition][]proto.NodeID{}
	for name := range c.moves {
		targets[name] = nil
	}
	for _, wanted := range c.plan {
		targets[wanted.name()] = wanted.Replicas
	}
	sources, destinations := map[string][]string{}, map[string][]string{}
	var brokers []proto.NodeID
	for _, name := range order.Sorted(maps.Keys(targets), proto.ComparePartitions) {
		p := c.partition(name)
		involved := sortedIDs(slices.Concat(p.Replicas, targets[name]))
		for _, id := range involved {
			side := destinations
			if slices.Contains(p.Replicas, id) && !slices.Contains(p.Adding, id) {
				side = sources
			}
			side[name.Topic] = append(side[name.Topic], fmt.Sprintf("%d:%d", name.Partition, id))
		}
		brokers = append(brokers, involved...)
	}
	var changes []proto.ConfigChanges
	for _, topic := range slices.Sorted(maps.Keys(sources)) {
		changes = append(changes, proto.ConfigChanges{
			Resource: proto.Resource{Type: proto.TopicResource, Name: topic},
			Set: []proto.ConfigValue{
				{Name: leaderReplicas, Value: strings.Join(sources[topic], ",")},
				{Name: followerReplicas, Value: strings.Join(destinations[topic], ",")},
			},
		})
	}
	rate := strconv.FormatInt(*c.throttle, 10)
	for _, id := range sortedIDs(brokers) {
		changes = append(changes, proto.ConfigChanges{
			Resource: brokerResource(id), Set: []proto.ConfigValue{{Name: leaderRate, Value: rate}, {Name: followerRate, Value: rate}},
		})
	}
	return c.changeSettings(changes)
}

// clearThrottles does nothing while any partition is moving, since the brokers' rates serve all moves.
func (c *reassignCommand) clearThrottles() error {
	if c.o.has("preserve-throttles") || c.anyMoving() {
		return nil
	}
	brokers := slices.Clone(c.live)
	var topics []string
	for _, wanted := range c.plan {
		brokers, topics = append(brokers, wanted.Replicas...), append(topics, wanted.Topic)
	}
	brokers, topics = sortedIDs(brokers), slices.Compact(topics)
	var changes []proto.ConfigChanges
	for _, id := range brokers {
		changes = append(changes, proto.ConfigChanges{Resource: brokerResource(id), Delete: []string{leaderRate, followerRate}})
	}
	for _, topic := range topics {
		changes = append(changes, proto.ConfigChanges{
			Resource: proto.Resource{Type: proto.TopicResource, Name: topic}, Delete: []string{leaderReplicas, followerReplicas},
		})
	}
	c.printf("Clearing broker-level throttles on %s %s\n", plural("broker", len(brokers)), idList(brokers))
	c.printf("Clearing topic-level throttles on %s %s\n", plural("topic", len(topics)), strings.Join(topics, ","))
	return c.changeSettings(changes)
}

func (c *reassignCommand) changeSettings(changes []proto.ConfigChanges) error {
	for some := range slices.Chunk(changes, 1000) {
		response, err := ask[*proto.AlterConfigsResponse](c.admin, &proto.AlterConfigsRequest{Resources: some})
		if err != nil {
			return err
		}
		for _, result := range response.Resources {
			// What does not exist has no throttle.
			if result.Failed() && result.Code != proto.UnknownTopicOrPartition && result.Code != proto.BrokerIDNotRegistered {
				return fmt.Errorf("Cannot change the throttles of %s %s: %w", result.Type, result.Name, result.Err())
			}
		}
	}
	return nil
}
