package record_test

import (
	"encoding/binary"
	"errors"
	"flag"
	"hash/crc32"
	"math"
	"reflect"
	"runtime"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/glasslog/glasslog/internal/codec"
	"github.com/glasslog/glasslog/internal/core/record"
)

func build(t testing.TB, c record.Compression, records ...record.Record) record.Batch {
	t.Helper()
	var builder record.Builder
	for _, r := range records {
		builder.Add(r)
	}
	b, err := builder.Build(c, codec.All)
	if err != nil {
		t.Fatal(err)
	}
	return b
}

func sample(t testing.TB) record.Batch {
	return build(t, record.None,
		record.Record{Timestamp: 7, Key: []byte("k"), Value: []byte("v"), Headers: []record.Header{{Key: "h"}}},
		record.Record{Timestamp: 5, Value: []byte("w")})
}

// reseal makes the length and CRC right again, as a faulty producer would have them.
func reseal(b record.Batch) record.Batch {
	binary.BigEndian.PutUint32(b[8:], uint32(len(b)-12))
	binary.BigEndian.PutUint32(b[17:], crc32.Checksum(b[21:], crc32.MakeTable(crc32.Castagnoli)))
	return b
}

func TestRoundTrip(t *testing.T) {
	if seed := flag.Lookup("rapid.seed").Value; seed.String() == "0" {
		if err := seed.Set("1"); err != nil {
			t.Fatal(err)
		}
	}
	field := rapid.Custom(func(t *rapid.T) []byte {
		if rapid.Bool().Draw(t, "null") {
			return nil
		}
		return append([]byte{}, rapid.SliceOfN(rapid.Byte(), 0, 200).Draw(t, "bytes")...)
	})
	rapid.Check(t, func(t *rapid.T) {
		var builder record.Builder
		var want []record.Record
		for i := range rapid.IntRange(1, 80).Draw(t, "count") {
			r := record.Record{Offset: record.Offset(100 + i), Timestamp: rapid.Int64Min(0).Draw(t, "timestamp")}
			r.Key, r.Value = field.Draw(t, "key"), field.Draw(t, "value")
			for range rapid.IntRange(0, 2).Draw(t, "headers") {
				r.Headers = append(r.Headers, record.Header{Key: rapid.String().Draw(t, "name"), Value: field.Draw(t, "header")})
			}
			size := builder.SizeWith(r)
			if builder.Add(r); builder.Size() != size {
				t.Fatalf("SizeWith said %d, but the size is %d", size, builder.Size())
			}
			want = append(want, r)
		}
		b, err := builder.Build(record.Compression(rapid.IntRange(0, 4).Draw(t, "codec")), codec.All)
		if err != nil {
			t.Fatal(err)
		}
		b.Stamp(100, 3)
		if _, err := record.CheckProduced(b, codec.All); err != nil {
			t.Fatal(err)
		}
		var got []record.Record
		for r, err := range b.Records(codec.All) {
			if err != nil {
				t.Fatal(err)
			}
			got = append(got, r)
		}
		if !reflect.DeepEqual(got, want) {
			t.Fatalf("got %v, want %v", got, want)
		}
	})
}

func TestCheckProducedSummarisesWithoutAllocating(t *testing.T) {
	b := sample(t)
	want := record.Summary{MissingKeys: true, MinTimestamp: 5, MaxTimestamp: 7, MinAt: 1}
	allocations := testing.AllocsPerRun(10, func() {
		if got, err := record.CheckProduced(b, nil); got != want || err != nil {
			t.Fatal(got, err)
		}
	})
	if allocations != 0 {
		t.Errorf("%v allocations", allocations)
	}
}

func TestCheckProducedRepairsTheMaxTimestamp(t *testing.T) {
	b := sample(t)
	b[42] = 9
	b = reseal(b)
	if _, err := record.CheckProduced(b, nil); err != nil || !slices.Equal(b, sample(t)) {
		t.Errorf("got max timestamp %d and %v, want the batch as it was built", b.MaxTimestamp(), err)
	}
}

func TestCheckProducedRefuses(t *testing.T) {
	set := func(at int, values ...byte) record.Batch {
		b := sample(t)
		copy(b[at:], values)
		return reseal(b)
	}
	// withRecord is a batch of one record: attributes, two zero deltas, and then fields.
	withRecord := func(fields ...int64) record.Batch {
		body := []byte{0, 0, 0}
		for _, field := range fields {
			body = binary.AppendVarint(body, field)
		}
		header := build(t, record.None, record.Record{})[:record.HeaderSize]
		return reseal(append(binary.AppendVarint(header, int64(len(body))), body...))
	}
	if _, err := record.CheckProduced(withRecord(-1, -1, 0), nil); err != nil {
		t.Fatal(err)
	}
	hugeCount := set(23, 0x7f, 0xff, 0xff, 0xfe)
	binary.BigEndian.PutUint32(hugeCount[57:], math.MaxInt32)

	for name, c := range map[string]struct {
		batch record.Batch
		want  error
	}{
		"nothing":           {nil, record.ErrCorrupt},
		"cut short":         {sample(t)[:70], record.ErrCorrupt},
		"two batches":       {slices.Concat(sample(t), sample(t)), record.ErrInvalid},
		"old magic":         {set(16, 1), record.ErrCorrupt},
		"control":           {set(22, 0x20), record.ErrInvalid},
		"log append time":   {set(22, 0x08), record.ErrInvalid},
		"unknown codec":     {set(22, 5), record.ErrCompression},
		"not gzip":          {set(22, 1), record.ErrCompression},
		"negative span":     {set(23, 0xff), record.ErrCorrupt},
		"count below span":  {set(60, 1), record.ErrInvalid},
		"huge count":        {reseal(hugeCount), record.ErrInvalid},
		"offset gap":        {set(record.HeaderSize+3, 2), record.ErrInvalid},
		"trailing byte":     {reseal(append(sample(t), 0)), record.ErrInvalid},
		"huge key":          {withRecord(math.MaxInt32), record.ErrInvalid},
		"huge header count": {withRecord(-1, -1, math.MaxInt32), record.ErrInvalid},
		"null header key":   {withRecord(-1, -1, 1, -1, -1), record.ErrInvalid},
		"padded record":     {withRecord(-1, -1, 0, 0), record.ErrInvalid},
	} {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		if _, err := record.CheckProduced(c.batch, codec.All); !errors.Is(err, c.want) {
			t.Errorf("%s: got %v, want %v", name, err, c.want)
		}
		reader := c.batch.Reader(codec.All)
		for more := true; more; {
			_, more = reader.Next()
		}
		if runtime.ReadMemStats(&after); after.TotalAlloc-before.TotalAlloc > 1<<20 {
			t.Errorf("%s: allocated %d bytes", name, after.TotalAlloc-before.TotalAlloc)
		}
	}
}

func TestDamageIsNoticed(t *testing.T) {
	whole := sample(t)
	for size := 1; size < len(whole); size++ {
		if err := record.CheckStored(whole[:size]); !errors.Is(err, record.ErrTorn) {
			t.Errorf("cut to %d bytes: %v", size, err)
		}
	}
	for bit := range 8 * len(whole) {
		b, at := slices.Clone(whole), bit/8
		b[at] ^= 1 << (bit % 8)
		stamped := at < 8 || at >= 12 && at < 16
		if err := record.CheckStored(b); stamped != (err == nil) {
			t.Errorf("a flip in byte %d: %v", at, err)
		}
	}
}

func TestLogAppendTimeAndSequenceWrap(t *testing.T) {
	b := sample(t)
	b[22] |= 0x08
	b.SetProducer(record.Producer{ID: 1}, math.MaxInt32, false)
	if got := recordsOf(t, b)[1].Timestamp; got != b.MaxTimestamp() {
		t.Errorf("timestamp %d, want the batch's", got)
	}
	if b.LastSequence() != 0 {
		t.Errorf("last sequence %d, want 0", b.LastSequence())
	}
}

func TestParseCompression(t *testing.T) {
	if c, err := record.ParseCompression(" LZ4 "); c != record.LZ4 || err != nil {
		t.Error(c, err)
	}
	if _, err := record.ParseCompression("brotli"); !errors.Is(err, record.ErrCompression) {
		t.Error(err)
	}
}
