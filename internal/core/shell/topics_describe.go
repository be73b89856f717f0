package shell

import (
	"bufio"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/glasslog/glasslog/internal/core/proto"
)

type partitionFilter struct {
	flag, help string
	keeps      func(p proto.PartitionMetadata, minISR int) bool
}

var partitionFilters = []partitionFilter{
	{"under-replicated-partitions", "with a replica out of sync", func(p proto.PartitionMetadata, _ int) bool {
		return len(p.ISR) < len(p.Replicas)-len(p.Adding)
	}},
	{"unavailable-partitions", "with no leader", func(p proto.PartitionMetadata, _ int) bool {
		return p.Leader == proto.NoNode
	}},
	{"under-min-isr-partitions", "with fewer in-sync replicas than min.insync.replicas", func(p proto.PartitionMetadata, minISR int) bool {
		return p.Leader == proto.NoNode || len(p.ISR) < minISR
	}},
	{"at-min-isr-partitions", "with exactly min.insync.replicas in sync", func(p proto.PartitionMetadata, minISR int) bool {
		return len(p.ISR) == minISR
	}},
}

func (c *topicsCommand) describe(a *admin, topics []proto.TopicMetadata) error {
	described, err := a.describeTopics(topicNames(topics))
	if err != nil {
		return err
	}
	filters := slices.DeleteFunc(slices.Clone(partitionFilters), func(f partitionFilter) bool { return !c.o.has(f.flag) })
	onlyOverrides := c.o.has("topics-with-overrides")
	out := bufio.NewWriter(c.Stdout)
	for i, topic := range topics {
		if described[i].Code == proto.UnknownTopicOrPartition {
			continue // deleted meanwhile
		}
		if err := described[i].Err(); err != nil {
			return err
		}
		overrides, minISR := summarize(described[i].Configs)
		if len(filters) == 0 && len(topic.Partitions) > 0 && (!onlyOverrides || overrides != "") {
			fmt.Fprintf(out, "Topic: %s\tTopicId: %s\tPartitionCount: %d\tReplicationFactor: %d\tConfigs: %s\n",
				topic.Name, topic.ID, len(topic.Partitions), len(topic.Partitions[0].Replicas)-len(topic.Partitions[0].Adding), overrides)
		}
		for _, p := range topic.Partitions {
			kept := len(filters) == 0 || slices.ContainsFunc(filters, func(f partitionFilter) bool { return f.keeps(p, minISR) })
			if kept && !onlyOverrides {
				fmt.Fprintf(out, "\tTopic: %s\tPartition: %d\tLeader: %s\tReplicas: %s\tIsr: %s%s\tElr: %s\tLastKnownElr: %s\n",
					topic.Name, p.Partition, leaderText(p.Leader), idList(p.Replicas), idList(p.ISR), moveText(p), idList(p.ELR), idList(p.LastKnownELR))
			}
		}
	}
	return out.Flush()
}

// summarize lists the settings that are not built-in defaults, and finds min.insync.replicas.
func summarize(entries []proto.ConfigEntry) (overrides string, minISR int) {
	var pairs []string
	for _, entry := range entries {
		if entry.Source != proto.DefaultSource {
			pairs = append(pairs, entry.Name+"="+entry.Value)
		}
		if entry.Name == "min.insync.replicas" {
			minISR, _ = strconv.Atoi(entry.Value) // the broker has checked it
		}
	}
	return strings.Join(pairs, ","), minISR
}

// describeTopics fetches topics' settings, a few hundred at a time to keep each reply small.
func (a *admin) describeTopics(names []string) ([]proto.DescribedResource, error) {
	var described []proto.DescribedResource
	for some := range slices.Chunk(names, 500) {
		request := &proto.DescribeConfigsRequest{}
		for _, name := range some {
			request.Resources = append(request.Resources, proto.Resource{Type: proto.TopicResource, Name: name})
		}
		response, err := ask[*proto.DescribeConfigsResponse](a, request)
		if err != nil {
			return nil, err
		}
		described = append(described, response.Resources...)
	}
	return described, nil
}

func topicNames(topics []proto.TopicMetadata) []string {
	names := make([]string, len(topics))
	for i, topic := range topics {
		names[i] = topic.Name
	}
	return names
}

func moveText(p proto.PartitionMetadata) string {
	if !moving(p) {
		return ""
	}
	return "\tAdding Replicas: " + idList(p.Adding) + "\tRemoving Replicas: " + idList(p.Removing)
}

func leaderText(leader proto.NodeID) string {
	if leader == proto.NoNode {
		return "none"
	}
	return strconv.Itoa(int(leader))
}

func idList(ids []proto.NodeID) string {
	texts := make([]string, len(ids))
	for i, id := range ids {
		texts[i] = strconv.Itoa(int(id))
	}
	return strings.Join(texts, ",")
}
