package console_test

import (
	"net/http"
	"net/url"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/glasslog/glasslog/server/client"
	"github.com/glasslog/glasslog/server/internal/console"
)

func TestNoAddressBreaksAPageAddsMarkupOrChangesTheCluster(t *testing.T) {
	t.Parallel()
	r := newRig(t, 1)
	r.create("orders", 3, 1, nil)
	r.write(r.producer(nil), 300, func(i int) client.Record {
		return client.Record{Topic: "orders", Partition: new(int32(i % 3)), Value: []byte("v")}
	})
	r.check(r.admin.SetGroupOffsets(t.Context(), "g", map[client.TopicPartition]int64{{Topic: "orders"}: 4}))
	state := func() string {
		return r.await("groups", "list", "96").text("list") + r.get("topic?topic=orders").text("main")
	}
	before := state()

	odd := []string{"", "0", "1", "-1", "9223372036854775807", "-9223372036854775808", `"><i id=x>`, "\xff\x00", "%s", "2020-01-01"}
	usual := map[string][]string{
		"topic": {"orders", "*"}, "group": {"g"}, "in": {"orders-1", "orders--1"}, "open": {"orders-2"}, "partitions": {"0-2", "2-"}, "at": {"5.5.5", "-1.999.0"},
		"lens": {"orders-0 5 1", "orders-0 -9223372036854775808 9223372036854775807", "orders-1 9223372036854775807 -1"}, "show": {"table", "internal", "routine"},
		"do": {"move", "slide", "key", "switch", "open", "unfold", "delete"}, "on": {"out", "back", "Home", "table"}, "ask": {"grow", "set", "unset", "delete", "reset"},
		"to": {"shift", "offset", "time"}, "name": {"retention.ms"}, "order": {"oldest"}, "as": {"hex", "json"}, "done": {"produced"},
	}
	names := strings.Fields("topic group in open partitions at lens show do on ask to name order as done offset from text value count page earlier unfold filter")
	rapid.Check(t, func(t *rapid.T) {
		query := url.Values{"topic": {"orders"}, "group": {"g"}, "in": {"orders-0"}}
		for _, name := range rapid.SliceOfN(rapid.SampledFrom(names), 0, 12).Draw(t, "names") {
			query.Set(name, rapid.OneOf(rapid.SampledFrom(odd), rapid.SampledFrom(append(usual[name], "1"))).Draw(t, name))
		}
		for _, route := range console.Routes {
			if route.Method != http.MethodGet {
				continue
			}
			page := r.get(route.Path + "?" + query.Encode())
			if page.Code >= 500 || page.find("x").Data != "" || strings.Contains(page.text("main"), "%!") ||
				!strings.HasPrefix(page.Header().Get("Content-Security-Policy"), "default-src 'none'") {
				t.Fatalf("%s?%s has status %d and headers %v: %s", route.Path, query.Encode(), page.Code, page.Header(), page.Body)
			}
		}
	})
	if after := state(); after != before {
		t.Errorf("the cluster was:\n%s\nand is:\n%s", before, after)
	}
}
