package quorum

import (
	"cmp"

	"go.etcd.io/raft/v3"
	"go.etcd.io/raft/v3/raftpb"
	"go.etcd.io/raft/v3/tracker"

	"github.com/glasslog/glasslog/internal/core/order"
	"github.com/glasslog/glasslog/internal/core/proto"
)

// maxSeats bounds the controllers of a cluster.
const maxSeats = 9

// Seats returns the cluster's controllers by id, with the addresses at which this one finds them.
func (q *Quorum) Seats() []proto.Node {
	nodes := make([]proto.Node, len(q.roster.Seats))
	for i, seat := range q.roster.Seats {
		nodes[i] = q.address(seat.ID)
	}
	return nodes
}

// Check says why a leader cannot begin to add or remove a controller.
func (q *Quorum) Check(request *proto.AlterControllersRequest) proto.Status {
	id := request.Controller
	voter, votes := q.roster.find(id, false)
	directory := voter.Directory
	switch p := q.peer(id); {
	case request.Remove && !q.roster.seated(id):
		return proto.VoterNotFound.Status("Controller %d is not one of the voters %v.", id, q.roster.voters())
	case request.Remove:
	case votes:
		return proto.DuplicateVoter.Status("Controller %d is one of the voters %v already.", id, q.roster.voters())
	case len(q.roster.Seats) >= maxSeats && !q.roster.seated(id):
		return proto.PolicyViolation.Status("The cluster has reached its limit of %d controllers.", maxSeats)
	case p != nil:
		directory = p.heard.Directory
	}
	if request.DirectoryID != "" && !directory.IsZero() && request.DirectoryID != directory.String() {
		return proto.VoterNotFound.Status("The directory of controller %d is %s, not %.30s.", id, directory, request.DirectoryID)
	}
	return proto.Status{}
}

// Add takes a leader a step towards giving a controller a vote. It returns "" once that is
// done, and until then what it waits for. The controller first gets a seat, as a learner, and
// admit does the rest, under this leader or the next.
func (q *Quorum) Add(id proto.NodeID) (awaited string) {
	_, votes := q.roster.find(id, false)
	switch p := q.peer(id); {
	case q.unsettled():
		return "a majority has not confirmed the last change of controllers"
	case votes:
		return ""
	case q.roster.seated(id):
		return "it is still copying the metadata log, and will vote once it has caught up"
	case p == nil || !q.lately(p, knockSpan):
		return "it has not made itself known: start it with --peers that name it and the present controllers"
	default:
		if _, taken := q.memberByRaftID(p.heard.raftID()); taken {
			return "its data directory is a copy of another controller's"
		}
		q.proposeMemberChange(raftpb.ConfChangeAddLearnerNode, memberChange{member: p.heard, Seat: p.Address})
		return "it is being made a learner"
	}
}

// Remove is Add's opposite, but refuses to leave the voters without a working majority.
// A leader removes itself by handing the lead over, so the request must go to the next.
func (q *Quorum) Remove(id proto.NodeID) (awaited string, refusal proto.Status) {
	const underWay = "a majority has not confirmed the last change of controllers"
	voter, votes := q.roster.find(id, false)
	learner, learns := q.roster.find(id, true)
	switch {
	case q.unsettled():
		return underWay, refusal
	case !q.roster.seated(id):
		return "", refusal
	case votes:
		if refusal = q.checkMajorityWithout(id); refusal.Failed() {
			return "", refusal
		}
	}
	switch {
	case id == q.self.Node:
		q.yielding = true
		q.handOver()
		q.resign()
	case learns:
		q.proposeMemberChange(raftpb.ConfChangeRemoveNode, memberChange{member: learner, Unseat: !votes})
	default:
		voter.Node = id // a seat can be empty, between two learners
		q.proposeMemberChange(raftpb.ConfChangeRemoveNode, memberChange{member: voter, Unseat: true})
	}
	q.wake()
	return underWay, refusal
}

func (q *Quorum) unsettled() bool { return q.changing || len(q.unannounced) > 0 }

func (q *Quorum) checkMajorityWithout(id proto.NodeID) proto.Status {
	var rest, silent []proto.NodeID
	for _, m := range q.roster.Members {
		if m.Learner || m.Node == id {
			continue
		}
		rest = append(rest, m.Node)
		if p := q.peer(m.Node); m != q.self && (p == nil || p.heard != m || !q.lately(p, 1)) {
			silent = append(silent, m.Node)
		}
	}
	switch {
	case len(rest) == 0:
		return proto.InvalidRequest.Status("Controller %d is the only voter: add another before removing it.", id)
	case 2*len(silent) >= len(rest):
		return proto.InvalidRequest.Status(
			"Without controller %d the voters %v would have no working majority, since %v cannot be heard. Remove or restart those first.", id, rest, silent)
	}
	return proto.Status{}
}

// reclaim has a leader that yielded in vain lead again, once raft has given the handover up.
func (q *Quorum) reclaim() {
	if q.yielding && q.node.BasicStatus().LeadTransferee == raft.None {
		q.yielding = false
		q.Propose(nil)
	}
}

// Report answers a DescribeControllersRequest on the leader.
func (q *Quorum) Report() *proto.DescribeControllersResponse {
	response := &proto.DescribeControllersResponse{
		ClusterID: q.roster.ClusterID.String(), Leader: q.self.Node,
		Term: int64(q.role.term), HighWatermark: proto.MetadataOffset(q.applied),
	}
	add := func(m member, voter bool) {
		state := proto.ControllerState{
			Node: q.address(m.Node), DirectoryID: m.Directory.String(), Voter: voter, HeardAtMs: -1, CaughtUpAtMs: -1,
		}
		q.node.WithProgress(func(id uint64, _ raft.ProgressType, progress tracker.Progress) {
			if id == m.raftID() && progress.Match > 0 {
				state.EndOffset = proto.MetadataOffset(progress.Match)
			}
		})
		if p := q.peer(m.Node); m == q.self {
			state.HeardAtMs, state.CaughtUpAtMs = q.env.Now().Millis(), q.env.Now().Millis()
		} else if p != nil && p.heard.Directory == m.Directory {
			if state.HeardAtMs = p.heardAt.Millis(); p.caughtUpAt != 0 {
				state.CaughtUpAtMs = p.caughtUpAt.Millis()
			}
		}
		response.Controllers = append(response.Controllers, state)
	}
	for _, m := range q.roster.Members {
		add(m, !m.Learner)
	}
	for _, p := range q.peers {
		if _, listed := q.memberByRaftID(p.heard.raftID()); !listed && q.lately(p, knockSpan) {
			add(p.heard, false)
		}
	}
	order.Stable(response.Controllers, func(a, b proto.ControllerState) int { return cmp.Compare(a.ID, b.ID) })
	return response
}
