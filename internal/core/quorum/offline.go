package quorum

import (
	"errors"
	"io/fs"
	"math"
	"slices"

	"go.etcd.io/raft/v3"
	"go.etcd.io/raft/v3/raftpb"

	"github.com/glasslog/glasslog/internal/core/disk"
	"github.com/glasslog/glasslog/internal/core/order"
	"github.com/glasslog/glasslog/internal/core/proto"
)

// This file is for tools that work on the directory of a stopped controller. All of it blocks.

// FileName is where a data directory has its log.
const FileName = fileName

// Stored is what a log holds.
type Stored struct {
	ClusterID  proto.UUID
	Supersedes []proto.UUID
	Seats      []proto.Node
	Voters     []proto.Voter
	// Term and Offset are those of the last entry. The log that has the higher pair is the newer.
	Term   uint64
	Offset proto.MetadataOffset
	// Changes are the snapshot and all that follows. The last few may not have been committed,
	// but the log cannot tell, so none is left out.
	Changes [][]byte
}

// Parse reads the bytes of a log.
func Parse(data []byte) (*Stored, error) {
	found, err := parse(data)
	if err != nil {
		return nil, err
	}
	snapshot, storage := found.writes[0].snapshot, raft.NewMemoryStorage()
	body, err := decode[snapshotBody](snapshot.GetData())
	if err = errors.Join(err, storage.ApplySnapshot(snapshot)); err != nil {
		return nil, err
	}
	for _, w := range found.writes {
		if err := storage.Append(w.entries); err != nil {
			return nil, err
		}
	}
	first := snapshot.GetMetadata().GetIndex()
	stored := &Stored{ClusterID: body.Roster.ClusterID, Supersedes: body.Roster.Supersedes, Seats: body.Roster.Seats}
	last, _ := storage.LastIndex()      // never fails in memory
	stored.Term, _ = storage.Term(last) // likewise
	stored.Offset = proto.MetadataOffset(last)
	for _, m := range body.Roster.Members {
		if !m.Learner {
			stored.Voters = append(stored.Voters, proto.Voter{Node: proto.Node{ID: m.Node}, DirectoryID: m.Directory})
		}
	}
	if len(body.State) > 0 {
		stored.Changes = [][]byte{body.State}
	}
	if last == first {
		return stored, nil
	}
	entries, err := storage.Entries(first+1, last+1, math.MaxUint64)
	for _, entry := range entries {
		if !isMemberChange(entry) && len(entry.GetData()) > 0 {
			stored.Changes = append(stored.Changes, entry.GetData())
		}
	}
	return stored, err
}

// Origin is the start of a cluster that has state already. Its founder votes alone, and gives the
// other seats a vote as their controllers turn up.
type Origin struct {
	ClusterID  proto.UUID
	Supersedes []proto.UUID
	Founder    proto.Voter
	Seats      []proto.Node
	// Offset is where the log begins, if that is to be later than it must.
	Offset proto.MetadataOffset
	State  []byte
}

// Log returns the bytes of the founder's log.
func (o Origin) Log() []byte {
	founder := []member{memberOf(o.Founder)}
	start := roster{ClusterID: o.ClusterID, Supersedes: o.Supersedes, Founders: founder, Members: founder, Seats: []proto.Node{o.Founder.Node}}
	for _, seat := range o.Seats {
		if seat.ID != o.Founder.ID {
			start.Seats, start.Newcomers = append(start.Seats, seat), append(start.Newcomers, seat.ID)
		}
	}
	start.Seats = order.Sorted(slices.Values(start.Seats), byID)
	// A blank controller begins at 1 with no state. From 2 on, it must be sent this snapshot.
	index, term := new(uint64(max(o.Offset, 2))), new(uint64(2))
	return fileOf(encodeWrite(write{
		snapshot: &raftpb.Snapshot{
			Metadata: &raftpb.SnapshotMetadata{Index: index, Term: term, ConfState: &raftpb.ConfState{Voters: []uint64{founder[0].raftID()}}},
			Data:     encode(snapshotBody{Roster: start, State: o.State}),
		},
		hard: &raftpb.HardState{Term: term, Commit: index},
	}))
}

// Install makes log the directory's. One that is there is kept, under its name and suffix.
func Install(files disk.FS, log []byte, suffix string) error {
	old, err := disk.ReadFile(files, fileName)
	if err == nil {
		err = disk.WriteFile(files, fileName+suffix, old)
	} else if errors.Is(err, fs.ErrNotExist) {
		err = errors.Join(files.Mkdir(directory), files.SyncDir("."))
	}
	if err == nil {
		err = errors.Join(files.Remove(supersededFile), files.SyncDir(directory))
	}
	if err != nil {
		return err
	}
	return disk.WriteFile(files, fileName, log)
}
