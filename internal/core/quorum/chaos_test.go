package quorum

import (
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/glasslog/glasslog/internal/core/disk"
)

// chaos runs a quorum through random faults, heals it, and demands agreement.
func chaos(t *testing.T, seed uint64) *rig {
	random := rand.New(rand.NewPCG(seed, 0))
	r := newRig(t, seed, []int{3, 3, 3, 5, 1}[seed%5])
	r.snapshotBytes = []int64{1, 300, 1 << 20}[random.IntN(3)]
	r.startAll()
	for range 150 {
		for _, n := range r.nodes {
			if n.up() && n.leading && !n.machine.Process().Frozen() {
				n.propose()
			}
		}
		// Short waits let a fault land in the middle of a write.
		r.wait(time.Duration(random.Int64N(int64([]time.Duration{10 * time.Millisecond, 2 * time.Second}[random.IntN(2)]))))
		r.disturb(random)
		for _, n := range r.nodes {
			if n.halted != nil && !n.struck {
				t.Fatalf("%d halted: %v", n.id, n.halted)
			}
		}
	}
	r.world.Heal()
	for _, n := range r.nodes {
		n.machine.Disk().SetFault(nil)
		if n.up() {
			n.machine.Process().Thaw()
		}
	}
	r.wait(time.Second)
	r.startAll()
	r.settle()
	r.wait(3 * electionTimeout)
	before := len(r.history)
	r.commit(1)
	if r.settle(); len(r.history) == before {
		t.Fatal("the healed quorum commits nothing")
	}
	return r
}

func (r *rig) disturb(random *rand.Rand) {
	n, other := r.nodes[random.IntN(len(r.nodes))], r.nodes[random.IntN(len(r.nodes))]
	if !n.up() {
		n.machine.Disk().SetFault(nil)
		n.struck = false
		n.start()
		return
	}
	switch random.IntN(16) {
	case 0:
		n.machine.Kill()
	case 1:
		n.machine.PowerCut(true)
	case 2:
		// Raft promises nothing once a majority of the voters' disks is gone.
		if len(r.nodes) > 1 && !slices.ContainsFunc(r.nodes, func(o *node) bool { return o != n && !o.established() }) {
			n.machine.Wipe()
		}
	case 3:
		n.machine.Isolate()
	case 4:
		n.world.Hold(n.machine, other.machine)
	case 5:
		n.machine.Process().Freeze()
	case 6:
		n.cutPowerInJob(random)
	case 7:
		if !n.machine.Process().Frozen() && !n.struck {
			n.stop()
		}
	case 8, 9, 10, 11:
		r.world.Heal()
		n.machine.Process().Thaw()
	}
}

func (n *node) established() bool { return n.up() && n.quorum.Voting() }

// cutPowerInJob strikes between two of the file operations to come.
func (n *node) cutPowerInJob(random *rand.Rand) {
	left, memory := random.IntN(8), n.machine.Disk()
	n.struck = true
	memory.SetFault(func(disk.Op, string) error {
		if left--; left == -1 {
			memory.PowerCut(random)
		}
		return nil
	})
}

func TestQuorumAgreesUnderFaults(t *testing.T) {
	kinds, installs, terms := map[string]int{}, 0, 0
	for seed := range uint64(chaosSeeds) {
		t.Run(strconv.FormatUint(seed, 10), func(t *testing.T) {
			r := chaos(t, seed)
			installs, terms = installs+r.installs, terms+len(r.leaders)
			for kind, count := range r.kinds {
				kinds[kind] += count
			}
		})
	}
	t.Logf("%d terms, %d snapshots installed, events %v", terms, installs, kinds)
	if installs == 0 || kinds["voter_replaced"] == 0 || kinds["metadata_tail_cut"] == 0 {
		t.Error("the faults did not reach a snapshot, a replacement and a torn tail")
	}
}

func TestASeedReplaysExactly(t *testing.T) {
	for seed := range uint64(4) {
		if first, second := chaos(t, seed).world.Hash(), chaos(t, seed).world.Hash(); first != second {
			t.Errorf("seed %d gave %s and then %s", seed, first, second)
		}
	}
}

// A disk that confirms writes and forgets them breaks raft, and the judge must see that.
func TestTheJudgeSeesForgottenWrites(t *testing.T) {
	r := newRig(t, 1, 1)
	r.startAll()
	r.commit(1)
	n := r.nodes[0]
	n.stop()
	saved := n.readLog()
	n.start()
	r.commit(1)
	n.stop()
	n.writeLog(saved)
	n.start()
	if r.commit(1); len(r.faults) != 2 {
		t.Fatalf("want a repeated term and a diverged list, got %q", r.faults)
	}
}
