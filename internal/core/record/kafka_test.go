package record_test

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/glasslog/glasslog/internal/codec"
	"github.com/glasslog/glasslog/internal/core/record"
)

func readFixture(t testing.TB, folder, name string) []byte {
	t.Helper()
	data, err := os.ReadFile(filepath.Join("testdata", "kafka", folder, name))
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func kafkaBatches(t testing.TB, folder string) (batches []record.Batch) {
	t.Helper()
	data := readFixture(t, folder, "00000000000000000000.log")
	if err := record.CheckStored(data); err != nil {
		t.Fatal(err)
	}
	for len(data) > 0 {
		var b record.Batch
		b, data, _ = record.Next(data)
		batches = append(batches, b)
	}
	return batches
}

func recordsOf(t testing.TB, b record.Batch) (records []record.Record) {
	t.Helper()
	for r, err := range b.Records(codec.All) {
		if err != nil {
			t.Fatal(err)
		}
		records = append(records, r)
	}
	return records
}

func dumpHeader(b record.Batch, position int) string {
	horizon := "OptionalLong.empty"
	if at, ok := b.DeleteHorizon(); ok {
		horizon = fmt.Sprintf("OptionalLong[%d]", at)
	}
	return fmt.Sprintf("baseOffset: %d lastOffset: %d count: %d baseSequence: %d lastSequence: %d producerId: %d "+
		"producerEpoch: %d partitionLeaderEpoch: %d isTransactional: %t isControl: %t deleteHorizonMs: %s position: %d "+
		"CreateTime: %d size: %d magic: %d compresscodec: %s crc: %d isvalid: true",
		b.BaseOffset(), b.LastOffset(), b.Count(), b.BaseSequence(), b.LastSequence(), b.Producer().ID, b.Producer().Epoch,
		b.LeaderEpoch(), b.Transactional(), b.Control(), horizon, position, b.MaxTimestamp(), b.Size(), b.Magic(),
		b.Compression(), b.CRC())
}

func dumpRecord(b record.Batch, r record.Record) string {
	size := func(field []byte) int {
		if field == nil {
			return -1
		}
		return len(field)
	}
	sequence := int64(b.BaseSequence())
	if sequence >= 0 {
		sequence += int64(r.Offset - b.BaseOffset())
	}
	var keys []string
	for _, h := range r.Headers {
		keys = append(keys, h.Key)
	}
	line := fmt.Sprintf("| offset: %d CreateTime: %d keySize: %d valueSize: %d sequence: %d headerKeys: [%s]",
		r.Offset, r.Timestamp, size(r.Key), size(r.Value), sequence, strings.Join(keys, ","))
	if b.Control() {
		return fmt.Sprintf("%s endTxnMarker: %s coordinatorEpoch: %d", line, []string{"ABORT", "COMMIT"}[r.Key[3]], r.Value[5])
	}
	if r.Key != nil {
		line += " key: " + string(r.Key)
	}
	if r.Value != nil {
		line += " payload: " + string(r.Value)
	}
	return line
}

func TestReadsWhatKafkaWrote(t *testing.T) {
	for _, folder := range []string{"plain", "gzip", "snappy", "lz4", "zstd", "idempotent", "transactions", "compacted"} {
		t.Run(folder, func(t *testing.T) {
			var got []string
			position := 0
			for _, b := range kafkaBatches(t, folder) {
				got = append(got, dumpHeader(b, position))
				for _, r := range recordsOf(t, b) {
					got = append(got, dumpRecord(b, r))
				}
				position += len(b)
				_, err := record.CheckProduced(b, codec.All)
				if fromProducer := !b.Control() && folder != "compacted"; fromProducer != (err == nil) {
					t.Errorf("CheckProduced of the batch at offset %d: %v", b.BaseOffset(), err)
				}
			}
			want := strings.Split(strings.TrimSuffix(string(readFixture(t, folder, "expected.txt")), "\n"), "\n")[2:]
			if !slices.Equal(got, want) {
				t.Errorf("got\n%s\nwant\n%s", strings.Join(got, "\n"), strings.Join(want, "\n"))
			}
		})
	}
}

func TestWritesWhatKafkaWrote(t *testing.T) {
	const start = 1700000000000
	headers := []record.Header{{Key: "trace", Value: []byte("abc")}, {Key: "trace", Value: []byte("def")}, {Key: "none"}}
	first := build(t, record.None,
		record.Record{Timestamp: start, Key: []byte("order-1001"), Value: []byte("created")},
		record.Record{Timestamp: start + 10, Value: []byte("no key")},
		record.Record{Timestamp: start + 20, Key: []byte("order-1001")})
	second := build(t, record.None,
		record.Record{Timestamp: start + 1000, Key: []byte("订单"), Value: []byte("paid"), Headers: headers},
		record.Record{Timestamp: start + 500, Key: []byte{}, Value: []byte{}})
	first.Stamp(0, 0)
	second.Stamp(first.NextOffset(), 0)
	if got, want := slices.Concat(first, second), readFixture(t, "plain", "00000000000000000000.log"); !bytes.Equal(got, want) {
		t.Errorf("got\n%x\nwant\n%x", got, want)
	}

	for _, want := range kafkaBatches(t, "idempotent") {
		got := build(t, record.None, recordsOf(t, want)...)
		got.SetProducer(want.Producer(), want.BaseSequence(), false)
		got.Stamp(want.BaseOffset(), want.LeaderEpoch())
		if !bytes.Equal(got, want) {
			t.Errorf("got\n%x\nwant\n%x", got, want)
		}
	}
}
