package log

import (
	"bytes"
	"slices"
	"testing"

	"github.com/glasslog/glasslog/internal/core/disk"
	"github.com/glasslog/glasslog/internal/core/record"
)

func TestABuiltLogOutlastsAPowerCutWithItsGapsAndBounds(t *testing.T) {
	for _, c := range []struct {
		name       string
		batches    []record.Offset
		start, end record.Offset
		bases      []record.Offset
	}{
		{"empty", nil, 0, 0, []record.Offset{0}},
		{"all deleted", []record.Offset{0, 1}, 9, 9, []record.Offset{9}},
		{"compacted", []record.Offset{5, 9, 20}, 0, 21, []record.Offset{0, 6, 10}},
		{"gone at both ends", []record.Offset{0, 1, 7, 8}, 7, 12, []record.Offset{2, 8, 12}},
	} {
		t.Run(c.name, func(t *testing.T) {
			r := &rig{t: t, disk: disk.NewMemory(), tuning: defaultTuning}
			files := r.disk.Mount()
			b, err := NewBuilder(files, "draft")
			r.must(err)
			b.segmentBytes = 1
			var want []byte
			for _, base := range c.batches {
				batch := makeBatch(base, 3, []byte("value"), 1)
				if r.must(b.Append(slices.Clone(batch), base+1)); base >= c.start {
					want = append(want, batch...)
				}
			}
			r.must(b.Finish(orders, ordersID, c.start, c.end))
			r.must(files.SyncDir("."))
			r.disk.PowerCut(nil)

			r.must(r.open())
			r.wantSpan(c.start, c.end)
			r.wantBases(c.bases...)
			var got []byte
			for next := c.start; len(got) < len(want); {
				slice, err := r.read(from(next))
				if r.must(err); slice.Len == 0 {
					break
				}
				some, err := slice.File.Bytes(slice.Pos, slice.Len)
				r.must(err)
				got, next = append(got, some...), slice.Next
			}
			if !bytes.Equal(got, want) {
				t.Errorf("read %d bytes, want %d", len(got), len(want))
			}
		})
	}
}
