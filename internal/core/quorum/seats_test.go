package quorum

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/glasslog/glasslog/internal/core/proto"
)

// nudge has whoever leads take one step, and reports whether the change is complete.
func (r *rig) nudge(id proto.NodeID, remove bool) (done bool) {
	leader := r.leader()
	if leader == nil || leader.machine.Process().Frozen() {
		return false
	}
	leader.machine.Process().Do(func() {
		if remove {
			awaited, refusal := leader.quorum.Remove(id)
			done = awaited == "" && !refusal.Failed()
		} else {
			done = leader.quorum.Add(id) == ""
		}
	})
	return done
}

func (r *rig) change(id proto.NodeID, remove bool) {
	r.t.Helper()
	for tries := 0; !r.nudge(id, remove); tries++ {
		if r.wait(50 * time.Millisecond); tries == 1000 {
			r.t.Fatalf("the change to %d does not end", id)
		}
	}
}

func TestANewcomerWithTheLowestIDJoinsAndTakesOver(t *testing.T) {
	r := running(t, 1, 3)
	first, newcomer := r.nodes[0], r.add(0, "c0:1")
	newcomer.start()
	if r.wait(5 * time.Second); newcomer.quorum.ClusterID() != first.quorum.ClusterID() || newcomer.quorum.Voting() {
		t.Fatal("a newcomer must find the cluster, and wait for a seat")
	}
	r.change(0, false)
	r.settle()
	r.change(1, true)
	first.machine.Wipe()
	newcomer.machine.PowerCut(false)
	r.nodes = r.nodes[1:]
	newcomer.start()
	r.commit(1)
	if r.settle(); len(newcomer.words) != 4 || r.kinds["voter_added"] != 1 || r.kinds["voter_removed"] != 1 {
		t.Fatalf("words %v, events %v", newcomer.words, r.kinds)
	}
}

func TestALeaderWhoseHeirDiesLeadsAgain(t *testing.T) {
	r := running(t, 5, 1)
	leader := r.leader()
	r.nudge(leader.id, true)
	leader.machine.Process().Do(func() {
		heir, _ := leader.quorum.nodeOf(leader.quorum.node.BasicStatus().LeadTransferee)
		r.nodes[heir-1].machine.Kill()
	})
	r.until("its return", func() bool { return leader.leading })
	if r.commit(1); len(leader.words) != 2 {
		t.Fatal(leader.words)
	}
}

func TestASecondProcessWithOneIDTakesNoVote(t *testing.T) {
	r := running(t, 3, 1)
	id := r.followers()[0].id
	twin := r.add(id, "twin:1")
	r.peers = slices.Delete(r.peers, int(id)-1, int(id))
	twin.start()
	if r.wait(time.Minute); twin.quorum.Voting() || r.kinds["voter_replaced"] > 0 {
		t.Fatal(r.kinds)
	}
	r.change(id, true)
	r.nodes[id-1].machine.Kill()
	r.change(id, false)
	r.until("its vote", twin.quorum.Voting)
}

func TestSeatsChangeUnderFaults(t *testing.T) {
	changes := 0
	for seed := range uint64(chaosSeeds) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			random, r := rand.New(rand.NewPCG(seed, 1)), newRig(t, seed, 1)
			r.startAll()
			r.commit(1)
			for id := proto.NodeID(2); id <= 5; id++ {
				r.add(id, fmt.Sprintf("c%d:1", id)).start()
			}
			for range 200 {
				n := r.nodes[random.IntN(len(r.nodes))]
				switch fault := random.IntN(12); {
				case n.halted != nil:
					t.Fatalf("%d halted: %v", n.id, n.halted)
				case !n.up():
					n.start()
				case fault == 0:
					n.machine.PowerCut(true)
				case fault == 1:
					n.machine.Isolate()
				case fault < 5:
					r.world.Heal()
				default:
					r.nudge(n.id, fault < 8)
				}
				if leader := r.leader(); leader != nil {
					leader.propose()
				}
				r.wait(time.Duration(random.Int64N(int64([]time.Duration{10 * time.Millisecond, 2 * time.Second}[random.IntN(2)]))))
			}
			r.world.Heal()
			r.startAll()
			r.wait(5 * time.Second)
			changes += min(r.kinds["voter_added"], r.kinds["voter_removed"])
			for _, n := range r.nodes {
				r.change(n.id, false)
			}
			r.commit(1)
			r.settle()
		})
	}
	if changes < chaosSeeds {
		t.Errorf("only %d controllers came and went", changes)
	}
}
