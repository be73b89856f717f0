package config

import "slices"

// Why Kafka's other settings are refused.
const (
	noCompaction     = "glasslog does not support compaction yet"
	noGroups         = "glasslog does not support consumer groups yet"
	noIdempotence    = "glasslog does not support idempotent producers yet"
	noTransactions   = "glasslog does not support transactions yet"
	noSecurity       = "glasslog does not support TLS or authentication yet"
	noThrottling     = "glasslog does not support replication throttles yet"
	noRacks          = "glasslog does not support racks yet"
	noTimestampRules = "glasslog does not support setting or limiting timestamps on the broker yet"
	noRecompression  = "glasslog stores batches as the producer compressed them"
	noTiering        = "glasslog does not support tiered storage"
	noJava           = "glasslog cannot load Java classes"
	noTuning         = "glasslog has no such control"
	useFlags         = "it is set with the flags of glasslog serve"
)

var refusedEntries = slices.Concat(
	refused(TopicScope, noCompaction, "delete.retention.ms", "max.compaction.lag.ms", "min.cleanable.dirty.ratio", "min.compaction.lag.ms"),
	refused(TopicScope, noThrottling, "follower.replication.throttled.replicas", "leader.replication.throttled.replicas"),
	refused(TopicScope, noTimestampRules, "message.timestamp.after.max.ms", "message.timestamp.before.max.ms"),
	refused(TopicScope, noTiering, "local.retention.bytes", "local.retention.ms", "remote.log.copy.disable",
		"remote.log.delete.on.disable", "remote.storage.enable"),
	refused(TopicScope, noTuning, "file.delete.delay.ms", "index.interval.bytes", "preallocate", "segment.index.bytes", "segment.jitter.ms"),
	refused(TopicScope|perBroker, noRecompression, "compression.gzip.level", "compression.lz4.level", "compression.zstd.level"),

	refused(perBroker, useFlags, "advertised.listeners", "broker.id", "controller.listener.names", "controller.quorum.bootstrap.servers",
		"controller.quorum.voters", "inter.broker.listener.name", "listener.security.protocol.map", "listeners", "log.dir", "log.dirs",
		"node.id", "process.roles"),
	refused(perBroker, noCompaction, "log.cleaner.backoff.ms", "log.cleaner.delete.retention.ms", "log.cleaner.enable",
		"log.cleaner.max.compaction.lag.ms", "log.cleaner.min.cleanable.ratio", "log.cleaner.min.compaction.lag.ms", "log.cleaner.threads"),
	refused(perBroker, noGroups, "group.initial.rebalance.delay.ms", "group.max.session.timeout.ms", "group.min.session.timeout.ms",
		"offsets.retention.minutes", "offsets.topic.num.partitions", "offsets.topic.replication.factor",
		"share.coordinator.state.topic.min.isr", "share.coordinator.state.topic.replication.factor"),
	refused(perBroker, noTransactions, "transaction.max.timeout.ms", "transaction.state.log.min.isr",
		"transaction.state.log.num.partitions", "transaction.state.log.replication.factor"),
	refused(perBroker, noThrottling, "follower.replication.throttled.rate", "leader.replication.throttled.rate"),
	refused(perBroker, noTimestampRules, "log.message.timestamp.after.max.ms", "log.message.timestamp.before.max.ms"),
	refused(perBroker, noRacks, "broker.rack"),
	refused(perBroker, noTuning, "log.index.interval.bytes", "log.index.size.max.bytes", "log.preallocate", "log.roll.jitter.ms",
		"log.segment.delete.delay.ms", "num.replica.fetchers", "queued.max.requests", "replica.fetch.min.bytes",
		"socket.receive.buffer.bytes", "socket.request.max.bytes", "socket.send.buffer.bytes"),

	refused(ProducerScope, noTransactions, "transaction.timeout.ms", "transactional.id"),
	refused(ProducerScope, noTuning, "compression.gzip.level", "compression.lz4.level", "compression.zstd.level", "metadata.max.idle.ms",
		"partitioner.adaptive.partitioning.enable", "partitioner.availability.timeout.ms"),
	refused(ConsumerScope, noGroups, "auto.commit.interval.ms", "group.id", "group.instance.id", "group.protocol", "group.remote.assignor",
		"heartbeat.interval.ms", "max.poll.interval.ms", "partition.assignment.strategy", "session.timeout.ms"),
	refused(ConsumerScope, noRacks, "client.rack"),
	refused(ConsumerScope, noTuning, "check.crcs", "exclude.internal.topics"),
	refused(AdminScope, "use default.api.timeout.ms, which bounds a whole operation", "request.timeout.ms", "retries", "retry.backoff.ms"),
	refused(ProducerScope|ConsumerScope, noJava, "interceptor.classes"),
	refused(anyClient, noTuning, "client.dns.lookup", "reconnect.backoff.max.ms", "reconnect.backoff.ms"),
	refused(anyClient|perBroker, noTuning, "connections.max.idle.ms"),
	refused(anyClient|perBroker, noJava, "metric.reporters"),
	refused(anyClient|perBroker, noSecurity, "sasl.jaas.config", "sasl.mechanism", "ssl.endpoint.identification.algorithm", "ssl.key.password",
		"ssl.keystore.location", "ssl.keystore.password", "ssl.keystore.type", "ssl.truststore.location", "ssl.truststore.password",
		"ssl.truststore.type"),
)

func refused(scope Scope, reason string, names ...string) []Setting {
	entries := make([]Setting, len(names))
	for i, name := range names {
		entries[i] = Setting{Name: name, Scope: scope, Type: String, Refusal: reason}
	}
	return entries
}
