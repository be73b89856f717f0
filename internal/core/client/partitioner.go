package client

import (
	"encoding/binary"
	"math"
	"slices"

	"github.com/spaolacci/murmur3"

	"github.com/glasslog/glasslog/internal/core/proto"
)

// Partitioner returns a number from 0 up to, but not including, partitions.
type Partitioner func(topic string, key, value []byte, partitions int32) int32

const noPartition int32 = -1

// PartitionForKey is where Kafka's default partitioner puts a key.
func PartitionForKey(key []byte, partitions int32) int32 { return reduce(murmur2(key), partitions) }

// HashOfKey is the number that PartitionForKey divides by the partitions.
func HashOfKey(key []byte) uint32 { return murmur2(key) & math.MaxInt32 }

// reduce clears the sign bit, as Kafka does. An absolute value would give other partitions.
func reduce(hash uint32, partitions int32) int32 { return int32(hash&math.MaxInt32) % partitions }

// murmur2 is MurmurHash2 with Kafka's seed.
func murmur2(data []byte) uint32 {
	const seed, m = 0x9747b28c, 0x5bd1e995
	h := seed ^ uint32(len(data))
	for ; len(data) >= 4; data = data[4:] {
		k := binary.LittleEndian.Uint32(data) * m
		h = h*m ^ (k^k>>24)*m
	}
	if len(data) > 0 {
		for i, b := range data {
			h ^= uint32(b) << (8 * i)
		}
		h *= m
	}
	h = (h ^ h>>13) * m
	return h ^ h>>15
}

// murmur3Sum avoids murmur3.Sum32, whose pointer arithmetic crashes under the race detector.
func murmur3Sum(data []byte) uint32 {
	h := murmur3.New32()
	_, _ = h.Write(data) // a hash never fails
	return h.Sum32()
}

// choose returns the record's partition, or false if the record is to follow the sticky one.
func (p *Producer) choose(t *outTopic, r *Outgoing, partitions []proto.PartitionMetadata) (int32, bool) {
	count := int32(len(partitions))
	switch {
	case r.Partition != nil:
		return *r.Partition, true
	case p.options.Partitioner != nil:
		return p.options.Partitioner(r.Topic, r.Key, r.Value, count), true
	case p.config.Partitioner == "round-robin":
		return t.nextInTurn(partitions), true
	case r.Key == nil || p.config.IgnoreKeys:
		return noPartition, false
	case p.config.Partitioner == "murmur3":
		return reduce(murmur3Sum(r.Key), count), true
	}
	return PartitionForKey(r.Key, count), true
}

// nextInTurn passes over partitions without a leader, unless none has one.
func (t *outTopic) nextInTurn(partitions []proto.PartitionMetadata) int32 {
	at := t.turn % len(partitions)
	for i := range partitions {
		if next := (at + i) % len(partitions); partitions[next].Leader != proto.NoNode {
			at = next
			break
		}
	}
	t.turn = at + 1
	return int32(at)
}

// stickyPartition keeps to one partition for batch.size bytes. It stays for up to as much
// again rather than leave a batch partly filled.
func (p *Producer) stickyPartition(t *outTopic, partitions []proto.PartitionMetadata) int32 {
	size := p.config.BatchSize
	if t.sticky == noPartition || int(t.sticky) >= len(partitions) || t.stickyBytes >= 2*size ||
		t.stickyBytes >= size && t.queue(t.sticky).open() == nil {
		t.sticky, t.stickyBytes = p.drawPartition(t, partitions), 0
	}
	return t.sticky
}

// drawPartition draws among the partitions that have a leader, favouring short queues.
func (p *Producer) drawPartition(t *outTopic, partitions []proto.PartitionMetadata) int32 {
	longest := 0
	for i := range partitions {
		longest = max(longest, t.backlog(i))
	}
	total, totals := 0, make([]int, len(partitions))
	for i := range partitions {
		if partitions[i].Leader != proto.NoNode {
			total += longest + 1 - t.backlog(i)
		}
		totals[i] = total
	}
	if total == 0 {
		return p.env.Rand().Int32N(int32(len(partitions)))
	}
	at, _ := slices.BinarySearch(totals, 1+p.env.Rand().IntN(total))
	return int32(at)
}
