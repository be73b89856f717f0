package sim_test

import (
	"fmt"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/glasslog/glasslog/internal/codec"
	"github.com/glasslog/glasslog/internal/core/proto"
	"github.com/glasslog/glasslog/internal/core/sim"
	"github.com/glasslog/glasslog/internal/core/view"
)

const oneTopic = "kafka-topics.sh --create --topic t --replica-assignment 1:2:3\n"

var t0 = proto.TopicPartition{Topic: "t"}

func witnessed(t testing.TB, script string) *sim.Lab {
	t.Helper()
	lab := sim.New(sim.Options{Seed: 1, Codecs: codec.All, Witness: true})
	run(t, lab, script)
	return lab
}

func storyOf(lab *sim.Lab, id string) view.Story {
	return lab.Story(view.RecordRef{TopicPartition: t0, Offset: -1, ID: id})
}

// inquire uses all that the inspectors do.
func inquire(lab *sim.Lab) {
	for _, f := range lab.Findings() {
		lab.Story(f.Example)
	}
	lab.Samples()
	lab.Story(view.RecordRef{TopicPartition: t0, Offset: 1})
	lab.Records(view.Query{TopicPartition: t0, Count: 3, Offset: 1 << 40, Backward: true})
	lab.Disk(1)
	lab.History()
}

func actsOf(story view.Story) []view.Act {
	var acts []view.Act
	for _, s := range story.Steps {
		acts = append(acts, s.Act)
	}
	return acts
}

func TestAStoryHasEveryStepInOrder(t *testing.T) {
	const earliest = " --config auto.offset.reset=earliest"
	stored := []view.Act{view.Handed, view.Shipped, view.Appended, view.Copied, view.Copied}
	for name, c := range map[string]struct {
		script string
		want   []view.Act
		copies int
		fates  []view.Fate
	}{
		"consumed": {`lab produce p --topic t --count 3 --config compression.type=gzip; lab until ledger.acked == 3
			lab consume c --topic t --group g --commit after` + earliest + `; lab until client.c.commits == 1`,
			append(stored, view.Confirmed, view.Read, view.Handled, view.Committed), 3, nil},
		"committed in a transaction": {`lab produce p --topic t --count 3; lab until ledger.acked == 3
			lab consume c --topic t --group g --to out --txn` + earliest + `; lab until offset.g.t-0.committed == 3`,
			append(stored, view.Confirmed, view.Read, view.Handled, view.Committed), 3, nil},
		"retried": {`lab produce p --topic t --count 3; lab drop 1 p --api produce; lab until ledger.acked == 3`,
			append(stored, view.Shipped, view.Confirmed), 3, nil},
		"stored twice": {`lab produce p --topic t --count 3 --config enable.idempotence=false; lab drop 1 p --api produce; lab wait 1s`,
			append(stored, view.Shipped, view.Appended, view.Copied, view.Copied, view.Confirmed, view.Found), 6, []view.Fate{view.Duplicated}},
		// The group's commit passes other records at the same offsets.
		"truncated": {`lab wait 1s; lab hold 1 2; lab hold 1 3; lab produce p --topic t --count 3 --config acks=1; lab until ledger.acked == 3
			lab kill 1; lab heal; lab until ledger.lost == 3; lab produce q --topic t --count 5; lab start 1; lab until partition.t-0.isr == 3
			lab consume c --topic t --group g` + earliest + `; lab until client.c.commits == 1`,
			[]view.Act{view.Handed, view.Shipped, view.Appended, view.Confirmed, view.Found, view.Truncated}, 0, []view.Fate{view.Lost}},
		"on dying disks": {`lab produce p --topic t --count 3; lab until ledger.acked == 3; lab powercut 2; lab wipe 3; lab kill 1`,
			append(stored, view.Confirmed, view.Erased, view.Destroyed), 1, nil},
		"synced before a power cut": {`lab produce p --topic t --count 3; lab wait 31s; lab powercut 2`,
			append(stored, view.Confirmed), 3, nil},
		"expired": {`kafka-configs.sh --alter --topic t --add-config retention.ms=1000; lab produce p --topic t --count 3; lab wait 6m`,
			append(stored, view.Confirmed, view.Deleted, view.Deleted, view.Deleted), 0, nil},
		"refused": {`lab produce p --topic t --count 3; lab refuse p 1 --api produce --error INVALID_RECORD; lab until ledger.pending == 0; lab wait 1s`,
			[]view.Act{view.Handed, view.Shipped, view.Refused}, 0, nil},
		"unanswered": {`lab produce p --topic t --count 3 --config acks=0; lab wait 1s`,
			[]view.Act{view.Handed, view.Shipped, view.InDoubt, view.Appended, view.Copied, view.Copied}, 3, nil},
	} {
		t.Run(name, func(t *testing.T) {
			story := storyOf(witnessed(t, oneTopic+c.script), "p-2")
			if got := actsOf(story); !slices.Equal(got, c.want) || len(story.Copies) != c.copies || !slices.Equal(story.Fates, c.fates) || story.Partial {
				t.Errorf("want acts %v, %d copies and fates %v; got %v in %+v", c.want, c.copies, c.fates, got, story)
			}
		})
	}
}

func TestAConsoleRecordIsKnownByItsPlaceAfterItsLastCopyIsGone(t *testing.T) {
	lab := witnessed(t, oneTopic+`lab wait 1s; lab hold 1 2; lab hold 1 3
		printf 'same\nsame\n' | kafka-console-producer.sh --topic t --producer-property acks=1
		lab kill 1; lab heal; lab until ledger.lost == 2; lab start 1; lab until partition.t-0.isr == 3
		printf 'same\nsame\n' | kafka-console-producer.sh --topic t`)
	lost := lab.Story(view.RecordRef{TopicPartition: t0, Offset: 1, Epoch: 0})
	if !slices.Equal(lost.Fates, []view.Fate{view.Lost}) || len(lost.Copies) != 0 || lost.Partial {
		t.Errorf("the record of epoch 0: %+v", lost)
	}
	if kept := lab.Story(view.RecordRef{TopicPartition: t0, Offset: 1, Epoch: 1}); kept.Fates != nil || len(kept.Copies) != 3 || kept.Row.Value != "same" {
		t.Errorf("the record of epoch 1: %+v", kept)
	}
}

func TestACompactedRecordIsNotCalledLost(t *testing.T) {
	lab := witnessed(t, `kafka-topics.sh --create --topic t --config cleanup.policy=compact --config segment.ms=1000
		lab produce p --topic t --count 8 --rate 1 --key k; lab wait 60s`)
	if story := storyOf(lab, "p-1"); !story.Compacted || story.Fates != nil {
		t.Errorf("the first record: %+v", story)
	}
	if story := storyOf(lab, "p-8"); story.Compacted {
		t.Errorf("the last record: %+v", story)
	}
}

// checkFindings needs the findings to account for all that the ledger has.
func checkFindings(t *testing.T, lab *sim.Lab) {
	t.Helper()
	counts := map[view.Fate]int64{}
	for _, f := range lab.Findings() {
		counts[f.Fate] += f.Count
		if story := lab.Story(f.Example); !f.Amended && !slices.Contains(story.Fates, f.Fate) {
			t.Errorf("%+v has the story %+v", f, story)
		}
	}
	if l := lab.Ledger(); counts[view.Lost] < l.Lost || counts[view.Repeated] != l.Repeated || counts[view.Skipped] < l.Skipped ||
		l.Duplicated > 0 && counts[view.Duplicated] == 0 {
		t.Errorf("found %v, but the ledger has %+v", counts, l)
	}
}

func heapInUse() int64 {
	runtime.GC()
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return int64(stats.HeapAlloc)
}

// Two keys in turn keep the notes of a partition's records from merging.
func crowd(records int) string {
	return fmt.Sprintf(`kafka-topics.sh --create --topic u --partitions 2
		lab produce q --topic u --count %d --keys a,d --route a=0 --route d=1
		lab until client.q.acked == %[1]d`, records)
}

func TestOldStepsGoButForThoseOfAFinding(t *testing.T) {
	lab := witnessed(t, oneTopic+`lab produce p --topic t --count 2 --config enable.idempotence=false; lab drop 1 p --api produce; lab wait 1s`)
	example := lab.Findings()[0].Example
	before := lab.Story(example)
	run(t, lab, crowd(32_000))
	if after := lab.Story(example); !slices.Equal(actsOf(after), actsOf(before)) || after.Partial {
		t.Errorf("the example's story was %+v, and is %+v", before, after)
	}
	if other := storyOf(lab, "p-2"); !other.Partial || len(other.Steps) > 0 || len(other.Copies) != 6 || !slices.Equal(other.Fates, before.Fates) {
		t.Errorf("the other record should have its copies and fate, and no steps: %+v", other)
	}
}

func TestALossIsFoundBeforeTheNextCommand(t *testing.T) {
	lab := witnessed(t, `lab cluster --brokers 1; lab produce p --topic t --count 1; lab until ledger.acked == 1
		lab powercut 1; lab start 1; lab until ledger.lost == 1; lab kill 1`)
	if found := lab.Findings(); len(found) != 1 || found[0].After != lab.EventCount()-1 {
		t.Errorf("after %d events: %+v", lab.EventCount(), found)
	}
}

func TestALongStreakIsOneFinding(t *testing.T) {
	lab := witnessed(t, oneTopic+`lab produce p --topic t --count 300; lab until ledger.acked == 300
		lab consume c --topic t --work 50ms --crash-at 300 --config auto.offset.reset=earliest; lab until client.c.up == 0; lab start c
		lab consume d --topic t --group g --work 50ms --commit before --config max.poll.records=1 --config auto.offset.reset=earliest
		lab wait 30s`)
	found := lab.Findings()
	if len(found) != 2 || found[0].Fate != view.Repeated || found[0].Count != 300 || found[0].Amended ||
		found[1].Group != "g" || found[1].Count != 300 || !found[1].Amended {
		t.Errorf("found %+v", found)
	}
}

func TestManyRepeatsDoNotPushOutALoss(t *testing.T) {
	lab := witnessed(t, `lab cluster --brokers 1
		lab produce p --topic t --count 1; lab until ledger.acked == 1; lab powercut 1; lab start 1; lab until ledger.lost == 1
		lab produce p --topic t --count 1; lab until ledger.acked == 2
		lab consume c --topic t --config auto.offset.reset=earliest
		`+strings.Repeat("lab wait 20ms; lab kill c; lab start c\n", 250))
	found := lab.Findings()
	if repeated := lab.Ledger().Repeated; repeated < 240 || len(found) != 201 || found[0].Fate != view.Lost {
		t.Errorf("after %d repeats there are %d findings, the first %+v", repeated, len(found), found[0])
	}
	if story := storyOf(lab, "p-2"); !story.Partial || len(story.Steps) != 100 {
		t.Errorf("a story of endless repeats has %d steps", len(story.Steps))
	}
}

// The difference between the two MB figures is what the witness keeps.
func BenchmarkWitnessOfAMillionRecords(b *testing.B) {
	for _, witness := range []bool{false, true} {
		b.Run(fmt.Sprint("witness=", witness), func(b *testing.B) {
			for b.Loop() {
				before := heapInUse()
				lab := sim.New(sim.Options{Seed: 1, Codecs: codec.All, Witness: witness})
				run(b, lab, crowd(1_000_000)+"; lab consume c --topic u --config auto.offset.reset=earliest; lab until ledger.processed == 1000000")
				lab.View(view.Window{Records: 1})
				b.ReportMetric(float64(heapInUse()-before)/1e6, "MB")
				runtime.KeepAlive(lab)
			}
		})
	}
}
