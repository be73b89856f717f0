package config

import "slices"

// Why Kafka's other settings are refused.
const (
	noRacks   = "glasslog does not support racks yet"
	noTiering = "glasslog does not support tiered storage"
	noJava    = "glasslog cannot load Java classes"
	noTuning  = "glasslog has no such control"
	useFlags  = "it is set with the flags of glasslog serve"
)

var refusedEntries = slices.Concat(
	refused(TopicScope, noTiering, "local.retention.bytes", "local.retention.ms", "remote.log.copy.disable",
		"remote.log.delete.on.disable", "remote.storage.enable"),
	refused(TopicScope, noTuning, "file.delete.delay.ms", "index.interval.bytes", "preallocate", "segment.index.bytes", "segment.jitter.ms"),
	refused(TopicScope|perBroker, noTuning, "compression.gzip.level", "compression.lz4.level", "compression.zstd.level"),

	refused(perBroker, useFlags, "advertised.listeners", "broker.id", "controller.listener.names", "controller.quorum.bootstrap.servers",
		"controller.quorum.voters", "inter.broker.listener.name", "listener.security.protocol.map", "listeners", "log.dir", "log.dirs",
		"node.id", "process.roles"),
	refused(perBroker, noTuning, "log.cleaner.io.buffer.load.factor", "log.cleaner.io.buffer.size", "log.cleaner.io.max.bytes.per.second"),
	refused(perBroker, "glasslog always verifies transactions", "transaction.partition.verification.enable"),
	refused(perBroker, noRacks, "broker.rack"),
	refused(perBroker, noTuning, "log.index.interval.bytes", "log.index.size.max.bytes", "log.preallocate", "log.roll.jitter.ms",
		"log.segment.delete.delay.ms", "num.replica.fetchers", "queued.max.requests", "replica.fetch.min.bytes",
		"socket.receive.buffer.bytes", "socket.request.max.bytes", "socket.send.buffer.bytes"),

	refused(ProducerScope, noTuning, "compression.gzip.level", "compression.lz4.level", "compression.zstd.level", "metadata.max.idle.ms",
		"partitioner.adaptive.partitioning.enable", "partitioner.availability.timeout.ms"),
	refused(ConsumerScope, noRacks, "client.rack"),
	refused(ConsumerScope, noTuning, "check.crcs", "exclude.internal.topics"),
	refused(AdminScope, "use default.api.timeout.ms, which bounds a whole operation", "request.timeout.ms", "retries", "retry.backoff.ms"),
	refused(ProducerScope|ConsumerScope, noJava, "interceptor.classes"),
	refused(anyClient, noTuning, "client.dns.lookup", "connections.max.idle.ms", "reconnect.backoff.max.ms", "reconnect.backoff.ms"),
	refused(anyClient|perBroker, noJava, "metric.reporters"),
	refused(anyClient, "glasslog does not ask clients for certificates", "ssl.key.password", "ssl.keystore.location", "ssl.keystore.password", "ssl.keystore.type"),
	refused(anyClient, onlyPEM, "ssl.truststore.password"),
	refused(perBroker, useFlags, "authorizer.class.name", "sasl.enabled.mechanisms", "sasl.jaas.config", "sasl.mechanism", "ssl.endpoint.identification.algorithm",
		"ssl.key.password", "ssl.keystore.location", "ssl.keystore.password", "ssl.keystore.type", "ssl.truststore.location", "ssl.truststore.password",
		"ssl.truststore.type", "super.users"),
)

func refused(scope Scope, reason string, names ...string) []Setting {
	entries := make([]Setting, len(names))
	for i, name := range names {
		entries[i] = Setting{Name: name, Scope: scope, Type: String, Refusal: reason}
	}
	return entries
}
