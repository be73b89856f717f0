package audit

import (
	"bytes"
	"sort"

	"github.com/glasslog/glasslog/internal/core/record"
)

// Log is all that a partition has committed, whatever retention and compaction have removed since.
type Log struct {
	batches []record.Batch
	entries []entry // by offset
	open    map[record.ProducerID]*transaction
	latest  map[string]record.Offset // of each key, aborted and open records aside
}

// entry is a record or a marker.
type entry struct {
	record.Record
	marker      bool
	transaction *transaction // nil outside one
}

// transaction is one partition's part of a transaction.
type transaction struct {
	fate    fate
	records []record.Offset
}

type fate string

const (
	undecided fate = "open"
	committed fate = "committed"
	aborted   fate = "aborted"
)

// fate treats a record outside any transaction as committed.
func (e *entry) fate() fate {
	if e.transaction == nil {
		return committed
	}
	return e.transaction.fate
}

// End is the offset after the last batch.
func (l *Log) End() record.Offset { return record.Offset(len(l.entries)) }

// Append adds the batch that begins at End. It must be whole, not thinned by compaction.
func (l *Log) Append(batch record.Batch, codecs record.Codecs) *Violation {
	if batch.BaseOffset() != l.End() || batch.NextOffset() != l.End()+record.Offset(batch.Count()) {
		return violation(Agreement, "after offset %d come %d records in offsets %d to %d",
			l.End()-1, batch.Count(), batch.BaseOffset(), batch.LastOffset())
	}
	if l.open == nil {
		l.open, l.latest = map[record.ProducerID]*transaction{}, map[string]record.Offset{}
	}
	producer := batch.Producer().ID
	t := l.open[producer]
	if !batch.Transactional() {
		t = nil
	} else if t == nil {
		t = &transaction{fate: undecided}
		l.open[producer] = t
	}
	for r, err := range batch.Records(codecs) {
		if err != nil {
			return violation(Agreement, "the batch at offset %d cannot be read: %v", batch.BaseOffset(), err)
		}
		r.Key, r.Value = bytes.Clone(r.Key), bytes.Clone(r.Value) // a reader may reuse its buffer
		r.Headers = cloneHeaders(r.Headers)
		l.entries = append(l.entries, entry{r, batch.Control(), t})
		if t == nil {
			l.supersede(r.Offset)
		} else if !batch.Control() {
			t.records = append(t.records, r.Offset)
		}
	}
	if marker, ok := batch.Marker(); ok && t != nil {
		delete(l.open, producer)
		l.decide(t, marker.Commit)
	}
	l.batches = append(l.batches, batch)
	return nil
}

func cloneHeaders(headers []record.Header) (clones []record.Header) {
	for _, h := range headers {
		clones = append(clones, record.Header{Key: h.Key, Value: bytes.Clone(h.Value)})
	}
	return clones
}

func (l *Log) decide(t *transaction, commit bool) {
	if t.fate = aborted; commit {
		t.fate = committed
		for _, offset := range t.records {
			l.supersede(offset)
		}
	}
}

func (l *Log) supersede(offset record.Offset) {
	if key := l.entries[offset].Key; key != nil {
		l.latest[string(key)] = max(l.latest[string(key)], offset)
	}
}

// at returns the entry at an offset, or nil.
func (l *Log) at(offset record.Offset) *entry {
	if offset < 0 || offset >= l.End() {
		return nil
	}
	return &l.entries[offset]
}

// from returns the batches that reach beyond an offset.
func (l *Log) from(offset record.Offset) []record.Batch {
	return l.batches[sort.Search(len(l.batches), func(i int) bool { return l.batches[i].NextOffset() > offset }):]
}

func same(a, b record.Record) bool {
	return bytes.Equal(a.Key, b.Key) && bytes.Equal(a.Value, b.Value) && a.Timestamp == b.Timestamp
}
