package transport

import (
	"encoding/binary"
	"slices"
	"testing"
	"time"

	"github.com/glasslog/glasslog/internal/core/host"
	"github.com/glasslog/glasslog/internal/core/proto"
)

func large(bytes int) *proto.ProduceRequest {
	return &proto.ProduceRequest{Acks: proto.AcksAll, Partitions: []proto.ProducePartition{{Batch: make([]byte, bytes)}}}
}

func (r *rig) awaitHeld(bytes int64) {
	for r.server.held.Load() < bytes {
		r.expectService()
	}
}

func TestASlowCallerMakesWayInACrowdedNode(t *testing.T) {
	r := newRig(t, func(l *Limits) { l.NodeBytes, l.Patience = 4<<20, patience })
	slow := r.connect(hello)
	slow.write(append(binary.BigEndian.AppendUint32(nil, 3<<20), make([]byte, 2<<20)...))
	contains(t, receive(t, r.warnings), "closed a slow connection")
	p := r.connect(hello)
	p.send(1, large(3<<19))
	receive(t, r.calls).Reply(&proto.ProduceResponse{})
	if id := p.next().ID; id != 1 {
		t.Errorf("response %d", id)
	}
}

func TestAFullNodeMakesCallersWaitAndHurriesFetches(t *testing.T) {
	r := newRig(t, func(l *Limits) { l.NodeBytes, l.Patience = 1<<20, patience })
	r.connect(hello).send(1, large(600<<10))
	first := receive(t, r.calls)
	r.connect(hello).send(1, &proto.FetchRequest{MaxWaitMs: 60_000, Partitions: slices.Repeat([]proto.FetchPartition{{}}, 300)})
	fetch := receive(t, r.calls)
	if wait := fetch.Request().(*proto.FetchRequest).MaxWaitMs; wait != crowdedWaitMs {
		t.Errorf("the fetch may wait for %d ms", wait)
	}
	fetch.Hangup()
	r.connect(hello).send(2, large(450<<10))
	r.awaitHeld(850 << 10)
	r.expectService() // its call would not be next if the second request had got through
	first.Reply(&proto.ProduceResponse{})
	receive(t, r.calls).Hangup()
}

func TestOnlyAConnectionWithNothingUnderWayIsIdle(t *testing.T) {
	r := newRig(t, func(l *Limits) { l.Idle = time.Second })
	busy := r.connect(hello)
	busy.send(1, &proto.FetchRequest{})
	fetch := receive(t, r.calls)
	r.connect(hello).expectFarewell("idle for 1s")
	fetch.Reply(&proto.FetchResponse{})
	if id := busy.next().ID; id != 1 {
		t.Errorf("response %d", id)
	}
	busy.expectFarewell("idle for 1s")
}

func TestLargeCallersLeaveRoomForASmallerOne(t *testing.T) {
	r := newRig(t, func(l *Limits) { l.NodeBytes, l.Patience = 4<<20, 0 })
	var held []host.Call
	for refused := false; !refused; {
		r.connect(hello).send(1, large(1000<<10))
		select {
		case call := <-r.calls:
			held = append(held, call)
		case <-r.warnings:
			refused = true
		}
	}
	r.connect(hello).send(1, large(400<<10))
	for _, call := range append(held, receive(t, r.calls)) {
		call.Hangup()
	}
}
