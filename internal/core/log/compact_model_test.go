package log

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/glasslog/glasslog/internal/codec"
	"github.com/glasslog/glasslog/internal/core/disk"
	"github.com/glasslog/glasslog/internal/core/host/hosttest"
	"github.com/glasslog/glasslog/internal/core/producers"
	"github.com/glasslog/glasslog/internal/core/record"
)

// keyedModel meets the model's faults with keys, transactions, compaction and deletion. Its
// batches are all that was written, and the log must give a reader the same table as they do.
type keyedModel struct {
	model
	watermark  record.Offset // no truncation goes below it
	compacting bool
	totals     *Compacted
}

func TestModelWithCompaction(t *testing.T) {
	var totals Compacted
	for seed := range *seeds / 2 {
		if err := runKeyedModel(seed, (*disk.Memory).Mount, &totals); err != nil {
			t.Fatalf("seed %d: %v", seed, err)
		}
	}
	if totals.Removed == 0 || totals.Purged == 0 || totals.Held == 0 {
		t.Errorf("the runs did too little: %+v", totals)
	}
}

func TestHazardDirectoryFsync(t *testing.T) {
	for seed := range uint64(5) {
		if err := runKeyedModel(seed, (*disk.Memory).Mount, new(Compacted)); err != nil {
			t.Fatalf("seed %d: %v", seed, err)
		}
		if runKeyedModel(seed, func(m *disk.Memory) disk.FS { return noDirSync{m.Mount()} }, new(Compacted)) != nil {
			return
		}
	}
	t.Fatal("nothing was lost on a disk that never syncs a directory")
}

func runKeyedModel(seed uint64, mount func(*disk.Memory) disk.FS, totals *Compacted) error {
	m := &keyedModel{model: model{random: rand.New(rand.NewPCG(seed, 1)), disk: disk.NewMemory(), mount: mount}, totals: totals}
	crash := func() { m.arm(func() error { m.strike(); return nil }) }
	var deck []func()
	for _, action := range []struct {
		weight int
		run    func()
	}{
		{70, m.write}, {70, m.step}, {12, m.compact}, {10, m.commit}, {3, m.verify}, {8, m.peek}, {2, m.cut}, {1, m.trim},
		{1, m.strike}, {2, crash}, {1, m.armError}, {1, m.close}, {1, m.disk.WriteBack}, {1, m.fillDisk},
	} {
		deck = append(deck, slices.Repeat([]func(){action.run}, action.weight)...)
	}
	m.recover()
	for i := 0; i < 700 && m.err == nil; i++ {
		deck[m.random.IntN(len(deck))]()
		if m.env.Halted == nil && !m.faulty {
			m.durable = m.log.Synced()
			continue
		}
		m.env.Settle()
		if m.faulty {
			m.cached = m.durable
		}
		m.strike()
		m.recover()
	}
	return m.err
}

func (m *keyedModel) recover() {
	for m.log, m.owed, m.faulty, m.compacting = nil, 0, false, false; m.log == nil && m.err == nil; {
		m.env = hosttest.New(m.random.Uint64())
		if m.disk.SetFault(nil); m.random.IntN(3) == 0 {
			m.arm(func() error { m.strike(); return nil })
		}
		m.await("open", func(done func(error)) {
			options := Options{SegmentBytes: 400 + m.random.Int64N(1500)}
			l := &Log{env: m.env, store: store{m.mount(m.disk), orders.String(), small}, codecs: codec.All, options: options}
			open(l, ordersID, func(l *Log, err error) { m.log = l; done(err) })
		})
	}
	if m.disk.SetFault(nil); m.err != nil {
		return
	}
	if m.log.End() < m.cached || m.log.Start() < m.minStart || m.log.Start() > m.maxStart {
		m.failf("recovered [%d, %d), want a start in [%d, %d] and an end of %d or more", m.log.Start(), m.log.End(), m.minStart, m.maxStart, m.cached)
	}
	entries, _ := m.disk.Peek().List(orders.String())
	for _, entry := range entries {
		if strings.HasSuffix(entry.Name, cleanedSuffix) || strings.HasSuffix(entry.Name, swapSuffix) {
			m.failf("recovery left %s", entry.Name)
		}
	}
	m.endsHere()
	m.verify()
}

func (m *keyedModel) endsHere() {
	end := m.log.End()
	m.batches = slices.DeleteFunc(m.batches, func(b record.Batch) bool { return b.NextOffset() > end })
	m.cached, m.durable, m.watermark = end, m.log.Synced(), min(m.watermark, end)
}

func (m *keyedModel) write() {
	if m.random.IntN(15) == 0 {
		m.epoch++
	}
	now, producer := m.env.Now().Millis(), record.Producer{ID: record.ProducerID(m.random.IntN(5) - 2)}
	var batch record.Batch
	if producer.ID >= 0 && m.random.IntN(2) == 0 {
		batch = record.NewMarker(producer, record.Marker{Commit: m.random.IntN(2) == 0}, now)
	} else {
		var builder record.Builder
		for i := range 1 + m.random.IntN(4) {
			r := record.Record{Timestamp: now - m.random.Int64N(50), Key: []byte{'a' + byte(m.random.IntN(16))}}
			if m.random.IntN(4) > 0 {
				r.Value, r.Headers = fmt.Append(nil, m.random.Uint32()), []record.Header{{Key: "h", Value: []byte{byte(i)}}}
			}
			builder.Add(r)
		}
		batch, _ = builder.Build([]record.Compression{record.None, record.None, record.Snappy}[m.random.IntN(3)], codec.All)
		if producer.ID >= 0 {
			batch.SetProducer(producer, int32(m.log.End()), true)
		}
	}
	batch.Stamp(m.log.End(), m.epoch)
	err := m.log.Append(batch)
	if err == nil || m.env.Halted != nil || m.log.failure != nil {
		m.batches = append(m.batches, batch)
	}
	if !errors.Is(err, disk.ErrFull) && m.ok("append", err) {
		m.cached = batch.NextOffset()
	}
}

func (m *keyedModel) commit() { m.watermark = m.log.End() }

func (m *keyedModel) compact() {
	if m.compacting {
		return
	}
	rule := Compaction{
		Below: m.log.Producers().LastStable(m.watermark), PurgeBelow: m.offset() + record.Offset(m.random.IntN(2))*m.log.End(),
		TombstoneRetention: time.Duration(m.random.IntN(8)/7) * time.Hour, BufferBytes: bytesPerKey * (3 + m.random.Int64N(30)),
	}
	m.compacting = true
	m.owed++
	m.log.Compact(rule, func(c Compacted, err error) {
		m.owed--
		if m.compacting = false; !errors.Is(err, ErrChanged) && !errors.Is(err, disk.ErrFull) && m.ok("compact", err) {
			m.totals.Removed, m.totals.Purged, m.totals.Held = m.totals.Removed+c.Removed, m.totals.Purged+c.Purged, m.totals.Held+c.Held
		}
	})
}

func (m *keyedModel) cut() {
	to := max(m.watermark, m.log.End()-record.Offset(m.random.IntN(30)))
	m.cached, m.durable = min(m.cached, m.watermark), min(m.durable, m.watermark)
	if m.await("truncate", func(done func(error)) { m.log.Truncate(to, done) }) {
		m.endsHere()
	}
}

func (m *keyedModel) trim() {
	to := min(m.offset(), m.log.Producers().LastStable(m.watermark))
	m.maxStart = max(m.maxStart, to)
	m.owed++
	m.log.DeleteBefore(to, func(err error) {
		if m.owed--; !errors.Is(err, disk.ErrFull) && m.ok("delete", err) {
			m.minStart = max(m.minStart, to)
		}
	})
}

// peek reads beside whatever is under way. Only a truncation, a deletion or Close may void that.
func (m *keyedModel) peek() {
	from, base, generation := m.offset(), m.log.segments[0].base, m.log.generation
	end := m.log.End()
	m.owed++
	m.log.Read(Range{From: from, Until: end, MaxBytes: 300, AtLeastOne: true}, func(s Slice, err error) {
		if m.owed--; base != m.log.segments[0].base || generation != m.log.generation || !m.ok("read", err) || max(from, m.log.Start()) >= end {
			return
		}
		if s.Len == 0 || s.Next <= from {
			if from >= m.log.bounds.Reach { // or all up to end may be gone
				m.failf("a read from %d of %d got nowhere", from, end)
			}
		} else if data, err := s.File.Bytes(s.Pos, s.Len); m.ok("read a slice", err) {
			m.ok("check a slice", record.CheckStored(data))
		}
	})
}

// reading is what a read_committed consumer learns from a log.
type reading struct {
	table   map[string]string
	records map[record.Offset]string
}

func readBatches(batches []record.Batch, aborted []producers.Aborted, from, until record.Offset) (reading, error) {
	got := reading{map[string]string{}, map[record.Offset]string{}}
	hidden := map[record.ProducerID]bool{}
	for _, b := range batches {
		for _, a := range aborted {
			if a.First <= b.LastOffset() {
				hidden[a.ProducerID] = true
			}
		}
		aborted = slices.DeleteFunc(slices.Clone(aborted), func(a producers.Aborted) bool { return a.First <= b.LastOffset() })
		if marker, ok := b.Marker(); ok && !marker.Commit {
			delete(hidden, b.Producer().ID)
		}
		for r, err := range b.Records(codec.All) {
			if err != nil {
				return got, err
			}
			got.records[r.Offset] = fmt.Sprint(r, b.LeaderEpoch(), b.Producer(), b.BaseOffset(), b.LastOffset(), b.Compression())
			if b.Control() || hidden[b.Producer().ID] || r.Offset < from || r.Offset >= until {
				continue
			}
			if got.table[string(r.Key)] = string(r.Value); r.Value == nil {
				delete(got.table, string(r.Key))
			}
		}
	}
	return got, nil
}

// outcomes replays what was written, for its aborts, its epochs and its last stable offset.
func outcomes(batches []record.Batch, end record.Offset) (aborted []producers.Aborted, epochs []record.EpochStart, stable record.Offset) {
	open := map[record.ProducerID]record.Offset{}
	for _, b := range batches {
		id := b.Producer().ID
		first, isOpen := open[id]
		if marker, ok := b.Marker(); ok {
			if delete(open, id); isOpen && !marker.Commit {
				aborted = append(aborted, producers.Aborted{ProducerID: id, First: first, Last: b.BaseOffset()})
			}
		} else if b.Transactional() && !isOpen {
			open[id] = b.BaseOffset()
		}
		epochs = noteEpoch(epochs, record.EpochStart{Epoch: b.LeaderEpoch(), Start: b.BaseOffset()})
	}
	return aborted, epochs, slices.Min(append(slices.Collect(maps.Values(open)), end))
}

func splitBatches(data []byte) (batches []record.Batch) {
	for len(data) > 0 {
		size := record.Batch(data).Size()
		batches, data = append(batches, data[:size]), data[size:]
	}
	return batches
}

// verify reads the whole log, once all that is under way has ended.
func (m *keyedModel) verify() {
	m.env.Settle()
	var data []byte
	var aborted []producers.Aborted
	for next := m.log.Start(); next < m.log.End(); {
		ok := m.await("read", func(done func(error)) {
			m.log.Read(from(next), func(s Slice, err error) {
				var part []byte
				if err == nil {
					part, err = s.File.Bytes(s.Pos, s.Len)
				}
				data, next = append(data, part...), s.Next
				done(err)
			})
		})
		if !ok {
			return
		}
	}
	if m.await("list aborts", func(done func(error)) {
		m.log.Aborted(m.log.Start(), math.MaxInt64, func(found []producers.Aborted, err error) { aborted = found; done(err) })
	}) && m.env.Halted == nil && !m.faulty {
		if err := sameAsWritten(m.log, m.batches, data, aborted); err != nil {
			m.failf("%w", err)
		}
	}
}

func sameAsWritten(l *Log, written []record.Batch, stored []byte, aborted []producers.Aborted) error {
	wantAborted, epochs, stable := outcomes(written, l.End())
	want, _ := readBatches(written, wantAborted, l.Start(), stable)
	got, err := readBatches(splitBatches(stored), aborted, l.Start(), stable)
	if err = errors.Join(err, record.CheckStored(stored)); err != nil {
		return err
	}
	if !maps.Equal(got.table, want.table) {
		return fmt.Errorf("the table is %v, want %v", got.table, want.table)
	}
	for offset := l.Start(); offset < l.End(); offset++ {
		if r, kept := got.records[offset]; r != want.records[offset] && (kept || offset >= l.bounds.Reach) {
			return fmt.Errorf("offset %d holds %q, want %q", offset, r, want.records[offset])
		}
	}
	if got := l.Producers().LastStable(l.End()); got != stable {
		return fmt.Errorf("the last stable offset is %d, want %d", got, stable)
	}
	for i := 1; i < len(epochs); i++ {
		if got := l.EpochEnd(epochs[i-1].Epoch); epochs[i].Start > l.Start() && got.EndOffset != epochs[i].Start {
			return fmt.Errorf("epoch %d ends at %d, want %d", epochs[i-1].Epoch, got.EndOffset, epochs[i].Start)
		}
	}
	return nil
}
