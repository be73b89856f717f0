package app

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/glasslog/glasslog/internal/app/words"
	"github.com/glasslog/glasslog/internal/core/proto"
	"github.com/glasslog/glasslog/internal/core/view"
)

// mostMessages bounds the moving dots, which SVG draws slowly beyond a few hundred.
const mostMessages = 120

// clusterMap draws the processes, who talks to whom, and the messages on their way.
func clusterMap(l words.Language, cluster view.Cluster, width int) app.UI {
	places := arrange(cluster.Processes, width)
	var nodes []app.UI
	for _, process := range cluster.Processes {
		nodes = append(nodes, node(l, cluster, process, places.boxes[process.Name]))
	}
	lines, labels := links(l, cluster, places)
	return app.Section().Class("card", "cluster").Body(
		app.Header().Body(app.H3().Text(l.Say(words.Cluster)), span("label", l.Say(words.MessageKey))),
		svg("svg", "", "width", width, "height", places.height, "viewBox", fmt.Sprintf("0 0 %d %d", width, places.height)).Body(
			svg("g", "links").Body(lines...),
			svg("g", "nodes").Body(nodes...),
			svg("g", "messages", "aria-hidden", true).Body(messages(l, cluster, places)...),
			svg("g", "faults").Body(labels...),
		),
	)
}

func node(l words.Language, cluster view.Cluster, p view.Process, b box) app.UI {
	title, detail := p.Name, l.Say(words.Consumer)
	switch p.Role {
	case view.Broker:
		title, detail = l.Say(words.Broker, p.Name), duties(l, cluster, p.Name, b.width < widestNode)
	case view.Producer:
		detail = "acks=" + p.Acks
	case view.Controller:
		if p.Name == string(view.Controller) {
			title = l.Say(words.Controller)
		} else if p.Active {
			title += " ★"
		}
	case view.Consumer:
	}
	tone := words.Plain
	switch {
	case isDown(p.State):
		tone, title, detail = words.Failure, "✕ "+title, l.Say(words.Since, l.State(p.State), words.Clock(p.SinceMs))
		if b.width < widestNode {
			detail = l.State(p.State)
		}
	case p.State == view.Finished:
		detail += " ✓"
	case p.State != view.Running:
		tone, detail = words.Risk, l.State(p.State)
	case p.Isolated:
		tone, detail = words.Risk, l.Say(words.Isolated)
	case p.Fenced:
		tone, detail = words.Risk, l.Say(words.Fenced)
	}
	radius, letters := b.height/2, int(b.width-16)/6
	if p.Role == view.Broker {
		radius = 8
	}
	parts := []app.UI{
		svg("title", "").Text(title + ": " + l.State(p.State)),
		svg("rect", "", "x", b.x-b.width/2, "y", b.y-b.height/2, "width", b.width, "height", b.height, "rx", radius),
	}
	if p.Role == view.Controller {
		parts = append(parts, svg("text", "name", "x", b.x, "y", b.y+4).Text(title))
	} else {
		parts = append(parts,
			svg("text", "name", "x", b.x, "y", b.y-3).Text(shorten(title, letters*4/5)),
			svg("text", "detail", "x", b.x, "y", b.y+14).Text(shorten(detail, letters)))
	}
	return svg("g", string(p.Role)+" "+string(tone), "data-process", p.Name).Body(parts...)
}

func duties(l words.Language, cluster view.Cluster, broker string, brief bool) string {
	var led []string
	holds := false
	for _, topic := range cluster.Topics {
		for _, p := range topic.Partitions {
			if brokerName(p.Leader) == broker {
				led = append(led, p.String())
			}
			holds = holds || slices.ContainsFunc(p.Replicas, func(r view.Replica) bool { return brokerName(r.Broker) == broker })
		}
	}
	const longestName = 12
	switch {
	case len(led) == 1 && !brief && len(led[0]) <= longestName:
		return l.Say(words.LeadsOne, led[0])
	case len(led) > 1 && !brief:
		return l.Say(words.LeadsMany, len(led))
	case len(led) > 0:
		return l.Say(words.Leads, len(led))
	case holds:
		return l.Say(words.Follows)
	}
	return l.Say(words.NoReplicas)
}

func brokerName(id proto.NodeID) string { return strconv.Itoa(int(id)) }
