package log

import (
	"errors"
	"slices"
	"sort"

	"github.com/spaolacci/murmur3"

	"github.com/glasslog/glasslog/internal/core/producers"
	"github.com/glasslog/glasslog/internal/core/record"
)

// bytesPerKey is what an entry of the key map takes when the map is at its emptiest.
const bytesPerKey = 64

type keyHash [2]uint64

func hashKey(key []byte) keyHash {
	high, low := murmur3.Sum128(key)
	return keyHash{high, low}
}

// sieve decides what one compaction keeps. It is shown the dirty batches, to learn their
// keys, and then all batches from the log's first, in order.
type sieve struct {
	codecs     record.Codecs
	now        int64
	horizon    int64 // for the tombstones and markers that have none yet
	purgeBelow record.Offset

	// latest has the last offset of each key from from up to until, which falls if it fills.
	latest      map[keyHash]record.Offset
	maxKeys     int
	from, until record.Offset

	aborted     map[record.ProducerID][]producers.Aborted // by offset
	lastBatches map[record.ProducerID]record.Offset
	epochs      []record.EpochStart
	// unended has the producers with a batch since their last marker, which must then stay.
	unended map[record.ProducerID]bool

	markers               []record.Offset // removed from the group at hand
	removed, purged, held int64
}

func (s *sieve) noteAborted(all []producers.Aborted) {
	for _, a := range all {
		s.aborted[a.ProducerID] = append(s.aborted[a.ProducerID], a)
	}
}

func (s *sieve) isAborted(batch record.Batch) bool {
	if !batch.Transactional() || batch.Control() {
		return false
	}
	own := s.aborted[batch.Producer().ID]
	i := sort.Search(len(own), func(i int) bool { return own[i].Last > batch.BaseOffset() })
	return i < len(own) && own[i].First <= batch.LastOffset()
}

func (s *sieve) learn(batch record.Batch) error {
	if batch.Control() || s.isAborted(batch) {
		return nil
	}
	for r, err := range batch.Records(s.codecs) {
		if err != nil || r.Offset >= s.until {
			return err
		}
		if r.Key == nil || r.Offset < s.from {
			continue
		}
		hash := hashKey(r.Key)
		if len(s.latest) >= s.maxKeys {
			if _, known := s.latest[hash]; !known {
				s.until = r.Offset
				return nil
			}
		}
		s.latest[hash] = r.Offset
	}
	return nil
}

// sift returns what to store in a batch's place, which may be the batch itself or nil.
// A last batch is never nil, so that a reader always finds something up to a segment's end.
func (s *sieve) sift(batch record.Batch, last bool) (kept record.Batch, err error) {
	producer := batch.Producer().ID
	switch {
	case batch.BaseOffset() >= s.until:
		return batch, nil
	case batch.Count() == 0:
	case batch.Control():
		kept, err = s.siftMarker(batch)
	case s.isAborted(batch):
		s.unended[producer] = true
		s.removed += int64(batch.Count())
	default:
		if batch.Transactional() {
			s.unended[producer] = true
		}
		kept, err = s.siftRecords(batch)
	}
	if kept != nil || err != nil {
		return kept, err
	}
	if offset, remembered := s.lastBatches[producer]; remembered && offset == batch.LastOffset() {
		return batch.Emptied(), nil
	}
	// Epochs are read off the batches, here and by a follower that copies them. The batch that
	// ends the pass stays so that truncating what is uncommitted gives no offset out again.
	if last || batch.NextOffset() >= s.until || slices.Contains(s.epochs, record.EpochStart{Epoch: batch.LeaderEpoch(), Start: batch.BaseOffset()}) {
		return batch.Placeholder(), nil
	}
	return nil, nil
}

// expired reports whether a batch's tombstones or marker are past their horizon, and whether
// they may go.
func (s *sieve) expired(batch record.Batch) (due, allowed bool) {
	horizon, set := batch.DeleteHorizon()
	due = set && s.now >= horizon
	return due, due && batch.NextOffset() <= s.purgeBelow
}

// siftMarker starts a marker's clock in the first pass that meets none of its transaction.
func (s *sieve) siftMarker(batch record.Batch) (record.Batch, error) {
	if producer := batch.Producer().ID; s.unended[producer] {
		delete(s.unended, producer)
		return batch, nil
	}
	if _, set := batch.DeleteHorizon(); !set {
		return batch.Filter(func(record.Record) bool { return true }, s.horizon, s.codecs)
	}
	switch due, allowed := s.expired(batch); {
	case allowed:
		s.markers = append(s.markers, batch.BaseOffset())
		s.removed++
		s.purged++
		return nil, nil
	case due:
		s.held++
	}
	return batch, nil
}

// current reports whether no later record is known to replace r. As in Kafka one without a
// key goes: it dates from before the topic was compacted.
func (s *sieve) current(r record.Record) bool {
	return r.Offset >= s.until || r.Key != nil && s.latest[hashKey(r.Key)] <= r.Offset
}

func (s *sieve) siftRecords(batch record.Batch) (record.Batch, error) {
	due, purge := s.expired(batch)
	isTombstone := func(r record.Record) bool { return r.Value == nil && r.Offset < s.until }
	count, tombstones := 0, 0
	for r, err := range batch.Records(s.codecs) {
		if err != nil {
			return nil, err
		}
		if s.current(r) {
			if count++; isTombstone(r) {
				tombstones++
			}
		}
	}
	horizon := record.NoTimestamp
	switch _, set := batch.DeleteHorizon(); {
	case purge:
		count -= tombstones
		s.purged += int64(tombstones)
	case due:
		s.held += int64(tombstones)
	case !set && tombstones > 0 && batch.NextOffset() <= s.until:
		horizon = s.horizon
	}
	s.removed += int64(batch.Count() - count)
	switch {
	case count == 0:
		return nil, nil
	case count == batch.Count() && horizon == record.NoTimestamp:
		return batch, nil
	}
	keep := func(r record.Record) bool { return s.current(r) && (!purge || !isTombstone(r)) }
	kept, err := batch.Filter(keep, horizon, s.codecs)
	if errors.Is(err, record.ErrTooLarge) {
		return batch.Filter(keep, record.NoTimestamp, s.codecs) // which cannot grow
	}
	return kept, err
}
