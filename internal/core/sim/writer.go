package sim

import (
	"bytes"
	"errors"
	"maps"

	"github.com/glasslog/glasslog/internal/core/client"
	"github.com/glasslog/glasslog/internal/core/config"
	"github.com/glasslog/glasslog/internal/core/host"
	"github.com/glasslog/glasslog/internal/core/proto"
	"github.com/glasslog/glasslog/internal/core/record"
	"github.com/glasslog/glasslog/internal/core/sim/audit"
	"github.com/glasslog/glasslog/internal/core/sim/ledger"
	"github.com/glasslog/glasslog/internal/core/sim/world"
)

// producerSettings names the producer after its client, unless the values say otherwise.
func producerSettings(given config.Values, name string, transactional bool) (*config.Producer, error) {
	values := config.Values{"client.id": name}
	if transactional {
		values["transactional.id"] = name
	} else if _, named := given["transactional.id"]; named {
		return nil, errors.New("transactional.id needs --txn")
	}
	maps.Copy(values, given)
	return config.NewProducer(values)
}

// writer is a client's producer for one life of its process. It keeps the client's accounts.
type writer struct {
	*client.Producer
	owner    *labClient
	env      host.Env
	settings *config.Producer

	number      int                // among the run's writers
	transaction *audit.Transaction // the latest, if any
	open        bool               // a transaction is
	value       []byte
	largest     int   // of its records
	charged     int64 // to the footprint
}

func newWriter(owner *labClient, env *world.Process, settings *config.Producer) *writer {
	env.OnBatch = func(s world.Shipment) { owner.cluster.witness.shipped(owner.machine.Name(), s) }
	owner.cluster.writers++
	producer := client.NewProducer(env, settings, owner.cluster.clientOptions())
	return &writer{Producer: producer, owner: owner, env: env, settings: settings, number: owner.cluster.writers}
}

func (w *writer) transactional() bool { return w.settings.TransactionalID != "" }

// prepare calls ready once the writer can send, which may be at once.
func (w *writer) prepare(ready func()) {
	if !w.transactional() {
		ready()
		return
	}
	persist(w.InitTransactions, func(err error) {
		if !w.haltOn(err) {
			ready()
		}
	})
}

// persist repeats a transactional call that has timed out, which is all that an application may do.
func persist(call func(func(error)), done func(error)) {
	call(func(err error) {
		if proto.StatusOf(err, proto.UnknownServerError).Code == proto.RequestTimedOut && !errors.Is(err, client.ErrMustAbort) {
			persist(call, done)
		} else {
			done(err)
		}
	})
}

// haltOn ends the process as an exception does that nobody catches, and reports whether there was one.
func (w *writer) haltOn(err error) bool {
	if err != nil && !errors.Is(err, client.ErrClosed) {
		w.env.Halt(err)
	}
	return err != nil
}

// tombstone is the size of a value that is null.
const tombstone = -1

// send sends a record whose value is its id, padded to size, and returns how large it is. It
// begins a transaction where one is needed. Done may be nil.
func (w *writer) send(id ledger.ID, out client.Outgoing, size int, done func(client.Outcome)) int {
	if w.transactional() && !w.open {
		w.open = true
		w.owner.sender.Begin()
		w.transaction = &audit.Transaction{}
		w.haltOn(w.BeginTransaction())
	}
	w.value = id.AppendLabel(w.value[:0])
	if size == tombstone {
		out.Headers = []record.Header{{Key: ledger.LabelHeader, Value: w.value}}
	} else {
		w.value = append(w.value, bytes.Repeat([]byte{'.'}, max(0, size-len(w.value)))...)
		out.Value = w.value
	}
	account, sent := w.owner.sender.Send(id), w.env.Now()
	witness := w.owner.cluster.witness
	witness.handed(id, w.owner)
	outcome := w.auditSend(id, out.Topic)
	w.Send(out, func(d client.Delivery) {
		outcome(d)
		if account(d); d.Outcome == client.Acked {
			w.owner.latency.add(w.env.Now().Sub(sent))
			witness.timed(w.env.Now().Sub(sent))
		} else {
			witness.gaveUp(id, w.owner, d.Outcome)
		}
		if done != nil {
			done(d.Outcome)
		}
	})
	size = len(out.Key) + len(w.value)
	w.largest = max(w.largest, size)
	w.owner.cluster.meter.spend(1, size)
	return size
}

// commit commits the open transaction, with a group's offsets if there are any. If that fails
// it aborts, and if that fails too the process halts.
func (w *writer) commit(offsets []proto.Commit, claim proto.Membership, done func(committed bool)) {
	w.transaction.CommitAsked = true
	ended := func(err error) {
		if err != nil {
			w.abort(err, done)
			return
		}
		w.open = false
		w.owner.sender.End(true)
		w.transaction.Committed = true
		w.owner.commits++
		done(true)
	}
	if len(offsets) == 0 {
		persist(w.CommitTransaction, ended)
		return
	}
	persist(func(sent func(error)) { w.SendOffsets(offsets, claim, sent) }, func(err error) {
		if err != nil {
			ended(err)
		} else {
			persist(w.CommitTransaction, ended)
		}
	})
}

// abort aborts the open transaction, because of cause if that is not nil.
func (w *writer) abort(cause error, done func(committed bool)) {
	w.owner.commitFailures += oneIf(cause != nil)
	persist(w.AbortTransaction, func(err error) {
		if err != nil && cause != nil {
			err = cause
		}
		if !w.haltOn(err) {
			w.open = false
			w.owner.sender.End(false)
			w.transaction.Aborted = true
			done(false)
		}
	})
}

// charge keeps the footprint up to date. A nil writer has none.
func (w *writer) charge() {
	if w != nil {
		held := w.owner.sender.Pending()*int64(pendingRecordBytes+w.largest) + int64(len(w.value))
		w.owner.cluster.footprint.bytes += held - w.charged
		w.charged = held
	}
}

// end gives up on what is under way, as the process ends.
func (w *writer) end() {
	if w != nil {
		w.owner.sender.Abandon()
		w.value = nil
		w.charge()
	}
}
