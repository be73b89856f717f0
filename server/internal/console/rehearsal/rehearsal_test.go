package rehearsal

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/glasslog/glasslog/internal/app/words"
	"github.com/glasslog/glasslog/internal/core/config"
	"github.com/glasslog/glasslog/internal/core/proto"
	"github.com/glasslog/glasslog/internal/core/sim"
	"github.com/glasslog/glasslog/internal/core/view"
	"github.com/glasslog/glasslog/server/internal/console/survey"
)

type ids = []proto.NodeID

func cluster(controllers int, brokers ...proto.NodeID) Source {
	s := Source{Cluster: &survey.Cluster{Controllers: make([]survey.Node, controllers), Coordinators: map[string]proto.NodeID{}}, Settings: map[proto.NodeID][]proto.ConfigEntry{}}
	for _, id := range brokers {
		s.Cluster.Brokers = append(s.Cluster.Brokers, survey.Node{Node: proto.Node{ID: id, Address: "secret.example:9092"}})
		s.Settings[id] = config.Layers{Static: config.Values{"durability": "safe"}}.DescribeBroker()
	}
	return s
}

func (s Source) topic(name string, replicas ...ids) *survey.Topic {
	t := survey.Topic{Topic: view.Topic{Name: name}, Settings: &survey.Settings{MinISR: 1}}
	for _, list := range replicas {
		t.Placement = append(t.Placement, proto.PartitionMetadata{Replicas: list})
	}
	s.Cluster.Topics = append(s.Cluster.Topics, t)
	return &s.Cluster.Topics[len(s.Cluster.Topics)-1]
}

// group adds one whose members each read partition 0 of all the topics.
func (s Source) group(name string, members int, topics ...string) {
	g, member := view.Group{Name: name, Protocol: "roundrobin"}, view.Member{ClientID: "secret-client"}
	for _, topic := range topics {
		member.Partitions = append(member.Partitions, proto.TopicPartition{Topic: topic})
		g.Committed = append(g.Committed, view.Position{TopicPartition: proto.TopicPartition{Topic: topic}, Offset: 99})
	}
	g.Members = slices.Repeat([]view.Member{member}, members)
	s.Cluster.Groups, s.Cluster.Coordinators[name] = append(s.Cluster.Groups, g), 1
}

type failer interface{ Fatalf(string, ...any) }

// play runs a rehearsal and then more commands, and gives what the latter print.
func play(t failer, r Rehearsal, more string) (*sim.Lab, string) {
	lab := sim.New(sim.Options{Seed: 1})
	if output, err := lab.Run(r.Script); err != nil || strings.Contains(output, "rror") {
		t.Fatalf("%v\n%s\nfrom:\n%s", err, output, r.Script)
	}
	output, err := lab.Run(more)
	if err != nil {
		t.Fatalf("%v\n%s\nafter:\n%s", err, output, r.Script)
	}
	return lab, strings.Join(strings.Fields(output), " ")
}

func wantIn(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is not in: %s", part, text)
		}
	}
}

func TestAnOrdinaryClusterIsCopiedWithNoGap(t *testing.T) {
	s := cluster(3, 1, 2, 3)
	for id := range s.Settings {
		layers := config.Layers{Static: config.Values{"durability": "safe", "log.retention.hours": "5", "message.max.bytes": "1000"}, Cluster: config.Values{"message.max.bytes": "2000"}}
		if id == 2 {
			layers.Broker = config.Values{"leader.replication.throttled.rate": "5000"}
		}
		s.Settings[id] = layers.DescribeBroker()
	}
	s.topic("-orders", ids{2, 3, 1}, ids{3, 1, 2}).Settings = &survey.Settings{MinISR: 3, Overrides: []proto.ConfigValue{{Name: "cleanup.policy", Value: "compact,delete"}}}
	s.topic(proto.OffsetsTopic, ids{3, 2})
	s.topic("audit", ids{1, 2})
	s.group("billing", 3, "-orders")
	s.group("nightly", 0, "-orders", "audit")
	r := Write(words.English, s)
	if len(r.Gaps) > 0 || strings.Contains(r.Script, "secret.") || strings.Contains(r.Script, "secret-") {
		t.Errorf("gaps %q in:\n%s", r.Gaps, r.Script)
	}
	lab, output := play(t, r, `
		kafka-topics.sh --describe
		kafka-configs.sh --describe --all --entity-type brokers --entity-name 2
		lab expect group.billing.members == 3; lab expect group.billing.stable == 1; lab expect group.billing.coordinator == 3
		lab expect group.nightly.empty == 1; lab expect offset.nightly.audit-0.committed == 0
		lab powercut 2; lab powercut controller2; lab until partition.-orders-0.leader == 3`)
	wantIn(t, output, "Partition: 0 Leader: 2 Replicas: 2,3,1", "Partition: 1 Leader: 3 Replicas: 3,1,2", "cleanup.policy=compact,delete",
		" durability=safe", " log.retention.hours=5", " message.max.bytes=2000", " leader.replication.throttled.rate=5000")
	picture := lab.View(view.Window{})
	if got := fmt.Sprint(picture.Topics[0].Partitions[0].MinISR, picture.Topics[2].Partitions[0].MinISR, " ", picture.Groups[0].Protocol); got != "3 1 roundrobin" {
		t.Errorf("the minimum ISRs and the assignor are %s", got)
	}
}

func TestWhatALabCannotCopyIsNamedAndTheRestStillRuns(t *testing.T) {
	s := cluster(5, 1, 2, 3, 4, 5, 6, 7, 8, 101, 102, 103)
	s.Settings[2] = config.Layers{Static: config.Values{"durability": "kafka"}}.DescribeBroker()
	s.topic("far", ids{103, 1, 101}, ids{102, 103, 2}).Settings.Overrides = []proto.ConfigValue{{Name: "leader.replication.throttled.replicas", Value: "0:103"}}
	s.topic("huge", slices.Repeat([]ids{{1}}, mostPartitions)...)
	moving := &s.topic("moving", ids{4, 1}).Placement[0]
	moving.Adding, moving.Removing = ids{4}, ids{1}
	s.topic("uneven", ids{1, 2}, ids{3}).Settings = nil
	s.topic("wide", ids{103, 102, 101, 8, 7, 6, 5, 4, 3, 2, 1})
	s.group("both", 1, "far", "wide")
	s.group("crowd", 100, "far")
	s.group("elsewhere", 1, "huge")
	for _, l := range []words.Language{words.Chinese, words.English} {
		r := Write(l, s)
		if gaps := strings.Join(r.Gaps, "\n"); strings.Contains(gaps, "%!") || len(r.Gaps) != 12 {
			t.Errorf("%d gaps:\n%s", len(r.Gaps), gaps)
		} else if l == words.English {
			wantIn(t, gaps, "this cluster has 11", "101 → 9.", "has 5, and the copy has 3", "values of broker 1: durability.", "left out: huge.", "the fewest: uneven.",
				"afterwards: moving.", "could not be read: uneven.", "or none: crowd.", "of theirs: both.", "in the copy: elsewhere.", "left out: leader.replication.throttled.replicas.")
			_, output := play(t, r, "kafka-topics.sh --describe; lab expect group.both.members == 2")
			wantIn(t, output, "Replicas: 2,1,9", "Replicas: 3,4,2", "Topic: moving Partition: 0 Leader: 4 Replicas: 4 ", "ReplicationFactor: 9")
		}
	}
	s.topic(proto.OffsetsTopic, ids{1})
	s.Topic, s.Settings = "huge", nil
	r := Write(words.English, s)
	wantIn(t, strings.Join(r.Gaps, "\n"), "huge has only its first 4999", "No broker has told you its settings")
	if err := sim.Check(r.Script); err != nil || strings.Contains(r.Script, "=far") || !strings.Contains(r.Script, "--group=elsewhere") {
		t.Errorf("one topic's rehearsal (%v):\n%.2000s", err, r.Script)
	}
}

func TestAnyGroupNameArrivesWholeAndRunsNothing(t *testing.T) {
	pieces := rapid.SampledFrom([]string{"'", `"`, `\`, "\n", "\r", "\x00", "\xff", " ", "; lab kill 1", "$(x)", "`", "#", "--", "|", ">", "<b>", "‘", "—", "\u00a0", "订单", ",", "=", "^", "g"})
	rapid.Check(t, func(t *rapid.T) {
		name := strings.Join(rapid.SliceOfN(pieces, 1, 5).Draw(t, "pieces"), "")
		s := cluster(1, 1)
		s.topic(proto.OffsetsTopic, ids{1})
		s.topic("a", ids{1})
		s.topic("b", ids{1})
		s.group(name, rapid.IntRange(0, 1).Draw(t, "members"), "a", "b")
		lab, _ := play(t, Write(words.English, s), "lab expect events.fault_injected == 0")
		if groups := lab.View(view.Window{}).Groups; len(groups) != 1 || groups[0].Name != name {
			t.Fatalf("%q became %+v", name, groups)
		}
	})
}
