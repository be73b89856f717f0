package shell

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/glasslog/glasslog/internal/core/proto"
)

const (
	planFlag   = "reassignment-json-file"
	topicsFlag = "topics-to-move-json-file"
)

// reassignActions gives the flags that each action needs, and those that it allows.
var reassignActions = []struct {
	name, help    string
	needs, allows []string
	run           func(*reassignCommand) error
}{
	{"generate", "propose a plan; nothing moves", []string{topicsFlag, "broker-list"}, []string{"disable-rack-aware"}, (*reassignCommand).generate},
	{"execute", "start the moves of a plan", []string{planFlag}, []string{"throttle", "additional", "disallow-replication-factor-change"}, (*reassignCommand).execute},
	{"verify", "show how far a plan has got, and remove the throttles once it is done", []string{planFlag}, []string{"preserve-throttles"}, (*reassignCommand).verify},
	{"cancel", "cancel the moves of a plan", []string{planFlag}, []string{"preserve-throttles"}, (*reassignCommand).cancel},
	{"list", "list the moves under way", nil, nil, (*reassignCommand).list},
}

type reassignCommand struct {
	*Session
	o        *options
	throttle *int64
	plan     []placement
	toMove   []string
	targets  []proto.NodeID

	admin  *admin
	live   []proto.NodeID
	topics []proto.TopicMetadata // all, by name
}

func runReassign(s *Session, o *options) error {
	c := &reassignCommand{Session: s, o: o}
	connection := o.adminFlags()
	for _, action := range reassignActions {
		o.flag(action.name, action.help)
	}
	planFile := o.text(planFlag, "the plan: a `FILE` like {\"version\":1,\"partitions\":[{\"topic\":\"a\",\"partition\":0,\"replicas\":[1,2]}]}")
	topicsFile := o.text(topicsFlag, "a `FILE` like {\"version\":1,\"topics\":[{\"topic\":\"a\"}]}")
	brokers := o.text("broker-list", "the `IDS` of the brokers to move to, with commas")
	c.throttle = o.number("throttle", -1, math.MaxInt64, "limit each broker's copying to so many `BYTES` a second")
	o.flag("additional", "execute although other moves are under way; also changes the throttle")
	o.flag("preserve-throttles", "leave the throttles in place")
	o.flag("disallow-replication-factor-change", "refuse a plan that changes a partition's number of replicas")
	o.flag("disable-rack-aware", "has no effect, since brokers have no racks")
	o.refuse("a broker has one data directory", "replica-alter-log-dirs-throttle", "timeout")
	if err := o.parse(); err != nil {
		return err
	}
	run, err := c.chooseAction()
	if err != nil {
		return err
	}
	if o.has("throttle") && *c.throttle == 0 {
		return misuse("Invalid argument of option --throttle: nothing would move at 0 bytes a second")
	}
	if o.has(planFlag) {
		if c.plan, err = s.readPlacements(*planFile); err != nil {
			return fmt.Errorf("Cannot read --%s %s: %w", planFlag, *planFile, err)
		}
	} else if o.has(topicsFlag) {
		if c.toMove, err = s.readTopicsToMove(*topicsFile); err != nil {
			return fmt.Errorf("Cannot read --%s %s: %w", topicsFlag, *topicsFile, err)
		}
	}
	if c.targets, err = parseBrokerList(*brokers); err != nil {
		return err
	}
	err = s.withAdmin(connection, func(a *admin) error {
		c.admin = a
		if err := c.look(); err != nil {
			return err
		}
		return run(c)
	})
	if unworded(err) {
		s.printf("Error: %v\n", err) // on standard output, as Kafka does
		return errReported
	}
	return err
}

func (c *reassignCommand) chooseAction() (func(*reassignCommand) error, error) {
	if c.o.count("generate", "execute", "verify", "cancel", "list") == 1 {
		for _, action := range reassignActions {
			if !c.o.has(action.name) {
				continue
			}
			err, own := c.o.require(action.needs...), slices.Concat(action.needs, action.allows)
			for _, other := range reassignActions {
				for _, flag := range slices.Concat(other.needs, other.allows) {
					if !slices.Contains(own, flag) {
						err = cmp.Or(err, c.o.exclude(flag, action.name))
					}
				}
			}
			return action.run, err
		}
	}
	return nil, misuse("Command must include exactly one action: --generate, --execute, --verify, --cancel, --list")
}

func (c *reassignCommand) look() error {
	response, err := ask[*proto.MetadataResponse](c.admin, &proto.MetadataRequest{AllTopics: true})
	if err != nil {
		return err
	}
	c.topics, c.live = response.Topics, nil
	for _, broker := range response.Brokers {
		c.live = append(c.live, broker.ID)
	}
	return nil
}

func (c *reassignCommand) topic(name string) (proto.TopicMetadata, bool) {
	at, found := slices.BinarySearchFunc(c.topics, name, func(t proto.TopicMetadata, name string) int { return cmp.Compare(t.Name, name) })
	if !found {
		return proto.TopicMetadata{}, false
	}
	return c.topics[at], true
}

// partition has no replicas if there is no such partition.
func (c *reassignCommand) partition(name proto.TopicPartition) proto.PartitionMetadata {
	if topic, _ := c.topic(name.Topic); name.Partition >= 0 && int(name.Partition) < len(topic.Partitions) {
		return topic.Partitions[name.Partition]
	}
	return proto.PartitionMetadata{}
}

func moving(p proto.PartitionMetadata) bool { return len(p.Adding)+len(p.Removing) > 0 }

// moves yields the partitions that are being reassigned.
func (c *reassignCommand) moves(yield func(proto.TopicPartition, proto.PartitionMetadata) bool) {
	for _, topic := range c.topics {
		for _, p := range topic.Partitions {
			if moving(p) && !yield(proto.TopicPartition{Topic: topic.Name, Partition: p.Partition}, p) {
				return
			}
		}
	}
}

func (c *reassignCommand) anyMoving() bool {
	for range c.moves {
		return true
	}
	return false
}

func (c *reassignCommand) checkLive(ids []proto.NodeID) error {
	if unknown := withoutIDs(ids, c.live); len(unknown) > 0 {
		return fmt.Errorf("Unknown broker id %d", unknown[0])
	}
	return nil
}

func (c *reassignCommand) generate() error {
	if err := c.checkLive(c.targets); err != nil {
		return err
	}
	var current, proposed []placement
	for _, name := range c.toMove {
		topic, found := c.topic(name)
		if !found {
			return fmt.Errorf("Topic %s not found.", excerpt(name))
		}
		for _, p := range topic.Partitions {
			current = append(current, place(name, p.Partition, withoutIDs(p.Replicas, p.Adding)))
		}
		placements, err := spread(topic, c.targets)
		if err != nil {
			return err
		}
		proposed = append(proposed, placements...)
	}
	c.printf("Current partition replica assignment\n")
	c.printPlan(current)
	c.printf("\nProposed partition reassignment configuration\n")
	c.printPlan(proposed)
	return nil
}

func (c *reassignCommand) execute() error {
	if !c.o.has("additional") && c.anyMoving() {
		c.printf("Cannot execute because there is an existing partition assignment.  Use --additional to override this and " +
			"create a new partition assignment in addition to the existing one. The --additional flag can also be used to " +
			"change the throttle by resubmitting the current reassignment.\n")
		return errReported
	}
	var current []placement
	request := &proto.ReassignPartitionsRequest{}
	for _, wanted := range c.plan {
		p := c.partition(wanted.name())
		before := withoutIDs(p.Replicas, p.Adding)
		if len(before) == 0 {
			return fmt.Errorf("Unable to find partition: %s", excerpt(wanted.name().String()))
		} else if err := c.checkLive(wanted.Replicas); err != nil {
			return err
		} else if len(before) != len(wanted.Replicas) && c.o.has("disallow-replication-factor-change") {
			return fmt.Errorf("The replication factor of %s would change from %d to %d", wanted.name(), len(before), len(wanted.Replicas))
		}
		current = append(current, place(wanted.Topic, p.Partition, before))
		request.Partitions = append(request.Partitions, proto.Reassignment{TopicPartition: wanted.name(), Replicas: wanted.Replicas})
	}
	c.printf("Current partition replica assignment\n\n")
	c.printPlan(current)
	c.printf("\nSave this to use as the --reassignment-json-file option during rollback\n")
	if *c.throttle > 0 {
		c.printf("Warning: You must run --verify periodically, until the reassignment completes, to ensure the throttle is removed.\n")
		if err := c.setThrottles(); err != nil {
			return err
		}
		c.printf("The inter-broker throttle limit was set to %d B/s\n", *c.throttle)
	}
	names, err := c.alter(request, "Error reassigning partition(s):")
	if len(names) > 0 {
		c.printf("Successfully started partition %s for %s\n", plural("reassignment", len(names)), strings.Join(names, ","))
	}
	return err
}

// alter returns the partitions for which the request succeeded.
func (c *reassignCommand) alter(request *proto.ReassignPartitionsRequest, heading string) (names []string, err error) {
	response, err := ask[*proto.ReassignPartitionsResponse](c.admin, request)
	if err != nil {
		return nil, err
	}
	var failures []string
	for _, result := range response.Partitions {
		if result.Failed() {
			failures = append(failures, fmt.Sprintf("%s: %v", result.TopicPartition, result.Err()))
		} else {
			names = append(names, result.String())
		}
	}
	if len(failures) > 0 {
		err = errors.New(heading + "\n" + strings.Join(failures, "\n"))
	}
	return names, err
}

func plural(noun string, count int) string {
	if count == 1 {
		return noun
	}
	return noun + "s"
}

func (c *reassignCommand) list() error {
	if !c.anyMoving() {
		c.printf("No partition reassignments found.\n")
		return nil
	}
	c.printf("Current partition reassignments:\n")
	for name, p := range c.moves {
		c.printf("%s: replicas: %s.", name, idList(p.Replicas))
		if len(p.Adding) > 0 {
			c.printf(" adding: %s.", idList(p.Adding))
		}
		if len(p.Removing) > 0 {
			c.printf(" removing: %s.", idList(p.Removing))
		}
		c.printf("\n")
	}
	return nil
}

func (c *reassignCommand) verify() error {
	var outcome error
	c.printf("Status of partition reassignment:\n")
	for _, wanted := range c.plan {
		switch p := c.partition(wanted.name()); {
		case moving(p):
			c.printf("Reassignment of partition %s is still in progress.\n", wanted.name())
		case slices.Equal(p.Replicas, wanted.Replicas):
			c.printf("Reassignment of partition %s is completed.\n", wanted.name())
		default:
			c.printf("There is no active reassignment of partition %s, but replica set is %s rather than %s.\n",
				excerpt(wanted.name().String()), idList(p.Replicas), idList(wanted.Replicas))
			outcome = errReported
		}
	}
	c.printf("\n")
	return cmp.Or(c.clearThrottles(), outcome)
}

// noMoves is about moves between a broker's directories, of which there is only one here.
const noMoves = "None of the specified partition moves are active.\n"

func (c *reassignCommand) cancel() error {
	request := &proto.ReassignPartitionsRequest{}
	for _, wanted := range c.plan {
		if moving(c.partition(wanted.name())) {
			request.Partitions = append(request.Partitions, proto.Reassignment{TopicPartition: wanted.name(), Cancel: true})
		}
	}
	if len(request.Partitions) == 0 {
		c.printf("None of the specified partition reassignments are active.\n" + noMoves)
		return c.clearThrottles()
	}
	names, err := c.alter(request, "Error cancelling partition reassignment for:")
	if len(names) > 0 {
		c.printf("Successfully cancelled partition %s for: %s\n", plural("reassignment", len(names)), strings.Join(names, ","))
	}
	if err == nil {
		err = c.look()
	}
	if err != nil {
		return err
	}
	c.printf(noMoves)
	return c.clearThrottles()
}
