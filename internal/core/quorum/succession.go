package quorum

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"

	"github.com/glasslog/glasslog/internal/core/disk"
	"github.com/glasslog/glasslog/internal/core/host"
	"github.com/glasslog/glasslog/internal/core/proto"
)

// A quorum that was recovered from one survivor has a new cluster id, so the old controllers
// cannot disturb it. A majority of them could still carry on beside it, and take writes. So each
// is told as soon as it speaks, halts, and leaves a note that keeps it from starting again.

const (
	supersededFile    = directory + "/superseded.json"
	supersededVersion = 1
)

type supersededNote struct {
	Version    int          `json:"version"`
	Controller proto.NodeID `json:"controller"`
}

func (n supersededNote) err() error {
	return fmt.Errorf("controller %d says that the quorum was recovered without this directory, as a new cluster; "+
		"keep the directory, and start this node on an empty one (see \"A lost quorum\" in operations.md)", n.Controller)
}

// CheckNotSuperseded fails if the directory has such a note. It blocks.
func CheckNotSuperseded(files disk.FS) error {
	var note supersededNote
	if err := disk.ReadJSON(files, supersededFile, supersededVersion, &note); errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	return note.err()
}

// Supersedes reports whether this cluster was recovered from the remains of another.
func (q *Quorum) Supersedes(cluster proto.UUID) bool {
	return slices.Contains(q.roster.Supersedes, cluster)
}

// settleSuccession acts on a message from another cluster, if one of the two has replaced the other.
func (q *Quorum) settleSuccession(request *proto.RaftRequest) {
	switch from := request.From; {
	case request.Supersedes != nil && *request.Supersedes == q.roster.ClusterID:
		note := supersededNote{supersededVersion, from.ID}
		q.halted = true
		q.env.Go(host.JobSync, func() error { return disk.WriteJSON(q.file.fs, supersededFile, note) }, func(err error) {
			q.env.Halt(errors.Join(note.err(), err))
		})
	case q.Supersedes(request.ClusterID) && len(from.Address) <= maxAddressBytes && q.notices < maxPeers:
		// Its replacement may have the same id at another address, so the peer's link will not do.
		link := host.NewLink(q.env, from.Address)
		notice := &proto.RaftRequest{ClusterID: q.roster.ClusterID, From: q.voter(q.self), Supersedes: &request.ClusterID}
		q.notices++
		link.Call(notice, q.options.RequestTimeout, func(proto.Response, error) {})
		q.env.After(q.options.RequestTimeout, func() {
			q.notices--
			link.Close()
		})
	}
}
