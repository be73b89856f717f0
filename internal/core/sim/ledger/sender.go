package ledger

import (
	"github.com/glasslog/glasslog/internal/core/client"
	"github.com/glasslog/glasslog/internal/core/proto"
	"github.com/glasslog/glasslog/internal/core/record"
)

// sendBytes is the ledger's memory for one send: an entry, which may have to be unpacked, and at
// worst a packed range and mark of its own.
const sendBytes = 48

// Sender is the account of one client's sends.
type Sender struct {
	Sent, Acked, Failed, Unknown int64

	ledger        *Ledger
	inTransaction bool
	receipts      []receipt // of the open transaction
}

type receipt struct {
	id     ID
	tp     proto.TopicPartition
	offset record.Offset
}

// Sender begins the account of a client.
func (l *Ledger) Sender() *Sender { return &Sender{ledger: l} }

// Pending counts the sends that are still under way.
func (s *Sender) Pending() int64 { return s.Sent - s.Acked - s.Failed - s.Unknown }

// Send notes a send of a record, and returns the function that is to learn the outcome.
func (s *Sender) Send(i ID) func(client.Delivery) {
	s.countSent()
	return func(d client.Delivery) {
		switch {
		case !s.countOutcome(d.Outcome):
		case s.inTransaction:
			s.receipts = append(s.receipts, receipt{i, d.TopicPartition, d.Offset})
		default:
			s.ledger.confirm(i, d.TopicPartition, d.Offset)
		}
	}
}

// Begin opens a transaction, whose records are promised to nobody until it is committed.
func (s *Sender) Begin() { s.inTransaction = true }

// End notes what the client was told of its transaction.
func (s *Sender) End(committed bool) {
	for _, r := range s.receipts {
		if committed {
			s.ledger.confirm(r.id, r.tp, r.offset)
		}
	}
	s.inTransaction, s.receipts = false, nil
}

// Abandon gives up on what is under way, since the client has died.
func (s *Sender) Abandon() {
	n, all := s.Pending(), &s.ledger.histories
	s.Unknown += n
	all.Unknown += n
	all.Pending -= n
	s.End(false)
}

func (s *Sender) countSent() {
	s.Sent++
	s.ledger.histories.Sent++
	s.ledger.histories.Pending++
	s.ledger.bytes += sendBytes
}

func (s *Sender) countOutcome(outcome client.Outcome) (acked bool) {
	all := &s.ledger.histories
	all.Pending--
	switch outcome {
	case client.Acked:
		s.Acked++
		all.Acked++
	case client.Failed:
		s.Failed++
		all.Failed++
	case client.Unknown, client.Unconfirmed:
		s.Unknown++
		all.Unknown++
	}
	return outcome == client.Acked
}
