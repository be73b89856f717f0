// Package log stores one partition as Kafka does: record batches in rolling segment files.
//
// A Log belongs to one event loop. Appends and lookups in memory run inline. All else is a job
// that works on a snapshot and hands its result back to the loop. Syncs run in one lane, and
// the tasks that cut, delete or describe files in another, one at a time. Reads overlap both,
// and learn from ErrChanged if they were overtaken.
//
// Offsets rise and may have gaps. After any crash the log is a prefix of what was written,
// without what retention, deletion and compaction took, and holds all that was reported synced.
//
// Damage never shortens a log. It is a hole at which reads fail, until Mend fills it.
package log

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/glasslog/glasslog/internal/core/disk"
	"github.com/glasslog/glasslog/internal/core/host"
	"github.com/glasslog/glasslog/internal/core/proto"
	"github.com/glasslog/glasslog/internal/core/record"
)

var (
	// ErrChanged means that truncation, retention or Close overtook a read. It may be retried.
	ErrChanged = errors.New("the log changed during the read")
	// ErrClosed is the answer to a write or sync that comes after Close.
	ErrClosed = errors.New("the log is closed")
	// ErrDamaged is wrapped when stored bytes are not what was written.
	ErrDamaged = errors.New("damaged log")
)

// Options says when a new segment starts. Zero sets no limit.
type Options struct {
	SegmentBytes int64
	SegmentAge   time.Duration
	Expect       Expectation
}

// Expectation helps recovery to tell a flipped base offset or leader epoch from a true one.
type Expectation struct {
	// Gapless says that the topic is not compacted.
	Gapless bool
	// UnusedEpoch, unless zero, is the first leader epoch that the partition has not reached.
	UnusedEpoch record.Epoch
}

func (e Expectation) rulesOut(epoch record.Epoch) bool {
	return e.UnusedEpoch > 0 && epoch >= e.UnusedEpoch
}

// tuning holds the sizes that trade memory and start-up time against background work.
type tuning struct {
	indexInterval int64 // bytes between entries of the index on disk
	pointInterval int64 // bytes between recovery points
	tailBatches   int   // how many of the newest batches can always be found without a job
	cleanStep     int64 // bytes that one job of a compaction reads
}

var defaultTuning = tuning{indexInterval: 64 << 10, pointInterval: 16 << 20, tailBatches: 256, cleanStep: 8 << 20}

// Log is one open partition.
type Log struct {
	env     host.Env
	store   store
	codecs  record.Codecs
	options Options

	segments []*segment // by base offset; never empty; the last is active
	epochs   []record.EpochStart
	size     int64
	torn     int64
	bounds   Bounds
	retired  []retirement // oldest first

	syncer
	tasks
	derivation

	sincePoint  int64 // bytes appended since a recovery point was last begun
	pointStale  bool  // the recovery point on disk does not describe the whole log
	pointQueued bool
	pointAbsent bool // the disk was full. Open would take every closed segment for synced

	generation int      // rises when truncation or Close voids the reads under way
	cuts       int      // truncations and resets asked for and not finished
	parked     []func() // reads that wait for those
	closed     bool
	failure    error // once set, every later write and read gets it
	onFailure  func(error)

	onDamage      func(segment, near record.Offset)
	damagedAtOpen []record.Offset
	ignored       []string
}

// Configure changes the options from the next append on.
func (l *Log) Configure(options Options) { l.options = options }

// OnFailure sets what to call if a background job of the log's own fails.
func (l *Log) OnFailure(report func(error)) { l.onFailure = report }

// Start is the lowest offset that the log may hold. It can lie inside a batch.
func (l *Log) Start() record.Offset { return max(l.segments[0].base, l.bounds.Start) }

// End is the offset after the last batch.
func (l *Log) End() record.Offset { return l.active().end.next }

// Synced is the offset below which all is known to be durable.
func (l *Log) Synced() record.Offset { return max(l.synced, l.Start()) }

// Size is the total size of the segments.
func (l *Log) Size() int64 { return l.size }

// TornBytes is how much recovery cut off when the log was opened.
func (l *Log) TornBytes() int64 { return l.torn }

// Ignored names the files that Open found damaged, and did without.
func (l *Log) Ignored() []string { return l.ignored }

// Epochs returns where each leader epoch in the log starts, oldest first.
func (l *Log) Epochs() []record.EpochStart { return slices.Clone(l.epochs) }

// LastEpoch is the epoch of the last batch, or NoEpoch if the log is empty.
func (l *Log) LastEpoch() record.Epoch {
	if len(l.epochs) == 0 {
		return record.NoEpoch
	}
	return l.epochs[len(l.epochs)-1].Epoch
}

// EpochEnd returns the log's highest epoch that is not above epoch, and where the next one
// starts, or End. If there is none it returns epoch itself, ending where the first one starts.
func (l *Log) EpochEnd(epoch record.Epoch) proto.EpochEnd {
	end := l.End()
	for _, e := range slices.Backward(l.epochs) {
		if e.Epoch <= epoch {
			return proto.EpochEnd{Epoch: e.Epoch, EndOffset: end}
		}
		end = e.Start
	}
	return proto.EpochEnd{Epoch: epoch, EndOffset: end}
}

// Append writes whole, verified batches whose offsets and epochs are set. It may keep the
// slice. An append that fails is undone, and the log stays usable unless undoing fails too.
func (l *Log) Append(batches []byte) error {
	if err := l.writable(); err != nil || len(batches) == 0 {
		return err
	}
	if l.cuts > 0 {
		return fmt.Errorf("append to %s while it is being truncated", l.store.dir)
	}
	newest, err := l.checkAppend(batches)
	if err != nil {
		return fmt.Errorf("append to %s: %w", l.store.dir, err)
	}
	if l.rollDue(int64(len(batches)), newest) {
		if l.pointAbsent {
			l.requestPoint() // The segment runs over until then.
		} else if err := l.roll(); err != nil {
			return err
		}
	}
	active := l.active()
	if err := active.file.Append(batches); err != nil {
		if undo := active.file.Truncate(active.end.pos); undo != nil {
			return l.fail(fmt.Errorf("undo an append that failed (%s): %w", err.Error(), undo))
		}
		return err
	}
	for rest := batches; len(rest) > 0; {
		batch := record.Batch(rest)
		active.add(batch, l.store.indexInterval)
		active.remember(l.store.tailBatches, l.env.Now())
		l.epochs = noteEpoch(l.epochs, record.EpochStart{Epoch: batch.LeaderEpoch(), Start: batch.BaseOffset()})
		l.apply(batch[:batch.Size()], l.env.Now())
		rest = rest[batch.Size():]
	}
	active.written = l.env.Now()
	l.size += int64(len(batches))
	l.pointStale = true
	if l.sincePoint += int64(len(batches)); l.sincePoint >= l.store.pointInterval {
		l.requestPoint()
	}
	return nil
}

// checkAppend checks what no CRC covers, and returns the highest timestamp.
func (l *Log) checkAppend(batches []byte) (newest int64, err error) {
	next, epoch, newest := l.End(), l.LastEpoch(), noTimestamp
	for len(batches) > 0 {
		var batch record.Batch
		if batch, batches, err = record.Next(batches); err != nil {
			return 0, err
		}
		if err := checkHeader(batch, next); err != nil {
			return 0, err
		}
		if batch.LeaderEpoch() < epoch {
			return 0, fmt.Errorf("leader epoch %d comes after epoch %d", batch.LeaderEpoch(), epoch)
		}
		next, epoch, newest = batch.NextOffset(), batch.LeaderEpoch(), max(newest, batch.MaxTimestamp())
	}
	return newest, nil
}

// rollDue is Kafka's rule: age is measured between the records' timestamps, and by the clock
// only if the segment's first batch has none.
func (l *Log) rollDue(adding, timestamp int64) bool {
	active, limits := l.active(), l.options
	if active.end.pos == 0 {
		return false
	}
	age := timestamp - active.firstTimestamp
	if active.firstTimestamp < 0 {
		age = l.env.Now().Sub(active.opened).Milliseconds()
	}
	return limits.SegmentBytes > 0 && active.end.pos+adding > limits.SegmentBytes ||
		limits.SegmentAge > 0 && age > limits.SegmentAge.Milliseconds()
}

// roll names the new segment after End even if its first batch starts later. So recovery can
// tell a gap in the offsets from a segment that lost its last batches.
func (l *Log) roll() error {
	file, err := l.store.fs.Create(l.store.segmentName(l.End()))
	if err != nil {
		return err
	}
	if count := len(l.segments); count >= 2 {
		l.segments[count-2].forgetTail()
	}
	l.segments = append(l.segments, newSegment(snapshot{summary: emptySummary(l.End()), file: file}, l.env.Now()))
	l.namesDirty, l.pointStale = true, true
	l.capture(l.End())
	l.requestPoint()
	return nil
}

func (l *Log) active() *segment { return l.segments[len(l.segments)-1] }

// setSegments replaces the segments and all that follows from them.
func (l *Log) setSegments(segments []*segment) {
	l.segments, l.size, l.epochs = segments, 0, nil
	for _, s := range segments {
		l.size += s.end.pos
		for _, e := range s.epochs {
			l.epochs = noteEpoch(l.epochs, e)
		}
	}
}

func (l *Log) writable() error {
	if l.closed {
		return ErrClosed
	}
	return l.failure
}

// fail records the first failure and returns it.
func (l *Log) fail(err error) error {
	if errors.Is(err, disk.ErrFull) {
		err = errors.New(err.Error()) // Callers take ErrFull to mean that the log is still usable.
	}
	if l.failure == nil {
		l.failure = err
	}
	return l.failure
}
