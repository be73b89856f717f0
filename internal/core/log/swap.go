package log

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/glasslog/glasslog/internal/core/disk"
	"github.com/glasslog/glasslog/internal/core/host"
	"github.com/glasslog/glasslog/internal/core/record"
)

// A compacted file takes the place of a run of segments in three durable steps. The recovery
// point stops describing the run, so that Open would scan either version. The file is renamed
// to BASE-END.swap, which decides the matter. Then the run is removed and the file gets the
// first segment's name; Open does that too if it finds such a file.
const (
	cleanedSuffix = ".cleaned"
	swapSuffix    = ".swap"
	swapFormat    = "%020d-%020d" + swapSuffix

	// retireDelay is how long a replaced file stays open for the replies that refer to it.
	retireDelay = time.Minute
)

func (st store) cleanedName(base record.Offset) string {
	return fmt.Sprintf("%s/%020d%s", st.dir, base, cleanedSuffix)
}

func (st store) swapName(base, end record.Offset) string {
	return st.dir + "/" + fmt.Sprintf(swapFormat, base, end)
}

// swap puts a synced file in the place of count closed segments. It belongs in a task.
// A full disk leaves the log as it was.
func (l *Log) swap(cleaned snapshot, count int, reach record.Offset, done func(swapped bool, err error)) {
	first := slices.IndexFunc(l.segments, func(s *segment) bool { return s.base == cleaned.base })
	st, end := l.store, l.segments[first+count].base
	others := slices.Delete(l.snapshots(), first, first+count)
	bounds := l.bounds
	bounds.Reach, bounds.Swaps = max(bounds.Reach, reach), bounds.Swaps+1
	l.sync(func(err error) {
		if err != nil {
			done(false, err)
			return
		}
		l.pointStale = true
		begun := false
		l.job(host.JobMaintain, func() error {
			if err := st.writeBounds(bounds); err != nil {
				return err
			}
			if err := st.savePoint(others); err != nil {
				return err
			}
			begun = true
			if err := st.fs.Rename(st.cleanedName(cleaned.base), st.swapName(cleaned.base, end)); err != nil {
				return err
			}
			return st.finishSwap(cleaned.base, end)
		}, func(err error) {
			if err == nil {
				l.bounds = bounds
				l.adoptCleaned(cleaned, first, count)
			} else if begun || !errors.Is(err, disk.ErrFull) {
				err = l.fail(err)
			}
			done(err == nil, err)
		})
	})
}

func (st store) finishSwap(base, end record.Offset) error {
	if err := st.fs.SyncDir(st.dir); err != nil {
		return err
	}
	bases, err := st.listSegments()
	if err != nil {
		return err
	}
	for _, old := range bases {
		if old > base && old < end {
			if err := st.removeSegment(old); err != nil {
				return err
			}
		}
	}
	if err := st.fs.Remove(st.indexName(base)); err != nil {
		return err
	}
	if err := st.fs.Rename(st.swapName(base, end), st.segmentName(base)); err != nil {
		return err
	}
	return st.fs.SyncDir(st.dir)
}

// recoverSwaps finishes a swap that was decided, and removes the file of one that was not.
func (st store) recoverSwaps() error {
	entries, err := st.fs.List(st.dir)
	for _, entry := range entries {
		var base, end record.Offset
		if err != nil {
			break
		} else if strings.HasSuffix(entry.Name, cleanedSuffix) {
			err = st.fs.Remove(st.dir + "/" + entry.Name)
		} else if _, other := fmt.Sscanf(entry.Name, swapFormat, &base, &end); other == nil && st.swapName(base, end) == st.dir+"/"+entry.Name {
			err = st.finishSwap(base, end)
		}
	}
	return err
}

func (l *Log) adoptCleaned(cleaned snapshot, first, count int) {
	s := newSegment(cleaned, l.env.Now())
	s.written = l.segments[first+count-1].written
	l.retire(l.snapshots()[first : first+count])
	l.setSegments(slices.Concat(l.segments[:first], []*segment{s}, l.segments[first+count:]))
	l.pointStale = true
	l.requestPoint()
}

// retirement is files that have lost their names and are still open.
type retirement struct {
	files []snapshot
	timer host.Timer
}

func (l *Log) retire(replaced []snapshot) {
	files := make([]snapshot, len(replaced))
	for i, s := range replaced {
		files[i].file = s.file
	}
	timer := l.env.After(retireDelay, func() {
		l.closeRetired(l.retired[0].files)
		l.retired = l.retired[1:]
	})
	l.retired = append(l.retired, retirement{files, timer})
}

// closeRetired takes a job because the last close of a removed file frees its blocks.
// Nothing was written to the files, so an error loses nothing.
func (l *Log) closeRetired(files []snapshot) {
	l.job(host.JobMaintain, func() error { return closeFiles(files) }, func(error) {})
}

func (l *Log) releaseRetired() {
	for _, r := range l.retired {
		r.timer.Stop()
		l.closeRetired(r.files)
	}
	l.retired = nil
}
