package console

import (
	"math"
	"strconv"
	"strings"

	"github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/glasslog/glasslog/internal/app/words"
	"github.com/glasslog/glasslog/internal/core/proto"
	"github.com/glasslog/glasslog/internal/core/record"
	"github.com/glasslog/glasslog/internal/core/view"
)

const mostHeaders = 100

// partitionNamed takes a name such as orders-3.
func (v *visit) partitionNamed(name string) (*view.Partition, error) {
	if v.cluster.Trouble != nil {
		return nil, v.cluster.Trouble
	}
	if cut := strings.LastIndexByte(name, '-'); cut > 0 {
		number, err := strconv.ParseInt(name[cut+1:], 10, 32)
		if p := v.cluster.Partition(proto.TopicPartition{Topic: name[:cut], Partition: int32(number)}); err == nil && p != nil {
			return p, nil
		}
	}
	return nil, v.missing(words.NoSuchPart, excerpt(name))
}

func (v *visit) recordPage() error {
	p, err := v.partitionNamed(v.query.Get("in"))
	if err != nil {
		return err
	}
	offset, err := v.number(words.OffsetName, v.query.Get("offset"), 0, math.MaxInt64-1)
	if err != nil {
		return err
	}
	row, err := v.surveyor.Record(v.ctx(), v.cluster, p, record.Offset(offset))
	if err != nil {
		return err
	}
	if row == nil {
		return v.missing(words.NoRecordAt, p.TopicPartition, offset)
	}
	at := strconv.FormatInt(offset, 10)
	if part := v.query.Get("download"); part == "key" || part == "value" {
		return v.download(p.String()+"-"+at+"."+part, map[string][]byte{"key": row.Key, "value": row.Value}[part])
	}
	format := v.query.Get("as")
	if format != asText && format != asHex {
		format = fittingFormat(row.Value, format)
	}
	var tabs []app.UI
	for offers := v.formats(); len(offers) > 0; offers = offers[2:] {
		tabs = append(tabs, link(v.here("as", offers[0]), offers[1]).ID("as-"+offers[0]).Class("tab").Aria("current", offers[0] == format))
	}
	var headers []any
	for _, h := range row.Headers[:min(len(row.Headers), mostHeaders)] {
		headers = append(headers, legible([]byte(excerpt(h.Key))), inBrief(h.Value[:min(len(h.Value), mostHeaderBytes)], len(h.Value), format))
	}
	title := v.say(words.RecordAt, offset, p.TopicPartition)
	return v.draw(page{title: title, section: "topics", class: "narrow"},
		heading(app.H1().Text(title), app.Div().Class("tabs").Body(tabs...)),
		app.Div().Class("card", "pane").Body(
			facts(v.say(words.BrowseTopic), link(address("records", "topic", p.Topic), p.Topic), v.say(words.Timestamp), timestamp(row.Timestamp), v.say(words.LeaderEpochName), row.Epoch),
			app.Div().Class("row").Body(v.fate(*row), link(
				address("records", "topic", p.Topic, "partitions", strconv.Itoa(int(p.Partition)), "order", "oldest", "from", at), v.say(words.AroundIt)).Class("turn"))),
		v.content("key", words.KeyField, row.Key, format),
		v.content("value", words.ValueField, row.Value, format),
		when(len(headers) > 0, card(v.say(words.HeadersName), facts(headers...),
			when(len(row.Headers) > mostHeaders, remark(v.say(words.MoreCases, words.Count(len(row.Headers)-mostHeaders))))).ID("headers")),
	)
}

func (v *visit) content(part string, name words.Phrase, data []byte, format string) app.UI {
	if data == nil {
		return card(v.say(name), remark("null")).ID(part)
	}
	text, whole, asAsked := inFull(data, format)
	return app.Section().ID(part).Class("card", "pane").Body(
		app.Header().Class("row", "spread").Body(app.H2().Text(v.say(name)), app.Div().Class("row").Body(
			remark(words.Size(int64(len(data)))), link(v.here("download", part), v.say(words.FilesDownload)).Class("turn"))),
		app.Pre().Class("content", format).TabIndex(0).Text(text),
		when(!asAsked && part == "value", remark(v.say(words.ShownAsText))),
		when(!whole, remark(v.say(words.FirstBytes, words.Size(mostShownBytes)))),
	)
}
