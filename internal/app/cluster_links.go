package app

import (
	"slices"
	"strings"

	"github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/glasslog/glasslog/internal/app/words"
	"github.com/glasslog/glasslog/internal/core/view"
)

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

// links draws a line for each pair that talks or has a fault between it, and labels the faults.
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
	for _, p := range talkers(cluster) {
		if way, ok := places.between(p[0], p[1]); ok && !slices.Contains(faulty, p) {
			lines = append(lines, svg("path", "", "d", way))
		}
	}
	return lines, labels
}

// messages draws each message where simulated time has brought it. A held one waits halfway.
// The first on a link gives it a label.
func messages(l words.Language, cluster view.Cluster, places layout) []app.UI {
	var dots []app.UI
	labelled := map[pair]bool{}
	for _, m := range cluster.Messages[:min(len(cluster.Messages), mostMessages)] {
		way, ok := places.between(m.From, m.To)
		if !ok {
			continue
		}
		progress := 0.5
		if !m.Held {
			// Times are whole milliseconds, so the middle of each is the best guess.
			progress = min(1, (float64(cluster.AtMs-m.SentMs)+0.5)/float64(m.ArrivesMs-m.SentMs+1))
		}
		at, radius := way.at(progress), 4
		if m.Records {
			radius = 6
		}
		class := only(m.Reply, "reply ") + only(m.Records, "records ") + only(m.Held, "held")
		dots = append(dots, svg("circle", class, "cx", at.x, "cy", at.y, "r", radius))
		if link := pairOf(m.From, m.To); !labelled[link] {
			labelled[link] = true
			label := strings.TrimPrefix(strings.TrimPrefix(m.API, "replica_"), "broker_") // its ends say as much
			if m.Reply {
				label = l.Say(words.Reply, label)
			}
			dots = append(dots, svg("text", "", "x", at.x, "y", at.y-8).Text(label))
		}
	}
	return dots
}
