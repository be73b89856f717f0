package broker

import (
	"github.com/glasslog/glasslog/internal/core/disk"
	"github.com/glasslog/glasslog/internal/core/proto"
)

// ClusterOf is the cluster that a stopped broker's directory is tied to, or zero. It blocks.
func ClusterOf(files disk.FS) (proto.UUID, error) {
	found, err := readIdentity(files)
	return found.cluster, err
}

// Rehome ties a stopped broker's directory to a cluster, in which its first start is unclean. It blocks.
func Rehome(files disk.FS, cluster proto.UUID) error {
	return disk.WriteJSON(files, identityFile, identity{Version: identityVersion, ClusterID: cluster.String(), CleanEpoch: proto.NoBrokerEpoch})
}
