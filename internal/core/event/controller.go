package event

import (
	"github.com/glasslog/glasslog/internal/core/proto"
	"github.com/glasslog/glasslog/internal/core/record"
)

// Cause is what made the controller change a partition or a broker.
type Cause string

// The causes.
const (
	SessionExpired     Cause = "session_expired"
	Unreachable        Cause = "unreachable"
	ControlledShutdown Cause = "controlled_shutdown"
	UncleanRestart     Cause = "unclean_restart"
	BrokerReturned     Cause = "broker_returned"
	LeaderProposed     Cause = "leader_proposed"
	Requested          Cause = "requested"
	PeriodicCheck      Cause = "periodic_check"
	SettingChanged     Cause = "setting_changed"
)

// Election is the rule that picked a leader.
type Election string

// The rules. The last three can lose confirmed records.
const (
	FromISR         Election = "isr"
	Preferred       Election = "preferred"
	FromELR         Election = "elr"
	LongestLog      Election = "longest_log"
	LastKnownLeader Election = "last_known_leader"
	AnyReplica      Election = "any_replica"
)

// Unclean reports whether the rule can pick a replica that lacks confirmed records.
func (e Election) Unclean() bool { return e == LongestLog || e == LastKnownLeader || e == AnyReplica }

// ControllerElected says that a controller became the active one.
type ControllerElected struct {
	Controller proto.NodeID
	Term       uint64
}

// BrokerRegistered says that a broker's process has started. Unclean means that it may have
// lost data since it last ran.
type BrokerRegistered struct {
	Broker  proto.NodeID
	Epoch   proto.BrokerEpoch
	Unclean bool
}

// BrokerFenced says that a broker may no longer lead or be in an ISR.
type BrokerFenced struct {
	Broker           proto.NodeID
	Cause            Cause
	SessionTimeoutMs int64
}

// BrokerUnfenced says that a broker is in service.
type BrokerUnfenced struct {
	Broker proto.NodeID
}

// BrokerUnregistered says that an operator has had the cluster forget a broker.
type BrokerUnregistered struct {
	Broker proto.NodeID
}

// LeaderElected says that a partition has a new leader.
type LeaderElected struct {
	Partition proto.TopicPartition
	Leader    proto.NodeID
	Previous  proto.NodeID
	Epoch     record.Epoch
	Rule      Election
	Cause     Cause
}

// LeaderLost says that a partition has no replica that may lead.
type LeaderLost struct {
	Partition proto.TopicPartition
	Previous  proto.NodeID
	ISR       []proto.NodeID
	ELR       []proto.NodeID
	Cause     Cause
}

// ISRChanged says that the controller committed a new ISR or ELR.
type ISRChanged struct {
	Partition proto.TopicPartition
	From      []proto.NodeID
	To        []proto.NodeID
	ELR       []proto.NodeID
	MinISR    int
	Cause     Cause
}

// TopicCreated says that a topic exists.
type TopicCreated struct {
	Topic             string
	Partitions        int32
	ReplicationFactor int32
}

// TopicGrown says that a topic has more partitions.
type TopicGrown struct {
	Topic    string
	From, To int32
}

// TopicDeleted says that a topic is gone.
type TopicDeleted struct {
	Topic string
}

// ConfigChanged says that an override was set or removed.
type ConfigChanged struct {
	Resource proto.Resource
	Name     string
	Value    string
	Removed  bool
}

// RequestRefused says that the controller turned down a change that a client asked for.
type RequestRefused struct {
	Request string
	Subject string
	Code    proto.ErrorCode
	Message string
}

func (ControllerElected) Kind() string  { return "controller_elected" }
func (BrokerRegistered) Kind() string   { return "broker_registered" }
func (BrokerFenced) Kind() string       { return "broker_fenced" }
func (BrokerUnfenced) Kind() string     { return "broker_unfenced" }
func (BrokerUnregistered) Kind() string { return "broker_unregistered" }
func (LeaderElected) Kind() string      { return "leader_elected" }
func (LeaderLost) Kind() string         { return "leader_lost" }
func (ISRChanged) Kind() string         { return "isr_changed" }
func (TopicCreated) Kind() string       { return "topic_created" }
func (TopicGrown) Kind() string         { return "topic_grown" }
func (TopicDeleted) Kind() string       { return "topic_deleted" }
func (ConfigChanged) Kind() string      { return "config_changed" }
func (RequestRefused) Kind() string     { return "request_refused" }
