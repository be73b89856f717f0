package codec

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"math/rand/v2"
	"runtime"
	"strings"
	"sync"
	"testing"

	"github.com/golang/snappy"

	"github.com/glasslog/glasslog/internal/core/record"
)

var codecs = []record.Compression{record.Gzip, record.Snappy, record.LZ4, record.Zstd}

// text compresses about as well as real records do.
func text(size int) []byte {
	random := rand.New(rand.NewPCG(uint64(size), 1))
	var data []byte
	for len(data) < size {
		data = fmt.Appendf(data, `{"order":%d,"state":"%x"}`, random.IntN(5000), random.Uint32()>>random.IntN(32))
	}
	return data[:size]
}

var sizes = []int{1, 100, 5000, 40_000, 300_000}

func TestRoundTripsConcurrently(t *testing.T) {
	var all sync.WaitGroup
	for _, c := range codecs {
		for _, size := range sizes {
			all.Go(func() {
				packed, err := All.Compress(c, text(size))
				if err != nil {
					t.Error(c, size, err)
				}
				if _, err := All.Decompress(c, packed, size-1); err == nil || !strings.Contains(err.Error(), "limit") {
					t.Errorf("%s, %d bytes, over the limit: %v", c, size, err)
				}
				if _, err := All.Decompress(c, packed[:len(packed)-5], size); err == nil {
					t.Errorf("%s, %d bytes: data that was cut short passed", c, size)
				}
				if got, err := All.Decompress(c, packed, size); err != nil || !bytes.Equal(got, text(size)) {
					t.Errorf("%s, %d bytes: got %d bytes, %v", c, size, len(got), err)
				}
			})
		}
	}
	all.Wait()
}

// Simulated runs depend on these bytes. If an upgrade changes them, so do trace hashes. Run
// it with GOOS=js GOARCH=wasm to compare the platforms.
func TestOutputIsStable(t *testing.T) {
	want := map[record.Compression]string{
		record.Gzip: "88c5632e9ac07014", record.Snappy: "d1fda77222abb14f", record.LZ4: "ef681b42883dfc93", record.Zstd: "36a24ee6c22b1f60",
	}
	for _, c := range codecs {
		sum := sha256.New()
		for _, size := range sizes {
			packed, err := All.Compress(c, text(size))
			if err != nil {
				t.Fatal(err)
			}
			again, _ := All.Compress(c, text(size))
			if !bytes.Equal(packed, again) {
				t.Errorf("%s, %d bytes: a reused encoder gives other bytes", c, size)
			}
			sum.Write(packed)
		}
		if got := fmt.Sprintf("%x", sum.Sum(nil)[:8]); got != want[c] {
			t.Errorf("%s gives %s, want %s", c, got, want[c])
		}
	}
}

func TestReadsBareSnappy(t *testing.T) {
	got, err := All.Decompress(record.Snappy, snappy.Encode(nil, text(5000)), 5000)
	if err != nil || !bytes.Equal(got, text(5000)) {
		t.Errorf("got %d bytes, %v", len(got), err)
	}
}

func TestClaimedSizesCostLittle(t *testing.T) {
	claim := string(binary.AppendUvarint(nil, 60<<20))
	for name, c := range map[string]struct {
		codec record.Compression
		data  string
	}{
		"bare snappy length":   {record.Snappy, claim + "\x00a"},
		"framed snappy length": {record.Snappy, xerialHeader + "\x00\x00\x00\x04" + claim},
		"snappy block length":  {record.Snappy, xerialHeader + "\xff\xff\xff\xff"},
		"zstd window":          {record.Zstd, "\x28\xb5\x2f\xfd\x00\x98\x09\x00\x00a"},
		"zstd content size":    {record.Zstd, "\x28\xb5\x2f\xfd\xa0\x00\x00\x00\x30\x09\x00\x00a"},
	} {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		if _, err := All.Decompress(c.codec, []byte(c.data), record.MaxDecompressed); err == nil {
			t.Errorf("%s: no error", name)
		}
		if runtime.ReadMemStats(&after); after.TotalAlloc-before.TotalAlloc > 1<<20 {
			t.Errorf("%s: allocated %d bytes", name, after.TotalAlloc-before.TotalAlloc)
		}
	}
}

func BenchmarkRoundTrip(b *testing.B) {
	data := text(16 << 10)
	for _, c := range codecs {
		b.Run(c.String(), func(b *testing.B) {
			b.SetBytes(int64(len(data)))
			b.ReportAllocs()
			for b.Loop() {
				packed, _ := All.Compress(c, data)
				if _, err := All.Decompress(c, packed, len(data)); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
