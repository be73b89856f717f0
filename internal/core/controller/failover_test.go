package controller

import (
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/glasslog/glasslog/internal/core/event"
	"github.com/glasslog/glasslog/internal/core/proto"
)

func TestLosingTheLead(t *testing.T) {
	r := newRig(t, 1, 3, 1, "")
	r.wait(time.Second)
	old := r.active()
	redirected := await[*proto.ForwardResponse](r, r.send((old+1)%3, new(creation(sized("x", 1, 1)))))
	if redirected.Code != proto.NotController || *redirected.Active != r.peers[old] {
		t.Fatalf("a follower answered %+v", redirected)
	}
	poll := r.send(old, &proto.FetchMetadataRequest{After: r.controllers[old].Offset(), MaxWaitMs: 60_000})
	r.machines[old].Isolate()
	inFlight := r.send(old, new(creation(sized("a", 1, 1))))
	r.idle(100 * time.Millisecond)
	queued := r.send(old, new(creation(sized("b", 1, 1))))
	r.want(await[*proto.ForwardResponse](r, inFlight).Status, proto.RequestTimedOut)
	r.want(await[*proto.ForwardResponse](r, queued).Status, proto.NotController)
	r.want(await[*proto.FetchMetadataResponse](r, poll).Status, proto.NotController)
	r.awaitActive()
	if r.controllers[old].Ready() || len(eventsOf[event.TopicCreated](r)) != 0 {
		t.Fatalf("the isolated controller is ready, or announced %v", eventsOf[event.TopicCreated](r))
	}
	r.want(r.create(sized("c", 1, 1)).Status, proto.NoError)
	r.world.Heal()
	r.wait(5 * time.Second)
	if !r.agreed() || len(eventsOf[event.TopicCreated](r)) != 1 {
		t.Fatalf("after healing: agreed %v, events %v", r.agreed(), eventsOf[event.TopicCreated](r))
	}
}

func (r *rig) agreed() bool {
	return r.active() >= 0 && !slices.ContainsFunc(r.controllers, func(c *Controller) bool {
		return !c.Ready() || c.Offset() != r.controllers[r.active()].Offset() || !sameImage(c.Image(), r.image())
	})
}

// storm sends requests to three controllers that keep failing. It returns the run's hash.
func storm(t *testing.T, seed uint64, outcomes map[proto.ErrorCode]int) string {
	random := rand.New(rand.NewPCG(seed, 0))
	r := newRig(t, seed, 3, 3, safe+"metadata.log.max.record.bytes.between.snapshots=2000")
	var creations []*proto.Response
	var f follower
	for i := range 120 {
		to := r.active()
		if to < 0 || random.IntN(4) == 0 {
			to = random.IntN(3)
		}
		creations = append(creations, r.send(to, new(creation(sized(strconv.Itoa(i), 2, 3)))))
		id := proto.NodeID(1 + random.IntN(3))
		r.send(to, &proto.BrokerHeartbeatRequest{Broker: id, Epoch: r.brokers[id].epoch, Ready: true})
		fetch := r.send(to, &proto.FetchMetadataRequest{After: f.offset})
		r.idle(time.Duration(random.Int64N(int64(15 * time.Millisecond))))
		r.disturb(random)
		r.idle(time.Duration(random.Int64N(int64(2 * time.Second))))
		if response, ok := (*fetch).(*proto.FetchMetadataResponse); ok && !response.Failed() {
			f.take(t, response)
		}
	}
	r.world.Heal()
	for i, machine := range r.machines {
		if machine.Process() == nil {
			r.startController(i)
		}
	}
	if r.idle(30 * time.Second); !r.agreed() {
		t.Fatal("the controllers do not agree")
	}
	if f.take(t, ask[*proto.FetchMetadataResponse](r, &proto.FetchMetadataRequest{After: f.offset})); !sameImage(f.image, r.image()) {
		t.Fatal("a broker that followed the changes has another image")
	}
	for i, pending := range creations {
		response, answered := (*pending).(*proto.ForwardResponse)
		if !answered {
			continue
		}
		outcomes[response.Code]++
		known := !response.Failed() || response.Code == proto.NotController
		made := !response.Failed() && !response.CreateTopics.Topics[0].Failed()
		if exists := r.image().Topic(strconv.Itoa(i)) != nil; known && exists != made {
			t.Errorf("topic %d exists: %v, but the answer was %+v", i, exists, response)
		}
	}
	return r.world.Hash()
}

func (r *rig) disturb(random *rand.Rand) {
	i := random.IntN(3)
	machine := r.machines[i]
	if machine.Process() == nil {
		r.startController(i)
		return
	}
	switch random.IntN(12) {
	case 0:
		machine.Kill()
	case 1:
		machine.PowerCut(true)
	case 2:
		machine.Isolate()
	case 3:
		// With a second disk gone before the first is replaced, there is no majority left.
		if !slices.ContainsFunc(r.controllers, func(c *Controller) bool { return !c.quorum.Voting() }) {
			machine.Wipe()
			r.startController(i)
		}
	case 4, 5, 6:
		r.world.Heal()
	}
}

func TestThreeControllersAgreeAndReplay(t *testing.T) {
	outcomes := map[proto.ErrorCode]int{}
	for seed := range uint64(8) {
		t.Run(strconv.FormatUint(seed, 10), func(t *testing.T) {
			if hash := storm(t, seed, outcomes); seed < 2 && hash != storm(t, seed, outcomes) {
				t.Error("the same seed gave another run")
			}
		})
	}
	if outcomes[proto.NoError] == 0 || outcomes[proto.NotController] == 0 || outcomes[proto.RequestTimedOut] == 0 {
		t.Errorf("the faults did not give every kind of answer: %v", outcomes)
	}
}
