package console

import (
	"fmt"
	"math"
	"net/http"
	"strings"

	"github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/glasslog/glasslog/internal/app/words"
	"github.com/glasslog/glasslog/internal/core/proto"
	"github.com/glasslog/glasslog/internal/core/record"
	"github.com/glasslog/glasslog/internal/core/view"
)

// move is one partition's part in a reset. From is NoOffset if the group has no offset there.
type move struct {
	proto.TopicPartition
	from, to record.Offset
}

func (v *visit) askOfGroup(g view.Group) error {
	q := question{section: "groups", verb: v.query.Get("ask"), back: address("group", "group", g.Name)}
	switch {
	case len(g.Members) > 0:
		return &refusal{http.StatusConflict, v.say(words.GroupIsActive)}
	case q.verb == "delete":
		q.title, q.yes = v.say(words.AskToDeleteGroup, excerpt(g.Name)), words.DeleteIt
		return v.ask(q, app.P().Text(v.say(words.DeleteGroupMeans)))
	case q.verb != "reset":
		return v.invalid(words.NoSuchChange)
	}
	moves, err := v.plan(g)
	if err != nil {
		return err
	}
	// The answer carries the offsets themselves, so what is committed is what was shown.
	var plan strings.Builder
	var again, skipped record.Offset
	for _, m := range moves {
		fmt.Fprintf(&plan, "%s %d %d\n", m.Topic, m.Partition, m.to)
		if m.from != record.NoOffset {
			again, skipped = again+max(0, m.from-m.to), skipped+max(0, m.to-m.from)
		}
	}
	shown, pages := paged(v, moves)
	list := &table{id: "plan", name: v.say(words.ResetOffsets), headings: words.PlanColumns}
	for _, m := range shown {
		from, change := "–", "–"
		if m.from != record.NoOffset {
			if from, change = words.Count(m.from), words.Count(m.to-m.from); m.to > m.from {
				change = "+" + change
			}
		}
		list.add(m.String(), from, words.Count(m.to), change)
	}
	q.title, q.yes = v.say(words.AskToReset, excerpt(g.Name)), words.ResetOffsets
	return v.ask(q, hidden("plan", plan.String()), app.P().ID("effect").Text(v.say(words.ResetMeans, words.Count(again), words.Count(skipped))), v.table(list), pages)
}

// scope lists the partitions that a reset concerns.
func (v *visit) scope(g view.Group) (moves []move, err error) {
	committed := map[proto.TopicPartition]record.Offset{}
	for _, commit := range g.Committed {
		committed[commit.TopicPartition] = commit.Offset
		moves = append(moves, move{TopicPartition: commit.TopicPartition, from: commit.Offset})
	}
	if v.query.Get("topic") == everyTopic {
		if len(moves) == 0 {
			return nil, v.invalid(words.NoCommits)
		}
		return moves, nil
	}
	t, err := v.topic()
	if err != nil {
		return nil, err
	}
	moves = nil
	for _, p := range t.Partitions {
		from, has := committed[p.TopicPartition]
		if !has {
			from = record.NoOffset
		}
		moves = append(moves, move{TopicPartition: p.TopicPartition, from: from})
	}
	return moves, nil
}

func (v *visit) locate(moves []move, timestamp int64) ([]record.Offset, error) {
	queries := make([]proto.ListOffsetsPartition, len(moves))
	for i, m := range moves {
		queries[i] = proto.ListOffsetsPartition{TopicPartition: m.TopicPartition, Timestamp: timestamp}
	}
	offsets := make([]record.Offset, len(moves))
	for i, result := range v.surveyor.OffsetsAt(v.ctx(), v.cluster, queries) {
		if offsets[i] = result.Offset; result.Failed() {
			return nil, result.Err()
		}
	}
	return offsets, nil
}

// plan works a reset out as kafka-consumer-groups.sh does: no offset goes beyond its log's ends.
func (v *visit) plan(g view.Group) ([]move, error) {
	mode, text := v.query.Get("to"), strings.ReplaceAll(v.query.Get("value"), ",", "")
	var value int64
	var err error
	from := proto.EarliestTimestamp
	switch mode {
	case "earliest", "latest":
	case "offset":
		value, err = v.number(words.OffsetName, text, 0, math.MaxInt64)
	case "shift":
		value, err = v.number(words.ShiftBy, strings.Replace(text, "−", "-", 1), -math.MaxInt64, math.MaxInt64)
	case "time":
		from, err = v.moment(text)
	default:
		err = v.invalid(words.NoSuchChange)
	}
	if err != nil {
		return nil, err
	}
	moves, err := v.scope(g)
	if err != nil {
		return nil, err
	}
	// The ends come first, so that a record written during a search by time is not skipped.
	ends, err := v.locate(moves, proto.LatestTimestamp)
	if err != nil {
		return nil, err
	}
	starts, err := v.locate(moves, from)
	if err != nil {
		return nil, err
	}
	for i := range moves {
		m, wanted := &moves[i], starts[i]
		switch {
		case mode == "latest" || starts[i] == record.NoOffset:
			wanted = ends[i]
		case mode == "offset":
			wanted = record.Offset(value)
		case mode == "shift" && m.from == record.NoOffset:
			return nil, v.invalid(words.NothingToShift, m.TopicPartition)
		case mode == "shift":
			wanted = m.from + min(record.Offset(value), math.MaxInt64-m.from)
		}
		m.to = max(min(wanted, ends[i]), starts[i])
	}
	return moves, nil
}

func (v *visit) changeGroup() error {
	name := v.query.Get("group")
	switch v.form.Get("do") {
	case "delete":
		if err := v.surveyor.DeleteGroup(v.ctx(), v.cluster, name); err != nil {
			return err
		}
		return v.goTo("groups", "done", "group-deleted")
	case "reset":
		var commits []proto.Commit
		for line := range strings.Lines(v.form.Get("plan")) {
			var c proto.Commit
			if _, err := fmt.Sscan(line, &c.Topic, &c.Partition, &c.Offset); err != nil || c.Offset < 0 {
				return v.invalid(words.BadPlan)
			}
			commits = append(commits, c)
		}
		if len(commits) == 0 {
			return v.invalid(words.BadPlan)
		}
		if err := v.surveyor.Commit(v.ctx(), v.cluster, name, commits); err != nil {
			return err
		}
		return v.goTo("group", "group", name, "done", "reset")
	}
	return v.invalid(words.NoSuchChange)
}
