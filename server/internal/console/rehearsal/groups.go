package rehearsal

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/glasslog/glasslog/internal/app/words"
	"github.com/glasslog/glasslog/internal/core/config"
	"github.com/glasslog/glasslog/internal/core/proto"
	"github.com/glasslog/glasslog/internal/core/view"
	"github.com/glasslog/glasslog/server/internal/console/survey"
)

const strategy = "partition.assignment.strategy"

// groups starts as many consumers as each group has. One without any gets only its offsets.
func (w *writer) groups() {
	room, started := mostConsumers, 0
	var cut, unjoinable, split []string
	omitted := maps.Clone(w.Cluster.Coordinators)
	for _, g := range w.Cluster.Groups {
		topics := slices.DeleteFunc(survey.TopicsOf(g), func(topic string) bool { return !w.copied[topic] })
		if len(topics) > 0 || w.Topic != "" {
			delete(omitted, g.Name)
		}
		padded := g.Name != strings.TrimSpace(g.Name) // a consumer trims its group.id
		short, read := false, 0
		for _, topic := range topics {
			wanted := membersReading(g, topic, len(topics) == 1)
			members := min(wanted, room)
			if padded {
				members = 0
			}
			if short, room = short || members < wanted, room-members; members == 0 {
				continue
			}
			read, started = read+1, started+1
			w.run(append([]string{"lab", "consume", "c" + strconv.Itoa(started), "--topic=" + topic, "--group=" + g.Name, "--members", strconv.Itoa(members)}, assignor(g)...)...)
		}
		if read == 0 && len(topics) > 0 {
			command := []string{"kafka-consumer-groups.sh", "--reset-offsets", "--to-earliest", "--execute", "--group=" + g.Name}
			for _, topic := range topics {
				command = append(command, "--topic="+topic)
			}
			w.runQuietly(command...)
		}
		if short && padded {
			unjoinable = append(unjoinable, strconv.Quote(g.Name))
		} else if short {
			cut = append(cut, g.Name)
		}
		if read > 1 {
			split = append(split, g.Name)
		}
	}
	if started > 0 {
		w.run("lab", "wait", "10s") // for the groups to form
	}
	w.gapOf(words.GapMembers, cut, mostConsumers)
	w.gapOf(words.GapPadded, unjoinable)
	w.gapOf(words.GapManyTopics, split)
	w.gapOf(words.GapGroups, slices.Sorted(maps.Keys(omitted)))
}

// membersReading counts those with a partition of the topic and, if it is the only one, the idle too.
func membersReading(g view.Group, topic string, only bool) (members int) {
	for _, m := range g.Members {
		if only && len(m.Partitions) == 0 || slices.ContainsFunc(m.Partitions, func(tp proto.TopicPartition) bool { return tp.Topic == topic }) {
			members++
		}
	}
	return members
}

func assignor(g view.Group) []string {
	if setting, err := config.Find(config.ConsumerScope, strategy); err == nil && slices.Contains(setting.Choices, g.Protocol) {
		return []string{"--config", strategy + "=" + g.Protocol}
	}
	return nil
}
