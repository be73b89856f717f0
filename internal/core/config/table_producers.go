package config

// partitionEntries govern a partition's side of idempotence and transactions.
var partitionEntries = []Setting{
	{
		Name: "producer.id.expiration.ms", Scope: perBroker, Type: Int, Unit: ms, Default: "86400000", Min: 1,
		Help:   "A partition forgets a producer that has not written to it for this long, unless it has a transaction open. Keep it above delivery.timeout.ms.",
		broker: func(b *Broker, v value) { b.ProducerExpiration = v.duration() },
	},
	{
		Name: "producer.id.expiration.check.interval.ms", Scope: readOnly, Type: Int, Unit: ms, Default: "600000", Min: 1,
		Help:   "How often partitions are checked for producers to forget.",
		broker: func(b *Broker, v value) { b.ProducerExpirationCheck = v.duration() },
	},
	{
		Name: "request.timeout.ms", Scope: readOnly, Type: Int, Unit: ms, Default: "30000", Min: 1,
		Help:   "How long a leader waits for a coordinator to verify a transaction, and for a marker to be committed.",
		broker: func(b *Broker, v value) { b.RequestTimeout = v.duration() },
	},
}
