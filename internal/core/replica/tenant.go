package replica

import (
	"slices"

	"github.com/glasslog/glasslog/internal/core/log"
	"github.com/glasslog/glasslog/internal/core/proto"
	"github.com/glasslog/glasslog/internal/core/record"
)

// Tenant is state that is derived from a partition's log for one epoch as leader.
type Tenant interface {
	// Appended is told of each batch as it enters the log. It must not append.
	Appended(record.Batch)
	// Resigned is the last call.
	Resigned()
}

// Host has admit called whenever this broker begins to lead a partition of topic.
// admit must not append before it returns.
func (s *Set) Host(topic string, admit func(*Replica) Tenant) { s.tenants[topic] = admit }

// Name is the replica's partition.
func (r *Replica) Name() proto.TopicPartition { return r.name }

// ReadAll finds a leader's batches from an offset on, committed or not, for its tenant to
// load. The slice is empty at the log's end. done may run before ReadAll returns.
func (r *Replica) ReadAll(from record.Offset, maxBytes int, done func(log.Slice, error)) {
	from = max(from, r.log.Start())
	if from >= r.log.End() {
		done(log.Slice{Next: from}, nil)
		return
	}
	r.log.Read(log.Range{From: from, Until: r.log.End(), MaxBytes: maxBytes, AtLeastOne: true}, done)
}

// End is the offset that the next record will get.
func (r *Replica) End() record.Offset { return r.log.End() }

// AwaitCommit calls done once all that a leader's log now holds is committed, possibly
// before it returns. If it has to wait it returns the Write.
func (r *Replica) AwaitCommit(done func(proto.ProduceResult)) *Write {
	write := &Write{replica: r, base: r.log.End(), end: r.log.End(), done: done}
	if write.end <= r.highWatermark {
		write.finish(proto.Status{})
		return nil
	}
	if l := r.leading; len(l.waiting) == cap(l.waiting) {
		// While the watermark stands still, nothing else clears away the waits that timed out.
		l.waiting = slices.DeleteFunc(l.waiting, func(w *Write) bool { return w.done == nil })
		l.waiting = slices.Grow(l.waiting, len(l.waiting))
	}
	r.leading.waiting = append(r.leading.waiting, write)
	return write
}
