package osdisk

import (
	"flag"
	"fmt"
	"io"
	"testing"

	"github.com/glasslog/glasslog/internal/core/disk"
	"github.com/glasslog/glasslog/internal/core/host/hosttest"
	"github.com/glasslog/glasslog/internal/core/log"
	"github.com/glasslog/glasslog/internal/core/proto"
	"github.com/glasslog/glasslog/internal/core/record"
)

var partitionMiB = flag.Int("partition-mib", 32, "how much BenchmarkRecovery stores in each of its 12 partitions")

// bench runs logs on a real disk. Their jobs run in line, so they count towards the time.
type bench struct {
	*testing.B
	env   *hosttest.Env
	path  string
	files disk.FS
}

func (b *bench) must(err error) {
	if err != nil {
		b.Fatal(err)
	}
}

// restart drops the logs without closing them, as the death of the process would.
func (b *bench) restart() {
	if b.files != nil {
		b.must(b.files.(io.Closer).Close())
	}
	files, err := Open(b.path)
	b.must(err)
	b.env, b.files = hosttest.New(1), files
}

func (b *bench) open(partition int32) (l *log.Log) {
	tp := proto.TopicPartition{Topic: "bench", Partition: partition}
	log.Open(b.env, b.files, tp, proto.UUID{1}, log.Options{SegmentBytes: 1 << 30}, nil, func(opened *log.Log, err error) {
		b.must(err)
		l = opened
	})
	b.env.Settle()
	return l
}

// batchOf returns a batch of about size bytes, which this disk lets its caller reuse.
func (b *bench) batchOf(size int) record.Batch {
	var builder record.Builder
	for builder.Size() < size {
		builder.Add(record.Record{Timestamp: 1, Value: make([]byte, 100)})
	}
	batch, err := builder.Build(record.None, nil)
	b.must(err)
	return batch
}

func (b *bench) fill(l *log.Log, batch record.Batch, bytes int) {
	for range bytes / len(batch) {
		batch.Stamp(l.End(), 0)
		b.must(l.Append(batch))
		b.env.Settle()
	}
}

// BenchmarkAppend includes the fsyncs of the recovery points.
func BenchmarkAppend(b *testing.B) {
	for _, size := range []int{128, 16 << 10} {
		b.Run(fmt.Sprint(size), func(tb *testing.B) {
			b := &bench{B: tb, path: tb.TempDir()}
			b.restart()
			l, batch := b.open(0), b.batchOf(size)
			b.SetBytes(int64(len(batch)))
			b.ReportAllocs()
			for tb.Loop() {
				b.fill(l, batch, len(batch))
			}
			b.restart()
		})
	}
}

// BenchmarkRecovery opens 12 logs that each died with 15 MiB unsynced, just short of a point.
func BenchmarkRecovery(tb *testing.B) {
	b := &bench{B: tb, path: tb.TempDir()}
	b.restart()
	batch, logs := b.batchOf(16<<10), make([]*log.Log, 12)
	reopen := func() {
		b.restart()
		for i := range logs {
			logs[i] = b.open(int32(i))
		}
	}
	for i := range logs {
		b.fill(b.open(int32(i)), batch, *partitionMiB<<20)
	}
	reopen()
	for tb.Loop() {
		b.StopTimer()
		for _, l := range logs {
			b.fill(l, batch, 15<<20)
		}
		end := logs[0].End()
		b.StartTimer()
		if reopen(); logs[0].End() != end {
			b.Fatalf("recovered up to %d, want %d", logs[0].End(), end)
		}
	}
	b.restart()
}
