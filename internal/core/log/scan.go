package log

import (
	"errors"
	"iter"

	"github.com/glasslog/glasslog/internal/core/disk"
	"github.com/glasslog/glasslog/internal/core/proto"
	"github.com/glasslog/glasslog/internal/core/record"
)

// Stored is a batch and where it lies. The batch may share the disk's bytes.
type Stored struct {
	record.Batch
	File string
	Pos  int64
}

// Scan yields a partition's verified batches, from the one that holds from, straight from the
// files. It ends at a torn tail, or with the disk's error: fs.ErrNotExist if there is no such
// log. It blocks and changes nothing.
func Scan(files disk.FS, tp proto.TopicPartition, from record.Offset) iter.Seq2[Stored, error] {
	return func(yield func(Stored, error) bool) {
		st := store{fs: files, dir: tp.String()}
		bases, err := st.listSegments()
		for i, more := 0, true; i < len(bases) && more && err == nil; i++ {
			if i+1 == len(bases) || bases[i+1] > from {
				more, err = st.scanSegment(bases[i], from, func(s Stored) bool { return yield(s, nil) })
			}
		}
		if err != nil {
			yield(Stored{}, err)
		}
	}
}

func (st store) scanSegment(base, from record.Offset, yield func(Stored) bool) (more bool, err error) {
	name := st.segmentName(base)
	file, err := st.fs.Open(name)
	if err != nil {
		return false, err
	}
	defer func() { _ = file.Close() }() // It was only read.
	s := snapshot{summary: emptySummary(base), file: file}
	s.end = unscanned(file)
	for w := st.walk(&s, s.start(), record.HeaderSize); w.more(); {
		header, err := w.header()
		if errors.Is(err, ErrDamaged) {
			return false, nil
		} else if err != nil {
			return false, err
		}
		if header.NextOffset() > from {
			batch, err := file.Bytes(w.at.pos, header.Size())
			if err != nil || record.Batch(batch).Verify() != nil || !yield(Stored{batch, name, w.at.pos}) {
				return false, err
			}
		}
		w.skip(header)
	}
	return true, nil
}
