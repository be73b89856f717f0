// Package wholefile writes files outside a data directory so that nobody sees one half written.
//
// Unlike disk.WriteFile it streams, and two writers of one path do not share a draft.
package wholefile

import (
	"errors"
	"os"
	"path/filepath"
)

// Write has fill write a draft beside path, and gives it that name once it is complete and synced.
// The draft is named by pattern as in os.CreateTemp, and starts out open to its owner only.
func Write(path, pattern string, fill func(draft *os.File) error) error {
	draft, err := os.CreateTemp(filepath.Dir(path), pattern)
	if err != nil {
		return err
	}
	if err = fill(draft); err == nil {
		err = draft.Sync()
	}
	if err = errors.Join(err, draft.Close()); err == nil {
		err = os.Rename(draft.Name(), path)
	}
	if err != nil {
		return errors.Join(err, os.Remove(draft.Name()))
	}
	dir, err := os.Open(filepath.Dir(path))
	if err != nil {
		return err
	}
	return errors.Join(dir.Sync(), dir.Close())
}
