package console_test

import (
	"fmt"
	"net/http"
	"net/url"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/glasslog/glasslog/server/client"
)

func TestATopicIsCreatedGrownConfiguredAndDeletedOnlyAfterAQuestion(t *testing.T) {
	t.Parallel()
	r := newRig(t, 1)
	refused := r.post("topics", "name", "orders", "partitions", "two", "settings", "a=b").want(400, "trouble", `"two" is not`)
	if attribute(refused.find("field-name"), "value") != "orders" || refused.text("field-settings") != "a=b" {
		t.Error("a refused form has lost what was typed")
	}
	r.post("topics", "name", "orders", "settings", "x=1\r\n\r\nretention").want(400, "trouble", "Line 3 is not NAME=VALUE")
	r.post("topics", "name", "<b>").want(400, "trouble", "<b>")
	r.post("topics", "name", "orders", "replicas", "2").want(400, "trouble", "The cluster says")
	r.post("topics", "name", " orders ", "partitions", " 2", "settings", "\uFEFF\r\n retention.ms = 86400000 \r\n").
		want(200, "main", "The topic was created.", "retention.ms 86400000  1 day set on this topic")

	const page = "topic?topic=orders"
	r.get(page+"&ask=grow&count=2").want(400, "trouble", "from 3 to")
	r.get(page+"&ask=set&name=retention.ms&value=soon").want(400, "trouble", "retention.ms")
	grow := r.get(page+"&ask=grow&count=5").want(200, "question", "from 2 to 5 partitions", "cannot be removed")
	set := r.get(page+"&ask=set&name=retention.ms&value=3600000").want(200, "question", "1 day", "1 hour", "cannot be brought back")
	remove := r.get(page+"&ask=delete").want(200, "question", "gone for good")
	expect := func(partitions int, retention string) {
		t.Helper()
		topics, err := r.admin.Topics(t.Context(), "orders")
		r.check(err)
		settings, err := r.admin.Settings(t.Context(), client.TopicResource("orders"))
		r.check(err)
		if got := settings["retention.ms"].Value; len(topics[0].Partitions) != partitions || got != retention {
			t.Errorf("%d partitions and retention.ms=%s, want %d and %s", len(topics[0].Partitions), got, partitions, retention)
		}
	}
	remove.confirm("sure", "order").want(400, "trouble", "nothing was deleted")
	expect(2, "86400000")
	grow.confirm().want(200, "figure-partitions", "5")
	set.confirm().want(200, "table settings", "3600000")
	expect(5, "3600000")
	r.get(page + "&ask=unset&name=retention.ms").confirm()
	expect(5, "604800000")

	remove.confirm("sure", "orders").want(200, "main", "The topic was deleted.", "There are no topics yet.")
	r.get(page).want(404, "trouble", "There is no topic orders")
	r.post("topics", "name", "orders")
	remove.confirm("sure", "orders").want(409, "trouble", "created anew")
	expect(1, "604800000")
}

func TestAProducedRecordIsStoredAsTyped(t *testing.T) {
	t.Parallel()
	r := newRig(t, 1)
	r.create("orders", 12, 1, nil)
	const page = "records?topic=orders"
	r.post(page, "value", "0g", "typed", "hex").want(400, "trouble", "hex digits")
	r.post(page, "value", "{", "typed", "json").want(400, "trouble", "not JSON")
	r.post(page, "to", "12").want(400, "trouble", "from 0 to 11")
	r.post(page, "do", "ask").want(400, "trouble", "needs a key")
	r.post(page, "value", strings.Repeat("x", 2<<20)).want(400, "trouble", "max.message.bytes")
	r.post(page, "value", strings.Repeat("x", 5<<20)).want(400, "trouble", "up to 4.0 MB")

	r.post(page, "key", "order-1001", "value", " a\r\nb ", "headers", "trace = 7\r\n").want(200, "done", "Offset 0 of orders-6")
	r.post(page, "value", "0xFF 00\r\n1b", "typed", "hex", "to", "6").want(200, "table rows", `\xff\x00\x1b`)
	r.post(page, "to", "6", "typed", "hex")
	r.post(page, "key", "order-1001", "value", "ignored", "do", "ask").want(200, "question", "order-1001").confirm().want(200, "done", "Offset 3")

	consumer, err := client.NewConsumer(client.Options{Bootstrap: r.Addrs(), Settings: map[string]string{"auto.offset.reset": "earliest"}})
	r.check(err)
	defer consumer.Close()
	r.check(consumer.AssignTopic(t.Context(), "orders"))
	messages, err := consumer.Poll(r.patience())
	r.check(err)
	var got []string
	for _, m := range messages {
		got = append(got, fmt.Sprintf("%q %v %q %v %s", m.Key, m.Key == nil, m.Value, m.Value == nil, m.Headers))
	}
	want := []string{`"order-1001" false " a\nb " false [{trace 7}]`, `"" true "\xff\x00\x1b" false []`, `"" true "" false []`, `"order-1001" false "" true []`}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("stored %q, want %q", got, want)
	}
	if download := r.send(http.MethodGet, "record?in=orders-6&offset=1&download=value", nil); download.Body.String() != "\xff\x00\x1b" ||
		download.Header().Get("Content-Disposition") != "attachment; filename=orders-6-1.value" {
		t.Errorf("downloaded %q with %v", download.Body, download.Header())
	}
}

func TestAResetCommitsWhatItsPreviewShowed(t *testing.T) {
	t.Parallel()
	r := newRig(t, 1)
	r.create("orders", 2, 1, map[string]string{"retention.ms": "-1"})
	noon, producer := time.Date(2020, 1, 31, 12, 0, 0, 0, time.UTC), r.producer(nil)
	timed := func(i int) client.Record {
		return client.Record{Topic: "orders", Partition: new(int32(i % 2)), Value: []byte("v"), Timestamp: noon.Add(time.Duration(i/2) * time.Minute)}
	}
	r.write(producer, 20, timed)
	const group = `a&b "<c>"`
	first, second := client.TopicPartition{Topic: "orders"}, client.TopicPartition{Topic: "orders", Partition: 1}
	r.check(r.admin.SetGroupOffsets(t.Context(), group, map[client.TopicPartition]int64{first: 4}))
	page := "group?group=" + url.QueryEscape(group)
	r.await(page, "figure-lag", "6")

	for query, want := range map[string]string{
		"topic=*&to=earliest":                               "[[orders-0 4 0 −4]]",
		"topic=*&to=shift&value=9223372036854775807":        "[[orders-0 4 10 +6]]",
		"topic=*&to=shift&value=-1":                         "[[orders-0 4 3 −1]]",
		"topic=orders&to=offset&value=7":                    "[[orders-0 4 7 +3] [orders-1 – 7 –]]",
		"topic=*&to=time&value=2020-01-31+12:05":            "[[orders-0 4 5 +1]]",
		"topic=*&to=time&value=2020-01-31t20:01:30%2B08:00": "[[orders-0 4 2 −2]]",
		"topic=*&to=time&value=2021-01-01":                  "[[orders-0 4 10 +6]]",
		"topic=*&to=time&value=1969-12-31+23:59:59.999":     "[[orders-0 4 0 −4]]",
	} {
		if got := fmt.Sprint(r.get(page + "&ask=reset&" + query).rows("plan")); got != want {
			t.Errorf("%s previews %s, want %s", query, got, want)
		}
	}
	r.get(page+"&ask=reset&topic=orders&to=shift&value=1").want(400, "trouble", "no offset in orders-1")
	r.get(page+"&ask=reset&topic=*&to=time&value=noon").want(400, "trouble", "not a time")
	expect := func(want map[client.TopicPartition]int64) {
		t.Helper()
		if got, err := r.admin.GroupOffsets(t.Context(), group); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("the offsets are %v (%v), want %v", got, err, want)
		}
	}
	preview := r.get(page+"&ask=reset&topic=orders&to=latest").want(200, "effect", "read again: 0. To be skipped: 6.")
	expect(map[client.TopicPartition]int64{first: 4})
	r.write(producer, 2, timed)
	preview.confirm().want(200, "done", "were reset")
	expect(map[client.TopicPartition]int64{first: 10, second: 10})

	preview, remove := r.get(page+"&ask=reset&topic=*&to=earliest"), r.get(page+"&ask=delete")
	consumer, err := client.NewConsumer(client.Options{Bootstrap: r.Addrs(), Settings: map[string]string{"group.id": group, "enable.auto.commit": "false"}})
	r.check(err)
	r.check(consumer.Subscribe(client.Subscription{Topics: []string{"orders"}}))
	_, err = consumer.Poll(r.patience())
	r.check(err)
	r.get(page).want(200, "table members", "orders 0–1")
	r.get(page+"&ask=reset&topic=*&to=earliest").want(409, "trouble", "Stop its consumers first")
	preview.confirm().want(409, "trouble", "Stop its consumers first")
	r.check(consumer.Close())
	expect(map[client.TopicPartition]int64{first: 10, second: 10})
	remove.confirm().want(200, "main", "The group was deleted.", "There are no groups yet.")
}

func TestEachOfManyTopicsIsListedWithItsOwnSettings(t *testing.T) {
	t.Parallel()
	r := newRig(t, 1)
	const count = 120
	for i := range count {
		r.create(fmt.Sprintf("t%03d", i), 1, 1, []map[string]string{nil, {"min.insync.replicas": "2"}, {"min.insync.replicas": "3"}}[i%3])
	}
	first := r.get("topics")
	rows := append(first.rows("topics"), r.get(attribute(first.find("next-page"), "href")).rows("topics")...)
	if len(rows) != count {
		t.Fatalf("%d topics are listed", len(rows))
	}
	for i, row := range rows {
		if row[0] != fmt.Sprintf("t%03d", i) || row[3] != fmt.Sprint(1+i%3) {
			t.Errorf("row %d is %q", i, row)
		}
	}
	if got := r.get("topics?filter=+T11").rows("topics"); len(got) != 10 {
		t.Errorf("the filter leaves %q", got)
	}
}
