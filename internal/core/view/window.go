package view

import (
	"github.com/glasslog/glasslog/internal/core/proto"
	"github.com/glasslog/glasslog/internal/core/record"
)

// Tail, as a chosen partition's offset, follows its log end.
const Tail record.Offset = -1

// Window says which records a picture includes: Records offsets of each partition, which are
// the last below the highest log end of its replicas unless it is chosen with an offset.
type Window struct {
	Records int
	// Chosen partitions always have their records included, from the given offset or Tail.
	Chosen []Position
	// Others, if above 0, is how many more partitions do: the first that have ever been
	// written to, internal ones aside.
	Others int
}

// RecordRef names a stored record. All its replicated copies have the same one.
type RecordRef struct {
	proto.TopicPartition
	Offset record.Offset
	Epoch  record.Epoch
	ID     string // the Record's
}

// Matches reports whether a record of a partition is a copy of this one: on another replica, or
// stored again at another offset.
func (ref RecordRef) Matches(tp proto.TopicPartition, r Record) bool {
	if ref.ID != "" {
		return r.ID == ref.ID && tp.Topic == ref.Topic
	}
	return tp == ref.TopicPartition && r.Offset == ref.Offset && r.Epoch == ref.Epoch
}
