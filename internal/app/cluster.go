package app

import (
	"slices"
	"strconv"

	"github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/glasslog/glasslog/internal/app/words"
	"github.com/glasslog/glasslog/internal/core/proto"
	"github.com/glasslog/glasslog/internal/core/view"
)

// clusterMap draws the processes, who talks to whom, and the messages on their way.
type clusterMap struct {
	l          words.Language
	cluster    view.Cluster
	topics     []view.Topic // those on show
	places     layout
	live       bool // it has controls
	heartbeats bool
	still      bool // messages do not travel
	target     target
}

// frame adds what moves in every frame. Flows pass under the nodes, whose names they would cross.
func (m clusterMap) frame(wiring, nodes app.UI) app.UI {
	return svg("svg", "", "width", m.places.width, "height", m.places.height).Body(
		wiring,
		svg("g", "flows", "aria-hidden", true).Body(m.flows()...),
		nodes,
		svg("g", "messages", "aria-hidden", true).Body(m.messages()...),
	)
}

func (m clusterMap) wiring() app.UI {
	return svg("g", "links", "aria-hidden", true).Body(m.links()...)
}

func (m clusterMap) nodes() app.UI {
	_, aimed := processNamed(m.cluster, m.target.name)
	nodes := make([]app.UI, len(m.cluster.Processes))
	for i, p := range m.cluster.Processes {
		nodes[i] = m.node(p, p.Name == m.target.name || !aimed && i == 0)
	}
	return svg("g", "").Body(
		svg("g", "nodes").Body(nodes...),
		svg("g", "faults").Body(m.faultLabels()...),
	)
}

// condition is how a process looks. Each has its own outline, sign and words.
type condition struct {
	class, sign, detail string
}

func (m clusterMap) conditionOf(p view.Process, brief bool) condition {
	l := m.l
	switch {
	case isDown(p.State) && (brief || p.State == view.Unreachable):
		return condition{"failure", "✕ ", l.State(p.State)}
	case isDown(p.State):
		return condition{"failure", "✕ ", l.Say(words.Since, l.State(p.State), words.Clock(p.SinceMs))}
	case p.State == view.Frozen:
		return condition{"frozen", "‖ ", l.State(p.State)}
	case p.State == view.Finished:
		return condition{"plain", "■ ", m.duty(p, brief)}
	case p.Isolated:
		return condition{"risk isolated", "⊘ ", l.Say(words.Isolated)}
	case p.State != view.Running:
		return condition{"risk", "", l.State(p.State)}
	case p.Fenced:
		return condition{"risk", "! ", l.Say(words.Fenced)}
	case p.Role == view.Broker && lagging(m.cluster, p.Name):
		return condition{"lagging", "◔ ", l.Say(words.Lagging)}
	}
	return condition{"plain", "", m.duty(p, brief)}
}

// lagging reports whether a broker has a replica that is out of the ISR and behind the leader.
func lagging(cluster view.Cluster, broker string) bool {
	for _, topic := range cluster.Topics {
		for _, p := range topic.Partitions {
			if len(p.ISR) == len(p.Replicas) || p.Leader == proto.NoNode {
				continue
			}
			if slices.ContainsFunc(p.Replicas, func(r view.Replica) bool { return brokerName(r.Broker) == broker && !slices.Contains(p.ISR, r.Broker) }) {
				return true
			}
		}
	}
	return false
}

func processTitle(l words.Language, p view.Process) string {
	switch {
	case p.Role == view.Broker:
		return l.Say(words.Broker, p.Name)
	case p.Name == string(view.Controller):
		return l.Say(words.Controller)
	}
	return p.Name
}

func isClient(p view.Process) bool { return p.Role == view.Producer || p.Role == view.Consumer }

// node draws a process. One node is the map's stop for the Tab key, and arrows reach the others.
func (m clusterMap) node(p view.Process, tabStop bool) app.UI {
	b := m.places.boxes[p.Name]
	c := m.conditionOf(p, b.width < wordyNode)
	title := processTitle(m.l, p)
	label := title + ": " + c.detail
	if p.Active && m.places.controllers > 1 && c.sign == "" {
		c.sign = "★ "
	}
	x, y, width, height := int(b.x), int(b.y), int(b.width), int(b.height)
	radius, letters := height/2, (width-10)/6
	if p.Role == view.Broker {
		radius = 8
	}
	outline := func(class string, out int) app.UI {
		return svg("rect", class, "x", x-width/2-out, "y", y-height/2-out, "width", width+2*out, "height", height+2*out, "rx", radius+out)
	}
	parts := []app.UI{svg("title", "").Text(label), outline("body", 0)}
	if p.Isolated {
		parts = append(parts, outline("moat", 3))
	}
	if height < nodeHeight {
		parts = append(parts, svg("text", "name small", "x", x, "y", y+4).Text(c.sign+shorten(title, letters-len([]rune(c.sign)))))
	} else {
		parts = append(parts,
			svg("text", "name", "x", x, "y", y-2).Text(c.sign+shorten(title, letters*5/6-len([]rune(c.sign)))),
			svg("text", "detail", "x", x, "y", y+13).Text(shorten(c.detail, letters)))
	}
	node := svg("g", string(p.Role)+" "+c.class, "data-process", p.Name).Body(parts...)
	if !m.live {
		return node.Role("img")
	}
	stop := -1
	if tabStop {
		stop = 0
	}
	return node.ID("process-"+p.Name).Role("button").Attr("tabindex", stop).Aria("expanded", p.Name == m.target.name).
		Attr("data-do", "aim").Attr("data-on", p.Name).Attr("data-target", p.Name)
}

// duty is what a healthy process does.
func (m clusterMap) duty(p view.Process, brief bool) string {
	switch {
	case p.Role == view.Broker:
		return m.duties(p.Name, brief)
	case p.Role == view.Producer:
		return "acks=" + p.Acks
	case p.Active:
		return m.l.Say(words.ActiveController)
	case p.Role == view.Controller:
		return m.l.Say(words.StandbyController)
	case p.Group != "":
		return m.l.Say(words.InGroup, p.Group)
	}
	return m.l.Say(words.Consumer)
}

func (m clusterMap) duties(broker string, brief bool) string {
	id, _ := strconv.Atoi(broker)
	var last proto.TopicPartition
	led, holds := 0, false
	for _, topic := range m.topics {
		for _, p := range topic.Partitions {
			if int(p.Leader) == id {
				led, last = led+1, p.TopicPartition
			}
			holds = holds || slices.ContainsFunc(p.Replicas, func(r view.Replica) bool { return int(r.Broker) == id })
		}
	}
	const longestName = 12
	switch {
	case led == 1 && !brief && len(last.String()) <= longestName:
		return m.l.Say(words.LeadsOne, last.String())
	case led > 1 && !brief:
		return m.l.Say(words.LeadsMany, led)
	case led > 0:
		return m.l.Say(words.Leads, led)
	case holds:
		return m.l.Say(words.Follows)
	}
	return m.l.Say(words.NoReplicas)
}

func brokerName(id proto.NodeID) string { return strconv.Itoa(int(id)) }
