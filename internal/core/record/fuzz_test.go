package record_test

import (
	"reflect"
	"slices"
	"testing"

	"github.com/glasslog/glasslog/internal/codec"
	"github.com/glasslog/glasslog/internal/core/record"
	"github.com/glasslog/glasslog/internal/fuzztest"
)

// Whatever a leader accepts, a consumer must be able to read, and a producer to write again.
func FuzzBatches(f *testing.F) {
	for _, folder := range []string{"plain", "gzip", "snappy", "lz4", "zstd"} {
		f.Add([]byte(kafkaBatches(f, folder)[1]))
	}
	f.Add([]byte(sample(f)))
	f.Fuzz(func(t *testing.T, data []byte) {
		if batch, rest, err := record.Next(data); err == nil && len(batch)+len(rest) != len(data) {
			t.Fatalf("%d bytes were cut into %d and %d", len(data), len(batch), len(rest))
		}
		b, limit := record.Batch(slices.Clone(data)), len(data)
		if len(b) >= record.HeaderSize && reseal(b).Compression() != record.None {
			limit = 3 * record.MaxDecompressed
		}
		var err error
		if fuzztest.Within(t, limit, func() { _, err = record.CheckProduced(b, codec.All) }); err != nil {
			return
		}
		b.Stamp(0, 0)
		records := recordsOf(t, b)
		if len(records) != b.Count() {
			t.Fatalf("the header counts %d records, and there are %d", b.Count(), len(records))
		}
		if again := recordsOf(t, build(t, record.None, records...)); !reflect.DeepEqual(again, records) {
			t.Fatalf("%+v came back as %+v", records, again)
		}
	})
}
