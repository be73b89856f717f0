package log

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/glasslog/glasslog/internal/codec"
	"github.com/glasslog/glasslog/internal/core/disk"
	"github.com/glasslog/glasslog/internal/core/producers"
	"github.com/glasslog/glasslog/internal/core/proto"
	"github.com/glasslog/glasslog/internal/core/record"
)

// keyedRig remembers what was written, to compare with what compaction leaves.
type keyedRig struct {
	*rig
	written []record.Batch
	epoch   record.Epoch
}

func newKeyedRig(t *testing.T, segmentBytes int64) *keyedRig {
	return &keyedRig{rig: newRig(t, small, Options{SegmentBytes: segmentBytes})}
}

func (r *keyedRig) store(batch record.Batch) {
	r.t.Helper()
	batch.Stamp(r.End(), r.epoch)
	r.must(r.Append(batch))
	r.written = append(r.written, batch)
}

// write appends a batch such as "a=1 b", where b is a tombstone. A producer's is transactional.
func (r *keyedRig) write(producer record.ProducerID, pairs string) {
	r.t.Helper()
	var builder record.Builder
	for pair := range strings.FieldsSeq(pairs) {
		key, value, hasValue := strings.Cut(pair, "=")
		next := record.Record{Timestamp: r.env.Now().Millis(), Key: []byte(key)}
		if hasValue {
			next.Value = []byte(value)
		}
		builder.Add(next)
	}
	batch, err := builder.Build(record.None, nil)
	if r.must(err); producer >= 0 {
		batch.SetProducer(record.Producer{ID: producer}, int32(r.End()), true)
	}
	r.store(batch)
}

func (r *keyedRig) mark(producer record.ProducerID, commit bool) {
	r.store(record.NewMarker(record.Producer{ID: producer}, record.Marker{Commit: commit}, r.env.Now().Millis()))
}

func (r *keyedRig) rule() Compaction {
	return Compaction{
		Below: r.Producers().LastStable(r.End()), PurgeBelow: r.End(),
		TombstoneRetention: time.Second, MaxLag: time.Hour, BufferBytes: 1 << 20,
	}
}

func (r *keyedRig) compact(rule Compaction) (result Compacted, err error) {
	err = r.await(func(done func(error)) { r.Compact(rule, func(c Compacted, err error) { result = c; done(err) }) })
	return result, err
}

// clean rolls and compacts, and checks that a reader finds what it would have.
func (r *keyedRig) clean() {
	r.t.Helper()
	r.must(r.roll())
	_, err := r.compact(r.rule())
	r.must(err)
	r.verify()
}

func (r *keyedRig) verify() {
	r.t.Helper()
	var aborted []producers.Aborted
	r.must(r.await(func(done func(error)) {
		r.Aborted(r.Start(), r.End(), func(found []producers.Aborted, err error) { aborted = found; done(err) })
	}))
	r.must(sameAsWritten(r.Log, r.written, r.readAll(), aborted))
}

// want compares the log with batches such as "0-2[1:a=1]". A * marks a delete horizon, and a
// p an empty batch that keeps its producer.
func (r *keyedRig) want(want string) {
	r.t.Helper()
	var got []string
	for _, b := range splitBatches(r.readAll()) {
		var records []string
		for each, err := range b.Records(codec.All) {
			r.must(err)
			text := fmt.Sprintf("%d:%s=%s", each.Offset, each.Key, each.Value)
			if marker, ok := b.Marker(); ok {
				text = map[bool]string{true: "commit", false: "abort"}[marker.Commit]
			}
			records = append(records, strings.TrimSuffix(text, "="))
		}
		text := fmt.Sprintf("%d-%d%v", b.BaseOffset(), b.LastOffset(), records)
		if _, set := b.DeleteHorizon(); set {
			text += "*"
		} else if b.Count() == 0 && b.Producer().ID >= 0 {
			text += "p"
		}
		got = append(got, text)
	}
	if strings.Join(got, " ") != want {
		r.t.Fatalf("the log holds\n%s, want\n%s", strings.Join(got, " "), want)
	}
}

func TestTombstoneStaysUntilAPassAfterItsHorizon(t *testing.T) {
	r := newKeyedRig(t, 0)
	r.write(-1, "a=1 b=1")
	r.write(-1, "a=2")
	r.write(-1, "b=2 c=1 a=3")
	r.write(-1, "b")
	r.clean()
	r.want("0-1[] 3-5[4:c=1 5:a=3] 6-6[6:b]*")
	r.env.Advance(999 * time.Millisecond)
	r.write(-1, "d=1")
	r.clean()
	r.want("0-1[] 3-5[4:c=1 5:a=3] 6-6[6:b]* 7-7[7:d=1]")
	r.env.Advance(time.Millisecond)
	if dirt := r.Dirt(r.rule()); dirt.DirtyBytes != 0 {
		t.Errorf("an idle log has dirt: %+v", dirt)
	}
	r.write(-1, "d=2")
	r.clean()
	r.want("0-1[] 3-5[4:c=1 5:a=3] 8-8[8:d=2]")
	r.wantBases(0, 9)
}

func TestHazardCompaction(t *testing.T) {
	r := newKeyedRig(t, 0)
	r.write(-1, "first=1")
	r.write(1, "a=kept")
	r.mark(1, true)
	r.write(2, "a=aborted")
	r.mark(2, false)
	r.write(3, "b=old")
	r.mark(3, true)
	r.write(-1, "b=new")
	r.write(2, "c=1")
	r.mark(2, true)
	r.write(4, "a=open")
	r.write(-1, "b=unstable")
	r.clean()
	const head, tail = "0-0[0:first=1] 1-1[1:a=kept] 2-2[commit] ", " 7-7[7:b=new] 8-8[8:c=1] 9-9[commit] 10-10[10:a=open] 11-11[11:b=unstable]"
	r.want(head + "4-4[abort] 5-5[]p 6-6[commit]" + tail)

	r.mark(4, false)
	r.clean()
	r.want(head + "4-4[abort]* 5-5[]p 6-6[commit]* 8-8[8:c=1] 9-9[commit] 10-10[]p 11-11[11:b=unstable] 12-12[abort]")
	r.env.Advance(time.Second)
	r.write(-1, "d=1")
	r.clean() // which would lose c if a reader were still told of producer 2's abort
	r.want(head + "5-5[]p 8-8[8:c=1] 9-9[commit] 10-10[]p 11-11[11:b=unstable] 12-12[abort]* 13-13[13:d=1]")
	r.disk.PowerCut(nil)
	r.must(r.open())
	r.verify()
}

func TestTruncationAfterCompactionReusesNoCommittedOffset(t *testing.T) {
	r := newKeyedRig(t, 0)
	r.write(-1, "a=1")
	r.store(makeBatch(0, 0, []byte("no key, so it goes"), r.env.Now().Millis()))
	r.write(-1, "b=uncommitted")
	r.must(r.roll())
	rule := r.rule()
	rule.Below = 2
	_, err := r.compact(rule)
	r.must(err)
	r.must(r.truncate(2))
	r.want("0-0[0:a=1] 1-1[]")
}

func TestDirtFollowsTheLags(t *testing.T) {
	r := newKeyedRig(t, 0)
	for range 3 {
		r.write(-1, "a=1")
		r.must(r.roll())
		r.env.Advance(time.Minute)
	}
	r.write(-1, "a=1")
	rule := r.rule()
	if dirt := r.Dirt(rule); dirt.Until != 3 || dirt.Share(100) != 100 || dirt.Overdue {
		t.Errorf("without lags: %+v", dirt)
	}
	rule.MinLag, rule.MaxLag = 90*time.Second, 170*time.Second
	if dirt := r.Dirt(rule); dirt.Until != 2 || !dirt.Overdue {
		t.Errorf("with lags: %+v", dirt)
	}
	_, err := r.compact(rule)
	r.must(err)
	r.want("0-0[] 1-1[1:a=1] 2-2[2:a=1] 3-3[3:a=1]")
}

func TestKeysBeyondTheBufferTakeSeveralPasses(t *testing.T) {
	r := newKeyedRig(t, 0)
	r.write(-1, "a=1 b=1 c=1 d=1 e=1")
	r.write(-1, "a=2 b=2 c=2 d=2 e=2")
	r.must(r.roll())
	rule := r.rule()
	rule.BufferBytes = 3 * bytesPerKey
	for _, want := range []record.Offset{3, 6, 9, 10} {
		if result, err := r.compact(rule); err != nil || result.To != want {
			t.Fatalf("got %+v, %v; want a pass up to %d", result, err, want)
		}
		r.disk.PowerCut(nil)
		r.must(r.open())
		r.verify()
	}
	r.want("0-4[] 5-9[5:a=2 6:b=2 7:c=2 8:d=2 9:e=2]")
}

func TestEndlessCommitsStayBounded(t *testing.T) {
	r := newKeyedRig(t, 2000)
	var early, late [3]int64 // the most bytes, files and replaced files still open
	for round := range 120 {
		for i := range 20 {
			r.write(1, fmt.Sprintf("k%d=%d", i%4, round))
			r.mark(1, i%3 > 0)
		}
		r.Producers().Commit(r.End())
		r.env.Advance(time.Minute)
		_, err := r.compact(r.rule())
		r.must(err)
		files, err := r.disk.Peek().List(orders.String())
		r.must(err)
		most := &late
		if round < 30 {
			most = &early
		}
		for i, figure := range []int64{r.disk.Used(), int64(len(files)), int64(len(r.retired))} {
			most[i] = max(most[i], figure)
		}
	}
	for i := range late {
		if late[i] > early[i]+early[i]/5 {
			t.Fatalf("bytes, files and open files grew from %v to %v", early, late)
		}
	}
	r.verify()
}

func TestCrashAtEveryStepOfACompaction(t *testing.T) {
	for steps, struck := 0, true; struck; steps++ {
		for kind := range 4 {
			r := newKeyedRig(t, 600)
			for i := range 24 {
				r.epoch = record.Epoch(i / 10)
				r.write(-1, fmt.Sprintf("k%d=%d j%d", i%5, i, i%2))
				r.write(1, fmt.Sprintf("j%d=%d", i%3, i))
				if r.mark(1, i%2 == 0); i%8 == 7 && i < 23 {
					r.clean()
					r.env.Advance(time.Second)
				}
			}
			r.must(r.sync())
			r.options.SegmentBytes = 2000
			r.Configure(r.options)
			left := steps
			r.disk.SetFault(func(op disk.Op, _ string) error {
				if op == disk.OpRead {
					return nil
				}
				if left--; left == -1 {
					r.env.Halt(errStruck)
					[]func(){r.disk.Crash, func() { r.disk.PowerCut(nil) }, func() { r.disk.PowerCut(rand.New(rand.NewPCG(uint64(steps), uint64(kind)))) }}[min(kind, 2)]()
				}
				return nil
			})
			r.Compact(r.rule(), func(Compacted, error) {})
			r.env.Settle()
			struck = left < 0
			r.disk.SetFault(nil)
			r.disk.Crash()
			r.must(r.open())
			r.wantSpan(0, 96)
			r.verify()
			r.write(-1, "end=1")
			r.clean()
		}
	}
}

func TestSliceOutlivesASwapForAWhile(t *testing.T) {
	r := newKeyedRig(t, 0)
	r.write(-1, "a=1")
	r.write(-1, "a=2")
	slice, err := r.read(from(0))
	r.must(err)
	r.clean()
	if data, err := slice.File.Bytes(slice.Pos, slice.Len); err != nil || !slices.Equal(data, slices.Concat(r.written...)) {
		t.Errorf("after the swap the slice gave other bytes, or %v", err)
	}
	r.env.Advance(retireDelay)
	r.env.Settle()
	if _, err := slice.File.Bytes(slice.Pos, slice.Len); err == nil {
		t.Error("the replaced file is still open")
	}
}

func TestDeleteBeforeInsideABatch(t *testing.T) {
	r := newRig(t, small, Options{SegmentBytes: 1})
	r.must(r.Append(makeBatch(0, 0, nil, 10, 11)))
	r.must(r.Append(makeBatch(2, 0, nil, 90, 12, 14, 13)))
	r.disk.SetCapacity(r.disk.Used())
	if err := r.await(func(done func(error)) { r.DeleteBefore(3, done) }); err != nil && !errors.Is(err, disk.ErrFull) || r.Start() < 2 {
		t.Fatalf("on a full disk the start came to %d: %v", r.Start(), err)
	}
	r.disk.SetCapacity(0)
	r.must(r.await(func(done func(error)) { r.DeleteBefore(3, done) }))
	r.disk.PowerCut(nil)
	r.must(r.open())
	r.wantSpan(3, 6)
	r.wantBases(2)
	for timestamp, want := range map[int64]record.Offset{0: 3, 13: 4, 15: -1, proto.MaxTimestamp: 4} {
		r.must(r.await(func(done func(error)) {
			r.OffsetForTime(timestamp, math.MaxInt64, func(hit Hit, err error) {
				if done(err); hit.Offset != want {
					t.Errorf("time %d gave offset %d, want %d", timestamp, hit.Offset, want)
				}
			})
		}))
	}
	r.must(r.truncate(4)) // which takes the batch that holds the start
	r.add(3)
	r.close()
	r.must(r.open())
	r.wantSpan(2, 5)
}

func TestNewerBoundsAreRefused(t *testing.T) {
	r := newRig(t, small, Options{})
	r.close()
	r.put("orders-0/bounds", []byte(`{"version":2}`))
	if err := r.open(); err == nil || !strings.Contains(err.Error(), "has version 2") {
		t.Error(err)
	}
}
