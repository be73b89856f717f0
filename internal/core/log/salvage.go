package log

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"slices"

	"github.com/glasslog/glasslog/internal/core/disk"
	"github.com/glasslog/glasslog/internal/core/proto"
	"github.com/glasslog/glasslog/internal/core/record"
)

const damagedSuffix = ".damaged"

// Loss is a part of a segment that Salvage gives up.
type Loss struct {
	File string
	// From and To are its offsets. To is NoOffset if nothing tells where they ended.
	From, To   record.Offset
	Pos, Bytes int64
	// Marker says that it was a transaction's marker with one flipped bit, and was restored.
	Marker bool
	// Shifted says that the offsets are in order, but not all as written. Nothing is cut.
	Shifted bool
	// Kept is the file that has the bytes now, if there were any.
	Kept string
}

// Salvage cuts the damage out of a closed log and keeps the rest at its offsets, none of which
// is given out again if the recovery point knew of it. Without apply it only reports. It blocks.
func Salvage(files disk.FS, tp proto.TopicPartition, apply bool) ([]Loss, error) {
	st := store{files, tp.String(), defaultTuning}
	point, _, err := st.readPoint()
	if err == nil && apply {
		err = st.recoverSwaps()
	}
	if err != nil {
		return nil, err
	}
	bases, err := st.listSegments()
	if err != nil {
		return nil, err
	}
	for _, s := range point {
		if at, present := slices.BinarySearch(bases, s.base); !present && (len(bases) == 0 || at > 0) {
			bases = slices.Insert(bases, at, s.base)
		}
	}
	var all []Loss
	var damaged []*salvage
	epoch := record.NoEpoch
	for i, base := range bases {
		s := &salvage{store: st, known: emptySummary(base), epoch: epoch, until: math.MaxInt64}
		if at, listed := slices.BinarySearchFunc(point, base, byBase); listed {
			s.known = point[at]
		}
		if i+1 < len(bases) {
			s.until = bases[i+1]
		}
		before := *s
		if err := s.sift(func(record.Batch) error { return nil }); err != nil {
			return nil, err
		}
		if epoch = s.epoch; len(s.losses) > 0 {
			all, damaged = append(all, s.losses...), append(damaged, &before)
		}
	}
	if !apply || len(all) == 0 {
		return all, nil
	}
	all = nil
	for _, s := range damaged {
		if err := s.rewrite(); err != nil {
			return all, err
		}
		all = append(all, s.losses...)
	}
	return all, nil
}

func byBase(s summary, base record.Offset) int { return cmp.Compare(s.base, base) }

// salvage is the work on one segment.
type salvage struct {
	store
	known  summary
	epoch  record.Epoch  // of the last batch that was kept
	until  record.Offset // where the next segment begins
	losses []Loss
}

// sift hands on the sound batches, and notes what lies between them.
func (s *salvage) sift(keep func(record.Batch) error) error {
	name := s.segmentName(s.known.base)
	w := s.walk(&snapshot{summary: s.known}, s.known.start(), batchWindow)
	w.limit, w.epoch = mark{next: s.until}, s.epoch
	file, err := s.fs.Open(name)
	missing := errors.Is(err, fs.ErrNotExist)
	if err == nil {
		defer func() { _ = file.Close() }() // It was only read.
		w.file, w.limit.pos = file, file.Size()
	} else if !missing {
		return err
	}
	kept := s.known.base
	for w.more() {
		from := w.at
		batch, err := w.likeness()
		switch {
		case err != nil && !errors.Is(err, ErrDamaged):
			return err
		case err != nil && batch == nil:
			if err := w.resync(); err != nil {
				return err
			}
			loss := Loss{File: name, From: from.next, To: w.at.next, Pos: from.pos, Bytes: w.at.pos - from.pos}
			if !w.more() {
				loss.To = record.NoOffset
			}
			s.losses = append(s.losses, loss)
			continue
		case err != nil:
			// Without its marker a transaction would stay open, or hide its producer's later ones.
			s.losses = append(s.losses, Loss{
				File: name, From: batch.BaseOffset(), To: batch.NextOffset(), Pos: from.pos, Bytes: int64(len(batch)), Marker: batch.Control(),
			})
		}
		if w.skip(batch); err == nil || batch.Control() {
			if err := keep(batch); err != nil {
				return err
			}
			kept = batch.NextOffset()
		}
		if w.at.pos == s.known.end.pos && len(s.losses) == 0 && w.arrived(from, s.known.end) != nil {
			s.losses = append(s.losses, Loss{File: name, From: s.known.base, To: s.known.end.next, Shifted: true})
		}
	}
	end := max(w.at.next, s.known.end.next)
	if n := len(s.losses); n > 0 && s.losses[n-1].To == record.NoOffset {
		if s.until != math.MaxInt64 {
			end = s.until
		}
		if end > w.at.next {
			s.losses[n-1].To = end
		}
	} else if end > w.at.next || missing {
		s.losses = append(s.losses, Loss{File: name, From: w.at.next, To: end, Pos: w.at.pos})
	}
	if s.epoch = max(w.epoch, s.known.epochAt(end-1)); kept < end {
		return keep(record.Filler(end-1, s.epoch))
	}
	return nil
}

// resync moves past damage to the next sound batch, or to the end of the file.
func (w *walker) resync() error {
	from := w.at.next
	for w.at.pos++; w.at.pos+record.HeaderSize <= w.limit.pos; w.at.pos++ {
		header, err := w.peek(record.HeaderSize)
		if err != nil {
			return err
		}
		if header.Magic() != 2 || header.BaseOffset() < from {
			continue
		}
		w.at.next = header.BaseOffset()
		// A record may hold a batch as its value, but no other batch begins where that one ends.
		if end := w.at.pos + int64(header.Size()); w.vet(header) == nil && (end == w.limit.pos || w.headerAt(end) != nil) {
			if _, err := w.batch(); !errors.Is(err, ErrDamaged) {
				return err
			}
		}
	}
	w.at.pos, w.at.next = w.limit.pos, from
	return nil
}

// rewrite removes the recovery point before it replaces the segment, so that the next Open scans.
func (s *salvage) rewrite() (err error) {
	p, base := &pass{store: s.store}, s.known.base
	defer func() { err = errors.Join(err, p.discard()) }()
	if err := p.begin(base); err != nil {
		return err
	}
	if err := errors.Join(s.sift(p.keep), p.complete()); err != nil {
		return err
	}
	for i := range s.losses {
		if loss := &s.losses[i]; loss.Bytes > 0 {
			if loss.Kept, err = s.keepDamaged(base, mark{next: loss.From, pos: loss.Pos}, loss.Bytes); err != nil {
				return err
			}
		}
	}
	if err := errors.Join(s.fs.Remove(s.dir+pointFile), s.fs.Remove(s.indexName(base)), s.fs.SyncDir(s.dir)); err != nil {
		return err
	}
	if err := s.fs.Rename(s.cleanedName(base), s.segmentName(base)); err != nil {
		return err
	}
	return s.fs.SyncDir(s.dir)
}

// keepDamaged durably copies bytes of a segment to a new file, which glasslog never reads.
func (st store) keepDamaged(base record.Offset, from mark, size int64) (name string, err error) {
	entries, err := st.fs.List(st.dir)
	if err != nil {
		return "", err
	}
	name = fmt.Sprintf("%020d%s", from.next, damagedSuffix)
	for attempt := 2; slices.ContainsFunc(entries, func(e disk.Entry) bool { return e.Name == name }); attempt++ {
		name = fmt.Sprintf("%020d.%d%s", from.next, attempt, damagedSuffix)
	}
	name = st.dir + "/" + name
	source, err := st.fs.Open(st.segmentName(base))
	if err != nil {
		return "", err
	}
	defer func() { _ = source.Close() }() // It was only read.
	kept, err := st.fs.Create(name)
	if err != nil {
		return "", err
	}
	for done := int64(0); done < size && err == nil; done += writeWindow {
		var data []byte
		if data, err = source.Bytes(from.pos+done, int(min(writeWindow, size-done))); err == nil {
			err = kept.Append(data)
		}
	}
	if err == nil {
		err = kept.Sync()
	}
	if err = errors.Join(err, kept.Close()); err != nil {
		return "", errors.Join(err, st.fs.Remove(name))
	}
	return name, st.fs.SyncDir(st.dir)
}
