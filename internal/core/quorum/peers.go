package quorum

import (
	"fmt"
	"slices"
	"time"

	"go.etcd.io/raft/v3"
	"go.etcd.io/raft/v3/raftpb"
	protobuf "google.golang.org/protobuf/proto"

	"github.com/glasslog/glasslog/internal/core/event"
	"github.com/glasslog/glasslog/internal/core/host"
	"github.com/glasslog/glasslog/internal/core/proto"
)

// maxUnwritten is how many requests may wait for a slow connection. Raft resends the rest.
const maxUnwritten = 256

const (
	// maxPeers bounds the strangers that a controller keeps track of.
	maxPeers        = 64
	maxAddressBytes = 512
	// knockSpan is the election timeouts within which a controller without a vote makes itself known.
	knockSpan = 3
)

// peer is another controller's address, whichever directory is behind it.
type peer struct {
	proto.Node
	link *host.Link
	// heard is who last spoke from there. A controller that is behind may have to answer a
	// leader that its roster does not list yet.
	heard               member
	heardAt, caughtUpAt host.Time

	blank *member // its latest answer, if that was "blank"
	retry host.Timer
}

func (p *peer) close() {
	p.link.Close()
	if p.retry != nil {
		p.retry.Stop()
	}
}

func (q *Quorum) peer(id proto.NodeID) *peer {
	if at := slices.IndexFunc(q.peers, func(p *peer) bool { return p.ID == id }); at >= 0 {
		return q.peers[at]
	}
	return nil
}

// meet notes where another controller is.
func (q *Quorum) meet(node proto.Node) {
	switch p := q.peer(node.ID); {
	case node.ID == q.self.Node || node.Address == "":
	case p == nil:
		q.peers = append(q.peers, &peer{Node: node, link: host.NewLink(q.env, node.Address)})
	case p.Address != node.Address:
		old := p.link
		p.Node, p.link = node, host.NewLink(q.env, node.Address)
		old.Fail(fmt.Errorf("controller %d has moved", node.ID))
	}
}

// recognize returns the peer that a message is from, or nil if it is to be ignored. A vote
// follows its directory to a new address, but another can claim it only at the old one:
// two processes with one node id would otherwise take the vote from each other for ever.
func (q *Quorum) recognize(from proto.Voter) *peer {
	known, listed := q.memberByRaftID(memberOf(from).raftID())
	_, hasVoter := q.roster.find(from.ID, false)
	switch p := q.peer(from.ID); {
	case from.ID < 0 || from.DirectoryID.IsZero() || memberOf(from).raftID() == q.self.raftID() || len(from.Address) > maxAddressBytes:
		return nil
	case p == nil && len(q.peers) >= maxPeers:
		return nil
	case p != nil && p.Address != from.Address && hasVoter && (!listed || known.Node != from.ID):
		// One that has no leader may be the one that is behind.
		if q.node.BasicStatus().Lead != raft.None {
			return nil
		}
	}
	q.meet(from.Node)
	return q.peer(from.ID)
}

// lately reports whether p has been heard within some election timeouts.
func (q *Quorum) lately(p *peer, timeouts int) bool {
	return p.heardAt != 0 && q.env.Now().Sub(p.heardAt) <= time.Duration(timeouts)*q.options.ElectionTimeout
}

func (q *Quorum) peerIDs() []proto.NodeID {
	ids := make([]proto.NodeID, len(q.options.Peers))
	for i, node := range q.options.Peers {
		ids[i] = node.ID
	}
	return ids
}

func (q *Quorum) address(id proto.NodeID) proto.Node {
	if p := q.peer(id); p != nil {
		return p.Node
	}
	for _, node := range q.options.Peers {
		if node.ID == id {
			return node
		}
	}
	return proto.Node{ID: id}
}

func (q *Quorum) voter(m member) proto.Voter {
	return proto.Voter{Node: q.address(m.Node), DirectoryID: m.Directory}
}

func (q *Quorum) nodeOf(raftID uint64) (proto.NodeID, bool) {
	if m, found := q.memberByRaftID(raftID); found {
		return m.Node, true
	}
	for _, p := range q.peers {
		if p.heardAt != 0 && p.heard.raftID() == raftID {
			return p.ID, true
		}
	}
	return proto.NoNode, false
}

func (q *Quorum) send(messages []*raftpb.Message) {
	for _, p := range q.peers {
		var batch []*raftpb.Message
		for _, m := range messages {
			if to, _ := q.nodeOf(m.GetTo()); to == p.ID {
				batch = append(batch, m)
			}
		}
		if len(batch) > 0 {
			q.post(p, batch)
		}
	}
}

func (q *Quorum) post(p *peer, batch []*raftpb.Message) {
	if p.link.InFlight() >= maxUnwritten {
		q.report(batch, false)
		return
	}
	request := &proto.RaftRequest{ClusterID: q.roster.ClusterID, From: q.voter(q.self)}
	for _, m := range batch {
		request.Messages = append(request.Messages, marshal(m))
	}
	p.link.Call(request, q.options.RequestTimeout, func(_ proto.Response, err error) { q.report(batch, err == nil) })
}

// report tells raft what became of its messages. It sends a follower nothing more until it
// hears about a snapshot; if that was written and yet lost, the next probe finds out.
func (q *Quorum) report(batch []*raftpb.Message, written bool) {
	status := raft.SnapshotFailure
	if written {
		status = raft.SnapshotFinish
	}
	for _, m := range batch {
		if m.GetType() == raftpb.MsgSnap {
			q.node.ReportSnapshot(m.GetTo(), status)
		} else if !written {
			q.node.ReportUnreachable(m.GetTo())
		}
	}
}

// Receive takes in another controller's messages.
func (q *Quorum) Receive(request *proto.RaftRequest) {
	if q.node == nil || q.stopping || q.halted {
		return
	}
	if request.ClusterID != q.roster.ClusterID {
		q.noteForeign(request)
		q.settleSuccession(request)
		return
	}
	sender, p := memberOf(request.From), q.recognize(request.From)
	if p == nil {
		return
	}
	p.heard, p.heardAt = sender, q.env.Now()
	for _, data := range request.Messages {
		m := &raftpb.Message{}
		// What is addressed to an earlier directory of this node is not for us.
		if protobuf.Unmarshal(data, m) == nil && m.GetFrom() == sender.raftID() && m.GetTo() == q.self.raftID() && expected(m) {
			q.step(m)
		}
	}
	if q.leading && q.caughtUp(sender) {
		p.caughtUpAt = p.heardAt
	}
	q.admit(sender)
	q.wake()
}

// expected reports whether m is of a kind that controllers send each other.
func expected(m *raftpb.Message) bool {
	switch m.GetType() {
	case raftpb.MsgApp, raftpb.MsgAppResp, raftpb.MsgHeartbeat, raftpb.MsgHeartbeatResp, raftpb.MsgSnap,
		raftpb.MsgVote, raftpb.MsgVoteResp, raftpb.MsgPreVote, raftpb.MsgPreVoteResp, raftpb.MsgTimeoutNow:
		return m.GetTerm() > 0
	default:
		return false
	}
}

func (q *Quorum) step(m *raftpb.Message) {
	// A heartbeat's commit index is never past what this directory has confirmed.
	if m.GetType() == raftpb.MsgHeartbeat && m.GetCommit() > q.lastStored() {
		q.halt(fmt.Errorf("%s ends at entry %d, yet this controller once confirmed entry %d; "+
			"start it with an empty data directory, and it will rejoin", fileName, q.lastStored(), m.GetCommit()))
		return
	}
	if q.node.Step(m) != nil {
		return // a late answer from a removed member
	}
	q.observe()
	if status := q.node.BasicStatus(); status.Lead == m.GetFrom() && status.GetTerm() == m.GetTerm() && fromLeader(m) {
		q.restartTimer()
	}
}

func fromLeader(m *raftpb.Message) bool {
	return m.GetType() == raftpb.MsgApp || m.GetType() == raftpb.MsgHeartbeat || m.GetType() == raftpb.MsgSnap
}

// noteForeign reports a stranger once, not for each of its messages.
func (q *Quorum) noteForeign(request *proto.RaftRequest) {
	source := request.From.ID
	if q.peer(source) == nil {
		source = proto.NoNode
	}
	if last, seen := q.foreign[source]; !seen || last != request.ClusterID {
		q.foreign[source] = request.ClusterID
		q.env.Emit(event.ForeignControllerIgnored{Controller: request.From.ID, Cluster: request.ClusterID.String()})
	}
}
