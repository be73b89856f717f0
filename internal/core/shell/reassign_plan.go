package shell

import (
	"errors"
	"fmt"
	"hash/crc32"
	"math"
	"slices"
	"strings"

	"github.com/glasslog/glasslog/internal/core/order"
	"github.com/glasslog/glasslog/internal/core/proto"
)

// plan is Kafka's reassignment file.
type plan struct {
	Version    *int        `json:"version"`
	Partitions []placement `json:"partitions"`
}

type placement struct {
	Topic     string         `json:"topic"`
	Partition *int32         `json:"partition"`
	Replicas  []proto.NodeID `json:"replicas"`
	LogDirs   []string       `json:"log_dirs"`
}

func (p placement) name() proto.TopicPartition {
	return proto.TopicPartition{Topic: p.Topic, Partition: *p.Partition}
}

func place(topic string, partition int32, replicas []proto.NodeID) placement {
	return placement{topic, &partition, replicas, slices.Repeat([]string{"any"}, len(replicas))}
}

func (s *Session) printPlan(placements []placement) { s.printJSON(plan{new(1), placements}) }

func checkVersion(version *int) error {
	if version != nil && *version != 1 {
		return fmt.Errorf("Not supported version field value %d", *version)
	}
	return nil
}

// readPlacements returns a file's placements by partition.
func (s *Session) readPlacements(name string) ([]placement, error) {
	var file plan
	if err := s.readJSON(name, &file); err != nil {
		return nil, err
	} else if err := checkVersion(file.Version); err != nil {
		return nil, err
	} else if len(file.Partitions) == 0 {
		return nil, errors.New(`it lists no "partitions"`)
	}
	for i, p := range file.Partitions {
		switch {
		case p.Topic == "" || p.Partition == nil || len(p.Replicas) == 0:
			return nil, fmt.Errorf(`entry %d needs "topic", "partition" and at least one of "replicas"`, i+1)
		case len(sortedIDs(p.Replicas)) < len(p.Replicas):
			return nil, fmt.Errorf("the replicas of %s name a broker twice: %s", excerpt(p.name().String()), excerpt(idList(p.Replicas)))
		case slices.ContainsFunc(p.LogDirs, func(dir string) bool { return !strings.EqualFold(dir, "any") }):
			return nil, fmt.Errorf(`the "log_dirs" of %s must all be "any", since a broker has one directory`, excerpt(p.name().String()))
		}
	}
	order.Sort(file.Partitions, func(a, b placement) int { return proto.ComparePartitions(a.name(), b.name()) })
	for i, p := range file.Partitions[1:] {
		if p.name() == file.Partitions[i].name() {
			return nil, fmt.Errorf("it lists %s twice", excerpt(p.name().String()))
		}
	}
	return file.Partitions, nil
}

func (s *Session) readTopicsToMove(name string) ([]string, error) {
	var file struct {
		Version *int `json:"version"`
		Topics  []struct {
			Topic string `json:"topic"`
		} `json:"topics"`
	}
	if err := s.readJSON(name, &file); err != nil {
		return nil, err
	} else if len(file.Topics) == 0 {
		return nil, errors.New(`it lists no "topics"`)
	}
	var names []string
	for i, entry := range file.Topics {
		if entry.Topic == "" {
			return nil, fmt.Errorf(`entry %d needs a "topic"`, i+1)
		}
		names = append(names, entry.Topic)
	}
	slices.Sort(names)
	return slices.Compact(names), checkVersion(file.Version)
}

func parseBrokerList(list string) ([]proto.NodeID, error) {
	var ids []proto.NodeID
	for _, item := range items(list) {
		id, err := parseNumber(item, 0, math.MaxInt32)
		if err != nil {
			return nil, misuse("Invalid argument of option --broker-list: %v", err)
		}
		ids = append(ids, proto.NodeID(id))
	}
	return sortedIDs(ids), nil
}

func sortedIDs(ids []proto.NodeID) []proto.NodeID {
	return slices.Compact(slices.Sorted(slices.Values(ids)))
}

func withoutIDs(ids, unwanted []proto.NodeID) []proto.NodeID {
	return slices.DeleteFunc(slices.Clone(ids), func(id proto.NodeID) bool { return slices.Contains(unwanted, id) })
}

// spread stripes a topic over brokers, from a start that its name gives. Each round of
// partitions pairs the leaders with other followers, so that a failed broker's load is shared.
func spread(topic proto.TopicMetadata, brokers []proto.NodeID) ([]placement, error) {
	var placements []placement
	count := len(brokers)
	start := int(crc32.ChecksumIEEE([]byte(topic.Name)) >> 1)
	for i, p := range topic.Partitions {
		factor := len(p.Replicas) - len(p.Adding)
		if factor > count {
			return nil, fmt.Errorf("Replication factor: %d larger than available brokers: %d.", factor, count)
		}
		leader := (start%count + i) % count
		replicas := []proto.NodeID{brokers[leader]}
		for r := range factor - 1 {
			replicas = append(replicas, brokers[(leader+1+(i/count+r)%(count-1))%count])
		}
		placements = append(placements, place(topic.Name, p.Partition, replicas))
	}
	return placements, nil
}
