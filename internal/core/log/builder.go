package log

import (
	"errors"
	"fmt"

	"github.com/glasslog/glasslog/internal/core/disk"
	"github.com/glasslog/glasslog/internal/core/proto"
	"github.com/glasslog/glasslog/internal/core/record"
)

// builtSegmentBytes is small enough for retention to work in fair steps, whatever the topic's settings.
const builtSegmentBytes = 64 << 20

// Builder writes the segments of a log that no broker has yet. Open derives the rest. Its methods block.
type Builder struct {
	store
	segmentBytes int64
	active       disk.File
	next         record.Offset
}

// NewBuilder starts a log in dir, which must not have the name of a partition.
func NewBuilder(files disk.FS, dir string) (*Builder, error) {
	b := &Builder{store: store{fs: files, dir: dir}, segmentBytes: builtSegmentBytes}
	if err := files.Mkdir(dir); err != nil {
		return nil, err
	}
	return b, b.roll()
}

func (b *Builder) roll() (err error) {
	if b.active != nil {
		if err := b.seal(); err != nil {
			return err
		}
	}
	b.active, err = b.fs.Create(b.segmentName(b.next))
	return err
}

func (b *Builder) seal() error { return errors.Join(b.active.Sync(), b.active.Close()) }

// Append adds whole, verified batches, the last of which ends before next.
func (b *Builder) Append(batches []byte, next record.Offset) error {
	if b.active.Size() >= b.segmentBytes {
		if err := b.roll(); err != nil {
			return err
		}
	}
	b.next = next
	return b.active.Append(batches)
}

// Finish makes it the durable log of a partition that runs from start to end.
func (b *Builder) Finish(tp proto.TopicPartition, topic proto.UUID, start, end record.Offset) error {
	if end < b.next || start > end || start < 0 {
		return fmt.Errorf("%s has records up to offset %d, so it cannot run from %d to %d", tp, b.next, start, end)
	}
	// Where the last records are gone, only the name of a segment keeps the end.
	if end > b.next {
		b.next = end
		if err := b.roll(); err != nil {
			return err
		}
	}
	if err := b.seal(); err != nil {
		return err
	}
	bases, err := b.listSegments()
	for ; err == nil && len(bases) > 1 && bases[1] <= start; bases = bases[1:] {
		err = b.removeSegment(bases[0])
	}
	if err == nil && start > 0 {
		err = b.writeBounds(Bounds{Start: start})
	}
	if err == nil {
		err = writeTopicID(b.fs, b.dir, topic)
	}
	if err != nil {
		return err
	}
	return b.fs.Rename(b.dir, tp.String())
}

// Discard removes a log that is not wanted after all.
func (b *Builder) Discard() error { return errors.Join(b.active.Close(), b.fs.Remove(b.dir)) }
