package log

import (
	"bytes"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"slices"
	"testing"

	"github.com/glasslog/glasslog/internal/core/record"
	"github.com/glasslog/glasslog/internal/fuzztest"
)

// Any bytes may be a partition's only segment. Opening keeps a sound prefix of them and serves
// just that, the log takes further batches, and it opens the same way again.
func FuzzSegments(f *testing.F) {
	transactional := unitBatch(2, 1, 7)
	transactional.SetProducer(record.Producer{ID: 1}, 0, true)
	marker := record.NewMarker(record.Producer{ID: 1}, record.Marker{}, 8)
	marker.Stamp(3, 1)
	whole := slices.Concat(makeBatch(0, 0, []byte("v"), 5, 6), transactional, marker, unitBatch(9, 2, 9), unitBatch(10, 2, 3))
	f.Add([]byte(whole), false)
	f.Add([]byte(whole), true)
	f.Add([]byte(whole[:len(whole)-9]), false)
	flipped := slices.Clone(whole)
	flipped[len(whole)-unit-2] ^= 1
	f.Add([]byte(flipped), false)
	f.Fuzz(func(t *testing.T, data []byte, seal bool) {
		if data = slices.Clone(data); seal {
			resealAll(data)
		}
		r := newRig(t, small, Options{})
		r.disk.Crash()
		r.put(firstSegment, data)
		var err error
		if fuzztest.Within(t, 100*len(data), func() { err = r.open() }); err != nil {
			if !errors.Is(err, ErrDamaged) || !bytes.Equal(r.file(firstSegment), data) {
				t.Fatalf("a refusal must name damage and change nothing: %v", err)
			}
			return
		}
		if len(r.damagedAtOpen) > 0 {
			wantHole(r, data)
			return
		}
		kept := r.readAll()
		if !bytes.HasPrefix(data, kept) || !bytes.Equal(r.file(firstSegment), kept) {
			t.Fatalf("it serves %d bytes, which are not the file's first", len(kept))
		}
		wantSound(t, kept)
		added := unitBatch(r.End(), max(r.LastEpoch(), 0), 1)
		if r.Append(added) == nil { // it cannot if the offsets are used up
			kept = append(kept, added...)
		}
		r.close()
		if r.must(r.open()); !bytes.Equal(r.readAll(), kept) {
			t.Fatal("it serves other bytes after a restart")
		}
	})
}

// wantHole is for a log that has kept a batch with a flipped bit, to have it repaired. Reads
// serve what is sound before it, and then name the damage.
func wantHole(r *rig, data []byte) {
	var served []byte
	for next := r.Start(); ; {
		slice, err := r.read(from(next))
		if errors.Is(err, ErrDamaged) {
			break
		}
		if r.must(err); slice.Len == 0 {
			r.t.Fatalf("reads came to offset %d and met no damage", next)
		}
		batches, err := slice.File.Bytes(slice.Pos, slice.Len)
		r.must(err)
		served, next = append(served, batches...), slice.Next
	}
	if !bytes.HasPrefix(data, served) || !bytes.HasPrefix(data, r.file(firstSegment)) {
		r.t.Fatalf("the %d bytes that it serves, or those that it keeps, are not the file's first", len(served))
	}
	wantSound(r.t, served)
}

// Whatever stands in a file that can be rebuilt, no record is lost or changed.
func FuzzDerivedFiles(f *testing.F) {
	for which := range uint8(4) {
		f.Add(which, uint16(0), []byte("GL"), false)
		f.Add(which, uint16(12), []byte{0xff, 0xff, 0xff, 0x7f}, false)
		f.Add(which, uint16(30), []byte{}, true)
	}
	f.Fuzz(func(t *testing.T, which uint8, at uint16, patch []byte, cut bool) {
		r := newRig(t, small, Options{SegmentBytes: 8 * unit})
		aborted := r.abortMany(6)
		want := r.readAll()
		r.close()
		names := append([]string{pointName, firstIndex, abortsName}, r.snapshotNames()...)
		name := names[int(which)%len(names)]
		old := r.file(name)
		start := int(at) % (len(old) + 1)
		damaged := slices.Concat(old[:start], patch)
		if !cut {
			damaged = append(damaged, old[min(len(damaged), len(old)):]...)
		}
		r.put(name, damaged)
		fuzztest.Within(t, 100*len(damaged), func() { r.must(r.open()) })
		if !bytes.Equal(r.readAll(), want) {
			t.Fatalf("damage to %s changed the records", name)
		}
		r.wantAborted(r.Start(), r.End(), aborted...)
	})
}

// resealAll makes each batch's checksum right, so that the fuzzer gets past it.
func resealAll(data []byte) {
	for {
		batch, rest, err := record.Next(data)
		if err != nil {
			return
		}
		binary.BigEndian.PutUint32(batch[17:], crc32.Checksum(batch[21:], crc32.MakeTable(crc32.Castagnoli)))
		data = rest
	}
}

func wantSound(t *testing.T, data []byte) {
	t.Helper()
	for next := record.Offset(0); len(data) > 0; {
		batch, rest, err := record.Next(data)
		if err != nil || batch.Verify() != nil || batch.BaseOffset() < next || batch.NextOffset() <= batch.BaseOffset() {
			t.Fatalf("the batch after offset %d is damaged or out of order: %v", next, err)
		}
		data, next = rest, batch.NextOffset()
	}
}
