package console

import (
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/glasslog/glasslog/internal/app/words"
	"github.com/glasslog/glasslog/internal/core/proto"
	"github.com/glasslog/glasslog/internal/core/record"
	"github.com/glasslog/glasslog/internal/core/view"
	"github.com/glasslog/glasslog/server/internal/auth"
	"github.com/glasslog/glasslog/server/internal/console/survey"
)

const timestampLayout = "2006-01-02 15:04:05.000"

func timestamp(ms int64) string {
	if ms < 0 {
		return "–"
	}
	return time.UnixMilli(ms).UTC().Format(timestampLayout)
}

func (v *visit) recordsPage() error {
	t, err := v.topic()
	if err != nil {
		return err
	}
	var list app.UI
	if search, err := v.search(t); err != nil {
		v.complain(err)
	} else {
		list = v.recordList(t, search)
	}
	var producer app.UI = remark(v.say(words.OnlyLooking))
	if !proto.IsInternalTopic(t.Name) && v.principal.Can(auth.Write, auth.Topic, t.Name) {
		producer = v.produceForm(t)
	}
	return v.draw(page{title: v.say(words.RecordsTab) + " · " + t.Name, section: "topics"},
		v.topicHeading(t, "records"),
		columns([]app.UI{v.searchForm(t), list}, []app.UI{producer}),
	)
}

func (v *visit) formats() []string {
	return []string{asText, v.say(words.AsText), asJSON, v.say(words.AsJSON), asHex, v.say(words.AsHex)}
}

// partitionOffers has each partition of a small topic. A large one is offered in ranges, and
// within the chosen range one by one.
func (v *visit) partitionOffers(t *survey.Topic) (offers []string) {
	count := len(t.Partitions)
	for first := 0; first < count; first += survey.MostStrands {
		last := min(first+survey.MostStrands, count) - 1
		label := v.say(words.PartitionRange, first, last)
		if count <= survey.MostStrands {
			label = v.say(words.AllPartitions)
		}
		offers = append(offers, strconv.Itoa(first)+"-"+strconv.Itoa(last), label)
	}
	chosen, _, _ := strings.Cut(v.query.Get("partitions"), "-")
	first, _ := strconv.Atoi(chosen)
	first = min(max(first, 0), count-1) / survey.MostStrands * survey.MostStrands
	for number := first; number < min(first+survey.MostStrands, count); number++ {
		offers = append(offers, strconv.Itoa(number), strconv.Itoa(number))
	}
	return offers
}

func (v *visit) searchForm(t *survey.Topic) app.UI {
	return asking("records", hidden("topic", t.Name),
		v.field(words.BrowseFilter, v.input("text").Type("search")).Class("roomy"),
		v.field(words.BrowsePartition, v.choice("partitions", v.partitionOffers(t)...)),
		v.field(words.Order, v.choice("order", "newest", v.say(words.NewestFirst), "oldest", v.say(words.OldestFirst))),
		v.field(words.StartAt, v.input("from")),
		v.field(words.ShownAs, v.choice("as", v.formats()...)),
		v.submit("search", words.Show),
	).Class("line")
}

func (v *visit) chosenPartitions(t *survey.Topic) ([]view.Partition, error) {
	text := v.query.Get("partitions")
	if text == "" {
		return t.Partitions[:min(len(t.Partitions), survey.MostStrands)], nil
	}
	from, to, isRange := strings.Cut(text, "-")
	first, err := v.number(words.BrowsePartition, from, 0, int64(len(t.Partitions))-1)
	last := first
	if err == nil && isRange {
		last, err = v.number(words.BrowsePartition, to, first, min(first+survey.MostStrands, int64(len(t.Partitions)))-1)
	}
	return t.Partitions[first:max(first, last+1)], err
}

// search reads the address. Its "at" has an offset for each partition, from the page before.
func (v *visit) search(t *survey.Topic) (s survey.Search, err error) {
	s = survey.Search{Backward: v.query.Get("order") != "oldest", Text: v.query.Get("text")}
	if s.Partitions, err = v.chosenPartitions(t); err != nil {
		return s, err
	}
	s.At = make([]record.Offset, len(s.Partitions))
	from := strings.TrimSpace(v.query.Get("from"))
	offset, notAnOffset := strconv.ParseInt(strings.ReplaceAll(from, ",", ""), 10, 64)
	switch {
	case v.query.Has("at"):
		places := strings.Split(v.query.Get("at"), ".")
		for i := range s.At {
			n, err := strconv.ParseInt(places[min(i, len(places)-1)], 10, 64)
			if s.At[i] = record.Offset(n); err != nil || len(places) != len(s.At) {
				return s, v.invalid(words.BadPlace)
			}
		}
	case from == "":
		for i := range s.At {
			if s.Backward {
				s.At[i] = math.MaxInt64
			}
		}
	case notAnOffset != nil:
		return s, v.searchFromTime(&s, from)
	case len(s.At) > 1:
		return s, v.invalid(words.OffsetNeedsOne)
	case offset < 0:
		return s, v.invalid(words.BrowseBadOffset, from)
	default:
		if s.At[0] = record.Offset(offset); s.Backward && offset < math.MaxInt64 {
			s.At[0]++
		}
	}
	return s, nil
}

func (v *visit) searchFromTime(s *survey.Search, text string) error {
	ms, err := v.moment(text)
	if err != nil {
		return err
	}
	if s.Backward {
		ms++ // so that a record of that very moment is the first
	}
	queries := make([]proto.ListOffsetsPartition, len(s.Partitions))
	for i, p := range s.Partitions {
		queries[i] = proto.ListOffsetsPartition{TopicPartition: p.TopicPartition, Timestamp: ms}
	}
	for i, result := range v.surveyor.OffsetsAt(v.ctx(), v.cluster, queries) {
		if result.Failed() {
			return result.Err()
		}
		if s.At[i] = result.Offset; result.Offset < 0 {
			s.At[i] = math.MaxInt64
		}
	}
	return nil
}

func (v *visit) recordList(t *survey.Topic, search survey.Search) app.UI {
	found := v.surveyor.Browse(v.ctx(), v.cluster, search)
	var failure app.UI
	if n := len(found.Failures); n == len(search.Partitions) && !proto.StatusOf(found.Failures[0], proto.NetworkException).Code.Retriable() {
		v.complain(found.Failures[0])
		return nil
	} else if n > 0 {
		failure = app.P().Class("note", "risk").Text(v.say(words.PartitionsFail, n, found.Failures[0]))
	}
	format := v.query.Get("as")
	list := &table{id: "rows", name: v.say(words.RecordsTab), headings: words.RowColumns}
	for _, row := range found.Rows {
		name, offset := proto.TopicPartition{Topic: t.Name, Partition: row.Partition}.String(), strconv.FormatInt(int64(row.Offset), 10)
		list.add(link(address("record", "in", name, "offset", offset, "as", format), offset), row.Partition, timestamp(row.Timestamp),
			inBrief(row.Key, row.KeyBytes, format), app.Span().Body(v.fate(row), inBrief(row.Value, row.ValueBytes, format))).
			ID("row-" + name + "-" + offset) // so that the focus stays with its record as others arrive
	}
	tailing := search.Backward && !v.query.Has("at") && strings.TrimSpace(v.query.Get("from")) == ""
	var summary string
	switch {
	case search.Text != "":
		summary = v.say(words.Searched, words.Count(len(found.Rows)), words.Count(found.Searched))
	case tailing:
		summary = v.say(words.Tailing)
	}
	content := []app.UI{
		when(summary != "", remark(summary).ID("summary")), failure, v.table(list),
		when(len(found.Rows) == 0 && search.Text == "" && failure == nil, app.P().Text(v.say(words.NoRecordsHere))),
		app.Div().Class("row").Body(
			when(found.Next != nil, v.onward(search, found)),
			when(!tailing, link(v.here("at", "", "from", "", "order", ""), v.say(words.ToNewest)).Class("turn"))),
	}
	if tailing {
		return live("records", content...).Class("card", "pane")
	}
	return app.Div().ID("records").Class("card", "pane").Body(content...)
}

func (v *visit) onward(search survey.Search, found survey.Found) app.UI {
	places := make([]string, len(found.Next))
	for i, offset := range found.Next {
		places[i] = strconv.FormatInt(int64(offset), 10)
	}
	label := words.NewerRecords
	if search.Text != "" {
		label = words.SearchFurther
	} else if search.Backward {
		label = words.OlderRecords
	}
	return link(v.here("at", strings.Join(places, ".")), v.say(label)).ID("onward").Class("turn")
}

// fate says what is special about a record, if anything.
func (v *visit) fate(row survey.Row) app.UI {
	switch {
	case row.Marker && row.Aborted:
		return badge(words.Plain, v.say(words.AbortMarker))
	case row.Marker:
		return badge(words.Plain, v.say(words.CommitMarker))
	case row.Aborted:
		return badge(words.Failure, v.say(words.RecordAborted))
	case row.Open:
		return badge(words.Risk, v.say(words.RecordOpen))
	}
	return nil
}
