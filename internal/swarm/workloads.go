package swarm

import (
	"fmt"
	"slices"
)

// workloads starts one to three, each on a topic of its own.
func (g *generator) workloads() {
	kinds := []func(){g.plain, g.transactional, g.pipeline, g.compacted, g.expiring}
	g.random.Shuffle(len(kinds), func(i, j int) { kinds[i], kinds[j] = kinds[j], kinds[i] })
	for _, start := range kinds[:pick(g, 1, 1, 2, 2, 3)] {
		start()
	}
}

func (g *generator) topic(name string, settings ...string) {
	replicas := min(len(g.brokers), pick(g, 1, 2, 3, 3, 3, 3, 3, 4))
	g.do("kafka-topics.sh --create --topic %s --partitions %d --replication-factor %d%s", name, pick(g, 1, 1, 2, 3), replicas,
		configs(append(settings, "min.insync.replicas="+pick(g, "1", "2", "2", "2", "2", "3"), g.maybe(8, "flush.messages=1"))...))
	if !slices.Contains(g.topics, name) {
		g.topics = append(g.topics, name)
	}
}

func (g *generator) produce(name, topic, flags string, settings ...string) {
	timeout := pick(g, 1000, 3000, 30_000)
	g.do("lab produce %s --topic %s --rate %d %s%s", name, topic, pick(g, 2, 5, 10), flags, configs(append(settings,
		fmt.Sprint("request.timeout.ms=", timeout), g.maybe(25, fmt.Sprint("delivery.timeout.ms=", 3*timeout)),
		g.maybe(25, "compression.type="+pick(g, "snappy", "lz4")), g.maybe(25, "linger.ms=400"))...))
	g.producers = append(g.producers, name)
}

func (g *generator) consume(name, topic, flags string, settings ...string) {
	g.do("lab consume %s --topic %s %s%s", name, topic, flags, configs(append(settings, "auto.offset.reset=earliest")...))
	g.consumers = append(g.consumers, name)
}

// group starts one or two members.
func (g *generator) group(name, topic, flags string, settings ...string) {
	settings = append(settings, "session.timeout.ms=4000", "heartbeat.interval.ms=1000",
		"partition.assignment.strategy="+pick(g, "range", "cooperative-sticky"))
	for member := range pick(g, 1, 2, 2) {
		name, group := fmt.Sprint(name, member+1), name
		g.consume(name, topic, "--group "+group+" "+flags, append(settings, g.maybe(20, "group.instance.id="+name))...)
	}
}

func (g *generator) reader(name, topic string, settings ...string) {
	if g.chance(50) {
		g.consume(name, topic, "--work 1ms", settings...)
	} else {
		g.group(name, topic, "--commit "+pick(g, "auto", "after"), settings...)
	}
}

func (g *generator) plain() {
	g.topic("plain", g.maybe(50, "segment.ms=5000"))
	g.produce("idem", "plain", "--key-count 7")
	if g.chance(40) {
		g.produce("loose", "plain", "--key-count 3", "enable.idempotence=false", "acks="+pick(g, "1", "all"))
	}
	g.reader("plain-reader", "plain")
}

func (g *generator) txnFlags() string { return fmt.Sprint("--txn --txn-size ", pick(g, 2, 4, 9)) }

func (g *generator) txnTimeout() string {
	return "transaction.timeout.ms=" + pick(g, "3000", "8000", "20000")
}

func (g *generator) transactional() {
	g.topic("txn", g.maybe(50, "segment.ms=3000"))
	g.produce("commits", "txn", "--key-count 7 "+g.txnFlags(), g.txnTimeout())
	if g.chance(60) {
		g.produce("aborts", "txn", "--key-count 7 --abort "+g.txnFlags(), g.txnTimeout())
	}
	g.reader("txn-reader", "txn", "isolation.level=read_committed", g.maybe(30, "max.partition.fetch.bytes=200"))
}

// pipeline is read-process-write, in which each result must be committed once.
func (g *generator) pipeline() {
	g.topic("in")
	g.topic("out")
	g.produce("source", "in", "--key-count 7")
	g.group("worker", "in", fmt.Sprintf("--to out --txn --work %s --producer-config %s", pick(g, "1ms", "40ms"), g.txnTimeout()),
		"isolation.level=read_committed", "max.poll.records=25") // few enough to handle within a transaction's time
}

func (g *generator) compacted() {
	// Under durability=kafka a purge ends the audit of its partition.
	purges := g.safe || g.chance(15)
	g.topic("table", "cleanup.policy=compact", "segment.ms=2000", "min.cleanable.dirty.ratio=0.01", g.maybe(percentIf(purges), "delete.retention.ms=1500"))
	g.produce("updates", "table", fmt.Sprint("--key-count ", pick(g, 3, 20, 90)))
	g.produce("deletes", "table", fmt.Sprint("--tombstones --key-count ", pick(g, 5, 60, 200)))
	if g.chance(50) {
		g.produce("table-txn", "table", "--key-count 40 "+g.txnFlags()+g.maybe(50, " --abort"), g.txnTimeout())
	}
	g.reader("table-reader", "table", "isolation.level=read_committed")
}

func percentIf(always bool) int {
	if always {
		return 100
	}
	return 0
}

func (g *generator) expiring() {
	g.topic("short", "segment.ms=2000", pick(g, "retention.ms=4000", "retention.bytes=1500"))
	g.produce("stream", "short", "--key-count 5"+g.maybe(30, " "+g.txnFlags()))
	g.reader("short-reader", "short", g.maybe(50, "isolation.level=read_committed"))
}
