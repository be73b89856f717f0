package event

import "github.com/glasslog/glasslog/internal/core/proto"

// VoterReplaced says that a controller that came back with another data directory has caught
// up, and now votes in place of its old self.
type VoterReplaced struct {
	Controller proto.NodeID
	Directory  string
}

// ForeignControllerIgnored says that a controller of another cluster is sending messages here.
type ForeignControllerIgnored struct {
	Controller proto.NodeID
	Cluster    string
}

// MetadataTailCut says that a controller found its last write unfinished and dropped it.
type MetadataTailCut struct {
	Bytes int64
}

func (VoterReplaced) Kind() string            { return "voter_replaced" }
func (ForeignControllerIgnored) Kind() string { return "foreign_controller_ignored" }
func (MetadataTailCut) Kind() string          { return "metadata_tail_cut" }
