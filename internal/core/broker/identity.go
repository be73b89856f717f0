package broker

import (
	"errors"
	"fmt"
	"io/fs"

	"github.com/glasslog/glasslog/internal/core/disk"
	"github.com/glasslog/glasslog/internal/core/host"
	"github.com/glasslog/glasslog/internal/core/proto"
)

const (
	identityFile    = "broker.json"
	identityVersion = 1
)

// identity is what a broker remembers of its place in a cluster.
type identity struct {
	Version   int    `json:"version"`
	ClusterID string `json:"cluster_id"`
	// CleanEpoch is the registration under which the broker last shut down cleanly. It need
	// not be erased on start: the next registration outdates it before any log is opened.
	CleanEpoch proto.BrokerEpoch `json:"clean_epoch"`

	cluster proto.UUID
	unsound bool
}

// readIdentity takes a damaged file for a missing one, so that the start counts as unclean. If
// the cluster is another, the logs are safe even so: their topics' ids are not in its metadata.
func readIdentity(files disk.FS) (identity, error) {
	found := identity{CleanEpoch: proto.NoBrokerEpoch}
	err := disk.ReadJSON(files, identityFile, identityVersion, &found)
	if err == nil {
		if found.cluster, err = proto.ParseUUID(found.ClusterID); err != nil {
			err = disk.ErrUnsound
		}
	}
	if unsound := errors.Is(err, disk.ErrUnsound); unsound || errors.Is(err, fs.ErrNotExist) {
		return identity{CleanEpoch: proto.NoBrokerEpoch, unsound: unsound}, nil
	}
	return found, err
}

func (b *Broker) saveIdentity(done func()) {
	saved := b.identity
	saved.Version, saved.ClusterID = identityVersion, saved.cluster.String()
	b.env.Go(host.JobSync, func() error { return disk.WriteJSON(b.options.Dir.FS, identityFile, saved) }, func(err error) {
		if err != nil {
			b.halt(fmt.Errorf("writing %s: %w", identityFile, err))
			return
		}
		done()
	})
}
