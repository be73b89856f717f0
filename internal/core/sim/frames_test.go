package sim_test

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/glasslog/glasslog/internal/core/sim"
	"github.com/glasslog/glasslog/internal/core/view"
)

// eventful takes time in each way that there is, and acts twice within one moment.
const eventful = `lab cluster --brokers 3
kafka-topics.sh --create --topic t --replica-assignment 1:2:3
lab produce p --topic t --rate 5 --count 10 --keys a,b --config acks=1
lab wait 700ms
lab hold 1 2; lab hold 1 3
lab step 30
echo kept > note
lab until ledger.acked == 10
lab kill 1
lab heal
lab wait 4s
lab wait 6s
kafka-console-consumer.sh --topic t --partition 0 --offset earliest --timeout-ms 1500
lab start 1
lab wait 1s
`

var framed = view.Window{Records: 8}

func recorded(t testing.TB, seed uint64, script string) *sim.Lab {
	lab := newLab(seed)
	lab.Record(framed)
	run(t, lab, script)
	return lab
}

func notables(lab *sim.Lab) (kinds []string) {
	for _, f := range lab.Frames() {
		if f.Notable != nil {
			kinds = append(kinds, f.Notable.Event.Kind())
		}
	}
	return kinds
}

func TestRecordingChangesNoRun(t *testing.T) {
	plain, lab := newLab(1), recorded(t, 1, eventful)
	if run(t, plain, eventful); plain.Result() != lab.Result() || len(plain.Frames()) > 0 {
		t.Errorf("recorded: %+v\nplain, with %d frames: %+v", lab.Result(), len(plain.Frames()), plain.Result())
	}
	want := []string{"link_held", "link_held", "fault_injected", "healed", "leader_elected", "log_truncated", "isr_changed"}
	if got := slices.Compact(notables(lab)); !slices.Equal(got, slices.Compact(want)) {
		t.Errorf("the frames mark %q", got)
	}
}

func TestEachFrameHasAScriptThatLeadsToIt(t *testing.T) {
	lab, exact := recorded(t, 2, eventful), 0
	for i, f := range lab.Frames() {
		if i > 0 && lab.Frames()[i-1].Compare(f) >= 0 {
			t.Errorf("frame %d is not after the one before", i)
		}
		script, replay := lab.ScriptTo(f), newLab(2)
		run(t, replay, script)
		if strings.Contains(script, "lab interrupt") { // the command winds up
			if late := replay.Elapsed() - f.At; late < 0 || late > time.Second {
				t.Errorf("the script to %v ends at %v:\n%s", f.At, replay.Elapsed(), script)
			}
			continue
		}
		exact++
		// Printing does not tell an empty slice from a missing one.
		if replay.TraceHash() != f.Hash || replay.EventCount() != f.Events || fmt.Sprint(replay.View(framed)) != fmt.Sprint(f.Cluster) {
			t.Fatalf("the script to frame %d, at %v, leads elsewhere:\n%s", i, f.At, script)
		}
	}
	if exact < 30 || exact == len(lab.Frames()) {
		t.Errorf("%d of %d frames are outside Kafka's commands", exact, len(lab.Frames()))
	}
}

func TestALongRecordingStaysBoundedAndKeepsItsFaults(t *testing.T) {
	for name, script := range map[string]string{
		"many frames":  "lab produce p --topic t --rate 10\nlab wait 5s\nlab kill 1\nlab wait 150s",
		"large frames": "kafka-topics.sh --create --topic t --partitions 80\nlab produce p --topic t --rate 10\nlab wait 5s\nlab kill 1\nlab wait 60s",
	} {
		lab := recorded(t, 1, script)
		frames := lab.Frames()
		replicas := 0
		var widest time.Duration
		for i, f := range frames[1:] {
			widest = max(widest, f.At-frames[i].At)
			for _, topic := range f.Cluster.Topics {
				replicas += 3 * len(topic.Partitions)
			}
		}
		if bytes := replicas * int(reflect.TypeFor[view.Replica]().Size()); len(frames) > sim.MaxFrames || bytes > sim.MaxFrameBytes {
			t.Errorf("%s: %d frames, whose replicas alone take %d bytes", name, len(frames), bytes)
		}
		if taken := int(lab.Elapsed() / (100 * time.Millisecond)); len(frames) >= taken {
			t.Errorf("%s: all %d frames are kept, so the run tests no bound", name, len(frames))
		}
		if frames[0].At != 0 || widest > lab.Elapsed()/50 || !slices.Contains(notables(lab), "fault_injected") {
			t.Errorf("%s: the frames begin at %v, have a hole of %v and mark %q", name, frames[0].At, widest, notables(lab))
		}
	}
}

func TestAnIdleRunTakesFewFrames(t *testing.T) {
	if n := len(recorded(t, 1, "lab wait 30s").Frames()); n < 15 || n > 35 {
		t.Errorf("30 idle seconds have %d frames", n)
	}
}

func TestAGlanceAgreesWithAView(t *testing.T) {
	lab := recorded(t, 1, "lab delay 1 controller 10s\nlab wait 3s")
	picture := lab.View(framed)
	run(t, lab, "lab wait 1s")
	lab.Glance(&picture)
	if want := lab.View(framed); picture.AtMs != 4000 || len(want.Messages) == 0 || !reflect.DeepEqual(picture.Messages, want.Messages) {
		t.Errorf("at %d ms the glance has %+v, and the view %+v", picture.AtMs, picture.Messages, want.Messages)
	}
}

// What recording adds to a run in which little happens, as in most lessons.
func BenchmarkRecording(b *testing.B) {
	b.Run("off", func(b *testing.B) {
		for b.Loop() {
			run(b, newLab(1), eventful)
		}
	})
	b.Run("on", func(b *testing.B) {
		for b.Loop() {
			recorded(b, 1, eventful)
		}
	})
}
