package log

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/glasslog/glasslog/internal/core/disk"
	"github.com/glasslog/glasslog/internal/core/proto"
	"github.com/glasslog/glasslog/internal/core/record"
)

func TestRollsBySizeAndAge(t *testing.T) {
	r := newRig(t, small, Options{SegmentBytes: 3 * unit, SegmentAge: time.Hour})
	r.add(4)
	r.wantBases(0, 3)
	r.env.Advance(time.Hour)
	r.add(1)
	r.wantBases(0, 3)
	r.env.Advance(time.Millisecond)
	r.add(1)
	r.wantBases(0, 3, 5)
	if r.env.Settle(); r.Size() != 6*unit || r.Synced() < 5 || r.env.Timers() != 0 {
		t.Fatalf("size %d, synced %d, %d timers", r.Size(), r.Synced(), r.env.Timers())
	}
}

func TestAppendRefusesDisorderAndWritesNothing(t *testing.T) {
	r := newRig(t, small, Options{})
	r.must(r.Append(unitBatch(5, 2, 0)))
	for name, batches := range map[string][]byte{
		"offset below the end":   unitBatch(5, 2, 0),
		"epoch falls":            unitBatch(6, 1, 0),
		"second batch goes back": slices.Concat(unitBatch(7, 2, 0), unitBatch(6, 2, 0)),
		"half a batch":           unitBatch(6, 2, 0)[:70],
	} {
		if err := r.Append(batches); err == nil || len(r.file(firstSegment)) != unit {
			t.Errorf("%s: error %v, file of %d bytes", name, err, len(r.file(firstSegment)))
		}
	}
}

func TestEpochEnd(t *testing.T) {
	r := newRig(t, small, Options{SegmentBytes: 2 * unit})
	if got := r.EpochEnd(3); got != (proto.EpochEnd{Epoch: 3}) || r.LastEpoch() != record.NoEpoch {
		t.Fatalf("an empty log gave %+v and last epoch %d", got, r.LastEpoch())
	}
	for i, epoch := range []record.Epoch{2, 2, 2, 5, 6} {
		r.must(r.Append(unitBatch(record.Offset(10+i), epoch, 0)))
	}
	for asked, want := range [][2]int{{0, 10}, {1, 10}, {2, 13}, {2, 13}, {2, 13}, {5, 14}, {6, 15}, {6, 15}} {
		if got := r.EpochEnd(record.Epoch(asked)); int(got.Epoch) != want[0] || int(got.EndOffset) != want[1] {
			t.Errorf("epoch %d gave %+v, want %v", asked, got, want)
		}
	}
}

func TestCallersShareAnFsync(t *testing.T) {
	r := newRig(t, lazy, Options{})
	syncs, finished := r.count(disk.OpSync, firstSegment), 0
	for range 10 {
		r.add(1)
		r.Sync(func(err error) { r.must(err); finished++ })
	}
	if finished != 0 {
		t.Fatal("done ran inside Sync")
	}
	r.env.Settle()
	if r.must(r.sync()); finished != 10 || *syncs != 1 || r.disk.DurableSize(firstSegment) != 10*unit {
		t.Fatalf("%d callers finished after %d fsyncs", finished, *syncs)
	}
}

func TestTailNeedsNoJobAndMemoryIsBounded(t *testing.T) {
	r := newRig(t, small, Options{})
	r.add(1000)
	r.env.Settle()
	reads := r.count(disk.OpRead, firstSegment)
	var got Slice
	r.Read(from(997), func(s Slice, _ error) { got = s })
	if got.Pos != 997*unit || got.Len != 3*unit || *reads != 0 {
		t.Fatalf("the tail gave %+v after %d reads", got, *reads)
	}
	if s := r.active(); len(s.tail) > 2*small.tailBatches || len(s.unsaved) != 0 {
		t.Fatalf("%d marks and %d index entries in memory", len(s.tail), len(s.unsaved))
	}
}

func TestSliceNeverGivesBytesWrittenAfterATruncation(t *testing.T) {
	r := newRig(t, small, Options{})
	r.add(5)
	slice, err := r.read(from(3))
	r.must(err)
	r.must(r.truncate(2))
	r.add(5)
	if _, err := slice.File.Bytes(slice.Pos, slice.Len); !errors.Is(err, fs.ErrClosed) {
		t.Fatalf("reading the old slice: %v", err)
	}
}

func TestRetention(t *testing.T) {
	for name, c := range map[string]struct {
		rule Retention
		want Deleted
	}{
		"no limits":                {Retention{Age: -1, Bytes: -1, Below: 7}, Deleted{}},
		"size keeps at least that": {Retention{Age: -1, Bytes: 3*unit + 1, Below: 7}, Deleted{1, 2 * unit, false}},
		"size exactly":             {Retention{Age: -1, Bytes: 3 * unit, Below: 7}, Deleted{2, 4 * unit, false}},
		"age of the newest record": {Retention{Age: 4 * time.Hour, Bytes: -1, Below: 7}, Deleted{1, 2 * unit, true}},
		"size and then age":        {Retention{Age: 3 * time.Hour, Bytes: 5 * unit, Below: 7}, Deleted{2, 4 * unit, true}},
		"the watermark holds":      {Retention{Age: 0, Bytes: -1, Below: 3}, Deleted{1, 2 * unit, true}},
		"the active segment too":   {Retention{Age: 0, Bytes: -1, Below: 7}, Deleted{4, 7 * unit, true}},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, small, Options{SegmentBytes: 2 * unit})
			for range 7 {
				r.add(1)
				r.env.Advance(time.Hour)
			}
			if got := r.expire(c.rule); got != c.want {
				t.Fatalf("deleted %+v, want %+v", got, c.want)
			}
			inline := false
			r.DeleteExpired(c.rule, func(d Deleted, err error) { inline = d == Deleted{} && err == nil })
			if !inline {
				t.Fatal("with nothing due, done did not get zero at once")
			}
			r.disk.PowerCut(nil)
			r.must(r.open())
			r.wantSpan(record.Offset(c.want.Bytes/unit), 7)
		})
	}
}

func TestFullDiskRefusesAppendsAndNothingElse(t *testing.T) {
	r := newRig(t, small, Options{SegmentBytes: 10 * unit})
	r.add(25)
	r.env.Settle()
	r.add(3)
	r.disk.SetCapacity(r.disk.Used() + unit/2)
	if err := r.Append(unitBatch(28, 0, 0)); !errors.Is(err, disk.ErrFull) {
		t.Fatalf("append on a full disk: %v", err)
	}
	r.close()
	r.must(r.open())
	if len(r.readAll()) != 28*unit || r.TornBytes() != 0 {
		t.Fatalf("read %d bytes; %d were torn", len(r.readAll()), r.TornBytes())
	}
	r.must(r.truncate(27))
	r.expire(Retention{Age: -1, Bytes: 0, Below: 10})
	r.add(1)
	r.must(r.sync())
	r.disk.PowerCut(nil)
	r.must(r.open())
	r.wantSpan(10, 28)
}

func TestKafkasOwnSegments(t *testing.T) {
	dirs, _ := filepath.Glob("../record/testdata/kafka/*/expected.txt")
	if len(dirs) < 8 {
		t.Fatalf("found only %d samples", len(dirs))
	}
	for _, listing := range dirs {
		t.Run(filepath.Base(filepath.Dir(listing)), func(t *testing.T) {
			r := &rig{t: t, disk: disk.NewMemory(), tuning: defaultTuning}
			segment, err := os.ReadFile(filepath.Join(filepath.Dir(listing), filepath.Base(firstSegment)))
			r.must(errors.Join(err, r.disk.Mount().Mkdir(orders.String())))
			r.put(firstSegment, segment)
			dump, err := os.ReadFile(listing)
			r.must(err)
			for range 2 { // Once scanned, once from the recovery point.
				r.must(r.open())
				if !bytes.Equal(r.readAll(), segment) {
					t.Fatal("the bytes differ")
				}
				compareWithDump(r, string(dump))
				r.close()
			}
		})
	}
}

// compareWithDump checks lookups against what Kafka's dump-log printed.
func compareWithDump(r *rig, dump string) {
	numbers := func(pattern string) (rows [][]int64) {
		for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(dump, -1) {
			var row []int64
			for _, text := range match[1:] {
				n, err := strconv.ParseInt(text, 10, 64)
				r.must(err)
				row = append(row, n)
			}
			rows = append(rows, row)
		}
		if len(rows) == 0 {
			r.t.Fatalf("nothing matches %s", pattern)
		}
		return rows
	}
	offset := record.Offset(0)
	for _, batch := range numbers(`lastOffset: (\d+) .* position: (\d+) .* size: (\d+)`) {
		for ; offset <= record.Offset(batch[0]); offset++ {
			got, err := r.read(Range{From: offset, Until: r.End(), AtLeastOne: true})
			if r.must(err); got.Pos != batch[1] || int64(got.Len) != batch[2] {
				r.t.Errorf("offset %d gave %d bytes at %d, want %v", offset, got.Len, got.Pos, batch)
			}
		}
	}
	r.wantSpan(0, offset)
	records := numbers(`\| offset: (\d+) \w+: (\d+)`)
	for _, row := range records {
		want := records[slices.IndexFunc(records, func(other []int64) bool { return other[1] >= row[1] })]
		var got Hit
		r.OffsetForTime(row[1], r.End(), func(hit Hit, err error) { r.must(err); got = hit })
		if r.env.Settle(); int64(got.Offset) != want[0] || got.Timestamp != want[1] {
			r.t.Errorf("time %d gave %+v, want %v", row[1], got, want)
		}
	}
}
