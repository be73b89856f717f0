package proto

// Generation counts a group's rebalances.
type Generation int32

// NoGeneration marks a commit by a client that is not a member of the group.
const NoGeneration Generation = -1

// The topics in which the coordinators keep their state.
const (
	OffsetsTopic      = "__consumer_offsets"
	TransactionsTopic = "__transaction_state"
)

// IsInternalTopic reports whether only brokers may write to a topic.
func IsInternalTopic(name string) bool { return name == OffsetsTopic || name == TransactionsTopic }

// FindCoordinatorRequest asks any broker who coordinates some groups or, with Transactions
// set, some transactional ids.
type FindCoordinatorRequest struct {
	Transactions bool     `msgpack:"transactions"`
	Keys         []string `msgpack:"keys"`
}

// FindCoordinatorResponse has one result per key, in the request's order.
type FindCoordinatorResponse struct {
	Status       `msgpack:",inline"`
	Coordinators []Coordinator `msgpack:"coordinators"`
}

// Coordinator is the broker in charge of one key.
type Coordinator struct {
	Status `msgpack:",inline"`
	Node   `msgpack:",inline"`
	Key    string `msgpack:"key"`
}

// MemberName names a member of a group. InstanceID is empty unless the member is static.
type MemberName struct {
	MemberID   string `msgpack:"member_id"`
	InstanceID string `msgpack:"instance_id,omitempty"`
}

// Membership is a member's claim to belong to one generation of a group.
type Membership struct {
	Group      string `msgpack:"group"`
	MemberName `msgpack:",inline"`
	Generation Generation `msgpack:"generation"`
}

// JoinGroupRequest is answered when the rebalance has gathered all members.
type JoinGroupRequest struct {
	Group              string `msgpack:"group"`
	MemberName         `msgpack:",inline"`
	ClientID           string          `msgpack:"client_id"`
	SessionTimeoutMs   int32           `msgpack:"session_timeout_ms"`
	RebalanceTimeoutMs int32           `msgpack:"rebalance_timeout_ms"`
	ProtocolType       string          `msgpack:"protocol_type"`
	Protocols          []GroupProtocol `msgpack:"protocols"`
	Reason             string          `msgpack:"reason,omitempty"`
	// RequireMemberID has a new dynamic member refused once with MEMBER_ID_REQUIRED and its
	// id, so that a join whose reply is lost leaves no ghost behind.
	RequireMemberID bool `msgpack:"require_member_id"`
	// CanSkipAssignment says that the member understands SkipAssignment.
	CanSkipAssignment bool `msgpack:"can_skip_assignment"`
}

// GroupProtocol is an assignor that a member supports. Metadata is opaque to the coordinator.
type GroupProtocol struct {
	Name     string `msgpack:"name"`
	Metadata []byte `msgpack:"metadata"`
}

// JoinGroupResponse lists the members to the group's leader only.
type JoinGroupResponse struct {
	Status         `msgpack:",inline"`
	Generation     Generation     `msgpack:"generation"`
	ProtocolType   string         `msgpack:"protocol_type"`
	Protocol       string         `msgpack:"protocol"`
	Leader         string         `msgpack:"leader"`
	MemberID       string         `msgpack:"member_id"`
	SkipAssignment bool           `msgpack:"skip_assignment"`
	Members        []JoinedMember `msgpack:"members"`
}

// JoinedMember is a member with its metadata for the chosen protocol.
type JoinedMember struct {
	MemberName `msgpack:",inline"`
	Metadata   []byte `msgpack:"metadata"`
}

// SyncGroupRequest fetches a member's assignment. The leader's carries everybody's.
// The protocol and its type are checked unless empty.
type SyncGroupRequest struct {
	Membership   `msgpack:",inline"`
	ProtocolType string             `msgpack:"protocol_type,omitempty"`
	Protocol     string             `msgpack:"protocol,omitempty"`
	Assignments  []MemberAssignment `msgpack:"assignments,omitempty"`
}

// MemberAssignment is one member's share, which is opaque to the coordinator.
type MemberAssignment struct {
	MemberID   string `msgpack:"member_id"`
	Assignment []byte `msgpack:"assignment"`
}

// SyncGroupResponse is sent once the assignment is committed to the coordinator's log.
type SyncGroupResponse struct {
	Status       `msgpack:",inline"`
	ProtocolType string `msgpack:"protocol_type"`
	Protocol     string `msgpack:"protocol"`
	Assignment   []byte `msgpack:"assignment"`
}

// HeartbeatRequest keeps a member's session alive.
type HeartbeatRequest struct {
	Membership `msgpack:",inline"`
}

// HeartbeatResponse fails with REBALANCE_IN_PROGRESS when the member has to join again.
type HeartbeatResponse struct {
	Status `msgpack:",inline"`
}

// LeaveGroupRequest removes members, each by member id or by instance id.
type LeaveGroupRequest struct {
	Group   string       `msgpack:"group"`
	Members []MemberName `msgpack:"members"`
	Reason  string       `msgpack:"reason,omitempty"`
}

// LeaveGroupResponse has one status per member, in the request's order.
type LeaveGroupResponse struct {
	Status  `msgpack:",inline"`
	Members []Status `msgpack:"members"`
}

// GroupState is where a group stands, under Kafka's names.
type GroupState string

// The states. A group that does not exist is described as dead.
const (
	GroupEmpty               GroupState = "Empty"
	GroupPreparingRebalance  GroupState = "PreparingRebalance"
	GroupCompletingRebalance GroupState = "CompletingRebalance"
	GroupStable              GroupState = "Stable"
	GroupDead                GroupState = "Dead"
)

// ListGroupsRequest lists the groups that one broker coordinates.
type ListGroupsRequest struct {
	// States, if any are given, keeps only groups in one of them. Letter case is ignored.
	States []GroupState `msgpack:"states,omitempty"`
}

// ListGroupsResponse lists groups by name.
type ListGroupsResponse struct {
	Status `msgpack:",inline"`
	Groups []GroupSummary `msgpack:"groups"`
}

// GroupSummary is a group in brief.
type GroupSummary struct {
	Group        string     `msgpack:"group"`
	State        GroupState `msgpack:"state"`
	ProtocolType string     `msgpack:"protocol_type"`
}

// DescribeGroupsRequest asks a coordinator about its groups.
type DescribeGroupsRequest struct {
	Groups []string `msgpack:"groups"`
}

// DescribeGroupsResponse has one result per group, in the request's order.
type DescribeGroupsResponse struct {
	Status `msgpack:",inline"`
	Groups []DescribedGroup `msgpack:"groups"`
}

// DescribedGroup has a protocol, and its members have metadata and assignments, only while it is stable.
type DescribedGroup struct {
	Status       `msgpack:",inline"`
	GroupSummary `msgpack:",inline"`
	Generation   Generation        `msgpack:"generation"`
	Protocol     string            `msgpack:"protocol"`
	Members      []DescribedMember `msgpack:"members"`
}

// DescribedMember is one member of a group.
type DescribedMember struct {
	JoinedMember `msgpack:",inline"`
	ClientID     string `msgpack:"client_id"`
	ClientHost   string `msgpack:"client_host"`
	Assignment   []byte `msgpack:"assignment"`
}

// DeleteGroupsRequest deletes empty groups with their offsets.
type DeleteGroupsRequest struct {
	Groups []string `msgpack:"groups"`
}

// DeleteGroupsResponse has one status per group, in the request's order.
type DeleteGroupsResponse struct {
	Status `msgpack:",inline"`
	Groups []Status `msgpack:"groups"`
}
