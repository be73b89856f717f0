// Package group is the coordinator of consumer groups, under Kafka's classic protocol.
//
// The leader of each partition of __consumer_offsets coordinates the groups that hash to it.
// Offsets change only by applying the log, so they always equal a replay of it, and nobody is
// told of one before it is committed. Membership lives in memory, and is written when a
// rebalance completes: that is what the next coordinator resumes from.
//
// Every call is answered exactly once. Those that wait are answered at the latest when the
// partition's leader epoch ends.
package group

import (
	"cmp"
	"math"

	"github.com/glasslog/glasslog/internal/core/config"
	"github.com/glasslog/glasslog/internal/core/host"
	"github.com/glasslog/glasslog/internal/core/journal"
	"github.com/glasslog/glasslog/internal/core/proto"
	"github.com/glasslog/glasslog/internal/core/replica"
)

// Coordinator is one broker's share of the groups.
type Coordinator struct {
	set      *replica.Set
	settings config.Groups
	shards   *journal.Shards[*shard]
	held     int // bytes
	maxHeld  int
}

// New coordinates the groups of each partition that set comes to lead. maxBytes, unless 0, lowers
// the limit on their memory.
func New(set *replica.Set, settings config.Groups, maxBytes int) *Coordinator {
	c := &Coordinator{set: set, settings: settings, maxHeld: cmp.Or(maxBytes, math.MaxInt)}
	c.shards = journal.NewShards(set, proto.OffsetsTopic, c.newShard)
	return c
}

// Handle serves a request about groups or their offsets, and reports false for any other.
func (c *Coordinator) Handle(call host.Call) bool {
	switch request := call.Request().(type) {
	case *proto.JoinGroupRequest:
		c.join(call, request)
	case *proto.SyncGroupRequest:
		c.sync(call, request)
	case *proto.HeartbeatRequest:
		call.Reply(&proto.HeartbeatResponse{Status: c.heartbeat(request)})
	case *proto.LeaveGroupRequest:
		call.Reply(c.leave(request))
	case *proto.ListGroupsRequest:
		call.Reply(c.list(request))
	case *proto.DescribeGroupsRequest:
		call.Reply(c.describe(request))
	case *proto.DeleteGroupsRequest:
		c.deleteGroups(call, request)
	case *proto.OffsetCommitRequest:
		c.commit(call, request)
	case *proto.TxnOffsetCommitRequest:
		c.commitInTransaction(call, request)
	case *proto.OffsetFetchRequest:
		c.fetchOffsets(call, request)
	case *proto.OffsetDeleteRequest:
		c.deleteOffsets(call, request)
	default:
		return false
	}
	return true
}

// TopicsDeleted removes the offsets in topics that the metadata no longer has.
func (c *Coordinator) TopicsDeleted() {
	shards, _ := c.shards.Loaded()
	for _, s := range shards {
		s.removeOrphans()
	}
}

// shardOf accepts the empty id, under which Kafka lets old clients keep offsets.
func (c *Coordinator) shardOf(id string) (*shard, proto.Status) {
	if status := checkGroupID(id); status.Failed() {
		return nil, status
	}
	return c.shards.For(id)
}

func (c *Coordinator) shardOfNamed(id string) (*shard, proto.Status) {
	if id == "" {
		return nil, proto.InvalidGroupID.Status("The group id must not be empty.")
	}
	return c.shardOf(id)
}

// groupOf finds the group that a member claims to be in.
func (c *Coordinator) groupOf(id string) (*group, proto.Status) {
	s, status := c.shardOfNamed(id)
	if status.Failed() {
		return nil, status
	}
	if g := s.groups[id]; g != nil {
		return g, proto.Status{}
	}
	return nil, proto.Status{Code: proto.UnknownMemberID}
}

func refuse(call host.Call, status proto.Status) { call.Reply(proto.Refuse(call.Request(), status)) }

// replyUnless gives the callback of a write: it sends response unless the write failed.
func replyUnless(call host.Call, response proto.Response) func(proto.Status) {
	return func(status proto.Status) {
		if status.Failed() {
			refuse(call, status)
			return
		}
		call.Reply(response)
	}
}
