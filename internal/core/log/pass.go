package log

import (
	"bytes"
	"errors"
	"fmt"

	"github.com/glasslog/glasslog/internal/core/record"
)

const writeWindow = 256 << 10

// pass is the part of a compaction that jobs do. Each job reads a bounded amount, so that
// whatever overtakes the compaction need not wait long. Between jobs the loop owns it.
type pass struct {
	store
	sieve
	segments []snapshot // those below until, and not yet replaced

	index  int     // of the segment being read
	walker *walker // in it, or nil before its first batch

	group   int      // how many of the leading segments go into out
	out     snapshot // its file is nil unless one is being written
	buffer  []byte
	changed bool
}

// advance hands batches to visit, up to the end of segments[count-1] or of one job's share.
func (p *pass) advance(count int, visit func(record.Batch) error) (finished bool, err error) {
	for budget := p.cleanStep; p.index < count; {
		s := &p.segments[p.index]
		if p.walker == nil {
			p.walker = p.walk(s, s.start(), batchWindow)
		}
		if !p.walker.more() {
			if err := p.walker.arrived(s.start(), s.end); err != nil {
				return false, err
			}
			p.index, p.walker = p.index+1, nil
			continue
		}
		if budget <= 0 {
			return false, nil
		}
		batch, err := p.walker.batch()
		if err != nil {
			return false, err
		}
		at := p.walker.at
		p.walker.skip(batch)
		if err := visit(batch); errors.Is(err, record.ErrInvalid) || errors.Is(err, record.ErrCompression) {
			return false, damage(p.walker.name, at, err)
		} else if err != nil {
			return false, err
		}
		budget -= int64(len(batch))
	}
	p.index = 0
	return true, nil
}

var errMapped = errors.New("no more keys are wanted")

func (p *pass) mapKeys() (finished bool, err error) {
	for p.walker == nil && p.index < len(p.segments) && p.segments[p.index].end.next <= p.from {
		p.index++
	}
	finished, err = p.advance(len(p.segments), func(batch record.Batch) error {
		switch {
		case batch.BaseOffset() >= p.until:
			return errMapped
		case batch.NextOffset() <= p.from:
			return nil
		}
		return p.learn(batch)
	})
	if errors.Is(err, errMapped) {
		p.index, p.walker = 0, nil
		return true, nil
	}
	return finished, err
}

// nextGroup takes as many segments as would fit in one if nothing were removed.
func (p *pass) nextGroup(segmentBytes int64) bool {
	size := int64(0)
	for p.group = 0; p.group < len(p.segments) && p.segments[p.group].base < p.until; p.group++ {
		if size += p.segments[p.group].end.pos; p.group > 0 && segmentBytes > 0 && size > segmentBytes {
			break
		}
	}
	p.changed, p.markers = p.group > 1, nil
	return p.group > 0
}

// copyGroup writes what is kept of the group to a new file, and syncs it if it differs.
func (p *pass) copyGroup() (finished bool, err error) {
	if p.out.file == nil {
		if err := p.begin(p.segments[0].base); err != nil {
			return false, fmt.Errorf("compact %s: %w", p.dir, err)
		}
	}
	end := p.segments[p.group-1].end.next
	finished, err = p.advance(p.group, func(batch record.Batch) error {
		kept, err := p.sift(batch, batch.NextOffset() == end)
		if p.changed = p.changed || !bytes.Equal(kept, batch); err != nil || kept == nil {
			return err
		}
		return p.keep(kept)
	})
	switch {
	case err != nil || !finished:
		return false, err
	case !p.changed:
		return true, p.discard()
	}
	return true, p.complete()
}

// begin creates the file that is to replace the segment at base.
func (p *pass) begin(base record.Offset) (err error) {
	p.out = snapshot{summary: emptySummary(base)}
	p.out.file, err = p.fs.Create(p.cleanedName(base))
	return err
}

func (p *pass) keep(batch record.Batch) error {
	p.out.add(batch, p.indexInterval)
	if p.buffer = append(p.buffer, batch...); len(p.buffer) < writeWindow {
		return nil
	}
	return p.flush()
}

func (p *pass) complete() error {
	if err := p.flush(); err != nil {
		return err
	}
	return p.out.file.Sync()
}

func (p *pass) flush() error {
	written := p.buffer
	p.buffer = nil // The file may keep it.
	return p.out.file.Append(written)
}

func (p *pass) discard() error {
	file := p.out.file
	if p.out.file, p.buffer = nil, nil; file == nil {
		return nil
	}
	return errors.Join(file.Close(), p.fs.Remove(p.cleanedName(p.out.base)))
}
