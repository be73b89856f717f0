package main

import (
	"bytes"
	"compress/gzip"
	"testing"
)

func TestRecordsAreSpreadEvenlyAndInOrder(t *testing.T) {
	var counts [loadPartitions]int
	for n := range 3 * lap {
		partition, index := placeOf(n)
		if index != counts[partition] || numberOf(partition, index) != n {
			t.Fatalf("record %d is %d of partition %d, after %d others, and maps back to %d", n, index, partition, counts[partition], numberOf(partition, index))
		}
		counts[partition]++
	}
	for partition, count := range counts {
		if count != 3*runLength {
			t.Errorf("partition %d got %d records", partition, count)
		}
	}
}

func TestABatchCannotBeCompressed(t *testing.T) {
	const records = 200
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	for index := range records {
		if _, err := w.Write(valueAt(7, index)); err != nil {
			t.Fatal(err)
		}
	}
	if err := w.Close(); err != nil || packed.Len() < records*recordSize {
		t.Fatalf("%d bytes became %d: %v", records*recordSize, packed.Len(), err)
	}
}
