package config

import (
	"errors"
	"fmt"
	"time"

	"github.com/glasslog/glasslog/internal/core/proto"
)

// MaxIdempotentInFlight is how many of a producer's batches a partition remembers, and so how
// many may be unconfirmed at once.
const MaxIdempotentInFlight = 5

// Transactions is the settings of a transaction coordinator.
type Transactions struct {
	MaxTimeout           time.Duration
	TimeoutCheckInterval time.Duration
	IDExpiry             time.Duration
	IDCheckInterval      time.Duration
}

var transactionEntries = []Setting{
	{
		Name: "transaction.max.timeout.ms", Scope: readOnly, Type: Int, Unit: ms, Default: "900000", Min: 1,
		Help:   "The longest transaction.timeout.ms that a producer may ask for.",
		broker: func(b *Broker, v value) { b.Transactions.MaxTimeout = v.duration() },
	},
	{
		Name: "transaction.abort.timed.out.transaction.cleanup.interval.ms", Scope: readOnly, Type: Int, Unit: ms, Default: "10000", Min: 1,
		Help:   "How often a coordinator looks for transactions that have outlived their timeout.",
		broker: func(b *Broker, v value) { b.Transactions.TimeoutCheckInterval = v.duration() },
	},
	{
		Name: "transactional.id.expiration.ms", Scope: readOnly, Type: Int, Unit: ms, Default: "604800000", Min: 1,
		Help:   "How long a coordinator remembers a transactional id that has no open transaction.",
		broker: func(b *Broker, v value) { b.Transactions.IDExpiry = v.duration() },
	},
	{
		Name: "transaction.remove.expired.transaction.cleanup.interval.ms", Scope: readOnly, Type: Int, Unit: ms, Default: "3600000", Min: 1,
		Help:   "How often a coordinator looks for expired transactional ids.",
		broker: func(b *Broker, v value) { b.Transactions.IDCheckInterval = v.duration() },
	},

	{
		Name: "enable.idempotence", Scope: ProducerScope, Type: Boolean, Default: "true",
		Help:     "Number the batches, so that a retry neither repeats nor reorders records. Unless it is set, acks 0 or 1 or retries=0 switches it off.",
		producer: func(p *Producer, v value) { p.Idempotent = v.bool() },
	},
	{
		Name: "transactional.id", Scope: ProducerScope, Type: String,
		Help:     "Write in transactions under this name, and fence any earlier producer that has it.",
		producer: func(p *Producer, v value) { p.TransactionalID = v.text },
	},
	{
		Name: "transaction.timeout.ms", Scope: ProducerScope, Type: Int, Unit: ms, Default: "60000", Min: 1,
		Help:     "How long a transaction may stay open before its coordinator aborts it and fences the producer.",
		producer: func(p *Producer, v value) { p.TransactionTimeout = v.duration() },
	},
}

// settleIdempotence applies the rules by which other settings switch idempotence off.
func (p *Producer) settleIdempotence(given Values) error {
	_, chosen := given["enable.idempotence"]
	_, transactional := given["transactional.id"]
	switch {
	case !p.Idempotent:
	case chosen && p.Retries == 0:
		return errors.New("Must set retries to non-zero when using the idempotent producer.")
	case chosen && p.Acks != proto.AcksAll:
		return errors.New("Must set acks to all in order to use the idempotent producer. Otherwise we cannot guarantee idempotence.")
	case p.MaxInFlight > MaxIdempotentInFlight:
		return fmt.Errorf("To use the idempotent producer, max.in.flight.requests.per.connection must be set to at most %d. Current value is %d.",
			MaxIdempotentInFlight, p.MaxInFlight)
	case p.Retries == 0 || p.Acks != proto.AcksAll:
		p.Idempotent = false
	}
	switch {
	case transactional && p.TransactionalID == "":
		return errors.New("Invalid value for configuration transactional.id: String must be non-empty")
	case transactional && !p.Idempotent:
		return errors.New("Cannot set a transactional.id without also enabling idempotence.")
	}
	return nil
}
