package shell

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/glasslog/glasslog/internal/core/client"
	"github.com/glasslog/glasslog/internal/core/consumerproto"
	"github.com/glasslog/glasslog/internal/core/host"
	"github.com/glasslog/glasslog/internal/core/order"
	"github.com/glasslog/glasslog/internal/core/proto"
)

var groupActions = []string{"list", "describe", "delete", "reset-offsets", "delete-offsets"}

var groupStates = []proto.GroupState{
	proto.GroupPreparingRebalance, proto.GroupCompletingRebalance, proto.GroupStable, proto.GroupDead, proto.GroupEmpty,
}

type groupsCommand struct {
	*Session
	o      *options
	admin  *admin
	groups *[]string
	topics *[]string
	state  *string
	failed bool // a failure has been printed, and the command went on
}

func runConsumerGroups(s *Session, o *options) error {
	connection := o.adminFlags()
	o.flag("list", "list groups")
	o.flag("describe", "show groups' offsets and lag, members or state")
	o.flag("delete", "delete empty groups with their offsets")
	o.flag("reset-offsets", "move the offsets of groups that have no members")
	o.flag("delete-offsets", "delete one group's offsets in topics that it does not read")
	c := &groupsCommand{
		Session: s, o: o,
		groups: o.repeated("group", "a group's `NAME`; may be repeated"),
		topics: o.repeated("topic", "a `TOPIC`, or some of its partitions as in orders:0,1; may be repeated"),
	}
	o.flag("all-groups", "act on every group")
	o.flag("offsets", "describe offsets and lag (the default)")
	o.flag("members", "describe members")
	c.state = o.text("state", "show the state; with --list, optionally only groups in these `STATES`, with commas")
	o.flag("verbose", "describe also leader epochs, assignments or the generation")
	timeout := o.number("timeout", 1, math.MaxInt32, "wait this many `MILLISECONDS` for each answer")
	reset := newOffsetReset(c)
	o.refuse("every group is of the classic type", "type", "validate-regex")
	o.optionalValue("state", "")
	if err := o.parse(); err != nil {
		return err
	}
	if err := checkGroupsFlags(o); err != nil {
		return err
	}
	action, err := c.plan(reset)
	if err != nil {
		return err
	}
	err = s.withAdmin(connection, func(a *admin) error {
		if c.admin = a; o.has("timeout") {
			a.timeout = time.Duration(*timeout) * time.Millisecond
		}
		return action()
	})
	if unworded(err) {
		c.report("Executing consumer group command failed due to %v", err)
	} else if err != nil {
		return err
	}
	if c.failed {
		return errReported
	}
	return nil
}

func checkGroupsFlags(o *options) error {
	if o.count(groupActions...) != 1 {
		return misuse("Command must include exactly one action: --%s", strings.Join(groupActions, ", --"))
	}
	onlyWith := func(flag string, actions ...string) error {
		return o.exclude(flag, slices.DeleteFunc(slices.Clone(groupActions), func(a string) bool { return slices.Contains(actions, a) })...)
	}
	problems := []error{
		o.exclude("group", "all-groups", "list"),
		o.exclude("all-groups", "delete-offsets"),
		onlyWith("topic", "reset-offsets", "delete-offsets"),
		onlyWith("state", "list", "describe"),
	}
	for _, flag := range []string{"offsets", "members", "verbose"} {
		problems = append(problems, onlyWith(flag, "describe"))
	}
	for _, flag := range slices.Concat(resetModes, []string{"all-topics", "dry-run", "execute", "export"}) {
		problems = append(problems, onlyWith(flag, "reset-offsets"))
	}
	switch {
	case o.has("delete-offsets"):
		problems = append(problems, o.require("group", "topic"))
	case !o.has("list", "group", "all-groups"):
		problems = append(problems, misuse("This action takes one of these options: [group], [all-groups]"))
	case o.count("offsets", "members", "state") > 1:
		problems = append(problems, misuse("Option [describe] takes at most one of these options: [members], [offsets], [state]"))
	}
	return cmp.Or(problems...)
}

// plan checks all that needs no broker, and returns what is left to do.
func (c *groupsCommand) plan(reset *offsetReset) (func() error, error) {
	scopes, err := parseScopes(*c.topics)
	switch {
	case err != nil:
		return nil, err
	case c.o.has("list"):
		states, err := parseStates(*c.state)
		return func() error { return c.list(states) }, err
	case *c.state != "":
		return nil, misuse("Option [describe] does not take a value for [state]")
	case c.o.has("describe"):
		return func() error { return c.each(c.describe) }, nil
	case c.o.has("delete"):
		return c.delete, nil
	case c.o.has("reset-offsets"):
		return func() error { return reset.run(scopes) }, reset.check()
	case len(*c.groups) > 1:
		return nil, misuse("Option [delete-offsets] takes only one [group]")
	}
	return func() error { return c.each(func(group string) error { return c.deleteOffsets(group, scopes) }) }, nil
}

// report prints on standard output, as Kafka does, unless that is meant for a file.
func (c *groupsCommand) report(format string, args ...any) {
	c.failed = true
	write := c.printf
	if c.o.has("export") {
		write = c.warnf
	}
	write("\nError: "+format+"\n", args...)
}

func askGroup[R proto.Response](a *admin, group string, request proto.Request) (R, error) {
	return await(a.s, func(env host.Env, done func(R, error)) { client.AskCoordinator(a.on(env), group, request, done) })
}

func parseStates(list string) (states []proto.GroupState, _ error) {
	for _, name := range items(list) {
		at := slices.IndexFunc(groupStates, func(state proto.GroupState) bool { return strings.EqualFold(string(state), name) })
		if at < 0 {
			return nil, misuse("Invalid state list '%s'. Valid states are: %s", excerpt(list), strings.ReplaceAll(strings.Trim(fmt.Sprint(groupStates), "[]"), " ", ", "))
		}
		states = append(states, groupStates[at])
	}
	return states, nil
}

// summaries asks every live broker for its consumer groups.
func (c *groupsCommand) summaries(states []proto.GroupState) ([]proto.GroupSummary, error) {
	cluster, err := ask[*proto.MetadataResponse](c.admin, &proto.MetadataRequest{Topics: []string{proto.OffsetsTopic}})
	if err != nil {
		return nil, err
	}
	if slices.ContainsFunc(cluster.Topics[0].Partitions, func(p proto.PartitionMetadata) bool { return p.Leader == proto.NoNode }) {
		c.warnf("Warning: Some groups may be missing, because a partition of %s has no leader.\n", proto.OffsetsTopic)
		c.failed = true
	}
	var groups []proto.GroupSummary
	for _, broker := range cluster.Brokers {
		response, err := await(c.Session, func(env host.Env, done func(*proto.ListGroupsResponse, error)) {
			client.AskBroker(c.admin.on(env), broker.ID, &proto.ListGroupsRequest{States: states}, done)
		})
		if err != nil {
			return nil, err
		}
		groups = append(groups, response.Groups...)
	}
	groups = slices.DeleteFunc(groups, func(g proto.GroupSummary) bool { return !isConsumerGroup(g) })
	order.Stable(groups, func(a, b proto.GroupSummary) int { return cmp.Compare(a.Group, b.Group) })
	return slices.CompactFunc(groups, func(a, b proto.GroupSummary) bool { return a.Group == b.Group }), nil
}

func isConsumerGroup(g proto.GroupSummary) bool {
	return g.ProtocolType == "" || g.ProtocolType == consumerproto.ProtocolType
}

func (c *groupsCommand) list(states []proto.GroupState) error {
	groups, err := c.summaries(states)
	if err != nil {
		return err
	}
	if !c.o.has("state") {
		for _, g := range groups {
			c.printf("%s\n", printable(g.Group))
		}
		return nil
	}
	t := newGrid(heading{"GROUP", 25}, heading{"STATE", 20})
	for _, g := range groups {
		t.add(g.Group, g.State)
		t.widths[0] = max(t.widths[0], len(g.Group)+10)
	}
	c.printf("%s", t)
	return nil
}

// each does work for the chosen groups in order. One group's failure does not stop the rest.
func (c *groupsCommand) each(work func(group string) error) error {
	names := slices.Compact(slices.Sorted(slices.Values(*c.groups)))
	if c.o.has("all-groups") {
		groups, err := c.summaries(nil)
		if err != nil {
			return err
		}
		for _, g := range groups {
			names = append(names, g.Group)
		}
	}
	for _, name := range names {
		if err := work(name); unworded(err) {
			c.report("%v", err)
		} else if err != nil {
			return err
		}
	}
	return nil
}

func (c *groupsCommand) delete() error {
	var deleted, failures []string
	err := c.each(func(group string) error {
		response, err := askGroup[*proto.DeleteGroupsResponse](c.admin, group, &proto.DeleteGroupsRequest{Groups: []string{group}})
		if err == nil {
			err = response.Groups[0].Err()
		}
		if unworded(err) {
			failures = append(failures, fmt.Sprintf("* Group '%s' could not be deleted due to: %v", printable(group), err))
			return nil
		} else if err == nil {
			deleted = append(deleted, "'"+printable(group)+"'")
		}
		return err
	})
	if len(failures) > 0 {
		c.report("Deletion of some consumer groups failed:\n%s", strings.Join(failures, "\n"))
	}
	switch names := strings.Join(deleted, ", "); {
	case len(failures) == 0 && err == nil:
		c.printf("Deletion of requested consumer groups (%s) was successful.\n", names)
	case len(deleted) > 0:
		c.printf("\nThese consumer groups were deleted successfully: %s\n", names)
	}
	return err
}

func (c *groupsCommand) deleteOffsets(group string, scopes []topicScope) error {
	partitions, err := c.expand(scopes)
	if err != nil {
		return err
	}
	response, err := askGroup[*proto.OffsetDeleteResponse](c.admin, group, &proto.OffsetDeleteRequest{Group: group, Partitions: partitions})
	if err != nil {
		return err
	}
	t, refused := newGrid(heading{"TOPIC", 15}, heading{"PARTITION", 10}, heading{"STATUS", 15}), false
	for _, result := range response.Partitions {
		if result.Failed() {
			t.add(result.Topic, result.Partition, "Error: "+result.Err().Error())
			refused = true
		} else {
			t.add(result.Topic, result.Partition, "Successful")
		}
	}
	if refused {
		c.report("Encountered some partition-level error, see the follow-up details:")
	} else {
		c.printf("Request succeeded for deleting offsets from group %s.\n", printable(group))
	}
	c.printf("\n%s", t)
	return nil
}

// topicScope is the argument of one --topic. Without partitions it means all of them.
type topicScope struct {
	topic      string
	partitions []int32
}

func parseScopes(arguments []string) (scopes []topicScope, _ error) {
	for _, argument := range arguments {
		topic, list, some := strings.Cut(argument, ":")
		scope := topicScope{topic: strings.TrimSpace(topic)}
		if some && len(items(list)) == 0 {
			return nil, misuse("Invalid argument of option --topic: '%s' has no partitions after its colon", excerpt(argument))
		}
		for _, item := range items(list) {
			n, err := parseNumber(item, 0, math.MaxInt32)
			if err != nil {
				return nil, misuse("Invalid argument of option --topic: %v", err)
			}
			scope.partitions = append(scope.partitions, int32(n))
		}
		scopes = append(scopes, scope)
	}
	return scopes, nil
}

// expand lists the partitions in order, and fails if one does not exist.
func (c *groupsCommand) expand(scopes []topicScope) ([]proto.TopicPartition, error) {
	var partitions []proto.TopicPartition
	for _, scope := range scopes {
		cluster, err := ask[*proto.MetadataResponse](c.admin, &proto.MetadataRequest{Topics: []string{scope.topic}})
		if err != nil {
			return nil, err
		}
		topic := cluster.Topics[0]
		if topic.Failed() {
			return nil, topic.Err()
		}
		numbers := scope.partitions
		if numbers == nil {
			for _, p := range topic.Partitions {
				numbers = append(numbers, p.Partition)
			}
		}
		for _, n := range numbers {
			if int(n) >= len(topic.Partitions) {
				return nil, fmt.Errorf("Topic %s has no partition %d: it has %d partition(s), numbered from 0", topic.Name, n, len(topic.Partitions))
			}
			partitions = append(partitions, proto.TopicPartition{Topic: topic.Name, Partition: n})
		}
	}
	order.Sort(partitions, proto.ComparePartitions)
	return slices.Compact(partitions), nil
}
