package sim

import (
	"slices"
	"strings"
	"time"

	coordinators "github.com/glasslog/glasslog/internal/core/journal"
	"github.com/glasslog/glasslog/internal/core/order"
	"github.com/glasslog/glasslog/internal/core/proto"
	"github.com/glasslog/glasslog/internal/core/sim/ledger"
	"github.com/glasslog/glasslog/internal/core/view"
)

// team is what the members of a group share outside Kafka: an account and a sink.
type team struct {
	*ledger.Group
	name    string // the group's, or the lone consumer's
	applied int64
	work    time.Duration // the least that any of its consumers has taken for a record
	results map[derivation]ledger.ID
}

// derivation is an input record on its way into a series of results.
type derivation struct {
	input ledger.ID
	into  *ledger.Source
}

func (c *cluster) newTeam(name string) *team {
	return &team{name: name, work: maxTime, Group: c.ledger.Group(), results: map[derivation]ledger.ID{}}
}

func (c *cluster) team(group string) *team {
	if c.teams[group] == nil {
		c.teams[group] = c.newTeam(group)
	}
	return c.teams[group]
}

// noteCommit tells the ledger of the offsets that a coordinator has accepted, from anybody.
func (c *cluster) noteCommit(request proto.Request, response proto.Response) {
	c.witness.answered(request, response)
	asked, ok := request.(*proto.OffsetCommitRequest)
	if !ok || c.teams[asked.Group] == nil {
		return
	}
	for i, result := range response.(*proto.OffsetCommitResponse).Partitions {
		if commit := asked.Commits[i]; !result.Failed() && !response.Outcome().Failed() {
			c.teams[asked.Group].Commit(commit.TopicPartition, commit.Offset)
		}
	}
}

// offsetsPartition is the partition that holds a group's commits, if there is one yet.
func (c *cluster) offsetsPartition(group string) (partitionIn, bool) {
	topic := c.image.Topic(proto.OffsetsTopic)
	if topic.Partition(0) == nil {
		return partitionIn{}, false
	}
	return c.partition(proto.TopicPartition{Topic: topic.Name, Partition: coordinators.PartitionFor(group, len(topic.Partitions))})
}

// groups is asked after every event of a lab until, and changes only when the broker takes an input.
func (n *brokerNode) groups() []view.Group {
	if n.broker == nil {
		return nil
	}
	if !n.groupsFresh {
		n.lastGroups, n.groupsFresh = n.broker.Groups(), true
	}
	return n.lastGroups
}

// groups lists the groups by name, each as its rightful coordinator has it.
func (c *cluster) groups() []view.Group {
	var groups []view.Group
	for _, b := range c.brokers {
		for _, g := range b.groups() {
			if p, ok := c.offsetsPartition(g.Name); ok && p.Leader == b.node.ID {
				groups = append(groups, g)
			}
		}
	}
	order.Sort(groups, func(a, b view.Group) int { return strings.Compare(a.Name, b.Name) })
	return groups
}

// groupIn is a group id in a cluster.
type groupIn struct {
	name    string
	cluster *cluster
}

// coordinated makes a figure of what a group's coordinator knows.
func coordinated(read func(*cluster, view.Group) int64) func(groupIn) int64 {
	return func(g groupIn) int64 {
		if p, ok := g.cluster.offsetsPartition(g.name); ok && p.Leader != proto.NoNode {
			for _, known := range g.cluster.broker(p.Leader).groups() {
				if known.Name == g.name {
					return read(g.cluster, known)
				}
			}
		}
		return absent
	}
}

// accounted makes a figure of what a group's members have done.
func accounted(read func(*team) int64) func(groupIn) int64 {
	return func(g groupIn) int64 {
		if t := g.cluster.teams[g.name]; t != nil {
			return read(t)
		}
		return absent
	}
}

func inState(states ...proto.GroupState) func(groupIn) int64 {
	return coordinated(func(_ *cluster, g view.Group) int64 { return oneIf(slices.Contains(states, g.State)) })
}

var groupFields = fields[groupIn]{
	"stable":      inState(proto.GroupStable),
	"rebalancing": inState(proto.GroupPreparingRebalance, proto.GroupCompletingRebalance),
	"empty":       inState(proto.GroupEmpty),
	"coordinator": coordinated(func(_ *cluster, g view.Group) int64 { return int64(g.Coordinator) }),
	"generation":  coordinated(func(_ *cluster, g view.Group) int64 { return int64(g.Generation) }),
	"members":     coordinated(func(_ *cluster, g view.Group) int64 { return int64(len(g.Members)) }),
	"idle": coordinated(func(_ *cluster, g view.Group) (idle int64) {
		for _, m := range g.Members {
			idle += oneIf(len(m.Partitions) == 0)
		}
		return idle
	}),
	"lag": coordinated(func(c *cluster, g view.Group) (lag int64) {
		for _, commit := range g.Committed {
			lag += c.lag(commit)
		}
		return lag
	}),
	"partition": func(g groupIn) int64 {
		if p, ok := g.cluster.offsetsPartition(g.name); ok {
			return int64(p.name.Partition)
		}
		return absent
	},
	"rebalances":             func(g groupIn) int64 { return g.cluster.history.rebalances[g.name] },
	"processed":              accounted(func(t *team) int64 { return t.Processed }),
	"processed_out_of_order": accounted(func(t *team) int64 { return t.ProcessedOutOfOrder }),
	"processed_aborted":      accounted((*team).ProcessedAborted),
	"repeated":               accounted(func(t *team) int64 { return t.Repeated }),
	"skipped":                accounted(func(t *team) int64 { return t.Skipped }),
	"applied":                accounted(func(t *team) int64 { return t.applied }),
	"work_us":                accounted(func(t *team) int64 { return t.work.Microseconds() }),
}

func (c *cluster) lag(commit view.Position) int64 {
	if p, exists := c.partition(commit.TopicPartition); exists {
		return max(0, int64(p.log().HighWatermark-commit.Offset))
	}
	return 0
}

// bookmark is a group's standing in one partition.
type bookmark struct {
	group   view.Group
	tp      proto.TopicPartition
	cluster *cluster
}

// bookmark reads GROUP.T-N, in which both names may hold dots.
func (c *cluster) bookmark(subject string) (bookmark, bool) {
	for _, g := range c.groups() {
		rest, inGroup := strings.CutPrefix(subject, g.Name+".")
		if tp, ok := parsePartition(rest); ok && inGroup && c.image.Topic(tp.Topic).Partition(tp.Partition) != nil {
			return bookmark{g, tp, c}, true
		}
	}
	return bookmark{}, false
}

func committed(read func(*cluster, view.Position) int64) func(bookmark) int64 {
	return func(b bookmark) int64 {
		for _, commit := range b.group.Committed {
			if commit.TopicPartition == b.tp {
				return read(b.cluster, commit)
			}
		}
		return absent
	}
}

var offsetFields = fields[bookmark]{
	"committed": committed(func(_ *cluster, commit view.Position) int64 { return int64(commit.Offset) }),
	"lag":       committed((*cluster).lag),
	"owner": func(b bookmark) int64 {
		for _, m := range b.group.Members {
			for _, c := range b.cluster.clients {
				if c.id == m.ClientID && c.team == b.cluster.teams[b.group.Name] && slices.Contains(m.Partitions, b.tp) {
					return int64(c.number)
				}
			}
		}
		return absent
	},
}
