package console

import (
	"encoding/hex"
	"encoding/json"
	"math/rand/v2"
	"strconv"
	"strings"

	"github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/glasslog/glasslog/internal/app/words"
	"github.com/glasslog/glasslog/internal/core/client"
	"github.com/glasslog/glasslog/internal/core/record"
	"github.com/glasslog/glasslog/internal/core/view"
	"github.com/glasslog/glasslog/server/internal/console/survey"
)

func (v *visit) produceForm(t *survey.Topic) app.UI {
	return card(v.say(words.ProduceARecord), changing(v.here(),
		v.field(words.KeyField, v.input("key").Placeholder("null")).Class("whole-row"),
		v.field(words.ValueField, v.area("value", 5)),
		v.field(words.HeaderLines, v.area("headers", 2)),
		v.field(words.TypedAs, v.choice("typed", v.formats()...)),
		v.field(words.BrowsePartition, v.input("to").Attr("inputmode", "numeric").Placeholder(v.say(words.ByKey))),
		v.submit("produce", words.Produce).Class("primary"),
		v.submit("entomb", words.SendTombstone).Name("do").Value("ask").Class("perilous"),
	).Class("form-grid"))
}

// bytesOf reads a field of the form. A browser sends each end of a line as CRLF, whatever was typed.
func (v *visit) bytesOf(name string, label words.Phrase) ([]byte, error) {
	text := v.form.Get(name)
	if v.form.Get("typed") != asHex {
		return []byte(strings.ReplaceAll(text, "\r\n", "\n")), nil
	}
	data, err := hex.DecodeString(strings.TrimPrefix(strings.ToLower(strings.Join(strings.Fields(text), "")), "0x"))
	if err != nil {
		return nil, v.invalid(words.NotHex, v.say(label))
	}
	return data, nil
}

func (v *visit) typedRecord(tombstone bool) (r record.Record, err error) {
	if r.Key, err = v.bytesOf("key", words.KeyField); err != nil {
		return r, err
	}
	if len(r.Key) == 0 {
		if r.Key = nil; tombstone {
			return r, v.invalid(words.TombstoneNeeds)
		}
	}
	if !tombstone {
		if r.Value, err = v.bytesOf("value", words.ValueField); err != nil {
			return r, err
		}
		if fault := json.Unmarshal(r.Value, new(json.RawMessage)); fault != nil && v.form.Get("typed") == asJSON {
			return r, v.invalid(words.NotJSON, fault)
		}
	}
	headers, err := v.pairs(v.form.Get("headers"))
	for _, h := range headers {
		r.Headers = append(r.Headers, record.Header{Key: h.Name, Value: []byte(h.Value)})
	}
	return r, err
}

// destination is where Kafka's default partitioner would put a record, unless the form names a partition.
func (v *visit) destination(t *survey.Topic, key []byte) (*view.Partition, error) {
	count := len(t.Partitions)
	if named := v.form.Get("to"); strings.TrimSpace(named) != "" {
		number, err := v.number(words.BrowsePartition, named, 0, int64(count)-1)
		return &t.Partitions[number], err
	}
	if key != nil {
		return &t.Partitions[client.PartitionForKey(key, int32(count))], nil
	}
	first := rand.IntN(count)
	for i := range count {
		if p := &t.Partitions[(first+i)%count]; v.cluster.Led(p) {
			return p, nil
		}
	}
	return &t.Partitions[first], nil
}

func (v *visit) produce() error {
	t, err := v.topic()
	if err != nil {
		return err
	}
	verb := v.form.Get("do")
	r, err := v.typedRecord(verb == "ask" || verb == "entomb")
	if err != nil {
		return err
	}
	p, err := v.destination(t, r.Key)
	if err != nil {
		return err
	}
	if verb == "ask" {
		content := []app.UI{app.P().Text(v.say(words.TombstoneMeans)), app.Pre().Class("content").Text(legible([]byte(excerpt(v.form.Get("key")))))}
		for _, name := range []string{"key", "headers", "typed", "to"} {
			content = append(content, hidden(name, v.form.Get(name)))
		}
		return v.ask(question{section: "topics", title: v.say(words.AskToEntomb, p.TopicPartition), verb: "entomb", yes: words.Produce, back: v.here()}, content...)
	}
	offset, err := v.surveyor.Produce(v.ctx(), v.cluster, p, r)
	if err != nil {
		return err
	}
	return v.goTo("records", "topic", t.Name, "as", v.query.Get("as"), "done", "produced", "in", p.String(), "offset", strconv.FormatInt(int64(offset), 10))
}

// written links to the record that has just been produced, if one has.
func (v *visit) written() app.UI {
	p, err := v.partitionNamed(v.query.Get("in"))
	offset, unreadable := strconv.ParseInt(v.query.Get("offset"), 10, 64)
	if err != nil || unreadable != nil {
		return nil
	}
	return link(address("record", "in", p.String(), "offset", v.query.Get("offset")), v.say(words.RecordAt, offset, p.TopicPartition))
}
