package quorum

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"slices"

	"github.com/vmihailenco/msgpack/v5"
	"go.etcd.io/raft/v3"
	"go.etcd.io/raft/v3/raftpb"
	"go.etcd.io/raft/v3/tracker"
	protobuf "google.golang.org/protobuf/proto"

	"github.com/glasslog/glasslog/internal/core/event"
	"github.com/glasslog/glasslog/internal/core/order"
	"github.com/glasslog/glasslog/internal/core/proto"
)

// member is one data directory's place in the quorum. It is stored.
type member struct {
	Node      proto.NodeID `msgpack:"node"`
	Directory proto.UUID   `msgpack:"directory"`
	Learner   bool         `msgpack:"learner,omitempty"`
}

func memberOf(v proto.Voter) member { return member{Node: v.ID, Directory: v.DirectoryID} }

// raftID stays clear of zero and of the highest ids, which raft reserves.
func (m member) raftID() uint64 {
	return (binary.BigEndian.Uint64(m.Directory[:8])^binary.BigEndian.Uint64(m.Directory[8:]))>>1 + 1
}

// roster is who belongs to the quorum. A node id has at most one voter and one learner.
type roster struct {
	ClusterID proto.UUID `msgpack:"cluster_id"`
	Founders  []member   `msgpack:"founders"`
	Members   []member   `msgpack:"members"`
	// Seats are the node ids that may hold a vote, in order, each with its address when its voter came.
	Seats []proto.Node `msgpack:"seats"`
	// Newcomers are the seats that have never had a voter.
	Newcomers []proto.NodeID `msgpack:"newcomers,omitempty"`
	// Supersedes are the clusters from whose remains this one was recovered, the latest last.
	Supersedes []proto.UUID `msgpack:"supersedes,omitempty"`
}

// memberChange is the context of a raft conf change. It is stored.
type memberChange struct {
	member `msgpack:",inline"`
	// Seat is the node's address. It gives the node id a seat if it has none.
	Seat   string `msgpack:"seat,omitempty"`
	Unseat bool   `msgpack:"unseat,omitempty"`
}

func byID(a, b proto.Node) int { return cmp.Compare(a.ID, b.ID) }

func (r *roster) seated(node proto.NodeID) bool {
	return slices.ContainsFunc(r.Seats, func(seat proto.Node) bool { return seat.ID == node })
}

func (r *roster) unseat(node proto.NodeID) {
	r.Seats = slices.DeleteFunc(r.Seats, func(seat proto.Node) bool { return seat.ID == node })
}

func (q *Quorum) seat(node proto.Node) {
	r := &q.roster
	if !r.seated(node.ID) {
		r.Newcomers = append(r.Newcomers, node.ID)
	}
	r.unseat(node.ID)
	r.Seats = append(r.Seats, node)
	order.Sort(r.Seats, byID)
	q.meet(node)
}

func (r *roster) voters() []proto.NodeID {
	var ids []proto.NodeID
	for _, m := range r.Members {
		if !m.Learner {
			ids = append(ids, m.Node)
		}
	}
	slices.Sort(ids)
	return ids
}

func (r *roster) find(node proto.NodeID, learner bool) (member, bool) {
	for _, m := range r.Members {
		if m.Node == node && m.Learner == learner {
			return m, true
		}
	}
	return member{}, false
}

// snapshotBody is the data of a raft snapshot.
type snapshotBody struct {
	Roster roster `msgpack:"roster"`
	State  []byte `msgpack:"state"`
}

func encode(value any) []byte {
	data, err := msgpack.Marshal(value)
	if err != nil {
		panic(fmt.Sprintf("%T must encode: %v", value, err))
	}
	return data
}

func decode[T any](data []byte) (T, error) {
	var value T
	err := msgpack.Unmarshal(data, &value)
	return value, err
}

// admit takes the next step towards giving sender the vote of its node id: it becomes a
// learner, catches up, and then the old directory leaves and the new one votes. Each step
// changes one member, so that consecutive majorities overlap, and follows a message from
// sender, so that a dead learner displaces nobody.
func (q *Quorum) admit(sender member) {
	if !q.leading || q.changing || !q.roster.seated(sender.Node) {
		return
	}
	voter, hasVoter := q.roster.find(sender.Node, false)
	learner, hasLearner := q.roster.find(sender.Node, true)
	switch {
	case voter == sender:
	case !hasLearner:
		// A copied directory under a second node id would give one raft id two places.
		if _, taken := q.memberByRaftID(sender.raftID()); !taken {
			q.proposeMemberChange(raftpb.ConfChangeAddLearnerNode, memberChange{member: sender})
		}
	case learner.Directory != sender.Directory:
		q.proposeMemberChange(raftpb.ConfChangeRemoveNode, memberChange{member: learner})
	case !q.caughtUp(learner):
	case hasVoter:
		q.proposeMemberChange(raftpb.ConfChangeRemoveNode, memberChange{member: voter})
	default:
		q.proposeMemberChange(raftpb.ConfChangeAddNode, memberChange{member: sender, Seat: q.address(sender.Node).Address})
	}
}

func (q *Quorum) memberByRaftID(id uint64) (member, bool) {
	for _, m := range q.roster.Members {
		if m.raftID() == id {
			return m, true
		}
	}
	return member{}, false
}

func (q *Quorum) caughtUp(m member) (yes bool) {
	q.node.WithProgress(func(id uint64, _ raft.ProgressType, progress tracker.Progress) {
		yes = yes || id == m.raftID() && progress.Match >= q.applied
	})
	return yes
}

func (q *Quorum) proposeMemberChange(kind raftpb.ConfChangeType, m memberChange) {
	m.Learner = kind == raftpb.ConfChangeAddLearnerNode
	err := q.node.ProposeConfChange(&raftpb.ConfChange{Type: kind.Enum(), NodeId: new(m.raftID()), Context: encode(m)})
	q.changing = err == nil
	q.wake()
}

func isMemberChange(entry *raftpb.Entry) bool { return entry.GetType() == raftpb.EntryConfChange }

func (q *Quorum) applyMemberChange(data []byte) error {
	change := &raftpb.ConfChange{}
	if err := protobuf.Unmarshal(data, change); err != nil {
		return err
	}
	m, err := decode[memberChange](change.GetContext())
	if err != nil {
		return err
	}
	q.conf, q.changing = q.node.ApplyConfChange(change), false
	q.observe() // a new leader can inherit its own removal
	q.roster.Members = slices.DeleteFunc(q.roster.Members, func(old member) bool { return old.Directory == m.Directory })
	if change.GetType() != raftpb.ConfChangeRemoveNode {
		q.roster.Members = append(q.roster.Members, m.member)
	}
	var news event.Event
	if m.Seat != "" {
		q.seat(proto.Node{ID: m.Node, Address: m.Seat})
	}
	switch newcomer := slices.Contains(q.roster.Newcomers, m.Node); {
	case m.Unseat:
		q.roster.unseat(m.Node)
		news = event.VoterRemoved{Controller: m.Node, Voters: q.roster.voters()}
	case change.GetType() == raftpb.ConfChangeAddNode && newcomer:
		news = event.VoterAdded{Controller: m.Node, Voters: q.roster.voters()}
	case change.GetType() == raftpb.ConfChangeAddNode:
		news = event.VoterReplaced{Controller: m.Node, Directory: m.Directory.String()}
	}
	if news != nil {
		q.roster.Newcomers = slices.DeleteFunc(q.roster.Newcomers, func(id proto.NodeID) bool { return id == m.Node })
		if q.leading {
			q.unannounced = append(q.unannounced, news)
			q.Propose(nil)
		}
	}
	if q.node.BasicStatus().RaftState == raft.StateLeader && q.ticking == q.alone() {
		q.restartTimer()
	}
	return nil
}

// announce follows the commit of the empty entry proposed after a change of voters. Until then the
// leader may be alone in knowing that the change is committed, and to lose it for good
// would leave the others waiting for its vote.
func (q *Quorum) announce() {
	q.env.Emit(q.unannounced[0])
	q.unannounced = q.unannounced[1:]
}
