// Package quorum keeps a log of opaque changes that a set of controllers agree on.
//
// It drives etcd raft's RawNode. Entries and votes are synced before anything that depends
// on them is sent or applied. A vote belongs to a data directory: a controller that comes
// back empty is a stranger until the leader has caught it up and swapped it in. Only an
// operator gives a further node id a seat, or takes one away.
// A quorum of one elects itself at once and sets no timer while idle.
package quorum

import (
	"fmt"
	"slices"
	"time"

	"go.etcd.io/raft/v3"
	"go.etcd.io/raft/v3/raftpb"

	"github.com/glasslog/glasslog/internal/core/datadir"
	"github.com/glasslog/glasslog/internal/core/event"
	"github.com/glasslog/glasslog/internal/core/host"
	"github.com/glasslog/glasslog/internal/core/order"
	"github.com/glasslog/glasslog/internal/core/proto"
)

// Machine is the state that the log describes. It is never called from inside Propose, and
// an error from it halts the process.
type Machine interface {
	// Apply is given each committed entry in order. The quorum's own entries have no change.
	Apply(offset proto.MetadataOffset, change []byte) error
	// Snapshot describes all that has been applied.
	Snapshot() []byte
	// Restore replaces the state by a snapshot, which is empty at the start of the log.
	Restore(offset proto.MetadataOffset, snapshot []byte) error
	// Lead says that this controller leads and has applied all that was ever committed.
	// Until Resign, every change applied is one that it proposed, in that order. A term
	// comes twice if a handover failed.
	Lead(term uint64)
	// Resign ends what Lead began. Proposals not yet applied may or may not commit.
	Resign()
}

// Options describe one controller's part in the quorum.
type Options struct {
	Dir *datadir.Dir
	// Peers are the controllers to found a quorum with or to look for one at, this one
	// included. Once there is a log, it says who belongs.
	Peers           []proto.Node
	ElectionTimeout time.Duration
	RequestTimeout  time.Duration
	// SnapshotBytes is how much is written to the log before a snapshot replaces it.
	SnapshotBytes int64
}

// Quorum is one controller's copy of the log.
type Quorum struct {
	env     host.Env
	options Options
	machine Machine
	self    member
	peers   []*peer // the others that it knows of
	foreign map[proto.NodeID]proto.UUID
	notices int // on their way to superseded controllers

	file    *logFile
	blank   bool // the file is known not to exist, and is not being made
	roster  roster
	node    *raft.RawNode // nil until the file is read or made
	storage *raft.MemoryStorage
	conf    *raftpb.ConfState
	applied uint64
	// hard is the latest hard state. Its commit index reaches the disk with the next write.
	hard     *raftpb.HardState
	appended int64 // bytes since the snapshot

	role        role
	timer       host.Timer // a leader's tick, or anybody else's election timeout
	leading     bool       // between Machine.Lead and Machine.Resign
	changing    bool       // a change of members that this leader proposed is not yet applied
	yielding    bool       // this leader has resigned, and raft is handing over
	ticking     bool
	unannounced []event.Event // this leader's changes of voters

	busy     bool // a job has the file
	woken    bool
	halted   bool
	stopping bool
	stopped  func()
}

// Start reads the log, or joins or founds a quorum if there is none.
func Start(env host.Env, options Options, machine Machine) *Quorum {
	options.Peers = order.Sorted(slices.Values(options.Peers), byID)
	q := &Quorum{
		env: env, options: options, machine: machine,
		self:    member{Node: options.Dir.Node, Directory: options.Dir.ID},
		foreign: map[proto.NodeID]proto.UUID{},
		file:    &logFile{fs: options.Dir.FS},
	}
	for _, node := range options.Peers {
		q.meet(node)
	}
	if ids := q.peerIDs(); !slices.Contains(ids, q.self.Node) || len(slices.Compact(q.peerIDs())) != len(ids) {
		q.halt(fmt.Errorf("the peers %v must name each controller once, this one (%d) included", ids, q.self.Node))
		return q
	}
	q.open()
	return q
}

func (q *Quorum) open() {
	var found contents
	q.job(host.JobMaintain, func() (err error) {
		if err = CheckNotSuperseded(q.file.fs); err == nil {
			found, err = q.file.open()
		}
		return err
	}, func() {
		if found.tornBytes > 0 {
			q.env.Emit(event.MetadataTailCut{Bytes: found.tornBytes})
		}
		switch {
		case q.stopping:
		case len(found.writes) == 0:
			q.search()
		default:
			q.appended = found.appendedBytes
			q.boot(found.writes)
		}
	})
}

// job runs one piece of file work at a time. A failure halts: a controller that cannot be
// sure what it has stored must not vote.
func (q *Quorum) job(kind host.JobKind, work func() error, done func()) {
	q.busy = true
	q.env.Go(kind, work, func(err error) {
		q.busy = false
		if err != nil {
			q.halt(err)
		} else if !q.halted {
			done()
		}
		q.drain()
	})
}

func (q *Quorum) halt(cause error) {
	if !q.halted {
		q.halted = true
		q.env.Halt(fmt.Errorf("metadata log: %w", cause))
	}
}

// Propose appends a change. It may be called between Machine.Lead and Machine.Resign.
// Empty changes are the quorum's own.
func (q *Quorum) Propose(change []byte) {
	if err := q.node.Propose(change); err != nil {
		panic(fmt.Sprintf("a leader's proposal must be accepted: %v", err))
	}
	q.wake()
}

// ClusterID is zero until the controller belongs to a quorum.
func (q *Quorum) ClusterID() proto.UUID { return q.roster.ClusterID }

// Leader returns the controller that is believed to lead.
func (q *Quorum) Leader() (proto.Node, bool) {
	if q.node == nil || q.stopping {
		return proto.Node{}, false
	}
	id, known := q.nodeOf(q.node.BasicStatus().Lead)
	return q.address(id), known
}

// Voting reports whether this controller's directory has a vote.
func (q *Quorum) Voting() bool { return slices.Contains(q.roster.Members, q.self) }

// Stop hands over the lead if it can, closes the log and calls done, later.
func (q *Quorum) Stop(done func()) {
	if q.leading {
		q.handOver()
	}
	q.stopping, q.stopped = true, done
	q.resign()
	q.stopTimer()
	q.wake()
}

// close ends the file with a write that holds no entry, so that damage to the last entry
// cannot later pass for a torn tail.
func (q *Quorum) close() {
	for _, p := range q.peers {
		p.close()
	}
	done := q.stopped
	q.stopped = nil
	var seal []byte
	if q.node != nil {
		seal = encodeWrite(write{hard: q.hard})
	}
	q.job(host.JobSync, func() error { return q.file.close(seal) }, done)
}
