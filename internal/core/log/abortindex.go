package log

import (
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io/fs"
	"sort"

	"github.com/glasslog/glasslog/internal/core/disk"
	"github.com/glasslog/glasslog/internal/core/producers"
	"github.com/glasslog/glasslog/internal/core/record"
)

// The abort index is this header and then entries of a fixed size, each with a CRC, in the order
// of their markers. It only grows at its end, so a sound entry vouches that none before it is
// missing. That is why the last entry is never dropped, only blanked.
const (
	abortsFile     = "/aborted-transactions"
	abortsHeader   = "GLAT\x00\x00\x00\x01"
	abortEntrySize = 36
	abortsPerRead  = 512
)

// errBadAborts means that the file has to be rebuilt from the segments.
var errBadAborts = fmt.Errorf("%w: the index of aborted transactions is missing or damaged", ErrDamaged)

type abort struct {
	producers.Aborted
	stable record.Offset // no later entry's transaction starts below this
}

// abortIndex is the file and what is yet to go into it. A job may hold a copy, because the
// loop only ever appends to unsaved or replaces it.
type abortIndex struct {
	saved     int
	lastSaved record.Offset // the marker of the file's last entry
	unsaved   []abort
}

var noAborts = abortIndex{lastSaved: record.NoOffset}

func (x *abortIndex) last() record.Offset {
	if len(x.unsaved) > 0 {
		return x.unsaved[len(x.unsaved)-1].Last
	}
	return x.lastSaved
}

func abortPos(i int) int64 { return int64(len(abortsHeader)) + int64(i)*abortEntrySize }

func appendAborts(data []byte, first int, aborts []abort) []byte {
	for i, a := range aborts {
		start := len(data)
		for _, field := range []int64{int64(a.ProducerID), int64(a.First), int64(a.Last), int64(a.stable)} {
			data = binary.BigEndian.AppendUint64(data, uint64(field))
		}
		data = binary.BigEndian.AppendUint32(data, crc32.Update(uint32(first+i), castagnoli, data[start:]))
	}
	return data
}

// abortFile reads the index. After a failure all that it returns is zero, so a caller checks once.
type abortFile struct {
	disk.File
	err error
}

func (f *abortFile) bytes(pos int64, n int) (data []byte) {
	if f.err == nil && pos+int64(n) > f.Size() {
		f.err = errBadAborts
	}
	if f.err == nil {
		data, f.err = f.Bytes(pos, n)
	}
	return data
}

func decodeAbort(data []byte, i int) (a abort, sound bool) {
	field := func(at int) record.Offset { return record.Offset(binary.BigEndian.Uint64(data[at:])) }
	a = abort{producers.Aborted{ProducerID: record.ProducerID(field(0)), First: field(8), Last: field(16)}, field(24)}
	return a, binary.BigEndian.Uint32(data[32:]) == crc32.Update(uint32(i), castagnoli, data[:32])
}

func (f *abortFile) entry(i int) (a abort, sound bool) {
	if data := f.bytes(abortPos(i), abortEntrySize); f.err == nil {
		return decodeAbort(data, i)
	}
	return abort{}, false
}

// search finds the first of count entries whose marker is not below offset. It may stop sooner,
// at one that is damaged.
func (f *abortFile) search(count int, offset record.Offset) int {
	return sort.Search(count, func(i int) bool {
		a, sound := f.entry(i)
		return !sound || a.Last >= offset
	})
}

// each visits the entries from one number up to another, while visit returns true.
func (f *abortFile) each(from, to int, visit func(abort) bool) {
	for i := from; i < to && f.err == nil; {
		data := f.bytes(abortPos(i), min(to-i, abortsPerRead)*abortEntrySize)
		for ; f.err == nil && len(data) > 0; data, i = data[abortEntrySize:], i+1 {
			if a, sound := decodeAbort(data, i); !sound {
				f.err = errBadAborts
			} else if !visit(a) {
				return
			}
		}
	}
}

// withAborts runs use on the file, if that holds what x says was saved.
func (st store) withAborts(x abortIndex, use func(*abortFile) error) error {
	file, err := st.fs.Open(st.dir + abortsFile)
	if errors.Is(err, fs.ErrNotExist) {
		return errBadAborts
	} else if err != nil {
		return err
	}
	f := &abortFile{File: file}
	sound := string(f.bytes(0, len(abortsHeader))) == abortsHeader
	if sound && x.saved > 0 {
		last, ok := f.entry(x.saved - 1)
		sound = ok && last.Last == x.lastSaved
	}
	if sound {
		err = use(f)
	} else if f.err == nil {
		err = errBadAborts
	}
	return errors.Join(f.err, err, file.Close())
}

// saveAborts moves the unsaved entries into the file, durably.
func (st store) saveAborts(x *abortIndex) (err error) {
	if len(x.unsaved) == 0 {
		return nil
	}
	if x.saved == 0 {
		err = disk.WriteFile(st.fs, st.dir+abortsFile, appendAborts([]byte(abortsHeader), 0, x.unsaved))
	} else {
		err = st.withAborts(*x, func(f *abortFile) error {
			// What lies beyond the saved entries is left from an append that failed.
			if err := f.Truncate(abortPos(x.saved)); err != nil {
				return err
			}
			if err := f.Append(appendAborts(nil, x.saved, x.unsaved)); err != nil {
				return err
			}
			return f.Sync()
		})
	}
	if err == nil {
		*x = abortIndex{saved: x.saved + len(x.unsaved), lastSaved: x.last()}
	}
	return err
}

// cutAborts durably drops the entries from a marker's offset on. It needs no free space.
func (st store) cutAborts(from record.Offset) (abortIndex, error) {
	x := noAborts
	err := st.withAborts(x, func(f *abortFile) error {
		if x.saved = f.search(int((f.Size()-abortPos(0))/abortEntrySize), from); x.saved > 0 {
			last, _ := f.entry(x.saved - 1)
			x.lastSaved = last.Last
		}
		if f.err != nil {
			return nil
		}
		if err := f.Truncate(abortPos(x.saved)); err != nil {
			return err
		}
		return f.Sync()
	})
	if errors.Is(err, errBadAborts) {
		return noAborts, st.fs.Remove(st.dir + abortsFile)
	}
	return x, err
}

// siftAborts replaces the file with its entries from number first on that are not doomed.
func (st store) siftAborts(x *abortIndex, first int, doomed func(abort) bool) error {
	name := st.dir + abortsFile
	draft, err := st.fs.Create(name + disk.TempSuffix)
	if err != nil {
		return err
	}
	data, kept := []byte(abortsHeader), 0
	err = st.withAborts(*x, func(f *abortFile) (err error) {
		f.each(min(first, x.saved-1), x.saved, func(a abort) bool {
			last := a.Last == x.lastSaved
			if doomed(a) || a.ProducerID < 0 {
				if !last {
					return true
				}
				a.ProducerID = record.NoProducer.ID
			}
			data = appendAborts(data, kept, []abort{a})
			if kept++; last || len(data) >= batchWindow {
				err, data = draft.Append(data), nil
			}
			return err == nil
		})
		return err
	})
	if err == nil {
		err = draft.Sync()
	}
	if err = errors.Join(err, draft.Close()); err == nil {
		err = st.fs.Rename(name+disk.TempSuffix, name)
	}
	if err != nil {
		return errors.Join(err, st.fs.Remove(name+disk.TempSuffix))
	}
	x.saved = kept
	return st.fs.SyncDir(st.dir)
}
