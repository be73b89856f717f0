package cause_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/glasslog/glasslog/internal/app/cause"
	"github.com/glasslog/glasslog/internal/app/words"
	"github.com/glasslog/glasslog/internal/codec"
	"github.com/glasslog/glasslog/internal/core/event"
	"github.com/glasslog/glasslog/internal/core/sim"
	"github.com/glasslog/glasslog/internal/core/view"
)

const (
	scripts = "../../core/sim/testdata/"
	topic   = "kafka-topics.sh --create --topic t --replica-assignment 1:2:3; lab wait 1s\n"
	// noise is faults that are over, or that hit something else. No chain may have them.
	noise = `lab produce other --topic elsewhere --rate 1; lab hold 2 1; lab delay 1 2 1ms; lab freeze 1; lab start 1; lab heal
		lab wait 2s; lab kill other; lab wait 2s
		`
)

func play(t *testing.T, seed uint64, script string) (*sim.Lab, cause.Log) {
	t.Helper()
	lab := sim.New(sim.Options{Seed: seed, Codecs: codec.All, Witness: true})
	if _, err := lab.Run(script); err != nil {
		t.Fatal(err)
	}
	var log cause.Log
	log.First, log.Events = lab.History()
	return lab, log
}

func file(t *testing.T, name string) string {
	t.Helper()
	text, err := os.ReadFile(scripts + name + ".lab")
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// wantChain needs as many links as there are lines, each with its line in its wording.
func wantChain(t *testing.T, chain []cause.Item, lines string) {
	t.Helper()
	var got []string
	for _, item := range chain {
		text, _ := words.English.Event(item.Entry)
		got = append(got, text)
	}
	if !slices.EqualFunc(got, strings.Split(lines, "\n"), func(text, part string) bool { return strings.Contains(text, strings.TrimSpace(part)) }) {
		t.Errorf("the chain is\n%s\nwant\n%s", strings.Join(got, "\n"), lines)
	}
}

func TestTheChainOfARecordsFate(t *testing.T) {
	const group = "lab consume c --topic t --group g --config auto.offset.reset=earliest --config session.timeout.ms=6000 "
	const written = topic + noise + "lab produce p --topic t --count 10; lab until client.p.acked == 10\n"
	for name, c := range map[string]struct {
		script string
		fate   view.Fate
		chain  string
	}{
		"acks=1": {topic + noise + `lab hold 1 2; lab hold 1 3; lab produce p --topic t --count 10 --config acks=1
			lab until client.p.acked == 10; lab kill 1; lab heal; lab until ledger.lost == 10; lab start 1; lab wait 5s`, view.Lost,
			`broker 1 sends to broker 2 is held
			Broker 1, the leader in epoch 0, stored it at offset 0
			acks=1 waits for no follower. The brokers that had it then: {1}
			struck broker 1: its process was killed
			fenced broker 1: no heartbeat for 9 s
			Broker 2 leads t-0 in epoch 1: it is the first live replica in the ISR
			It is lost`},
		"unclean election": {file(t, "myth-17-survivor-out-of-sync"), view.Lost,
			`struck broker 3: it was cut off
			fenced broker 3
			went from {1, 2, 3} to {1, 2}
			stored it at offset 10
			acks=all waits for the ISR. The brokers that had it then: {1, 2}
			struck broker 1
			struck broker 2
			fenced broker
			t-0 has no leader
			This unclean election
			It is lost`},
		"power cut": {`lab cluster --brokers 1; lab produce p --topic t --count 5; lab until ledger.acked == 5
			lab powercut 1; lab start 1; lab until ledger.lost == 5`, view.Lost,
			`stored it at offset 0
			The brokers that had it then: {1}
			its power was cut
			only in the page cache
			Broker 1 started
			without proof of a clean shutdown
			t-0 has no leader
			Broker 1 is in service
			it was the last known leader
			It is lost`},
		"dropped reply": {topic + noise + `lab produce p --topic t --count 3 --config enable.idempotence=false
			lab drop 1 p --api produce; lab wait 1s`, view.Duplicated,
			`p sent it to broker 1
			stored it at offset 0
			produce reply from broker 1 to p was lost
			enable.idempotence is off
			attempt 2
			stored it again, at offset 3
			It is duplicated`},
		"sent again by the application": {file(t, "clients-outbox"), view.Duplicated,
			`r sent it
			stored it at offset 0
			struck r
			r started
			The application r sent it once more
			r sent it
			stored it again
			It is duplicated`},
		"crash before the commit": {written + group + "--commit after --crash-at 10; lab until client.c.up == 0; lab start c; lab wait 20s", view.Repeated,
			`c read it
			c handled it
			struck c: its process was killed
			c started
			begins a rebalance
			session.timeout.ms
			c takes up {t-0}
			auto.offset.reset=earliest
			the committed offset of group g was not past it
			That makes 2 times`},
		"a duplicate that is read": {file(t, "ledger-duplicated"), view.Repeated,
			`p sent it
			stored it at offset 0
			broker 1 sends to p is held
			c handled it (offset 0)
			REQUEST_TIMED_OUT
			attempt 2
			stored it again
			c handled it again (offset 5)`},
		"an operator rewinds": {written + group + `; lab until ledger.processed == 10; lab stop c; lab until client.c.up == 0
			kafka-consumer-groups.sh --group g --topic t --reset-offsets --to-earliest --execute; lab start c; lab wait 9s`, view.Repeated,
			`c read it
			c handled it
			committed offset 10
			set the group's offset back to 0
			c started
			begins a rebalance
			c takes up
			c read offset 0 again
			That makes 2 times`},
		"commit before the work": {written + group + "--commit before --crash-at 4; lab until client.c.up == 0", view.Skipped,
			`Group g committed offset 10
			Group g is past it
			c read it at offset 9
			struck c: its process was killed`},
		"swallowed exception": {file(t, "myth-02-swallowed-exception-skips"), view.Skipped,
			`c read it
			threw at offset 60
			committed offset 100
			Group g is past it`},
		"retention": {file(t, "ledger-deleted-records"), view.Skipped,
			`c was told to stop
			older than retention.ms
			auto.offset.reset=latest
			Group g is past it`},
		"an operator skips": {file(t, "ledger-groups"), view.Skipped,
			`A client outside group a.b set the group's offset to 33
			Group a.b is past it`},
	} {
		t.Run(name, func(t *testing.T) {
			for seed := uint64(1); seed <= 2; seed++ {
				lab, log := play(t, seed, c.script)
				found := lab.Findings()
				at := slices.IndexFunc(found, func(f view.Finding) bool { return f.Fate == c.fate && !f.Amended })
				if at < 0 {
					t.Fatalf("found only %+v", found)
				}
				steps := lab.Story(found[at].Example).Steps
				wantChain(t, log.Explain(steps, c.fate), c.chain)
				// Once the events are gone, the steps are still told.
				if bare := (cause.Log{First: log.End()}).Explain(steps, c.fate); len(bare) == 0 {
					t.Error("without events there is no chain")
				}
			}
		})
	}
}

func TestTheChainOfADecision(t *testing.T) {
	const member = "lab consume c --topic t --group g --config session.timeout.ms=6000 "
	for name, c := range map[string]struct {
		script string
		last   event.Event
		chain  string
	}{
		"a stalled follower": {topic + noise + `kafka-configs.sh --alter --topic t --add-config min.insync.replicas=3
			lab hold 3 1 --api replica_fetch; lab produce p --topic t --rate 1; lab until events.write_refused == 1`, event.WriteRefused{},
			`replica_fetch messages from broker 3 to broker 1 are held
			replica.lag.time.max.ms
			went from {1, 2, 3} to {1, 2}`},
		"a follower's return": {topic + noise + "lab isolate 3; lab until partition.t-0.isr == 2; lab heal; lab until partition.t-0.isr == 3", event.FollowerCaughtUp{},
			"The network healed"},
		"a clean stop": {topic + noise + "lab stop 1; lab until partition.t-0.leader == 2", event.LeaderElected{},
			"Broker 1 was told to stop cleanly"},
		"a frozen follower": {file(t, "myth-13-waiting-write-times-out"), event.WriteUnconfirmed{},
			"broker 2: its process was frozen\nbroker 3: its process was frozen"},
		"a static member": {topic + noise + member + `--config group.instance.id=one
			lab until group.g.stable == 1; lab wait 1s; lab freeze c; lab until group.g.members == 0`, event.MemberRemoved{},
			"struck c: its process was frozen"},
		"a dead coordinator": {topic + member + `; lab until group.g.stable == 1; lab wait 1s
			lab kill 1; lab kill 2; lab kill 3; lab until events.commit_failed > 0`, event.CommitFailed{},
			"its process was killed\nlooks for it again"},
		"a slow handler": {file(t, "myth-07-overdue-poll-leaves"), event.CommitFailed{}, "max.poll.interval.ms"},
		"a full disk": {topic + "lab disk 1 --free 10; lab produce p --topic t --count 9; lab until broker.1.up == 0", event.ProcessHalted{},
			`The disk of broker 1 was changed
			its disk failed`},
		"a zombie": {file(t, "clients-worker-fenced"), event.TransactionFailed{}, "Any earlier holder is fenced"},
	} {
		t.Run(name, func(t *testing.T) {
			_, log := play(t, 1, c.script)
			for i, entry := range slices.Backward(log.Events) {
				if entry.Event.Kind() == c.last.Kind() {
					wantChain(t, log.Chain(i), c.chain)
					return
				}
			}
			t.Fatalf("there was no %s", c.last.Kind())
		})
	}
}

// Some decisions are only ever made because of another event.
func TestCausesComeFirstAndSomeAreNeverMissing(t *testing.T) {
	caused := []string{"broker_fenced", "broker_unfenced", "broker_registered", "leader_lost", "log_truncated", "follower_lagging",
		"duplicate_dropped", "partitions_assigned", "rebalance_completed", "transaction_completed"}
	seen := map[string]bool{}
	for _, pattern := range []string{"hazard-[a-ce-z]*", "faults-[bco]*", "clients-*", "myth-0[27]-*", "myth-2[28]-*", "replication-lag*"} {
		names, _ := filepath.Glob(scripts + pattern)
		for _, name := range names {
			_, log := play(t, 1, file(t, strings.TrimSuffix(filepath.Base(name), ".lab")))
			for i, entry := range log.Events {
				causes, kind := log.Of(i), entry.Event.Kind()
				if seen[kind] = true; len(causes) == 0 && slices.Contains(caused, kind) || len(causes) > 0 && slices.Max(causes) >= i {
					t.Errorf("%s: event %d, %s %+v, has the causes %v", name, i, kind, entry.Event, causes)
				}
				if alone := (cause.Log{First: i, Events: log.Events[i:]}).Chain(i); len(alone) > 0 {
					t.Errorf("%s: event %d has the causes %v with nothing before it", name, i, alone)
				}
			}
		}
	}
	for _, kind := range caused {
		if !seen[kind] {
			t.Errorf("no script has a %s", kind)
		}
	}
}

func TestTheManualsChainIsWhatItsScriptGives(t *testing.T) {
	block := func(name, language string) string {
		text, err := os.ReadFile("../../../docs/" + name)
		if err != nil {
			t.Fatal(err)
		}
		_, rest, _ := strings.Cut(string(text), "```"+language+"\n")
		inside, _, _ := strings.Cut(rest, "\n```")
		return inside
	}
	lab, log := play(t, 1, block("lab.md", "sh")+"\nlab wait 1s")
	wantChain(t, log.Explain(lab.Story(lab.Findings()[0].Example).Steps, view.Lost), block("inspectors.md", "text"))
}
