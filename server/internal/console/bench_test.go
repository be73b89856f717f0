package console_test

import (
	"cmp"
	"fmt"
	"net/http"
	"runtime"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/glasslog/glasslog/server/client"
	"github.com/glasslog/glasslog/server/internal/console"
)

// BenchmarkFourThousandPartitions times pages on three real nodes in this process, with three
// replicas and a record in each partition, and ten groups that lag in 400 partitions each.
func BenchmarkFourThousandPartitions(b *testing.B) {
	b.Run("40-topics", func(b *testing.B) { benchmarkPages(b, 40, 100) })
	b.Run("4000-topics", func(b *testing.B) { benchmarkPages(b, 4000, 1) })
}

func benchmarkPages(b *testing.B, topics, partitions int) {
	r := newRig(b, 3, "durability=kafka", "broker.session.timeout.ms=30000")
	offsets := map[string]map[client.TopicPartition]int64{}
	for i := range topics * partitions {
		tp, group := client.TopicPartition{Topic: fmt.Sprint("topic", i/partitions), Partition: int32(i % partitions)}, fmt.Sprint("group", i/400)
		if tp.Partition == 0 {
			r.create(tp.Topic, int32(partitions), 3, nil)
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

	// Each page is drawn with new connections and nothing kept, as for a reader who has just come.
	for _, page := range []string{"?", "topics", "topic?topic=topic0", "records?topic=topic0", "groups", "health", "rehearse"} {
		name, _, _ := strings.Cut(page, "?")
		b.Run(cmp.Or(name, "cluster"), func(b *testing.B) {
			size, before := 0, processorTime(b)
			for b.Loop() {
				r.console.Close()
				r.console = console.New(r.console.Options)
				response := r.send(http.MethodGet, page, nil)
				if size = response.Body.Len(); response.Code != http.StatusOK {
					b.Fatal(response.Body)
				}
			}
			b.ReportMetric(float64((processorTime(b)-before).Milliseconds())/float64(b.N), "cpu-ms/op")
			b.ReportMetric(float64(size)/1000, "kB/page")
			with := heap()
			r.console.Close()
			b.ReportMetric((with-heap())/1e6, "MB-kept")
		})
	}
}

// processorTime is that of the console and all three nodes. Other programs hardly affect it.
func processorTime(b *testing.B) time.Duration {
	var usage syscall.Rusage
	if err := syscall.Getrusage(syscall.RUSAGE_SELF, &usage); err != nil {
		b.Fatal(err)
	}
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

func heap() float64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.GC() // which also empties the pools
	runtime.ReadMemStats(&stats)
	return float64(stats.HeapAlloc)
}
