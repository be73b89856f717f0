package osdisk

import (
	"errors"
	"fmt"
	"math"
	"testing"

	"github.com/glasslog/glasslog/internal/core/host"
	"github.com/glasslog/glasslog/internal/core/log"
	"github.com/glasslog/glasslog/internal/core/proto"
	"github.com/glasslog/glasslog/internal/core/record"
	"github.com/glasslog/glasslog/server/internal/loop"
)

// TestLogWithRealJobs overlaps the log's jobs on real threads, which the race detector can judge.
func TestLogWithRealJobs(t *testing.T) {
	f, _ := onOS(t, newPool(2))
	events := loop.New(loop.Options{})
	defer events.Close()
	await := func(start func(env host.Env, done func(error))) {
		var result error
		f.must(events.Await(func(env host.Env, finish func()) {
			start(env, func(err error) { result = err; finish() })
		}))
		f.must(result)
	}
	report := func(err error) {
		if err != nil && !errors.Is(err, log.ErrChanged) {
			t.Error(err)
		}
	}
	var l *log.Log
	end := record.Offset(0)
	for range 3 {
		await(func(env host.Env, done func(error)) {
			log.Open(env, f.FS, proto.TopicPartition{Topic: "t"}, proto.UUID{1}, log.Options{SegmentBytes: 400 << 10}, nil,
				func(opened *log.Log, err error) { l = opened; done(err) })
		})
		if l.End() != end || l.TornBytes() != 0 {
			t.Fatalf("opened at %d with %d bytes torn, want %d", l.End(), l.TornBytes(), end)
		}
		for range 40 {
			await(func(_ host.Env, done func(error)) {
				l.OnFailure(report)
				overlap(l, report)
				done(nil)
			})
		}
		await(func(_ host.Env, done func(error)) { end = l.End() - 100; l.Truncate(end, done) })
		await(func(_ host.Env, done func(error)) { l.Close(true, done) })
	}
}

// overlap appends, and starts one job of each kind. Each record's timestamp is its offset.
func overlap(l *log.Log, report func(error)) {
	for range 100 {
		var builder record.Builder
		builder.Add(record.Record{Timestamp: int64(l.End()), Value: make([]byte, 300)})
		batch, err := builder.Build(record.None, nil)
		batch.Stamp(l.End(), 0)
		report(errors.Join(err, l.Append(batch)))
	}
	middle := (l.Start() + l.End()) / 2
	l.Sync(report)
	l.Read(log.Range{From: middle, Until: math.MaxInt64, AtLeastOne: true}, func(s log.Slice, err error) {
		if report(err); err == nil && s.Next != middle+1 {
			report(fmt.Errorf("a read at %d ended at %d", middle, s.Next))
		}
	})
	l.OffsetForTime(int64(middle), l.End(), func(hit log.Hit, err error) {
		if report(err); err == nil && hit.Offset != middle {
			report(fmt.Errorf("time %d gave offset %d", middle, hit.Offset))
		}
	})
	l.DeleteExpired(log.Retention{Age: -1, Bytes: 1 << 20, Below: l.End()}, func(_ log.Deleted, err error) { report(err) })
}
