package log

import (
	"bytes"
	"errors"
	"fmt"
	"math/rand/v2"
	"path"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/glasslog/glasslog/internal/core/disk"
	"github.com/glasslog/glasslog/internal/core/record"
)

// sample has twelve batches of one size, in three epochs. With a stride above 1 it has gaps.
func sample(stride record.Offset) (batches []record.Batch) {
	for i := range record.Offset(12) {
		batches = append(batches, unitBatch(i*stride, record.Epoch(i/4), 1000+int64(i)))
	}
	return batches
}

func rigWith(t *testing.T, batches []record.Batch) *rig {
	r := newRig(t, lazy, Options{Expect: Expectation{Gapless: true, UnusedEpoch: 3}})
	for _, batch := range batches {
		r.must(r.Append(batch))
	}
	r.must(r.sync())
	return r
}

func (r *rig) survey() (found *Damage) {
	r.t.Helper()
	r.must(r.await(func(done func(error)) {
		r.Survey(0, func(d *Damage, err error) { found = d; done(err) })
	}))
	return found
}

// mendFrom fills the holes with what a peer can give, and returns how many are left.
func (r *rig) mendFrom(peer *rig) int {
	r.t.Helper()
	found := r.survey()
	for _, h := range found.Holes {
		h.Filled = true
		for next := h.From; next < h.To && h.Filled; {
			slice, err := peer.read(Range{From: next, Until: h.To, AtLeastOne: true})
			if h.Filled = err == nil; slice.Len == 0 {
				break
			}
			data, err := slice.File.Bytes(slice.Pos, slice.Len)
			r.must(err)
			next, err = r.Fill(h, next, data)
			r.must(err)
		}
	}
	r.must(r.await(func(done func(error)) { r.Mend(found, func(_ []*Hole, err error) { done(err) }) }))
	return len(found.Holes)
}

// wantOnlySound reads from each batch, and returns how many of those reads failed.
func (r *rig) wantOnlySound(batches []record.Batch, context string) (failed int) {
	r.t.Helper()
	for i, batch := range batches {
		slice, err := r.read(from(batch.BaseOffset()))
		if errors.Is(err, ErrDamaged) && strings.Contains(err.Error(), firstSegment) {
			failed++
			continue
		}
		if r.must(err); slice.Len == 0 {
			r.t.Fatalf("%s: the read from %d was given nothing, and no error", context, batch.BaseOffset())
		}
		data, err := slice.File.Bytes(slice.Pos, slice.Len)
		if r.must(err); !bytes.HasPrefix(slices.Concat(batches[i:]...), data) {
			r.t.Fatalf("%s: the read from %d was given other bytes than were written", context, batch.BaseOffset())
		}
	}
	return failed
}

func TestAnyFlippedBitIsNeverServedAndIsMended(t *testing.T) {
	for _, c := range []struct {
		name    string
		stride  record.Offset
		batches []int
		restart func(*rig)
	}{
		{"running", 1, []int{0, 4, 11}, func(r *rig) { r.env.Advance(time.Second) }},
		{"stopped", 1, []int{0, 4, 11}, func(r *rig) { r.close(); r.must(r.open()) }},
		{"crashed", 1, []int{1, 5}, func(r *rig) { r.disk.Crash(); r.must(r.open()) }},
		{"compacted, running", 8, []int{4}, func(r *rig) { r.env.Advance(time.Second) }},
		{"compacted, stopped", 8, []int{4, 11}, func(r *rig) { r.close(); r.must(r.open()) }},
	} {
		batches := sample(c.stride)
		peer := rigWith(t, batches)
		for _, victim := range c.batches {
			for bit := range 8 * (record.HeaderSize + 4) {
				context := fmt.Sprintf("%s, bit %d of batch %d", c.name, bit, victim)
				r := rigWith(t, batches)
				r.must(r.disk.Flip(firstSegment, int64(victim*unit*8+bit)))
				c.restart(r)
				if c.name == "crashed" && victim == 5 && bit == 120 {
					// Epochs 0, 1, 0, 1: either of the middle two may be the flipped one, and nothing vouches.
					if kept := r.file(fmt.Sprintf("%s/%020d%s", path.Dir(firstSegment), 4, damagedSuffix)); r.End() != 4 || len(kept) != 8*unit {
						t.Fatalf("%s: the log ends at %d, and %d bytes were put aside", context, r.End(), len(kept))
					}
					continue
				}
				reported := false
				r.OnDamage(func(_, _ record.Offset) { reported = true })
				if failed := r.wantOnlySound(batches, context); failed == 0 || c.stride == 1 && failed > 1 || !reported || r.End() != peer.End() {
					t.Fatalf("%s: %d reads failed, reported is %t, and the log ends at %d", context, failed, reported, r.End())
				}
				if r.mendFrom(peer); r.wantOnlySound(batches, context) > 0 || !bytes.Equal(r.file(firstSegment), peer.file(firstSegment)) {
					t.Fatalf("%s: not mended", context)
				}
			}
		}
	}
}

func TestWideDamageOnTwoReplicasIsMendedFromEachOther(t *testing.T) {
	batches, random := sample(1), rand.New(rand.NewPCG(1, 2))
	for range 200 {
		a, b := rigWith(t, batches), rigWith(t, batches)
		for i, r := range []*rig{a, b} {
			noise := make([]byte, 2+random.IntN(200))
			for j := range noise {
				noise[j] = byte(random.Uint32())
			}
			r.close()
			r.must(r.disk.Mount().Overwrite(firstSegment, int64(i*6*unit+random.IntN(4*unit)), noise))
			r.must(r.open())
			r.wantOnlySound(batches, "noise")
		}
		if a.mendFrom(b)+b.mendFrom(a) > 0 || !bytes.Equal(a.readAll(), slices.Concat(batches...)) || !bytes.Equal(b.readAll(), a.readAll()) {
			t.Fatal("not mended")
		}
	}
}

func TestFillsThatDoNotFitAreRefused(t *testing.T) {
	r := rigWith(t, sample(1))
	r.must(r.disk.Flip(firstSegment, 8*(5*unit+80)))
	hole, damaged := r.survey().Holes[0], unitBatch(5, 1, 0)
	damaged[80]++
	for name, fill := range map[string][]byte{
		"another epoch": unitBatch(5, 2, 0), "too early": unitBatch(4, 1, 0), "too late": unitBatch(6, 1, 0), "damaged": damaged, "short": damaged[:70],
	} {
		if _, err := r.Fill(hole, 5, fill); err == nil || len(hole.Fill) > 0 {
			t.Errorf("%s was taken", name)
		}
	}
}

func TestPowerCutWhileMendingFromACompactedPeerLosesNothingSound(t *testing.T) {
	batches := sample(1)
	thinned := slices.Concat(batches[:5], batches[6:])
	for steps, finished := 0, false; !finished; steps++ {
		r := rigWith(t, batches)
		r.must(r.disk.Flip(firstSegment, 8*(5*unit+80)))
		found := r.survey()
		found.Holes[0].Filled = true
		r.cutPowerAfter(steps)
		r.Mend(found, func(_ []*Hole, err error) { finished = err == nil })
		r.env.Settle()
		r.disk.SetFault(nil)
		r.disk.PowerCut(nil)
		r.must(r.open())
		if r.wantSpan(0, 12); r.wantOnlySound(thinned, "after a power cut") > 0 || finished && len(r.survey().Holes) > 0 {
			t.Fatalf("after %d steps", steps)
		}
	}
}

func TestGarbledTailIsCutAndKept(t *testing.T) {
	r := rigWith(t, sample(1))
	r.disk.Crash()
	r.must(r.disk.Mount().Overwrite(firstSegment, 7*unit+70, make([]byte, 20)))
	tail := r.file(firstSegment)[7*unit:]
	r.must(r.open())
	if r.wantSpan(0, 7); !bytes.Equal(r.file("orders-0/00000000000000000007.damaged"), tail) {
		t.Fatal("other bytes were kept")
	}
}

func TestSalvageKeepsTheRestAtItsOffsets(t *testing.T) {
	const second = "orders-0/00000000000000000006.log"
	zero := func(name string, pos, size int) func(*rig) {
		return func(r *rig) { r.must(r.disk.Mount().Overwrite(name, int64(pos), make([]byte, size))) }
	}
	flip := func(pos int64) func(*rig) { return func(r *rig) { r.must(r.disk.Flip(firstSegment, 8*pos)) } }
	for name, c := range map[string]struct {
		harm     func(*rig)
		from, to int
		kept     int
	}{
		"record":       {flip(2*unit + 80), 2, 3, unit},
		"base offset":  {flip(2*unit + 6), 2, 3, unit},
		"length":       {flip(2*unit + 10), 2, 3, unit},
		"epoch":        {flip(4*unit + 15), 4, 5, unit},
		"wide":         {zero(firstSegment, unit+70, 2*unit), 1, 4, 3 * unit},
		"the end":      {zero(second, 4*unit+70, unit+30), 10, 12, 2 * unit},
		"shortened":    {func(r *rig) { r.put(second, r.file(second)[:2*unit]) }, 8, 12, 0},
		"missing":      {func(r *rig) { r.must(r.disk.Mount().Remove(second)) }, 6, 12, 0},
		"and no point": {func(r *rig) { zero(firstSegment, 5*unit, 70)(r); r.put(pointName, []byte("?")) }, 5, 6, unit},
	} {
		t.Run(name, func(t *testing.T) {
			r, batches := newRig(t, lazy, Options{SegmentBytes: 6 * unit}), sample(1)
			for _, batch := range batches {
				r.must(r.Append(batch))
			}
			r.close()
			c.harm(r)
			if losses, err := Salvage(r.disk.Peek(), orders, false); err != nil || len(losses) != 1 {
				t.Fatalf("a dry run gave %+v, %v", losses, err)
			}
			losses, err := Salvage(r.disk.Mount(), orders, true)
			if r.must(err); len(losses) != 1 || int(losses[0].From) != c.from || int(losses[0].To) != c.to || c.kept > 0 && len(r.file(losses[0].Kept)) != c.kept {
				t.Fatalf("%+v", losses)
			}
			r.disk.PowerCut(nil)
			r.must(r.open())
			r.wantSpan(0, 12)
			got := slices.DeleteFunc(slices.Collect(eachBatch(r.readAll())), func(b record.Batch) bool { return b.Count() == 0 })
			if !bytes.Equal(slices.Concat(got...), slices.Concat(slices.Delete(batches, c.from, c.to)...)) {
				t.Fatal("other batches are left")
			}
			r.close()
			if again, err := Salvage(r.disk.Mount(), orders, true); err != nil || len(again) > 0 {
				t.Fatalf("a second run gave %+v, %v", again, err)
			}
		})
	}
}

func (r *rig) cutPowerAfter(steps int) {
	r.disk.SetFault(func(disk.Op, string) error {
		if steps--; steps < 0 {
			r.disk.PowerCut(nil)
		}
		return nil
	})
}
