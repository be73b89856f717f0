package console

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/maxence-charriere/go-app/v10/pkg/app"

	lab "github.com/glasslog/glasslog/internal/app"
	"github.com/glasslog/glasslog/internal/app/words"
	"github.com/glasslog/glasslog/internal/core/proto"
	"github.com/glasslog/glasslog/internal/core/record"
	"github.com/glasslog/glasslog/internal/core/view"
	"github.com/glasslog/glasslog/server/internal/console/health"
	"github.com/glasslog/glasslog/server/internal/console/survey"
)

const (
	groupsOnStage  = 8
	membersOnStage = 24
	topicsToChoose = 500
	everyTopic     = "*" // no topic can have this name
)

// stageWidth is that inside a card, which the script has measured.
func (v *visit) stageWidth() int {
	const narrowest, usual, widest = 260, 860, 4000
	if cookie, err := v.request.Cookie("glasslog-width"); err == nil {
		if width, err := strconv.Atoi(cookie.Value); err == nil {
			return min(max(width, narrowest), widest)
		}
	}
	return usual
}

func (v *visit) clusterPage() error {
	c, only := v.cluster, v.query.Get("topic")
	if c.Topic(only) == nil {
		only = ""
	}
	picture := c.Picture(only)
	undrawn := max(0, len(picture.Groups)-groupsOnStage)
	picture.Groups = picture.Groups[:len(picture.Groups)-undrawn]
	for i := range picture.Groups {
		g := &picture.Groups[i]
		g.Members = g.Members[:min(len(g.Members), membersOnStage)]
	}
	if proto.IsInternalTopic(only) {
		v.query.Add("show", "internal")
	}
	stage := lab.NewRealStage(v.l, lab.RealPicture{Cluster: picture, Events: c.Events, Keys: c.EventKeys}, v.stageWidth(), v.query)
	open := stage.Open()
	v.surveyor.Detail(v.ctx(), c, open)
	stage.Detail(open)
	scene := stage.Stage() // which forgets the rulers that are no longer open
	setUp := stage.Query()
	if only != "" {
		setUp.Set("topic", only)
	}
	times := v.say(words.TimesInUTC)
	if slices.ContainsFunc(slices.Concat(c.Brokers, c.Controllers), func(n survey.Node) bool { return n.Older }) {
		times = v.say(words.OlderTellNothing)
	} else if c.Abridged {
		times = v.say(words.EventsAbridged, survey.EventsPerKind)
	}
	return v.draw(page{title: v.say(words.Cluster), class: "overview", address: withQuery(root, setUp)},
		app.H1().Class("unseen").Text(v.say(words.Cluster)),
		live("figures", v.figures(), v.topicTrouble()),
		columns([]app.UI{
			app.H2().Class("unseen").Text(v.say(words.Stage)),
			live("scene", scene, when(undrawn > 0, app.P().Body(link(address("groups"), v.say(words.MoreGroups, undrawn))))),
		}, []app.UI{
			v.topicChooser(),
			live("decisions", app.Section().Class("card", "inspectors").DataSet("open", "why").Body(
				app.Header().Body(app.H2().Text(v.say(words.Why)), app.Span().Class("identity").Text(times)), stage.Why())),
			live("brokers", card(v.say(words.BrokersTable), v.brokerTable())),
		}),
	)
}

func (v *visit) topicTrouble() app.UI {
	return when(v.cluster.Trouble != nil, app.P().Class("note", "failure").Text(v.say(words.NoBrokerTells, v.cluster.Trouble)))
}

// topicChooser is for a cluster with more than the stage can draw at once.
func (v *visit) topicChooser() app.UI {
	offers := []string{everyTopic, v.say(words.AllTopics)}
	for i, t := range v.cluster.Topics {
		if i < topicsToChoose || t.Name == v.query.Get("topic") {
			offers = append(offers, t.Name, t.Name)
		}
	}
	return when(len(v.cluster.Topics) > 1, asking("", v.field(words.OnStage, v.choice("topic", offers...)), v.submit("choose", words.Show)).Class("line"))
}

// tally counts a topic's partitions that are offline, and those of the rest that lack a replica.
func tally(c *survey.Cluster, t *survey.Topic) (offline, behind int) {
	for i, placed := range t.Placement {
		if !c.Led(&t.Partitions[i]) {
			offline++
		} else if health.Behind(placed) {
			behind++
		}
	}
	return offline, behind
}

func lagOf(c *survey.Cluster, g view.Group) (total record.Offset) {
	for _, commit := range g.Committed {
		lag, _ := c.Lag(commit)
		total += lag
	}
	return total
}

func (v *visit) figures() app.UI {
	c := v.cluster
	var serving, partitions, offline, behind int
	var lag record.Offset
	for _, broker := range c.Brokers {
		if broker.Serving && !broker.Fenced {
			serving++
		}
	}
	for i := range c.Topics {
		off, short := tally(c, &c.Topics[i])
		partitions, offline, behind = partitions+len(c.Topics[i].Partitions), offline+off, behind+short
	}
	for _, g := range c.Groups {
		lag += lagOf(c, g)
	}
	tile := func(id string, name words.Phrase, n int, tone words.Tone) app.UI {
		if c.Trouble != nil {
			return figure(id, v.say(name), "?", words.Plain)
		}
		return figure(id, v.say(name), words.Count(n), toneIf(n > 0, tone))
	}
	return app.Dl().Class("ledger").Body(
		figure("brokers", v.say(words.BrokersUp), fmt.Sprintf("%d/%d", serving, len(c.Brokers)), toneIf(serving < len(c.Brokers), words.Failure)),
		tile("partitions", words.PartitionCount, partitions, words.Plain),
		tile("offline", words.OfflineCount, offline, words.Failure),
		tile("behind", words.UnderReplicated, behind, words.Risk),
		tile("groups", words.ConsoleGroups, len(c.Coordinators), words.Plain),
		tile("lag", words.TotalLag, int(lag), words.Plain),
	)
}

func toneIf(condition bool, tone words.Tone) words.Tone {
	if condition {
		return tone
	}
	return words.Plain
}

func (v *visit) brokerTable() app.UI {
	led, held, stored := map[proto.NodeID]int{}, map[proto.NodeID]int{}, map[proto.NodeID]int64{}
	for _, t := range v.cluster.Topics {
		for _, p := range t.Partitions {
			led[p.Leader]++
			for _, r := range p.Replicas {
				held[r.Broker]++
				stored[r.Broker] += r.Bytes
			}
		}
	}
	t := &table{id: "brokers", name: v.say(words.BrokersTable), headings: words.BrokerColumns}
	for _, b := range v.cluster.Brokers {
		logs, disk := words.Size(stored[b.ID]), app.UI(remark(v.say(words.NotKnown)))
		if b.Silence != nil || b.Older {
			logs = "–"
		}
		if b.Silence != nil {
			disk = badge(words.Failure, v.l.State(view.Unreachable))
		} else if b.DiskBytes > 0 {
			free := v.say(words.DiskFree, words.Size(b.FreeBytes), 100*b.FreeBytes/b.DiskBytes)
			disk = app.Div().Class("disk", string(health.Disk(b))).Body(
				app.Progress().Attr("max", b.DiskBytes).Attr("value", b.DiskBytes-b.FreeBytes).Aria("hidden", true), app.Span().Text(free))
		}
		name := app.Div().Body(app.Text(v.say(words.Broker, b.ID)), when(b.Older, badge(words.Plain, v.say(words.OlderBuild))), remark(b.Address))
		t.add(name, words.Count(led[b.ID]), words.Count(held[b.ID]), logs, disk)
	}
	return v.table(t)
}
