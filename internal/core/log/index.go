package log

import (
	"encoding/binary"
	"errors"
	"hash/crc32"
	"io/fs"
	"iter"
	"sort"

	"github.com/glasslog/glasslog/internal/core/disk"
	"github.com/glasslog/glasslog/internal/core/record"
)

// An index file is this header and then marks of a fixed size, each with a CRC. It is only a
// shortcut: a lookup that finds it wanting walks the segment, and has it rebuilt.
const (
	indexHeader    = "GLSK\x00\x00\x00\x01"
	indexEntrySize = 36
)

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

func entryPos(i int) int64 { return int64(len(indexHeader)) + int64(i)*indexEntrySize }

// entryCRC also covers where the entry belongs, so that a misplaced one is noticed.
func entryCRC(base record.Offset, i int, fields []byte) uint32 {
	return crc32.Update(uint32(base)*31+uint32(i), castagnoli, fields)
}

func appendEntries(data []byte, base record.Offset, first int, marks []mark) []byte {
	for i, m := range marks {
		start := len(data)
		for _, field := range []int64{int64(m.next), m.pos, m.maxTimestamp, m.jumps} {
			data = binary.BigEndian.AppendUint64(data, uint64(field))
		}
		data = binary.BigEndian.AppendUint32(data, entryCRC(base, first+i, data[start:]))
	}
	return data
}

func readEntry(index disk.File, base record.Offset, i int) (m mark, ok bool) {
	data, err := index.Bytes(entryPos(i), indexEntrySize)
	if err != nil || binary.BigEndian.Uint32(data[32:]) != entryCRC(base, i, data[:32]) {
		return mark{}, false
	}
	field := func(at int) int64 { return int64(binary.BigEndian.Uint64(data[at:])) }
	return mark{record.Offset(field(0)), field(8), field(16), field(24)}, true
}

// openIndex returns nil if the file does not hold the entries that were saved.
func (st store) openIndex(s *snapshot) (disk.File, error) {
	index, err := st.fs.Open(st.indexName(s.base))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	header, err := index.Bytes(0, len(indexHeader))
	if err != nil || string(header) != indexHeader || index.Size() < entryPos(s.savedEntries()) {
		return nil, index.Close()
	}
	return index, nil
}

// saveIndex brings the index file level with the snapshot, durably.
func (st store) saveIndex(s *snapshot) error {
	if len(s.unsaved) == 0 && !s.reindex {
		return nil
	}
	if s.savedEntries() == 0 {
		return st.writeIndex(s.base, s.unsaved)
	}
	if s.reindex {
		return st.rebuildIndex(s)
	}
	index, err := st.openIndex(s)
	if err != nil {
		return err
	}
	if index == nil {
		return st.rebuildIndex(s)
	}
	// What lies beyond the saved entries is left from before a crash or a truncation.
	if err = index.Truncate(entryPos(s.savedEntries())); err == nil {
		err = index.Append(appendEntries(nil, s.base, s.savedEntries(), s.unsaved))
	}
	if err == nil {
		err = index.Sync()
	}
	return errors.Join(err, index.Close())
}

func (st store) writeIndex(base record.Offset, marks []mark) error {
	return disk.WriteFile(st.fs, st.indexName(base), appendEntries([]byte(indexHeader), base, 0, marks))
}

func (st store) rebuildIndex(s *snapshot) error {
	fresh := snapshot{summary: emptySummary(s.base)}
	for w := st.walk(s, s.start(), batchWindow); w.more(); {
		header, err := w.passable()
		if errors.Is(err, ErrDamaged) {
			break // The reads that reach the damage report it.
		} else if err != nil {
			return err
		}
		fresh.add(header, st.indexInterval)
		w.skip(header)
	}
	return st.writeIndex(s.base, fresh.unsaved)
}

// finder does a job's lookups in one segment.
type finder struct {
	store
	snapshot
	badIndex bool
	// hasty has seek read only headers, for a caller that verifies what it finds.
	hasty bool
}

// seek returns the longest prefix within the bound, or else the empty one. Only its end and
// its index figures are meaningful.
func (f *finder) seek(within bound) (summary, error) {
	if within(f.end) {
		return f.summary, nil
	}
	prefix := emptySummary(f.base)
	if entries, last := f.searchIndex(within); entries > 0 {
		prefix.end, prefix.entries, prefix.lastEntryPos = last, entries, last.pos
	}
	for w := f.walk(&f.snapshot, prefix.end, headerWindow); w.more(); {
		header, err := w.step(f.hasty)
		if err != nil {
			return prefix, err
		}
		if w.skip(header); !within(w.at) {
			break
		}
		prefix.advance(header, f.indexInterval)
	}
	return prefix, nil
}

// searchIndex counts the leading entries that it can show to be within the bound.
func (f *finder) searchIndex(within bound) (entries int, last mark) {
	if i := searchMarks(f.unsaved, within); i >= 0 {
		return f.savedEntries() + i + 1, f.unsaved[i]
	}
	if f.savedEntries() == 0 {
		return 0, mark{}
	}
	index, _ := f.openIndex(&f.snapshot)
	if index == nil {
		f.badIndex = true
		return 0, mark{}
	}
	defer func() { _ = index.Close() }() // It was only read.
	entries = sort.Search(f.savedEntries(), func(i int) bool {
		m, ok := readEntry(index, f.base, i)
		if !ok || m.pos > f.end.pos {
			f.badIndex = true
			return true
		}
		if !within(m) {
			return true
		}
		last = m
		return false
	})
	return entries, last
}

// marksFrom yields the index from an entry on, and the segment's end. It leaves out what is damaged.
func (f *finder) marksFrom(first int) iter.Seq[mark] {
	return func(yield func(mark) bool) {
		if first < f.savedEntries() && !f.savedMarks(first, yield) {
			return
		}
		for _, m := range f.unsaved[max(first-f.savedEntries(), 0):] {
			if !yield(m) {
				return
			}
		}
		yield(f.end)
	}
}

func (f *finder) savedMarks(first int, yield func(mark) bool) bool {
	index, _ := f.openIndex(&f.snapshot)
	if index == nil {
		f.badIndex = true
		return true
	}
	defer func() { _ = index.Close() }() // It was only read.
	for i := first; i < f.savedEntries(); i++ {
		if m, ok := readEntry(index, f.base, i); !ok || m.pos > f.end.pos {
			f.badIndex = true
		} else if !yield(m) {
			return false
		}
	}
	return true
}
