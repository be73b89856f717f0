package complete

import (
	"strings"
	"testing"

	"github.com/glasslog/glasslog/internal/core/shell"
	"github.com/glasslog/glasslog/internal/core/sim"
	"github.com/glasslog/glasslog/internal/core/view"
)

func running(t *testing.T) view.Cluster {
	t.Helper()
	lab := sim.New(sim.Options{Seed: 1})
	if _, err := lab.Run(`lab cluster --config offsets.topic.num.partitions=1
kafka-topics.sh --create --topic orders.v1 --partitions 2
lab produce shop --topic orders.v1 --count 1
lab consume reader --topic orders.v1 --group billing
lab until group.billing.stable == 1`); err != nil {
		t.Fatal(err)
	}
	return lab.View(view.Window{})
}

func TestTheOnlyWayOn(t *testing.T) {
	cluster := running(t)
	// What is typed, and after "¦" what is added.
	for _, example := range []string{
		"kafka-to¦pics.sh ", "$ bin/kafka-to¦pics.sh ", "echo a | kafka-console-p¦roducer.sh ", "lab heal\nla¦b ",
		"lab pow¦ercut ", "lab kill sh¦op ", "lab link 1 con¦troller ", "lab provision ¦controller ", "lab powercut 1 ¦--torn ",
		"lab hold 1 2 --api replica_f¦etch ", "lab hold 1 2 --only rep¦lies ", "lab refuse shop 1 --error NOT_COO¦RDINATOR ",
		"kafka-topics.sh --describe \\\n  --topic o¦rders.v1 ", "kafka-topics.sh --cr¦eate ", "kafka-consumer-groups.sh --group ¦billing ",
		"kafka-metadata-quorum.sh d¦escribe ", "kafka-configs.sh --entity-type t¦opics ", "kafka-topics.sh --config min.i¦nsync.replicas=",
		"kafka-configs.sh --topic t --add-config segment.ms=1,cleanup.policy=c¦ompact ", "kafka-configs.sh --broker 1 --delete-config log.cleanup¦.policy ",
		"lab produce p --config ack¦s=", "lab consume c --config enable.auto.commit=f¦alse ", "lab cluster --config num.p¦artitions=",
		"lab expect led¦ger.", "lab expect ledger.lo¦st ", "lab until topic.o¦rders.v1.", "lab until replica.orders.v1-1.2.sy¦nced ",
		"lab expect 1 < offset.¦billing.", "lab expect events.leader_ele¦cted ", "help linger¦.ms ",
	} {
		typed, added, _ := strings.Cut(example, "¦")
		if got := Text(typed, cluster); len(got.Choices) != 1 || got.Common() != typed+added {
			t.Errorf("%q gave %+v, want %q added", typed, got, added)
		}
	}
}

func TestSeveralWaysOrNone(t *testing.T) {
	cluster := running(t)
	if got := Text("lab k; kafka-conso", cluster); len(got.Choices) != 2 || got.Common() != "lab k; kafka-console-" {
		t.Errorf("got %+v", got)
	}
	for _, typed := range []string{"lab produce ", "lab wait ", "lab nope ", "cat ", "kafka-topics.sh --zoo", "lab cluster --config broker.ra", "lab kill 订"} {
		if got := Text(typed, cluster); len(got.Choices) > 0 {
			t.Errorf("%q gave %q", typed, got.Choices)
		}
	}
}

// Tab leaves the prompt once it adds nothing, so it must come to that.
func TestCompletingAgainAndAgainComesToAnEnd(t *testing.T) {
	cluster := running(t)
	var starts []string
	for _, c := range shell.Commands {
		starts = append(starts, c.Program())
	}
	for _, v := range sim.Verbs() {
		starts = append(starts, "lab "+v.Name, "lab "+v.Name+" 1 ", "lab "+v.Name+" 1 2 3 ")
	}
	for _, text := range starts {
		for tabs := 0; ; tabs++ {
			got := Text(text, cluster)
			if len(got.Choices) == 0 || got.Common() == text {
				break
			}
			if text = got.Common(); tabs == 5 {
				t.Fatalf("it goes on: %q", text)
			}
		}
	}
}

func TestEveryFigureOfferedIsOne(t *testing.T) {
	cluster, found := running(t), 0
	var follow func(text string)
	follow = func(text string) {
		got := Text(text, cluster)
		for _, choice := range got.Choices {
			if !strings.HasSuffix(choice, " ") {
				follow(got.Kept + choice)
			} else if err := sim.Check(got.Kept + choice + "== 0"); err != nil {
				t.Error(err)
			} else {
				found++
			}
		}
	}
	if follow("lab expect "); found < 200 {
		t.Errorf("only %d figures", found)
	}
}
