package quorum

import (
	"time"

	"go.etcd.io/raft/v3"
	"go.etcd.io/raft/v3/tracker"
)

// Raft draws its election timeout from a source that cannot be seeded. So only a leader is
// ticked, which draws on nothing, and everybody else keeps the timeout here.

// ticksPerElection is how many heartbeats a leader sends in one election timeout.
const ticksPerElection = 5

// role is the part of raft's state whose change restarts the timer.
type role struct {
	state      raft.StateType
	term, vote uint64
}

// observe follows raft's state. It must be called after every step that can change it.
func (q *Quorum) observe() {
	status := q.node.BasicStatus()
	now := role{status.RaftState, status.GetTerm(), status.GetVote()}
	if now == q.role {
		return
	}
	q.role, q.yielding = now, false
	q.resign()
	q.restartTimer()
}

func (q *Quorum) resign() {
	if q.leading {
		q.leading, q.changing, q.unannounced = false, false, nil
		q.machine.Resign()
	}
}

func (q *Quorum) stopTimer() {
	if q.timer != nil {
		q.timer.Stop()
	}
}

func (q *Quorum) restartTimer() {
	q.stopTimer()
	timeout := q.options.ElectionTimeout
	q.ticking = q.role.state == raft.StateLeader && !q.alone()
	switch {
	case q.stopping || q.role.state == raft.StateLeader && q.alone():
	case q.role.state == raft.StateLeader:
		q.timer = q.env.After(timeout/ticksPerElection, q.tick)
	default:
		q.timer = q.env.After(timeout, func() {
			// From here on this controller would vote for another.
			_ = q.node.ForgetLeader() // a local message is never refused
			q.timer = q.env.After(time.Duration(q.env.Rand().Int64N(int64(timeout)+1)), q.campaign)
		})
	}
}

func (q *Quorum) alone() bool { return len(q.roster.Members) == 1 && q.Voting() }

func (q *Quorum) tick() {
	q.restartTimer()
	q.node.Tick()
	q.observe()
	q.reclaim()
	q.drain()
}

func (q *Quorum) campaign() {
	if q.Voting() {
		_ = q.node.Campaign() // a local message is never refused
	}
	// One that has been removed or left behind may not know it, nor who votes now.
	for _, p := range q.peers {
		if _, votes := q.roster.find(p.ID, false); !votes || !q.Voting() {
			q.post(p, nil)
		}
	}
	q.observe()
	q.restartTimer()
	q.wake()
}

// handOver asks the live voter with the longest log to campaign now, which spares the cluster a
// timeout. It works only if that voter has everything.
func (q *Quorum) handOver() {
	var heir, longest uint64
	q.node.WithProgress(func(id uint64, _ raft.ProgressType, progress tracker.Progress) {
		node, _ := q.nodeOf(id)
		if p := q.peer(node); p != nil && q.lately(p, 1) && !progress.IsLearner && progress.Match > longest {
			heir, longest = id, progress.Match
		}
	})
	if heir != raft.None {
		q.node.TransferLeader(heir)
	}
}
