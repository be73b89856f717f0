package broker

import (
	"encoding/json"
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
}

func readIdentity(files disk.FS) (identity, error) {
	found := identity{CleanEpoch: proto.NoBrokerEpoch}
	data, err := disk.ReadFile(files, identityFile)
	if errors.Is(err, fs.ErrNotExist) {
		return found, nil
	}
	if err == nil {
		err = json.Unmarshal(data, &found)
	}
	if err == nil && found.Version != identityVersion {
		err = fmt.Errorf("its version is %d, and this glasslog reads version %d", found.Version, identityVersion)
	}
	if err == nil {
		found.cluster, err = proto.ParseUUID(found.ClusterID)
	}
	if err != nil {
		return found, fmt.Errorf("reading %s: %w", identityFile, err)
	}
	return found, nil
}

func (b *Broker) saveIdentity(done func()) {
	saved := b.identity
	saved.Version, saved.ClusterID = identityVersion, saved.cluster.String()
	b.env.Go(host.JobSync, func() error {
		data, err := json.Marshal(saved)
		if err != nil {
			return err
		}
		return disk.WriteFile(b.options.Dir.FS, identityFile, data)
	}, func(err error) {
		if err != nil {
			b.halt(fmt.Errorf("writing %s: %w", identityFile, err))
			return
		}
		done()
	})
}
