package txn_test

import (
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/glasslog/glasslog/internal/core/client"
	"github.com/glasslog/glasslog/internal/core/config"
	"github.com/glasslog/glasslog/internal/core/host"
	"github.com/glasslog/glasslog/internal/core/proto"
	"github.com/glasslog/glasslog/internal/core/record"
)

var seeds = flag.Uint64("seeds", 3, "how many fault schedules to run")

// worker copies the topic "in" to both a and b.
type worker struct {
	*process
	producer *client.Producer
	consumer *client.Consumer
	halfway  bool // it has sent records and offsets, and not yet asked to commit
	dead     bool
}

func (r *rig) startWorker(id string) *worker {
	w := &worker{}
	r.Do(func(env host.Env) {
		settings, err := config.NewConsumer(values("group.id=g enable.auto.commit=false auto.offset.reset=earliest " +
			"isolation.level=read_committed session.timeout.ms=6000 heartbeat.interval.ms=1000 max.poll.records=5"))
		r.must(err)
		w.process = &process{Env: env}
		w.consumer = client.NewConsumer(w.process, settings, r.options())
		w.producer = r.newProducer(w.process, "request.timeout.ms=3000 delivery.timeout.ms=8000 max.block.ms=10000 transaction.timeout.ms=30000 transactional.id="+id)
		w.consumer.Subscribe([]string{"in"}, client.Listener{})
		w.insist(w.producer.InitTransactions, w.poll)
	})
	return w
}

// insist makes a call as the producer's contract says, and goes on with next if it succeeds.
func (w *worker) insist(call func(func(error)), next func()) {
	call(func(err error) {
		switch {
		case err == nil:
			next()
		case errors.Is(err, client.ErrMustAbort):
			w.insist(w.producer.AbortTransaction, func() {
				w.dead = w.consumer.Rewind() != nil
				w.poll()
			})
		case proto.StatusOf(err, 0).Code == proto.RequestTimedOut:
			w.insist(call, next)
		default:
			w.dead, w.frozen = true, true
		}
	})
}

func (w *worker) poll() {
	w.consumer.Poll(time.Second, func(records []client.Incoming, _ error) {
		if len(records) == 0 {
			w.After(10*time.Millisecond, w.poll)
			return
		}
		positions, membership := w.consumer.Positions(), w.consumer.Membership()
		// The pauses leave a transaction open for most of the time.
		w.insist(func(done func(error)) { done(w.producer.BeginTransaction()) }, func() {
			for _, in := range records {
				w.producer.Send(client.Outgoing{Topic: "a", Value: in.Value}, nil)
				w.producer.Send(client.Outgoing{Topic: "b", Value: in.Value}, nil)
			}
			w.After(100*time.Millisecond, func() {
				w.insist(func(done func(error)) { w.producer.SendOffsets(positions, membership, done) }, func() {
					w.halfway = true
					w.After(100*time.Millisecond, func() {
						w.halfway = false
						w.insist(w.producer.CommitTransaction, w.poll)
					})
				})
			})
		})
	})
}

func TestReadProcessWriteUnderRandomKills(t *testing.T) {
	for seed := range *seeds {
		t.Run(fmt.Sprint(seed), func(t *testing.T) { runPipeline(t, seed) })
	}
}

func runPipeline(t *testing.T, seed uint64) {
	const inputs = 1500
	r, random := newRig(t, seed), rand.New(rand.NewPCG(seed, 1))
	r.Run(fmt.Sprintf("kafka-topics.sh --create --topic in --partitions 2\nlab produce p --topic in --count %d --rate 10 --keys x,y,z,0,1,2", inputs))
	workers := []*worker{r.startWorker("w0"), r.startWorker("w1")}
	pause := func(maxMs int) {
		r.Run(fmt.Sprintf("lab wait %dms", 1+random.IntN(maxMs)))
		for i, w := range workers {
			if w.dead {
				workers[i] = r.startWorker(fmt.Sprint("w", i))
			}
		}
	}
	r.Until(func() bool { return workers[0].halfway })
	workers[0].frozen, workers[0].dead = true, true
	targets := slices.Repeat([]string{"worker", "worker", "in", "a", "b", proto.TransactionsTopic, proto.OffsetsTopic}, 2)
	random.Shuffle(len(targets), func(i, j int) { targets[i], targets[j] = targets[j], targets[i] })
	for _, target := range targets {
		pause(8000)
		if random.IntN(2) == 0 {
			// Stop on an event, so as to fall between a decision and its markers too.
			decided := r.figure("events.transaction_decided")
			for steps := 0; steps < 1000 && r.figure("events.transaction_decided") == decided; steps++ {
				r.Run("lab step 1")
			}
		}
		if target == "worker" {
			i := random.IntN(2)
			old := workers[i]
			old.frozen = true
			pause(10_000)
			if workers[i] = r.startWorker(fmt.Sprint("w", i)); random.IntN(2) == 0 {
				pause(3000)
				r.Do(func(host.Env) { old.thaw() })
			}
		} else if broker := r.Leader(target, 0); broker != proto.NoNode {
			r.Run(fmt.Sprintf("lab %s %d", []string{"kill", "kill", "freeze", "powercut"}[random.IntN(4)], broker))
			pause(15_000)
			r.Run(fmt.Sprintf("lab start %d\nlab until broker.%d.ready == 1\nlab wait 3s", broker, broker))
		}
	}
	r.Run(fmt.Sprintf("lab until ledger.acked == %d", inputs))
	var want []string
	for i := range inputs {
		want = append(want, fmt.Sprint("p-", i+1))
	}
	slices.Sort(want)
	results := func(tp proto.TopicPartition) []string {
		return slices.Sorted(strings.FieldsSeq(r.read(tp, true)))
	}
	for tries := 0; tries < 30 && (tries < 2 || len(results(a)) < inputs); tries++ {
		pause(10_000)
		r.Run("lab wait 5s")
	}
	for _, tp := range []proto.TopicPartition{a, b} {
		if got := results(tp); !slices.Equal(got, want) {
			t.Errorf("%s has %d results, %d of them distinct, for %d inputs", tp, len(got), len(slices.Compact(got)), inputs)
		}
		batches := map[bool]int{}
		for _, committed := range []bool{true, false} {
			r.scan(tp, committed, func(record.Batch, bool) { batches[committed]++ })
		}
		equal(t, "batches below the last stable offset", batches[true], batches[false])
	}
	equal(t, "some transaction was aborted", strings.Contains(r.read(a, false), "ABORT"), true)
}
