// Package logindex looks at a replica's segment files from outside its broker.
//
// An Index trusts nothing but the bytes on the disk, so it also works for a broker that is
// down. It shares those bytes, and a Refresh costs only as much as has changed. It sees
// them as they were written, without the bits that a lab has flipped.
package logindex

import (
	"bytes"
	"slices"
	"sort"
	"strconv"
	"strings"

	"github.com/glasslog/glasslog/internal/core/disk"
	"github.com/glasslog/glasslog/internal/core/log"
	"github.com/glasslog/glasslog/internal/core/proto"
	"github.com/glasslog/glasslog/internal/core/record"
)

// Index lists the batches of one replica, up to any torn tail.
type Index struct {
	disk     *disk.Memory
	files    disk.FS
	name     proto.TopicPartition
	dir      string
	bounds   log.Bounds
	segments []*segment
	batches  []Stored
	// Below wholeFrom, thin has left out some batches. Added counts those read since it last ran.
	wholeFrom record.Offset
	added     int

	version, refreshed            int64
	swapping, rebounded, relisted bool // since the last Refresh
}

// Stored is a batch and its place.
type Stored struct {
	record.Batch
	segment *segment
	end     int64 // in the file
	tally   int64 // a running count of records, its own included
}

// Place is the file that the batch is in, and where it begins there.
func (s Stored) Place() (file string, pos int64) { return s.segment.path, s.end - int64(len(s.Batch)) }

type segment struct {
	name, path string
	base       record.Offset
	gone       bool
}

// New returns an index that is empty until refreshed. It is good until the power is cut.
func New(memory *disk.Memory, tp proto.TopicPartition) *Index {
	return &Index{disk: memory, files: memory.AsWritten(), name: tp, dir: tp.String(), version: 1, rebounded: true, relisted: true}
}

// Touch says that a file in the replica's directory is changing or, given "", the directory.
func (x *Index) Touch(file string) {
	x.version++
	x.relisted = true
	x.swapping = x.swapping || strings.HasSuffix(file, ".cleaned") || strings.HasSuffix(file, ".swap")
	x.rebounded = x.rebounded || file == "" || IsBounds(file)
}

// Grow is Touch for an append to a segment, or a sync of one, which leaves the directory as it is.
func (x *Index) Grow() { x.version++ }

// IsBounds reports whether a file in a replica's directory holds, or will hold, its bounds.
func IsBounds(file string) bool { return strings.HasPrefix(file, "bounds") }

// Version rises with each Touch.
func (x *Index) Version() int64 { return x.version }

// Refresh catches up with appends, truncations, compaction and deletion, if touched.
func (x *Index) Refresh() {
	if x.refreshed == x.version {
		return
	}
	x.refreshed = x.version
	if x.rebounded {
		x.bounds, _ = log.ReadBounds(x.files, x.name) // a damaged file says nothing
	}
	if x.swapping {
		x.batches = nil // a segment may have other bytes under the same name
	}
	if x.relisted {
		x.listSegments()
	}
	x.swapping, x.rebounded, x.relisted = false, false, false
	for len(x.batches) > 0 && x.batches[0].segment.gone {
		x.batches[0] = Stored{}
		x.batches = x.batches[1:]
	}
	kept := len(x.batches)
	for kept > 0 && !x.stillThere(x.batches[kept-1]) {
		kept--
	}
	x.batches = slices.Delete(x.batches, kept, len(x.batches))
	x.readOn()
	x.thin()
}

// readOn adds the batches after the last that is listed.
func (x *Index) readOn() {
	at, pos := 0, int64(0)
	if n := len(x.batches); n > 0 {
		last := x.batches[n-1]
		at, pos, x.wholeFrom = slices.Index(x.segments, last.segment), last.end, min(x.wholeFrom, last.BaseOffset())
	} else {
		x.wholeFrom = 0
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
		if err != nil || batch.Verify() != nil || batch.BaseOffset() < x.written() {
			return false
		}
		pos += int64(len(batch))
		tally := recordsIn(batch)
		if n := len(x.batches); n > 0 {
			tally += x.batches[n-1].tally
		}
		x.batches = append(x.batches, Stored{Batch: batch, segment: s, end: pos, tally: tally})
		x.added++
	}
	return true
}

// Start is the log start, which may lie inside a batch.
func (x *Index) Start() record.Offset { return max(x.base(), x.bounds.Start) }

// Bounds is what the replica has recorded of deletion and compaction.
func (x *Index) Bounds() log.Bounds { return x.bounds }

// Segments counts the files.
func (x *Index) Segments() int { return len(x.segments) }

// Flips counts the flipped bits in the segments.
func (x *Index) Flips() (count int) {
	for _, s := range x.segments {
		count += x.disk.Flips(s.path)
	}
	return count
}

func (x *Index) base() record.Offset {
	if len(x.segments) == 0 {
		return 0
	}
	return x.segments[0].base
}

// End is the offset after the last batch.
func (x *Index) End() record.Offset { return max(x.written(), x.bounds.Start) }

func (x *Index) written() record.Offset {
	if len(x.batches) == 0 {
		return x.base()
	}
	return x.batches[len(x.batches)-1].NextOffset()
}

// From returns the batches that reach beyond an offset. The slice is good until Refresh.
func (x *Index) From(offset record.Offset) []Stored {
	if max(offset, x.base()) < x.wholeFrom {
		x.restore()
	}
	return x.batches[x.search(offset):]
}

// search finds the first listed batch that reaches beyond an offset.
func (x *Index) search(offset record.Offset) int {
	return sort.Search(len(x.batches), func(i int) bool { return x.batches[i].NextOffset() > offset })
}

// EpochBefore is the epoch of the last batch that ends by an offset or, failing that, of the first.
func (x *Index) EpochBefore(offset record.Offset) record.Epoch {
	if len(x.batches) == 0 {
		return record.NoEpoch
	}
	return x.batches[max(0, x.search(offset)-1)].LeaderEpoch()
}

// Records counts the records in the batches that reach beyond the log start, markers aside.
func (x *Index) Records() int64 {
	batches := x.From(x.Start())
	if len(batches) == 0 {
		return 0
	}
	return batches[len(batches)-1].tally - batches[0].tally + recordsIn(batches[0].Batch)
}

func recordsIn(b record.Batch) int64 {
	if b.Control() {
		return 0
	}
	return int64(b.Count())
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
