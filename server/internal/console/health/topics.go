package health

import (
	"slices"

	"github.com/glasslog/glasslog/internal/app/words"
	"github.com/glasslog/glasslog/internal/core/proto"
	"github.com/glasslog/glasslog/server/internal/console/survey"
)

// Behind reports whether a replica is out of the ISR, other than one that a move is adding.
func Behind(p proto.PartitionMetadata) bool {
	return slices.ContainsFunc(p.Replicas, func(id proto.NodeID) bool { return !slices.Contains(p.ISR, id) && !slices.Contains(p.Adding, id) })
}

// checkPartitions names each partition under its worst trouble only.
func checkPartitions(c *survey.Cluster, offline, belowMinISR, underReplicated *Risk) {
	for _, t := range c.Topics {
		belowMinISR.Partial = belowMinISR.Partial || t.Settings == nil
		for i, placed := range t.Placement {
			switch p := &t.Partitions[i]; {
			case !c.Led(p):
				offline.add(t.Name, "", p.TopicPartition, words.Set(placed.Replicas))
			case len(p.ISR) < p.MinISR:
				belowMinISR.add(t.Name, "", p.TopicPartition, words.Set(p.ISR), p.MinISR)
			case Behind(placed):
				underReplicated.add(t.Name, "", p.TopicPartition, words.Set(p.ISR), words.Set(placed.Replicas))
			}
		}
	}
	belowMinISR.Eclipsed, underReplicated.Eclipsed = offline.Count > 0, offline.Count+belowMinISR.Count > 0
}

// FewestReplicas is the number of replicas in the partition that has the fewest.
func FewestReplicas(t *survey.Topic) int {
	fewest := 0
	for i, p := range t.Placement {
		if n := len(p.Replicas) - len(p.Adding); i == 0 || n < fewest {
			fewest = n
		}
	}
	return fewest
}

func checkTopics(c *survey.Cluster, oneReplica, minISRAll, unclean *Risk) {
	for i := range c.Topics {
		t := &c.Topics[i]
		replicas := FewestReplicas(t)
		if replicas == 1 {
			oneReplica.add(t.Name, "", t.Name)
		}
		if t.Settings == nil {
			minISRAll.Partial, unclean.Partial = true, true
			continue
		}
		if replicas > 1 && t.Settings.MinISR >= replicas {
			minISRAll.add(t.Name, "", t.Name, t.Settings.MinISR, replicas)
		}
		if replicas > 1 && t.Settings.Unclean {
			unclean.add(t.Name, "", t.Name)
		}
	}
}

// checkKeys goes by the offsets that partitions hold, as it reads no keys.
func checkKeys(c *survey.Cluster, skew *Risk) {
	const leastOffsets, factor = 1000, 3
	for _, t := range c.Topics {
		if len(t.Partitions) < 2 || proto.IsInternalTopic(t.Name) {
			continue
		}
		var total, longest int64
		var hot proto.TopicPartition
		known := true
		for i := range t.Partitions {
			p := &t.Partitions[i]
			length := survey.Length(p)
			if total, known = total+length, known && !survey.Log(p).Unknown; length > longest {
				longest, hot = length, p.TopicPartition
			}
		}
		if !known {
			skew.Partial = true
		} else if longest >= leastOffsets && longest > factor*(total-longest)/int64(len(t.Partitions)-1) {
			skew.add(t.Name, "", hot, 100*longest/total, len(t.Partitions))
		}
	}
}
