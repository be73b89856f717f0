package app

import (
	"math"
	"slices"
	"strings"

	"github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/glasslog/glasslog/internal/app/words"
	"github.com/glasslog/glasslog/internal/core/view"
)

// mostMessages bounds the moving dots, which SVG draws slowly beyond a few hundred.
const mostMessages = 120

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
	return route(a, b), true
}

// talkers lists the running processes that have business together: brokers with the active
// controller, followers with their leaders, and clients with the leaders of their topic.
func talkers(cluster view.Cluster, topics []view.Topic, wanted func(client string) bool) []pair {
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
			if other.Active && p.Name != other.Name && !isClient(p) && !p.Fenced {
				join(p.Name, other.Name)
			}
		}
	}
	for _, topic := range topics {
		for _, partition := range topic.Partitions {
			for _, replica := range partition.Replicas {
				join(brokerName(replica.Broker), brokerName(partition.Leader))
			}
			for _, p := range cluster.Processes {
				if p.Topic == topic.Name && wanted(p.Name) {
					join(p.Name, brokerName(partition.Leader))
				}
			}
		}
	}
	return pairs
}

// links draws a line for each pair with business or a fault. Of many clients, only the target has its lines.
func (m clusterMap) links() (lines []app.UI) {
	aimed := pairOf(m.target.name, m.target.peer)
	var drawn []pair
	line := func(p pair, class string) {
		way, ok := m.places.between(p[0], p[1])
		if !ok || slices.Contains(drawn, p) {
			return
		}
		drawn = append(drawn, p)
		path := way.String()
		link := svg("g", class+only(p == aimed, " aimed")).Body(svg("path", "reach", "d", path), svg("path", "", "d", path))
		if m.live {
			link.Attr("data-do", "aim").Attr("data-on", p[0]+" "+p[1])
		}
		lines = append(lines, link)
	}
	for _, fault := range m.cluster.Links {
		line(pairOf(fault.From, fault.To), "risk")
	}
	pairs := talkers(m.cluster, m.topics, func(client string) bool { return !m.places.crowded || client == m.target.name })
	for _, p := range pairs {
		line(p, only(len(pairs) > tangle && !slices.Contains(p[:], m.target.name), "faint"))
	}
	line(aimed, "")
	slices.Reverse(lines) // faults lie on top
	return lines
}

func (m clusterMap) faultLabels() (labels []app.UI) {
	var labelled []point
	for _, fault := range m.cluster.Links {
		p := pairOf(fault.From, fault.To)
		if way, ok := m.places.between(p[0], p[1]); ok && !slices.ContainsFunc(labelled, way.at(0.5).crowds) {
			middle := way.at(0.5) // a held message waits there, so the label goes below
			labelled = append(labelled, middle)
			labels = append(labels, svg("text", "", "x", int(middle.x), "y", int(middle.y)+16).Text(describeFault(m.l, fault)))
		}
	}
	return labels
}

func describeFault(l words.Language, fault view.LinkFault) string {
	if fault.Held {
		return l.Say(words.Held)
	}
	return "+" + l.Duration(fault.DelayMs)
}

// heartbeatAPIs are those that a cluster calls all the time, whatever happens.
var heartbeatAPIs = []string{"broker_heartbeat", "heartbeat", "fetch_metadata", "raft"}

// inFlight is the messages to show. A heartbeat is among them on request, or if a fault has it.
func (m clusterMap) inFlight() []view.Message {
	var shown []view.Message
	for _, message := range m.cluster.Messages {
		faulty := func(f view.LinkFault) bool { return f.From == message.From && f.To == message.To }
		if m.heartbeats || !slices.Contains(heartbeatAPIs, message.API) || slices.ContainsFunc(m.cluster.Links, faulty) {
			if shown = append(shown, message); len(shown) == mostMessages {
				break
			}
		}
	}
	return shown
}

// messages draws each message where simulated time has brought it. A held one waits halfway,
// as all do under reduced motion. Each is labelled if there is room.
func (m clusterMap) messages() []app.UI {
	var dots, labels []app.UI
	var labelled []box
	for _, message := range m.inFlight() {
		way, ok := m.places.between(message.From, message.To)
		if !ok {
			continue
		}
		progress := 0.5
		if !message.Held && !m.still {
			progress = float64(message.Percent) / 100
		}
		at, radius := way.at(progress), 4
		if message.Records {
			radius = 6
		}
		class := only(message.Reply, "reply ") + only(message.Records, "records ") + only(message.Held, "held")
		dots = append(dots, svg("circle", class, "cx", int(at.x), "cy", int(at.y), "r", radius))
		label := strings.TrimPrefix(strings.TrimPrefix(message.API, "replica_"), "broker_") // its ends say as much
		if message.Reply {
			label = m.l.Say(words.Reply, label)
		}
		if room := labelBox(point{at.x, at.y - 12}, label); !slices.ContainsFunc(labelled, room.overlaps) && m.places.free(room) {
			labelled = append(labelled, room)
			labels = append(labels, svg("text", "", "x", int(at.x), "y", int(at.y)-8).Text(label))
		}
	}
	return []app.UI{svg("g", "").Body(dots...), svg("g", "").Body(labels...)}
}

// flows marks the links that have just carried records, with an arrowhead for their direction.
func (m clusterMap) flows() []app.UI {
	var lines, heads strings.Builder
	for _, flow := range m.cluster.Flows {
		way, ok := m.places.between(flow.From, flow.To)
		hidden := m.places.crowded && m.target.name != flow.From && m.target.name != flow.To &&
			min(m.places.boxes[flow.From].height, m.places.boxes[flow.To].height) < nodeHeight
		if ok && !hidden {
			lines.WriteString(way.String())
			heads.WriteString(way.arrowhead(0.7))
		}
	}
	if lines.Len() == 0 {
		return nil
	}
	return []app.UI{svg("path", "", "d", lines.String()), svg("path", "heads", "d", heads.String())}
}

// labelBox is the room that a label takes around a point.
func labelBox(at point, label string) box {
	const letter, line = 6.2, 14
	return box{point: at, width: letter * float64(columns(label)), height: line}
}

func (b box) overlaps(other box) bool {
	return math.Abs(b.x-other.x) < (b.width+other.width)/2 && math.Abs(b.y-other.y) < (b.height+other.height)/2
}

// free reports whether a label would lie inside the map and clear of every node.
func (l layout) free(label box) bool {
	for _, b := range l.boxes {
		if label.overlaps(b) {
			return false
		}
	}
	return label.x >= label.width/2 && label.x+label.width/2 <= float64(l.width)
}
