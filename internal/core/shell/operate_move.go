package shell

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/glasslog/glasslog/internal/core/proto"
)

// mover is reassign-partitions, with plans that it makes itself and waits for. The cluster keeps
// the moves, so a command that is interrupted can simply be run again.
type mover struct {
	reassignCommand
	c *clusterCommand
}

// newMover returns once the expected brokers are there and no earlier move is under way.
func (c *clusterCommand) newMover(a *admin) (*mover, error) {
	m := &mover{reassignCommand{Session: c.Session, o: c.o, admin: a, throttle: c.throttle}, c}
	for {
		if err := m.awaitMoves(); err != nil || len(m.live) >= int(*c.brokers) {
			return m, err
		} else if _, err := c.pause(c.tooFew(len(m.live))); err != nil {
			return nil, err
		}
	}
}

func (m *mover) awaitMoves() error {
	for {
		if err := m.look(); err != nil || !m.anyMoving() {
			return err
		}
		stuck := partitionsWhere(m.topics, func(p proto.PartitionMetadata) bool {
			return moving(p) && (p.Leader == proto.NoNode || len(withoutIDs(withoutIDs(p.Adding, p.Removing), m.live)) > 0)
		})
		awaited := "replicas are moving, of " + some(partitionsWhere(m.topics, moving))
		if stuck != nil {
			awaited = "a broker is down, which holds up the move of " + some(stuck)
		}
		if _, err := m.c.pause(awaited); err != nil {
			return err
		}
	}
}

func (m *mover) carryOut(plan []placement, copies int) error {
	if m.plan = plan; len(plan) == 0 {
		return nil
	}
	m.printf("Reassigning %s, which copies %s.\n", counted(len(plan), "partition"), counted(copies, "replica"))
	if m.o.has("throttle") {
		if err := m.setThrottles(); err != nil {
			return err
		}
	}
	request := &proto.ReassignPartitionsRequest{}
	for _, p := range plan {
		request.Partitions = append(request.Partitions, proto.Reassignment{TopicPartition: p.name(), Replicas: p.Replicas})
	}
	if _, err := m.alter(request, "Error reassigning partition(s):"); err != nil {
		return err
	}
	return m.awaitMoves()
}

// unthrottle covers every topic, since a run that was interrupted may have throttled any.
func (m *mover) unthrottle() error {
	if !m.o.has("throttle") {
		return nil
	}
	var changes []proto.ConfigChanges
	for _, id := range sortedIDs(append(slices.Clone(m.live), proto.NodeID(*m.c.id))) {
		changes = append(changes, proto.ConfigChanges{Resource: brokerResource(id), Delete: []string{leaderRate, followerRate}})
	}
	for _, topic := range m.topics {
		changes = append(changes, proto.ConfigChanges{
			Resource: proto.Resource{Type: proto.TopicResource, Name: topic.Name}, Delete: []string{leaderReplicas, followerReplicas},
		})
	}
	return m.changeSettings(changes)
}

func (c *clusterCommand) drain(a *admin) error {
	m, err := c.newMover(a)
	if err != nil {
		return err
	}
	id := proto.NodeID(*c.id)
	holds := func(p proto.PartitionMetadata) bool { return slices.Contains(p.Replicas, id) }
	quorum, err := ask[*proto.DescribeControllersResponse](a, &proto.DescribeControllersRequest{})
	if err != nil {
		return err
	} else if !slices.Contains(m.live, id) && !slices.Contains(quorum.FencedBrokers, id) && partitionsWhere(m.topics, holds) == nil {
		return fmt.Errorf("Broker %d is not registered.", id)
	}
	// A topic that is created meanwhile may be placed on the broker, hence the rounds.
	for {
		if names := partitionsWhere(m.topics, func(p proto.PartitionMetadata) bool { return holds(p) && p.Leader == proto.NoNode }); names != nil {
			return fmt.Errorf("There is no leader to copy from for %s: start a replica first. One on an empty directory gives the records up.", some(names))
		}
		draft := arrange(m.topics, withoutIDs(m.live, []proto.NodeID{id}))
		if err := draft.vacate(id); err != nil {
			return err
		}
		plan, copies := draft.moves()
		if c.o.has("dry-run") {
			c.printPlan(plan)
			return nil
		} else if len(plan) == 0 {
			break
		} else if err := m.carryOut(plan, copies); err != nil {
			return err
		}
	}
	if err := m.unthrottle(); err != nil {
		return err
	}
	c.printf("Broker %d holds no replica.\n", id)
	return nil
}

func (c *clusterCommand) balance(a *admin) error {
	m, err := c.newMover(a)
	if err != nil {
		return err
	}
	if names := partitionsWhere(m.topics, func(p proto.PartitionMetadata) bool { return len(withoutIDs(p.Replicas, m.live)) > 0 }); names != nil {
		return fmt.Errorf("A broker is down that holds %s: start it or drain it first.", some(names))
	} else if int(*c.factor) > len(m.live) {
		return fmt.Errorf("%d replicas need as many brokers, and those in service are %s.", *c.factor, idList(m.live))
	}
	draft := arrange(m.topics, m.live)
	draft.widen(int(*c.factor))
	draft.evenReplicas()
	draft.evenLeaders()
	plan, copies := draft.moves()
	if c.o.has("dry-run") {
		c.printPlan(plan)
		return nil
	}
	for _, step := range []func() error{
		m.spareWriters, func() error { return m.carryOut(plan, copies) }, m.unthrottle, m.raiseMinISR, m.electPreferred,
	} {
		if err := step(); err != nil {
			return err
		}
	}
	c.printf("Replicas and leaders are even over %s %s.\n", plural("broker", len(m.live)), idList(m.live))
	return nil
}

// spareWriters is for a topic whose minimum ISR is above its replicas. The minimum in effect would
// rise with the start of the move, and refuse writes until its end. raiseMinISR puts it back.
func (m *mover) spareWriters() error {
	return m.setMinISR(func(replicas, minimum int) int {
		if wanted := int(*m.c.minISR); replicas < minimum && minimum <= wanted && wanted < int(*m.c.factor) {
			return replicas
		}
		return minimum
	})
}

func (m *mover) raiseMinISR() error {
	return m.setMinISR(func(replicas, minimum int) int {
		if wanted := int(*m.c.minISR); replicas > wanted {
			return max(minimum, wanted)
		}
		return minimum
	})
}

func (m *mover) setMinISR(rule func(replicas, minimum int) int) error {
	if !m.o.has("min-insync-replicas") {
		return nil
	}
	present, err := m.admin.minISRs(m.topics)
	if err != nil {
		return err
	}
	var changes []proto.ConfigChanges
	for _, topic := range m.topics {
		if next := rule(fewestReplicas(topic), present[topic.Name]); next != present[topic.Name] {
			m.printf("Setting %s=%d on %s.\n", minISRName, next, topic.Name)
			changes = append(changes, proto.ConfigChanges{
				Resource: proto.Resource{Type: proto.TopicResource, Name: topic.Name},
				Set:      []proto.ConfigValue{{Name: minISRName, Value: strconv.Itoa(next)}},
			})
		}
	}
	return m.changeSettings(changes)
}

// electPreferred leaves a first replica that has fallen behind to the controller's periodic check.
func (m *mover) electPreferred() error {
	_, err := ask[*proto.ElectLeadersResponse](m.admin, &proto.ElectLeadersRequest{AllPartitions: true})
	return err
}
