package log

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io/fs"

	"github.com/glasslog/glasslog/internal/core/disk"
	"github.com/glasslog/glasslog/internal/core/host"
	"github.com/glasslog/glasslog/internal/core/record"
)

// The recovery point holds the summary of each segment as far as it was synced, so that opening
// a log need not read those bytes. An empty file is a point at the very start.
const (
	pointMagic   = "GLRP"
	pointVersion = 1
)

type pointHeader struct {
	Magic   [4]byte
	Version uint32
}

// pointSegment is followed by Epochs times a record.EpochStart.
type pointSegment struct {
	Base, Next                   record.Offset
	Size                         int64
	MaxTimestamp, FirstTimestamp int64
	LastEntryPos, Jumps          int64
	Entries, Epochs              uint32
}

func encodePoint(segments []snapshot) []byte {
	var data []byte
	put := func(value any) {
		var err error
		if data, err = binary.Append(data, binary.BigEndian, value); err != nil {
			panic(err) // Every type here has a fixed size.
		}
	}
	put(pointHeader{[4]byte([]byte(pointMagic)), pointVersion})
	for _, s := range segments {
		put(pointSegment{
			s.base, s.end.next, s.end.pos, s.end.maxTimestamp, s.firstTimestamp,
			s.lastEntryPos, s.end.jumps, uint32(s.entries), uint32(len(s.epochs)),
		})
		put(s.epochs)
	}
	put(crc32.Checksum(data, castagnoli))
	return data
}

// readPoint returns found as false if the file is missing or damaged.
func (st store) readPoint() (segments []summary, found bool, err error) {
	data, err := disk.ReadFile(st.fs, st.dir+pointFile)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, false, nil
	case err != nil || len(data) == 0:
		return nil, err == nil, err
	}
	end := len(data) - crc32.Size
	if end < 0 || crc32.Checksum(data[:end], castagnoli) != binary.BigEndian.Uint32(data[end:]) {
		return nil, false, nil
	}
	body := bytes.NewReader(data[:end])
	get := func(value any) bool { return binary.Read(body, binary.BigEndian, value) == nil }
	var header pointHeader
	if !get(&header) || string(header.Magic[:]) != pointMagic {
		return nil, false, nil
	}
	if header.Version != pointVersion {
		return nil, false, fmt.Errorf("%s has version %d, and this glasslog reads version %d", st.dir+pointFile, header.Version, pointVersion)
	}
	for body.Len() > 0 {
		var s pointSegment
		if !get(&s) || int64(s.Epochs) > int64(body.Len()) {
			return nil, false, nil
		}
		epochs := make([]record.EpochStart, s.Epochs)
		if !get(epochs) {
			return nil, false, nil
		}
		segments = append(segments, summary{s.Base, mark{s.Next, s.Size, s.MaxTimestamp, s.Jumps}, s.FirstTimestamp, int(s.Entries), s.LastEntryPos, epochs})
	}
	return segments, true, nil
}

// savePoint records segments whose bytes and names are already durable.
func (st store) savePoint(segments []snapshot) error {
	for i := range segments {
		if err := st.saveIndex(&segments[i]); err != nil {
			return err
		}
	}
	return disk.WriteFile(st.fs, st.dir+pointFile, encodePoint(segments))
}

func (l *Log) snapshots() []snapshot {
	all := make([]snapshot, len(l.segments))
	for i, s := range l.segments {
		all[i] = s.snapshot
	}
	return all
}

// pointSaved lets the leading segments forget the index entries that savePoint wrote.
func (l *Log) pointSaved(saved []snapshot) {
	for i, was := range saved {
		s := l.segments[i]
		s.unsaved = append([]mark(nil), s.unsaved[len(was.unsaved):]...)
		s.reindex = s.reindex && !was.reindex
	}
}

// requestPoint has a recovery point recorded in the background.
func (l *Log) requestPoint() {
	if l.pointQueued {
		return
	}
	l.pointQueued = true
	l.enqueue(func(finish func()) {
		l.pointQueued = false
		if l.writable() != nil {
			finish()
			return
		}
		l.recordPoint(func(err error) {
			if err != nil && l.onFailure != nil {
				l.onFailure(err)
			}
			finish()
		})
	})
}

// recordPoint is the body of a task. A full disk is no failure: the older point stays valid.
func (l *Log) recordPoint(done func(error)) {
	st, segments := l.store, l.snapshots()
	l.sincePoint, l.pointStale = 0, false
	l.capture(l.End())
	l.sync(func(err error) {
		if err != nil {
			done(err)
			return
		}
		d, adopt := l.lendDerived()
		l.job(host.JobSync, func() error { return d.saveWith(func() error { return st.savePoint(segments) }) }, func(err error) {
			adopt()
			switch {
			case err == nil:
				l.pointSaved(segments)
				l.pointAbsent = false
			case errors.Is(err, disk.ErrFull):
				l.pointStale, err = true, nil
			default:
				err = l.fail(err)
			}
			done(err)
		})
	})
}

// requestReindex has the index of the segment at base rebuilt in the background.
func (l *Log) requestReindex(base record.Offset) {
	if i := l.indexOf(base); i >= 0 && !l.segments[i].reindexed {
		l.segments[i].reindex, l.segments[i].reindexed = true, true
		l.requestPoint()
	}
}
