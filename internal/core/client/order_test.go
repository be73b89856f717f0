package client_test

import (
	"testing"
	"time"

	"github.com/glasslog/glasslog/internal/core/proto"
)

// The limit on requests in flight is per broker, so it alone would let the second batch go
// to the new leader while the first is still with the old one.
func TestOneInFlightKeepsOrderAcrossLeaders(t *testing.T) {
	f := newFake(t, 1)
	f.onProduce(func(_ int, call *fakeCall) {
		if call.broker == 1 {
			f.partition(0).elect(2)
			f.After(3*time.Second, func() { call.refuse(proto.NotLeaderOrFollower) })
		} else {
			call.serve()
		}
	})
	p := f.producer("batch.size=0 max.in.flight.requests.per.connection=1 metadata.max.age.ms=1000")
	f.send(p, "1")
	f.send(p, "2")
	f.Advance(5 * time.Second)
	equal(t, "log", f.partition(0).words(), "1 2")
}
