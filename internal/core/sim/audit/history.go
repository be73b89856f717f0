package audit

import (
	"bytes"
	"slices"
	"strconv"

	"github.com/glasslog/glasslog/internal/core/proto"
	"github.com/glasslog/glasslog/internal/core/record"
)

// History is what producers asked for and were told. It knows nothing of the simulator.
type History struct {
	writes       []*Write
	transactions []*Transaction
	// epochsReused says that the transactions' log has lost records with an excuse. A producer may
	// then get an earlier one's epoch, and have its writes taken for that one's retries.
	epochsReused bool
}

// Write is one send of a record.
type Write struct {
	// Label is the record's value up to any dot or, if that is null, its first header's.
	Label string
	Topic string
	// Producer names one life of one producer.
	Producer            int
	AcksAll, Idempotent bool
	Transaction         *Transaction // nil outside one

	Confirmed, Refused bool
	OutOfTurn          bool // given up on, as the leader did not accept its sequence number
	Partition          int32
	Offset             record.Offset // if confirmed
}

// Transaction is what a producer did with its writes.
type Transaction struct {
	CommitAsked        bool
	Committed, Aborted bool // as it was told

	writes []*Write
}

// Add notes a send. The caller fills in the outcome when there is one.
func (h *History) Add(w *Write) {
	h.writes = append(h.writes, w)
	if t := w.Transaction; t != nil {
		if len(t.writes) == 0 {
			h.transactions = append(h.transactions, t)
		}
		t.writes = append(t.writes, w)
	}
}

func (w *Write) partition() proto.TopicPartition {
	return proto.TopicPartition{Topic: w.Topic, Partition: w.Partition}
}

func label(r record.Record) string {
	if r.Value == nil && len(r.Headers) > 0 {
		return string(r.Headers[0].Value)
	}
	text, _, _ := bytes.Cut(r.Value, []byte{'.'})
	return string(text)
}

// Evidence is a partition's committed log, for a History to be checked against.
type Evidence struct {
	*Log
	Partition proto.TopicPartition
	// Deleted is how far the log has been deleted. A replica that was emptied has forgotten
	// the producers of those records, and may store a retry again.
	Deleted   record.Offset
	Compacted bool
}

// Check holds the history to the logs. It passes over partitions that are not among them and,
// unless their coordinators' logs are whole, over what depends on transactions.
func (h *History) Check(evidence []Evidence, coordinatorsWhole bool) *Violation {
	logs := map[proto.TopicPartition]*Log{}
	for _, e := range evidence {
		logs[e.Partition] = e.Log
	}
	if h.epochsReused {
		plain := History{writes: slices.DeleteFunc(slices.Clone(h.writes), func(w *Write) bool { return w.Transaction != nil })}
		return plain.Check(evidence, false)
	}
	if v := h.checkConfirmed(logs); v != nil {
		return v
	}
	if v := h.checkRetries(evidence, coordinatorsWhole); v != nil {
		return v
	}
	if v := h.checkCopies(evidence, coordinatorsWhole); v != nil || !coordinatorsWhole {
		return v
	}
	for _, t := range h.transactions {
		if v := t.check(logs); v != nil {
			return v
		}
	}
	return nil
}

func (h *History) checkConfirmed(logs map[proto.TopicPartition]*Log) *Violation {
	type lane struct {
		producer  int
		partition proto.TopicPartition
	}
	last := map[lane]*Write{}
	for _, w := range h.writes {
		log := logs[w.partition()]
		if !w.Confirmed || !w.AcksAll || log == nil {
			continue
		}
		if e := log.at(w.Offset); e == nil || label(e.Record) != w.Label {
			return violation(Confirmed, "%s was confirmed at offset %d of %s, and is not committed there", w.Label, w.Offset, w.partition())
		}
		l := lane{w.Producer, w.partition()}
		if before := last[l]; w.Idempotent && before != nil && before.Offset >= w.Offset && !log.hasBefore(before.Label, w.Offset) {
			return violation(Order, "%s was sent before %s, and lies after it in %s", before.Label, w.Label, w.partition())
		}
		last[l] = w
	}
	return nil
}

// hasBefore finds an earlier copy of a record. Whether there may be two is for checkCopies to say.
func (l *Log) hasBefore(name string, offset record.Offset) bool {
	return slices.ContainsFunc(l.entries[:offset], func(e entry) bool { return !e.marker && label(e.Record) == name })
}

// checkRetries finds a stored write whose retry the leader took for a gap. It passes over logs
// from which batches are gone, as a replica may then not know them.
func (h *History) checkRetries(evidence []Evidence, allWhole bool) *Violation {
	// A transaction's writes all fail with the error of one, which another partition may have earned.
	allWhole = allWhole && !slices.ContainsFunc(evidence, func(e Evidence) bool { return e.Deleted > 0 })
	outOfTurn := map[string]bool{}
	for _, w := range h.writes {
		_, sentBefore := outOfTurn[w.Label]
		outOfTurn[w.Label] = w.OutOfTurn && !sentBefore && (w.Transaction == nil || allWhole)
	}
	for _, e := range evidence {
		for i := 0; e.Deleted == 0 && !e.Compacted && i < len(e.entries); i++ {
			if stored := e.entries[i]; !stored.marker && outOfTurn[label(stored.Record)] {
				return violation(Retry, "%s is at offset %d of %s, and its retry was refused as out of order", label(stored.Record), stored.Offset, e.Partition)
			}
		}
	}
	return nil
}

// checkCopies counts each label's committed copies against the sends that could have stored one.
func (h *History) checkCopies(evidence []Evidence, coordinatorsWhole bool) *Violation {
	type allowance struct {
		copies    int
		unlimited bool
	}
	allowed := map[string]*allowance{}
	for _, w := range h.writes {
		a := allowed[w.Label]
		if a == nil {
			a = &allowance{}
			allowed[w.Label] = a
		}
		switch {
		case w.Refused:
		case !w.Idempotent || w.Transaction != nil && !coordinatorsWhole:
			a.unlimited = true
		case w.Transaction != nil:
			a.copies = 1 // a worker makes the same result on every attempt, and must commit it once
		default:
			a.copies++
		}
	}
	for _, e := range evidence {
		for _, stored := range e.entries[min(e.Deleted, e.End()):] {
			name := label(stored.Record)
			a := allowed[name]
			if a == nil || a.unlimited || stored.marker || stored.fate() != committed {
				continue
			}
			if a.copies--; a.copies >= 0 {
				continue
			}
			where := "offset " + strconv.FormatInt(int64(stored.Offset), 10) + " of " + e.Partition.String()
			if h.refused(name) {
				return violation(Refused, "%s was refused, and is committed at %s", name, where)
			}
			return violation(Duplicate, "%s is committed again at %s", name, where)
		}
	}
	return nil
}

func (h *History) refused(label string) bool {
	for _, w := range h.writes {
		if w.Label == label && !w.Refused {
			return false
		}
	}
	return true
}

func (t *Transaction) check(logs map[proto.TopicPartition]*Log) *Violation {
	want, because := undecided, ""
	switch {
	case t.Committed:
		want, because = committed, "its producer was told of a commit"
	case t.Aborted:
		want, because = aborted, "its producer was told of an abort"
	case !t.CommitAsked:
		want, because = aborted, "its producer never asked for a commit"
	}
	for _, w := range t.writes {
		log := logs[w.partition()]
		if !w.Confirmed || log == nil {
			continue
		}
		switch got := log.at(w.Offset).fate(); {
		case want == undecided:
			want, because = got, w.Label+" of the same transaction is "+string(got)
		case got != want:
			return violation(Atomicity, "%s at offset %d of %s is %s, but %s", w.Label, w.Offset, w.partition(), got, because)
		}
	}
	return nil
}
