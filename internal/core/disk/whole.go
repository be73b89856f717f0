package disk

import (
	"errors"
	"path"
)

const (
	// LockName is the file in which a disk may keep its lock.
	LockName = ".lock"
	// TempSuffix ends the name of WriteFile's draft, which a crash may leave behind.
	TempSuffix = ".tmp"
)

// WriteFile replaces a file atomically and durably. It blocks, may keep data, and must not
// overlap another WriteFile of the same name.
func WriteFile(fs FS, name string, data []byte) error {
	draft := name + TempSuffix
	file, err := fs.Create(draft)
	if err != nil {
		return err
	}
	if err = file.Append(data); err == nil {
		err = file.Sync()
	}
	if err = errors.Join(err, file.Close()); err == nil {
		err = fs.Rename(draft, name)
	}
	if err != nil {
		return errors.Join(err, fs.Remove(draft))
	}
	return fs.SyncDir(path.Dir(name))
}

// ReadFile returns a copy of all of a file. It blocks.
func ReadFile(fs FS, name string) ([]byte, error) {
	file, err := fs.Open(name)
	if err != nil {
		return nil, err
	}
	data := make([]byte, file.Size())
	_, err = file.ReadAt(data, 0)
	if err = errors.Join(err, file.Close()); err != nil {
		return nil, err
	}
	return data, nil
}
