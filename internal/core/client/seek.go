package client

import (
	"slices"

	"github.com/glasslog/glasslog/internal/core/proto"
	"github.com/glasslog/glasslog/internal/core/record"
)

// Seek sets the offset of the next record to read. Like the other seeks it does nothing,
// and returns false, if the partition is not assigned. So it does for a negative offset.
func (c *Consumer) Seek(tp proto.TopicPartition, offset record.Offset) bool {
	cur := c.cursor(tp)
	if cur == nil || offset < 0 {
		return false
	}
	c.move(cur, offset)
	return true
}

// SeekToBeginning moves to the log start, which is looked up when next needed.
func (c *Consumer) SeekToBeginning(tp proto.TopicPartition) bool {
	return c.seekToEdge(tp, proto.EarliestTimestamp)
}

// SeekToEnd moves to the end of what can be read, which is looked up when next needed.
func (c *Consumer) SeekToEnd(tp proto.TopicPartition) bool {
	return c.seekToEdge(tp, proto.LatestTimestamp)
}

func (c *Consumer) seekToEdge(tp proto.TopicPartition, edge int64) bool {
	cur := c.cursor(tp)
	if cur != nil {
		c.move(cur, record.NoOffset)
		cur.lookup = lookup{edge: edge}
	}
	return cur != nil
}

// Pause keeps polls from returning the partitions' records. It lasts while they stay assigned.
func (c *Consumer) Pause(partitions ...proto.TopicPartition) {
	for _, tp := range partitions {
		if cur := c.cursor(tp); cur != nil {
			cur.paused = true
		}
	}
	c.buffered = slices.DeleteFunc(c.buffered, func(cur *cursor) bool { return cur.paused })
}

// Resume undoes Pause. What had been fetched is still there.
func (c *Consumer) Resume(partitions ...proto.TopicPartition) {
	for _, tp := range partitions {
		if cur := c.cursor(tp); cur != nil && cur.paused {
			if cur.paused = false; !cur.empty() {
				c.buffered = append(c.buffered, cur)
			}
		}
	}
	c.alarm.soon()
}
