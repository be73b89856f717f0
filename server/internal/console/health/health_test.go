package health

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"testing"

	"github.com/glasslog/glasslog/internal/app/words"
	"github.com/glasslog/glasslog/internal/core/proto"
	"github.com/glasslog/glasslog/internal/core/view"
	"github.com/glasslog/glasslog/lessons"
	"github.com/glasslog/glasslog/server/internal/console/survey"
)

// sound is three nodes, a topic of nine partitions with 1,000 records each, and a group that is 100 behind in one.
func sound() *survey.Cluster {
	c := &survey.Cluster{AtMs: 1e12, Defaults: []proto.ConfigValue{}, Coordinators: map[string]proto.NodeID{"g": 1}}
	all := []proto.NodeID{1, 2, 3}
	for _, id := range all {
		node := proto.Node{ID: id, Address: "host"}
		c.Brokers = append(c.Brokers, survey.Node{Node: node, Serving: true, DiskBytes: 1000e6, FreeBytes: 200e6})
		c.Controllers = append(c.Controllers, survey.Node{Node: node, Serving: id == 1})
	}
	t := survey.Topic{Topic: view.Topic{Name: "t"}, Settings: &survey.Settings{MinISR: 2, RetentionMs: 1000, RetentionBytes: 10_000}}
	for i := range int32(9) {
		leader := all[i%3]
		t.Placement = append(t.Placement, proto.PartitionMetadata{Partition: i, Replicas: all, ISR: all})
		t.Partitions = append(t.Partitions, view.Partition{
			TopicPartition: proto.TopicPartition{Topic: "t", Partition: i}, Leader: leader, ISR: all, MinISR: 2, HighWatermark: 1000,
			Replicas: []view.Replica{{Broker: leader, End: 1000, Bytes: 10_000}},
		})
	}
	c.Topics = []survey.Topic{t}
	c.Groups = []view.Group{{Name: "g", Committed: []view.Position{{TopicPartition: t.Partitions[0].TopicPartition, Offset: 900}}}}
	return c
}

// youngFrom500 says of every log that its records are young from offset 500.
func youngFrom500(queries []proto.ListOffsetsPartition) []proto.ListOffsetsResult {
	return slices.Repeat([]proto.ListOffsetsResult{{Offset: 500}}, len(queries))
}

func TestEachRiskIsFoundAloneAndWordedInBothLanguages(t *testing.T) {
	shrink := func(t *survey.Topic, isr ...proto.NodeID) { t.Placement[0].ISR, t.Partitions[0].ISR = isr, isr }
	cases := []struct {
		danger words.Danger
		first  string
		cause  func(*survey.Cluster, *survey.Topic)
	}{
		{words.DangerNoQuorum, "3 of 3 controllers answer", func(c *survey.Cluster, _ *survey.Topic) { c.Controllers[0].Serving = false }},
		{words.DangerControllerOut, "Controller 2 at host: refused", func(c *survey.Cluster, _ *survey.Topic) { c.Controllers[1].Silence = errors.New("refused") }},
		{words.DangerBrokerOut, "Broker 3 at host: fenced", func(c *survey.Cluster, _ *survey.Topic) { c.Brokers[2].Fenced = true }},
		{words.DangerOffline, "t-0, on brokers {1, 2, 3}", func(_ *survey.Cluster, t *survey.Topic) { t.Partitions[0].Leader = proto.NoNode }},
		{words.DangerBelowMinISR, "t-0: ISR {1}, minimum 2", func(_ *survey.Cluster, t *survey.Topic) { shrink(t, 1) }},
		{words.DangerUnderReplicated, "t-0: ISR {1, 2} of {1, 2, 3}", func(_ *survey.Cluster, t *survey.Topic) { shrink(t, 1, 2) }},
		{words.DangerDiskFilling, "Broker 1: 200 MB free of 1.0 GB", func(c *survey.Cluster, _ *survey.Topic) { c.Brokers[0].FreeBytes = 200e6 - 1 }},
		{words.DangerDiskFilling, "Broker 1: 101 MB free of 1.0 GB", func(c *survey.Cluster, _ *survey.Topic) { c.Brokers[0].FreeBytes = 100e6 + 1<<20 }},
		{words.DangerDiskFull, "Broker 1: 101 MB free of 1.0 GB", func(c *survey.Cluster, _ *survey.Topic) { c.Brokers[0].FreeBytes = 100e6 + 1<<20 - 1 }},
		{words.DangerDiskFull, "Broker 1: 100 MB free of 1.0 GB", func(c *survey.Cluster, _ *survey.Topic) { c.Brokers[0].FreeBytes = 100e6 }},
		{words.DangerLagPast, "g in t-0, offsets gone: 1", func(_ *survey.Cluster, t *survey.Topic) { t.Partitions[0].Replicas[0].Start = 901 }},
		{words.DangerLagNear, "g in t-0: lag 501", func(c *survey.Cluster, _ *survey.Topic) { c.Groups[0].Committed[0].Offset = 499 }},
		{words.DangerLagNear, "g in t-0: lag 100", func(_ *survey.Cluster, t *survey.Topic) { t.Settings.RetentionBytes = 1250 }},
		{words.DangerOneReplica, "t", func(_ *survey.Cluster, t *survey.Topic) { t.Placement[4].Replicas = []proto.NodeID{2} }},
		{words.DangerMinISRAll, "t: 3 of 3", func(_ *survey.Cluster, t *survey.Topic) { t.Settings.MinISR = 3 }},
		{words.DangerUnclean, "t", func(_ *survey.Cluster, t *survey.Topic) { t.Settings.Unclean = true }},
		{words.DangerLeaderSkew, "Broker 1 leads 5", func(_ *survey.Cluster, t *survey.Topic) { t.Partitions[1].Leader, t.Partitions[2].Leader = 1, 1 }},
		{words.DangerKeySkew, "t-5 holds 27% of a topic of 9 partitions", func(_ *survey.Cluster, t *survey.Topic) { t.Partitions[5].HighWatermark = 3001 }},
		{words.DangerCleanupPaused, "log.cleanup.paused=true", func(c *survey.Cluster, _ *survey.Topic) {
			c.Defaults = []proto.ConfigValue{{Name: "log.cleanup.paused", Value: "true"}}
		}},
	}
	tried := map[words.Danger]bool{}
	for _, c := range cases {
		cluster := sound()
		c.cause(cluster, &cluster.Topics[0])
		var found []string
		for _, risk := range Check(words.English, cluster, youngFrom500) {
			if risk.Count > 0 {
				found = append(found, fmt.Sprint(risk.Danger == c.danger, " ", words.English.Say(risk.Case, risk.Cases[0].Args...)))
				if chinese := words.Chinese.Say(risk.Case, risk.Cases[0].Args...); strings.Contains(chinese, "%!") {
					t.Errorf("badly worded: %s", chinese)
				}
			}
		}
		if tried[c.danger] = true; !slices.Equal(found, []string{"true " + c.first}) {
			t.Errorf("%s: found %q, want only %q", words.English.Say(c.danger.Title), found, c.first)
		}
	}
	for _, risk := range Check(words.English, sound(), youngFrom500) {
		var err error
		if risk.Danger != words.DangerNoQuorum && risk.Danger != words.DangerControllerOut {
			_, err = fs.Stat(lessons.Files, risk.Lesson+"/lesson.yaml")
		}
		if risk.Count > 0 || risk.Partial || risk.Eclipsed || !tried[risk.Danger] || err != nil {
			t.Errorf("in a sound cluster: %+v; tried: %v; its lesson: %v", risk, tried[risk.Danger], err)
		}
	}
}

func TestWhatWasNotToldDoesNotPass(t *testing.T) {
	c := sound()
	c.Brokers[0].DiskBytes, c.Topics[0].Settings = 0, nil
	var partial []words.Danger
	for _, risk := range Check(words.English, c, youngFrom500) {
		if risk.Partial {
			partial = append(partial, risk.Danger)
		}
	}
	want := []words.Danger{words.DangerBelowMinISR, words.DangerDiskFull, words.DangerDiskFilling, words.DangerLagNear, words.DangerMinISRAll, words.DangerUnclean}
	if !slices.Equal(partial, want) {
		t.Errorf("not checked in full: %v", partial)
	}
}
