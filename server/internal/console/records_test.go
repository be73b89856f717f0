package console_test

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/glasslog/glasslog/server/client"
	"github.com/glasslog/glasslog/server/internal/console/survey"
)

// values follows a list of records to its end, and also counts its pages.
func (r *rig) values(target string) (values []string, pages int) {
	for ; target != ""; pages++ {
		page := r.get(target)
		for _, row := range page.rows("rows") {
			values = append(values, row[4])
		}
		target = attribute(page.find("onward"), "href")
	}
	return values, pages
}

func TestPagesHoldEveryRecordOnceInTheOrderOfTime(t *testing.T) {
	t.Parallel()
	r := newRig(t, 1)
	r.create("orders", 5, 1, map[string]string{"retention.ms": "-1"})
	noon := time.Date(2020, 1, 31, 12, 0, 0, 0, time.UTC)
	var all, sevens []string
	r.write(r.producer(map[string]string{"compression.type": "zstd", "batch.size": "300"}), 400, func(i int) client.Record {
		record := client.Record{Topic: "orders", Partition: new(int32(i * i % 7 % 4)), Value: []byte(strconv.Itoa(i)), Timestamp: noon.Add(time.Duration(i) * time.Second)}
		if all = append(all, string(record.Value)); i%7 == 0 {
			record.Headers, sevens = []client.Header{{Key: "kind", Value: []byte("Größe")}}, append(sevens, string(record.Value))
		}
		return record
	})
	reversed := func(list []string) []string {
		list = slices.Clone(list)
		slices.Reverse(list)
		return list
	}
	r.await("topic?topic=orders", "figure-offsets", "400")
	for query, want := range map[string][]string{
		"":                                    reversed(all),
		"&order=oldest":                       all,
		"&text=gRÖße":                         reversed(sevens),
		"&text=399&order=oldest":              {"399"},
		"&text=absent":                        nil,
		"&partitions=3":                       nil,
		"&order=oldest&from=2020-01-31+12:05": all[300:],
		"&from=2020-01-31+12:01:00.000":       reversed(all[:61]),
		"&partitions=1&from=2":                {"8", "6", "1"},
	} {
		if got, _ := r.values("records?topic=orders" + query); !slices.Equal(got, want) {
			t.Errorf("%s lists %v, want %v", query, got, want)
		}
	}
	for query, cause := range map[string]string{
		"from=3": "one partition only", "at=1.2": "does not fit", "partitions=5": "from 0 to 4", "partitions=3-1": "from 3 to 4",
		"partitions=0&from=-1": "from 0 up", "from=noon": "not a time",
	} {
		r.get("records?topic=orders&"+query).want(400, "trouble", cause)
	}
}

func TestALongSearchStopsAndGoesOnWhereItStopped(t *testing.T) {
	t.Parallel()
	r := newRig(t, 1)
	r.create("orders", 2, 1, nil)
	const count = 2 * survey.MostRecordsRead
	r.write(r.producer(nil), count, func(i int) client.Record {
		return client.Record{Topic: "orders", Partition: new(int32(i % 2)), Value: fmt.Appendf(nil, "%d.", i)}
	})
	r.await("topic?topic=orders", "figure-offsets", "200,000")
	got, pages := r.values("records?topic=orders&text=0000.")
	if slices.Sort(got); len(slices.Compact(got)) != count/10_000-1 || pages < 2 {
		t.Errorf("found %v on %d pages", got, pages)
	}
}

func TestRecordsSayWhatBecameOfTheirTransactions(t *testing.T) {
	t.Parallel()
	r := newRig(t, 1)
	r.create("orders", 1, 1, nil)
	p := r.producer(map[string]string{"transactional.id": "shop"})
	r.check(p.InitTransactions(t.Context()))
	for _, outcome := range []string{"abort", "commit", "abort", "wait"} {
		r.check(p.BeginTransaction())
		r.write(p, 1, func(int) client.Record { return client.Record{Topic: "orders", Value: []byte(outcome)} })
		switch outcome {
		case "abort":
			r.check(p.AbortTransaction(t.Context()))
		case "commit":
			r.check(p.CommitTransaction(t.Context()))
		}
	}
	r.await("records?topic=orders", "records", "open wait")
	if got, _ := r.values("records?topic=orders&order=oldest"); !slices.Equal(got, []string{"aborted abort", "commit", "aborted abort", "open wait"}) {
		t.Errorf("listed %q", got)
	}
	r.get("record?in=orders-0&offset=3").want(200, "main", "commit")
	r.get("record?in=orders-0&offset=7").want(404, "trouble", "no record at offset 7")
}

func TestAValueIsShownAsTextJSONOrHex(t *testing.T) {
	t.Parallel()
	r := newRig(t, 1)
	r.create("orders", 1, 1, nil)
	cases := []struct{ value, as, want string }{
		{`{"b":10000000000000000001,"a":["<i>"]}`, "", "{\n  \"b\": 10000000000000000001,\n  \"a\": [\n    \"<i>\""},
		{`{"b":1}`, "text", `{"b":1}`},
		{"\xff\x00A", "", "00000000  ff 00 41"},
		{"a\u202eb\x1b\xff", "text", `a\u202eb\x1b\xff`},
		{strings.Repeat("[", 5000) + strings.Repeat("]", 5000), "json", "too long or deep"},
		{strings.Repeat("订", 40_000), "", "订 Only the first 100 kB"},
	}
	r.write(r.producer(nil), len(cases), func(i int) client.Record { return client.Record{Topic: "orders", Value: []byte(cases[i].value)} })
	for i, c := range cases {
		r.await(fmt.Sprintf("record?in=orders-0&offset=%d&as=%s", i, c.as), "value", c.want)
	}
	r.get("records?topic=orders&as=hex").want(200, "table rows", "ff 00 41")
	r.get("records?topic=orders&as=json").want(200, "table rows", "{\n  \"b\": 1\n}", "订…")
}
