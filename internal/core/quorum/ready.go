package quorum

import (
	"fmt"
	"io"
	"log"
	"math"
	"slices"

	"go.etcd.io/raft/v3"
	"go.etcd.io/raft/v3/raftpb"

	"github.com/glasslog/glasslog/internal/core/host"
	"github.com/glasslog/glasslog/internal/core/proto"
)

const (
	maxMessageBytes = 1 << 20
	maxUnanswered   = 64 // appends on their way to one follower
)

// boot starts raft on what the file holds.
func (q *Quorum) boot(writes []write) {
	q.storage = raft.NewMemoryStorage()
	for _, w := range writes {
		if err := q.store(w); err != nil {
			q.halt(err)
			return
		}
	}
	node, err := raft.NewRawNode(&raft.Config{
		ID: q.self.raftID(), Storage: q.storage, Applied: q.applied,
		ElectionTick: ticksPerElection, HeartbeatTick: 1, PreVote: true, CheckQuorum: true, StepDownOnRemoval: true,
		MaxSizePerMsg: maxMessageBytes, MaxInflightMsgs: maxUnanswered, DisableProposalForwarding: true,
		Logger: &raft.DefaultLogger{Logger: log.New(io.Discard, "", 0)},
	})
	if err != nil {
		q.halt(err)
		return
	}
	q.node = node
	if len(q.peers) == 0 && !q.Voting() {
		q.halt(fmt.Errorf("%s was written in another data directory than this one (%s)", fileName, q.self.Directory))
		return
	}
	// A pre-vote disturbs no leader, so there is no need to wait for a timeout first.
	q.campaign()
}

// store takes a durable write into raft's memory and, if it has a snapshot, the machine's.
func (q *Quorum) store(w write) error {
	q.hard = w.hard
	if w.snapshot != nil {
		if err := q.restore(w.snapshot); err != nil {
			return err
		}
	}
	if err := q.storage.Append(w.entries); err != nil {
		return err
	}
	return q.storage.SetHardState(w.hard)
}

func (q *Quorum) restore(snapshot *raftpb.Snapshot) error {
	body, err := decode[snapshotBody](snapshot.GetData())
	if err != nil {
		return err
	}
	if err := q.storage.ApplySnapshot(snapshot); err != nil {
		return err
	}
	q.roster, q.conf, q.applied = body.Roster, snapshot.GetMetadata().GetConfState(), snapshot.GetMetadata().GetIndex()
	for _, seat := range q.roster.Seats {
		if q.peer(seat.ID) == nil {
			q.meet(seat)
		}
	}
	return q.machine.Restore(proto.MetadataOffset(q.applied), body.State)
}

// wake drains raft after the inputs that are already waiting, so that they share a write.
func (q *Quorum) wake() {
	if q.woken {
		return
	}
	q.woken = true
	q.env.After(0, func() {
		q.woken = false
		q.drain()
	})
}

// drain carries out what raft asks for, until it asks for nothing or the disk has to work.
func (q *Quorum) drain() {
	for !q.busy && !q.halted && q.node != nil && q.node.HasReady() {
		q.persist(q.node.Ready())
	}
	if q.stopped != nil && !q.busy && !q.halted {
		q.close()
	}
}

func (q *Quorum) persist(ready raft.Ready) {
	w := write{entries: ready.Entries, hard: q.hard}
	if !raft.IsEmptyHardState(ready.HardState) {
		w.hard = ready.HardState
	}
	// A commit index can be learnt again, except that a controller must never go back to
	// members it has left behind: two such lists need not share a majority.
	reshaped := slices.ContainsFunc(ready.CommittedEntries, isMemberChange)
	finish := func() {
		if err := q.advance(ready, w, reshaped); err != nil {
			q.halt(err)
		}
	}
	switch {
	case !raft.IsEmptySnap(ready.Snapshot):
		w.snapshot = ready.Snapshot
		q.rewrite(w, finish)
	case ready.MustSync || reshaped:
		payload := encodeWrite(w)
		q.appended += int64(len(payload))
		q.job(host.JobSync, func() error { return q.file.append(payload) }, finish)
	default:
		finish()
	}
}

func (q *Quorum) rewrite(w write, done func()) {
	payload := encodeWrite(w)
	q.appended = 0
	q.job(host.JobSync, func() error { return q.file.replace(payload) }, done)
}

// advance does the part of a Ready that had to wait for the disk.
func (q *Quorum) advance(ready raft.Ready, w write, reshaped bool) error {
	if err := q.store(w); err != nil {
		return err
	}
	q.send(ready.Messages)
	for _, entry := range ready.CommittedEntries {
		if err := q.apply(entry); err != nil {
			return fmt.Errorf("entry %d: %w", entry.GetIndex(), err)
		}
	}
	q.node.Advance(ready)
	q.observe()
	// A newcomer accepts only a snapshot that lists it.
	if reshaped || len(ready.CommittedEntries) > 0 && q.appended > q.options.SnapshotBytes {
		return q.compact()
	}
	return nil
}

func (q *Quorum) apply(entry *raftpb.Entry) error {
	change := entry.GetData()
	if isMemberChange(entry) {
		if err := q.applyMemberChange(change); err != nil {
			return err
		}
		change = nil
	} else if len(change) == 0 && len(q.unannounced) > 0 {
		q.announce()
	}
	q.applied = entry.GetIndex()
	if err := q.machine.Apply(proto.MetadataOffset(q.applied), change); err != nil {
		return err
	}
	// An empty entry opens a term, and follows all that a leader proposed before it yielded.
	opening := len(entry.GetData()) == 0 && !q.yielding
	if opening && !q.leading && !q.stopping && q.role.state == raft.StateLeader && q.role.term == entry.GetTerm() {
		q.leading = true
		q.machine.Lead(q.role.term)
	}
	return nil
}

// compact replaces the applied entries by a snapshot.
func (q *Quorum) compact() error {
	snapshot, err := q.storage.CreateSnapshot(q.applied, q.conf, encode(snapshotBody{q.roster, q.machine.Snapshot()}))
	if err != nil {
		return err
	}
	if err := q.storage.Compact(q.applied); err != nil {
		return err
	}
	w := write{snapshot: snapshot, hard: q.hard}
	if last := q.lastStored(); last > q.applied {
		if w.entries, err = q.storage.Entries(q.applied+1, last+1, math.MaxUint64); err != nil {
			return err
		}
	}
	q.rewrite(w, func() {})
	return nil
}

func (q *Quorum) lastStored() uint64 {
	last, _ := q.storage.LastIndex() // never fails in memory
	return last
}
