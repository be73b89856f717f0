package shell

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/glasslog/glasslog/internal/core/client"
	"github.com/glasslog/glasslog/internal/core/host"
	"github.com/glasslog/glasslog/internal/core/proto"
)

const (
	waitSeconds  = 600
	checkSeconds = 10
	// lookTimeout keeps a node that is down from holding up a look for long.
	lookTimeout = 10 * time.Second
	minISRName  = "min.insync.replicas"
)

// picture is a cluster that was found whole.
type picture struct {
	quorum *proto.DescribeControllersResponse
	*proto.MetadataResponse
}

func (c *clusterCommand) waitUntilWhole() error {
	return c.whenWhole(waitSeconds, func(*admin, picture) error { return nil })
}

func (c *clusterCommand) check() error {
	return c.whenWhole(checkSeconds, func(a *admin, whole picture) error {
		weaknesses, err := weaknessesOf(a, whole)
		if err != nil {
			return err
		} else if len(weaknesses) == 0 {
			c.printf("It outlasts the loss of any one node.\n")
			return nil
		}
		c.printf("It does not outlast the loss of any one node:\n")
		for _, weakness := range weaknesses {
			c.printf("- %s.\n", weakness)
		}
		return errReported
	})
}

// whenWhole connects as often as it takes, since the node that it is pointed at may be the one that is starting.
func (c *clusterCommand) whenWhole(seconds int64, then func(*admin, picture) error) error {
	limit := time.Duration(cmp.Or(*c.timeout, seconds)) * time.Second
	deadline := c.saidAt.Add(limit)
	bear := func(awaited string) error {
		now, err := c.pause(awaited)
		if err == nil && now >= deadline {
			c.warnf("The cluster is not whole after %s: %s.\n", limit, awaited)
			return errReported
		}
		return err
	}
	for {
		err := c.withAdmin(c.connection, func(a *admin) error {
			a.timeout = min(a.timeout, lookTimeout)
			whole, err := c.awaitWhole(a, bear)
			if err != nil {
				return err
			}
			c.printf("The cluster is whole: %s, %s and %s in sync.\n", counted(len(whole.quorum.Controllers), "controller"),
				counted(len(whole.Brokers), "broker"), counted(len(partitionsWhere(whole.Topics, always)), "partition"))
			return then(a, whole)
		})
		if !passing(err) {
			return err
		} else if err := bear(err.Error()); err != nil {
			return err
		}
	}
}

func always(proto.PartitionMetadata) bool { return true }

// passing reports whether err can end by itself, as a wrong password cannot.
func passing(err error) bool {
	coded, ok := errors.AsType[*proto.Error](err)
	return ok && unworded(err) && coded.Code.Retriable()
}

// awaitWhole takes nothing on the word of a node that may not have noticed a restart yet. Each
// controller must have caught up since the look before, and each broker answers for itself.
func (c *clusterCommand) awaitWhole(a *admin, bear func(awaited string) error) (picture, error) {
	var before *proto.DescribeControllersResponse
	for {
		var now picture
		var err error
		awaited := "no controller is active"
		if now.quorum, err = ask[*proto.DescribeControllersResponse](a, &proto.DescribeControllersRequest{}); err == nil {
			awaited = awaitedOfQuorum(before, now.quorum)
			before = now.quorum
		}
		if awaited == "" {
			now.MetadataResponse, awaited, err = c.askEachBroker(a)
		}
		switch {
		case err != nil && !passing(err):
			return now, err
		case awaited == "":
			return now, nil
		}
		if err := bear(awaited); err != nil {
			return now, err
		}
	}
}

func awaitedOfQuorum(before, now *proto.DescribeControllersResponse) string {
	if len(now.FencedBrokers) > 0 {
		return fmt.Sprintf("broker %d is not in service; if it is gone for good, drain and unregister it", now.FencedBrokers[0])
	}
	if before == nil || before.Term != now.Term {
		return "the controllers have not all been heard yet"
	}
	for _, controller := range now.Controllers {
		sameNode := func(was proto.ControllerState) bool { return was.Voter && was.DirectoryID == controller.DirectoryID }
		switch {
		case !controller.Voter:
			return fmt.Sprintf("controller %d has no vote yet; a new one needs add-controller, and a removed one should be stopped", controller.ID)
		// The second test gives a new voter time to learn that it is one.
		case controller.CaughtUpAtMs < quorumLeader(before).HeardAtMs, !slices.ContainsFunc(before.Controllers, sameNode):
			return fmt.Sprintf("controller %d has not caught up", controller.ID)
		}
	}
	return ""
}

func (c *clusterCommand) askEachBroker(a *admin) (view *proto.MetadataResponse, awaited string, err error) {
	if view, err = ask[*proto.MetadataResponse](a, &proto.MetadataRequest{}); err != nil {
		return nil, "no broker answers", err
	}
	if len(view.Brokers) < int(*c.brokers) {
		return nil, c.tooFew(len(view.Brokers)), nil
	}
	listed := view
	for _, broker := range listed.Brokers {
		view, err = await(c.Session, func(env host.Env, done func(*proto.MetadataResponse, error)) {
			client.AskOnce(a.on(env), listed, broker.ID, &proto.MetadataRequest{AllTopics: true}, done)
		})
		if err != nil {
			return nil, fmt.Sprintf("broker %d does not answer at %s", broker.ID, broker.Address), err
		} else if awaited = awaitedOfPartitions(view.Topics); awaited != "" {
			break
		}
	}
	return view, awaited, nil
}

func awaitedOfPartitions(topics []proto.TopicMetadata) string {
	if names := partitionsWhere(topics, func(p proto.PartitionMetadata) bool { return p.Leader == proto.NoNode }); names != nil {
		return "there is no leader for " + some(names)
	}
	if names := partitionsWhere(topics, moving); names != nil {
		return "replicas are moving, of " + some(names)
	}
	var behind []proto.NodeID
	names := partitionsWhere(topics, func(p proto.PartitionMetadata) bool {
		behind = append(behind, withoutIDs(p.Replicas, p.ISR)...)
		return len(p.ISR) < len(p.Replicas)
	})
	if behind = sortedIDs(behind); names != nil {
		return fmt.Sprintf("the ISR of %s lacks %s %s", some(names), plural("broker", len(behind)), idList(behind))
	}
	return ""
}

// weaknessesOf says what would stop with one node of a whole cluster.
func weaknessesOf(a *admin, whole picture) (weaknesses []string, err error) {
	if count := len(whole.quorum.Controllers); count < 3 {
		weaknesses = append(weaknesses, fmt.Sprintf("it has %s, and needs three to elect leaders without one", counted(count, "controller")))
	}
	minISR, err := a.minISRs(whole.Topics)
	if err != nil {
		return nil, err
	}
	var lone, tight []string
	for _, topic := range whole.Topics {
		if fewest := fewestReplicas(topic); fewest == 1 {
			lone = append(lone, topic.Name)
		} else if fewest <= minISR[topic.Name] {
			tight = append(tight, topic.Name)
		}
	}
	if lone != nil {
		weaknesses = append(weaknesses, fmt.Sprintf("there is only one replica of %s; see balance --replication-factor", some(lone)))
	}
	if tight != nil {
		weaknesses = append(weaknesses, fmt.Sprintf("%s leaves no replica to spare for %s", minISRName, some(tight)))
	}
	return weaknesses, nil
}

func fewestReplicas(topic proto.TopicMetadata) int {
	return len(slices.MinFunc(topic.Partitions, func(a, b proto.PartitionMetadata) int { return len(a.Replicas) - len(b.Replicas) }).Replicas)
}

// minISRs leaves out a topic that has been deleted meanwhile.
func (a *admin) minISRs(topics []proto.TopicMetadata) (map[string]int, error) {
	found := map[string]int{}
	for chunk := range slices.Chunk(topics, 500) {
		request := &proto.DescribeConfigsRequest{}
		for _, topic := range chunk {
			request.Resources = append(request.Resources, proto.Resource{Type: proto.TopicResource, Name: topic.Name})
		}
		response, err := ask[*proto.DescribeConfigsResponse](a, request)
		if err != nil {
			return nil, err
		}
		for _, resource := range response.Resources {
			if resource.Failed() && resource.Code != proto.UnknownTopicOrPartition {
				return nil, resource.Err()
			}
			for _, entry := range resource.Configs {
				if entry.Name == minISRName {
					if found[resource.Name], err = strconv.Atoi(entry.Value); err != nil {
						return nil, err
					}
				}
			}
		}
	}
	return found, nil
}
