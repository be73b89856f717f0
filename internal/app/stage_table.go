package app

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/glasslog/glasslog/internal/app/words"
	"github.com/glasslog/glasslog/internal/core/record"
	"github.com/glasslog/glasslog/internal/core/view"
)

// stageTable is one table of the table view. The first cell of a row is its heading.
type stageTable struct {
	id, caption string
	headings    []string
	rows        []app.UI
}

func newStageTable(l words.Language, id, caption string, headings words.Phrase) *stageTable {
	return &stageTable{id: id, caption: caption, headings: strings.Split(l.Say(headings), "|")}
}

func (t *stageTable) add(heading app.UI, cells ...any) {
	row := []app.UI{app.Th().Scope("row").Body(heading)}
	for _, cell := range cells {
		row = append(row, app.Td().Text(cmp.Or(fmt.Sprint(cell), "–")))
	}
	t.rows = append(t.rows, app.Tr().Body(row...))
}

func (t *stageTable) draw() app.HTMLDiv {
	if len(t.rows) == 0 {
		return app.Div().Class("slot")
	}
	var headings []app.UI
	for _, heading := range t.headings {
		headings = append(headings, app.Th().Scope("col").Text(heading))
	}
	return app.Div().Class("stage-table").DataSet("table", t.id).TabIndex(0).Role("group").Aria("label", t.caption).Body(app.Table().Body(
		app.Caption().Text(t.caption), app.THead().Body(app.Tr().Body(headings...)), app.TBody().Body(t.rows...)))
}

// tables says in words what the map draws.
func (m clusterMap) tables() app.UI {
	l := m.l
	processes := newStageTable(l, "processes", l.Say(words.ProcessesTable), words.ProcessColumns)
	for _, p := range m.cluster.Processes {
		states := []string{l.State(p.State), only(p.Isolated, l.Say(words.Isolated)), only(p.Fenced, l.Say(words.Fenced)),
			only(p.Role == view.Broker && p.State == view.Running && lagging(m.cluster, p.Name), l.Say(words.Lagging))}
		name := control("aim", p.Name).ID("process-"+p.Name).Class("link").Attr("data-target", p.Name).Aria("expanded", p.Name == m.target.name)
		if m.live {
			processes.add(name.Text(processTitle(l, p)), p.Role, listOf(states), words.Clock(max(0, p.SinceMs)), m.duty(p, false))
		} else {
			processes.add(app.Text(processTitle(l, p)), p.Role, listOf(states), "", m.duty(p, false))
		}
	}
	links := newStageTable(l, "links", l.Say(words.LinksTable), words.LinkColumns)
	for _, f := range m.cluster.Links {
		links.add(app.Text(words.Process(f.From)), words.Process(f.To), listOf([]string{describeFault(l, f), f.API}))
	}
	messages := newStageTable(l, "messages", l.Say(words.MessagesTable), words.MessageColumns)
	for _, message := range m.inFlight() {
		name, progress := message.API, strconv.Itoa(message.Percent)+"%"
		if message.Reply {
			name = l.Say(words.Reply, name)
		}
		if message.Held {
			progress = l.Say(words.Held)
		}
		messages.add(app.Text(name), words.Process(message.From), words.Process(message.To), progress)
	}
	return app.Div().Class("stage-tables").Body(links.draw(), messages.draw(), processes.draw())
}

func listOf(items []string) string {
	return strings.Join(slices.DeleteFunc(items, func(item string) bool { return item == "" }), ", ")
}

func known(offset record.Offset) string {
	return only(offset >= 0, strconv.FormatInt(int64(offset), 10))
}

// logTables says in words what the tiles, rulers and groups draw.
func logTables(l words.Language, cluster view.Cluster, all, open []view.Partition, selected *view.RecordRef) app.UI {
	if len(all) == 0 {
		return app.P().Class("card", "vacant").Text(l.Say(words.NoTopics))
	}
	partitions := newStageTable(l, "partitions", l.Say(words.PartitionsTable), words.PartitionColumns)
	readers := newStageTable(l, "readers", l.Say(words.ReadersTable), words.ReaderColumns)
	for _, p := range all[:min(len(all), mostTiles)] {
		start, end := extent(p)
		leader := l.Say(words.NoLeader)
		if leaderOf(p) != nil {
			leader = brokerName(p.Leader)
		}
		name := control("open", p.String()).Class("link").Aria("pressed", isOpen(open, p.TopicPartition)).Text(p.String())
		figure := func(offset record.Offset) string { return only(!untold(p), known(offset)) }
		partitions.add(name, leader, p.LeaderEpoch, words.Set(p.ISR), p.MinISR, words.Set(p.ELR), figure(start), figure(end), figure(p.HighWatermark), figure(lastStable(p)))
		for _, s := range readersOf(cluster, p.TopicPartition) {
			_, lag := s.lag(p)
			readers.add(app.Text(s.name), p.String(), s.owner, known(s.position), known(s.committed), s.repeats(), known(lag))
		}
	}
	groups := newStageTable(l, "groups", l.Say(words.GroupsTable), words.GroupColumns)
	for _, g := range cluster.Groups {
		var members []string
		for _, m := range g.Members {
			members = append(members, m.ClientID+" ("+assignment(l, m.Partitions)+")")
		}
		groups.add(app.Text(g.Name), l.GroupState(g.State), g.Generation, g.Coordinator, groupLag(cluster, g), listOf(members))
	}
	tables := []app.UI{partitions.draw(), groups.draw(), readers.draw()}
	for _, p := range open {
		tables = append(tables, replicaTable(l, p).DataSet("partition", p.String()), recordTable(l, p, selected))
	}
	return app.Div().Class("card", "stage-tables").Body(append(tables,
		optional(len(all) > mostTiles, app.P().Class("label").Text(l.Say(words.MoreThanShown, len(all)-mostTiles))))...)
}

func replicaTable(l words.Language, p view.Partition) app.HTMLDiv {
	t := newStageTable(l, "replicas", l.Say(words.ReplicasTable, p.String()), words.ReplicaColumns)
	for _, r := range p.Replicas {
		var epochs []string
		for _, e := range r.Epochs {
			epochs = append(epochs, l.Say(words.EpochFrom, e.Epoch, e.Start))
		}
		note, _ := replicaNote(l, p, r)
		roles := []string{only(r.Broker == p.Leader, l.Say(words.Leader)), only(slices.Contains(p.ISR, r.Broker), "ISR"), only(slices.Contains(p.ELR, r.Broker), "ELR")}
		figure := func(offset record.Offset) string { return only(!r.Unknown, known(offset)) }
		t.add(app.Text(l.Say(words.Broker, r.Broker)), listOf(roles), figure(r.Start), figure(r.End), figure(r.HighWatermark), figure(r.Synced), listOf(epochs), note)
	}
	return t.draw()
}

// recordTable has a row for each record in the picture, with the brokers that hold a copy.
func recordTable(l words.Language, p view.Partition, selected *view.RecordRef) app.UI {
	t := newStageTable(l, "records", l.Say(words.RecordsTable, p.String()), words.RecordColumns)
	for offset := p.From; offset < p.Until; offset++ {
		var versions []view.Record
		holders := map[record.Epoch][]string{}
		for _, replica := range p.Replicas {
			if r := recordAt(replica, offset); r != nil {
				if holders[r.Epoch] == nil {
					versions = append(versions, *r)
				}
				holders[r.Epoch] = append(holders[r.Epoch], brokerName(replica.Broker))
			}
		}
		for _, r := range versions {
			name := control("pick", known(offset)).Class("link").Attr("data-broker", holders[r.Epoch][0]).
				Aria("pressed", selected != nil && selected.Matches(p.TopicPartition, r)).Text(known(offset))
			t.add(name, r.Epoch, quotedOrNull(r.Key, r.HasKey), quotedOrNull(r.Value, !r.Tombstone && !r.Marker), listOf(holders[r.Epoch]), recordRemarks(l, p, r))
		}
	}
	start, end := extent(p)
	var pages app.UI
	if p.From > start || p.Until < end {
		page := func(move string, label words.Phrase) app.UI {
			return control("move", move).Class("chip").Text(l.Say(label))
		}
		pages = app.Div().Class("moves").Body(page(toStart, words.ToLogStart), page(pageBack, words.EarlierOffsets), page(pageOn, words.LaterOffsets), page(toEnd, words.ToLogEnd))
	}
	return app.Div().DataSet("partition", p.String()).Body(t.draw(), pages)
}
