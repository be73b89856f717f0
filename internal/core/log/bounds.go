package log

import (
	"errors"
	"io/fs"

	"github.com/glasslog/glasslog/internal/core/disk"
	"github.com/glasslog/glasslog/internal/core/host"
	"github.com/glasslog/glasslog/internal/core/proto"
	"github.com/glasslog/glasslog/internal/core/record"
)

const boundsVersion = 1

// Bounds is what the segments cannot tell about deletion and compaction.
type Bounds struct {
	// Start is the log start, unless the first segment begins later.
	Start record.Offset `json:"start"`
	// Cleaned is the offset below which no key has two values.
	Cleaned record.Offset `json:"cleaned"`
	// Reach and Swaps are for a reader of the directory, and are raised before a segment is
	// replaced: records may be missing below Reach, and Swaps counts the replacements.
	Reach record.Offset `json:"reach"`
	Swaps int64         `json:"swaps"`
}

type storedBounds struct {
	Version int `json:"version"`
	Bounds
}

func (b Bounds) within(end record.Offset) Bounds {
	return Bounds{min(b.Start, end), min(b.Cleaned, end), min(b.Reach, end), b.Swaps}
}

// ReadBounds returns a partition's bounds, which are zero until it has any. It blocks.
func ReadBounds(files disk.FS, tp proto.TopicPartition) (Bounds, error) {
	return store{fs: files, dir: tp.String()}.readBounds()
}

func (st store) readBounds() (Bounds, error) {
	var stored storedBounds
	if err := disk.ReadJSON(st.fs, st.dir+boundsFile, boundsVersion, &stored); errors.Is(err, fs.ErrNotExist) {
		return Bounds{}, nil
	} else if err != nil {
		return Bounds{}, err
	}
	return stored.Bounds, nil
}

func (st store) writeBounds(b Bounds) error {
	return disk.WriteJSON(st.fs, st.dir+boundsFile, storedBounds{boundsVersion, b})
}

// fitBounds lowers the bounds to the end of a log that was cut, before anything is appended
// that they would then cover by mistake.
func (st store) fitBounds(b Bounds, end record.Offset) (Bounds, error) {
	fitted := b.within(end)
	if fitted == b {
		return b, nil
	}
	err := st.writeBounds(fitted)
	if errors.Is(err, disk.ErrFull) {
		err = errors.Join(st.fs.Remove(st.dir+boundsFile), st.fs.SyncDir(st.dir))
	}
	return fitted, err
}

// saveBounds belongs in a task. A full disk leaves the log usable.
func (l *Log) saveBounds(b Bounds, done func(error)) {
	st := l.store
	l.job(host.JobSync, func() error { return st.writeBounds(b) }, func(err error) {
		if err == nil {
			l.bounds = b
		} else if !errors.Is(err, disk.ErrFull) {
			err = l.fail(err)
		}
		done(err)
	})
}

// Cleaned is the offset up to which the log has been compacted.
func (l *Log) Cleaned() record.Offset { return max(l.bounds.Cleaned, l.Start()) }

// DeleteBefore durably moves the start up to offset, or to End, and removes the segments that
// then lie below it. On a full disk it removes those first, to make room for the new start.
func (l *Log) DeleteBefore(offset record.Offset, done func(error)) {
	if err := l.writable(); err != nil {
		l.later(func() { done(err) })
		return
	}
	l.enqueue(func(finish func()) {
		l.sync(func(err error) {
			end := func(err error) {
				finish()
				done(err)
			}
			// Only what is synced, so that no crash leaves the start beyond the end.
			if offset = min(offset, l.Synced()); err != nil || offset <= l.Start() {
				end(err)
				return
			}
			l.deleteBefore(offset, end)
		})
	})
}

func (l *Log) deleteBefore(offset record.Offset, done func(error)) {
	raised := l.bounds
	raised.Start = offset
	l.saveBounds(raised, func(saveErr error) {
		l.deleteExpired(Retention{Age: -1, Bytes: -1, Below: offset}, offset, func(_ Deleted, err error) {
			if err != nil || saveErr == nil || l.Start() >= offset {
				done(err)
				return
			}
			l.saveBounds(raised, done)
		})
	})
}
