package log

import (
	"bytes"
	"math"
	"slices"
	"testing"

	"github.com/glasslog/glasslog/internal/codec"
	"github.com/glasslog/glasslog/internal/core/disk"
	"github.com/glasslog/glasslog/internal/core/host/hosttest"
	"github.com/glasslog/glasslog/internal/core/proto"
	"github.com/glasslog/glasslog/internal/core/record"
)

var (
	orders   = proto.TopicPartition{Topic: "orders", Partition: 0}
	ordersID = proto.UUID{1}
	// small makes a few batches enough to reach the index, the recovery point and cold reads.
	small = tuning{indexInterval: 300, pointInterval: 2500, tailBatches: 3, cleanStep: 400}
	// lazy records a recovery point only on a roll or a close.
	lazy = tuning{indexInterval: 300, pointInterval: math.MaxInt64, tailBatches: 3, cleanStep: 400}
)

const (
	firstSegment = "orders-0/00000000000000000000.log"
	firstIndex   = "orders-0/00000000000000000000.seek"
	pointName    = "orders-0/recovery-point"
	// unit is the size of the batches that rig.add writes.
	unit = 100
)

func makeBatch(base record.Offset, epoch record.Epoch, value []byte, timestamps ...int64) record.Batch {
	var builder record.Builder
	for _, timestamp := range timestamps {
		builder.Add(record.Record{Timestamp: timestamp, Value: value})
	}
	batch, err := builder.Build(record.None, nil)
	if err != nil {
		panic(err)
	}
	batch.Stamp(base, epoch)
	return batch
}

func unitBatch(base record.Offset, epoch record.Epoch, timestamp int64) record.Batch {
	return makeBatch(base, epoch, bytes.Repeat([]byte{byte(base)}, 32), timestamp)
}

// rig is a log on a memory disk, with each operation run to its end.
type rig struct {
	*Log
	t       *testing.T
	env     *hosttest.Env
	disk    *disk.Memory
	tuning  tuning
	options Options
}

func newRig(t *testing.T, tune tuning, options Options) *rig {
	t.Helper()
	r := &rig{t: t, disk: disk.NewMemory(), tuning: tune, options: options}
	r.must(r.open())
	return r
}

func (r *rig) must(err error) {
	r.t.Helper()
	if err != nil {
		r.t.Fatal(err)
	}
}

func (r *rig) await(start func(done func(error))) (err error) {
	r.t.Helper()
	calls := 0
	start(func(e error) { calls, err = calls+1, e })
	if r.env.Settle(); calls != 1 {
		r.t.Fatalf("done was called %d times", calls)
	}
	return err
}

func (r *rig) open() error {
	r.env = hosttest.New(1)
	return r.await(func(done func(error)) {
		l := &Log{env: r.env, store: store{r.disk.Mount(), orders.String(), r.tuning}, codecs: codec.All, options: r.options}
		open(l, ordersID, func(l *Log, err error) { r.Log = l; done(err) })
	})
}

func (r *rig) sync() error { return r.await(r.Sync) }

func (r *rig) close() {
	r.t.Helper()
	r.must(r.await(func(done func(error)) { r.Close(true, done) }))
}

func (r *rig) truncate(to record.Offset) error {
	return r.await(func(done func(error)) { r.Truncate(to, done) })
}

// add appends batches of one record, and lets no job run.
func (r *rig) add(count int) {
	r.t.Helper()
	for range count {
		r.must(r.Append(unitBatch(r.End(), max(r.LastEpoch(), 0), r.env.Now().Millis())))
	}
}

func (r *rig) read(want Range) (slice Slice, err error) {
	err = r.await(func(done func(error)) {
		r.Read(want, func(s Slice, err error) { slice = s; done(err) })
	})
	return slice, err
}

func from(offset record.Offset) Range {
	return Range{From: offset, Until: math.MaxInt64, MaxBytes: math.MaxInt}
}

func (r *rig) readAll() (all []byte) {
	r.t.Helper()
	for next := r.Start(); next < r.End(); {
		slice, err := r.read(from(next))
		r.must(err)
		data, err := slice.File.Bytes(slice.Pos, slice.Len)
		r.must(err)
		all, next = append(all, data...), slice.Next
	}
	return all
}

func (r *rig) expire(rule Retention) (deleted Deleted) {
	r.t.Helper()
	r.must(r.await(func(done func(error)) {
		r.DeleteExpired(rule, func(d Deleted, err error) { deleted = d; done(err) })
	}))
	return deleted
}

func (r *rig) file(name string) []byte {
	r.t.Helper()
	data, err := disk.ReadFile(r.disk.Peek(), name)
	r.must(err)
	return data
}

func (r *rig) put(name string, data []byte) {
	r.t.Helper()
	r.must(disk.WriteFile(r.disk.Mount(), name, data))
}

func (r *rig) flip(name string, pos int) {
	data := r.file(name)
	data[pos] ^= 0x10
	r.put(name, data)
}

func (r *rig) wantBases(want ...record.Offset) {
	r.t.Helper()
	got, err := store{fs: r.disk.Peek(), dir: orders.String()}.listSegments()
	if r.must(err); !slices.Equal(got, want) {
		r.t.Fatalf("segments start at %v, want %v", got, want)
	}
}

func (r *rig) wantSpan(start, end record.Offset) {
	r.t.Helper()
	if r.Start() != start || r.End() != end {
		r.t.Fatalf("the log spans [%d, %d), want [%d, %d)", r.Start(), r.End(), start, end)
	}
}

// count tallies an operation on a file from now on.
func (r *rig) count(op disk.Op, name string) *int {
	n := new(int)
	r.disk.SetFault(func(o disk.Op, file string) error {
		if o == op && file == name {
			*n++
		}
		return nil
	})
	return n
}

func (r *rig) failOnce(op disk.Op, name string, err error) {
	r.disk.SetFault(func(o disk.Op, file string) error {
		if o != op || file != name {
			return nil
		}
		r.disk.SetFault(nil)
		return err
	})
}
