package sim_test

import (
	"errors"
	"reflect"
	"strings"
	"testing"

	"github.com/glasslog/glasslog/internal/codec"
	"github.com/glasslog/glasslog/internal/core/sim"
	"github.com/glasslog/glasslog/internal/core/sim/script"
	"github.com/glasslog/glasslog/internal/core/view"
)

const busy = `kafka-topics.sh --create --topic t --partitions 3
lab produce p --topic t --rate 500 --keys a,b,c
lab consume c --topic t
`

func resultOf(t *testing.T, seed uint64, script string) sim.Result {
	t.Helper()
	lab := newLab(seed)
	run(t, lab, script)
	return lab.Result()
}

func look(lab *sim.Lab) {
	lab.View(view.Window{Records: 8})
	lab.Result()
	lab.Events(0)
	lab.Files(1)
	_, _ = lab.Holds("ledger.lost > topic.t.records")
}

// Each script is played plainly, then a command at a time under constant watch, then from the
// watched lab's own record of it.
func TestLookingAndReplayingChangeNothing(t *testing.T) {
	eachScript(t, func(t *testing.T, text string) {
		want := resultOf(t, 1, text)
		var watched *sim.Lab
		watched = sim.New(sim.Options{Seed: 1, Codecs: codec.All, Witness: true, Yield: func() error { look(watched); inquire(watched); return nil }})
		pipelines, _ := script.Parse(text)
		for _, pipeline := range pipelines {
			look(watched)
			inquire(watched)
			run(t, watched, pipeline.String())
		}
		checkFindings(t, watched)
		if got := watched.Result(); got != want {
			t.Errorf("watched: %+v\nplain:   %+v", got, want)
		}
		if got := resultOf(t, 1, watched.Script()); got != want {
			t.Errorf("replayed: %+v\nplain:    %+v", got, want)
		}
	})
}

func TestWhatTheHashCovers(t *testing.T) {
	want := resultOf(t, 1, busy+"lab wait 3s").TraceHash
	for _, same := range []string{
		busy + "lab wait 1s; lab wait 1999ms; lab wait 0s; lab wait 1ms",
		"lab cluster --brokers 3\n" + busy + "lab wait 3s",
		"# a comment\necho hi\n" + busy + "lab expect ledger.lost == 0; ls /var/lib/kafka/1; lab   wait 3000ms",
		"\uFEFF" + strings.ReplaceAll(strings.ReplaceAll(busy, " --topic", " \\\n --topic"), "\n", " \r\n") + "\r\n\tlab wait 3s",
	} {
		if got := resultOf(t, 1, same).TraceHash; got != want {
			t.Errorf("another hash for:\n%s", same)
		}
	}
	for _, other := range []string{
		busy + "lab wait 3100ms",
		busy + "lab wait 3s; lab hold 1 2",
		strings.Replace(busy, "a,b,c", "a,b,d", 1) + "lab wait 3s",
	} {
		if got := resultOf(t, 1, other).TraceHash; got == want {
			t.Errorf("the same hash for:\n%s", other)
		}
	}
	if resultOf(t, 1, "").TraceHash == resultOf(t, 2, "").TraceHash {
		t.Error("the same hash for two seeds")
	}
}

func TestARunBeginsWhenTheClusterIsReady(t *testing.T) {
	lab := newLab(1)
	run(t, lab, "lab cluster --brokers 9 --controllers 3; lab expect broker.9.ready == 1")
	if got := lab.Result(); got.SimMs != 0 || got.Events != 0 || lab.EventCount() != 0 {
		t.Errorf("%+v, with %d typed events", got, lab.EventCount())
	}
	run(t, lab, "lab step 25")
	if got := lab.Result().Events; got != 25 {
		t.Errorf("%d events after 25 steps", got)
	}
}

func TestScriptMergesWaitsAndKeepsOnlyWhatFailuresDid(t *testing.T) {
	lab := newLab(1)
	for _, command := range []string{
		"lab wait 1s", "lab expect topics == 5", "lab kill 7", "lab wait 500ms",
		"lab until topics > 0 --timeout 2s", "lab kill 1", "lab wait 1m",
	} {
		_, _ = lab.Run(command)
	}
	if got, want := lab.Script(), "lab wait 3.5s\nlab kill 1\nlab wait 1m0s\n"; got != want {
		t.Errorf("got:\n%swant:\n%s", got, want)
	}
}

func TestAnInterruptedCommandReplays(t *testing.T) {
	for _, endless := range []string{
		"lab wait 1h", "lab step 9000000", "lab until topics == 2 --timeout 1h",
		"kafka-console-consumer.sh --topic t | tail -1",
	} {
		t.Run(endless, func(t *testing.T) {
			pressed, yields := errors.New("Ctrl-C"), 0
			lab := sim.New(sim.Options{Seed: 1, Codecs: codec.All, Yield: func() error {
				if yields++; yields == 3 {
					return pressed
				}
				return nil
			}})
			if _, err := lab.Run(busy + endless + "\nlab kill 1"); !errors.Is(err, pressed) {
				t.Fatalf("got %v", err)
			}
			run(t, lab, "lab expect broker.1.up == 1; lab wait 1s")
			if got, want := resultOf(t, 1, lab.Script()), lab.Result(); got != want {
				t.Errorf("replayed: %+v\nfirst:    %+v\n%s", got, want, lab.Script())
			}
		})
	}
}

func TestViewShowsALostWrite(t *testing.T) {
	lab := newLab(1)
	run(t, lab, `kafka-topics.sh --create --topic t --replica-assignment 1:2:3
lab produce p --topic t --count 1 --key k; lab wait 1s
lab hold 1 2; lab hold 1 3
lab produce p --topic t --count 2 --config acks=1 --size 5; lab wait 1s`)
	held := 0
	for _, m := range lab.View(view.Window{}).Messages {
		if m.Held && m.Records && m.Reply && m.From == "1" {
			held++
		}
	}
	if held != 2 {
		t.Errorf("%d held replies with records, want one for each follower", held)
	}
	run(t, lab, "lab kill 1; lab heal; lab until partition.t-0.leader == 2; lab wait 1s")
	picture := lab.View(view.Window{Records: 3})
	replicas := picture.Topics[0].Partitions[0].Replicas
	want := []view.Record{
		{Offset: 0, Key: "k", HasKey: true, ID: "p-1", Value: "p-1", Confirmed: true},
		{Offset: 1, ID: "p-2", Value: "p-2..", Confirmed: true, Lost: true},
		{Offset: 2, ID: "p-3", Value: "p-3..", Confirmed: true, Lost: true},
	}
	if !reflect.DeepEqual(replicas[0].Records, want) || !reflect.DeepEqual(replicas[1].Records, want[:1]) {
		t.Errorf("replicas: %+v", replicas)
	}
	if dead := picture.Processes[1]; dead.State != view.Killed || !dead.Fenced || replicas[0].HighWatermark != 1 {
		t.Errorf("broker 1: %+v, %+v", dead, replicas[0])
	}
}
