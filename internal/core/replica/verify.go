package replica

import (
	"maps"
	"slices"

	"github.com/glasslog/glasslog/internal/core/host"
	"github.com/glasslog/glasslog/internal/core/producers"
	"github.com/glasslog/glasslog/internal/core/proto"
	"github.com/glasslog/glasslog/internal/core/record"
)

// maxApplicants bounds the batches and offset commits that one broker holds for verification.
const maxApplicants = 10_000

// gate holds one producer's writes, in order, while a leader asks their coordinator whether the
// transaction is open. A write that came after its transaction's marker would otherwise begin
// one that nobody will end, and the last stable offset would never move again.
type gate struct {
	queue    []applicant
	busy     bool            // the first in the queue is being asked about, or answered
	verified record.Producer // while it is answered with success

	// The lowest sequence tried in the highest epoch. An unknown producer may start anywhere,
	// but not beyond a batch that it is going to send again.
	epoch  record.ProducerEpoch
	lowest int32
	used   host.Time
}

type applicant struct {
	transaction proto.Transaction
	plain       bool // not transactional: it only keeps its place
	overtaken   bool // by a marker
	done        func(proto.Status)
}

// Verify calls done on a leader with whether t may write here: at once if it is open in this
// partition, and otherwise when its coordinator has answered. After success, an Append made
// inside done is let in. A coordinator that cannot be reached gives NETWORK_EXCEPTION.
func (r *Replica) Verify(t proto.Transaction, done func(proto.Status)) {
	switch {
	case r.leading == nil:
		done(proto.Status{Code: proto.NotLeaderOrFollower})
	case r.mayPass(t.Producer, true):
		done(proto.Status{})
	default:
		r.hold(applicant{transaction: t, done: done}, record.NoSequence)
	}
}

func (r *Replica) isOpen(p record.Producer) bool {
	return r.log.Producers().TransactionStart(p) != record.NoOffset
}

func (r *Replica) mayPass(p record.Producer, transactional bool) bool {
	g := r.leading.gates[p.ID]
	return (g == nil || len(g.queue) == 0) && (!transactional || r.isOpen(p))
}

func (r *Replica) hold(a applicant, sequence int32) {
	l, producer, now := r.leading, a.transaction.Producer, r.set.Env.Now()
	g := l.gates[producer.ID]
	if g == nil {
		if len(l.gates) >= producers.Max {
			l.dropGates(now)
		}
		if l.gates == nil {
			l.gates = map[record.ProducerID]*gate{}
		}
		g = &gate{verified: record.NoProducer, epoch: record.NoProducer.Epoch}
		l.gates[producer.ID] = g
	}
	g.used = now
	if sequence != record.NoSequence && (producer.Epoch > g.epoch || producer.Epoch == g.epoch && sequence < g.lowest) {
		g.epoch, g.lowest = producer.Epoch, sequence
	}
	if r.set.applicants >= maxApplicants {
		a.done(proto.CoordinatorNotAvailable.Status("%d writes are already waiting for their coordinators.", maxApplicants))
		return
	}
	r.set.applicants++
	if g.queue = append(g.queue, a); !g.busy {
		r.serveGate(producer.ID, g)
	}
}

// serveGate answers from the front of the queue until it has to ask a coordinator.
func (r *Replica) serveGate(id record.ProducerID, g *gate) {
	g.busy = true
	for len(g.queue) > 0 {
		switch a := g.queue[0]; {
		case a.plain || !a.overtaken && r.isOpen(a.transaction.Producer):
			r.answer(g, proto.Status{})
		case a.overtaken:
			r.answer(g, r.tooLate(a.transaction.Producer))
		default:
			r.set.VerifyTxn(&proto.VerifyTxnRequest{Transaction: a.transaction, TopicPartition: r.name}, func(status proto.Status) {
				r.heard(g, a.transaction, status)
				r.serveGate(id, g)
			})
			return
		}
	}
	g.busy = false
	if l := r.leading; l != nil && l.gates[id] == g && r.log.Producers().Knows(id) {
		delete(l.gates, id)
	}
}

// heard acts on a coordinator's word. The queue is empty if the leader has resigned since.
func (r *Replica) heard(g *gate, t proto.Transaction, status proto.Status) {
	if status.Code == proto.ProducerFenced {
		status.Code = proto.InvalidProducerEpoch
	}
	if !status.Failed() && len(g.queue) > 0 && !g.queue[0].overtaken {
		g.verified = t.Producer
		r.answer(g, status)
		g.verified = record.NoProducer
	}
	// A failure also stands for those behind, but not for one that an answer sets off.
	for left := len(g.queue); status.Failed() && left > 0 && len(g.queue) > 0 && g.queue[0].transaction == t; left-- {
		r.answer(g, status)
	}
}

func (r *Replica) answer(g *gate, status proto.Status) {
	done := g.queue[0].done
	g.queue[0], g.queue = applicant{}, g.queue[1:]
	r.set.applicants--
	done(status)
}

func (r *Replica) tooLate(p record.Producer) proto.Status {
	if status := r.log.Producers().CheckEpoch(p); status.Failed() {
		return status
	}
	return proto.InvalidTxnState.Status("Producer %d has no transaction open in %s.", p.ID, r.name)
}

// checkOpening judges a batch that would begin a transaction in this partition.
func (r *Replica) checkOpening(batch record.Batch) proto.Status {
	p, sequence := batch.Producer(), batch.BaseSequence()
	switch g := r.leading.gates[p.ID]; {
	case g == nil || g.verified != p:
		return r.tooLate(p)
	case !r.log.Producers().Knows(p.ID) && p.Epoch == g.epoch && sequence > g.lowest:
		return proto.OutOfOrderSequenceNumber.Status("Producer %d sent sequence %d, and its batch with sequence %d has not been stored.",
			p.ID, sequence, g.lowest)
	}
	return proto.Status{}
}

// voidVerification follows a marker: whatever a coordinator said before it is out of date.
func (r *Replica) voidVerification(id record.ProducerID) {
	if g := r.leading.gates[id]; g != nil {
		g.verified = record.NoProducer
		for i := range g.queue {
			g.queue[i].overtaken = true
		}
	}
}

// dropGates forgets the producers that have nothing waiting, and last tried at or before cutoff.
func (l *leadership) dropGates(cutoff host.Time) {
	maps.DeleteFunc(l.gates, func(_ record.ProducerID, g *gate) bool { return !g.busy && g.used <= cutoff })
}

// closeGates fails all that waits for verification, as a leadership ends.
func (r *Replica) closeGates(l *leadership) {
	for _, id := range slices.Sorted(maps.Keys(l.gates)) {
		for g := l.gates[id]; len(g.queue) > 0; {
			r.answer(g, proto.Status{Code: proto.NotLeaderOrFollower})
		}
	}
}
