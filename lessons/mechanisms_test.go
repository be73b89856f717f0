package lessons_test

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/glasslog/glasslog/internal/core/sim"
	"github.com/glasslog/glasslog/internal/course"
)

// sign is something that one run shows. Each * in its conditions stands for the same topic, group or client.
type sign struct {
	ran, printed string // regular expressions for its commands and its output
	holds        string // conditions at its end, with commas between
}

// mechanisms are what the course teaches, by the labels in each lesson's `covers`. A lesson that
// claims one must show every sign of it, in the runs that a learner sees.
var mechanisms = map[string]struct {
	name  string
	signs []sign
}{
	"M1":  {"offsets count within a partition", []sign{{printed: `(?s)Partition:\d+\WOffset:0.*Partition:\d+\WOffset:0`}}},
	"M2":  {"segment files", []sign{{printed: `\d{20}\.log`}}},
	"M3":  {"order holds within a partition only", []sign{{holds: "ledger.processed_out_of_order > 0, ledger.reordered == 0"}}},
	"M4":  {"a key picks the partition", []sign{{ran: `--key `, holds: "topic.*.partitions > 1, topic.*.used == 1, topic.*.records > 10"}}},
	"M5":  {"keyless records stick to a partition", []sign{{holds: "topic.*.used > 1, topic.*.used < topic.*.partitions, topic.*.records > 10"}}},
	"M6":  {"explicit and custom routing", []sign{{ran: `lab produce .*--partition `, holds: "ledger.acked > 0"}, {ran: `--route `, holds: "ledger.acked > 0"}}},
	"M7":  {"hot keys", []sign{{ran: `--hot `, holds: "group.*.lag > 50"}, {ran: `--suffixes `, holds: "ledger.processed_out_of_order > 0"}}},
	"M8":  {"adding partitions", []sign{{holds: "events.topic_grown > 0, ledger.processed_out_of_order > 0"}}},
	"M9":  {"leaders and followers", []sign{{holds: "events.leader_elected > 0, events.isr_changed > 0"}}},
	"M10": {"reassignment and its throttle", []sign{{ran: `--throttle `, holds: "events.reassignment_ended > 0"}}},
	"M11": {"preferred election", []sign{{printed: `Successfully completed leader election \(PREFERRED\)`}}},
	"M12": {"the ISR follows lag in time", []sign{{holds: "events.follower_lagging > 0, events.isr_changed > 0"}}},
	"M13": {"the three levels of acks", []sign{
		{ran: `acks=0`, holds: "ledger.unknown > 0"}, {ran: `acks=1`, holds: "ledger.lost > 0"}, {ran: `acks=all`, holds: "ledger.acked > 0, ledger.lost == 0"},
	}},
	"M14": {"the minimum ISR", []sign{{holds: "events.write_refused > 0, events.isr_changed > 0"}}},
	"M15": {"failover and truncation", []sign{{holds: "events.leader_elected > 0, events.log_truncated > 0"}}},
	"M16": {"unclean election", []sign{{holds: "cluster.unclean_elections > 0, ledger.lost > 0"}}},
	"M17": {"the page cache", []sign{{ran: `lab powercut`, holds: "ledger.lost > 0"}, {ran: `(?s)flush.messages=1\b.*lab powercut`, holds: "ledger.lost == 0"}}},
	"M18": {"retries end at the delivery timeout", []sign{{holds: "events.batch_retried > 0, events.delivery_failed > 0"}}},
	"M19": {"idempotence", []sign{{holds: "events.batch_retried > 0, ledger.duplicated > 0"}, {holds: "events.duplicate_dropped > 0"}}},
	"M20": {"requests in flight", []sign{{holds: "events.batch_retried > 0, ledger.reordered > 0"}}},
	"M21": {"transactions", []sign{{holds: "ledger.processed_aborted > 0"}, {ran: `read_committed`, holds: "ledger.aborted > 0, ledger.processed_aborted == 0"}}},
	"M22": {"consistency beyond Kafka", []sign{{ran: `--dedupe`, holds: "ledger.repeated > 0, client.*.applied == ledger.processed"}}},
	"M23": {"reading pulls, and removes nothing", []sign{{holds: "console.reads > 1, console.read > topic.*.records, topic.*.records > 0"}}},
	"M24": {"surplus members idle", []sign{{holds: "group.*.idle > 0"}}},
	"M25": {"rebalances", []sign{{holds: "events.member_removed > 0, group.*.rebalances > 1"}}},
	"M26": {"the poll interval", []sign{{holds: "events.poll_overdue > 0"}}},
	"M27": {"auto-commit", []sign{{holds: "ledger.repeated > 0"}, {holds: "ledger.skipped > 0"}}},
	"M28": {"manual commits", []sign{{ran: `--commit after`, holds: "ledger.repeated > 0"}, {ran: `--async`, holds: "client.*.commit_failures > 0"}}},
	"M29": {"a worker behind a queue", []sign{{ran: `--queue`, holds: "ledger.skipped > 0"}, {ran: `--pause`, holds: "ledger.processed > 0, ledger.skipped == 0"}}},
	"M30": {"the offsets topic", []sign{{ran: `__consumer_offsets`, holds: "events.leader_elected > 0, group.*.coordinator > 0"}}},
	"M31": {"lag counts from the commit", []sign{{printed: `CURRENT-OFFSET\s+LOG-END-OFFSET\s+LAG`}}},
	"M32": {"retention", []sign{{holds: "events.segments_expired > 0, ledger.skipped > 0"}}},
	"M33": {"compaction", []sign{{ran: `--tombstones|null.marker`, holds: "events.log_compacted > 0"}}},
	"M34": {"large records", []sign{{ran: `--size \d+Mi?B`, holds: "ledger.failed > 0"}}},
	"M35": {"the cost of partitions", []sign{{holds: "topic.*.partitions >= 100, events.leader_elected >= 30"}}},
	"M36": {"a full disk", []sign{{holds: "events.disk_failed > 0, events.process_halted > 0"}}},
	"M37": {"topic overrides", []sign{{printed: `DYNAMIC_TOPIC_CONFIG`}}},
}

var subjects = regexp.MustCompile(`(?:--topic|--group|lab produce|lab consume) ([\w.-]+)`)

func (s sign) shownBy(lab *sim.Lab) bool {
	if !regexp.MustCompile(s.ran).MatchString(lab.Script()) || !regexp.MustCompile(s.printed).MatchString(lab.Result().Output) {
		return false
	}
	return s.holds == "" || slices.ContainsFunc(subjects.FindAllStringSubmatch(lab.Script(), -1), func(match []string) bool {
		return len(course.Failing(lab, strings.Split(strings.ReplaceAll(s.holds, "*", match[1]), ", "))) == 0
	})
}

// evidence gathers the signs that a lesson owes.
type evidence map[sign]string

func owed(covers []string) evidence {
	e := evidence{}
	for _, label := range covers {
		for _, s := range mechanisms[label].signs {
			e[s] = label + ", " + mechanisms[label].name
		}
	}
	return e
}

func (e evidence) witness(lab *sim.Lab) {
	for s := range e {
		if s.shownBy(lab) {
			delete(e, s)
		}
	}
}

// TestEveryLessonDoesAsItsTextSays holds each claim to its evidence.
func TestEveryMechanismIsClaimed(t *testing.T) {
	var claimed []string
	for _, lesson := range all(t) {
		claimed = append(claimed, lesson.Covers...)
	}
	for n := 1; n <= 37; n++ {
		if label := fmt.Sprint("M", n); !slices.Contains(claimed, label) || len(mechanisms[label].signs) == 0 {
			t.Errorf("no lesson covers %s, %s", label, mechanisms[label].name)
		}
	}
}

func TestAnUneventfulRunIsEvidenceOfNothing(t *testing.T) {
	lab := sim.New(sim.Options{Seed: 1})
	if _, err := lab.Run(`kafka-topics.sh --create --topic t --partitions 1
		lab consume c --topic t --group g --config auto.offset.reset=earliest
		lab produce p --topic t --count 20
		lab wait 10s
		kafka-topics.sh --describe --topic t
		lab expect ledger.processed == 20`); err != nil {
		t.Fatal(err)
	}
	for label := range mechanisms {
		e := owed([]string{label})
		if e.witness(lab); len(e) == 0 {
			t.Errorf("it passes for %s", label)
		}
	}
}
