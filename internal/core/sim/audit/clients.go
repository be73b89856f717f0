package audit

import (
	"github.com/glasslog/glasslog/internal/core/group"
	"github.com/glasslog/glasslog/internal/core/proto"
	"github.com/glasslog/glasslog/internal/core/record"
	"github.com/glasslog/glasslog/internal/core/view"
)

// History is where producers' doings go.
func (a *Auditor) History() *History { return &a.history }

// whole returns a partition that has one history, or nil.
func (a *Auditor) whole(name proto.TopicPartition) *partition {
	if p := a.byName[name]; p != nil && !p.broken && !p.reborn && !p.gone {
		return p
	}
	return nil
}

// Whole reports whether a partition exists and has one history.
func (a *Auditor) Whole(name proto.TopicPartition) bool { return a.whole(name) != nil }

// Open reports whether a partition has a transaction with no committed marker, even if its records are deleted.
func (a *Auditor) Open(name proto.TopicPartition) bool {
	return a.Whole(name) && len(a.byName[name].open) > 0
}

// Reading is a record that a consumer has polled.
type Reading struct {
	record.Record
	Partition     proto.TopicPartition
	Reader        string
	OnlyCommitted bool
	// Expected is the offset from which it was to read on, or NoOffset.
	Expected record.Offset
}

// Read checks a record as it is polled.
func (a *Auditor) Read(r Reading) {
	if p := a.whole(r.Partition); p != nil {
		if v := p.checkRead(r); v != nil && !a.excuse(p, proto.NoNode) {
			a.report(v)
		}
	}
}

// CheckRead checks a record that was polled earlier, from a partition that is not compacted.
func (e Evidence) CheckRead(r Reading) *Violation {
	return (&partition{Log: *e.Log, name: e.Partition, deleted: e.Deleted}).checkRead(r)
}

func (p *partition) checkRead(r Reading) *Violation {
	switch e := p.at(r.Offset); {
	case e == nil || e.marker || !same(e.Record, r.Record):
		return violation(Read, "%s read %s at offset %d of %s, which is not committed there", r.Reader, label(r.Record), r.Offset, p.name)
	case r.OnlyCommitted && e.fate() != committed:
		return violation(Read, "%s read %s at offset %d of %s, whose transaction is %s", r.Reader, label(r.Record), r.Offset, p.name, e.fate())
	case r.Expected == record.NoOffset || r.Expected < p.deleted:
		return nil // it may have been reset
	case r.Offset < r.Expected:
		return violation(Read, "%s went back from offset %d of %s to %d", r.Reader, r.Expected, p.name, r.Offset)
	}
	for _, e := range p.entries[r.Expected:r.Offset] {
		removable := p.compacted && (e.Value == nil || p.latest[string(e.Key)] > e.Offset)
		if !e.marker && e.fate() != aborted && !removable {
			return violation(Skipped, "%s went from offset %d of %s to %d, past %s", r.Reader, r.Expected, p.name, r.Offset, label(e.Record))
		}
	}
	return nil
}

// Verify checks the histories of a cluster at rest, and its groups as their coordinators have them.
func (a *Auditor) Verify(groups []view.Group) {
	var evidence []Evidence
	coordinatorsWhole := true
	for _, p := range a.partitions {
		// A leader that had been deposed may have confirmed records before any replica differed.
		if a.whole(p.name) == p && !p.mayLose {
			evidence = append(evidence, Evidence{&p.Log, p.name, p.deleted, p.compacted})
		} else if !p.gone && !p.reborn || p.broken || p.mayLose {
			coordinatorsWhole = false // or a worker's input, which it may then read twice
			a.history.epochsReused = a.history.epochsReused || p.name.Topic == proto.TransactionsTopic
		}
	}
	a.report(a.history.Check(evidence, coordinatorsWhole))
	if coordinatorsWhole {
		a.checkOffsets(groups)
	}
}

func (a *Auditor) checkOffsets(groups []view.Group) {
	type bookmark struct {
		group     string
		partition proto.TopicPartition
	}
	replayed := map[bookmark]record.Offset{}
	for _, p := range a.partitions {
		if p.name.Topic != proto.OffsetsTopic {
			continue
		}
		for _, e := range p.entries {
			stored, err := group.Decode(e.Key, e.Value)
			if e.marker || e.fate() != committed || err != nil || !stored.IsOffset {
				continue
			}
			if key := (bookmark{stored.Group, stored.TopicPartition}); stored.Offset == nil {
				delete(replayed, key)
			} else {
				replayed[key] = stored.Offset.Offset
			}
		}
	}
	for _, g := range groups {
		for _, held := range g.Committed {
			if want, ok := replayed[bookmark{g.Name, held.TopicPartition}]; !ok || want != held.Offset {
				a.report(violation(Offsets, "the coordinator of %s has offset %d for %s, and its log says %d", g.Name, held.Offset, held.TopicPartition, want))
			}
		}
	}
}
