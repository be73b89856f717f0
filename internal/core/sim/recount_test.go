package sim_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/glasslog/glasslog/internal/codec"
	"github.com/glasslog/glasslog/internal/core/record"
	"github.com/glasslog/glasslog/internal/core/sim"
	"github.com/glasslog/glasslog/internal/core/view"
)

const startNodes = "lab heal; lab start controller; lab start 1; lab start 2; lab start 3\n"

// move gives a partition of t two or three replicas at random.
func move(random *rand.Rand) string {
	replicas := random.Perm(3)[:2+random.IntN(2)]
	for i := range replicas {
		replicas[i]++
	}
	return fmt.Sprintf(`echo '{"version":1,"partitions":[{"topic":"t","partition":%d,"replicas":%s}]}' > plan
kafka-reassign-partitions.sh --reassignment-json-file plan --execute --additional`,
		random.IntN(2), strings.ReplaceAll(fmt.Sprint(replicas), " ", ","))
}

// randomCommand returns a fault, a repair or a wait. Only a harsh one can destroy data.
func randomCommand(random *rand.Rand, clients []string, harsh bool) string {
	who := append([]string{"1", "2", "3", "1", "2", "3", "controller"}, clients...)
	a, b := who[random.IntN(len(who))], who[random.IntN(len(who))]
	broker, client := 1+random.IntN(3), clients[random.IntN(len(clients))]
	startAll := startNodes + "lab start " + strings.Join(clients, "; lab start ")
	switch n := random.IntN(21); {
	case n < 4:
		return fmt.Sprint("lab ", []string{"stop", "kill", "freeze", "isolate"}[n], " ", a)
	case n < 7 && harsh:
		return fmt.Sprintf([]string{"lab powercut %d", "lab powercut %d --torn", "lab wipe %d"}[n-4], broker)
	case n < 7:
		return "lab kill " + client
	case n < 9 && a != b:
		return fmt.Sprintf([]string{"lab hold %s %s", "lab delay %s %s 700ms"}[n-7], a, b)
	case n < 12:
		return startAll
	case n < 13:
		// A spell below the minimum ISR, of which q hears late.
		return fmt.Sprintf("lab hold %d q; lab stop %d; lab stop %d; lab wait 500ms; lab start 1; lab start 2; lab start 3; lab wait 2s; lab heal",
			broker, broker%3+1, (broker+1)%3+1)
	case n < 15:
		return fmt.Sprintf("lab drop %d %s --api produce --count 2", broker, client)
	case n < 16:
		return fmt.Sprintf("lab refuse q %d --api produce --error NOT_ENOUGH_REPLICAS", broker)
	case n < 17:
		return startAll + "; lab wait 3s\n" + move(random)
	}
	return fmt.Sprintf("lab wait %dms", random.IntN(15_000))
}

// copyOf is a record in a leader's files.
type copyOf struct {
	key, value string

	open, aborted bool
}

// readLeader decodes a partition's files, with no help from the ledger or its index.
func readLeader(t *testing.T, lab *sim.Lab, p view.Partition) (copies []copyOf) {
	open := map[record.ProducerID][]int{}
	for _, file := range lab.Files(p.Leader) {
		if !strings.Contains(file.Path, "/"+p.TopicPartition.String()+"/") || !strings.HasSuffix(file.Path, ".log") {
			continue
		}
		for data := []byte(run(t, lab, "cat "+file.Path)); len(data) > 0; {
			batch, rest, err := record.Next(data)
			if err != nil {
				t.Fatal(err)
			}
			data = rest
			producer := batch.Producer().ID
			if marker, ok := batch.Marker(); ok {
				for _, at := range open[producer] {
					copies[at].open, copies[at].aborted = false, !marker.Commit
				}
				delete(open, producer)
				continue
			}
			for r, err := range batch.Records(codec.All) {
				if err != nil {
					t.Fatal(err)
				}
				if batch.Transactional() {
					open[producer] = append(open[producer], len(copies))
				}
				copies = append(copies, copyOf{key: string(r.Key), value: string(r.Value), open: batch.Transactional()})
			}
		}
	}
	return copies
}

// tally is what a recount finds. It knows of no confirmed record that is in no log, so it counts
// those that are: kept.
type tally struct{ kept, distinct, duplicated, reordered, aborted int64 }

// recount works out the ledger's figures afresh from the leaders' whole logs of topic t.
func recount(t *testing.T, lab *sim.Lab) (sum tally) {
	topics := lab.View(view.Window{Records: 1 << 20}).Topics
	for _, p := range topics[len(topics)-1].Partitions {
		confirmed, seen := map[string]bool{}, map[string]bool{}
		for _, replica := range p.Replicas {
			if len(replica.Records) != int(replica.End) {
				t.Fatalf("broker %d says that %s ends at %d, and %d records are seen", replica.Broker, p.TopicPartition, replica.End, len(replica.Records))
			}
			for _, r := range replica.Records {
				confirmed[r.Value] = confirmed[r.Value] || r.Confirmed
			}
		}
		var firsts []copyOf
		for _, c := range readLeader(t, lab, p) {
			switch {
			case c.aborted:
				sum.aborted++
				continue
			case c.open:
			case seen[c.value]:
				sum.duplicated++
			default:
				seen[c.value], firsts = true, append(firsts, c)
			}
			if confirmed[c.value] {
				sum.kept, confirmed[c.value] = sum.kept+1, false
			}
		}
		sum.distinct += int64(len(firsts))
		sum.reordered += overtakers(firsts)
	}
	return sum
}

func overtakers(log []copyOf) (count int64) {
	earliestLater := map[string]int{}
	for i := len(log) - 1; i >= 0; i-- {
		var number int
		_, _ = fmt.Sscan(log[i].value[2:], &number)
		lane := log[i].value[:1] + log[i].key
		if earliest, ok := earliestLater[lane]; ok && earliest < number {
			count++
		} else {
			earliestLater[lane] = number
		}
	}
	return count
}

// trial is a run of producers of every kind under random faults.
type trial struct {
	*testing.T
	seed   uint64
	random *rand.Rand
	lab    *sim.Lab
}

func (a trial) run(script string) {
	a.Helper()
	if _, err := a.lab.Run(script); err != nil {
		a.Fatalf("seed %d: %v\n%s", a.seed, err, a.lab.Script())
	}
}

func (a trial) figure(name string) int64 {
	n, err := a.lab.Figure(name)
	if err != nil {
		a.Fatal(err)
	}
	return n
}

func newTrial(t *testing.T, seed uint64, harsh bool) trial {
	a := trial{t, seed, rand.New(rand.NewPCG(seed, 0)), sim.New(sim.Options{Seed: seed, Codecs: codec.All, Witness: true})}
	acks := map[bool]string{true: "1", false: "all"}[harsh]
	a.run(fmt.Sprintf(`lab cluster --config offsets.topic.num.partitions=1 --config transaction.state.log.num.partitions=1 \
  --config log.cleaner.backoff.ms=1000 --config unclean.leader.election.enable=%t
kafka-topics.sh --create --topic t --partitions 2 --config segment.ms=20000
lab produce p --topic t --rate 5 --keys a,b,a,d --config acks=%s
lab produce q --topic t --rate 5 --key-count 3 --config enable.idempotence=false \
  --config max.in.flight.requests.per.connection=20 --config partitioner.class=round-robin
lab produce x --topic t --rate 3 --key-count 5 --txn --txn-size 3
lab produce y --topic t --rate 2 --key-count 5 --txn --txn-size 2 --abort
lab consume c --topic t --group g --members 2 --work 300ms --queue --config isolation.level=read_committed \
  --config auto.offset.reset=earliest --config session.timeout.ms=6000
lab consume d --topic t --config auto.offset.reset=earliest`, harsh, acks))
	for range 50 {
		a.run(randomCommand(a.random, []string{"p", "q", "x", "y", "c-1", "d"}, harsh))
		a.lab.View(view.Window{Records: 1})
	}
	a.run(startNodes + `lab stop p; lab stop q; lab stop x; lab stop y; lab start c-1; lab start c-2; lab wait 4m
lab expect cluster.under_replicated == 0; lab expect ledger.pending == 0`)
	return a
}

func (a trial) compare(want tally) {
	a.Helper()
	got := a.lab.Ledger()
	promised := a.figure("client.p.acked") + a.figure("client.q.acked") + 3*a.figure("client.x.commits")
	if got.Lost != promised-want.kept || got.Duplicated != want.duplicated || got.Reordered != want.reordered ||
		got.Aborted != want.aborted || got.Unavailable != 0 || got.Sent != got.Acked+got.Failed+got.Unknown {
		a.Fatalf("seed %d: %+v\nrecount: %+v of %d promised\n%s", a.seed, got, want, promised, a.lab.Script())
	}
}

// thinOut compacts the logs, deletes their beginnings, and has other replicas lead.
func (a trial) thinOut() (removed int64) {
	before := a.figure("partition.t-0.stored") + a.figure("partition.t-1.stored")
	a.run(`kafka-configs.sh --alter --topic t --add-config cleanup.policy=compact,delete.retention.ms=1000,min.cleanable.dirty.ratio=0.01
lab wait 5s
` + move(a.random) + `
echo '{"version":1,"partitions":[{"topic":"t","partition":0,"offset":7}]}' > cut
kafka-delete-records.sh --offset-json-file cut
lab wait 5s`)
	for broker := 1; broker <= 3; broker++ {
		a.run(fmt.Sprintf("lab stop %d; lab wait 2s; lab start %[1]d; lab wait 2s; lab until cluster.under_replicated == 0", broker))
	}
	return before - a.figure("partition.t-0.stored") - a.figure("partition.t-1.stored")
}

func (a trial) compareWithUnread() {
	checkFindings(a.T, a.lab)
	if got, want := resultOf(a.T, a.seed, a.lab.Script()), a.lab.Result(); got != want {
		a.Fatalf("seed %d unread: %s %+v\nread: %s %+v\n%s", a.seed, got.TraceHash, got.Ledger, want.TraceHash, want.Ledger, a.lab.Script())
	}
}

// The ledger works by increments. After random faults it must agree with a full recount, still do
// so when the logs have been thinned out, and agree with a ledger that nobody read along the way.
func TestLedgerAgreesWithARecount(t *testing.T) {
	var total view.Ledger
	var removed int64
	for seed := range 2 * *seeds {
		a := newTrial(t, seed, true)
		want := recount(t, a.lab)
		a.compare(want)
		removed += a.thinOut()
		a.compare(want)
		a.compareWithUnread()
		got := a.lab.Ledger()
		total.Lost += got.Lost
		total.Duplicated += got.Duplicated
		total.Reordered += got.Reordered
		total.Aborted += got.Aborted
	}
	if total.Lost == 0 || total.Duplicated == 0 || total.Reordered == 0 || total.Aborted == 0 || removed < 500 {
		t.Errorf("the faults were too gentle to test anything: %+v, and %d removed", total, removed)
	}
}

// Where nothing is lost, a group that has come to the end has either processed or skipped each
// record in the logs.
func TestGroupsAgreeWithARecount(t *testing.T) {
	var skipped, repeated int64
	for seed := range *seeds {
		a := newTrial(t, seed, false)
		want := recount(t, a.lab)
		a.compare(want)
		a.run(fmt.Sprintf(`lab expect ledger.lost == 0; lab expect group.g.lag == 0
lab expect group.g.processed_aborted == 0
lab expect group.g.processed == %d
lab consume all --topic t --config auto.offset.reset=earliest; lab wait 5s
lab expect client.all.processed == %d; lab expect client.all.repeated == %d; lab expect client.all.processed_aborted == %d`,
			want.distinct-a.figure("group.g.skipped"), want.distinct+want.aborted, want.duplicated, want.aborted))
		a.thinOut()
		a.run("lab consume late --topic t --group h --config auto.offset.reset=earliest; lab wait 15s; lab expect group.h.lag == 0; lab expect group.h.skipped == 0")
		a.compareWithUnread()
		skipped, repeated = skipped+a.figure("group.g.skipped"), repeated+a.figure("group.g.repeated")
	}
	if skipped == 0 || repeated == 0 {
		t.Errorf("the faults were too gentle to test anything: %d skipped, %d repeated", skipped, repeated)
	}
}
