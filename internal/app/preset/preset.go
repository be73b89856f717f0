// Package preset holds the lab scripts that the sandbox offers to begin with.
package preset

// Preset is a script that leaves something to see.
type Preset struct {
	ID     string
	Live   bool // its clients go on, so it is meant to be played
	Script string
}

// fewInternal keeps the internal topics from dwarfing a small cluster's own partitions.
const fewInternal = " --config offsets.topic.num.partitions=3 --config transaction.state.log.num.partitions=3"

// All lists them in the order of the page.
var All = []Preset{
	{"quiet", false, `kafka-topics.sh --create --topic orders --partitions 3
lab produce shop --topic orders --key-count 8 --count 16
lab wait 1s`},
	{"traffic", true, `lab cluster` + fewInternal + `
kafka-topics.sh --create --topic orders --partitions 3
lab consume biller --topic orders --group billing --members 2 --work 100ms --config auto.offset.reset=earliest
lab produce shop --topic orders --key-count 8 --rate 4
lab wait 15s`},
	{"lag", true, `lab cluster` + fewInternal + `
kafka-topics.sh --create --topic orders --partitions 2
lab consume biller --topic orders --group billing --work 500ms --commit after --config max.poll.records=2 --config auto.offset.reset=earliest
lab produce shop --topic orders --key-count 8 --rate 4
lab wait 10s`},
	{"failover", true, `kafka-topics.sh --create --topic orders --replica-assignment 1:2:3,2:3:1
lab produce shop --topic orders --key-count 8 --rate 2
lab wait 3s
lab kill 1
lab wait 12s`},
	{"transactions", false, `lab cluster` + fewInternal + `
kafka-topics.sh --create --topic orders
lab consume careful --topic orders --config isolation.level=read_committed --config auto.offset.reset=earliest
lab consume hasty --topic orders --config auto.offset.reset=earliest
lab produce commits --topic orders --key a --count 3 --txn
lab until client.commits.up == 0
lab produce aborts --topic orders --key b --count 3 --txn --abort
lab until client.aborts.up == 0
lab produce hangs --topic orders --key c --count 3 --txn --hang-at 2
lab wait 2s`},
	{"compaction", false, `lab cluster --config log.cleaner.backoff.ms=500
kafka-topics.sh --create --topic prices --config cleanup.policy=compact --config segment.ms=2000
lab produce catalog --topic prices --keys tea,jam,egg,tea,tea,jam,tea,jam --count 8
lab wait 1s
lab produce catalog --topic prices --key jam --tombstones --count 1
lab wait 3s
lab produce catalog --topic prices --keys rye,tea --count 2
lab wait 3s`},
	{"sixty", true, `lab cluster --brokers 9 --controllers 3` + fewInternal + `
kafka-topics.sh --create --topic orders --partitions 60
lab consume biller --topic orders --group billing --members 3 --config auto.offset.reset=earliest
lab produce shop --topic orders --key-count 500 --rate 50
lab wait 12s`},
	{"million", false, `kafka-topics.sh --create --topic orders
lab produce shop --topic orders --key-count 6 --count 1000000 --config batch.size=262144
lab until client.shop.up == 0`},
}
