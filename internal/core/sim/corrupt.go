package sim

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/glasslog/glasslog/internal/core/event"
	"github.com/glasslog/glasslog/internal/core/log"
	"github.com/glasslog/glasslog/internal/core/proto"
	"github.com/glasslog/glasslog/internal/core/record"
	"github.com/glasslog/glasslog/internal/core/sim/logindex"
)

// batchParts has the first byte and the size of each part of a batch. The records take the rest.
var batchParts = map[string]struct{ at, size int }{
	"offset": {0, 8}, "length": {8, 4}, "epoch": {12, 4}, "magic": {16, 1}, "crc": {17, 4},
	"header": {21, record.HeaderSize - 21}, "records": {record.HeaderSize, 0},
}

// corruption is the arguments of lab corrupt.
type corruption struct {
	name        proto.TopicPartition
	offset, bit int
	part        string
}

func compileCorrupt(f flags, args []string) (action, error) {
	c, partition := corruption{part: "records"}, 0
	f.StringVar(&c.name.Topic, "topic", "", "")
	f.number(&partition, "partition", 0, math.MaxInt32)
	f.number(&c.offset, "offset", 0, math.MaxInt32)
	f.choice("in", func(part string) { c.part = part }, slices.Sorted(maps.Keys(batchParts))...)
	f.number(&c.bit, "bit", 0, math.MaxInt32)
	if err := f.parse(args, 1); err != nil {
		return nil, err
	}
	if !f.Changed("topic") {
		return nil, errors.New("--topic is missing")
	}
	c.name.Partition = int32(partition)
	status := proto.CheckTopicName(c.name.Topic)
	return func(l *Lab) error {
		a, err := l.cluster().find(f.Arg(0))
		if err != nil {
			return err
		}
		at := slices.IndexFunc(l.cluster().brokers, func(b *brokerNode) bool { return b.actor == a })
		if at < 0 {
			return fmt.Errorf("%s is not a broker", f.Arg(0))
		}
		return c.strike(l, l.cluster().brokers[at])
	}, status.Err()
}

func (c corruption) find(b *brokerNode) (logindex.Stored, bool) {
	files := b.log(c.name)
	if batches := files.From(max(record.Offset(c.offset), files.Start())); len(batches) > 0 {
		return batches[0], true
	}
	return logindex.Stored{}, false
}

func (c corruption) strike(l *Lab, b *brokerNode) error {
	chosen, ok := c.find(b)
	if !ok {
		return fmt.Errorf("broker %d has no record of %s from offset %d on", b.node.ID, c.name, c.offset)
	}
	world := l.act().world
	if b.broker != nil {
		// What a broker has only just written is still in its memory, and not on the disk.
		settled := world.Now().Add(log.TrustedFor)
		if _, err := l.pump(settled, func() bool { return false }); err != nil {
			return err
		}
		world.AdvanceTo(settled)
	}
	batch, ok := c.find(b)
	if !ok || batch.BaseOffset() != chosen.BaseOffset() || batch.LeaderEpoch() != chosen.LeaderEpoch() {
		return nil // It has gone meanwhile.
	}
	if c.part == "records" && len(batch.Batch) == record.HeaderSize {
		c.part = "header"
	}
	part := batchParts[c.part]
	at := part.at + c.bit/8%max(len(batch.Batch)-part.at, 1)
	if part.size > 0 {
		at = part.at + part.size - 1 - c.bit/8%part.size // A number's lowest bit is in its last byte.
	}
	file, pos := batch.Place()
	pos += int64(at)
	l.act().announce(event.BitFlipped{
		Partition: c.name, Broker: b.node.ID, From: batch.BaseOffset(), To: batch.NextOffset(), Field: c.part, File: file, Byte: pos,
	})
	return b.machine.Disk().Flip(file, 8*pos+int64(c.bit%8))
}
