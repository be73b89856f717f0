// Package datadir claims a node's data directory and checks that it is the right one.
//
// A directory is formatted once, when empty, and from then on belongs to one node. Open
// changes no data in a directory that it refuses.
package datadir

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math/rand/v2"

	"github.com/glasslog/glasslog/internal/core/disk"
	"github.com/glasslog/glasslog/internal/core/proto"
)

const (
	formatName    = "format.json"
	formatVersion = 1
)

// Dir is a data directory that this process has locked.
type Dir struct {
	FS   disk.FS
	Node proto.NodeID
	// ID is drawn when the directory is formatted, so a wiped node is not taken for its old self.
	ID proto.UUID

	lock io.Closer
}

type format struct {
	Version     int           `json:"version"`
	Node        *proto.NodeID `json:"node_id"`
	DirectoryID string        `json:"directory_id"`
}

// Open locks the directory, and formats it if it is empty. It blocks.
func Open(files disk.FS, node proto.NodeID, random *rand.Rand) (*Dir, error) {
	// Look before locking, so that no lock file is left among somebody else's files.
	if err := checkOurs(files); err != nil {
		return nil, err
	}
	lock, err := files.Lock()
	if err != nil {
		return nil, err
	}
	id, err := identify(files, node, random)
	if err != nil {
		return nil, errors.Join(err, lock.Close())
	}
	return &Dir{FS: files, Node: node, ID: id, lock: lock}, nil
}

// OpenExisting locks a directory that has been formatted, for whichever node. It blocks.
func OpenExisting(files disk.FS) (*Dir, error) {
	data, err := disk.ReadFile(files, formatName)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("it has no %s, so it is not one node's data directory", formatName)
	} else if err != nil {
		return nil, err
	}
	var stored struct {
		Node proto.NodeID `json:"node_id"`
	}
	_ = json.Unmarshal(bytes.TrimPrefix(data, []byte("\uFEFF")), &stored) // Open says what is wrong.
	return Open(files, stored.Node, nil)
}

// Close releases the lock.
func (d *Dir) Close() error { return d.lock.Close() }

func checkOurs(files disk.FS) error {
	entries, err := files.List(".")
	if err != nil {
		return err
	}
	foreign := ""
	for _, entry := range entries {
		switch entry.Name {
		case formatName:
			return nil
		case "lost+found", disk.LockName, formatName + disk.TempSuffix:
		default:
			foreign = entry.Name
		}
	}
	if foreign != "" {
		return fmt.Errorf("the data directory holds %q but no %s: use an empty directory, or one that glasslog made", foreign, formatName)
	}
	return nil
}

func identify(files disk.FS, node proto.NodeID, random *rand.Rand) (proto.UUID, error) {
	data, err := disk.ReadFile(files, formatName)
	if errors.Is(err, fs.ErrNotExist) {
		id := proto.NewUUID(random)
		return id, writeFormat(files, node, id)
	}
	if err != nil {
		return proto.UUID{}, err
	}
	id, err := parse(data, node)
	if err != nil {
		return id, err
	}
	// The process that formatted the directory may have died before it synced the name.
	return id, files.SyncDir(".")
}

func writeFormat(files disk.FS, node proto.NodeID, id proto.UUID) error {
	data, err := json.MarshalIndent(format{formatVersion, &node, id.String()}, "", "  ")
	if err != nil {
		return err
	}
	return disk.WriteFile(files, formatName, append(data, '\n'))
}

func parse(data []byte, node proto.NodeID) (proto.UUID, error) {
	var stored format
	// A newer format may have given a field another type, so its version speaks first.
	err := json.Unmarshal(bytes.TrimPrefix(data, []byte("\uFEFF")), &stored)
	id, idErr := proto.ParseUUID(stored.DirectoryID)
	switch {
	case stored.Version > formatVersion:
		return id, fmt.Errorf("the data directory has format version %d, and this glasslog reads up to %d: use a newer glasslog", stored.Version, formatVersion)
	case err != nil:
		return id, fmt.Errorf("%s is damaged: %w", formatName, err)
	case stored.Version < 1 || stored.Node == nil:
		return id, fmt.Errorf("%s is damaged: it needs a version and a node_id", formatName)
	case idErr != nil:
		return id, fmt.Errorf("%s is damaged: directory_id: %w", formatName, idErr)
	case *stored.Node != node:
		return id, fmt.Errorf("the data directory belongs to node %d, not to node %d", *stored.Node, node)
	}
	return id, nil
}
