package app

import (
	"slices"
	"strings"

	"github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/glasslog/glasslog/internal/app/words"
	"github.com/glasslog/glasslog/internal/core/view"
)

// tangle is the number of links above which they are drawn faintly.
const tangle = 16

// pair is two processes, in no direction.
type pair [2]string

func pairOf(a, b string) pair { return pair{min(a, b), max(a, b)} }

// between is the way from one process to another. Kafka's commands have no place on the map.
func (l layout) between(from, to string) (curve, bool) {
	a, hasA := l.boxes[from]
	b, hasB := l.boxes[to]
	if !hasA || !hasB || from == to {
		return curve{}, false
	}
	return l.route(a, b), true
}

// talkers lists the running processes that have business together: brokers with the active
// controller, followers with their leaders, and clients with the leaders of their topic.
func talkers(cluster view.Cluster) []pair {
	running := map[string]bool{}
	for _, p := range cluster.Processes {
		running[p.Name] = p.State == view.Running
	}
	var pairs []pair
	seen := map[pair]bool{}
	join := func(a, b string) {
		if p := pairOf(a, b); running[a] && running[b] && !seen[p] {
			seen[p], pairs = true, append(pairs, p)
		}
	}
	for _, p := range cluster.Processes {
		for _, other := range cluster.Processes {
			if p.Role == view.Broker && !p.Fenced && other.Active {
				join(p.Name, other.Name)
			}
		}
	}
	for _, topic := range cluster.Topics {
		for _, partition := range topic.Partitions {
			for _, replica := range partition.Replicas {
				join(brokerName(replica.Broker), brokerName(partition.Leader))
			}
			for _, p := range cluster.Processes {
				if p.Topic == topic.Name {
					join(p.Name, brokerName(partition.Leader))
				}
			}
		}
	}
	return pairs
}

// links draws a line for each pair with business, a message or a fault, and labels the faults.
func links(l words.Language, cluster view.Cluster, places layout) (lines, labels []app.UI) {
	var faulty []pair
	for _, fault := range cluster.Links {
		way, ok := places.between(fault.From, fault.To)
		if !ok || slices.Contains(faulty, pairOf(fault.From, fault.To)) {
			continue
		}
		faulty = append(faulty, pairOf(fault.From, fault.To))
		text := "+" + l.Duration(fault.DelayMs)
		if fault.Held {
			text = l.Say(words.Held)
		}
		middle := way.at(0.5)
		lines = append(lines, svg("path", "risk", "d", way))
		labels = append(labels, svg("text", "", "x", middle.x, "y", middle.y+14).Text(text))
	}
	pairs := talkers(cluster)
	for _, m := range cluster.Messages[:min(len(cluster.Messages), mostMessages)] {
		if p := pairOf(m.From, m.To); !slices.Contains(pairs, p) {
			pairs = append(pairs, p)
		}
	}
	for _, p := range pairs {
		if way, ok := places.between(p[0], p[1]); ok && !slices.Contains(faulty, p) {
			lines = append(lines, svg("path", only(len(pairs) > tangle, "faint"), "d", way))
		}
	}
	return lines, labels
}

// messages draws each message where simulated time has brought it. A held one waits halfway.
// Each is labelled if there is room.
func messages(l words.Language, cluster view.Cluster, places layout) []app.UI {
	var dots []app.UI
	var labelled []point
	for _, m := range cluster.Messages[:min(len(cluster.Messages), mostMessages)] {
		way, ok := places.between(m.From, m.To)
		if !ok {
			continue
		}
		progress := 0.5
		if !m.Held {
			progress = float64(m.Percent) / 100
		}
		at, radius := way.at(progress), 4
		if m.Records {
			radius = 6
		}
		class := only(m.Reply, "reply ") + only(m.Records, "records ") + only(m.Held, "held")
		dots = append(dots, svg("circle", class, "cx", at.x, "cy", at.y, "r", radius))
		if !slices.ContainsFunc(labelled, at.crowds) {
			labelled = append(labelled, at)
			label := strings.TrimPrefix(strings.TrimPrefix(m.API, "replica_"), "broker_") // its ends say as much
			if m.Reply {
				label = l.Say(words.Reply, label)
			}
			dots = append(dots, svg("text", "", "x", at.x, "y", at.y-8).Text(label))
		}
	}
	return dots
}
