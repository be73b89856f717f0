package config

import "time"

// Groups is the settings of a group coordinator.
type Groups struct {
	InitialRebalanceDelay  time.Duration
	MinSessionTimeout      time.Duration
	MaxSessionTimeout      time.Duration
	MaxSize                int
	MaxMetadataBytes       int
	Retention              time.Duration
	RetentionCheckInterval time.Duration
	CommitTimeout          time.Duration
}

// InternalTopic is how a coordinator's topic is created.
type InternalTopic struct {
	Partitions, ReplicationFactor int
	MinISR                        int // 0 leaves it to the cluster
	SegmentBytes                  int64
}

// internalSegmentBytes is the smallest size allowed. The newest segment is never compacted,
// so its size is what a partition costs to keep and to load, however little state it holds.
const internalSegmentBytes = 1 << 20

var groupEntries = []Setting{
	{
		Name: "group.initial.rebalance.delay.ms", Scope: readOnly, Type: Int, Unit: ms, Default: "3000",
		Help:   "How long an empty group's first rebalance waits for more members. Each arrival extends the wait.",
		broker: func(b *Broker, v value) { b.Groups.InitialRebalanceDelay = v.duration() },
	},
	{
		Name: "group.min.session.timeout.ms", Scope: readOnly, Type: Int, Unit: ms, Default: "6000",
		Help:   "The shortest session.timeout.ms that a member may ask for.",
		broker: func(b *Broker, v value) { b.Groups.MinSessionTimeout = v.duration() },
	},
	{
		Name: "group.max.session.timeout.ms", Scope: readOnly, Type: Int, Unit: ms, Default: "1800000",
		Help:   "The longest session.timeout.ms that a member may ask for.",
		broker: func(b *Broker, v value) { b.Groups.MaxSessionTimeout = v.duration() },
	},
	{
		Name: "group.max.size", Scope: readOnly, Type: Int, Default: maxInt, Min: 1,
		Help:   "The most members that one group may have.",
		broker: func(b *Broker, v value) { b.Groups.MaxSize = v.int() },
	},
	{
		Name: "offset.metadata.max.bytes", Scope: readOnly, Type: Int, Default: "4096", Max: 32767,
		Help:   "The longest note that may be committed with an offset.",
		broker: func(b *Broker, v value) { b.Groups.MaxMetadataBytes = v.int() },
	},
	{
		Name: "offsets.commit.timeout.ms", Scope: readOnly, Type: Int, Unit: ms, Default: "5000", Min: 1,
		Help:   "How long a coordinator waits for its replicas to take a write.",
		broker: func(b *Broker, v value) { b.Groups.CommitTimeout = v.duration() },
	},
	{
		Name: "offsets.retention.minutes", Scope: readOnly, Type: Int, Unit: time.Minute, Default: "10080", Min: 1,
		Help:   "How long offsets are kept after their group became empty or, if no member subscribes to their topic, after their commit.",
		broker: func(b *Broker, v value) { b.Groups.Retention = v.duration() },
	},
	{
		Name: "offsets.retention.check.interval.ms", Scope: readOnly, Type: Long, Unit: ms, Default: "600000", Min: 1,
		Help:   "How often a coordinator looks for expired offsets and groups.",
		broker: func(b *Broker, v value) { b.Groups.RetentionCheckInterval = v.duration() },
	},
	{
		Name: "offsets.topic.num.partitions", Scope: readOnly, Type: Int, Default: "50", Min: 1,
		Help:   "The partitions of __consumer_offsets, fixed when it is created.",
		broker: func(b *Broker, v value) { b.OffsetsTopic.Partitions = v.int() },
	},
	{
		Name: "offsets.topic.replication.factor", Scope: readOnly, Type: Short, Default: "3", Min: 1,
		Help:   "The replicas of __consumer_offsets, or as many brokers as are registered when it is created.",
		broker: func(b *Broker, v value) { b.OffsetsTopic.ReplicationFactor = v.int() },
	},
	{
		Name: "offsets.topic.segment.bytes", Scope: readOnly, Type: Int, Default: "1048576", Min: internalSegmentBytes,
		Help:   "The segment.bytes that __consumer_offsets is created with. Kafka's default is 100 MiB.",
		broker: func(b *Broker, v value) { b.OffsetsTopic.SegmentBytes = v.int64() },
	},
	{
		Name: "transaction.state.log.num.partitions", Scope: readOnly, Type: Int, Default: "50", Min: 1,
		Help:   "The partitions of __transaction_state, fixed when it is created.",
		broker: func(b *Broker, v value) { b.TransactionsTopic.Partitions = v.int() },
	},
	{
		Name: "transaction.state.log.replication.factor", Scope: readOnly, Type: Short, Default: "3", Min: 1,
		Help:   "The replicas of __transaction_state, or as many brokers as are registered when it is created.",
		broker: func(b *Broker, v value) { b.TransactionsTopic.ReplicationFactor = v.int() },
	},
	{
		Name: "transaction.state.log.min.isr", Scope: readOnly, Type: Int, Default: "2", Min: 1,
		Help:   "The min.insync.replicas that __transaction_state is created with.",
		broker: func(b *Broker, v value) { b.TransactionsTopic.MinISR = v.int() },
	},
	{
		Name: "transaction.state.log.segment.bytes", Scope: readOnly, Type: Int, Default: "1048576", Min: internalSegmentBytes,
		Help:   "The segment.bytes that __transaction_state is created with. Kafka's default is 100 MiB.",
		broker: func(b *Broker, v value) { b.TransactionsTopic.SegmentBytes = v.int64() },
	},
	{Name: "share.coordinator.state.topic.min.isr", Scope: readOnly, Type: Short, Min: 1, Ignored: true, Help: noShareGroups},
	{Name: "share.coordinator.state.topic.replication.factor", Scope: readOnly, Type: Short, Min: 1, Ignored: true, Help: noShareGroups},
}

const noShareGroups = "There are no share groups, and so no topic for them."
