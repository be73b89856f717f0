package log

import (
	"bytes"
	"errors"
	"slices"

	"github.com/glasslog/glasslog/internal/core/disk"
	"github.com/glasslog/glasslog/internal/core/host/hosttest"
	"github.com/glasslog/glasslog/internal/core/proto"
	"github.com/glasslog/glasslog/internal/core/record"
)

// The model's checks: what the log must answer, worked out from a plain list of batches.

func (m *model) checkRecovered() {
	start, end := m.log.Start(), m.log.End()
	if start == m.resetTo && end == start {
		m.batches = nil
	} else if start < m.minStart || start > m.maxStart || end < m.cached {
		m.failf("recovered [%d, %d), want a start in [%d, %d] and an end of %d or more", start, end, m.minStart, m.maxStart, m.cached)
	}
	if m.log.Synced() != end {
		m.failf("recovered up to %d, but synced only %d", end, m.log.Synced())
	}
	m.batches = slices.DeleteFunc(m.batches, func(b record.Batch) bool { return b.NextOffset() > end })
	m.minStart, m.maxStart, m.cached, m.durable, m.resetTo = start, start, end, end, -1
	var stored []byte
	st := store{fs: m.disk.Peek(), dir: orders.String()}
	bases, _ := st.listSegments()
	for _, base := range bases {
		data, _ := disk.ReadFile(st.fs, st.segmentName(base))
		stored = append(stored, data...)
	}
	if written := slices.Concat(m.live()...); !bytes.Equal(stored, written) {
		m.failf("recovered %d bytes that differ from the %d written", len(stored), len(written))
	}
}

func (m *model) live() []record.Batch {
	return slices.DeleteFunc(slices.Clone(m.batches), func(b record.Batch) bool { return b.BaseOffset() < m.log.Start() })
}

func (m *model) checkFigures() {
	if m.err != nil {
		return
	}
	var epochs []record.EpochStart
	size, end := int64(0), m.log.Start()
	for _, b := range m.live() {
		if len(epochs) == 0 || epochs[len(epochs)-1].Epoch != b.LeaderEpoch() {
			epochs = append(epochs, record.EpochStart{Epoch: b.LeaderEpoch(), Start: b.BaseOffset()})
		}
		size, end = size+int64(len(b)), b.NextOffset()
	}
	if m.log.Size() != size || m.log.End() != end || m.log.Synced() > end || !slices.Equal(m.log.Epochs(), epochs) {
		m.failf("size %d, end %d, synced %d, epochs %v; want %d, %d, %v", m.log.Size(), m.log.End(), m.log.Synced(), m.log.Epochs(), size, end, epochs)
	}
	m.durable = m.log.Synced()
}

// judge returns what tells whether a lookup that starts now has an answer to compare.
func (m *model) judge(what string) func(error) bool {
	changes, start := m.changes, m.log.Start()
	m.owed++
	return func(err error) bool {
		m.owed--
		if errors.Is(err, ErrChanged) && (changes != m.changes || start != m.log.Start()) {
			return false
		}
		return m.ok(what, err)
	}
}

func (m *model) read() {
	r := Range{From: m.offset(), Until: max(m.offset(), m.offset()), MaxBytes: m.random.IntN(1200), AtLeastOne: m.random.IntN(2) == 0}
	bases, _ := store{fs: m.disk.Peek(), dir: orders.String()}.listSegments()
	var want []byte
	next := r.From
	for _, b := range m.live() {
		if b.NextOffset() <= r.From || r.From >= r.Until {
			continue
		}
		tooLarge := len(want)+len(b) > r.MaxBytes && (want != nil || !r.AtLeastOne)
		if tooLarge || b.NextOffset() > r.Until || want != nil && slices.Contains(bases, next) {
			break
		}
		want, next = append(want, b...), b.NextOffset()
	}
	answered := m.judge("read")
	m.log.Read(r, func(s Slice, err error) {
		if !answered(err) {
			return
		}
		var got []byte
		if s.Len > 0 {
			got, err = s.File.Bytes(s.Pos, s.Len)
		}
		if m.ok("read a slice", err) && (!bytes.Equal(got, want) || s.Next != next) {
			m.failf("%+v gave %d bytes up to %d, want %d up to %d", r, len(got), s.Next, len(want), next)
		}
	})
}

func (m *model) lookUpTime() {
	timestamp, until, want := hosttest.Start.Millis()-1000+int64(m.offset())+20, m.offset(), noHit
	highest := m.random.IntN(4) == 0
	for _, b := range m.live() {
		for r, err := range b.Records(nil) {
			m.ok("parse a batch", err)
			if highest && b.NextOffset() <= until && r.Timestamp > want.Timestamp ||
				!highest && r.Offset < until && r.Timestamp >= timestamp && want == noHit {
				want = Hit{r.Offset, r.Timestamp, b.LeaderEpoch()}
			}
		}
	}
	if highest {
		timestamp = proto.MaxTimestamp
	}
	answered := m.judge("time lookup")
	m.log.OffsetForTime(timestamp, until, func(got Hit, err error) {
		if answered(err) && got != want {
			m.failf("time %d below %d gave %+v, want %+v", timestamp, until, got, want)
		}
	})
}
