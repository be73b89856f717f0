package quorum

import (
	"testing"
	"time"

	"go.etcd.io/raft/v3"
	"go.etcd.io/raft/v3/raftpb"
	protobuf "google.golang.org/protobuf/proto"

	"github.com/glasslog/glasslog/internal/core/proto"
)

// A voter loses power the moment its vote arrives, and must still know of it.
func TestHazardRaftVoteForgotten(t *testing.T) {
	r := running(t, 3, 1)
	var vote *raftpb.Message
	var voter *node
	r.onRequest = func(request *proto.RaftRequest) {
		for _, data := range request.Messages {
			if m := new(raftpb.Message); protobuf.Unmarshal(data, m) == nil && m.GetType() == raftpb.MsgVoteResp && !m.GetReject() {
				vote, voter = m, r.nodes[request.From.ID-1]
			}
		}
	}
	r.leader().machine.Kill()
	r.until("a vote", func() bool { return vote != nil })
	voter.machine.PowerCut(false)
	voter.machine.Isolate()
	voter.start()
	r.until("a restart", func() bool { return voter.quorum.node != nil })
	if hard := voter.quorum.hard; hard.GetTerm() != vote.GetTerm() || hard.GetVote() != vote.GetTo() {
		t.Fatalf("it voted %v, and came back with %v", vote, hard)
	}
}

// An entry of an old term is on a majority. The next leader may apply it only once a majority
// has an entry of the new term, since until then another could be elected and overwrite it.
func TestHazardRaftOldTermEntry(t *testing.T) {
	r := running(t, 3, 1)
	old, followers := r.leader(), r.followers()
	for _, n := range followers {
		r.world.Hold(n.machine, old.machine)
	}
	old.propose()
	r.wait(100 * time.Millisecond)
	old.machine.Kill()
	checked := false
	r.onApply = func(leader *node) {
		if role := leader.quorum.role; role.state == raft.StateLeader {
			checked = true
			for _, n := range followers {
				if term, _ := n.quorum.storage.Term(n.quorum.lastStored()); term != role.term {
					t.Errorf("the leader of term %d applied the entry while the log of %d ended in term %d", role.term, n.id, term)
				}
			}
		}
	}
	r.until("the old entry", func() bool { return checked })
}
