package plan

import (
	"strings"

	"github.com/glasslog/glasslog/internal/core/client"
)

// What Place takes.
const (
	MaxKeys       = 1000
	MaxKeysBytes  = 256 << 10
	MaxPartitions = 1_000_000
)

// Placement is where a key goes, before and after the number of partitions changes.
type Placement struct {
	Key           string
	Hash          uint32
	Before, After int32
}

// Place asks the producer's partitioner about each line that is not blank. It is not ok if the
// keys are too many or too long.
func Place(lines string, before, after int32) (placed []Placement, ok bool) {
	if len(lines) > MaxKeysBytes {
		return nil, false
	}
	for line := range strings.Lines(strings.TrimPrefix(lines, "\uFEFF")) {
		if strings.TrimSpace(line) == "" {
			continue
		}
		if len(placed) == MaxKeys {
			return nil, false
		}
		key := []byte(strings.TrimRight(line, "\r\n"))
		placed = append(placed, Placement{string(key), client.HashOfKey(key), client.PartitionForKey(key, before), client.PartitionForKey(key, after)})
	}
	return placed, true
}

// Moving is the share of all keys that change partition. Of every lcm hashes in a row, the
// smaller count's worth have the same remainder by both.
func Moving(before, after int32) float64 {
	divisor := before
	for rest := after; rest != 0; {
		divisor, rest = rest, divisor%rest
	}
	return 1 - float64(divisor)/float64(max(before, after))
}
