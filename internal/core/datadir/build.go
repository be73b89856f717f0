package datadir

import (
	"errors"
	"fmt"

	"github.com/glasslog/glasslog/internal/core/disk"
	"github.com/glasslog/glasslog/internal/core/proto"
)

// Build has fill put files in an empty directory, and formats it last, so that no node starts on
// half of them. If fill fails, the directory is emptied again. It blocks.
func Build(files disk.FS, node proto.NodeID, id proto.UUID, fill func() error) (err error) {
	if err := checkEmpty(files); err != nil {
		return err
	}
	lock, err := files.Lock()
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, lock.Close()) }()
	if err := checkEmpty(files); err != nil { // a node may have come and gone meanwhile
		return err
	}
	if err = fill(); err == nil {
		err = files.SyncDir(".")
	}
	if err == nil {
		return writeFormat(files, node, id)
	}
	names, listErr := contents(files)
	for _, name := range names {
		err = errors.Join(err, files.Remove(name))
	}
	return errors.Join(err, listErr)
}

func checkEmpty(files disk.FS) error {
	names, err := contents(files)
	if len(names) > 0 {
		return fmt.Errorf("the data directory holds %q: use an empty one", names[0])
	}
	return err
}

func contents(files disk.FS) (names []string, err error) {
	entries, err := files.List(".")
	for _, entry := range entries {
		if entry.Name != "lost+found" && entry.Name != disk.LockName {
			names = append(names, entry.Name)
		}
	}
	return names, err
}
