// Package rehearsal writes a live cluster's shape as a lab script.
//
// The script has brokers, topics, placement, settings and groups. It has no record, address,
// client's name or setting of free text, so it can be passed on. Whatever a lab cannot copy is
// named as a gap, and never dropped in silence.
package rehearsal

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/glasslog/glasslog/internal/app/words"
	"github.com/glasslog/glasslog/internal/core/proto"
	"github.com/glasslog/glasslog/internal/core/sim/script"
	"github.com/glasslog/glasslog/server/internal/console/survey"
)

const (
	mostBrokers = 9
	// mostPartitions is about what a browser's tab can hold.
	mostPartitions = 5000
	// mostConsumers leaves room among a lab's 64 clients for the operator's own.
	mostConsumers = 48
	// mostNames bounds a list in a gap.
	mostNames = 10
)

// Source is what a rehearsal is made of.
type Source struct {
	Cluster *survey.Cluster
	// Settings has those of each broker that told them.
	Settings map[proto.NodeID][]proto.ConfigEntry
	// Topic, if set, leaves the other topics out, but for the internal ones.
	Topic string
}

// Rehearsal is a script, and how it differs from the cluster.
type Rehearsal struct {
	Script string
	Gaps   []string
}

type writer struct {
	Source
	l        words.Language
	commands strings.Builder
	gaps     []string
	place    map[proto.NodeID]int // a broker's among all, from 0
	brokers  int
	copied   map[string]bool // topics
	leftOut  []string        // settings
}

// Write makes the script. It ends by printing its gaps, in that language.
func Write(l words.Language, source Source) Rehearsal {
	w := &writer{Source: source, l: l, place: map[proto.NodeID]int{}, copied: map[string]bool{}}
	w.cluster()
	w.topics()
	w.groups()
	slices.Sort(w.leftOut)
	w.gapOf(words.GapSettings, slices.Compact(w.leftOut))
	for _, note := range append([]string{l.Say(words.AlwaysDiffers)}, w.gaps...) {
		w.run("echo", note)
	}
	return Rehearsal{Script: w.commands.String(), Gaps: w.gaps}
}

// run adds a command. A name goes in as --flag=NAME, lest it be taken for a flag.
func (w *writer) run(args ...string) {
	w.commands.WriteString(script.Pipeline{Commands: []script.Command{{Args: args}}}.String())
}

// runQuietly is for a command that prints a line for each partition.
func (w *writer) runQuietly(args ...string) {
	w.commands.WriteString(script.Pipeline{Commands: []script.Command{{Args: args, Output: "/dev/null"}}}.String())
}

func (w *writer) gap(p words.Phrase, args ...any) { w.gaps = append(w.gaps, w.l.Say(p, args...)) }

// gapOf adds a gap that ends with some names, if there are any.
func (w *writer) gapOf(p words.Phrase, names []string, args ...any) {
	if len(names) == 0 {
		return
	}
	var shown []string
	for _, name := range names[:min(len(names), mostNames)] {
		shown = append(shown, fmt.Sprintf("%.100s", name))
	}
	if more := len(names) - len(shown); more > 0 {
		shown = append(shown, w.l.Say(words.MoreCases, words.Count(more)))
	}
	w.gap(p, append(args, strings.Join(shown, ", "))...)
}

func (w *writer) cluster() {
	var ids []proto.NodeID
	for _, broker := range w.Cluster.Brokers {
		ids = append(ids, broker.ID)
	}
	var renamed []string
	for i, id := range ids {
		if w.place[id] = i; i < mostBrokers && int(id) != i+1 {
			renamed = append(renamed, fmt.Sprintf("%d → %d", id, i+1))
		}
	}
	if w.brokers = max(1, min(len(ids), mostBrokers)); len(ids) > mostBrokers {
		w.gap(words.GapBrokers, mostBrokers, len(ids))
	}
	w.gapOf(words.GapIDs, renamed)

	controllers := 1
	if len(w.Cluster.Controllers) >= 3 {
		controllers = 3
	}
	if controllers != len(w.Cluster.Controllers) {
		w.gap(words.GapControllers, len(w.Cluster.Controllers), controllers)
	}
	w.run(append([]string{"lab", "cluster", "--brokers", strconv.Itoa(w.brokers), "--controllers", strconv.Itoa(controllers)}, w.startUp()...)...)
	for _, id := range ids[:min(len(ids), mostBrokers)] {
		w.overrides(id)
	}
}

func (w *writer) topics() {
	room := mostPartitions
	var omitted, uneven, moving, unread []string
	// The internal topics come first, as they decide which broker coordinates each group.
	var internal, others []survey.Topic
	for _, t := range w.Cluster.Topics {
		if proto.IsInternalTopic(t.Name) {
			internal = append(internal, t)
		} else if w.Topic == "" || t.Name == w.Topic {
			others = append(others, t)
		}
	}
	for _, t := range append(internal, others...) {
		placement := t.Placement
		switch {
		case len(placement) > room && t.Name == w.Topic && room > 0:
			placement = placement[:room]
			w.gap(words.GapCutTopic, mostPartitions, t.Name, room)
		case len(placement) > room:
			omitted = append(omitted, t.Name)
			continue
		}
		room, w.copied[t.Name] = room-len(placement), true
		assignment, even := w.assignment(placement)
		if !even {
			uneven = append(uneven, t.Name)
		}
		if slices.ContainsFunc(placement, func(p proto.PartitionMetadata) bool { return len(p.Adding)+len(p.Removing) > 0 }) {
			moving = append(moving, t.Name)
		}
		if t.Settings == nil {
			unread = append(unread, t.Name)
		}
		w.run(append([]string{"kafka-topics.sh", "--create", "--topic=" + t.Name, "--replica-assignment", assignment}, w.topicSettings(t)...)...)
	}
	w.gapOf(words.GapPartitions, omitted, mostPartitions)
	w.gapOf(words.GapUneven, uneven)
	w.gapOf(words.GapMoving, moving)
	w.gapOf(words.GapTopicSetup, unread)
}

// assignment gives a topic's placement in the lab's ids, and whether every replica is in it.
func (w *writer) assignment(placement []proto.PartitionMetadata) (text string, even bool) {
	lists, fewest, most := make([][]proto.NodeID, len(placement)), w.brokers, 0
	for i, p := range placement {
		lists[i] = slices.DeleteFunc(slices.Clone(p.Replicas), func(id proto.NodeID) bool { return slices.Contains(p.Removing, id) })
		fewest, most = min(fewest, len(lists[i])), max(most, min(w.brokers, len(lists[i])))
	}
	partitions := make([]string, len(lists))
	for i, list := range lists {
		list = list[:fewest]
		var taken []string
		for _, id := range list {
			if at, known := w.place[id]; known && at < w.brokers {
				taken = append(taken, strconv.Itoa(at+1))
			} else {
				taken = append(taken, "")
			}
		}
		// A replica on a broker that the lab lacks goes to one that does not have the partition yet.
		for next := i; slices.Contains(taken, ""); next++ {
			if name := strconv.Itoa(next%w.brokers + 1); !slices.Contains(taken, name) {
				taken[slices.Index(taken, "")] = name
			}
		}
		partitions[i] = strings.Join(taken, ":")
	}
	return strings.Join(partitions, ","), fewest == most
}
