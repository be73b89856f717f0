package log

import (
	"bytes"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/glasslog/glasslog/internal/core/disk"
	"github.com/glasslog/glasslog/internal/core/record"
)

func wantDamage(t *testing.T, err error, names ...string) {
	t.Helper()
	for _, name := range names {
		if !errors.Is(err, ErrDamaged) || !strings.Contains(err.Error(), name) {
			t.Fatalf("got %v, want damage that names %q", err, name)
		}
	}
}

func TestHazardTornTailIsCutAtEveryLength(t *testing.T) {
	for size := 2 * unit; size < 4*unit; size++ {
		r := newRig(t, lazy, Options{})
		r.add(2)
		r.close()
		r.put(firstSegment, slices.Concat(r.file(firstSegment), unitBatch(2, 0, 0), unitBatch(3, 0, 0))[:size])
		r.must(r.open())
		r.wantSpan(0, record.Offset(size/unit))
		if kept := r.disk.DurableSize(firstSegment); r.TornBytes() != int64(size%unit) || kept != r.Size() {
			t.Fatalf("of %d bytes, %d were cut and %d are durable", size, r.TornBytes(), kept)
		}
	}
}

func TestHazardTornTailInWhatTheCRCDoesNotCover(t *testing.T) {
	r := newRig(t, lazy, Options{})
	r.put(firstSegment, slices.Concat(unitBatch(0, 0, 0), unitBatch(1, 0, 0), unitBatch(1, 0, 0)))
	r.must(r.open())
	if r.wantSpan(0, 2); r.TornBytes() != unit {
		t.Fatalf("cut %d bytes", r.TornBytes())
	}
}

func TestSegmentThatLostWholeBatchesEndsTheLog(t *testing.T) {
	r := newRig(t, lazy, Options{SegmentBytes: 3 * unit})
	r.add(8)
	r.disk.Crash()
	r.put(firstSegment, r.file(firstSegment)[:2*unit])
	r.must(r.open())
	r.wantSpan(0, 2)
	if r.wantBases(0); r.TornBytes() != 5*unit {
		t.Fatalf("cut %d bytes", r.TornBytes())
	}
}

func TestRecoveryReadsOnlyBeyondThePointAndSyncsIt(t *testing.T) {
	r := newRig(t, small, Options{})
	r.add(100)
	r.env.Settle()
	r.add(2)
	r.disk.Crash()
	r.must(r.disk.Mount().Overwrite(firstSegment, 0, make([]byte, 95*unit))) // A scan would stop at once.
	r.must(r.open())
	r.wantSpan(0, 102)
	r.disk.PowerCut(nil)
	reads := r.count(disk.OpRead, firstSegment)
	r.must(r.open())
	if r.wantSpan(0, 102); *reads != 0 {
		t.Fatalf("%d reads of a segment that the point covers", *reads)
	}
}

func TestDamageInSyncedDataFailsOpenAndDeletesNothing(t *testing.T) {
	const middle, last = "orders-0/00000000000000000003.log", "orders-0/00000000000000000006.log"
	remove := func(r *rig, name string) { r.must(r.disk.Mount().Remove(name)) }
	for name, c := range map[string]struct {
		harm         func(r *rig)
		file, offset string
	}{
		"shortened":      {func(r *rig) { r.put(last, r.file(last)[:unit]) }, last, "offset 8"},
		"middle missing": {func(r *rig) { remove(r, middle) }, middle, "offset 3"},
		"last missing":   {func(r *rig) { remove(r, last) }, last, "offset 6"},
		"no point":       {func(r *rig) { remove(r, pointName); r.flip(middle, unit+80); r.flip(middle, unit+81) }, middle, "offset 4"},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, lazy, Options{SegmentBytes: 3 * unit})
			r.add(8)
			r.close()
			c.harm(r)
			before, _ := r.disk.Peek().List(orders.String())
			wantDamage(t, r.open(), c.file, c.offset)
			if after, _ := r.disk.Peek().List(orders.String()); !slices.Equal(before, after) {
				t.Fatalf("the files were %v and are %v", before, after)
			}
		})
	}
}

func TestDamagedBytesAreNeverServed(t *testing.T) {
	for _, pos := range []int{8, 16, 80} { // The length, the magic and a record.
		r := newRig(t, small, Options{})
		r.add(30)
		r.close()
		r.flip(firstSegment, 13*unit+pos)
		r.must(r.open())
		if got, err := r.read(from(2)); err != nil || got.Next != 13 {
			t.Fatalf("before the damage: %+v, %v", got, err)
		}
		_, err := r.read(from(13))
		wantDamage(t, err, firstSegment, "offset 13")
		if got, err := r.read(from(20)); err != nil || got.Next != 30 {
			t.Fatalf("after the damage: %+v, %v", got, err)
		}
	}
}

func TestLostIndexOrPointIsRebuilt(t *testing.T) {
	for name, harm := range map[string]func(r *rig){
		"index missing": func(r *rig) { r.must(r.disk.Mount().Remove(firstIndex)) },
		"index short":   func(r *rig) { r.put(firstIndex, r.file(firstIndex)[:50]) },
		"index version": func(r *rig) { r.flip(firstIndex, 7) },
		"index entry":   func(r *rig) { r.flip(firstIndex, int(entryPos(4))+15) },
		"point missing": func(r *rig) { r.must(r.disk.Mount().Remove(pointName)) },
		"point damaged": func(r *rig) { r.flip(pointName, 30) },
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, small, Options{})
			r.add(40)
			r.close()
			index, point := r.file(firstIndex), r.file(pointName)
			harm(r)
			r.must(r.open())
			for offset := range record.Offset(40) {
				if got, err := r.read(from(offset)); err != nil || got.Pos != int64(offset)*unit {
					t.Fatalf("offset %d gave %+v, %v", offset, got, err)
				}
			}
			if !bytes.Equal(r.file(firstIndex), index) || !bytes.Equal(r.file(pointName), point) {
				t.Fatal("the files were not restored")
			}
		})
	}
}

func TestNewerPointIsRefused(t *testing.T) {
	r := newRig(t, small, Options{})
	point := []byte("GLRP\x00\x00\x00\x03")
	r.put(pointName, binary.BigEndian.AppendUint32(point, crc32.Checksum(point, castagnoli)))
	if err := r.open(); err == nil || !strings.Contains(err.Error(), "version 3") {
		t.Fatal(err)
	}
}

func TestHazardFsyncFailureIsFinalAndItsPagesAreNotTrusted(t *testing.T) {
	r := newRig(t, lazy, Options{})
	r.add(2)
	r.must(r.sync())
	r.add(2)
	r.failOnce(disk.OpSync, firstSegment, errInjected)
	for _, err := range []error{r.sync(), r.sync(), r.Append(unitBatch(4, 0, 0))} {
		if !errors.Is(err, errInjected) || r.Synced() != 2 {
			t.Fatalf("got %v, synced up to %d", err, r.Synced())
		}
	}
	r.disk.Crash()
	r.must(r.open())
	claimed := r.readAll()
	r.disk.PowerCut(nil)
	r.must(r.open())
	if r.wantSpan(0, 2); !bytes.Equal(r.readAll(), claimed) {
		t.Fatal("what recovery called synced did not survive")
	}
}

func TestFsyncThatFindsNoSpaceIsNotMerelyAFullDisk(t *testing.T) {
	r := newRig(t, lazy, Options{})
	r.add(1)
	r.failOnce(disk.OpSync, firstSegment, disk.ErrFull)
	if err := r.sync(); err == nil || errors.Is(err, disk.ErrFull) {
		t.Fatal(err)
	}
}

func TestBackgroundFailureIsReported(t *testing.T) {
	r := newRig(t, small, Options{SegmentBytes: unit})
	var reported error
	r.OnFailure(func(err error) { reported = err })
	r.failOnce(disk.OpRename, pointName+disk.TempSuffix, errInjected)
	r.add(2)
	if r.env.Settle(); !errors.Is(reported, errInjected) {
		t.Fatal(reported)
	}
}

// atEveryStep cuts the power before each disk operation of act in turn, and last of all after it.
func atEveryStep(t *testing.T, act func(r *rig) error, check func(r *rig, old []byte, finished bool)) {
	for seed := range uint64(8) {
		for step, finished := 0, false; !finished; step++ {
			r := newRig(t, small, Options{SegmentBytes: 10 * unit})
			r.add(35)
			old, left, torn := r.readAll(), step, rand.New(rand.NewPCG(seed, uint64(step)))
			r.disk.SetFault(func(disk.Op, string) error {
				if left--; left == -1 {
					r.disk.PowerCut(torn)
				}
				return nil
			})
			finished = act(r) == nil
			r.disk.SetFault(nil)
			r.disk.PowerCut(torn)
			check(r, old, finished)
		}
	}
}

func TestPowerCutDuringTruncation(t *testing.T) {
	atEveryStep(t, func(r *rig) error { return r.truncate(14) }, func(r *rig, old []byte, finished bool) {
		r.must(r.open())
		if !bytes.HasPrefix(old, r.readAll()) || r.End() < 14 || finished && r.End() != 14 {
			t.Fatalf("finished: %v, end %d", finished, r.End())
		}
	})
}

func TestPowerCutDuringReset(t *testing.T) {
	atEveryStep(t, func(r *rig) error {
		return r.await(func(done func(error)) { r.Reset(20, done) })
	}, func(r *rig, old []byte, finished bool) {
		if r.must(r.open()); finished || r.Start() != 0 {
			r.wantSpan(20, 20)
		} else if !bytes.HasPrefix(old, r.readAll()) {
			t.Fatal("not a prefix of the old log")
		}
	})
}

func TestPowerCutDuringRetention(t *testing.T) {
	atEveryStep(t, func(r *rig) error {
		return r.await(func(done func(error)) {
			r.DeleteExpired(Retention{Age: -1, Below: 35}, func(_ Deleted, err error) { done(err) })
		})
	}, func(r *rig, old []byte, finished bool) {
		r.must(r.open())
		if !bytes.Equal(old[r.Start()*unit:], r.readAll()) || finished && r.Start() != 35 {
			t.Fatalf("finished: %v, the log spans [%d, %d)", finished, r.Start(), r.End())
		}
	})
}

func TestPowerCutDuringRemoval(t *testing.T) {
	atEveryStep(t, func(r *rig) error { return Remove(r.disk.Mount(), orders) }, func(r *rig, old []byte, finished bool) {
		found, err := List(r.disk.Mount())
		if r.must(err); len(found) == 0 {
			if r.disk.Used() != 0 {
				t.Fatalf("%d bytes are left", r.disk.Used())
			}
		} else if r.must(r.open()); finished || !bytes.Equal(r.readAll(), old) {
			t.Fatalf("finished: %v, the log spans [%d, %d)", finished, r.Start(), r.End())
		}
	})
}

func TestNoRollWithoutARecoveryPoint(t *testing.T) {
	r := newRig(t, lazy, Options{SegmentBytes: 4 * unit})
	r.add(3)
	r.disk.SetFault(func(op disk.Op, name string) error {
		if op == disk.OpRename && name == pointName+disk.TempSuffix {
			return disk.ErrFull
		}
		return nil
	})
	r.must(r.truncate(2))
	r.add(3)
	r.wantBases(0)
	r.disk.SetFault(nil)
	r.env.Settle()
	r.add(1)
	r.wantBases(0, 5)
	r.must(r.truncate(4))
	r.add(1)
	r.wantBases(0, 4)
}
