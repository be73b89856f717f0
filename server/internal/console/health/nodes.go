package health

import (
	"slices"
	"strings"

	"github.com/glasslog/glasslog/internal/app/words"
	"github.com/glasslog/glasslog/internal/core/config"
	"github.com/glasslog/glasslog/internal/core/disk"
	"github.com/glasslog/glasslog/internal/core/proto"
	"github.com/glasslog/glasslog/internal/core/view"
	"github.com/glasslog/glasslog/server/internal/console/survey"
	"github.com/glasslog/glasslog/server/internal/metrics"
)

// silence is why a node gave no answer, without its address once more.
func silence(n survey.Node) string {
	return strings.TrimPrefix(n.Silence.Error(), "dial tcp "+n.Address+": ")
}

func checkControllers(c *survey.Cluster, noQuorum, out *Risk) {
	for _, n := range c.Controllers {
		if n.Silence != nil {
			out.add("", "", n.ID, n.Address, silence(n))
		}
	}
	if !slices.ContainsFunc(c.Controllers, func(n survey.Node) bool { return n.Serving }) {
		noQuorum.add("", "", len(c.Controllers)-out.Count, len(c.Controllers))
	}
}

func checkBrokers(l words.Language, c *survey.Cluster, out *Risk) {
	for _, n := range c.Brokers {
		switch {
		case n.Silence != nil:
			out.add("", "", n.ID, n.Address, silence(n))
		case !n.Serving:
			out.add("", "", n.ID, n.Address, l.State(view.Starting))
		case n.Fenced:
			out.add("", "", n.ID, n.Address, l.Say(words.Fenced))
		}
	}
}

// Disk says how much a broker's free space should worry, by the lines that its log and alerts use.
func Disk(n survey.Node) words.Tone {
	state := metrics.State{Disk: disk.Space{Total: n.DiskBytes, Free: n.FreeBytes}, KeepsHeadroom: true}
	return [...]words.Tone{metrics.Roomy: words.Plain, metrics.Filling: words.Risk, metrics.Full: words.Failure}[state.Fill()]
}

func checkDisks(c *survey.Cluster, full, filling *Risk) {
	for _, n := range c.Brokers {
		if n.DiskBytes == 0 {
			full.Partial, filling.Partial = true, true
		}
		if risk := map[words.Tone]*Risk{words.Failure: full, words.Risk: filling}[Disk(n)]; risk != nil {
			risk.add("", "", n.ID, words.Size(n.FreeBytes), words.Size(n.DiskBytes))
		}
	}
	filling.Eclipsed = full.Count > 0
}

func checkCleanup(c *survey.Cluster, paused *Risk) {
	paused.Partial = c.Defaults == nil
	if setting := (proto.ConfigValue{Name: config.PauseSetting, Value: "true"}); slices.Contains(c.Defaults, setting) {
		paused.add("", "", setting.Name+"="+setting.Value)
	}
}

// checkLeaders compares only brokers that are in service, and ignores a difference of a few.
func checkLeaders(c *survey.Cluster, skew *Risk) {
	const leastDifference = 3
	led := map[proto.NodeID]int{}
	for _, t := range c.Topics {
		for _, p := range t.Partitions {
			if !proto.IsInternalTopic(t.Name) {
				led[p.Leader]++
			}
		}
	}
	serving := slices.DeleteFunc(slices.Clone(c.Brokers), func(n survey.Node) bool { return !n.Serving || n.Fenced })
	slices.SortStableFunc(serving, func(a, b survey.Node) int { return led[b.ID] - led[a.ID] })
	if len(serving) < 2 {
		return
	}
	if most, least := led[serving[0].ID], led[serving[len(serving)-1].ID]; most > 2*least && most-least >= leastDifference {
		for _, n := range serving {
			skew.add("", "", n.ID, words.Count(led[n.ID]))
		}
	}
}
