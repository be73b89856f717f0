package config

import (
	"cmp"
	"fmt"
	"strconv"
	"time"

	"github.com/glasslog/glasslog/internal/core/proto"
	"github.com/glasslog/glasslog/internal/core/record"
)

// Never is what Long.MAX_VALUE ms, and anything else over 100 years, becomes. It is safe to
// add to a time.
const Never = 100 * 365 * 24 * time.Hour

// Topic is the settings in force for one topic.
type Topic struct {
	MinInsyncReplicas int
	UncleanElection   bool
	FlushMessages     int64
	FlushInterval     time.Duration
	SegmentBytes      int64
	SegmentAge        time.Duration
	MaxMessageBytes   int
	Retention         time.Duration // negative for no limit
	RetentionBytes    int64         // negative for no limit

	LeaderThrottled, FollowerThrottled Replicas

	Compact, Delete    bool // cleanup.policy
	TombstoneRetention time.Duration
	MinCompactionLag   time.Duration
	MaxCompactionLag   time.Duration
	MinDirty           Ratio

	Recompress        bool // batches are stored in Compression, whatever they came in
	Compression       record.Compression
	LogAppendTime     bool
	TimestampBeforeMs int64
	TimestampAfterMs  int64
}

// Broker is the settings in force for one node, in either role.
type Broker struct {
	Safe bool // durability=safe
	ELR  bool // eligible leader replicas

	NumPartitions            int
	DefaultReplicationFactor int
	AutoCreateTopics         bool
	DeleteTopicEnable        bool
	ControlledShutdown       bool
	AutoLeaderRebalance      bool

	ConnectionIdle              time.Duration
	SessionTimeout              time.Duration
	HeartbeatInterval           time.Duration
	ProbeAfter                  time.Duration
	ReplicaLagTime              time.Duration
	ReplicaFetchWait            time.Duration
	ReplicaFetchBackoff         time.Duration
	ReplicaSocketTimeout        time.Duration
	FlushSchedulerInterval      time.Duration
	WatermarkCheckpointInterval time.Duration
	RetentionCheckInterval      time.Duration
	ScrubInterval               time.Duration
	LeaderImbalanceCheck        time.Duration
	UncleanElectionInterval     time.Duration
	ElectionTimeout             time.Duration
	ControllerRequestTimeout    time.Duration

	ReplicaFetchMaxBytes         int
	ReplicaFetchResponseMaxBytes int
	FetchMaxBytes                int
	SnapshotBytes                int64

	ProducerExpiration      time.Duration
	ProducerExpirationCheck time.Duration
	RequestTimeout          time.Duration

	LeaderThrottle, FollowerThrottle int64 // bytes a second

	CleanupPaused      bool
	CleanerEnable      bool
	CleanerBackoff     time.Duration
	CleanerBufferBytes int64

	Groups                          Groups
	Transactions                    Transactions
	OffsetsTopic, TransactionsTopic InternalTopic
}

// Producer is a producer's settings.
type Producer struct {
	ClientID       string
	Acks           proto.Acks
	Retries        int
	BatchSize      int
	MaxInFlight    int
	MaxRequestSize int
	BufferMemory   int64

	Linger          time.Duration
	DeliveryTimeout time.Duration
	RequestTimeout  time.Duration
	RetryBackoff    time.Duration
	RetryBackoffMax time.Duration
	MaxBlock        time.Duration
	MetadataMaxAge  time.Duration

	Compression record.Compression
	Partitioner string // "default", "round-robin" or "murmur3"
	IgnoreKeys  bool
	Rebootstrap bool

	Idempotent         bool
	TransactionalID    string
	TransactionTimeout time.Duration

	given Values
}

// Consumer is a consumer's settings.
type Consumer struct {
	ClientID               string
	AutoOffsetReset        string // "latest", "earliest", "none" or "by_duration", which goes ResetAge back
	MaxPollRecords         int
	FetchMinBytes          int
	FetchMaxBytes          int
	MaxPartitionFetchBytes int

	FetchMaxWait    time.Duration
	RequestTimeout  time.Duration
	APITimeout      time.Duration
	RetryBackoff    time.Duration
	RetryBackoffMax time.Duration
	MetadataMaxAge  time.Duration

	AllowAutoCreate bool
	Rebootstrap     bool
	ReadCommitted   bool
	ResetAge        time.Duration

	GroupID, InstanceID string
	Assignors           []string // by their names in the protocol, best first
	AutoCommit          bool
	AutoCommitInterval  time.Duration
	SessionTimeout      time.Duration
	HeartbeatInterval   time.Duration
	MaxPollInterval     time.Duration

	given Values
}

// Admin is the settings of a command that administers a cluster.
type Admin struct {
	APITimeout time.Duration
}

// NewProducer checks values and fills in the defaults.
func NewProducer(values Values) (*Producer, error) {
	p, checked, err := newClient(ProducerScope, values, func(s *Setting) func(*Producer, value) { return s.producer })
	if err != nil {
		return nil, err
	}
	// As in Kafka, the default stretches to fit but a chosen timeout does not.
	if least := min(p.Linger+p.RequestTimeout, Never); p.DeliveryTimeout < least {
		if chosen, ok := checked["delivery.timeout.ms"]; ok {
			return nil, fmt.Errorf("delivery.timeout.ms should be equal to or larger than linger.ms + request.timeout.ms: %s is less than %d + %d",
				chosen, p.Linger.Milliseconds(), p.RequestTimeout.Milliseconds())
		}
		p.DeliveryTimeout = least
	}
	if err := p.settleIdempotence(checked); err != nil {
		return nil, err
	}
	p.given = checked
	return p, nil
}

// NewConsumer checks values and fills in the defaults.
func NewConsumer(values Values) (*Consumer, error) {
	c, checked, err := newClient(ConsumerScope, values, func(s *Setting) func(*Consumer, value) { return s.consumer })
	if err == nil {
		err = c.reconcile(checked)
	}
	if err != nil {
		return nil, err
	}
	c.given = checked
	return c, nil
}

// NewAdmin checks values and fills in the defaults.
func NewAdmin(values Values) (*Admin, error) {
	a, _, err := newClient(AdminScope, values, func(s *Setting) func(*Admin, value) { return s.admin })
	return a, err
}

func newClient[T any](scope Scope, values Values, setter func(*Setting) func(*T, value)) (*T, Values, error) {
	checked, err := Check(scope, values)
	if err != nil {
		return nil, nil, err
	}
	// A host that can secure connections has taken this setting out.
	if protocol, given := checked["security.protocol"]; given && protocol != "PLAINTEXT" {
		return nil, nil, refuse("Invalid value %s for configuration security.protocol: the lab's network has no TLS or logins", protocol)
	}
	typed := new(T)
	for _, s := range scope.section().accepted {
		if set := setter(s); set != nil {
			set(typed, value{cmp.Or(checked[s.Name], s.Default), s.Unit})
		}
	}
	return typed, checked, nil
}

// value is checked text, with the unit of the setting that gave it.
type value struct {
	text string
	unit time.Duration
}

func (v value) bool() bool { return v.text == "true" }

func (v value) int() int { return int(v.int64()) }

func (v value) int64() int64 {
	n, _ := strconv.ParseInt(v.text, 10, 64) // Check has parsed it before
	return n
}

func (v value) duration() time.Duration {
	switch n := v.int64(); {
	case n < 0:
		return -time.Millisecond
	case n > int64(Never/v.unit):
		return Never
	default:
		return time.Duration(n) * v.unit
	}
}

// in restates a length of time in a finer unit.
func (v value) in(unit time.Duration) string {
	switch n := v.int64(); {
	case v.unit == unit:
		return v.text
	case n < 0:
		return "-1"
	default:
		return strconv.FormatInt(n*int64(v.unit/unit), 10)
	}
}

func (v value) acks() proto.Acks {
	if v.text == "all" {
		return proto.AcksAll
	}
	return proto.Acks(v.int())
}

func (v value) compression() record.Compression {
	c, _ := record.ParseCompression(v.text) // Check has matched it to a codec's name
	return c
}
