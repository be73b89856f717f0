// Package txn hands out producer ids and coordinates transactions, as Kafka does under
// transaction version 1.
//
// A transactional id's state is its latest record in __transaction_state. A request is decided
// against all that has been appended, and answered once that is committed. A transaction ends
// in three steps: the outcome is committed, each partition gets a marker, and the completion
// is appended. Whoever leads the id's partition next takes up the last two.
package txn

import (
	"cmp"
	"slices"
	"time"

	"github.com/glasslog/glasslog/internal/core/config"
	"github.com/glasslog/glasslog/internal/core/event"
	"github.com/glasslog/glasslog/internal/core/host"
	"github.com/glasslog/glasslog/internal/core/journal"
	"github.com/glasslog/glasslog/internal/core/kbin"
	"github.com/glasslog/glasslog/internal/core/proto"
	"github.com/glasslog/glasslog/internal/core/record"
	"github.com/glasslog/glasslog/internal/core/replica"
)

const (
	// maxStateBytes bounds, roughly, the memory of all the ids that one broker coordinates.
	maxStateBytes = 256 << 20
	// A request that finds the last transaction's markers under way waits for them, so that
	// its client need not back off.
	holdTime     = 500 * time.Millisecond
	maxHeldPerID = 8
)

// Options is what a coordinator needs of its broker.
type Options struct {
	Replicas *replica.Set
	Settings config.Transactions
	// MaxBytes, unless 0, lowers the limit on the memory of ids.
	MaxBytes int
	// Allocate gets a block of producer ids from the controller, however long that takes.
	Allocate func(done func(first record.ProducerID, count int32))
	// WriteLocally serves markers for the broker's own partitions. It calls done later.
	WriteLocally func(request *proto.WriteTxnMarkersRequest, done func(*proto.WriteTxnMarkersResponse, error))
}

// Coordinator is one broker's part. Its methods call done once, and may do so before they return.
type Coordinator struct {
	env      host.Env
	replicas *replica.Set
	settings config.Transactions
	shards   *journal.Shards[*shard]
	ids      idPool
	markers  courier

	bytes, maxBytes        int
	timeoutCheck, idsCheck host.Timer // nil until a shard is active
}

// New must be called before the replicas are given any metadata.
func New(options Options) *Coordinator {
	env := options.Replicas.Env
	c := &Coordinator{env: env, replicas: options.Replicas, settings: options.Settings}
	c.maxBytes = min(cmp.Or(options.MaxBytes, maxStateBytes), maxStateBytes)
	c.ids = idPool{env: env, allocate: options.Allocate}
	c.markers = courier{env: env, replicas: options.Replicas, local: options.WriteLocally, links: map[proto.NodeID]*host.Link{}}
	c.shards = journal.NewShards(options.Replicas, proto.TransactionsTopic, func(j *journal.Journal) *shard {
		return &shard{Coordinator: c, journal: j, slots: map[string]*slot{}}
	})
	return c
}

// Refresh is called whenever the metadata has changed, once the broker is registered.
func (c *Coordinator) Refresh() {
	c.ids.prefetch()
	c.markers.reroute()
}

// Close stops the coordinator's own work. The shards end with their replicas.
func (c *Coordinator) Close() {
	c.ids.release(noIDs)
	c.markers.close()
	if c.timeoutCheck != nil {
		c.timeoutCheck.Stop()
		c.idsCheck.Stop()
	}
}

// request is one question about a transactional id.
type request struct {
	id  string
	api *proto.API
	// decide is given the id's state, or nil. It may be called again.
	decide func(*State) verdict
	done   func(proto.Status)

	impatient bool       // is not to be held, or not any longer
	hold      host.Timer // set from when it is first held
}

// verdict is the answer to a request, and the change to make first.
type verdict struct {
	status proto.Status
	next   *State
	// cause is why next ends a transaction, if it does.
	cause event.DecisionCause
	// event is emitted once next is committed.
	event event.Event
	// needsID says that nothing can be decided without a producer id.
	needsID bool
}

func refusal(code proto.ErrorCode) verdict { return verdict{status: proto.Status{Code: code}} }

func (r *request) finish(status proto.Status) {
	if r.hold != nil {
		r.hold.Stop()
	}
	r.done(status)
}

func (c *Coordinator) serve(r *request) {
	if r.id == "" || len(r.id) > kbin.MaxString {
		r.finish(proto.InvalidRequest.Status("A transactional id must have 1 to %d bytes.", kbin.MaxString))
		return
	}
	s, status := c.shards.For(r.id)
	if status.Failed() {
		r.finish(status)
		return
	}
	var state *State
	if known := s.slots[r.id]; known != nil {
		state = known.state
	}
	switch v := r.decide(state); {
	case v.needsID:
		c.ids.await(func(status proto.Status) { c.resume(r, status) })
	case v.next == nil:
		s.answer(r, v.status)
	case c.bytes+v.next.bytes(r.id)-state.bytes(r.id) > max(c.bytes, c.maxBytes):
		r.finish(proto.PolicyViolation.Status("The transactional ids of broker %d take up the limit of %d MiB.", c.replicas.Self, c.maxBytes>>20))
	default:
		s.write(r.id, v.next, v.cause, func(status proto.Status) {
			switch {
			case status.Failed():
				r.finish(status)
			case v.status.Failed():
				c.serve(r) // the change only cleared the way
			default:
				if v.event != nil {
					c.env.Emit(v.event)
				}
				r.finish(status)
			}
		})
	}
}

func (c *Coordinator) resume(r *request, status proto.Status) {
	if status.Failed() {
		r.finish(status)
		return
	}
	c.serve(r)
}

// answer sends an answer that changes nothing, once what it rests on is committed.
func (s *shard) answer(r *request, answer proto.Status) {
	if answer.Code == proto.ConcurrentTransactions && s.hold(r) {
		return
	}
	s.journal.Committed(func(status proto.Status) {
		if status.Failed() {
			r.finish(status)
			return
		}
		if answer.Failed() && !answer.Code.Retriable() {
			s.env.Emit(event.TransactionRefused{TransactionalID: r.id, Request: r.api.Name, Code: answer.Code})
		}
		r.finish(answer)
	})
}

// hold keeps a request until its id's transaction is complete, and reports whether it does.
func (s *shard) hold(r *request) bool {
	slot := s.slots[r.id]
	if r.impatient || len(slot.held) >= maxHeldPerID {
		return false
	}
	slot.held = append(slot.held, r)
	if r.hold == nil {
		r.hold = s.env.After(holdTime, func() {
			r.impatient = true
			if at := slices.Index(slot.held, r); at >= 0 {
				slot.held = slices.Delete(slot.held, at, at+1)
				s.serve(r)
			}
		})
	}
	return true
}
