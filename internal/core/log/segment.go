package log

import (
	"slices"
	"sort"

	"github.com/glasslog/glasslog/internal/core/disk"
	"github.com/glasslog/glasslog/internal/core/host"
	"github.com/glasslog/glasslog/internal/core/record"
)

const noTimestamp int64 = -1

// mark describes a prefix of a segment that ends between two batches. No field ever falls as
// the prefix grows, so every lookup is a search for the longest prefix within some bound.
type mark struct {
	next         record.Offset
	pos          int64
	maxTimestamp int64
	// jumps sums the base offsets of the batches that follow a gap, as a checksum of where they lie.
	jumps int64
}

// bound holds for a segment's marks up to some point and for none after it.
type bound func(mark) bool

func upTo(offset record.Offset) bound {
	return func(m mark) bool { return m.next <= offset }
}

func (m mark) after(header record.Batch) mark {
	if header.BaseOffset() != m.next {
		m.jumps += int64(header.BaseOffset())
	}
	return mark{header.NextOffset(), m.pos + int64(header.Size()), max(m.maxTimestamp, header.MaxTimestamp()), m.jumps}
}

// summary is what a scan of a segment finds, and what the recovery point keeps of it.
type summary struct {
	base           record.Offset
	end            mark
	firstTimestamp int64 // the highest in the first batch
	entries        int   // in the index
	lastEntryPos   int64
	epochs         []record.EpochStart
}

func emptySummary(base record.Offset) summary {
	return summary{base: base, end: mark{next: base, maxTimestamp: noTimestamp}, firstTimestamp: noTimestamp}
}

func (s *summary) start() mark { return emptySummary(s.base).end }

// advance moves the end past one batch, and reports whether the index gets an entry there.
func (s *summary) advance(header record.Batch, indexInterval int64) bool {
	s.end = s.end.after(header)
	if s.end.pos-s.lastEntryPos < indexInterval {
		return false
	}
	s.entries++
	s.lastEntryPos = s.end.pos
	return true
}

func noteEpoch(epochs []record.EpochStart, e record.EpochStart) []record.EpochStart {
	if e.Epoch < 0 || len(epochs) > 0 && e.Epoch <= epochs[len(epochs)-1].Epoch {
		return epochs
	}
	return append(epochs, e)
}

// snapshot is a segment at one moment. A job may hold a copy, because the loop only ever
// appends to its slices or replaces them.
type snapshot struct {
	summary
	file    disk.File
	unsaved []mark // the last entries of the index, which are not in its file yet
	reindex bool   // the index file is to be written afresh
}

func (s *snapshot) savedEntries() int { return s.entries - len(s.unsaved) }

func (s *snapshot) add(header record.Batch, indexInterval int64) {
	if s.end.pos == 0 {
		s.firstTimestamp = header.MaxTimestamp()
	}
	s.epochs = noteEpoch(s.epochs, record.EpochStart{Epoch: header.LeaderEpoch(), Start: header.BaseOffset()})
	if s.advance(header, indexInterval) {
		s.unsaved = append(s.unsaved, s.end)
	}
}

// cutTo returns the snapshot of a prefix that a seek found.
func (s *snapshot) cutTo(prefix summary) snapshot {
	cut := snapshot{summary: prefix, file: s.file, reindex: s.reindex}
	cut.unsaved = slices.Clone(s.unsaved[:max(prefix.entries-s.savedEntries(), 0)])
	cut.epochs, cut.firstTimestamp = nil, noTimestamp
	if prefix.end.pos > 0 {
		cut.firstTimestamp = s.firstTimestamp
	}
	for _, e := range s.epochs {
		if e.Start < prefix.end.next {
			cut.epochs = append(cut.epochs, e)
		}
	}
	return cut
}

// segment is the loop's state of one file. Its memory does not depend on the file's size.
type segment struct {
	snapshot
	tail      []mark      // after each of the newest batches; ends with end
	tailTimes []host.Time // when each of those batches was appended
	syncedPos int64
	reindexed bool // tried once, which is enough if the damage is in the segment itself
	opened    host.Time
	written   host.Time
}

type extent struct{ from, to int64 }

func newSegment(s snapshot, now host.Time) *segment {
	made := &segment{snapshot: s, syncedPos: s.end.pos, opened: now, written: now}
	made.forgetTail()
	return made
}

func (s *segment) remember(batches int, now host.Time) {
	if drop := len(s.tail) - batches; drop >= batches {
		s.tail, s.tailTimes = slices.Delete(s.tail, 0, drop), slices.Delete(s.tailTimes, 0, drop)
	}
	s.tail, s.tailTimes = append(s.tail, s.end), append(s.tailTimes, now)
}

func (s *segment) forgetTail() { s.tail, s.tailTimes = []mark{s.end}, []host.Time{s.written} }

// searchMarks returns the index of the last mark within the bound, or -1.
func searchMarks(marks []mark, within bound) int {
	return sort.Search(len(marks), func(i int) bool { return !within(marks[i]) }) - 1
}
