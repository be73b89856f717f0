package quorum

import (
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"go.etcd.io/raft/v3/raftpb"

	"github.com/glasslog/glasslog/internal/core/disk"
	"github.com/glasslog/glasslog/internal/core/proto"
)

func (n *node) readLog() []byte {
	data, err := disk.ReadFile(n.machine.Disk().Peek(), fileName)
	if err != nil {
		n.t.Fatal(err)
	}
	return slices.Clone(data)
}

func (n *node) writeLog(data []byte) {
	if err := disk.WriteFile(n.machine.Disk().Mount(), fileName, data); err != nil {
		n.t.Fatal(err)
	}
}

func (n *node) wantHalt(text string) {
	n.t.Helper()
	n.until("a halt", func() bool { return n.halted != nil })
	if !strings.Contains(n.halted.Error(), text) {
		n.t.Fatalf("halted with %q, want %q", n.halted, text)
	}
}

func running(t *testing.T, size, words int) *rig {
	r := newRig(t, 7, size)
	r.startAll()
	r.commit(words)
	r.settle()
	return r
}

func (r *rig) followers() []*node {
	return slices.DeleteFunc(slices.Clone(r.nodes), func(n *node) bool { return n == r.leader() })
}

func TestOneVoterLeadsAtOnceAndThenSleeps(t *testing.T) {
	r := newRig(t, 1, 1)
	for life := range 3 {
		r.startAll()
		if !r.run(50*time.Millisecond, func() bool { return r.leader() != nil }) || len(r.leader().words) != life {
			t.Fatalf("life %d: no leader with all the words after 50 ms", life)
		}
		r.commit(1)
		r.wait(time.Minute)
		if at, due := r.world.Next(); due {
			t.Fatalf("an idle voter has something to do in %s", at.Sub(r.world.Now()))
		}
		r.nodes[0].machine.PowerCut(false)
	}
}

func TestFoundingWaitsForEveryPeer(t *testing.T) {
	for absent := range 3 {
		r := newRig(t, 1, 3)
		r.nodes[(absent+1)%3].start()
		r.nodes[(absent+2)%3].start()
		r.wait(10 * time.Second)
		for _, n := range r.nodes {
			if n.up() && !n.quorum.ClusterID().IsZero() {
				t.Fatalf("%d has a cluster, though %d never answered", n.id, absent+1)
			}
		}
		r.startAll()
		r.settle()
	}
}

func TestAWipedFounderRejoins(t *testing.T) {
	r := running(t, 3, 5)
	founder := r.nodes[0]
	cluster, old := founder.quorum.ClusterID(), founder.quorum.self
	founder.machine.Wipe()
	founder.start()
	r.settle()
	r.wait(time.Second)
	if founder.quorum.ClusterID() != cluster || slices.Contains(founder.quorum.roster.Members, old) || r.kinds["voter_replaced"] != 1 {
		t.Fatalf("after rejoining: %+v, events %v", founder.quorum.roster, r.kinds)
	}
	r.nodes[1].machine.Kill()
	r.wait(5 * time.Second)
	if r.commit(1); len(r.history) != 6 {
		t.Fatalf("the new directory's vote does not count: %v", r.history)
	}
}

func TestTheLeaderMayBeLostOnceAReplacementIsAnnounced(t *testing.T) {
	r := running(t, 3, 1)
	next := r.followers()[0]
	for replaced := range 6 {
		next.machine.Wipe()
		next.start()
		r.until("a replacement", func() bool { return r.kinds["voter_replaced"] > replaced })
		next = r.leader()
	}
	r.settle()
}

func TestAnEmptyDirectoryDoesNotVoteAsItsOldSelf(t *testing.T) {
	r := running(t, 3, 1)
	leader, behind, wiped := r.leader(), r.followers()[0], r.followers()[1]
	behind.machine.Kill()
	r.commit(3)
	leader.machine.Kill()
	wiped.machine.Wipe()
	behind.start()
	wiped.start()
	if r.run(30*time.Second, func() bool { return r.leader() != nil }) {
		t.Fatalf("%d leads without the last three words", r.leader().id)
	}
	leader.start()
	if r.settle(); len(wiped.words) != 4 {
		t.Fatalf("the wiped controller has %v", wiped.words)
	}
}

func TestADirectoryThatLostItsLogHalts(t *testing.T) {
	r := running(t, 3, 3)
	n := r.followers()[0]
	n.stop()
	if err := n.machine.Disk().Mount().Remove(directory); err != nil {
		t.Fatal(err)
	}
	n.start()
	n.wantHalt("start it with an empty data directory")
}

func TestAStoppingLeaderHandsOver(t *testing.T) {
	r := running(t, 3, 1)
	r.wait(time.Second)
	r.leader().stop()
	if !r.run(electionTimeout/10, func() bool { return r.leader() != nil }) {
		t.Fatal("the others waited for a timeout")
	}
}

func TestAnIsolatedFollowerDisturbsNobodyAndAnIsolatedLeaderResigns(t *testing.T) {
	r := running(t, 3, 1)
	terms, leader := len(r.leaders), r.leader()
	r.followers()[0].machine.Isolate()
	r.wait(20 * time.Second)
	r.world.Heal()
	if r.wait(20 * time.Second); len(r.leaders) != terms {
		t.Fatalf("needless elections: %v", r.leaders)
	}
	leader.machine.Isolate()
	if r.wait(2*electionTimeout + time.Millisecond); leader.leading {
		t.Fatal("a leader without a majority still leads")
	}
}

func TestSnapshotsBoundTheFile(t *testing.T) {
	r := newRig(t, 1, 1)
	r.snapshotBytes = 500
	r.startAll()
	r.commit(200)
	n := r.nodes[0]
	if size, most := len(n.readLog()), len(n.Snapshot())+1500; size > most {
		t.Fatalf("the file has %d bytes, want at most %d", size, most)
	}
	n.machine.PowerCut(true)
	n.start()
	r.settle()
}

func TestTheLogAndNotThePeersSaysWhoBelongs(t *testing.T) {
	r := running(t, 3, 2)
	n := r.nodes[0]
	n.stop()
	r.peers = r.peers[:1]
	n.start()
	if r.settle(); len(n.quorum.Seats()) != 3 {
		t.Fatalf("the seats are %v", n.quorum.Seats())
	}
	n.stop()
	r.peers = []proto.Node{{ID: 2, Address: "c2:1"}}
	n.start()
	n.wantHalt("this one (1) included")

	r = running(t, 1, 2)
	r.nodes[0].stop()
	r.peers[0].Address = "elsewhere:2"
	r.startAll()
	r.settle()
	if leader, _ := r.nodes[0].quorum.Leader(); leader.Address != "elsewhere:2" {
		t.Fatalf("the leader is at %s", leader.Address)
	}
}

func TestStrangeMessagesChangeNothing(t *testing.T) {
	r := running(t, 3, 1)
	leader, other := r.leader(), r.followers()[0].quorum
	message := func(kind raftpb.MessageType, term uint64) []byte {
		return marshal(&raftpb.Message{Type: kind.Enum(), Term: &term, From: new(other.self.raftID()), To: new(leader.quorum.self.raftID())})
	}
	from := other.voter(other.self)
	foreign := &proto.RaftRequest{ClusterID: proto.UUID{1}, From: from, Messages: [][]byte{message(raftpb.MsgHeartbeat, 99)}}
	malformed := &proto.RaftRequest{ClusterID: other.ClusterID(), From: from, Messages: [][]byte{
		{0xff, 0xff}, nil, message(raftpb.MsgProp, 0), message(raftpb.MsgVote, 0), message(raftpb.MsgStorageAppendResp, 99),
	}}
	for _, request := range []*proto.RaftRequest{foreign, foreign, malformed, {ClusterID: other.ClusterID()}} {
		leader.machine.Process().Do(func() { leader.quorum.Receive(request) })
	}
	if r.wait(time.Second); !leader.leading || len(r.leaders) != 1 || r.kinds["foreign_controller_ignored"] != 1 {
		t.Fatalf("leaders %v, events %v", r.leaders, r.kinds)
	}
}

func TestAFailedSyncHaltsBeforeAnythingIsApplied(t *testing.T) {
	r := running(t, 1, 1)
	n := r.nodes[0]
	n.machine.Disk().SetFault(func(op disk.Op, _ string) error {
		if op == disk.OpSync {
			return errors.New("input/output error")
		}
		return nil
	})
	n.propose()
	if n.wantHalt("input/output error"); len(r.history) != 1 {
		t.Fatalf("applied %v", r.history)
	}
}

func TestOnlyTheLastWriteCanBeTorn(t *testing.T) {
	r := running(t, 1, 3)
	n := r.nodes[0]
	lastWrite := len(n.readLog())
	n.stop()
	sound := n.readLog()
	whole, err := parse(sound)
	if err != nil || whole.tornBytes != 0 {
		t.Fatalf("a sound file gave %+v, %v", whole, err)
	}
	for at := range sound {
		flipped := slices.Clone(sound)
		flipped[at] ^= 0x40
		if _, err := parse(flipped); (err == nil) != (at >= lastWrite) {
			t.Fatalf("a flip at byte %d of %d gave %v; the last write starts at %d", at, len(sound), err, lastWrite)
		}
		if found, err := parse(sound[:at]); at >= lastWrite && (err != nil || found.tornBytes != int64(at-lastWrite)) {
			t.Fatalf("a cut at byte %d gave %d torn bytes, %v", at, found.tornBytes, err)
		}
	}

	n.writeLog(append(slices.Clone(sound), make([]byte, 100)...))
	n.start()
	if r.settle(); r.kinds["metadata_tail_cut"] != 1 {
		t.Fatalf("events %v", r.kinds)
	}
	n.stop()
	for at, text := range map[int]string{0: "does not start as", 7: "has format 65", 30: "snapshot cannot be read", lastWrite - 1: "is damaged at byte"} {
		flipped := slices.Clone(sound)
		flipped[at] ^= 0x40
		n.writeLog(flipped)
		n.start()
		if n.wantHalt(text); !slices.Equal(n.readLog(), flipped) {
			t.Fatal("a damaged file was changed")
		}
	}
}
