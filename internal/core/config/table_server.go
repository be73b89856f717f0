package config

import "time"

const (
	ms      = time.Millisecond
	maxInt  = "2147483647"
	maxLong = "9223372036854775807"
)

var topicEntries = []Setting{
	{
		Name: "flush.messages", Scope: TopicScope, Type: Long, Default: maxLong, Min: 1,
		Counterpart: "log.flush.interval.messages",
		Help:        "Sync a replica's log to disk after this many records. 1 syncs every write.",
		topic:       func(t *Topic, v value) { t.FlushMessages = v.int64() },
	},
	{
		Name: "flush.ms", Scope: TopicScope, Type: Long, Unit: ms, Default: maxLong,
		Counterpart: "log.flush.interval.ms", Fallbacks: []string{"log.flush.scheduler.interval.ms"},
		Help:  "Sync a replica's log once this long has passed since its last sync. Checked only every log.flush.scheduler.interval.ms.",
		topic: func(t *Topic, v value) { t.FlushInterval = v.duration() },
	},
	{
		Name: "max.message.bytes", Scope: TopicScope, Type: Int, Default: "1048588",
		Counterpart: "message.max.bytes",
		Help:        "The largest batch that a leader accepts, after compression.",
		topic:       func(t *Topic, v value) { t.MaxMessageBytes = v.int() },
	},
	{
		Name: "min.insync.replicas", Scope: TopicScope, Type: Int, Default: "1", Min: 1,
		Counterpart: "min.insync.replicas", Shared: true,
		Help:  "With fewer in-sync replicas than this, acks=all writes are refused and the high watermark stops. Capped at the number of replicas.",
		topic: func(t *Topic, v value) { t.MinInsyncReplicas = v.int() },
	},
	{
		Name: "retention.bytes", Scope: TopicScope, Type: Long, Default: "-1", Min: -1,
		Counterpart: "log.retention.bytes",
		Help:        "Delete a partition's oldest segments while the rest hold at least this many bytes. -1 is no limit.",
		topic:       func(t *Topic, v value) { t.RetentionBytes = v.int64() },
	},
	{
		Name: "retention.ms", Scope: TopicScope, Type: Long, Unit: ms, Default: "604800000", Min: -1,
		Counterpart: "log.retention.ms", Fallbacks: []string{"log.retention.minutes", "log.retention.hours"},
		Help:  "Delete a segment once its newest record is this old, read or not. -1 is no limit.",
		topic: func(t *Topic, v value) { t.Retention = v.duration() },
	},
	{
		Name: "segment.bytes", Scope: TopicScope, Type: Int, Default: "1073741824", Min: 1 << 20,
		Counterpart: "log.segment.bytes",
		Help:        "Start a new segment file rather than grow one past this size.",
		topic:       func(t *Topic, v value) { t.SegmentBytes = v.int64() },
	},
	{
		Name: "segment.ms", Scope: TopicScope, Type: Long, Unit: ms, Default: "604800000", Min: 1,
		Counterpart: "log.roll.ms", Fallbacks: []string{"log.roll.hours"},
		Help:  "Start a new segment file once the current one spans this long.",
		topic: func(t *Topic, v value) { t.SegmentAge = v.duration() },
	},
	{
		Name: "unclean.leader.election.enable", Scope: TopicScope, Type: Boolean, Default: "false",
		Counterpart: "unclean.leader.election.enable", Shared: true,
		Help:  "When no in-sync or eligible replica is alive, elect any live one, and lose what it lacks.",
		topic: func(t *Topic, v value) { t.UncleanElection = v.bool() },
	},
}

var brokerEntries = []Setting{
	{
		Name: "durability", Scope: clusterWide, Shared: true, Type: String, Default: "kafka", Choices: []string{"kafka", "safe"},
		Help:   "kafka behaves as Kafka does, losses included. safe makes a write confirmed under acks=all survive a power cut on any one machine; serve starts with safe. Not a Kafka setting.",
		broker: func(b *Broker, v value) { b.Safe = v.text == "safe" },
	},
	{
		Name: "eligible.leader.replicas.version", Scope: clusterWide, Shared: true, Type: Short, Default: "1", Max: 1,
		Help:   "1 keeps track of replicas that left the ISR with every committed record, so that they can still be elected cleanly. 0 does not.",
		broker: func(b *Broker, v value) { b.ELR = v.int() == 1 },
	},
	{
		Name: "num.partitions", Scope: readOnly, Type: Int, Default: "1", Min: 1,
		Help:   "The partitions of a topic that is created without a count.",
		broker: func(b *Broker, v value) { b.NumPartitions = v.int() },
	},
	{
		Name: "default.replication.factor", Scope: readOnly, Type: Short, Default: "1", Min: 1,
		Help:   "The replicas of a topic that is created without a factor. If unset under durability=safe: one per broker, up to 3.",
		broker: func(b *Broker, v value) { b.DefaultReplicationFactor = v.int() },
	},
	{
		Name: "auto.create.topics.enable", Scope: readOnly, Type: Boolean, Default: "true",
		Help:   "Create a topic when a client first asks for it.",
		broker: func(b *Broker, v value) { b.AutoCreateTopics = v.bool() },
	},
	{
		Name: "delete.topic.enable", Scope: readOnly, Type: Boolean, Default: "true",
		Help:   "Allow topics to be deleted.",
		broker: func(b *Broker, v value) { b.DeleteTopicEnable = v.bool() },
	},
	{
		Name: "controlled.shutdown.enable", Scope: readOnly, Type: Boolean, Default: "true",
		Help:   "Hand leaderships over before stopping.",
		broker: func(b *Broker, v value) { b.ControlledShutdown = v.bool() },
	},
	{
		Name: "auto.leader.rebalance.enable", Scope: readOnly, Type: Boolean, Default: "true",
		Help:   "Return leadership to each partition's first replica when it is in sync again.",
		broker: func(b *Broker, v value) { b.AutoLeaderRebalance = v.bool() },
	},
	{
		Name: "leader.imbalance.check.interval.seconds", Scope: readOnly, Type: Long, Unit: time.Second, Default: "300", Min: 1,
		Help:   "How often the controller looks for leaderships to return.",
		broker: func(b *Broker, v value) { b.LeaderImbalanceCheck = v.duration() },
	},
	{
		Name: "unclean.leader.election.interval.ms", Scope: readOnly, Type: Long, Unit: ms, Default: "300000", Min: 1,
		Help:   "How often the controller looks for leaderless partitions that allow an unclean election.",
		broker: func(b *Broker, v value) { b.UncleanElectionInterval = v.duration() },
	},
	{
		Name: "connections.max.idle.ms", Scope: readOnly, Type: Long, Unit: ms, Default: "600000", Min: 1,
		Help:   "A server closes a connection that has had no request under way for this long. The lab closes none.",
		broker: func(b *Broker, v value) { b.ConnectionIdle = v.duration() },
	},
	{
		Name: "broker.session.timeout.ms", Scope: readOnly, Type: Int, Unit: ms, Default: "9000", Min: 1,
		Help:   "The controller fences a broker that has been silent for this long.",
		broker: func(b *Broker, v value) { b.SessionTimeout = v.duration() },
	},
	{
		Name: "broker.heartbeat.interval.ms", Scope: readOnly, Type: Int, Unit: ms, Default: "2000", Min: 1,
		Help:   "How often a broker tells the controller that it is alive.",
		broker: func(b *Broker, v value) { b.HeartbeatInterval = v.duration() },
	},
	{
		Name: "broker.probe.after.ms", Scope: readOnly, Type: Int, Unit: ms, Default: "0", Min: 0,
		Help:   "The controller connects to a broker that has been silent for this long, and fences it at once if that is refused; 0 means never. Not a Kafka setting.",
		broker: func(b *Broker, v value) { b.ProbeAfter = v.duration() },
	},
	{
		Name: "controller.quorum.election.timeout.ms", Scope: readOnly, Type: Int, Unit: ms, Default: "1000", Min: 10,
		Help:   "A controller that hears from no leader for one to two times this long stands for election.",
		broker: func(b *Broker, v value) { b.ElectionTimeout = v.duration() },
	},
	{
		Name: "controller.quorum.request.timeout.ms", Scope: readOnly, Type: Int, Unit: ms, Default: "2000", Min: 1,
		Help:   "How long a node waits for a controller's answer.",
		broker: func(b *Broker, v value) { b.ControllerRequestTimeout = v.duration() },
	},
	{
		Name: "metadata.log.max.record.bytes.between.snapshots", Scope: readOnly, Type: Long, Default: "20971520", Min: 1,
		Help:   "A controller takes a snapshot once its log has grown by this much.",
		broker: func(b *Broker, v value) { b.SnapshotBytes = v.int64() },
	},
	{
		Name: "replica.lag.time.max.ms", Scope: readOnly, Type: Long, Unit: ms, Default: "30000", Min: 1,
		Help:   "A follower that has not caught up for this long leaves the ISR. Checked every half of it.",
		broker: func(b *Broker, v value) { b.ReplicaLagTime = v.duration() },
	},
	{
		Name: "replica.fetch.wait.max.ms", Scope: readOnly, Type: Int, Unit: ms, Default: "500", Min: 1,
		Help:   "How long a leader holds a follower's fetch when it has nothing new. Keep it below replica.lag.time.max.ms.",
		broker: func(b *Broker, v value) { b.ReplicaFetchWait = v.duration() },
	},
	{
		Name: "replica.fetch.backoff.ms", Scope: readOnly, Type: Int, Unit: ms, Default: "1000", Min: 1,
		Help:   "How long a follower waits after a failed fetch.",
		broker: func(b *Broker, v value) { b.ReplicaFetchBackoff = v.duration() },
	},
	{
		Name: "replica.socket.timeout.ms", Scope: readOnly, Type: Int, Unit: ms, Default: "30000", Min: 1,
		Help:   "How long a follower waits for its leader's answer.",
		broker: func(b *Broker, v value) { b.ReplicaSocketTimeout = v.duration() },
	},
	{
		Name: "replica.fetch.max.bytes", Scope: readOnly, Type: Int, Default: "1048576",
		Help:   "The most a follower fetches per partition. A larger first batch still comes.",
		broker: func(b *Broker, v value) { b.ReplicaFetchMaxBytes = v.int() },
	},
	{
		Name: "replica.fetch.response.max.bytes", Scope: readOnly, Type: Int, Default: "10485760",
		Help:   "The most a follower fetches per request. A larger first batch still comes.",
		broker: func(b *Broker, v value) { b.ReplicaFetchResponseMaxBytes = v.int() },
	},
	{
		Name: "replica.high.watermark.checkpoint.interval.ms", Scope: readOnly, Type: Long, Unit: ms, Default: "5000", Min: 1,
		Help:   "How often high watermarks are saved to disk.",
		broker: func(b *Broker, v value) { b.WatermarkCheckpointInterval = v.duration() },
	},
	{
		Name: "fetch.max.bytes", Scope: readOnly, Type: Int, Default: "57671680", Min: 1024,
		Help:   "The most a broker returns for one fetch. A larger first batch still goes.",
		broker: func(b *Broker, v value) { b.FetchMaxBytes = v.int() },
	},
	{
		Name: "log.flush.scheduler.interval.ms", Scope: readOnly, Type: Long, Unit: ms, Default: maxLong, Min: 1,
		Help:   "How often logs are checked against flush.ms. By default, never.",
		broker: func(b *Broker, v value) { b.FlushSchedulerInterval = v.duration() },
	},
	{
		Name: "log.retention.check.interval.ms", Scope: readOnly, Type: Long, Unit: ms, Default: "300000", Min: 1,
		Help:   "How often logs are checked for segments to delete.",
		broker: func(b *Broker, v value) { b.RetentionCheckInterval = v.duration() },
	},
	{
		Name: "log.retention.minutes", Scope: readOnly, Type: Int, Unit: time.Minute, Min: -1,
		Help: "The retention time, if log.retention.ms is not set.",
	},
	{
		Name: "log.scrub.interval.ms", Scope: readOnly, Type: Long, Unit: ms, Default: "86400000", Min: 0,
		Help:   "How long a broker rests between two slow checks of all its logs for damage. The first begins within a minute of its start; 0 means never. Not a Kafka setting.",
		broker: func(b *Broker, v value) { b.ScrubInterval = v.duration() },
	},
	{
		Name: "log.retention.hours", Scope: readOnly, Type: Int, Unit: time.Hour, Default: "168", Min: -1,
		Help: "The retention time, if neither log.retention.ms nor log.retention.minutes is set.",
	},
	{
		Name: "log.roll.hours", Scope: readOnly, Type: Int, Unit: time.Hour, Default: "168", Min: 1,
		Help: "The longest span of a segment, if log.roll.ms is not set.",
	},
	{Name: "num.io.threads", Scope: readOnly, Type: Int, Min: 1, Ignored: true, Help: noThreadPools},
	{Name: "num.network.threads", Scope: readOnly, Type: Int, Min: 1, Ignored: true, Help: noThreadPools},
	{Name: "num.recovery.threads.per.data.dir", Scope: readOnly, Type: Int, Min: 1, Ignored: true, Help: noThreadPools},
}

const noThreadPools = "There is no pool of threads to size."
