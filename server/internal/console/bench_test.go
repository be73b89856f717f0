package console_test

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/glasslog/glasslog/server/client"
	"github.com/glasslog/glasslog/server/internal/console"
)

// BenchmarkFourThousandPartitions times pages on three real nodes in this process, with three
// replicas and a record in each partition, and ten groups that lag in 400 partitions each.
func BenchmarkFourThousandPartitions(b *testing.B) {
	const topics, partitions = 40, 100
	r := newRig(b, 3, "durability=kafka", "broker.session.timeout.ms=30000")
	offsets := map[string]map[client.TopicPartition]int64{}
	for i := range topics * partitions {
		tp, group := client.TopicPartition{Topic: fmt.Sprint("topic", i/partitions), Partition: int32(i % partitions)}, fmt.Sprint("group", i/400)
		if tp.Partition == 0 {
			r.create(tp.Topic, partitions, 3, nil)
		}
		if offsets[group] == nil {
			offsets[group] = map[client.TopicPartition]int64{}
		}
		offsets[group][tp] = 0
	}
	r.write(r.producer(nil), topics*partitions, func(i int) client.Record {
		return client.Record{Topic: fmt.Sprint("topic", i/partitions), Partition: new(int32(i % partitions)), Value: []byte("v")}
	})
	for group, commits := range offsets {
		r.check(r.admin.SetGroupOffsets(b.Context(), group, commits))
	}
	r.await("", "figure-lag", "4,000")

	// Each page is drawn from a new survey, as for a reader who has just come.
	for _, page := range []string{"", "topics", "topic?topic=topic0", "records?topic=topic0", "groups", "health", "rehearse"} {
		b.Run("/"+page, func(b *testing.B) {
			size := 0
			for b.Loop() {
				r.console.Close()
				r.console = console.New(r.console.Options)
				response := r.send(http.MethodGet, page, nil)
				if size = response.Body.Len(); response.Code != http.StatusOK {
					b.Fatal(response.Body)
				}
			}
			b.ReportMetric(float64(size)/1000, "kB/page")
		})
	}
	r.console.Close()
}
