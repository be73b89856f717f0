package broker

import (
	"time"

	"github.com/glasslog/glasslog/internal/core/host"
	"github.com/glasslog/glasslog/internal/core/proto"
)

// maxHold is far below the time for which a producer waits for an answer.
const maxHold = 5 * time.Second

// holdTransactions does not prolong a hold, so that one after another cannot starve a producer.
func (b *Broker) holdTransactions(call host.Call, request *proto.HoldTransactionsRequest) {
	span := time.Duration(request.Ms) * time.Millisecond
	if span <= 0 || span > maxHold {
		refuse(call, proto.InvalidRequest.Status("Transactions can be held for 1 to %d ms, not %d.", maxHold.Milliseconds(), request.Ms))
		return
	}
	if b.held == nil {
		b.held = []host.Call{}
		b.env.After(span, func() {
			held := b.held
			b.held = nil
			for _, call := range held {
				b.Handle(call)
			}
		})
	}
	call.Reply(&proto.HoldTransactionsResponse{})
}

// putOff keeps a call for the end of the hold, if there is one and the call could change a transaction.
func (b *Broker) putOff(call host.Call) bool {
	if _, asks := call.Request().(*proto.VerifyTxnRequest); asks || b.held == nil {
		return false
	}
	b.held = append(b.held, call)
	return true
}
