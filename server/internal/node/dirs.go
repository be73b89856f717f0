package node

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path/filepath"
	"strconv"

	"github.com/glasslog/glasslog/internal/core/datadir"
	"github.com/glasslog/glasslog/internal/core/disk"
	"github.com/glasslog/glasslog/internal/core/proto"
	"github.com/glasslog/glasslog/server/internal/loop"
	"github.com/glasslog/glasslog/server/internal/osdisk"
)

// A trial cluster's directory holds trialFile and a sub-directory for each node.
const (
	trialFile    = "trial.json"
	trialVersion = 1
)

type trial struct {
	Version int `json:"version"`
	Brokers int `json:"brokers"`
}

// claimLayout makes sure that root is new or was made for this number of brokers. With
// another, the records in it would seem to have vanished.
func claimLayout(root string, brokers int) error {
	files, err := osdisk.Open(root)
	if err != nil {
		return err
	}
	defer closeDisk(files) //nolint:errcheck // what was written has been synced
	data, err := disk.ReadFile(files, trialFile)
	if errors.Is(err, fs.ErrNotExist) {
		if brokers == 1 {
			return nil
		}
		return beginTrial(files, brokers)
	}
	if err != nil {
		return err
	}
	var found trial
	if err := json.Unmarshal(data, &found); err != nil {
		return fmt.Errorf("%s is damaged: %w", trialFile, err)
	}
	switch {
	case found.Version != trialVersion:
		return fmt.Errorf("%s has version %d, and this glasslog reads version %d", trialFile, found.Version, trialVersion)
	case found.Brokers != brokers:
		return fmt.Errorf("it holds a trial cluster of %d brokers: start it with --brokers %[1]d, or use another directory", found.Brokers)
	}
	return nil
}

func beginTrial(files disk.FS, brokers int) error {
	entries, err := files.List(".")
	if err != nil {
		return err
	}
	for _, entry := range entries {
		if entry.Name != trialFile+disk.TempSuffix && entry.Name != "lost+found" {
			return fmt.Errorf("it holds %q and is not a trial cluster's: "+
				"if it is a single node's, start it without --brokers; or use another directory", entry.Name)
		}
	}
	data, err := json.Marshal(trial{Version: trialVersion, Brokers: brokers})
	if err != nil {
		return err
	}
	return disk.WriteFile(files, trialFile, append(data, '\n'))
}

func (p *plan) openDir(id proto.NodeID) (*datadir.Dir, error) {
	path := p.DataDir
	if p.Brokers > 1 {
		path = filepath.Join(path, "node-"+strconv.Itoa(int(id)))
	}
	files, err := osdisk.Open(path)
	if err != nil {
		return nil, fmt.Errorf("--data %s: %w", path, err)
	}
	dir, err := datadir.Open(files, id, loop.NewRandom())
	if err != nil {
		return nil, errors.Join(fmt.Errorf("--data %s: %w", path, err), closeDisk(files))
	}
	return dir, nil
}

// closeDisk also closes the files that a halted machine left open.
func closeDisk(files disk.FS) error { return files.(io.Closer).Close() }

// CheckMembership finds what serve would refuse in a --data, --node-id and --peers.
func CheckMembership(dir string, id int, peers map[int]string) error {
	if dir == "" {
		return errors.New("--data is required: name a directory to keep the logs in")
	}
	return (&plan{Options: Options{NodeID: id, Peers: peers}, broker: true, controller: true}).checkPeers()
}
