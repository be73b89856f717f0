package swarm

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"time"
)

// generator makes up a case as it plays it, so that a fault can aim at whoever leads just then.
// Each seed leaves out some workloads and some kinds of fault: a run with all of them at once
// would seldom get far with any.
type generator struct {
	*run
	random *rand.Rand
	reach  *reach

	brokers, controllers []string
	safe                 bool
	session              time.Duration // broker.session.timeout.ms
	topics               []string
	producers, consumers []string

	wipedController bool
}

func pick[T any](g *generator, choices ...T) T { return choices[g.random.IntN(len(choices))] }

func (g *generator) chance(percent int) bool { return g.random.IntN(100) < percent }

func (g *generator) do(format string, args ...any) {
	if g.try(fmt.Sprintf(format, args...)); g.failure == nil {
		g.reach.follow(g.lab)
	}
}

// configs gives flags for settings, of which some may be "".
func configs(settings ...string) (flags string) {
	for _, setting := range settings {
		if setting != "" {
			flags += " --config " + setting
		}
	}
	return flags
}

// maybe gives a setting so often, and otherwise "".
func (g *generator) maybe(percent int, setting string) string {
	if g.chance(percent) {
		return setting
	}
	return ""
}

// generate plays a seed's case. It returns all the closing lines, whether or not they were reached.
func generate(seed uint64, reach *reach) (r *run, closing []string) {
	g := &generator{run: newRun(seed), random: rand.New(rand.NewPCG(seed, 0x5eed)), reach: reach}
	g.cluster()
	g.workloads()
	g.do("lab wait %s", pick(g, "10ms", "1s", "2s"))
	moves := slices.DeleteFunc(slices.Clone(allMoves), func(m move) bool { return !g.chance(m.inPercentOfRuns) })
	var weighted []move
	for _, m := range moves {
		weighted = append(weighted, slices.Repeat([]move{m}, m.weight)...)
	}
	for n := 15 + g.random.IntN(30); n > 0 && g.failure == nil; n-- {
		pick(g, weighted...).make(g)
		g.pause()
	}
	closing = g.closing()
	if g.finish(closing); g.failure == nil {
		reach.follow(g.lab)
		reach.conclude(g.lab)
	}
	return g.run, closing
}

func (g *generator) cluster() {
	for id := range pick(g, 1, 2, 3, 3, 3, 3, 3, 3, 4, 5) {
		g.brokers = append(g.brokers, strconv.Itoa(id+1))
	}
	if g.controllers = []string{"controller"}; g.chance(35) {
		g.controllers = []string{"controller1", "controller2", "controller3"}
	}
	g.safe, g.session = g.chance(60), pick(g, 2*time.Second, 3*time.Second, 6*time.Second)
	durability := "durability=safe"
	if !g.safe {
		durability = g.maybe(20, "eligible.leader.replicas.version=0")
	}
	g.must(&g.Opening, fmt.Sprintf("lab cluster --brokers %d --controllers %d", len(g.brokers), len(g.controllers))+configs(
		durability,
		fmt.Sprint("broker.session.timeout.ms=", g.session.Milliseconds()),
		fmt.Sprint("broker.heartbeat.interval.ms=", g.session.Milliseconds()/4),
		g.maybe(40, fmt.Sprint("broker.probe.after.ms=", g.session.Milliseconds()/3)),
		"replica.lag.time.max.ms="+pick(g, "1500", "3000", "10000"),
		"offsets.topic.num.partitions=1", "transaction.state.log.num.partitions=1",
		"group.initial.rebalance.delay.ms=100", "group.min.session.timeout.ms=1000",
		"transaction.abort.timed.out.transaction.cleanup.interval.ms=1000",
		"log.cleaner.backoff.ms=2000", "log.retention.check.interval.ms=2000", "auto.create.topics.enable=false",
		g.maybe(30, "leader.imbalance.check.interval.seconds=5"),
		g.maybe(50, "metadata.log.max.record.bytes.between.snapshots=2000"),
		g.maybe(8, "unclean.leader.election.enable=true"),
	))
	g.must(&g.Opening, "lab audit")
}

func (g *generator) nodes() []string { return slices.Concat(g.brokers, g.controllers) }

// repairs are the commands that end every fault of the nodes.
func (g *generator) repairs() string {
	commands := []string{"lab heal"}
	for _, node := range g.nodes() {
		commands = append(commands, "lab disk "+node+" --size 0 --latency 0s --repair", "lab start "+node)
	}
	return strings.Join(commands, "; ")
}

// closing ends all faults and demands progress. It names no client or topic of the body, which
// may have been cut out; its own topic shows that the cluster still takes every kind of work.
func (g *generator) closing() []string {
	return []string{
		"lab verify",
		fmt.Sprintf("kafka-topics.sh --create --topic last --replication-factor %d", len(g.brokers)),
		"lab produce closer --topic last --count 3",
		"lab until client.closer.acked == 3",
	}
}
