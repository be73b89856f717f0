package replica_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/glasslog/glasslog/internal/codec"
	"github.com/glasslog/glasslog/internal/core/sim"
)

var seeds = flag.Uint64("seeds", 30, "how many fault schedules each durability mode is given")

// schedule returns a run of random faults, of which at most one loses data that a broker had
// accepted. Under acks=all and a minimum ISR of 2 that must lose nothing confirmed.
func schedule(random *rand.Rand, durability, acks string) string {
	var script strings.Builder
	say := func(format string, args ...any) { fmt.Fprintf(&script, format+"\n", args...) }
	pick := func(options ...string) string { return options[random.IntN(len(options))] }
	controllers := pick("1", "3")
	nodes := []string{"1", "2", "3", "controller"}
	if controllers == "3" {
		nodes = []string{"1", "2", "3", "controller1", "controller2", "controller3"}
	}
	say("lab cluster --controllers %s --config durability=%s --config replica.lag.time.max.ms=%s "+
		"--config broker.session.timeout.ms=3000 --config broker.heartbeat.interval.ms=500 "+
		"--config leader.imbalance.check.interval.seconds=7", controllers, durability, pick("1000", "6000"))
	say("kafka-topics.sh --create --topic t --partitions 3")
	say("lab consume c --topic t --config auto.offset.reset=earliest")
	say("lab produce p --topic t --rate 50 --keys a,b,c,d,e,f --config request.timeout.ms=2000 --config acks=%s", acks)

	// Kafka counts every unclean restart as one that may have lost data, and with more of them
	// than the minimum ISR allows for, its choice of leader is a guess. Safe mode does not guess.
	lossy := 1
	for range 25 {
		broker, node, other := nodes[random.IntN(3)], pick(nodes...), pick(nodes...)
		switch fault := random.IntN(12); {
		case fault == 0 && lossy > 0:
			lossy--
			say("lab powercut %s --torn", broker)
		case fault == 1 && durability == "safe":
			say("lab kill %s", node)
		case fault == 2:
			say("lab stop %s", node)
		case fault == 3:
			say("lab freeze %s", node)
		case fault == 4:
			say("lab isolate %s", node)
		case fault == 5 && node != other:
			say("lab hold %s %s", node, other)
		case fault == 6 && node != other:
			say("lab delay %s %s %dms", node, other, random.IntN(1500))
		case fault == 7:
			say("lab heal")
		default:
			say("lab start %s", node)
		}
		say("lab wait %dms", 1<<random.IntN(13))
	}

	say("lab heal")
	for range 2 { // one that was frozen while stopping has to finish that first
		for _, node := range nodes {
			say("lab start %s", node)
		}
		say("lab wait 10s")
	}
	say("lab stop p\nlab until ledger.pending == 0")
	for partition := range 3 {
		say("lab until partition.t-%d.isr == 3", partition)
		for broker := 1; broker <= 3; broker++ {
			say("lab until replica.t-%d.%d.hw == partition.t-%[1]d.end", partition, broker)
		}
	}
	say("lab expect ledger.lost == 0\nlab until ledger.processed >= ledger.acked")
	say("lab expect events.truncation_noticed == 0\nlab expect events.process_halted == 0")
	return script.String()
}

func play(seed uint64, durability, acks string) (script string, lab *sim.Lab, err error) {
	script = schedule(rand.New(rand.NewPCG(seed, 0)), durability, acks)
	lab = sim.New(sim.Options{Seed: seed, Codecs: codec.All})
	_, err = lab.Run(script)
	return script, lab, err
}

func TestRandomFaultsLoseNothingConfirmed(t *testing.T) {
	for _, durability := range []string{"kafka", "safe"} {
		for seed := range *seeds {
			if script, lab, err := play(seed, durability, "all"); err != nil {
				t.Fatalf("seed %d: %v\n%+v\n%s", seed, err, lab.Ledger(), script)
			}
		}
	}
}

func TestRandomFaultsAreHarshEnoughToLoseUnderAcksOne(t *testing.T) {
	for seed := range *seeds {
		if _, lab, _ := play(seed, "kafka", "1"); lab.Ledger().Lost > 0 {
			return
		}
	}
	t.Fatal("no schedule lost a record, so the test of acks=all proves little")
}
