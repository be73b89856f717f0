package log

import (
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/glasslog/glasslog/internal/core/disk"
	"github.com/glasslog/glasslog/internal/core/producers"
	"github.com/glasslog/glasslog/internal/core/record"
)

const abortsName = "orders-0" + abortsFile

// write appends one record of a producer's.
func (r *rig) write(id record.ProducerID, sequence int32, transactional bool) record.Batch {
	r.t.Helper()
	batch := unitBatch(r.End(), 0, r.env.Now().Millis())
	batch.SetProducer(record.Producer{ID: id}, sequence, transactional)
	r.must(r.Append(batch))
	return batch
}

func (r *rig) mark(id record.ProducerID, commit bool) {
	r.t.Helper()
	batch := record.NewMarker(record.Producer{ID: id}, record.Marker{Commit: commit}, r.env.Now().Millis())
	batch.Stamp(r.End(), 0)
	r.must(r.Append(batch))
}

// abortMany writes transactions of one record, with every job run to its end.
func (r *rig) abortMany(count int) (all []producers.Aborted) {
	for range count {
		all = append(all, producers.Aborted{ProducerID: 1, First: r.End(), Last: r.End() + 1})
		r.write(1, 0, true)
		r.mark(1, false)
		r.env.Settle()
	}
	return all
}

func (r *rig) wantAborted(from, until record.Offset, want ...producers.Aborted) {
	r.t.Helper()
	r.must(r.await(func(done func(error)) {
		r.Aborted(from, until, func(got []producers.Aborted, err error) {
			if err == nil && !slices.Equal(got, want) {
				err = fmt.Errorf("aborted in [%d, %d): got %v, want %v", from, until, got, want)
			}
			done(err)
		})
	}))
}

func (r *rig) snapshotNames() (names []string) {
	entries, err := r.disk.Peek().List(orders.String())
	r.must(err)
	for _, entry := range entries {
		if strings.HasSuffix(entry.Name, snapshotSuffix) {
			names = append(names, "orders-0/"+entry.Name)
		}
	}
	return names
}

func TestHazardAbortIndex(t *testing.T) {
	for name, harm := range map[string]func(*rig){
		"nothing":        func(*rig) {},
		"lost":           func(r *rig) { r.must(r.disk.Mount().Remove(abortsName)) },
		"cut short":      func(r *rig) { r.put(abortsName, r.file(abortsName)[:abortPos(3)]) },
		"a flipped head": func(r *rig) { r.flip(abortsName, 1) },
		"a flipped bit":  func(r *rig) { r.flip(abortsName, int(abortPos(6))+3) },
		"bad snapshots": func(r *rig) {
			for _, name := range r.snapshotNames() {
				r.flip(name, 30)
			}
		},
	} {
		for _, restart := range []bool{false, true} {
			t.Run(fmt.Sprint(name, " restart=", restart), func(t *testing.T) {
				r := newRig(t, small, Options{SegmentBytes: 5 * unit})
				r.write(2, 0, true) // spans all the segments
				short := r.abortMany(20)
				long := producers.Aborted{ProducerID: 2, Last: r.End()}
				r.mark(2, false)
				r.abortMany(5)
				if harm(r); restart {
					r.disk.Crash()
					r.must(r.open())
				}
				r.wantAborted(12, 16, short[5], short[6], short[7], long)
				r.wantAborted(0, 1, long)

				r.must(r.truncate(15))
				r.mark(2, true)
				r.close()
				r.must(r.open())
				r.wantAborted(0, math.MaxInt64, short[:7]...)
			})
		}
	}
}

func TestTruncationDropsLaterSnapshots(t *testing.T) {
	r := newRig(t, small, Options{})
	kept, lost := r.write(1, 0, false), r.write(1, 1, false)
	r.close()
	r.must(r.open())
	r.must(r.truncate(1))
	r.add(1) // The log is as long as the old snapshot says again.
	r.must(r.sync())
	r.disk.Crash()
	r.must(r.open())
	_, hasKept := r.Producers().Duplicate(kept)
	if _, hasLost := r.Producers().Duplicate(lost); !hasKept || hasLost {
		t.Errorf("the state is %+v", r.Producers().Describe())
	}
}

func TestProducersOutliveRetentionButNotAReset(t *testing.T) {
	for _, full := range []bool{false, true} {
		r := newRig(t, lazy, Options{})
		batch := r.write(1, 7, false)
		if r.add(10); full {
			r.disk.SetCapacity(r.disk.Used())
		}
		// The power goes before the recovery point that the roll asked for.
		r.DeleteExpired(Retention{Age: -1, Bytes: 0, Below: r.End()}, func(Deleted, error) { r.env.Halt(errStruck) })
		r.env.Settle()
		r.disk.PowerCut(nil)
		r.must(r.open())
		if _, ok := r.Producers().Duplicate(batch); !ok || r.Start() != 11 {
			t.Fatalf("full=%t: the log starts at %d with %+v", full, r.Start(), r.Producers().Describe())
		}
		r.must(r.await(func(done func(error)) { r.Reset(11, done) }))
		if r.Producers().Knows(1) {
			t.Error("a producer outlived a reset")
		}
	}
}

func TestOpeningReplaysOnlyWhatFollowsThePoint(t *testing.T) {
	r := newRig(t, small, Options{})
	r.abortMany(100)
	r.close()
	reads := r.count(disk.OpRead, firstSegment)
	if r.must(r.open()); *reads != 0 || !r.Producers().Knows(1) {
		t.Errorf("%d reads of the segment gave %+v", *reads, r.Producers().Describe())
	}
	if names := r.snapshotNames(); len(names) != 2 || len(r.aborts.unsaved) != 0 {
		t.Errorf("%d aborts are in memory, and the snapshots are %v", len(r.aborts.unsaved), names)
	}
}

func TestRetentionShortensTheAbortIndex(t *testing.T) {
	r := newRig(t, small, Options{SegmentBytes: 5 * unit})
	all := r.abortMany(50)
	r.expire(Retention{Age: -1, Bytes: 10 * unit, Below: r.End()})
	all = slices.DeleteFunc(all, func(a producers.Aborted) bool { return a.Last < r.Start() })
	if size := int64(len(r.file(abortsName))); size != abortPos(len(all)) {
		t.Errorf("the index has %d bytes for %d aborts", size, len(all))
	}
	r.wantAborted(r.Start(), r.End(), all...)
}

func TestForgottenMarkersStayForgotten(t *testing.T) {
	r := newRig(t, lazy, Options{SegmentBytes: 4 * unit})
	all := r.abortMany(3)
	r.add(4)
	r.must(r.await(func(done func(error)) {
		r.enqueue(func(finish func()) {
			r.forgetMarkers([]record.Offset{1, 5}, func(err error) { finish(); done(err) })
		})
	}))
	r.wantAborted(0, 10, all[1])
	r.disk.PowerCut(nil)
	r.must(r.open())
	r.wantAborted(0, 10, all[1])
}

func TestANewerSnapshotVersionIsRefused(t *testing.T) {
	r := newRig(t, small, Options{})
	r.add(1)
	r.close()
	name := r.snapshotNames()[0]
	data := r.file(name)
	data[7]++
	end := len(data) - crc32.Size
	r.put(name, binary.BigEndian.AppendUint32(data[:end], crc32.Checksum(data[:end], castagnoli)))
	if err := r.open(); err == nil || !strings.Contains(err.Error(), "has version 2") {
		t.Errorf("got %v", err)
	}
}

// The model's part: producers write, their files are harmed, and all must equal a replay.

// byProducer turns some batches into those of a few producers, and some into their markers.
func (m *model) byProducer(batch record.Batch) record.Batch {
	p := record.Producer{ID: record.ProducerID(m.random.IntN(4)), Epoch: record.ProducerEpoch(m.epoch / 8)}
	switch m.random.IntN(4) {
	case 0:
		marker := record.NewMarker(p, record.Marker{Commit: m.random.IntN(3) == 0, CoordinatorEpoch: m.epoch}, batch.MaxTimestamp())
		marker.Stamp(batch.BaseOffset(), batch.LeaderEpoch())
		return marker
	case 1, 2:
		batch.SetProducer(p, m.random.Int32(), p.ID > 0)
	}
	return batch
}

// harmDerived damages a snapshot or the abort index, when no job is using them.
func (m *model) harmDerived() {
	m.env.Settle()
	if m.env.Halted != nil || m.faulty {
		return
	}
	m.disk.SetFault(nil)
	st := store{fs: m.disk.Mount(), dir: orders.String()}
	name := abortsName
	if offsets, _ := st.listSnapshots(); len(offsets) > 0 && m.random.IntN(2) == 0 {
		name = st.snapshotName(offsets[m.random.IntN(len(offsets))])
	}
	data, _ := disk.ReadFile(st.fs, name)
	if len(data) == 0 || m.random.IntN(3) == 0 {
		m.ok("remove a file", st.fs.Remove(name))
		return
	}
	data[m.random.IntN(len(data))] ^= 4
	m.ok("damage a file", unlessFull(disk.WriteFile(st.fs, name, data)))
}

func picture(s *producers.State, from, end record.Offset) []any {
	all := []any{s.Describe(), s.LastBatches()}
	for watermark := max(end-30, from); watermark <= end; watermark++ {
		all = append(all, s.LastStable(watermark))
	}
	return all
}

// checkProducers wants a replay of the log, and of any run of deleted batches that leads up to it.
func (m *model) checkProducers() {
	if m.err != nil || m.log.failure != nil || m.env.Halted != nil {
		return
	}
	base, end := m.log.segments[0].base, m.log.End()
	got := picture(m.log.Producers(), base, end)
	deleted := slices.IndexFunc(m.batches, func(b record.Batch) bool { return b.BaseOffset() >= base })
	if deleted < 0 {
		deleted = len(m.batches)
	}
	for first := range deleted + 1 {
		var replayed producers.State
		for _, b := range m.batches[first:] {
			replayed.Apply(b, 0)
		}
		if reflect.DeepEqual(got, picture(&replayed, base, end)) {
			return
		}
	}
	m.failf("no replay gives the producers %v", got)
}

// lookUpAborted wants a transactional batch to be covered if, and only if, its marker aborts.
func (m *model) lookUpAborted() {
	from, until := m.offset(), max(m.offset(), m.offset())
	batches := slices.Clone(m.batches)
	answered := m.judge("abort lookup")
	m.log.Aborted(from, until, func(got []producers.Aborted, err error) {
		if errors.Is(err, disk.ErrFull) {
			m.failf("abort lookup: %w", err)
		}
		if !answered(err) {
			return
		}
		for i, b := range batches {
			if b.Control() || !b.Transactional() || b.Count() == 0 || b.BaseOffset() < from || b.BaseOffset() >= until {
				continue
			}
			end := slices.IndexFunc(batches[i:], func(o record.Batch) bool { return o.Control() && o.Producer().ID == b.Producer().ID })
			if end < 0 {
				continue // It may have ended since the lookup began.
			}
			marker, _ := batches[i+end].Marker()
			if slices.ContainsFunc(got, func(a producers.Aborted) bool {
				return a.ProducerID == b.Producer().ID && a.First <= b.BaseOffset() && b.BaseOffset() < a.Last
			}) == marker.Commit {
				m.failf("%v is wrong about offset %d, whose marker has commit=%t", got, b.BaseOffset(), marker.Commit)
			}
		}
	})
}
