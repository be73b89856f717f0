package swarm

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/glasslog/glasslog/internal/core/proto"
	"github.com/glasslog/glasslog/internal/core/view"
)

// move is a kind of fault, repair or operation.
type move struct {
	inPercentOfRuns, weight int
	make                    func(*generator)
}

var allMoves = []move{
	{100, 3, func(g *generator) { g.do("%s", g.repairs()) }},
	{100, 2, func(g *generator) { g.do("lab heal") }},
	{100, 3, (*generator).startOne},
	{100, 2, (*generator).startClients},
	{50, 2, strike("stop %s")},
	{70, 3, strike("kill %s")},
	{55, 2, strike("powercut %s")},
	{35, 2, strike("powercut %s --torn")},
	{40, 2, strike("freeze %s")},
	{50, 2, func(g *generator) { g.do("lab isolate %s", g.victim()) }},
	{25, 1, (*generator).wipe},
	{15, 1, (*generator).blackout},
	{50, 3, (*generator).cutOneWay},
	{50, 3, (*generator).holdNodes},
	{40, 2, (*generator).starveFollowers},
	{40, 2, (*generator).delay},
	{50, 3, (*generator).troubleClient},
	{50, 2, (*generator).strikeClient},
	{60, 2, (*generator).strandCommit},
	{20, 1, func(g *generator) { g.do("lab disk %s --free %d", g.victim(), pick(g, 0, 100, 3000)) }},
	{20, 1, func(g *generator) { g.do("lab disk %s --fail", g.victim()) }},
	{30, 1, func(g *generator) { g.do("lab disk %s --latency %s", g.victim(), pick(g, "30ms", "300ms", "2s")) }},
	{35, 2, (*generator).reassign},
	{25, 1, func(g *generator) { g.do("kafka-leader-election.sh --election-type preferred --all-topic-partitions") }},
	{12, 1, (*generator).deleteRecords},
	{10, 1, (*generator).recreateTopic},
	{25, 1, (*generator).compactInternalTopic},
}

// moments are events after which the engine is halfway through something.
var moments = []string{
	"follower_caught_up", "follower_lagging", "isr_changed", "leader_elected", "log_truncated", "broker_registered",
	"broker_unfenced", "transaction_decided", "marker_written", "coordinator_loaded", "generation_formed", "controller_elected",
}

// pause lets a few events pass, or some time, or waits for a delicate moment.
func (g *generator) pause() {
	switch n := g.random.IntN(10); {
	case n < 1:
	case n < 3:
		g.do("lab step %d", 1+g.random.IntN(40))
	case n < 5:
		g.await(pick(g, moments...))
	case n < 8:
		g.do("lab wait %dms", 1+g.random.IntN(1200))
	default:
		g.outlastSession()
	}
}

func (g *generator) outlastSession() {
	g.do("lab wait %s", g.session+time.Duration(g.random.IntN(2000))*time.Millisecond)
}

func (g *generator) await(kind string) {
	if g.failure == nil {
		count, _ := g.lab.Figure("events." + kind) // a wrong kind fails on the next line
		g.do("lab until events.%s '>' %d --timeout %s", kind, count, g.session+time.Second)
	}
}

// partition picks one. The first of the first topic is the likeliest, so that faults add up.
func (g *generator) partition() (p view.Partition) {
	if g.failure != nil {
		return p
	}
	var all []view.Partition
	for _, topic := range g.lab.View(view.Window{}).Topics {
		if topic.Name == g.topics[0] && g.chance(50) {
			return topic.Partitions[0]
		}
		all = append(all, topic.Partitions...)
	}
	if len(all) == 0 {
		return p
	}
	return pick(g, all...)
}

func (g *generator) leader(p view.Partition) string {
	if p.Leader <= 0 {
		return pick(g, g.brokers...)
	}
	return fmt.Sprint(p.Leader)
}

func (g *generator) victim() string {
	switch n := g.random.IntN(10); {
	case n < 4:
		return g.leader(g.partition())
	case n < 8:
		return pick(g, g.brokers...)
	}
	return g.controller()
}

// controller is the active one more often than not.
func (g *generator) controller() string {
	if g.chance(50) {
		return pick(g, g.controllers...)
	}
	return "controller"
}

func strike(command string) func(*generator) {
	return func(g *generator) {
		who := g.victim()
		g.do("lab "+command, who)
		if g.chance(45) {
			g.pause()
			g.do("lab start %s", who)
		}
	}
}

func (g *generator) startOne() {
	var down []string
	for _, p := range g.lab.View(view.Window{}).Processes {
		if p.State != view.Running && slices.Contains(g.nodes(), p.Name) {
			down = append(down, p.Name)
		}
	}
	if len(down) > 0 {
		who := pick(g, down...)
		g.do("lab disk %s --size 0 --repair; lab start %[1]s", who)
	}
}

func (g *generator) startClients() {
	for _, name := range slices.Concat(g.producers, g.consumers) {
		if up, _ := g.lab.Figure("client." + name + ".up"); up == 0 || g.chance(30) {
			g.do("lab start %s", name)
		}
	}
}

// wipe spares a majority of the controllers, without which nothing can be promised.
func (g *generator) wipe() {
	who := g.victim()
	if !slices.Contains(g.brokers, who) {
		if g.wipedController || len(g.controllers) == 1 {
			return
		}
		g.wipedController = true
	}
	g.do("lab wipe %s", who)
	if g.chance(60) {
		g.do("lab start %s", who)
	}
}

func (g *generator) blackout() {
	fault := pick(g, "kill %s", "powercut %s", "powercut %s --torn")
	for _, node := range g.nodes() {
		g.do("lab "+fault, node)
	}
	g.do("%s", g.repairs())
}

// link picks two nodes, of which one at least is a victim.
func (g *generator) link() (from, to string) {
	if from = g.victim(); from == "controller" {
		from = pick(g, g.controllers...) // by its own name, so that the other end is another node
	}
	others := slices.DeleteFunc(g.nodes(), func(node string) bool { return node == from })
	if to = pick(g, others...); g.chance(50) {
		return to, from
	}
	return from, to
}

func (g *generator) cutOneWay() {
	from, to := g.link()
	g.do("lab hold %s %s", from, to)
}

func (g *generator) delay() {
	from, to := g.link()
	if g.chance(30) && slices.Contains(g.brokers, to) {
		from = pick(g, g.producers...)
	}
	g.do("lab delay %s %s %s", from, to, pick(g, "20ms", "300ms", "1500ms", "5s"))
}

// holdNodes keeps one kind of news from a node that otherwise hears all.
func (g *generator) holdNodes() {
	broker := g.leader(g.partition())
	for _, controller := range g.controllers {
		switch g.random.IntN(3) {
		case 0:
			g.do("lab hold %s %s --api alter_partition --only requests", broker, controller)
		case 1:
			g.do("lab hold %s %s --api fetch_metadata --only replies", controller, broker)
		default:
			if other := pick(g, g.brokers...); other != broker {
				g.do("lab hold %s %s --api %s", broker, other, pick(g, "write_txn_markers", "verify_txn", "replica_fetch"))
			}
		}
	}
}

// starveFollowers leaves a leader with records that some or all of its followers lack.
func (g *generator) starveFollowers() {
	p := g.partition()
	for _, replica := range p.Replicas {
		if p.Leader > 0 && replica.Broker != p.Leader && g.chance(75) {
			g.do("lab hold %d %d", p.Leader, replica.Broker)
		}
	}
}

func (g *generator) troubleClient() {
	client, broker := pick(g, slices.Concat(g.producers, g.producers, g.consumers)...), g.leader(g.partition())
	api := pick(g, "produce", "produce", "produce", "end_txn", "init_producer_id", "add_partitions_to_txn", "txn_offset_commit", "offset_commit", "sync_group")
	switch g.random.IntN(5) {
	case 0, 1:
		g.do("lab drop %s %s --api %s --only replies --count %d", broker, client, api, 1+g.random.IntN(3))
	case 2:
		g.do("lab hold %s %s", broker, client)
	case 3:
		g.do("lab hold %s %s --api %s --only requests", client, broker, api)
	default:
		g.do("lab refuse %s %s --api produce --error NOT_ENOUGH_REPLICAS", client, broker)
	}
}

func (g *generator) strikeClient() {
	client := pick(g, slices.Concat(g.producers, g.consumers)...)
	g.do("lab %s %s", pick(g, "kill", "kill", "stop", "freeze", "isolate"), client)
	if g.chance(60) {
		g.pause()
		g.do("lab start %s", client)
	}
}

// strandCommit has a worker's partitions move on while its commit is still on its way.
func (g *generator) strandCommit() {
	if !slices.Contains(g.consumers, "worker2") {
		return
	}
	worker := pick(g, "worker1", "worker2")
	for _, broker := range g.brokers {
		g.do("lab hold %s %s --api end_txn --only requests", worker, broker)
	}
	g.do("lab wait 700ms; lab freeze %s; lab wait 5500ms; lab heal", worker)
	g.pause()
	g.do("lab start %s", worker)
}

func (g *generator) reassign() {
	p := g.partition()
	replicas := slices.Clone(g.brokers)
	g.random.Shuffle(len(replicas), func(i, j int) { replicas[i], replicas[j] = replicas[j], replicas[i] })
	replicas = replicas[:min(len(replicas), pick(g, 1, 2, 3, 3, 3))]
	g.do(`echo '{"version":1,"partitions":[{"topic":"%s","partition":%d,"replicas":[%s]}]}' > plan; `+
		"kafka-reassign-partitions.sh --reassignment-json-file plan --execute --additional", p.Topic, p.Partition, strings.Join(replicas, ","))
	if g.chance(25) {
		g.do("kafka-reassign-partitions.sh --reassignment-json-file plan --cancel")
	}
}

func (g *generator) deleteRecords() {
	if p := g.partition(); p.Topic != proto.OffsetsTopic && p.Topic != proto.TransactionsTopic {
		g.do(`echo '{"version":1,"partitions":[{"topic":"%s","partition":%d,"offset":%d}]}' > cut; kafka-delete-records.sh --offset-json-file cut`,
			p.Topic, p.Partition, p.HighWatermark*3/4)
	}
}

func (g *generator) compactInternalTopic() {
	g.do("kafka-configs.sh --alter --topic %s --add-config segment.ms=2000,min.cleanable.dirty.ratio=0.01", pick(g, proto.OffsetsTopic, proto.TransactionsTopic))
}

func (g *generator) recreateTopic() {
	topic := pick(g, g.topics...)
	g.do("kafka-topics.sh --delete --topic %s", topic)
	if g.pause(); g.chance(80) {
		g.topic(topic)
	}
}
