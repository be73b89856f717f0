package event

import "github.com/glasslog/glasslog/internal/core/proto"

// RebalanceStarted says that a group's members must join again. Generation is the one that is
// ending. Member set it off, and Reason is that member's own account, if it gave one.
type RebalanceStarted struct {
	Group      string
	Generation proto.Generation
	Cause      RebalanceCause
	Member     string
	Reason     string
}

// MemberName is a member id without the random UUID at its end: the member's group.instance.id
// or else its client.id.
func MemberName(id string) string {
	const suffix = len("-00000000-0000-0000-0000-000000000000")
	if len(id) > suffix && id[len(id)-suffix] == '-' {
		return id[:len(id)-suffix]
	}
	return id
}

// RebalanceCause is why a rebalance began.
type RebalanceCause string

// The causes of RebalanceStarted.
const (
	RebalanceJoined   RebalanceCause = "joined"   // a new member came
	RebalanceRejoined RebalanceCause = "rejoined" // the leader joined again, or a static member came back too late to take over
	RebalanceChanged  RebalanceCause = "changed"  // a member's subscription or assignors changed
	RebalanceRemoved  RebalanceCause = "removed"  // a member left or was evicted
	RebalanceUnsaved  RebalanceCause = "unsaved"  // the assignment could not be committed
	RebalanceTooLarge RebalanceCause = "size"     // the group was loaded with more than group.max.size members
)

// GenerationFormed says that a rebalance has gathered its members, and that their leader is
// to assign the partitions. With no Members the group is now empty.
type GenerationFormed struct {
	Group      string
	Generation proto.Generation
	Members    int
	Leader     string
	Protocol   string
	WaitedMs   int64
}

// RebalanceCompleted says that the leader's assignment is committed, and the group stable.
type RebalanceCompleted struct {
	Group      string
	Generation proto.Generation
	Members    int
	TookMs     int64
}

// MemberRemoved says that a member is no longer in its group. TimeoutMs is the limit that it
// overran, if any.
type MemberRemoved struct {
	Group     string
	Member    string
	Cause     RemovalCause
	TimeoutMs int64
}

// RemovalCause is why a member was removed.
type RemovalCause string

// The causes of MemberRemoved.
const (
	RemovalLeft     RemovalCause = "left"     // it asked, or an operator did
	RemovalSession  RemovalCause = "session"  // no heartbeat came for session.timeout.ms
	RemovalNoJoin   RemovalCause = "join"     // it did not join again within the rebalance timeout
	RemovalNoSync   RemovalCause = "sync"     // it did not fetch its assignment within the rebalance timeout
	RemovalReplaced RemovalCause = "replaced" // another process took its group.instance.id
	RemovalNoRoom   RemovalCause = "size"     // the group reached group.max.size without it
)

// JoinRefused says that a client was kept out of a group.
type JoinRefused struct {
	Group  string
	Client string
	Code   proto.ErrorCode
}

// CommitRefused says that offsets were not stored. Member is empty for a client outside the
// group. Claimed is the generation that the commit named, and Generation the group's.
type CommitRefused struct {
	Group               string
	Member              string
	Code                proto.ErrorCode
	Claimed, Generation proto.Generation
}

// OffsetsRemoved says that a group lost its offsets in some partitions of a topic: because
// they were past RetentionMs if Expired, and otherwise because the topic is gone.
type OffsetsRemoved struct {
	Group       string
	Topic       string
	Partitions  int
	Expired     bool
	RetentionMs int64
}

// GroupRemoved says that a group was deleted or, if Expired, had no member or offset left.
type GroupRemoved struct {
	Group   string
	Expired bool
}

func (RebalanceStarted) Kind() string   { return "rebalance_started" }
func (GenerationFormed) Kind() string   { return "generation_formed" }
func (RebalanceCompleted) Kind() string { return "rebalance_completed" }
func (MemberRemoved) Kind() string      { return "member_removed" }
func (JoinRefused) Kind() string        { return "join_refused" }
func (CommitRefused) Kind() string      { return "commit_refused" }
func (OffsetsRemoved) Kind() string     { return "offsets_removed" }
func (GroupRemoved) Kind() string       { return "group_removed" }
