package config

var clientEntries = []Setting{
	{
		Name: "client.id", Scope: ProducerScope | ConsumerScope, Type: String,
		Help:     "The client's name in messages.",
		producer: func(p *Producer, v value) { p.ClientID = v.text },
		consumer: func(c *Consumer, v value) { c.ClientID = v.text },
	},
	{
		Name: "request.timeout.ms", Scope: ProducerScope | ConsumerScope, Type: Int, Unit: ms, Default: "30000", Min: 1,
		Help:     "How long to wait for the answer to one request.",
		producer: func(p *Producer, v value) { p.RequestTimeout = v.duration() },
		consumer: func(c *Consumer, v value) { c.RequestTimeout = v.duration() },
	},
	{
		Name: "retry.backoff.ms", Scope: ProducerScope | ConsumerScope, Type: Long, Unit: ms, Default: "100",
		Help:     "The wait before the first retry. It doubles with each further one.",
		producer: func(p *Producer, v value) { p.RetryBackoff = v.duration() },
		consumer: func(c *Consumer, v value) { c.RetryBackoff = v.duration() },
	},
	{
		Name: "retry.backoff.max.ms", Scope: ProducerScope | ConsumerScope, Type: Long, Unit: ms, Default: "1000",
		Help:     "The longest wait before a retry.",
		producer: func(p *Producer, v value) { p.RetryBackoffMax = v.duration() },
		consumer: func(c *Consumer, v value) { c.RetryBackoffMax = v.duration() },
	},
	{
		Name: "metadata.max.age.ms", Scope: ProducerScope | ConsumerScope, Type: Long, Unit: ms, Default: "300000",
		Help:     "Ask again for brokers and partitions after this long, even if nothing has failed.",
		producer: func(p *Producer, v value) { p.MetadataMaxAge = v.duration() },
		consumer: func(c *Consumer, v value) { c.MetadataMaxAge = v.duration() },
	},
	{
		Name: "metadata.recovery.strategy", Scope: ProducerScope | ConsumerScope, Type: String, Default: "rebootstrap", Choices: []string{"rebootstrap", "none"},
		Help:     "Whether to go back to the bootstrap addresses when no known broker answers.",
		producer: func(p *Producer, v value) { p.Rebootstrap = v.text == "rebootstrap" },
		consumer: func(c *Consumer, v value) { c.Rebootstrap = v.text == "rebootstrap" },
	},
	{
		Name: "default.api.timeout.ms", Scope: ConsumerScope | AdminScope, Type: Int, Unit: ms, Default: "60000", Min: 1,
		Help:     "How long one operation may take, retries included.",
		consumer: func(c *Consumer, v value) { c.APITimeout = v.duration() },
		admin:    func(a *Admin, v value) { a.APITimeout = v.duration() },
	},

	{
		Name: "acks", Scope: ProducerScope, Type: String, Default: "all", Choices: []string{"all", "-1", "0", "1"},
		Help:     "What a write waits for: every in-sync replica (all or -1), the leader (1) or nothing (0).",
		producer: func(p *Producer, v value) { p.Acks = v.acks() },
	},
	{
		Name: "retries", Scope: ProducerScope, Type: Int, Default: maxInt,
		Help:     "How many times a batch is sent again, within delivery.timeout.ms.",
		producer: func(p *Producer, v value) { p.Retries = v.int() },
	},
	{
		Name: "delivery.timeout.ms", Scope: ProducerScope, Type: Int, Unit: ms, Default: "120000",
		Help:     "How long a record may wait and be retried. At least linger.ms + request.timeout.ms.",
		producer: func(p *Producer, v value) { p.DeliveryTimeout = v.duration() },
	},
	{
		Name: "batch.size", Scope: ProducerScope, Type: Int, Default: "16384",
		Help:     "A partition's batch is sent once it holds this many bytes.",
		producer: func(p *Producer, v value) { p.BatchSize = v.int() },
	},
	{
		Name: "linger.ms", Scope: ProducerScope, Type: Long, Unit: ms, Default: "5",
		Help:     "How long a batch that is not full waits for more records.",
		producer: func(p *Producer, v value) { p.Linger = v.duration() },
	},
	{
		Name: "max.in.flight.requests.per.connection", Scope: ProducerScope, Type: Int, Default: "5", Min: 1,
		Help:     "Unanswered requests per broker. With idempotence at most 5; without it, above 1 a retry can reorder records.",
		producer: func(p *Producer, v value) { p.MaxInFlight = v.int() },
	},
	{
		Name: "max.request.size", Scope: ProducerScope, Type: Int, Default: "1048576",
		Help:     "The largest request, and so the largest record, in bytes.",
		producer: func(p *Producer, v value) { p.MaxRequestSize = v.int() },
	},
	{
		Name: "buffer.memory", Scope: ProducerScope, Type: Long, Default: "33554432",
		Help:     "The bytes of unconfirmed records that the producer may hold.",
		producer: func(p *Producer, v value) { p.BufferMemory = v.int64() },
	},
	{
		Name: "max.block.ms", Scope: ProducerScope, Type: Long, Unit: ms, Default: "60000",
		Help:     "How long a record may wait for its topic's metadata or for room in the buffer.",
		producer: func(p *Producer, v value) { p.MaxBlock = v.duration() },
	},
	{
		Name: "compression.type", Scope: ProducerScope, Type: String, Default: "none", Choices: []string{"none", "gzip", "snappy", "lz4", "zstd"},
		Help:     "How each batch is compressed.",
		producer: func(p *Producer, v value) { p.Compression = v.compression() },
	},
	{
		Name: "partitioner.class", Scope: ProducerScope, Type: String, Default: "default", Choices: []string{"default", "round-robin", "murmur3"},
		Aliases:  map[string]string{"org.apache.kafka.clients.producer.RoundRobinPartitioner": "round-robin"},
		Help:     "default hashes the key with murmur2 and fills one partition at a time with records that have none. murmur3 does the same with another hash. round-robin, or Kafka's class name for it, takes partitions in turn.",
		producer: func(p *Producer, v value) { p.Partitioner = v.text },
	},
	{
		Name: "partitioner.ignore.keys", Scope: ProducerScope, Type: Boolean, Default: "false",
		Help:     "Route records as if they had no key.",
		producer: func(p *Producer, v value) { p.IgnoreKeys = v.bool() },
	},

	{
		Name: "allow.auto.create.topics", Scope: ConsumerScope, Type: Boolean, Default: "true",
		Help:     "Let reading a missing topic create it, if the broker allows that.",
		consumer: func(c *Consumer, v value) { c.AllowAutoCreate = v.bool() },
	},
	{
		Name: "max.poll.records", Scope: ConsumerScope, Type: Int, Default: "500", Min: 1,
		Help:     "The most records that one poll returns.",
		consumer: func(c *Consumer, v value) { c.MaxPollRecords = v.int() },
	},
	{
		Name: "fetch.min.bytes", Scope: ConsumerScope, Type: Int, Default: "1",
		Help:     "The broker holds a fetch until it has this much, or fetch.max.wait.ms has passed.",
		consumer: func(c *Consumer, v value) { c.FetchMinBytes = v.int() },
	},
	{
		Name: "fetch.max.wait.ms", Scope: ConsumerScope, Type: Int, Unit: ms, Default: "500",
		Help:     "The longest that a broker holds a fetch.",
		consumer: func(c *Consumer, v value) { c.FetchMaxWait = v.duration() },
	},
	{
		Name: "fetch.max.bytes", Scope: ConsumerScope, Type: Int, Default: "52428800",
		Help:     "The most to fetch per request. A larger first batch still comes.",
		consumer: func(c *Consumer, v value) { c.FetchMaxBytes = v.int() },
	},
	{
		Name: "max.partition.fetch.bytes", Scope: ConsumerScope, Type: Int, Default: "1048576",
		Help:     "The most to fetch per partition. A larger first batch still comes.",
		consumer: func(c *Consumer, v value) { c.MaxPartitionFetchBytes = v.int() },
	},

	{Name: "bootstrap.servers", Scope: anyClient, Type: List, Ignored: true, Help: "The addresses always come from the command line or the caller."},
	{Name: "client.id", Scope: AdminScope, Type: String, Ignored: true, Help: "No message names this client."},
	{Name: "key.serializer", Scope: ProducerScope, Type: String, Ignored: true, Help: onlyBytes},
	{Name: "value.serializer", Scope: ProducerScope, Type: String, Ignored: true, Help: onlyBytes},
	{Name: "key.deserializer", Scope: ConsumerScope, Type: String, Ignored: true, Help: onlyBytes},
	{Name: "value.deserializer", Scope: ConsumerScope, Type: String, Ignored: true, Help: onlyBytes},
	{Name: "send.buffer.bytes", Scope: anyClient, Type: Int, Min: -1, Ignored: true, Help: systemBuffers},
	{Name: "receive.buffer.bytes", Scope: anyClient, Type: Int, Min: -1, Ignored: true, Help: systemBuffers},
}

const (
	onlyBytes     = "Keys and values are always bytes."
	systemBuffers = "The operating system sizes socket buffers."
)
