// Package logindex looks at a replica's segment files from outside its broker.
//
// An Index trusts nothing but the bytes on the disk, so it also works for a broker that is
// down. It shares those bytes, and a Refresh costs only as much as has changed.
package logindex

import (
	"bytes"
	"slices"
	"sort"
	"strconv"
	"strings"

	"github.com/glasslog/glasslog/internal/core/disk"
	"github.com/glasslog/glasslog/internal/core/proto"
	"github.com/glasslog/glasslog/internal/core/record"
)

// Index lists the batches of one replica, up to any torn tail.
type Index struct {
	disk     *disk.Memory
	files    disk.FS
	dir      string
	segments []*segment
	batches  []Stored

	version, refreshed int64
}

// Stored is a batch and its place.
type Stored struct {
	record.Batch
	segment *segment
	end     int64 // in the file
}

type segment struct {
	name, path string
	base       record.Offset
	gone       bool
}

// New returns an index that is empty until refreshed. It is good until the power is cut.
func New(memory *disk.Memory, tp proto.TopicPartition) *Index {
	return &Index{disk: memory, files: memory.Peek(), dir: tp.String(), version: 1}
}

// Touch says that something in the replica's directory is changing.
func (x *Index) Touch() { x.version++ }

// Version rises with each Touch.
func (x *Index) Version() int64 { return x.version }

// Refresh catches up with appends, truncations and the removal of old segments, if touched.
func (x *Index) Refresh() {
	if x.refreshed == x.version {
		return
	}
	x.refreshed = x.version
	x.listSegments()
	for len(x.batches) > 0 && x.batches[0].segment.gone {
		x.batches[0] = Stored{}
		x.batches = x.batches[1:]
	}
	kept := len(x.batches)
	for kept > 0 && !x.stillThere(x.batches[kept-1]) {
		kept--
	}
	x.batches = slices.Delete(x.batches, kept, len(x.batches))
	at, pos := 0, int64(0)
	if kept > 0 {
		at, pos = slices.Index(x.segments, x.batches[kept-1].segment), x.batches[kept-1].end
	}
	for ; at < len(x.segments) && x.readFrom(x.segments[at], pos); at++ {
		pos = 0
	}
}

func (x *Index) listSegments() {
	entries, _ := x.files.List(x.dir) // a missing directory holds nothing
	known := x.segments
	x.segments = make([]*segment, 0, len(known))
	for _, entry := range entries {
		for ; len(known) > 0 && known[0].name < entry.Name; known = known[1:] {
			known[0].gone = true
		}
		if len(known) > 0 && known[0].name == entry.Name {
			x.segments, known = append(x.segments, known[0]), known[1:]
		} else if digits, ok := strings.CutSuffix(entry.Name, ".log"); ok {
			if base, err := strconv.ParseInt(digits, 10, 64); err == nil {
				x.segments = append(x.segments, &segment{name: entry.Name, path: x.dir + "/" + entry.Name, base: record.Offset(base)})
			}
		}
	}
	for _, s := range known {
		s.gone = true
	}
}

func (x *Index) stillThere(s Stored) bool {
	if s.segment.gone {
		return false
	}
	file, err := x.files.Open(s.segment.path)
	if err != nil {
		return false
	}
	defer file.Close()
	header, err := file.Bytes(s.end-int64(len(s.Batch)), record.HeaderSize)
	return err == nil && file.Size() >= s.end && bytes.Equal(header, s.Batch[:record.HeaderSize])
}

// readFrom adds a segment's batches from pos on, and reports whether it ends cleanly.
func (x *Index) readFrom(s *segment, pos int64) bool {
	file, err := x.files.Open(s.path)
	if err != nil {
		return false
	}
	defer file.Close()
	for pos < file.Size() {
		header, err := file.Bytes(pos, record.HeaderSize)
		if err != nil {
			return false
		}
		data, err := file.Bytes(pos, record.Batch(header).Size())
		batch := record.Batch(data)
		if err != nil || batch.Verify() != nil || batch.BaseOffset() < x.End() {
			return false
		}
		pos += int64(len(batch))
		x.batches = append(x.batches, Stored{Batch: batch, segment: s, end: pos})
	}
	return true
}

// Start is the offset at which the oldest segment begins.
func (x *Index) Start() record.Offset {
	if len(x.segments) == 0 {
		return 0
	}
	return x.segments[0].base
}

// End is the offset after the last batch.
func (x *Index) End() record.Offset {
	if len(x.batches) == 0 {
		return x.Start()
	}
	return x.batches[len(x.batches)-1].NextOffset()
}

// From returns the batches that reach beyond an offset. The slice is good until Refresh.
func (x *Index) From(offset record.Offset) []Stored {
	return x.batches[sort.Search(len(x.batches), func(i int) bool { return x.batches[i].NextOffset() > offset }):]
}

// bySegment splits the batches by their files.
func (x *Index) bySegment(yield func([]Stored) bool) {
	for rest := x.batches; len(rest) > 0; {
		n := sort.Search(len(rest), func(i int) bool { return rest[i].segment != rest[0].segment })
		if !yield(rest[:n]) {
			return
		}
		rest = rest[n:]
	}
}

// Durable is where the log would end after a power cut.
func (x *Index) Durable() record.Offset {
	end := x.Start()
	for batches := range x.bySegment {
		size := x.disk.DurableSize(batches[0].segment.path)
		n := sort.Search(len(batches), func(i int) bool { return batches[i].end > size })
		if n > 0 {
			end = batches[n-1].NextOffset()
		}
		if n < len(batches) {
			break
		}
	}
	return end
}

// Bytes is the size of the batches.
func (x *Index) Bytes() int64 {
	var total int64
	for batches := range x.bySegment {
		total += batches[len(batches)-1].end
	}
	return total
}

// Epochs lists where each leader epoch begins.
func (x *Index) Epochs() []record.EpochStart {
	var epochs []record.EpochStart
	for rest := x.batches; len(rest) > 0; {
		epoch := rest[0].LeaderEpoch()
		epochs = append(epochs, record.EpochStart{Epoch: epoch, Start: rest[0].BaseOffset()})
		rest = rest[sort.Search(len(rest), func(i int) bool { return rest[i].LeaderEpoch() > epoch }):]
	}
	return epochs
}
