package group

import (
	"strings"

	"github.com/glasslog/glasslog/internal/core/kbin"
	"github.com/glasslog/glasslog/internal/core/proto"
)

// maxHeldBytes bounds one broker's groups, members and offsets together. Only tests change it.
var maxHeldBytes = 512 << 20

// Limits on what clients can make a coordinator hold or do. docs/groups.md lists them.
const (
	// What each takes in memory besides its text, roughly.
	groupOverhead  = 1024
	memberOverhead = 512
	offsetOverhead = 256

	maxMembers     = 10_000 // of one group, whatever group.max.size says
	maxProtocols   = 100    // of one member
	maxNameBytes   = 4096   // a client id, instance id, protocol or protocol type
	maxReasonBytes = 255
	// A short request can repeat a long name in every record, or ask for one thing many times.
	maxCommitBytes = 16 << 20
	maxAnswerBytes = 64 << 20
	// tombstoneBatchBytes keeps a removal of any size well within max.message.bytes.
	tombstoneBatchBytes = 64 << 10
)

// hold accounts for memory that the shard has taken or, if negative, given back.
func (s *shard) hold(bytes int) {
	s.held += bytes
	s.coordinator.held += bytes
}

// room refuses growth past the limit. What is in a log is loaded regardless.
func (s *shard) room(growth int) proto.Status {
	c := s.coordinator
	if limit := min(c.maxHeld, maxHeldBytes); growth > 0 && c.held+growth > limit {
		return proto.PolicyViolation.Status(
			"Broker %d holds its limit of %d MiB of groups, members and offsets. Delete groups that are no longer used.",
			c.set.Self, limit>>20)
	}
	return proto.Status{}
}

func checkGroupID(id string) proto.Status {
	if len(id) > kbin.MaxString {
		return proto.InvalidGroupID.Status("The group id is %d bytes long; the limit is %d.", len(id), kbin.MaxString)
	}
	return proto.Status{}
}

func checkJoinSizes(request *proto.JoinGroupRequest) proto.Status {
	if len(request.Protocols) > maxProtocols {
		return proto.InvalidRequest.Status("The member offers %d protocols; the limit is %d.", len(request.Protocols), maxProtocols)
	}
	longest := max(len(request.ClientID), len(request.InstanceID), len(request.ProtocolType))
	for _, p := range request.Protocols {
		longest = max(longest, len(p.Name))
	}
	if longest > maxNameBytes {
		return proto.InvalidRequest.Status("A client id, instance id or protocol name is %d bytes long; the limit is %d.", longest, maxNameBytes)
	}
	return proto.Status{}
}

func tooLongAnswer() proto.Status {
	return proto.InvalidRequest.Status("The answer would be over %d MiB: ask for less at a time.", maxAnswerBytes>>20)
}

// clip cuts text that goes into an event unchecked.
func clip(text string) string {
	if len(text) <= maxReasonBytes {
		return text
	}
	return strings.ToValidUTF8(text[:maxReasonBytes], "") + "…"
}
