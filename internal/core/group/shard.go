package group

import (
	"cmp"
	"maps"

	"github.com/glasslog/glasslog/internal/core/config"
	"github.com/glasslog/glasslog/internal/core/host"
	"github.com/glasslog/glasslog/internal/core/journal"
	"github.com/glasslog/glasslog/internal/core/order"
	"github.com/glasslog/glasslog/internal/core/proto"
	"github.com/glasslog/glasslog/internal/core/record"
)

// shard is the groups of one partition, for one leader epoch. It is a journal.State.
type shard struct {
	coordinator *Coordinator
	journal     *journal.Journal
	env         host.Env
	settings    *config.Groups
	active      bool
	held        int

	groups map[string]*group
	// open lists where each producer's transaction has left offsets pending.
	open map[record.ProducerID][]offsetKey
	// topics counts the offsets held for each topic, so that a deletion is checked quickly.
	topics map[proto.UUID]int
	// removedUntil is the end of the last batch that removed a group.
	removedUntil record.Offset
	// erasedUntil is the end of the last batch that held a tombstone.
	erasedUntil record.Offset
	sweeper     alarm // set only while there are groups
}

type offsetKey struct {
	group     string
	partition proto.TopicPartition
}

func (c *Coordinator) newShard(j *journal.Journal) *shard {
	return &shard{
		coordinator: c, journal: j, env: c.set.Env, settings: &c.settings,
		groups: map[string]*group{}, open: map[record.ProducerID][]offsetKey{}, topics: map[proto.UUID]int{},
	}
}

// Apply implements journal.State.
func (s *shard) Apply(batch record.Batch) error {
	if batch.Control() {
		if marker, ok := batch.Marker(); ok {
			s.endTransaction(batch.Producer().ID, marker.Commit, batch.NextOffset())
		}
		return nil
	}
	for r, err := range batch.Records(s.coordinator.set.Codecs) {
		if err != nil {
			return err
		}
		entry, err := Decode(r.Key, r.Value)
		if err != nil {
			return err
		}
		s.applyEntry(entry, r.Offset, batch)
	}
	return nil
}

func (s *shard) applyEntry(entry Entry, at record.Offset, batch record.Batch) {
	g := s.groups[entry.Group]
	if g == nil {
		if entry.Offset == nil && entry.Membership == nil {
			return // compaction has removed what the tombstone deletes
		}
		g = s.addGroup(entry.Group)
	}
	if entry.Offset == nil && entry.Membership == nil {
		s.erasedUntil = batch.NextOffset()
	}
	g.writtenUntil = batch.NextOffset()
	switch {
	case entry.Offset != nil && batch.Transactional():
		g.addPending(entry.TopicPartition, stored{Offset: *entry.Offset, at: at, producer: batch.Producer().ID})
	case entry.Offset != nil:
		g.setOffset(entry.TopicPartition, stored{Offset: *entry.Offset, at: at, until: batch.NextOffset()})
	case entry.IsOffset:
		g.dropOffsets(entry.TopicPartition)
	case entry.Membership == nil:
		s.removeGroup(g)
	case !s.active: // or else the record was made from the group, which is already so
		g.restore(entry.Membership)
	}
}

// Activate implements journal.State.
func (s *shard) Activate() {
	s.active = true
	for _, g := range s.sorted() {
		g.resume()
	}
	s.planSweep()
	s.removeOrphans()
}

// Deactivate implements journal.State.
func (s *shard) Deactivate() {
	s.active = false
	s.sweeper.stop()
	for _, g := range s.sorted() {
		g.end(proto.NotCoordinator)
	}
	s.hold(-s.held)
}

func (s *shard) sorted() []*group {
	return order.Sorted(maps.Values(s.groups), func(a, b *group) int { return cmp.Compare(a.id, b.id) })
}

func (s *shard) addGroup(id string) *group {
	g := &group{shard: s, id: id, state: proto.GroupEmpty}
	s.groups[id] = g
	s.hold(groupOverhead + len(id))
	s.planSweep()
	return g
}

func (s *shard) removeGroup(g *group) {
	for _, partition := range g.partitions() {
		g.dropOffsets(partition)
	}
	g.end(proto.UnknownMemberID)
	delete(s.groups, g.id)
	s.hold(-groupOverhead - len(g.id))
	s.removedUntil = g.writtenUntil
}

// whenCommitted calls done once all that was written about a group is committed, so that an
// answer worked out now is safe to send. Other groups' writes seldom hold it up.
func (s *shard) whenCommitted(id string, done func(proto.Status)) {
	until := s.removedUntil
	if g := s.groups[id]; g != nil {
		until = max(until, g.writtenUntil)
	}
	if until <= s.journal.Replica().HighWatermark() {
		done(proto.Status{})
		return
	}
	s.journal.Committed(done)
}

// erase appends tombstones, in as many batches as they need, and reports whether all were
// applied. done is called later, with success once they are committed.
func (s *shard) erase(tombstones []record.Record, done func(proto.Status)) (applied bool) {
	if len(tombstones) == 0 {
		s.journal.Committed(done)
		return true
	}
	for {
		count := 0
		for size := 0; count < len(tombstones) && size < tombstoneBatchBytes; count++ {
			size += len(tombstones[count].Key)
		}
		batch := s.journal.Batch(tombstones[:count]...)
		if tombstones = tombstones[count:]; len(tombstones) == 0 {
			return s.journal.Append(batch, done) // which is committed only after those before it
		}
		applied := false
		if applied = s.journal.Append(batch, func(status proto.Status) {
			if !applied {
				done(status)
			}
		}); !applied {
			return false
		}
	}
}

func ignore(proto.Status) {}
