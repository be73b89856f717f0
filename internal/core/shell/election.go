package shell

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/glasslog/glasslog/internal/core/order"
	"github.com/glasslog/glasslog/internal/core/proto"
)

func runLeaderElection(s *Session, o *options) error {
	connection := o.adminFlags("admin.config")
	electionType := o.text("election-type", "the `TYPE` of election: preferred or unclean (required)")
	topic := o.text("topic", "the topic's `NAME`, with --partition")
	partition := o.number("partition", 0, math.MaxInt32, "the partition's `NUMBER`")
	all := o.flag("all-topic-partitions", "hold an election wherever one is needed")
	file := o.text("path-to-json-file", "a `FILE` like {\"partitions\":[{\"topic\":\"a\",\"partition\":0}]}")
	if err := o.parse(); err != nil {
		return err
	}
	if err := o.require("election-type"); err != nil {
		return err
	}
	kind := strings.ToUpper(strings.TrimSpace(*electionType))
	request := &proto.ElectLeadersRequest{Unclean: kind == "UNCLEAN", AllPartitions: *all}
	var err error
	switch {
	case kind != "PREFERRED" && kind != "UNCLEAN":
		err = misuse("Invalid argument of option --election-type: '%s' is neither preferred nor unclean", excerpt(*electionType))
	case o.count("topic", "all-topic-partitions", "path-to-json-file") != 1:
		err = misuse("One and only one of the following options is required: topic, all-topic-partitions, path-to-json-file")
	case o.has("topic", "partition"):
		err = o.require("topic", "partition")
		request.Partitions = []proto.TopicPartition{{Topic: *topic, Partition: int32(*partition)}}
	case o.has("path-to-json-file"):
		if request.Partitions, err = s.readPartitions(*file); err != nil {
			err = fmt.Errorf("Cannot read --path-to-json-file %s: %w", *file, err)
		}
	}
	if err != nil {
		return err
	}
	return s.withAdmin(connection, func(a *admin) error {
		response, err := ask[*proto.ElectLeadersResponse](a, request)
		if err != nil {
			return err
		}
		return s.printElections(kind, response.Partitions)
	})
}

func (s *Session) readPartitions(name string) ([]proto.TopicPartition, error) {
	var file struct {
		Partitions []struct {
			Topic     string `json:"topic"`
			Partition *int32 `json:"partition"`
		} `json:"partitions"`
	}
	if err := s.readJSON(name, &file); err != nil {
		return nil, err
	}
	var partitions []proto.TopicPartition
	for i, entry := range file.Partitions {
		if entry.Topic == "" || entry.Partition == nil {
			return nil, fmt.Errorf(`entry %d needs both "topic" and "partition"`, i+1)
		}
		partitions = append(partitions, proto.TopicPartition{Topic: entry.Topic, Partition: *entry.Partition})
	}
	if len(partitions) == 0 {
		return nil, fmt.Errorf(`it lists no "partitions"`)
	}
	order.Sort(partitions, proto.ComparePartitions)
	return slices.Compact(partitions), nil
}

func (s *Session) printElections(kind string, results []proto.PartitionResult) error {
	var elected, unneeded []string
	var failed []proto.PartitionResult
	for _, result := range results {
		switch result.Code {
		case proto.NoError:
			elected = append(elected, result.String())
		case proto.ElectionNotNeeded:
			unneeded = append(unneeded, result.String())
		default:
			failed = append(failed, result)
		}
	}
	if len(elected) > 0 {
		s.printf("Successfully completed leader election (%s) for partitions %s\n", kind, strings.Join(elected, ", "))
	}
	if len(unneeded) > 0 {
		s.printf("Valid replica already elected for partitions %s\n", strings.Join(unneeded, ", "))
	}
	for _, result := range failed {
		s.printf("Error completing leader election (%s) for partition: %s: %v\n", kind, result.TopicPartition, result.Err())
	}
	if len(failed) > 0 {
		return fmt.Errorf("%d replica(s) could not be elected", len(failed))
	}
	return nil
}
