package audit

import (
	"bytes"
	"slices"

	"github.com/glasslog/glasslog/internal/core/proto"
	"github.com/glasslog/glasslog/internal/core/record"
	"github.com/glasslog/glasslog/internal/core/sim/logindex"
)

// holds checks that a replica's files have the committed records from one offset until another,
// but for those that compaction may remove.
func (a *Auditor) holds(p *partition, broker proto.NodeID, from, until record.Offset, rule Rule) *Violation {
	files := a.cluster.Files(broker, p.name)
	for _, want := range p.from(from) {
		if want.BaseOffset() >= until {
			break
		}
		if got := files.From(want.BaseOffset()); len(got) > 0 && bytes.Equal(got[0].Batch, want) {
			continue
		}
		for offset := max(from, want.BaseOffset()); offset < want.NextOffset(); offset++ {
			got, held := a.find(files, offset)
			switch {
			case held && !same(got, p.at(offset).Record):
				return violation(rule, "broker %d has %s at offset %d, where %s is committed", broker, label(got), offset, label(p.at(offset).Record))
			case !held && !p.compacted:
				return violation(rule, "broker %d lacks offset %d, which is committed", broker, offset)
			case !held:
				if reason := a.whyNeeded(p, files, p.at(offset)); reason != "" {
					return violation(Compaction, "broker %d lacks offset %d, %s", broker, offset, reason)
				}
			}
		}
	}
	return nil
}

// whyNeeded says why compaction must not have removed an entry from a replica, or returns "".
// If nothing that is needed is missing, every replica gives a reader the same keys and values.
func (a *Auditor) whyNeeded(p *partition, files *logindex.Index, e *entry) string {
	held := func(offset record.Offset) bool {
		_, found := a.find(files, offset)
		return found && offset >= files.Start()
	}
	switch {
	case e.marker && e.transaction != nil && slices.ContainsFunc(e.transaction.records, held):
		return "the marker of records that it still has"
	case e.marker || e.fate() == aborted:
		return ""
	case e.fate() == undecided:
		return "whose transaction is open"
	case p.latest[string(e.Key)] > e.Offset || e.Key == nil:
		return ""
	case e.Value != nil:
		return "the latest value of its key"
	}
	for _, older := range p.entries[:e.Offset] {
		if !older.marker && older.Value != nil && older.fate() == committed && bytes.Equal(older.Key, e.Key) && held(older.Offset) {
			return "the tombstone of a value that it still has"
		}
	}
	return ""
}

// find returns the record that a replica has at an offset.
func (a *Auditor) find(files *logindex.Index, offset record.Offset) (record.Record, bool) {
	if batches := files.From(offset); len(batches) > 0 && batches[0].BaseOffset() <= offset {
		for r, err := range batches[0].Records(a.codecs) {
			if err == nil && r.Offset == offset {
				return r, true
			}
		}
	}
	return record.Record{}, false
}
