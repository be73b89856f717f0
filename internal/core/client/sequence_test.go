package client_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/glasslog/glasslog/internal/core/client"
	"github.com/glasslog/glasslog/internal/core/event"
	"github.com/glasslog/glasslog/internal/core/proto"
	"github.com/glasslog/glasslog/internal/core/record"
)

const idempotent = "enable.idempotence=true batch.size=0 "

// judge applies a leader's rules for sequences. It returns false if the batch is to be appended.
func (p *fakePartition) judge(b record.Batch, result *proto.ProduceResult) bool {
	var recent []record.Batch
	for i := len(p.batches) - 1; i >= 0 && len(recent) < 5 && b.Producer() != record.NoProducer; i-- {
		if p.batches[i].Producer().ID == b.Producer().ID {
			recent = append(recent, p.batches[i])
		}
	}
	if len(recent) == 0 {
		return false
	}
	last := recent[0]
	same := slices.IndexFunc(recent, func(old record.Batch) bool {
		return old.Producer() == last.Producer() && old.BaseSequence() == b.BaseSequence() && old.Count() == b.Count()
	})
	switch epoch := b.Producer().Epoch; {
	case epoch < last.Producer().Epoch:
		result.Code = proto.InvalidProducerEpoch
	case epoch > last.Producer().Epoch && b.BaseSequence() == 0, epoch == last.Producer().Epoch && b.BaseSequence() == last.LastSequence()+1:
		return false
	case epoch == last.Producer().Epoch && same >= 0:
		result.BaseOffset = recent[same].BaseOffset()
	default:
		result.Code = proto.OutOfOrderSequenceNumber
	}
	return true
}

// sendEach sends the first word, and the others together once that is settled.
func (f *fake) sendEach(p *client.Producer, words string) string {
	var deliveries []*client.Delivery
	for i, word := range strings.Fields(words) {
		if deliveries = append(deliveries, f.send(p, word)); i == 0 {
			f.Advance(time.Second)
		}
	}
	f.Advance(100 * time.Second)
	var outcomes []string
	for _, d := range deliveries {
		outcomes = append(outcomes, d.Outcome.String())
	}
	return strings.Join(outcomes, " ")
}

func TestIdempotenceAfterOneFault(t *testing.T) {
	refuse := func(code proto.ErrorCode) func(*fakeCall) { return func(call *fakeCall) { call.refuse(code) } }
	storeAndHangUp := func(call *fakeCall) {
		call.carryOut()
		call.hangUp()
	}
	loseAll := func(call *fakeCall) { call.partition(0).batches = call.partition(0).batches[:1] }
	for name, c := range map[string]struct {
		faults        map[int]func(*fakeCall) // by request; the warm-up is the first
		log, outcomes string
		restarts      int
	}{
		"refused once":     {map[int]func(*fakeCall){2: refuse(proto.NotEnoughReplicas)}, "w 1 2 3", "acked acked acked acked", 0},
		"replies lost":     {map[int]func(*fakeCall){2: storeAndHangUp}, "w 1 2 3", "acked acked acked acked", 0},
		"refused for good": {map[int]func(*fakeCall){2: refuse(proto.InvalidRecord)}, "w 2 3", "acked failed acked acked", 1},
		"producer unknown": {map[int]func(*fakeCall){2: refuse(proto.UnknownProducerID)}, "w 1 2 3", "acked acked acked acked", 1},
		"a confirmed batch is lost": {map[int]func(*fakeCall){3: func(call *fakeCall) {
			loseAll(call)
			call.serve()
		}}, "w 2 3", "acked acked acked acked", 1},
		// Redpanda 21.10 answered so, and clients that went on under a new epoch stored the batch twice.
		"stored, then called out of order": {map[int]func(*fakeCall){
			4: func(call *fakeCall) {
				call.carryOut()
				call.refuse(proto.NotLeaderOrFollower)
			},
			5: refuse(proto.OutOfOrderSequenceNumber),
		}, "w 1 2 3", "acked acked acked unknown", 1},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFake(t, 1)
			f.onProduce(func(n int, call *fakeCall) {
				if fault := c.faults[n]; fault != nil {
					fault(call)
				} else {
					call.serve()
				}
			})
			p := f.producer(idempotent)
			equal(t, "outcomes", f.sendEach(p, "w 1 2 3"), c.outcomes)
			equal(t, "afterwards", f.sendEach(p, "z"), "acked")
			equal(t, "log", f.partition(0).words(), c.log+" z")
			equal(t, "restarts", len(events[event.SequencesRestarted](f)), c.restarts)
		})
	}
}

func TestFirstBatchIsNotOvertaken(t *testing.T) {
	f := newFake(t, 1)
	f.onProduce(func(n int, call *fakeCall) {
		if n == 1 {
			call.refuse(proto.NotEnoughReplicas)
		} else {
			call.serve()
		}
	})
	p := f.producer(idempotent)
	f.send(p, "1")
	f.send(p, "2")
	f.Advance(time.Second)
	equal(t, "log", f.partition(0).words(), "1 2")
}

func TestUnconfirmedBatchStaysAmongTheLastFive(t *testing.T) {
	f := newFake(t, 1)
	f.onProduce(func(n int, call *fakeCall) {
		if n == 2 {
			call.carryOut()
		} else {
			call.serve()
		}
	})
	equal(t, "outcomes", f.sendEach(f.producer(idempotent), "w 1 2 3 4 5 6 7"), strings.TrimSpace(strings.Repeat("acked ", 8)))
	equal(t, "log", f.partition(0).words(), "w 1 2 3 4 5 6 7")
}

func TestSequencesOutliveAnIdleTopicAndEpochsRunOut(t *testing.T) {
	f := newFake(t, 1)
	ids, produced := record.ProducerID(0), 0
	f.script = func(call *fakeCall) bool {
		switch call.request.(type) {
		case *proto.InitProducerIDRequest:
			ids++
			call.answer(&proto.InitProducerIDResponse{Producer: record.Producer{ID: ids, Epoch: math.MaxInt16}})
			return true
		case *proto.ProduceRequest:
			if produced++; produced == 3 {
				call.refuse(proto.InvalidRecord)
				return true
			}
		}
		return false
	}
	p := f.producer(idempotent)
	f.sendEach(p, "a")
	f.Advance(time.Hour)
	equal(t, "outcomes", f.sendEach(p, "b c d"), "acked failed acked")
	equal(t, "log", f.partition(0).words(), "a b d")
	equal(t, "last producer id", f.partition(0).batches[2].Producer().ID, 2)
}

// Whatever the brokers do, no record is stored twice or out of order, and each outcome is true.
func TestIdempotenceUnderFaults(t *testing.T) {
	for seed := range uint64(5) {
		f := newFake(t, 3)
		random := rand.New(rand.NewPCG(seed, 0))
		f.onProduce(func(_ int, call *fakeCall) { misbehave(random, call) })
		p := f.producer("enable.idempotence=true retries=4 batch.size=100 request.timeout.ms=200 delivery.timeout.ms=700 retry.backoff.ms=10 partitioner.class=round-robin")
		var deliveries []*client.Delivery
		for i := range 2000 {
			deliveries = append(deliveries, f.send(p, fmt.Sprint(i)))
			f.Advance(time.Duration(random.IntN(8)) * time.Millisecond)
		}
		p.Close(func() {})
		f.Advance(5 * time.Second)
		f.expectQuiet()

		stored := map[int]record.Offset{}
		for partition := range int32(3) {
			previous := -1
			for offset, word := range strings.Fields(f.partition(partition).words()) {
				n, _ := strconv.Atoi(word)
				if n <= previous {
					t.Fatalf("seed %d: record %d is stored after %d", seed, n, previous)
				}
				previous, stored[n] = n, record.Offset(offset)
			}
		}
		outcomes := map[client.Outcome]int{}
		for i, d := range deliveries {
			outcomes[d.Outcome]++
			if offset, found := stored[i]; d.Outcome == client.Acked && (!found || offset != d.Offset) || d.Outcome == client.Failed && found {
				t.Fatalf("seed %d, record %d: %+v is not true", seed, i, *d)
			}
		}
		if outcomes[0] > 0 || outcomes[client.Acked] < 500 || outcomes[client.Failed] == 0 || outcomes[client.Unknown] == 0 {
			t.Errorf("seed %d: outcomes %v", seed, outcomes)
		}
	}
}

func misbehave(random *rand.Rand, call *fakeCall) {
	switch random.IntN(40) {
	case 0, 1:
		call.refuse(proto.NotEnoughReplicas)
	case 2:
		call.refuse(proto.InvalidRecord)
	case 3:
		call.refuse(proto.MessageTooLarge)
	case 4:
		call.carryOut()
		call.refuse(proto.NotLeaderOrFollower)
	case 5:
		call.carryOut()
		call.hangUp()
	case 6:
		call.partition(random.Int32N(3)).elect(proto.NodeID(1 + random.IntN(3)))
	default:
		call.serve()
	}
}
