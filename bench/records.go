package main

import (
	"bytes"
	"fmt"
	"math/rand/v2"
)

const (
	recordSize     = 1024
	loadPartitions = 12
	// runLength records in a row go to one partition: 64 KiB, as with franz-go's own partitioner.
	runLength = 64
	// lap is how many records in a row reach every partition.
	lap = runLength * loadPartitions
	// noiseSize is prime, so a partition's values repeat only after that many records.
	noiseSize = 4_194_301
)

// noise holds every value, so that making one costs nothing and checking one costs a comparison.
var noise = func() []byte {
	b := make([]byte, noiseSize+recordSize)
	_, _ = rand.NewChaCha8([32]byte{}).Read(b) // it cannot fail
	return b
}()

// valueAt returns a partition's record. No bytes repeat within 4 MB of it, so a batch cannot be compressed.
func valueAt(partition int32, index int) []byte {
	from := (int(partition)*(noiseSize/loadPartitions) + index*recordSize) % noiseSize
	return noise[from : from+recordSize]
}

// placeOf says where a load's nth record goes.
func placeOf(n int) (partition int32, index int) {
	return int32(n % lap / runLength), n/lap*runLength + n%runLength
}

// numberOf undoes placeOf.
func numberOf(partition int32, index int) int {
	return index/runLength*lap + int(partition)*runLength + index%runLength
}

// readBack holds what a consumer reads to what was sent.
type readBack struct {
	next  [loadPartitions]int
	total int
}

// check refuses all but the partition's next record, so also one that follows a gap, comes twice or is out of order.
func (r *readBack) check(partition int32, value []byte) error {
	if partition < 0 || partition >= loadPartitions {
		return fmt.Errorf("read a record of partition %d, to which none was sent", partition)
	}
	if !bytes.Equal(value, valueAt(partition, r.next[partition])) {
		return fmt.Errorf("record %d of partition %d is not the one that was sent", r.next[partition], partition)
	}
	r.next[partition]++
	r.total++
	return nil
}
