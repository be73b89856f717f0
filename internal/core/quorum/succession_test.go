package quorum

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/glasslog/glasslog/internal/core/disk"
	"github.com/glasslog/glasslog/internal/core/proto"
)

func TestARecoveredQuorumShutsOutTheOldAndSeatsTheNew(t *testing.T) {
	r := newRig(t, 1, 3)
	r.startAll()
	r.commit(5)
	r.settle()
	survivor, others := r.nodes[0], r.nodes[1:]
	self := survivor.quorum.voter(survivor.quorum.self)
	for _, n := range r.nodes {
		n.machine.PowerCut(false)
	}

	files := survivor.machine.Disk().Mount()
	data, err := disk.ReadFile(files, FileName)
	if err != nil {
		t.Fatal(err)
	}
	stored, err := Parse(data)
	if err != nil || len(stored.Changes) != 5 || len(stored.Voters) != 3 {
		t.Fatalf("the log reads as %+v: %v", stored, err)
	}
	origin := Origin{
		ClusterID: proto.UUID{1}, Supersedes: []proto.UUID{stored.ClusterID}, Founder: self, Seats: stored.Seats, State: []byte(strings.Join(r.history, " ")),
	}
	if err := Install(files, origin.Log(), ".old"); err != nil {
		t.Fatal(err)
	}

	// The old majority is at work before the survivor is back.
	for _, n := range others {
		n.start()
	}
	r.until("a leader of the old cluster", func() bool { return r.leader() != nil })
	clear(r.leaders) // the new cluster counts its own terms
	survivor.start()
	r.until("the old controllers to halt", func() bool { return !slices.ContainsFunc(others, (*node).up) })
	survivor.stop()
	for _, n := range others {
		n.start()
		if r.wait(time.Second); n.up() || !strings.Contains(n.halted.Error(), "recovered without this directory") {
			t.Fatalf("controller %d started again, or halted with %v", n.id, n.halted)
		}
		n.machine.Wipe()
	}
	r.startAll()
	r.settle()
	survivor.stop()
	r.commit(1)
	if words := r.leader().words; len(words) != 6 {
		t.Errorf("without the survivor the log has %v", words)
	}
}
