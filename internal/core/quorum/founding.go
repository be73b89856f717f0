package quorum

import (
	"fmt"
	"slices"

	"go.etcd.io/raft/v3/raftpb"

	"github.com/glasslog/glasslog/internal/core/host"
	"github.com/glasslog/glasslog/internal/core/proto"
)

// probesPerElection is how often a blank controller asks a peer in one election timeout.
const probesPerElection = 10

// Describe answers a DescribeQuorumRequest.
func (q *Quorum) Describe() *proto.DescribeQuorumResponse {
	response := &proto.DescribeQuorumResponse{Self: q.voter(q.self), Leader: proto.NoNode}
	if q.node == nil {
		// To pass for blank before knowing it could get a second cluster founded.
		if !q.blank {
			response.Status = proto.NotController.Status("Controller %d has not read its metadata log yet.", q.self.Node)
		}
		return response
	}
	response.ClusterID = q.roster.ClusterID
	for _, m := range q.roster.Members {
		if !m.Learner {
			response.Voters = append(response.Voters, q.voter(m))
		}
	}
	for _, m := range q.roster.Founders {
		response.Founders = append(response.Founders, q.voter(m))
	}
	if leader, known := q.Leader(); known {
		response.Leader = leader.ID
	}
	return response
}

// search asks the peers until one reports a quorum, or this controller may found one.
func (q *Quorum) search() {
	q.blank = true
	for _, p := range q.peers {
		q.probe(p)
	}
	q.foundIfAllBlank()
}

func (q *Quorum) probe(p *peer) {
	request := &proto.DescribeQuorumRequest{}
	host.Ask(p.link, request, q.options.RequestTimeout, func(answer *proto.DescribeQuorumResponse, err error) {
		if !q.blank || q.stopping {
			return
		}
		p.retry = q.env.After(q.options.ElectionTimeout/probesPerElection, func() { q.probe(p) })
		p.blank = nil
		switch {
		case err != nil:
		case answer.Self.ID != p.ID:
			q.halt(fmt.Errorf("the peers put controller %d at %s, but controller %d answers there", p.ID, p.Address, answer.Self.ID))
		case answer.ClusterID.IsZero():
			p.blank = new(memberOf(answer.Self))
			q.foundIfAllBlank()
		default:
			founders := make([]member, len(answer.Founders))
			for i, voter := range answer.Founders {
				founders[i] = memberOf(voter)
			}
			for _, voter := range answer.Voters {
				if q.peer(voter.ID) == nil {
					q.meet(voter.Node)
				}
			}
			q.begin(answer.ClusterID, founders)
		}
	})
}

// foundIfAllBlank waits for every peer, not a majority: the silent one may hold a cluster.
func (q *Quorum) foundIfAllBlank() {
	founders := []member{q.self}
	for _, p := range q.peers {
		if p.ID < q.self.Node || p.blank == nil {
			return
		}
		founders = append(founders, *p.blank)
	}
	q.begin(proto.NewUUID(q.env.Rand()), founders)
}

// begin writes the snapshot that every log of the cluster starts with.
func (q *Quorum) begin(cluster proto.UUID, founders []member) {
	q.blank = false
	for _, p := range q.peers {
		p.close()
	}
	conf, start := &raftpb.ConfState{}, roster{ClusterID: cluster, Founders: founders, Members: founders}
	for _, m := range founders {
		if slices.Contains(conf.Voters, m.raftID()) {
			q.halt(fmt.Errorf("two controllers have the directory id %s: a data directory must not be a copy", m.Directory))
			return
		}
		conf.Voters, start.Seats = append(conf.Voters, m.raftID()), append(start.Seats, q.address(m.Node))
	}
	first := new(uint64(1))
	w := write{
		snapshot: &raftpb.Snapshot{
			Metadata: &raftpb.SnapshotMetadata{Index: first, Term: first, ConfState: conf},
			Data:     encode(snapshotBody{Roster: start}),
		},
		hard: &raftpb.HardState{Term: first, Commit: first},
	}
	payload := encodeWrite(w)
	q.job(host.JobSync, func() error { return q.file.create(payload) }, func() {
		if !q.stopping {
			q.boot([]write{w})
		}
	})
}
