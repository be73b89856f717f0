package sim_test

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/glasslog/glasslog/internal/core/view"
)

// randomCommand returns a fault, a repair or a wait.
func randomCommand(random *rand.Rand) string {
	who := []string{"1", "2", "3", "1", "2", "3", "controller", "p", "q", "c"}
	a, b := who[random.IntN(len(who))], who[random.IntN(len(who))]
	broker := 1 + random.IntN(3)
	switch n := random.IntN(17); {
	case n < 4:
		return fmt.Sprint("lab ", []string{"stop", "kill", "freeze", "isolate"}[n], " ", a)
	case n < 7:
		return fmt.Sprintf([]string{"lab powercut %d", "lab powercut %d --torn", "lab wipe %d"}[n-4], broker)
	case n < 9 && a != b:
		return fmt.Sprintf([]string{"lab hold %s %s", "lab delay %s %s 700ms"}[n-7], a, b)
	case n < 12:
		return "lab heal; lab start controller; lab start 1; lab start 2; lab start 3; lab start p; lab start q; lab start c"
	case n < 13:
		// A spell below the minimum ISR, of which q hears late.
		return fmt.Sprintf("lab hold %d q; lab stop %d; lab stop %d; lab wait 500ms; lab start 1; lab start 2; lab start 3; lab wait 2s; lab heal",
			broker, broker%3+1, (broker+1)%3+1)
	}
	return fmt.Sprintf("lab wait %dms", random.IntN(15_000))
}

// recount works out the ledger's figures afresh from a picture of the leaders' whole logs.
// It knows of no confirmed record that is in no log, so it counts those that are.
func recount(picture view.Cluster) (kept, duplicated, reordered int64) {
	for _, p := range picture.Topics[0].Partitions {
		seen := map[string]bool{}
		var firsts []view.Record
		for _, r := range p.Replicas[p.Leader-1].Records {
			if seen[r.Value] {
				duplicated++
				continue
			}
			seen[r.Value], firsts = true, append(firsts, r)
			if r.Confirmed {
				kept++
			}
		}
		earliestLater := map[string]int{}
		for i := len(firsts) - 1; i >= 0; i-- {
			var number int
			_, _ = fmt.Sscan(firsts[i].Value[2:], &number)
			lane := firsts[i].Value[:1] + firsts[i].Key
			if earliest, ok := earliestLater[lane]; ok && earliest < number {
				reordered++
			} else {
				earliestLater[lane] = number
			}
		}
	}
	return kept, duplicated, reordered
}

// The ledger works by increments. After random faults it must agree with a full recount, and
// with a ledger that nobody read along the way.
func TestLedgerAgreesWithARecount(t *testing.T) {
	var total view.Ledger
	for seed := range 4 * *seeds {
		random, lab := rand.New(rand.NewPCG(seed, 0)), newLab(seed)
		run(t, lab, `kafka-topics.sh --create --topic t --partitions 2 --config unclean.leader.election.enable=true
lab produce p --topic t --rate 5 --keys a,b,a,d --config acks=1
lab produce q --topic t --rate 5 --config enable.idempotence=false --config max.in.flight.requests.per.connection=20 --config partitioner.class=round-robin
lab consume c --topic t`)
		for range 50 {
			run(t, lab, randomCommand(random))
			lab.View(view.Window{Records: 1})
		}
		if got, want := resultOf(t, seed, lab.Script()), lab.Result(); got != want {
			t.Fatalf("seed %d unread: %+v\nread: %+v\n%s", seed, got, want, lab.Script())
		}
		if _, err := lab.Run(`lab heal; lab start controller; lab start 1; lab start 2; lab start 3
lab stop p; lab stop q; lab wait 3m
lab expect partition.t-0.isr == 3; lab expect partition.t-1.isr == 3`); err != nil {
			t.Fatalf("seed %d: %v\n%s", seed, err, lab.Script())
		}
		picture := lab.View(view.Window{Records: 1 << 20})
		for _, p := range picture.Topics[0].Partitions {
			for _, r := range p.Replicas {
				if len(r.Records) != int(r.End) {
					t.Fatalf("seed %d: broker %d says that %s ends at %d, and %d records are seen", seed, r.Broker, p.TopicPartition, r.End, len(r.Records))
				}
			}
		}
		got := picture.Ledger
		kept, duplicated, reordered := recount(picture)
		if got.Lost != got.Acked-kept || got.Duplicated != duplicated || got.Reordered != reordered ||
			got.Pending != 0 || got.Unavailable != 0 || got.Sent != got.Acked+got.Failed+got.Unknown {
			t.Fatalf("seed %d: %+v\nrecount: %d kept, %d duplicated, %d reordered\n%s", seed, got, kept, duplicated, reordered, lab.Script())
		}
		total.Lost += got.Lost
		total.Duplicated += got.Duplicated
		total.Reordered += got.Reordered
	}
	if total.Lost == 0 || total.Duplicated == 0 || total.Reordered == 0 {
		t.Errorf("the faults were too gentle to test anything: %+v", total)
	}
}
