package shell

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/glasslog/glasslog/internal/core/config"
	"github.com/glasslog/glasslog/internal/core/proto"
)

var topicActions = []string{"list", "describe", "create", "alter", "delete"}

type topicsCommand struct {
	*Session
	o          *options
	topic      *string
	partitions *int64
	factor     *int64
	assignment *string
	configs    *[]string
}

func runTopics(s *Session, o *options) error {
	connection := o.adminFlags()
	o.flag("list", "list topics")
	o.flag("describe", "show topics' settings, leaders and replicas")
	o.flag("create", "create a topic")
	o.flag("alter", "add partitions")
	o.flag("delete", "delete topics and their records")
	c := &topicsCommand{
		Session:    s,
		o:          o,
		topic:      o.text("topic", "the topic's `NAME` or, except with --create, a regular expression"),
		partitions: o.number("partitions", math.MinInt32, math.MaxInt32, "the `NUMBER` of partitions"),
		factor:     o.number("replication-factor", math.MinInt32, math.MaxInt32, "the `NUMBER` of replicas of each partition"),
		assignment: o.text("replica-assignment", "each partition's `BROKERS`, leader first, as in 1:2:3,2:3:1"),
		configs:    o.repeated("config", "a setting of the new topic, as `KEY=VALUE`; may be repeated"),
	}
	o.flag("if-exists", "do not fail if the topic is missing")
	o.flag("if-not-exists", "do not fail if the topic to create exists")
	o.flag("exclude-internal", "leave out internal topics")
	o.flag("topics-with-overrides", "describe only topics with settings that are not defaults")
	for _, filter := range partitionFilters {
		o.flag(filter.flag, "describe only partitions "+filter.help)
	}
	o.refuse("change a topic's settings with the configs command", "delete-config")
	o.refuse("name the topic with --topic", "topic-id")
	if err := o.parse(); err != nil {
		return err
	}
	if err := checkTopicsFlags(o); err != nil {
		return err
	}
	action, err := c.plan()
	if err == nil {
		err = s.withAdmin(connection, action)
	}
	if unworded(err) {
		c.report(err)
		return errReported
	}
	return err
}

// report prints on standard output, as Kafka does.
func (c *topicsCommand) report(err error) {
	c.printf("Error while executing topic command : %v\n", err)
}

func checkTopicsFlags(o *options) error {
	if o.count(topicActions...) != 1 {
		return misuse("Command must include exactly one action: --list, --describe, --create, --alter or --delete")
	}
	if o.has("alter") && o.has("config") {
		return misuse(`Option "[config]" can't be used with option "[alter]": change a topic's settings with the configs command`)
	}
	onlyWith := func(flag string, actions ...string) error {
		return o.exclude(flag, slices.DeleteFunc(slices.Clone(topicActions), func(a string) bool { return slices.Contains(actions, a) })...)
	}
	problems := []error{
		onlyWith("config", "create"),
		onlyWith("replication-factor", "create"),
		onlyWith("if-not-exists", "create"),
		onlyWith("partitions", "create", "alter"),
		onlyWith("replica-assignment", "create", "alter"),
		onlyWith("if-exists", "alter", "delete", "describe"),
		onlyWith("exclude-internal", "list", "describe"),
		onlyWith("topics-with-overrides", "describe"),
	}
	for _, filter := range partitionFilters {
		problems = append(problems, onlyWith(filter.flag, "describe"), o.exclude(filter.flag, "topics-with-overrides"))
	}
	if o.has("create", "alter", "delete", "if-exists") {
		problems = append(problems, o.require("topic"))
	}
	if o.has("create") {
		problems = append(problems, o.exclude("replica-assignment", "partitions", "replication-factor"))
	}
	if o.has("alter") {
		problems = append(problems, o.require("partitions"))
	}
	return cmp.Or(problems...)
}

// plan checks all that needs no broker, and returns what is left to do.
func (c *topicsCommand) plan() (func(*admin) error, error) {
	if c.o.has("partitions") && *c.partitions < 1 {
		return nil, errors.New("The partitions must be greater than 0")
	}
	assignment, err := c.parseAssignment()
	if err != nil {
		return nil, err
	}
	if c.o.has("create") {
		topic, err := c.newTopic(assignment)
		return func(a *admin) error { return c.create(a, topic) }, err
	}
	var selected pattern
	if c.o.has("topic") {
		if selected, err = parsePattern("topic", *c.topic); err != nil {
			return nil, err
		}
	}
	return func(a *admin) error { return c.actOn(a, selected, assignment) }, nil
}

func (c *topicsCommand) actOn(a *admin, selected pattern, assignment [][]proto.NodeID) error {
	topics, err := a.topics(selected)
	if c.o.has("exclude-internal") {
		topics = withoutInternal(topics)
	}
	switch {
	case err != nil:
		return err
	case c.o.has("list"):
		for _, topic := range topics {
			c.printf("%s\n", topic.Name)
		}
		return nil
	case len(topics) == 0 && c.o.has("topic") && !c.o.has("if-exists"):
		return fmt.Errorf("Topic '%s' does not exist as expected", excerpt(*c.topic))
	case len(topics) == 0:
		return nil
	case c.o.has("describe"):
		return c.describe(a, topics)
	case c.o.has("alter"):
		return c.grow(a, topics, assignment)
	}
	return c.delete(a, topics)
}

func (c *topicsCommand) parseAssignment() ([][]proto.NodeID, error) {
	if !c.o.has("replica-assignment") {
		return nil, nil
	}
	var assignment [][]proto.NodeID
	for partition := range strings.SplitSeq(*c.assignment, ",") {
		var replicas []proto.NodeID
		for broker := range strings.SplitSeq(partition, ":") {
			id, err := parseNumber(broker, 0, math.MaxInt32)
			if err != nil {
				return nil, misuse("Invalid argument of option --replica-assignment: %v", err)
			}
			replicas = append(replicas, proto.NodeID(id))
		}
		if len(slices.Compact(slices.Sorted(slices.Values(replicas)))) != len(replicas) {
			return nil, fmt.Errorf("Partition replica lists may not contain duplicate entries: %s", excerpt(partition))
		}
		if len(assignment) > 0 && len(replicas) != len(assignment[0]) {
			return nil, fmt.Errorf("Partition %d has different replication factor: %s", len(assignment), excerpt(partition))
		}
		assignment = append(assignment, replicas)
	}
	return assignment, nil
}

func (c *topicsCommand) newTopic(assignment [][]proto.NodeID) (proto.NewTopic, error) {
	topic := proto.NewTopic{Name: *c.topic, Assignment: assignment}
	if c.o.has("partitions") {
		topic.Partitions = new(int32(*c.partitions))
	}
	if c.o.has("replication-factor") {
		if *c.factor < 1 || *c.factor > math.MaxInt16 {
			return topic, fmt.Errorf("The replication factor must be between 1 and %d inclusive", math.MaxInt16)
		}
		topic.ReplicationFactor = new(int32(*c.factor))
	}
	values := config.Values{}
	err := addPairs(values, "config", *c.configs)
	topic.Configs = values.List()
	return topic, err
}

func (c *topicsCommand) create(a *admin, topic proto.NewTopic) error {
	if strings.ContainsAny(topic.Name, "._") {
		c.printf("WARNING: Due to limitations in metric names, topics with a period ('.') or underscore ('_') could collide. " +
			"To avoid issues it is best to use either, but not both.\n")
	}
	response, err := ask[*proto.CreateTopicsResponse](a, &proto.CreateTopicsRequest{Topics: []proto.NewTopic{topic}})
	if err != nil {
		return err
	}
	switch result := response.Topics[0]; {
	case result.Code == proto.TopicAlreadyExists && c.o.has("if-not-exists"):
	case result.Failed():
		return result.Err()
	default:
		c.printf("Created topic %s.\n", topic.Name)
	}
	return nil
}

func (c *topicsCommand) grow(a *admin, topics []proto.TopicMetadata, assignment [][]proto.NodeID) error {
	if assignment != nil && len(assignment) != int(*c.partitions) {
		return fmt.Errorf("--replica-assignment must list all %d partitions, existing ones included, but lists %d", *c.partitions, len(assignment))
	}
	request := &proto.CreatePartitionsRequest{}
	for _, topic := range topics {
		request.Topics = append(request.Topics, proto.NewPartitions{
			Name:       topic.Name,
			Count:      int32(*c.partitions),
			Assignment: assignment[min(len(topic.Partitions), len(assignment)):],
		})
	}
	response, err := ask[*proto.CreatePartitionsResponse](a, request)
	if err != nil {
		return err
	}
	return c.reportEach(response.Topics)
}

func (c *topicsCommand) delete(a *admin, topics []proto.TopicMetadata) error {
	request := &proto.DeleteTopicsRequest{}
	for _, topic := range topics {
		request.Topics = append(request.Topics, topic.Name)
	}
	response, err := ask[*proto.DeleteTopicsResponse](a, request)
	if err != nil {
		return err
	}
	return c.reportEach(response.Topics)
}

func (c *topicsCommand) reportEach(results []proto.TopicResult) (outcome error) {
	for _, result := range results {
		err := result.Err()
		if err == nil || result.Code == proto.UnknownTopicOrPartition && c.o.has("if-exists") {
			continue
		}
		if len(results) > 1 {
			err = fmt.Errorf("%s: %w", result.Name, err)
		}
		c.report(err)
		outcome = errReported
	}
	return outcome
}
